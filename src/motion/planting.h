/* Keeps retargeted feet where the source's are planted. Everything is in the target's stage space and size. */
#ifndef SN_MOTION_PLANTING_H
#define SN_MOTION_PLANTING_H

#include "motion/puppet.h"

enum { SN_ANKLE, SN_TOE };
enum { SN_MOST_GIVE = 3 };

/* One foot in one frame. The heights of its ankle and toe are counted from where they are when it stands. */
typedef struct sn_footing {
    sinew_vec3 source[2], target[2];
    sinew_vec3 hip;   /* from the target's ankle up to the top of its leg */
    sinew_vec3 shift; /* the result: how far the ankle is to move */
} sn_footing;

typedef struct sn_footwork {
    const float *times;
    size_t frame_count;
    bool loops; /* the last frame repeats the first */
    sn_footing *feet[SN_MAX_LEGS];
    float *rises; /* the result: how far the hips are to move up in each frame */
    /* How much of its planting each leg gives up, to stay nearer the source's angles. Up to 1: the height of a foot
       that bears no weight. Up to 2: a little of a planted foot's. Up to SN_MOST_GIVE: all, and the foot slides. */
    float gives[SN_MAX_LEGS];
} sn_footwork;

sinew_status sn_plant_feet(sn_arena *scratch, const sn_puppet *puppet, sn_footwork *work);

/* A planted foot's shift, less what its leg gives up. */
sinew_vec3 sn_foot_shift(const sn_puppet *puppet, const sn_footwork *work, int leg, size_t frame);

/* Replaces values by a smooth curve that is nowhere below them. `width` is in seconds. */
sinew_status sn_smooth_above(sn_arena *scratch, const float *times, size_t count, bool loops, float width,
                             float *values);

#endif
