/* sinew fit: moves a mesh onto somebody else's skeleton. */
#include "cli/cli.h"

static sinew_status has_usable_rig(sinew_context *context, const sinew_model *model, bool *usable) {
    sinew_anatomy *anatomy = NULL;
    sinew_status status = SINEW_OK;
    if (sinew_model_describe(model)->joint_count > 0)
        status = sinew_anatomy_create(context, sinew_model_skeleton(model), &anatomy);
    *usable = anatomy && sinew_anatomy_plan(anatomy) != SINEW_PLAN_OTHER;
    sinew_anatomy_destroy(anatomy);
    return status;
}

/* A still model is rigged as `sinew rig` would, with its rig file if it has one. */
static sinew_status load_rigged(cli *run, const char *path, sinew_model **model) {
    sinew_load_options load = cli_load_options(run);
    bool usable = false;
    sinew_status status = sinew_model_load(run->context, path, &load, model);
    if (status == SINEW_OK)
        status = has_usable_rig(run->context, *model, &usable);
    if (status != SINEW_OK || usable)
        return status;
    sinew_model_destroy(*model);
    *model = NULL;
    sinew_project_options options = sinew_project_defaults();
    options.load = &load;
    sinew_project *project;
    status = sinew_project_open(run->context, path, &options, &project);
    if (status == SINEW_OK)
        status = sinew_project_rigged_model(run->context, project, model);
    sinew_project_destroy(project);
    return status;
}

static int fit(cli *run, const sinew_model *target, const sinew_fit_options *options, json_object *report) {
    const char *input = run->operands[0];
    sinew_model *model, *fitted = NULL;
    sinew_status status = load_rigged(run, input, &model);
    if (status == SINEW_OK)
        status = sinew_model_fit(run->context, model, target, options, &fitted);
    sinew_model_destroy(model);
    if (status != SINEW_OK)
        return cli_fail(run, input);
    size_t bones = sinew_model_describe(fitted)->joint_count;
    cli_say(run, "Fitted it to the %zu bones of %s", bones, cli_text(run, "--skeleton"));
    json_object_object_add(report, "skeleton", cli_json_text(cli_text(run, "--skeleton")));
    json_object_object_add(report, "bones", json_object_new_uint64(bones));
    int code = cli_write_model(run, fitted, input, cli_output_path(run, input, "_Fitted.glb"), report);
    sinew_model_destroy(fitted);
    return code;
}

static int run_fit(cli *run) {
    sinew_fit_options options = sinew_fit_defaults();
    options.keep_proportions = cli_has(run, "--keep-proportions");
    options.far_end = (sinew_far_end)cli_choice(run, "--far-end", SINEW_FAR_END_PARENT);
    if (run->misused)
        return CLI_USAGE;
    const char *path = cli_text(run, "--skeleton");
    if (!path)
        return cli_usage_error(run, "name the model whose skeleton it is to get, with --skeleton.");
    sinew_model *target;
    if (cli_load_model(run, path, &target) != CLI_DONE)
        return CLI_FAILED;
    cli_flush_warnings(run, path);
    json_object *report = json_object_new_object();
    int code = sinew_model_skeleton(target)
                   ? fit(run, target, &options, report)
                   : cli_fail_with(run, path, "it has no skeleton. Choose a rigged model or a clip.");
    sinew_model_destroy(target);
    return cli_end(run, run->operands[0], report, code);
}

const cli_command cli_fit_command = {
    .name = "fit",
    .operands = "MODEL",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Move a mesh onto another skeleton, so that it plays that one's clips",
    .details =
        "The mesh, rigged or still, is posed and stretched onto the target's joints. The target's names, hierarchy\n"
        "and rest pose are kept exactly.\n\n"
        "  sinew fit dwarf.glb --skeleton mannequin.fbx --keep-proportions",
    .output = "the model to write (default: <model>_Fitted.glb)",
    .writes_model = true,
    .flags = (const cli_flag[]){{"--skeleton", "TARGET", "a rigged model or a bare skeleton: glTF, VRM, FBX or DAE"},
                                {"--keep-proportions", NULL, "move the target's joints to the mesh instead"},
                                {"--far-end", "parent|twist", "which bone gets a limb's far end; see `sinew twist`"},
                                {0}},
    .run = run_fit,
};
