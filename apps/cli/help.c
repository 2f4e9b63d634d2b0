/* --help, and the same text as a man page. */
#include <string.h>

#include "cli/cli.h"

enum { HELP_COLUMN = 28 };

static const char *help_for(const cli_command *command, const cli_flag *flag) {
    return flag->help ? flag->help : command->output;
}

void cli_print_overview(FILE *stream) {
    fputs("Sinew gives a still model a skeleton and skin weights.\n\nUsage: sinew COMMAND ...\n\n", stream);
    for (const cli_command *const *command = cli_commands; *command; command++)
        fprintf(stream, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\nStart with `sinew rig model.glb`. `sinew COMMAND --help` lists a command's flags.\n", stream);
}

void cli_print_help(const cli_command *command) {
    printf("Usage: sinew %s %s [FLAG]...\n\n%s.\n", command->name, command->operands, command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    for (int list = 0; list < CLI_FLAG_LISTS; list++) {
        const cli_flag *flag = cli_flag_list(command, list);
        if (flag && flag->name && (list != 1 || !command->output))
            putchar('\n');
        for (; flag && flag->name; flag++) {
            int width = printf("  %s %s", flag->name, flag->value ? flag->value : "");
            if (width > HELP_COLUMN - 2)
                width = printf("\n") - 1;
            printf("%*s%s\n", HELP_COLUMN - width, "", help_for(command, flag));
        }
    }
}

/* Prints a line of roff. Text that starts with a space is an example, which roff leaves as it is. */
static void print_roff(const char *before, const char *text, const char *after) {
    printf("%s\\&", before);
    for (; *text; text++) {
        if (*text == '-' || *text == '\\')
            putchar('\\');
        putchar(*text);
        if (*text == '\n' && text[1] != '\n' && text[1] != ' ')
            fputs("\\&", stdout);
    }
    fputs(after, stdout);
}

static void print_roff_flags(const cli_command *command, int list) {
    for (const cli_flag *flag = cli_flag_list(command, list); flag && flag->name; flag++) {
        print_roff(".TP\n\\fB", flag->name, "\\fR ");
        print_roff("\\fI", flag->value ? flag->value : "", "\\fR\n");
        print_roff("", help_for(command, flag), "\n");
    }
}

void cli_print_manual(void) {
    printf(".TH SINEW 1 \"\" \"Sinew %s\"\n.nh\n.ad l\n.SH NAME\nsinew \\- give a still model a skeleton and skin "
           "weights\n"
           ".SH SYNOPSIS\n\\fBsinew\\fR \\fICOMMAND\\fR [\\fIFILE\\fR]... [\\fIFLAG\\fR]...\n.SH COMMANDS\n",
           sinew_version());
    for (const cli_command *const *command = cli_commands; *command; command++) {
        printf(".SS sinew %s %s\n", (*command)->name, (*command)->operands);
        print_roff("", (*command)->summary, (*command)->writes_model ? ". It takes the export flags.\n" : ".\n");
        if ((*command)->details)
            print_roff(".PP\n", (*command)->details, "\n");
        print_roff_flags(*command, 0);
        print_roff_flags(*command, 1);
    }
    puts(".SH EXPORT FLAGS");
    print_roff_flags(cli_find_command("rig"), 2);
    puts(".SH FLAGS OF EVERY COMMAND");
    print_roff_flags(cli_find_command("rig"), 3);
    puts(".SH EXIT STATUS\n0 done, also after a doubtful guess; 1 the input or the work failed; 2 wrong usage.\n"
         ".SH SEE ALSO\nThe manual, in share/doc/sinew below the prefix that Sinew is installed in.");
}
