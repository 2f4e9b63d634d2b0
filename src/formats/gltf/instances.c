/* EXT_mesh_gpu_instancing as plain nodes, which can be rigged one by one. */
#include "base/maths.h"
#include "formats/gltf/reading.h"
#include "formats/model_limits.h"

#define INSTANCING "EXT_mesh_gpu_instancing"

static json_object *instance_attributes(const sn_gltf *gltf, int node) {
    return sn_json_get(sn_gltf_extension(sn_gltf_item(gltf, "nodes", node), INSTANCING), "attributes");
}

static size_t instance_count(const sn_gltf *gltf, int node) {
    size_t count = 0;
    SN_JSON_EACH (instance_attributes(gltf, node), attribute)
        count = sn_max_size(count, sn_gltf_accessor_count(gltf, sn_json_as_index(attribute.val)));
    return count;
}

static sinew_status expand_node(sn_gltf *gltf, sn_arena *scratch, int index) {
    json_object *node = sn_gltf_item(gltf, "nodes", index);
    const json_object *attributes = instance_attributes(gltf, index);
    size_t count = instance_count(gltf, index);
    sinew_vec3 *places = SN_NEW(scratch, sinew_vec3, count), *scales = SN_NEW(scratch, sinew_vec3, count);
    sinew_quat *turns = SN_NEW(scratch, sinew_quat, count);
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < count; i++)
        scales[i] = sn_vec3(1, 1, 1);
    sn_gltf_copy_floats(gltf, sn_json_index(attributes, "TRANSLATION"), 3, (float *)places);
    sn_gltf_copy_floats(gltf, sn_json_index(attributes, "ROTATION"), 4, (float *)turns);
    sn_gltf_copy_floats(gltf, sn_json_index(attributes, "SCALE"), 3, (float *)scales);
    for (size_t i = 0; i < count; i++) {
        int child;
        json_object *instance = sn_gltf_add_named(gltf, "nodes", NULL, &child);
        sn_json_set_int(instance, "mesh", sn_json_index(node, "mesh"));
        if (sn_json_get(node, "weights"))
            sn_json_set(instance, "weights", sn_json_copy(sn_json_get(node, "weights")));
        sn_gltf_set_node_transform(instance, (sinew_transform){places[i], turns[i], scales[i]});
        sn_gltf_attach(gltf, child, index);
    }
    sn_gltf_remove_node_mesh(node);
    return SINEW_OK;
}

typedef struct run {
    int first, count;
} run;

/* A channel that weighed a node's morph targets now does so for each of its instances. */
static sinew_status spread_morph_channels(sn_gltf *gltf, const run *instances) {
    int added = 0;
    for (int i = 0; i < sn_gltf_count(gltf, "animations"); i++) {
        json_object *channels = sn_json_get(sn_gltf_item(gltf, "animations", i), "channels");
        for (int k = 0, count = sn_json_count(channels); k < count; k++) {
            json_object *channel = sn_json_at(channels, k);
            int node = sn_json_index(sn_json_get(channel, "target"), "node");
            if (node < 0 || sn_gltf_moved_node(channel) >= 0)
                continue;
            added += sn_max_int(instances[node].count - 1, 0);
            if (added > SN_MAX_NODES)
                return sn_fail(gltf->memory.context, SINEW_ERROR_LIMIT,
                               "its instances come to more than the limit of %d morph tracks. Remove some.",
                               SN_MAX_NODES);
            for (int n = 0; n < instances[node].count; n++) {
                json_object *own = n == 0 ? channel : sn_json_push(channels, sn_json_copy(channel));
                sn_json_set_int(sn_json_get(own, "target"), "node", instances[node].first + n);
            }
        }
    }
    return SINEW_OK;
}

sinew_status sn_gltf_expand_instances(sn_gltf *gltf) {
    int count = sn_gltf_count(gltf, "nodes");
    uint64_t total = (uint64_t)count;
    double vertices = 0;
    for (int i = 0; i < count; i++) {
        size_t instances = instance_count(gltf, i);
        const json_object *primitives = instances ? sn_gltf_node_primitives(gltf, i) : NULL;
        total += instances;
        for (int k = 0; k < sn_json_count(primitives); k++)
            vertices += (double)instances * (double)sn_gltf_vertex_count(gltf, sn_json_at(primitives, k));
    }
    if (total > SN_MAX_NODES || vertices > SN_MAX_VERTICES)
        return sn_fail(gltf->memory.context, SINEW_ERROR_LIMIT,
                       "its instances come to more than the limit of %d nodes or %d vertices. Remove some.",
                       SN_MAX_NODES, SN_MAX_VERTICES);
    run *instances = SN_NEW(&gltf->memory, run, (size_t)count);
    SN_TRY(sn_arena_status(&gltf->memory));
    for (int i = 0; i < count; i++) {
        instances[i].first = sn_gltf_count(gltf, "nodes");
        sn_arena scratch = sn_arena_make(gltf->memory.context);
        bool instanced = instance_count(gltf, i) > 0 && sn_gltf_node_primitives(gltf, i);
        sinew_status status = instanced ? expand_node(gltf, &scratch, i) : SINEW_OK;
        sn_arena_free(&scratch);
        SN_TRY(status);
        instances[i].count = sn_gltf_count(gltf, "nodes") - instances[i].first;
        sn_gltf_remove_extension(sn_gltf_item(gltf, "nodes", i), INSTANCING);
    }
    sn_gltf_undeclare_extension(gltf, INSTANCING);
    SN_TRY(spread_morph_channels(gltf, instances));
    sn_arena_release(&gltf->memory, instances);
    return SINEW_OK;
}
