/* Tells a file's format and hands it to its reader. */
#include <string.h>

#include "formats/model.h"
#include "formats/model_limits.h"

typedef struct loading {
    sn_origin origin;
    sn_bytes given;
} loading;

sinew_load_options sinew_load_defaults(void) { return (sinew_load_options){.size = sizeof(sinew_load_options)}; }

static sinew_status read_model(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                               void *data) {
    (void)scene, (void)scratch;
    loading *job = data;
    SN_TRY(sn_begin_stage(context, "Reading"));
    sn_bytes file = job->given;
    if (job->origin.path)
        SN_TRY(sn_read_file(&gltf->memory, job->origin.path, SN_MAX_FILE_BYTES, &file));
    else
        file.data = SN_COPY(&gltf->memory, uint8_t, file.data, file.size);
    SN_TRY(sn_arena_status(&gltf->memory));
    return sn_gltf_read(gltf, file, &job->origin);
}

sinew_status sinew_model_load(sinew_context *context, const char *path, const sinew_load_options *options,
                              sinew_model **model) {
    sinew_load_options chosen = sinew_load_defaults();
    sn_overlay_options(&chosen, options);
    loading job = {.origin = {path, chosen.allow_outside_files}};
    return sn_blame(context, sn_model_create(context, read_model, &job, model), path);
}

sinew_status sinew_model_from_bytes(sinew_context *context, const void *data, size_t size, sinew_model **model) {
    return sn_model_create(context, read_model, &(loading){.given = {data, size}}, model);
}
