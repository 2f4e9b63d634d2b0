/* Picks the command, and gives it a context that Ctrl+C cancels. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/batch.h"

static sinew_context *volatile running_context;
static volatile sig_atomic_t interrupted;

bool cli_interrupted(void) { return interrupted; }

static void interrupt(int number) {
    (void)number;
    interrupted = 1;
    if (running_context)
        sinew_context_cancel(running_context);
}

/* The first signal lets the job clean up; the same one again ends the process. */
static void catch_signals(void) {
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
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
    if (sinew_context_create(&options, &run->context) != SINEW_OK) {
        fputs("sinew: out of memory. Close other programs and try again.\n", stderr);
        return CLI_FAILED;
    }
    running_context = run->context;
    catch_signals();
    int code = run->command->run(run);
    running_context = NULL;
    sinew_context_destroy(run->context);
    return code;
}

int main(int count, char **words) {
    const char *first = count > 1 ? words[1] : "";
    if (strcmp(first, "--version") == 0) {
        printf("sinew %s\n", sinew_version());
        return CLI_DONE;
    }
    if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0)
        return help(count - 2, words + 2);
    cli run = {.command = cli_find_command(first), .reports = stdout, .started = cli_seconds()};
    if (!run.command) {
        if (count > 1)
            fprintf(stderr, "sinew: there is no command \"%s\".\n\n", first);
        cli_print_overview(stderr);
        return CLI_USAGE;
    }
    run.operands = calloc((size_t)count, sizeof *run.operands);
    run.given = calloc((size_t)count, sizeof *run.given);
    int code = run.operands && run.given ? run_command(&run, count - 2, words + 2) : CLI_FAILED;
    cli_free_texts(&run);
    free(run.given);
    free(run.operands);
    json_object_put(run.warnings);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return code;
    fputs("sinew: the report could not be written to stdout. Send it to a disk that has room.\n", stderr);
    return CLI_FAILED;
}
