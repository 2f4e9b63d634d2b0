/* The commands, in the order of the help. */
#include <string.h>

#include "cli/cli.h"

extern const cli_command cli_rig_command, cli_edit_command, cli_weights_command, cli_animate_command, cli_pose_command,
    cli_twist_command, cli_fit_command, cli_check_command, cli_preview_command, cli_info_command, cli_convert_command,
    cli_deform_command, cli_soft_command, cli_sample_command;

const cli_command *const cli_commands[] = {
    &cli_rig_command,     &cli_edit_command,   &cli_weights_command, &cli_animate_command, &cli_pose_command,
    &cli_twist_command,   &cli_fit_command,    &cli_check_command,   &cli_preview_command, &cli_info_command,
    &cli_convert_command, &cli_deform_command, &cli_soft_command,    &cli_sample_command,  NULL};

const cli_command *cli_find_command(const char *name) {
    const cli_command *const *command = cli_commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}
