/* A node's morph targets. */
#include <math.h>

#include "formats/gltf/document.h"

static const json_object *mesh_of(const sn_gltf *gltf, int node) {
    return sn_gltf_item(gltf, "meshes", sn_json_index(sn_gltf_item(gltf, "nodes", node), "mesh"));
}

int sn_gltf_morph_count(const sn_gltf *gltf, int node) {
    return sn_json_count(sn_json_get(sn_json_at(sn_gltf_node_primitives(gltf, node), 0), "targets"));
}

float sn_gltf_morph_weight(const sn_gltf *gltf, int node, int target) {
    const json_object *own = sn_json_get(sn_gltf_item(gltf, "nodes", node), "weights");
    float weight =
        (float)json_object_get_double(sn_json_at(own ? own : sn_json_get(mesh_of(gltf, node), "weights"), target));
    return isfinite(weight) ? weight : 0;
}

const char *sn_gltf_morph_name(const sn_gltf *gltf, int node, int target) {
    const json_object *owners[] = {mesh_of(gltf, node), sn_json_at(sn_gltf_node_primitives(gltf, node), 0)};
    for (size_t i = 0; i < SN_COUNT(owners); i++) {
        json_object *name = sn_json_at(sn_json_get(sn_json_get(owners[i], "extras"), "targetNames"), target);
        if (json_object_is_type(name, json_type_string) && json_object_get_string_len(name) > 0)
            return json_object_get_string(name);
    }
    return NULL;
}
