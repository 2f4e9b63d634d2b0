/* The parts of the modifier stack. */
#ifndef SN_DEFORM_STACK_H
#define SN_DEFORM_STACK_H

#include "base/arena.h"
#include "base/maths.h"
#include "sinew/modifiers.h"

enum { SN_POINTS_PER_TASK = 2048 };

typedef struct sn_member {
    uint32_t group;
    float weight;
} sn_member;

/* An object with its groups listed by point: point p's are members[starts[p]] up to starts[p + 1], in group order. */
typedef struct sn_grouped_object {
    sinew_object object;
    size_t *starts;
    sn_member *members;
} sn_grouped_object;

/* The caller's structs, laid over the defaults. */
sinew_object sn_read_object(const sinew_object *given);
sinew_status sn_read_armature(sinew_context *context, const sinew_armature *given, sinew_armature *armature);

/* The maps from an object's space into a deformer's, and back. */
sinew_status sn_relate_spaces(sinew_context *context, const sinew_matrix *object, const sinew_matrix *deformer,
                              sinew_matrix *into, sinew_matrix *back);

/* The bones' indices depth first, with siblings in their own order. NULL if the arena failed. */
int *sn_depth_first(sn_arena *arena, const sinew_skeleton *skeleton);

/* Each of these moves `points`, which are in the object's space. */
sinew_status sn_apply_armature(sn_arena *scratch, const sn_grouped_object *grouped, const sinew_modifier *modifier,
                               sinew_vec3 *points);
/* `nodes` are the lattice's points after its own modifiers. */
sinew_status sn_apply_lattice(sn_arena *scratch, const sinew_object *object, const sinew_object *lattice,
                              const sinew_vec3 *nodes, float strength, sinew_vec3 *points);

#endif
