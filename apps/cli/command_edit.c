/* sinew edit: serves the editor until Ctrl+C. */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "cli/cli.h"
#include "server/server.h"

static const cli_flag flags[] = {
    {"--port", "N", "listen on this port of 127.0.0.1; 0, the default, is any free one"},
    {"--no-open", NULL, "only print the address, and start no browser"},
    {"--own-rig", NULL, "open a rigged model with its own skeleton and weights, to repair them"},
    {0},
};

typedef struct edit_run {
    cli *run;
    server *server;
    bool loading; /* no page is there yet, so progress goes to the terminal and Ctrl+C cancels */
} edit_run;

static bool show_progress(void *user, const char *stage, float done) {
    edit_run *edit = user;
    if (edit->loading)
        return cli_show_progress(edit->run, stage, done) && !cli_interrupted();
    return server_progress(edit->server, stage, done);
}

/* In a group of its own, so that the Ctrl+C that ends the editor leaves the browser alone. 0 if it did not start. */
static pid_t open_browser(const char *address) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t child = 0;
    char *words[] = {"xdg-open", (char *)address, NULL};
    if (posix_spawnp(&child, words[0], &files, &attributes, words, environ) != 0)
        child = 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return child;
}

static void print_address(cli *run, const char *model, const char *address) {
    if (run->json) {
        json_object *report = json_object_new_object();
        json_object_object_add(report, "address", cli_json_text(address));
        cli_finish(run, model, report);
    } else
        puts(address);
    fflush(stdout);
    cli_say(run, "The editor is at that address. Changes are saved as you go; Ctrl+C ends it.");
}

static volatile sig_atomic_t terminal_closed;

static void note_hangup(int number) { terminal_closed = number; }

static void serve_until_interrupted(cli *run, server *s) {
    static const struct timespec TICK = {.tv_nsec = 100 * 1000 * 1000};
    if (signal(SIGHUP, note_hangup) == SIG_IGN)
        signal(SIGHUP, SIG_IGN); /* under nohup */
    pid_t browser = cli_has(run, "--no-open") ? 0 : open_browser(server_address(s));
    while (!cli_interrupted() && !terminal_closed) {
        nanosleep(&TICK, NULL);
        server_tick(s);
        if (browser && waitpid(browser, NULL, WNOHANG) != 0)
            browser = 0;
    }
    server_stop(s);
}

static int edit_with(edit_run *edit, editor *e, int port) {
    cli *run = edit->run;
    const char *model = run->operand_count > 0 ? run->operands[0] : NULL;
    e->may_close = !model;
    sinew_status status = model ? editor_open(e, model) : SINEW_OK;
    const char *still = model && status == SINEW_OK ? sinew_project_model_path(e->project) : model;
    if (model && strcmp(still, model) != 0) /* its own rig is then the one in the rig file */
        cli_say(run, "%s was made from %s, so that is opened.", model, still);
    else if (status == SINEW_OK && cli_has(run, "--own-rig") && !sinew_rig_is_adopted(e->rig))
        status = sinew_project_adopt_model_rig(e->context, e->project);
    if (status != SINEW_OK)
        return cli_fail_with(run, model, "%s", sinew_context_error(e->context));
    editor_keep_warnings(e);
    edit->loading = false;

    char error[256];
    if (!server_listen(edit->server, port, error, sizeof error))
        return cli_fail_with(run, NULL, "%s", error);
    print_address(run, model, server_address(edit->server));
    serve_until_interrupted(run, edit->server);
    sinew_context_reset(e->context);
    editor_save(e);
    return e->save_error[0] ? cli_fail_with(run, NULL, "%s", e->save_error) : CLI_DONE;
}

/* The editor has a context of its own, as the page shows its progress and cancels it. */
static int run_edit(cli *run) {
    int port = cli_integer(run, "--port", 0, 65535, 0);
    if (cli_has(run, "--own-rig") && run->operand_count == 0)
        cli_usage_error(run, "--own-rig needs a model");
    if (run->misused)
        return CLI_USAGE;
    editor e;
    edit_run edit = {run, server_create(&e), .loading = true};
    sinew_context_options options = sinew_context_defaults();
    options.threads = sinew_context_threads(run->context);
    options.progress = show_progress;
    options.progress_user = &edit;
    sinew_context *context = NULL;
    if (!edit.server || sinew_context_create(&options, &context) != SINEW_OK) {
        server_destroy(edit.server);
        return cli_fail_with(run, NULL, "out of memory. Close other programs and try again.");
    }
    sinew_load_options load = cli_load_options(run);
    editor_init(&e, context, &load, ".");
    int code = edit_with(&edit, &e, port);
    server_destroy(edit.server);
    editor_free(&e);
    sinew_context_destroy(context);
    return code;
}

const cli_command cli_edit_command = {
    .name = "edit",
    .operands = "[MODEL]",
    .least_operands = 0,
    .most_operands = 1,
    .summary = "Fix markers, bones and weights in a browser, and try poses and clips",
    .details =
        "It prints an address that works only on this computer, and opens it. Changes are saved in the model's rig\n"
        "file as you go. Without a model, the page offers samples and takes a dropped file, which it copies\n"
        "into the current folder.\n\n"
        "  sinew edit hero.glb",
    .flags = flags,
    .run = run_edit,
};
