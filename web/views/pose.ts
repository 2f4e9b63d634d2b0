// The Pose tab: try the rig by turning joints, pulling IK handles and playing clips.
import { Euler, MathUtils, Quaternion } from "three";
import { type Editor, rotationIn, type Shortcut, type View } from "../editor";
import type { Bone, Point } from "../protocol";
import { drawTurnGizmo, type Motion } from "../scene/gizmos";
import type { Pointer } from "../scene/overlay";
import { button, note, own, row, section, toggle, vectorField } from "../ui/controls";
import { element, liveText, shownIf, watchChange } from "../ui/dom";
import { Clips } from "./clips";
import { Flexing } from "./flexing";
import { handsPanel } from "./hands";
import { drawIkHandles } from "./ik_handles";
import { drawSkeleton } from "./skeleton";
import { remakeFooter } from "./stale";

/** About the bone's own X first, then Y, then Z, as `sinew pose --turn` has it. */
const TURN_ORDER = "ZYX";

class PoseView implements View {
    readonly name = "Pose";
    readonly tools: HTMLElement;
    readonly footer: HTMLElement;
    readonly shortcuts: Shortcut[] = [
        { keys: [" "], label: "Space", does: "Play or pause", run: () => this.clips.playOrPause() },
        { keys: ["k"], label: "K", does: "Key the pose into a new clip", run: () => this.clips.key() },
        { keys: ["escape"], label: "Esc", does: "Pick nothing", run: () => this.editor.pick() },
    ];
    showSkeleton = true;
    showHandles = true;
    private readonly flexing: Flexing;
    private readonly clips: Clips;

    constructor(
        private readonly editor: Editor,
        readonly list: HTMLElement,
    ) {
        this.flexing = new Flexing(editor);
        this.clips = new Clips(editor, () => {
            this.flexing.on = false;
        });
        this.footer = this.clips.timeline;
        const controls = element(
            "div",
            {},
            this.jointSection(),
            this.clips.panel,
            handsPanel(editor, () => this.holdStill()),
        );
        const waiting = section("Nothing to pose yet", note("A pose needs bones and weights."));
        const scroll = element("div", { class: "scroll" });
        scroll.append(
            shownIf(() => editor.state.pose, controls),
            shownIf(() => !editor.state.pose && editor.connection.idle, waiting),
        );
        this.tools = element("div", { class: "panel" }, scroll, remakeFooter(editor, false));
        // The server forgets the pose whenever the skeleton changes, as by an undo.
        const lacking = () => editor.view === this && editor.state.weights !== undefined && !editor.state.pose;
        watchChange(lacking, () => lacking() && void editor.send("enter_pose"));
    }

    hint(): string {
        if (this.clips.keying) return "Move along the timeline, pose the model, and key it. Repeat for each pose.";
        return "Click a joint and drag its rings, or pull a square. Drop clip files here to play them. Poses are not saved.";
    }

    enter(): void {
        void this.editor.ensureWeights();
    }

    leave(): void {
        this.holdStill();
    }

    /** Playing and flexing give way to the user's hand. */
    private holdStill(): void {
        this.flexing.on = false;
        this.clips.pause();
    }

    private typedTurn(bone: Bone): Point {
        const { rotations, restRotations } = this.editor.posed;
        const turn = rotationIn(restRotations, bone).invert().multiply(rotationIn(rotations, bone));
        const { x, y, z } = new Euler().setFromQuaternion(turn, TURN_ORDER);
        return [x, y, z].map((angle) => Math.round(10 * MathUtils.radToDeg(angle)) / 10) as Point;
    }

    private typeTurn(bone: Bone, degrees: Point): void {
        this.holdStill();
        const [x, y, z] = degrees.map(MathUtils.degToRad);
        const turn = new Quaternion().setFromEuler(new Euler(x, y, z, TURN_ORDER));
        const rotation = rotationIn(this.editor.posed.restRotations, bone).multiply(turn).toArray();
        void this.editor.send("turn", { bone: bone.id, rotation });
    }

    private jointSection(): HTMLElement {
        const { editor } = this;
        const turn = vectorField<Point>("Turn", {
            get: () => (editor.picked ? this.typedTurn(editor.picked) : [0, 0, 0]),
            set: (degrees) => editor.picked && this.typeTurn(editor.picked, degrees),
        });
        const flex = () => {
            this.clips.pause();
            own(this.flexing, "on").set(!this.flexing.on);
        };
        const reset = () => {
            this.holdStill();
            void editor.send("reset_pose");
        };
        const preserveVolume = {
            get: () => editor.state.pose?.preserveVolume ?? false,
            set: (on: boolean) => void editor.send("preserve_volume", { on }),
        };
        return section(
            "Joint",
            liveText(
                () =>
                    editor.picked
                        ? `${editor.label(editor.picked)}, in degrees about its own axes`
                        : "Click a joint to turn it.",
                "note one-line",
            ),
            shownIf(() => editor.picked, turn),
            row(button("Flex Every Bone", flex, { pressed: () => this.flexing.on }), button("Reset Pose", reset)),
            row(toggle("Skeleton", own(this, "showSkeleton")), toggle("IK Handles", own(this, "showHandles"))),
            toggle(
                "Preserve Volume",
                preserveVolume,
                "Dual quaternion skinning. It is a setting of your engine, not of the exported file.",
            ),
        );
    }

    private turning(bone: Bone, frame: Quaternion): Motion<Quaternion> {
        this.holdStill();
        const send = this.editor.gesture("turn");
        const toParent = this.editor.toParentFrame(bone);
        return {
            move: (turn) =>
                void send({ bone: bone.id, rotation: toParent.clone().multiply(turn).multiply(frame).toArray() }),
        };
    }

    draw(): void {
        const { editor } = this;
        const pick = ({ id }: Bone) => void editor.pick(id);
        const moving = this.flexing.on || this.clips.playing;
        if (this.showSkeleton) drawSkeleton(editor, { thin: true, selection: true, press: moving ? undefined : pick });
        const { picked } = editor;
        if (!editor.state.pose || moving) return;
        if (picked) {
            const frame = editor.rotation(picked);
            drawTurnGizmo(editor.viewport, editor.carried(picked), frame, () => this.turning(picked, frame));
        }
        if (this.showHandles) drawIkHandles(editor);
    }

    click(pointer: Pointer): void {
        const hit = this.editor.hit(pointer);
        const strongest = hit && this.editor.strongestBone(hit);
        this.editor.pick(...(strongest ? [strongest.id] : []));
    }
}

export const poseView = (editor: Editor, tree: HTMLElement): View => new PoseView(editor, tree);
