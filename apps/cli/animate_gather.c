/* Finds the clips that `sinew animate` was given, and brings them onto the model's skeleton. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "cli/animate.h"

enum { LINE_WIDTH = 110, DEEPEST_FOLDER = 8 };

static bool is_wanted(animating *job, const char *name) {
    const char *only;
    for (int i = 0; (only = cli_repeated(job->run, "--only", i)); i++)
        if (strcasecmp(only, name) == 0)
            return true;
    if (!cli_has(job->run, "--only"))
        return true;
    job->passed_over =
        job->passed_over ? cli_format(job->run, "%s, %s", job->passed_over, name) : cli_format(job->run, "%s", name);
    return false;
}

/* Takes the clip over. */
static void keep(animating *job, sinew_clip *clip, const char *origin) {
    job->clips = cli_must(realloc(job->clips, (job->count + 1) * sizeof(sinew_clip *)));
    job->origins = cli_must(realloc(job->origins, (job->count + 1) * sizeof *job->origins));
    job->clips[job->count] = clip;
    job->origins[job->count++] = origin;
}

/* Returns the line that is not yet full. */
static const char *add_to_line(cli *run, const char *line, const char *item) {
    if (*line && strlen(line) + strlen(item) > LINE_WIDTH) {
        cli_say(run, "  %s,", line);
        line = "";
    }
    return cli_format(run, "%s%s%s", line, *line ? ", " : "", item);
}

static void print_mapping(cli *run, json_object *mapping) {
    const char *line = "";
    for (int at_rest = 0; at_rest < 2; at_rest++) {
        json_object_object_foreach(mapping, target, source) {
            if (source && !at_rest)
                line = add_to_line(run, line, cli_format(run, "%s <- %s", target, json_object_get_string(source)));
            else if (!source && at_rest)
                line = add_to_line(run, line, *line ? target : cli_format(run, "At rest: %s", target));
        }
        if (*line)
            cli_say(run, "  %s", line);
        line = "";
    }
}

/* The mapping has the form of a --map file. One that was printed for the file before is not printed again. */
static void report_mapping(animating *job, const char *path, const sinew_skeleton *source,
                           const sinew_retargeter *retargeter) {
    const sinew_anatomy *target = sinew_retargeter_target_anatomy(retargeter);
    const char *names = sinew_convention_name(sinew_anatomy_convention(sinew_retargeter_source_anatomy(retargeter)));
    json_object *entry = json_object_new_object(), *mapping = json_object_new_object();
    int moved = 0;
    for (int i = 0; i < sinew_skeleton_bone_count(job->skeleton); i++) {
        int from = sinew_retargeter_source_bone(retargeter, i);
        moved += from >= 0;
        if (from >= 0 || sinew_anatomy_role(target, i).chain != SINEW_CHAIN_NONE)
            json_object_object_add(mapping, sinew_skeleton_bone(job->skeleton, i)->name,
                                   from < 0 ? NULL : cli_json_text(sinew_skeleton_bone(source, from)->name));
    }
    size_t count = json_object_array_length(job->sources);
    json_object *before =
        count ? json_object_object_get(json_object_array_get_idx(job->sources, count - 1), "map") : NULL;
    bool same = before && json_object_equal(before, mapping);
    cli_say(job->run, "%s: %s names; it moves %d bones%s", path, names, moved, same ? ", as above" : "");
    if (!same)
        print_mapping(job->run, mapping);
    json_object_object_add(entry, "file", cli_json_text(path));
    json_object_object_add(entry, "names", cli_json_text(names));
    json_object_object_add(entry, "map", mapping);
    json_object_array_add(job->sources, entry);
}

static sinew_status gather_file(animating *job, const char *path) {
    sinew_context *context = job->run->context;
    sinew_load_options load = cli_load_options(job->run);
    sinew_clip_file *file;
    sinew_retargeter *retargeter = NULL;
    sinew_status status = sinew_clip_file_load(context, path, &load, &file);
    for (size_t i = 0; status == SINEW_OK && i < sinew_clip_file_clip_count(file); i++) {
        const sinew_skeleton *source = sinew_clip_file_skeleton(file);
        if (!is_wanted(job, sinew_clip_name(sinew_clip_file_clip(file, i))))
            continue;
        if (!retargeter) {
            status = sinew_retargeter_create(context, source, job->skeleton, &job->options, &retargeter);
            if (status != SINEW_OK)
                break;
            report_mapping(job, path, source, retargeter);
        }
        sinew_clip *clip;
        status = sinew_retarget_clip(context, retargeter, sinew_clip_file_clip(file, i), &clip);
        if (status == SINEW_OK)
            keep(job, clip, path);
    }
    sinew_retargeter_destroy(retargeter);
    sinew_clip_file_destroy(file);
    return status;
}

/* A library may hold a model without clips, or another creature's: those are passed over with a warning. */
static int gather_member(animating *job, const char *path) {
    cli *run = job->run;
    if (cli_same_file(path, run->operands[0]) || cli_same_file(path, job->output)) /* a second run adds nothing */
        return CLI_DONE;
    sinew_status status = gather_file(job, path);
    if (status == SINEW_ERROR_CANCELLED || status == SINEW_ERROR_MEMORY)
        return cli_fail(run, path);
    const char *why = sinew_context_error(run->context);
    if (strncmp(why, path, strlen(path)) == 0 && why[strlen(path)] == ':')
        why += strlen(path) + 2;
    if (status != SINEW_OK)
        cli_warn(run, path, "clip-skipped", "it was left out: %s", why);
    cli_flush_warnings(run, path);
    return CLI_DONE;
}

static int by_bytes(const struct dirent **a, const struct dirent **b) { return strcmp((*a)->d_name, (*b)->d_name); }

static int gather_folder(animating *job, const char *folder, int depth) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, by_bytes), code = CLI_DONE;
    if (count < 0)
        return cli_fail_with(job->run, folder, "cannot read the folder: %s.", strerror(errno));
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *path = cli_path_join(job->run, folder, name);
        struct stat facts;
        bool visible = code == CLI_DONE && name[0] != '.' && lstat(path, &facts) == 0;
        if (visible && S_ISDIR(facts.st_mode) && depth < DEEPEST_FOLDER)
            code = gather_folder(job, path, depth + 1);
        else if (visible && cli_path_ends_in(name, ".glb, .gltf, .vrma, .fbx, .bvh, .dae"))
            code = gather_member(job, path);
        free(entries[i]);
    }
    free(entries);
    return code;
}

static int gather_builtin(animating *job, const char *name) {
    sinew_builtin_options options = sinew_builtin_defaults();
    options.in_place = job->options.in_place;
    options.far_end = job->options.far_end;
    sinew_clip *clip;
    if (!is_wanted(job, name))
        return CLI_DONE;
    if (sinew_builtin_clip(job->run->context, job->skeleton, name, &options, &clip) != SINEW_OK)
        return cli_fail(job->run, job->run->operands[0]);
    keep(job, clip, NULL);
    return CLI_DONE;
}

int animate_gather(animating *job, const char *operand) {
    struct stat facts;
    bool exists = stat(operand, &facts) == 0;
    if (!exists && !strpbrk(operand, "./"))
        return gather_builtin(job, cli_builtin_clip_name(operand) ? cli_builtin_clip_name(operand) : operand);
    if (exists && S_ISDIR(facts.st_mode))
        return gather_folder(job, operand, 0);
    if (gather_file(job, operand) != SINEW_OK)
        return cli_fail(job->run, operand);
    cli_flush_warnings(job->run, operand);
    return CLI_DONE;
}
