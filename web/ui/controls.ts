// The panels' controls. Each reads its value at every refresh, so undo and reloads need no code of their own.
import { type Child, element, type IconName, icon, refresh, setAttributes, setText, watch, watchChange } from "./dom";

/** What controls need of the editor, which fills it in. */
export const hooks = {
    /** Whether the server has answered everything. Until then a control keeps what the user put in it. */
    settled: () => true,
    redraw() {},
};

export interface Binding<Value> {
    get(): Value;
    set(value: Value): void;
}

/** Binds a setting that only the page keeps. */
export function own<Owner, Key extends keyof Owner>(owner: Owner, key: Key): Binding<Owner[Key]> {
    return {
        get: () => owner[key],
        set(value) {
            owner[key] = value;
            refresh();
            hooks.redraw();
        },
    };
}

export interface ButtonOptions {
    kind?: "primary" | "danger" | "quiet" | "link";
    tip?: string;
    /** Shown in place of the label, which stays the button's name. */
    icon?: IconName;
    enabled?: () => unknown;
    pressed?: () => boolean;
}

export function button(label: string, act: () => void, options: ButtonOptions = {}): HTMLButtonElement {
    const { kind, tip, enabled, pressed } = options;
    const made = element(
        "button",
        { type: "button", class: kind, title: tip },
        options.icon ? icon(options.icon) : label,
    );
    if (options.icon) setAttributes(made, { "aria-label": label, title: tip ?? label, class: "quiet square" });
    made.addEventListener("click", act);
    if (enabled) watch(() => setAttributes(made, { disabled: !enabled() }));
    if (pressed) watch(() => setAttributes(made, { "aria-pressed": String(pressed()) }));
    return made;
}

export function section(title: string, ...children: Child[]): HTMLElement {
    return element("section", {}, element("h2", {}, title), ...children);
}

export function folded(title: string, ...children: Child[]): HTMLDetailsElement {
    const made = element("details", {}, element("summary", {}, title), element("div", { class: "stack" }, ...children));
    made.addEventListener("toggle", refresh);
    return made;
}

export const row = (...children: Child[]) => element("div", { class: "row" }, ...children);
export const stack = (...children: Child[]) => element("div", { class: "stack" }, ...children);
export const note = (text: string) => element("p", { class: "note" }, text);

let fieldCount = 0;

function field(label: string, input: HTMLElement, ...more: Child[]): HTMLElement {
    input.id = `field-${++fieldCount}`;
    return element("div", { class: "field" }, element("label", { for: input.id }, label), input, ...more);
}

export function toggle(label: string, value: Binding<boolean>, tip?: string): HTMLElement {
    const input = element("input", { type: "checkbox" });
    input.addEventListener("change", () => value.set(input.checked));
    watchSettled(input, () => {
        input.checked = value.get();
    });
    return element("label", { class: "toggle", title: tip }, input, label);
}

function watchSettled(input: HTMLElement, show: () => void): void {
    let entered = false;
    const enter = () => {
        entered = true;
    };
    for (const event of ["input", "change"]) input.addEventListener(event, enter, { capture: true });
    watch(() => {
        entered &&= !hooks.settled();
        if (!entered) show();
    });
}

export type Choices<Value extends string> = readonly (readonly [value: Value, label: string])[];

export function select<Value extends string>(
    label: string,
    choices: Choices<Value> | (() => Choices<Value>),
    value: Binding<Value>,
): HTMLElement {
    const input = element("select");
    const current = typeof choices === "function" ? choices : () => choices;
    watchChange(current, () =>
        input.replaceChildren(...current().map(([name, text]) => element("option", { value: name }, text))),
    );
    input.addEventListener("change", () => value.set(input.value as Value));
    watchSettled(input, () => {
        if (input.value !== value.get()) input.value = value.get();
    });
    return field(label, input);
}

export function segmented<Value extends string>(label: string, choices: Choices<Value>, value: Binding<Value>) {
    const buttons = choices.map(([name, text]) =>
        button(text, () => value.set(name), { pressed: () => value.get() === name }),
    );
    return element("div", { class: "segmented", role: "group", "aria-label": label }, ...buttons);
}

/** A box that hands over its text on Enter or on leaving, and is not overwritten while somebody types in it. */
function typedInput(input: HTMLInputElement, value: Binding<string>): HTMLInputElement {
    const typing = () => input.hasAttribute("data-typing");
    const finish = () => {
        if (!typing()) return;
        input.removeAttribute("data-typing");
        value.set(input.value);
        refresh();
    };
    input.addEventListener("input", () => input.setAttribute("data-typing", ""));
    input.addEventListener("change", finish);
    input.addEventListener("blur", finish);
    input.addEventListener("keydown", (event) => {
        if (event.key === "Escape") input.removeAttribute("data-typing");
        if (event.key === "Enter" || event.key === "Escape") input.blur();
        if (event.key === "Escape") refresh();
    });
    watchSettled(input, () => {
        if (!typing() && input.value !== value.get()) input.value = value.get();
    });
    return input;
}

export function textInput(label: string, value: Binding<string>): HTMLInputElement {
    return typedInput(element("input", { type: "text", "aria-label": label, spellcheck: "false" }), value);
}

export const textField = (label: string, value: Binding<string>) => field(label, textInput(label, value));

export interface Range {
    min: number;
    max: number;
    step?: number;
}

/** Four digits that matter, so that models in metres and in millimetres both read well. */
const shortNumber = (value: number) => String(Math.abs(value) >= 1e4 ? Math.round(value) : +value.toPrecision(4));

/** Drops the digits that do not matter beside the largest of several numbers. */
function alongside(value: number, all: number[]): number {
    const unit = 10 ** Math.ceil(Math.log10(Math.max(...all.map(Math.abs)) || 1) - 4);
    return Math.round(value / unit) * unit;
}

function numberInput(label: string, value: Binding<number>, range?: Range, placeholder?: string): HTMLInputElement {
    const input = element("input", { type: "number", "aria-label": label, step: "any", placeholder, ...range });
    return typedInput(input, {
        get: () => (placeholder && !value.get() ? "" : shortNumber(Math.abs(value.get()) < 1e-6 ? 0 : value.get())),
        set(text) {
            const typed = placeholder && !text ? 0 : input.valueAsNumber;
            const number = range?.step === 1 ? Math.round(typed) : typed;
            if (Number.isFinite(number)) value.set(range ? Math.min(range.max, Math.max(range.min, number)) : number);
        },
    });
}

export function numberField(label: string, value: Binding<number>, range?: Range): HTMLElement {
    return field(label, numberInput(label, value, range));
}

/** A box that stands empty for 0, and then shows what that means. */
export function optionalNumber(label: string, value: Binding<number>, range: Range, placeholder: string): HTMLElement {
    return field(label, numberInput(label, value, range, placeholder));
}

/** One box for each axis, named "LABEL X" and so on. */
export function vectorField<Value extends number[]>(label: string, value: Binding<Value>, axes = "XYZ"): HTMLElement {
    // The second of two quick entries must build on the first, which the server may not have answered yet.
    let entered: Value | undefined;
    watch(() => {
        if (hooks.settled()) entered = undefined;
    });
    const boxes = [...axes].map((axis, index) => {
        const input = numberInput(`${label} ${axis}`, {
            get: () => alongside(value.get()[index], value.get()),
            set(number) {
                entered = (entered ?? value.get()).map((old, at) => (at === index ? number : old)) as Value;
                value.set(entered);
            },
        });
        return element("span", { class: `axis ${axis.toLowerCase()}` }, input);
    });
    return element("div", { class: "field" }, element("span", {}, label), row(...boxes));
}

export const percent = (value: number) => `${Math.round(100 * value)}%`;

export function slider(label: string, value: Binding<number>, range: Range, format = percent): HTMLElement {
    const input = element("input", { type: "range", step: 0.01, ...range });
    const shown = element("span", { class: "reading", "aria-hidden": "true" });
    input.addEventListener("input", () => value.set(input.valueAsNumber));
    watchSettled(input, () => {
        input.value = String(value.get());
    });
    watch(() => setText(shown, format(input.valueAsNumber)));
    return field(label, input, shown);
}
