// Messages over the viewport. Errors stay until they are closed; the others fade by themselves.
import type { Notice } from "../protocol";
import { button } from "../ui/controls";
import { element } from "../ui/dom";

const MOST_SHOWN = 3;
const SHOWN_MILLISECONDS = { done: 9000, warning: 14000 };

/** The library's messages start in lower case. A file's name must stay as it is. */
const asSentence = (text: string) => text.replace(/^[a-z](?=[a-z']*[ ,])/, (first) => first.toUpperCase());

export class Notices {
    readonly root = element("div", { class: "notices" });

    /** One that offers an action stays until that is taken or declined. */
    show({ kind, text: given }: Notice, action?: { label: string; run(): void }): void {
        const text = asSentence(given);
        for (const old of [...this.root.children]) if (old.firstChild?.textContent === text) old.remove();
        const shown = element("div", { class: `notice ${kind}`, role: kind === "error" ? "alert" : "status" });
        shown.append(element("p", {}, text));
        if (action) {
            const taken = () => {
                shown.remove();
                action.run();
            };
            shown.append(button(action.label, taken));
        }
        shown.append(button("Dismiss", () => shown.remove(), { icon: "close" }));
        this.root.append(shown);
        while (this.root.children.length > MOST_SHOWN) this.root.firstChild?.remove();
        if (kind !== "error" && !action) setTimeout(() => shown.remove(), SHOWN_MILLISECONDS[kind]);
    }

    error(text: string): void {
        this.show({ kind: "error", text });
    }

    clearErrors(): void {
        for (const old of this.root.querySelectorAll(".error")) old.remove();
    }
}
