/* Edits to the weights of the whole model. Each reads one set of weights and writes another, so order is no matter. */
#include "rig/edit/state.h"

#define LEAST_CLEAN_SHARE 0.01f
/* In unit space: a vertex this near to the mirror plane is on it. */
#define ON_PLANE 1e-4f

static sinew_status smooth(sn_edit *edit) {
    const sinew_rig *rig = edit->rig;
    const sinew_surface *surface = rig->surface;
    sinew_weights *table;
    SN_TRY(sinew_weights_create(edit->context, rig->mesh.vertex_count, edit->state->derived->table->influences, NULL,
                                NULL, &table));
    for (size_t welded = 0; welded < surface->vertex_count; welded++) {
        uint32_t first = surface->neighbour_starts[welded], end = surface->neighbour_starts[welded + 1];
        sn_row row;
        sn_derived_row(rig, edit->state, welded, &row);
        for (uint32_t i = first; i < end; i++) /* the neighbours together count as much as the vertex */
            sn_row_add_vertex(&row, edit->state->derived->table, surface->source_of[surface->neighbours[i]],
                              1 / (float)(end - first));
        sn_store_at_welded(rig, table, welded, &row);
    }
    return sn_edit_set_derived(edit, table);
}

static void clean_row(sn_row *row) {
    sn_row_finish(row, SN_RIG_INFLUENCES);
    while (row->count > 1 && row->shares[row->count - 1] < LEAST_CLEAN_SHARE)
        row->count--;
}

static sinew_status clean_up(sn_edit *edit, bool with_paint) {
    SN_TRY(sn_edit_own_derived(edit));
    sinew_weights *table = edit->state->derived->table;
    sn_row row;
    for (size_t vertex = 0; vertex < table->vertex_count; vertex++) {
        row.count = 0;
        sn_row_add_vertex(&row, table, vertex, 1);
        clean_row(&row);
        sn_row_store(&row, table, vertex);
    }
    for (size_t welded = 0; with_paint && welded < edit->rig->surface->vertex_count; welded++) {
        if (sn_paint_row(edit->state, welded, &row)) {
            clean_row(&row);
            SN_TRY(sn_paint_store(edit, welded, &row));
        }
    }
    return SINEW_OK;
}

typedef struct mirroring {
    const sinew_rig *rig;
    const sn_rig_state *source;
    const uint16_t *twin_of; /* by id */
} mirroring;

static void add_twinned(const mirroring *job, const sn_row *from, float factor, sn_row *to) {
    for (int i = 0; i < from->count; i++)
        sn_row_add(to, job->twin_of[from->bones[i]], from->shares[i] * factor);
}

/* The rows at a vertex's mirror image, with each bone's twin. `paint` is empty if no corner there is painted. */
static void rows_at_image(const mirroring *job, const sn_bvh_hit *image, sn_row *derived, sn_row *paint) {
    const float parts[3] = {1 - image->u - image->v, image->u, image->v};
    bool painted = false;
    derived->count = paint->count = 0;
    for (size_t corner = 0; corner < 3; corner++) {
        uint32_t welded = job->rig->surface->indices[3 * (size_t)image->triangle + corner];
        if (parts[corner] < 1e-3f) /* rounding, where the image is a vertex */
            continue;
        sn_row row;
        sn_derived_row(job->rig, job->source, welded, &row);
        add_twinned(job, &row, parts[corner], derived);
        painted |= sn_paint_row(job->source, welded, &row);
        sn_visible_row(job->rig, job->source, welded, &row);
        add_twinned(job, &row, parts[corner], paint);
    }
    if (!painted)
        paint->count = 0;
}

static void add_row(sn_row *sum, const sn_row *row) {
    for (int i = 0; i < row->count; i++)
        sn_row_add(sum, row->bones[i], row->shares[i]);
}

static sinew_status mirror_into(sn_edit *edit, float source_side, bool with_paint, sinew_weights *table) {
    const sinew_rig *rig = edit->rig;
    const sinew_skeleton *skeleton = edit->state->skeleton;
    sinew_mirror mirror;
    SN_TRY(sn_edit_mirror_plane(edit, &mirror));
    uint16_t *twin_of = SN_NEW(&edit->scratch, uint16_t, SN_MAX_BONE_ID + 1);
    sn_rig_state source = *edit->state;
    if (with_paint) /* the paint as it was: the edit's own pages change below */
        source.pages = sn_rig_now(rig)->pages;
    SN_TRY(sn_arena_status(&edit->scratch));
    for (int i = 0; i < skeleton->count; i++)
        twin_of[skeleton->bones[i].id] = (uint16_t)skeleton->bones[sinew_skeleton_twin(skeleton, i)].id;
    for (size_t welded = 0; welded < rig->surface->vertex_count; welded++) {
        if (welded % 16384 == 0)
            SN_TRY(sn_progress(edit->context, (float)welded / (float)rig->surface->vertex_count));
        float off = source_side * sn_off_plane(&mirror, rig->mesh.positions[rig->surface->source_of[welded]]) /
                    rig->surface->size;
        sn_bvh_hit image;
        if (off > ON_PLANE || !sn_mirror_image(rig, &mirror, welded, &image))
            continue;
        sn_row derived, paint, own;
        rows_at_image(&(mirroring){rig, &source, twin_of}, &image, &derived, &paint);
        if (off >= -ON_PLANE) { /* both twins get the same */
            sn_derived_row(rig, &source, welded, &own);
            add_row(&derived, &own);
            if (sn_paint_row(&source, welded, &own))
                add_row(&paint, &own);
        }
        sn_store_at_welded(rig, table, welded, &derived);
        if (with_paint)
            SN_TRY(sn_paint_store(edit, welded, &paint));
    }
    return SINEW_OK;
}

static sinew_status mirror_weights(sn_edit *edit, float source_side, bool with_paint) {
    const sinew_weights *old = edit->state->derived->table;
    sinew_weights *table;
    SN_TRY(sn_begin_stage(edit->context, "Mirroring"));
    SN_TRY(sinew_weights_create(edit->context, old->vertex_count, old->influences, old->bones, old->shares, &table));
    sinew_status status = mirror_into(edit, source_side, with_paint, table);
    if (status == SINEW_OK)
        return sn_edit_set_derived(edit, table);
    sinew_weights_destroy(table);
    return status;
}

static sinew_status weigh_again(sn_edit *edit, const sn_weight_step *step) {
    int *ids = SN_NEW(&edit->scratch, int, step->bone_count);
    SN_TRY(sn_arena_status(&edit->scratch));
    for (size_t i = 0; i < step->bone_count; i++)
        ids[i] = (int)edit->state->step_bone_ids[step->first_bone + i];
    sinew_weights *fresh, *merged;
    SN_TRY(step->edit == SINEW_EDIT_HEAT ? sn_edit_heat(edit, &fresh) : sn_edit_envelopes(edit, &fresh));
    if (step->bone_count == 0) {
        edit->state->stale = false;
        return sn_edit_set_derived(edit, fresh);
    }
    sinew_status status =
        sinew_merge_weights(edit->context, edit->state->derived->table, fresh, ids, step->bone_count, &merged);
    sinew_weights_destroy(fresh);
    return status == SINEW_OK ? sn_edit_set_derived(edit, merged) : status;
}

static sinew_status apply_step(sn_edit *edit, const sn_weight_step *step, bool with_paint) {
    switch (step->edit) {
    case SINEW_EDIT_SMOOTH:
        return smooth(edit);
    case SINEW_EDIT_CLEAN_UP:
        return clean_up(edit, with_paint);
    case SINEW_EDIT_MIRROR_LEFT_TO_RIGHT:
        return mirror_weights(edit, 1, with_paint);
    case SINEW_EDIT_MIRROR_RIGHT_TO_LEFT:
        return mirror_weights(edit, -1, with_paint);
    case SINEW_EDIT_HEAT:
    case SINEW_EDIT_ENVELOPE:
        return weigh_again(edit, step);
    }
    return sn_fail(edit->context, SINEW_ERROR_ARGUMENT, "there is no weight edit number %d.", (int)step->edit);
}

sinew_status sn_edit_replay_steps(sn_edit *edit) {
    for (size_t i = 0; i < edit->state->step_count; i++) {
        SN_TRY(sn_progress(edit->context, (float)i / (float)edit->state->step_count));
        SN_TRY(apply_step(edit, &edit->state->steps[i], false));
    }
    return SINEW_OK;
}

static sinew_status edit_weights(sn_edit *edit, sinew_weight_edit kind, const int *bones, size_t bone_count) {
    sn_rig_state *state = edit->state;
    if (!state->derived)
        return sn_fail(edit->context, SINEW_ERROR_UNSUITABLE,
                       "there are no weights to change. Make the weights first.");
    sn_weight_step step = {kind, state->step_bone_count, 0};
    for (size_t i = 0; (kind == SINEW_EDIT_HEAT || kind == SINEW_EDIT_ENVELOPE) && i < bone_count; i++) {
        SN_TRY(sn_check_bone_index(edit->context, state->skeleton, bones[i]));
        step.bone_count +=
            SN_PUSH(&state->memory, state->step_bone_ids, state->step_bone_count, state->skeleton->bones[bones[i]].id);
    }
    SN_PUSH(&state->memory, state->steps, state->step_count, step);
    SN_TRY(sn_arena_status(&state->memory));
    return apply_step(edit, &step, true);
}

sinew_status sinew_rig_edit_weights(sinew_context *context, sinew_rig *rig, sinew_weight_edit edit, const int *bones,
                                    size_t bone_count) {
    sn_edit work;
    SN_TRY(sn_edit_begin(context, rig, &work));
    return sn_edit_end(&work, edit_weights(&work, edit, bones, bone_count));
}
