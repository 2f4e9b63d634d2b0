/* Models in and out, the same way for every command. */
#include <string.h>

#include "cli/cli.h"

const cli_flag cli_export_flags[] = {{0}};

sinew_load_options cli_load_options(const cli *run) {
    sinew_load_options options = sinew_load_defaults();
    options.allow_outside_files = cli_has(run, "--allow-outside-files");
    return options;
}

int cli_load_model(cli *run, const char *path, sinew_model **model) {
    sinew_load_options options = cli_load_options(run);
    return sinew_model_load(run->context, path, &options, model) == SINEW_OK ? CLI_DONE : cli_fail(run, path);
}

const char *cli_output_path(cli *run, const char *input, const char *suffix) {
    if (cli_has(run, "-o"))
        return cli_text(run, "-o");
    const char *slash = strrchr(input, '/'), *name = slash ? slash + 1 : input, *dot = strrchr(name, '.');
    size_t kept = dot && dot != name ? (size_t)(dot - input) : strlen(input);
    return cli_format(run, "%.*s%s", (int)kept, input, suffix);
}

int cli_write_model(cli *run, sinew_model *model, const char *input, const char *path, json_object *report) {
    if (!cli_has(run, "-o") && strcmp(input, path) == 0)
        return cli_fail_with(run, input, "the output would replace it. Name the output with -o.");
    if (sinew_model_save(run->context, model, path) != SINEW_OK)
        return cli_fail(run, input);
    cli_flush_warnings(run, input);
    cli_say(run, "Wrote %s", path);
    json_object_object_add(report, "output", cli_json_text(path));
    return CLI_DONE;
}
