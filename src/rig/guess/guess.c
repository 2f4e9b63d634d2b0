/* Checks the settings, asks the chosen template, and turns its answers from view space into model space. */
#include "rig/guess/choice.h"
#include "skeleton/skeleton.h"

void sinew_template_defaults_into(sinew_template_settings *made, size_t size) {
    sinew_template_settings defaults = {
        .size = sizeof defaults, .spine = 3, .neck = 2, .tail = 4, .ears = true, .jaw = true};
    sn_hand_out(made, size, &defaults);
}

int sinew_marker_count(sinew_template kind) { return sn_template_of(kind) ? sn_template_of(kind)->marker_count : 0; }

const sinew_marker_info *sinew_marker_describe(sinew_template kind, int index) {
    assert(index >= 0 && index < sinew_marker_count(kind));
    return &sn_template_of(kind)->markers[index];
}

static sinew_status check_range(sinew_context *context, const char *what, int value, int low, int high) {
    if (value >= low && value <= high)
        return SINEW_OK;
    return sn_fail(context, SINEW_ERROR_ARGUMENT, "%s cannot be %d. Choose from %d to %d.", what, value, low, high);
}

static sinew_status check_settings(sinew_context *context, const sinew_template_settings *settings) {
    SN_TRY(check_range(context, "the template", (int)settings->kind, SINEW_TEMPLATE_AUTO, SINEW_TEMPLATE_CUSTOM));
    SN_TRY(check_range(context, "the facing", (int)settings->faces, SINEW_AXIS_AUTO, SINEW_AXIS_MINUS_Z));
    SN_TRY(check_range(context, "the up axis", (int)settings->up, SINEW_AXIS_AUTO, SINEW_AXIS_MINUS_Z));
    SN_TRY(check_range(context, "the kind of fingers", (int)settings->fingers, 0, SINEW_FINGERS_NONE));
    if (settings->kind == SINEW_TEMPLATE_HUMANOID)
        SN_TRY(check_range(context, "a person's number of spine bones", settings->spine, 1, 3));
    SN_TRY(check_range(context, "the number of spine bones", settings->spine, 1, SINEW_MAX_CHAIN));
    SN_TRY(check_range(context, "the number of neck bones", settings->neck, 1, SINEW_MAX_CHAIN));
    SN_TRY(check_range(context, "the number of tail bones", settings->tail, 0, SINEW_MAX_CHAIN));
    if (settings->faces && settings->up && sn_axis_line(settings->faces) == sn_axis_line(settings->up))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "a model cannot face along its up axis. Change one of the two.");
    return SINEW_OK;
}

sinew_status sn_guess_template(sinew_context *context, sn_figure *figure, sinew_template_settings *settings) {
    SN_TRY(check_settings(context, settings));
    if (settings->kind && settings->faces && settings->up)
        return SINEW_OK;
    if (settings->kind == SINEW_TEMPLATE_CUSTOM) { /* nothing is known of its shape, so the conventions hold */
        if (!settings->up)
            settings->up =
                settings->faces && sn_axis_line(settings->faces) == 1 ? SINEW_AXIS_PLUS_Z : SINEW_AXIS_PLUS_Y;
        if (!settings->faces)
            settings->faces = sn_usual_front(settings->up);
        return SINEW_OK;
    }
    sn_guessed best;
    SN_TRY(sn_begin_stage(context, "Finding the limbs"));
    SN_TRY(sn_choose_fit(context, figure, settings, &best));
    settings->kind = best.shape->kind;
    settings->faces = best.faces;
    settings->up = best.up;
    return SINEW_OK;
}

static void warn_of_fit(sinew_context *context, const sn_guessed *guess, const sn_view *view) {
    if (sn_misfit_of(guess) > SN_POOR_COST) {
        sn_warn(context, "unknown-shape",
                "the model does not look like a standing person or animal, so it was rigged as %s at a guess. Move "
                "the markers, or choose the custom template and place bones of your own.",
                guess->shape->noun);
        return;
    }
    if (sn_stands_on_base(view))
        sn_warn(context, "on-a-base",
                "it stands on a base, which moves with the hips and holds on to any foot that is joined to it. Remove "
                "the base before you animate it.");
    if (guess->fit.fused_arms)
        sn_warn(context, "fused-arms",
                "the arms are fused to the body, so lifting one will stretch its side. Model a gap under each arm, "
                "as in an A-pose.");
    if (guess->fit.extra_limbs)
        sn_warn(context, "extra-limbs",
                "it seems to have wings or other limbs that get no bones, so they will move with the trunk. Add bones "
                "for them, or choose the custom template.");
    if (guess->unsure_of_facing)
        sn_warn(context, "unsure-facing",
                "its front and back look alike. If it walks backward, set which way it faces.");
}

sinew_status sn_guess_markers(sinew_context *context, sn_figure *figure, const sinew_template_settings *settings,
                              sinew_marker *markers, float *confidence) {
    SN_TRY(check_settings(context, settings));
    sn_guessed guess = {sn_template_of(settings->kind), settings->faces, settings->up};
    if (!guess.shape) {
        *confidence = 1;
        return SINEW_OK;
    }
    SN_TRY(sn_recall_fit(context, figure, &guess));
    sn_view view = sn_view_for(guess.shape, figure, guess.faces, guess.up);
    int doubts = 0;
    for (int i = 0; i < guess.shape->marker_count; i++) {
        bool fingertip = guess.shape->markers[i].fingertip;
        markers[i] = guess.fit.markers[i];
        markers[i].position = sn_view_to_model(&view, markers[i].position);
        markers[i].doubtful |= sn_misfit_of(&guess) > SN_POOR_COST && !markers[i].absent && !fingertip;
        doubts += markers[i].doubtful;
    }
    *confidence = 1 / (1 + sn_square(sn_misfit_of(&guess) / SN_POOR_COST));
    *confidence *= doubts ? 0.8f - 0.4f * (float)doubts / (float)guess.shape->marker_count : 1;
    *confidence *= guess.unsure_of_facing ? 0.7f : 1;
    warn_of_fit(context, &guess, &view);
    return SINEW_OK;
}

/* Keeps a marker that lies absurdly far away within what the arithmetic can bear. */
static void markers_in_view(const sn_view *view, const sinew_marker *markers, int count, sinew_marker *seen) {
    const float far = 1e4f;
    for (int i = 0; i < count; i++) {
        sinew_vec3 point = sn_view_from_model(view, markers[i].position);
        seen[i] = markers[i];
        seen[i].position =
            sn_vec3(sn_clamp(point.x, -far, far), sn_clamp(point.y, -far, far), sn_clamp(point.z, -far, far));
    }
}

sinew_vec3 sn_centre_marker(const sn_figure *figure, const sinew_template_settings *settings,
                            const sinew_marker *markers, int index) {
    const sn_template *shape = sn_template_of(settings->kind);
    assert(shape && index >= 0 && index < shape->marker_count);
    sn_view view = sn_view_for(shape, figure, settings->faces, settings->up);
    sinew_marker seen[SINEW_MAX_MARKERS];
    markers_in_view(&view, markers, shape->marker_count, seen);
    if (markers[index].absent)
        return markers[index].position;
    sinew_vec3 centred = shape->markers[index].on_surface ? sn_view_onto_surface(&view, seen[index].position)
                                                          : shape->centre(&view, seen, index);
    const float rounding = 0.01f;
    bool moved = sn_distance(centred, seen[index].position) > rounding;
    return moved ? sn_view_to_model(&view, centred) : markers[index].position;
}

static sinew_status build(sn_arena *scratch, sn_figure *figure, const sinew_template_settings *settings,
                          const sinew_marker *markers, sinew_skeleton *skeleton) {
    const sn_template *shape = sn_template_of(settings->kind);
    if (shape)
        SN_TRY(sn_prepare_for(shape, figure, settings->faces, settings->up));
    sn_view view = sn_view_for(shape, figure, settings->faces, settings->up);
    if (shape) {
        sinew_marker seen[SINEW_MAX_MARKERS];
        markers_in_view(&view, markers, shape->marker_count, seen);
        SN_TRY(shape->build(scratch, &view, settings, seen, skeleton));
    }
    sinew_quat turn = sn_quat_mul(figure->turn, sn_facing_rotation(settings->faces, settings->up));
    sinew_vec3 origin = {0, 0, skeleton->count ? skeleton->bones[0].head.z : 0};
    for (sinew_bone *bone = skeleton->bones; skeleton->count && bone < skeleton->bones + skeleton->count; bone++) {
        bone->head = sn_view_to_model(&view, bone->head);
        bone->tail = sn_view_to_model(&view, bone->tail);
        bone->rotation = sn_quat_unit(sn_quat_mul(turn, bone->rotation));
    }
    sinew_skeleton_set_placement(skeleton, sn_view_to_model(&view, origin), turn);
    return SINEW_OK;
}

sinew_status sn_build_template(sinew_context *context, sn_figure *figure, const sinew_template_settings *settings,
                               const sinew_marker *markers, sinew_skeleton **skeleton) {
    *skeleton = NULL;
    SN_TRY(check_settings(context, settings));
    sinew_skeleton *made;
    SN_TRY(sinew_skeleton_create(context, &made));
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = build(&scratch, figure, settings, markers, made);
    sn_arena_free(&scratch);
    if (status == SINEW_OK)
        *skeleton = made;
    else
        sinew_skeleton_destroy(made);
    return status;
}

sinew_status sn_finish_weights(sn_arena *scratch, sn_figure *figure, const sinew_template_settings *settings,
                               const sinew_skeleton *skeleton, const sinew_treatment *given, sinew_treatment *used,
                               sinew_weights *weights) {
    const sn_template *shape = sn_template_of(settings->kind);
    if (!shape || !settings->faces || !settings->up)
        return SINEW_OK;
    SN_TRY(sn_figure_strip(figure, settings->faces, settings->up, shape->undressed));
    sn_view view = sn_view_for(shape, figure, settings->faces, settings->up);
    sn_weigh_base(&view, skeleton, given, used, weights);
    return shape->reweigh ? shape->reweigh(scratch, &view, skeleton, given, used, weights) : SINEW_OK;
}
