/* Any object as triangles that a viewer shows. */
#ifndef SN_DEFORM_TESSELLATE_H
#define SN_DEFORM_TESSELLATE_H

#include "base/arena.h"
#include "sinew/geometry.h"
#include "sinew/modifiers.h"

/* `points` stand for the object's own, whose counts must agree with its kind. The mesh is in world space, and lives
   in the arena. Curves and a lattice's edges become thin tubes, and the points of a faceless mesh become beads. */
sinew_status sn_tessellate(sn_arena *arena, const sinew_object *object, const sinew_vec3 *points, sinew_mesh *mesh);

#endif
