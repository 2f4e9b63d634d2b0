// The foot of a panel: says when the weights no longer fit the bones, and makes them again.
import type { Editor } from "../editor";
import { button } from "../ui/controls";
import { element, setText, shownIf, watch } from "../ui/dom";

/** With `always` false, it appears only while the weights are stale. */
export function remakeFooter(editor: Editor, always = true): HTMLElement {
    const stale = () => editor.state.weights?.stale === true;
    const warning = element(
        "p",
        { class: "callout", role: "status" },
        "The weights are stale: make the weights again to match your changes.",
    );
    const remake = button("Make Weights Again", () => void editor.send("make_weights"), {
        enabled: () => editor.bones.length > 0,
        tip: "Paint stays; smoothing and other whole-model edits do not",
    });
    watch(() => {
        remake.classList.toggle("primary", stale());
        setText(remake, editor.state.weights ? "Make Weights Again" : "Make Weights");
    });
    return shownIf(() => always || stale(), element("footer", {}, shownIf(stale, warning), remake));
}
