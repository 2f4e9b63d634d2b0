/* The search for arms: arms.c proposes chains and picks a pair, and arm_cost.c says what each is worth. */
#ifndef SN_RIG_GUESS_PERSON_ARM_SEARCH_H
#define SN_RIG_GUESS_PERSON_ARM_SEARCH_H

#include "rig/guess/person/skin.h"

enum { SN_MAX_ARM_TRIALS = 60 };

/* A chain that slides downhill in steps from `step` to `finest`, which are shares of the height. */
typedef struct sn_arm_trial {
    int side;
    sn_arm arm;
    float step, finest;
    int rounds;
} sn_arm_trial;

typedef struct sn_arm_search {
    const sn_trunk *trunk;
    const sn_leg *legs;
    sinew_simd simd;
    float pose_limit; /* the most that a gesture costs beyond its first unit */
    sn_skin skins[2];
    float shoulder_costs[SN_MAX_ROWS], chins[SN_MAX_ROWS]; /* by the shoulder's row: is there a neck above? Where? */
    sn_arm_trial trials[SN_MAX_ARM_TRIALS];
    int trial_count;
} sn_arm_search;

/* Unlike sn_misfit it keeps a slope, for the search to follow. */
static inline float sn_beyond(float value, float low, float high, float sigma) {
    float excess = sn_max(sn_max(low - value, value - high), 0) / sigma;
    return excess < 1 ? excess * excess : 2 * excess - 1;
}

/* Fills the search's `shoulder_costs` and `chins`. */
void sn_weigh_shoulder_heights(sn_arm_search *job);

/* Fills the arm's gain, and the cost by which a chain is steered. */
void sn_evaluate_arm(const sn_arm_search *job, const sn_skin *skin, sn_arm *arm);

/* Slides the chain downhill. Its cost is then the one by which chains are ranked. */
void sn_settle_arm(const sn_arm_search *job, sn_arm_trial *own);

#endif
