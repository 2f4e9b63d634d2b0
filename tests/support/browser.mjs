// Drives the editor's page in Chromium, with the mouse. CHROMIUM names the browser if it is not on the PATH.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { inflateSync } from "node:zlib";
import { chromium } from "playwright-core";

const executablePath =
    process.env.CHROMIUM ??
    process.env.PATH.split(delimiter)
        .map((folder) => join(folder, "chromium"))
        .find(existsSync);

/** For a test's `skip` option: false, or the reason. */
export const withoutChromium = !executablePath && "Chromium is not installed";

export function launchBrowser() {
    const offline = [
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ];
    return chromium.launch({
        executablePath,
        args: ["--disable-gpu", "--enable-unsafe-swiftshader", "--no-first-run", ...offline],
    });
}

/** Few real pixels, as they are drawn in software. */
const COARSE_SCREEN = { viewport: { width: 1100, height: 700 }, deviceScaleFactor: 0.4 };

/** Opens the page until the test ends. The test fails on a script error, or a request to anywhere else. */
export async function openPage(test, browser, { address }, screen = COARSE_SCREEN) {
    const page = await browser.newPage({ ...screen, reducedMotion: "reduce" });
    const faults = [];
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => /Content.Security|THREE\./.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(address.origin) || faults.push(request.url()));
    test.after(async () => {
        await page.close();
        assert.deepEqual(faults, []);
    });
    await page.goto(address.href);
    return driver(page);
}

function driver(page) {
    const ui = {
        page,
        button: (name) => page.getByRole("button", { name, exact: true }),
        field: (name) => page.getByLabel(name, { exact: true }),
        /** Until the server has answered and the answer is drawn. */
        settle: () =>
            page.evaluate(async () => {
                const frame = () => new Promise(requestAnimationFrame);
                await frame();
                while (!document.body.hasAttribute("data-idle")) await new Promise((go) => setTimeout(go, 15));
                await frame();
            }),
        async press(name) {
            await ui.button(name).click();
            await ui.settle();
        },
        async choose(role, name) {
            await page.getByRole(role, { name, exact: true }).click();
            await ui.settle();
        },
        async type(name, text) {
            await ui.field(name).fill(text);
            await ui.field(name).press("Enter");
            await ui.settle();
        },
        async key(keys) {
            await page.keyboard.press(keys);
            await ui.settle();
        },
        /** The middle of something on the overlay: a "marker", "joint", "gizmo" or "ik". */
        async place(kind, name) {
            const { x, y, width, height } = await page.locator(`[data-${kind}="${name}"]`).boundingBox();
            return { x: x + width / 2, y: y + height / 2 };
        },
        async drag({ x, y }, across, down, options) {
            await page.mouse.move(x, y);
            await page.mouse.down(options);
            await page.mouse.move(x + across, y + down, { steps: 4 });
            await page.mouse.up(options);
            await ui.settle();
        },
        async clickWith(modifier, { x, y }) {
            await page.keyboard.down(modifier);
            await page.mouse.click(x, y);
            await page.keyboard.up(modifier);
            await ui.settle();
        },
        /** Red, green and blue as the user sees them there. */
        async colourAt({ x, y }) {
            const png = await page.screenshot({ clip: { x, y, width: 4, height: 4 } });
            const data = [];
            for (let at = 8; at < png.length; at += 12 + png.readUInt32BE(at))
                if (png.toString("latin1", at + 4, at + 8) === "IDAT")
                    data.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
            return [...inflateSync(Buffer.concat(data)).subarray(1, 4)]; // no filter changes the first pixel
        },
        /** Drops a file on the page. */
        async drop(name, bytes) {
            const dataTransfer = await page.evaluateHandle(
                ([fileName, values]) => {
                    const transfer = new DataTransfer();
                    transfer.items.add(new File([new Uint8Array(values)], fileName));
                    return transfer;
                },
                [name, [...Buffer.from(bytes)]],
            );
            await page.dispatchEvent("body", "drop", { dataTransfer });
        },
    };
    return ui;
}
