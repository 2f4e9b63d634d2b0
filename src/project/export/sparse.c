/* Godot 3 fills a sparse accessor that has no buffer view from the first one, where glTF means zeros. One view of
   zeros beneath them all is right in every reader, and costs as much as a single dense morph target. */
#include "project/export/steps.h"

enum { VERTEX_TARGET = 34962 };

static bool needs_zeros(const sn_gltf *gltf, int accessor) {
    const json_object *item = sn_gltf_item(gltf, "accessors", accessor);
    return item && !sn_json_get(item, "bufferView") && sn_json_index(item, "componentType") == SN_GLTF_FLOAT &&
           sn_gltf_accessor_width(gltf, accessor) == 3;
}

/* Gives the most vertices among the targets that need zeros, and points those at `view` unless it is -1. */
static size_t visit_targets(sn_gltf *gltf, int view) {
    size_t most = 0;
    for (int mesh = 0; mesh < sn_gltf_count(gltf, "meshes"); mesh++) {
        const json_object *primitives = sn_json_get(sn_gltf_item(gltf, "meshes", mesh), "primitives");
        for (int i = 0; i < sn_json_count(primitives); i++) {
            const json_object *targets = sn_json_get(sn_json_at(primitives, i), "targets");
            for (int k = 0; k < sn_json_count(targets); k++) {
                SN_JSON_EACH (sn_json_at(targets, k), attribute) {
                    int accessor = sn_json_as_index(attribute.val);
                    if (!needs_zeros(gltf, accessor))
                        continue;
                    most = sn_max_size(most, sn_gltf_accessor_count(gltf, accessor));
                    if (view < 0)
                        continue;
                    sn_json_set_int(sn_gltf_item(gltf, "accessors", accessor), "bufferView", view);
                    sn_json_remove(sn_gltf_item(gltf, "accessors", accessor), "byteOffset"); /* it was not checked */
                }
            }
        }
    }
    return most;
}

sinew_status sn_back_sparse_targets(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                                    void *data) {
    (void)context, (void)scene, (void)scratch, (void)data;
    size_t size = visit_targets(gltf, -1) * sizeof(sinew_vec3);
    if (size == 0)
        return SINEW_OK;
    const uint8_t *zeros = SN_NEW(&gltf->memory, uint8_t, size);
    SN_TRY(sn_arena_status(&gltf->memory));
    int view;
    SN_TRY(sn_gltf_add_view(gltf, (sn_bytes){zeros, size}, &view));
    sn_json_set_int(sn_gltf_item(gltf, "bufferViews", view), "byteStride", sizeof(sinew_vec3));
    sn_json_set_int(sn_gltf_item(gltf, "bufferViews", view), "target", VERTEX_TARGET);
    visit_targets(gltf, view);
    return SINEW_OK;
}
