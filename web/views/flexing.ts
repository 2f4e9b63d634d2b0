// Keeps bones swinging, to show how the weights bend.
import type { Editor } from "../editor";
import { Ticker } from "./ticker";

const SWING_SECONDS = 3;

export class Flexing {
    private readonly ticker: Ticker;

    /** `which` gives the fields that name the bones; without any, all swing. */
    constructor(
        private readonly editor: Editor,
        which: () => object = () => ({}),
    ) {
        this.ticker = new Ticker(async (seconds) => {
            if (!editor.state.weights) return false;
            const phase = (0.05 + seconds / SWING_SECONDS) % 1;
            return !(await editor.send("flex", { phase, ...which() })).error;
        });
    }

    get on(): boolean {
        return this.ticker.running;
    }

    set on(wanted: boolean) {
        if (wanted === this.on) return;
        if (wanted) void this.ticker.start();
        else this.ticker.stop();
        if (!wanted && this.editor.state.weights) void this.editor.send("flex");
    }
}
