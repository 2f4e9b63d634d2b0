#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/system.h"

enum { CHUNK = 1 << 18, POLL_MILLISECONDS = 100 };

static bool spawn(const char *const *words, int channel, pid_t *child) {
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return false;
    bool started = posix_spawn_file_actions_adddup2(&actions, channel, STDIN_FILENO) == 0 &&
                   posix_spawn_file_actions_adddup2(&actions, channel, STDOUT_FILENO) == 0 &&
                   posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
                   posix_spawn(child, words[0], &actions, NULL, (char *const *)words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return started;
}

/* Sends what the channel takes, and closes that direction when nothing is left or nobody listens. */
static bool feed(int channel, sn_bytes *left) {
    ssize_t sent = send(channel, left->data, left->size, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent > 0)
        *left = (sn_bytes){left->data + sent, left->size - (size_t)sent};
    bool more = left->size > 0 && (sent >= 0 || errno == EAGAIN || errno == EINTR);
    if (!more)
        shutdown(channel, SHUT_WR);
    return more;
}

static sinew_status converse(sn_arena *arena, sn_process *process, int channel) {
    uint8_t *output = NULL;
    size_t size = 0;
    sn_bytes left = process->input;
    double started = sn_system_seconds(), reported = 0;
    for (bool feeding = true;;) {
        SN_RESERVE(arena, output, size + CHUNK + 1);
        SN_TRY(sn_arena_status(arena));
        output[size] = 0;
        process->output = (sn_bytes){output, size};
        double spent = sn_system_seconds() - started;
        if (spent > process->seconds) {
            process->ending = SN_TIMED_OUT;
            return SINEW_OK;
        }
        if (spent > reported + 0.5 || sn_cancelled(arena->context)) {
            reported = spent;
            SN_TRY(sn_progress(arena->context, (float)(spent / (spent + 5)))); /* it tells nothing, so this creeps */
        }
        (void)poll(&(struct pollfd){channel, feeding ? POLLIN | POLLOUT : POLLIN, 0}, 1, POLL_MILLISECONDS);
        feeding = feeding && feed(channel, &left);
        ssize_t got = recv(channel, output + size, CHUNK, MSG_DONTWAIT);
        if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
            return SINEW_OK;
        size += got > 0 ? (size_t)got : 0;
        if (size > process->output_limit)
            return sn_fail(arena->context, SINEW_ERROR_LIMIT, "it decodes to more than the limit of %zu MB. Reduce it.",
                           process->output_limit >> 20);
    }
}

sinew_status sn_run_process(sn_arena *arena, sn_process *process) {
    int ends[2]; /* a socket, since writing to a broken pipe would raise a signal in the host */
    pid_t child;
    process->ending = SN_NOT_STARTED;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return SINEW_OK;
    bool started = spawn(process->words, ends[1], &child);
    close(ends[1]);
    process->ending = started ? SN_EXITED : SN_NOT_STARTED;
    sinew_status status = started ? converse(arena, process, ends[0]) : SINEW_OK;
    close(ends[0]);
    if (!started)
        return SINEW_OK;
    if (status != SINEW_OK || process->ending == SN_TIMED_OUT)
        kill(child, SIGKILL);
    int how = 0; /* stays so in a host that reaps its children itself */
    while (waitpid(child, &how, 0) < 0 && errno == EINTR)
        continue;
    if (process->ending == SN_EXITED && WIFSIGNALED(how))
        process->ending = WTERMSIG(how) == SIGXCPU ? SN_TIMED_OUT : SN_CRASHED;
    return status == SINEW_OK ? sn_progress(arena->context, 1) : status; /* Ctrl+C also ends the child */
}

char *sn_program_folder(sn_arena *arena) {
    char *path = sn_real_path(arena, "/proc/self/exe"), *slash = path ? strrchr(path, '/') : NULL;
    if (slash)
        *slash = '\0';
    return path;
}
