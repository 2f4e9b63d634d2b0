/* glTF in, through every step of export and `sinew pose`, and out in each format. */
#include "support/fuzzing.h"

static bool discard(void *user, const void *data, size_t size) {
    (void)user, (void)data, (void)size;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sinew_context *context = fuzz_context();
    sinew_model *model;
    if (sinew_model_from_bytes(context, data, size, NULL, &model) == SINEW_OK) {
        sinew_export_options options = sinew_export_preset((sinew_engine)(size % (SINEW_ENGINE_VRM + 1)));
        options.format = size % 7 == 0 ? SINEW_FORMAT_BVH : options.format;
        options.forward &= sinew_model_skeleton(model) != NULL; /* or its front would be guessed */
        options.height = size % 5 ? 1.8f : 0;
        options.lods = size % 11 < 3 ? 2 : 0;
        options.triangles = size % 13 < 3 ? 2 : 0;
        sinew_export *ready;
        if (sinew_export_create(context, model, &options, &ready) == SINEW_OK) {
            if (options.format == SINEW_FORMAT_FBX || options.format == SINEW_FORMAT_BVH)
                (void)sinew_export_write(context, ready, discard, NULL);
            else
                fuzz_read_back(context, sinew_export_model(ready));
        }
        sinew_export_destroy(ready);
        sinew_still_options still = sinew_still_defaults();
        still.clip = sinew_model_clip_count(model) > 0 ? sinew_model_clip_name(model, 0) : NULL;
        still.method = (sinew_skin_method)(size % 2);
        (void)sinew_model_make_still(context, model, &still);
    }
    sinew_model_destroy(model);
    sinew_context_destroy(context);
    return 0;
}
