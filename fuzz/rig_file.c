/* Reads a rig file, lays it over a small mesh, and checks that what is then written can be read. */
#include "formats/rig_file/rig_file.h"

#include <stdlib.h>

#include "support/fuzzing.h"

/* Two tetrahedra, so that there are pieces and a mirror image. */
static const sinew_vec3 positions[] = {{0.5f, 0.2f, 0.1f},  {0.6f, 0.3f, 0},  {0.4f, 0, 0},  {0.5f, 2, 0},
                                       {-0.5f, 0.2f, 0.1f}, {-0.6f, 0.3f, 0}, {-0.4f, 0, 0}, {-0.5f, 2, 0}};
static const uint32_t indices[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3, 4, 5, 6, 4, 7, 5, 4, 6, 7, 5, 7, 6};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const sinew_mesh mesh = {positions, SN_COUNT(positions), indices, SN_COUNT(indices) / 3};
    sinew_context *context = fuzz_context();
    sn_arena scratch = sn_arena_make(context);
    sn_rig_job job;
    sn_saved_rig saved;
    sinew_model *model = NULL;
    sinew_rig *rig = NULL;
    sn_bytes text;
    bool failed = sn_rig_file_read(&scratch, (sn_bytes){data, size}, &job, &saved) ||
                  sinew_model_from_mesh(context, "Body", &mesh, NULL, &model) ||
                  sinew_rig_create(context, &mesh, NULL, &rig) ||
                  sn_rig_restore(context, rig, &saved, &saved.settings, NULL, NULL) ||
                  sn_rig_file_write(&scratch, &job, model, rig, &text);
    if (!failed && sn_rig_file_read(&scratch, text, &job, &saved) == SINEW_ERROR_MALFORMED)
        abort();
    sinew_rig_destroy(rig);
    sinew_model_destroy(model);
    sn_arena_free(&scratch);
    sinew_context_destroy(context);
    return 0;
}
