/* Tells a file's format and hands it to its reader. */
#include <string.h>

#include "base/text.h"
#include "formats/import/readers.h"
#include "formats/lines.h"
#include "formats/model.h"
#include "formats/model_limits.h"

typedef struct loading {
    sn_source source;
    sn_bytes given;
} loading;

void sinew_load_defaults_into(sinew_load_options *made, size_t size) {
    sinew_load_options defaults = {.size = sizeof defaults};
    sn_hand_out(made, size, &defaults);
}

static sinew_status get_bytes(sn_arena *arena, const loading *job, sn_source *source) {
    sn_bytes file = job->given;
    if (source->origin.path) {
        SN_TRY(sn_read_file(arena, source->origin.path, SN_MAX_FILE_BYTES, &file));
        source->data = (char *)file.data;
    } else {
        source->data = SN_NEW(arena, char, file.size + 1);
        SN_TRY(sn_arena_status(arena));
        if (file.size > 0)
            memcpy(source->data, file.data, file.size);
    }
    source->size = file.size;
    return SINEW_OK;
}

static sinew_status read_model(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                               void *data) {
    static const char *const names[] = {"glTF", "FBX", "DAE", "OBJ", "PLY", "STL"};
    (void)scene;
    sn_source source = ((const loading *)data)->source;
    const char *file_name = source.origin.path ? sn_path_name(source.origin.path) : "Mesh";
    source.name = sn_arena_format(scratch, "%.*s", (int)(sn_path_ending(file_name) - file_name), file_name);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(sn_begin_stage(context, "Reading"));
    SN_TRY(get_bytes(&gltf->memory, data, &source));
    const char *file = source.data;
    SN_TRY(sn_plain_text(&gltf->memory, &source.data, &source.size));
    sn_format format;
    SN_TRY(sn_tell_format(context, &source, &format));
    gltf->format = names[format];
    if (format == SN_FORMAT_GLTF) /* its views stay in the file's bytes */
        return sn_gltf_read(gltf, (sn_bytes){(const uint8_t *)source.data, source.size}, &source.origin);
    SN_TRY(format == SN_FORMAT_OBJ   ? sn_read_obj(scratch, gltf, &source)
           : format == SN_FORMAT_PLY ? sn_read_ply(scratch, gltf, &source)
           : format == SN_FORMAT_STL ? sn_read_stl(scratch, gltf, &source)
                                     : sn_read_through_helper(scratch, gltf, &source, format));
    sn_arena_release(&gltf->memory, file);
    return SINEW_OK;
}

sinew_status sinew_model_load(sinew_context *context, const char *path, const sinew_load_options *options,
                              sinew_model **model) {
    sinew_load_options chosen = sinew_load_defaults();
    sn_overlay_options(&chosen, options);
    loading job = {.source = {.origin = {path, chosen.allow_outside_files}, .importer = chosen.importer_path}};
    return sn_blame(context, sn_model_create(context, read_model, &job, model), path);
}

sinew_status sinew_model_from_bytes(sinew_context *context, const void *data, size_t size,
                                    const sinew_load_options *options, sinew_model **model) {
    sinew_load_options chosen = sinew_load_defaults();
    sn_overlay_options(&chosen, options);
    loading job = {.source = {.importer = chosen.importer_path}, .given = {data, size}};
    return sn_model_create(context, read_model, &job, model);
}
