/* The inside of sinew_rig. An edit works on a copy of the current state, which replaces it only on success, so a
   failure changes nothing and undo is a step back in a list. States share their large parts. */
#ifndef SN_RIG_EDIT_STATE_H
#define SN_RIG_EDIT_STATE_H

#include "geometry/surface.h"
#include "rig/guess.h"
#include "sinew/rig.h"
#include "skeleton/skeleton.h"
#include "weights/table.h"

/* Inside a state, weights and paint name bones by id, not by index, so that they outlive bone edits. */
enum { SN_MAX_BONE_ID = 65535, SN_MAX_RIG_BONES = 4096, SN_RIG_INFLUENCES = 4, SN_PAGE_VERTICES = 128 };

typedef struct sn_shared_weights {
    sn_arena memory;
    int owners;
    sinew_weights *table; /* a row for each vertex of the mesh */
} sn_shared_weights;

/* The paint of a run of welded vertices. Rows are wider than the output's, so that a faint dab of a fifth bone can
   build up. An unpainted row is empty. */
typedef struct sn_paint_page {
    sn_arena memory;
    int owners;
    uint16_t ids[SN_PAGE_VERTICES][SINEW_MAX_INFLUENCES];
    float shares[SN_PAGE_VERTICES][SINEW_MAX_INFLUENCES];
} sn_paint_page;

typedef struct sn_piece_treatment {
    sinew_treatment_kind kind;
    uint32_t bone_id; /* 0 for none */
} sn_piece_treatment;

/* A whole-model edit, kept so that the rig file can replay it. */
typedef struct sn_weight_step {
    sinew_weight_edit edit;
    size_t first_bone, bone_count; /* in step_bone_ids */
} sn_weight_step;

typedef struct sn_rig_state {
    sn_arena memory;
    sinew_template_settings settings;
    sinew_marker markers[SINEW_MAX_MARKERS];
    float confidence;
    bool has_markers, built;
    bool adopted, adopted_weights;

    sinew_skeleton *base;     /* the template's bones, or the adopted ones */
    sinew_skeleton *skeleton; /* with the user's edits: they are whatever differs from `base` */
    uint32_t last_id;

    sn_piece_treatment *chosen, *guessed; /* for each piece */
    sn_shared_weights *derived;           /* with the steps applied; NULL while there are none */
    bool stale;
    sn_weight_step *steps;
    uint32_t *step_bone_ids;
    size_t step_count, step_bone_count;

    sn_paint_page **pages; /* NULL where nothing was painted */
    size_t painted_count;
} sn_rig_state;

/* The mesh without its excluded triangles. */
typedef struct sn_rig_body {
    sinew_surface *surface; /* the rig's own if nothing is excluded */
    uint32_t *vertex_of;    /* for each vertex of the mesh, the body's, or UINT32_MAX. NULL if nothing is excluded. */
} sn_rig_body;

struct sinew_rig {
    sn_arena memory;
    sinew_mesh mesh; /* without its indices, which the surface has */
    sinew_surface *surface;
    sn_rig_body body;
    uint32_t *source_starts, *sources; /* the mesh's vertices at each welded vertex */

    /* Made when first needed. */
    sn_figure *figure;
    uint64_t figure_key;
    sinew_mirror mirror; /* a negative coverage is not yet measured */
    uint64_t mirror_key;
    uint32_t *brush_slots;

    sn_rig_state *states[SINEW_UNDO_STEPS + 1];
    int state_count, current;
    bool in_gesture, gesture_has_step;
    uint64_t revision;

    /* What the current state comes to. */
    sinew_weights *weights;
    uint16_t *bearer_of_id; /* the index of the deforming bone that takes each id's weight */
    bool *is_changed;
    uint32_t *changed;
    size_t changed_count;
};

static inline sn_rig_state *sn_rig_now(const sinew_rig *rig) { return rig->states[rig->current]; }

static inline size_t sn_rig_page_count(const sinew_rig *rig) {
    return (rig->surface->vertex_count + SN_PAGE_VERTICES - 1) / SN_PAGE_VERTICES;
}

/* A bound on users' places, far beyond any use, that keeps sums of them finite. */
static inline bool sn_is_near_model(const sinew_rig *rig, sinew_vec3 point) {
    return sn_length(sn_to_unit(rig->surface, point)) < 1e4f;
}

static inline bool sn_along_one_line(sinew_axis a, sinew_axis b) {
    return a != SINEW_AXIS_AUTO && b != SINEW_AXIS_AUTO && (a - 1) / 2 == (b - 1) / 2;
}

typedef struct sn_edit {
    sinew_context *context;
    sinew_rig *rig;
    sn_rig_state *state;
    sn_arena scratch;
} sn_edit;

/* history.c. Ending keeps the edited state if `status` is success, and returns `status`. */
sinew_status sn_rig_start_history(sinew_context *context, sinew_rig *rig);
void sn_rig_free_history(sinew_rig *rig);
sinew_status sn_edit_begin(sinew_context *context, sinew_rig *rig, sn_edit *edit);
sinew_status sn_edit_end(sn_edit *edit, sinew_status status);
/* Takes over `table`, also on failure. NULL drops the derived weights. */
sinew_status sn_edit_set_derived(sn_edit *edit, sinew_weights *table);
/* Makes the derived weights the edit's own, to write to. */
sinew_status sn_edit_own_derived(sn_edit *edit);

/* layers.c */
bool sn_paint_row(const sn_rig_state *state, size_t welded, sn_row *row); /* false if unpainted */
sinew_status sn_paint_store(sn_edit *edit, size_t welded, sn_row *row);   /* an empty row clears */
void sn_paint_release(sn_rig_state *state, size_t page_count);
void sn_derived_row(const sinew_rig *rig, const sn_rig_state *state, size_t welded, sn_row *row);
void sn_visible_row(const sinew_rig *rig, const sn_rig_state *state, size_t welded, sn_row *row);
/* Writes every vertex of the mesh at that place. */
void sn_store_at_welded(const sinew_rig *rig, sinew_weights *table, size_t welded, sn_row *row);
/* The bone itself if it deforms, else the nearest above it that does, else any that does, else -1. */
int sn_weight_bearer(const sinew_skeleton *skeleton, int bone);
/* Brings rig->weights from `before` to the current state. `context` lends its threads, and may be NULL. */
void sn_rig_refresh(sinew_context *context, sinew_rig *rig, const sn_rig_state *before);
sinew_status sn_hand_over_weight(sn_edit *edit, uint32_t from_id, uint32_t to_id);
/* Drops the weights and paint of bones that the skeleton no longer has, and warns of lost paint. */
sinew_status sn_drop_lost_bones(sn_edit *edit);

/* template.c */
sinew_status sn_edit_figure(sn_edit *edit, sn_figure **figure);
sinew_status sn_edit_set_template(sn_edit *edit, const sinew_template_settings *given);
sinew_status sn_edit_guess_markers(sn_edit *edit);
sinew_status sn_edit_build(sn_edit *edit);

/* derive.c. Tables have a row for each vertex of the mesh, and name bones by id. */
sinew_status sn_body_treatments(sn_edit *edit,
                                sinew_treatment **treatments); /* the chosen ones, for the body's pieces */
sinew_status sn_edit_heat(sn_edit *edit, sinew_weights **table);
sinew_status sn_edit_envelopes(sn_edit *edit, sinew_weights **table);
sinew_status sn_edit_derive(sn_edit *edit); /* leaves the steps to be replayed or dropped */

/* adopt.c. A bone whose id is 0 is left out, and a vertex that is left without weights gets them by bone heat. */
sinew_status sn_edit_adopt_weights(sn_edit *edit, const uint32_t *id_of_bone, int bone_count,
                                   const sinew_weights *weights);
/* The index in the base of a bone of the skeleton that was adopted, which may have changed since; or -1. */
int sn_adopted_bone(const sn_rig_state *state, const sinew_skeleton *own, int bone);

/* weight_edits.c. It leaves the paint alone, which already holds the steps. */
sinew_status sn_edit_replay_steps(sn_edit *edit);

/* mirror.c. A place has a mirror image if the surface comes this near to its reflection, in unit space. */
#define SN_MIRROR_REACH 0.01f
sinew_status sn_edit_mirror_plane(sn_edit *edit, sinew_mirror *mirror);
static inline float sn_off_plane(const sinew_mirror *mirror, sinew_vec3 point) {
    return sn_dot(point, mirror->left) - mirror->offset;
}
static inline sinew_vec3 sn_reflect(const sinew_mirror *mirror, sinew_vec3 point) {
    return sn_add_scaled(point, mirror->left, -2 * sn_off_plane(mirror, point));
}
/* Where a twinless joint goes under symmetry: if it lay on the plane, it stays there. */
sinew_vec3 sn_keep_on_plane(const sinew_rig *rig, const sinew_mirror *mirror, sinew_vec3 from, sinew_vec3 to);
bool sn_mirror_image(const sinew_rig *rig, const sinew_mirror *mirror, size_t welded, sn_bvh_hit *image);
/* Sets up to +Y, and the facing that puts the skeleton's left bones on its left. */
void sn_facing_of_twins(const sinew_skeleton *skeleton, sinew_template_settings *settings);

#endif
