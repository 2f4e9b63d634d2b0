// The Bones tab's settings for envelopes and curved bones, and the drawing of envelopes.
import { MathUtils } from "three";
import { type Editor, vector } from "../editor";
import type { Bone, Curve, Envelope } from "../protocol";
import { capsuleOutline } from "../scene/overlay";
import { type Binding, button, folded, note, numberField, own, stack, toggle, vectorField } from "../ui/controls";
import { shownIf, watchChange } from "../ui/dom";
import { hasTail } from "./skeleton";

const MOST_SEGMENTS = 32;
const LENGTH = { min: 0, max: 1e9 };
const FACTOR = { min: 0, max: 100 };

const isSet = ({ envelope }: Bone) => envelope.headRadius > 0 || envelope.tailRadius > 0;

export class BoneShapes {
    readonly envelopePanel: HTMLDetailsElement;
    readonly curvePanel: HTMLElement;
    showAll = false;
    /** What the library fits to the mesh for each bone whose envelope is not set. */
    private fitted: Record<number, Envelope> = {};

    constructor(private readonly editor: Editor) {
        this.envelopePanel = this.makeEnvelopePanel();
        this.curvePanel = this.makeCurvePanel();
        const wanted = () => editor.view?.name === "Bones" && this.envelopePanel.open && !editor.viewport.dragging;
        watchChange(
            () => wanted() && editor.bones.map((bone) => [bone.id, bone.head, bone.tail, bone.deforms, isSet(bone)]),
            () => wanted() && void editor.connection.stream({ command: "fit_envelopes" }),
        );
        editor.listen(({ envelopes }) => {
            this.fitted = envelopes ?? this.fitted;
        });
    }

    private envelopeOf(bone: Bone): Envelope {
        const { weight, multiply } = bone.envelope;
        return isSet(bone) ? bone.envelope : { ...(this.fitted[bone.id] ?? bone.envelope), weight, multiply };
    }

    private set(fields: object): void {
        void this.editor.send("set_bone", { bone: this.editor.picked?.id, ...fields });
    }

    private makeEnvelopePanel(): HTMLDetailsElement {
        const { editor } = this;
        // Changing one size keeps the fitted values of the others.
        const size = (key: "headRadius" | "tailRadius" | "distance"): Binding<number> => ({
            get: () => (editor.picked ? this.envelopeOf(editor.picked)[key] : 0),
            set: (value) => editor.picked && this.set({ ...this.envelopeOf(editor.picked), [key]: value }),
        });
        const refit = () => this.set({ headRadius: 0, tailRadius: 0, distance: 0 });
        return folded(
            "Envelope",
            numberField("Head radius", size("headRadius"), LENGTH),
            numberField("Tail radius", size("tailRadius"), LENGTH),
            numberField("Distance", size("distance"), LENGTH),
            numberField(
                "Weight",
                { get: () => editor.picked?.envelope.weight ?? 1, set: (weight) => this.set({ weight }) },
                FACTOR,
            ),
            toggle(
                "Multiply",
                { get: () => editor.picked?.envelope.multiply ?? false, set: (multiply) => this.set({ multiply }) },
                "Multiplies the bone's vertex group by its envelope",
            ),
            toggle("Show all envelopes", own(this, "showAll")),
            button("Fit to the Mesh", refit, { enabled: () => editor.picked && isSet(editor.picked) }),
        );
    }

    private makeCurvePanel(): HTMLElement {
        const { editor } = this;
        const value = <Key extends keyof Curve>(key: Key, fallback: Curve[Key]): Binding<Curve[Key]> => ({
            get: () => editor.picked?.curve[key] ?? fallback,
            set: (given) => this.set({ [key]: given }),
        });
        const degrees = (key: "rollIn" | "rollOut"): Binding<number> => ({
            get: () => MathUtils.radToDeg(value(key, 0).get()),
            set: (angle) => this.set({ [key]: MathUtils.degToRad(angle) }),
        });
        const curved = () => (editor.picked?.curve.segments ?? 1) > 1;
        const settings = stack(
            numberField("Ease in", value("easeIn", 1), FACTOR),
            numberField("Ease out", value("easeOut", 1), FACTOR),
            numberField("Roll in, °", degrees("rollIn"), { min: -720, max: 720 }),
            numberField("Roll out, °", degrees("rollOut"), { min: -720, max: 720 }),
            vectorField("Bend in", value("offsetIn", [0, 0]), "XZ"),
            vectorField("Bend out", value("offsetOut", [0, 0]), "XZ"),
        );
        return folded(
            "Curve",
            numberField("Segments", value("segments", 1), { min: 1, max: MOST_SEGMENTS, step: 1 }),
            shownIf(
                () => !curved(),
                note("With two or more segments, the bone bends smoothly between its neighbours."),
            ),
            shownIf(curved, settings),
        );
    }

    private drawEnvelope(bone: Bone): void {
        const { camera, overlay } = this.editor.viewport;
        const { headRadius, tailRadius, distance, weight } = this.envelopeOf(bone);
        if (!bone.deforms || headRadius + tailRadius === 0) return;
        const child = this.editor.bones.find(({ parent }) => parent === bone.id);
        const [head, tail] = [bone.head, hasTail(bone) || !child ? bone.tail : child.head].map(vector);
        const outline = (beyond: number) =>
            capsuleOutline(
                camera.project(head),
                (headRadius + beyond) / camera.pixelSize(head),
                camera.project(tail),
                (tailRadius + beyond) / camera.pixelSize(tail),
            );
        const picked = bone === this.editor.picked;
        overlay.polygon(outline(0), `envelope ${picked ? "selected" : ""} ${weight === 0 ? "idle" : ""}`);
        if (picked && distance > 0) overlay.polygon(outline(distance), "envelope reach selected");
    }

    draw(): void {
        if (!this.envelopePanel.open) return;
        for (const bone of this.editor.bones) if (this.showAll || bone === this.editor.picked) this.drawEnvelope(bone);
    }
}
