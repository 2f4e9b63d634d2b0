/* The user's edits to bones. Drafts are in the skeleton's order, so a bone's index serves for both. */
#include <string.h>

#include "base/text.h"
#include "rig/edit/drafts.h"

enum { NAME_LIMIT = 255 };

static sinew_status drafts_for(sn_edit *edit, int bone, sn_drafts *drafts) {
    SN_TRY(sn_check_bone_index(edit->context, edit->state->skeleton, bone));
    return sn_drafts_from(&edit->scratch, edit->state->skeleton, drafts);
}

static sinew_status check_name(sn_edit *edit, const char *name, int owner) {
    if (!name || !name[0] || strlen(name) > NAME_LIMIT)
        return sn_fail(edit->context, SINEW_ERROR_ARGUMENT, "a bone's name takes 1 to %d bytes.", NAME_LIMIT);
    int holder = sinew_skeleton_find(edit->state->skeleton, name);
    if (holder >= 0 && holder != owner)
        return sn_fail(edit->context, SINEW_ERROR_ARGUMENT,
                       "there is a bone named \"%s\" already. Choose another name.", name);
    return SINEW_OK;
}

static void move_joint(const sinew_skeleton *skeleton, sn_drafts *drafts, int bone, sinew_vec3 head, unsigned flags) {
    sinew_vec3 shift = sn_sub(head, skeleton->bones[bone].head);
    for (int i = bone; flags & SINEW_MOVE_CHILDREN && i < skeleton->count; i++) {
        if (sn_bone_is_under(skeleton, i, bone)) {
            drafts->items[i].bone.head = sn_add(skeleton->bones[i].head, shift);
            drafts->items[i].bone.tail = sn_add(skeleton->bones[i].tail, shift);
        }
    }
    drafts->items[bone].bone.head = head;
}

static sinew_status move_bone(sn_edit *edit, int bone, sinew_vec3 head, unsigned flags) {
    const sinew_skeleton *skeleton = edit->state->skeleton;
    sn_drafts drafts;
    SN_TRY(drafts_for(edit, bone, &drafts));
    if (flags & SINEW_MOVE_SYMMETRIC) {
        sinew_mirror mirror;
        SN_TRY(sn_edit_mirror_plane(edit, &mirror));
        int twin = sinew_skeleton_twin(skeleton, bone);
        if (twin != bone)
            move_joint(skeleton, &drafts, twin, sn_reflect(&mirror, head), flags);
        else if (sinew_name_side(skeleton->bones[bone].name) == SINEW_SIDE_MIDDLE)
            head = sn_keep_on_plane(edit->rig, &mirror, skeleton->bones[bone].head, head);
    }
    move_joint(skeleton, &drafts, bone, head, flags);
    return sn_edit_set_bones(edit, &drafts);
}

sinew_status sinew_rig_move_bone(sinew_context *context, sinew_rig *rig, int bone, sinew_vec3 head, unsigned flags) {
    sn_edit edit;
    SN_TRY(sn_edit_begin(context, rig, &edit));
    return sn_edit_end(&edit, move_bone(&edit, bone, head, flags));
}

/* A parent whose end was open ends at its first child. */
static void join_to_parent(const sn_drafts *drafts, sn_draft *child, int parent) {
    child->parent_id = parent < 0 ? 0 : drafts->items[parent].bone.id;
    if (parent >= 0 && !drafts->items[parent].has_tail)
        drafts->items[parent].tail_id = child->bone.id;
}

static sinew_status set_bone(sn_edit *edit, int bone, const sinew_bone *given) {
    sn_drafts drafts;
    SN_TRY(drafts_for(edit, bone, &drafts));
    sn_draft *draft = &drafts.items[bone];
    sinew_bone values = draft->bone;
    sn_overlay_options(&values, given);
    values.id = draft->bone.id;
    SN_TRY(check_name(edit, values.name, bone));
    if (values.parent != -1)
        SN_TRY(sn_check_bone_index(edit->context, edit->state->skeleton, values.parent));
    if (values.parent != draft->bone.parent)
        join_to_parent(&drafts, draft, values.parent);
    if (memcmp(&values.tail, &draft->bone.tail, sizeof values.tail) != 0) {
        draft->tail_id = 0;
        draft->has_tail = true;
    }
    draft->bone = values;
    return sn_edit_set_bones(edit, &drafts);
}

sinew_status sinew_rig_set_bone(sinew_context *context, sinew_rig *rig, int bone, const sinew_bone *values) {
    sn_edit edit;
    SN_TRY(sn_edit_begin(context, rig, &edit));
    return sn_edit_end(&edit, set_bone(&edit, bone, values));
}

/* After "Wing1_L", which has no child yet, comes "Wing2_L". Leaves `name` NULL if there is no such sequel. */
static sinew_status continue_chain(sn_edit *edit, int parent, const char **name) {
    const sinew_skeleton *skeleton = edit->state->skeleton;
    for (int i = parent + 1; i < skeleton->count; i++)
        if (skeleton->bones[i].parent == parent)
            return SINEW_OK;
    const char *last = skeleton->bones[parent].name;
    int end = (int)strlen(last), number = 0;
    while (end > 0 && !sn_is_digit(last[end - 1]))
        end--;
    int start = end;
    for (int place = 1; start > 0 && place < 10000 && sn_is_digit(last[start - 1]); place *= 10)
        number += place * (last[--start] - '0');
    const char *next = sn_arena_format(&edit->scratch, "%.*s%0*d%s", start, last, end - start, number + 1, last + end);
    SN_TRY(sn_arena_status(&edit->scratch));
    if (end > 0 && sinew_skeleton_find(skeleton, next) < 0 && strncmp(last, "Bone", 4) != 0)
        *name = next;
    return SINEW_OK;
}

/* "Bone3", or "Bone3_L" off the middle, so that it can be mirrored at once. */
static sinew_status make_up_name(sn_edit *edit, int parent, sinew_vec3 head, const char **name) {
    const sinew_skeleton *skeleton = edit->state->skeleton;
    sinew_mirror mirror;
    SN_TRY(sn_edit_mirror_plane(edit, &mirror));
    sinew_side side = parent < 0 ? SINEW_SIDE_MIDDLE : sinew_name_side(skeleton->bones[parent].name);
    float off = sn_off_plane(&mirror, head) / edit->rig->surface->size;
    if (side == SINEW_SIDE_MIDDLE && fabsf(off) > 2 * SN_MIRROR_REACH)
        side = off > 0 ? SINEW_SIDE_LEFT : SINEW_SIDE_RIGHT;
    static const char *const endings[] = {
        [SINEW_SIDE_MIDDLE] = "", [SINEW_SIDE_LEFT] = "_L", [SINEW_SIDE_RIGHT] = "_R"};
    for (int number = 1;; number++) {
        bool taken = false;
        for (size_t i = 0; i < SN_COUNT(endings); i++) {
            const char *candidate = sn_arena_format(&edit->scratch, "Bone%d%s", number, endings[i]);
            SN_TRY(sn_arena_status(&edit->scratch));
            taken |= sinew_skeleton_find(skeleton, candidate) >= 0;
            if (i == (size_t)side)
                *name = candidate;
        }
        if (!taken)
            return SINEW_OK;
    }
}

static sinew_status add_bone(sn_edit *edit, int parent, const char *name, sinew_vec3 head, int *added) {
    if (parent != -1)
        SN_TRY(sn_check_bone_index(edit->context, edit->state->skeleton, parent));
    if (!name && parent != -1)
        SN_TRY(continue_chain(edit, parent, &name));
    if (!name)
        SN_TRY(make_up_name(edit, parent, head, &name));
    SN_TRY(check_name(edit, name, -1));
    sn_drafts drafts;
    SN_TRY(sn_drafts_from(&edit->scratch, edit->state->skeleton, &drafts));
    sn_draft draft = {.bone = sinew_bone_defaults()};
    draft.bone.name = name;
    draft.bone.head = head;
    SN_TRY(sn_edit_next_id(edit, &draft.bone.id));
    join_to_parent(&drafts, &draft, parent);
    if (!SN_PUSH(&edit->scratch, drafts.items, drafts.count, draft))
        return sn_arena_status(&edit->scratch);
    SN_TRY(sn_edit_set_bones(edit, &drafts));
    if (added)
        *added = sinew_skeleton_find_id(edit->state->skeleton, draft.bone.id);
    return SINEW_OK;
}

sinew_status sinew_rig_add_bone(sinew_context *context, sinew_rig *rig, int parent, const char *name, sinew_vec3 head,
                                int *added) {
    sn_edit edit;
    SN_TRY(sn_edit_begin(context, rig, &edit));
    return sn_edit_end(&edit, add_bone(&edit, parent, name, head, added));
}

static sinew_status delete_bone(sn_edit *edit, int bone) {
    sn_drafts drafts;
    SN_TRY(drafts_for(edit, bone, &drafts));
    sn_draft gone = drafts.items[bone];
    memmove(drafts.items + bone, drafts.items + bone + 1, (size_t)(--drafts.count - bone) * sizeof gone);
    uint32_t heir = gone.parent_id;
    for (int i = 0; i < drafts.count; i++) {
        sn_draft *draft = &drafts.items[i];
        if (draft->parent_id == gone.bone.id) {
            draft->parent_id = gone.parent_id;
            heir = heir ? heir : draft->bone.id; /* a top bone has only its children */
        }
        if (draft->tail_id == gone.bone.id) { /* the parent now reaches as far as both did */
            draft->tail_id = gone.tail_id;
            draft->has_tail = gone.has_tail;
            draft->bone.tail = gone.bone.tail;
        }
    }
    if (heir)
        SN_TRY(sn_hand_over_weight(edit, gone.bone.id, heir));
    bool was_stale = edit->state->stale;
    SN_TRY(sn_edit_set_bones(edit, &drafts));
    edit->state->stale = was_stale; /* the weights have been adjusted */
    return SINEW_OK;
}

sinew_status sinew_rig_delete_bone(sinew_context *context, sinew_rig *rig, int bone) {
    sn_edit edit;
    SN_TRY(sn_edit_begin(context, rig, &edit));
    return sn_edit_end(&edit, delete_bone(&edit, bone));
}

/* The id of a draft's twin, or its own. */
static uint32_t twin_id(const sn_drafts *drafts, uint32_t id) {
    const sn_draft *draft = sn_draft_with_id(drafts, id), *twin = NULL;
    char name[2 * NAME_LIMIT];
    if (draft && sinew_mirror_name(draft->bone.name, name, sizeof name))
        twin = sn_draft_named(drafts, name);
    return twin ? twin->bone.id : id;
}

static sinew_status make_twin_exist(sn_edit *edit, sn_drafts *drafts, const char *name) {
    if (sn_draft_named(drafts, name))
        return SINEW_OK;
    sn_draft twin = {.bone = sinew_bone_defaults()};
    SN_TRY(sn_edit_next_id(edit, &twin.bone.id));
    twin.bone.name = sn_arena_text(&edit->scratch, name);
    SN_PUSH(&edit->scratch, drafts->items, drafts->count, twin);
    return sn_arena_status(&edit->scratch);
}

static void copy_to_twin(const sinew_mirror *mirror, const sn_drafts *drafts, const sn_draft *source) {
    sn_draft *twin = sn_draft_with_id(drafts, twin_id(drafts, source->bone.id)), copy = *source;
    copy.bone.id = twin->bone.id;
    copy.bone.name = twin->bone.name;
    copy.parent_id = twin_id(drafts, source->parent_id);
    copy.tail_id = twin_id(drafts, source->tail_id);
    copy.bone.head = sn_reflect(mirror, source->bone.head);
    copy.bone.tail = sn_reflect(mirror, source->bone.tail);
    sinew_bone_curve *curve = &copy.bone.curve;
    curve->roll_in = 0 - curve->roll_in; /* not negation, which would make -0 */
    curve->roll_out = 0 - curve->roll_out;
    curve->offset_in.x = 0 - curve->offset_in.x;
    curve->offset_out.x = 0 - curve->offset_out.x;
    *twin = copy;
}

/* Where both of a pair hang below the picked bone, the left one leads. */
static bool leads_its_twin(const sinew_skeleton *skeleton, int bone, int picked) {
    sinew_side side = sinew_name_side(skeleton->bones[bone].name);
    int twin = sinew_skeleton_twin(skeleton, bone);
    return side != SINEW_SIDE_MIDDLE && sn_bone_is_under(skeleton, bone, picked) &&
           (side == SINEW_SIDE_LEFT || twin == bone || !sn_bone_is_under(skeleton, twin, picked));
}

static sinew_status mirror_bone(sn_edit *edit, int bone) {
    const sinew_skeleton *skeleton = edit->state->skeleton;
    sn_drafts drafts;
    sinew_mirror mirror;
    SN_TRY(drafts_for(edit, bone, &drafts));
    SN_TRY(sn_edit_mirror_plane(edit, &mirror));
    int mirrored = 0;
    for (int i = bone; i < skeleton->count; i++) {
        char name[2 * NAME_LIMIT];
        if (leads_its_twin(skeleton, i, bone) && sinew_mirror_name(skeleton->bones[i].name, name, sizeof name)) {
            SN_TRY(make_twin_exist(edit, &drafts, name));
            mirrored++;
        }
    }
    if (mirrored == 0)
        return sn_fail(edit->context, SINEW_ERROR_UNSUITABLE,
                       "the name \"%s\" has no side. Start it with Left or Right, or end it with _L or _R.",
                       skeleton->bones[bone].name);
    for (int i = bone; i < skeleton->count; i++)
        if (leads_its_twin(skeleton, i, bone) && twin_id(&drafts, skeleton->bones[i].id) != skeleton->bones[i].id)
            copy_to_twin(&mirror, &drafts, &drafts.items[i]);
    return sn_edit_set_bones(edit, &drafts);
}

sinew_status sinew_rig_mirror_bone(sinew_context *context, sinew_rig *rig, int bone) {
    sn_edit edit;
    SN_TRY(sn_edit_begin(context, rig, &edit));
    return sn_edit_end(&edit, mirror_bone(&edit, bone));
}
