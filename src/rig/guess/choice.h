/* Which template fits a figure, and in which frame. */
#ifndef SN_RIG_GUESS_CHOICE_H
#define SN_RIG_GUESS_CHOICE_H

#include "rig/guess/template.h"

#define SN_POOR_COST 3.5f /* at which the confidence is a half, and the user is warned */

typedef struct sn_guessed {
    const sn_template *shape;
    sinew_axis faces, up;
    float prior; /* beyond that of the likeliest frame */
    sn_fit fit;
    bool unsure_of_facing;
} sn_guessed;

/* A fit that needed an unusual frame is worth less. */
static inline float sn_misfit_of(const sn_guessed *guess) { return guess->fit.cost + 0.5f * guess->prior; }

/* The front that files with this up axis have by convention: glTF's, or Blender's. */
static inline sinew_axis sn_usual_front(sinew_axis up) {
    return sn_axis_line(up) == 2 ? SINEW_AXIS_MINUS_Y : SINEW_AXIS_PLUS_Z;
}

/* NULL for the custom template, and for AUTO. */
const sn_template *sn_template_of(sinew_template kind);

/* Makes what the template needs of the figure in this frame, once. */
sinew_status sn_prepare_for(const sn_template *shape, sn_figure *figure, sinew_axis faces, sinew_axis up);

/* `shape` may be NULL. */
sn_view sn_view_for(const sn_template *shape, const sn_figure *figure, sinew_axis faces, sinew_axis up);

/* The best fit that agrees with each setting that is not AUTO. */
sinew_status sn_choose_fit(sinew_context *context, sn_figure *figure, const sinew_template_settings *given,
                           sn_guessed *best);

/* Fills in the fit for the guess's template and frame. The last one made costs nothing. */
sinew_status sn_recall_fit(sinew_context *context, sn_figure *figure, sn_guessed *guess);

#endif
