// The keyboard, and the list of shortcuts that `?` opens.
import type { Editor, Shortcut } from "../editor";
import { button } from "../ui/controls";
import { element } from "../ui/dom";
import type { Stage } from "./stage";

export function stepHistory(editor: Editor, command: "undo" | "redo"): void {
    if (!editor.state.model) return;
    editor.viewport.release();
    void editor.send(command);
}

function common(editor: Editor, stage: Stage, showHelp: () => void): Shortcut[] {
    return [
        { keys: ["ctrl+z"], label: "Ctrl+Z", does: "Undo", run: () => stepHistory(editor, "undo") },
        {
            keys: ["ctrl+shift+z", "ctrl+y"],
            label: "Ctrl+Shift+Z",
            does: "Redo",
            run: () => stepHistory(editor, "redo"),
        },
        { keys: [], label: `1 – ${editor.views.length}`, does: "Go to a tab" },
        { keys: [], label: "Drag", does: "Orbit; over the model, hold Alt or use the middle button" },
        { keys: [], label: "Right drag", does: "Pan; also Shift+drag" },
        { keys: [], label: "Wheel", does: "Zoom toward the pointer" },
        { keys: ["f"], label: "F", does: "Look from the front", run: () => stage.lookFrom("front") },
        { keys: ["s"], label: "S", does: "Look from the side", run: () => stage.lookFrom("side") },
        { keys: ["t"], label: "T", does: "Look from the top", run: () => stage.lookFrom("top") },
        { keys: ["home"], label: "Home", does: "Show the whole model", run: () => stage.lookFrom() },
        { keys: ["?"], label: "?", does: "This list", run: showHelp },
    ];
}

function listed(title: string, shortcuts: Shortcut[]): HTMLElement {
    const rows = shortcuts.flatMap(({ label, does }) => [
        element("dt", {}, element("kbd", {}, label)),
        element("dd", {}, does),
    ]);
    return element("section", {}, element("h2", {}, title), element("dl", {}, ...rows));
}

/** Whether the focused control has its own use for the key. */
function belongsToControl({ target, key, ctrlKey, metaKey }: KeyboardEvent): boolean {
    const control = ctrlKey || metaKey;
    if (target instanceof HTMLInputElement && ["text", "number", "search"].includes(target.type))
        return !control || target.dataset.typing !== undefined || target.type === "search";
    if (target instanceof HTMLSelectElement) return !control;
    return [" ", "Home"].includes(key) && target instanceof Element && target.matches("button, input, summary");
}

/** Returns the button that opens the list. */
export function installShortcuts(editor: Editor, stage: Stage): HTMLElement {
    const dialog = element("dialog", { class: "help", "aria-label": "Shortcuts" });
    const everywhere = common(editor, stage, showHelp);
    function showHelp(): void {
        const close = button("Close", () => dialog.close(), { icon: "close" });
        const lists = editor.views.flatMap(({ name, shortcuts }) => (shortcuts ? [listed(name, shortcuts)] : []));
        dialog.replaceChildren(
            element("header", {}, element("h1", {}, "Shortcuts"), close),
            element("div", { class: "columns" }, listed("Everywhere", everywhere), ...lists),
        );
        dialog.showModal();
    }
    dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
    dialog.addEventListener("close", () => dialog.replaceChildren());
    document.body.append(dialog);

    addEventListener("keydown", (event) => {
        if (event.key === "Escape" && document.querySelector(".popover:popover-open")) return; // it closes that
        if (dialog.open && event.key === "?") dialog.close();
        else if (!dialog.open && !event.altKey && !event.defaultPrevented && !belongsToControl(event)) {
            const control = event.ctrlKey || event.metaKey;
            const keys = `${control ? "ctrl+" : ""}${control && event.shiftKey ? "shift+" : ""}${event.key.toLowerCase()}`;
            const found = [...everywhere, ...(editor.view?.shortcuts ?? [])].find((one) => one.keys.includes(keys));
            const tab = editor.view && editor.views[Number(keys) - 1];
            if (found || tab) event.preventDefault();
            if (tab) editor.open(tab);
            found?.run?.();
        }
    });
    const opener = button("?", showHelp, { kind: "quiet", tip: "Shortcuts" });
    opener.classList.add("square");
    return opener;
}
