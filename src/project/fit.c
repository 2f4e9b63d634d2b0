/* Puts a rigged model on another model's skeleton. */
#include "motion/fit/fit.h"
#include "formats/gltf/warp.h"
#include "sinew/animation.h"
#include "sinew/fit.h"
#include "weights/table.h"

typedef struct fitting {
    sn_arena scratch;
    const sinew_model *target;
    sinew_fit_options options;
    sinew_anatomy *body, *frame;
    sinew_skeleton *skeleton; /* the target's, with its joints where they end up */
    sinew_weights *old, *moved;
    sn_fit fit;
} fitting;

void sinew_fit_defaults_into(sinew_fit_options *made, size_t size) {
    sinew_fit_options defaults = {.size = sizeof defaults};
    sn_hand_out(made, size, &defaults);
}

static sinew_status recognise(fitting *job, const sinew_model *model) {
    static const char *const plans[] = {"neither a person's nor a four-legged animal's", "a person's", "an animal's"};
    sinew_context *context = job->scratch.context;
    if (!job->target->scene.skeleton)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "the target has no skeleton. Choose a rigged model or a clip.");
    if (!model->scene.skeleton || model->scene.mesh.vertex_count == 0)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "it has no rigged mesh to fit. Rig it first.");
    SN_TRY(sinew_anatomy_create(context, model->scene.skeleton, &job->body));
    SN_TRY(sinew_anatomy_create(context, job->target->scene.skeleton, &job->frame));
    if (job->body->plan != job->frame->plan || job->body->plan == SINEW_PLAN_OTHER)
        return sn_fail(
            context, SINEW_ERROR_UNSUITABLE,
            "its skeleton is %s, and the target's is %s. Fit a person to a person, or an animal to an animal.",
            plans[job->body->plan], plans[job->frame->plan]);
    return SINEW_OK;
}

static sinew_status plan_fit(fitting *job, const sinew_model *model) {
    sinew_context *context = job->scratch.context;
    const sinew_mesh *mesh = &model->scene.mesh;
    SN_TRY(sinew_model_weights(context, model, &job->old));
    SN_TRY(sinew_skeleton_copy(context, job->frame->skeleton, &job->skeleton));
    SN_TRY(sn_fit_start(&job->scratch, job->body, mesh, job->frame, &job->target->scene.mesh, &job->fit));
    if (job->options.keep_proportions)
        SN_TRY(sn_fit_pose(&job->scratch, &job->fit));
    else
        sn_fit_stretch(&job->fit);
    for (int i = 0; job->options.keep_proportions && i < job->skeleton->count; i++)
        job->skeleton->bones[i].head = job->skeleton->bones[i].tail =
            sn_rotate(job->frame->orientation, job->fit.to.rest[i]);
    sinew_vec3 *positions = SN_NEW_UNCLEARED(&job->scratch, sinew_vec3, mesh->vertex_count);
    SN_TRY(sn_arena_status(&job->scratch));
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        sinew_matrix map = sn_fit_vertex_map(&job->fit, job->old, i);
        positions[i] = sn_matrix_point(&map, mesh->positions[i]);
    }
    SN_TRY(sn_progress(context, 0.3f));
    SN_TRY(sinew_weights_create(context, mesh->vertex_count, job->old->influences, NULL, NULL, &job->moved));
    SN_TRY(sn_fit_weights(&job->scratch, &job->fit, job->old, positions, job->moved));
    sinew_twist_options twist = sinew_twist_defaults();
    twist.far_end = job->options.far_end;
    twist.unreal_names = job->frame->convention == SINEW_NAMES_UNREAL;
    return sinew_spread_twist(context, job->moved, positions, job->skeleton, &twist, NULL);
}

/* The target's own frame, scale and all, at the joint's new place. */
static sinew_matrix bind_of(const fitting *job, int bone) {
    if (bone < 0)
        return SN_MATRIX_IDENTITY;
    sinew_matrix bind = job->target->scene.nodes[job->target->scene.node_of_bone[bone]].bind;
    for (int row = 0; row < 3; row++)
        bind.rows[row][3] = sn_component(job->skeleton->bones[bone].head, row);
    return bind;
}

static void copy_transform(const fitting *job, int bone, json_object *node) {
    static const char *const members[] = {"matrix", "translation", "rotation", "scale"};
    const json_object *original = sn_gltf_item(&job->target->gltf, "nodes", job->target->scene.node_of_bone[bone]);
    for (size_t i = 0; i < SN_COUNT(members); i++) {
        sn_json_remove(node, members[i]);
        if (sn_json_get(original, members[i]))
            sn_json_set(node, members[i], sn_json_copy(sn_json_get(original, members[i])));
    }
    sinew_matrix above = bind_of(job, job->skeleton->bones[bone].parent), into_above;
    if (!job->options.keep_proportions || !sn_matrix_invert(&above, &into_above))
        return;
    sinew_transform moved = sn_gltf_node_transform(node);
    moved.translation = sn_matrix_point(&into_above, job->skeleton->bones[bone].head);
    sn_gltf_set_node_transform(node, moved);
}

/* Makes the nodes and the skin that sinew_model_set_rig wrote into the target's own. */
static sinew_status copy_skeleton(fitting *job, sn_gltf *gltf, int *joint_of_bone) {
    size_t count = (size_t)job->skeleton->count;
    bool *listed = SN_NEW(&job->scratch, bool, count);
    sinew_matrix *inverse_binds = SN_NEW(&job->scratch, sinew_matrix, count);
    SN_TRY(sn_arena_status(&job->scratch));
    for (size_t slot = 0; slot < job->moved->vertex_count * (size_t)job->moved->influences; slot++)
        listed[job->moved->bones[slot]] |= job->moved->shares[slot] > 0;
    json_object *skin = sn_gltf_item(gltf, "skins", 0), *joints = json_object_new_array();
    int joint_count = 0;
    for (int bone = 0; bone < job->skeleton->count; bone++) {
        int node = sn_json_as_index(sn_json_at(sn_json_get(skin, "joints"), bone));
        copy_transform(job, bone, sn_gltf_item(gltf, "nodes", node));
        if (!listed[bone] && !job->skeleton->bones[bone].deforms)
            continue;
        sinew_matrix bind = bind_of(job, bone);
        inverse_binds[joint_count] = SN_MATRIX_IDENTITY;
        sn_matrix_invert(&bind, &inverse_binds[joint_count]);
        joint_of_bone[bone] = joint_count++;
        sn_json_push(joints, json_object_new_int(node));
    }
    sn_json_set(skin, "joints", joints);
    return sn_gltf_set_inverse_binds(gltf, 0, inverse_binds, joint_count);
}

static bool is_not_node(json_object *item, int index, void *data) {
    (void)index;
    return sn_json_as_index(item) != *(const int *)data;
}

/* Its children take its place, in every scene that showed it. */
static void unwrap_node(sn_gltf *gltf, int node) {
    json_object *item = sn_gltf_item(gltf, "nodes", node), *children = sn_json_get(item, "children");
    for (int i = 0; i < sn_gltf_count(gltf, "scenes"); i++) {
        json_object *roots = sn_json_get(sn_gltf_item(gltf, "scenes", i), "nodes");
        for (int k = 0, count = sn_json_count(roots); k < count; k++)
            for (int child = 0; sn_json_as_index(sn_json_at(roots, k)) == node && child < sn_json_count(children);
                 child++)
                sn_json_push(roots, sn_json_copy(sn_json_at(children, child)));
        sn_json_filter(sn_gltf_item(gltf, "scenes", i), "nodes", is_not_node, &node);
    }
    sn_json_remove(item, "children");
}

static sinew_status reshape(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                            void *data) {
    fitting *job = data;
    int *joint_of_bone = SN_NEW(scratch, int, (size_t)job->skeleton->count);
    bool *kept = SN_NEW(scratch, bool, (size_t)scene->node_count);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(copy_skeleton(job, gltf, joint_of_bone));
    for (size_t i = 0; i < scene->part_count; i++) {
        sinew_matrix *maps = SN_NEW_UNCLEARED(scratch, sinew_matrix, scene->parts[i].vertex_count);
        SN_TRY(sn_arena_status(scratch));
        for (size_t vertex = 0; vertex < scene->parts[i].vertex_count; vertex++)
            maps[vertex] = sn_fit_vertex_map(&job->fit, job->old, scene->parts[i].first_vertex + vertex);
        if (i == 0 || scene->sources[i - 1].node != scene->sources[i].node)
            SN_TRY(sn_gltf_weigh_node(scratch, gltf, scene, i, &SN_MATRIX_IDENTITY, job->moved, joint_of_bone));
        SN_TRY(sn_gltf_warp_primitive(scratch, gltf, sn_part_primitive(gltf, &scene->sources[i]), maps));
        sn_arena_release(scratch, maps);
        SN_TRY(sn_progress(context, (float)i / (float)scene->part_count));
    }
    int placement = scene->node_of_bone[0];
    for (int i = 0; i < scene->node_count; i++)
        kept[i] = i != placement;
    unwrap_node(gltf, placement);
    return sn_gltf_keep_items(gltf, "nodes", kept);
}

static sinew_status fit_copy(fitting *job, const sinew_model *model, sinew_model **fitted) {
    sinew_context *context = job->scratch.context;
    SN_TRY(sn_begin_stage(context, "Fitting"));
    SN_TRY(recognise(job, model));
    SN_TRY(plan_fit(job, model));
    SN_TRY(sinew_model_copy(context, model, fitted));
    size_t warnings = context->warning_count;
    SN_TRY(sinew_model_set_rig(context, *fitted, job->skeleton, job->moved));
    context->warning_count = warnings; /* that the old rig is gone is what was asked for */
    if (sinew_model_clip_count(*fitted) < sinew_model_clip_count(model))
        sn_warn(context, "old-clips-dropped",
                "its clips were for its old skeleton, and were dropped. `sinew animate` can bring them over.");
    return sn_model_edit(context, *fitted, reshape, job);
}

sinew_status sinew_model_fit(sinew_context *context, const sinew_model *model, const sinew_model *target,
                             const sinew_fit_options *options, sinew_model **fitted) {
    *fitted = NULL;
    fitting job = {.scratch = sn_arena_make(context), .target = target, .options = sinew_fit_defaults()};
    sn_overlay_options(&job.options, options);
    sinew_status status = fit_copy(&job, model, fitted);
    sinew_weights_destroy(job.old);
    sinew_weights_destroy(job.moved);
    sinew_skeleton_destroy(job.skeleton);
    sinew_anatomy_destroy(job.body);
    sinew_anatomy_destroy(job.frame);
    sn_arena_free(&job.scratch);
    if (status != SINEW_OK) {
        sinew_model_destroy(*fitted);
        *fitted = NULL;
    }
    return status;
}
