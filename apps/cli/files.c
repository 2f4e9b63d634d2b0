/* Models in and out, the same way for every command. */
#include <limits.h>
#include <string.h>

#include "cli/cli.h"

const cli_flag cli_export_flags[] = {
    {"--for", "godot|unity|unreal|three|vrm", "that engine's format, bone names, root bone, units and rest pose"},
    {"--height", "METRES", "scale it to this height"},
    {"--ground", NULL, "stand it on the floor, over the origin"},
    {"--forward", NULL, "turn it to Y up, facing +Z"},
    {"--root", NULL, "add a top bone on the floor, which carries the clips' travel and turning"},
    {"--triangles", "N", "reduce it to at most N triangles"},
    {"--lods", "N", "write N levels of detail, _LOD0 and so on, each with half the triangles"},
    {"--rest", "keep|t|a", "people: rest in a T-pose or an A-pose"},
    {"--names", "keep|mixamo|unreal|unity|godot", "people: whose bone names to use"},
    {"--bvh-clip", "NAME", ".bvh: the clip to write (default: the last)"},
    {"--vrm-title", "TEXT", ".vrm: the avatar's name"},
    {"--vrm-author", "TEXT", ".vrm: who made it"},
    {"--vrm-copyright", "TEXT", ".vrm: its copyright notice"},
    {"--vrm-licence", "URL", ".vrm: further terms"},
    {"--vrm-users", "author|licensed|everyone", ".vrm: who may wear it (default: author)"},
    {"--vrm-commercial", "no|personal|corporate", ".vrm: who may profit from it (default: no)"},
    {"--vrm-modify", "no|yes|share", ".vrm: whether it may be changed, and shared so (default: no)"},
    {"--vrm-credit", "required|unnecessary", ".vrm: whether users must give credit (default: required)"},
    {"--vrm-redistribute", NULL, ".vrm: it may be passed on"},
    {"--vrm-allow", "violent|sexual|political|antisocial", ".vrm: a use that it allows; may be repeated"},
    {0},
};

sinew_load_options cli_load_options(const cli *run) {
    sinew_load_options options = sinew_load_defaults();
    options.allow_outside_files = cli_has(run, "--allow-outside-files");
    return options;
}

int cli_load_model(cli *run, const char *path, sinew_model **model) {
    sinew_load_options options = cli_load_options(run);
    return sinew_model_load(run->context, path, &options, model) == SINEW_OK ? CLI_DONE : cli_fail(run, path);
}

static const char *chosen_word(cli *run, const char *flag, const char *const *words) {
    int choice = cli_choice(run, flag, -1);
    return choice < 0 ? NULL : words[choice];
}

static bool allows(const cli *run, const char *use) {
    const char *given;
    for (int i = 0; (given = cli_repeated(run, "--vrm-allow", i)); i++)
        if (strcasecmp(given, use) == 0)
            return true;
    return false;
}

static sinew_vrm_terms read_terms(cli *run) {
    static const char *const users[] = {"onlyAuthor", "onlySeparatelyLicensedPerson", "everyone"};
    static const char *const commercial[] = {"personalNonProfit", "personalProfit", "corporation"};
    static const char *const modification[] = {"prohibited", "allowModification", "allowModificationRedistribution"};
    static const char *const credit[] = {"required", "unnecessary"};
    return (sinew_vrm_terms){.size = sizeof(sinew_vrm_terms),
                             .title = cli_text(run, "--vrm-title"),
                             .author = cli_text(run, "--vrm-author"),
                             .copyright = cli_text(run, "--vrm-copyright"),
                             .licence_url = cli_text(run, "--vrm-licence"),
                             .avatar_users = chosen_word(run, "--vrm-users", users),
                             .commercial = chosen_word(run, "--vrm-commercial", commercial),
                             .modification = chosen_word(run, "--vrm-modify", modification),
                             .credit = chosen_word(run, "--vrm-credit", credit),
                             .redistribution = cli_has(run, "--vrm-redistribute"),
                             .violent = allows(run, "violent"),
                             .sexual = allows(run, "sexual"),
                             .political = allows(run, "political"),
                             .antisocial = allows(run, "antisocial")};
}

static sinew_engine read_engine(cli *run) { return (sinew_engine)(cli_choice(run, "--for", -1) + 1); }

const char *cli_loop_suffix(cli *run) { return sinew_export_preset(read_engine(run)).loop_suffix; }

/* A flag overrules the preset, and so does the ending that -o gives. */
static sinew_export_options read_options(cli *run) {
    static const sinew_convention names[] = {SINEW_NAMES_OTHER, SINEW_NAMES_MIXAMO, SINEW_NAMES_UNREAL,
                                             SINEW_NAMES_UNITY, SINEW_NAMES_GODOT};
    sinew_export_options options = sinew_export_preset(read_engine(run));
    int convention = cli_choice(run, "--names", -1);
    options.names = convention < 0 ? options.names : names[convention];
    options.stance = (sinew_stance)cli_choice(run, "--rest", (int)options.stance);
    options.height = cli_number(run, "--height", 1e-4f, 1e5f, 0);
    options.ground |= cli_has(run, "--ground");
    options.forward |= cli_has(run, "--forward");
    options.root |= cli_has(run, "--root");
    options.triangles = (size_t)cli_integer(run, "--triangles", 1, INT_MAX, 0);
    options.lods = cli_integer(run, "--lods", 1, SINEW_MAX_LODS, 0);
    options.clip = cli_text(run, "--bvh-clip");
    if (cli_output_file(run))
        sinew_format_of_path(cli_output_file(run), &options.format);
    return options;
}

const char *cli_given_export_flag(const cli *run) {
    for (const cli_flag *flag = cli_export_flags; flag->name; flag++)
        if (cli_has(run, flag->name))
            return flag->name;
    return NULL;
}

static sinew_format format_for(cli *run, const sinew_export_options *options) {
    return read_engine(run) == SINEW_ENGINE_VRM ? SINEW_FORMAT_VRM : options->format;
}

/* Flags such as --vrm-author are named after the one format that they are for. */
static void check_format_flags(cli *run, sinew_format written, sinew_format format) {
    const char *ending = sinew_format_ending(format), *start = cli_format(run, "--%s-", ending + 1);
    for (const cli_flag *flag = cli_export_flags; flag->name && written != format && !run->misused; flag++)
        if (cli_has(run, flag->name) && strncmp(flag->name, start, strlen(start)) == 0)
            cli_usage_error(run, "%s is for a %s file, not %s. Name one with -o", flag->name, ending,
                            sinew_format_ending(written));
}

void cli_check_export_flags(cli *run) {
    sinew_export_options options = read_options(run);
    read_terms(run);
    cli_choice(run, "--vrm-allow", 0);
    if (run->misused)
        return;
    if (read_engine(run) == SINEW_ENGINE_VRM && options.format != SINEW_FORMAT_VRM &&
        options.format != SINEW_FORMAT_GLB)
        cli_usage_error(run, "--for vrm writes a .vrm file, not %s", sinew_format_ending(options.format));
    check_format_flags(run, format_for(run, &options), SINEW_FORMAT_VRM);
    check_format_flags(run, format_for(run, &options), SINEW_FORMAT_BVH);
}

const char *cli_model_suffix(cli *run, const char *suffix) {
    const char *ending = strrchr(suffix, '.');
    if (!run->command->writes_model || !ending || strcmp(ending, ".glb") != 0)
        return suffix;
    return cli_format(run, "%.*s%s", (int)(ending - suffix), suffix, sinew_format_ending(read_options(run).format));
}

static void report_export(const sinew_export *ready, const sinew_export_options *options, json_object *report) {
    const sinew_model *model = sinew_export_model(ready);
    size_t triangles = 0;
    for (size_t i = 0; i < sinew_model_part_count(model); i++)
        triangles += sinew_model_part(model, i)->coarser ? 0 : sinew_model_part(model, i)->triangle_count;
    if (options->triangles > 0 || options->lods > 0)
        json_object_object_add(report, "triangles", json_object_new_uint64(triangles));
    if (!options->root)
        return;
    json_object *speeds = json_object_new_array();
    for (size_t i = 0; i < sinew_model_clip_count(model); i++) {
        json_object *clip = json_object_new_object();
        json_object_object_add(clip, "name", cli_json_text(sinew_model_clip_name(model, i)));
        json_object_object_add(clip, "ground_speed", cli_json_number(sinew_export_ground_speed(ready, i)));
        json_object_array_add(speeds, clip);
    }
    json_object_object_add(report, "root_motion", speeds);
}

int cli_write_model(cli *run, sinew_model *model, const char *input, const char *path, json_object *report) {
    if (cli_guard_inputs(run, input, path) != CLI_DONE)
        return CLI_FAILED;
    sinew_export_options options = read_options(run);
    sinew_vrm_terms terms = read_terms(run);
    options.terms = &terms;
    sinew_format_of_path(path, &options.format);
    options.format = format_for(run, &options);
    sinew_export *ready;
    sinew_status status = sinew_export_create(run->context, model, &options, &ready);
    if (status == SINEW_OK)
        status = sinew_export_save(run->context, ready, path);
    if (status == SINEW_OK)
        report_export(ready, &options, report);
    sinew_export_destroy(ready);
    if (status != SINEW_OK)
        return cli_fail(run, input);
    cli_flush_warnings(run, input);
    cli_say(run, "Wrote %s", path);
    json_object_object_add(report, "output", cli_json_text(path));
    return CLI_DONE;
}
