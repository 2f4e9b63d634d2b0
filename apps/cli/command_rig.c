/* sinew rig: a still model in, a rigged one and its rig file out. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/batch.h"

static const cli_flag flags[] = {
    {"--template", "auto|humanoid|quadruped|custom",
     "the skeleton (default: guessed); custom takes its bones from the rig file"},
    {"--faces", "+z|-z|+x|-x|+y|-y", "where the model looks (default: guessed)"},
    {"--up", "y|z", "the model's up axis (default: guessed)"},
    {"--fingers", "five|mitten|none", "people: 65, 41 or 25 bones (default: five)"},
    {"--spine", "N", "spine bones: 1 to 3 for people, up to 32 for animals (default: 3)"},
    {"--neck", "N", "animals: neck bones (default: 2)"},
    {"--tail", "N", "animals: tail bones, 0 for none (default: 4)"},
    {"--no-ears", NULL, "animals: no ear bones"},
    {"--no-jaw", NULL, "animals: no jaw bone"},
    {"--twist", "N", "twist bones in each upper and lower limb (default: 0)"},
    {"--prefix", "TEXT", "put before each bone's name, such as mixamorig:"},
    {"--exclude", "MESH", "keep this mesh out of the guess, and weigh it from the body; may be repeated"},
    {"--rig", "FILE", "the rig file to read and write (default: <model>.sinew)"},
    {"--fresh", NULL, "guess again, and keep the old rig file as a backup"},
    {"--preview", "FILE", "also draw the result: a .png sheet, or a .gif of it walking"},
    {"--skip-existing", NULL, "pass over a model whose output is there"},
    {0},
};

typedef struct request {
    sinew_template_settings settings;
    sinew_load_options load;
    sinew_project_options options;
} request;

/* Each setting's flag, and the one template that has it, or AUTO for both. */
static const struct {
    const char *flag;
    unsigned field;
    sinew_template kind;
} fields[] = {
    {"--fingers", SINEW_SETTING_FINGERS, SINEW_TEMPLATE_HUMANOID},
    {"--spine", SINEW_SETTING_SPINE, SINEW_TEMPLATE_AUTO},
    {"--neck", SINEW_SETTING_NECK, SINEW_TEMPLATE_QUADRUPED},
    {"--tail", SINEW_SETTING_TAIL, SINEW_TEMPLATE_QUADRUPED},
    {"--no-ears", SINEW_SETTING_EARS, SINEW_TEMPLATE_QUADRUPED},
    {"--no-jaw", SINEW_SETTING_JAW, SINEW_TEMPLATE_QUADRUPED},
    {"--twist", SINEW_SETTING_TWIST, SINEW_TEMPLATE_AUTO},
};

static const char *const kinds[] = {"auto", "humanoid", "quadruped", "custom"};

static void read_settings(cli *run, request *wish) {
    static const sinew_axis facings[] = {SINEW_AXIS_AUTO,    SINEW_AXIS_PLUS_Z, SINEW_AXIS_MINUS_Z, SINEW_AXIS_PLUS_X,
                                         SINEW_AXIS_MINUS_X, SINEW_AXIS_PLUS_Y, SINEW_AXIS_MINUS_Y};
    static const sinew_axis ups[] = {SINEW_AXIS_AUTO, SINEW_AXIS_PLUS_Y, SINEW_AXIS_PLUS_Z};
    sinew_template_settings *settings = &wish->settings;
    settings->kind = (sinew_template)cli_choice(run, "--template", SINEW_TEMPLATE_AUTO);
    settings->faces = facings[cli_choice(run, "--faces", -1) + 1];
    settings->up = ups[cli_choice(run, "--up", -1) + 1];
    settings->fingers = (sinew_fingers)cli_choice(run, "--fingers", (int)settings->fingers);
    settings->spine = cli_integer(run, "--spine", 1, settings->kind == SINEW_TEMPLATE_HUMANOID ? 3 : SINEW_MAX_CHAIN,
                                  settings->spine);
    settings->neck = cli_integer(run, "--neck", 1, SINEW_MAX_CHAIN, settings->neck);
    settings->tail = cli_integer(run, "--tail", 0, SINEW_MAX_CHAIN, settings->tail);
    settings->twist = cli_integer(run, "--twist", 0, SINEW_MAX_TWIST, settings->twist);
    settings->ears = !cli_has(run, "--no-ears");
    settings->jaw = !cli_has(run, "--no-jaw");
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        wish->options.given_settings |= cli_has(run, fields[i].flag) ? fields[i].field : 0;
    if (settings->up && (settings->faces == settings->up || settings->faces == settings->up + 1))
        cli_usage_error(run, "a model cannot face along its up axis: change --faces or --up");
}

/* Not in a batch, where one set of flags serves people and animals. */
static void warn_of_idle_flags(cli *run, sinew_project *project) {
    sinew_template kind = sinew_rig_template(sinew_project_rig(project))->kind;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (cli_has(run, fields[i].flag) &&
            (kind == SINEW_TEMPLATE_CUSTOM || (fields[i].kind && fields[i].kind != kind)))
            cli_warn(run, sinew_project_model_path(project), "flag-unused",
                     "%s does nothing for a %s skeleton. Choose another with --template, or change the bones in "
                     "`sinew edit`.",
                     fields[i].flag, kinds[kind]);
}

/* Adds the rig to the report, and says what to look at. Returns whether anything is doubtful. */
static bool describe(cli *run, sinew_project *project, json_object *report) {
    static const char *const axes[] = {"auto", "+x", "-x", "+y", "-y", "+z", "-z"};
    const sinew_rig *rig = sinew_project_rig(project);
    const sinew_template_settings *settings = sinew_rig_template(rig);
    const char *path = sinew_project_model_path(project), *names = "";
    int bones = sinew_skeleton_bone_count(sinew_rig_skeleton(rig));
    size_t vertices = sinew_weights_vertex_count(sinew_rig_weights(rig));
    json_object *markers = json_object_new_object(), *doubtful = json_object_new_array();
    for (int i = 0; i < sinew_marker_count(settings->kind); i++) {
        const sinew_marker *marker = &sinew_rig_markers(rig)[i];
        const char *name = sinew_marker_describe(settings->kind, i)->name;
        json_object_object_add(markers, name, cli_json_point(marker->position));
        if (marker->doubtful) {
            json_object_array_add(doubtful, cli_json_text(name));
            names = cli_format(run, "%s%s%s", names, names[0] ? ", " : "", name);
        }
    }
    json_object_object_add(report, "template", cli_json_text(kinds[settings->kind]));
    json_object_object_add(report, "faces", cli_json_text(axes[settings->faces]));
    json_object_object_add(report, "up", cli_json_text(axes[settings->up] + (axes[settings->up][0] == '+')));
    json_object_object_add(report, "bones", json_object_new_int(bones));
    json_object_object_add(report, "vertices", json_object_new_uint64(vertices));
    json_object_object_add(report, "confidence", cli_json_number(sinew_rig_confidence(rig)));
    json_object_object_add(report, "doubtful", doubtful);
    json_object_object_add(report, "markers", markers);
    cli_flush_warnings(run, path);
    const char *source =
        sinew_project_was_resumed(project) ? cli_format(run, ", from %s", sinew_project_rig_path(project)) : "";
    cli_say(run, "%s: %s facing %s, %d bones, %zu vertices%s", path, kinds[settings->kind], axes[settings->faces],
            bones, vertices, source);
    if (names[0])
        cli_warn(run, path, "doubtful-markers", "these markers may be off: %s. To check and drag them: sinew edit %s",
                 names, cli_shell_word(run, path));
    return names[0];
}

static int write_preview(cli *run, sinew_model *model, const char *input, json_object *report) {
    const char *path = cli_text(run, "--preview");
    sinew_preview_options options = sinew_preview_defaults();
    if (sinew_model_save_preview(run->context, model, &options, path) != SINEW_OK)
        return cli_fail(run, input);
    json_object_object_add(report, "preview", cli_json_text(path));
    cli_say(run, "Wrote %s", path);
    return CLI_DONE;
}

static int write_outputs(cli *run, sinew_project *project, const char *output, json_object *report) {
    const char *path = sinew_project_model_path(project);
    sinew_model *model;
    if (sinew_project_rigged_model(run->context, project, &model) != SINEW_OK)
        return cli_fail(run, path);
    bool doubtful = describe(run, project, report);
    int code = cli_write_model(run, model, path, output, report);
    if (code == CLI_DONE && cli_has(run, "--preview"))
        code = write_preview(run, model, path, report);
    sinew_model_destroy(model);
    if (code == CLI_DONE && (!cli_has(run, "-o") || cli_has(run, "--rig"))) {
        if (sinew_project_save(run->context, project) != SINEW_OK)
            return cli_fail(run, sinew_project_rig_path(project));
        json_object_object_add(report, "rig_file", cli_json_text(sinew_project_rig_path(project)));
        cli_say(run, "Wrote %s", sinew_project_rig_path(project));
    }
    return code == CLI_DONE && doubtful ? BATCH_DOUBTFUL : code;
}

static int skip(cli *run, const char *path, const char *output) {
    json_object *report = json_object_new_object();
    json_object_object_add(report, "output", cli_json_text(output));
    json_object_object_add(report, "skipped", json_object_new_boolean(true));
    cli_say(run, "%s is there already.", output);
    cli_finish(run, path, report);
    return BATCH_SKIPPED;
}

/* An item without a stem is a lone model, whose outputs -o and the project name. */
static int rig_one(cli *run, const batch_item *item, const void *data) {
    sinew_project_options options = ((const request *)data)->options;
    const char *output = item->stem ? cli_format(run, "%s%s", item->stem, cli_model_suffix(run, "_Rigged.glb"))
                                    : cli_output_path(run, item->model, "_Rigged.glb");
    if (cli_has(run, "--skip-existing") && access(output, F_OK) == 0)
        return skip(run, item->model, output);
    if (item->stem && !options.rig_path && !cli_has(run, "-o") &&
        strlen(item->stem) > strlen(item->model) - strlen(cli_path_ending(item->model)))
        options.rig_path = cli_format(run, "%s.sinew", item->stem);
    sinew_project *project;
    if (sinew_project_open(run->context, item->model, &options, &project) != SINEW_OK)
        return cli_fail(run, item->model);
    const char *still = sinew_project_model_path(project);
    if (strcmp(still, item->model) != 0) {
        cli_say(run, "%s was made from %s, so that is rigged again.", item->model, still);
        output = item->stem && cli_has(run, "-o") ? output
                 : cli_has(run, "-o")             ? cli_text(run, "-o")
                                                  : cli_output_path(run, still, "_Rigged.glb");
    }
    if (item->stem)
        cli_make_folders(output);
    json_object *report = json_object_new_object();
    int outcome = write_outputs(run, project, output, report);
    if (outcome != CLI_FAILED && !item->stem)
        warn_of_idle_flags(run, project);
    cli_end(run, item->model, report, outcome == CLI_FAILED ? CLI_FAILED : CLI_DONE);
    sinew_project_destroy(project);
    return outcome;
}

static int rig_many(cli *run, const request *wish) {
    batch_item *items;
    size_t count;
    int code = batch_list(run, &items, &count);
    const char *output = cli_output_file(run);
    if (code == CLI_DONE && count > 1 && (cli_has(run, "--rig") || cli_has(run, "--preview")))
        code = cli_usage_error(run, "--rig and --preview name one file, so they take one model");
    if (code == CLI_DONE && output && sinew_format_of_path(output, &(sinew_format){0}))
        code = cli_usage_error(run, "with a folder or several models, -o names a folder");
    if (code == CLI_DONE)
        code = batch_run(run, items, count, rig_one, wish);
    if (code == CLI_FAILED && run->operand_count == 2 && !cli_has(run, "-o") && access(run->operands[1], F_OK) != 0)
        cli_say(run, "If %s was meant as the output, put -o before it.", run->operands[1]);
    free(items);
    return code;
}

static int run_rig(cli *run) {
    request wish = {sinew_template_defaults(), cli_load_options(run), sinew_project_defaults()};
    read_settings(run, &wish);
    const char *preview = cli_text(run, "--preview");
    if (preview && !cli_path_ends_in(preview, ".png, .gif"))
        cli_usage_error(run, "--preview takes the name of a .png or .gif file, not \"%s\"", preview);
    const char *rig_file = cli_text(run, "--rig"), *output = cli_output_file(run);
    if (rig_file && output && cli_same_file(rig_file, output))
        cli_usage_error(run, "-o and --rig name the same file. Give the rig file a name of its own, ending in .sinew");
    if (run->misused)
        return CLI_USAGE;
    const char **excluded = cli_must(calloc((size_t)run->given_count + 1, sizeof *excluded));
    while ((excluded[wish.options.excluded_count] = cli_repeated(run, "--exclude", (int)wish.options.excluded_count)))
        wish.options.excluded_count++;
    wish.options.excluded = excluded;
    wish.options.settings = &wish.settings;
    wish.options.load = &wish.load;
    wish.options.rig_path = cli_text(run, "--rig");
    wish.options.prefix = cli_text(run, "--prefix");
    wish.options.fresh = cli_has(run, "--fresh");
    int code = batch_is_wanted(run) ? rig_many(run, &wish) : rig_one(run, &(batch_item){run->operands[0], NULL}, &wish);
    free(excluded);
    return code > CLI_USAGE ? CLI_DONE : code;
}

const cli_command cli_rig_command = {
    .name = "rig",
    .operands = "MODEL...",
    .least_operands = 1,
    .most_operands = -1,
    .summary = "Give a still model a skeleton and skin weights",
    .details =
        "It writes <model>_Rigged.glb and the rig file <model>.sinew beside the model, and picks that rig file up\n"
        "the next time. A flag overrules the rig file, and the rig file overrules a guess. A folder stands for the\n"
        "models in and below it.\n\n"
        "  sinew rig knight.glb\n"
        "  sinew rig wolf.fbx --tail 6 --preview wolf.png\n"
        "  sinew rig models/ -o out/ --skip-existing",
    .output = "the rigged model, or a folder for several; a rig file is then written only with --rig",
    .writes_model = true,
    .flags = flags,
    .run = run_rig,
};
