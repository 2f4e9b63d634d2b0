/* What every command shares: its flags, one run's state, and its messages. */
#ifndef CLI_H
#define CLI_H

#include <json.h>
#include <sinew/sinew.h>
#include <stdio.h>

#define CLI_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum { CLI_DONE = 0, CLI_FAILED = 1, CLI_USAGE = 2 };

typedef struct cli_flag {
    const char *name;  /* "--spine"; NULL ends a list */
    const char *value; /* what the help calls its value: "N", or choices as "y|z". NULL for a switch. */
    const char *help;
} cli_flag;

typedef struct cli cli;

typedef struct cli_command {
    const char *name;
    const char *operands; /* "MODEL CLIP..." */
    int least_operands;
    int most_operands;         /* -1: any number */
    const char *summary;       /* one line */
    const char *details;       /* the rest of its help, with an example */
    const char *output;        /* the help for -o; NULL if it writes nothing */
    bool writes_model;         /* it takes cli_export_flags */
    const char *other_endings; /* what -o may end in besides a model's endings, as ".png, .gif"; may be NULL */
    const cli_flag *flags;
    int (*run)(cli *run);
} cli_command;

typedef struct cli_given {
    const cli_flag *flag;
    const char *value;
} cli_given;

struct cli {
    const cli_command *command;
    sinew_context *context;
    const char **operands;
    int operand_count;
    cli_given *given;
    int given_count;
    bool json, quiet;
    bool misused;  /* a flag's value was wrong, and that has been said */
    FILE *reports; /* where --json goes */
    json_object *warnings;
    double started, progress_shown;
    bool progress_on_screen;
    char **texts; /* from cli_format */
    size_t text_count;
};

/* main.c. Whether Ctrl+C or SIGTERM has come. It also cancels the run's context. */
bool cli_interrupted(void);

/* commands.c. NULL ends the list. */
extern const cli_command *const cli_commands[];
const cli_command *cli_find_command(const char *name);

/* help.c and completions.c: all made from the commands' tables. */
void cli_print_overview(FILE *stream);
void cli_print_help(const cli_command *command);
void cli_print_manual(void);
bool cli_print_completions(const char *shell); /* false for a shell that it does not know */

/* arguments.c. A getter that meets a wrong value says so, sets `misused` and gives the fallback, so a command
   reads all its flags and then returns CLI_USAGE if `misused` is set. */
int cli_parse(cli *run, int count, char **words);
/* A command's flags: -o, its own, those for export, and those of all. A list that it does not take is NULL. */
enum { CLI_OUTPUT_FLAG, CLI_OWN_FLAGS, CLI_EXPORT_FLAGS, CLI_COMMON_FLAGS, CLI_FLAG_LISTS };
const cli_flag *cli_flag_list(const cli_command *command, int index);
bool cli_has(const cli *run, const char *flag);
const char *cli_text(const cli *run, const char *flag); /* the last value given, or NULL */
const char *cli_repeated(const cli *run, const char *flag, int index);
int cli_integer(cli *run, const char *flag, int low, int high, int fallback);
float cli_number(cli *run, const char *flag, float low, float high, float fallback);
int cli_choice(cli *run, const char *flag, int fallback); /* the last value's place among the flag's choices */
/* The built-in clip of that name in any letter case, or NULL. */
const char *cli_builtin_clip_name(const char *typed);
/* Reads `count` finite numbers with commas between. Returns the rest of the text, or NULL. */
const char *cli_scan_numbers(const char *text, float *numbers, int count);

/* messages.c. All go to stderr, with control characters in users' text made harmless. */
int cli_usage_error(cli *run, const char *format, ...) CLI_PRINTF(2); /* returns CLI_USAGE */
void cli_say(cli *run, const char *format, ...) CLI_PRINTF(2);        /* silent under --quiet */
/* Shows the warnings and the failure, naming `file`; under --json also as an object. Returns CLI_FAILED. */
int cli_fail(cli *run, const char *file);                                             /* the context's error */
int cli_fail_with(cli *run, const char *file, const char *format, ...) CLI_PRINTF(3); /* the command's own */
void cli_warn(cli *run, const char *file, const char *code, const char *format, ...) CLI_PRINTF(4);
/* Shows the context's warnings, keeps them for the report, and resets the context. */
void cli_flush_warnings(cli *run, const char *file);
void cli_drop_warnings(cli *run);
/* Ends the work on `file`: flushes warnings and, under --json, prints `report` with "model" and "warnings" added.
   It frees `report`, and returns CLI_DONE. */
int cli_finish(cli *run, const char *file, json_object *report);
/* The same if `code` is CLI_DONE. A failure has been reported, so then it only frees `report`. Returns `code`. */
int cli_end(cli *run, const char *file, json_object *report, int code);
bool cli_show_progress(void *run, const char *stage, float done);
double cli_seconds(void);

/* text.c */
void *cli_must(void *memory); /* ends the process if a small allocation gave NULL */
/* Text that lives as long as the run. */
const char *cli_format(cli *run, const char *format, ...) CLI_PRINTF(2);
void cli_free_texts(cli *run);
/* The text as one word of a shell command, for messages that suggest one. */
const char *cli_shell_word(cli *run, const char *text);
/* The last dot of the file's name, or the path's end. */
const char *cli_path_ending(const char *path);
const char *cli_path_name(const char *path);
const char *cli_path_join(cli *run, const char *folder, const char *name);
bool cli_path_ends_in(const char *path, const char *endings); /* as ".png, .gif", in any letter case */
/* Whether a flag or a command may have been meant by a word that is none. */
bool cli_resembles(const char *typed, const char *meant);

/* values.c. Text gets any bytes that are not UTF-8 replaced, and a number has a float's digits. */
json_object *cli_json_text(const char *text);
json_object *cli_json_number(double value);
json_object *cli_json_point(sinew_vec3 point);

/* outputs.c */
bool cli_is_folder(const char *path);
bool cli_same_file(const char *a, const char *b);
/* Makes the folders on the way to a file. A failure shows when the file is written. */
void cli_make_folders(const char *path);
/* What -o names, if it is that kind of thing, or else NULL. */
const char *cli_output_folder(const cli *run);
const char *cli_output_file(const cli *run);
/* The file that -o names, or else `input` with its ending replaced by `suffix`, as "_Rigged.glb": in the folder that
   -o names, which is made, or beside it. */
const char *cli_output_path(cli *run, const char *input, const char *suffix);
void cli_check_output_ending(cli *run); /* before any work; it may set `misused` */
/* Fails if `output`, unless -o names it, is `input` or another file that the command was given. */
int cli_guard_inputs(cli *run, const char *input, const char *output);

/* files.c. Each returns an exit code, and has reported a failure. */
extern const cli_flag cli_export_flags[];
const char *cli_given_export_flag(const cli *run); /* the name of one that was given, or NULL */
void cli_check_export_flags(cli *run);             /* before any work; it may set `misused` */
const char *cli_loop_suffix(cli *run);             /* what --for puts after a looping clip's name, or NULL */
sinew_load_options cli_load_options(const cli *run);
int cli_load_model(cli *run, const char *path, sinew_model **model);
/* A suffix such as "_Rigged.glb", with the ending that --for asks for. */
const char *cli_model_suffix(cli *run, const char *suffix);
/* Applies the export flags, writes the model, says so, and adds "output" to `report`. */
int cli_write_model(cli *run, sinew_model *model, const char *input, const char *path, json_object *report);

#endif
