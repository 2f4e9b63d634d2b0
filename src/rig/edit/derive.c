/* Derived weights: bone heat or envelopes on the body, twist spread, and transfer to the excluded parts. */
#include "rig/edit/state.h"
#include "sinew/envelope.h"
#include "sinew/twist.h"

/* The body's piece at a welded vertex of the whole, or UINT32_MAX where only excluded parts lie. */
static uint32_t body_piece_at(const sinew_rig *rig, size_t welded) {
    if (!rig->body.vertex_of)
        return rig->surface->piece_of[welded];
    for (uint32_t i = rig->source_starts[welded]; i < rig->source_starts[welded + 1]; i++)
        if (rig->body.vertex_of[rig->sources[i]] != UINT32_MAX)
            return sinew_surface_piece_of_vertex(rig->body.surface, rig->body.vertex_of[rig->sources[i]]);
    return UINT32_MAX;
}

static sinew_treatment by_index(const sinew_skeleton *skeleton, sn_piece_treatment treatment) {
    int bone = treatment.bone_id ? sinew_skeleton_find_id(skeleton, treatment.bone_id) : -1;
    return (sinew_treatment){treatment.kind, bone};
}

static sn_piece_treatment by_id(const sinew_skeleton *skeleton, sinew_treatment treatment) {
    bool on_bone = treatment.kind == SINEW_TREAT_RIGID && treatment.bone >= 0;
    return (sn_piece_treatment){treatment.kind, on_bone ? skeleton->bones[treatment.bone].id : 0};
}

static sinew_treatment treatment_of(const sn_rig_state *state, size_t piece) {
    sn_piece_treatment chosen = state->chosen[piece], guessed = state->guessed[piece];
    bool bone_was_guessed = chosen.kind == guessed.kind && !chosen.bone_id;
    return by_index(state->skeleton, chosen.kind == SINEW_TREAT_GUESS || bone_was_guessed ? guessed : chosen);
}

sinew_status sn_body_treatments(sn_edit *edit, sinew_treatment **treatments) {
    const sinew_rig *rig = edit->rig;
    *treatments = SN_NEW(&edit->scratch, sinew_treatment, rig->body.surface->piece_count);
    SN_TRY(sn_arena_status(&edit->scratch));
    bool any_chosen = false;
    for (size_t piece = 0; piece < rig->surface->piece_count; piece++)
        any_chosen |= edit->state->chosen[piece].kind != SINEW_TREAT_GUESS;
    for (size_t piece = 0; piece < rig->body.surface->piece_count; piece++)
        (*treatments)[piece].bone = -1;
    for (size_t welded = 0; any_chosen && welded < rig->surface->vertex_count; welded++) {
        uint32_t piece = body_piece_at(rig, welded);
        if (piece != UINT32_MAX && (*treatments)[piece].kind == SINEW_TREAT_GUESS)
            (*treatments)[piece] = by_index(edit->state->skeleton, edit->state->chosen[rig->surface->piece_of[welded]]);
    }
    return SINEW_OK;
}

static void note_guesses(sn_edit *edit, const sinew_treatment *used) {
    const sinew_rig *rig = edit->rig;
    for (size_t piece = 0; piece < rig->surface->piece_count; piece++)
        edit->state->guessed[piece] = (sn_piece_treatment){SINEW_TREAT_FOLLOWER, 0};
    for (size_t welded = 0; welded < rig->surface->vertex_count; welded++) {
        uint32_t piece = body_piece_at(rig, welded);
        if (piece != UINT32_MAX)
            edit->state->guessed[rig->surface->piece_of[welded]] = by_id(edit->state->skeleton, used[piece]);
    }
}

static sinew_status heat_on_body(sn_edit *edit, const sinew_skeleton *bearers, sinew_weights **weights) {
    const sinew_surface *body = edit->rig->body.surface;
    sinew_heat_options options = sinew_heat_defaults();
    sinew_treatment *treatments;
    options.used_treatments = SN_NEW(&edit->scratch, sinew_treatment, body->piece_count);
    SN_TRY(sn_body_treatments(edit, &treatments));
    options.treatments = treatments;
    for (size_t piece = 0; piece < body->piece_count; piece++)
        if (treatments[piece].bone >= 0)
            treatments[piece].bone = sn_weight_bearer(bearers, treatments[piece].bone);
    SN_TRY(sinew_heat_weights(edit->context, body, bearers, &options, weights));
    if (sinew_marker_count(edit->state->settings.kind) > 0) {
        sn_figure *figure;
        SN_TRY(sn_edit_figure(edit, &figure));
        SN_TRY(sn_finish_weights(&edit->scratch, figure, &edit->state->settings, bearers, treatments,
                                 options.used_treatments, *weights));
    }
    note_guesses(edit, options.used_treatments);
    return SINEW_OK;
}

/* Replaces the body's table by one for the whole mesh. */
static sinew_status extend_to_excluded(sn_edit *edit, sinew_weights **weights) {
    const sinew_rig *rig = edit->rig;
    sinew_weights *of_body = *weights;
    sinew_status status =
        sinew_transfer_weights(edit->context, rig->body.surface, of_body, rig->surface, NULL, weights);
    for (size_t vertex = 0; status == SINEW_OK && vertex < rig->mesh.vertex_count; vertex++) {
        if (rig->body.vertex_of[vertex] == UINT32_MAX)
            continue;
        sn_row row;
        row.count = 0;
        sn_row_add_vertex(&row, of_body, rig->body.vertex_of[vertex], 1);
        sn_store_at_welded(rig, *weights, rig->surface->welded_of[vertex], &row);
    }
    sinew_weights_destroy(of_body);
    return status;
}

/* A rigid piece on a forearm must not be wrung by its twist bones; a piece chosen for a twist bone goes there. */
static void keep_rigid_pieces(const sn_edit *edit, sinew_weights *weights) {
    const sinew_surface *surface = edit->rig->surface;
    for (size_t vertex = 0; vertex < surface->source_count; vertex++) {
        sinew_treatment treatment = treatment_of(edit->state, surface->piece_of[surface->welded_of[vertex]]);
        if (treatment.kind != SINEW_TREAT_RIGID || treatment.bone < 0)
            continue;
        sn_row row;
        row.count = 0;
        sn_row_add(&row, treatment.bone, 1);
        sn_row_store(&row, weights, vertex);
    }
}

static sinew_status derive_with(sn_edit *edit, sinew_skeleton *bearers, bool by_heat, sinew_weights **weights) {
    const sinew_rig *rig = edit->rig;
    const sinew_skeleton *skeleton = edit->state->skeleton;
    bool has_twist = false;
    for (int i = 0; i < skeleton->count; i++) {
        if (sinew_is_twist_bone(skeleton, i, NULL) && skeleton->bones[skeleton->bones[i].parent].deforms) {
            bearers->bones[i].deforms = false; /* they get their weight from their limb's */
            has_twist = true;
        }
    }
    sinew_envelope_options envelopes = sinew_envelope_defaults();
    envelopes.influences = SN_RIG_INFLUENCES;
    SN_TRY(by_heat ? heat_on_body(edit, bearers, weights)
                   : sinew_envelope_weights(edit->context, rig->body.surface, bearers, &envelopes, weights));
    if (rig->body.vertex_of)
        SN_TRY(extend_to_excluded(edit, weights));
    if (has_twist)
        SN_TRY(sinew_spread_twist(edit->context, *weights, rig->mesh.positions, skeleton, NULL, NULL));
    if (by_heat && (has_twist || rig->body.vertex_of))
        keep_rigid_pieces(edit, *weights);
    for (size_t slot = 0; slot < (*weights)->vertex_count * (size_t)(*weights)->influences; slot++)
        (*weights)->bones[slot] = (uint16_t)skeleton->bones[(*weights)->bones[slot]].id;
    return SINEW_OK;
}

static sinew_status derive(sn_edit *edit, bool by_heat, sinew_weights **table) {
    *table = NULL;
    if (sn_weight_bearer(edit->state->skeleton, -1) < 0)
        return sn_fail(edit->context, SINEW_ERROR_UNSUITABLE,
                       "no bone bends the mesh. Add bones in `sinew edit`, or list them in the rig file.");
    sinew_skeleton *bearers;
    SN_TRY(sinew_skeleton_copy(edit->context, edit->state->skeleton, &bearers));
    sinew_status status = derive_with(edit, bearers, by_heat, table);
    sinew_skeleton_destroy(bearers);
    if (status != SINEW_OK) {
        sinew_weights_destroy(*table);
        *table = NULL;
    }
    return status;
}

sinew_status sn_edit_heat(sn_edit *edit, sinew_weights **table) { return derive(edit, true, table); }

sinew_status sn_edit_envelopes(sn_edit *edit, sinew_weights **table) { return derive(edit, false, table); }

sinew_status sn_edit_derive(sn_edit *edit) {
    sinew_weights *table;
    if (!edit->state->built)
        SN_TRY(sn_edit_build(edit));
    SN_TRY(sn_edit_heat(edit, &table));
    edit->state->stale = edit->state->adopted_weights = false;
    return sn_edit_set_derived(edit, table);
}

sinew_status sinew_rig_make_weights(sinew_context *context, sinew_rig *rig) {
    sn_edit edit;
    SN_TRY(sn_edit_begin(context, rig, &edit));
    edit.state->step_count = edit.state->step_bone_count = 0;
    return sn_edit_end(&edit, sn_edit_derive(&edit));
}

sinew_treatment sinew_rig_treatment(const sinew_rig *rig, size_t piece, bool *chosen) {
    assert(piece < rig->surface->piece_count);
    if (chosen)
        *chosen = sn_rig_now(rig)->chosen[piece].kind != SINEW_TREAT_GUESS;
    return treatment_of(sn_rig_now(rig), piece);
}

sinew_status sinew_rig_set_treatment(sinew_context *context, sinew_rig *rig, size_t piece, sinew_treatment treatment) {
    if (piece >= rig->surface->piece_count || (unsigned)treatment.kind > SINEW_TREAT_FOLLOWER ||
        treatment.bone >= sn_rig_now(rig)->skeleton->count)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "there is no such piece, treatment or bone.");
    sn_edit edit;
    SN_TRY(sn_edit_begin(context, rig, &edit));
    edit.state->chosen[piece] = by_id(edit.state->skeleton, treatment);
    edit.state->stale = true;
    return sn_edit_end(&edit, SINEW_OK);
}
