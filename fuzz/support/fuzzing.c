#include "support/fuzzing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/system.h"

enum { LARGEST_BLOCK = 16 << 20, BUDGET = 128 << 20 };

static size_t taken;
static char folder[] = "/tmp/sinew-fuzz-XXXXXX";

static void *allocate(void *user, size_t size, size_t alignment) {
    if (size > LARGEST_BLOCK || taken + size > BUDGET)
        return NULL;
    taken += size;
    return sn_system_allocator().allocate(user, size, alignment);
}

static void release(void *user, void *memory, size_t size) {
    taken -= size;
    sn_system_allocator().release(user, memory, size);
}

static bool is_not_guessing(void *user, const char *stage, float done) {
    (void)user, (void)done;
    return strcmp(stage, "Finding the limbs") != 0;
}

sinew_context *fuzz_context(void) {
    sinew_context_options options = sinew_context_defaults();
    options.progress = is_not_guessing;
    options.allocator = (sinew_allocator){allocate, release, NULL};
    options.threads = 1;
    sinew_context *context;
    if (sinew_context_create(&options, &context) != SINEW_OK)
        abort();
    return context;
}

static void remove_folder(void) {
    sn_arena scratch = sn_arena_make(fuzz_context());
    char **names;
    size_t count = 0;
    (void)sn_list_folder(&scratch, folder, &names, &count);
    for (size_t i = 0; i < count; i++)
        remove(sn_arena_format(&scratch, "%s/%s", folder, names[i]));
    rmdir(folder);
    sn_arena_free(&scratch);
    sinew_context_destroy(scratch.context);
}

const char *fuzz_file(const char *name, const uint8_t *data, size_t size) {
    static char path[256];
    if (!path[0] && (!mkdtemp(folder) || atexit(remove_folder) != 0))
        abort();
    snprintf(path, sizeof path, "%s/%s", folder, name);
    remove(path); /* some file systems flush a file that is written over */
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
    return path;
}
