#include <float.h>
#include <string.h>

#include "base/lanes.h"
#include "weights/heat/segments.h"

/* Part masks are tested as the fraction bits of floats from 1 to 2. */
#define BITS_OF_ONE 0x3F800000u
#define FRACTION_BITS 0x007FFFFFu

static inline float mask_as_float(uint32_t mask) {
    float value;
    mask = (mask & FRACTION_BITS) | BITS_OF_ONE;
    memcpy(&value, &mask, sizeof value);
    return value;
}

static inline sn_lanes squared_distance(const sn_segment *segment, const sn_point_lanes *points) {
    sn_lanes x = sn_lanes_sub(sn_lanes_load(points->x), sn_lanes_all(segment->start.x));
    sn_lanes y = sn_lanes_sub(sn_lanes_load(points->y), sn_lanes_all(segment->start.y));
    sn_lanes z = sn_lanes_sub(sn_lanes_load(points->z), sn_lanes_all(segment->start.z));
    sn_lanes place = sn_lanes_mul_add(
        x, sn_lanes_all(segment->gradient.x),
        sn_lanes_mul_add(y, sn_lanes_all(segment->gradient.y), sn_lanes_mul(z, sn_lanes_all(segment->gradient.z))));
    place = sn_lanes_min(sn_lanes_max(place, sn_lanes_all(0)), sn_lanes_all(1));
    x = sn_lanes_sub(x, sn_lanes_mul(place, sn_lanes_all(segment->span.x)));
    y = sn_lanes_sub(y, sn_lanes_mul(place, sn_lanes_all(segment->span.y)));
    z = sn_lanes_sub(z, sn_lanes_mul(place, sn_lanes_all(segment->span.z)));
    return sn_lanes_mul_add(x, x, sn_lanes_mul_add(y, y, sn_lanes_mul(z, z)));
}

void SN_KERNEL(sn_nearest_segment)(const sn_segments *segments, const sn_point_lanes *points, float *nearest) {
    sn_lanes least = sn_lanes_all(FLT_MAX), index = sn_lanes_all(0);
    for (size_t i = 0; i < segments->count; i++) {
        sn_lanes distance = squared_distance(&segments->items[i], points);
        index = sn_lanes_select(sn_lanes_less(distance, least), sn_lanes_all((float)(int)i), index);
        least = sn_lanes_min(distance, least);
    }
    sn_lanes_store(nearest, index);
}

static inline sn_lanes is_allowed(const sn_segment *segment, sn_lanes parts) {
    return sn_lanes_less(sn_lanes_all(1), sn_lanes_and(parts, sn_lanes_all(mask_as_float(segment->part_bit))));
}

/* No point's last candidate is farther than the farthest of any SN_CANDIDATES segments that it may use. */
static inline sn_lanes farthest_of(const sn_segments *segments, const sn_point_lanes *points, sn_lanes parts,
                                   sn_nearest_lanes hints) {
    sn_lanes farthest = sn_lanes_all(0);
    for (size_t i = 0; i < SN_CANDIDATES; i++) {
        if (hints[i][SN_LANES - 1] < 0)
            return sn_lanes_all(FLT_MAX);
        const sn_segment *segment = &segments->items[(int)hints[i][SN_LANES - 1]];
        farthest = sn_lanes_max(farthest, sn_lanes_select(is_allowed(segment, parts), squared_distance(segment, points),
                                                          sn_lanes_all(FLT_MAX)));
    }
    return farthest;
}

void SN_KERNEL(sn_nearest_segments)(const sn_segments *segments, const sn_point_lanes *points,
                                    sn_nearest_lanes nearest) {
    float masks[SN_LANES];
    for (size_t lane = 0; lane < SN_LANES; lane++)
        masks[lane] = mask_as_float(points->parts[lane]);
    sn_lanes parts = sn_lanes_load(masks), bound = farthest_of(segments, points, parts, nearest);
    sn_lanes distances[SN_CANDIDATES], indices[SN_CANDIDATES];
    for (size_t rank = 0; rank < SN_CANDIDATES; rank++) {
        distances[rank] = sn_lanes_all(FLT_MAX);
        indices[rank] = sn_lanes_all(-1);
    }
    for (size_t i = 0; i < segments->count; i++) {
        sn_lanes distance = squared_distance(&segments->items[i], points), index = sn_lanes_all((float)(int)i);
        if (!sn_lanes_bits(sn_lanes_at_most(distance, bound)))
            continue;
        distance = sn_lanes_select(is_allowed(&segments->items[i], parts), distance, sn_lanes_all(FLT_MAX));
        for (size_t rank = 0; rank < SN_CANDIDATES; rank++) {
            sn_lanes swap = sn_lanes_and(sn_lanes_less(distance, distances[rank]), sn_lanes_xor(index, indices[rank]));
            sn_lanes farther = sn_lanes_max(distance, distances[rank]);
            distances[rank] = sn_lanes_min(distance, distances[rank]);
            distance = farther;
            indices[rank] = sn_lanes_xor(indices[rank], swap);
            index = sn_lanes_xor(index, swap);
        }
    }
    for (size_t rank = 0; rank < SN_CANDIDATES; rank++)
        sn_lanes_store(nearest[rank], indices[rank]);
}
