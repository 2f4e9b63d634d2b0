// The Soft Body tab: the model as flesh, to grab, pin and cut while the server simulates it.
import { Box3, Sphere, type Vector2, Vector3 } from "three";
import type { Editor, View } from "../editor";
import type { Reply, Request } from "../protocol";
import { Flesh } from "../scene/flesh";
import type { Drag, Pointer } from "../scene/overlay";
import {
    type Binding,
    button,
    note,
    numberField,
    own,
    percent,
    row,
    section,
    segmented,
    select,
    slider,
    toggle,
} from "../ui/controls";
import { element, liveText, shownIf } from "../ui/dom";
import { Ticker } from "./ticker";

type Mouse = "grab" | "pin" | "cut";

const MICE = [
    ["grab", "Grab"],
    ["pin", "Pin"],
    ["cut", "Cut"],
] as const;
const UNWRAPS = [
    ["auto", "Automatic"],
    ["source", "The model's own"],
    ["atlas", "Baked atlas"],
    ["box", "Box"],
] as const;
const HINTS: Record<Mouse, string> = {
    grab: "Drag the body to pull it. Drag beside it to turn the view.",
    pin: "Click the body to pin it there, and a pin to free it.",
    cut: "Drag across the body to cut it. Hold Alt to turn the view.",
};
const MOST_EDGES_AT_ONCE = 64;
const MOST_PINS_DRAWN = 400;
/** So that it does not stop at the top of a bounce. */
const FRAMES_TO_REST = 20;

const panel = (...sections: HTMLElement[]) =>
    element("div", { class: "panel" }, element("div", { class: "scroll" }, ...sections));

function pressure(pascals: number): string {
    return pascals >= 1e6 ? `${+(pascals / 1e6).toPrecision(2)} MPa` : `${+(pascals / 1e3).toPrecision(2)} kPa`;
}

class SoftView implements View {
    readonly name = "Soft Body";
    readonly list: HTMLElement;
    readonly tools: HTMLElement;
    readonly shortcuts = [
        { keys: ["g"], label: "G", does: "Grab", run: () => own(this, "mouse").set("grab") },
        { keys: ["p"], label: "P", does: "Pin", run: () => own(this, "mouse").set("pin") },
        { keys: ["c"], label: "C", does: "Cut", run: () => own(this, "mouse").set("cut") },
        { keys: ["r"], label: "R", does: "Start again", run: () => void this.start() },
    ];
    mouse: Mouse = "grab";
    size = 0.06;
    removes = false;
    private readonly shown = { checkered: false, paused: false };
    private readonly making = { tets: 4000, uv: "auto" as (typeof UNWRAPS)[number][0], detail: true };
    /** `stiffness` is the firmness's logarithm. */
    private readonly material = {
        stiffness: 0,
        poissonRatio: 0.45,
        damping: 3,
        friction: 0.6,
        tearStrain: 0,
        gravity: true,
    };
    private flesh?: Flesh;
    private madeFor?: number;
    private hand?: Vector3;
    private stroke: Vector2[] = [];
    private stepped = 0;
    private restingFrames = 0;
    private readonly ticker = new Ticker((seconds) => this.step(seconds));

    constructor(private readonly editor: Editor) {
        this.list = panel(this.bodySection());
        this.tools = panel(this.mouseSection(), this.materialSection());
        editor.listen((reply) => this.receive(reply));
    }

    private bound<Owner, Key extends keyof Owner>(owner: Owner, key: Key, then: () => void): Binding<Owner[Key]> {
        const plain = own(owner, key);
        return {
            get: plain.get,
            set(value) {
                plain.set(value);
                then();
            },
        };
    }

    private bodySection(): HTMLElement {
        const start = () => void this.start();
        const facts = () => {
            const { tets, pieces, volume } = this.flesh?.frame ?? {};
            if (volume === undefined) return "There is no body.";
            return `${tets} tetrahedra in ${pieces} ${pieces === 1 ? "piece" : "pieces"}, ${percent(volume)} of their volume`;
        };
        return section(
            "Body",
            numberField("Tetrahedra", this.bound(this.making, "tets", start), { min: 20, max: 100000, step: 1 }),
            select("UVs", UNWRAPS, this.bound(this.making, "uv", start)),
            toggle(
                "Detailed Mesh",
                this.bound(this.making, "detail", start),
                "The model's own mesh rides in the tetrahedra.",
            ),
            toggle(
                "Checker",
                this.bound(this.shown, "checkered", () => this.dress()),
                "Shows that the UVs stay put.",
            ),
            liveText(facts),
            note("Nothing here changes the model or its rig. To write a body to a file, run sinew soft."),
        );
    }

    private mouseSection(): HTMLElement {
        const paused = this.bound(this.shown, "paused", () => this.wake());
        return section(
            "Mouse",
            segmented<Mouse>("Mouse", MICE, own(this, "mouse")),
            shownIf(() => this.mouse !== "cut", slider("Size", own(this, "size"), { min: 0.01, max: 0.3 })),
            shownIf(
                () => this.mouse === "cut",
                toggle("Remove Flesh", own(this, "removes"), "Takes away what it meets."),
            ),
            row(
                button("Pause", () => paused.set(!paused.get()), { pressed: paused.get }),
                button("Free Pins", () => this.act("soft_pin"), { enabled: () => this.flesh?.frame.pins.length }),
            ),
            button("Start Again", () => void this.start(), { kind: "primary", tip: "R" }),
        );
    }

    private materialSection(): HTMLElement {
        const bound = <Key extends keyof SoftView["material"]>(key: Key) =>
            this.bound(this.material, key, () => this.sendMaterial());
        const times = (stiffness: number) => `${+(10 ** stiffness).toPrecision(2)}×`;
        const modulus = () => pressure((this.flesh?.frame.usualModulus ?? 0) * 10 ** this.material.stiffness);
        return section(
            "Material",
            slider("Stiffness", bound("stiffness"), { min: -1.5, max: 1 }, times),
            slider("Poisson", bound("poissonRatio"), { min: 0, max: 0.49 }, String),
            slider("Damping", bound("damping"), { min: 0, max: 20, step: 0.5 }, String),
            slider("Friction", bound("friction"), { min: 0, max: 1.5, step: 0.05 }, String),
            slider("Tears At", bound("tearStrain"), { min: 0, max: 2, step: 0.05 }, (strain) =>
                strain ? percent(strain) : "never",
            ),
            toggle("Gravity", bound("gravity")),
            liveText(() => (this.flesh ? `Young's modulus is ${modulus()}, if the model is in metres.` : "")),
        );
    }

    hint = () => HINTS[this.mouse];
    look = () => (this.flesh ? "hidden" : "materials");

    enter(): void {
        if (this.madeFor !== this.editor.state.model?.serial) void this.start();
        this.dress();
        this.wake();
    }

    leave(): void {
        this.ticker.stop();
        this.flesh?.object.removeFromParent();
        this.editor.viewport.render();
    }

    private async start(): Promise<void> {
        const { editor } = this;
        this.ticker.stop();
        this.madeFor = editor.state.model?.serial;
        const up = new Vector3(0, 1, 0).applyQuaternion(editor.viewport.camera.upright).toArray();
        const reply = await editor.send("soft_start", { ...this.making, up });
        if (reply.soft) this.sendMaterial();
        else this.forget();
    }

    private forget(): void {
        this.flesh?.dispose();
        this.flesh = undefined;
        this.editor.changed();
        this.editor.viewport.render();
    }

    private receive({ soft, mesh }: Reply): void {
        if (mesh && this.madeFor !== undefined && this.madeFor !== this.editor.state.model?.serial) {
            this.forget();
            if (this.editor.view === this) void this.start();
        }
        if (!soft) return;
        if (soft.materials) {
            this.flesh?.dispose();
            this.flesh = new Flesh(soft);
        } else this.flesh?.show(soft);
        this.dress();
    }

    private dress(): void {
        if (!this.flesh || this.editor.view !== this) return;
        this.flesh.checkered = this.shown.checkered;
        this.editor.viewport.scene.add(this.flesh.object);
        this.editor.viewport.render();
    }

    private sendMaterial(): void {
        if (!this.flesh) return;
        const firmness = 10 ** this.material.stiffness;
        void this.editor.connection.stream({ command: "soft_material", ...this.material, firmness });
        this.wake();
    }

    private act(command: string, fields: object = {}): void {
        void this.editor.send(command, { ...fields, shape: this.flesh?.frame.shape });
        this.wake();
    }

    private wake(): void {
        this.restingFrames = 0;
        if (this.ticker.running || this.editor.view !== this) return;
        this.stepped = -1 / 60;
        void this.ticker.start();
    }

    private async step(now: number): Promise<boolean> {
        if (!this.flesh || this.shown.paused) return false;
        const fields = { seconds: now - this.stepped, hand: this.hand?.toArray(), shape: this.flesh.frame.shape };
        this.stepped = now;
        const { soft } = await this.editor.send("soft_step", fields);
        this.restingFrames = soft?.resting && !this.hand ? this.restingFrames + 1 : 0;
        return soft !== undefined && this.restingFrames < FRAMES_TO_REST;
    }

    private pointUnder({ pixel }: Pointer): Vector3 | undefined {
        return this.flesh?.picker.cast(this.editor.viewport.camera.ray(pixel))?.point;
    }

    private grabbing(point: Vector3): Drag {
        this.hand = point;
        this.act("soft_grab", { point: point.toArray(), size: this.size });
        return {
            move: ({ pixel }) => {
                this.hand = this.editor.viewport.camera.pointFacing(pixel, point);
            },
            end: () => {
                this.hand = undefined;
                this.act("soft_release");
            },
        };
    }

    /** The blade's edge lies along the line of sight, and reaches through the whole body. */
    private cutting(flesh: Flesh, pressed: Pointer): Drag {
        const { center, radius } = new Box3().setFromArray(flesh.frame.positions).getBoundingSphere(new Sphere());
        const edgeAt = (pixel: Vector2) => {
            const ray = this.editor.viewport.camera.ray(pixel);
            const middle = ray.origin.distanceTo(center);
            return [Math.max(0, middle - radius), middle + radius].flatMap((far) =>
                ray.at(far, new Vector3()).toArray(),
            );
        };
        let last = edgeAt(pressed.pixel);
        this.stroke = [pressed.pixel];
        return {
            move: ({ pixel }) => {
                const next = edgeAt(pixel);
                const request = { command: "soft_cut", edges: [...last, ...next], removes: this.removes };
                void this.editor.connection.stream(request, (older: Request) => {
                    const edges = [...(older.edges as number[]), ...next];
                    return this.stroke.length > 2 && edges.length <= 6 * MOST_EDGES_AT_ONCE
                        ? { ...request, edges }
                        : undefined;
                });
                last = next;
                this.stroke.push(pixel);
                this.wake();
            },
            end: () => {
                this.stroke = [];
            },
        };
    }

    press(pointer: Pointer): Drag | undefined {
        if (!this.flesh || pointer.shift) return undefined;
        if (this.mouse === "cut") return this.cutting(this.flesh, pointer);
        const point = this.mouse === "grab" && this.pointUnder(pointer);
        return point ? this.grabbing(point) : undefined;
    }

    click(pointer: Pointer): void {
        const point = this.mouse === "pin" && this.pointUnder(pointer);
        if (point) this.act("soft_pin", { point: point.toArray(), size: this.size });
    }

    draw(): void {
        const { camera, overlay } = this.editor.viewport;
        const pins = this.flesh?.frame.pins ?? [];
        const stride = 3 * Math.ceil(pins.length / 3 / MOST_PINS_DRAWN);
        for (let at = 0; at < pins.length; at += stride)
            overlay.circle(camera.project(new Vector3().fromArray(pins, at)), 3, "soft-pin");
        if (this.hand) overlay.circle(camera.project(this.hand), 5, "ring");
        if (this.stroke.length < 2) return;
        overlay.line(this.stroke, "ring-shadow");
        overlay.line(this.stroke, "ring");
    }
}

export const softView = (editor: Editor): View => new SoftView(editor);
