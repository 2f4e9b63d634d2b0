/* The distance transform's kernel. */
#ifndef SN_GEOMETRY_VOXELS_DEPTH_H
#define SN_GEOMETRY_VOXELS_DEPTH_H

#include "base/kernels.h"

typedef struct sn_depth_pass {
    const float *from; /* squared distances, 0 in the grid's border */
    float *to;
    int stride;
    bool last; /* it writes distances, not their squares */
} sn_depth_pass;

/* An sn_range_fn over blocks of SN_LANES cells, whose `data` is the pass. */
SN_DECLARE_KERNEL(void, sn_spread_depth, (void *data, size_t begin, size_t end, int worker));

#endif
