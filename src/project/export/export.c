/* Runs the steps that the options ask for, on a copy of the model, and hands the result to a format's writer. */
#include "formats/clips/clips.h"
#include "formats/fbx/fbx.h"
#include "project/export/steps.h"
#include "project/export/vrm_legacy.h"
#include "sinew/markers.h"

struct sinew_export {
    sn_arena memory;
    const sinew_model *model; /* the caller's, or else the copy */
    sinew_model *copy;
    sinew_anatomy *anatomy;
    sinew_export_options options;
    sinew_vrm_terms terms;
    sn_exporting job;
    int clip; /* for BVH, or -1 */
};

void sinew_export_destroy(sinew_export *ready) {
    if (!ready)
        return;
    sinew_anatomy_destroy(ready->anatomy);
    sinew_model_destroy(ready->copy);
    sn_arena_free(&ready->memory);
}

static sinew_status check_options(sinew_context *context, const sinew_export_options *options) {
    char name[64];
    bool has_names =
        options->names == SINEW_NAMES_OTHER ||
        (options->names > 0 && options->names <= SINEW_NAMES_GODOT &&
         sinew_role_name((sinew_role){SINEW_CHAIN_HAND, SINEW_SIDE_LEFT, 0}, options->names, name, sizeof name));
    const char *fault = !sinew_format_ending(options->format)                  ? "format is not one of sinew_format"
                        : !(options->height >= 0 && isfinite(options->height)) ? "height must be 0 or more"
                        : options->lods < 0 || options->lods > SINEW_MAX_LODS  ? "lods must be from 0 to SINEW_MAX_LODS"
                        : options->twist < 0 || options->twist > SINEW_MAX_TWIST
                            ? "twist must be from 0 to SINEW_MAX_TWIST"
                        : (unsigned)options->stance > SINEW_STANCE_A ? "stance is not one of sinew_stance"
                        : !has_names                                 ? "names is not a convention for people"
                                                                     : NULL;
    return fault ? sn_fail(context, SINEW_ERROR_ARGUMENT, "the export option %s.", fault) : SINEW_OK;
}

static sinew_status look_again(sinew_context *context, sinew_export *ready) {
    sinew_anatomy_destroy(ready->anatomy);
    ready->anatomy = NULL;
    if (ready->model->scene.skeleton)
        SN_TRY(sn_model_anatomy(context, ready->model, &ready->anatomy));
    ready->job.anatomy = ready->anatomy;
    return SINEW_OK;
}

/* Most models are written as they are, so the copy waits for the first change. */
static sinew_status own_model(sinew_context *context, sinew_export *ready) {
    if (!ready->copy)
        SN_TRY(sinew_model_copy(context, ready->model, &ready->copy));
    ready->model = ready->copy;
    return SINEW_OK;
}

static sinew_status step(sinew_context *context, sinew_export *ready, sn_edit_fn *edit, void *data) {
    SN_TRY(own_model(context, ready));
    SN_TRY(sn_model_edit(context, ready->copy, edit, data));
    return look_again(context, ready);
}

static sinew_status place(sinew_context *context, sinew_export *ready) {
    const sinew_export_options *options = &ready->options;
    sn_exporting *job = &ready->job;
    bool restances = options->stance != SINEW_STANCE_KEEP && sn_exports_person(job);
    bool places = options->height > 0 || options->ground;
    sinew_matrix change = SN_MATRIX_IDENTITY;
    if (places && !restances)
        SN_TRY(sn_placing_matrix(context, job, &ready->model->scene, &change));
    if (options->forward) {
        sinew_matrix turn = sn_matrix_rigid(sn_vec3(0, 0, 0), sn_quat_inverse(job->orientation));
        change = sn_matrix_mul(&turn, &change);
        job->orientation = SN_QUAT_IDENTITY;
    }
    SN_TRY(step(context, ready, sn_settle_scene, &change));
    if (options->format == SINEW_FORMAT_VRM) {
        SN_TRY(step(context, ready, sn_add_limb_ends, job));
        SN_TRY(step(context, ready, sn_join_limbs, job));
    }
    if (restances && sn_exports_person(job)) /* a doubtful skeleton may read otherwise after each step */
        SN_TRY(step(context, ready, sn_change_stance, job));
    if (!places || !restances)
        return SINEW_OK;
    SN_TRY(sn_placing_matrix(context, job, &ready->model->scene, &change));
    return step(context, ready, sn_settle_scene, &change);
}

static sinew_status change_bones(sinew_context *context, sinew_export *ready) {
    const sinew_export_options *options = &ready->options;
    sn_exporting *job = &ready->job;
    bool rigged = ready->model->scene.facts.joint_count > 0;
    if (sn_exports_person(job) && rigged && options->twist > 0) {
        SN_TRY(sn_add_twist(context, ready->copy, job));
        SN_TRY(look_again(context, ready));
    }
    if (options->root && (rigged || (job->anatomy && job->anatomy->plan != SINEW_PLAN_OTHER)))
        SN_TRY(step(context, ready, sn_add_root, job));
    else if (options->root)
        sn_warn(context, "no-skeleton", "it has no skeleton, so it got no root bone. Rig it with `sinew rig`.");
    if (sn_exports_person(job) && rigged && options->ik_bones)
        SN_TRY(step(context, ready, sn_add_ik_bones, job));
    return sn_exports_person(job) && options->names ? step(context, ready, sn_rename_bones, job) : SINEW_OK;
}

static sinew_status choose_clip(sinew_context *context, sinew_export *ready) {
    const sn_gltf *gltf = &ready->model->gltf;
    const char *name = ready->options.clip;
    if (!ready->model->scene.skeleton)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "BVH holds a skeleton, and this model has none. Rig it first.");
    ready->clip = sn_gltf_count(gltf, "animations") - 1;
    if (name)
        return sn_find_take(context, gltf, name, &ready->clip);
    if (ready->clip > 0)
        sn_warn(context, "one-clip", "BVH holds one clip, so it got the last of %d, \"%s\". Choose with --bvh-clip.",
                ready->clip + 1, sn_json_text(sn_gltf_item(gltf, "animations", ready->clip), "name", ""));
    return SINEW_OK;
}

static sinew_status make_ready(sinew_context *context, sinew_export *ready) {
    sinew_export_options *options = &ready->options;
    sn_exporting *job = &ready->job;
    bool vrm = options->format == SINEW_FORMAT_VRM;
    SN_TRY(check_options(context, options));
    options->root |= options->ik_bones;
    options->forward |= vrm;
    options->ground |= vrm;
    options->stance = vrm ? SINEW_STANCE_T : options->stance;
    job->options = options;
    job->ground_speeds = SN_NEW(&ready->memory, float, ready->model->scene.facts.clip_count);
    SN_TRY(sn_arena_status(&ready->memory));
    SN_TRY(look_again(context, ready));
    if (vrm)
        SN_TRY(sn_check_vrm(context, job));
    SN_TRY(sn_find_orientation(context, ready->model, job));
    sn_hint_at_size(context, job, &ready->model->scene);
    if (options->triangles > 0 || options->lods > 0) { /* first, so that every other step has less to do */
        SN_TRY(own_model(context, ready));
        SN_TRY(sn_reduce_model(context, ready->copy, options));
        SN_TRY(look_again(context, ready));
    }
    if (options->format == SINEW_FORMAT_BVH) /* clips may have gone with old levels */
        SN_TRY(choose_clip(context, ready));
    if (options->forward && ready->model->scene.facts.facing.z < 0) /* 0.x could not say that it faces +Z */
        SN_TRY(step(context, ready, sn_upgrade_vrm, ready->anatomy));
    bool settles = options->height > 0 || options->ground || options->forward || options->root || options->stance ||
                   options->twist || options->format == SINEW_FORMAT_FBX;
    if (settles || options->format == SINEW_FORMAT_BVH)
        sn_warn_of_uneven_scale(context, &ready->model->gltf, &ready->model->scene);
    if (settles) {
        SN_TRY(sn_begin_stage(context, "Placing"));
        SN_TRY(place(context, ready));
    }
    SN_TRY(change_bones(context, ready));
    if (options->loop_suffix && *options->loop_suffix)
        SN_TRY(step(context, ready, sn_name_loops, job));
    if (options->format == SINEW_FORMAT_BVH && options->centimetres) /* BVH has no unit to state */
        SN_TRY(
            step(context, ready, sn_settle_scene, &(sinew_matrix){{{100, 0, 0, 0}, {0, 100, 0, 0}, {0, 0, 100, 0}}}));
    if (ready->copy && ready->model->scene.facts.morph_target_count > 0 && options->format <= SINEW_FORMAT_GLTF)
        SN_TRY(step(context, ready, sn_back_sparse_targets, NULL));
    bool is_avatar = ready->model->scene.facts.facing.z > 0 && sn_exports_person(job);
    return vrm || (is_avatar && options->forward) ? step(context, ready, sn_make_vrm, job) : SINEW_OK;
}

sinew_status sinew_export_create(sinew_context *context, const sinew_model *model, const sinew_export_options *options,
                                 sinew_export **ready) {
    sinew_export *made = *ready = sn_arena_new_owner(context, sizeof *made);
    if (!made)
        return SINEW_ERROR_MEMORY;
    made->model = model;
    made->options = sinew_export_defaults();
    sn_overlay_options(&made->options, options);
    made->terms = sinew_vrm_defaults();
    sn_overlay_options(&made->terms, made->options.terms);
    made->options.terms = &made->terms;
    sinew_status status = make_ready(context, made);
    if (status != SINEW_OK) {
        sinew_export_destroy(made);
        *ready = NULL;
    }
    return status;
}

const sinew_model *sinew_export_model(const sinew_export *ready) { return ready->model; }

float sinew_export_ground_speed(const sinew_export *ready, size_t clip) {
    assert(clip < ready->model->scene.facts.clip_count);
    return ready->job.ground_speeds[clip];
}

/* As many frames as the clip has keys, within what readers expect. Without a clip it is one frame at rest. */
static sinew_status write_bvh(sn_arena *scratch, const sinew_export *ready, sn_bytes *text) {
    const sinew_skeleton *skeleton = ready->model->scene.skeleton;
    sinew_transform *rest = SN_NEW(scratch, sinew_transform, (size_t)skeleton->count);
    SN_TRY(sn_arena_status(scratch));
    sinew_rest_pose(skeleton, rest);
    sinew_clip *clip;
    SN_TRY(ready->clip < 0 ? sinew_clip_create(scratch->context, skeleton, "", &(float){0}, rest, 1, &clip)
                           : sinew_model_read_clip(scratch->context, ready->model, (size_t)ready->clip, &clip));
    float rate = sn_clamp((float)(sinew_clip_time_count(clip) - 1) / sn_max(sinew_clip_duration(clip), 1e-3f), 23, 120);
    sinew_status status = sn_write_bvh(scratch, skeleton, clip, rate > 23 ? rate : 30, text);
    sinew_clip_destroy(clip);
    return status;
}

static sinew_status make_bytes(sn_arena *scratch, const sinew_export *ready, sn_bytes **runs, size_t *run_count) {
    sinew_format format = ready->options.format;
    SN_TRY(sn_begin_stage(scratch->context, "Writing"));
    if (format != SINEW_FORMAT_FBX && format != SINEW_FORMAT_BVH)
        return sn_gltf_write(scratch, &ready->model->gltf, format != SINEW_FORMAT_GLTF, runs, run_count);
    *runs = SN_NEW(scratch, sn_bytes, *run_count = 1);
    SN_TRY(sn_arena_status(scratch));
    return format == SINEW_FORMAT_BVH ? write_bvh(scratch, ready, *runs)
                                      : sn_fbx_write(scratch, ready->model, ready->options.centimetres, *runs);
}

sinew_status sinew_export_save(sinew_context *context, const sinew_export *ready, const char *path) {
    sn_arena scratch = sn_arena_make(context);
    sn_bytes *runs;
    size_t run_count;
    sinew_status status = make_bytes(&scratch, ready, &runs, &run_count);
    if (status == SINEW_OK)
        status = sn_write_file(context, path, runs, run_count);
    sn_arena_free(&scratch);
    return sn_blame(context, status, path);
}

sinew_status sinew_export_write(sinew_context *context, const sinew_export *ready, sinew_write_fn *write, void *user) {
    sn_arena scratch = sn_arena_make(context);
    sn_bytes *runs;
    size_t run_count;
    sinew_status status = make_bytes(&scratch, ready, &runs, &run_count);
    if (status == SINEW_OK)
        status = sn_hand_over(context, runs, run_count, write, user);
    sn_arena_free(&scratch);
    return status;
}
