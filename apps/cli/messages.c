/* Everything that the command says: messages and progress on stderr, reports on stdout. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cli/cli.h"

/* Declares `text`, formatted from the variable arguments after `format`. */
#define FORMAT_MESSAGE(text, format)                                                                                   \
    char text[8192];                                                                                                   \
    va_list values;                                                                                                    \
    va_start(values, format);                                                                                          \
    vsnprintf(text, sizeof(text), format, values);                                                                     \
    va_end(values)

double cli_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void clear_progress(cli *run) {
    if (run->progress_on_screen)
        fputs("\r\033[K", stderr);
    run->progress_on_screen = false;
}

/* Names in files could otherwise send escape sequences to the terminal. */
CLI_PRINTF(2) static void print_line(cli *run, const char *format, ...) {
    FORMAT_MESSAGE(text, format);
    for (char *c = text; *c; c++)
        if (((unsigned char)*c < ' ' && *c != '\n') || *c == 0x7F)
            *c = '?';
    clear_progress(run);
    fprintf(stderr, "%s\n", text);
}

bool cli_show_progress(void *user, const char *stage, float done) {
    cli *run = user;
    double now = cli_seconds();
    if (run->quiet || now - run->started < 1 || now - run->progress_shown < 0.1)
        return true;
    if (isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r\033[K%s %.0f%%  (Ctrl+C cancels)", stage, 100 * done);
        run->progress_on_screen = true;
        run->progress_shown = now;
    } else if (now - run->progress_shown >= 5) { /* a log wants few lines */
        fprintf(stderr, "%s %.0f%%\n", stage, 100 * done);
        run->progress_shown = now;
    }
    return true;
}

const char *cli_format(cli *run, const char *format, ...) {
    char *text = NULL, **texts = realloc(run->texts, (run->text_count + 1) * sizeof *texts);
    va_list values;
    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    if (!texts || length < 0) {
        fputs("sinew: out of memory. Close other programs and try again.\n", stderr);
        exit(CLI_FAILED);
    }
    run->texts = texts;
    return run->texts[run->text_count++] = text;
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
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path, *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

int cli_usage_error(cli *run, const char *format, ...) {
    FORMAT_MESSAGE(text, format);
    print_line(run, "sinew %s: %s%s See `sinew %s --help`.", run->command->name, text,
               text[strlen(text) - 1] == '.' ? "" : ".", run->command->name);
    run->misused = true;
    return CLI_USAGE;
}

void cli_say(cli *run, const char *format, ...) {
    FORMAT_MESSAGE(text, format);
    if (!run->quiet)
        print_line(run, "%s", text);
}

/* The length of the UTF-8 character at `bytes`, or 0 if there is none. */
static size_t character_length(const unsigned char *bytes) {
    unsigned first = bytes[0];
    size_t length = first < 0x80 ? 1 : first < 0xC2 ? 0 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : first < 0xF5 ? 4 : 0;
    for (size_t i = 1; i < length; i++)
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
    bool out_of_range = (first == 0xE0 && bytes[1] < 0xA0) || (first == 0xED && bytes[1] > 0x9F) ||
                        (first == 0xF0 && bytes[1] < 0x90) || (first == 0xF4 && bytes[1] > 0x8F);
    return out_of_range ? 0 : length;
}

json_object *cli_json_text(const char *text) {
    char *clean = strdup(text);
    for (char *at = clean; at && *at;) {
        size_t length = character_length((const unsigned char *)at);
        if (length == 0)
            *at = '?';
        at += length;
    }
    json_object *value = clean ? json_object_new_string(clean) : NULL;
    free(clean);
    return value;
}

json_object *cli_json_number(double value) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.7g", value);
    return isfinite(value) ? json_object_new_double_s(value, digits) : NULL;
}

/* A library message may start with a path already: the file's own, or that of another such as its rig file. */
static void print_about(cli *run, const char *kind, const char *file, const char *text) {
    size_t stem = file ? (size_t)(cli_path_ending(file) - file) : 0;
    if (!file || (strncmp(text, file, stem) == 0 && strstr(text + stem, ": ")))
        print_line(run, "%s: %s", kind, text);
    else
        print_line(run, "%s: %s: %s", kind, file, text);
}

void cli_warn(cli *run, const char *file, const char *code, const char *format, ...) {
    FORMAT_MESSAGE(text, format);
    print_about(run, "warning", file, text);
    json_object *entry = json_object_new_object();
    json_object_object_add(entry, "code", cli_json_text(code));
    json_object_object_add(entry, "text", cli_json_text(text));
    if (!run->warnings)
        run->warnings = json_object_new_array();
    json_object_array_add(run->warnings, entry);
}

void cli_flush_warnings(cli *run, const char *file) {
    for (size_t i = 0; i < sinew_context_warning_count(run->context); i++) {
        sinew_warning warning = sinew_context_warning(run->context, i);
        cli_warn(run, file, warning.code, "%s", warning.text);
    }
    sinew_context_reset(run->context);
    if (cli_interrupted())
        sinew_context_cancel(run->context);
}

int cli_finish(cli *run, const char *file, json_object *report) {
    cli_flush_warnings(run, file);
    clear_progress(run);
    json_object *whole = json_object_new_object();
    json_object_object_add(whole, "model", file ? cli_json_text(file) : NULL);
    json_object_object_foreach(report, key, value) json_object_object_add(whole, key, json_object_get(value));
    json_object_object_add(whole, "warnings", run->warnings ? run->warnings : json_object_new_array());
    run->warnings = NULL;
    if (run->json) {
        fprintf(run->reports, "%s\n", json_object_to_json_string_ext(whole, JSON_C_TO_STRING_NOSLASHESCAPE));
        fflush(run->reports);
    }
    json_object_put(whole);
    json_object_put(report);
    return CLI_DONE;
}

int cli_fail_with(cli *run, const char *file, const char *format, ...) {
    FORMAT_MESSAGE(text, format);
    json_object *report = json_object_new_object();
    json_object_object_add(report, "error", cli_json_text(text));
    cli_finish(run, file, report);
    print_about(run, "error", file, text);
    return CLI_FAILED;
}

int cli_fail(cli *run, const char *file) { return cli_fail_with(run, file, "%s", sinew_context_error(run->context)); }
