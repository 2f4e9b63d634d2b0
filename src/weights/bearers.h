/* Which of a foreign skeleton's bones should carry skin. */
#ifndef SN_WEIGHTS_BEARERS_H
#define SN_WEIGHTS_BEARERS_H

#include "sinew/skeleton.h"

/* Labels the bones' parts, and clears `deforms` on end markers, controls and roots, which skins list along with the
   real bones. It leaves alone those that `wanted` flags. */
sinew_status sn_choose_bearers(sinew_context *context, sinew_skeleton *skeleton, const bool *wanted);

#endif
