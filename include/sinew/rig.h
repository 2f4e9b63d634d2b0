/* The editable rig of one mesh, with undo.

       surface > markers > template skeleton > bone edits > derived weights > twist spread > whole-model edits
               > paint > strongest four

   An edit redoes only the later stages. Bone edits lie over the template, so an added tail survives a marker drag.
   Weights are remade only on request; until then they are stale. Each call that changes the rig is one undo step.
   Places are in model space. Bones are named by their index in sinew_rig_skeleton, which a bone edit may change;
   a bone's id stays. */
#ifndef SINEW_RIG_H
#define SINEW_RIG_H

#include "binding.h"
#include "markers.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sinew_rig sinew_rig;

typedef struct sinew_rig_options {
    size_t size;
    /* A flag for each triangle, or NULL. These have no say in the guess, and take their weights from the body. */
    const bool *excluded_triangles;
} sinew_rig_options;

SINEW_DEFAULTS(sinew_rig_options, sinew_rig_defaults);

/* Copies what it needs of the mesh. The new rig has no template, markers, bones or weights. */
SINEW_API sinew_status sinew_rig_create(sinew_context *context, const sinew_mesh *mesh,
                                        const sinew_rig_options *options, sinew_rig **rig);
SINEW_API void sinew_rig_destroy(sinew_rig *rig);

/* Runs those of the steps below that are still to do, with every choice guessed, so that the weights are fresh. */
SINEW_API sinew_status sinew_rig_complete(sinew_context *context, sinew_rig *rig);

/* ---- Template and markers ---- */

/* Takes the settings, and guesses each that is AUTO; NULL guesses all. Another template, facing or up guesses the
   markers again. Bones that the user added stay; paint on bones that go is dropped, with a warning. */
SINEW_API sinew_status sinew_rig_set_template(sinew_context *context, sinew_rig *rig,
                                              const sinew_template_settings *settings);
SINEW_API sinew_status sinew_rig_guess_markers(sinew_context *context, sinew_rig *rig);

/* Moves each marker to the middle of its limb, or a surface marker onto the surface. */
SINEW_API sinew_status sinew_rig_centre_markers(sinew_context *context, sinew_rig *rig);

/* Builds the template's skeleton, which from then on follows the markers and settings. */
SINEW_API sinew_status sinew_rig_build_skeleton(sinew_context *context, sinew_rig *rig);

/* The marker stops being doubtful or absent. With `symmetric`, its twin goes to the mirrored place, and a marker
   without a twin stays on the mirror plane. Absent fingertips go with their forearm. */
SINEW_API sinew_status sinew_rig_move_marker(sinew_context *context, sinew_rig *rig, int marker, sinew_vec3 position,
                                             bool symmetric);

/* Takes a skeleton and weights (which may be NULL) as they are, to repair them. The template becomes custom. */
SINEW_API sinew_status sinew_rig_adopt(sinew_context *context, sinew_rig *rig, const sinew_skeleton *skeleton,
                                       const sinew_weights *weights);

SINEW_API const sinew_template_settings *sinew_rig_template(const sinew_rig *rig);
/* sinew_marker_count() of them, or NULL before they are guessed. */
SINEW_API const sinew_marker *sinew_rig_markers(const sinew_rig *rig);
/* Of the last guess, from 0 to 1. */
SINEW_API float sinew_rig_confidence(const sinew_rig *rig);
SINEW_API bool sinew_rig_is_adopted(const sinew_rig *rig);
SINEW_API const sinew_surface *sinew_rig_surface(const sinew_rig *rig);

/* The middle of the first solid part along a ray, for a marker that is let go or a bone added by a click. */
SINEW_API bool sinew_rig_middle_along_ray(const sinew_rig *rig, sinew_vec3 origin, sinew_vec3 direction,
                                          sinew_vec3 *middle);

/* ---- Bones ---- */

/* Never NULL; it has no bones before it is built. */
SINEW_API const sinew_skeleton *sinew_rig_skeleton(const sinew_rig *rig);

enum { SINEW_MOVE_SYMMETRIC = 1, SINEW_MOVE_CHILDREN = 2 };

/* Moves a joint. A tail that ended at it follows. `flags` is a sum of SINEW_MOVE_… values. */
SINEW_API sinew_status sinew_rig_move_bone(sinew_context *context, sinew_rig *rig, int bone, sinew_vec3 head,
                                           unsigned flags);

/* Takes the name, parent, head, tail, part, deforms, envelope and curve of `values`. The parent may be any bone
   that does not hang from this one. */
SINEW_API sinew_status sinew_rig_set_bone(sinew_context *context, sinew_rig *rig, int bone, const sinew_bone *values);

/* `parent` may be -1. A NULL `name` counts on from a chain's end (Tail1, Tail2), or else makes one up with the side
   that the bone is on. `added` may be NULL. */
SINEW_API sinew_status sinew_rig_add_bone(sinew_context *context, sinew_rig *rig, int parent, const char *name,
                                          sinew_vec3 head, int *added);

/* Its weight, paint and children go to its parent. */
SINEW_API sinew_status sinew_rig_delete_bone(sinew_context *context, sinew_rig *rig, int bone);

/* Updates or creates the twins of the bone and of all below it whose names have a side. */
SINEW_API sinew_status sinew_rig_mirror_bone(sinew_context *context, sinew_rig *rig, int bone);

/* ---- Weights ---- */

/* Makes the weights by bone heat. Whole-model edits end here; paint stays. */
SINEW_API sinew_status sinew_rig_make_weights(sinew_context *context, sinew_rig *rig);

/* Four influences for each vertex of the mesh, paint included, or NULL while there are none. */
SINEW_API const sinew_weights *sinew_rig_weights(const sinew_rig *rig);

/* Whether bones, pieces or the model have changed since the weights were made. */
SINEW_API bool sinew_rig_weights_are_stale(const sinew_rig *rig);

typedef enum sinew_weight_edit {
    SINEW_EDIT_SMOOTH = 0,
    SINEW_EDIT_CLEAN_UP = 1,             /* four bones each and none under 1%, in the paint too */
    SINEW_EDIT_MIRROR_LEFT_TO_RIGHT = 2, /* with the paint */
    SINEW_EDIT_MIRROR_RIGHT_TO_LEFT = 3,
    SINEW_EDIT_HEAT = 4,     /* weighs the listed bones again; the others share what is left */
    SINEW_EDIT_ENVELOPE = 5, /* likewise, by their envelopes */
} sinew_weight_edit;

/* A whole-model edit. `bones` is read only by the last two, for which no bones means all. */
SINEW_API sinew_status sinew_rig_edit_weights(sinew_context *context, sinew_rig *rig, sinew_weight_edit edit,
                                              const int *bones, size_t bone_count);

/* How a piece of sinew_rig_surface is weighted: the user's choice if `chosen` (which may be NULL), else the guess
   of the last weighting. Setting SINEW_TREAT_GUESS takes a choice back. */
SINEW_API sinew_treatment sinew_rig_treatment(const sinew_rig *rig, size_t piece, bool *chosen);
SINEW_API sinew_status sinew_rig_set_treatment(sinew_context *context, sinew_rig *rig, size_t piece,
                                               sinew_treatment treatment);

/* ---- Paint ---- */

typedef enum sinew_brush_kind {
    SINEW_BRUSH_ADD = 0,      /* the others give up weight in proportion */
    SINEW_BRUSH_SUBTRACT = 1, /* the others take it up, or the parent where the bone was alone */
    SINEW_BRUSH_SMOOTH = 2,   /* evens all bones out with the neighbours, across seams */
    SINEW_BRUSH_SET = 3,      /* moves the bone's share toward `share` */
} sinew_brush_kind;

typedef struct sinew_brush {
    size_t size;
    sinew_brush_kind kind;
    int bone;
    float radius;   /* in model units, along the surface; it must be set */
    float strength; /* 0.5. What one dab does in its middle, from 0 to 1. */
    float share;    /* 1 */
    bool mirror;    /* also paints the other side, with the bone's twin */
} sinew_brush;

SINEW_DEFAULTS(sinew_brush, sinew_brush_defaults);

/* One dab at the surface's point nearest to `position`. It spreads along the surface, so not into another limb. */
SINEW_API sinew_status sinew_rig_paint(sinew_context *context, sinew_rig *rig, const sinew_brush *brush,
                                       sinew_vec3 position);
SINEW_API sinew_status sinew_rig_clear_paint(sinew_context *context, sinew_rig *rig);

/* Vertices in one place count once. */
SINEW_API size_t sinew_rig_painted_count(const sinew_rig *rig);

/* The plane is where dot(point, left) equals `offset`. */
typedef struct sinew_mirror {
    sinew_vec3 left;
    float offset;
    float coverage; /* the share of the surface that has a mirror image */
} sinew_mirror;

SINEW_API sinew_status sinew_rig_mirror_plane(sinew_context *context, sinew_rig *rig, sinew_mirror *mirror);

/* ---- History ---- */

#define SINEW_UNDO_STEPS 256

/* All edits between these two are one undo step: a stroke, or a drag. Undo and redo also end the gesture. */
SINEW_API void sinew_rig_begin_gesture(sinew_rig *rig);
SINEW_API void sinew_rig_end_gesture(sinew_rig *rig);

/* False if there is no such step. */
SINEW_API bool sinew_rig_undo(sinew_rig *rig);
SINEW_API bool sinew_rig_redo(sinew_rig *rig);
SINEW_API int sinew_rig_undo_count(const sinew_rig *rig);
SINEW_API int sinew_rig_redo_count(const sinew_rig *rig);
SINEW_API void sinew_rig_forget_history(sinew_rig *rig);

/* Grows with every edit, undo and redo. */
SINEW_API uint64_t sinew_rig_revision(const sinew_rig *rig);

/* The vertices whose rows in sinew_rig_weights have changed since the last call, each once, in no order. The list
   lives until the rig next changes. */
SINEW_API const uint32_t *sinew_rig_take_changed_vertices(sinew_rig *rig, size_t *count);

#ifdef __cplusplus
}
#endif
#endif
