/* sinew deform: runs a scene, and writes its numbers or the deformed object. */
#include "cli/cli.h"

static int write_object(cli *run, const sinew_deform_scene *scene, const char *output, json_object *report) {
    const char *input = run->operands[0];
    sinew_model *model;
    if (sinew_deform_scene_model(run->context, scene, &model) != SINEW_OK)
        return cli_fail(run, input);
    int code = cli_write_model(run, model, input, output, report);
    sinew_model_destroy(model);
    return code;
}

static int write_numbers(cli *run, const sinew_deform_scene *scene, const char *output, json_object *report) {
    if (sinew_deform_scene_run(run->context, scene, output) != SINEW_OK)
        return cli_fail(run, run->operands[0]);
    cli_say(run, "Wrote %s: the %s of %zu points.", output,
            sinew_deform_scene_makes_groups(scene) ? "groups" : "positions",
            sinew_deform_scene_object(scene)->point_count);
    json_object_object_add(report, "output", cli_json_text(output));
    return CLI_DONE;
}

static int deform(cli *run) {
    const char *input = run->operands[0], *export_flag = cli_given_export_flag(run);
    const char *output = cli_output_path(run, input, export_flag ? "_Deformed.glb" : "_Deformed.json");
    bool as_numbers = cli_path_ends_in(output, ".json");
    if (as_numbers && export_flag)
        return cli_usage_error(run, "%s is for a model, which %s is not. Name a .glb.", export_flag, output);
    sinew_deform_scene *scene;
    sinew_load_options load = cli_load_options(run);
    if (sinew_deform_scene_load(run->context, input, &load, &scene) != SINEW_OK)
        return cli_fail(run, input);
    json_object *report = json_object_new_object();
    json_object_object_add(report, "points", json_object_new_uint64(sinew_deform_scene_object(scene)->point_count));
    int code = (as_numbers ? write_numbers : write_object)(run, scene, output, report);
    sinew_deform_scene_destroy(scene);
    return cli_end(run, input, report, code);
}

const cli_command cli_deform_command = {
    .name = "deform",
    .operands = "SCENE.json",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Deform a mesh, lattice, curve, surface or text with armatures and lattices",
    .details = "The scene names one object, its armatures and lattices, and a stack of modifiers; docs/deform.md has\n"
               "the format. A .json output gets the points' positions, or the groups that an \"operation\" makes.\n"
               "A .glb or .fbx output gets the deformed object as geometry.\n\n"
               "  sinew deform elbow.json -o elbow.glb",
    .output = "the .json file or the model to write (default: <scene>_Deformed.json)",
    .writes_model = true,
    .other_endings = ".json",
    .flags = (const cli_flag[]){{0}},
    .run = deform,
};
