/* Measures of how a clip's feet behave. Lengths are in legs. */
#ifndef TESTS_MOTION_GAIT_H
#define TESTS_MOTION_GAIT_H

#include "support/testing.h"

enum { GAIT_SAMPLES = 241, GAIT_ANKLE = 0, GAIT_TOE = 1 };

/* At even times, in character space. A point's height is counted from where it is at rest. */
typedef struct gait_track {
    int leg_count;
    float seconds;
    sinew_vec3 feet[4][2][GAIT_SAMPLES];
    sinew_vec3 hips[GAIT_SAMPLES];
} gait_track;

/* Over the clip's first `seconds`, or for 0 all of it. The caller frees the track. */
gait_track *gait_follow(sinew_context *context, const sinew_skeleton *skeleton, const sinew_clip *clip, float seconds);

typedef struct gait_faults {
    float slide;    /* the furthest that a planted ankle or toe moves over the floor, beyond what the source's does */
    float hover;    /* the most that a planted foot is above the floor, beyond what the source's is */
    float sink;     /* the lowest that any foot is */
    float mistimed; /* the share of the time in which a foot is down and the source's clearly up, or the reverse */
    int contacts;
} gait_faults;

/* A foot counts as planted while the source's is. With the track as its own source, any moving is sliding. */
gait_faults gait_compare(const gait_track *source, const gait_track *made);

#endif
