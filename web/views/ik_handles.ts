// The squares that pull a hand, foot, tail, head or the body, and the diamonds that aim an elbow or knee.
import { Vector2, Vector3 } from "three";
import { type Editor, vector } from "../editor";
import type { Bone, IkHandle } from "../protocol";
import { dragFreely } from "../scene/gizmos";

const HINTS: Record<IkHandle["kind"], string> = {
    limb: "Drag, and the limb follows",
    chain: "Drag, and the chain follows",
    pole: "Drag to aim the joint",
    look: "Drag to where it should look",
    body: "Drag to move the whole body",
};
/** How far before the face the handle to look at floats, as a share of the model's diagonal. */
const GAZE_LENGTH = 0.16;

function outline(centre: Vector2, kind: IkHandle["kind"]): Vector2[] {
    const [radius, start] = kind === "pole" ? [8, 0] : [12, Math.PI / 4];
    return [0, 1, 2, 3].map((corner) =>
        new Vector2(radius, 0).rotateAround(new Vector2(), start + (corner * Math.PI) / 2).add(centre),
    );
}

/** A click on one picks its bone. */
export function drawIkHandles(editor: Editor): void {
    const { viewport } = editor;
    const { camera, overlay } = viewport;
    const forward = new Vector3(0, 0, 1).applyQuaternion(camera.upright);
    const gazePoint = (head: Bone) =>
        editor.carried(head, vector(head.head).addScaledVector(forward, GAZE_LENGTH * camera.extent));
    for (const [index, { kind, ...ids }] of (editor.state.pose?.handles ?? []).entries()) {
        const [bone, end] = [editor.bone(ids.bone), editor.bone(ids.end)];
        if (!bone || !end) continue;
        const place = kind === "look" ? gazePoint(bone) : editor.carried(bone);
        const pixel = camera.project(place);
        const hovered = overlay.handle({
            key: `ik-${index}`,
            pixels: [pixel],
            reach: kind === "pole" ? 9 : 12,
            rank: 3,
            title: bone.name,
            hint: HINTS[kind],
            press(pointer) {
                const send = editor.gesture("drag_handle");
                const held = editor.carried(end).toArray();
                const toParent = editor.toParentFrame(bone);
                const move = (to: Vector3) => {
                    const target = (kind === "body" ? to.clone().sub(place).applyQuaternion(toParent) : to).toArray();
                    const aim = kind === "pole" ? { target: held, pole: target } : { target };
                    void send({ handle: index, forward: forward.toArray(), ...aim });
                };
                return {
                    move: dragFreely(viewport, place, pointer, { move }).move,
                    end: (_, moved) => moved || editor.pick(bone.id),
                };
            },
        });
        if (kind === "look") overlay.line([camera.project(editor.carried(bone)), pixel], "link");
        overlay.polygon(outline(pixel, kind), "marker-shadow");
        overlay.polygon(outline(pixel, kind), `ik ${hovered}`, { "data-ik": bone.name });
    }
}
