/* One clip on its way to another skeleton, and what is learnt from watching it first. */
#ifndef SN_MOTION_STUDY_H
#define SN_MOTION_STUDY_H

#include "motion/clip.h"
#include "motion/planting.h"
#include "motion/retargeter.h"

typedef struct sn_retargeting {
    const sinew_retargeter *match;
    const sinew_clip *clip;
    sn_arena *scratch;
    float *times;
    size_t count;
    sinew_transform *source_pose, *source_rest;
    sinew_matrix *frames;
    sn_stance from, to;
    sinew_quat into_stage; /* of the source's clip */
    bool rests_lying;      /* its rest pose is a frame in which it does not stand */
    sinew_vec3 origin;     /* the point of the source's stage that becomes the target's hips at rest */
    float floor;           /* the height of the source's standing feet above their height at rest */
    sinew_vec3 *path;      /* of the source's hips, and later the travel to take out */
    sn_footwork work;
    float levels[SN_MAX_LEGS][2]; /* the heights of the source's ankles and toes when they stand */
    sinew_quat *from_t_pose;      /* the source's, with its feet's mended */
} sn_retargeting;

static inline sn_mark sn_foot_mark(const sn_leg *leg, int point) { return point == SN_TOE ? leg->toe : leg->ankle; }

/* Chooses the times, and for a match by role finds the clip's up, its floor, its origin and its travel. */
sinew_status sn_study_clip(sn_retargeting *job);

/* Poses `from` as the source is in one frame. */
void sn_read_source(sn_retargeting *job, size_t frame);

/* The source's ankle or toe in that pose, with its height counted from where it stands. */
sinew_vec3 sn_source_above_standing(const sn_retargeting *job, int leg, int point);

#endif
