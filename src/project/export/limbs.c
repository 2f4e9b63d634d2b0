/* Gives a person the tree of bones that VRM demands: hands and feet, and each part below the one that it grows from.
   Animators' rigs often hang the feet from the root, for IK. No joint moves, at rest or in a clip. */
#include "project/export/steps.h"
#include "sinew/twist.h"
#include "weights/table.h"

#define END_PLACE 0.85f /* of the way along a limb's mesh, where a hand or a foot is put if no bone tells */

typedef struct move {
    int node, parent;    /* the parent may be a new joint */
    int leader;          /* the parent, or the old node that a new joint is fixed to */
    sinew_matrix offset; /* the parent's frame within the leader's */
} move;

typedef struct rehanging {
    sn_gltf *gltf;
    const sn_scene *scene;
    const sinew_anatomy *anatomy;
    sn_arena *scratch;
    move *moves;
    size_t count;
} rehanging;

static sinew_transform within_parent(const move *what, const sinew_matrix *leader, const sinew_matrix *frame) {
    sinew_matrix above = sn_matrix_mul(leader, &what->offset);
    return sn_frame_within(&above, frame);
}

static sinew_transform new_rest(const rehanging *job, const move *what) {
    return within_parent(what, &job->scene->nodes[what->leader].bind, &job->scene->nodes[what->node].bind);
}

/* A foot that stood still now has to undo the leg's swing, which takes more keys than the leg has. */
static sinew_status rehang_take(sn_take *take, void *data) {
    const rehanging *job = data;
    float *times;
    size_t count;
    SN_TRY(sn_take_dense_times(take, 2, &times, &count));
    sinew_transform *keys = SN_NEW(&take->keys.memory, sinew_transform, count);
    SN_TRY(sn_arena_status(&take->keys.memory));
    for (const move *what = job->moves; what < job->moves + job->count; what++) {
        for (size_t i = 0; i < count; i++) {
            sinew_matrix leader = sn_take_frame(take, job->scene, what->leader, times[i]);
            sinew_matrix frame = sn_take_frame(take, job->scene, what->node, times[i]);
            keys[i] = within_parent(what, &leader, &frame);
        }
        SN_TRY(sn_take_set_keys(take, job->gltf, what->node, times, keys, count, new_rest(job, what)));
    }
    sn_gltf_tidy_samplers(sn_gltf_item(job->gltf, "animations", take->animation));
    return SINEW_OK;
}

static bool is_another(json_object *item, int index, void *node) {
    (void)index;
    return sn_json_as_index(item) != *(const int *)node;
}

static sinew_status make_moves(rehanging *job) {
    sn_gltf *gltf = job->gltf;
    SN_TRY(sn_arena_status(job->scratch));
    if (job->count == 0)
        return SINEW_OK;
    SN_TRY(sn_each_take(job->scratch->context, gltf, rehang_take, job));
    for (move *what = job->moves; what < job->moves + job->count; what++) {
        for (int i = 0; i < sn_gltf_count(gltf, "scenes"); i++)
            sn_json_filter(sn_gltf_item(gltf, "scenes", i), "nodes", is_another, &what->node);
        sn_json_filter(sn_gltf_item(gltf, "nodes", job->scene->nodes[what->node].parent), "children", is_another,
                       &what->node);
        sn_gltf_attach(gltf, what->node, what->parent);
        sn_gltf_set_node_transform(sn_gltf_item(gltf, "nodes", what->node), new_rest(job, what));
    }
    return SINEW_OK;
}

static bool goes_on_from(const sinew_skeleton *skeleton, int bone, int limb) {
    return skeleton->bones[bone].parent == limb && !sinew_is_twist_bone(skeleton, bone, NULL);
}

/* Among the limb's children, such as fingers, or else near the far end of the mesh that it moves. */
static sinew_vec3 find_end(const rehanging *job, const sinew_weights *weights, int limb) {
    const sinew_skeleton *skeleton = job->scene->skeleton;
    sinew_vec3 start = skeleton->bones[limb].head, sum = {0};
    float children = 0, reach = 0;
    for (int i = limb + 1; i < skeleton->count; i++) {
        sum = goes_on_from(skeleton, i, limb) ? sn_add(sum, skeleton->bones[i].head) : sum;
        children += goes_on_from(skeleton, i, limb);
    }
    if (children > 0)
        return sn_scale(sum, 1 / children);
    sinew_vec3 upper = sn_sub(start, skeleton->bones[sn_max_int(skeleton->bones[limb].parent, 0)].head);
    sinew_vec3 along = sn_unit(upper);
    for (size_t i = 0; i < weights->vertex_count * (size_t)weights->influences; i++) {
        sinew_vec3 vertex = job->scene->mesh.positions[i / (size_t)weights->influences];
        if (weights->bones[i] == limb && weights->shares[i] > 0.5f)
            reach = sn_max(reach, sn_dot(sn_sub(vertex, start), along));
    }
    return sn_add_scaled(start, along, reach > 0 ? END_PLACE * reach : sn_length(upper));
}

static sinew_status add_end(rehanging *job, const sinew_weights *weights, sinew_role role) {
    const sn_scene *scene = job->scene;
    int limb = sn_last_of(job->anatomy, (sinew_chain)(role.chain - 1), role.side), node;
    if (limb < 0 || sinew_anatomy_find(job->anatomy, role) >= 0)
        return SINEW_OK;
    char name[64];
    sinew_role_name(role, SINEW_NAMES_MIXAMO, name, sizeof name);
    int leader = scene->node_of_bone[limb];
    const sinew_matrix *above = &scene->nodes[leader].bind;
    sinew_matrix frame = sn_matrix_rigid(find_end(job, weights, limb), scene->skeleton->bones[limb].rotation);
    SN_TRY(sn_add_joint(job->scratch, job->gltf, name, leader, above, &frame, &node));
    sinew_matrix offset = sn_matrix_from_transform(sn_frame_within(above, &frame));
    for (int i = limb + 1; i < scene->skeleton->count; i++)
        if (goes_on_from(scene->skeleton, i, limb))
            (void)SN_PUSH(job->scratch, job->moves, job->count, (move){scene->node_of_bone[i], node, leader, offset});
    sn_warn(job->scratch->context, "vrm-bones", "VRM needs hands and feet, so it got the weightless bone \"%s\".",
            name);
    return SINEW_OK;
}

sinew_status sn_add_limb_ends(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                              void *data) {
    rehanging job = {gltf, scene, ((const sn_exporting *)data)->anatomy, scratch};
    sinew_weights *weights;
    SN_TRY(sn_scene_weights(context, gltf, scene, &weights));
    sinew_status status = SINEW_OK;
    SN_EACH_SIDE(side) {
        if (status == SINEW_OK)
            status = add_end(&job, weights, (sinew_role){SINEW_CHAIN_HAND, side, 0});
        if (status == SINEW_OK)
            status = add_end(&job, weights, (sinew_role){SINEW_CHAIN_FOOT, side, 0});
    }
    sinew_weights_destroy(weights);
    SN_TRY(status);
    return make_moves(&job);
}

sinew_role sn_role_above(sinew_role role) {
    bool on_hips = role.chain == SINEW_CHAIN_SPINE || role.chain == SINEW_CHAIN_UPPER_LEG;
    bool on_spine = role.chain == SINEW_CHAIN_HEAD || role.chain == SINEW_CHAIN_UPPER_ARM;
    if (on_hips || on_spine)
        return (sinew_role){on_hips ? SINEW_CHAIN_HIPS : SINEW_CHAIN_SPINE, SINEW_SIDE_MIDDLE, 0};
    return (sinew_role){(sinew_chain)(role.chain - 1), role.side, 0};
}

/* As the moves so far leave the tree. */
static bool hangs_from(const rehanging *job, int node, int ancestor) {
    while (node >= 0 && node != ancestor) {
        int parent = job->scene->nodes[node].parent;
        for (size_t i = 0; i < job->count; i++)
            parent = job->moves[i].node == node ? job->moves[i].parent : parent;
        node = parent;
    }
    return node >= 0;
}

sinew_status sn_join_limbs(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                           void *data) {
    const sinew_anatomy *anatomy = ((const sn_exporting *)data)->anatomy;
    rehanging job = {gltf, scene, anatomy, scratch};
    for (size_t i = 1; i < SN_VRM_ROLES; i++) {
        sinew_role role = sn_vrm_roles[i], above = sn_role_above(role);
        int bone = sinew_anatomy_find(anatomy, role), first = sinew_anatomy_find(anatomy, above);
        if (bone < 0 || first < 0 || hangs_from(&job, scene->node_of_bone[bone], scene->node_of_bone[first]))
            continue;
        sinew_chain link = role.chain == SINEW_CHAIN_HEAD ? SINEW_CHAIN_NECK : SINEW_CHAIN_SHOULDER;
        int carrier = above.chain == SINEW_CHAIN_SPINE ? sn_first_of(anatomy, link, role.side) : -1;
        bone = sn_is_below(anatomy, bone, carrier) ? carrier : bone;
        int last = sn_last_of(anatomy, above.chain, above.side);
        int node = scene->node_of_bone[bone], parent = scene->node_of_bone[last];
        if (hangs_from(&job, parent, node))
            continue;
        (void)SN_PUSH(scratch, job.moves, job.count, (move){node, parent, parent, SN_MATRIX_IDENTITY});
        sn_warn(context, "vrm-bones", "VRM needs \"%s\" below \"%s\", so it was hung there.",
                scene->skeleton->bones[bone].name, scene->skeleton->bones[last].name);
    }
    return make_moves(&job);
}
