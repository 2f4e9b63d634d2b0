// The editor's page. It only draws and sends input: every edit is a command to the server.
import { Editor } from "./editor";
import { acceptDrops } from "./shell/files";
import { buildFrame } from "./shell/frame";
import { watchChange } from "./ui/dom";
import { boneTree } from "./views/bone_tree";
import { bonesView } from "./views/bones";
import { markersView } from "./views/markers";
import { poseView } from "./views/pose";
import { softView } from "./views/soft";
import { weightsView } from "./views/weights";

const SYNC_MILLISECONDS = 1000;

const editor = new Editor();
const tree = boneTree(editor);
editor.views = [
    markersView(editor),
    bonesView(editor, tree),
    weightsView(editor, tree),
    poseView(editor, tree),
    softView(editor),
];
buildFrame(editor);
acceptDrops(editor);

function firstView(): string {
    const { model, settings } = editor.state;
    return history.state?.view ?? (model?.adopted ? "Weights" : settings?.template === "custom" ? "Bones" : "Markers");
}

// A reload comes back to the tab that was open.
watchChange(
    () => editor.view?.name,
    () =>
        (editor.view || (editor.state.folder && !editor.state.model)) &&
        history.replaceState({ view: editor.view?.name }, ""),
);

editor.listen(() => {
    const { model } = editor.state;
    if (!model) editor.open(undefined);
    else if (!model.started && !editor.connection.pending("start")) void editor.send("start");
    else if (model.started && !editor.view) editor.openNamed(firstView());
});

setInterval(() => {
    if (editor.connection.idle && !document.hidden && !editor.viewport.dragging) void editor.send("sync");
}, SYNC_MILLISECONDS);

addEventListener("pagehide", () => editor.connection.saveNow());
addEventListener("error", ({ message }) => editor.notices.error(`The page ran into a fault (${message}). Reload it.`));
void editor.send("start");
