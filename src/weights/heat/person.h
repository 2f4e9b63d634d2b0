/* A person's build, read from the skeleton, and what it says about the pieces around it. All is in unit space. */
#ifndef SN_WEIGHTS_HEAT_PERSON_H
#define SN_WEIGHTS_HEAT_PERSON_H

#include "weights/heat/heat.h"

/* Heights, as sn_height_on gives them. */
#define SN_ON_THE_HEAD 1.1f
#define SN_ON_THE_SHOULDERS 0.55f

typedef struct sn_wearer {
    sinew_vec3 hips, up;
    sinew_vec3 sideways;     /* from the middle to a shoulder, over that length squared */
    float neck;              /* from the hips to the head's joint */
    int head, chest, pelvis; /* bones, or -1 */
} sn_wearer;

/* False unless the skeleton has a head, two arms and two legs. */
bool sn_find_wearer(const sn_heat *heat, sn_wearer *person);

/* 0 at the hips, and 1 at the head's joint. */
static inline float sn_height_on(const sn_heat *heat, const sn_wearer *person, uint32_t vertex) {
    return sn_dot(sn_sub(heat->surface->positions[vertex], person->hips), person->up) / person->neck;
}

void sn_measure_heights(const sn_heat *heat, const sn_wearer *person, const sn_piece *piece, float *low, float *high);

/* Gives held props, packs and cloth their treatments, where none was chosen. */
void sn_guess_gear(const sn_heat *heat, const sn_wearer *person);

static inline bool sn_is_central(const sn_wearer *person, const sn_piece *piece) {
    return fabsf(sn_dot(sn_sub(sn_lerp(piece->low, piece->high, 0.5f), person->hips), person->sideways)) < 0.5f;
}

/* held.c. Makes what the hands hold rigid on them. */
void sn_find_held(const sn_heat *heat, const sn_wearer *person);

#endif
