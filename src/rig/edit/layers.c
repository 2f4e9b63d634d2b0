/* The two layers of weights, derived and painted, and the table that they come to. */
#include <string.h>

#include "base/parallel.h"
#include "rig/edit/state.h"

bool sn_paint_row(const sn_rig_state *state, size_t welded, sn_row *row) {
    const sn_paint_page *page = state->pages[welded / SN_PAGE_VERTICES];
    size_t at = welded % SN_PAGE_VERTICES;
    row->count = 0;
    for (int slot = 0; page && slot < SINEW_MAX_INFLUENCES; slot++)
        sn_row_add(row, page->ids[at][slot], page->shares[at][slot]);
    return row->count > 0;
}

static void release_page(sn_paint_page *page) {
    if (page && --page->owners == 0)
        sn_arena_free(&page->memory);
}

void sn_paint_release(sn_rig_state *state, size_t page_count) {
    for (size_t i = 0; i < page_count; i++) {
        release_page(state->pages[i]);
        state->pages[i] = NULL;
    }
    state->painted_count = 0;
}

static sinew_status own_page(sinew_context *context, sn_paint_page **page) {
    if (*page && (*page)->owners == 1)
        return SINEW_OK;
    sn_paint_page *own = sn_arena_new_owner(context, sizeof *own);
    if (!own)
        return SINEW_ERROR_MEMORY;
    own->owners = 1;
    if (*page) {
        memcpy(own->ids, (*page)->ids, sizeof own->ids);
        memcpy(own->shares, (*page)->shares, sizeof own->shares);
    }
    release_page(*page);
    *page = own;
    return SINEW_OK;
}

sinew_status sn_paint_store(sn_edit *edit, size_t welded, sn_row *row) {
    sn_paint_page **page = &edit->state->pages[welded / SN_PAGE_VERTICES];
    size_t at = welded % SN_PAGE_VERTICES;
    bool was_painted = *page && (*page)->shares[at][0] > 0;
    if (!was_painted && row->count == 0)
        return SINEW_OK;
    SN_TRY(own_page(edit->context, page));
    sinew_weights view = {.influences = SINEW_MAX_INFLUENCES, .bones = (*page)->ids[at], .shares = (*page)->shares[at]};
    sn_row_store(row, &view, 0);
    edit->state->painted_count += (size_t)(row->count > 0) - (size_t)was_painted;
    return SINEW_OK;
}

void sn_derived_row(const sinew_rig *rig, const sn_rig_state *state, size_t welded, sn_row *row) {
    row->count = 0;
    sn_row_add_vertex(row, state->derived->table, rig->surface->source_of[welded], 1);
}

void sn_visible_row(const sinew_rig *rig, const sn_rig_state *state, size_t welded, sn_row *row) {
    if (!sn_paint_row(state, welded, row))
        sn_derived_row(rig, state, welded, row);
}

void sn_store_at_welded(const sinew_rig *rig, sinew_weights *table, size_t welded, sn_row *row) {
    for (uint32_t i = rig->source_starts[welded]; i < rig->source_starts[welded + 1]; i++)
        sn_row_store(row, table, rig->sources[i]);
}

int sn_weight_bearer(const sinew_skeleton *skeleton, int bone) {
    for (; bone >= 0; bone = skeleton->bones[bone].parent)
        if (skeleton->bones[bone].deforms)
            return bone;
    for (bone = 0; bone < skeleton->count; bone++)
        if (skeleton->bones[bone].deforms)
            return bone;
    return -1;
}

/* Returns whether any id has another bearer than it had. */
static bool map_bearers(sinew_rig *rig, const sinew_skeleton *skeleton) {
    bool differs = false;
    for (int i = 0; i < skeleton->count; i++) {
        uint16_t bearer = (uint16_t)sn_max_int(sn_weight_bearer(skeleton, i), 0);
        differs |= rig->bearer_of_id[skeleton->bones[i].id] != bearer;
        rig->bearer_of_id[skeleton->bones[i].id] = bearer;
    }
    return differs;
}

/* Returns whether its row changed. */
static bool refresh_vertex(sinew_rig *rig, size_t vertex) {
    const sn_rig_state *state = sn_rig_now(rig);
    sn_row by_id, row;
    by_id.count = row.count = 0;
    if (!state->painted_count || !sn_paint_row(state, rig->surface->welded_of[vertex], &by_id))
        sn_row_add_vertex(&by_id, state->derived->table, vertex, 1); /* adopted ones may differ in one place */
    for (int i = 0; i < by_id.count; i++)
        sn_row_add(&row, rig->bearer_of_id[by_id.bones[i]], by_id.shares[i]);
    uint16_t bones[SN_RIG_INFLUENCES], *old_bones = rig->weights->bones + vertex * SN_RIG_INFLUENCES;
    float shares[SN_RIG_INFLUENCES], *old_shares = rig->weights->shares + vertex * SN_RIG_INFLUENCES;
    sn_row_store(&row, &(sinew_weights){.influences = SN_RIG_INFLUENCES, .bones = bones, .shares = shares}, 0);
    if (memcmp(bones, old_bones, sizeof bones) == 0 && memcmp(shares, old_shares, sizeof shares) == 0)
        return false;
    memcpy(old_bones, bones, sizeof bones);
    memcpy(old_shares, shares, sizeof shares);
    return true;
}

static void refresh_range(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    sinew_rig *rig = data;
    for (size_t vertex = begin; vertex < end; vertex++)
        rig->is_changed[vertex] |= refresh_vertex(rig, vertex);
}

static void refresh_all(sinew_context *context, sinew_rig *rig) {
    sn_parallel_chore(context, rig->mesh.vertex_count, 8192, refresh_range, rig);
    rig->changed_count = 0;
    for (uint32_t vertex = 0; vertex < rig->mesh.vertex_count; vertex++)
        if (rig->is_changed[vertex])
            rig->changed[rig->changed_count++] = vertex;
}

static void refresh_welded(sinew_rig *rig, size_t welded) {
    for (uint32_t i = rig->source_starts[welded]; i < rig->source_starts[welded + 1]; i++) {
        uint32_t vertex = rig->sources[i];
        if (refresh_vertex(rig, vertex) && !rig->is_changed[vertex]) {
            rig->changed[rig->changed_count++] = vertex;
            rig->is_changed[vertex] = true;
        }
    }
}

static bool same_paint(const sn_paint_page *a, const sn_paint_page *b, size_t at) {
    if (!a || !b)
        return !((a && a->shares[at][0] > 0) || (b && b->shares[at][0] > 0));
    return memcmp(a->shares[at], b->shares[at], sizeof a->shares[at]) == 0 &&
           memcmp(a->ids[at], b->ids[at], sizeof a->ids[at]) == 0;
}

static void refresh_repainted(sinew_rig *rig, const sn_rig_state *before) {
    const sn_rig_state *state = sn_rig_now(rig);
    for (size_t page = 0; page < sn_rig_page_count(rig); page++) {
        if (state->pages[page] == before->pages[page])
            continue;
        size_t first = page * SN_PAGE_VERTICES, end = sn_min_size(first + SN_PAGE_VERTICES, rig->surface->vertex_count);
        for (size_t welded = first; welded < end; welded++)
            if (!same_paint(state->pages[page], before->pages[page], welded - first))
                refresh_welded(rig, welded);
    }
}

void sn_rig_refresh(sinew_context *context, sinew_rig *rig, const sn_rig_state *before) {
    const sn_rig_state *state = sn_rig_now(rig);
    rig->revision++;
    bool everywhere = map_bearers(rig, state->skeleton) || state->derived != before->derived;
    if (state->derived && everywhere)
        refresh_all(context, rig);
    else if (state->derived)
        refresh_repainted(rig, before);
}

const uint32_t *sinew_rig_take_changed_vertices(sinew_rig *rig, size_t *count) {
    for (size_t i = 0; i < rig->changed_count; i++)
        rig->is_changed[rig->changed[i]] = false;
    *count = rig->changed_count;
    rig->changed_count = 0;
    return rig->changed;
}

/* Returns whether the row had the bone. */
static bool rename_in_row(sn_row *row, uint32_t from_id, uint32_t to_id) {
    for (int i = 0; i < row->count; i++) {
        if (row->bones[i] != from_id)
            continue;
        float share = row->shares[i];
        row->bones[i] = row->bones[--row->count];
        row->shares[i] = row->shares[row->count];
        sn_row_add(row, (int)to_id, share);
        return true;
    }
    return false;
}

sinew_status sn_hand_over_weight(sn_edit *edit, uint32_t from_id, uint32_t to_id) {
    sn_rig_state *state = edit->state;
    sn_row row;
    for (size_t welded = 0; state->painted_count && welded < edit->rig->surface->vertex_count; welded++)
        if (sn_paint_row(state, welded, &row) && rename_in_row(&row, from_id, to_id))
            SN_TRY(sn_paint_store(edit, welded, &row));
    for (size_t vertex = 0; state->derived && vertex < edit->rig->mesh.vertex_count; vertex++) {
        row.count = 0;
        sn_row_add_vertex(&row, state->derived->table, vertex, 1);
        if (rename_in_row(&row, from_id, to_id)) {
            SN_TRY(sn_edit_own_derived(edit));
            sn_row_store(&row, state->derived->table, vertex);
        }
    }
    for (size_t piece = 0; piece < edit->rig->surface->piece_count; piece++) {
        if (state->chosen[piece].bone_id == from_id)
            state->chosen[piece].bone_id = to_id;
        if (state->guessed[piece].bone_id == from_id)
            state->guessed[piece].bone_id = to_id;
    }
    return SINEW_OK;
}

static sinew_status drop_lost_paint(sn_edit *edit, const bool *exists) {
    size_t before = edit->state->painted_count, lost = 0;
    for (size_t welded = 0; before && welded < edit->rig->surface->vertex_count; welded++) {
        sn_row row, kept;
        sn_paint_row(edit->state, welded, &row);
        kept.count = 0;
        float kept_share = 0;
        for (int i = 0; i < row.count; i++) {
            if (exists[row.bones[i]]) {
                sn_row_add(&kept, row.bones[i], row.shares[i]);
                kept_share += row.shares[i];
            }
        }
        if (kept.count == row.count)
            continue;
        if (kept_share < 0.5f) /* what is left would not be what was painted */
            kept.count = 0;
        lost++;
        SN_TRY(sn_paint_store(edit, welded, &kept));
    }
    if (lost)
        sn_warn(edit->context, "paint-lost",
                "%zu of %zu painted vertices had paint on bones that are gone, and lost it.", lost, before);
    return SINEW_OK;
}

sinew_status sn_drop_lost_bones(sn_edit *edit) {
    sn_rig_state *state = edit->state;
    bool *exists = SN_NEW(&edit->scratch, bool, SN_MAX_BONE_ID + 1);
    SN_TRY(sn_arena_status(&edit->scratch));
    for (int i = 0; i < state->skeleton->count; i++)
        exists[state->skeleton->bones[i].id] = true;
    if (state->derived) {
        const sinew_weights *table = state->derived->table;
        bool lost = false;
        for (size_t slot = 0; !lost && slot < table->vertex_count * (size_t)table->influences; slot++)
            lost = table->shares[slot] > 0 && !exists[table->bones[slot]];
        if (lost)
            SN_TRY(sn_edit_set_derived(edit, NULL));
    }
    return drop_lost_paint(edit, exists);
}
