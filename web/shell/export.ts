// The export button and the name beside it.
import type { Editor } from "../editor";
import { button, textInput } from "../ui/controls";
import { element, watchChange } from "../ui/dom";

export function exportControls(editor: Editor): HTMLElement {
    let typedName = "";
    const name = () => typedName || (editor.state.model?.exportName ?? "");
    watchChange(
        () => editor.state.model?.name,
        () => {
            typedName = "";
        },
    );

    async function write(replace: boolean): Promise<void> {
        editor.notices.clearErrors();
        const { exists } = await editor.send("export", { name: name(), replace });
        if (!exists) return;
        const text = `${exists} is already there. Choose another name, or replace it.`;
        editor.notices.show({ kind: "warning", text }, { label: "Replace", run: () => void write(true) });
    }

    const field = textInput("Export file name", {
        get: name,
        set(text) {
            typedName = text.trim();
        },
    });
    const exporter = button("Export Rigged Model", () => void write(false), { kind: "primary" });
    return element("div", { class: "export" }, field, exporter);
}
