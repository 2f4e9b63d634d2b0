/* The first stages of a rig: template, markers, and the skeleton that they give. */
#include "base/hash.h"
#include "rig/edit/drafts.h"
#include "rig/guess/person/person.h"
#include "sinew/twist.h"

sinew_status sn_edit_figure(sn_edit *edit, sn_figure **figure) {
    sinew_rig *rig = edit->rig;
    const sinew_surface *body = rig->body.surface;
    sinew_treatment *treatments;
    SN_TRY(sn_body_treatments(edit, &treatments));
    bool *excluded = SN_NEW(&edit->scratch, bool, body->piece_count), all = true;
    SN_TRY(sn_arena_status(&edit->scratch));
    for (size_t piece = 0; piece < body->piece_count; piece++) {
        excluded[piece] = treatments[piece].kind == SINEW_TREAT_FOLLOWER;
        all &= excluded[piece];
    }
    uint64_t key = sn_hash(0, excluded, body->piece_count);
    if (!rig->figure || rig->figure_key != key) {
        sn_figure *made;
        SN_TRY(sn_figure_create(edit->context, body, all ? NULL : excluded, &made));
        sn_figure_destroy(rig->figure);
        rig->figure = made;
        rig->figure_key = key;
    }
    *figure = rig->figure;
    return SINEW_OK;
}

static sinew_status check_settings(sinew_context *context, const sinew_template_settings *settings) {
    const struct {
        const char *name;
        int value, low, high;
    } ranges[] = {
        {"template", (int)settings->kind, 0, SINEW_TEMPLATE_CUSTOM},
        {"faces", (int)settings->faces, 0, SINEW_AXIS_MINUS_Z},
        {"up", (int)settings->up, 0, SINEW_AXIS_MINUS_Z},
        {"fingers", (int)settings->fingers, 0, SINEW_FINGERS_NONE},
        {"spine", settings->spine, 1, settings->kind == SINEW_TEMPLATE_HUMANOID ? 3 : SINEW_MAX_CHAIN},
        {"neck", settings->neck, 1, SINEW_MAX_CHAIN},
        {"tail", settings->tail, 0, SINEW_MAX_CHAIN},
        {"twist", settings->twist, 0, SINEW_MAX_TWIST},
    };
    for (size_t i = 0; i < SN_COUNT(ranges); i++)
        if (ranges[i].value < ranges[i].low || ranges[i].value > ranges[i].high)
            return sn_fail(context, SINEW_ERROR_ARGUMENT, "\"%s\" is %d, but this template takes %d to %d.",
                           ranges[i].name, ranges[i].value, ranges[i].low, ranges[i].high);
    if (sn_along_one_line(settings->faces, settings->up))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "it cannot face along its up axis. Change \"faces\" or \"up\".");
    return SINEW_OK;
}

static bool is_settled(const sinew_template_settings *settings) {
    return settings->kind != SINEW_TEMPLATE_AUTO && settings->faces != SINEW_AXIS_AUTO &&
           settings->up != SINEW_AXIS_AUTO;
}

static sinew_status settle(sn_edit *edit, sinew_template_settings *settings) {
    if (!is_settled(settings)) {
        sn_figure *figure;
        SN_TRY(sn_edit_figure(edit, &figure));
        SN_TRY(sn_guess_template(edit->context, figure, settings));
    }
    return check_settings(edit->context, settings);
}

sinew_status sn_edit_guess_markers(sn_edit *edit) {
    sn_rig_state *state = edit->state;
    SN_TRY(settle(edit, &state->settings));
    state->has_markers = true;
    state->confidence = 1;
    if (state->settings.kind == SINEW_TEMPLATE_CUSTOM)
        return SINEW_OK;
    sn_figure *figure;
    SN_TRY(sn_edit_figure(edit, &figure));
    return sn_guess_markers(edit->context, figure, &state->settings, state->markers, &state->confidence);
}

/* A custom template has no bones, and stands under the middle of the model. */
static sinew_status build_custom(sn_edit *edit, sinew_skeleton **base) {
    const sinew_surface *surface = edit->rig->body.surface;
    sinew_quat facing = sn_facing_rotation(edit->state->settings.faces, edit->state->settings.up);
    sinew_vec3 up = sn_rotate(facing, sn_vec3(0, 1, 0)), origin = surface->centre;
    float lowest = 0;
    for (size_t vertex = 0; vertex < surface->vertex_count; vertex++)
        lowest = sn_min(lowest, sn_dot(surface->positions[vertex], up));
    SN_TRY(sinew_skeleton_create(edit->context, base));
    sinew_skeleton_set_placement(*base, sn_add_scaled(origin, up, lowest * surface->size), facing);
    return SINEW_OK;
}

sinew_status sn_edit_build(sn_edit *edit) {
    sn_rig_state *state = edit->state;
    if (!state->has_markers)
        SN_TRY(sn_edit_guess_markers(edit));
    state->built = true;
    if (state->adopted)
        return SINEW_OK;
    sinew_skeleton *base;
    if (state->settings.kind == SINEW_TEMPLATE_CUSTOM) {
        SN_TRY(build_custom(edit, &base));
        return sn_edit_rebase(edit, base);
    }
    sn_figure *figure;
    SN_TRY(sn_edit_figure(edit, &figure));
    SN_TRY(sn_build_template(edit->context, figure, &state->settings, state->markers, &base));
    sinew_status status = SINEW_OK;
    if (state->settings.twist > 0)
        status = sinew_add_twist_bones(edit->context, base, state->settings.twist);
    if (status == SINEW_OK)
        return sn_edit_rebase(edit, base);
    sinew_skeleton_destroy(base);
    return status;
}

static sinew_status follow_markers(sn_edit *edit) { return edit->state->built ? sn_edit_build(edit) : SINEW_OK; }

static sinew_status guess_and_follow(sn_edit *edit) {
    SN_TRY(sn_edit_guess_markers(edit));
    return follow_markers(edit);
}

sinew_status sn_edit_set_template(sn_edit *edit, const sinew_template_settings *given) {
    sn_rig_state *state = edit->state;
    sinew_template_settings old = state->settings, settings = sinew_template_defaults();
    sn_overlay_options(&settings, given);
    if (settings.kind == SINEW_TEMPLATE_HUMANOID && old.kind == SINEW_TEMPLATE_QUADRUPED && settings.spine == old.spine)
        settings.spine = sn_min_int(settings.spine, 3); /* an animal's long spine, only carried along */
    SN_TRY(check_settings(edit->context, &settings));
    SN_TRY(settle(edit, &settings));
    state->settings = settings;
    if (settings.kind != SINEW_TEMPLATE_CUSTOM)
        state->adopted = state->adopted_weights = false;
    if (state->has_markers && (settings.kind != old.kind || settings.faces != old.faces || settings.up != old.up))
        return guess_and_follow(edit);
    return follow_markers(edit);
}

sinew_status sinew_rig_set_template(sinew_context *context, sinew_rig *rig, const sinew_template_settings *settings) {
    sn_edit edit;
    SN_TRY(sn_edit_begin(context, rig, &edit));
    return sn_edit_end(&edit, sn_edit_set_template(&edit, settings));
}

sinew_status sinew_rig_guess_markers(sinew_context *context, sinew_rig *rig) {
    sn_edit edit;
    SN_TRY(sn_edit_begin(context, rig, &edit));
    return sn_edit_end(&edit, guess_and_follow(&edit));
}

sinew_status sinew_rig_build_skeleton(sinew_context *context, sinew_rig *rig) {
    sn_edit edit;
    SN_TRY(sn_edit_begin(context, rig, &edit));
    return sn_edit_end(&edit, sn_edit_build(&edit));
}

static sinew_status centre_markers(sn_edit *edit) {
    sn_rig_state *state = edit->state;
    sn_figure *figure;
    if (!state->has_markers)
        SN_TRY(sn_edit_guess_markers(edit));
    SN_TRY(sn_edit_figure(edit, &figure));
    for (int i = 0; i < sinew_marker_count(state->settings.kind); i++)
        if (!state->markers[i].absent)
            state->markers[i].position = sn_centre_marker(figure, &state->settings, state->markers, i);
    return follow_markers(edit);
}

sinew_status sinew_rig_centre_markers(sinew_context *context, sinew_rig *rig) {
    sn_edit edit;
    SN_TRY(sn_edit_begin(context, rig, &edit));
    return sn_edit_end(&edit, centre_markers(&edit));
}

/* Fingertips that were not found only say which way the hand points, so they go with the forearm. */
static void carry_absent_fingertips(const sinew_marker *before, sinew_marker *now, int side) {
    sinew_vec3 old_wrist = before[SN_WRIST + side].position, wrist = now[SN_WRIST + side].position;
    sinew_vec3 old_elbow = before[SN_ELBOW + side].position, elbow = now[SN_ELBOW + side].position;
    if (sn_distance(old_wrist, wrist) == 0 && sn_distance(old_elbow, elbow) == 0)
        return;
    sinew_quat swing = sn_quat_between(sn_sub(old_wrist, old_elbow), sn_sub(wrist, elbow));
    for (int finger = 0; finger < SN_FINGERS; finger++) {
        sinew_marker *tip = &now[sn_fingertip(side, finger)];
        if (tip->absent)
            tip->position = sn_add(wrist, sn_rotate(swing, sn_sub(tip->position, old_wrist)));
    }
}

static sinew_status move_marker(sn_edit *edit, int marker, sinew_vec3 position, bool symmetric) {
    sn_rig_state *state = edit->state;
    if (!state->has_markers || marker < 0 || marker >= sinew_marker_count(state->settings.kind))
        return sn_fail(edit->context, SINEW_ERROR_ARGUMENT, "there is no marker number %d.", marker);
    const sinew_marker_info *info = sinew_marker_describe(state->settings.kind, marker);
    if (!sn_is_near_model(edit->rig, position))
        return sn_fail(edit->context, SINEW_ERROR_ARGUMENT, "marker \"%s\" would be far from the model. Put it nearer.",
                       info->name);
    if (symmetric) {
        sinew_mirror mirror;
        SN_TRY(sn_edit_mirror_plane(edit, &mirror));
        if (info->twin == marker)
            position = sn_keep_on_plane(edit->rig, &mirror, state->markers[marker].position, position);
        else
            state->markers[info->twin] = (sinew_marker){.position = sn_reflect(&mirror, position)};
    }
    state->markers[marker] = (sinew_marker){.position = position};
    for (int side = 0; side < 2 && state->settings.kind == SINEW_TEMPLATE_HUMANOID; side++)
        carry_absent_fingertips(sn_rig_now(edit->rig)->markers, state->markers, side);
    return follow_markers(edit);
}

sinew_status sinew_rig_move_marker(sinew_context *context, sinew_rig *rig, int marker, sinew_vec3 position,
                                   bool symmetric) {
    sn_edit edit;
    SN_TRY(sn_edit_begin(context, rig, &edit));
    return sn_edit_end(&edit, move_marker(&edit, marker, position, symmetric));
}
