// Presets and sliders for the fingers.
import type { Editor } from "../editor";
import type { Hand } from "../protocol";
import { type Binding, button, type Choices, folded, own, segmented, slider } from "../ui/controls";
import { element, shownIf } from "../ui/dom";

type Sides = "left" | "right" | "both";

const SIDES: Choices<Sides> = [
    ["both", "Both"],
    ["left", "Left"],
    ["right", "Right"],
];
const FINGERS = ["Thumb", "Index", "Middle", "Ring", "Pinky"];
const PRESETS = ["Fist", "Open", "Point", "Grip"];
/** A slider that rests this long has ended its undo step. */
const PAUSE_MILLISECONDS = 700;

/** `grabbed` hears of each change. */
export function handsPanel(editor: Editor, grabbed: () => void): HTMLElement {
    const choice = { side: "both" as Sides };
    const atRest = FINGERS.map(() => 0);
    const hand = (): Hand =>
        editor.state.pose?.[choice.side === "right" ? "right" : "left"] ?? { curl: atRest, spread: atRest };
    let changedAt = -Infinity;

    /** Without a finger, it is all of them. */
    const value = (key: keyof Hand, finger?: number): Binding<number> => ({
        get: () => hand()[key][finger ?? 1],
        set(amount) {
            grabbed();
            const amounts = hand()[key].map((old, at) => (finger === undefined || at === finger ? amount : old));
            const begin = performance.now() - changedAt > PAUSE_MILLISECONDS;
            changedAt = performance.now();
            void editor.connection.stream({
                command: "pose_hand",
                side: choice.side,
                ...hand(),
                [key]: amounts,
                begin,
            });
        },
    });
    const preset = (label: string) =>
        button(label, () => {
            grabbed();
            void editor.send("pose_hand", { side: choice.side, preset: label.toLowerCase() });
        });
    const curl = { min: -0.2, max: 1 };
    const panel = folded(
        "Hands",
        segmented("Which hand", SIDES, own(choice, "side")),
        element("div", { class: "row" }, ...PRESETS.map(preset)),
        slider("Curl", value("curl"), curl),
        slider("Spread", value("spread"), { min: -0.5, max: 1 }),
        ...FINGERS.map((name, finger) => slider(name, value("curl", finger), curl)),
    );
    panel.open = true;
    return shownIf(() => editor.state.pose?.hasFingers, panel);
}
