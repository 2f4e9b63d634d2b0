/* sinew preview: a picture or a film of a model and its rig. */
#include "cli/cli.h"

static int run_preview(cli *run) {
    const char *input = run->operands[0],
               *output = cli_output_path(run, input, cli_has(run, "--clip") ? "_Preview.gif" : "_Preview.png");
    sinew_preview_options options = sinew_preview_defaults();
    options.side = cli_integer(run, "--size", 64, 2048, options.side);
    options.clip = cli_text(run, "--clip");
    if (run->misused)
        return CLI_USAGE;
    sinew_model *model;
    if (cli_load_model(run, input, &model) != CLI_DONE)
        return CLI_FAILED;
    sinew_status status = sinew_model_save_preview(run->context, model, &options, output);
    sinew_model_destroy(model);
    if (status != SINEW_OK)
        return cli_fail(run, input);
    cli_flush_warnings(run, input);
    cli_say(run, "Wrote %s", output);
    json_object *report = json_object_new_object();
    json_object_object_add(report, "output", cli_json_text(output));
    return cli_finish(run, input, report);
}

const cli_command cli_preview_command = {
    .name = "preview",
    .operands = "MODEL",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Draw a model, its skeleton, its weights and test poses, or film a clip",
    .details = "It needs no GPU or display. A .png is a sheet of views; a .gif is a film.\n\n"
               "  sinew preview knight_Rigged.glb\n"
               "  sinew preview knight_Rigged.glb --clip walk -o walk.gif",
    .output = "a .png or .gif (default: <model>_Preview.png, or .gif with --clip)",
    .other_endings = ".png, .gif",
    .flags = (const cli_flag[]){{"--clip", "NAME", "one of the model's clips, or a built-in one such as walk"},
                                {"--size", "PIXELS", "the side of each view (default: 400)"},
                                {0}},
    .run = run_preview,
};
