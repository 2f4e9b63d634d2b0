/* Fits a weighted body onto another skeleton. Each of the body's bones gets one affine map, and skinning with those
   maps reshapes the mesh. */
#ifndef SN_MOTION_FIT_FIT_H
#define SN_MOTION_FIT_FIT_H

#include "motion/puppet.h"
#include "sinew/geometry.h"
#include "sinew/weights.h"

typedef struct sn_fit {
    sn_puppet from, to;
    float from_floor, to_floor; /* heights in each stage space */
    float scale;                /* from the body's size to the target's */
    sinew_matrix *maps;         /* for each of the body's bones: from its stage space to the target's */
} sn_fit;

/* Joints in a row, in stage space: each bone's head, and where the last one ends. */
typedef struct sn_course {
    int count; /* of bones */
    const int *bones;
    sinew_vec3 points[SN_CHAIN_CAPACITY + 1];
    float shares[SN_CHAIN_CAPACITY + 1]; /* of the whole length, from 0 to 1 */
} sn_course;

/* Of an animal's leg, only the bones that fold. */
sn_course sn_course_of(const sn_puppet *puppet, sinew_chain kind, sinew_side side);

/* The point of `onto` that answers to a joint of `from`: the same joint if they have as many, or else as far along. */
sinew_vec3 sn_course_match(const sn_course *from, int joint, const sn_course *onto);

/* Both anatomies have one plan. The meshes only show the floors, and may be empty. */
sinew_status sn_fit_start(sn_arena *memory, const sinew_anatomy *body, const sinew_mesh *body_mesh,
                          const sinew_anatomy *target, const sinew_mesh *target_mesh, sn_fit *fit);

/* Sets the maps so that the body's joints come to the target's. */
void sn_fit_stretch(sn_fit *fit);

/* Sets maps that only turn the limbs as the target's are, and moves the target's joints, `to.rest`, to the body's. */
sinew_status sn_fit_pose(sn_arena *scratch, sn_fit *fit);

/* One vertex's map from the body's model space to the target's. */
sinew_matrix sn_fit_vertex_map(const sn_fit *fit, const sinew_weights *weights, size_t vertex);

/* Fills `moved`, as long as `weights`, by the target's bones. Positions are the fitted ones, in its model space. */
sinew_status sn_fit_weights(sn_arena *scratch, const sn_fit *fit, const sinew_weights *weights,
                            const sinew_vec3 *positions, sinew_weights *moved);

#endif
