// Requests go one at a time and in order. While one is away, the steps of a drag gather into a single next one.
import { decodeReply, type Reply, type Request } from "./protocol";

interface Waiting {
    request: Request;
    streamed: boolean;
    answered: ((reply: Reply) => void)[];
}

export interface Listener {
    /** The fields that tell the server what the page has already. */
    holdings(): object;
    receive(reply: Reply, request: Request): void;
    /** The queue or the link has changed. */
    update(): void;
}

export class Connection {
    /** Whether the last request failed to reach the server. */
    lost = false;
    /** The request that is away, and since when. */
    running?: { request: Request; since: number };
    private readonly token = new URLSearchParams(location.search).get("token") ?? "";
    private readonly queue: Waiting[] = [];

    constructor(private readonly listener: Listener) {}

    get idle(): boolean {
        return !this.running && this.queue.length === 0;
    }

    /** Whether a request with this command is waiting or away. */
    pending(command: string): boolean {
        return (
            this.running?.request.command === command || this.queue.some(({ request }) => request.command === command)
        );
    }

    private address(path: string, more: Record<string, string> = {}): string {
        return `${path}?${new URLSearchParams({ token: this.token, ...more })}`;
    }

    /** Never rejects: a failure is a reply with an error. */
    send(request: Request, streamed = false): Promise<Reply> {
        return new Promise((resolve) => {
            this.queue.push({ request, streamed, answered: [resolve] });
            if (!this.running) void this.drain();
        });
    }

    /** Takes the place of a request of the same kind that still waits, unless `merge` gives undefined. */
    stream(request: Request, merge = (_older: Request): Request | undefined => request): Promise<Reply> {
        const last = this.queue.at(-1);
        const same = last?.streamed && last.request.command === request.command && !request.begin;
        const merged = same ? merge(last.request) : undefined;
        if (!last || !merged) return this.send(request, true);
        last.request = { ...merged, begin: last.request.begin };
        return new Promise((resolve) => last.answered.push(resolve));
    }

    private async exchange(request: Request): Promise<Reply> {
        try {
            const body = JSON.stringify({ ...request, ...this.listener.holdings() });
            const response = await fetch(this.address("/command"), { method: "POST", body });
            this.lost = response.status === 403; // another editor has taken the port
            return response.ok ? decodeReply(await response.arrayBuffer()) : { error: await response.text() };
        } catch {
            this.lost = true;
            return { error: "no answer" };
        }
    }

    private async drain(): Promise<void> {
        for (let next = this.queue.shift(); next; next = this.queue.shift()) {
            this.running = { request: next.request, since: performance.now() };
            queueMicrotask(this.listener.update); // not at once: a refresh may be what sent the request
            const reply = await this.exchange(next.request);
            try {
                this.listener.receive(reply, next.request);
            } catch (error) {
                reportError(error); // and go on, or every later request would wait for ever
            }
            for (const resolve of next.answered) resolve(reply);
        }
        this.running = undefined;
        this.listener.update();
    }

    /** Gives the error, if there was one. */
    async upload(file: File): Promise<string | undefined> {
        try {
            const response = await fetch(this.address("/upload", { name: file.name }), { method: "POST", body: file });
            return response.ok ? undefined : `${file.name}: ${await response.text()}`;
        } catch {
            return `${file.name} could not be sent. Drop files and not folders, of at most 1 GB each.`;
        }
    }

    async progress(): Promise<{ done: number; stage: string }> {
        const text = await fetch(this.address("/progress")).then(
            (response) => response.text(),
            () => "0 ",
        );
        return { done: Number.parseFloat(text), stage: text.slice(text.indexOf(" ") + 1) };
    }

    cancel(): void {
        navigator.sendBeacon(this.address("/cancel"));
    }

    /** Works even while the page is closing. */
    saveNow(): void {
        navigator.sendBeacon(
            this.address("/command"),
            JSON.stringify({ command: "save", ...this.listener.holdings() }),
        );
    }
}
