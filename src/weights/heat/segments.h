/* The line segments that give off heat, and the search for the nearest ones. All is in unit space. */
#ifndef SN_WEIGHTS_HEAT_SEGMENTS_H
#define SN_WEIGHTS_HEAT_SEGMENTS_H

#include "base/kernels.h"
#include "geometry/surface.h"
#include "skeleton/skeleton.h"

enum { SN_CANDIDATES = 8 };

typedef struct sn_segment {
    sinew_vec3 start, span;
    sinew_vec3 gradient; /* dot(point - start, gradient) runs from 0 to 1 along it */
    float length;
    uint32_t part_bit; /* 1 << its bone's part */
    uint16_t bone;
    bool is_side; /* it leads to a child that the bone does not point at */
} sn_segment;

typedef struct sn_segments {
    sn_segment *items;
    size_t count;
} sn_segments;

/* SN_LANES points, and the parts that each may take heat from. */
typedef struct sn_point_lanes {
    float x[SN_LANES], y[SN_LANES], z[SN_LANES];
    uint32_t parts[SN_LANES];
} sn_point_lanes;

static inline void sn_set_point_lane(sn_point_lanes *points, size_t lane, sinew_vec3 point, uint32_t parts) {
    points->x[lane] = point.x;
    points->y[lane] = point.y;
    points->z[lane] = point.z;
    points->parts[lane] = parts;
}

/* Segment indices, nearest first, for each lane. They are floats, which the lanes can move; -1 for none. */
typedef float sn_nearest_lanes[SN_CANDIDATES][SN_LANES];

/* Fails if no bone deforms. */
sinew_status sn_make_segments(sn_arena *arena, const sinew_surface *surface, const sinew_skeleton *skeleton,
                              sn_segments *segments);

/* Unclamped: below 0 before the start, and above 1 past the end. */
static inline float sn_segment_place(const sn_segment *segment, sinew_vec3 point) {
    return sn_dot(sn_sub(point, segment->start), segment->gradient);
}

/* From the segment's nearest point to `point`. */
static inline sinew_vec3 sn_segment_offset(const sn_segment *segment, sinew_vec3 point) {
    return sn_sub(point,
                  sn_add_scaled(segment->start, segment->span, sn_clamp(sn_segment_place(segment, point), 0, 1)));
}

SN_DECLARE_KERNEL(void, sn_nearest_segment,
                  (const sn_segments *segments, const sn_point_lanes *points, float *nearest));

/* `nearest` comes in as the answer for points close by, or as all -1, which only affects the time taken. */
SN_DECLARE_KERNEL(void, sn_nearest_segments,
                  (const sn_segments *segments, const sn_point_lanes *points, sn_nearest_lanes nearest));

#endif
