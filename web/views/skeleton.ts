// Draws the skeleton on the overlay, as it is posed now.
import { Vector2, Vector3 } from "three";
import { type Editor, vector } from "../editor";
import type { Bone } from "../protocol";
import type { Drag, Pointer } from "../scene/overlay";

export interface SkeletonStyle {
    /** Lines only, for when the model itself is what matters. */
    thin?: boolean;
    /** Whether the selection stands out. */
    selection?: boolean;
    /** Makes joints and bones handles. `atJoint` is false for a press along the bone. */
    press?(bone: Bone, atJoint: boolean, pointer: Pointer): Drag | undefined;
}

/** Joints nearer than this to their parents would hide a hand under dots. */
const CROWDED_PIXELS = 14;

export const hasTail = (bone: Bone) => !vector(bone.head).equals(vector(bone.tail));

/** The classic bone shape, widest near its joint. */
function kite(from: Vector2, to: Vector2, slimness: number): Vector2[] {
    const along = to.clone().sub(from);
    const across = new Vector2(-along.y, along.x).setLength(Math.min(5.5, slimness * along.length()));
    const widest = from.clone().addScaledVector(along, 0.18);
    return [from, widest.clone().add(across), to, widest.clone().sub(across)];
}

function curvePoints({ curve: { points = [] } }: Bone): Vector3[] {
    return Array.from({ length: points.length / 3 }, (_, at) => new Vector3().fromArray(points, 3 * at));
}

function classesOf(editor: Editor, bone: Bone, style: SkeletonStyle): string {
    const selected = style.selection && editor.selection.includes(bone.id);
    return `${bone.side} ${selected ? "selected" : ""} ${bone.deforms ? "" : "idle"} ${style.thin ? "thin" : ""}`;
}

function drawBody(editor: Editor, bone: Bone, joints: Vector2[], style: SkeletonStyle): void {
    const { camera, overlay } = editor.viewport;
    const head = joints[bone.index];
    const children = editor.bones.filter(({ parent }) => parent === bone.id).map(({ index }) => joints[index]);
    if (!bone.deforms && children.length === 0 && bone !== editor.picked) return; // an end marker or a socket
    const ends = hasTail(bone) ? [camera.project(editor.carried(bone, vector(bone.tail)))] : children;
    const curve = curvePoints(bone).map((point) => camera.project(point));
    const { press } = style;
    for (const child of children)
        if (ends.every((end) => end.distanceTo(child) > 2)) overlay.line([head, child], "link");
    for (const line of curve.length ? [curve] : ends.map((end) => [head, end])) {
        const handle = { key: `bone-${bone.id}`, pixels: line, reach: 5, title: bone.name };
        const hovered = press ? overlay.handle({ ...handle, press: (pointer) => press(bone, false, pointer) }) : "";
        const classes = `${classesOf(editor, bone, style)} ${hovered}`;
        if (style.thin) {
            overlay.line(line, `bone-shadow ${classes}`);
            overlay.line(line, `bone ${classes}`);
        } else
            for (let at = 1; at < line.length; at++)
                overlay.polygon(kite(line[at - 1], line[at], curve.length ? 0.3 : 0.11), `bone ${classes}`);
    }
}

export function drawSkeleton(editor: Editor, style: SkeletonStyle): void {
    const { camera, overlay } = editor.viewport;
    const places = editor.bones.map((bone) => editor.carried(bone));
    const joints = places.map((place) => camera.project(place));
    const isPicked = (bone: Bone) => style.selection && bone === editor.picked;
    const depths = editor.bones.map((bone) => (isPicked(bone) ? -Infinity : camera.depth(places[bone.index])));
    const farthestFirst = [...editor.bones].sort((a, b) => depths[b.index] - depths[a.index]);
    for (const bone of farthestFirst) drawBody(editor, bone, joints, style);
    const { press } = style;
    for (const bone of press ? farthestFirst : []) {
        const joint = joints[bone.index];
        const hovered = overlay.handle({
            key: `bone-${bone.id}`,
            pixels: [joint],
            reach: bone.finger ? 6 : 9,
            rank: 1,
            title: bone.name,
            press: (pointer) => press?.(bone, true, pointer),
        });
        const crowded = bone.finger && joint.distanceTo(joints[editor.bone(bone.parent)?.index ?? 0]) < CROWDED_PIXELS;
        const radius = isPicked(bone) ? 6 : crowded ? 1.4 : bone.finger || style.thin ? 2.8 : 4;
        overlay.circle(joint, radius, `joint ${classesOf(editor, bone, style)} ${hovered}`, {
            "data-joint": bone.name,
        });
    }
}

/** Moves the camera in on a bone. */
export function flyToBone(editor: Editor, bone: Bone): void {
    const { camera } = editor.viewport;
    camera.flyTo(editor.carried(bone), camera.extent * (bone.finger ? 0.15 : 0.45));
}
