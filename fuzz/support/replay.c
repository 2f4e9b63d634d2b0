/* Stands in for libFuzzer in ordinary builds: runs a target on each file in a folder, whole and cut short. */
#include <stdio.h>

#include "base/file.h"
#include "base/folder.h"
#include "support/fuzzing.h"

enum { CUTS = 64, LARGEST_SEED = 1 << 20 };

static sinew_status replay_folder(sn_arena *scratch, const char *folder) {
    char **names;
    size_t count;
    SN_TRY(sn_list_folder(scratch, folder, &names, &count));
    if (count == 0)
        return sn_fail(scratch->context, SINEW_ERROR_READ, "%s holds no seeds.", folder);
    for (size_t i = 0; i < count; i++) {
        sn_bytes seed;
        puts(names[i]);
        fflush(stdout);
        SN_TRY(sn_read_file(scratch, sn_arena_format(scratch, "%s/%s", folder, names[i]), LARGEST_SEED, &seed));
        for (size_t cut = 0; cut <= CUTS; cut++) {
            size_t size = seed.size * cut / CUTS;
            const uint8_t *exact = SN_COPY(scratch, uint8_t, seed.data, size); /* so that ASan sees an overrun */
            SN_TRY(sn_arena_status(scratch));
            LLVMFuzzerTestOneInput(exact, size);
            sn_arena_release(scratch, exact);
        }
    }
    return SINEW_OK;
}

int main(int count, char **words) {
    sinew_context *context;
    if (count != 2 || sinew_context_create(NULL, &context) != SINEW_OK) {
        fputs("Usage: fuzz_NAME FOLDER\n", stderr);
        return 2;
    }
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = replay_folder(&scratch, words[1]);
    if (status != SINEW_OK)
        fprintf(stderr, "%s\n", sinew_context_error(context));
    sn_arena_free(&scratch);
    sinew_context_destroy(context);
    return status != SINEW_OK;
}
