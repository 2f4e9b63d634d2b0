// Markers, bones and gizmos are SVG over the WebGL picture: always crisp, and a drag need not draw the model again.
import { Vector2 } from "three";
import { type Attributes, setAttributes, setText, svgElement } from "../ui/dom";

/** The mouse, pen or finger, in the viewport's pixels. */
export interface Pointer {
    pixel: Vector2;
    shift: boolean;
    /** Ctrl, or Command on a Mac. */
    control: boolean;
}

export interface Drag {
    move?(pointer: Pointer): void;
    /** `moved` is false for a click. */
    end?(pointer: Pointer, moved: boolean): void;
}

/** Something drawn that can be hovered and pressed. */
export interface Handle {
    key: string;
    /** A point, or the corners of a line. */
    pixels: Vector2[];
    /** How near the pointer must come, in pixels. */
    reach: number;
    /** Of several in reach the highest rank wins, and then the nearest. */
    rank?: number;
    title?: string;
    hint?: string;
    press(pointer: Pointer): Drag | undefined;
}

function distanceToLine(pixel: Vector2, corners: Vector2[]): number {
    let nearest = pixel.distanceTo(corners[0]);
    for (let i = 1; i < corners.length; i++) {
        const side = corners[i].clone().sub(corners[i - 1]);
        const offset = pixel.clone().sub(corners[i - 1]);
        const along = Math.min(1, Math.max(0, offset.dot(side) / (side.lengthSq() || 1)));
        nearest = Math.min(nearest, offset.distanceTo(side.multiplyScalar(along)));
    }
    return nearest;
}

const rounded = (value: number) => Math.round(value * 10) / 10;

/** Drawn afresh for every frame, in painter's order; elements are reused. */
export class Overlay {
    readonly root = svgElement("svg", { class: "overlay", "aria-hidden": "true" });
    /** The key of the handle that is under the pointer, or being dragged. */
    hovered?: string;
    private handles: Handle[] = [];
    private used = 0;

    redraw(draw: () => void): void {
        this.handles = [];
        this.used = 0;
        draw();
        while (this.root.childNodes.length > this.used) this.root.lastChild?.remove();
    }

    private shape(tag: string, attributes: Attributes): Element {
        let shape: Element | undefined = this.root.children[this.used++];
        if (shape?.tagName !== tag) {
            const made = svgElement(tag);
            if (shape) shape.replaceWith(made);
            else this.root.append(made);
            shape = made;
        }
        for (const name of shape.getAttributeNames()) if (!(name in attributes)) shape.removeAttribute(name);
        setAttributes(shape, attributes);
        return shape;
    }

    circle(centre: Vector2, radius: number, classes: string, more: Attributes = {}): void {
        this.shape("circle", {
            cx: rounded(centre.x),
            cy: rounded(centre.y),
            r: rounded(radius),
            class: classes,
            ...more,
        });
    }

    line(corners: Vector2[], classes: string, more: Attributes = {}): void {
        const points = corners.map((corner) => `${rounded(corner.x)},${rounded(corner.y)}`).join(" ");
        this.shape("polyline", { points, class: classes, ...more });
    }

    polygon(corners: Vector2[], classes: string, more: Attributes = {}): void {
        this.line([...corners, corners[0]], classes, more);
    }

    text(at: Vector2, text: string, classes: string): void {
        setText(this.shape("text", { x: rounded(at.x), y: rounded(at.y), class: classes }), text);
    }

    /** Adds a handle, and gives the class that shows whether it is hovered. */
    handle(handle: Handle): string {
        this.handles.push(handle);
        return this.hovered === handle.key ? "hovered" : "";
    }

    /** Of two that coincide, as twins do from the side, the one that was drawn last. */
    handleAt(pixel: Vector2): Handle | undefined {
        const RANK_STEP = 1000;
        const TIE_PIXELS = 0.5;
        let best: Handle | undefined;
        let bestScore = Infinity;
        for (const handle of this.handles) {
            const distance = distanceToLine(pixel, handle.pixels);
            const score = distance - RANK_STEP * (handle.rank ?? 0);
            if (distance <= handle.reach && score <= bestScore + TIE_PIXELS) [best, bestScore] = [handle, score];
        }
        return best;
    }
}

/** The outline of two discs and the tangents between them. */
export function capsuleOutline(from: Vector2, fromRadius: number, to: Vector2, toRadius: number): Vector2[] {
    const STEPS = 20;
    const heading = to.clone().sub(from).angle();
    const opening = Math.acos(Math.min(1, Math.max(-1, (fromRadius - toRadius) / (from.distanceTo(to) || 1e-6))));
    const arc = (centre: Vector2, radius: number, start: number, sweep: number) =>
        Array.from({ length: sweep > 0 ? STEPS + 1 : 0 }, (_, step) => {
            const angle = start + (sweep * step) / STEPS;
            return new Vector2(Math.cos(angle), Math.sin(angle)).multiplyScalar(radius).add(centre);
        });
    return [
        ...arc(from, fromRadius, heading + opening, 2 * (Math.PI - opening)),
        ...arc(to, toRadius, heading - opening, 2 * opening),
    ];
}
