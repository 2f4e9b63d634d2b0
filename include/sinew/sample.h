/* A person and an animal made in code, with the skeleton that each was modelled around. */
#ifndef SINEW_SAMPLE_H
#define SINEW_SAMPLE_H

#include "geometry.h"
#include "skeleton.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sinew_sample_kind { SINEW_SAMPLE_PERSON = 0, SINEW_SAMPLE_ANIMAL = 1 } sinew_sample_kind;

/* Proportions are factors from 0.25 to 4, and 1 by default. Angles are from -pi to pi. */
typedef struct sinew_sample_options {
    size_t size;
    sinew_sample_kind kind;
    float cell; /* the mesh's spacing, 0.002 to 0.1 metres: 0.011. Above 0.013 fingers merge; 0.03 suits quick tests. */
    bool crisp; /* true: smaller triangles where the colour changes */
    float head_size, girth, leg_length, neck_length, trunk_length;
    float stride; /* 0: the left leg swings forward and the right back by this angle; hind legs do the reverse */

    float arm_length; /* people */
    float arm_droop;  /* below the horizontal: 0.6, an A-pose. 0 is a T-pose. */
    float elbow_bend; /* forward: 0.1 */
    float leg_spread; /* outward: 0.05 */
    int fingers;      /* 0 to 5, counted from the thumb. The bones of the others are there, but do not deform. */

    float tail_length; /* animals; 0 for none */
    float tail_curl;   /* upward, from base to tip: 0.9. At 3 it lies over the back; at -1 it hangs. */
    bool ears;         /* true */
} sinew_sample_options;

/* One closed, coloured surface in metres, facing +Z and standing on Y = 0. The person is about 1.7 tall, and the
   animal about 1.5 long. */
typedef struct sinew_sample sinew_sample;

SINEW_API void sinew_sample_defaults_into(sinew_sample_options *made, size_t size, sinew_sample_kind kind);
static inline sinew_sample_options sinew_sample_defaults(sinew_sample_kind kind) {
    sinew_sample_options made;
    sinew_sample_defaults_into(&made, sizeof made, kind);
    return made;
}

SINEW_API sinew_status sinew_sample_create(sinew_context *context, const sinew_sample_options *options,
                                           sinew_sample **sample);
SINEW_API void sinew_sample_destroy(sinew_sample *sample);

SINEW_API sinew_mesh sinew_sample_mesh(const sinew_sample *sample);

/* Normals and vertex colours. */
SINEW_API sinew_appearance sinew_sample_appearance(const sinew_sample *sample);

/* The true joints, with the names and axes of the humanoid or quadruped template, and with tails and parts. */
SINEW_API const sinew_skeleton *sinew_sample_skeleton(const sinew_sample *sample);

#ifdef __cplusplus
}
#endif
#endif
