// Soft bodies against Jolt's WebAssembly build: the same hanging ball, edges, volumes and substeps, on one core.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import initJolt from "jolt-physics/wasm-compat";
import { buildPath, scratchPath } from "../tests/support/sinew.mjs";

const [SUBSTEPS, ROUNDS, STEPS] = [20, 7, 10];
const [EDGE_COMPLIANCE, VOLUME_COMPLIANCE] = [1e-4, 1e-9];
const Jolt = await initJolt();

function startJolt() {
    const pairs = new Jolt.ObjectLayerPairFilterTable(1);
    const layers = new Jolt.BroadPhaseLayerInterfaceTable(1, 1);
    layers.MapObjectToBroadPhaseLayer(0, new Jolt.BroadPhaseLayer(0));
    const settings = new Jolt.JoltSettings();
    settings.mObjectLayerPairFilter = pairs;
    settings.mBroadPhaseLayerInterface = layers;
    settings.mObjectVsBroadPhaseLayerFilter = new Jolt.ObjectVsBroadPhaseLayerFilterTable(layers, 1, pairs, 1);
    return new Jolt.JoltInterface(settings);
}

function joltShape({ particles, tets }) {
    const shape = new Jolt.SoftBodySharedSettings();
    const vertex = new Jolt.SoftBodySharedSettingsVertex();
    for (const [x, y, z, inverseMass] of particles) {
        vertex.mPosition = new Jolt.Float3(x, y, z);
        vertex.mInvMass = inverseMass;
        shape.mVertices.push_back(vertex);
    }
    const seen = new Set();
    for (const corners of tets) {
        const mirrored = [1, 0, 2, 3].map((at) => corners[at]); // Jolt's order is TetGen's
        shape.mVolumeConstraints.push_back(new Jolt.SoftBodySharedSettingsVolume(...mirrored, VOLUME_COMPLIANCE));
        for (const [a, b] of corners.flatMap((a) => corners.filter((b) => a < b).map((b) => [a, b]))) {
            if (seen.has(`${a} ${b}`)) continue;
            seen.add(`${a} ${b}`);
            shape.mEdgeConstraints.push_back(new Jolt.SoftBodySharedSettingsEdge(a, b, EDGE_COMPLIANCE));
        }
    }
    shape.CalculateEdgeLengths();
    shape.CalculateVolumeConstraintVolumes();
    shape.Optimize();
    return shape;
}

/** Seconds of processor time: the best round, so after the WebAssembly has been optimised. */
function joltSubstep(mesh) {
    const jolt = startJolt();
    const creation = new Jolt.SoftBodyCreationSettings(
        joltShape(mesh),
        new Jolt.RVec3(0, 0, 0),
        new Jolt.Quat(0, 0, 0, 1),
        0,
    );
    creation.mNumIterations = SUBSTEPS;
    creation.mAllowSleeping = creation.mUpdatePosition = false;
    const bodies = jolt.GetPhysicsSystem().GetBodyInterface();
    const body = bodies.CreateSoftBody(creation);
    bodies.AddBody(body.GetID(), Jolt.EActivation_Activate);
    const rounds = Array.from({ length: ROUNDS }, () => {
        const start = process.cpuUsage();
        for (let step = 0; step < STEPS; step++) jolt.Step(1 / 60, 1);
        const { user, system } = process.cpuUsage(start);
        return (user + system) / 1e6 / STEPS / SUBSTEPS;
    });
    const lowest = body.GetWorldSpaceBounds().mMin.GetY();
    assert.ok(lowest < -0.505 && lowest > -1, `Jolt's ball should hang and stretch, but reaches ${lowest}`);
    return Math.min(...rounds);
}

const meshPath = scratchPath("mesh.json");
const measure = (tets) => JSON.parse(execFileSync(buildPath("bench_soft"), [String(tets), meshPath]));
const small = measure(20_000);
const jolt = joltSubstep(JSON.parse(readFileSync(meshPath)));
const large = measure(200_000);

const ms = (seconds) => `${(1000 * seconds).toPrecision(3)} ms`;
const row = (...cells) => console.log(cells.join("\t"));
const laws = { edges: "edges and volume", neoHookean: "neo-Hookean", colliding: "neo-Hookean with self-collision" };
for (const [law, name] of Object.entries(laws))
    row(
        `Soft substep, ${small.tets} tetrahedra, ${name}, one core`,
        ms(small[law]),
        `Jolt (WebAssembly), edges and volume: ${ms(jolt)}`,
        `${(jolt / small[law]).toFixed(1)}x`,
    );
row(
    `Soft cut through ${small.tets} tetrahedra, with its render rebuild`,
    ms(small.cut),
    `Sinew's substep: ${ms(small.edges)}`,
    `${(small.cut / small.edges).toFixed(0)} substeps`,
);
for (const [key, name] of Object.entries({ edges: "substep", cut: "cut" })) {
    const linear = (small[key] * large.tets) / small.tets;
    row(
        `Soft ${name}, ${large.tets} tetrahedra`,
        ms(large[key]),
        `in proportion to ${small.tets}: ${ms(linear)}`,
        `${(large[key] / linear).toFixed(2)} of linear`,
    );
}
