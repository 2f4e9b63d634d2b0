/* From skeletons to drafts and back. */
#include "rig/edit/drafts.h"

#include <string.h>

static bool same_point(sinew_vec3 a, sinew_vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

sinew_status sn_drafts_from(sn_arena *arena, const sinew_skeleton *skeleton, sn_drafts *drafts) {
    *drafts = (sn_drafts){SN_NEW(arena, sn_draft, (size_t)skeleton->count), skeleton->count};
    SN_TRY(sn_arena_status(arena));
    for (int i = 0; i < skeleton->count; i++) {
        const sinew_bone *bone = &skeleton->bones[i];
        drafts->items[i] = (sn_draft){.bone = *bone, .has_tail = !same_point(bone->head, bone->tail)};
        if (bone->parent < 0)
            continue;
        sn_draft *parent = &drafts->items[bone->parent];
        drafts->items[i].parent_id = parent->bone.id;
        float slack = 1e-4f * sn_distance(parent->bone.head, parent->bone.tail);
        if (parent->has_tail && !parent->tail_id && sn_distance(parent->bone.tail, bone->head) <= slack)
            parent->tail_id = bone->id;
    }
    return SINEW_OK;
}

sn_draft *sn_draft_with_id(const sn_drafts *drafts, uint32_t id) {
    for (int i = 0; id && i < drafts->count; i++)
        if (drafts->items[i].bone.id == id)
            return &drafts->items[i];
    return NULL;
}

sn_draft *sn_draft_named(const sn_drafts *drafts, const char *name) {
    for (int i = 0; i < drafts->count; i++)
        if (strcmp(drafts->items[i].bone.name, name) == 0)
            return &drafts->items[i];
    return NULL;
}

/* Along a user's bone: to its tail, or for a leaf, on from its parent. */
static sinew_quat own_rotation(const sinew_skeleton *skeleton, const sinew_bone *bone) {
    sinew_vec3 along = sn_sub(bone->tail, bone->head);
    if (same_point(bone->head, bone->tail) && bone->parent >= 0)
        along = sn_sub(bone->head, skeleton->bones[bone->parent].head);
    sinew_quat upright = skeleton->placement.rotation;
    return sn_quat_mul(upright, sn_quat_between(sn_vec3(0, 1, 0), sn_rotate(sn_quat_inverse(upright), along)));
}

static sinew_quat swung_rotation(const sinew_bone *original, const sinew_bone *bone) {
    sinew_quat swing = sn_quat_between(sn_sub(original->tail, original->head), sn_sub(bone->tail, bone->head));
    return swing.w == 1 && sn_length(sn_vec3(swing.x, swing.y, swing.z)) < 1e-5f
               ? original->rotation
               : sn_quat_mul(swing, original->rotation);
}

static sinew_status append_draft(sn_arena *scratch, const sn_drafts *drafts, const sn_draft *draft,
                                 const sinew_skeleton *base, sinew_skeleton *skeleton) {
    sinew_bone bone = draft->bone;
    bone.parent = draft->parent_id ? sinew_skeleton_find_id(skeleton, draft->parent_id) : -1;
    const sn_draft *end = sn_draft_with_id(drafts, draft->tail_id);
    if (end && end->parent_id == bone.id)
        bone.tail = end->bone.head;
    else if (!draft->has_tail)
        bone.tail = bone.head;
    int original = base ? sinew_skeleton_find_id(base, bone.id) : -1;
    bone.rotation = original >= 0 ? swung_rotation(&base->bones[original], &bone) : own_rotation(skeleton, &bone);

    const char *wanted = bone.name[0] ? bone.name : "Bone";
    bone.name = wanted;
    for (int number = 0; sinew_skeleton_find(skeleton, bone.name) >= 0; number++) {
        bone.name = sn_arena_format(scratch, "%s_%d", wanted, skeleton->count + number);
        SN_TRY(sn_arena_status(scratch));
    }
    return sinew_skeleton_add(scratch->context, skeleton, &bone);
}

/* In the drafts' order, except that a parent is pulled ahead of its first child. */
static sinew_status append_all(sn_arena *scratch, const sn_drafts *drafts, const sinew_skeleton *base,
                               sinew_skeleton *skeleton) {
    bool *added = SN_NEW(scratch, bool, (size_t)drafts->count);
    const sn_draft **line = SN_NEW(scratch, const sn_draft *, (size_t)drafts->count);
    SN_TRY(sn_arena_status(scratch));
    for (int i = 0; i < drafts->count; i++) {
        int length = 0;
        for (const sn_draft *at = &drafts->items[i]; at && !added[at - drafts->items];
             at = sn_draft_with_id(drafts, at->parent_id)) {
            if (length == drafts->count)
                return sn_fail(scratch->context, SINEW_ERROR_ARGUMENT,
                               "bone \"%s\" would hang from itself. Give it another parent.", at->bone.name);
            line[length++] = at;
        }
        while (length-- > 0) {
            SN_TRY(append_draft(scratch, drafts, line[length], base, skeleton));
            added[line[length] - drafts->items] = true;
        }
    }
    return SINEW_OK;
}

sinew_status sn_drafts_build(sn_arena *scratch, const sn_drafts *drafts, const sinew_skeleton *base,
                             sinew_skeleton **skeleton) {
    *skeleton = NULL;
    if (drafts->count > SN_MAX_RIG_BONES)
        return sn_fail(scratch->context, SINEW_ERROR_LIMIT, "a rig can hold %d bones, not %d. Remove some.",
                       SN_MAX_RIG_BONES, drafts->count);
    SN_TRY(sinew_skeleton_create(scratch->context, skeleton));
    if (base)
        (*skeleton)->placement = base->placement;
    sinew_status status = append_all(scratch, drafts, base, *skeleton);
    if (status != SINEW_OK) {
        sinew_skeleton_destroy(*skeleton);
        *skeleton = NULL;
    }
    return status;
}

sinew_status sn_edit_next_id(sn_edit *edit, uint32_t *id) {
    if (edit->state->last_id >= SN_MAX_BONE_ID)
        return sn_fail(edit->context, SINEW_ERROR_LIMIT,
                       "this rig has used up its %d bone ids. Export it, and go on from the exported model.",
                       SN_MAX_BONE_ID);
    *id = ++edit->state->last_id;
    return SINEW_OK;
}
