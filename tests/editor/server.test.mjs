// The editor's server: its guards, its files, and how little it sends.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { dollGltf, editorFolder, eventually, named, startEditor } from "../support/editor.mjs";
import { assertValidGltf, readGltfJson } from "../support/gltf.mjs";
import { runSinew } from "../support/sinew.mjs";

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
    assert.equal(moved.patch.bones[named(state.bones, "RightHand").id], undefined);
    assert.ok((await editor.send("sync")).bytes < 200);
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
