// The page's copy of the server's state, and what all views share: the connection, the viewport and the picked bones.
import { Matrix4, Quaternion, Vector3 } from "three";
import { Connection } from "./connection";
import {
    applyPatch,
    type Bone,
    type Notice,
    type Point,
    type Posed,
    type Reply,
    type Request,
    type State,
    setRows,
    type WeightRows,
} from "./protocol";
import { Figure, type Look } from "./scene/figure";
import type { Pointer } from "./scene/overlay";
import type { Hit } from "./scene/picking";
import { type Tool, Viewport } from "./scene/viewport";
import { Notices } from "./shell/notices";
import { hooks } from "./ui/controls";
import { refresh } from "./ui/dom";

export interface Shortcut {
    /** As `KeyboardEvent.key` gives it, in lower case, after "ctrl+" and "shift+". */
    keys: string[];
    /** How the help spells it. */
    label: string;
    does: string;
    /** Left out for a mouse gesture, which is only listed. */
    run?(): void;
}

/** One tab. main.ts lists them. */
export interface View extends Tool {
    name: string;
    /** The left panel. Views may share one. */
    list: HTMLElement;
    /** The right panel. */
    tools: HTMLElement;
    /** Lies across the foot of the viewport. */
    footer?: HTMLElement;
    shortcuts?: Shortcut[];
    /** One line under the viewport. */
    hint(): string;
    /** How the model is drawn; "hidden" for a view that adds its own object to the scene. */
    look?(): Look | "hidden";
    enter?(): void;
    leave?(): void;
}

const EVEN_COVERAGE = 0.8;

export const vector = (point: Point) => new Vector3(...point);

/** The bone's entry in a table of rotations from the server, or no rotation. */
export function rotationIn(table: Float32Array | undefined, bone: Bone): Quaternion {
    const rotation = new Quaternion();
    return table && table.length > 4 * bone.index ? rotation.fromArray(table, 4 * bone.index) : rotation;
}

export class Editor {
    state: State = { folder: "" };
    /** Parents first. */
    bones: Bone[] = [];
    figure?: Figure;
    weights?: WeightRows;
    posed: Posed = { atRest: true };
    /** Bone ids; the last is the picked one. */
    selection: number[] = [];
    views: View[] = [];
    view?: View;
    readonly viewport = new Viewport();
    readonly notices = new Notices();
    readonly connection = new Connection({
        holdings: () => ({ revision: this.revision, model: this.state.model?.serial }),
        receive: (reply, request) => this.receive(reply, request),
        update: refresh,
    });
    private chosenSymmetry?: boolean;
    private revision?: number;
    private readonly listeners: ((reply: Reply) => void)[] = [];

    constructor() {
        hooks.settled = () => this.connection.idle;
        hooks.redraw = () => this.viewport.redraw();
    }

    /** Whether the model stands so unevenly that a mirrored move would put the other side's joint beside its limb. */
    get uneven(): boolean {
        return (this.state.mirror?.coverage ?? 1) < EVEN_COVERAGE;
    }

    get symmetry(): boolean {
        return this.chosenSymmetry ?? !this.uneven;
    }

    set symmetry(on: boolean) {
        this.chosenSymmetry = on;
    }

    send(command: string, fields: object = {}): Promise<Reply> {
        return this.connection.send({ command, ...fields });
    }

    /** The requests that go through the function that it returns are one undo step. */
    gesture(command: string): (fields: object) => Promise<Reply> {
        let begun = false;
        return (fields) => {
            const begin = !begun;
            begun = true;
            return this.connection.stream({ command, ...fields, begin });
        };
    }

    /** Listeners hear each reply once the state has taken it in. */
    listen(listener: (reply: Reply) => void): void {
        this.listeners.push(listener);
    }

    private receive(reply: Reply, request: Request): void {
        this.revision = reply.revision;
        if (reply.state) this.state = reply.state;
        if (reply.patch) applyPatch(this.state, reply.patch);
        this.bones = Object.values(this.state.bones ?? {}).sort((a, b) => a.index - b.index);
        this.selection = this.selection.filter((id) => this.bone(id));
        if (reply.mesh || !this.state.model) this.replaceFigure(reply);
        this.takeWeights(reply.weights);
        if (reply.posed) this.takePose(reply.posed);

        const notices: Notice[] = reply.notices ?? [];
        if (reply.error && !this.connection.lost) notices.push({ kind: "error", text: reply.error });
        if (reply.cancelled) notices.push({ kind: "warning", text: "Cancelled. Nothing was changed." });
        for (const notice of notices) this.notices.show(notice);
        for (const listener of this.listeners) listener(reply);
        if (request.command !== "sync" || reply.state || Object.keys(reply.patch ?? {}).length) this.viewport.redraw();
    }

    private replaceFigure({ mesh }: Reply): void {
        this.figure?.dispose();
        this.figure = mesh && new Figure(mesh);
        this.weights = this.chosenSymmetry = undefined;
        this.posed = { atRest: true };
        if (this.figure) this.viewport.scene.add(this.figure.object);
        this.viewport.render();
    }

    private takeWeights(rows?: WeightRows): void {
        if (!this.state.weights) this.weights = undefined;
        else if (rows?.vertices && this.weights) {
            setRows(this.weights.bones, rows.influences, rows.bones, rows.vertices);
            setRows(this.weights.shares, rows.influences, rows.shares, rows.vertices);
        } else if (rows) this.weights = rows;
    }

    private takePose(posed: Posed): void {
        const { figure } = this;
        if (posed.positions) figure?.move(posed.positions, posed.normals, posed.vertices);
        else if (!this.posed.atRest) figure?.move(figure.rest.positions, figure.rest.normals);
        if (!posed.atRest || !this.posed.atRest) this.viewport.render();
        this.posed = posed;
    }

    open(view: View | undefined): void {
        if (view === this.view) return;
        this.viewport.release();
        this.view?.leave?.();
        this.viewport.tool = this.view = view;
        view?.enter?.();
        this.changed();
    }

    openNamed(name: string): void {
        this.open(this.views.find((view) => view.name === name));
    }

    /** After a change that only the page knows of. */
    changed(): void {
        refresh();
        this.viewport.redraw();
    }

    bone(id: number | undefined): Bone | undefined {
        return id === undefined ? undefined : this.state.bones?.[id];
    }

    /** The name without a prefix such as "mixamorig:", which would leave no room for the rest. */
    label({ name }: Bone): string {
        const prefix = /^.*[:|](?=.)|^mixamorig\d*_?(?=.)/.exec(name)?.[0];
        const shared = prefix && this.bones.filter((other) => other.name.startsWith(prefix)).length > 3;
        return shared ? name.slice(prefix.length) : name;
    }

    get picked(): Bone | undefined {
        return this.bone(this.selection.at(-1));
    }

    pick(...ids: number[]): void {
        this.selection = ids;
        this.changed();
    }

    /** Views that need weights make the first ones themselves. */
    async ensureWeights(): Promise<boolean> {
        if (!this.state.weights && this.bones.length > 0 && !this.connection.pending("make_weights"))
            void this.send("make_weights");
        if (!this.connection.idle) await this.send("end_gesture");
        return this.state.weights !== undefined;
    }

    /** The bone's frame in model space, as it is posed now. */
    private frame(bone: Bone): Matrix4 {
        const rows = this.posed.frames?.subarray(12 * bone.index, 12 * bone.index + 12);
        if (rows?.length === 12) return new Matrix4().fromArray([...rows, 0, 0, 0, 1]).transpose();
        return this.restFrame(bone);
    }

    private restFrame(bone: Bone): Matrix4 {
        return new Matrix4()
            .makeRotationFromQuaternion(new Quaternion(...bone.rotation))
            .setPosition(vector(bone.head));
    }

    /** In model space, as it is posed now. */
    rotation(bone: Bone): Quaternion {
        return new Quaternion().setFromRotationMatrix(new Matrix4().extractRotation(this.frame(bone)));
    }

    /** Takes directions from model space to the frame that the bone's pose is given in. */
    toParentFrame(bone: Bone): Quaternion {
        return rotationIn(this.posed.rotations, bone).multiply(this.rotation(bone).invert());
    }

    /** Where the bone has carried a point of the rest pose, by default its own joint. */
    carried(bone: Bone, point = vector(bone.head)): Vector3 {
        if (this.posed.atRest) return point.clone();
        return point.clone().applyMatrix4(this.restFrame(bone).invert()).applyMatrix4(this.frame(bone));
    }

    hit({ pixel }: Pointer): Hit | undefined {
        return this.figure?.picker.cast(this.viewport.camera.ray(pixel));
    }

    /** The bones that move the spot, the strongest first. */
    influences({ corners, shares }: Hit): { bone: Bone; share: number }[] {
        const { weights } = this;
        if (!weights) return [];
        const sums = new Float32Array(this.bones.length);
        for (const [corner, vertex] of corners.entries())
            for (let slot = vertex * weights.influences; slot < (vertex + 1) * weights.influences; slot++)
                sums[weights.bones[slot]] += shares[corner] * weights.shares[slot];
        const all = this.bones.map((bone) => ({ bone, share: sums[bone.index] }));
        return all.filter(({ share }) => share > 0).sort((a, b) => b.share - a.share);
    }

    strongestBone(hit: Hit): Bone | undefined {
        return this.influences(hit)[0]?.bone;
    }
}
