// The export button and the name beside it.
import type { Editor } from "../editor";
import { button, textInput } from "../ui/controls";
import { element, watchChange } from "../ui/dom";
import { exportOptions, FORMATS } from "./export_options";

/** A file name as its stem, and the format that its ending names, if any. */
function split(name: string): [stem: string, format?: string] {
    const [format] = FORMATS.find(([ending]) => name.toLowerCase().endsWith(`.${ending}`)) ?? [];
    return format ? [name.slice(0, -format.length - 1), format] : [name];
}

export function exportControls(editor: Editor): HTMLElement {
    let typedStem = "";
    /** The server adds the format's ending. */
    const stem = () => typedStem || split(editor.state.model?.exportName ?? "")[0];
    watchChange(
        () => editor.state.model?.name,
        () => {
            typedStem = "";
        },
    );

    async function write(replace: boolean): Promise<void> {
        editor.notices.clearErrors();
        const { exists } = await editor.send("export", { name: stem(), replace });
        if (!exists) return;
        const text = `${exists} is already there. Choose another name, or replace it.`;
        editor.notices.show({ kind: "warning", text }, { label: "Replace", run: () => void write(true) });
    }

    const field = textInput("Export file name", {
        get: () => `${stem()}.${editor.state.export?.format ?? "glb"}`,
        set(text) {
            const [typed, format] = split(text.trim());
            typedStem = typed;
            if (format) void editor.send("set_export", { format });
        },
    });
    const exporter = button("Export Rigged Model", () => void write(false), { kind: "primary" });
    return element("div", { class: "export" }, ...exportOptions(editor), field, exporter);
}
