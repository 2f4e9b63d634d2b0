/* sinew pose: a rigged model in, a still one in some pose out. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/cli.h"

static const cli_flag flags[] = {
    {"--turn", "BONE=X,Y,Z", "turn a bone by degrees about its own X, then Y, then Z; may be repeated"},
    {"--clip", "NAME", "start from one of the model's clips, or from a built-in one"},
    {"--time", "S", "the moment of that clip, in seconds (default: 0)"},
    {"--preserve-volume", NULL, "skin by dual quaternions, so that twisted limbs stay round"},
    {0},
};

/* The axes stay as they were before the turn, as in Blender's XYZ Euler. */
static sinew_quat from_degrees(const float degrees[3]) {
    float c[3], s[3];
    for (int i = 0; i < 3; i++) {
        c[i] = (float)cos(degrees[i] * M_PI / 360);
        s[i] = (float)sin(degrees[i] * M_PI / 360);
    }
    return (sinew_quat){s[0] * c[1] * c[2] - c[0] * s[1] * s[2], c[0] * s[1] * c[2] + s[0] * c[1] * s[2],
                        c[0] * c[1] * s[2] - s[0] * s[1] * c[2], c[0] * c[1] * c[2] + s[0] * s[1] * s[2]};
}

static size_t read_turns(cli *run, sinew_bone_turn *turns) {
    size_t count = 0;
    for (const char *text; (text = cli_repeated(run, "--turn", (int)count)); count++) {
        const char *equals = strrchr(text, '=');
        float degrees[3];
        const char *rest = equals && equals > text ? cli_scan_numbers(equals + 1, degrees, 3) : NULL;
        if (!rest || *rest)
            cli_usage_error(run, "--turn takes a bone and three angles, as LeftArm=0,0,45, not \"%s\"", text);
        else
            turns[count] =
                (sinew_bone_turn){cli_format(run, "%.*s", (int)(equals - text), text), from_degrees(degrees)};
    }
    return count;
}

/* NULL if there is none, or the model has its own of that name. */
static const char *builtin_for(const sinew_model *model, const char *name) {
    const char *found = cli_builtin_clip_name(name);
    for (size_t i = 0; i < sinew_model_clip_count(model); i++)
        found = strcasecmp(sinew_model_clip_name(model, i), name) == 0 ? NULL : found;
    return sinew_model_skeleton(model) ? found : NULL;
}

static sinew_status pose(cli *run, sinew_model *model, const sinew_still_options *options) {
    sinew_context *context = run->context;
    sinew_status status = SINEW_OK;
    const char *builtin = options->clip ? builtin_for(model, options->clip) : NULL;
    if (builtin) {
        sinew_builtin_options in_place = sinew_builtin_defaults();
        in_place.in_place = true;
        sinew_clip *clip;
        cli_flush_warnings(run, run->operands[0]);
        status = sinew_builtin_clip(context, sinew_model_skeleton(model), builtin, &in_place, &clip);
        if (status == SINEW_OK)
            status = sinew_model_add_clips(context, model, (const sinew_clip *[]){clip}, 1);
        if (status == SINEW_OK) /* they speak of a clip that is never written */
            cli_drop_warnings(run);
        sinew_clip_destroy(clip);
    }
    return status == SINEW_OK ? sinew_model_make_still(context, model, options) : status;
}

static int pose_file(cli *run, const sinew_still_options *options) {
    const char *input = run->operands[0];
    sinew_model *model;
    if (cli_load_model(run, input, &model) != CLI_DONE)
        return CLI_FAILED;
    json_object *report = json_object_new_object();
    json_object_object_add(report, "vertices", json_object_new_uint64(sinew_model_mesh(model).vertex_count));
    int code = pose(run, model, options) == SINEW_OK
                   ? cli_write_model(run, model, input, cli_output_path(run, input, "_Posed.glb"), report)
                   : cli_fail(run, input);
    sinew_model_destroy(model);
    return cli_end(run, input, report, code);
}

static int run_pose(cli *run) {
    sinew_bone_turn *turns = cli_must(calloc((size_t)run->given_count + 1, sizeof *turns));
    sinew_still_options options = sinew_still_defaults();
    options.turns = turns;
    options.turn_count = read_turns(run, turns);
    options.clip = cli_text(run, "--clip");
    options.time = cli_number(run, "--time", 0, 1e6f, 0);
    options.method = cli_has(run, "--preserve-volume") ? SINEW_SKIN_DUAL_QUATERNION : SINEW_SKIN_LINEAR;
    if (cli_has(run, "--time") && !options.clip)
        cli_usage_error(run, "--time needs --clip");
    int code = run->misused ? CLI_USAGE : pose_file(run, &options);
    free(turns);
    return code;
}

const cli_command cli_pose_command = {
    .name = "pose",
    .operands = "MODEL",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Freeze a rigged model in a pose, as a still model",
    .details =
        "The pose is baked into positions, normals, tangents and morph targets. Turns come on top of the clip.\n\n"
        "  sinew pose knight_Rigged.glb --turn LeftForeArm=0,0,90 --preserve-volume\n"
        "  sinew pose knight_Rigged.glb --clip walk --time 0.3 -o statue.glb",
    .output = "the model to write (default: <model>_Posed.glb)",
    .writes_model = true,
    .flags = flags,
    .run = run_pose,
};
