/* Brings a document's pictures into it. */
#include <limits.h>
#include <string.h>

#include "formats/gltf/reading.h"
#include "formats/model_limits.h"
#include "formats/pictures/codecs.h"

static bool is_fatal(sinew_status status) { return status == SINEW_ERROR_MEMORY || status == SINEW_ERROR_CANCELLED; }

static sinew_status store_image(sn_gltf *gltf, json_object *image, sn_bytes file, const char *type) {
    int view;
    SN_TRY(sn_gltf_add_view(gltf, file, &view));
    sn_json_set_int(image, "bufferView", view);
    sn_json_set_text(image, "mimeType", type);
    sn_json_remove(image, "uri");
    return SINEW_OK;
}

sinew_status sn_gltf_set_image_file(sn_gltf *gltf, json_object *image, sn_bytes file, bool *taken) {
    const char *type = sn_picture_media_type(file);
    *taken = type != NULL;
    if (type)
        return store_image(gltf, image, file, type);
    sn_arena scratch = sn_arena_make(gltf->memory.context);
    sinew_image pixels;
    sinew_status status = sn_decode_picture(&scratch, file, &pixels);
    if (status == SINEW_OK)
        status = sn_encode_png(&gltf->memory, &pixels, &file);
    sn_arena_free(&scratch);
    *taken = status == SINEW_OK;
    return *taken ? store_image(gltf, image, file, "image/png") : is_fatal(status) ? status : SINEW_OK;
}

json_object *sn_gltf_set_texture(sn_gltf *gltf, json_object *owner, const char *slot, int image) {
    int texture;
    sn_json_set_int(sn_gltf_add_named(gltf, "textures", NULL, &texture), "source", image);
    json_object *reference = sn_json_set(owner, slot, json_object_new_object());
    sn_json_set_int(reference, "index", texture);
    return reference;
}

/* `seen` maps a file's path to the image that already holds it. */
static sinew_status embed_file(sn_gltf *gltf, json_object *image, const char *reference, const char *path,
                               json_object *seen, size_t *total) {
    sinew_context *context = gltf->memory.context;
    const json_object *twin = sn_json_get(seen, path);
    if (twin) {
        sn_json_set_int(image, "bufferView", sn_json_index(twin, "bufferView"));
        sn_json_set_text(image, "mimeType", sn_json_text(twin, "mimeType", ""));
        sn_json_remove(image, "uri");
        return SINEW_OK;
    }
    sn_bytes file = {0};
    bool taken = false;
    sinew_status status = sn_read_file(&gltf->memory, path, INT_MAX, &file);
    if (status == SINEW_OK)
        status = sn_gltf_set_image_file(gltf, image, file, &taken);
    if (is_fatal(status))
        return status;
    if (!taken) {
        sn_warn(context, "unreadable-texture", "the texture \"%s\" was left out: %s", reference,
                sinew_context_error(context));
        sn_arena_release(&gltf->memory, file.data);
        return SINEW_OK;
    }
    sn_json_set(seen, path, json_object_get(image));
    *total += file.size;
    if (*total > SN_MAX_DECODED_BYTES)
        return sn_fail(context, SINEW_ERROR_LIMIT,
                       "its pictures come to more than the limit of %zu MB. Scale them down.",
                       SN_MAX_DECODED_BYTES >> 20);
    return SINEW_OK;
}

static sinew_status embed_image(sn_gltf *gltf, const sn_origin *origin, json_object *image, json_object *seen,
                                size_t *total) {
    const char *uri = sn_json_text(image, "uri", NULL);
    if (!uri || sn_json_get(image, "bufferView"))
        return SINEW_OK;
    if (sn_uri_is_data(uri)) {
        sn_bytes file;
        SN_TRY(sn_uri_decode_data(&gltf->memory, uri, &file));
        const char *type = sn_picture_media_type(file);
        return type ? store_image(gltf, image, file, type) : SINEW_OK;
    }
    const char *reference = sn_uri_to_path(&gltf->memory, uri), *path;
    SN_TRY(sn_arena_status(&gltf->memory));
    sn_finding finding;
    SN_TRY(sn_find_neighbour(&gltf->memory, origin, reference, SN_NEIGHBOUR_PICTURE, &finding, &path));
    if (finding == SN_MISSING && strcmp(reference, uri) != 0)
        SN_TRY(sn_find_neighbour(&gltf->memory, origin, uri, SN_NEIGHBOUR_PICTURE, &finding, &path));
    if (finding == SN_FOUND)
        return embed_file(gltf, image, reference, path, seen, total);
    sn_warn(gltf->memory.context, sn_finding_code(finding, SN_NEIGHBOUR_PICTURE), "the texture \"%s\" %s", reference,
            sn_finding_advice(finding));
    return SINEW_OK;
}

sinew_status sn_gltf_embed_images(sn_gltf *gltf, const sn_origin *origin) {
    json_object *seen = json_object_new_object();
    size_t total = 0;
    sinew_status status = SINEW_OK;
    for (int i = 0, count = sn_gltf_count(gltf, "images"); i < count && status == SINEW_OK; i++) {
        status = embed_image(gltf, origin, sn_gltf_item(gltf, "images", i), seen, &total);
        if (status == SINEW_OK)
            status = sn_progress(gltf->memory.context, (float)i / (float)count);
    }
    json_object_put(seen);
    return status;
}
