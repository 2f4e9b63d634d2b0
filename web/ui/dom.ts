// Makes elements. Text only ever enters the page as text nodes and attribute values, never as markup.

export type Attributes = Record<string, string | number | boolean | undefined>;
export type Child = Node | string | undefined;

/** `false` and `undefined` remove an attribute. One that already has its value is not touched. */
export function setAttributes(target: Element, attributes: Attributes): void {
    for (const [name, value] of Object.entries(attributes)) {
        const text = value === true ? "" : String(value);
        if (value === false || value === undefined) target.removeAttribute(name);
        else if (target.getAttribute(name) !== text) target.setAttribute(name, text);
    }
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag,
    attributes: Attributes = {},
    ...children: Child[]
): HTMLElementTagNameMap[Tag] {
    const made = document.createElement(tag);
    setAttributes(made, attributes);
    made.append(...children.filter((child) => child !== undefined));
    return made;
}

export function svgElement(tag: string, attributes: Attributes = {}, ...children: Node[]): SVGElement {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    setAttributes(made, attributes);
    made.append(...children);
    return made;
}

export function setText(target: Node, text: string): void {
    if (target.textContent !== text) target.textContent = text;
}

const ICONS = {
    logo: "M5 17 9 8l7-4M5 17m-2 0a2 2 0 1 0 4 0a2 2 0 1 0-4 0M9 8m-2 0a2 2 0 1 0 4 0a2 2 0 1 0-4 0M6.5 15.5Q14 14 16 4",
    undo: "M7 4 3 8l4 4M3 8h9a4 4 0 0 1 0 8H9",
    redo: "m13 4 4 4-4 4M17 8H8a4 4 0 0 0 0 8h3",
    settings: "M3 6h8m4 0h2M3 14h2m4 0h8M13 4v4M7 12v4",
    close: "m5 5 10 10M15 5 5 15",
    play: "M6 4v12l10-6z",
    pause: "M7 4v12M13 4v12",
    upload: "M10 13V3M6 7l4-4 4 4M3 13v4h14v-4",
    person: "M10 4m-2 0a2 2 0 1 0 4 0a2 2 0 1 0-4 0M3 8h14M10 6v6l-3 6M10 12l3 6",
    animal: "M2 6l3 3h8l2-4 3 2M5 9l-1 7M5 9l2 7M13 9l-1 7M13 9l2 7",
} as const;

export type IconName = keyof typeof ICONS;

export function icon(name: IconName): SVGElement {
    const path = svgElement("path", { d: ICONS[name] });
    return svgElement("svg", { class: "icon", viewBox: "0 0 20 20", "aria-hidden": "true" }, path);
}

const watchers: (() => void)[] = [];

/** Runs `update` at every refresh, which is how controls follow the state. */
export function watch(update: () => void): void {
    watchers.push(update);
}

export function refresh(): void {
    for (const update of watchers) update();
}

/** Like `watch`, for costly updates: runs only when what `inputs` gives has changed. */
export function watchChange(inputs: () => unknown, update: () => void): void {
    let seen: string | undefined;
    watch(() => {
        const now = JSON.stringify([inputs()]);
        if (now === seen) return;
        seen = now;
        update();
    });
}

export function shownIf<Shown extends HTMLElement>(condition: () => unknown, shown: Shown): Shown {
    watch(() => setAttributes(shown, { hidden: !condition() }));
    return shown;
}

export function liveText(text: () => string, className = "note"): HTMLElement {
    const made = element("p", { class: className });
    watch(() => setText(made, text()));
    return made;
}
