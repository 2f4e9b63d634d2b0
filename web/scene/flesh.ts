// A soft body in the scene. Its vertices move at every frame, and its triangles change when it is cut.
import {
    BufferAttribute,
    BufferGeometry,
    Color,
    type DataTexture,
    FrontSide,
    type Material,
    Mesh,
    MeshPhongMaterial,
} from "three";
import type { MaterialData } from "../protocol";
import { makeMaterial, makeTexture } from "./figure";
import { Picker } from "./picking";

/** apps/server/soft.c sends one for each step. */
export interface SoftFrame {
    /** Changes with the triangles and UVs, which are sent only then. */
    shape: number;
    positions: Float32Array;
    normals: Float32Array;
    indices?: Uint32Array;
    triangleMaterials?: Uint32Array;
    uvs?: Float32Array;
    colours?: Float32Array;
    /** Only in the first frame. The last is the inside. */
    materials?: MaterialData[];
    pins: Float32Array;
    tets: number;
    pieces: number;
    /** As a share of the volume at rest. */
    volume: number;
    /** Young's modulus at a firmness of 1, in pascals. */
    usualModulus: number;
    resting: boolean;
}

declare module "../protocol" {
    interface Reply {
        soft?: SoftFrame;
    }
}

const [CHECKER_SIDE, CHECKER_SQUARE] = [512, 16];
const CHECKER_INSIDE = new Color(1, 0.25, 0.2);

function makeChecker(): DataTexture {
    const pixels = new Uint8Array(4 * CHECKER_SIDE ** 2);
    for (let at = 0; at < CHECKER_SIDE ** 2; at++) {
        const [x, y] = [at % CHECKER_SIDE, at / CHECKER_SIDE].map((place) => Math.floor(place / CHECKER_SQUARE));
        pixels.set((x + y) % 2 ? [225, 225, 225, 255] : [40 + 4 * x, 60 + 4 * y, 170, 255], 4 * at);
    }
    return makeTexture({ pixels, width: CHECKER_SIDE, height: CHECKER_SIDE });
}

/** One group for each material, since a cut scatters new faces among the old. */
function indexByMaterial(geometry: BufferGeometry, indices: Uint32Array, materials: Uint32Array): void {
    const order = Uint32Array.from(materials.keys()).sort((a, b) => materials[a] - materials[b]);
    geometry.setIndex(
        new BufferAttribute(
            indices.map((_, at) => indices[3 * order[Math.floor(at / 3)] + (at % 3)]),
            1,
        ),
    );
    for (let start = 0, end = 1; end <= order.length; end++) {
        if (materials[order[end]] === materials[order[start]]) continue;
        geometry.addGroup(3 * start, 3 * (end - start), materials[order[start]]);
        start = end;
    }
}

export class Flesh {
    readonly object = new Mesh<BufferGeometry, Material[]>(new BufferGeometry(), []);
    private indices: Uint32Array = new Uint32Array();
    private readonly textures: (DataTexture | null)[];
    private readonly materials: Material[];
    private readonly checkers: Material[];

    constructor(public frame: SoftFrame) {
        const { materials = [] } = frame;
        const checker = makeChecker();
        this.textures = [...materials.map(({ picture }) => (picture ? makeTexture(picture) : null)), checker];
        this.materials = materials.map((material) => makeMaterial(material, frame, this.textures));
        // The two sides of a fresh cut lie in one place, and would flicker through each other.
        for (const inside of this.materials.slice(-1)) inside.side = FrontSide;
        this.checkers = materials.map(
            (_, at) =>
                new MeshPhongMaterial({ map: checker, color: at + 1 < materials.length ? "white" : CHECKER_INSIDE }),
        );
        this.object.frustumCulled = false;
        this.show(frame);
    }

    set checkered(on: boolean) {
        this.object.material = on ? this.checkers : this.materials;
    }

    get picker(): Picker {
        return new Picker(this.frame.positions, this.indices);
    }

    show(frame: SoftFrame): void {
        const { positions, normals, indices, triangleMaterials, uvs, colours } = frame;
        this.frame = frame;
        if (indices && triangleMaterials && uvs) {
            const geometry = new BufferGeometry();
            indexByMaterial(geometry, indices, triangleMaterials);
            geometry.setAttribute("position", new BufferAttribute(positions.slice(), 3));
            geometry.setAttribute("normal", new BufferAttribute(normals.slice(), 3));
            geometry.setAttribute("uv", new BufferAttribute(uvs, 2));
            if (colours) geometry.setAttribute("color", new BufferAttribute(colours, 4));
            this.object.geometry.dispose();
            this.object.geometry = geometry;
            this.indices = indices;
            return;
        }
        const { position, normal } = this.object.geometry.attributes;
        position.array.set(positions);
        normal.array.set(normals);
        position.needsUpdate = normal.needsUpdate = true;
    }

    dispose(): void {
        this.object.removeFromParent();
        for (const held of [this.object.geometry, ...this.materials, ...this.checkers, ...this.textures])
            held?.dispose();
    }
}
