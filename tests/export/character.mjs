// A small rigged person with everything that export must keep, and the faults of a file from the wild.
import { readFileSync, writeFileSync } from "node:fs";
import { scratchPath, sinew } from "../support/sinew.mjs";

/** Two by two pixels. */
export const PICTURE = Buffer.from(
    "iVBORw0KGgoAAAANSUhEUgAAAAIAAAACCAIAAAD91JpzAAAAEklEQVR42mP4z8DAAMIM/4EAAB/uBfvxq7p3AAAAAElFTkSuQmCC",
    "base64",
);

/** Appends floats to a .gltf's JSON, and gives their accessor. */
export function addFloats(gltf, type, values) {
    const width = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4 }[type];
    const floats = new Float32Array(values);
    const column = (k) => floats.filter((_, i) => i % width === k);
    const uri = `data:application/octet-stream;base64,${Buffer.from(floats.buffer).toString("base64")}`;
    const buffer = gltf.buffers.push({ byteLength: floats.byteLength, uri }) - 1;
    const bufferView = gltf.bufferViews.push({ buffer, byteLength: floats.byteLength }) - 1;
    const [min, max] = [Math.min, Math.max].map((pick) => Array.from({ length: width }, (_, k) => pick(...column(k))));
    return gltf.accessors.push({ bufferView, componentType: 5126, type, count: values.length / width, min, max }) - 1;
}

/** The packed floats of an accessor in a .gltf that Sinew wrote, as rows. */
export function readRows(gltf, index) {
    const { bufferView, count, type } = gltf.accessors[index];
    const [view, width] = [gltf.bufferViews[bufferView], { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4 }[type]];
    const bytes = Buffer.from(gltf.buffers[view.buffer].uri.split(",")[1], "base64").subarray(view.byteOffset ?? 0);
    return Array.from({ length: count }, (_, i) =>
        Array.from({ length: width }, (_, k) => bytes.readFloatLE(4 * (i * width + k))),
    );
}

/** Writes a changed copy of a .gltf, and gives its path. */
export function variant(source, name, change) {
    const gltf = JSON.parse(readFileSync(source));
    change(gltf, (node) => gltf.nodes.findIndex((item) => item.name === node));
    writeFileSync(scratchPath(name), JSON.stringify(gltf));
    return scratchPath(name);
}

function dress(gltf, find) {
    const [mesh] = gltf.meshes;
    const [primitive] = mesh.primitives;
    const [points, normals] = ["POSITION", "NORMAL"].map((name) => readRows(gltf, primitive.attributes[name]));
    const across = ([x, y, z]) => (Math.hypot(x, z) > 0.1 ? [z, 0, -x] : [y, -x, 0]);
    const tangent = (normal) => [...across(normal).map((part) => part / Math.hypot(...across(normal))), 1];
    primitive.attributes.TEXCOORD_0 = addFloats(
        gltf,
        "VEC2",
        points.flatMap(([x, y]) => [x / 2 + 0.5, y / 2]),
    );
    primitive.attributes.TANGENT = addFloats(gltf, "VEC4", normals.flatMap(tangent));
    const swell = points.flatMap(([x], i) => normals[i].map((part) => (x > 0.25 ? 0.03 * part : 0)));
    primitive.targets = [{ POSITION: addFloats(gltf, "VEC3", swell) }];
    mesh.extras = { targetNames: ["Flex"] };
    gltf.images = [{ name: "../skin.png", uri: `data:image/png;base64,${PICTURE.toString("base64")}` }];
    gltf.textures = [{ source: 0 }];
    gltf.materials = [{ name: "Skin", pbrMetallicRoughness: { baseColorTexture: { index: 0 }, metallicFactor: 0 } }];
    primitive.material = 0;
    const blade = addFloats(gltf, "VEC3", [0, 0, 0, 0.02, 0, 0, 0, 0, 0.1]);
    const sword = gltf.meshes.push({ name: "Sword", primitives: [{ attributes: { POSITION: blade } }] }) - 1;
    gltf.nodes[find("RightHand")].children.push(gltf.nodes.push({ name: "Sword", mesh: sword, scale: [2, 2, 2] }) - 1);
}

/** A quarter turn to the left over one metre, in sparse, stepped and cubic keys, while the arm swells. */
function addSwerve(gltf, find) {
    const input = addFloats(gltf, "SCALAR", [0, 2]);
    const [hips, half] = [gltf.nodes[find("Hips")].translation, Math.SQRT1_2];
    const elbow = gltf.nodes[find("LeftForeArm")].rotation ?? [0, 0, 0, 1];
    const flat = [0, 0, 0, 0];
    const tracks = [
        ["Hips", "translation", "LINEAR", "VEC3", [...hips, hips[0] + 0.6, hips[1], hips[2] + 0.8]],
        ["Hips", "rotation", "LINEAR", "VEC4", [0, 0, 0, 1, 0, half, 0, half]],
        ["LeftForeArm", "rotation", "CUBICSPLINE", "VEC4", [flat, elbow, flat, flat, [0, 0, half, half], flat].flat()],
        ["Head", "rotation", "STEP", "VEC4", [0, half, 0, half, 0, 0, 0, 1]],
        ["Person", "weights", "LINEAR", "SCALAR", [0, 1]],
    ];
    gltf.animations.push({
        name: "swerve",
        channels: tracks.map(([node, path], sampler) => ({ sampler, target: { node: find(node), path } })),
        samplers: tracks.map(([, , interpolation, type, values]) => ({
            input,
            interpolation,
            output: addFloats(gltf, type, values),
        })),
    });
}

function riggedSample(kind, clip) {
    const [still, rigged, moving] = ["", "_Rigged", "_Moving"].map((end) => scratchPath(`${kind}${end}.gltf`));
    sinew("sample", kind, "--triangles", "2500", "-o", still);
    sinew("rig", still, "-o", rigged);
    sinew("animate", rigged, clip, "-o", moving);
    return moving;
}

/** `tidy` is in metres and faces +Z, with the clips "walk" and "swerve". `wild` is the same below an armature node
    that is scaled by 10, turned to Z up and sunk. */
export function makeCharacter() {
    const tidy = variant(riggedSample("person", "walk"), "tidy.gltf", (gltf, find) => {
        dress(gltf, find);
        addSwerve(gltf, find);
    });
    const wild = variant(tidy, "wild.gltf", (gltf, find) => {
        const holder = { name: "Import", rotation: [0.5, 0.5, 0.5, 0.5], scale: [10, 10, 10], translation: [3, 2, -8] };
        gltf.scenes[0].nodes = [gltf.nodes.push({ ...holder, children: [find("Armature")] }) - 1, find("Person")];
    });
    return { tidy, wild, still: scratchPath("person.gltf") };
}

export const makeAnimal = () => riggedSample("animal", "trot");

/** Runs `sinew convert`, and gives its report. */
export const convert = (source, name, ...flags) => sinew("convert", source, "-o", scratchPath(name), ...flags);
