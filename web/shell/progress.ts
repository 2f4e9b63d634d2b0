// Shows what the server is doing once a request has taken a moment, and lets the user cancel it.
import type { Connection } from "../connection";
import { button } from "../ui/controls";
import { element, setAttributes, setText, watch } from "../ui/dom";

const PATIENCE_MILLISECONDS = 350;
const POLL_MILLISECONDS = 150;

export function progressCard(connection: Connection): HTMLElement {
    const stage = element("p");
    const bar = element("progress", { max: 1, "aria-label": "Progress" });
    const cancel = button("Cancel", () => connection.cancel());
    const card = element("div", { class: "progress", hidden: true }, element("div", {}, stage, bar), cancel);
    let polling = false;

    async function poll(): Promise<void> {
        const { running } = connection;
        polling = running !== undefined;
        if (!running) return;
        if (performance.now() - running.since > PATIENCE_MILLISECONDS) {
            const { done, stage: text } = await connection.progress();
            // A quick command that is late only because the page was busy drawing has no stage.
            if (
                connection.running === running &&
                (text || !["sync", "flex", "show_clip", "soft_step", "soft_cut"].includes(running.request.command))
            ) {
                setText(stage, text ? `${text[0].toUpperCase()}${text.slice(1)}…` : "Working…");
                setAttributes(bar, { value: done > 0 ? done : undefined });
                card.hidden = false;
            }
        } else card.hidden = true;
        setTimeout(poll, POLL_MILLISECONDS);
    }

    watch(() => {
        if (!connection.running) card.hidden = true;
        else if (!polling) void poll();
    });
    return card;
}
