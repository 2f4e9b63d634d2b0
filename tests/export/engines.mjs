// Poses a model in three.js, whatever its format, and compares the results.
import { readFileSync } from "node:fs";
import { AnimationMixer, Box3, LoopOnce, Texture, TextureLoader, Vector3 } from "three";
import { FBXLoader } from "three/examples/jsm/loaders/FBXLoader.js";
import { loadInThree, worldPositions } from "../support/three.mjs";

/** Gives { scene, animations }. An FBX's textures have the bytes of their files as `userData.blob`. */
export async function loadModel(path) {
    if (!path.endsWith(".fbx")) return loadInThree(path);
    const blobs = [];
    globalThis.window = { URL: { createObjectURL: (blob) => `blob:${blobs.push(blob) - 1}` } };
    TextureLoader.prototype.load = (url) =>
        Object.assign(new Texture(), { userData: { blob: blobs[Number(url?.slice("blob:".length))] } });
    const scene = new FBXLoader().parse(new Uint8Array(readFileSync(path)).buffer, "");
    delete globalThis.window;
    return { scene, animations: scene.animations };
}

/** Calls `measure` while the model stands at a share of one clip's length. */
export function atPose(model, clip, share, measure = () => worldPositions(model.scene)) {
    const mixer = new AnimationMixer(model.scene);
    const action = mixer.clipAction(model.animations[clip]).setLoop(LoopOnce).play();
    action.clampWhenFinished = true;
    mixer.setTime(share * model.animations[clip].duration);
    model.scene.updateMatrixWorld(true);
    const result = measure();
    mixer.stopAllAction();
    model.scene.updateMatrixWorld(true);
    return result;
}

export const boxOf = (points) => new Box3().setFromPoints(points);
export const placeOf = (model, name) => model.scene.getObjectByName(name).getWorldPosition(new Vector3());

function farthestFrom(points, others, reach) {
    const cells = new Map();
    const key = (p, x, y, z) =>
        (Math.floor(p.x / reach) + x) * 1e10 + (Math.floor(p.y / reach) + y) * 1e5 + Math.floor(p.z / reach) + z;
    for (const p of others) cells.get(key(p, 0, 0, 0))?.push(p) ?? cells.set(key(p, 0, 0, 0), [p]);
    let worst = 0;
    for (const p of points) {
        let best = Number.POSITIVE_INFINITY;
        for (let i = 13; i < 40 && best > worst; i++)
            for (const other of cells.get(
                key(p, (i % 3) - 1, (Math.floor(i / 3) % 3) - 1, (Math.floor(i / 9) % 3) - 1),
            ) ?? [])
                best = Math.min(best, other.distanceTo(p));
        worst = Math.max(worst, best);
    }
    return worst;
}

/** How far a point of one set lies from the other set at most, in any order. Infinity if it is well over `reach`. */
export const gapBetween = (a, b, reach) => Math.max(farthestFrom(a, b, reach), farthestFrom(b, a, reach));
