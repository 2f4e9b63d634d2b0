/* sinew sample: writes a model to try the other commands on. */
#include <stdio.h>
#include <string.h>

#include "cli/cli.h"

static bool exists(const char *path) {
    FILE *file = fopen(path, "rb");
    if (file)
        fclose(file);
    return file != NULL;
}

static int run_sample(cli *run) {
    const char *kind = run->operands[0], *output = cli_output_path(run, kind, ".glb");
    bool person = strcmp(kind, "person") == 0;
    if (!person && strcmp(kind, "animal") != 0)
        return cli_usage_error(run, "the samples are \"person\" and \"animal\", not \"%s\".", kind);
    if (!cli_output_file(run) && exists(output))
        return cli_fail_with(run, output, "it is there already. To replace it, name it with -o.");
    sinew_sample_options options = sinew_sample_defaults(person ? SINEW_SAMPLE_PERSON : SINEW_SAMPLE_ANIMAL);
    sinew_sample *sample;
    if (sinew_sample_create(run->context, &options, &sample) != SINEW_OK)
        return cli_fail(run, kind);
    sinew_mesh mesh = sinew_sample_mesh(sample);
    sinew_appearance appearance = sinew_sample_appearance(sample);
    sinew_model *model;
    sinew_status status = sinew_model_from_mesh(run->context, person ? "Person" : "Animal", &mesh, &appearance, &model);
    sinew_sample_destroy(sample);
    if (status != SINEW_OK)
        return cli_fail(run, kind);
    json_object *report = json_object_new_object();
    int code = cli_write_model(run, model, kind, output, report);
    sinew_model_destroy(model);
    if (code == CLI_DONE)
        return cli_finish(run, kind, report);
    json_object_put(report);
    return code;
}

const cli_command cli_sample_command = {
    .name = "sample",
    .operands = "person|animal",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Write a still model to try the other commands on",
    .details = "  sinew sample animal -o fox.glb && sinew rig fox.glb --preview fox.png",
    .output = "the model to write (default: person.glb or animal.glb)",
    .writes_model = true,
    .flags = (const cli_flag[]){{0}},
    .run = run_sample,
};
