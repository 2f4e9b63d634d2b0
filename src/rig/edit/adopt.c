/* Takes somebody else's skeleton and weights into a rig. */
#include "rig/edit/drafts.h"

static bool row_is_empty(const sinew_weights *table, size_t vertex) {
    return !(table->shares[vertex * (size_t)table->influences] > 0);
}

static sinew_status fill_empty_rows(sn_edit *edit, sinew_weights *table) {
    size_t empty = 0;
    for (size_t vertex = 0; vertex < table->vertex_count; vertex++)
        empty += row_is_empty(table, vertex);
    if (empty == 0)
        return SINEW_OK;
    sinew_weights *heat;
    SN_TRY(sn_edit_heat(edit, &heat));
    for (size_t vertex = 0; vertex < table->vertex_count; vertex++) {
        sn_row row;
        row.count = 0;
        sn_row_add_vertex(&row, heat, vertex, 1);
        if (row_is_empty(table, vertex))
            sn_row_store(&row, table, vertex);
    }
    sinew_weights_destroy(heat);
    sn_warn(edit->context, "unweighted-filled", "%zu vertices had no weights, and were given some by bone heat.",
            empty);
    return SINEW_OK;
}

sinew_status sn_edit_adopt_weights(sn_edit *edit, const uint32_t *id_of_bone, int bone_count,
                                   const sinew_weights *weights) {
    if (weights->vertex_count != edit->rig->mesh.vertex_count)
        return sn_fail(edit->context, SINEW_ERROR_ARGUMENT, "the weights are for %zu vertices, but the mesh has %zu.",
                       weights->vertex_count, edit->rig->mesh.vertex_count);
    sinew_weights *table;
    SN_TRY(sinew_weights_create(edit->context, weights->vertex_count, weights->influences, NULL, NULL, &table));
    for (size_t vertex = 0; vertex < weights->vertex_count; vertex++) {
        sn_row given, row;
        given.count = row.count = 0;
        sn_row_add_vertex(&given, weights, vertex, 1);
        for (int i = 0; i < given.count; i++)
            if (given.bones[i] < bone_count && id_of_bone[given.bones[i]])
                sn_row_add(&row, (int)id_of_bone[given.bones[i]], given.shares[i]);
        sn_row_store(&row, table, vertex);
    }
    SN_TRY(sn_edit_set_derived(edit, table));
    edit->state->adopted_weights = true;
    edit->state->stale = false;
    return fill_empty_rows(edit, table);
}

/* By place first: names that were empty or repeated were changed on adoption. */
int sn_adopted_bone(const sn_rig_state *state, const sinew_skeleton *own, int bone) {
    const sinew_skeleton *base = state->base;
    bool in_place = bone < base->count && sn_distance(base->bones[bone].head, own->bones[bone].head) == 0;
    return in_place ? bone : sinew_skeleton_find(base, own->bones[bone].name);
}

/* Sets the base and the skeleton to a copy with new ids, unique names and tails. */
static sinew_status take_bones(sn_edit *edit, const sinew_skeleton *skeleton, uint32_t *ids) {
    sn_rig_state *state = edit->state;
    sinew_skeleton_destroy(state->base);
    SN_TRY(sinew_skeleton_copy(edit->context, skeleton, &state->base));
    for (int i = 0; i < skeleton->count; i++) {
        SN_TRY(sn_edit_next_id(edit, &ids[i]));
        state->base->bones[i].id = ids[i];
    }
    SN_TRY(sinew_infer_tails(edit->context, state->base, edit->rig->body.surface));
    sn_drafts drafts;
    SN_TRY(sn_drafts_from(&edit->scratch, state->base, &drafts));
    SN_TRY(sn_edit_set_bones(edit, &drafts));
    sinew_skeleton_destroy(state->base);
    return sinew_skeleton_copy(edit->context, state->skeleton, &state->base);
}

static sinew_status adopt(sn_edit *edit, const sinew_skeleton *skeleton, const sinew_weights *weights) {
    sn_rig_state *state = edit->state;
    uint32_t *ids = SN_NEW(&edit->scratch, uint32_t, (size_t)skeleton->count);
    SN_TRY(sn_arena_status(&edit->scratch));
    state->settings = sinew_template_defaults();
    state->settings.kind = SINEW_TEMPLATE_CUSTOM;
    state->has_markers = state->built = state->adopted = true;
    state->adopted_weights = false;
    state->confidence = 1;
    state->step_count = state->step_bone_count = 0;
    sn_facing_of_twins(skeleton, &state->settings);
    SN_TRY(sn_edit_set_derived(edit, NULL));
    SN_TRY(take_bones(edit, skeleton, ids));
    return weights ? sn_edit_adopt_weights(edit, ids, skeleton->count, weights) : SINEW_OK;
}

sinew_status sinew_rig_adopt(sinew_context *context, sinew_rig *rig, const sinew_skeleton *skeleton,
                             const sinew_weights *weights) {
    sn_edit edit;
    SN_TRY(sn_edit_begin(context, rig, &edit));
    return sn_edit_end(&edit, adopt(&edit, skeleton, weights));
}
