// The Markers tab: put a few points on the joints, and the skeleton follows.
import { Vector2, type Vector3 } from "three";
import { type Editor, type View, vector } from "../editor";
import type { Axis, Marker, Settings } from "../protocol";
import { dragFreely } from "../scene/gizmos";
import type { Drag, Pointer } from "../scene/overlay";
import {
    type Binding,
    button,
    type Choices,
    note,
    numberField,
    own,
    section,
    select,
    stack,
    toggle,
} from "../ui/controls";
import { element, liveText, shownIf, watchChange } from "../ui/dom";
import { drawSkeleton } from "./skeleton";

const TEMPLATES: Choices<Settings["template"]> = [
    ["humanoid", "Humanoid"],
    ["quadruped", "Quadruped"],
    ["custom", "Custom"],
];
const AXES: Choices<Axis> = (["+z", "-z", "+x", "-x", "+y", "-y"] as const).map((axis) => [axis, axis.toUpperCase()]);
const FINGERS: Choices<Settings["fingers"]> = [
    ["five", "Five"],
    ["mitten", "Mitten"],
    ["none", "None"],
];
const LONGEST_CHAIN = 32;
const MOST_TWIST_BONES = 8;

class MarkersView implements View {
    readonly name = "Markers";
    readonly list = element("div", { class: "marker-list" });
    readonly tools: HTMLElement;
    centring = true;
    /** The marker that was last clicked or dragged. */
    private current?: number;
    /** The marker whose name in the list is under the pointer. */
    private pointedAt?: number;
    /** It follows the pointer at once, ahead of the server. */
    private dragged?: { index: number; position: Vector3 };

    constructor(private readonly editor: Editor) {
        this.tools = element("div", { class: "panel" }, this.controls(), this.footing());
        watchChange(
            () => [this.markers.map(({ name, doubtful, absent }) => [name, doubtful, absent]), this.current],
            () => this.fillList(),
        );
    }

    private get markers(): Marker[] {
        const fingerless = this.editor.state.settings?.fingers === "none";
        return Object.values(this.editor.state.markers ?? {}).filter(({ fingertip }) => !(fingertip && fingerless));
    }

    private get template(): Settings["template"] | undefined {
        return this.editor.state.settings?.template;
    }

    hint(): string {
        if (this.template === "auto") return "Choose a template, or press Guess Markers Again.";
        if (this.markers.length === 0) return "This skeleton has no markers. Its joints are placed on the next tab.";
        return "Drag each marker onto its joint. Drag beside the model to orbit, right-drag to pan, and scroll to zoom.";
    }

    enter(): void {
        void this.editor.send("leave_pose");
    }

    private setting<Key extends keyof Settings>(key: Key, fallback: Settings[Key]): Binding<Settings[Key]> {
        return {
            get: () => this.editor.state.settings?.[key] ?? fallback,
            set: (value) => void this.editor.send("set_template", { [key]: value }),
        };
    }

    private templateSection(): HTMLElement {
        const chain = (label: string, key: "spine" | "neck" | "tail" | "twist", min: number, max = LONGEST_CHAIN) =>
            numberField(label, this.setting(key, min), { min, max, step: 1 });
        const people = stack(
            select("Fingers", FINGERS, this.setting("fingers", "five")),
            chain("Spine bones", "spine", 1, 3),
            chain("Twist bones", "twist", 0, MOST_TWIST_BONES),
        );
        const animals = stack(
            chain("Back bones", "spine", 1),
            chain("Neck bones", "neck", 1),
            chain("Tail bones", "tail", 0),
            element(
                "div",
                { class: "row" },
                toggle("Ears", this.setting("ears", true)),
                toggle("Jaw", this.setting("jaw", true)),
            ),
        );
        return section(
            "Skeleton",
            select("Template", TEMPLATES, this.setting("template", "auto")),
            select("Faces", AXES, this.setting("faces", "auto")),
            select("Up", AXES, this.setting("up", "auto")),
            shownIf(() => this.template === "humanoid", people),
            shownIf(() => this.template === "quadruped", animals),
        );
    }

    private controls(): HTMLElement {
        const { editor } = this;
        const doubts = () => this.markers.filter(({ doubtful, absent }) => doubtful && !absent).length;
        const doubtText = () =>
            `${doubts() === 1 ? "One marker is" : `${doubts()} markers are`} doubtful. Check the amber ones first.`;
        const placing = section(
            "Placing",
            shownIf(doubts, liveText(doubtText, "callout")),
            toggle("Symmetry", own(editor, "symmetry"), "Moves the other side too"),
            shownIf(
                () => editor.uneven && !editor.symmetry,
                liveText(() => "The model's two sides differ, so place each by itself.", "note indented"),
            ),
            toggle(
                "Centring",
                own(this, "centring"),
                "A marker that is let go moves to the middle of the part under it",
            ),
            button("Guess Markers Again", () => void editor.send("guess_markers")),
        );
        const adopt = async () => {
            await editor.send("adopt");
            if (editor.state.model?.adopted) editor.openNamed("Weights");
        };
        const rigged = section(
            "Already rigged",
            note("This model has a skeleton of its own. Replace it with a new one, or open it to repair it."),
            button("Use Its Own Rig", () => void adopt(), { tip: "Opens the model's own skeleton and weights" }),
        );
        const custom = section(
            "By hand",
            note("A custom skeleton has no markers: you add each joint with a click on the model."),
        );
        return element(
            "div",
            { class: "scroll" },
            shownIf(() => editor.state.model?.rigged && !editor.state.model.adopted, rigged),
            this.templateSection(),
            shownIf(() => this.template !== "custom", placing),
            shownIf(() => this.template === "custom" && !editor.state.model?.adopted, custom),
        );
    }

    private footing(): HTMLElement {
        const { editor } = this;
        const build = async () => {
            const { error, cancelled } = await editor.send("make_weights");
            if (!error && !cancelled) editor.openNamed("Weights");
        };
        // Making weights again would drop whole-model edits, or those that the model came with.
        const built = () => editor.state.weights?.stale === false;
        const byHand = () => this.template === "custom" && editor.bones.length === 0;
        return element(
            "footer",
            {},
            shownIf(
                () => !byHand() && !built(),
                button("Build Skeleton and Weights", () => void build(), { kind: "primary" }),
            ),
            shownIf(
                built,
                button("Go On to Weights", () => editor.openNamed("Weights"), { kind: "primary" }),
            ),
            shownIf(
                byHand,
                button("Place Joints", () => editor.openNamed("Bones"), { kind: "primary" }),
            ),
        );
    }

    private listItem(marker: Marker): HTMLElement {
        const { camera } = this.editor.viewport;
        const item = button("", () => {
            this.current = marker.index;
            const position = this.editor.state.markers?.[marker.index].position ?? marker.position;
            camera.flyTo(vector(position), camera.extent * (marker.fingertip ? 0.15 : 0.4));
            this.editor.changed();
            this.list.querySelector<HTMLElement>(".current")?.focus();
        });
        const point = (index?: number) => {
            this.pointedAt = index;
            this.editor.viewport.redraw();
        };
        item.addEventListener("pointerenter", () => point(marker.index));
        item.addEventListener("pointerleave", () => point(undefined));
        item.className = `${this.classesOf(marker)} ${marker.index === this.current ? "current" : ""}`;
        item.title = marker.hint;
        item.append(element("i", { class: "dot" }), element("span", {}, marker.label));
        const flag = marker.absent ? "not found" : marker.doubtful ? "check" : "";
        if (flag) item.append(element("small", { "aria-hidden": "true" }, flag));
        return item;
    }

    private fillList(): void {
        const group = (title: string, fingertips: boolean) => {
            const items = this.markers
                .filter(({ fingertip }) => fingertip === fingertips)
                .map((marker) => this.listItem(marker));
            return items.length ? [section(title, element("div", {}, ...items))] : [];
        };
        const groups = [...group("Body", false), ...group("Fingertips", true)];
        const { scrollTop } = this.list;
        this.pointedAt = undefined;
        this.list.replaceChildren(...(groups.length ? groups : [note("No markers.")]));
        this.list.scrollTop = scrollTop;
    }

    private classesOf({ side, absent, doubtful }: Marker): string {
        return `${side} ${absent ? "absent" : doubtful ? "doubtful" : ""}`;
    }

    private drag({ index, position }: Marker, pressed: Pointer): Drag {
        const { editor } = this;
        const send = editor.gesture("move_marker");
        const move = (to: Vector3, eye?: Vector3) => {
            this.dragged = { index, position: to };
            return send({ marker: index, position: to.toArray(), symmetric: editor.symmetry, eye: eye?.toArray() });
        };
        this.current = index;
        editor.changed();
        return dragFreely(editor.viewport, vector(position), pressed, {
            move,
            end: async (to) => {
                await move(to, this.centring ? editor.viewport.camera.lens.position : undefined);
                if (this.dragged?.position === to) this.dragged = undefined;
                editor.viewport.redraw();
            },
        });
    }

    private standsOut({ index }: Marker): boolean {
        return index === (this.pointedAt ?? this.current);
    }

    private drawMarker(marker: Marker): void {
        const { camera, overlay } = this.editor.viewport;
        const pixel = camera.project(
            this.dragged?.index === marker.index ? this.dragged.position : vector(marker.position),
        );
        const radius = marker.fingertip ? 4 : 10;
        const hovered = overlay.handle({
            key: marker.name,
            pixels: [pixel],
            reach: radius + 4,
            title: marker.label,
            hint: marker.absent ? `${marker.hint} It was not found: if it is there, drag this onto it.` : marker.hint,
            press: (pointer) => this.drag(marker, pointer),
        });
        const classes = `${this.classesOf(marker)} ${hovered} ${this.standsOut(marker) ? "current" : ""}`;
        if (marker.doubtful && !marker.absent) overlay.circle(pixel, radius + 6, "halo");
        overlay.circle(pixel, radius, "marker-shadow");
        overlay.circle(pixel, radius, `marker ${classes}`, { "data-marker": marker.name });
        if (!marker.fingertip)
            overlay.circle(pixel, marker.doubtful ? 4 : 2, `marker-centre ${marker.absent ? "absent" : marker.side}`);
        if (this.standsOut(marker) && !hovered)
            overlay.text(new Vector2(0, -radius - 9).add(pixel), marker.label, "label");
    }

    draw(): void {
        const { camera } = this.editor.viewport;
        drawSkeleton(this.editor, { thin: this.markers.length > 0 });
        const depth = (marker: Marker) =>
            this.standsOut(marker) ? -Number.MAX_VALUE : camera.depth(vector(marker.position));
        for (const marker of this.markers.sort((a, b) => depth(b) - depth(a))) this.drawMarker(marker);
    }
}

export const markersView = (editor: Editor): View => new MarkersView(editor);
