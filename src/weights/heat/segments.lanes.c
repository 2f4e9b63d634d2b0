#include <float.h>
#include <string.h>

#include "base/lanes.h"
#include "weights/heat/segments.h"

/* Part masks are tested as the fraction bits of floats from 1 to 2. */
#define BITS_OF_ONE 0x3F800000u
#define FRACTION_BITS 0x007FFFFFu

/* A segment is cheaper by this share beside its middle than at its ends. */
#define MIDDLE_DISCOUNT 0.1f
#define MOST_OVERREACH 2

/* Where points lie from a segment. */
typedef struct bearing {
    sn_lanes place; /* along it, unclamped */
    sn_lanes x, y, z, squared;
} bearing;

static inline float mask_as_float(uint32_t mask) {
    float value;
    mask = (mask & FRACTION_BITS) | BITS_OF_ONE;
    memcpy(&value, &mask, sizeof value);
    return value;
}

static inline sn_lanes times(sn_lanes a, float b) { return sn_lanes_mul(a, sn_lanes_all(b)); }

static inline sn_lanes clamped(sn_lanes a, float high) {
    return sn_lanes_min(sn_lanes_max(a, sn_lanes_all(0)), sn_lanes_all(high));
}

static inline bearing bearing_from(const sn_segment *segment, const sn_point_lanes *points) {
    sn_lanes x = sn_lanes_sub(sn_lanes_load(points->at[0]), sn_lanes_all(segment->start.x));
    sn_lanes y = sn_lanes_sub(sn_lanes_load(points->at[1]), sn_lanes_all(segment->start.y));
    sn_lanes z = sn_lanes_sub(sn_lanes_load(points->at[2]), sn_lanes_all(segment->start.z));
    sn_lanes place = sn_lanes_add(times(x, segment->gradient.x),
                                  sn_lanes_add(times(y, segment->gradient.y), times(z, segment->gradient.z)));
    sn_lanes along = clamped(place, 1);
    x = sn_lanes_sub(x, times(along, segment->span.x));
    y = sn_lanes_sub(y, times(along, segment->span.y));
    z = sn_lanes_sub(z, times(along, segment->span.z));
    return (bearing){place, x, y, z, sn_lanes_mul_add(x, x, sn_lanes_mul_add(y, y, sn_lanes_mul(z, z)))};
}

void SN_KERNEL(sn_nearest_segment)(const sn_segments *segments, const sn_point_lanes *points, float *nearest) {
    sn_lanes least = sn_lanes_all(FLT_MAX), index = sn_lanes_all(0);
    for (size_t i = 0; i < segments->count; i++) {
        sn_lanes distance = bearing_from(&segments->items[i], points).squared;
        index = sn_lanes_select(sn_lanes_less(distance, least), sn_lanes_all((float)(int)i), index);
        least = sn_lanes_min(distance, least);
    }
    sn_lanes_store(nearest, index);
}

static inline sn_lanes cost_of(const sn_segment *segment, const sn_point_lanes *points, const bearing *from,
                               sn_lanes parts) {
    const sn_lanes one = sn_lanes_all(1), zero = sn_lanes_all(0);
    sn_lanes distance = sn_lanes_max(sn_lanes_sqrt(from->squared), sn_lanes_all(SN_NEAREST_BONE));
    sn_lanes inverse = sn_lanes_div(one, distance), along = clamped(from->place, 1);
    sn_lanes outward = sn_lanes_mul_add(from->x, sn_lanes_load(points->normal[0]),
                                        sn_lanes_mul_add(from->y, sn_lanes_load(points->normal[1]),
                                                         sn_lanes_mul(from->z, sn_lanes_load(points->normal[2]))));
    sn_lanes facing = sn_lanes_max(times(sn_lanes_mul_add(outward, inverse, one), 0.5f), sn_lanes_all(SN_LEAST_FACING));
    sn_lanes excess = sn_lanes_sub(from->place, along);
    sn_lanes off_ends = sn_lanes_sub(times(sn_lanes_max(excess, zero), segment->beyond * segment->length),
                                     times(sn_lanes_min(excess, zero), segment->behind * segment->length));
    sn_lanes too_far = clamped(sn_lanes_sub(times(distance, 1 / segment->girth), one), MOST_OVERREACH);
    sn_lanes factor = sn_lanes_add(sn_lanes_mul_add(off_ends, inverse, one), times(too_far, segment->overreach));
    factor = sn_lanes_sub(factor, times(sn_lanes_mul(along, sn_lanes_sub(one, along)), 4 * MIDDLE_DISCOUNT));
    sn_lanes cost =
        sn_lanes_div(sn_lanes_mul(times(distance, segment->bias), factor), sn_lanes_mul(facing, sn_lanes_sqrt(facing)));
    sn_lanes is_allowed = sn_lanes_less(one, sn_lanes_and(parts, sn_lanes_all(mask_as_float(segment->part_bit))));
    return sn_lanes_select(is_allowed, cost, sn_lanes_all(FLT_MAX));
}

void SN_KERNEL(sn_cheapest_segments)(const sn_segments *segments, const sn_point_lanes *points, size_t hint,
                                     sn_candidate_lanes *found) {
    float masks[SN_LANES];
    for (size_t lane = 0; lane < SN_LANES; lane++)
        masks[lane] = mask_as_float(points->parts[lane]);
    sn_lanes parts = sn_lanes_load(masks), costs[SN_CANDIDATES], indices[SN_CANDIDATES];
    for (size_t rank = 0; rank < SN_CANDIDATES; rank++) {
        costs[rank] = sn_lanes_all(FLT_MAX);
        indices[rank] = sn_lanes_all(-1);
    }
    bearing from = bearing_from(&segments->items[hint], points);
    sn_lanes nearest = from.squared;
    sn_lanes bound = times(cost_of(&segments->items[hint], points, &from, parts), SN_HOPELESS_RATIO);
    for (size_t i = 0; i < segments->count; i++) {
        const sn_segment *segment = &segments->items[i];
        from = bearing_from(segment, points);
        nearest = sn_lanes_min(nearest, from.squared);
        sn_lanes least_squared = times(from.squared, sn_square(segment->bias * (1 - MIDDLE_DISCOUNT)));
        if (!sn_lanes_bits(sn_lanes_at_most(least_squared, sn_lanes_mul(bound, bound))))
            continue;
        sn_lanes cost = cost_of(segment, points, &from, parts), index = sn_lanes_all((float)(int)i);
        if (!sn_lanes_bits(sn_lanes_at_most(cost, bound)))
            continue;
        for (size_t rank = 0; rank < SN_CANDIDATES; rank++) {
            sn_lanes swap = sn_lanes_and(sn_lanes_less(cost, costs[rank]), sn_lanes_xor(index, indices[rank]));
            sn_lanes dearer = sn_lanes_max(cost, costs[rank]);
            costs[rank] = sn_lanes_min(cost, costs[rank]);
            cost = dearer;
            indices[rank] = sn_lanes_xor(indices[rank], swap);
            index = sn_lanes_xor(index, swap);
        }
        bound = sn_lanes_min(bound, sn_lanes_min(times(costs[0], SN_HOPELESS_RATIO), costs[SN_CANDIDATES - 1]));
    }
    for (size_t rank = 0; rank < SN_CANDIDATES; rank++) {
        sn_lanes_store(found->indices[rank], indices[rank]);
        sn_lanes_store(found->costs[rank], costs[rank]);
    }
    sn_lanes_store(found->depths, sn_lanes_max(sn_lanes_sqrt(nearest), sn_lanes_all(SN_NEAREST_BONE)));
}
