/* sinew convert: any model in another format. */
#include "cli/cli.h"

static int run_convert(cli *run) {
    const char *input = run->operands[0];
    sinew_model *model;
    if (cli_load_model(run, input, &model) != CLI_DONE)
        return CLI_FAILED;
    json_object *report = json_object_new_object();
    json_object_object_add(report, "format", cli_json_text(sinew_model_describe(model)->format));
    int code = cli_write_model(run, model, input, cli_output_path(run, input, ".glb"), report);
    sinew_model_destroy(model);
    return cli_end(run, input, report, code);
}

const cli_command cli_convert_command = {
    .name = "convert",
    .operands = "MODEL",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Turn any model into glTF, FBX, VRM or BVH, with its skins and clips",
    .details = "It reads glTF, VRM, FBX, OBJ, DAE, PLY and STL, whatever the file is called. The output is one file "
               "that holds\n"
               "its pictures too.\n\n"
               "  sinew convert knight.fbx -o knight.glb\n"
               "  sinew convert knight_Rigged.glb --for unreal --height 1.8 --ground",
    .output = "the model to write (default: <model>.glb)",
    .writes_model = true,
    .flags = (const cli_flag[]){{0}},
    .run = run_convert,
};
