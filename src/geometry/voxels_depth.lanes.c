/* One axis of a distance transform: Saito and Toriwaki, "New algorithms for Euclidean distance transformation of an
   n-dimensional digitized picture with applications", 1994. */
#include "geometry/voxels_depth.h"

#include "base/lanes.h"

/* A lane's search ends at the first empty cell on either side, so the border keeps all eight within the grid. */
void SN_KERNEL(sn_spread_depth)(void *data, size_t begin, size_t end, int worker) {
    const sn_depth_pass *pass = data;
    (void)worker;
    for (size_t cell = begin * SN_LANES; cell < end * SN_LANES; cell += SN_LANES) {
        const float *ahead = pass->from + cell, *behind = ahead;
        sn_lanes least = sn_lanes_load(ahead);
        for (int k = 1; sn_lanes_bits(sn_lanes_less(sn_lanes_all((float)(k * k)), least)); k++) {
            ahead += pass->stride;
            behind -= pass->stride;
            sn_lanes nearer = sn_lanes_min(sn_lanes_load(ahead), sn_lanes_load(behind));
            least = sn_lanes_min(least, sn_lanes_add(sn_lanes_all((float)(k * k)), nearer));
        }
        sn_lanes_store(pass->to + cell, pass->last ? sn_lanes_sqrt(least) : least);
    }
}
