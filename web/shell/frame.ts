// The page's frame: the top bar with its tabs, and a panel on each side of the stage.
import type { Editor, View } from "../editor";
import { button } from "../ui/controls";
import { element, icon, liveText, setAttributes, shownIf, watch } from "../ui/dom";
import { exportControls } from "./export";
import { startScreen } from "./files";
import { progressCard } from "./progress";
import { installShortcuts, stepHistory } from "./shortcuts";
import { Stage } from "./stage";

function tab(editor: Editor, view: View, index: number): HTMLElement {
    const made = element(
        "button",
        { type: "button", role: "tab", id: `tab-${index}`, "aria-controls": "tools" },
        view.name,
    );
    made.addEventListener("click", () => editor.open(view));
    made.addEventListener("keydown", ({ key }) => {
        const step = key === "ArrowRight" ? 1 : key === "ArrowLeft" ? -1 : 0;
        if (step === 0) return;
        const next = (index + step + editor.views.length) % editor.views.length;
        editor.open(editor.views[next]);
        document.getElementById(`tab-${next}`)?.focus();
    });
    watch(() =>
        setAttributes(made, { "aria-selected": String(editor.view === view), tabindex: editor.view === view ? 0 : -1 }),
    );
    return made;
}

function topBar(editor: Editor, help: HTMLElement): HTMLElement {
    const model = () => editor.state.model;
    const saveState = () =>
        model()?.saveError || editor.connection.lost ? "Not saving" : model()?.unsaved ? "Saving…" : "Saved";
    const title = element(
        "div",
        { class: "title" },
        liveText(() => model()?.name ?? "", "model-name"),
        liveText(saveState, "save-state"),
    );
    watch(() => {
        setAttributes(title, { title: `${editor.state.folder}\nYour work is kept in ${model()?.rigFile}` });
        document.title = model() ? `${model()?.name} – Sinew` : "Sinew";
    });
    const close = button("Close Model", () => void editor.send("close"), { icon: "close" });
    const tabs = element(
        "nav",
        { role: "tablist", "aria-label": "Steps" },
        ...editor.views.map((view, at) => tab(editor, view, at)),
    );
    const actions = element(
        "div",
        { class: "actions" },
        button("Undo", () => stepHistory(editor, "undo"), {
            icon: "undo",
            tip: "Undo (Ctrl+Z)",
            enabled: () => model()?.canUndo,
        }),
        button("Redo", () => stepHistory(editor, "redo"), {
            icon: "redo",
            tip: "Redo (Ctrl+Shift+Z)",
            enabled: () => model()?.canRedo,
        }),
        help,
        exportControls(editor),
    );
    const brand = element("div", { class: "brand" }, icon("logo"), element("b", {}, "Sinew"));
    brand.append(
        shownIf(model, title),
        shownIf(() => model()?.mayClose, close),
    );
    const ready = () => editor.view;
    return element("header", { class: "top" }, brand, shownIf(ready, tabs), shownIf(ready, actions));
}

/** Only the open view's controls are in the document, so each name is there once. */
function panel(editor: Editor, made: HTMLElement, content: (view: View) => HTMLElement): HTMLElement {
    watch(() => {
        const wanted = editor.view && content(editor.view);
        if (made.firstChild !== (wanted ?? null)) made.replaceChildren(...(wanted ? [wanted] : []));
    });
    return made;
}

export function buildFrame(editor: Editor): void {
    const stage = new Stage(editor);
    const tools = element("aside", { class: "tools", id: "tools", role: "tabpanel" });
    watch(() => setAttributes(tools, { "aria-labelledby": editor.view && `tab-${editor.views.indexOf(editor.view)}` }));
    const workspace = element(
        "main",
        { class: "workspace", hidden: true },
        panel(editor, element("aside", { class: "list" }), (view) => view.list),
        stage.root,
        panel(editor, tools, (view) => view.tools),
    );
    const messages = element("div", { class: "messages" }, stage.banners, editor.notices.root);
    document.body.prepend(
        topBar(editor, installShortcuts(editor, stage)),
        startScreen(editor),
        shownIf(() => editor.state.model, workspace),
        messages,
        progressCard(editor.connection),
    );
    watch(() => setAttributes(document.body, { "data-idle": editor.connection.idle }));
    stage.followModel();
}
