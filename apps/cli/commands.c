/* The list of commands. */
#include <string.h>

#include "cli/cli.h"

#define COMMAND(name) extern const cli_command cli_##name##_command;
#include "command_list.h"
#undef COMMAND

const cli_command *const cli_commands[] = {
#define COMMAND(name) &cli_##name##_command,
#include "command_list.h"
#undef COMMAND
    NULL,
};

const cli_command *cli_find_command(const char *name) {
    const cli_command *const *command = cli_commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}
