/* Sets of body parts, a bit for each. */
#ifndef SN_WEIGHTS_PARTS_H
#define SN_WEIGHTS_PARTS_H

#include "sinew/skeleton.h"

#define SN_PART(name) (1u << SINEW_PART_##name)

#define SN_ALL_PARTS UINT32_MAX
#define SN_TRUNK_PARTS (SN_PART(PELVIS) | SN_PART(SPINE) | SN_PART(NECK) | SN_PART(SHOULDER))
#define SN_HEAD_PARTS (SN_PART(HEAD) | SN_PART(JAW) | SN_PART(EAR))
#define SN_HAND_PARTS (SN_PART(HAND) | SN_PART(FINGER))
#define SN_LOWER_ARM_PARTS (SN_PART(FOREARM) | SN_HAND_PARTS)
#define SN_ARM_PARTS (SN_PART(UPPER_ARM) | SN_LOWER_ARM_PARTS)
#define SN_FOOT_PARTS (SN_PART(FOOT) | SN_PART(TOE))
#define SN_LEG_PARTS (SN_PART(UPPER_LEG) | SN_PART(LOWER_LEG) | SN_FOOT_PARTS)
#define SN_BODY_PARTS (SN_PART(PELVIS) | SN_PART(SPINE) | SN_LEG_PARTS) /* what an arm hangs beside */

static inline uint32_t sn_part_bit(sinew_body_part part) {
    return (unsigned)part <= SINEW_PART_TAIL ? 1u << part : SN_PART(UNKNOWN);
}

#endif
