/* Paths, files and other programs, for tests. */
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/testing.h"

static char scratch_folder[] = "/tmp/sinew-test-XXXXXX";
static char **kept_paths;
static size_t kept_count;

static const char *joined(const char *folder, const char *name) {
    kept_paths = realloc(kept_paths, (kept_count + 1) * sizeof *kept_paths);
    assert_non_null(kept_paths);
    assert_true(asprintf(&kept_paths[kept_count], "%s/%s", folder, name) > 0);
    return kept_paths[kept_count++];
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch(void) { nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS); }

const char *test_scratch_path(const char *name) {
    static bool made;
    if (!made) {
        assert_non_null(mkdtemp(scratch_folder));
        atexit(remove_scratch);
        made = true;
    }
    return joined(scratch_folder, name);
}

const char *test_source_path(const char *relative) { return joined(SINEW_SOURCE_DIR, relative); }

const char *test_build_path(const char *relative) { return joined(SINEW_BUILD_DIR, relative); }

const char *test_shared_path(const char *relative) {
    const char *path = joined(SINEW_SOURCE_DIR "/../shared", relative);
    if (access(path, F_OK) != 0)
        skip();
    return path;
}

void test_write_file(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

char *test_read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file)
        fail_msg("%s is not there", path);
    fseek(file, 0, SEEK_END);
    size_t length = (size_t)ftell(file);
    rewind(file);
    char *data = calloc(length + 1, 1);
    assert_int_equal(fread(data, 1, length, file), length);
    fclose(file);
    if (size)
        *size = length;
    return data;
}

static void read_start(const char *path, char *text, size_t capacity) {
    char *whole = test_read_file(path, NULL);
    snprintf(text, capacity, "%s", whole);
    free(whole);
}

test_run test_run_program(const char *const *words) {
    const char *out = test_scratch_path(".stdout"), *err = test_scratch_path(".stderr");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    /* A sanitizer's report must not pass for the command's own exit code 1. */
    setenv("ASAN_OPTIONS", "exitcode=99", 0);
    setenv("UBSAN_OPTIONS", "exitcode=99", 0);
    pid_t child;
    assert_int_equal(posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    test_run run = {.code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status)};
    read_start(out, run.out, sizeof run.out);
    read_start(err, run.err, sizeof run.err);
    return run;
}
