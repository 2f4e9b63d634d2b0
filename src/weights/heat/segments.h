/* The line segments that give off heat, and the search for those that a vertex takes it from. All is in unit space. */
#ifndef SN_WEIGHTS_HEAT_SEGMENTS_H
#define SN_WEIGHTS_HEAT_SEGMENTS_H

#include "base/kernels.h"
#include "geometry/surface.h"
#include "skeleton/skeleton.h"
#include "weights/parts.h"

enum { SN_CANDIDATES = 6 };

#define SN_NEAREST_BONE 1e-3f
#define SN_LEAST_FACING 0.02f
/* A segment that costs this many times the cheapest gets no heat, however the cheapest is hidden. */
#define SN_HOPELESS_RATIO 4.5f

typedef struct sn_segment {
    sinew_vec3 start, span;
    sinew_vec3 gradient; /* dot(point - start, gradient) runs from 0 to 1 along it */
    float length;
    float bias;           /* its cost for each unit of distance */
    float behind, beyond; /* the share that the cost grows by, straight before its start and past its end */
    float overreach;      /* likewise, for each `girth` of distance after the first */
    float girth;          /* how far the flesh around it reaches */
    float warmth;         /* more makes the blend to its neighbours narrower */
    uint32_t part_bit;
    uint16_t bone;
    bool is_side; /* it leads to a child that the bone does not point at */
} sn_segment;

typedef struct sn_segments {
    sn_segment *items;
    size_t count;
    bool has_arms; /* it is a person */
} sn_segments;

/* SN_LANES points, their outward normals, and the parts that each may take heat from. */
typedef struct sn_point_lanes {
    float at[3][SN_LANES], normal[3][SN_LANES];
    uint32_t parts[SN_LANES];
} sn_point_lanes;

static inline void sn_set_lane(float rows[3][SN_LANES], size_t lane, sinew_vec3 value) {
    rows[0][lane] = value.x;
    rows[1][lane] = value.y;
    rows[2][lane] = value.z;
}

/* For each lane, the cheapest first. Indices are floats, which the lanes can move; -1 for none. */
typedef struct sn_candidate_lanes {
    float indices[SN_CANDIDATES][SN_LANES], costs[SN_CANDIDATES][SN_LANES];
    float depths[SN_LANES]; /* the distance to the nearest segment */
} sn_candidate_lanes;

/* Fails if no bone deforms. */
sinew_status sn_make_segments(sn_arena *arena, const sinew_surface *surface, const sinew_skeleton *skeleton,
                              sn_segments *segments);

/* From the segment's nearest point to `point`. */
static inline sinew_vec3 sn_segment_offset(const sn_segment *segment, sinew_vec3 point) {
    float place = sn_dot(sn_sub(point, segment->start), segment->gradient);
    return sn_sub(point, sn_add_scaled(segment->start, segment->span, sn_clamp(place, 0, 1)));
}

static inline bool sn_is_beyond_sleeve(const sn_segment *segment, float distance) {
    return (segment->part_bit & SN_ARM_PARTS) && distance > 1.5f * segment->girth;
}

/* Reads only the points' places. */
SN_DECLARE_KERNEL(void, sn_nearest_segment,
                  (const sn_segments *segments, const sn_point_lanes *points, float *nearest));

/* `hint` is a segment that is likely to be cheap, which only affects the time taken. */
SN_DECLARE_KERNEL(void, sn_cheapest_segments,
                  (const sn_segments *segments, const sn_point_lanes *points, size_t hint, sn_candidate_lanes *found));

#endif
