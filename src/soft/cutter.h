/* The shapes that cut: a plane, and the part of it that counts. */
#ifndef SN_SOFT_CUTTER_H
#define SN_SOFT_CUTTER_H

#include "soft/opening.h"

typedef struct sn_cutter {
    sinew_cut cut; /* with a unit normal and a point, whatever its shape */
    sn_opening opening;
    const sn_blade *blade;
    float thickness;    /* how far from a blade's trail a point may lie and still have been passed */
    float wake;         /* how far from its edge */
    sinew_vec3 heading; /* in which the edge moves */
    bool idle;          /* a blade that has not yet swept any area */
} sn_cutter;

/* Checks the cut, moves the body's blade, and gives each particle its level. */
sinew_status sn_aim_cutter(sinew_soft_body *body, const sinew_cut *cut, sn_cutter *cutter);

/* Notes the levels as a cut has left them, for the blade's next move. */
void sn_keep_levels(sinew_soft_body *body);

/* Whether a point on or near the plane is in the part that cuts. */
bool sn_cutter_covers(const sn_cutter *cutter, sinew_vec3 point);

#endif
