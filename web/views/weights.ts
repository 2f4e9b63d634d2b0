// The Weights tab: see which bone moves what, and paint it.
import { Vector2 } from "three";
import type { Editor, Shortcut, View } from "../editor";
import type { Treatment } from "../protocol";
import type { Look } from "../scene/figure";
import type { Drag, Pointer } from "../scene/overlay";
import type { Hit } from "../scene/picking";
import {
    button,
    type Choices,
    note,
    own,
    percent,
    row,
    section,
    segmented,
    select,
    slider,
    stack,
    toggle,
} from "../ui/controls";
import { element, liveText, shownIf, watchChange } from "../ui/dom";
import { BRUSH_SIZES, Brush, type BrushKind } from "./brush";
import { Flexing } from "./flexing";
import { drawSkeleton } from "./skeleton";
import { remakeFooter } from "./stale";
import { tintByPiece, tintByWeights } from "./tints";

const BRUSHES: Choices<BrushKind> = [
    ["add", "Add"],
    ["subtract", "Subtract"],
    ["smooth", "Smooth"],
    ["set", "Set"],
];
const LOOKS: Choices<Look> = [
    ["ramp", "Picked Bone"],
    ["colours", "All Bones"],
];
const TREATMENTS: Choices<Treatment> = [
    ["guess", "Automatic"],
    ["skin", "Skin"],
    ["rigid", "Rigid"],
    ["cloth", "Cloth"],
    ["follower", "Follower"],
];
const TREATED: Record<Treatment, string> = {
    guess: "It is weighted as the model's file has it.",
    skin: "It bends with the bones inside it, or with the skin beneath.",
    rigid: "It moves as one, with a single bone.",
    cloth: "It hangs from the trunk, head or thighs, and the arms do not drag it.",
    follower: "It copies the weights of the body next to it.",
};
const SIZE_STEP = 1.2;

class WeightsView implements View {
    readonly name = "Weights";
    readonly tools: HTMLElement;
    readonly shortcuts: Shortcut[] = [
        { keys: [], label: "Ctrl+click", does: "Pick the bone that moves that spot most" },
        { keys: ["["], label: "[", does: "Smaller brush", run: () => this.brush.resize(1 / SIZE_STEP) },
        { keys: ["]"], label: "]", does: "Larger brush", run: () => this.brush.resize(SIZE_STEP) },
        { keys: ["ctrl+a"], label: "Ctrl+A", does: "Select every bone", run: () => this.selectAll() },
        { keys: ["b"], label: "B", does: "Next brush", run: () => this.nextBrush() },
    ];
    colouring: Look = "ramp";
    pickingPiece = false;
    private readonly brush: Brush;
    private readonly flexing: Flexing;

    constructor(
        private readonly editor: Editor,
        readonly list: HTMLElement,
    ) {
        this.brush = new Brush(editor);
        this.flexing = new Flexing(editor, () => ({ bone: editor.picked?.id, mirror: this.brush.mirror }));
        const controls = element(
            "div",
            {},
            this.showSection(),
            this.brushSection(),
            this.wholeSection(),
            this.selectionSection(),
            this.pieceSection(),
        );
        const waiting = section(
            "No weights yet",
            note("They are made from the bones, so a custom skeleton needs its joints first."),
        );
        const scroll = element("div", { class: "scroll" });
        scroll.append(
            shownIf(() => editor.state.weights, controls),
            shownIf(() => !editor.state.weights && editor.connection.idle, waiting),
        );
        this.tools = element("div", { class: "panel" }, scroll, remakeFooter(editor));
        watchChange(
            () => [editor.view === this, editor.picked?.index, this.pickingPiece, editor.state.weights?.piece?.index],
            () => this.tint(),
        );
        editor.listen(({ weights }) => weights && this.tint(weights.vertices));
    }

    hint(): string {
        if (this.pickingPiece) return "Click a piece of the model to change how it is weighted.";
        const { picked } = this.editor;
        if (picked && !picked.deforms)
            return `${picked.name} does not bend the mesh, so it takes no paint. Ctrl+click picks another bone.`;
        return "Drag on the model to paint, and beside it to orbit. Ctrl+click picks the bone that moves a spot.";
    }

    look(): Look {
        return !this.editor.weights ? "materials" : this.pickingPiece ? "colours" : this.colouring;
    }

    enter(): void {
        const { editor } = this;
        const first = editor.bones.find(({ deforms }) => deforms);
        if (!editor.picked && first) editor.pick(first.id);
        void editor.ensureWeights();
    }

    leave(): void {
        this.flexing.on = this.pickingPiece = false;
    }

    /** The picked bone stays so. */
    private selectAll(): void {
        const { bones, picked } = this.editor;
        this.editor.pick(
            ...bones.filter((bone) => bone !== picked).map(({ id }) => id),
            ...(picked ? [picked.id] : []),
        );
    }

    private nextBrush(): void {
        const at = BRUSHES.findIndex(([kind]) => kind === this.brush.kind);
        own(this.brush, "kind").set(BRUSHES[(at + 1) % BRUSHES.length][0]);
    }

    private tint(vertices?: Uint32Array): void {
        const { figure, weights, picked, state, view, viewport } = this.editor;
        if (view !== this || !figure || !weights) return;
        if (this.pickingPiece) tintByPiece(figure, state.weights?.piece?.index);
        else tintByWeights(figure, weights, picked?.index ?? -1, vertices);
        viewport.render();
    }

    private showSection(): HTMLElement {
        const ramp = element(
            "div",
            { class: "ramp", "aria-hidden": "true" },
            element("span", {}, "0"),
            element("i"),
            element("span", {}, "100%"),
        );
        const { editor } = this;
        const rest = button("Reset Pose", () => void editor.send("reset_pose"));
        return element(
            "section",
            {},
            segmented("Show", LOOKS, own(this, "colouring")),
            shownIf(() => this.colouring === "ramp", ramp),
            shownIf(() => !editor.posed.atRest && !this.flexing.on && !editor.connection.pending("flex"), rest),
        );
    }

    private brushSection(): HTMLElement {
        const { brush, editor } = this;
        const share = { min: 0, max: 1 };
        const coverage = () => `${percent(editor.state.mirror?.coverage ?? 0)} of the model has a mirror image`;
        return section(
            "Brush",
            segmented("Brush", BRUSHES, own(brush, "kind")),
            slider("Size", own(brush, "size"), BRUSH_SIZES, (size) => `${(200 * size).toFixed(size < 0.05 ? 1 : 0)}%`),
            slider("Strength", own(brush, "strength"), share),
            shownIf(() => brush.kind === "set", slider("Share", own(brush, "share"), share)),
            element(
                "div",
                {},
                toggle("Mirror", own(brush, "mirror"), "Paints the other side too"),
                liveText(coverage, "note indented"),
            ),
            toggle("Flex While Painting", own(this.flexing, "on"), "Swings the picked bone as you paint"),
        );
    }

    private wholeSection(): HTMLElement {
        const { editor } = this;
        const edit = (label: string, name: string, tip: string) =>
            button(label, () => void editor.send("edit_weights", { edit: name }), { tip });
        return section(
            "Whole model",
            row(
                edit("Smooth All", "smooth", "Evens every vertex out with its neighbours"),
                edit("Clean Up", "clean_up", "Four bones for each vertex, and none under 1%"),
            ),
            row(
                edit("Mirror Left to Right", "left_to_right", "Copies the character's left side onto its right"),
                edit("Mirror Right to Left", "right_to_left", "Copies the character's right side onto its left"),
            ),
            button("Clear Paint", () => void editor.send("clear_paint"), {
                enabled: () => editor.state.weights?.painted,
                tip: "Takes away all strokes, and leaves the weights that were made for you",
            }),
        );
    }

    private selectionSection(): HTMLElement {
        const { editor } = this;
        const all = () => editor.selection.length === editor.bones.length;
        const weigh = (label: string, edit: string, tip: string) =>
            button(label, () => void editor.send("edit_weights", { edit, bones: all() ? [] : editor.selection }), {
                enabled: () => editor.picked,
                tip,
            });
        const count = () =>
            editor.picked && editor.selection.length === 1
                ? editor.label(editor.picked)
                : `${editor.selection.length} bones`;
        const selectAll = button("Select All", () => this.selectAll(), {
            kind: "link",
            tip: "Ctrl+click or Shift+click in the list selects several",
        });
        return section(
            "Selected bones",
            row(
                liveText(() => `Weigh ${count()} again:`, "note one-line"),
                selectAll,
            ),
            row(
                weigh("Heat Weights", "heat", "From the bones' nearness inside the body, as at first"),
                weigh("Envelope Weights", "envelope", "From the capsules that the Bones tab shows"),
            ),
        );
    }

    private pieceSection(): HTMLElement {
        const { editor } = this;
        const piece = () => editor.state.weights?.piece;
        const treat = (treatment: string, bone?: number) =>
            void editor.send("set_treatment", { piece: piece()?.index, treatment, bone });
        const bones = (): Choices<string> => [
            ["", "Automatic"],
            ...editor.bones.filter(({ deforms }) => deforms).map(({ id, name }) => [String(id), name] as const),
        ];
        const boneChoice = select("Rigid on", bones, {
            get: () => String(piece()?.bone ?? ""),
            set: (id) => treat("rigid", id ? Number(id) : undefined),
        });
        const details = stack(
            select("Treatment", TREATMENTS, {
                get: () => (piece()?.chosen ? (piece()?.treatment ?? "guess") : "guess"),
                set: treat,
            }),
            shownIf(() => piece()?.treatment === "rigid", boneChoice),
            liveText(() => TREATED[piece()?.treatment ?? "guess"]),
        );
        watchChange(
            () => this.pickingPiece && piece()?.index,
            () => queueMicrotask(() => details.scrollIntoView({ block: "nearest" })),
        );
        const toggled = () => own(this, "pickingPiece").set(!this.pickingPiece);
        const pieces = section(
            "Loose pieces",
            button("Pick a Piece", toggled, {
                pressed: () => this.pickingPiece,
                tip: "Hair, armour, a weapon or a skirt",
            }),
            shownIf(() => this.pickingPiece && piece(), details),
        );
        return shownIf(() => (editor.state.weights?.pieceCount ?? 0) > 1, pieces);
    }

    draw(): void {
        const { editor } = this;
        drawSkeleton(editor, { thin: true, selection: true });
        const { pointer } = editor.viewport;
        const hit = pointer && editor.weights && !this.pickingPiece ? editor.hit(pointer) : undefined;
        if (!hit) return;
        if (!pointer?.control) this.brush.drawRing(hit);
        this.drawReading(hit);
    }

    /** Lists the weights under the pointer, in the viewport's corner. */
    private drawReading(hit: Hit): void {
        const LINE_PIXELS = 17;
        const { camera, overlay } = this.editor.viewport;
        const shown = this.editor.influences(hit).filter(({ share }) => share >= 0.005);
        for (const [line, { bone, share }] of shown.entries()) {
            const down = camera.size.y + LINE_PIXELS * (line - shown.length);
            const picked = bone === this.editor.picked ? "selected" : "";
            overlay.text(new Vector2(52, down), percent(share), `label share ${picked}`);
            overlay.text(new Vector2(60, down), this.editor.label(bone), `label owner ${picked}`);
        }
    }

    press(pointer: Pointer): Drag | undefined {
        const paints = this.editor.weights && !this.pickingPiece && !pointer.control && !pointer.shift;
        return paints ? this.brush.stroke(pointer) : undefined;
    }

    click(pointer: Pointer): void {
        const { editor } = this;
        const hit = editor.hit(pointer);
        const strongest = hit && editor.strongestBone(hit);
        if (hit && this.pickingPiece) void editor.send("pick_piece", { piece: editor.figure?.rest.pieces[hit.vertex] });
        else if (strongest) editor.pick(strongest.id);
    }
}

export const weightsView = (editor: Editor, tree: HTMLElement): View => new WeightsView(editor, tree);
