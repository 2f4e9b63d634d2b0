/* Bakes a pose into a model's meshes, and takes its rig out. */
#include "sinew/still.h"

#include <string.h>

#include "base/text.h"
#include "formats/clips/clips.h"
#include "formats/gltf/takes.h"
#include "formats/gltf/warp.h"
#include "skeleton/skeleton.h"

void sinew_still_defaults_into(sinew_still_options *made, size_t size) {
    sinew_still_options defaults = {.size = sizeof defaults};
    sn_hand_out(made, size, &defaults);
}

typedef struct freezing {
    sinew_still_options options;
    sn_gltf *gltf;
    const sn_scene *scene;
    sn_arena *scratch;
    sinew_transform *locals; /* for each node */
    sinew_matrix *frames;
} freezing;

static bool is_prefixed(const char *name, const char *wanted) {
    size_t start = strlen(name) - strlen(wanted);
    return sn_ends_with_folded(name, wanted) &&
           (start == 0 || strchr(":|", name[start - 1]) ||
            (sn_starts_with_folded(name, "mixamorig") && start <= strlen("mixamorig") + 1));
}

static sinew_status find_bone(const freezing *job, const char *name, int *node) {
    const sinew_skeleton *skeleton = job->scene->skeleton;
    int bone = sinew_skeleton_find(skeleton, name);
    for (int i = 0; bone < 0 && *name && i < skeleton->count; i++)
        bone = is_prefixed(skeleton->bones[i].name, name) ? i : -1;
    if (bone >= 0) {
        *node = job->scene->node_of_bone[bone];
        return SINEW_OK;
    }
    const char *names = "";
    for (int i = 0; names && i < skeleton->count && strlen(names) < SN_MESSAGE_SIZE / 2; i++)
        names = sn_arena_format(job->scratch, "%s%s%s", names, i ? ", " : "", skeleton->bones[i].name);
    SN_TRY(sn_arena_status(job->scratch));
    return sn_fail(job->scratch->context, SINEW_ERROR_ARGUMENT, "it has no bone named \"%s\". Choose among %s.", name,
                   names);
}

/* Drives the twist bones at the joints that were turned, unless one of those bones was turned itself. */
static sinew_status share_rolls(freezing *job, const bool *turned) {
    const sn_scene *scene = job->scene;
    const sinew_bone *bones = scene->skeleton->bones;
    size_t count = (size_t)scene->skeleton->count;
    sinew_transform *pose = SN_NEW(job->scratch, sinew_transform, count);
    bool *rolled = SN_NEW(job->scratch, bool, count), *shared = SN_NEW(job->scratch, bool, count);
    SN_TRY(sn_arena_status(job->scratch));
    sinew_twist_options any = {.size = sizeof any, .unreal_names = true};
    for (int i = 0; i < (int)count; i++) {
        int node = scene->node_of_bone[i];
        sn_node_stretch own = sn_stretch_of(scene, node), above = sn_stretch_of(scene, scene->nodes[node].parent);
        pose[i] = sn_transform_between(&above.into_bone, job->locals[node], &own.into_node);
        if (turned[node] && sinew_is_twist_bone(scene->skeleton, i, &any))
            return SINEW_OK;
        if (turned[node])
            rolled[i] = rolled[sn_max_int(bones[i].parent, 0)] = true;
    }
    for (int i = 0; i < (int)count; i++)
        if (sinew_is_twist_bone(scene->skeleton, i, &any))
            shared[bones[i].parent] = rolled[bones[i].parent];
    sinew_drive_twist(scene->skeleton, SINEW_FAR_END_PARENT, pose);
    for (int i = 0; i < (int)count; i++) {
        int node = scene->node_of_bone[i];
        sn_node_stretch own = sn_stretch_of(scene, node), above = sn_stretch_of(scene, scene->nodes[node].parent);
        if (shared[i] || (bones[i].parent >= 0 && shared[bones[i].parent]))
            job->locals[node] = sn_transform_between(&above.into_node, pose[i], &own.into_bone);
    }
    return SINEW_OK;
}

static sinew_status strike_pose(freezing *job, const sn_take *take) {
    for (int node = 0; node < take->node_count; node++) {
        job->locals[node] = sn_take_local(take, node, job->options.time);
        json_object *item = sn_gltf_item(job->gltf, "nodes", node);
        json_object *weights = take->morphs[node] ? sn_json_set(item, "weights", json_object_new_array()) : NULL;
        for (int i = 0; weights && i < sn_gltf_morph_count(job->gltf, node); i++)
            sn_json_push(weights,
                         sn_json_new_float(sn_sample_track(&take->morphs[node][i], SN_SCALE, job->options.time).x));
    }
    bool *turned = SN_NEW(job->scratch, bool, (size_t)take->node_count);
    SN_TRY(sn_arena_status(job->scratch));
    for (size_t i = 0; i < job->options.turn_count; i++) {
        int node = 0;
        sinew_bone_turn turn = job->options.turns[i];
        if (!turn.bone || !isfinite(sn_quat_dot(turn.rotation, turn.rotation)))
            return sn_fail(job->scratch->context, SINEW_ERROR_ARGUMENT,
                           "a turn needs a bone's name and a finite rotation.");
        SN_TRY(find_bone(job, turn.bone, &node));
        job->locals[node].rotation = sn_quat_mul(job->locals[node].rotation, sn_quat_unit(turn.rotation));
        turned[node] = true;
    }
    if (job->options.turn_count > 0)
        SN_TRY(share_rolls(job, turned));
    for (int i = 0; i < take->node_count; i++) {
        int node = job->scene->top_down[i], parent = job->scene->nodes[node].parent;
        job->frames[node] = sn_matrix_from_transform(job->locals[node]);
        if (parent >= 0)
            job->frames[node] = sn_matrix_mul(&job->frames[parent], &job->frames[node]);
    }
    return SINEW_OK;
}

/* A kernel's bones act in model space, so that dual quaternions see no scale that is only a change of units. */
static sinew_status make_palette(const freezing *job, int skin, sinew_palette **palette) {
    const json_object *joints = sn_json_get(sn_gltf_item(job->gltf, "skins", skin), "joints");
    int count = sn_json_count(joints);
    sinew_matrix *matrices = sn_gltf_inverse_binds(job->scratch, job->gltf, skin), unplacing = SN_MATRIX_IDENTITY;
    sinew_matrix *rests = SN_NEW(job->scratch, sinew_matrix, (size_t)count);
    SN_TRY(sn_arena_status(job->scratch));
    sn_matrix_invert(&job->scene->skin_placements[skin], &unplacing);
    for (int i = 0; i < count; i++) {
        int node = sn_json_as_index(sn_json_at(joints, i));
        const sinew_bone *bone = &job->scene->skeleton->bones[job->scene->nodes[node].bone];
        rests[i] = sn_matrix_rigid(bone->head, bone->rotation);
        matrices[i] = sn_matrix_mul(&matrices[i], &unplacing);
        matrices[i] = sn_matrix_mul(&job->frames[node], &matrices[i]);
    }
    SN_TRY(sinew_palette_create(job->scratch->context, count, rests, job->options.method, palette));
    sinew_palette_set(*palette, matrices);
    return SINEW_OK;
}

static sinew_status freeze_mesh(const freezing *job, int node, int skin) {
    int mesh = sn_json_index(sn_gltf_item(job->gltf, "nodes", node), "mesh");
    sinew_palette *palette;
    SN_TRY(sn_gltf_bake_mesh(job->gltf, mesh, &job->scene->skin_placements[skin]));
    SN_TRY(make_palette(job, skin, &palette));
    sinew_status status = sn_gltf_skin_node(job->gltf, node, palette, sn_scene_reach(job->scene), false);
    sinew_palette_destroy(palette);
    return status;
}

static bool is_not_lifted(json_object *child, int index, void *lifted) {
    (void)index;
    return !((const bool *)lifted)[sn_json_as_index(child)];
}

/* A mesh that was skinned is now in model space, so it goes to the top, and what hung from it does too. A bone stays
   only while it carries something, such as a sword. */
static sinew_status take_rig_out(const freezing *job, const bool *skinned) {
    const sn_scene *scene = job->scene;
    bool *lifted = SN_NEW(job->scratch, bool, (size_t)scene->node_count);
    bool *kept = SN_NEW(job->scratch, bool, (size_t)scene->node_count);
    SN_TRY(sn_arena_status(job->scratch));
    for (int i = scene->node_count - 1; i >= 0; i--) {
        int node = scene->top_down[i], parent = scene->nodes[node].parent;
        json_object *item = sn_gltf_item(job->gltf, "nodes", node);
        lifted[node] = parent >= 0 && (skinned[node] || skinned[parent]);
        kept[node] |= scene->nodes[node].bone < 0 || sn_json_get(item, "mesh") || sn_json_get(item, "camera") ||
                      sn_gltf_extension(item, "KHR_lights_punctual");
        if (kept[node] && parent >= 0 && !lifted[node])
            kept[parent] = true;
        sn_gltf_set_node_transform(item, skinned[node]  ? SN_TRANSFORM_IDENTITY
                                         : lifted[node] ? sn_matrix_decompose(&job->frames[node])
                                                        : job->locals[node]);
        sn_json_filter(item, "children", is_not_lifted, lifted);
        sn_json_remove(item, "skin");
        if (lifted[node] && scene->nodes[node].shown)
            sn_gltf_attach(job->gltf, node, -1);
        json_object *primitives = sn_gltf_node_primitives(job->gltf, node);
        for (int k = 0; k < sn_json_count(primitives); k++)
            sn_gltf_remove_weights(sn_json_at(primitives, k));
    }
    static const char *const avatars[] = {"VRM", "VRMC_vrm", "VRMC_springBone"};
    for (size_t i = 0; i < SN_COUNT(avatars); i++) {
        sn_gltf_remove_extension(job->gltf->root, avatars[i]);
        sn_gltf_undeclare_extension(job->gltf, avatars[i]);
    }
    sn_json_remove(job->gltf->root, "skins");
    sn_json_remove(job->gltf->root, "animations");
    return sn_gltf_can_renumber(job->gltf, "nodes") ? sn_gltf_keep_items(job->gltf, "nodes", kept) : SINEW_OK;
}

static sinew_status freeze(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                           void *data) {
    size_t count = (size_t)scene->node_count;
    freezing job = {*(const sinew_still_options *)data,  gltf, scene, scratch, SN_NEW(scratch, sinew_transform, count),
                    SN_NEW(scratch, sinew_matrix, count)};
    bool *skinned = SN_NEW(scratch, bool, count);
    SN_TRY(sn_arena_status(scratch));
    int animation = -1;
    if (job.options.clip)
        SN_TRY(sn_find_take(context, gltf, job.options.clip, &animation));
    sn_take take;
    sinew_status status = sn_take_read(context, gltf, animation, &take);
    if (status == SINEW_OK && animation >= 0 && job.options.time > sn_take_duration(&take) + 1e-3f)
        sn_warn(context, "past-the-end", "clip \"%s\" ends at %g s, so this is its last pose.", job.options.clip,
                (double)sn_take_duration(&take));
    if (status == SINEW_OK)
        status = strike_pose(&job, &take);
    sn_take_free(&take);
    SN_TRY(status);
    for (int node = 0; node < scene->node_count; node++)
        skinned[node] = sn_gltf_node_skin(gltf, node) >= 0;
    SN_TRY(sn_gltf_unshare_meshes(gltf, skinned));
    for (int node = 0; node < scene->node_count; node++) {
        if (skinned[node])
            SN_TRY(freeze_mesh(&job, node, sn_gltf_node_skin(gltf, node)));
        SN_TRY(sn_progress(context, (float)node / (float)count));
    }
    return take_rig_out(&job, skinned);
}

sinew_status sinew_model_make_still(sinew_context *context, sinew_model *model, const sinew_still_options *options) {
    sinew_still_options chosen = sinew_still_defaults();
    sn_overlay_options(&chosen, options);
    if (!isfinite(chosen.time) || (unsigned)chosen.method > SINEW_SKIN_DUAL_QUATERNION)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "the time is not a number, or the method is not known.");
    if (!model->scene.skeleton && (chosen.turn_count > 0 || model->scene.facts.clip_count == 0))
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "it has no skeleton to pose. Give it one with `sinew rig`.");
    if (model->scene.part_count == 0)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE,
                       "it has no mesh to pose. Put its clips on a model with `sinew animate`.");
    SN_TRY(sn_begin_stage(context, "Posing"));
    return sn_model_edit(context, model, freeze, &chosen);
}
