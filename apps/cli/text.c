/* Text for messages and paths. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/cli.h"

void *cli_must(void *memory) {
    if (memory)
        return memory;
    fputs("sinew: out of memory. Close other programs and try again.\n", stderr);
    exit(CLI_FAILED);
}

const char *cli_format(cli *run, const char *format, ...) {
    char *text;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    run->texts = cli_must(realloc(run->texts, (run->text_count + 1) * sizeof *run->texts));
    return run->texts[run->text_count++] = cli_must(length < 0 ? NULL : text);
}

void cli_free_texts(cli *run) {
    for (size_t i = 0; i < run->text_count; i++)
        free(run->texts[i]);
    free(run->texts);
}

const char *cli_shell_word(cli *run, const char *text) {
    const char *word = text[0] == '-' ? cli_format(run, "./%s", text) : text, *quoted = "";
    if (!word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./")])
        return word;
    for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1)
        quoted = cli_format(run, "%s%.*s'\\''", quoted, (int)(quote - word), word);
    return cli_format(run, "'%s%s'", quoted, word);
}

const char *cli_path_ending(const char *path) {
    const char *name = cli_path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

const char *cli_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *cli_path_join(cli *run, const char *folder, const char *name) {
    return cli_format(run, "%s%s%s", folder, !folder[0] || folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

bool cli_path_ends_in(const char *path, const char *endings) {
    const char *ending = cli_path_ending(path);
    for (const char *at = endings; *ending && (at = strcasestr(at, ending)); at++)
        if (strchr(", ", at[strlen(ending)]))
            return true;
    return false;
}

/* The number of letters that were added, left out, changed or swapped; at most `most` + 1. */
static int count_slips(const char *typed, const char *meant, int most) {
    while (*typed && strncasecmp(typed, meant, 1) == 0)
        typed++, meant++;
    if (!*typed && !*meant)
        return 0;
    int fewest = most;
    for (int slip = 0; slip < 4 && fewest > 0; slip++) {
        static const size_t steps[][2] = {{1, 0}, {0, 1}, {1, 1}, {2, 2}};
        size_t in_typed = steps[slip][0], in_meant = steps[slip][1];
        if (strlen(typed) >= in_typed && strlen(meant) >= in_meant &&
            (in_typed < 2 || (typed[0] == meant[1] && typed[1] == meant[0])))
            fewest = count_slips(typed + in_typed, meant + in_meant, fewest - 1);
    }
    return fewest + 1;
}

bool cli_resembles(const char *typed, const char *meant) {
    typed += strspn(typed, "-");
    meant += strspn(meant, "-");
    int most = strlen(meant) > 6 ? 2 : 1;
    return strlen(meant) > 1 &&
           (count_slips(typed, meant, most) <= most || (strlen(typed) > 2 && strcasestr(meant, typed) == meant));
}
