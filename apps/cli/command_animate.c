/* sinew animate: puts clips from files, and built-in ones, on a rigged model. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/animate.h"

typedef struct clip_edits {
    float trim[2];
    float rate; /* 0: keep the key times */
} clip_edits;

static clip_edits read_edits(cli *run) {
    clip_edits edits = {{0, INFINITY}, cli_number(run, "--fps", 1, 1000, 0)};
    const char *trim = cli_text(run, "--trim"), *rest = trim ? cli_scan_numbers(trim, edits.trim, 2) : "";
    if (!rest || *rest || edits.trim[0] < 0 || edits.trim[1] <= edits.trim[0])
        cli_usage_error(run, "--trim takes a start and a later end in seconds, as 0.5,2; not \"%s\".", trim);
    return edits;
}

static sinew_status edit_clip(cli *run, const clip_edits *edits, sinew_clip *clip) {
    sinew_status status = SINEW_OK;
    if (cli_has(run, "--trim")) {
        sinew_clip_set_loops(clip, false);
        status = sinew_clip_trim(run->context, clip, edits->trim[0], edits->trim[1]);
    }
    if (status == SINEW_OK && edits->rate > 0)
        status = sinew_clip_resample(run->context, clip, edits->rate);
    else if (status == SINEW_OK && !cli_has(run, "--all-keys"))
        status = sinew_clip_reduce(run->context, clip, NULL);
    if (cli_has(run, "--loop"))
        sinew_clip_set_loops(clip, true);
    return status;
}

static bool is_taken(const animating *job, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(sinew_clip_name(job->clips[i]), name) == 0)
            return true;
    return false;
}

/* Engines find clips by name, so the second of one name takes its file's too. */
static sinew_status name_clip(const animating *job, size_t index) {
    cli *run = job->run;
    const char *own = cli_has(run, "--name") ? cli_text(run, "--name") : sinew_clip_name(job->clips[index]);
    const char *name = own, *origin = job->origins[index];
    if (origin && is_taken(job, index, name)) {
        const char *stem = cli_path_name(origin);
        stem = cli_format(run, "%.*s", (int)(cli_path_ending(stem) - stem), stem);
        name = own = strcmp(stem, own) == 0 ? own : cli_format(run, "%s_%s", stem, own);
    }
    for (int number = 2; is_taken(job, index, name); number++)
        name = cli_format(run, "%s_%d", own, number);
    return sinew_clip_set_name(run->context, job->clips[index], name);
}

static json_object *describe_clip(const animating *job, size_t index) {
    const sinew_clip *clip = job->clips[index];
    cli_say(job->run, "Added \"%s\": %.2f s, %zu keys%s", sinew_clip_name(clip), (double)sinew_clip_duration(clip),
            sinew_clip_key_count(clip), sinew_clip_loops(clip) ? ", loops" : "");
    json_object *entry = json_object_new_object();
    json_object_object_add(entry, "name", cli_json_text(sinew_clip_name(clip)));
    json_object_object_add(entry, "file", job->origins[index] ? cli_json_text(job->origins[index]) : NULL);
    json_object_object_add(entry, "seconds", cli_json_number(sinew_clip_duration(clip)));
    json_object_object_add(entry, "keys", json_object_new_uint64(sinew_clip_key_count(clip)));
    json_object_object_add(entry, "loops", json_object_new_boolean(sinew_clip_loops(clip)));
    return entry;
}

/* Also by the name that a new loop will have once --for has marked it. */
static bool is_replaced(const animating *job, const char *old) {
    const char *suffix = cli_loop_suffix(job->run);
    size_t length = strlen(old), mark = suffix ? strlen(suffix) : 0;
    return is_taken(job, job->count, old) ||
           (suffix && length > mark && strcmp(old + length - mark, suffix) == 0 &&
            is_taken(job, job->count, cli_format(job->run, "%.*s", (int)(length - mark), old)));
}

/* Old clips go after the new ones have come, since a model without a skin has a skeleton only while it has clips. */
static sinew_status put_clips(animating *job, sinew_model *model, const clip_edits *edits, json_object *listed) {
    cli *run = job->run;
    size_t old_count = sinew_model_clip_count(model);
    sinew_status status = SINEW_OK;
    for (size_t i = 0; status == SINEW_OK && i < job->count; i++)
        if ((status = edit_clip(run, edits, job->clips[i])) == SINEW_OK)
            status = name_clip(job, i);
    if (status == SINEW_OK)
        status = sinew_model_add_clips(run->context, model, (const sinew_clip *const *)job->clips, job->count);
    for (size_t i = old_count; status == SINEW_OK && i-- > 0;) {
        const char *name = sinew_model_clip_name(model, i);
        if (is_replaced(job, name) && !cli_has(run, "--replace"))
            cli_warn(run, run->operands[0], "clip-replaced",
                     "its clip \"%s\" was replaced by the new one. To keep both, use --name.", name);
        if (is_replaced(job, name) || cli_has(run, "--replace"))
            status = sinew_model_remove_clip(run->context, model, i);
    }
    for (size_t i = 0; status == SINEW_OK && i < job->count; i++)
        json_object_array_add(listed, describe_clip(job, i));
    return status;
}

static int gather_all(animating *job) {
    cli *run = job->run;
    const char *input = run->operands[0], *only;
    if (!job->skeleton)
        return cli_fail_with(run, input, "it has no skeleton to animate. Run `sinew rig %s` first.",
                             cli_shell_word(run, input));
    cli_flush_warnings(run, input);
    for (int i = 1; i < run->operand_count; i++)
        if (animate_gather(job, run->operands[i]) != CLI_DONE)
            return CLI_FAILED;
    for (int i = 0; (only = cli_repeated(run, "--only", i)); i++) {
        size_t found = 0;
        while (found < job->count && strcasecmp(only, sinew_clip_name(job->clips[found])) != 0)
            found++;
        if (found == job->count)
            return cli_fail_with(run, run->operands[1], "there is no clip \"%s\".%s%s", only,
                                 job->passed_over ? " Choose from: " : "", job->passed_over ? job->passed_over : "");
    }
    if (job->count == 0)
        return cli_fail_with(run, run->operands[1],
                             "it holds no clip for this model. Add glTF, VRMA, FBX or BVH files.");
    if (job->count > 1 && cli_has(run, "--name"))
        return cli_fail_with(run, input, "--name names one clip, and there are %zu. Choose one with --only.",
                             job->count);
    return CLI_DONE;
}

static int animate(animating *job, sinew_model *model, const clip_edits *edits, json_object *report) {
    cli *run = job->run;
    const char *input = run->operands[0];
    json_object *listed = json_object_new_array();
    json_object_object_add(report, "clips", listed);
    json_object_object_add(report, "sources", job->sources = json_object_new_array());
    job->skeleton = sinew_model_skeleton(model);
    if (gather_all(job) != CLI_DONE)
        return CLI_FAILED;
    sinew_model *bare = NULL;
    if (put_clips(job, model, edits, listed) != SINEW_OK ||
        (cli_has(run, "--no-mesh") && sinew_model_without_meshes(run->context, model, &bare) != SINEW_OK))
        return cli_fail(run, input);
    int code = cli_write_model(run, bare ? bare : model, input, job->output, report);
    sinew_model_destroy(bare);
    return code;
}

static int run_animate(cli *run) {
    animating job = {.run = run, .options = sinew_retarget_defaults()};
    job.options.in_place = cli_has(run, "--in-place");
    job.options.plant_feet = !cli_has(run, "--no-plant");
    job.options.far_end = (sinew_far_end)cli_choice(run, "--far-end", SINEW_FAR_END_PARENT);
    clip_edits edits = read_edits(run);
    if (run->misused)
        return CLI_USAGE;
    job.output = cli_output_path(run, run->operands[0], "_Animated.glb");
    sinew_bone_map *map = NULL;
    if (cli_has(run, "--map")) {
        if (sinew_bone_map_load(run->context, cli_text(run, "--map"), &map) != SINEW_OK)
            return cli_fail(run, cli_text(run, "--map"));
        job.options.pairs = sinew_bone_map_pairs(map);
        job.options.pair_count = sinew_bone_map_pair_count(map);
    }
    sinew_model *model = NULL;
    json_object *report = json_object_new_object();
    int code = cli_load_model(run, run->operands[0], &model);
    if (code == CLI_DONE)
        code = animate(&job, model, &edits, report);
    for (size_t i = 0; i < job.count; i++)
        sinew_clip_destroy(job.clips[i]);
    free(job.clips);
    free(job.origins);
    sinew_model_destroy(model);
    sinew_bone_map_destroy(map);
    return cli_end(run, run->operands[0], report, code);
}

const cli_command cli_animate_command = {
    .name = "animate",
    .operands = "MODEL CLIP...",
    .least_operands = 2,
    .most_operands = -1,
    .summary = "Put clips from any skeleton, or built-in ones, on a rigged model",
    .details = "A CLIP is a glTF, VRMA, FBX, DAE or BVH file, a folder of them, or a built-in name:\n"
               "idle, walk, run, jump and wave for people; idle, walk, trot and gallop for animals.\n\n"
               "  sinew animate hero_Rigged.glb idle walk.fbx clips/ -o hero.glb",
    .output = "the model to write (default: <model>_Animated.glb)",
    .writes_model = true,
    .flags =
        (const cli_flag[]){
            {"--only", "NAME", "take only the clip of this name; may be repeated"},
            {"--in-place", NULL, "take the travel out"},
            {"--map", "FILE", "overrule the mapping: JSON, {\"model's bone\": \"clip's bone\" or null}"},
            {"--no-plant", NULL, "copy the legs' angles, and let the feet slide"},
            {"--far-end", "parent|twist", "which bone the weights give a limb's far end to; see `sinew twist`"},
            {"--name", "NAME", "rename the one new clip"},
            {"--trim", "START,END", "keep only the part between these seconds"},
            {"--fps", "N", "write N evenly spaced keys a second"},
            {"--all-keys", NULL, "keep the keys that blending could stand in for"},
            {"--loop", NULL, "mark the new clips as loops"},
            {"--replace", NULL, "drop the clips that the model had"},
            {"--no-mesh", NULL, "write only the skeleton and the clips"},
            {0},
        },
    .run = run_animate,
};
