/* Completion scripts: commands, each one's flags, a flag's choices, and files for the rest. */
#include <string.h>

#include "cli/cli.h"

#define EACH_COMMAND(command) for (const cli_command *const *(command) = cli_commands; *(command); (command)++)
#define EACH_FLAG(flag, command)                                                                                       \
    for (int list = 0; list < CLI_FLAG_LISTS; list++)                                                                  \
        for (const cli_flag *(flag) = cli_flag_list(command, list); (flag) && (flag)->name; (flag)++)

static bool has_choices(const cli_flag *flag) { return flag->value && strchr(flag->value, '|'); }

/* For use between single quotes. Bars become spaces, and what a shell or zsh's specs would read is left out. */
static void print_plain(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    for (; *text; text++)
        if (!strchr("'\\[]", *text))
            putchar(*text == '|' ? ' ' : *text);
    fputs(after, stdout);
}

static void print_bash(void) {
    fputs("_sinew() {\n    local word=${COMP_WORDS[COMP_CWORD]} words=\n"
          "    case ${COMP_WORDS[1]},${COMP_WORDS[COMP_CWORD-1]},$word in\n",
          stdout);
    EACH_COMMAND(command) {
        EACH_FLAG(flag, *command) {
            if (!has_choices(flag))
                continue;
            printf("    %s,%s,*)", (*command)->name, flag->name);
            print_plain(" words='", flag->value, "' ;;\n");
        }
        printf("    %s,*,-*) words='", (*command)->name);
        EACH_FLAG(flag, *command) { printf(" %s", flag->name); }
        puts("' ;;");
    }
    fputs("    esac\n    [[ $COMP_CWORD = 1 ]] && words='", stdout);
    EACH_COMMAND(command) { printf("%s ", (*command)->name); }
    puts("help'\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\n"
         "complete -o default -F _sinew sinew");
}

static void print_zsh(void) {
    puts("#compdef sinew\nif (( CURRENT == 2 )); then\n    local commands=(");
    EACH_COMMAND(command) {
        printf("        '%s:", (*command)->name);
        print_plain("", (*command)->summary, "'\n");
    }
    puts("    )\n    _describe command commands\n    return\nfi\nshift words\n(( CURRENT-- ))\ncase $words[1] in");
    EACH_COMMAND(command) {
        printf("%s) _arguments '*:file:_files'", (*command)->name);
        EACH_FLAG(flag, *command) {
            printf(" \\\n    '*%s", flag->name);
            print_plain("[", flag->help ? flag->help : (*command)->output, "]");
            if (has_choices(flag))
                print_plain(":value:(", flag->value, ")'");
            else
                fputs(flag->value ? ":value:_files'" : "'", stdout);
        }
        puts(" ;;");
    }
    puts("esac");
}

static void print_fish(void) {
    EACH_COMMAND(command) {
        printf("complete -c sinew -n __fish_use_subcommand -f -a %s", (*command)->name);
        print_plain(" -d '", (*command)->summary, "'\n");
        EACH_FLAG(flag, *command) {
            bool is_long = flag->name[1] == '-';
            printf("complete -c sinew -n '__fish_seen_subcommand_from %s' -%c %s%s", (*command)->name,
                   is_long ? 'l' : 's', flag->name + 1 + is_long, flag->value ? " -r" : "");
            if (has_choices(flag))
                print_plain(" -f -a '", flag->value, "'");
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
