// What the server sends: see apps/server/editor.h. Places are in model space, and bones are named by id.

export type Point = [number, number, number];
export type Rotation = [number, number, number, number];
export type Side = "middle" | "left" | "right";
export type Axis = "auto" | "+x" | "-x" | "+y" | "-y" | "+z" | "-z";

export interface Model {
    serial: number;
    name: string;
    rigFile: string;
    exportName: string;
    /** Whether the file has a skeleton of its own. */
    rigged: boolean;
    adopted: boolean;
    /** On disk, since the weights were last made. */
    changed: boolean;
    started: boolean;
    mayClose: boolean;
    unsaved: boolean;
    saveError: string;
    canUndo: boolean;
    canRedo: boolean;
}

export interface Settings {
    template: "auto" | "humanoid" | "quadruped" | "custom";
    faces: Axis;
    up: Axis;
    fingers: "five" | "mitten" | "none";
    spine: number;
    neck: number;
    tail: number;
    twist: number;
    ears: boolean;
    jaw: boolean;
}

export interface Marker {
    index: number;
    name: string;
    label: string;
    hint: string;
    side: Side;
    twin: number;
    fingertip: boolean;
    position: Point;
    doubtful: boolean;
    absent: boolean;
}

export interface Envelope {
    headRadius: number;
    tailRadius: number;
    distance: number;
    weight: number;
    multiply: boolean;
}

export interface Curve {
    segments: number;
    easeIn: number;
    easeOut: number;
    rollIn: number;
    rollOut: number;
    offsetIn: [number, number];
    offsetOut: [number, number];
    /** Along a curved bone as it is posed now, three numbers each. */
    points?: number[];
}

export const NO_BONE = -1;

export interface Bone {
    id: number;
    /** Its place in the skeleton, by which weights and frames name it. */
    index: number;
    name: string;
    parent: number;
    side: Side;
    head: Point;
    tail: Point;
    rotation: Rotation;
    deforms: boolean;
    finger: boolean;
    envelope: Envelope;
    curve: Curve;
}

export type Treatment = "guess" | "skin" | "rigid" | "cloth" | "follower";

export interface WeightsState {
    stale: boolean;
    painted: number;
    pieceCount: number;
    piece?: { index: number; treatment: Treatment; chosen: boolean; bone?: number };
}

export interface Hand {
    curl: number[];
    spread: number[];
}

export interface IkHandle {
    kind: "limb" | "pole" | "chain" | "look" | "body";
    bone: number;
    end: number;
}

export interface PoseState {
    preserveVolume: boolean;
    hasFingers: boolean;
    left: Hand;
    right: Hand;
    handles: IkHandle[];
}

export interface Clip {
    id: number;
    name: string;
    origin: "built-in" | "own" | "dropped" | "keyed";
    chosen: boolean;
    /** 0 until it has been shown. */
    duration: number;
    /** The times of a keyed clip's keys. */
    keys?: number[];
}

/** A height, or a number of triangles or levels, of 0 changes nothing. The last nine are VRM's terms. */
export interface ExportOptions {
    engine: string;
    format: string;
    stance: string;
    names: string;
    height: number;
    ground: boolean;
    forward: boolean;
    root: boolean;
    triangles: number;
    lods: number;
    twist: number;
    ikBones: boolean;
    centimetres: boolean;
    loopSuffix: string;
    title: string;
    author: string;
    copyright: string;
    licence: string;
    users: string;
    commercial: string;
    modification: string;
    credit: string;
    redistribution: boolean;
}

/** Lists are objects with numbers as keys, so that a patch can change one entry. */
export interface State {
    folder: string;
    model?: Model;
    settings?: Settings;
    markers?: Record<number, Marker>;
    bones?: Record<number, Bone>;
    /** `coverage` is the share of the model that has a mirror image. */
    mirror?: { left: Point; offset: number; coverage: number };
    weights?: WeightsState;
    pose?: PoseState;
    clips?: Record<number, Clip>;
    inPlace?: boolean;
    export?: ExportOptions;
}

export interface PictureData {
    width: number;
    height: number;
    pixels: Uint8Array<ArrayBuffer>;
}

export interface MaterialData {
    colour: Rotation;
    alphaCutoff: number;
    /** The material that holds this one's picture. */
    pictureOf?: number;
    picture?: PictureData;
}

export interface MeshData {
    positions: Float32Array;
    indices: Uint32Array;
    normals?: Float32Array;
    uvs?: Float32Array;
    colours?: Float32Array;
    triangleMaterials?: Uint32Array;
    materials: MaterialData[];
    pieces: Uint32Array;
}

/** The rows of the listed vertices, or of all. */
export interface WeightRows {
    influences: number;
    vertices?: Uint32Array;
    bones: Uint16Array;
    shares: Float32Array;
}

export interface Posed {
    atRest: boolean;
    /** For each bone: a matrix of three rows in model space, and rotations in its parent's frame. */
    frames?: Float32Array;
    rotations?: Float32Array;
    restRotations?: Float32Array;
    vertices?: Uint32Array;
    positions?: Float32Array;
    normals?: Float32Array;
}

export interface Notice {
    kind: "done" | "warning" | "error";
    text: string;
    code?: string;
}

export interface Request {
    command: string;
    [field: string]: unknown;
}

export interface Reply {
    revision?: number;
    state?: State;
    patch?: object;
    mesh?: MeshData;
    weights?: WeightRows;
    posed?: Posed;
    notices?: Notice[];
    error?: string;
    cancelled?: boolean;
    /** The id of a new bone or clip. */
    added?: number;
    /** The file that an export would replace. */
    exists?: string;
    envelopes?: Record<number, Envelope>;
}

const ARRAYS = { u8: Uint8Array, u16: Uint16Array, u32: Uint32Array, f32: Float32Array };

export function decodeReply(bytes: ArrayBuffer): Reply {
    const length = new Uint32Array(bytes, 0, 1)[0];
    const arraysAt = 4 + 4 * Math.ceil(length / 4);
    return JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)), (_, value) =>
        value?.$array
            ? new ARRAYS[value.$array as keyof typeof ARRAYS](bytes, arraysAt + value.at, value.count)
            : value,
    );
}

const isRecord = (value: unknown): value is object => typeof value === "object" && !Array.isArray(value);

/** Applies a JSON Merge Patch in place. */
export function applyPatch(target: object, patch: object): void {
    const fields = target as Record<string, unknown>;
    for (const [key, value] of Object.entries(patch)) {
        const old = fields[key];
        if (value === null) delete fields[key];
        else if (isRecord(value) && isRecord(old)) applyPatch(old, value);
        else fields[key] = value;
    }
}

/** Writes rows of `width` values into a table, at the listed places or from its start. */
export function setRows<Table extends Float32Array | Uint16Array>(
    table: Table,
    width: number,
    rows: Table,
    places?: Uint32Array,
): void {
    if (!places) table.set(rows);
    else
        for (let at = 0; at < rows.length; at++)
            table[width * places[Math.floor(at / width)] + (at % width)] = rows[at];
}
