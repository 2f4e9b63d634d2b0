// The tree of all bones, which the Bones, Weights and Pose tabs share.
import type { Editor } from "../editor";
import { type Bone, NO_BONE } from "../protocol";
import { element, setAttributes, shownIf, watchChange } from "../ui/dom";
import { flyToBone } from "./skeleton";
import { boneColour } from "./tints";

/** The deepest bone is indented by at most this much of the list's width. */
const MOST_INDENT_PERCENT = 40;
const INDENT_PIXELS = 11;

interface Row {
    bone: Bone;
    depth: number;
    isParent: boolean;
}

/** Each bone comes straight before those below it. */
function inTreeOrder(bones: Bone[], skipBelow: Set<number>): Row[] {
    const children = new Map<number, Bone[]>();
    for (const bone of bones) children.set(bone.parent, [...(children.get(bone.parent) ?? []), bone]);
    const below = (parent: number, depth: number): Row[] =>
        (children.get(parent) ?? []).flatMap((bone) => [
            { bone, depth, isParent: children.has(bone.id) },
            ...(skipBelow.has(bone.id) ? [] : below(bone.id, depth + 1)),
        ]);
    return below(NO_BONE, 0);
}

class BoneTree {
    readonly tree = element("div", {
        role: "tree",
        "aria-label": "Skeleton",
        "aria-multiselectable": "true",
        tabindex: 0,
    });
    readonly search = element("input", { type: "search", placeholder: "Find…", "aria-label": "Find a bone" });
    private readonly folded = new Set<number>();
    private rows: Row[] = [];

    constructor(private readonly editor: Editor) {
        const shape = () => editor.bones.map(({ id, name, parent, deforms }) => [id, name, parent, deforms]);
        // Fingers would fill the list, so hands start folded.
        const hands = () =>
            editor.bones
                .filter(({ finger, parent }) => finger && !editor.bone(parent)?.finger)
                .map(({ parent }) => parent);
        watchChange(hands, () => {
            for (const id of hands()) this.folded.add(id);
        });
        watchChange(
            () => editor.picked?.id,
            () => this.unfoldAbove(editor.picked),
        );
        watchChange(
            () => [shape(), this.search.value, [...this.folded]],
            () => this.rebuild(),
        );
        watchChange(
            () => [editor.selection, editor.view?.name],
            () => queueMicrotask(() => this.showSelection()),
        );
        this.search.addEventListener("input", () => editor.changed());
        this.tree.addEventListener("keydown", (event) => this.pressKey(event));
    }

    private unfoldAbove(bone?: Bone): void {
        for (let above = bone; above; above = this.editor.bone(above.parent)) this.folded.delete(above.parent);
    }

    private rebuild(): void {
        const wanted = this.search.value.trim().toLowerCase();
        this.rows = wanted
            ? this.editor.bones
                  .filter(({ name }) => name.toLowerCase().includes(wanted))
                  .map((bone) => ({ bone, depth: 0, isParent: false }))
            : inTreeOrder(this.editor.bones, this.folded);
        const deepest = Math.max(1, ...this.rows.map(({ depth }) => depth));
        this.tree.replaceChildren(...this.rows.map((row) => this.item(row, deepest)));
        this.showSelection();
    }

    private item({ bone, depth, isParent }: Row, deepest: number): HTMLElement {
        const twisty = element("i", { class: "twisty" });
        const swatch = element("i", { class: "swatch" });
        if (bone.deforms) swatch.style.background = `rgb(${boneColour(bone.index).join(" ")})`;
        const attributes = {
            role: "treeitem",
            id: `bone-${bone.id}`,
            class: bone.deforms ? undefined : "idle",
            "aria-label": bone.name,
            "aria-level": depth + 1,
            "aria-expanded": isParent && String(!this.folded.has(bone.id)),
        };
        const item = element(
            "div",
            attributes,
            twisty,
            swatch,
            element("span", { title: bone.name }, this.editor.label(bone)),
        );
        item.style.paddingLeft = `min(${depth * INDENT_PIXELS}px, ${(MOST_INDENT_PERCENT * depth) / deepest}%)`;
        item.addEventListener("click", (event) => {
            if (event.target === twisty && isParent) this.fold(bone.id, !this.folded.has(bone.id));
            else this.select(bone.id, event);
        });
        item.addEventListener(
            "dblclick",
            (event) => event.target !== twisty && flyToBone(this.editor, this.editor.bone(bone.id) ?? bone),
        );
        return item;
    }

    private fold(id: number, folded: boolean): void {
        if (folded) this.folded.add(id);
        else this.folded.delete(id);
        this.editor.changed();
    }

    private placeOf(id?: number): number {
        return this.rows.findIndex(({ bone }) => bone.id === id);
    }

    private select(id: number, { ctrlKey, metaKey, shiftKey }: MouseEvent | KeyboardEvent): void {
        const { editor } = this;
        const others = editor.selection.filter((other) => other !== id);
        const [from, to] = [this.placeOf(editor.picked?.id), this.placeOf(id)];
        if (shiftKey && from >= 0) {
            const between = this.rows.slice(Math.min(from, to), Math.max(from, to) + 1).map(({ bone }) => bone.id);
            editor.pick(...new Set([...others, ...between.filter((other) => other !== id), id]));
        } else if (ctrlKey || metaKey) editor.pick(...others, ...(editor.selection.includes(id) ? [] : [id]));
        else editor.pick(id);
    }

    private pressKey(event: KeyboardEvent): void {
        const at = this.placeOf(this.editor.picked?.id);
        const next = this.rows[at + (event.key === "ArrowDown" ? 1 : -1)];
        if (!event.key.startsWith("Arrow")) return;
        event.preventDefault();
        if (event.key === "ArrowDown" || event.key === "ArrowUp") {
            if (next) this.select(next.bone.id, event);
        } else if (this.rows[at]?.isParent) this.fold(this.rows[at].bone.id, event.key === "ArrowLeft");
    }

    private showSelection(): void {
        const { selection, picked } = this.editor;
        for (const [at, { bone }] of this.rows.entries())
            setAttributes(this.tree.children[at], { "aria-selected": String(selection.includes(bone.id)) });
        setAttributes(this.tree, { "aria-activedescendant": picked && `bone-${picked.id}` });
        this.tree.children[this.placeOf(picked?.id)]?.scrollIntoView({ block: "nearest" });
    }
}

export function boneTree(editor: Editor): HTMLElement {
    const { search, tree } = new BoneTree(editor);
    const empty = shownIf(() => editor.bones.length === 0, element("p", { class: "note" }, "No bones yet."));
    const root = element("div", { class: "bone-list" }, search, empty, tree);
    watchChange(
        () => editor.view?.look?.(),
        () => root.classList.toggle("coloured", editor.view?.look?.() === "colours"),
    );
    return root;
}
