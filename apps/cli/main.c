/* Picks the command, and gives it a context that Ctrl+C cancels. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/batch.h"

static sinew_context *volatile running_context;
static volatile sig_atomic_t interrupted, pipe_closed;

bool cli_interrupted(void) { return interrupted; }

static void interrupt(int number) {
    (void)number;
    interrupted = 1;
    if (running_context)
        sinew_context_cancel(running_context);
}

static void note_closed_pipe(int number) { pipe_closed = number; }

/* The first signal lets the job clean up; the same one again ends the process. */
static void catch_signals(void) {
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Files are still written after a reader such as `head` has gone. Children would inherit SIG_IGN. */
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = note_closed_pipe, .sa_flags = SA_RESTART}, NULL);
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is then an ordinary write error */
}

static int help(int count, char **words) {
    if (count == 0)
        cli_print_overview(stdout);
    else if (cli_find_command(words[0]))
        cli_print_help(cli_find_command(words[0]));
    else if (strcmp(words[0], "man") == 0)
        cli_print_manual();
    else if (!cli_print_completions(words[0]))
        return fputs("sinew help takes a command's name, man, or for completions bash, zsh or fish.\n", stderr),
               CLI_USAGE;
    return CLI_DONE;
}

static int run_command(cli *run, int count, char **words) {
    if (cli_parse(run, count, words) != CLI_DONE)
        return CLI_USAGE;
    if (cli_has(run, "--help")) {
        cli_print_help(run->command);
        return CLI_DONE;
    }
    sinew_context_options options = sinew_context_defaults();
    options.threads = cli_integer(run, "--threads", 0, 1024, 0);
    options.progress = cli_show_progress;
    options.progress_user = run;
    if (run->command->writes_model)
        cli_check_export_flags(run);
    if ((run->command->writes_model || run->command->other_endings) && !batch_is_wanted(run))
        cli_check_output_ending(run);
    if (run->misused)
        return CLI_USAGE;
    sinew_context_create(&options, &run->context);
    running_context = cli_must(run->context);
    catch_signals();
    int code = run->command->run(run);
    running_context = NULL;
    sinew_context_destroy(run->context);
    return code;
}

static int no_such_command(cli *run, const char *word) {
    const cli_command *const *meant = cli_commands;
    while (*meant && !cli_resembles(word, (*meant)->name))
        meant++;
    const char *hint = "`sinew --help` lists them.";
    if (*meant)
        hint = cli_format(run, "Did you mean `sinew %s`?", (*meant)->name);
    else if (cli_resembles(word, "version") || strcasecmp(word, "-v") == 0)
        hint = "Did you mean `sinew --version`?";
    else if (word[0] == '-')
        hint = "Flags come after the command. `sinew --help` lists the commands.";
    else if (access(word, F_OK) == 0)
        hint = cli_format(run, "To rig it: sinew rig %s", cli_shell_word(run, word));
    fprintf(stderr, "sinew: there is no command \"%s\". %s\n", word, hint);
    cli_free_texts(run);
    return CLI_USAGE;
}

int main(int count, char **words) {
    if (count < 2) {
        cli_print_overview(stderr);
        return CLI_USAGE;
    }
    const char *first = words[1];
    if (strcmp(first, "--version") == 0) {
        printf("sinew %s\n", sinew_version());
        return CLI_DONE;
    }
    if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0)
        return help(count - 2, words + 2);
    cli run = {.command = cli_find_command(first), .reports = stdout, .started = cli_seconds()};
    if (!run.command)
        return no_such_command(&run, first);
    run.operands = cli_must(calloc((size_t)count, sizeof *run.operands));
    run.given = cli_must(calloc((size_t)count, sizeof *run.given));
    int code = run_command(&run, count - 2, words + 2);
    cli_free_texts(&run);
    free(run.given);
    free(run.operands);
    json_object_put(run.warnings);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return code;
    if (!pipe_closed)
        fputs("sinew: the report could not be written to stdout. Send it to a disk that has room.\n", stderr);
    return CLI_FAILED;
}
