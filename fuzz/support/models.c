#include <stdio.h>
#include <stdlib.h>

#include "support/fuzzing.h"

static bool append(void *stream, const void *data, size_t size) { return fwrite(data, 1, size, stream) == size; }

void fuzz_read_back(sinew_context *context, const sinew_model *model) {
    char *bytes = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    sinew_status status = sinew_model_write_glb(context, model, append, stream);
    fclose(stream);
    sinew_model *again = NULL;
    if (status == SINEW_OK)
        status = sinew_model_from_bytes(context, bytes, size, NULL, &again);
    if (status == SINEW_ERROR_MALFORMED ||
        (again && sinew_model_mesh(again).triangle_count != sinew_model_mesh(model).triangle_count)) {
        fprintf(stderr, "What was written does not read back: %s\n", sinew_context_error(context));
        abort();
    }
    sinew_model_destroy(again);
    free(bytes);
}

static void rig_with_one_bone(sinew_context *context, sinew_model *model) {
    sinew_skeleton *skeleton;
    sinew_weights *weights = NULL;
    sinew_bone bone = sinew_bone_defaults();
    bone.name = "Hips";
    if (sinew_skeleton_create(context, &skeleton) == SINEW_OK &&
        sinew_skeleton_add(context, skeleton, &bone) == SINEW_OK &&
        sinew_weights_create(context, sinew_model_mesh(model).vertex_count, 4, NULL, NULL, &weights) == SINEW_OK &&
        sinew_model_set_rig(context, model, skeleton, weights) == SINEW_OK)
        fuzz_read_back(context, model);
    sinew_weights_destroy(weights);
    sinew_skeleton_destroy(skeleton);
}

static void exercise(sinew_context *context, sinew_model *model) {
    if (model) {
        sinew_appearance appearance;
        sinew_weights *weights;
        (void)sinew_model_appearance(context, model, &appearance);
        if (sinew_model_weights(context, model, &weights) == SINEW_OK)
            (void)sinew_model_set_weights(context, model, weights);
        sinew_weights_destroy(weights);
        fuzz_read_back(context, model);
        rig_with_one_bone(context, model);
    }
    sinew_model_destroy(model);
    sinew_context_destroy(context);
}

void fuzz_model(const uint8_t *data, size_t size) {
    sinew_context *context = fuzz_context();
    sinew_model *model;
    (void)sinew_model_from_bytes(context, data, size, NULL, &model);
    exercise(context, model);
}

void fuzz_model_file(const char *path) {
    sinew_context *context = fuzz_context();
    sinew_model *model;
    (void)sinew_model_load(context, path, NULL, &model);
    exercise(context, model);
}
