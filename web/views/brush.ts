// The weight brush: its ring, and strokes as evenly spaced dabs.
import type { Vector2, Vector3 } from "three";
import { type Editor, vector } from "../editor";
import type { Request } from "../protocol";
import { ringPoints } from "../scene/gizmos";
import type { Drag, Pointer } from "../scene/overlay";
import type { Hit } from "../scene/picking";

export type BrushKind = "add" | "subtract" | "smooth" | "set";

/** The radius, as a share of the model's diagonal. */
export const BRUSH_SIZES = { min: 0.003, max: 0.2, step: 0.001 };
/** Between dabs, as a share of the radius. */
const SPACING = 0.35;
const MOST_DABS_AT_ONCE = 64;

export class Brush {
    kind: BrushKind = "add";
    size = 0.035;
    strength = 0.35;
    share = 1;
    mirror = false;

    constructor(private readonly editor: Editor) {}

    private get radius(): number {
        return this.size * this.editor.viewport.camera.extent;
    }

    resize(factor: number): void {
        this.size = Math.min(BRUSH_SIZES.max, Math.max(BRUSH_SIZES.min, this.size * factor));
        this.editor.changed();
    }

    /** Dabs that gather while the server is busy go together, so that a fast stroke has no gaps. */
    private send(point: Vector3, bone: number, begin: boolean): void {
        const { kind: brush, radius, strength, share, mirror } = this;
        const request = {
            command: "paint",
            brush,
            bone,
            radius,
            strength,
            share,
            mirror,
            begin,
            points: point.toArray(),
        };
        void this.editor.connection.stream(request, (older: Request) => {
            const points = [...(older.points as number[]), ...request.points];
            return points.length <= 3 * MOST_DABS_AT_ONCE ? { ...request, points } : undefined;
        });
    }

    /** Undefined if the press is beside the model. */
    stroke(pressed: Pointer): Drag | undefined {
        const { editor } = this;
        const { figure, picked } = editor;
        const first = editor.hit(pressed);
        if (!figure || !picked || !first) return undefined;
        this.send(figure.restPoint(first), picked.id, true);
        const spacing = Math.max(1, (SPACING * this.radius) / editor.viewport.camera.pixelSize(first.point));
        const last: Vector2 = pressed.pixel.clone();
        return {
            move: (pointer) => {
                while (last.distanceTo(pointer.pixel) >= spacing) {
                    last.add(pointer.pixel.clone().sub(last).setLength(spacing));
                    const hit = editor.hit({ ...pointer, pixel: last });
                    if (hit) this.send(figure.restPoint(hit), picked.id, false);
                }
            },
        };
    }

    drawRing(hit: Hit): void {
        const { editor } = this;
        const { camera, overlay } = editor.viewport;
        // Partly toward the viewer, so that the ring does not flicker from facet to facet.
        const normal = hit.normal.clone().sub(camera.forward).normalize();
        const ring = ringPoints(hit.point, normal, this.radius);
        const pixels = ring.map((point) => camera.project(point));
        overlay.line(pixels, "ring-shadow");
        overlay.line(pixels, "ring");
        overlay.circle(camera.project(hit.point), 1.5, "ring-centre");
        const plane = editor.state.mirror;
        if (!this.mirror || !plane || !editor.posed.atRest) return;
        const left = vector(plane.left);
        const mirrored = ring.map((point) => point.addScaledVector(left, 2 * (plane.offset - point.dot(left))));
        overlay.line(
            mirrored.map((point) => camera.project(point)),
            "ring mirrored",
        );
    }
}
