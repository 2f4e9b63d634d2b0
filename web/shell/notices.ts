// Messages over the viewport. Errors stay until they are closed; the others fade by themselves.
import type { Notice } from "../protocol";
import { button } from "../ui/controls";
import { element } from "../ui/dom";

const MOST_SHOWN = 3;
const SHOWN_MILLISECONDS = { done: 9000, warning: 14000 };

/** The library's messages start in lower case. A file's name must stay as it is. */
const asSentence = (text: string) => text.replace(/^[a-z](?=[a-z']*[ ,])/, (first) => first.toUpperCase());

/** By a warning's code: what takes the place of its last sentence, which names a flag of the command. */
const REMEDIES: Record<string, string> = {
    "odd-size": "Give it a height under Export Options, left of the file name.",
    "vrm-author": "Name one under Export Options, left of the file name.",
    "one-clip": "Tick only the one that you want, on the Pose tab.",
    "bones-outside": "If it was moved or scaled, press Guess Markers Again.",
};

function forEditor({ text, code = "" }: Notice): string {
    return asSentence(REMEDIES[code] ? `${text.slice(0, text.lastIndexOf(". "))}. ${REMEDIES[code]}` : text);
}

export class Notices {
    readonly root = element("div", { class: "notices" });

    /** One that offers an action stays until that is taken or declined. */
    show(notice: Notice, action?: { label: string; run(): void }): void {
        const [{ kind }, text] = [notice, forEditor(notice)];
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
