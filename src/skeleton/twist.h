/* Limbs that have twist bones. */
#ifndef SN_SKELETON_TWIST_H
#define SN_SKELETON_TWIST_H

#include "sinew/twist.h"

/* The least distance between the last two stations, and the least length of a limb, in model units. */
#define SN_TWIST_GAP 1e-3f

typedef struct sn_twist_limb {
    int far_child;   /* the furthest child that is no twist bone; -1 if none is further than SN_TWIST_GAP */
    sinew_vec3 axis; /* a unit vector in model space */
    float length;    /* to the far child, or else the tail; 0 if neither is known */
    float furthest_twist;
} sn_twist_limb;

/* False if the bone has no twist bones. */
bool sn_measure_twist_limb(const sinew_skeleton *skeleton, int bone, const sinew_twist_options *options,
                           sn_twist_limb *limb);

#endif
