// Files that come in: the start screen, and models and clips dropped on the page.
import type { Editor } from "../editor";
import { button } from "../ui/controls";
import { element, type IconName, icon, liveText, setAttributes, shownIf } from "../ui/dom";

const MODEL_ENDING = /\.(glb|gltf|vrm|fbx|dae|obj|ply|stl)$/i;
const CLIP_ENDING = /\.(glb|gltf|vrm|vrma|fbx|dae|bvh)$/i;

async function uploadAll(editor: Editor, files: File[]): Promise<boolean> {
    for (const file of files) {
        const error = await editor.connection.upload(file);
        if (!error) continue;
        editor.notices.error(error);
        await editor.send("drop_uploads");
        return false;
    }
    return true;
}

/** The other files are the model's buffers, materials and pictures. */
async function openModel(editor: Editor, files: File[]): Promise<void> {
    const model = files.find(({ name }) => MODEL_ENDING.test(name));
    if (!model) editor.notices.error(`${files[0].name} is not a model. Use glTF, GLB, VRM, FBX, DAE, OBJ, PLY or STL.`);
    else if (await uploadAll(editor, files)) await editor.send("open_upload", { name: model.name });
}

export async function addClips(editor: Editor, files: File[]): Promise<void> {
    const clips = files.filter(({ name }) => CLIP_ENDING.test(name));
    if (clips.length === 0) {
        editor.notices.error(`${files[0].name} is not a clip. Use glTF, GLB, VRMA, FBX, DAE or BVH.`);
        return;
    }
    editor.openNamed("Pose");
    if (!(await editor.ensureWeights()) || !(await uploadAll(editor, files))) return;
    for (const { name } of clips) await editor.send("add_clip_upload", { name });
    await editor.send("drop_uploads");
}

export function filePicker(label: string, take: (files: File[]) => void, kind?: "primary"): HTMLElement {
    const input = element("input", { type: "file", multiple: true, hidden: true });
    input.addEventListener("change", () => {
        const files = [...(input.files ?? [])];
        input.value = "";
        if (files.length > 0) take(files);
    });
    return element(
        "span",
        { class: "picker" },
        button(label, () => input.click(), { kind }),
        input,
    );
}

export function acceptDrops(editor: Editor): void {
    const highlight = (on: boolean) => setAttributes(document.body, { "data-dropping": on });
    addEventListener("dragover", (event) => {
        event.preventDefault();
        highlight(event.dataTransfer?.types.includes("Files") ?? false);
    });
    addEventListener("dragleave", () => highlight(false));
    addEventListener("drop", (event) => {
        event.preventDefault();
        highlight(false);
        const files = [...(event.dataTransfer?.files ?? [])];
        if (files.length === 0) return;
        editor.notices.clearErrors();
        void (editor.state.model ? addClips(editor, files) : openModel(editor, files));
    });
}

export function startScreen(editor: Editor): HTMLElement {
    const sample = (kind: IconName, label: string) => {
        const made = button(label, () => void editor.send("open_sample", { sample: kind }));
        made.prepend(icon(kind));
        return made;
    };
    const zone = element(
        "div",
        { class: "drop-zone" },
        icon("upload"),
        element("h1", {}, "Drop a model here"),
        element("p", {}, "glTF, GLB, VRM, FBX, DAE, OBJ, PLY or STL, together with its textures"),
        filePicker("Choose Files", (files) => void openModel(editor, files), "primary"),
    );
    const screen = element(
        "main",
        { class: "start", hidden: true },
        zone,
        element("p", {}, "or try one of the samples"),
        element("div", { class: "samples" }, sample("person", "Sample Person"), sample("animal", "Sample Animal")),
        liveText(() => `Nothing leaves this computer. The model is copied to ${editor.state.folder}, and saved there.`),
    );
    return shownIf(() => editor.state.folder && !editor.state.model, screen);
}
