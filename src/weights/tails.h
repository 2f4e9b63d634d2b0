/* Where bones end, for skeletons that only say where they start. */
#ifndef SN_WEIGHTS_TAILS_H
#define SN_WEIGHTS_TAILS_H

#include "geometry/surface.h"
#include "skeleton/skeleton.h"

/* Fills `tails`, in model space, with the known tails and guesses for the others. `surface` may be NULL. */
sinew_status sn_find_tails(sn_arena *scratch, const sinew_skeleton *skeleton, const sinew_surface *surface,
                           sinew_vec3 *tails);

#endif
