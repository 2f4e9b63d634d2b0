/* Finding a convention's names in a skeleton. */
#ifndef SN_SKELETON_CONVENTIONS_H
#define SN_SKELETON_CONVENTIONS_H

#include "sinew/anatomy.h"

enum { SN_CHAIN_KINDS = SINEW_CHAIN_BACK_LEG + 1, SN_CHAIN_CAPACITY = 40, SN_FINGER_LINKS = 3 };

static inline bool sn_is_role(sinew_role role) {
    return (unsigned)role.chain < SN_CHAIN_KINDS && (unsigned)role.side <= SINEW_SIDE_RIGHT;
}
static inline bool sn_chain_is_sided(sinew_chain chain) { return chain >= SINEW_CHAIN_EAR; }
/* The upper or lower bone of a person's arm or leg. */
static inline bool sn_chain_is_limb(sinew_chain chain) {
    return chain == SINEW_CHAIN_UPPER_ARM || chain == SINEW_CHAIN_FOREARM || chain == SINEW_CHAIN_UPPER_LEG ||
           chain == SINEW_CHAIN_LOWER_LEG;
}
static inline bool sn_chain_is_finger(sinew_chain chain) {
    return chain >= SINEW_CHAIN_THUMB && chain <= SINEW_CHAIN_PINKY;
}

/* The convention that has names for all four of the skeleton's limbs, and for the most other bones. */
sinew_convention sn_find_convention(const sinew_skeleton *skeleton);

/* The bone that a convention's name for the role fits best, whatever its prefix, case and separators, or -1. */
int sn_find_listed_bone(const sinew_skeleton *skeleton, sinew_convention convention, sinew_role role);

/* The role that a convention gives this name. */
sinew_role sn_listed_role(sinew_convention convention, const char *name);

#endif
