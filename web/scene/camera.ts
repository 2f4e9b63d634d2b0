// A turntable camera around the character's own up axis, and the ways between pixels and model space.
import { Euler, MathUtils, PerspectiveCamera, Plane, Quaternion, Ray, Vector2, Vector3 } from "three";

const FIELD_OF_VIEW = 22; // degrees; narrow, so that Front View is nearly flat
const TURN_PER_PIXEL = 0.008;
const FLIGHT_MILLISECONDS = 220;
const FRAMING_MARGIN = 1.16;
const FRAMING_SAMPLES = 20000;

interface Shot {
    target: Vector3;
    yaw: number;
    pitch: number;
    distance: number;
}

export class Camera {
    readonly lens = new PerspectiveCamera(FIELD_OF_VIEW);
    /** Takes character space (Y up, facing +Z) to model space. */
    readonly upright = new Quaternion();
    /** The viewport, in CSS pixels. */
    readonly size = new Vector2(1, 1);
    /** The model's diagonal, which bounds the zoom. */
    extent = 1;
    private shot: Shot = { target: new Vector3(), yaw: 0, pitch: 0, distance: 3 };
    private flight?: { from: Shot; to: Shot; start: number };

    constructor(private readonly moved: () => void) {}

    get flying(): boolean {
        return this.flight !== undefined;
    }

    get forward(): Vector3 {
        return new Vector3(0, 0, -1).applyQuaternion(this.lens.quaternion);
    }

    private rotation(yaw: number, pitch: number): Quaternion {
        return this.upright.clone().multiply(new Quaternion().setFromEuler(new Euler(-pitch, yaw, 0, "YXZ")));
    }

    /** Brings the lens up to date, and a flight up to the present. */
    update(): void {
        if (this.flight) {
            const { from, to, start } = this.flight;
            const done = MathUtils.smoothstep(performance.now(), start, start + FLIGHT_MILLISECONDS);
            this.shot = {
                target: from.target.clone().lerp(to.target, done),
                yaw: MathUtils.lerp(from.yaw, to.yaw, done),
                pitch: MathUtils.lerp(from.pitch, to.pitch, done),
                distance: MathUtils.lerp(from.distance, to.distance, done),
            };
            if (done === 1) this.flight = undefined;
        }
        const { target, yaw, pitch, distance } = this.shot;
        this.lens.quaternion.copy(this.rotation(yaw, pitch));
        this.lens.position.copy(target).addScaledVector(this.forward, -distance);
        this.lens.aspect = this.size.x / this.size.y;
        this.lens.near = distance / 50;
        this.lens.far = distance + 10 * this.extent;
        this.lens.updateProjectionMatrix();
        this.lens.updateMatrixWorld();
    }

    private jump(change: Partial<Shot>): void {
        this.shot = { ...this.shot, ...change };
        this.flight = undefined;
        this.update();
        this.moved();
    }

    /** Ends a flight at once, where it was going. */
    land(): void {
        if (this.flight) this.jump(this.flight.to);
    }

    private fly(change: Partial<Shot>): void {
        const to = { ...(this.flight?.to ?? this.shot), ...change };
        const turns = Math.round((this.shot.yaw - to.yaw) / (2 * Math.PI));
        this.flight = {
            from: { ...this.shot, yaw: this.shot.yaw - 2 * Math.PI * turns },
            to,
            start: performance.now(),
        };
        if (matchMedia("(prefers-reduced-motion: reduce)").matches) this.land();
        this.moved();
    }

    /** Flies until `span` model units around the point fill the view. */
    flyTo(point: Vector3, span: number): void {
        this.fly({ target: point.clone(), distance: span / this.spanAt(1) });
    }

    /** Shows all the points, from the given side or else the present one. */
    frame(points: Float32Array, yaw = this.shot.yaw, pitch = this.shot.pitch): void {
        const rotation = this.rotation(yaw, pitch);
        const toView = rotation.clone().invert();
        const low = new Vector3().setScalar(Infinity);
        const high = new Vector3().setScalar(-Infinity);
        const point = new Vector3();
        const stride = 3 * Math.ceil(points.length / 3 / FRAMING_SAMPLES);
        for (let at = 0; at < points.length; at += stride) {
            point.fromArray(points, at).applyQuaternion(toView);
            low.min(point);
            high.max(point);
        }
        const size = high.clone().sub(low);
        const span = FRAMING_MARGIN * Math.max(size.y, (size.x * this.size.y) / this.size.x, this.extent / 100);
        const target = low.lerp(high, 0.5).applyQuaternion(rotation);
        this.fly({ target, yaw, pitch, distance: span / this.spanAt(1) + size.z / 2 });
    }

    orbit(pixels: Vector2): void {
        const pitch = MathUtils.clamp(this.shot.pitch + pixels.y * TURN_PER_PIXEL, -Math.PI / 2, Math.PI / 2);
        this.jump({ yaw: this.shot.yaw - pixels.x * TURN_PER_PIXEL, pitch });
    }

    pan(pixels: Vector2): void {
        const shift = new Vector3(-pixels.x, pixels.y, 0).multiplyScalar(this.pixelSize(this.shot.target));
        this.jump({ target: shift.applyQuaternion(this.lens.quaternion).add(this.shot.target) });
    }

    /** What is under the pixel stays under it. */
    zoom(factor: number, pixel: Vector2): void {
        const distance = MathUtils.clamp(this.shot.distance * factor, this.extent / 50, this.extent * 30);
        const anchor = this.pointFacing(pixel, this.shot.target);
        this.jump({ distance, target: anchor.lerp(this.shot.target, distance / this.shot.distance) });
    }

    private spanAt(depth: number): number {
        return 2 * depth * Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2));
    }

    depth(point: Vector3): number {
        return -point.clone().applyMatrix4(this.lens.matrixWorldInverse).z;
    }

    /** The model units that one pixel covers at the point. */
    pixelSize(point: Vector3): number {
        return this.spanAt(Math.max(this.depth(point), this.lens.near)) / this.size.y;
    }

    /** A point behind the lens lands far outside the viewport, on its own side. */
    project(point: Vector3): Vector2 {
        const seen = point.clone().applyMatrix4(this.lens.matrixWorldInverse);
        return new Vector2(seen.x, -seen.y).divideScalar(this.pixelSize(point)).addScaledVector(this.size, 0.5);
    }

    ray(pixel: Vector2): Ray {
        const scale = this.spanAt(1) / this.size.y;
        const direction = new Vector3((pixel.x - this.size.x / 2) * scale, (this.size.y / 2 - pixel.y) * scale, -1);
        return new Ray(this.lens.position.clone(), direction.normalize().applyQuaternion(this.lens.quaternion));
    }

    /** The point under the pixel that is as deep in the view as `reference`. */
    pointFacing(pixel: Vector2, reference: Vector3): Vector3 {
        const plane = new Plane().setFromNormalAndCoplanarPoint(this.forward, reference);
        return this.ray(pixel).intersectPlane(plane, new Vector3()) ?? reference.clone();
    }
}
