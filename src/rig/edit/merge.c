/* Keeps the user's bone edits while the template beneath them changes. */
#include <string.h>

#include "rig/edit/drafts.h"
#include "sinew/twist.h"

#define SAME(a, b, member) (memcmp(&(a)->member, &(b)->member, sizeof(a)->member) == 0)

static bool same_tail(const sn_draft *a, const sn_draft *b) {
    if (a->tail_id || b->tail_id)
        return a->tail_id == b->tail_id;
    return a->has_tail == b->has_tail && (!a->has_tail || SAME(a, b, bone.tail));
}

static bool same_layout(const sn_draft *a, const sn_draft *b) {
    return a->bone.id == b->bone.id && a->parent_id == b->parent_id && SAME(a, b, bone.head) && same_tail(a, b) &&
           a->bone.deforms == b->bone.deforms && a->bone.part == b->bone.part;
}

/* Gives `fresh` each field in which `edited` differs from `old`. */
static void carry_edits(const sn_draft *old, const sn_draft *edited, sn_draft *fresh) {
    if (strcmp(old->bone.name, edited->bone.name) != 0)
        fresh->bone.name = edited->bone.name;
    if (old->parent_id != edited->parent_id)
        fresh->parent_id = edited->parent_id;
    if (!SAME(old, edited, bone.head))
        fresh->bone.head = edited->bone.head;
    if (!same_tail(old, edited)) {
        fresh->tail_id = edited->tail_id;
        fresh->has_tail = edited->has_tail;
        fresh->bone.tail = edited->bone.tail;
    }
    if (old->bone.part != edited->bone.part)
        fresh->bone.part = edited->bone.part;
    if (old->bone.deforms != edited->bone.deforms)
        fresh->bone.deforms = edited->bone.deforms;
    fresh->bone.envelope = edited->bone.envelope;
    fresh->bone.curve = edited->bone.curve;
}

/* The nearest bone above a lost parent that is still there, or else the template's bone nearest in space. */
static uint32_t foster_parent(const sn_drafts *merged, int template_count, const sn_drafts *lines[2],
                              const sn_draft *orphan) {
    uint32_t id = orphan->parent_id;
    for (int steps = 0; id && steps < SN_MAX_RIG_BONES; steps++) {
        if (sn_draft_with_id(merged, id))
            return id;
        const sn_draft *lost = sn_draft_with_id(lines[0], id);
        lost = lost ? lost : sn_draft_with_id(lines[1], id);
        id = lost ? lost->parent_id : 0;
    }
    const sn_draft *nearest = NULL;
    for (int i = 0; orphan - merged->items >= template_count && i < template_count; i++)
        if (!nearest || sn_distance(merged->items[i].bone.head, orphan->bone.head) <
                            sn_distance(nearest->bone.head, orphan->bone.head))
            nearest = &merged->items[i];
    return nearest ? nearest->bone.id : 0;
}

static sinew_status merge(sn_arena *scratch, const sn_drafts *old, const sn_drafts *edited, const sn_drafts *fresh,
                          sn_drafts *merged) {
    *merged = (sn_drafts){SN_NEW(scratch, sn_draft, (size_t)fresh->count + (size_t)edited->count), 0};
    SN_TRY(sn_arena_status(scratch));
    for (int i = 0; i < fresh->count; i++) {
        sn_draft draft = fresh->items[i];
        const sn_draft *was = sn_draft_with_id(old, draft.bone.id), *is = sn_draft_with_id(edited, draft.bone.id);
        if (was && !is) /* deleted */
            continue;
        if (was)
            carry_edits(was, is, &draft);
        merged->items[merged->count++] = draft;
    }
    int template_count = merged->count;
    for (int i = 0; i < edited->count; i++)
        if (!sn_draft_with_id(old, edited->items[i].bone.id)) /* added */
            merged->items[merged->count++] = edited->items[i];
    for (int i = 0; i < merged->count; i++)
        if (merged->items[i].parent_id)
            merged->items[i].parent_id =
                foster_parent(merged, template_count, (const sn_drafts *[]){fresh, edited}, &merged->items[i]);
    return SINEW_OK;
}

static sinew_vec3 carried(const sinew_bone *from, const sn_draft *to, sinew_vec3 to_tail, sinew_vec3 point) {
    if (SAME(from, &to->bone, head) && memcmp(&from->tail, &to_tail, sizeof to_tail) == 0)
        return point;
    return sn_lerp(to->bone.head, to_tail, sn_along_segment(point, from->head, from->tail));
}

/* The template's twist bones are no joints of their own: they keep their share of their limb, and its name. */
static sinew_status align_twist_bones(sn_edit *edit, const sn_drafts *drafts) {
    const sinew_skeleton *base = edit->state->base;
    for (int i = 0; edit->state->settings.twist > 0 && i < base->count; i++) {
        const sinew_bone *twist = &base->bones[i];
        if (!sinew_is_twist_bone(base, i, NULL))
            continue;
        const sinew_bone *was = &base->bones[twist->parent];
        sn_draft *draft = sn_draft_with_id(drafts, twist->id), *limb = sn_draft_with_id(drafts, was->id);
        if (!draft || !limb || draft->parent_id != was->id)
            continue;
        const sn_draft *end = sn_draft_with_id(drafts, limb->tail_id);
        sinew_vec3 tail = end ? end->bone.head : limb->bone.tail;
        draft->bone.head = carried(was, limb, tail, twist->head);
        draft->bone.tail = carried(was, limb, tail, twist->tail);
        draft->bone.name = sn_arena_format(&edit->scratch, "%s%s", limb->bone.name, twist->name + strlen(was->name));
        SN_TRY(sn_arena_status(&edit->scratch));
    }
    return SINEW_OK;
}

sinew_status sn_check_near_model(sn_edit *edit, const sinew_bone *bone, bool has_tail) {
    if (sn_is_near_model(edit->rig, bone->head) && (!has_tail || sn_is_near_model(edit->rig, bone->tail)))
        return SINEW_OK;
    return sn_fail(edit->context, SINEW_ERROR_ARGUMENT, "bone \"%s\" lies far from the model. Put it nearer.",
                   bone->name);
}

sinew_status sn_edit_set_bones(sn_edit *edit, const sn_drafts *drafts) {
    sn_rig_state *state = edit->state;
    sn_drafts before, after;
    sinew_skeleton *old = state->skeleton, *built;
    for (int i = 0; i < drafts->count; i++)
        SN_TRY(sn_check_near_model(edit, &drafts->items[i].bone, drafts->items[i].has_tail));
    SN_TRY(align_twist_bones(edit, drafts));
    SN_TRY(sn_drafts_from(&edit->scratch, old, &before));
    SN_TRY(sn_drafts_build(&edit->scratch, drafts, state->base, &built));
    state->skeleton = built;
    sinew_status status = sn_drafts_from(&edit->scratch, built, &after);
    bool lost_any = false;
    for (int i = 0; status == SINEW_OK && i < before.count; i++) {
        const sn_draft *now = sn_draft_with_id(&after, before.items[i].bone.id);
        lost_any |= !now;
        state->stale |= !now || !same_layout(now, &before.items[i]);
    }
    state->stale |= built->count != old->count;
    sinew_skeleton_destroy(old);
    return status == SINEW_OK && lost_any ? sn_drop_lost_bones(edit) : status;
}

static sinew_status rebase_from(sn_edit *edit, const sinew_skeleton *old_base) {
    sinew_skeleton *base = edit->state->base;
    for (int i = 0; i < base->count; i++) {
        int was = sinew_skeleton_find(old_base, base->bones[i].name);
        if (was >= 0)
            base->bones[i].id = old_base->bones[was].id;
        else
            SN_TRY(sn_edit_next_id(edit, &base->bones[i].id));
    }
    sn_drafts old, edited, fresh, merged;
    SN_TRY(sn_drafts_from(&edit->scratch, old_base, &old));
    SN_TRY(sn_drafts_from(&edit->scratch, edit->state->skeleton, &edited));
    SN_TRY(sn_drafts_from(&edit->scratch, base, &fresh));
    SN_TRY(merge(&edit->scratch, &old, &edited, &fresh, &merged));
    return sn_edit_set_bones(edit, &merged);
}

sinew_status sn_edit_rebase(sn_edit *edit, sinew_skeleton *base) {
    sinew_skeleton *old_base = edit->state->base;
    edit->state->base = base;
    sinew_status status = rebase_from(edit, old_base);
    sinew_skeleton_destroy(old_base);
    return status;
}
