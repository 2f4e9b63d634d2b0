/* Completion scripts: commands, each one's flags, a flag's choices, and files where one is wanted. */
#include <string.h>

#include "cli/cli.h"

#define EACH_COMMAND(command) for (const cli_command *const *(command) = cli_commands; *(command); (command)++)
#define EACH_FLAG(flag, command)                                                                                       \
    for (int list = 0; list < CLI_FLAG_LISTS; list++)                                                                  \
        for (const cli_flag *(flag) = cli_flag_list(command, list); (flag) && (flag)->name; (flag)++)

#define HELP_TOPICS "man bash zsh fish"
#define HELP_SUMMARY "Print help, the man page or completions"
#define VERSION_SUMMARY "Print the version"

static bool has_choices(const char *value) { return value && strchr(value, '|'); }

static bool takes_file(const cli_flag *flag) {
    const char *value = flag->value ? flag->value : "";
    return strcmp(value, "FILE") == 0 || strcmp(value, "RIGGED") == 0 || strcmp(value, "TARGET") == 0;
}

/* For use between single quotes. Bars become spaces, and what a shell or zsh's specs would read is left out. */
static void print_plain(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    for (; *text; text++)
        if (!strchr("'\\[]", *text))
            putchar(*text == '|' ? ' ' : *text);
    fputs(after, stdout);
}

static void print_command_names(const char *before, const char *after) {
    fputs(before, stdout);
    EACH_COMMAND(command) { printf("%s ", (*command)->name); }
    fputs(after, stdout);
}

/* bash makes three words of --flag=value. */
static void print_bash(void) {
    puts("_sinew() {\n    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} words= files=1\n"
         "    [[ $word = = ]] && word=\n    [[ $before = = ]] && before=${COMP_WORDS[COMP_CWORD-2]}\n"
         "    case ${COMP_WORDS[1]},$before,$word in");
    EACH_COMMAND(command) {
        EACH_FLAG(flag, *command) {
            if (!flag->value || takes_file(flag))
                continue;
            printf("    %s,%s,*)", (*command)->name, flag->name);
            print_plain(" words='", has_choices(flag->value) ? flag->value : "", "'; files= ;;\n");
        }
        printf("    %s,*,-*) words='", (*command)->name);
        EACH_FLAG(flag, *command) { printf(" %s", flag->name); }
        puts("' ;;");
        if (has_choices((*command)->operands)) {
            printf("    %s,%s,*)", (*command)->name, (*command)->name);
            print_plain(" words='", (*command)->operands, "' ;;\n");
        }
    }
    print_command_names("    help,help,*) words='", HELP_TOPICS "' ;;\n    esac\n");
    print_command_names("    [[ $COMP_CWORD = 1 ]] && words='", "help --help --version'\n");
    puts("    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
         "    [[ $files && ! $words ]] && compopt -o default 2>/dev/null\n    return 0\n}\ncomplete -F _sinew sinew");
}

static void print_zsh(void) {
    puts("#compdef sinew\nif (( CURRENT == 2 )); then\n    local commands=(");
    EACH_COMMAND(command) {
        printf("        '%s:", (*command)->name);
        print_plain("", (*command)->summary, "'\n");
    }
    puts("        'help:" HELP_SUMMARY "' '--version:" VERSION_SUMMARY "'\n"
         "    )\n    _describe command commands\n    return\nfi\nshift words\n(( CURRENT-- ))\ncase $words[1] in");
    print_command_names("help) _arguments ':topic:(", HELP_TOPICS ")' ;;\n");
    EACH_COMMAND(command) {
        printf("%s) _arguments", (*command)->name);
        if (has_choices((*command)->operands))
            print_plain(" ':kind:(", (*command)->operands, ")'");
        else
            fputs(" '*:file:_files'", stdout);
        EACH_FLAG(flag, *command) {
            printf(" \\\n    '*%s%s", flag->name, flag->value && flag->name[1] == '-' ? "=" : "");
            print_plain("[", flag->help ? flag->help : (*command)->output, "]");
            if (has_choices(flag->value))
                print_plain(":value:(", flag->value, ")'");
            else
                fputs(takes_file(flag) ? ":file:_files'" : flag->value ? ":value: '" : "'", stdout);
        }
        puts(" ;;");
    }
    puts("esac");
}

static void print_fish(void) {
    puts("function __sinew_runs\n    set -l words (commandline -opc)\n    test \"$words[2]\" = $argv[1]\nend\n"
         "complete -c sinew -n __fish_use_subcommand -f -a help -d '" HELP_SUMMARY "'\n"
         "complete -c sinew -n __fish_use_subcommand -l version -d '" VERSION_SUMMARY "'");
    print_command_names("complete -c sinew -n '__sinew_runs help' -f -a '", HELP_TOPICS "'\n");
    EACH_COMMAND(command) {
        printf("complete -c sinew -n __fish_use_subcommand -f -a %s", (*command)->name);
        print_plain(" -d '", (*command)->summary, "'\n");
        if (has_choices((*command)->operands)) {
            printf("complete -c sinew -n '__sinew_runs %s'", (*command)->name);
            print_plain(" -f -a '", (*command)->operands, "'\n");
        }
        EACH_FLAG(flag, *command) {
            bool is_long = flag->name[1] == '-';
            const char *value = takes_file(flag) ? " -r -F" : flag->value ? " -x" : "";
            printf("complete -c sinew -n '__sinew_runs %s' -%c %s%s", (*command)->name, is_long ? 'l' : 's',
                   flag->name + 1 + is_long, value);
            if (has_choices(flag->value))
                print_plain(" -a '", flag->value, "'");
            print_plain(" -d '", flag->help ? flag->help : (*command)->output, "'\n");
        }
    }
}

bool cli_print_completions(const char *shell) {
    void (*print)(void) = strcmp(shell, "bash") == 0   ? print_bash
                          : strcmp(shell, "zsh") == 0  ? print_zsh
                          : strcmp(shell, "fish") == 0 ? print_fish
                                                       : NULL;
    if (print)
        print();
    return print != NULL;
}
