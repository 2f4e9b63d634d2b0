/* sinew sample: writes a model to try the other commands on. */
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"

static int run_sample(cli *run) {
    const char *kind = run->operands[0];
    bool person = strcmp(kind, "person") == 0;
    if (!person && strcmp(kind, "animal") != 0)
        return cli_usage_error(run, "the samples are \"person\" and \"animal\", not \"%s\".", kind);
    const char *output = cli_output_path(run, kind, ".glb");
    if (!cli_output_file(run) && access(output, F_OK) == 0)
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
    return cli_end(run, kind, report, code);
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
