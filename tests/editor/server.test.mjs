// The editor's server: its guards, its files, and how little it sends.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { Quaternion } from "three";
import { dollGltf, editorFolder, eventually, named, startEditor } from "../support/editor.mjs";
import { assertValidGltf, readGltfJson } from "../support/gltf.mjs";
import { buildPath, runSinew, sinew, sourcePath } from "../support/sinew.mjs";

async function startOnDoll(t, folder = editorFolder("doll.gltf")) {
    const editor = await startEditor(t, folder, "doll.gltf");
    const { state, notices = [] } = await editor.send("start");
    return { editor, folder, state, notices };
}

function statusOf({ port }, path, { method = "GET", headers, setHost } = {}) {
    return new Promise((resolve, reject) => {
        const sent = request({ host: "127.0.0.1", port, path, method, headers, setHost }, (response) =>
            resolve(response.resume().statusCode),
        );
        sent.on("error", reject).end();
    });
}

function sendBytes({ port }, bytes) {
    return new Promise((resolve) => {
        connect(port, "127.0.0.1").on("error", resolve).on("close", resolve).end(bytes).resume();
    });
}

const upload = (editor, name, body) =>
    fetch(editor.at("/upload", `&name=${encodeURIComponent(name)}`), { method: "POST", body });

test("every request needs the token, and this server's own Host and Origin", async (t) => {
    const { address } = await startEditor(t, editorFolder());
    const other = await startEditor(t, editorFolder());
    assert.match(address.href, /^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{32}$/);
    const { search, port, origin } = address;
    for (const [method, path] of [
        ["GET", "/"],
        ["GET", "/progress"],
        ["POST", "/cancel"],
        ["POST", "/command"],
        ["POST", "/upload"],
        ["OPTIONS", "/command"],
        ["GET", "/favicon.ico"],
    ])
        for (const query of ["", "?token=", other.address.search, search.slice(0, -1), `${search}0`, `${search}%00`])
            assert.equal(await statusOf(address, path + query, { method }), 403, `${method} ${path}${query}`);

    const withHeaders = (headers) => statusOf(address, `/${search}`, { headers });
    for (const Host of ["example.test", `example.test:${port}`, `127.0.0.1.example.test:${port}`, "127.0.0.1"])
        assert.equal(await withHeaders({ Host }), 403, Host);
    for (const Origin of [
        "null",
        "http://example.test",
        other.address.origin,
        `${origin}.example.test`,
        [origin, "http://example.test"],
    ])
        assert.equal(await withHeaders({ Origin }), 403, Origin);
    assert.notEqual(await statusOf(address, `/${search}`, { setHost: false }), 200);
    assert.equal(await statusOf(address, "/", { headers: { Connection: "Upgrade", Upgrade: "websocket" } }), 403);
    assert.equal(await withHeaders({ Origin: origin }), 200);
    assert.equal(await withHeaders({ Host: `localhost:${port}` }), 200);

    const hexPort = Number(port).toString(16).toUpperCase().padStart(4, "0");
    assert.match(
        readFileSync("/proc/net/tcp", "utf8"),
        new RegExp(` 0100007F:${hexPort} 00000000:0000 0A `),
        "it listens on loopback",
    );
});

test("it serves no file, caps sizes and survives malformed messages", async (t) => {
    const { editor, state } = await startOnDoll(t);
    const { address } = editor;
    for (const path of ["/doll.gltf", "/../doll.gltf", "/%2e%2e/doll.gltf", "/x.cgi"])
        assert.equal(await statusOf(address, path + address.search), 404, path);
    const claiming = (path, headers) => statusOf(address, path + address.search, { method: "POST", headers });
    assert.equal(await claiming("/command", { "Content-Length": 65537 }), 413);
    assert.equal(await claiming("/upload", { "Content-Length": 2 ** 31 }), 413);
    assert.equal(await claiming("/command", { "Transfer-Encoding": "chunked" }), 411);
    const head = `POST /command${address.search} HTTP/1.1\r\nHost: ${address.host}\r\n`;
    for (const bytes of [
        "\0\xff\r\n\r\n",
        "GET",
        `${head}Content-Length: 50\r\n\r\n{`,
        `${head}Content-Length: -5\r\n\r\n`,
        `GET /${"a".repeat(40000)}`,
    ])
        await sendBytes(address, bytes);

    const move = (fields) => `{"command":"move_marker",${fields}}`;
    const malformed = [
        ...[
            "",
            "null",
            "[]",
            "{",
            "{}",
            "[".repeat(5000),
            '{"command":7}',
            '{"command":"nothing"}',
            '{"command":"undo\\u0000"}',
        ],
        ...[
            '"marker":0',
            '"marker":99,"position":[0,0,0]',
            '"marker":-1,"position":[0,0,0]',
            '"marker":0.5,"position":[0,0,0]',
        ].map(move),
        ...["[0,0]", "[1e999,0,0]", "[NaN,0,0]", '["0",0,0]', "[null,0,0]"].map((point) =>
            move(`"marker":0,"position":${point}`),
        ),
        '{"command":"delete_bone","bone":4000000000}',
        `{"command":"set_bone","bone":${named(state.bones, "Head").id},"name":"${"n".repeat(300)}"}`,
        '{"command":"paint"}',
        Buffer.from([0x7b, 0x22, 0xff, 0x22, 0x3a, 0x31, 0x7d]),
    ];
    for (const body of malformed)
        assert.match((await editor.post(body)).error ?? "", /\w+ \w+/, String(body).slice(0, 60));
    const after = (await editor.look()).state;
    assert.deepEqual([after.markers, after.bones, after.model.canUndo], [state.markers, state.bones, false]);
});

test("exports stay beside the model, and replace nothing by surprise", async (t) => {
    const outer = editorFolder();
    const folder = join(outer, "inner");
    mkdirSync(folder);
    writeFileSync(join(folder, "doll.gltf"), dollGltf());
    writeFileSync(join(folder, "other.glb"), "mine");
    writeFileSync(join(outer, "outside.glb"), "mine");
    symlinkSync(join(outer, "outside.glb"), join(folder, "link.glb"));
    const { editor } = await startOnDoll(t, folder);
    for (const name of [
        "../out.glb",
        join(outer, "out.glb"),
        "..\\out.glb",
        ".hidden.glb",
        "",
        "a\nb.glb",
        "doll.gltf",
        "link.glb",
    ])
        assert.ok((await editor.send("export", { name, replace: true })).error, name);
    assert.equal((await editor.send("export", { name: "other.glb" })).exists, "other.glb");
    assert.deepEqual(readdirSync(outer).sort(), ["inner", "outside.glb"]);
    for (const path of [join(outer, "outside.glb"), join(folder, "other.glb")])
        assert.equal(readFileSync(path, "utf8"), "mine");
    assert.equal(readFileSync(join(folder, "doll.gltf"), "utf8"), dollGltf());

    for (const name of ["other.glb", "doll.sinew", "héros <b>"])
        assert.ifError((await editor.send("export", { name, replace: true })).error);
    for (const name of ["other.glb", "doll.sinew.glb", "héros <b>.glb"]) await assertValidGltf(join(folder, name));
});

test("a dropped model never replaces a file, and a bad one leaves nothing", async (t) => {
    const folder = editorFolder("doll.gltf");
    const editor = await startEditor(t, folder);
    for (const name of ["../doll.gltf", "run.sh", ".profile", ""])
        assert.equal((await upload(editor, name, "x")).status, 400, name);
    await upload(editor, "broken.glb", "glTF, it is not");
    assert.match((await editor.send("open_upload", { name: "broken.glb" })).error, /^broken\.glb: /);
    assert.match((await editor.send("open_upload", { name: "doll.gltf" })).error, /did not arrive/);
    assert.deepEqual(readdirSync(folder), ["doll.gltf"]);

    await upload(editor, "doll.gltf", dollGltf(2));
    assert.equal((await editor.send("open_upload", { name: "doll.gltf" })).patch.model.name, "doll_2.gltf");
    await editor.send("close");
    await upload(editor, "doll.gltf", dollGltf());
    assert.equal((await editor.send("open_upload", { name: "doll.gltf" })).patch.model.name, "doll.gltf");
    assert.deepEqual(readdirSync(folder).sort(), ["doll.gltf", "doll_2.gltf"]);
});

test("a marker move and a dab send only what changed", async (t) => {
    const { editor, state } = await startOnDoll(t);
    const made = await editor.send("make_weights");
    const knee = named(state.markers, "left_knee");
    const dab = {
        brush: "add",
        bone: named(state.bones, "Head").id,
        radius: 0.08,
        strength: 1,
        share: 1,
        points: [0.45, 1.4, 0.05],
    };
    const painted = await editor.send("paint", dab);
    const { weights, mesh } = await editor.look();
    const differs = (_, vertex) =>
        [0, 1, 2, 3].some((slot) =>
            ["shares", "bones"].some((key) => weights[key][4 * vertex + slot] !== made.weights[key][4 * vertex + slot]),
        );
    const changed = [...mesh.pieces.keys()].filter(differs);
    assert.ok(changed.length > 0);
    assert.deepEqual(
        [...painted.weights.vertices].sort((a, b) => a - b),
        changed,
    );
    assert.deepEqual([painted.mesh, painted.state, painted.patch.bones], [undefined, undefined, undefined]);

    const moved = await editor.send("move_marker", { marker: knee.index, position: [0.12, 0.6, 0] });
    assert.deepEqual(
        [moved.mesh, moved.weights, Object.keys(moved.patch.markers)],
        [undefined, undefined, [String(knee.index)]],
    );
    assert.ok(moved.patch.bones[named(state.bones, "LeftLeg").id].head);
    const after = (await editor.look()).state.bones;
    const changedBones = Object.keys(after).filter((id) => !isDeepStrictEqual(after[id], state.bones[id]));
    assert.deepEqual(Object.keys(moved.patch.bones), changedBones);
    assert.ok(changedBones.length < Object.keys(after).length);
    assert.ok((await editor.send("sync")).bytes < 200);
});

test("a hand without fingers points on from a wrist that is moved far", async (t) => {
    const { editor, state } = await startOnDoll(t);
    const [x, y, z] = named(state.markers, "left_elbow").position;
    assert.ok(named(state.markers, "left_middle").absent);
    await editor.send("move_marker", { marker: named(state.markers, "left_wrist").index, position: [x, y + 0.3, z] });
    const { markers } = (await editor.look()).state;
    const [across, up] = named(markers, "left_middle").position;
    assert.ok(Math.abs(across - x) < 0.03 && up > y + 0.35, `${[across, up]}`);
    assert.deepEqual(named(markers, "right_middle"), named(state.markers, "right_middle"));
});

test("changes outlive a kill, a quit and a new version of the model", async (t) => {
    const first = await startOnDoll(t);
    const { folder } = first;
    const marker = named(first.state.markers, "left_knee").index;
    const heightOf = (state) => state.markers[marker].position[1];
    await first.editor.send("move_marker", { marker, position: [0.12, 0.5625, 0], begin: true });
    await eventually(() => assert.match(readFileSync(join(folder, "doll.sinew"), "utf8"), /0\.5625/)); // with no further request
    await first.editor.stop("SIGKILL");

    const second = await startOnDoll(t, folder);
    assert.equal(heightOf(second.state), 0.5625);
    await second.editor.send("make_weights");
    await second.editor.send("move_marker", { marker, position: [0.12, 0.625, 0] });
    assert.equal(await second.editor.stop("SIGTERM"), 0);

    const { editor, state } = await startOnDoll(t, folder);
    assert.equal(heightOf(state), 0.625);
    await editor.send("set_bone", { bone: named(state.bones, "Head").id, name: "Skull" });
    writeFileSync(join(folder, "doll.gltf"), "{ half written");
    assert.match((await editor.send("sync")).notices[0].text, /old one is still shown/);
    assert.equal((await editor.send("sync")).notices, undefined);
    writeFileSync(join(folder, "doll.gltf"), dollGltf(1.02));
    const followed = await editor.send("sync");
    assert.ok(followed.mesh && followed.notices.some(({ code }) => code === "model-changed"));
    const now = (await editor.look()).state;
    assert.deepEqual([heightOf(now), Boolean(named(now.bones, "Skull")), now.weights.stale], [0.625, true, true]);
});

test("a rig file that cannot be written is reported until it can", async (t) => {
    const { editor, folder, state } = await startOnDoll(t);
    await editor.send("save");
    rmSync(join(folder, "doll.sinew"));
    mkdirSync(join(folder, "doll.sinew"));
    await editor.send("delete_bone", { bone: named(state.bones, "HeadTop_End").id });
    await editor.send("save");
    assert.match((await editor.look()).state.model.saveError, /doll\.sinew/);
    rmSync(join(folder, "doll.sinew"), { recursive: true });
    await eventually(async () => assert.equal((await editor.look()).state.model.saveError, ""));
    assert.ok(existsSync(join(folder, "doll.sinew")));
});

test("a rigged model is repaired with its own nodes and clips", async (t) => {
    const { editor, folder } = await startOnDoll(t);
    await editor.send("make_weights");
    const { clips } = (await editor.send("enter_pose")).patch;
    for (const name of ["walk", "wave"]) await editor.send("set_clip", { clip: named(clips, name).id, chosen: true });
    await editor.send("export", { name: "bought.glb" });

    const repair = await startEditor(t, folder, "bought.glb", "--own-rig");
    const { state } = await repair.send("start");
    assert.ok(state.model.adopted && state.weights);
    const own = Object.values((await repair.send("enter_pose")).patch.clips).filter(({ origin }) => origin === "own");
    await repair.send("set_clip", { clip: named(own, "walk").id, chosen: false });
    assert.ifError((await repair.send("export", { name: "mended.glb" })).error);
    const [bought, mended] = ["bought.glb", "mended.glb"].map((name) => readGltfJson(join(folder, name)));
    assert.deepEqual(
        mended.nodes.map(({ name }) => name),
        bought.nodes.map(({ name }) => name),
    );
    assert.deepEqual(
        mended.animations.map(({ name }) => name),
        ["wave"],
    );

    await repair.send("set_bone", { bone: named(state.bones, "RightForeArm").id, name: "Elbow" });
    const { notices } = await repair.send("export", { name: "mended.glb" });
    assert.equal(notices.length, 1, "nothing is dropped, so there is no warning");
    await assertValidGltf(join(folder, "mended.glb"));
    const { nodes, animations } = readGltfJson(join(folder, "mended.glb"));
    assert.deepEqual(
        animations.map(({ name, channels }) => [
            name,
            channels.some(({ target }) => nodes[target.node].name === "Elbow"),
        ]),
        [["wave", true]],
    );
});

test("--own-rig loses no earlier work", async (t) => {
    const folder = editorFolder("doll.gltf");
    const { output } = sinew("rig", join(folder, "doll.gltf"), "--fingers", "none");
    const { state } = await (await startEditor(t, folder, output, "--own-rig")).send("start");
    assert.deepEqual([state.model.name, state.settings.fingers], ["doll.gltf", "none"]);

    const bought = sinew("convert", output, "-o", join(folder, "bought.glb")).output;
    const earlier = readFileSync(sinew("rig", bought).rig_file, "utf8");
    const repair = await startEditor(t, folder, bought, "--own-rig");
    await repair.send("start");
    await repair.send("save");
    assert.equal(readFileSync(join(folder, "bought.sinew.bak"), "utf8"), earlier);
});

test("a clip that moves no bone outlasts a new rig, beside one that is dropped", async (t) => {
    const folder = editorFolder();
    const doll = JSON.parse(dollGltf());
    const keys = Buffer.from(new Float32Array([0, 1, 0, 0, 0, 0, 1, 0]).buffer);
    doll.buffers.push({ byteLength: 32, uri: `data:application/octet-stream;base64,${keys.toString("base64")}` });
    doll.bufferViews.push({ buffer: 2, byteLength: 32 });
    doll.accessors.push(
        { bufferView: 2, componentType: 5126, type: "SCALAR", count: 2, min: [0], max: [1] },
        { bufferView: 2, byteOffset: 8, componentType: 5126, type: "VEC3", count: 2 },
    );
    doll.scenes[0].nodes.push(doll.nodes.push({ name: "Lamp" }) - 1);
    doll.animations = ["hop", "lamp"].map((name, node) => ({
        name,
        samplers: [{ input: 2, output: 3 }],
        channels: [{ sampler: 0, target: { node, path: "translation" } }],
    }));
    writeFileSync(join(folder, "doll.gltf"), JSON.stringify(doll));
    const { editor } = await startOnDoll(t, folder);
    assert.ifError((await editor.send("export", { name: "lit" })).error);
    assert.deepEqual(
        readGltfJson(join(folder, "lit.glb")).animations.map(({ name }) => name),
        ["lamp"],
    );
});

test("an export for an engine is what the command writes", async (t) => {
    const { editor, folder } = await startOnDoll(t);
    const sameAs = (name, ...flags) => {
        const other = join(folder, `other_${name}`);
        sinew("convert", join(folder, "plain.glb"), "-o", other, ...flags);
        assert.ok(readFileSync(other).equals(readFileSync(join(folder, name))), name);
    };
    await editor.send("export", { name: "plain" });
    await editor.send("set_export", { height: 1.5, triangles: 1000, lods: 2 });
    await editor.send("set_export", { engine: "godot" });
    await editor.send("export", { name: "godot" });
    sameAs("godot.glb", "--for", "godot", "--height", "1.5", "--triangles", "1000", "--lods", "2");

    await editor.send("set_export", { engine: "unreal", height: 0, triangles: 0, lods: 0 });
    for (const _ of [1, 2])
        assert.match((await editor.send("export", { name: "doll_Rigged" })).notices[0].text, /\.fbx$/);
    assert.match(readFileSync(join(folder, "doll_Rigged.fbx"), "latin1"), /^Kaydara.*ik_foot_l/s);

    await editor.send("set_export", { engine: "vrm", author: "A doll maker", users: "everyone" });
    await editor.send("export", { name: "avatar" });
    const { meta } = readGltfJson(join(folder, "avatar.vrm")).extensions.VRMC_vrm;
    assert.deepEqual([meta.authors, meta.avatarPermission], [["A doll maker"], "everyone"]);
    await editor.send("set_template", { template: "quadruped" });
    assert.match((await editor.send("export", { name: "beast" })).error, /VRM/);
    assert.ok(!existsSync(join(folder, "beast.vrm")));
});

test("keyed clips outlive the editor and edits of the skeleton, and a damaged file is kept", async (t) => {
    const folder = editorFolder("doll.gltf");
    const path = join(folder, "doll.sinew-clips");
    writeFileSync(path, readFileSync(sourcePath("tests/fixtures/editor/version1.sinew-clips")));
    const { editor, state } = await startOnDoll(t, folder);
    const [head, hips] = ["Head", "Hips"].map((name) => named(state.bones, name));
    await editor.send("make_weights");
    const clip = named((await editor.send("enter_pose")).patch.clips, "nod").id;
    const shownAt = async (server, time) => {
        const { frames, rotations, restRotations } = (await server.send("show_clip", { clip, time })).posed;
        const [turned, rest] = [rotations, restRotations].map((all) => new Quaternion().fromArray(all, 4 * head.index));
        return [(turned.angleTo(rest) * 180) / Math.PI, 1000 * (frames[7] - hips.head[1])].map((n) =>
            Math.round(n - 0.01),
        );
    };
    assert.deepEqual(await shownAt(editor, 0.125), [7, -31]);
    assert.deepEqual(await shownAt(editor, 9), [30, -125]);
    await editor.send("key_pose", { clip, time: 2 });
    await editor.send("key_pose", { clip, time: 0.5, remove: true });
    await editor.send("set_bone", { bone: head.id, name: "Skull" });
    await eventually(() => assert.match(readFileSync(path, "utf8"), /"time":2/));
    await editor.stop();

    const again = (await startOnDoll(t, folder)).editor;
    assert.deepEqual(await shownAt(again, 0.5), [7, -31]);
    await again.send("set_clip", { clip, remove: true });
    await again.send("save");
    assert.ok(!existsSync(path));
    await again.send("undo");
    await again.stop();
    const text = readFileSync(path, "utf8").replace('"version":1', '"version":2');
    writeFileSync(path, text);

    const last = await startOnDoll(t, folder);
    assert.match(last.notices.at(-1).text, /^doll\.sinew-clips .*newer/);
    await last.editor.send("new_clip");
    await last.editor.stop();
    assert.equal(readFileSync(`${path}.bak`, "utf8"), text);
});

test("another template guesses the facing again, unless the user has chosen it", async (t) => {
    const { editor, state } = await startOnDoll(t);
    const facing = async (fields) => {
        assert.ifError((await editor.send("set_template", fields)).error);
        return (await editor.look()).state.settings.faces;
    };
    await facing({ template: "quadruped" });
    assert.equal(await facing({ template: "humanoid" }), state.settings.faces);
    await facing({ faces: "-x" });
    assert.equal(await facing({ template: "custom" }), "-x");
});

test("a dropped clip that fits nothing is named, and not kept", async (t) => {
    const { editor } = await startOnDoll(t);
    await editor.send("make_weights");
    const joint = "{ OFFSET 0 0 0 CHANNELS 3 Zrotation Xrotation Yrotation End Site { OFFSET 0 1 0 } }";
    await upload(
        editor,
        "fan.bvh",
        `HIERARCHY ROOT Blade ${joint}\nMOTION\nFrames: 2\nFrame Time: 0.1\n0 0 0\n9 0 0\n`,
    );
    const { error, patch } = await editor.send("add_clip_upload", { name: "fan.bvh" });
    assert.match(error, /^fan\.bvh: .*Blade/);
    assert.equal(named(patch.clips, "fan"), undefined);
});

test("two ticked clips of one name are exported apart", async (t) => {
    const { editor, folder } = await startOnDoll(t);
    await editor.send("make_weights");
    const { clips } = (await editor.send("enter_pose")).patch;
    await editor.send("set_clip", { clip: named(clips, "idle").id, chosen: true });
    const { added: clip } = await editor.send("new_clip");
    await editor.send("set_clip", { clip, name: "idle" });
    await editor.send("key_pose", { clip, time: 1 });
    await editor.send("export", { name: "both" });
    assert.deepEqual(
        readGltfJson(join(folder, "both.glb")).animations.map(({ name }) => name),
        ["idle", "idle_2"],
    );
});

test("a loose piece takes the treatment that is chosen for it", async (t) => {
    const { editor, state } = await startOnDoll(t);
    await editor.send("make_weights");
    const { pieces } = (await editor.look()).mesh;
    const [piece, bone] = [pieces.at(-1), named(state.bones, "Spine")];
    await editor.send("pick_piece", { piece });
    const { patch } = await editor.send("set_treatment", { piece, treatment: "rigid", bone: bone.id });
    assert.deepEqual([patch.weights.stale, patch.weights.piece.bone], [true, bone.id]);
    await editor.send("make_weights");
    const { bones, shares } = (await editor.look()).weights;
    assert.deepEqual([bones.at(-4), shares.at(-4)], [bone.index, 1]);
});

test("running work tells its stage, and cancelling it changes nothing", async (t) => {
    const folder = editorFolder();
    const editor = await startEditor(t, folder);
    await editor.send("open_sample", { sample: "animal" });
    assert.equal((await editor.send("start")).patch.settings.template, "quadruped");
    await eventually(async () => {
        let reply;
        const working = editor.send("make_weights").then((answer) => {
            reply = answer;
        });
        while (!reply && !/^[\d.]+ \w/.test(await (await fetch(editor.at("/progress"))).text()));
        await fetch(editor.at("/cancel"), { method: "POST" });
        await working;
        if (!reply.cancelled) await editor.send("undo"); // it was too quick this time
        assert.ok(reply.cancelled);
    });
    assert.equal((await editor.look()).state.weights, undefined);
    assert.ok((await editor.send("make_weights")).weights);
});

test("without the first guess, as after cancelling it, any step makes the skeleton", async (t) => {
    const steps = { set_template: { template: "humanoid" }, guess_markers: {}, make_weights: {} };
    for (const [command, fields] of Object.entries(steps)) {
        const editor = await startEditor(t, editorFolder("doll.gltf"), "doll.gltf");
        const { state } = await editor.send(command, fields);
        assert.ok(named(state.bones, "LeftLeg") && named(state.markers, "left_knee"), command);
    }
});

test("with --json, the address comes in a report", async () => {
    const child = spawn(buildPath("sinew"), ["edit", "--no-open", "--json"], { cwd: editorFolder() });
    const [line] = await once(child.stdout, "data");
    child.kill("SIGINT");
    assert.deepEqual(await once(child, "exit"), [0, null]);
    assert.match(JSON.parse(line).address, /^http:\/\/127\.0\.0\.1:/);
});

test("the command fails plainly", async (t) => {
    const { address } = await startEditor(t, editorFolder());
    const taken = runSinew("edit", "--no-open", "--port", address.port);
    assert.deepEqual([taken.code, taken.out], [1, ""]);
    assert.match(taken.err, /port \d+, which may be in use/);
    const missing = runSinew("edit", "--no-open", join(editorFolder(), "missing.glb"));
    assert.deepEqual([missing.code, missing.out], [1, ""]);
    assert.match(missing.err, /missing\.glb/);
    assert.equal(runSinew("edit", "--port", "70000").code, 2);
});
