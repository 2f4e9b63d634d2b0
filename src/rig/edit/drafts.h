/* Bones as the user edits them: in any order, and linked by id. Every change to a rig's skeleton goes through here. */
#ifndef SN_RIG_EDIT_DRAFTS_H
#define SN_RIG_EDIT_DRAFTS_H

#include "rig/edit/state.h"

typedef struct sn_draft {
    sinew_bone bone;    /* its `parent` is not read, and its rotation follows from its ends */
    uint32_t parent_id; /* 0 for none */
    uint32_t tail_id;   /* the child at whose head it ends, or 0 */
    bool has_tail;      /* without a tail_id: bone.tail is set, and not left for the weighting to infer */
} sn_draft;

typedef struct sn_drafts {
    sn_draft *items;
    int count;
} sn_drafts;

/* The names stay the skeleton's. */
sinew_status sn_drafts_from(sn_arena *arena, const sinew_skeleton *skeleton, sn_drafts *drafts);
sn_draft *sn_draft_with_id(const sn_drafts *drafts, uint32_t id);
sn_draft *sn_draft_named(const sn_drafts *drafts, const char *name);

/* Makes the skeleton that the drafts describe. Rotations are swung from `base`, which may be NULL, and which gives
   the placement. Names are made unique. */
sinew_status sn_drafts_build(sn_arena *scratch, const sn_drafts *drafts, const sinew_skeleton *base,
                             sinew_skeleton **skeleton);

sinew_status sn_edit_next_id(sn_edit *edit, uint32_t *id);

/* Makes the drafts the state's skeleton. */
sinew_status sn_edit_set_bones(sn_edit *edit, const sn_drafts *drafts);

/* Puts `base`, which it takes over, under the user's edits: a three-way merge, field by field. Bones that the old
   base had by the same name keep their ids. */
sinew_status sn_edit_rebase(sn_edit *edit, sinew_skeleton *base);
sinew_status sn_check_near_model(sn_edit *edit, const sinew_bone *bone, bool has_tail);

#endif
