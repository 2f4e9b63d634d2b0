/* How much nearer to the skin a set of balls comes. */
#include "rig/guess/person/skin.h"

#include "base/lanes.h"

float SN_KERNEL(sn_skin_gain)(const sn_skin *skin, const sn_ball *balls, int count, float *gaps) {
    sn_lanes sums = sn_lanes_all(0);
    for (int first = 0; first < skin->count; first += SN_LANES) {
        sn_lanes x = sn_lanes_load(skin->x + first), y = sn_lanes_load(skin->y + first);
        sn_lanes z = sn_lanes_load(skin->z + first), before = sn_lanes_load(skin->gap + first), gap = before;
        for (const sn_ball *ball = balls; ball < balls + count; ball++) {
            sn_lanes a = sn_lanes_sub(x, sn_lanes_all(ball->centre.x));
            sn_lanes b = sn_lanes_sub(y, sn_lanes_all(ball->centre.y));
            sn_lanes c = sn_lanes_sub(z, sn_lanes_all(ball->centre.z));
            sn_lanes distance = sn_lanes_sqrt(sn_lanes_mul_add(a, a, sn_lanes_mul_add(b, b, sn_lanes_mul(c, c))));
            gap = sn_lanes_min(gap, sn_lanes_sub(distance, sn_lanes_all(ball->radius)));
        }
        gap = sn_lanes_max(gap, sn_lanes_all(0));
        sn_lanes_store(gaps + first, gap);
        sums = sn_lanes_mul_add(sn_lanes_sub(before, gap), sn_lanes_load(skin->weight + first), sums);
    }
    float parts[SN_LANES], gain = 0;
    sn_lanes_store(parts, sums);
    for (int i = 0; i < SN_LANES; i++)
        gain += parts[i];
    return gain;
}
