#include "formats/soft/materials.h"

#include "base/text.h"
#include "formats/model.h"

#define TRANSFORM "KHR_texture_transform"

typedef struct borrowing {
    sn_gltf *gltf;
    const sn_gltf *source;
    int first_texture;
    const json_object *colour; /* the texture reference whose UVs the body has, or NULL */
} borrowing;

static int uv_set(const json_object *reference) {
    int set = sn_json_index(sn_gltf_extension(reference, TRANSFORM), "texCoord");
    set = set >= 0 ? set : sn_json_index(reference, "texCoord");
    return set > 0 ? set : 0;
}

static void shift_index(json_object *object, const char *key, int by) {
    if (sn_json_index(object, key) >= 0)
        sn_json_set_int(object, key, (int64_t)sn_json_index(object, key) + by);
}

static void declare_extensions(const borrowing *job, const json_object *owner) {
    SN_JSON_EACH (sn_json_get(owner, "extensions"), extension)
        sn_gltf_declare_extension(job->gltf, extension.key);
}

static void adapt_references(const borrowing *job, json_object *owner) {
    declare_extensions(job, owner);
    SN_JSON_EACH (owner, member) {
        if (!sn_ends_with_folded(member.key, "Texture")) {
            adapt_references(job, member.val);
        } else if (uv_set(member.val) != uv_set(job->colour)) {
            sn_json_remove(owner, member.key);
        } else {
            shift_index(member.val, "index", job->first_texture);
            sn_json_remove(member.val, "texCoord");
            if (uv_set(member.val) != 0 || sn_gltf_extension(job->colour, TRANSFORM))
                sn_gltf_remove_extension(member.val, TRANSFORM);
            declare_extensions(job, member.val);
        }
    }
}

static json_object *borrow(const borrowing *job, const char *list, int index) {
    json_object *copy = sn_json_copy(sn_gltf_item(job->source, list, index));
    return sn_gltf_item(job->gltf, list, sn_gltf_add(job->gltf, list, copy));
}

sinew_status sn_gltf_borrow_materials(sn_gltf *gltf, const sn_gltf *source) {
    borrowing job = {gltf, source, sn_gltf_count(gltf, "textures")};
    int first_image = sn_gltf_count(gltf, "images"), first_sampler = sn_gltf_count(gltf, "samplers");
    for (int i = 0; i < sn_gltf_count(source, "images"); i++) {
        json_object *image = borrow(&job, "images", i);
        sn_bytes file = sn_gltf_image_bytes(source, i);
        if (file.size == 0)
            continue;
        int view;
        file.data = SN_COPY(&gltf->memory, uint8_t, file.data, file.size);
        SN_TRY(sn_arena_status(&gltf->memory));
        SN_TRY(sn_gltf_add_view(gltf, file, &view));
        sn_json_set_int(image, "bufferView", view);
    }
    for (int i = 0; i < sn_gltf_count(source, "samplers"); i++)
        borrow(&job, "samplers", i);
    for (int i = 0; i < sn_gltf_count(source, "textures"); i++) {
        json_object *texture = borrow(&job, "textures", i);
        shift_index(texture, "source", first_image);
        shift_index(texture, "sampler", first_sampler);
        declare_extensions(&job, texture);
        SN_JSON_EACH (sn_json_get(texture, "extensions"), extension)
            shift_index(extension.val, "source", first_image);
    }
    for (int i = 0; i < sn_gltf_count(source, "materials"); i++) {
        job.colour = sn_gltf_colour_texture(sn_gltf_item(source, "materials", i));
        adapt_references(&job, borrow(&job, "materials", i));
    }
    return SINEW_OK;
}
