// The Pose tab's clips: their list, and the timeline that plays and keys them.
import type { Editor } from "../editor";
import type { Clip } from "../protocol";
import { addClips, filePicker } from "../shell/files";
import { button, note, row, section, textField, toggle } from "../ui/controls";
import { element, liveText, setAttributes, shownIf, watch, watchChange } from "../ui/dom";
import { Ticker } from "./ticker";

const FRAMES_PER_SECOND = 30;
/** A new clip's timeline reaches this far past its last key, to leave room for the next. */
const ROOM_SECONDS = 2;

export class Clips {
    readonly panel: HTMLElement;
    readonly timeline: HTMLElement;
    private currentId?: number;
    private time = 0;
    private playedFrom = 0;
    private readonly list = element("div", { class: "clips", role: "list", "aria-label": "Clips" });
    private readonly ticker = new Ticker(async (seconds) => {
        const duration = this.current?.duration ?? 0;
        const shown = await this.show(duration > 0 ? (this.playedFrom + seconds) % duration : 0);
        return shown && (this.current?.duration ?? 0) > 0;
    });

    /** `played` hears when a clip takes over the pose. */
    constructor(
        private readonly editor: Editor,
        private readonly played: () => void,
    ) {
        this.panel = this.makePanel();
        this.timeline = this.makeTimeline();
        watchChange(
            () => [this.all.map(({ id, name }) => [id, name]), this.currentId],
            () => this.list.replaceChildren(...this.all.map((clip) => this.item(clip))),
        );
        watch(() => {
            for (const [at, box] of this.list.querySelectorAll("input").entries())
                if (!editor.connection.pending("set_clip")) box.checked = this.all[at].chosen;
        });
        editor.listen(({ added }) => {
            if (added !== undefined && editor.connection.running?.request.command === "add_clip_upload")
                this.select(added);
        });
    }

    private get all(): Clip[] {
        return Object.values(this.editor.state.clips ?? {});
    }

    private get current(): Clip | undefined {
        return this.all.find(({ id }) => id === this.currentId);
    }

    get playing(): boolean {
        return this.ticker.running;
    }

    get keying(): boolean {
        return this.current?.origin === "keyed";
    }

    private get length(): number {
        const duration = this.current?.duration ?? 0;
        return this.keying ? Math.ceil(duration + ROOM_SECONDS) : duration;
    }

    private async show(time: number): Promise<boolean> {
        if (!this.current) return false;
        this.time = time;
        const { error, cancelled } = await this.editor.connection.stream({
            command: "show_clip",
            clip: this.currentId,
            time,
        });
        return !error && !cancelled;
    }

    private seek(time: number): void {
        this.pause();
        this.played();
        void this.show(time);
    }

    private select(id: number): void {
        this.currentId = id;
        this.time = 0;
        this.play();
        this.editor.changed();
    }

    private play(): void {
        this.played();
        this.playedFrom = this.time;
        void this.ticker.start();
    }

    pause(): void {
        this.ticker.stop();
        this.editor.changed();
    }

    playOrPause(): void {
        if (this.playing) this.pause();
        else if (this.current) this.play();
        else if (this.all.length > 0) this.select(this.all[0].id);
    }

    key(remove = false): void {
        if (this.keying) void this.editor.send("key_pose", { clip: this.currentId, time: this.time, remove });
    }

    /** The pose stays, so that it can be the first key. */
    private async create(): Promise<void> {
        this.pause();
        this.currentId = (await this.editor.send("new_clip")).added;
        this.time = 0;
        this.editor.changed();
    }

    private item({ id, name, origin }: Clip): HTMLElement {
        const box = element("input", {
            type: "checkbox",
            "aria-label": `Export ${name}`,
            title: "Export it with the model",
        });
        box.addEventListener("change", () => void this.editor.send("set_clip", { clip: id, chosen: box.checked }));
        const opener = button("", () => {
            this.select(id);
            this.list.querySelector<HTMLElement>(".current button")?.focus();
        });
        const tag = origin === "own" ? "in the model" : origin === "keyed" ? "yours" : origin;
        opener.append(element("span", { title: name }, name), element("small", { "aria-hidden": "true" }, tag));
        return element("div", { role: "listitem", class: id === this.currentId && "current" }, box, opener);
    }

    private makePanel(): HTMLElement {
        const { editor } = this;
        const change = (fields: object) => void editor.send("set_clip", { clip: this.currentId, ...fields });
        const mine = row(
            textField("Clip name", {
                get: () => this.current?.name ?? "",
                set: (name) => change({ name: name.trim() }),
            }),
            button(
                "Remove Clip",
                () => {
                    this.pause();
                    change({ remove: true });
                },
                { icon: "close" },
            ),
        );
        const inPlace = {
            get: () => editor.state.inPlace ?? true,
            set: (on: boolean) => void editor.send("set_in_place", { on }),
        };
        return section(
            "Clips",
            this.list,
            shownIf(() => this.keying || this.current?.origin === "dropped", mine),
            row(
                filePicker("Add Clips", (files) => void addClips(editor, files)),
                button("New Clip", () => void this.create()),
            ),
            toggle("In Place", inPlace, "Takes the travel out of walks and runs, in the export too"),
            note("Ticked clips are exported with the model."),
        );
    }

    private makeTrack(): HTMLElement {
        const scrubber = element("input", {
            type: "range",
            "aria-label": "Timeline",
            min: 0,
            step: 1 / FRAMES_PER_SECOND,
        });
        scrubber.addEventListener("input", () =>
            this.seek(Math.round(scrubber.valueAsNumber * FRAMES_PER_SECOND) / FRAMES_PER_SECOND),
        );
        watch(() => {
            setAttributes(scrubber, { max: this.length || 1, disabled: !this.current });
            scrubber.value = String(this.current ? this.time : 0);
        });
        const keys = element("div", { class: "keys" });
        const diamond = (time: number) => {
            const made = element("button", { type: "button", "aria-label": `Key at ${time.toFixed(2)} seconds` });
            made.style.left = `${(100 * time) / this.length}%`;
            made.addEventListener("click", () => this.seek(time));
            return made;
        };
        watchChange(
            () => [this.current?.keys, this.length],
            () => keys.replaceChildren(...(this.current?.keys ?? []).map(diamond)),
        );
        return element("div", { class: "track" }, keys, scrubber);
    }

    private makeTimeline(): HTMLElement {
        const playing = () => this.playing;
        const onKey = () => this.current?.keys?.some((time) => Math.abs(time - this.time) < 0.5 / FRAMES_PER_SECOND);
        return element(
            "div",
            { class: "timeline" },
            shownIf(
                () => !playing(),
                button("Play", () => this.playOrPause(), { icon: "play", enabled: () => this.all.length }),
            ),
            shownIf(
                playing,
                button("Pause", () => this.pause(), { icon: "pause" }),
            ),
            this.makeTrack(),
            liveText(
                () => (this.current ? `${this.time.toFixed(2)} / ${this.length.toFixed(2)} s` : "No clip"),
                "reading",
            ),
            shownIf(
                () => this.keying,
                button("Key Pose", () => this.key(), { kind: "primary", tip: "K" }),
            ),
            shownIf(
                () => this.keying,
                button("Delete Key", () => this.key(true), { enabled: onKey }),
            ),
        );
    }
}
