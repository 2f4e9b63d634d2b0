/* Checks on the rig of an animal. */
#ifndef TESTS_RIG_ANIMALS_H
#define TESTS_RIG_ANIMALS_H

#include "base/context.h"
#include "support/editing.h"

/* Guesses everything, and asserts that it is an animal with whole weights. */
sinew_rig *rig_mesh(sinew_context *context, const sinew_mesh *mesh);

/* Legs and joints count from the left front and from the top. The name lasts until the next call. */
const char *leg_bone(int leg, int joint);

sinew_marker marker_named(const sinew_rig *rig, const char *name);

size_t vertex_near(const sinew_rig *rig, sinew_vec3 point);

/* The share that a bone and all below it have of the skin nearest to a point. */
float limb_share(const sinew_rig *rig, sinew_vec3 point, const char *top);

#endif
