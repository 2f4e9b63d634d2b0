/* A rig as its file holds it. A person may have written it, so much may be left out. */
#ifndef SN_RIG_EDIT_SAVED_H
#define SN_RIG_EDIT_SAVED_H

#include "rig/edit/drafts.h"

typedef struct sn_saved_bone {
    sinew_bone bone;         /* id 0: the template's bone of that name, or a new one */
    const char *parent_name; /* NULL for none */
    const char *tail_name;   /* the child at which it ends, or NULL */
    bool has_tail;
    bool parent_given, tail_given, part_given, deforms_given;
} sn_saved_bone;

typedef struct sn_saved_bones {
    sn_saved_bone *items;
    int count;
    bool given;
} sn_saved_bones;

/* The user's choice for the piece that has a vertex at `place`. */
typedef struct sn_saved_piece {
    sinew_vec3 place;
    sinew_treatment_kind kind;
    const char *bone_name; /* may be NULL */
} sn_saved_piece;

typedef struct sn_saved_paint {
    sinew_vec3 place;
    uint16_t ids[SINEW_MAX_INFLUENCES];
    float shares[SINEW_MAX_INFLUENCES];
} sn_saved_paint;

typedef struct sn_saved_rig {
    uint64_t shape; /* sn_shape_hash of the mesh that it was made for, or 0 */
    sinew_template_settings settings;
    float confidence;
    sinew_marker markers[SINEW_MAX_MARKERS];
    bool marker_given[SINEW_MAX_MARKERS];
    sn_saved_bones bones;

    /* What the template gave when the file was saved, and from what. Where `bones` differs, the user has edited. */
    sn_saved_bones base;
    sinew_transform placement;
    sinew_template_settings base_settings;
    sinew_vec3 base_markers[SINEW_MAX_MARKERS];
    uint32_t last_id;
    bool adopted, adopted_weights;

    sn_saved_piece *pieces;
    sn_weight_step *steps;
    uint32_t *step_bone_ids;
    sn_saved_paint *paint;
    size_t piece_count, step_count, step_bone_count, paint_count;
} sn_saved_rig;

/* Fills a new rig, and makes its weights if it has bones. `wanted` replaces the saved settings. The model's own
   skeleton and weights are needed only for `adopted_weights`, and may be NULL. */
sinew_status sn_rig_restore(sinew_context *context, sinew_rig *rig, const sn_saved_rig *saved,
                            const sinew_template_settings *wanted, const sinew_skeleton *own_skeleton,
                            const sinew_weights *own_weights);

uint64_t sn_shape_hash(const sinew_rig *rig);

#endif
