/* The chains that stand for curved bones in a file. */
#ifndef SN_DEFORM_CHAINS_H
#define SN_DEFORM_CHAINS_H

#include "base/arena.h"
#include "sinew/curved.h"

/* Bends each `NAME_curve0` chain in poses that follow one another, as its bone would bend with the default ease. The
   file does not hold the curve's settings, but a chain's shape at rest is kept. */
sinew_status sn_bend_chains(sn_arena *scratch, const sinew_skeleton *skeleton, sinew_transform *poses,
                            size_t pose_count);

#endif
