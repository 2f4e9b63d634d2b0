/* From a surface to a template skeleton. Everything that passes through here is in model space. */
#ifndef SN_RIG_GUESS_H
#define SN_RIG_GUESS_H

#include "base/arena.h"
#include "sinew/binding.h"
#include "sinew/markers.h"
#include "sinew/rig.h"

/* What is measured once for a surface (its solid, mirror plane and props), so that a marker drag is cheap. */
typedef struct sn_figure sn_figure;

/* `excluded` has one flag for each piece, or is NULL. The surface must outlive the figure. */
sinew_status sn_figure_create(sinew_context *context, const sinew_surface *surface, const bool *excluded,
                              sn_figure **figure);
void sn_figure_destroy(sn_figure *figure);

/* Replaces each AUTO among the template, facing and up, and keeps the rest. Any shape gets an answer. */
sinew_status sn_guess_template(sinew_context *context, sn_figure *figure, sinew_template_settings *settings);

/* Fills sinew_marker_count() markers, centred, and warns of what makes the guess poor. `confidence` is 0 to 1. */
sinew_status sn_guess_markers(sinew_context *context, sn_figure *figure, const sinew_template_settings *settings,
                              sinew_marker *markers, float *confidence);

/* Moves a marker to the middle of its limb, or a surface marker onto the surface. A centred marker stays put. */
sinew_vec3 sn_centre_marker(const sn_figure *figure, const sinew_template_settings *settings,
                            const sinew_marker *markers, int index);

/* The skeleton as a function of the markers and the surface, with tails, parts and the placement set. */
sinew_status sn_build_template(sinew_context *context, sn_figure *figure, const sinew_template_settings *settings,
                               const sinew_marker *markers, sinew_skeleton **skeleton);

/* Gives a base to the root, and an animal's ear bones all of their ears and none of the skull.
   `given` and `used` are bone heat's treatments, before and after. */
sinew_status sn_finish_weights(sn_arena *scratch, sn_figure *figure, const sinew_template_settings *settings,
                               const sinew_skeleton *skeleton, const sinew_treatment *given, sinew_treatment *used,
                               sinew_weights *weights);

/* The rotation from character space (Y up, facing +Z) to model space. Neither axis may be AUTO. */
sinew_quat sn_facing_rotation(sinew_axis faces, sinew_axis up);

/* The model's mirror plane for that facing, with a `coverage` of -1. */
sinew_mirror sn_figure_midplane(const sn_figure *figure, const sinew_template_settings *settings);

#endif
