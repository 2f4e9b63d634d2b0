/* The three unwraps. Each fills a table for the faces of the skin, which sinew_soft_body_unwrap then writes. */
#ifndef SN_SOFT_UNWRAP_H
#define SN_SOFT_UNWRAP_H

#include "geometry/bvh.h"
#include "soft/body.h"

typedef struct sn_skin_face {
    uint32_t face;
    uint16_t material;
    sinew_vec2 uvs[3];
} sn_skin_face;

typedef struct sn_unwrapping {
    const sinew_soft_body *body;
    sn_skin_face *faces;
    size_t count;
    const sinew_mesh *source; /* may be NULL */
    sinew_appearance looks;
    sn_bvh *bvh;
} sn_unwrapping;

/* unwrap.c */
void sn_unwrap_box(sinew_soft_body *body);
/* The source near a point of a face, preferring what faces the same way, so as not to take a thin part's back. */
sn_bvh_hit sn_source_near(const sn_unwrapping *work, sinew_vec3 point, sinew_vec3 normal);

/* unwrap_source.c */
sinew_status sn_unwrap_source(sn_arena *scratch, const sn_unwrapping *work);

/* unwrap_atlas.c. Without a source the material has no picture. */
sinew_status sn_unwrap_atlas(sn_arena *scratch, const sn_unwrapping *work, sinew_material *material);

#endif
