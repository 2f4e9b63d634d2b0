/* Takes a model's old rig out and puts a new one in, leaving what it shows in the bind pose unchanged. */
#include <string.h>

#include "base/maths.h"
#include "formats/model.h"

#define PLACEMENT_NAME "Armature"

typedef struct rerigging {
    const sinew_skeleton *skeleton;
    const sinew_weights *weights;
    const sinew_model *lender; /* NULL, or the model whose skeleton it is */
    const int *heirs;          /* NULL, or it is a revision: the caller gives the clips their bones' tracks again */
    int *joint_of_bone;        /* NULL if the skin lists every bone, in order */
    sinew_matrix into_skin;    /* from model space to that of the skinned vertices */
    sn_gltf *gltf;
    const sn_scene *scene;
    sn_arena *scratch;
    bool *skinned; /* for each node: it gets the new skin */
    bool *lifted;  /* for each old node: it moves to the top of the scene */
    bool *kept;    /* for each node */
    int old_joints, dropped_clips;
} rerigging;

static bool carries_something(const json_object *node, bool joint) {
    return sn_json_get(node, "mesh") || sn_json_get(node, "camera") || sn_gltf_extension(node, "KHR_lights_punctual") ||
           (!joint && (sn_json_get(node, "extras") || sn_json_get(node, "extensions")));
}

/* The new bone that takes over what an old node carries, or -1. A node that has a mesh keeps its own. */
static int heir_of(const rerigging *job, int node) {
    int bone = job->scene->nodes[node].bone;
    return job->heirs && bone >= 0 && !sn_json_get(sn_gltf_item(job->gltf, "nodes", node), "mesh") ? job->heirs[bone]
                                                                                                   : -1;
}

static void decide_fates(rerigging *job) {
    const sn_scene *scene = job->scene;
    bool had_skin = sn_gltf_count(job->gltf, "skins") > 0, may_remove = sn_gltf_can_renumber(job->gltf, "nodes");
    for (size_t i = 0; i < scene->part_count; i++)
        job->skinned[scene->sources[i].node] = true;
    for (int i = scene->node_count - 1; i >= 0; i--) {
        int index = scene->top_down[i];
        const sn_node *node = &scene->nodes[index];
        int parent = node->parent;
        job->old_joints += node->joint;
        job->kept[index] |=
            !had_skin || !may_remove || node->bone < 0 ||
            (heir_of(job, index) < 0 && carries_something(sn_gltf_item(job->gltf, "nodes", index), node->joint));
        job->lifted[index] = job->skinned[index] ||
                             (parent >= 0 && (job->skinned[parent] || (may_remove && scene->nodes[parent].joint)));
        if (job->kept[index] && !job->lifted[index] && parent >= 0)
            job->kept[parent] = true;
    }
}

static bool channel_survives(json_object *channel, int index, void *data) {
    (void)index;
    const rerigging *job = data;
    const json_object *target = sn_json_get(channel, "target");
    int node = sn_json_index(target, "node");
    if (node < 0 || sn_json_text_is(target, "path", "weights"))
        return node < 0 || job->kept[node];
    return job->kept[node] && !job->lifted[node] && !job->scene->nodes[node].joint;
}

static int count_bone_channels(const rerigging *job, const json_object *clip) {
    const json_object *channels = sn_json_get(clip, "channels");
    int count = 0;
    for (int i = 0; i < sn_json_count(channels); i++) {
        int node = sn_json_index(sn_json_get(sn_json_at(channels, i), "target"), "node");
        count += node >= 0 && job->scene->nodes[node].bone >= 0;
    }
    return count;
}

/* A clip that keeps some channels keeps only their samplers. */
static bool clip_survives(json_object *clip, int index, void *data) {
    (void)index;
    rerigging *job = data;
    int before = sn_json_count(sn_json_get(clip, "channels"));
    int refilled = job->heirs ? count_bone_channels(job, clip) : 0;
    sn_json_filter(clip, "channels", channel_survives, job);
    refilled -= job->heirs ? count_bone_channels(job, clip) : 0;
    json_object *channels = sn_json_get(clip, "channels");
    if (sn_json_count(channels) == before)
        return before > 0 || job->heirs;
    job->dropped_clips += sn_json_count(channels) + refilled < before;
    sn_gltf_tidy_samplers(clip);
    return channels || job->heirs;
}

static bool stays_a_child(json_object *child, int index, void *data) {
    (void)index;
    return !((const rerigging *)data)->lifted[sn_json_as_index(child)];
}

static void lift_nodes(rerigging *job) {
    for (int i = 0; i < job->scene->node_count; i++) {
        const sn_node *old = &job->scene->nodes[i];
        json_object *node = sn_gltf_item(job->gltf, "nodes", i);
        sn_json_filter(node, "children", stays_a_child, job);
        sn_json_remove(node, "skin");
        if (job->lifted[i])
            sn_gltf_set_node_transform(node, job->skinned[i] ? SN_TRANSFORM_IDENTITY : sn_matrix_decompose(&old->bind));
        if (job->lifted[i] && old->shown && old->parent >= 0 && job->scene->nodes[old->parent].shown)
            sn_gltf_attach(job->gltf, i, -1);
    }
    sn_json_remove(job->gltf->root, "skins");
}

/* Engines bind clips by name, so no other node may have a bone's. Returns a free name for the node above them. */
static sinew_status clear_names(rerigging *job, const char **placement_name) {
    json_object *taken = json_object_new_object();
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < job->scene->node_count; i++) {
            json_object *node = sn_gltf_item(job->gltf, "nodes", i);
            const char *old = sn_json_text(node, "name", ""), *name = old;
            bool clashes = *old && sinew_skeleton_find(job->skeleton, old) >= 0;
            if (!job->kept[i] || clashes != (pass == 1))
                continue;
            for (int n = 1;
                 clashes && name && (sn_json_get(taken, name) || sinew_skeleton_find(job->skeleton, name) >= 0); n++)
                name = n == 1 ? sn_arena_format(job->scratch, "%s_source", old)
                              : sn_arena_format(job->scratch, "%s_source%d", old, n);
            sn_json_set_int(taken, name ? name : "", 1);
            if (clashes && name)
                sn_json_set_text(node, "name", name);
        }
    }
    const char *name = PLACEMENT_NAME;
    for (int n = 2; name && (sn_json_get(taken, name) || sinew_skeleton_find(job->skeleton, name) >= 0); n++)
        name = sn_arena_format(job->scratch, PLACEMENT_NAME "%d", n);
    *placement_name = name;
    json_object_put(taken);
    return sn_arena_status(job->scratch);
}

static sinew_status add_skeleton(rerigging *job, const char *placement_name) {
    sn_gltf *gltf = job->gltf;
    int count = sinew_skeleton_bone_count(job->skeleton), top, skin;
    sinew_transform *pose = SN_NEW(job->scratch, sinew_transform, (size_t)count);
    sinew_matrix *inverse_binds = SN_NEW(job->scratch, sinew_matrix, (size_t)count);
    SN_TRY(sn_arena_status(job->scratch));
    sinew_rest_pose(job->skeleton, pose);
    sn_gltf_set_node_transform(sn_gltf_add_named(gltf, "nodes", placement_name, &top),
                               sinew_skeleton_placement(job->skeleton));
    sn_gltf_attach(gltf, top, -1);
    job->kept[top] = true;
    json_object *joints = sn_json_need_array(sn_gltf_add_named(gltf, "skins", placement_name, &skin), "joints");
    for (int i = 0; i < count; i++) {
        const sinew_bone *bone = sinew_skeleton_bone(job->skeleton, i);
        int node;
        sn_gltf_set_node_transform(sn_gltf_add_named(gltf, "nodes", bone->name, &node), pose[i]);
        sn_gltf_attach(gltf, node, top + 1 + bone->parent);
        sn_json_push(joints, json_object_new_int(node));
        job->kept[node] = true;
        sinew_matrix frame = sn_matrix_rigid(bone->head, bone->rotation);
        sn_matrix_invert(&frame, &inverse_binds[i]);
    }
    return sn_gltf_set_inverse_binds(gltf, skin, inverse_binds, count);
}

/* The lender's nodes with their scales and pose, and its joints in their order, so that engines can share them. */
static sinew_status copy_skeleton(rerigging *job) {
    const sn_gltf *source = &job->lender->gltf;
    const sn_scene *lent = &job->lender->scene;
    int count = sinew_skeleton_bone_count(job->skeleton), first = sn_gltf_count(job->gltf, "nodes"), listed = 0, index;
    sinew_matrix *inverse_binds = SN_NEW(job->scratch, sinew_matrix, (size_t)count);
    job->joint_of_bone = SN_NEW(job->scratch, int, (size_t)count);
    SN_TRY(sn_arena_status(job->scratch));
    for (int i = 0; i < count; i++) {
        const sinew_bone *bone = sinew_skeleton_bone(job->skeleton, i);
        sn_gltf_set_node_transform(sn_gltf_add_named(job->gltf, "nodes", bone->name, &index),
                                   sn_gltf_node_transform(sn_gltf_item(source, "nodes", lent->node_of_bone[i])));
        sn_gltf_attach(job->gltf, index, bone->parent < 0 ? -1 : first + bone->parent);
        job->kept[index] = true;
        job->joint_of_bone[i] = -1;
    }
    const char *name = sn_json_text(sn_gltf_item(source, "skins", 0), "name", PLACEMENT_NAME);
    json_object *joints = sn_json_need_array(sn_gltf_add_named(job->gltf, "skins", name, &index), "joints");
    for (int skin = 0; skin < sn_gltf_count(source, "skins"); skin++) {
        const json_object *theirs = sn_json_get(sn_gltf_item(source, "skins", skin), "joints");
        for (int i = 0; i < sn_json_count(theirs); i++) {
            const sn_node *node = &lent->nodes[sn_json_as_index(sn_json_at(theirs, i))];
            if (job->joint_of_bone[node->bone] >= 0)
                continue;
            sinew_matrix inverse = SN_MATRIX_IDENTITY;
            sn_matrix_invert(&node->bind, &inverse);
            inverse_binds[listed] = sn_matrix_mul(&inverse, &lent->skin_placements[0]);
            job->joint_of_bone[node->bone] = listed++;
            sn_json_push(joints, json_object_new_int(first + node->bone));
        }
    }
    sn_matrix_invert(&lent->skin_placements[0], &job->into_skin);
    return sn_gltf_set_inverse_binds(job->gltf, index, inverse_binds, listed);
}

static void hand_on_belongings(const rerigging *job, int first_bone_node) {
    static const char *const members[] = {"camera", "extensions", "extras"};
    for (int i = 0; i < job->scene->node_count; i++) {
        if (heir_of(job, i) < 0)
            continue;
        json_object *old = sn_gltf_item(job->gltf, "nodes", i);
        json_object *heir = sn_gltf_item(job->gltf, "nodes", first_bone_node + heir_of(job, i));
        sn_gltf_remove_extension(old, "VRMC_node_constraint"); /* it names a node that goes */
        for (size_t k = 0; k < SN_COUNT(members); k++) {
            if (sn_json_get(old, members[k]))
                sn_json_set(heir, members[k], sn_json_copy(sn_json_get(old, members[k])));
            sn_json_remove(old, members[k]);
        }
    }
}

/* Another scene that showed a lifted node still does, and one that shows a skinned mesh needs its joints. */
static sinew_status mend_other_scenes(rerigging *job) {
    const sn_scene *scene = job->scene;
    const json_object *shown = sn_gltf_shown_scene(job->gltf);
    for (int other = 0; other < sn_gltf_count(job->gltf, "scenes"); other++) {
        json_object *item = sn_gltf_item(job->gltf, "scenes", other), *roots = sn_json_get(item, "nodes");
        if (item == shown || sn_json_count(roots) == 0)
            continue;
        bool *inside = SN_NEW(job->scratch, bool, (size_t)scene->node_count), skinned = false;
        SN_TRY(sn_arena_status(job->scratch));
        for (int i = 0; i < sn_json_count(roots); i++)
            inside[sn_json_as_index(sn_json_at(roots, i))] = true;
        for (int i = 0; i < scene->node_count; i++) {
            int node = scene->top_down[i], parent = scene->nodes[node].parent;
            inside[node] |= parent >= 0 && inside[parent];
            skinned |= inside[node] && job->skinned[node];
            if (parent >= 0 && inside[parent] && job->lifted[node])
                sn_json_push(roots, json_object_new_int(node));
        }
        for (int i = 0; skinned && i < sn_json_count(sn_json_get(shown, "nodes")); i++)
            if (sn_json_as_index(sn_json_at(sn_json_get(shown, "nodes"), i)) >= scene->node_count)
                sn_json_push(roots, sn_json_copy(sn_json_at(sn_json_get(shown, "nodes"), i)));
        sn_arena_release(job->scratch, inside);
        SN_TRY(sn_progress(job->scratch->context, 0));
    }
    return SINEW_OK;
}

static sinew_status skin_meshes(rerigging *job) {
    const sn_scene *scene = job->scene;
    sn_gltf *gltf = job->gltf;
    SN_TRY(sn_gltf_unshare_meshes(gltf, job->skinned));
    for (int mesh = 0; mesh < sn_gltf_count(gltf, "meshes"); mesh++) {
        json_object *primitives = sn_json_get(sn_gltf_item(gltf, "meshes", mesh), "primitives");
        for (int i = 0; i < sn_json_count(primitives); i++)
            sn_gltf_remove_weights(sn_json_at(primitives, i));
    }
    for (size_t i = 0; i < scene->part_count; i++) {
        const sn_part_source *source = &scene->sources[i];
        if (i > 0 && source[-1].node == source->node)
            continue;
        json_object *node = sn_gltf_item(gltf, "nodes", source->node);
        sn_json_set_int(node, "skin", 0);
        sinew_matrix baked = sn_matrix_mul(&job->into_skin, &source->placement);
        sinew_matrix placement = job->lender ? job->lender->scene.skin_placements[0] : SN_MATRIX_IDENTITY;
        SN_TRY(sn_gltf_bake_mesh(gltf, sn_json_index(node, "mesh"), &baked));
        SN_TRY(sn_gltf_weigh_node(job->scratch, gltf, scene, i, &placement, job->weights, job->joint_of_bone));
        SN_TRY(sn_progress(job->scratch->context, (float)i / (float)scene->part_count));
    }
    return SINEW_OK;
}

static void tell_what_went(sinew_context *context, const rerigging *job) {
    const char *plural = job->dropped_clips == 1 ? "" : "s";
    if (job->old_joints > 0 && !job->heirs)
        sn_warn(context, "old-rig-dropped",
                "it was rigged already. Its %d bones, their weights and %d clip%s were dropped, and it was rigged "
                "afresh from its bind pose.",
                job->old_joints, job->dropped_clips, plural);
    else if (job->dropped_clips > 0)
        sn_warn(context, "old-clips-dropped",
                "%d clip%s moved its meshes, which the skeleton now moves. That motion was dropped.",
                job->dropped_clips, plural);
}

static sinew_status rerig(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch, void *data) {
    rerigging *job = data;
    size_t old_count = (size_t)scene->node_count;
    job->gltf = gltf;
    job->scene = scene;
    job->scratch = scratch;
    job->into_skin = SN_MATRIX_IDENTITY;
    size_t new_count = old_count + 1 + (size_t)sinew_skeleton_bone_count(job->skeleton);
    job->skinned = SN_NEW(scratch, bool, new_count);
    job->lifted = SN_NEW(scratch, bool, old_count);
    job->kept = SN_NEW(scratch, bool, new_count);
    SN_TRY(sn_arena_status(scratch));
    decide_fates(job);
    sn_json_filter(gltf->root, "animations", clip_survives, job);
    lift_nodes(job);
    const char *placement_name;
    SN_TRY(clear_names(job, &placement_name));
    SN_TRY(job->lender ? copy_skeleton(job) : add_skeleton(job, placement_name));
    int first_bone_node = sn_gltf_count(gltf, "nodes") - sinew_skeleton_bone_count(job->skeleton);
    hand_on_belongings(job, first_bone_node);
    SN_TRY(sn_gltf_remap_avatar(gltf, job->skeleton, first_bone_node));
    SN_TRY(mend_other_scenes(job));
    SN_TRY(skin_meshes(job));
    tell_what_went(context, job);
    return sn_gltf_keep_items(gltf, "nodes", job->kept);
}

sinew_status sinew_model_set_rig(sinew_context *context, sinew_model *model, const sinew_skeleton *skeleton,
                                 const sinew_weights *weights) {
    if (sinew_skeleton_bone_count(skeleton) == 0)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "the skeleton has no bones. Add one first.");
    SN_TRY(sn_check_weights_fit(context, &model->scene, weights, sinew_skeleton_bone_count(skeleton)));
    return sn_model_edit(context, model, rerig, &(rerigging){.skeleton = skeleton, .weights = weights});
}

sinew_status sn_model_revise_rig(sinew_context *context, sinew_model *model, const sinew_skeleton *skeleton,
                                 const sinew_weights *weights, const int *heirs) {
    return sn_model_edit(context, model, rerig, &(rerigging){.skeleton = skeleton, .weights = weights, .heirs = heirs});
}

sinew_status sn_model_borrow_rig(sinew_context *context, sinew_model *model, const sinew_model *lender,
                                 const sinew_weights *weights) {
    rerigging job = {.skeleton = lender->scene.skeleton, .weights = weights, .lender = lender};
    SN_TRY(sn_check_weights_fit(context, &model->scene, weights, sinew_skeleton_bone_count(job.skeleton)));
    return sn_model_edit(context, model, rerig, &job);
}
