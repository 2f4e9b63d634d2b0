// Loads models with three.js's own loader, with no browser.
import { readFileSync } from "node:fs";
import { Vector3 } from "three";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";

/** Gives the loader's { scene, animations, … } for a .glb, without pictures. `plugins` go to its register(). */
export async function loadInThree(path, plugins = []) {
    const loader = new GLTFLoader();
    loader.register((parser) => {
        parser.loadTexture = async () => null; // Node cannot decode pictures
        return { name: "no_pictures" };
    });
    for (const plugin of plugins) loader.register(plugin);
    const gltf = await loader.parseAsync(new Uint8Array(readFileSync(path)).buffer, "");
    gltf.scene.updateMatrixWorld(true);
    return gltf;
}

/** Every vertex in world space, skinned and morphed as the scene now stands. */
export function worldPositions(scene) {
    scene.updateMatrixWorld(true);
    const points = [];
    scene.traverse((object) => {
        if (!object.isMesh) return;
        for (let i = 0; i < object.geometry.attributes.position.count; i++)
            points.push(object.getVertexPosition(i, new Vector3()).applyMatrix4(object.matrixWorld));
    });
    return points;
}
