/* What the import helper reads of an FBX by itself, beside assimp: clusters and morph channels. */
#include <stdlib.h>
#include <string.h>

#include "import/import.h"
#include "support/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    conversion job = {.fbx = true};
    char *bytes = memcpy(allocate(size + 1, 1), data, size);
    find_morph_channels(&job, bytes, size);
    free(number_clusters(&job, bytes, &size));
    free(job.clusters);
    json_object_put(job.weight_of_channel);
    json_object_put(job.place_of_channel);
    return 0;
}
