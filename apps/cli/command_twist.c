/* sinew twist: spreads each limb's weight onto its twist bones. */
#include "cli/cli.h"

static int spread(cli *run, sinew_model *model, const sinew_twist_options *options, json_object *report) {
    const char *input = run->operands[0];
    const sinew_skeleton *skeleton = sinew_model_skeleton(model);
    int twist_bones = 0;
    for (int i = 0; skeleton && i < sinew_skeleton_bone_count(skeleton); i++)
        twist_bones += sinew_is_twist_bone(skeleton, i, options);
    size_t changed;
    if (sinew_model_spread_twist(run->context, model, options, &changed) != SINEW_OK)
        return cli_fail(run, input);
    if (twist_bones == 0)
        cli_say(run,
                "It has no bones named <bone>_twist<number>, so nothing changed. `sinew rig --twist 2` makes some.");
    else
        cli_say(run, "Spread the weights of %zu vertices over %d twist bones", changed, twist_bones);
    json_object_object_add(report, "changed", json_object_new_uint64(changed));
    json_object_object_add(report, "twist_bones", json_object_new_int(twist_bones));
    return cli_write_model(run, model, input, cli_output_path(run, input, "_Twisted.glb"), report);
}

static int run_twist(cli *run) {
    sinew_twist_options options = sinew_twist_defaults();
    options.far_end = (sinew_far_end)cli_choice(run, "--far-end", SINEW_FAR_END_PARENT);
    options.unreal_names = cli_has(run, "--unreal-names");
    if (run->misused)
        return CLI_USAGE;
    sinew_model *model;
    if (cli_load_model(run, run->operands[0], &model) != CLI_DONE)
        return CLI_FAILED;
    json_object *report = json_object_new_object();
    int code = spread(run, model, &options, report);
    sinew_model_destroy(model);
    return cli_end(run, run->operands[0], report, code);
}

const cli_command cli_twist_command = {
    .name = "twist",
    .operands = "MODEL",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Spread each limb's weight onto its twist bones",
    .details =
        "A twist bone is a direct child of its limb, named <bone>_twist<number>. Without any, nothing changes.\n\n"
        "  sinew twist citizen.glb",
    .output = "the model to write (default: <model>_Twisted.glb)",
    .writes_model = true,
    .flags = (const cli_flag[]){{"--far-end", "parent|twist",
                                 "which bone gets the limb's far end: twist, if the engine does not roll the forearm"},
                                {"--unreal-names", NULL, "take lowerarm_twist_01_l and its like for twist bones too"},
                                {0}},
    .run = run_twist,
};
