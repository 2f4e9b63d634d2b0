/* Where an output goes, and that it replaces nothing that the command reads. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/cli.h"

bool cli_is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool cli_same_file(const char *a, const char *b) {
    struct stat first, second;
    return strcmp(a, b) == 0 || (stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
                                 first.st_ino == second.st_ino);
}

void cli_make_folders(const char *path) {
    char *copy = strdup(path);
    for (char *slash = copy ? strchr(copy + 1, '/') : NULL; slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(copy, 0777);
        *slash = '/';
    }
    free(copy);
}

/* A folder called `out.glb` is more likely in the way than meant. */
const char *cli_output_folder(const cli *run) {
    const char *output = cli_text(run, "-o");
    bool folder = output && (output[strlen(output) - 1] == '/' ||
                             (cli_is_folder(output) && !sinew_format_of_path(output, &(sinew_format){0})));
    return folder ? output : NULL;
}

const char *cli_output_file(const cli *run) { return cli_output_folder(run) ? NULL : cli_text(run, "-o"); }

const char *cli_output_path(cli *run, const char *input, const char *suffix) {
    if (cli_output_file(run))
        return cli_output_file(run);
    const char *folder = cli_output_folder(run);
    if (folder) {
        input = cli_path_join(run, folder, cli_path_name(input));
        cli_make_folders(input);
    }
    return cli_format(run, "%.*s%s", (int)(cli_path_ending(input) - input), input, cli_model_suffix(run, suffix));
}

void cli_check_output_ending(cli *run) {
    const char *output = cli_output_file(run), *others = run->command->other_endings;
    if (!output || (run->command->writes_model && sinew_format_of_path(output, &(sinew_format){0})))
        return;
    if (others && cli_path_ends_in(output, others))
        return;
    cli_usage_error(run, "-o \"%s\" does not tell the format. End it with %s%s%s, or with / for a folder", output,
                    run->command->writes_model ? ".glb, .gltf, .fbx, .vrm, .bvh" : "",
                    run->command->writes_model && others ? ", " : "", others ? others : "");
}

int cli_guard_inputs(cli *run, const char *input, const char *output) {
    static const char *const flags[] = {"--from", "--skeleton", "--map", "--scene"};
    if (cli_output_file(run))
        return CLI_DONE;
    const char *replaced = cli_same_file(input, output) ? input : NULL;
    for (int i = 1; run->command->least_operands > 1 && i < run->operand_count; i++)
        replaced = cli_same_file(run->operands[i], output) ? run->operands[i] : replaced;
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        replaced = cli_has(run, flags[i]) && cli_same_file(cli_text(run, flags[i]), output) ? cli_text(run, flags[i])
                                                                                            : replaced;
    return replaced ? cli_fail_with(run, replaced, "the output would replace it. Name the output with -o.") : CLI_DONE;
}
