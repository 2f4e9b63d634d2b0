/* Everything that the command says: messages and progress on stderr, reports on stdout. */
#include <stdarg.h>
#include <stdio.h>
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

int cli_usage_error(cli *run, const char *format, ...) {
    FORMAT_MESSAGE(text, format);
    print_line(run, "sinew %s: %s%s See `sinew %s --help`.", run->command->name, text,
               strchr(".?", text[strlen(text) - 1]) ? "" : ".", run->command->name);
    run->misused = true;
    return CLI_USAGE;
}

void cli_say(cli *run, const char *format, ...) {
    FORMAT_MESSAGE(text, format);
    if (!run->quiet)
        print_line(run, "%s", text);
}

/* A library message may start with a path already: the file's own, or that of another such as its rig file. */
static const char *about(cli *run, const char *file, const char *text) {
    size_t stem = file ? (size_t)(cli_path_ending(file) - file) : 0;
    bool named = !file || (strncmp(text, file, stem) == 0 && strchr(":._", text[stem]) && strstr(text + stem, ": "));
    return named ? text : cli_format(run, "%s: %s", file, text);
}

void cli_warn(cli *run, const char *file, const char *code, const char *format, ...) {
    FORMAT_MESSAGE(text, format);
    print_line(run, "warning: %s", about(run, file, text));
    json_object *entry = json_object_new_object();
    json_object_object_add(entry, "code", cli_json_text(code));
    json_object_object_add(entry, "text", cli_json_text(text));
    if (!run->warnings)
        run->warnings = json_object_new_array();
    json_object_array_add(run->warnings, entry);
}

void cli_drop_warnings(cli *run) {
    sinew_context_reset(run->context);
    if (cli_interrupted())
        sinew_context_cancel(run->context);
}

void cli_flush_warnings(cli *run, const char *file) {
    for (size_t i = 0; i < sinew_context_warning_count(run->context); i++) {
        sinew_warning warning = sinew_context_warning(run->context, i);
        cli_warn(run, file, warning.code, "%s", warning.text);
    }
    cli_drop_warnings(run);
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

int cli_end(cli *run, const char *file, json_object *report, int code) {
    if (code == CLI_DONE)
        return cli_finish(run, file, report);
    json_object_put(report);
    return code;
}

int cli_fail_with(cli *run, const char *file, const char *format, ...) {
    FORMAT_MESSAGE(text, format);
    json_object *report = json_object_new_object();
    json_object_object_add(report, "error", cli_json_text(about(run, file, text)));
    cli_finish(run, file, report);
    print_line(run, "error: %s", about(run, file, text));
    return CLI_FAILED;
}

int cli_fail(cli *run, const char *file) { return cli_fail_with(run, file, "%s", sinew_context_error(run->context)); }
