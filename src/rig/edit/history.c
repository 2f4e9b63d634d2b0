/* States, edits and undo. */
#include <string.h>

#include "rig/edit/state.h"

static void release_derived(sn_shared_weights *derived) {
    if (!derived || --derived->owners > 0)
        return;
    sinew_weights_destroy(derived->table);
    sn_arena_free(&derived->memory);
}

static void destroy_state(const sinew_rig *rig, sn_rig_state *state) {
    sinew_skeleton_destroy(state->base);
    sinew_skeleton_destroy(state->skeleton);
    release_derived(state->derived);
    if (state->pages)
        sn_paint_release(state, sn_rig_page_count(rig));
    sn_arena_free(&state->memory);
}

sinew_status sn_rig_start_history(sinew_context *context, sinew_rig *rig) {
    sn_rig_state *state = sn_arena_new_owner(context, sizeof *state);
    if (!state)
        return SINEW_ERROR_MEMORY;
    rig->states[rig->state_count++] = state;
    state->settings = sinew_template_defaults();
    state->chosen = SN_NEW(&state->memory, sn_piece_treatment, rig->surface->piece_count);
    state->guessed = SN_NEW(&state->memory, sn_piece_treatment, rig->surface->piece_count);
    state->pages = SN_NEW(&state->memory, sn_paint_page *, sn_rig_page_count(rig));
    SN_TRY(sn_arena_status(&state->memory));
    SN_TRY(sinew_skeleton_create(context, &state->base));
    return sinew_skeleton_create(context, &state->skeleton);
}

void sn_rig_free_history(sinew_rig *rig) {
    while (rig->state_count > 0)
        destroy_state(rig, rig->states[--rig->state_count]);
}

static sinew_status fill_copy(sinew_context *context, const sinew_rig *rig, const sn_rig_state *source,
                              sn_rig_state *copy) {
    sn_arena memory = copy->memory;
    *copy = *source;
    copy->memory = memory;
    copy->base = copy->skeleton = NULL;
    if (copy->derived)
        copy->derived->owners++;
    copy->pages = SN_COPY(&copy->memory, sn_paint_page *, source->pages, sn_rig_page_count(rig));
    for (size_t i = 0; copy->pages && i < sn_rig_page_count(rig); i++)
        if (copy->pages[i])
            copy->pages[i]->owners++;
    copy->chosen = SN_COPY(&copy->memory, sn_piece_treatment, source->chosen, rig->surface->piece_count);
    copy->guessed = SN_COPY(&copy->memory, sn_piece_treatment, source->guessed, rig->surface->piece_count);
    copy->steps = SN_COPY(&copy->memory, sn_weight_step, source->steps, source->step_count);
    copy->step_bone_ids = SN_COPY(&copy->memory, uint32_t, source->step_bone_ids, source->step_bone_count);
    SN_TRY(sn_arena_status(&copy->memory));
    SN_TRY(sinew_skeleton_copy(context, source->base, &copy->base));
    return sinew_skeleton_copy(context, source->skeleton, &copy->skeleton);
}

sinew_status sn_edit_begin(sinew_context *context, sinew_rig *rig, sn_edit *edit) {
    *edit = (sn_edit){context, rig, sn_arena_new_owner(context, sizeof(sn_rig_state)), sn_arena_make(context)};
    if (!edit->state)
        return SINEW_ERROR_MEMORY;
    sinew_status status = fill_copy(context, rig, sn_rig_now(rig), edit->state);
    if (status != SINEW_OK)
        destroy_state(rig, edit->state);
    return status;
}

static void drop_oldest(sinew_rig *rig) {
    destroy_state(rig, rig->states[0]);
    memmove(rig->states, rig->states + 1, (size_t)--rig->state_count * sizeof rig->states[0]);
    rig->current--;
}

static void drop_redo_steps(sinew_rig *rig) {
    while (rig->state_count > rig->current + 1)
        destroy_state(rig, rig->states[--rig->state_count]);
}

sinew_status sn_edit_end(sn_edit *edit, sinew_status status) {
    sinew_rig *rig = edit->rig;
    sn_arena_free(&edit->scratch);
    if (status != SINEW_OK) {
        destroy_state(rig, edit->state);
        return status;
    }
    drop_redo_steps(rig);
    sn_rig_state *before = sn_rig_now(rig);
    bool replaces = rig->in_gesture && rig->gesture_has_step;
    if (!replaces) {
        if (rig->state_count == SINEW_UNDO_STEPS + 1)
            drop_oldest(rig);
        rig->current = rig->state_count++;
    }
    rig->states[rig->current] = edit->state;
    rig->gesture_has_step = true;
    sn_rig_refresh(edit->context, rig, before);
    if (replaces)
        destroy_state(rig, before);
    return SINEW_OK;
}

sinew_status sn_edit_set_derived(sn_edit *edit, sinew_weights *table) {
    release_derived(edit->state->derived);
    edit->state->derived = NULL;
    if (!table)
        return SINEW_OK;
    sn_shared_weights *derived = sn_arena_new_owner(edit->context, sizeof *derived);
    if (!derived) {
        sinew_weights_destroy(table);
        return SINEW_ERROR_MEMORY;
    }
    derived->owners = 1;
    derived->table = table;
    edit->state->derived = derived;
    return SINEW_OK;
}

sinew_status sn_edit_own_derived(sn_edit *edit) {
    if (edit->state->derived->owners == 1)
        return SINEW_OK;
    const sinew_weights *shared = edit->state->derived->table;
    sinew_weights *copy;
    SN_TRY(sinew_weights_create(edit->context, shared->vertex_count, shared->influences, shared->bones, shared->shares,
                                &copy));
    return sn_edit_set_derived(edit, copy);
}

void sinew_rig_begin_gesture(sinew_rig *rig) {
    rig->in_gesture = true;
    rig->gesture_has_step = false;
}

void sinew_rig_end_gesture(sinew_rig *rig) { rig->in_gesture = false; }

static bool step(sinew_rig *rig, int by) {
    sinew_rig_end_gesture(rig);
    if (rig->current + by < 0 || rig->current + by >= rig->state_count)
        return false;
    const sn_rig_state *before = sn_rig_now(rig);
    rig->current += by;
    sn_rig_refresh(NULL, rig, before);
    return true;
}

bool sinew_rig_undo(sinew_rig *rig) { return step(rig, -1); }

bool sinew_rig_redo(sinew_rig *rig) { return step(rig, 1); }

int sinew_rig_undo_count(const sinew_rig *rig) { return rig->current; }

int sinew_rig_redo_count(const sinew_rig *rig) { return rig->state_count - 1 - rig->current; }

void sinew_rig_forget_history(sinew_rig *rig) {
    drop_redo_steps(rig);
    while (rig->current > 0)
        drop_oldest(rig);
    rig->gesture_has_step = false;
}

uint64_t sinew_rig_revision(const sinew_rig *rig) { return rig->revision; }
