#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/maths.h"
#include "base/parallel.h"

enum { READ_CHUNK = 1 << 20, WRITE_CHUNK = 16 << 20 }; /* between looks at cancellation */

static sinew_status fail_with_errno(sinew_context *context, sinew_status status, const char *path, int number) {
    bool reading = status == SINEW_ERROR_READ;
    const char *cause = NULL;
    if (number == ENOENT || number == ENOTDIR)
        cause = reading ? "there is no such file. Check the path." : "its folder does not exist. Make it first.";
    else if (number == EACCES || number == EPERM || number == EROFS)
        cause = reading ? "permission denied. Make the file readable."
                        : "permission denied. Choose a folder and a file that you can write to.";
    else if (number == ENOSPC || number == EDQUOT || number == EFBIG)
        cause = "there is no room on the disk. Free some, or choose another folder.";
    else if (number == EISDIR)
        cause = "it is a folder. Name a file.";
    else if (number == ENODEV)
        cause = "it is a device or a pipe. Name a file.";
    else if (number == ENAMETOOLONG)
        cause = "the name is too long. Choose a shorter one.";
    const char *verb = reading ? "read" : "written";
    if (cause)
        return sn_fail(context, status, "%s: cannot be %s: %s", path, verb, cause);
    return sn_fail(context, status, "%s: cannot be %s: system error %d. Check the disk and try again.", path, verb,
                   number);
}

typedef struct reading {
    int file;
    uint8_t *data;
    atomic_int error;
    atomic_bool has_shrunk;
} reading;

static void read_range(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    reading *job = data;
    while (begin < end && !job->error && !job->has_shrunk) {
        ssize_t got = pread(job->file, job->data + begin, end - begin, (off_t)begin);
        if (got > 0)
            begin += (size_t)got;
        else if (got == 0)
            job->has_shrunk = true;
        else if (errno != EINTR)
            job->error = errno;
    }
}

static sinew_status read_open_file(sn_arena *arena, int file, const char *path, size_t limit, sn_bytes *bytes) {
    sinew_context *context = arena->context;
    struct stat facts;
    if (fstat(file, &facts) != 0)
        return fail_with_errno(context, SINEW_ERROR_READ, path, errno);
    if (!S_ISREG(facts.st_mode))
        return fail_with_errno(context, SINEW_ERROR_READ, path, S_ISDIR(facts.st_mode) ? EISDIR : ENODEV);
    if ((uint64_t)facts.st_size > limit)
        return sn_fail(context, SINEW_ERROR_LIMIT, "%s: is larger than the limit of %zu MB. Split or reduce it.", path,
                       limit >> 20);
    size_t size = (size_t)facts.st_size;
    reading job = {file, SN_NEW_UNCLEARED(arena, uint8_t, size + 1)};
    SN_TRY(sn_blame(context, sn_arena_status(arena), path));
    SN_TRY(sn_blame(context, sn_parallel_for(context, size, READ_CHUNK, read_range, &job), path));
    if (job.error)
        return fail_with_errno(context, SINEW_ERROR_READ, path, job.error);
    if (job.has_shrunk)
        return sn_fail(context, SINEW_ERROR_READ, "%s: changed while it was read. Try again when it is saved.", path);
    job.data[size] = 0;
    *bytes = (sn_bytes){job.data, size};
    return SINEW_OK;
}

sinew_status sn_read_file(sn_arena *arena, const char *path, size_t limit, sn_bytes *bytes) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* or opening a pipe would hang */
    if (file < 0)
        return fail_with_errno(arena->context, SINEW_ERROR_READ, path, errno);
    sinew_status status = read_open_file(arena, file, path, limit, bytes);
    close(file);
    return status;
}

static sinew_status write_runs(sinew_context *context, int file, const char *path, const sn_bytes *runs, size_t count) {
    size_t total = 0, written = 0;
    for (size_t i = 0; i < count; i++)
        total += runs[i].size;
    for (size_t i = 0; i < count; i++) {
        for (size_t done = 0; done < runs[i].size;) {
            SN_TRY(sn_blame(context, sn_progress(context, (float)(written + done) / (float)total), path));
            ssize_t put = write(file, runs[i].data + done, sn_min_size(runs[i].size - done, WRITE_CHUNK));
            if (put < 0 && errno != EINTR)
                return fail_with_errno(context, SINEW_ERROR_WRITE, path, errno);
            done += put > 0 ? (size_t)put : 0;
        }
        written += runs[i].size;
    }
    return SINEW_OK;
}

/* Opens a new hidden file beside `target`, so that a rename can put it in place. */
static sinew_status open_draft(sn_arena *scratch, const char *target, const char *path, char **draft, int *file) {
    const char *slash = strrchr(target, '/');
    int folder_length = slash ? (int)(slash - target) + 1 : 0;
    for (int attempt = 0;; attempt++) {
        *draft = sn_arena_format(scratch, "%.*s.sinew-%ld-%d.part", folder_length, target, (long)getpid(), attempt);
        SN_TRY(sn_blame(scratch->context, sn_arena_status(scratch), path));
        *file = open(*draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (*file >= 0)
            return SINEW_OK;
        if (errno != EEXIST || attempt == 4 * SN_MAX_THREADS)
            return fail_with_errno(scratch->context, SINEW_ERROR_WRITE, path, errno);
    }
}

static sinew_status replace_file(sn_arena *scratch, const char *target, const char *path, const sn_bytes *runs,
                                 size_t run_count) {
    sinew_context *context = scratch->context;
    struct stat old;
    bool replacing = stat(target, &old) == 0;
    if (replacing && !S_ISREG(old.st_mode))
        return fail_with_errno(context, SINEW_ERROR_WRITE, path, S_ISDIR(old.st_mode) ? EISDIR : ENODEV);
    if (replacing && access(target, W_OK) != 0)
        return fail_with_errno(context, SINEW_ERROR_WRITE, path, errno);
    char *draft = NULL;
    int file = -1;
    SN_TRY(open_draft(scratch, target, path, &draft, &file));
    if (replacing)
        (void)fchmod(file, old.st_mode & 0777); /* some file systems have no modes */
    sinew_status status = write_runs(context, file, path, runs, run_count);
    if (close(file) != 0 && status == SINEW_OK)
        status = fail_with_errno(context, SINEW_ERROR_WRITE, path, errno);
    if (status == SINEW_OK && rename(draft, target) != 0)
        status = fail_with_errno(context, SINEW_ERROR_WRITE, path, errno);
    if (status != SINEW_OK)
        unlink(draft);
    return status;
}

sinew_status sn_write_file(sinew_context *context, const char *path, const sn_bytes *runs, size_t run_count) {
    sn_arena scratch = sn_arena_make(context);
    char *linked = realpath(path, NULL); /* a symbolic link stays one */
    sinew_status status = replace_file(&scratch, linked ? linked : path, path, runs, run_count);
    free(linked);
    sn_arena_free(&scratch);
    return status;
}

uint64_t sn_file_stamp(const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0)
        return 0;
    const int64_t marks[] = {(int64_t)facts.st_ino, facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec};
    return sn_hash(0, marks, sizeof marks) | 1;
}

bool sn_file_exists(const char *path) { return access(path, F_OK) == 0; }

bool sn_is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool sn_same_file(const char *a, const char *b) {
    struct stat of_a, of_b;
    return stat(a, &of_a) == 0 && stat(b, &of_b) == 0 && of_a.st_dev == of_b.st_dev && of_a.st_ino == of_b.st_ino;
}
