/* Brushes. A dab reaches what lies within its radius along the surface's edges (Dijkstra, 1959). */
#include <string.h>

#include "rig/edit/state.h"

/* A walk along edges is longer than the straight way, by up to the square root of 2 on a grid. */
#define EDGE_WALK_SHORTENING 0.75f

typedef struct reached {
    uint32_t vertex;
    float walked;
    float amounts[2]; /* the dab's and its mirror image's */
} reached;

typedef struct waiting {
    float walked;
    uint32_t slot;
} waiting;

typedef struct dab {
    sn_edit *edit;
    const sinew_brush *brush;
    uint32_t *slot_of; /* for each welded vertex, its place in `reached` plus 1; all 0 between dabs */
    reached *reached;
    waiting *heap;
    size_t count, heap_count;
} dab;

void sinew_brush_defaults_into(sinew_brush *made, size_t size) {
    sinew_brush defaults = {.size = sizeof defaults, .strength = 0.5f, .share = 1};
    sn_hand_out(made, size, &defaults);
}

static waiting pop_nearest(dab *work) {
    waiting nearest = work->heap[0], last = work->heap[--work->heap_count];
    size_t at = 0;
    for (size_t child = 1; child < work->heap_count; child = 2 * at + 1) {
        child += child + 1 < work->heap_count && work->heap[child + 1].walked < work->heap[child].walked;
        if (last.walked <= work->heap[child].walked)
            break;
        work->heap[at] = work->heap[child];
        at = child;
    }
    work->heap[at] = last;
    return nearest;
}

static bool offer(dab *work, uint32_t vertex, float walked) {
    sn_arena *scratch = &work->edit->scratch;
    if (!work->slot_of[vertex]) {
        if (!SN_PUSH(scratch, work->reached, work->count, (reached){vertex, INFINITY, {0, 0}}))
            return false;
        work->slot_of[vertex] = (uint32_t)work->count;
    }
    waiting entry = {walked, work->slot_of[vertex] - 1};
    if (walked >= work->reached[entry.slot].walked)
        return true;
    work->reached[entry.slot].walked = walked;
    if (!SN_PUSH(scratch, work->heap, work->heap_count, entry))
        return false;
    for (size_t at = work->heap_count - 1; at > 0 && work->heap[(at - 1) / 2].walked > walked; at = (at - 1) / 2) {
        work->heap[at] = work->heap[(at - 1) / 2];
        work->heap[(at - 1) / 2] = entry;
    }
    return true;
}

/* Sets amounts[side] around the surface's point nearest to `position`, if that lies within `reach`. */
static sinew_status spread(dab *work, int side, sinew_vec3 position, float reach) {
    const sinew_surface *surface = work->edit->rig->surface;
    float radius = work->brush->radius / surface->size;
    sn_bvh_hit hit;
    if (!sn_bvh_nearest(surface->bvh, sn_to_unit(surface, position), reach, NULL, NULL, &hit))
        return SINEW_OK;
    for (size_t slot = 0; slot < work->count; slot++)
        work->reached[slot].walked = INFINITY;
    bool ok = true;
    for (size_t corner = 0; corner < 3; corner++) {
        uint32_t vertex = surface->indices[3 * (size_t)hit.triangle + corner];
        ok = ok && offer(work, vertex, sn_distance(surface->positions[vertex], hit.position));
    }
    while (ok && work->heap_count > 0) {
        waiting next = pop_nearest(work);
        uint32_t vertex = work->reached[next.slot].vertex;
        if (next.walked > work->reached[next.slot].walked || next.walked * EDGE_WALK_SHORTENING >= radius)
            continue;
        sinew_vec3 here = surface->positions[vertex];
        float distance = sn_max(sn_distance(here, hit.position), next.walked * EDGE_WALK_SHORTENING);
        work->reached[next.slot].amounts[side] = work->brush->strength * sn_smoothstep(1, 0.25f, distance / radius);
        for (uint32_t i = surface->neighbour_starts[vertex]; ok && i < surface->neighbour_starts[vertex + 1]; i++)
            ok = offer(work, surface->neighbours[i],
                       next.walked + sn_distance(here, surface->positions[surface->neighbours[i]]));
    }
    return sn_arena_status(&work->edit->scratch);
}

/* Who takes the weight that a lone bone gives up: the nearest deforming bone above it, or for a top bone, below. */
static int heir_of(const sinew_skeleton *skeleton, int bone) {
    for (int above = skeleton->bones[bone].parent; above >= 0; above = skeleton->bones[above].parent)
        if (skeleton->bones[above].deforms)
            return above;
    for (int below = bone + 1; below < skeleton->count; below++)
        if (skeleton->bones[below].deforms && sn_bone_is_under(skeleton, below, bone))
            return below;
    return bone;
}

static void add_brushed(const dab *work, int bone, float amount, const sn_row *old, sn_row *sum) {
    const sinew_skeleton *skeleton = work->edit->state->skeleton;
    int id = (int)skeleton->bones[bone].id;
    float share = sn_row_share(old, id), others = 0;
    for (int i = 0; i < old->count; i++)
        others += old->bones[i] == id ? 0 : old->shares[i];
    if (work->brush->kind == SINEW_BRUSH_SET)
        share = sn_mix(share, work->brush->share, amount);
    else
        share = sn_clamp(share + (work->brush->kind == SINEW_BRUSH_ADD ? amount : -amount), 0, 1);
    sn_row_add(sum, id, share);
    if (others == 0)
        sn_row_add(sum, (int)skeleton->bones[heir_of(skeleton, bone)].id, 1 - share);
    for (int i = 0; others > 0 && i < old->count; i++)
        if (old->bones[i] != id)
            sn_row_add(sum, old->bones[i], old->shares[i] / others * (1 - share));
}

static void add_smoothed(const dab *work, uint32_t vertex, float amount, const sn_row *old, sn_row *sum) {
    const sinew_surface *surface = work->edit->rig->surface;
    uint32_t first = surface->neighbour_starts[vertex], end = surface->neighbour_starts[vertex + 1];
    float own = 1 - amount + amount / (float)(end - first + 1);
    for (int i = 0; i < old->count; i++)
        sn_row_add(sum, old->bones[i], old->shares[i] * own);
    for (uint32_t at = first; at < end; at++) {
        sn_row near;
        sn_visible_row(work->edit->rig, sn_rig_now(work->edit->rig), surface->neighbours[at], &near);
        for (int i = 0; i < near.count; i++)
            sn_row_add(sum, near.bones[i], near.shares[i] * amount / (float)(end - first + 1));
    }
}

/* Rows are read from the state before the dab, so the order of the vertices does not matter. */
static sinew_status paint_vertex(dab *work, const reached *at, int twin) {
    const sinew_rig *rig = work->edit->rig;
    int bone = work->brush->bone;
    float amount = sn_max(at->amounts[0], at->amounts[1]);
    if (amount <= 0)
        return SINEW_OK;
    sn_row old, row, both;
    sn_visible_row(rig, sn_rig_now(rig), at->vertex, &old);
    row.count = both.count = 0;
    if (work->brush->kind == SINEW_BRUSH_SMOOTH) {
        add_smoothed(work, at->vertex, amount, &old, &row);
    } else if (twin == bone || at->amounts[0] <= 0 || at->amounts[1] <= 0) {
        add_brushed(work, at->amounts[0] > 0 ? bone : twin, amount, &old, &row);
    } else { /* near the middle both dabs land: add up their changes, so that neither side comes last */
        add_brushed(work, bone, at->amounts[0], &old, &both);
        add_brushed(work, twin, at->amounts[1], &old, &both);
        for (int i = 0; i < both.count; i++)
            sn_row_add(&row, both.bones[i], both.shares[i] - sn_row_share(&old, both.bones[i]));
    }
    /* Paint outlasts new weights, so a dab that changes nothing leaves none. */
    float change = 0;
    for (int i = 0; i < row.count; i++)
        change = sn_max(change, fabsf(row.shares[i] - sn_row_share(&old, row.bones[i])));
    return change > 1e-6f ? sn_paint_store(work->edit, at->vertex, &row) : SINEW_OK;
}

static sinew_status check_brush(sn_edit *edit, const sinew_brush *brush, sinew_vec3 position) {
    const sinew_skeleton *skeleton = edit->state->skeleton;
    sinew_context *context = edit->context;
    if (!edit->state->derived)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "there are no weights to paint on. Make the weights first.");
    if ((unsigned)brush->kind > SINEW_BRUSH_SET || !(brush->radius > 0) || !sn_is_near_model(edit->rig, position) ||
        !(brush->strength >= 0 && brush->strength <= 1) || !(brush->share >= 0 && brush->share <= 1))
        return sn_fail(context, SINEW_ERROR_ARGUMENT,
                       "a dab needs a place on the model, a radius above 0, and a strength and share from 0 to 1.");
    if (brush->kind == SINEW_BRUSH_SMOOTH)
        return SINEW_OK;
    SN_TRY(sn_check_bone_index(context, skeleton, brush->bone));
    if (!skeleton->bones[brush->bone].deforms)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE,
                       "bone \"%s\" does not bend the mesh. Pick another, or make it bend the mesh.",
                       skeleton->bones[brush->bone].name);
    return SINEW_OK;
}

static sinew_status paint(dab *work, sinew_vec3 position) {
    sn_edit *edit = work->edit;
    const sinew_brush *brush = work->brush;
    SN_TRY(check_brush(edit, brush, position));
    if (!edit->rig->brush_slots)
        edit->rig->brush_slots = SN_NEW(&edit->rig->memory, uint32_t, edit->rig->surface->vertex_count);
    if (sn_arena_status(&edit->rig->memory) != SINEW_OK)
        return sn_out_of_memory(edit->context);
    work->slot_of = edit->rig->brush_slots;
    SN_TRY(spread(work, 0, position, INFINITY));
    int twin = brush->bone;
    if (brush->mirror) {
        sinew_mirror mirror;
        SN_TRY(sn_edit_mirror_plane(edit, &mirror));
        SN_TRY(spread(work, 1, sn_reflect(&mirror, position), SN_MIRROR_REACH));
        if (brush->kind != SINEW_BRUSH_SMOOTH)
            twin = sn_weight_bearer(edit->state->skeleton, sinew_skeleton_twin(edit->state->skeleton, brush->bone));
    }
    for (size_t slot = 0; slot < work->count; slot++)
        SN_TRY(paint_vertex(work, &work->reached[slot], twin));
    return SINEW_OK;
}

sinew_status sinew_rig_paint(sinew_context *context, sinew_rig *rig, const sinew_brush *brush, sinew_vec3 position) {
    sinew_brush chosen = sinew_brush_defaults();
    sn_overlay_options(&chosen, brush);
    sn_edit edit;
    SN_TRY(sn_edit_begin(context, rig, &edit));
    dab work = {.edit = &edit, .brush = &chosen};
    sinew_status status = paint(&work, position);
    for (size_t slot = 0; slot < work.count; slot++)
        work.slot_of[work.reached[slot].vertex] = 0;
    return sn_edit_end(&edit, status);
}

sinew_status sinew_rig_clear_paint(sinew_context *context, sinew_rig *rig) {
    sn_edit edit;
    SN_TRY(sn_edit_begin(context, rig, &edit));
    sn_paint_release(edit.state, sn_rig_page_count(rig));
    return sn_edit_end(&edit, SINEW_OK);
}
