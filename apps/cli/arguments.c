/* The command line: parsing and typed values. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

static const cli_flag output_flag[] = {{"-o", "FILE", NULL}, {0}};

static const cli_flag common_flags[] = {
    {"--json", NULL, "print one JSON object for each model on stdout, and nothing else there"},
    {"--threads", "N", "use N threads (default: one for each core)"},
    {"--allow-outside-files", NULL, "follow a model's references out of its own folder"},
    {"--quiet", NULL, "say nothing but warnings and errors"},
    {"--help", NULL, "show this help"},
    {0},
};

const cli_flag *cli_flag_list(const cli_command *command, int index) {
    const cli_flag *lists[CLI_FLAG_LISTS] = {command->output ? output_flag : NULL, command->flags,
                                             command->writes_model ? cli_export_flags : NULL, common_flags};
    return lists[index];
}

static const cli_flag *find_flag(const cli_command *command, const char *name, size_t length) {
    for (int list = 0; list < CLI_FLAG_LISTS; list++)
        for (const cli_flag *flag = cli_flag_list(command, list); flag && flag->name; flag++)
            if (strlen(flag->name) == length && strncmp(flag->name, name, length) == 0)
                return flag;
    return NULL;
}

static int no_such_flag(cli *run, const char *word) {
    const char *meant = cli_resembles(word, "--output") && run->command->output ? "-o" : NULL;
    for (int list = 0; list < CLI_FLAG_LISTS; list++)
        for (const cli_flag *flag = cli_flag_list(run->command, list); !meant && flag && flag->name; flag++)
            meant = cli_resembles(word, flag->name) ? flag->name : NULL;
    return cli_usage_error(run, "there is no flag %s%s", word,
                           meant ? cli_format(run, ". Did you mean %s?", meant) : "");
}

/* Takes the flag at words[*at], with its value. */
static int parse_flag(cli *run, int count, char **words, int *at) {
    const char *word = strcmp(words[*at], "-h") == 0 ? "--help" : words[*at];
    size_t length = strcspn(word, "=");
    const cli_flag *flag = find_flag(run->command, word, length);
    if (!flag)
        return no_such_flag(run, cli_format(run, "%.*s", (int)length, word));
    const char *value = word[length] ? word + length + 1 : NULL;
    if (value && !flag->value)
        return cli_usage_error(run, "%s takes no value", flag->name);
    if (!value && flag->value) {
        if (*at + 1 == count || strncmp(words[*at + 1], "--", 2) == 0)
            return cli_usage_error(run, "%s needs a value: %s", flag->name, flag->value);
        value = words[++*at];
    }
    if (value && !value[0] && strcmp(flag->value, "TEXT") != 0 && strcmp(flag->value, "NAME") != 0)
        return cli_usage_error(run, "%s needs a value: %s", flag->name, flag->value);
    run->given[run->given_count++] = (cli_given){flag, value};
    return CLI_DONE;
}

int cli_parse(cli *run, int count, char **words) {
    bool flags_ended = false;
    for (int at = 0; at < count; at++) {
        if (flags_ended || words[at][0] != '-' || !words[at][1])
            run->operands[run->operand_count++] = words[at];
        else if (strcmp(words[at], "--") == 0)
            flags_ended = true;
        else if (parse_flag(run, count, words, &at) != CLI_DONE)
            return CLI_USAGE;
    }
    run->json = cli_has(run, "--json");
    run->quiet = cli_has(run, "--quiet");
    const cli_command *command = run->command;
    if (cli_has(run, "--help"))
        return CLI_DONE;
    if (run->operand_count < command->least_operands)
        return cli_usage_error(run, "it needs %s", command->operands);
    if (command->most_operands >= 0 && run->operand_count > command->most_operands)
        return cli_usage_error(run, "it takes only %s, so \"%s\" is one too many%s", command->operands,
                               run->operands[command->most_operands],
                               command->output && !cli_has(run, "-o") ? ". The output is named with -o" : "");
    for (int i = 0; i < run->operand_count; i++)
        if (!run->operands[i][0])
            return cli_usage_error(run, "it needs %s, and was given an empty name", command->operands);
    return CLI_DONE;
}

static const cli_given *last_given(const cli *run, const char *flag) {
    for (int i = run->given_count - 1; i >= 0; i--)
        if (strcmp(run->given[i].flag->name, flag) == 0)
            return &run->given[i];
    return NULL;
}

bool cli_has(const cli *run, const char *flag) { return last_given(run, flag) != NULL; }

const char *cli_text(const cli *run, const char *flag) {
    const cli_given *given = last_given(run, flag);
    return given ? given->value : NULL;
}

const char *cli_repeated(const cli *run, const char *flag, int index) {
    for (int i = 0; i < run->given_count; i++)
        if (strcmp(run->given[i].flag->name, flag) == 0 && index-- == 0)
            return run->given[i].value;
    return NULL;
}

int cli_integer(cli *run, const char *flag, int low, int high, int fallback) {
    const char *text = cli_text(run, flag);
    if (!text)
        return fallback;
    char *end;
    errno = 0;
    long value = strtol(text, &end, 10);
    if (end != text && !*end && errno == 0 && value >= low && value <= high)
        return (int)value;
    cli_usage_error(run, "%s takes a whole number from %d to %d, not \"%s\"", flag, low, high, text);
    return fallback;
}

const char *cli_scan_numbers(const char *text, float *numbers, int count) {
    for (int i = 0; i < count; i++) {
        if (i > 0 && *text++ != ',')
            return NULL;
        char *end;
        numbers[i] = strtof(text, &end);
        if (end == text || !isfinite(numbers[i]))
            return NULL;
        text = end;
    }
    return text;
}

float cli_number(cli *run, const char *flag, float low, float high, float fallback) {
    const char *text = cli_text(run, flag);
    if (!text)
        return fallback;
    float value;
    const char *rest = cli_scan_numbers(text, &value, 1);
    if (rest && !*rest && value >= low && value <= high)
        return value;
    cli_usage_error(run, "%s takes a number from %g to %g, with a point for decimals, not \"%s\"", flag, low, high,
                    text);
    return fallback;
}

/* Letter case does not count, and nor does an axis's plus sign. */
static int find_choice(const cli_given *given) {
    const char *choice = given->flag->value, *typed = given->value + (given->value[0] == '+');
    for (int index = 0; *choice; index++) {
        choice += *choice == '+';
        size_t length = strcspn(choice, "|");
        if (strlen(typed) == length && strncasecmp(choice, typed, length) == 0)
            return index;
        choice += length + (choice[length] == '|');
    }
    return -1;
}

int cli_choice(cli *run, const char *flag, int fallback) {
    int choice = fallback;
    for (const cli_given *given = run->given; given < run->given + run->given_count; given++) {
        if (strcmp(given->flag->name, flag) != 0 || (choice = find_choice(given)) >= 0)
            continue;
        cli_usage_error(run, "%s takes %s, not \"%s\"", flag, given->flag->value, given->value);
        return fallback;
    }
    return choice;
}

const char *cli_builtin_clip_name(const char *typed) {
    for (sinew_body_plan plan = SINEW_PLAN_HUMANOID; plan <= SINEW_PLAN_QUADRUPED; plan++)
        for (size_t i = 0; sinew_builtin_name(plan, i); i++)
            if (strcasecmp(sinew_builtin_name(plan, i), typed) == 0)
                return sinew_builtin_name(plan, i);
    return NULL;
}
