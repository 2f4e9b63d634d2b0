// The viewport with what surrounds the model: a floor, the view buttons, and banners about the state.
import { Box3, GridHelper, Matrix4, Vector3 } from "three";
import type { Editor } from "../editor";
import type { Axis } from "../protocol";
import { button } from "../ui/controls";
import { element, liveText, setAttributes, shownIf, watch, watchChange } from "../ui/dom";

/** Yaw and pitch. The side is the character's left. */
const ANGLES = { front: [0, 0], side: [Math.PI / 2, 0], top: [0, Math.PI / 2], corner: [0.9, 0.45] } as const;
const FLOOR_CELLS = 16;

function direction(axis: Axis | undefined, fallback: Axis): Vector3 {
    const [sign, letter] = !axis || axis === "auto" ? fallback : axis;
    return new Vector3().setComponent("xyz".indexOf(letter), sign === "+" ? 1 : -1);
}

function banner(kind: string, shown: () => unknown, text: () => string, action?: HTMLElement): HTMLElement {
    const made = element("div", { class: `notice ${kind}`, role: kind === "error" ? "alert" : "status" });
    made.append(
        liveText(() => (shown() ? text() : ""), ""),
        action ?? "",
    );
    return shownIf(shown, made);
}

export class Stage {
    readonly root: HTMLElement;
    readonly banners: HTMLElement;
    private readonly floor = new GridHelper(1, FLOOR_CELLS, 0x6d7585, 0x4d5361);

    constructor(private readonly editor: Editor) {
        const { viewport } = editor;
        viewport.scene.add(this.floor);
        const views = element(
            "div",
            { class: "view-buttons" },
            button("Front View", () => this.lookFrom("front"), { tip: "F" }),
            button("Side View", () => this.lookFrom("side"), { tip: "S" }),
            button("Top View", () => this.lookFrom("top"), { tip: "T" }),
        );
        viewport.root.append(views);
        this.banners = this.makeBanners();
        const hint = liveText(() => editor.view?.hint() ?? "", "hint");
        watch(() => setAttributes(hint, { title: editor.view?.hint() })); // a narrow window cuts it short
        const footers = editor.views.flatMap((view) => (view.footer ? [view.footer] : []));
        for (const view of editor.views) if (view.footer) shownIf(() => editor.view === view, view.footer);
        this.root = element("div", { class: "stage" }, viewport.root, ...footers, hint);
        watch(() => this.applyLook());
    }

    /** Call it after the page is put together: the first framing needs the viewport's size. */
    followModel(): void {
        const { editor } = this;
        const stance = () => {
            const { model, settings } = editor.state;
            return [editor.figure && model?.name, model?.started, settings?.faces, settings?.up, settings?.template];
        };
        let shown: string | undefined;
        watchChange(stance, () => {
            const { model } = editor.state;
            const first = shown !== model?.name;
            shown = model?.started ? model.name : undefined;
            if (!editor.figure) return;
            this.standUp();
            editor.viewport.resize();
            this.lookFrom(this.firstSide());
            if (first) editor.viewport.camera.land();
        });
    }

    /** A model with its own rig has no template, so its shape tells a person from an animal. */
    private firstSide(): keyof typeof ANGLES {
        const { state, figure, viewport } = this.editor;
        if (state.settings?.template !== "custom") return state.settings?.template === "quadruped" ? "side" : "front";
        if (!state.model?.adopted) return "corner";
        const size = new Box3().setFromArray(figure?.rest.positions ?? []).getSize(new Vector3());
        size.applyQuaternion(viewport.camera.upright.clone().invert());
        return Math.abs(size.z) > Math.abs(size.y) ? "side" : "front";
    }

    lookFrom(side?: keyof typeof ANGLES): void {
        const { figure, viewport } = this.editor;
        const [yaw, pitch] = side ? ANGLES[side] : [];
        if (figure) viewport.camera.frame(figure.positions, yaw, pitch);
    }

    private applyLook(): void {
        const { figure, view, viewport } = this.editor;
        const look = view?.look?.() ?? "materials";
        if (!figure) return;
        const shown = look !== "hidden";
        if ((shown && figure.setLook(look)) || figure.object.visible !== shown) viewport.render();
        figure.object.visible = shown;
    }

    private standUp(): void {
        const { figure, state, viewport } = this.editor;
        const up = direction(state.settings?.up, "+y");
        const front = direction(state.settings?.faces, up.z ? "-y" : "+z");
        const { upright } = viewport.camera;
        upright.setFromRotationMatrix(new Matrix4().makeBasis(up.clone().cross(front), up, front));
        const box = new Box3().setFromArray(figure?.rest.positions ?? []);
        const size = box.getSize(new Vector3());
        viewport.camera.extent = size.length() || 1;
        this.floor.quaternion.copy(upright);
        box.getCenter(this.floor.position).addScaledVector(up, -Math.abs(size.dot(up)) / 2);
        this.floor.scale.setScalar(1.2 * viewport.camera.extent);
    }

    private makeBanners(): HTMLElement {
        const { editor } = this;
        const model = () => editor.state.model;
        return element(
            "div",
            { class: "notices" },
            banner(
                "error",
                () => editor.connection.lost,
                () => "The editor's program does not answer. If it has ended, run sinew edit again to go on.",
            ),
            banner(
                "error",
                () => model()?.saveError,
                () => `Your changes are not being saved. ${model()?.saveError}`,
            ),
            banner(
                "warning",
                () => model()?.changed,
                () => "The model has changed on disk. Check that the bones still fit, then make the weights again.",
            ),
            banner(
                "error",
                () => !editor.viewport.hasWebGl,
                () => "This browser cannot draw the model, as WebGL 2 is off. Turn it on, or use another browser.",
            ),
        );
    }
}
