// The model in the scene: with its materials, or coloured by its weights.
import {
    BufferAttribute,
    BufferGeometry,
    Color,
    DataTexture,
    DoubleSide,
    LinearFilter,
    LinearMipmapLinearFilter,
    type Material,
    Mesh,
    MeshPhongMaterial,
    RepeatWrapping,
    ShaderMaterial,
    SRGBColorSpace,
    Vector3,
} from "three";
import { type MaterialData, type MeshData, type PictureData, setRows } from "../protocol";
import { type Hit, Picker } from "./picking";

/** Pure white burns out under the lights and hides the form; an unpainted model is shown as clay. */
const CLAY = new Color(0.52, 0.53, 0.56);

export function makeTexture({ pixels, width, height }: PictureData): DataTexture {
    const texture = new DataTexture(pixels, width, height);
    texture.colorSpace = SRGBColorSpace;
    texture.wrapS = texture.wrapT = RepeatWrapping;
    texture.magFilter = LinearFilter;
    texture.minFilter = LinearMipmapLinearFilter;
    texture.generateMipmaps = texture.needsUpdate = true;
    return texture;
}

export function makeMaterial(
    data: MaterialData | undefined,
    mesh: Pick<MeshData, "uvs" | "colours" | "normals">,
    textures: (DataTexture | null)[],
): Material {
    const [red, green, blue, opacity] = data?.colour ?? [1, 1, 1, 1];
    const map = mesh.uvs && data?.pictureOf !== undefined ? textures[data.pictureOf] : null;
    const unpainted = !map && !mesh.colours && Math.min(red, green, blue) > 0.99;
    return new MeshPhongMaterial({
        color: unpainted ? CLAY : new Color(red, green, blue),
        opacity,
        map,
        alphaTest: data?.alphaCutoff ?? 0,
        vertexColors: mesh.colours !== undefined,
        flatShading: mesh.normals === undefined,
        specular: 0x181818,
        side: DoubleSide,
    });
}

/** `tint` holds a colour, and in its fourth channel a weight. The ramp is looked up for each pixel, since colours
    blended across a large triangle would go from blue to red through purple. */
function makeTintMaterial(smooth: boolean): ShaderMaterial {
    return new ShaderMaterial({
        side: DoubleSide,
        uniforms: { useRamp: { value: true } },
        vertexShader: `
            attribute vec4 tint;
            centroid out vec4 shade;
            out vec3 facing, place;
            void main() {
                shade = tint;
                facing = normalMatrix * normal;
                place = (modelViewMatrix * vec4(position, 1.0)).xyz;
                gl_Position = projectionMatrix * vec4(place, 1.0);
            }`,
        fragmentShader: `
            uniform bool useRamp;
            centroid in vec4 shade;
            in vec3 facing, place;
            void main() {
                float step = 4.0 * shade.a;
                vec3 ramp = mix(vec3(0.13, 0.22, 0.80), vec3(0.05, 0.72, 0.90), clamp(step, 0.0, 1.0));
                ramp = mix(ramp, vec3(0.15, 0.85, 0.25), clamp(step - 1.0, 0.0, 1.0));
                ramp = mix(ramp, vec3(1.00, 0.90, 0.10), clamp(step - 2.0, 0.0, 1.0));
                ramp = mix(ramp, vec3(1.00, 0.14, 0.10), clamp(step - 3.0, 0.0, 1.0));
                vec3 normal = normalize(${smooth ? "facing" : "cross(normalize(dFdx(place)), normalize(dFdy(place)))"});
                float light = 0.42 + 0.62 * abs(dot(normal, normalize(vec3(0.3, 0.45, 1.0))));
                gl_FragColor = vec4((useRamp ? ramp : shade.rgb) * light, 1.0);
            }`,
    });
}

export type Look = "materials" | "ramp" | "colours";

export class Figure {
    readonly object: Mesh<BufferGeometry, Material | Material[]>;
    /** As drawn now, which may be posed. */
    readonly positions: Float32Array;
    /** Four bytes for each vertex: see makeTintMaterial. */
    readonly tints: Uint8Array;
    readonly picker: Picker;
    private readonly normals?: Float32Array;
    private readonly textures: (DataTexture | null)[];
    private readonly materials: Material[];
    private readonly tintMaterial: ShaderMaterial;

    constructor(readonly rest: MeshData) {
        this.positions = rest.positions.slice();
        this.normals = rest.normals?.slice();
        this.tints = new Uint8Array(4 * this.vertexCount);
        this.picker = new Picker(this.positions, rest.indices);
        this.textures = rest.materials.map(({ picture }) => (picture ? makeTexture(picture) : null));
        this.materials = (rest.materials.length ? rest.materials : [undefined]).map((material) =>
            makeMaterial(material, rest, this.textures),
        );
        this.tintMaterial = makeTintMaterial(this.normals !== undefined);
        this.object = new Mesh(this.makeGeometry(), this.materials);
        this.object.frustumCulled = false;
    }

    get vertexCount(): number {
        return this.positions.length / 3;
    }

    private makeGeometry(): BufferGeometry {
        const { indices, uvs, colours, triangleMaterials } = this.rest;
        const geometry = new BufferGeometry().setIndex(new BufferAttribute(indices, 1));
        geometry.setAttribute("position", new BufferAttribute(this.positions, 3));
        geometry.setAttribute("tint", new BufferAttribute(this.tints, 4, true));
        if (this.normals) geometry.setAttribute("normal", new BufferAttribute(this.normals, 3));
        if (uvs) geometry.setAttribute("uv", new BufferAttribute(uvs, 2));
        if (colours) geometry.setAttribute("color", new BufferAttribute(colours, 4));
        const triangles = indices.length / 3;
        for (let start = 0, end = 1; end <= triangles; end++) {
            if (end < triangles && triangleMaterials?.[end] === triangleMaterials?.[start]) continue;
            geometry.addGroup(3 * start, 3 * (end - start), triangleMaterials?.[start] ?? 0);
            start = end;
        }
        return geometry;
    }

    /** Whether the look has changed. */
    setLook(look: Look): boolean {
        const material = look === "materials" ? this.materials : this.tintMaterial;
        const { useRamp } = this.tintMaterial.uniforms;
        const changed = this.object.material !== material || useRamp.value !== (look === "ramp");
        this.object.material = material;
        useRamp.value = look === "ramp";
        return changed;
    }

    tintsChanged(): void {
        this.object.geometry.attributes.tint.needsUpdate = true;
    }

    /** Moves the listed vertices, or all. */
    move(positions: Float32Array, normals?: Float32Array, vertices?: Uint32Array): void {
        const { attributes } = this.object.geometry;
        setRows(this.positions, 3, positions, vertices);
        attributes.position.needsUpdate = true;
        if (normals && this.normals) {
            setRows(this.normals, 3, normals, vertices);
            attributes.normal.needsUpdate = true;
        }
        this.picker.forget();
    }

    /** Where the point that was hit lies at rest. */
    restPoint({ corners, shares }: Hit): Vector3 {
        const corner = new Vector3();
        return corners.reduce(
            (sum, vertex, at) => sum.addScaledVector(corner.fromArray(this.rest.positions, 3 * vertex), shares[at]),
            new Vector3(),
        );
    }

    dispose(): void {
        this.object.removeFromParent();
        for (const held of [this.object.geometry, this.tintMaterial, ...this.materials, ...this.textures])
            held?.dispose();
    }
}
