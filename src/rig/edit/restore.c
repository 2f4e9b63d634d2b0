/* Lays a saved rig over a mesh, which may have changed since. */
#include <string.h>

#include "base/hash.h"
#include "rig/edit/saved.h"

/* In unit space. A vertex this near is the same one, saved by another exporter. A piece may have moved further. */
#define SAME_VERTEX 1e-4f
#define SAME_PIECE 0.02f

uint64_t sn_shape_hash(const sinew_rig *rig) {
    return sn_hash(rig->mesh.triangle_count, rig->mesh.positions, rig->mesh.vertex_count * sizeof(sinew_vec3)) | 1;
}

static bool same_settings(const sinew_template_settings *a, const sinew_template_settings *b) {
    return a->kind == b->kind && a->faces == b->faces && a->up == b->up && a->fingers == b->fingers &&
           a->spine == b->spine && a->neck == b->neck && a->tail == b->tail && a->ears == b->ears && a->jaw == b->jaw &&
           a->twist == b->twist;
}

/* Sets `moved` if the markers are not those that the saved base was built from. */
static sinew_status restore_markers(sn_edit *edit, const sn_saved_rig *saved, bool *moved) {
    sn_rig_state *state = edit->state;
    int count = sinew_marker_count(state->settings.kind), given = 0;
    for (int i = 0; i < count; i++)
        given += saved->marker_given[i];
    state->has_markers = true;
    state->confidence = saved->confidence;
    if (given < count)
        SN_TRY(sn_edit_guess_markers(edit));
    *moved = given < count;
    for (int i = 0; i < count; i++) {
        if (!saved->marker_given[i])
            continue;
        state->markers[i] = saved->markers[i];
        if (!sn_is_near_model(edit->rig, state->markers[i].position))
            return sn_fail(edit->context, SINEW_ERROR_UNSUITABLE, "marker \"%s\" lies far from the model.",
                           sinew_marker_describe(state->settings.kind, i)->name);
        if (saved->base.given && sn_distance(saved->markers[i].position, saved->base_markers[i]) > 0) {
            state->markers[i].doubtful = state->markers[i].absent = false; /* somebody has placed it */
            *moved = true;
        }
    }
    return SINEW_OK;
}

static sinew_status id_named(sn_edit *edit, const sn_drafts *drafts, const sn_saved_bone *user, const char *name,
                             uint32_t *id) {
    const sn_draft *found = name ? sn_draft_named(drafts, name) : NULL;
    if (name && !found)
        return sn_fail(edit->context, SINEW_ERROR_MALFORMED, "bone \"%s\" names a bone \"%s\" that is not there.",
                       user->bone.name, name);
    *id = found ? found->bone.id : 0;
    return SINEW_OK;
}

/* Adds a saved bone to the drafts, or lays it over the one that is there. `base` fills in what was left out. */
static sinew_status place_bone(sn_edit *edit, const sn_saved_bone *saved, const sn_drafts *base, sn_drafts *drafts) {
    const sn_draft *original =
        saved->bone.id ? sn_draft_with_id(base, saved->bone.id) : sn_draft_named(base, saved->bone.name);
    sn_draft draft = original ? *original : (sn_draft){.bone = saved->bone};
    uint32_t id = draft.bone.id;
    if (id == 0)
        SN_TRY(sn_edit_next_id(edit, &id));
    SN_TRY(sn_check_near_model(edit, &saved->bone, saved->has_tail));
    sinew_bone bone = saved->bone;
    bone.id = id;
    bone.tail = saved->tail_given ? bone.tail : draft.bone.tail;
    bone.part = saved->part_given ? bone.part : draft.bone.part;
    bone.deforms = saved->deforms_given ? bone.deforms : draft.bone.deforms;
    draft.bone = bone;
    draft.has_tail = saved->tail_given ? saved->has_tail : draft.has_tail;
    sn_draft *slot = sn_draft_with_id(drafts, id);
    *(slot ? slot : &drafts->items[drafts->count++]) = draft;
    return SINEW_OK;
}

/* With `keep_unlisted`, the saved bones only add to and change those of `base`. */
static sinew_status to_drafts(sn_edit *edit, const sn_saved_bones *saved, const sn_drafts *base, bool keep_unlisted,
                              sn_drafts *drafts) {
    *drafts = (sn_drafts){SN_NEW(&edit->scratch, sn_draft, (size_t)saved->count + (size_t)base->count), 0};
    SN_TRY(sn_arena_status(&edit->scratch));
    for (int i = 0; keep_unlisted && i < base->count; i++)
        drafts->items[drafts->count++] = base->items[i];
    for (int i = 0; i < saved->count; i++)
        SN_TRY(place_bone(edit, &saved->items[i], base, drafts));
    for (int i = 0; i < saved->count; i++) {
        const sn_saved_bone *bone = &saved->items[i];
        sn_draft *draft = sn_draft_named(drafts, bone->bone.name);
        if (!draft)
            return sn_fail(edit->context, SINEW_ERROR_MALFORMED, "bone \"%s\" has another bone's id.", bone->bone.name);
        if (bone->parent_given)
            SN_TRY(id_named(edit, drafts, bone, bone->parent_name, &draft->parent_id));
        if (bone->tail_given)
            SN_TRY(id_named(edit, drafts, bone, bone->tail_name, &draft->tail_id));
    }
    for (int i = saved->count - 1; i >= 0; i--) { /* a bone whose end was left out ends at its first child */
        const sn_draft *child = sn_draft_named(drafts, saved->items[i].bone.name);
        sn_draft *parent = sn_draft_with_id(drafts, child->parent_id);
        for (int k = 0; parent && !parent->has_tail && k < saved->count; k++)
            if (!saved->items[k].tail_given && saved->items[k].bone.name == parent->bone.name)
                parent->tail_id = child->bone.id;
    }
    return SINEW_OK;
}

static sinew_status restore_base(sn_edit *edit, const sn_saved_rig *saved) {
    sn_rig_state *state = edit->state;
    sn_drafts drafts;
    SN_TRY(to_drafts(edit, &saved->base, &(sn_drafts){0}, false, &drafts));
    sinew_skeleton_destroy(state->base);
    SN_TRY(sn_drafts_build(&edit->scratch, &drafts, NULL, &state->base));
    for (int i = 0; i < state->base->count; i++)
        state->base->bones[i].rotation = sn_draft_with_id(&drafts, state->base->bones[i].id)->bone.rotation;
    state->base->placement = saved->placement;
    state->built = true;
    state->adopted = saved->adopted;
    return SINEW_OK;
}

static sinew_status restore_bones(sn_edit *edit, const sn_saved_rig *saved) {
    SN_TRY(saved->base.given ? restore_base(edit, saved) : sn_edit_build(edit));
    sn_drafts base, drafts;
    SN_TRY(sn_drafts_from(&edit->scratch, edit->state->base, &base));
    SN_TRY(to_drafts(edit, &saved->bones, &base, !saved->base.given || !saved->bones.given, &drafts));
    return sn_edit_set_bones(edit, &drafts);
}

typedef struct vertex_search {
    const sinew_surface *surface;
    sinew_vec3 place;
    float distance;
    uint32_t vertex;
} vertex_search;

/* Refuses each triangle, so that the search looks at all within reach. */
static bool note_corners(void *user, uint32_t triangle) {
    vertex_search *search = user;
    for (size_t corner = 0; corner < 3; corner++) {
        uint32_t vertex = search->surface->indices[3 * (size_t)triangle + corner];
        float distance = sn_distance(search->surface->positions[vertex], search->place);
        if (distance < search->distance) {
            search->distance = distance;
            search->vertex = vertex;
        }
    }
    return false;
}

/* The welded vertex nearest to a place in model space, or UINT32_MAX. */
static uint32_t vertex_near(const sinew_rig *rig, sinew_vec3 place, float reach) {
    vertex_search search = {rig->surface, sn_to_unit(rig->surface, place), reach, UINT32_MAX};
    sn_bvh_hit unused;
    if (sn_is_near_model(rig, place))
        sn_bvh_nearest(rig->surface->bvh, search.place, reach, note_corners, &search, &unused);
    return search.vertex;
}

static void restore_pieces(sn_edit *edit, const sn_saved_rig *saved) {
    const sinew_skeleton *skeleton = edit->state->skeleton;
    for (size_t i = 0; i < saved->piece_count; i++) {
        const sn_saved_piece *piece = &saved->pieces[i];
        uint32_t vertex = vertex_near(edit->rig, piece->place, SAME_PIECE);
        int bone = piece->bone_name ? sinew_skeleton_find(skeleton, piece->bone_name) : -1;
        if (piece->bone_name && bone < 0)
            sn_warn(edit->context, "treatment-lost", "a piece was to follow \"%s\", but there is no such bone.",
                    piece->bone_name);
        if (vertex == UINT32_MAX)
            sn_warn(edit->context, "treatment-lost", "the piece at (%g, %g, %g) is gone, and its treatment with it.",
                    piece->place.x, piece->place.y, piece->place.z);
        else
            edit->state->chosen[edit->rig->surface->piece_of[vertex]] =
                (sn_piece_treatment){piece->kind, bone < 0 ? 0 : skeleton->bones[bone].id};
    }
}

/* Paint on a bone that was deleted from the file goes to its parent, as in the editor. */
static sinew_status restore_paint(sn_edit *edit, const sn_saved_rig *saved, size_t *placed) {
    const sinew_skeleton *skeleton = edit->state->skeleton, *base = edit->state->base;
    uint16_t *heir_of = SN_NEW(&edit->scratch, uint16_t, SN_MAX_BONE_ID + 1);
    SN_TRY(sn_arena_status(&edit->scratch));
    for (int i = 0; i < skeleton->count; i++)
        heir_of[skeleton->bones[i].id] = (uint16_t)skeleton->bones[i].id;
    for (int i = 0; i < base->count; i++)
        if (!heir_of[base->bones[i].id] && base->bones[i].parent >= 0)
            heir_of[base->bones[i].id] = heir_of[base->bones[base->bones[i].parent].id];
    *placed = 0;
    for (size_t i = 0; i < saved->paint_count; i++) {
        const sn_saved_paint *paint = &saved->paint[i];
        uint32_t vertex = vertex_near(edit->rig, paint->place, SAME_VERTEX);
        sn_row row;
        row.count = 0;
        for (int slot = 0; slot < SINEW_MAX_INFLUENCES; slot++)
            if (heir_of[paint->ids[slot]])
                sn_row_add(&row, heir_of[paint->ids[slot]], paint->shares[slot]);
        if (vertex == UINT32_MAX || row.count == 0)
            continue;
        SN_TRY(sn_paint_store(edit, vertex, &row));
        ++*placed;
    }
    return SINEW_OK;
}

static bool is_beside_model(const sinew_rig *rig, const sinew_skeleton *skeleton) {
    int outside = 0;
    for (int i = 0; i < skeleton->count; i++) {
        sinew_hit hit;
        sinew_surface_nearest(rig->surface, skeleton->bones[i].head, &hit);
        outside += hit.distance > 0.15f * rig->surface->size;
    }
    return 4 * outside > skeleton->count;
}

static void report_changes(sn_edit *edit, const sn_saved_rig *saved, size_t placed) {
    sinew_context *context = edit->context;
    size_t lost = saved->paint_count - placed;
    if (!saved->shape || saved->shape == sn_shape_hash(edit->rig)) {
        if (lost)
            sn_warn(context, "paint-lost", "%zu of %zu painted vertices lost their paint, as its bones are gone.", lost,
                    saved->paint_count);
        return;
    }
    const char *lead =
        "the model has changed since its rig file was saved. Markers and bones are kept, and the weights "
        "are made again.";
    if (saved->paint_count == 0)
        sn_warn(context, "model-changed", "%s Nothing was painted.", lead);
    else
        sn_warn(context, "model-changed",
                "%s Paint is kept on %zu of %zu vertices, and lost on %zu that have moved or gone.", lead, placed,
                saved->paint_count, lost);
    if (is_beside_model(edit->rig, edit->state->skeleton))
        sn_warn(context, "bones-outside",
                "the kept bones lie outside the model. If it was moved or scaled, use --fresh.");
}

static sinew_status restore_own_weights(sn_edit *edit, const sinew_skeleton *own, const sinew_weights *weights) {
    const sinew_skeleton *base = edit->state->base, *skeleton = edit->state->skeleton;
    uint32_t *ids = SN_NEW(&edit->scratch, uint32_t, (size_t)own->count);
    SN_TRY(sn_arena_status(&edit->scratch));
    for (int i = 0; i < own->count; i++) {
        int bone = sn_adopted_bone(edit->state, own, i);
        while (bone >= 0 && sinew_skeleton_find_id(skeleton, base->bones[bone].id) < 0)
            bone = base->bones[bone].parent;
        ids[i] = bone < 0 ? 0 : base->bones[bone].id;
    }
    return sn_edit_adopt_weights(edit, ids, own->count, weights);
}

static sinew_status apply_wanted(sn_edit *edit, const sinew_template_settings *wanted, bool rebuild) {
    sn_rig_state *state = edit->state;
    if (wanted->kind == SINEW_TEMPLATE_CUSTOM && state->settings.kind != SINEW_TEMPLATE_CUSTOM) {
        if (rebuild)
            SN_TRY(sn_edit_build(edit));
        state->adopted = true; /* a custom rig's bones are the file's, as they stand */
    }
    return rebuild || !same_settings(wanted, &state->settings) ? sn_edit_set_template(edit, wanted) : SINEW_OK;
}

static sinew_status restore(sn_edit *edit, const sn_saved_rig *saved, const sinew_template_settings *wanted,
                            const sinew_skeleton *own_skeleton, const sinew_weights *own_weights) {
    sn_rig_state *state = edit->state;
    bool moved;
    size_t placed;
    state->last_id = saved->last_id;
    SN_TRY(sn_edit_set_template(edit, &saved->settings));
    SN_TRY(restore_markers(edit, saved, &moved));
    SN_TRY(restore_bones(edit, saved));
    restore_pieces(edit, saved);
    SN_TRY(restore_paint(edit, saved, &placed));
    report_changes(edit, saved, placed);
    SN_TRY(apply_wanted(edit, wanted,
                        saved->base.given && (moved || !same_settings(&saved->base_settings, &state->settings))));

    state->steps = SN_COPY(&state->memory, sn_weight_step, saved->steps, state->step_count = saved->step_count);
    state->step_bone_ids =
        SN_COPY(&state->memory, uint32_t, saved->step_bone_ids, state->step_bone_count = saved->step_bone_count);
    SN_TRY(sn_arena_status(&state->memory));
    if (sn_weight_bearer(state->skeleton, -1) < 0)
        return SINEW_OK;
    if (state->adopted && saved->adopted_weights && own_skeleton)
        SN_TRY(restore_own_weights(edit, own_skeleton, own_weights));
    else
        SN_TRY(sn_edit_derive(edit));
    return sn_edit_replay_steps(edit);
}

sinew_status sn_rig_restore(sinew_context *context, sinew_rig *rig, const sn_saved_rig *saved,
                            const sinew_template_settings *wanted, const sinew_skeleton *own_skeleton,
                            const sinew_weights *own_weights) {
    sn_edit edit;
    SN_TRY(sn_edit_begin(context, rig, &edit));
    return sn_edit_end(&edit, restore(&edit, saved, wanted, own_skeleton, own_weights));
}
