/* Bones that an engine expects beside the body's own: twist bones, and Unreal's IK targets. */
#include "project/export/steps.h"
#include "sinew/twist.h"

typedef struct twisting {
    sn_gltf *gltf;
    const sn_scene *scene;
    const sinew_skeleton *skeleton; /* the scene's, and then the twist bones */
    bool *driven;                   /* for each bone: a limb with twist bones, or a child of one */
} twisting;

static int node_of(const twisting *job, int bone) {
    int old_count = job->scene->skeleton->count;
    return bone < old_count ? job->scene->node_of_bone[bone] : job->scene->node_count + bone - old_count;
}

static sinew_status twist_take(sn_take *take, void *data) {
    const twisting *job = data;
    size_t bones = (size_t)job->skeleton->count, count, rows = 0;
    float *times;
    SN_TRY(sn_take_dense_times(take, 1, &times, &count));
    for (size_t bone = 0; bone < bones; bone++)
        rows += job->driven[bone];
    sinew_transform *pose = SN_NEW(&take->keys.memory, sinew_transform, bones);
    sinew_transform *keys = SN_NEW(&take->keys.memory, sinew_transform, rows * count);
    SN_TRY(sn_arena_status(&take->keys.memory));
    for (size_t i = 0; i < count; i++) {
        for (int bone = 0; bone < job->skeleton->count; bone++)
            pose[bone] = sn_take_local(take, node_of(job, bone), times[i]);
        sinew_drive_twist(job->skeleton, SINEW_FAR_END_PARENT, pose);
        for (size_t bone = 0, row = 0; bone < bones; bone++)
            if (job->driven[bone])
                keys[row++ * count + i] = pose[bone];
    }
    for (int bone = 0; bone < job->skeleton->count; bone++) {
        int node = node_of(job, bone);
        if (job->driven[bone])
            SN_TRY(sn_take_set_keys(take, job->gltf, node, times, keys, count, take->rest[node]));
        keys += job->driven[bone] ? count : 0;
    }
    sn_gltf_tidy_samplers(sn_gltf_item(job->gltf, "animations", take->animation));
    return SINEW_OK;
}

static sinew_status add_twist_nodes(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                                    void *data) {
    const sinew_skeleton *skeleton = data;
    twisting job = {gltf, scene, skeleton, SN_NEW(scratch, bool, (size_t)skeleton->count)};
    SN_TRY(sn_arena_status(scratch));
    for (int i = scene->skeleton->count; i < skeleton->count; i++) {
        const sinew_bone *bone = &skeleton->bones[i];
        sinew_matrix frame = sn_matrix_rigid(bone->head, bone->rotation);
        int limb = node_of(&job, bone->parent), node;
        SN_TRY(sn_add_joint(scratch, gltf, bone->name, limb, &scene->nodes[limb].bind, &frame, &node));
        for (int k = 0; k < skeleton->count; k++)
            job.driven[k] |= k == bone->parent || skeleton->bones[k].parent == bone->parent;
    }
    return sn_each_take(context, gltf, twist_take, &job);
}

static bool has_twist_bones(const sinew_skeleton *skeleton) {
    sinew_twist_options either_spelling = sinew_twist_defaults();
    either_spelling.unreal_names = true;
    for (int i = 0; i < skeleton->count; i++)
        if (sinew_is_twist_bone(skeleton, i, &either_spelling))
            return true;
    return false;
}

/* New nodes come last, so the model's new skeleton has the bones of `skeleton`, in its order. */
sinew_status sn_add_twist(sinew_context *context, sinew_model *model, const sn_exporting *job) {
    if (has_twist_bones(model->scene.skeleton))
        return SINEW_OK;
    sinew_skeleton *skeleton;
    sinew_weights *weights = NULL;
    SN_TRY(sinew_skeleton_copy(context, model->scene.skeleton, &skeleton));
    sinew_status status = sinew_add_twist_bones(context, skeleton, job->options->twist);
    if (status == SINEW_OK)
        status = sinew_model_weights(context, model, &weights);
    if (status == SINEW_OK)
        status = sinew_spread_twist(context, weights, model->scene.mesh.positions, skeleton, NULL, NULL);
    if (status == SINEW_OK)
        status = sn_model_edit(context, model, add_twist_nodes, skeleton);
    if (status == SINEW_OK)
        status = sinew_model_set_weights(context, model, weights);
    sinew_weights_destroy(weights);
    sinew_skeleton_destroy(skeleton);
    return status;
}

/* As in the mannequin. A bone without a chain stays with the root, and parent -1 is the root. */
static const struct {
    const char *name;
    int parent;
    sinew_chain chain;
    sinew_side side;
} targets[] = {
    {"ik_foot_root", -1, SINEW_CHAIN_NONE, SINEW_SIDE_MIDDLE},
    {"ik_foot_l", 0, SINEW_CHAIN_FOOT, SINEW_SIDE_LEFT},
    {"ik_foot_r", 0, SINEW_CHAIN_FOOT, SINEW_SIDE_RIGHT},
    {"ik_hand_root", -1, SINEW_CHAIN_NONE, SINEW_SIDE_MIDDLE},
    {"ik_hand_gun", 3, SINEW_CHAIN_HAND, SINEW_SIDE_RIGHT},
    {"ik_hand_l", 4, SINEW_CHAIN_HAND, SINEW_SIDE_LEFT},
    {"ik_hand_r", 4, SINEW_CHAIN_HAND, SINEW_SIDE_RIGHT},
};

typedef struct targeting {
    sn_gltf *gltf;
    const sn_scene *scene;
    int root;
    int followed[SN_COUNT(targets)]; /* nodes */
} targeting;

static int followed_by_parent(const targeting *job, size_t target) {
    return targets[target].parent < 0 ? job->root : job->followed[targets[target].parent];
}

static sinew_status target_take(sn_take *take, void *data) {
    const targeting *job = data;
    float *times;
    size_t count;
    SN_TRY(sn_take_dense_times(take, 1, &times, &count));
    sinew_transform *keys = SN_NEW(&take->keys.memory, sinew_transform, count);
    SN_TRY(sn_arena_status(&take->keys.memory));
    for (size_t target = 0; target < SN_COUNT(targets); target++) {
        int node = job->scene->node_count + (int)target;
        for (size_t i = 0; i < count; i++) {
            sinew_matrix above = sn_take_frame(take, job->scene, followed_by_parent(job, target), times[i]);
            sinew_matrix frame = sn_take_frame(take, job->scene, job->followed[target], times[i]);
            keys[i] = sn_frame_within(&above, &frame);
        }
        SN_TRY(sn_take_set_keys(take, job->gltf, node, times, keys, count, take->rest[node]));
    }
    return SINEW_OK;
}

sinew_status sn_add_ik_bones(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                             void *data) {
    const sinew_anatomy *anatomy = ((const sn_exporting *)data)->anatomy;
    if (sinew_skeleton_find(scene->skeleton, targets[0].name) >= 0)
        return SINEW_OK;
    targeting job = {gltf, scene, .root = ((const sn_exporting *)data)->root};
    for (size_t i = 0; i < SN_COUNT(targets); i++) {
        int bone = sn_first_of(anatomy, targets[i].chain, targets[i].side), node;
        if (bone < 0 && targets[i].chain != SINEW_CHAIN_NONE) /* a limb that ends at the forearm or the shin */
            bone = sn_first_of(anatomy, (sinew_chain)(targets[i].chain - 1), targets[i].side);
        job.followed[i] = bone < 0 ? job.root : scene->node_of_bone[bone];
        int parent = targets[i].parent < 0 ? job.root : scene->node_count + targets[i].parent;
        SN_TRY(sn_add_joint(scratch, gltf, targets[i].name, parent, &scene->nodes[followed_by_parent(&job, i)].bind,
                            &scene->nodes[job.followed[i]].bind, &node));
    }
    return sn_each_take(context, gltf, target_take, &job);
}
