/* A document's skins, and their weights for the flat mesh. */
#include <stdio.h>
#include <string.h>

#include "base/maths.h"
#include "formats/model.h"
#include "weights/table.h"

enum { MOST_SETS = SN_ROW_CAPACITY / SN_GLTF_SET_WIDTH, NAME_SIZE = 24 };

int sn_gltf_node_skin(const sn_gltf *gltf, int node) {
    const json_object *primitives = sn_gltf_node_primitives(gltf, node);
    for (int i = 0; i < sn_json_count(primitives); i++)
        if (sn_gltf_attribute(sn_json_at(primitives, i), "JOINTS_0") >= 0)
            return sn_json_index(sn_gltf_item(gltf, "nodes", node), "skin");
    return -1;
}

sinew_matrix *sn_gltf_inverse_binds(sn_arena *arena, const sn_gltf *gltf, int skin) {
    const json_object *item = sn_gltf_item(gltf, "skins", skin);
    int count = sn_json_count(sn_json_get(item, "joints")), accessor = sn_json_index(item, "inverseBindMatrices");
    size_t stored = sn_gltf_accessor_count(gltf, accessor);
    sinew_matrix *matrices = SN_NEW(arena, sinew_matrix, (size_t)count);
    float *columns = sn_gltf_floats(arena, gltf, accessor, 16);
    if (!matrices || !columns)
        return NULL;
    for (int i = 0; i < count; i++) {
        matrices[i] = SN_MATRIX_IDENTITY;
        for (int cell = 0; (size_t)i < stored && cell < 12; cell++)
            matrices[i].rows[cell % 3][cell / 3] = columns[16 * i + 4 * (cell / 3) + cell % 3];
    }
    sn_arena_release(arena, columns);
    return matrices;
}

sinew_status sn_gltf_set_inverse_binds(sn_gltf *gltf, int skin, const sinew_matrix *matrices, int count) {
    float *columns = SN_NEW(&gltf->memory, float, 16 * (size_t)count);
    SN_TRY(sn_arena_status(&gltf->memory));
    for (int i = 0; i < count; i++) {
        for (int cell = 0; cell < 12; cell++)
            columns[16 * i + 4 * (cell / 3) + cell % 3] = matrices[i].rows[cell % 3][cell / 3];
        columns[16 * i + 15] = 1;
    }
    int accessor;
    SN_TRY(sn_gltf_adopt_accessor(gltf, columns, (size_t)count, 16, SN_GLTF_FLOAT, SN_GLTF_DATA, &accessor));
    sn_json_set_int(sn_gltf_item(gltf, "skins", skin), "inverseBindMatrices", accessor);
    return SINEW_OK;
}

static int set_accessor(const json_object *primitive, const char *kind, int set) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s_%d", kind, set);
    return sn_gltf_attribute(primitive, name);
}

static int set_count(const json_object *primitive) {
    int count = 0;
    while (count < MOST_SETS && set_accessor(primitive, "JOINTS", count) >= 0 &&
           set_accessor(primitive, "WEIGHTS", count) >= 0)
        count++;
    return count;
}

/* Puts a share in its own slot, or if the table has no such slot, in place of a weaker one. */
static void store_share(sinew_weights *weights, size_t vertex, int slot, int bone, float share) {
    float *shares = weights->shares + vertex * (size_t)weights->influences;
    if (slot >= weights->influences) {
        slot = 0;
        for (int i = 1; i < weights->influences; i++)
            slot = shares[i] < shares[slot] ? i : slot;
        if (!(share > shares[slot]))
            return;
    }
    shares[slot] = share;
    weights->bones[vertex * (size_t)weights->influences + (size_t)slot] = (uint16_t)bone;
}

static sinew_status read_skinned_part(sn_arena *scratch, const sn_gltf *gltf, const sn_scene *scene, size_t index,
                                      sinew_weights *weights) {
    const sinew_part_info *part = &scene->parts[index];
    const json_object *primitive = sn_part_primitive(gltf, &scene->sources[index]);
    const json_object *joints = sn_json_get(sn_gltf_item(gltf, "skins", scene->sources[index].skin), "joints");
    uint32_t joint_count = (uint32_t)sn_json_count(joints);
    int *bone_of_joint = SN_NEW(scratch, int, joint_count);
    uint32_t *slots = SN_NEW(scratch, uint32_t, SN_GLTF_SET_WIDTH * part->vertex_count);
    float *shares = SN_NEW_UNCLEARED(scratch, float, SN_GLTF_SET_WIDTH * part->vertex_count);
    SN_TRY(sn_arena_status(scratch));
    for (uint32_t i = 0; i < joint_count; i++)
        bone_of_joint[i] = scene->nodes[sn_json_as_index(sn_json_at(joints, (int)i))].bone;
    for (int set = 0, sets = set_count(primitive); set < sets; set++) {
        memset(shares, 0, SN_GLTF_SET_WIDTH * part->vertex_count * sizeof *shares); /* the set may be narrow */
        sn_gltf_copy_integers(gltf, set_accessor(primitive, "JOINTS", set), SN_GLTF_SET_WIDTH, slots);
        sn_gltf_copy_floats(gltf, set_accessor(primitive, "WEIGHTS", set), SN_GLTF_SET_WIDTH, shares);
        for (size_t i = 0; i < SN_GLTF_SET_WIDTH * part->vertex_count; i++) {
            if (shares[i] == 0 || !isfinite(shares[i]))
                continue;
            if (slots[i] >= joint_count)
                return sn_fail(
                    scratch->context, SINEW_ERROR_MALFORMED,
                    "a joint index in mesh \"%s\" is out of range: %u, in a skin of %u. Export the model again.",
                    part->mesh_name, slots[i], joint_count);
            store_share(weights, part->first_vertex + i / SN_GLTF_SET_WIDTH,
                        SN_GLTF_SET_WIDTH * set + (int)(i % SN_GLTF_SET_WIDTH), bone_of_joint[slots[i]], shares[i]);
        }
    }
    return SINEW_OK;
}

int sn_holder_of(const sn_scene *scene, int node) {
    for (; node >= 0; node = scene->nodes[node].parent)
        if (scene->nodes[node].bone >= 0 && sinew_skeleton_bone(scene->skeleton, scene->nodes[node].bone)->deforms)
            return scene->nodes[node].bone;
    return -1;
}

sinew_status sn_scene_weights(sinew_context *context, const sn_gltf *gltf, const sn_scene *scene,
                              sinew_weights **weights) {
    int influences = SN_GLTF_SET_WIDTH;
    for (size_t i = 0; i < scene->part_count; i++)
        if (scene->sources[i].skin >= 0 && set_count(sn_part_primitive(gltf, &scene->sources[i])) > 1)
            influences = SINEW_MAX_INFLUENCES;
    SN_TRY(sinew_weights_create(context, scene->mesh.vertex_count, influences, NULL, NULL, weights));
    sinew_status status = SINEW_OK;
    for (size_t i = 0; i < scene->part_count && status == SINEW_OK; i++) {
        sn_arena scratch = sn_arena_make(context);
        int holder = scene->sources[i].skin < 0 ? sn_holder_of(scene, scene->sources[i].node) : -1;
        if (scene->sources[i].skin >= 0)
            status = read_skinned_part(&scratch, gltf, scene, i, *weights);
        for (size_t vertex = 0; holder >= 0 && vertex < scene->parts[i].vertex_count; vertex++)
            store_share(*weights, scene->parts[i].first_vertex + vertex, 0, holder, 1);
        sn_arena_free(&scratch);
    }
    if (status != SINEW_OK) {
        sinew_weights_destroy(*weights);
        *weights = NULL;
    }
    return status;
}

sinew_status sinew_model_weights(sinew_context *context, const sinew_model *model, sinew_weights **weights) {
    return sn_scene_weights(context, &model->gltf, &model->scene, weights);
}
