// The 3D view: draws on demand, and shares the pointer between handles, the open view and the camera.
import { DirectionalLight, HemisphereLight, Scene, Vector2, WebGLRenderer } from "three";
import { element, setAttributes, setText } from "../ui/dom";
import { Camera } from "./camera";
import { type Drag, type Handle, Overlay, type Pointer } from "./overlay";

const CLICK_PIXELS = 3;
const ZOOM_PER_WHEEL_PIXEL = 0.0015;
const [LEFT_BUTTON, MIDDLE_BUTTON] = [0, 1];

/** What the open view does in the viewport. */
export interface Tool {
    /** Draws on the overlay, and adds the handles. */
    draw(): void;
    /** A left press that met no handle. Without a drag in return, it moves the camera. */
    press?(pointer: Pointer): Drag | undefined;
    /** A left click that neither a handle nor `press` took. */
    click?(pointer: Pointer): void;
}

/** Undefined if the browser has no WebGL. */
function startRenderer(canvas: HTMLCanvasElement): WebGLRenderer | undefined {
    try {
        return new WebGLRenderer({ canvas, antialias: true, alpha: true });
    } catch {
        return undefined;
    }
}

export class Viewport {
    readonly scene = new Scene();
    readonly camera = new Camera(() => this.render());
    readonly overlay = new Overlay();
    tool?: Tool;
    /** Undefined while the pointer is elsewhere. */
    pointer?: Pointer;
    private readonly canvas = element("canvas", { "aria-label": "3D view", tabindex: 0 });
    private readonly renderer = startRenderer(this.canvas);
    private readonly tipTitle = element("strong");
    private readonly tipHint = element("span");
    private readonly tip = element("div", { class: "tip", role: "tooltip", hidden: true }, this.tipTitle, this.tipHint);
    readonly root = element("div", { class: "viewport" }, this.canvas, this.overlay.root, this.tip);
    private held?: { drag: Drag; start: Vector2; moved: boolean };
    private sceneChanged = false;
    private frameRequested = false;

    constructor() {
        // The lights ride on the camera, so that no side of the model is ever dark.
        const key = new DirectionalLight(0xffffff, 1.65);
        key.position.set(0.5, 0.7, 1);
        this.camera.lens.add(key, key.target);
        this.scene.add(this.camera.lens, new HemisphereLight(0xffffff, 0xa0a4b0, 0.95));
        new ResizeObserver(() => this.resize()).observe(this.root);
        this.canvas.addEventListener("pointerdown", (event) => this.press(event));
        this.canvas.addEventListener("pointermove", (event) => this.move(event));
        this.canvas.addEventListener("pointerup", () => this.release());
        this.canvas.addEventListener("lostpointercapture", () => this.release());
        this.canvas.addEventListener("pointerleave", () => this.hover(undefined));
        this.canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
        this.canvas.addEventListener("contextmenu", (event) => event.preventDefault());
        this.canvas.addEventListener("webglcontextrestored", () => this.render());
    }

    get hasWebGl(): boolean {
        return this.renderer !== undefined;
    }

    get dragging(): boolean {
        return this.held !== undefined;
    }

    resize(): void {
        const size = new Vector2(this.root.clientWidth, this.root.clientHeight);
        if (size.x === 0 || size.y === 0 || size.equals(this.camera.size)) return;
        this.camera.size.copy(size);
        this.renderer?.setPixelRatio(Math.min(2, devicePixelRatio));
        this.renderer?.setSize(size.x, size.y, false);
        this.render();
    }

    /** Asks for the model and the overlay to be drawn. */
    render(): void {
        this.sceneChanged = true;
        this.redraw();
    }

    /** Asks for the overlay alone, which is cheap. */
    redraw(): void {
        if (this.frameRequested) return;
        this.frameRequested = true;
        requestAnimationFrame(() => {
            this.frameRequested = false;
            this.camera.update();
            if (this.sceneChanged) this.renderer?.render(this.scene, this.camera.lens);
            this.sceneChanged = false;
            this.drawOverlay();
            if (this.camera.flying) this.render();
            setAttributes(this.root, { "data-flying": this.camera.flying });
        });
    }

    private drawOverlay(): void {
        this.overlay.redraw(() => this.tool?.draw());
    }

    private read(event: MouseEvent): Pointer {
        const box = this.root.getBoundingClientRect();
        const pixel = new Vector2(event.clientX - box.left, event.clientY - box.top);
        return { pixel, shift: event.shiftKey, control: event.ctrlKey || event.metaKey };
    }

    private cameraDrag(pressed: Pointer, panning: boolean, clicks: boolean): Drag {
        let last = pressed.pixel;
        return {
            move: ({ pixel }) => {
                const step = pixel.clone().sub(last);
                last = pixel;
                if (panning) this.camera.pan(step);
                else this.camera.orbit(step);
            },
            end: (_, moved) => clicks && !moved && this.tool?.click?.(pressed),
        };
    }

    private press(event: PointerEvent): void {
        if (this.held) return;
        // A slow frame must not leave the handles where they were.
        this.camera.land();
        this.drawOverlay();
        const pointer = this.read(event);
        this.hover(pointer);
        const forTool = event.button === LEFT_BUTTON && !event.altKey;
        const handle = forTool ? this.handleUnder(pointer) : undefined;
        const drag = handle?.press(pointer) ?? (forTool && !handle ? this.tool?.press?.(pointer) : undefined);
        const panning = pointer.shift || event.button > MIDDLE_BUTTON;
        const start = pointer.pixel;
        this.held = { drag: drag ?? this.cameraDrag(pointer, panning, forTool && !handle), start, moved: false };
        this.canvas.setPointerCapture(event.pointerId);
    }

    private move(event: PointerEvent): void {
        const pointer = this.read(event);
        if (!this.held) {
            this.hover(pointer);
            return;
        }
        this.pointer = pointer;
        this.held.moved ||= pointer.pixel.distanceTo(this.held.start) > CLICK_PIXELS;
        if (!this.held.moved) return;
        this.tip.hidden = true;
        this.held.drag.move?.(pointer);
        this.redraw();
    }

    /** Ends a drag as if the button had been let go. */
    release(): void {
        const held = this.held;
        this.held = undefined;
        if (held && this.pointer) held.drag.end?.(this.pointer, held.moved);
        this.redraw();
    }

    private wheel(event: WheelEvent): void {
        event.preventDefault();
        const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
        this.camera.zoom(Math.exp(pixels * ZOOM_PER_WHEEL_PIXEL), this.read(event).pixel);
    }

    /** With Shift or Ctrl held, a click is meant for the model behind the handles. */
    private handleUnder(pointer?: Pointer): Handle | undefined {
        return pointer && !pointer.shift && !pointer.control ? this.overlay.handleAt(pointer.pixel) : undefined;
    }

    private hover(pointer?: Pointer): void {
        if (this.held) return;
        this.pointer = pointer;
        const handle = this.handleUnder(pointer);
        this.overlay.hovered = handle?.key;
        this.canvas.style.cursor = handle ? "grab" : "";
        this.showTip(handle?.title, handle?.hint, pointer?.pixel);
        this.redraw();
    }

    showTip(title?: string, hint?: string, pixel?: Vector2): void {
        const GAP = 16;
        this.tip.hidden = !title;
        if (!title || !pixel) return;
        setText(this.tipTitle, title);
        setText(this.tipHint, hint ?? "");
        const { x, y } = this.camera.size;
        const left = pixel.x + GAP + this.tip.offsetWidth < x ? pixel.x + GAP : pixel.x - GAP - this.tip.offsetWidth;
        this.tip.style.translate = `${Math.max(0, left)}px ${Math.min(pixel.y + GAP, y - this.tip.offsetHeight)}px`;
    }
}
