// Handles that move and turn things. They keep their size on screen at any zoom.
import { Plane, Quaternion, Vector2, Vector3 } from "three";
import type { Drag, Pointer } from "./overlay";
import type { Viewport } from "./viewport";

const AXES = [
    ["x", new Vector3(1, 0, 0)],
    ["y", new Vector3(0, 1, 0)],
    ["z", new Vector3(0, 0, 1)],
] as const;
const ARROW_PIXELS = 70;
const RING_PIXELS = 56;
const RING_STEPS = 48;
const GIZMO_RANK = 2;

export interface Motion<Value> {
    move(value: Value): void;
    end?(value: Value): void;
}

function follow<Value>(motion: Motion<Value>, valueAt: (pointer: Pointer) => Value): Drag {
    return {
        move: (pointer) => motion.move(valueAt(pointer)),
        end: (pointer, moved) => moved && motion.end?.(valueAt(pointer)),
    };
}

/** Drags a point across the screen at its own depth, without making it jump to the pointer. */
export function dragFreely({ camera }: Viewport, start: Vector3, pressed: Pointer, motion: Motion<Vector3>): Drag {
    const grip = camera.project(start).sub(pressed.pixel);
    return follow(motion, ({ pixel }) => camera.pointFacing(pixel.clone().add(grip), start));
}

/** Three arrows along the model's axes. One that points at the viewer is left out. */
export function drawMoveGizmo(viewport: Viewport, centre: Vector3, motion: () => Motion<Vector3>): void {
    const { camera, overlay } = viewport;
    const length = ARROW_PIXELS * camera.pixelSize(centre);
    const origin = camera.project(centre);
    for (const [name, axis] of AXES) {
        const tip = camera.project(centre.clone().addScaledVector(axis, length));
        const arrow = tip.clone().sub(origin);
        if (arrow.length() < 0.35 * ARROW_PIXELS) continue;
        const along = arrow.clone().normalize();
        const across = new Vector2(-along.y, along.x).multiplyScalar(5.5);
        const start = origin.clone().addScaledVector(along, 18);
        const neck = tip.clone().addScaledVector(along, -13);
        const hovered = overlay.handle({
            key: `move-${name}`,
            pixels: [start, tip],
            reach: 7,
            rank: GIZMO_RANK,
            press: (pressed) =>
                follow(motion(), ({ pixel }) => {
                    const arrows = pixel.clone().sub(pressed.pixel).dot(arrow) / arrow.lengthSq();
                    return centre.clone().addScaledVector(axis, arrows * length);
                }),
        });
        overlay.line([start, neck], "gizmo-shadow");
        overlay.line([start, neck], `gizmo ${name} ${hovered}`, { "data-gizmo": name });
        overlay.polygon([tip, neck.clone().add(across), neck.clone().sub(across)], `gizmo solid ${name} ${hovered}`);
    }
}

export function ringPoints(centre: Vector3, axis: Vector3, radius: number): Vector3[] {
    const toAxis = new Quaternion().setFromUnitVectors(new Vector3(0, 0, 1), axis);
    return Array.from({ length: RING_STEPS + 1 }, (_, step) => {
        const angle = (2 * Math.PI * step) / RING_STEPS;
        return new Vector3(Math.cos(angle), Math.sin(angle), 0)
            .applyQuaternion(toAxis)
            .multiplyScalar(radius)
            .add(centre);
    });
}

/** A ring that faces the viewer follows the pointer round; one seen edge on rolls under it. */
function dragRing({ camera }: Viewport, centre: Vector3, axis: Vector3, pressed: Pointer, motion: Motion<Quaternion>) {
    const plane = new Plane().setFromNormalAndCoplanarPoint(axis, centre);
    const spoke = (pixel: Vector2) => camera.ray(pixel).intersectPlane(plane, new Vector3())?.sub(centre) ?? axis;
    const first = spoke(pressed.pixel);
    const edgeOn = Math.abs(axis.dot(camera.forward)) < 0.35;
    const rolling = axis.clone().cross(camera.forward).multiplyScalar(-camera.pixelSize(centre));
    const tangent = camera.project(rolling.add(centre)).sub(camera.project(centre)).normalize();
    return follow(motion, ({ pixel }) => {
        const now = spoke(pixel);
        const angle = edgeOn
            ? pixel.clone().sub(pressed.pixel).dot(tangent) / RING_PIXELS
            : Math.atan2(first.clone().cross(now).dot(axis), first.dot(now));
        return new Quaternion().setFromAxisAngle(axis, angle);
    });
}

/** Rings about the frame's axes, and one about the line of sight. The motion gets the turn so far, in model space. */
export function drawTurnGizmo(
    viewport: Viewport,
    centre: Vector3,
    frame: Quaternion,
    motion: () => Motion<Quaternion>,
) {
    const { camera, overlay } = viewport;
    const rings = [
        ["view", camera.forward, RING_PIXELS + 14] as const,
        ...AXES.map(([name, axis]) => [name, axis.clone().applyQuaternion(frame), RING_PIXELS] as const),
    ];
    for (const [name, axis, radius] of rings) {
        const pixels = ringPoints(centre, axis, radius * camera.pixelSize(centre)).map((point) =>
            camera.project(point),
        );
        const hovered = overlay.handle({
            key: `turn-${name}`,
            pixels,
            reach: 6,
            rank: GIZMO_RANK,
            press: (pressed) => dragRing(viewport, centre, axis, pressed, motion()),
        });
        overlay.line(pixels, "gizmo-shadow");
        overlay.line(pixels, `gizmo ${name} ${hovered}`, { "data-gizmo": name });
    }
}
