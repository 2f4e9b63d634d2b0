// Finds the triangle under the pointer on the mesh as it is drawn, posed or not.
import { Box3, type Ray, Triangle, Vector3 } from "three";

const INDICES_PER_RUN = 3 * 128;

export interface Hit {
    point: Vector3;
    /** Faces the viewer. */
    normal: Vector3;
    corners: number[];
    /** The point as shares of the corners. */
    shares: number[];
    /** The nearest corner. */
    vertex: number;
}

/** Neighbours in a file are mostly neighbours in space, so a box around each run of triangles culls nearly all. */
export class Picker {
    private boxes?: Box3[];

    constructor(
        private readonly positions: Float32Array,
        private readonly indices: Uint32Array,
    ) {}

    /** Call it when positions have changed. */
    forget(): void {
        this.boxes = undefined;
    }

    private measure(): Box3[] {
        const point = new Vector3();
        const boxes: Box3[] = [];
        for (let at = 0; at < this.indices.length; at++) {
            if (at % INDICES_PER_RUN === 0) boxes.push(new Box3());
            boxes[boxes.length - 1].expandByPoint(point.fromArray(this.positions, 3 * this.indices[at]));
        }
        return boxes;
    }

    private load(triangle: Triangle, at: number): Triangle {
        triangle.a.fromArray(this.positions, 3 * this.indices[at]);
        triangle.b.fromArray(this.positions, 3 * this.indices[at + 1]);
        triangle.c.fromArray(this.positions, 3 * this.indices[at + 2]);
        return triangle;
    }

    cast(ray: Ray): Hit | undefined {
        this.boxes ??= this.measure();
        const triangle = new Triangle();
        const met = new Vector3();
        let [nearest, found] = [Infinity, -1];
        for (const [run, box] of this.boxes.entries()) {
            if (!ray.intersectsBox(box)) continue;
            const end = Math.min(this.indices.length, (run + 1) * INDICES_PER_RUN);
            for (let at = run * INDICES_PER_RUN; at < end; at += 3) {
                const { a, b, c } = this.load(triangle, at);
                const distance = ray.intersectTriangle(a, b, c, false, met)?.distanceTo(ray.origin) ?? Infinity;
                if (distance < nearest) [nearest, found] = [distance, at];
            }
        }
        if (found < 0) return undefined;
        const point = ray.at(nearest, new Vector3());
        const normal = this.load(triangle, found).getNormal(new Vector3());
        if (normal.dot(ray.direction) > 0) normal.negate();
        const shares = triangle.getBarycoord(point, new Vector3())?.toArray() ?? [1, 0, 0];
        const corners = [...this.indices.subarray(found, found + 3)];
        return { point, normal, corners, shares, vertex: corners[shares.indexOf(Math.max(...shares))] };
    }
}
