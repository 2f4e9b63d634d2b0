/** Runs a step for each frame that both the page and the server keep up with, so a slow machine drops frames. */
export class Ticker {
    private run?: { started: number };

    /** `step` gets the seconds since the start. When it gives false, the ticker stops. */
    constructor(private readonly step: (seconds: number) => Promise<boolean>) {}

    get running(): boolean {
        return this.run !== undefined;
    }

    async start(): Promise<void> {
        const run = { started: performance.now() };
        this.run = run;
        while (this.run === run) {
            const going = await this.step((performance.now() - run.started) / 1000);
            if (!going && this.run === run) this.stop();
            await new Promise(requestAnimationFrame);
        }
    }

    stop(): void {
        this.run = undefined;
    }
}
