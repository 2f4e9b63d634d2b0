/* Writes weights for the flat mesh into a document's primitives. */
#include <stdio.h>
#include <string.h>

#include "base/maths.h"
#include "base/parallel.h"
#include "formats/model.h"
#include "weights/table.h"

enum { NAME_SIZE = 24, ROW_BLOCK = 8192 };

static sinew_status attach_set(sn_gltf *gltf, json_object *primitive, int set, uint16_t *joints, const float *shares,
                               size_t count, bool narrow) {
    for (size_t i = 0; narrow && i < SN_GLTF_SET_WIDTH * count; i++)
        ((uint8_t *)joints)[i] = (uint8_t)joints[i];
    int accessor;
    char name[NAME_SIZE];
    SN_TRY(sn_gltf_adopt_accessor(gltf, joints, count, SN_GLTF_SET_WIDTH, narrow ? SN_GLTF_UINT8 : SN_GLTF_UINT16,
                                  SN_GLTF_ATTRIBUTE, &accessor));
    snprintf(name, sizeof name, "JOINTS_%d", set);
    sn_json_set_int(sn_json_get(primitive, "attributes"), name, accessor);
    SN_TRY(sn_gltf_adopt_accessor(gltf, shares, count, SN_GLTF_SET_WIDTH, SN_GLTF_FLOAT, SN_GLTF_ATTRIBUTE, &accessor));
    snprintf(name, sizeof name, "WEIGHTS_%d", set);
    sn_json_set_int(sn_json_get(primitive, "attributes"), name, accessor);
    return SINEW_OK;
}

typedef struct row_packing {
    const sinew_weights *weights;
    const int *joint_of_bone;
    size_t first_vertex, set_size;
    uint16_t *joints;
    float *shares;
    atomic_bool has_second_set, has_high_joint;
} row_packing;

static void pack_rows(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    row_packing *job = data;
    int widest = 0, highest_joint = 0;
    for (size_t vertex = begin; vertex < end; vertex++) {
        sn_row row;
        row.count = 0;
        sn_row_add_vertex(&row, job->weights, job->first_vertex + vertex, 1);
        sn_row_finish(&row, job->weights->influences);
        for (int i = 0; i < job->weights->influences || i % SN_GLTF_SET_WIDTH; i++) {
            size_t at = (size_t)(i / SN_GLTF_SET_WIDTH) * job->set_size + SN_GLTF_SET_WIDTH * vertex +
                        (size_t)(i % SN_GLTF_SET_WIDTH);
            bool used = i < row.count && row.shares[i] > 0;
            int joint = !used ? 0 : job->joint_of_bone ? job->joint_of_bone[row.bones[i]] : row.bones[i];
            job->joints[at] = (uint16_t)joint;
            job->shares[at] = used ? row.shares[i] : (float)(i == 0);
            highest_joint = sn_max_int(highest_joint, joint);
        }
        widest = sn_max_int(widest, row.count);
    }
    if (widest > SN_GLTF_SET_WIDTH)
        job->has_second_set = true;
    if (highest_joint > UINT8_MAX)
        job->has_high_joint = true;
}

sinew_status sn_gltf_set_weights(sn_gltf *gltf, json_object *primitive, const sinew_weights *weights,
                                 size_t first_vertex, const int *joint_of_bone) {
    size_t count = sn_gltf_vertex_count(gltf, primitive), set_size = SN_GLTF_SET_WIDTH * count;
    size_t slots = ((size_t)weights->influences + SN_GLTF_SET_WIDTH - 1) / SN_GLTF_SET_WIDTH * set_size;
    uint16_t *joints = SN_NEW_UNCLEARED(&gltf->memory, uint16_t, slots);
    float *shares = SN_NEW_UNCLEARED(&gltf->memory, float, slots);
    SN_TRY(sn_arena_status(&gltf->memory));
    row_packing job = {weights, joint_of_bone, first_vertex, set_size, joints, shares};
    SN_TRY(sn_parallel_for(gltf->memory.context, count, ROW_BLOCK, pack_rows, &job));
    sn_gltf_remove_weights(primitive);
    for (int set = 0; set <= job.has_second_set; set++)
        SN_TRY(attach_set(gltf, primitive, set, joints + (size_t)set * set_size, shares + (size_t)set * set_size, count,
                          !job.has_high_joint));
    return SINEW_OK;
}

sinew_status sn_check_weights_fit(sinew_context *context, const sn_scene *scene, const sinew_weights *weights,
                                  int bone_count) {
    if (weights->vertex_count != scene->mesh.vertex_count)
        return sn_fail(context, SINEW_ERROR_ARGUMENT,
                       "the weights are for %zu vertices, and the model has %zu. Weigh this model's mesh.",
                       weights->vertex_count, scene->mesh.vertex_count);
    for (size_t i = 0; i < weights->vertex_count * (size_t)weights->influences; i++)
        if (weights->bones[i] >= bone_count && weights->shares[i] > 0)
            return sn_fail(context, SINEW_ERROR_ARGUMENT,
                           "the weights name bone %d, and the skeleton has %d. Weigh the mesh for this skeleton.",
                           weights->bones[i], bone_count);
    return SINEW_OK;
}

/* A sample of the mesh is searched, which is close enough for wires and specks, and bounds the work. */
static size_t nearest_vertex(const sinew_mesh *mesh, sinew_vec3 point) {
    enum { SAMPLES = 2048 };
    size_t best = 0;
    for (size_t i = 0; i < mesh->vertex_count; i += mesh->vertex_count / SAMPLES + 1)
        if (sn_distance_squared(mesh->positions[i], point) < sn_distance_squared(mesh->positions[best], point))
            best = i;
    return best;
}

static sinew_status weigh_loose(sn_arena *scratch, sn_gltf *gltf, json_object *primitive, const sinew_mesh *mesh,
                                const sinew_matrix *placement, const sinew_weights *weights, const int *joint_of_bone) {
    size_t count = sn_gltf_vertex_count(gltf, primitive), width = (size_t)weights->influences;
    const sinew_vec3 *points = (sinew_vec3 *)sn_gltf_floats(scratch, gltf, sn_gltf_attribute(primitive, "POSITION"), 3);
    sinew_weights borrowed = {.vertex_count = count,
                              .influences = weights->influences,
                              .bones = SN_NEW(scratch, uint16_t, count * width),
                              .shares = SN_NEW(scratch, float, count *width)};
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < count; i++) {
        size_t nearest = nearest_vertex(mesh, sn_matrix_point(placement, points[i]));
        memcpy(borrowed.bones + i * width, weights->bones + nearest * width, width * sizeof(uint16_t));
        memcpy(borrowed.shares + i * width, weights->shares + nearest * width, width * sizeof(float));
        if (sn_cancelled(scratch->context))
            return sn_progress(scratch->context, 1);
    }
    return sn_gltf_set_weights(gltf, primitive, &borrowed, 0, joint_of_bone);
}

sinew_status sn_gltf_weigh_node(sn_arena *scratch, sn_gltf *gltf, const sn_scene *scene, size_t first_part,
                                const sinew_matrix *placement, const sinew_weights *weights, const int *joint_of_bone) {
    int node = scene->sources[first_part].node;
    json_object *primitives = sn_gltf_node_primitives(gltf, node);
    size_t part = first_part;
    for (int i = 0; i < sn_json_count(primitives); i++) {
        json_object *primitive = sn_json_at(primitives, i);
        if (part < scene->part_count && scene->sources[part].node == node && scene->sources[part].primitive == i)
            SN_TRY(sn_gltf_set_weights(gltf, primitive, weights, scene->parts[part++].first_vertex, joint_of_bone));
        else
            SN_TRY(weigh_loose(scratch, gltf, primitive, &scene->mesh, placement, weights, joint_of_bone));
    }
    return SINEW_OK;
}

/* Fills `joint_of_bone`, first adding to the skin every bone that has weight and that it does not list. */
static sinew_status complete_skin(sn_arena *scratch, sn_gltf *gltf, const sn_scene *scene, int skin,
                                  const bool *weighted, int *joint_of_bone) {
    json_object *item = sn_gltf_item(gltf, "skins", skin), *joints = sn_json_get(item, "joints");
    int bone_count = sinew_skeleton_bone_count(scene->skeleton), listed = sn_json_count(joints), count = listed;
    for (int bone = 0; bone < bone_count; bone++)
        joint_of_bone[bone] = -1;
    for (int i = listed - 1; i >= 0; i--)
        joint_of_bone[scene->nodes[sn_json_as_index(sn_json_at(joints, i))].bone] = i;
    sinew_matrix *binds = sn_gltf_inverse_binds(scratch, gltf, skin);
    SN_RESERVE(scratch, binds, (size_t)(listed + bone_count));
    SN_TRY(sn_arena_status(scratch));
    for (int bone = 0; bone < bone_count; bone++) {
        if (!weighted[bone] || joint_of_bone[bone] >= 0)
            continue;
        sinew_matrix inverse = SN_MATRIX_IDENTITY;
        sn_matrix_invert(&scene->nodes[scene->node_of_bone[bone]].bind, &inverse);
        binds[count] = sn_matrix_mul(&inverse, &scene->skin_placements[skin]);
        joint_of_bone[bone] = count++;
        sn_json_push(joints, json_object_new_int(scene->node_of_bone[bone]));
        sn_json_remove(item, "skeleton"); /* it may no longer be above them all */
    }
    if (count > listed)
        SN_TRY(sn_gltf_set_inverse_binds(gltf, skin, binds, count));
    sn_arena_release(scratch, binds);
    return SINEW_OK;
}

static bool has_any_share(const sinew_weights *weights, const sinew_part_info *part) {
    size_t width = (size_t)weights->influences;
    for (size_t i = part->first_vertex * width; i < (part->first_vertex + part->vertex_count) * width; i++)
        if (weights->shares[i] > 0)
            return true;
    return false;
}

/* Binds a mesh that had no skin to the first one. */
static sinew_status join_first_skin(sn_gltf *gltf, const sn_scene *scene, const sn_part_source *source) {
    json_object *node = sn_gltf_item(gltf, "nodes", source->node);
    sinew_matrix into_skin = SN_MATRIX_IDENTITY;
    sn_matrix_invert(&scene->skin_placements[0], &into_skin);
    into_skin = sn_matrix_mul(&into_skin, &source->placement);
    sn_json_set_int(node, "skin", 0);
    return sn_gltf_bake_mesh(gltf, sn_json_index(node, "mesh"), &into_skin);
}

static sinew_status replace_weights(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                                    void *data) {
    const sinew_weights *weights = data;
    size_t bone_count = (size_t)sinew_skeleton_bone_count(scene->skeleton);
    bool *chosen = SN_NEW(scratch, bool, (size_t)scene->node_count), *weighted = SN_NEW(scratch, bool, bone_count);
    int *joint_of_bone = SN_NEW(scratch, int, bone_count), completed = -1;
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < weights->vertex_count * (size_t)weights->influences; i++)
        if (weights->shares[i] > 0)
            weighted[weights->bones[i]] = true;
    for (size_t i = 0; i < scene->part_count; i++) {
        const sn_part_source *source = &scene->sources[i];
        bool marked = sn_json_get(sn_gltf_item(gltf, "nodes", source->node), "skin") != NULL;
        chosen[source->node] |= source->skin >= 0 || ((marked || sn_holder_of(scene, source->node) < 0) &&
                                                      has_any_share(weights, &scene->parts[i]));
    }
    SN_TRY(sn_gltf_unshare_meshes(gltf, chosen));
    for (size_t i = 0; i < scene->part_count; i++) {
        const sn_part_source *source = &scene->sources[i];
        if (!chosen[source->node] || (i > 0 && source[-1].node == source->node))
            continue;
        int skin = sn_max_int(source->skin, 0);
        if (source->skin < 0)
            SN_TRY(join_first_skin(gltf, scene, source));
        if (skin != completed)
            SN_TRY(complete_skin(scratch, gltf, scene, skin, weighted, joint_of_bone));
        completed = skin;
        SN_TRY(sn_gltf_weigh_node(scratch, gltf, scene, i, &scene->skin_placements[skin], weights, joint_of_bone));
        SN_TRY(sn_progress(context, (float)i / (float)scene->part_count));
    }
    return SINEW_OK;
}

sinew_status sinew_model_set_weights(sinew_context *context, sinew_model *model, const sinew_weights *weights) {
    if (sn_gltf_count(&model->gltf, "skins") == 0)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "the model has no skin to hold weights. Rig it first.");
    SN_TRY(sn_check_weights_fit(context, &model->scene, weights, sinew_skeleton_bone_count(model->scene.skeleton)));
    return sn_model_edit(context, model, replace_weights, (void *)weights);
}
