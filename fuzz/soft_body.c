/* Reads a saved body, with its hash put right so that the fuzzer gets past it. Then cuts, steps and draws it. */
#include "base/hash.h"
#include "formats/soft/body_file.h"
#include "support/fuzzing.h"

static void use(sinew_context *context, sinew_soft_body *body) {
    sinew_soft_world_options options = sinew_soft_world_defaults();
    options.substeps = 2;
    sinew_cut cut = sinew_cut_defaults();
    cut.point.x = 0.3f;
    sinew_soft_world *world;
    sinew_soft_buffers buffers;
    if (sinew_soft_world_create(context, &options, &world) == SINEW_OK &&
        sinew_soft_world_add(context, world, body) == SINEW_OK &&
        sinew_soft_body_cut(context, body, &cut) == SINEW_OK &&
        sinew_soft_world_step(context, world, 0.01f) == SINEW_OK)
        sinew_soft_body_detail(context, body, &buffers);
    sinew_soft_world_destroy(world);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sinew_context *context = fuzz_context();
    sn_arena scratch = sn_arena_make(context);
    uint8_t *file = SN_COPY(&scratch, uint8_t, data, size);
    sinew_soft_body *body = NULL;
    if (file && size >= SN_BODY_HASH_BYTES) {
        uint64_t hash = sn_hash(0, file, size - SN_BODY_HASH_BYTES);
        for (size_t i = 0; i < SN_BODY_HASH_BYTES; i++)
            file[size - SN_BODY_HASH_BYTES + i] = (uint8_t)(hash >> 8 * i);
    }
    if (file && sn_parse_body(context, (sn_bytes){file, size}, &body) == SINEW_OK)
        use(context, body);
    sinew_soft_body_destroy(body);
    sn_arena_free(&scratch);
    sinew_context_destroy(context);
    return 0;
}
