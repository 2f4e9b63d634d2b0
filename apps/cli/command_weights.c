/* sinew weights: new weights for a skeleton that exists. */
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

/* Users may leave out a prefix such as "mixamorig:", and need not mind the letter case. */
static int find_bone(const sinew_skeleton *skeleton, const char *name) {
    int found = sinew_skeleton_find(skeleton, name);
    for (int i = 0; found < 0 && i < sinew_skeleton_bone_count(skeleton); i++) {
        const char *whole = sinew_skeleton_bone(skeleton, i)->name, *colon = strrchr(whole, ':');
        found = strcasecmp(whole, name) == 0 || (colon && strcasecmp(colon + 1, name) == 0) ? i : -1;
    }
    return found;
}

static int no_such_bone(cli *run, const sinew_skeleton *skeleton, const char *name) {
    enum { MOST_SHOWN = 80 };
    const char *names = "";
    for (int i = 0, shown = 0; i < sinew_skeleton_bone_count(skeleton) && shown <= MOST_SHOWN; i++) {
        const sinew_bone *bone = sinew_skeleton_bone(skeleton, i);
        if (bone->deforms)
            names = cli_format(run, "%s%s%s", names, *names ? ", " : "", shown++ < MOST_SHOWN ? bone->name : "...");
    }
    return cli_fail_with(run, run->operands[0], "it has no bone called \"%s\". Choose from: %s", name, names);
}

/* `bones` has room for each of the skeleton's. */
static int read_bones(cli *run, const sinew_skeleton *skeleton, int *bones, size_t *count) {
    const char *list;
    for (int given = 0; (list = cli_repeated(run, "--bones", given)); given++) {
        bool is_one_name = find_bone(skeleton, list) >= 0;
        for (size_t length = 0;; list += length + 1) {
            length = is_one_name ? strlen(list) : strcspn(list, ",");
            size_t spaces = is_one_name ? 0 : strspn(list, " "), place = 0;
            const char *name = cli_format(run, "%.*s", (int)(length - spaces), list + spaces);
            int bone = find_bone(skeleton, name);
            if (bone < 0)
                return no_such_bone(run, skeleton, name);
            while (place < *count && bones[place] != bone)
                place++;
            bones[place] = bone;
            *count += place == *count;
            if (!list[length])
                break;
        }
    }
    return CLI_DONE;
}

static const struct {
    const char *flag;
    sinew_treatment_kind kind;
} treatment_flags[] = {{"--skin", SINEW_TREAT_SKIN},
                       {"--rigid", SINEW_TREAT_RIGID},
                       {"--cloth", SINEW_TREAT_CLOTH},
                       {"--exclude", SINEW_TREAT_FOLLOWER}};

enum { TREATMENT_FLAGS = sizeof treatment_flags / sizeof *treatment_flags };

/* `treatments` has room for each flag that was given. */
static int read_treatments(cli *run, const sinew_skeleton *skeleton, sinew_mesh_treatment *treatments, size_t *count) {
    for (int i = 0; i < TREATMENT_FLAGS; i++) {
        const char *text;
        for (int given = 0; (text = cli_repeated(run, treatment_flags[i].flag, given)); given++) {
            const char *equals = treatment_flags[i].kind == SINEW_TREAT_RIGID ? strrchr(text, '=') : NULL;
            int bone = equals ? find_bone(skeleton, equals + 1) : -1;
            if (equals && bone < 0)
                return no_such_bone(run, skeleton, equals + 1);
            const char *mesh = equals ? cli_format(run, "%.*s", (int)(equals - text), text) : text;
            treatments[(*count)++] = (sinew_mesh_treatment){mesh, {treatment_flags[i].kind, bone}};
        }
    }
    return CLI_DONE;
}

static int weigh(cli *run, sinew_model *model, sinew_weigh_options options) {
    const sinew_skeleton *skeleton = sinew_model_skeleton(model);
    int *bones = cli_must(calloc(skeleton ? (size_t)sinew_skeleton_bone_count(skeleton) + 1 : 1, sizeof *bones));
    sinew_mesh_treatment *treatments = cli_must(calloc((size_t)run->given_count + 1, sizeof *treatments));
    options.bones = bones;
    options.treatments = treatments;
    int code = skeleton ? read_bones(run, skeleton, bones, &options.bone_count) : CLI_DONE;
    if (skeleton && code == CLI_DONE)
        code = read_treatments(run, skeleton, treatments, &options.treatment_count);
    if (code == CLI_DONE && sinew_model_weigh(run->context, model, &options) != SINEW_OK)
        code = cli_fail(run, run->operands[0]);
    free(bones);
    free(treatments);
    return code;
}

static int bind_to_body(cli *run, sinew_model *garment, int influences) {
    const char *path = cli_text(run, "--from");
    sinew_model *body;
    cli_flush_warnings(run, run->operands[0]);
    if (cli_load_model(run, path, &body) != CLI_DONE)
        return CLI_FAILED;
    cli_flush_warnings(run, path);
    sinew_transfer_options options = sinew_transfer_defaults();
    options.influences = influences;
    int code = sinew_model_bind_to(run->context, garment, body, &options) == SINEW_OK
                   ? CLI_DONE
                   : cli_fail(run, sinew_model_describe(body)->joint_count ? run->operands[0] : path);
    sinew_model_destroy(body);
    return code;
}

static int check_flags(cli *run, sinew_weigh_method method) {
    bool transfers = cli_has(run, "--from");
    if (transfers && (cli_has(run, "--method") || cli_has(run, "--bones")))
        return cli_usage_error(run, "--from copies all its weights from the body. Leave out --method and --bones.");
    for (int i = 0; i < TREATMENT_FLAGS; i++)
        if (cli_has(run, treatment_flags[i].flag) && (transfers || method != SINEW_WEIGH_HEAT))
            return cli_usage_error(run, "%s is for bone heat. Leave out --from and --method.", treatment_flags[i].flag);
    return run->misused ? CLI_USAGE : CLI_DONE;
}

static int run_weights(cli *run) {
    const char *input = run->operands[0];
    sinew_weigh_options options = sinew_weigh_defaults();
    options.method = (sinew_weigh_method)cli_choice(run, "--method", SINEW_WEIGH_HEAT);
    options.influences = cli_integer(run, "--influences", 1, SINEW_MAX_INFLUENCES, options.influences);
    if (check_flags(run, options.method) != CLI_DONE)
        return CLI_USAGE;
    sinew_model *model;
    if (cli_load_model(run, input, &model) != CLI_DONE)
        return CLI_FAILED;
    bool transfers = cli_has(run, "--from");
    int code = transfers ? bind_to_body(run, model, options.influences) : weigh(run, model, options);
    json_object *report = json_object_new_object();
    const char *method = transfers ? "transfer" : options.method == SINEW_WEIGH_HEAT ? "heat" : "envelope";
    json_object_object_add(report, "method", cli_json_text(method));
    json_object_object_add(report, "vertices", json_object_new_uint64(sinew_model_mesh(model).vertex_count));
    json_object_object_add(report, "bones", json_object_new_uint64(sinew_model_describe(model)->joint_count));
    if (code == CLI_DONE)
        code = cli_write_model(run, model, input, cli_output_path(run, input, "_Weighted.glb"), report);
    sinew_model_destroy(model);
    return cli_end(run, input, report, code);
}

const cli_command cli_weights_command = {
    .name = "weights",
    .operands = "MODEL",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Make new weights for a model's own skeleton, or bind a garment to a body",
    .details =
        "Every vertex gets weights, whatever state the mesh is in. The model's nodes and clips stay as they are.\n"
        "Each loose piece is guessed to be skin, rigid or cloth; the flags overrule that, and may be repeated.\n\n"
        "  sinew weights knight.glb\n"
        "  sinew weights knight.glb --bones LeftArm,LeftForeArm\n"
        "  sinew weights shirt.fbx --from body.glb",
    .output = "the model to write (default: <model>_Weighted.glb)",
    .writes_model = true,
    .flags = (const cli_flag[]){{"--method", "heat|envelope", "how to weigh (default: heat)"},
                                {"--bones", "A,B", "weigh only these bones again; the others keep their proportions"},
                                {"--from", "RIGGED", "take this body's skeleton, and copy weights from its skin"},
                                {"--influences", "N", "the most bones on one vertex, 1 to 8 (default: 4)"},
                                {"--skin", "MESH", "this mesh bends with the bones inside it"},
                                {"--rigid", "MESH[=BONE]", "each piece of this mesh stays wholly on one bone"},
                                {"--cloth", "MESH", "this mesh hangs from the body, and the arms do not drag it"},
                                {"--exclude", "MESH", "this mesh takes its weights from the rest of the body"},
                                {0}},
    .run = run_weights,
};
