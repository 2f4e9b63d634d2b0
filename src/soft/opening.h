/* What cuts and tears share: opening faces, and all that follows from it. */
#ifndef SN_SOFT_OPENING_H
#define SN_SOFT_OPENING_H

#include "soft/body.h"

typedef struct sn_opening {
    sinew_vec3 origin, normal, axes[2]; /* the plane from which new faces get their UVs */
    bool at_rest;                       /* which space that plane is in */
    bool removes;                       /* the tetrahedra that are `met` are to go */
    sinew_soft_event_info event;        /* its position is a sum by area until the end */
    sinew_vec3 low, high;               /* of the opened faces, at rest */
} sn_opening;

sn_opening sn_begin_opening(sinew_vec3 origin, sinew_vec3 normal, bool at_rest);
sinew_vec2 sn_opening_uv(const sinew_soft_body *body, const sn_opening *opening, sinew_vec3 place);

/* Turns one side of a joined face into surface. */
void sn_open_face(sinew_soft_body *body, sn_opening *opening, uint32_t face);

/* Parts the riding mesh and the particles, and reports the event. The body is left stale. */
sinew_status sn_end_opening(sinew_soft_body *body, sn_opening *opening);

/* Whether a tetrahedron is on the far side of the cut: behind its plane, or about to be removed. */
static inline bool sn_is_beyond(const sinew_soft_body *body, const sn_opening *opening, uint32_t tet) {
    float sum = 0;
    for (int i = 0; i < 4; i++)
        sum += body->particles[body->tets[tet].corners[i]].level;
    return opening->removes ? body->tets[tet].met : sum < 0;
}

#endif
