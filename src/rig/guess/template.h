/* What a skeleton template provides. Templates work wholly in view space; src/rig/guess/choice.c lists them. */
#ifndef SN_RIG_GUESS_TEMPLATE_H
#define SN_RIG_GUESS_TEMPLATE_H

#include "rig/guess/figure.h"

typedef struct sn_ball {
    sinew_vec3 centre;
    float radius;
} sn_ball;

typedef struct sn_fit {
    sinew_marker markers[SINEW_MAX_MARKERS];
    float cost;       /* a sum of sn_misfit terms: under 2 for a clear case, over 5 for some other kind of shape */
    float facing;     /* evidence that it looks along +Z and not -Z: a sum of clipped cues, where 2 is fairly sure */
    bool fused_arms;  /* people */
    bool extra_limbs; /* animals */
} sn_fit;

typedef struct sn_template {
    sinew_template kind;
    const char *noun; /* "a person" */
    const sinew_marker_info *markers;
    int marker_count;

    /* Places every marker, whatever the shape. `fit` starts zeroed and `scratch` is freed afterwards. A view that
       looks backward should cost about as much as the right one: it is fitted again, turned, if `facing` says so.
       The result must not depend on the settings. */
    sinew_status (*fit)(sn_arena *scratch, const sn_view *view, sn_fit *fit);

    /* The middle of the limb, for a marker that is not `on_surface`. A centred marker stays put. */
    sinew_vec3 (*centre)(const sn_view *view, const sinew_marker *markers, int index);

    /* Adds the bones to an empty skeleton, with heads, tails and rotations in view space, from any finite markers.
       The caller has checked the settings, and afterwards moves the bones to model space and sets the placement. */
    sinew_status (*build)(sn_arena *scratch, const sn_view *view, const sinew_template_settings *settings,
                          const sinew_marker *markers, sinew_skeleton *skeleton);

    bool undressed; /* it is shown the figure without hair, packs and skirts, but gets no paths or tips */

    /* The cost that `fit` would give, found sooner and without paths or tips. May be NULL. */
    sinew_status (*appraise)(sn_arena *scratch, const sn_view *view, float *cost);

    /* Corrects bone heat, as sn_finish_weights does. May be NULL. */
    sinew_status (*reweigh)(sn_arena *scratch, const sn_view *view, const sinew_skeleton *skeleton,
                            const sinew_treatment *given, sinew_treatment *used, sinew_weights *weights);
} sn_template;

/* 0 within the range, growing with the square of the excess in units of `sigma`, up to 4. */
static inline float sn_misfit(float value, float low, float high, float sigma) {
    return sn_min(sn_square(sn_max(sn_max(low - value, value - high), 0) / sigma), 4);
}

extern const sn_template sn_humanoid_template, sn_quadruped_template;

#endif
