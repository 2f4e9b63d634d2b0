#include "cli/cli.h"

static int deform(cli *run) {
    const char *input = run->operands[0], *output = cli_output_path(run, input, "_Deformed.json");
    sinew_deform_scene *scene;
    if (sinew_deform_scene_load(run->context, input, &scene) != SINEW_OK)
        return cli_fail(run, input);
    size_t points = sinew_deform_scene_object(scene)->point_count;
    const char *result = sinew_deform_scene_makes_groups(scene) ? "groups" : "positions";
    sinew_status status = sinew_deform_scene_run(run->context, scene, output);
    sinew_deform_scene_destroy(scene);
    if (status != SINEW_OK)
        return cli_fail(run, input);
    cli_say(run, "Wrote %s: the %s of %zu points.", output, result, points);
    json_object *report = json_object_new_object();
    json_object_object_add(report, "output", cli_json_text(output));
    json_object_object_add(report, "points", json_object_new_uint64(points));
    return cli_finish(run, input, report);
}

const cli_command cli_deform_command = {
    .name = "deform",
    .operands = "SCENE.json",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Deform a mesh, lattice, curve, surface or text with armatures and lattices",
    .details = "The scene names one object, its armatures and lattices, and a stack of modifiers; docs/deform.md has\n"
               "the format. A .json output gets the points' positions, or the groups that an \"operation\" makes.\n"
               "A .glb output gets the deformed object as geometry.\n\n"
               "  sinew deform elbow.json -o elbow.glb",
    .output = "the .json or .glb file to write (default: SCENE_Deformed.json)",
    .flags = (const cli_flag[]){{0}},
    .run = deform,
};
