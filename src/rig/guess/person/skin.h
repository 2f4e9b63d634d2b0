/* The skin on one side of a person that the trunk, head and legs leave unexplained. The right side is mirrored. */
#ifndef SN_RIG_GUESS_PERSON_SKIN_H
#define SN_RIG_GUESS_PERSON_SKIN_H

#include "base/kernels.h"
#include "rig/guess/person/person.h"

enum { SN_MAX_SAMPLES = 1536 };

#define SN_BALL_SLACK 1.15f /* limbs are not quite round */

typedef struct sn_skin {
    const sn_trunk *trunk;
    sinew_simd simd;
    float sign;
    sn_ball flank[SN_MAX_ROWS], leg[SN_MAX_ROWS]; /* by row: the outermost ball of the trunk, and the leg's */

    int count; /* the weights are padded with zeros to whole lanes */
    float x[SN_MAX_SAMPLES], y[SN_MAX_SAMPLES], z[SN_MAX_SAMPLES];
    float distance[SN_MAX_SAMPLES]; /* from the body's balls */
    float gap[SN_MAX_SAMPLES];      /* that distance, limited so that a long sword cannot outweigh an arm */
    float weight[SN_MAX_SAMPLES];   /* turns a gap into a share of the whole surface */
    float unexplained;              /* the weighted sum of the gaps */
} sn_skin;

/* `skin` starts zeroed. */
void sn_sample_skin(const sn_trunk *trunk, const sn_leg *leg, int side, sinew_simd simd, sn_skin *skin);

static inline float sn_skin_depth(const sn_skin *skin, sinew_vec3 point) {
    return sn_voxels_depth(&skin->trunk->view->solid, sn_vec3(point.x * skin->sign, point.y, point.z));
}

/* The share of the surface that these balls explain. `gaps` gets what is left of each gap. */
SN_DECLARE_KERNEL(float, sn_skin_gain, (const sn_skin *skin, const sn_ball *balls, int count, float *gaps));

#endif
