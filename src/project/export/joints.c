/* New joints in a settled scene, whose skins all lie in model space. */
#include <string.h>

#include "project/export/steps.h"

sinew_transform sn_frame_within(const sinew_matrix *above, const sinew_matrix *frame) {
    sinew_matrix local = SN_MATRIX_IDENTITY;
    sn_matrix_invert(above, &local);
    local = sn_matrix_mul(&local, frame);
    sinew_transform parts = sn_matrix_decompose(&local);
    if (sn_distance(parts.scale, sn_vec3(1, 1, 1)) < 1e-5f)
        parts.scale = sn_vec3(1, 1, 1);
    return parts;
}

static int find_node(const sn_gltf *gltf, const char *name, int except) {
    for (int i = 0; i < sn_gltf_count(gltf, "nodes"); i++)
        if (i != except && sn_json_text_is(sn_gltf_item(gltf, "nodes", i), "name", name))
            return i;
    return -1;
}

sinew_status sn_claim_name(sn_arena *scratch, sn_gltf *gltf, int node, const char *name) {
    for (int other, number = 1; (other = find_node(gltf, name, node)) >= 0; number++) {
        const char *spare = sn_arena_format(scratch, "%s_source%.0d", name, number > 1 ? number : 0);
        SN_TRY(sn_arena_status(scratch));
        if (find_node(gltf, spare, -1) < 0)
            sn_json_set_text(sn_gltf_item(gltf, "nodes", other), "name", spare);
    }
    sn_json_set_text(sn_gltf_item(gltf, "nodes", node), "name", name);
    return SINEW_OK;
}

static bool lists(const json_object *joints, int node) {
    for (int i = 0; i < sn_json_count(joints); i++)
        if (sn_json_as_index(sn_json_at(joints, i)) == node)
            return true;
    return false;
}

sinew_status sn_list_joint(sn_arena *scratch, sn_gltf *gltf, int node, const sinew_matrix *frame) {
    for (int skin = 0; skin < sn_gltf_count(gltf, "skins"); skin++) {
        json_object *item = sn_gltf_item(gltf, "skins", skin), *joints = sn_json_get(item, "joints");
        int count = sn_json_count(joints);
        if (lists(joints, node))
            continue;
        sinew_matrix *binds = sn_gltf_inverse_binds(scratch, gltf, skin);
        SN_RESERVE(scratch, binds, (size_t)count + 1);
        SN_TRY(sn_arena_status(scratch));
        binds[count] = SN_MATRIX_IDENTITY;
        sn_matrix_invert(frame, &binds[count]);
        sn_json_push(joints, json_object_new_int(node));
        sn_json_remove(item, "skeleton"); /* it may no longer be above them all */
        SN_TRY(sn_gltf_set_inverse_binds(gltf, skin, binds, count + 1));
        sn_arena_release(scratch, binds);
    }
    return SINEW_OK;
}

sinew_status sn_add_joint(sn_arena *scratch, sn_gltf *gltf, const char *name, int parent, const sinew_matrix *above,
                          const sinew_matrix *frame, int *node) {
    sn_gltf_set_node_transform(sn_gltf_add_named(gltf, "nodes", NULL, node), sn_frame_within(above, frame));
    sn_gltf_attach(gltf, *node, parent);
    SN_TRY(sn_claim_name(scratch, gltf, *node, name));
    return sn_list_joint(scratch, gltf, *node, frame);
}
