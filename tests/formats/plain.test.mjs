// OBJ, PLY and STL, and where a model's other files are looked for.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { inflateSync } from "node:zlib";
import { assertValidGltf } from "../support/gltf.mjs";
import { scratchPath, sinew } from "../support/sinew.mjs";
import { assertClose, PNG, put, random, seed, tetrahedron, tga, written } from "./files.mjs";

const convert = (name, content, ...flags) => written("convert", put(name, content), ...flags);
const TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl skin\nf 1/1 2/1 3/1\n";
const SQUARE = [
    [0, 0, 0],
    [1, 0, 0],
    [1, 1, 0],
    [0, 1, 0],
];
const indices = (glb) => glb.rows(glb.meshes[0].primitives[0].indices);

/** Every filter leaves a PNG's first pixel as it is. */
function firstPixel(png) {
    const at = png.indexOf("IDAT");
    return [...inflateSync(png.subarray(at + 4, at + 4 + png.readUInt32BE(at - 4))).subarray(1, png[25] === 6 ? 5 : 4)];
}

/** An OBJ in `folder` with one material of these statements. */
function painted(folder, statements, ...flags) {
    put(`${folder}/model.mtl`, `newmtl skin\n${statements}\n`);
    return convert(`${folder}/model.obj`, `mtllib model.mtl\n${TRIANGLE}`, ...flags);
}

test("an OBJ keeps its vertex order, and splits a vertex only at a seam", async () => {
    const glb = convert(
        "order.obj",
        "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0.25\nf 4/1 1/1 3/1\nf -4/1 -3/2 -2/2\n",
    );
    await assertValidGltf(glb.path);
    assert.deepEqual(
        glb.attribute("POSITION"),
        [0, 1, 2, 2, 3].map((i) => SQUARE[i]),
    );
    assert.deepEqual(indices(glb), [4, 0, 2, 0, 1, 3]);
    assert.deepEqual(glb.attribute("TEXCOORD_0")[1], [1, 0.75]);
    assert.equal(glb.nodes[0].name, "order");
});

test("a line of OBJ or MTL goes on after a backslash, unless that ends a comment or a path", () => {
    put("joined.mtl", "newmtl skin\nKd 1 \\\n 0.5 0\n");
    const lines = ["# from C:\\art \\", "mtllib \\", "joined.mtl", "o art\\", "v 0 0 \\ ", "0", "v 1\\", "\\", "0 0"];
    lines.push("v 1 1 0 \\", "", "usemtl \\", "  skin", "f 1 2\\", "3 \\");
    const glb = convert("long.obj", `${lines.join("\r\n")}\r\n`);
    assert.deepEqual([glb.attribute("POSITION"), indices(glb)], [SQUARE.slice(0, 3), [0, 1, 2]]);
    assert.deepEqual(glb.materials[0].pbrMetallicRoughness.baseColorFactor, [1, 0.5, 0, 1]);
});

test("a face whose first corner lacks a normal gets the face's own there", () => {
    const glb = convert("some.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 0\nvn 1 0 0\nf 1//1 2//2 3//2\n");
    assert.deepEqual(glb.attribute("NORMAL").flat(), [0, 0, 1, 1, 0, 0, 1, 0, 0]);
});

test("concave faces keep their outline", () => {
    const next = random(3);
    let [text, area] = ["", 0];
    for (let face = 0; face < 200; face++) {
        const count = 4 + (face % 30);
        const radii = Array.from({ length: count }, () => 0.1 + next());
        for (const [i, radius] of radii.entries()) {
            text += `v ${radius * Math.cos((2 * Math.PI * i) / count)} ${radius * Math.sin((2 * Math.PI * i) / count)} 0\n`;
            area += (radius * radii[(i + 1) % count] * Math.sin((2 * Math.PI) / count)) / 2;
        }
        text += `f ${radii.map((_, i) => i - count).join(" ")}\n`;
    }
    const glb = convert("stars.obj", text);
    const [points, corners] = [glb.attribute("POSITION"), indices(glb)];
    let covered = 0;
    for (let at = 0; at < corners.length; at += 3) {
        const [a, b, c] = corners.slice(at, at + 3).map((index) => points[index]);
        covered += Math.abs((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
    }
    assertClose(covered, area, 1e-3);
});

test("objects, or else groups, become named meshes, and smooth faces get normals", () => {
    const names = (text) => convert("named.obj", `v 0 0 0\nv 1 0 0\nv 0 1 0\n${text}`).nodes.map((node) => node.name);
    assert.deepEqual(names("o Left arm\ng a\nf 1 2 3\ng b\nf 1 2 3\no 剣\nf 1 2 3\n"), ["Left arm", "剣"]);
    assert.deepEqual(names("g body\nf 1 2 3\ng hair\nf 1 2 3\ng body\nf 3 2 1\n"), ["body", "hair"]);
    const roof = "v 0 1 0\nv 0 1 1\nv 1 0 0\nv -1 0 0\ns 1\nf 1 2 3\nf 2 1 4\n";
    assertClose(convert("smooth.obj", roof).attribute("NORMAL")[0], [0, 1, 0]);
    assertClose(convert("flat.obj", `${roof}s off\nf 1 4 3\n`).attribute("NORMAL")[1], [0, 0, 1]);
});

test("vertex colours come through as linear, from 0 to 1, from 0 to 255 and from ZBrush's comments", () => {
    const plain = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
    const ways = [
        plain.replaceAll("\n", " 1 0.502 0\n"),
        plain.replaceAll("\n", " 255 128 0\n"),
        `${plain}#MRGB ${"00FF8000".repeat(3)}\n`,
    ];
    for (const content of [...ways.map((way) => `${way}f 1 2 3\n`), seed("ply/little.ply")]) {
        const glb = convert("coloured", content);
        assertClose(glb.attribute("COLOR_0")[2], [1, 0.2159, 0, 1], 1e-3);
        assert.deepEqual(glb.materials[0].pbrMetallicRoughness.baseColorFactor, [1, 1, 1, 1]);
    }
});

test("an MTL's numbers and maps become glTF's", async () => {
    const glass = painted("glass", "Kd 0.1 0.2 0.3\nd 0.5\nKe 1 0 0\nPr 0.25\nPm 1").materials[0];
    assert.deepEqual(glass.pbrMetallicRoughness, {
        baseColorFactor: [0.1, 0.2, 0.3, 0.5],
        metallicFactor: 1,
        roughnessFactor: 0.25,
    });
    assert.deepEqual([glass.name, glass.alphaMode, glass.emissiveFactor], ["skin", "BLEND", [1, 0, 0]]);
    const pictures = {
        "a b": [200, 100, 50],
        cut: [0, 0, 0],
        rough: [70, 70, 70],
        metal: [9, 9, 9],
        blue: [128, 128, 255],
    };
    for (const [name, pixel] of Object.entries(pictures)) put(`maps/${name}.tga`, tga(pixel));
    const glb = painted(
        "maps",
        "Kd 0 0 0\nmap_Kd -s 2 4 -o 0.5 0 a b.tga\nmap_d cut.tga\nmap_Pr rough.tga\nmap_Pm metal.tga\nbump -bm 2 blue.tga",
    );
    await assertValidGltf(glb.path);
    const { pbrMetallicRoughness: surface, normalTexture, alphaMode } = glb.materials[0];
    assert.deepEqual([surface.baseColorFactor, alphaMode, glb.images.length], [[1, 1, 1, 1], "MASK", 3]);
    assert.deepEqual(firstPixel(glb.picture(surface.baseColorTexture)), [200, 100, 50, 0]);
    assert.deepEqual(firstPixel(glb.picture(surface.metallicRoughnessTexture)), [255, 70, 9]);
    assert.deepEqual(firstPixel(glb.picture(normalTexture)), [128, 128, 255]);
    assert.deepEqual(surface.baseColorTexture.extensions.KHR_texture_transform, { offset: [0.5, -3], scale: [2, 4] });
    assert.equal(painted("maps", "bump rough.tga").materials[0].normalTexture, undefined, "heights are not normals");
});

test("PLY: both byte orders, strips, and the UVs and colours of faces", async () => {
    const [little, strips] = ["little", "strips"].map((name) => convert(`${name}.ply`, seed(`ply/${name}.ply`)));
    assert.deepEqual([little.attribute("POSITION"), indices(little)], [SQUARE, [0, 1, 2, 0, 2, 3]]);
    assert.deepEqual([strips.attribute("POSITION"), indices(strips)], [SQUARE, [0, 1, 3, 3, 1, 2, 0, 1, 2]]);
    put("scan/skin.png", PNG);
    const text = convert("scan/text.ply", seed("ply/text.ply"));
    await assertValidGltf(text.path);
    assert.deepEqual(text.picture(text.materials[0].pbrMetallicRoughness.baseColorTexture), PNG);
    const corner = (at) => ["TEXCOORD_0", "COLOR_0"].flatMap((name) => text.attribute(name)[indices(text)[at]]);
    assert.deepEqual(
        [corner(1), corner(8)],
        [
            [1, 1, 1, 0, 0, 1],
            [0, 0, 0, 1, 0, 1],
        ],
    );
});

test("STL: facets are joined, and a binary one may start with 'solid' and have colours", () => {
    const text = convert("text.stl", seed("stl/text.stl"));
    assert.deepEqual([text.attribute("POSITION"), indices(text)], [SQUARE, [0, 1, 2, 0, 2, 3]]);
    const binary = convert("binary.stl", Buffer.concat([seed("stl/binary.stl"), Buffer.from("\n")]));
    assert.deepEqual(
        [0, 3].map((at) => binary.attribute("COLOR_0")[indices(binary)[at]]),
        [
            [1, 0, 0, 1],
            [1, 1, 1, 1],
        ],
    );
});

test("a binary STL may start like another format, or leave its count at zero", () => {
    const bytes = seed("stl/binary.stl");
    const changed = (text, at) =>
        Buffer.concat([bytes.subarray(0, at), Buffer.from(text), bytes.subarray(at + text.length)]);
    for (const content of [changed("{part 7}", 0), changed("BLENDER", 0), changed("\0", 80)])
        assert.equal(indices(convert("odd.stl", content)).length, 6);
});

test("normals of zero length are taken as missing", () => {
    const glb = convert("zero.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 0\ns 1\nf 1//1 2//1 3//1\n");
    assertClose(glb.attribute("NORMAL")[0], [0, 0, 1]);
});

test("the format is told by content, however the file is named and its text was saved", () => {
    const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
    const savings = [
        (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
        (text) => utf16(text.replaceAll("\n", " \t\n")),
        (text) => utf16(text.trimEnd()).swap16(),
    ];
    const plainOnly = (text) => text.replace("1 1 0", "1,0 1,00 0").replaceAll("\n", "\r").replaceAll(" ", "\t ");
    const files = {
        OBJ: "obj/scan.obj",
        PLY: "ply/text.ply",
        STL: "stl/text.stl",
        glTF: "gltf/rigged.gltf",
        FBX: "framing/flag.fbx",
        DAE: "framing/leaning.dae",
    };
    for (const [format, name] of Object.entries(files)) {
        const text = seed(name).toString();
        const expected = readFileSync(convert("модель ♥ 1.glb", text).path);
        assert.equal(sinew("info", scratchPath("модель ♥ 1.glb")).format, format);
        for (const save of ["OBJ", "PLY", "STL"].includes(format) ? [...savings, plainOnly] : savings)
            assert.deepEqual(readFileSync(convert("модель ♥ 1.txt", save(text)).path), expected, `${name}: ${save}`);
    }
});

test("names in Latin-1 become UTF-8", () => {
    const gltf = tetrahedron();
    gltf.nodes[0].name = "Épée";
    for (const text of [
        `o Épée\n${TRIANGLE}`,
        readFileSync(gltf.write("latin.gltf"), "utf8"),
        seed("framing/flag.fbx").toString().replace("Model::Flag", "Model::Épée"),
    ])
        assert.ok(convert("latin", Buffer.from(text, "latin1")).nodes.some((node) => node.name === "Épée"));
});

test("a texture is found despite another machine's path, letter case, folder or ending", () => {
    const cases = [
        ["C:\\Users\\Art\\Desktop\\Skin.PNG", "source/skin.png"],
        ["/home/art/hero/Maps/skin.png", "source/maps/skin.png"],
        ["skin.png", "source/hero.fbm/skin.png"],
        ["skin.png", "source/Textures/body/skin.png"],
        ["..\\textures\\skin.png", "textures/skin.png"],
        ["D:\\work\\skin.png", "textures/SKIN.png"],
        ["skin.psd", "source/skin.png"],
        ["皮 1.png", "source/皮 1.png"],
    ];
    for (const [i, [reference, place]] of cases.entries()) {
        put(`pack${i}/${place}`, PNG);
        const glb = painted(`pack${i}/source`, `map_Kd ${reference}`);
        assert.deepEqual(glb.codes, [], reference);
        assert.deepEqual(glb.picture({ index: 0 }), PNG);
    }
});

test("material files may have spaces, be several, lie below, or have been renamed with the model", () => {
    const red = "newmtl skin\nKd 1 0 0\n";
    for (const [i, [line, place]] of [
        ["my hero.mtl", "My Hero.MTL"],
        ["a.mtl b.mtl", "b.mtl"],
        ["lib\\a.mtl", "lib/a.mtl"],
        ["old.mtl", "hero.mtl"],
    ].entries()) {
        put(`library${i}/${place}`, red);
        const glb = convert(`library${i}/hero.obj`, `mtllib ${line}\n${TRIANGLE}`);
        assert.deepEqual(glb.materials[0].pbrMetallicRoughness.baseColorFactor, [1, 0, 0, 1], line);
    }
    assert.match(convert("alone.obj", `mtllib gone.mtl\n${TRIANGLE}`).texts, /"gone.mtl" is missing/);
});

test("a missing or unreadable texture is a warning; the output is valid and keeps the name", async () => {
    put("lost/notes.png", "not a picture");
    const glb = painted("lost", "map_Kd C:\\Art\\gone.png\nnorm notes.png");
    assert.deepEqual(glb.codes, ["missing-texture", "unreadable-texture"]);
    assert.deepEqual(glb.materials[0].extras.missingTextures, ["gone.png", "notes.png"]);
    assert.equal(sinew("info", scratchPath("lost/model.obj")).missing_pictures, 2);
    await assertValidGltf(glb.path);
});

test("a file beyond the model's folder is read only with the flag that the warning names", () => {
    const secret = put("home/private/photos/me.png", PNG);
    put("home/top.png", PNG);
    put("home/.hidden/key.png", PNG);
    put("home/downloads/model.mtl", "");
    symlinkSync(secret, scratchPath("home/downloads/link.png"));
    for (const reference of [secret, "../private/photos/me.png", "../top.png", "../.hidden/key.png", "link.png"]) {
        const glb = painted("home/downloads", `map_Kd ${reference}`);
        assert.deepEqual([glb.codes, glb.images], [["outside-file"], undefined], reference);
        assert.match(glb.texts, /--allow-outside-files/);
        assert.equal(painted("home/downloads", `map_Kd ${reference}`, "--allow-outside-files").images.length, 1);
    }
    put("home/sibling/far.mtl", "newmtl skin\nKd 1 0 0\n");
    assert.deepEqual(convert("home/downloads/far.obj", `mtllib ../sibling/far.mtl\n${TRIANGLE}`).codes, [
        "outside-file",
    ]);
});

test("an address is never fetched, even with the flag", async () => {
    const server = createServer((_, response) => response.end(PNG));
    let connections = 0;
    server.on("connection", () => connections++);
    await once(server.listen(0, "127.0.0.1"), "listening");
    const glb = painted("remote", `map_Kd http://127.0.0.1:${server.address().port}/skin.png`, "--allow-outside-files");
    await setTimeout(50);
    server.close();
    assert.deepEqual([glb.codes, connections], [["remote-file"], 0]);
});
