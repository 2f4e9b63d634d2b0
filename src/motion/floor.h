/* Where the floor is in a clip. Files do not say, and their rest pose need not stand on it. */
#ifndef SN_MOTION_FLOOR_H
#define SN_MOTION_FLOOR_H

#include <stddef.h>

/* The lowest level at which feet linger, from their heights in every frame, which it sorts. A toe that dips below
   the floor for a moment does not count. `leg` is the leg's length. */
float sn_find_floor(float *heights, size_t count, float leg);

#endif
