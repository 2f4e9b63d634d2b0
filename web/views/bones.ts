// The Bones tab: move, add, rename and delete joints.
import type { Vector3 } from "three";
import { type Editor, type Shortcut, type View, vector } from "../editor";
import { type Bone, NO_BONE, type Point } from "../protocol";
import { dragFreely, drawMoveGizmo, type Motion } from "../scene/gizmos";
import type { Pointer } from "../scene/overlay";
import {
    button,
    type Choices,
    note,
    own,
    row,
    section,
    select,
    stack,
    textField,
    toggle,
    vectorField,
} from "../ui/controls";
import { element, shownIf } from "../ui/dom";
import { BoneShapes } from "./bone_shapes";
import { drawSkeleton, hasTail } from "./skeleton";
import { remakeFooter } from "./stale";

class BonesView implements View {
    readonly name = "Bones";
    readonly tools: HTMLElement;
    readonly shortcuts: Shortcut[] = [
        { keys: [], label: "Shift+click", does: "Add a bone inside the model, joined to the picked one" },
        { keys: [], label: "Ctrl+click", does: "Pick the bone that moves that spot most" },
        {
            keys: ["delete", "backspace"],
            label: "Delete",
            does: "Delete the picked bone",
            run: () => this.onPicked("delete_bone"),
        },
        { keys: ["escape"], label: "Esc", does: "Pick nothing", run: () => this.editor.pick() },
    ];
    moveChildren = false;
    centring = false;
    private readonly shapes: BoneShapes;
    /** Each new bone waits for the one before it, which is its parent. */
    private adding: Promise<unknown> = Promise.resolve();

    constructor(
        private readonly editor: Editor,
        readonly list: HTMLElement,
    ) {
        this.shapes = new BoneShapes(editor);
        this.tools = element("div", { class: "panel" }, this.controls(), remakeFooter(editor));
    }

    hint(): string {
        const { bones, picked } = this.editor;
        if (bones.length === 0) return "Shift+click the middle of the body for the first joint, then along each limb.";
        if (!picked) return "Click a joint to pick it.";
        return `Drag the joint or its arrows. Shift+click the model to add a joint below ${this.editor.label(picked)}.`;
    }

    enter(): void {
        void this.editor.send("leave_pose");
    }

    private onPicked(command: string, fields: object = {}): void {
        const { editor } = this;
        const { picked } = editor;
        if (!picked) return;
        void editor.send(command, { bone: picked.id, ...fields }).then(() => {
            if (!editor.picked && editor.bone(picked.parent)) editor.pick(picked.parent);
        });
    }

    private add(aim: object = {}): void {
        const { editor } = this;
        this.adding = this.adding.then(async () => {
            const parent = editor.picked?.id ?? NO_BONE;
            const { added } = await editor.send("add_bone", { parent, symmetric: editor.symmetry, ...aim });
            if (added !== undefined) editor.pick(added);
        });
    }

    private get moveOptions(): object {
        return { symmetric: this.editor.symmetry, children: this.moveChildren };
    }

    /** Any bone that does not hang from the picked one. */
    private possibleParents(): Choices<string> {
        const below = new Set([this.editor.picked?.id]);
        for (const { id, parent } of this.editor.bones) if (below.has(parent)) below.add(id);
        const others = this.editor.bones.filter(({ id }) => !below.has(id));
        return [[String(NO_BONE), "None"], ...others.map(({ id, name }) => [String(id), name] as const)];
    }

    private properties(): HTMLElement {
        const picked = () => this.editor.picked;
        return stack(
            textField("Name", {
                get: () => picked()?.name ?? "",
                set: (name) => this.onPicked("set_bone", { name: name.trim() }),
            }),
            select("Parent", () => this.possibleParents(), {
                get: () => String(picked()?.parent ?? NO_BONE),
                set: (parent) => this.onPicked("set_bone", { parent: Number(parent) }),
            }),
            vectorField<Point>("Place", {
                get: () => picked()?.head ?? [0, 0, 0],
                set: (position) => this.onPicked("move_bone", { position, ...this.moveOptions }),
            }),
            toggle(
                "Bends the mesh",
                { get: () => picked()?.deforms ?? true, set: (deforms) => this.onPicked("set_bone", { deforms }) },
                "Turn it off for a weapon socket or another helper",
            ),
        );
    }

    private controls(): HTMLElement {
        const { editor } = this;
        const picked = () => editor.picked;
        return element(
            "div",
            { class: "scroll" },
            section(
                "Picked bone",
                shownIf(() => !picked(), note("Click a joint on the model, or a name in the list.")),
                shownIf(picked, this.properties()),
                row(
                    button("Add Child Bone", () => this.add()),
                    button("Delete Bone", () => this.onPicked("delete_bone"), {
                        kind: "danger",
                        enabled: picked,
                        tip: "Its weight and children go to its parent",
                    }),
                ),
                button("Mirror to the Other Side", () => this.onPicked("mirror_bone"), {
                    enabled: picked,
                    tip: "Updates or creates the twins of this bone and all below it",
                }),
            ),
            section(
                "Moving",
                toggle("Symmetry", own(editor, "symmetry"), "Moves the twin on the other side too"),
                toggle("Move Children", own(this, "moveChildren"), "Takes all the bones below it along"),
                toggle(
                    "Centring",
                    own(this, "centring"),
                    "A joint that is let go moves to the middle of the part under it",
                ),
            ),
            shownIf(picked, this.shapes.envelopePanel),
            shownIf(picked, this.shapes.curvePanel),
        );
    }

    private motion(bone: Bone, mayCentre: boolean): Motion<Vector3> {
        const send = this.editor.gesture("move_bone");
        const move = (to: Vector3, eye?: Vector3) =>
            void send({ bone: bone.id, position: to.toArray(), eye: eye?.toArray(), ...this.moveOptions });
        const { lens } = this.editor.viewport.camera;
        return { move, end: (to) => move(to, mayCentre && this.centring ? lens.position : undefined) };
    }

    /** The last bone of a chain ends where its tip is put. */
    private drawTip(bone: Bone): void {
        const { editor } = this;
        if (!hasTail(bone) || editor.bones.some(({ parent }) => parent === bone.id)) return;
        const tip = vector(bone.tail);
        const pixel = editor.viewport.camera.project(tip);
        const hovered = editor.viewport.overlay.handle({
            key: "tip",
            pixels: [pixel],
            reach: 7,
            rank: 3,
            title: `Tip of ${bone.name}`,
            press(pointer) {
                const send = editor.gesture("set_bone");
                return dragFreely(editor.viewport, tip, pointer, {
                    move: (to) => void send({ bone: bone.id, tail: to.toArray() }),
                });
            },
        });
        editor.viewport.overlay.circle(pixel, 4, `joint tip-end ${hovered}`);
    }

    draw(): void {
        const { editor } = this;
        this.shapes.draw();
        drawSkeleton(editor, {
            selection: true,
            press: (bone, atJoint, pointer) => {
                editor.pick(bone.id);
                return atJoint
                    ? dragFreely(editor.viewport, vector(bone.head), pointer, this.motion(bone, true))
                    : undefined;
            },
        });
        const { picked } = editor;
        if (!picked) return;
        drawMoveGizmo(editor.viewport, vector(picked.head), () => this.motion(picked, false));
        this.drawTip(picked);
    }

    click(pointer: Pointer): void {
        const { editor } = this;
        const hit = editor.hit(pointer);
        const { origin, direction } = editor.viewport.camera.ray(pointer.pixel);
        const strongest = hit && pointer.control ? editor.strongestBone(hit) : undefined;
        if (pointer.shift && hit) this.add({ origin: origin.toArray(), direction: direction.toArray() });
        else if (strongest) editor.pick(strongest.id);
    }
}

export const bonesView = (editor: Editor, tree: HTMLElement): View => new BonesView(editor, tree);
