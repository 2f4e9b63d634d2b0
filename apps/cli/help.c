/* --help, and the same text as a man page. */
#include <string.h>
#include <sys/ioctl.h>

#include "cli/cli.h"

enum { HELP_COLUMN = 26, NARROWEST = 60, WIDEST = 100 };

static const char *const list_titles[CLI_FLAG_LISTS] = {
    [CLI_EXPORT_FLAGS] = "Export flags", [CLI_COMMON_FLAGS] = "Flags of every command"};

static int line_width(FILE *stream) {
    struct winsize window;
    int columns = ioctl(fileno(stream), TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col - 1 : WIDEST;
    return columns < NARROWEST ? NARROWEST : columns > WIDEST ? WIDEST : columns;
}

/* Fills lines with the words of the first `length` bytes, starting in `column` and going on at `indent`. */
static void print_words(FILE *stream, const char *text, size_t length, int column, int indent) {
    int width = line_width(stream);
    for (const char *word = text, *end = text + length; word < end; word += strcspn(word, " \n") + 1) {
        int letters = (int)strcspn(word, " \n");
        if (column > indent && column + 1 + letters > width)
            column = fprintf(stream, "\n") - 1;
        column += fprintf(stream, "%*s%.*s", column < indent ? indent - column : column > indent, "", letters, word);
    }
    fputc('\n', stream);
}

/* A paragraph that starts with a space holds examples, which stay as they are. */
static void print_paragraphs(const char *text) {
    for (const char *end = text; *end; text = end + 2) {
        end = strstr(text, "\n\n") ? strstr(text, "\n\n") : strchr(text, 0);
        putchar('\n');
        if (text[0] == ' ')
            printf("%.*s\n", (int)(end - text), text);
        else
            print_words(stdout, text, (size_t)(end - text), 0, 0);
    }
}

static const char *help_for(const cli_command *command, const cli_flag *flag) {
    return flag->help ? flag->help : command->output;
}

void cli_print_overview(FILE *stream) {
    fputs("Sinew gives a still model a skeleton and skin weights.\n\nUsage: sinew COMMAND ...\n\n", stream);
    for (const cli_command *const *command = cli_commands; *command; command++)
        print_words(stream, (*command)->summary, strlen((*command)->summary),
                    fprintf(stream, "  %-9s ", (*command)->name), 12);
    fputs("\nStart with `sinew rig model.glb`.\n"
          "`sinew COMMAND --help` lists a command's flags.\n`sinew --version` prints the version.\n",
          stream);
}

void cli_print_help(const cli_command *command) {
    printf("Usage: sinew %s %s [FLAG]...\n\n%s.\n", command->name, command->operands, command->summary);
    if (command->details)
        print_paragraphs(command->details);
    for (int list = 0; list < CLI_FLAG_LISTS; list++) {
        const cli_flag *flag = cli_flag_list(command, list);
        if (flag && flag->name && list_titles[list])
            printf("\n%s:\n", list_titles[list]);
        else if (flag && flag->name && (list == CLI_OUTPUT_FLAG || !command->output))
            putchar('\n');
        for (; flag && flag->name; flag++) {
            int column = printf("  %s %s", flag->name, flag->value ? flag->value : "");
            if (column > HELP_COLUMN - 2)
                column = printf("\n") - 1;
            print_words(stdout, help_for(command, flag), strlen(help_for(command, flag)), column, HELP_COLUMN);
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
        print_roff_flags(*command, CLI_OUTPUT_FLAG);
        print_roff_flags(*command, CLI_OWN_FLAGS);
    }
    puts(".SH EXPORT FLAGS");
    print_roff_flags(cli_find_command("rig"), CLI_EXPORT_FLAGS);
    puts(".SH FLAGS OF EVERY COMMAND");
    print_roff_flags(cli_find_command("rig"), CLI_COMMON_FLAGS);
    puts(".SH EXIT STATUS\n0 done, also after a doubtful guess; 1 the input or the work failed; 2 wrong usage.\n"
         ".SH SEE ALSO\nThe manual, in share/doc/sinew below the prefix that Sinew is installed in.");
}
