// The export's presets and options, in a sheet that drops from the top bar.
import type { Editor } from "../editor";
import type { ExportOptions } from "../protocol";
import {
    type Binding,
    button,
    type Choices,
    optionalNumber,
    section,
    select,
    stack,
    textField,
    toggle,
} from "../ui/controls";
import { element, liveText, setAttributes, shownIf, watch } from "../ui/dom";

type Keys<Value> = {
    [Key in keyof ExportOptions]: ExportOptions[Key] extends Value ? Key : never;
}[keyof ExportOptions];

const ENGINES: Choices<string> = Object.entries({
    none: "Any",
    godot: "Godot",
    unity: "Unity",
    unreal: "Unreal",
    three: "three.js",
    vrm: "VRM avatar",
});
export const FORMATS: Choices<string> = Object.entries({
    glb: "glTF, binary (.glb)",
    gltf: "glTF, text (.gltf)",
    fbx: "FBX (.fbx)",
    vrm: "VRM 1.0 (.vrm)",
    bvh: "Last ticked clip (.bvh)",
});
const STANCES = { keep: "As modelled", t: "T-pose", a: "A-pose" };
const NAMES = { keep: "As they are", mixamo: "Mixamo", unreal: "Unreal", unity: "Unity", godot: "Godot" };
/** Each also has a first choice, which keeps what a VRM source says, or else is the strictest. */
const TERMS = [
    ["users", "Wearers", { onlyAuthor: "The author", onlySeparatelyLicensedPerson: "Licensees", everyone: "Everyone" }],
    ["commercial", "Profit", { personalNonProfit: "Nobody", personalProfit: "Persons", corporation: "Companies too" }],
    [
        "modification",
        "Changes",
        { prohibited: "Forbidden", allowModification: "Allowed", allowModificationRedistribution: "May be shared" },
    ],
    ["credit", "Credit", { required: "Required", unnecessary: "Not needed" }],
] as const;
const MOST_LEVELS = 8;

/** What a preset does beyond the options that are shown. */
function extras({ twist, ikBones, centimetres, loopSuffix }: ExportOptions): string {
    const all = [
        twist > 0 && "twist bones",
        ikBones && "ik_ bones",
        centimetres && "centimetres",
        loopSuffix && `“${loopSuffix}” after the names of looping clips`,
    ].filter(Boolean);
    return all.length > 0 ? `Also: ${all.join(", ")}.` : "";
}

function isChanged({ engine, stance, names, height, triangles, lods, ground, forward, root }: ExportOptions): boolean {
    const any = height || triangles || lods || ground || forward || root;
    return Boolean(any) || engine !== "none" || stance !== "keep" || names !== "keep";
}

function sheet(editor: Editor): HTMLElement {
    const options = () => editor.state.export;
    const bind = <Value>(key: Keys<Value>, fallback: Value): Binding<Value> => ({
        get: () => (options()?.[key] as Value | undefined) ?? fallback,
        set: (value) => void editor.send("set_export", { [key]: value }),
    });
    const text = (key: Keys<string>) => bind<string>(key, "");
    const number = (key: Keys<number>) => bind<number>(key, 0);
    const flag = (key: Keys<boolean>) => bind<boolean>(key, false);
    const also = () => (editor.state.export ? extras(editor.state.export) : "");
    const staysPut = () => options()?.root && editor.state.inPlace;
    const people = stack(
        select("Rest pose", Object.entries(STANCES), text("stance")),
        select("Bone names", Object.entries(NAMES), text("names")),
    );
    const terms = section(
        "Avatar's terms",
        textField("Title", text("title")),
        textField("Author", text("author")),
        textField("Copyright", text("copyright")),
        textField("Licence URL", text("licence")),
        ...TERMS.map(([key, label, words]) => select(label, Object.entries({ "": "Default", ...words }), text(key))),
        toggle("May be passed on", flag("redistribution")),
    );
    return element(
        "div",
        { class: "popover", popover: "auto", role: "group", "aria-label": "Export settings" },
        section(
            "Export for",
            select("Engine", ENGINES, text("engine")),
            select("Format", FORMATS, text("format")),
            shownIf(() => editor.state.settings?.template !== "quadruped", people),
            shownIf(also, liveText(also)),
        ),
        section(
            "Size and place",
            optionalNumber("Height, m", number("height"), { min: 0, max: 1e5 }, "As it is"),
            toggle("Stand on the floor", flag("ground"), "Feet at height 0, over the origin"),
            toggle("Y up, facing +Z", flag("forward")),
            toggle("Root motion", flag("root"), "Adds a top bone on the floor, which carries the clips' travel"),
            shownIf(
                staysPut,
                liveText(() => "Turn off In Place on the Pose tab, or the clips will not travel."),
            ),
        ),
        section(
            "Detail",
            optionalNumber("Triangles", number("triangles"), { min: 0, max: 2e9, step: 1 }, "All"),
            optionalNumber("LOD levels", number("lods"), { min: 0, max: MOST_LEVELS, step: 1 }, "None"),
        ),
        shownIf(() => options()?.format === "vrm", terms),
    );
}

/** The button, and the sheet that it opens. */
export function exportOptions(editor: Editor): HTMLElement[] {
    const opened = sheet(editor);
    const opener = button("Export Options", () => {}, { icon: "settings" });
    opener.popoverTargetElement = opened;
    watch(() => setAttributes(opener, { "data-changed": editor.state.export && isChanged(editor.state.export) }));
    return [opener, opened];
}
