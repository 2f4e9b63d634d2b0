/* Walks the tree with one query against eight boxes or triangles at a time. Rays meet triangles as in Möller and
   Trumbore, "Fast, minimum storage ray/triangle intersection", 1997. */
#include <float.h>

#include "base/lanes.h"
#include "base/maths.h"
#include "geometry/bvh_layout.h"

/* A path has at most 30 cuts by cell and 27 by count, and each leaves up to seven siblings waiting. */
enum { STACK_SIZE = 64 * SN_LANES };

/* Triangles overlap by this share, so that no ray slips between two. */
#define EDGE_MARGIN 1e-5f

typedef struct points {
    sn_lanes x, y, z;
} points;

typedef struct waiting {
    uint32_t child;
    float distance;
} waiting;

static inline points repeated(sinew_vec3 a) {
    return (points){sn_lanes_all(a.x), sn_lanes_all(a.y), sn_lanes_all(a.z)};
}

static inline points load(const float rows[3][SN_LANES]) {
    return (points){sn_lanes_load(rows[0]), sn_lanes_load(rows[1]), sn_lanes_load(rows[2])};
}

/* Which is 0 for the triangles' corners, and 1 or 2 for their edges. */
static inline points load_leaf(const sn_bvh *bvh, uint32_t leaf, size_t which) {
    size_t count = bvh->leaf_starts[leaf + 1] - bvh->leaf_starts[leaf];
    const float *rows = bvh->leaves + SN_LEAF_ROWS * (size_t)bvh->leaf_starts[leaf] + 3 * which * count;
    return (points){sn_lanes_load(rows), sn_lanes_load(rows + count), sn_lanes_load(rows + 2 * count)};
}

static inline points minus(points a, points b) {
    return (points){sn_lanes_sub(a.x, b.x), sn_lanes_sub(a.y, b.y), sn_lanes_sub(a.z, b.z)};
}

static inline sn_lanes dot(points a, points b) {
    return sn_lanes_mul_add(a.x, b.x, sn_lanes_mul_add(a.y, b.y, sn_lanes_mul(a.z, b.z)));
}

static inline points cross(points a, points b) {
    return (points){sn_lanes_sub(sn_lanes_mul(a.y, b.z), sn_lanes_mul(a.z, b.y)),
                    sn_lanes_sub(sn_lanes_mul(a.z, b.x), sn_lanes_mul(a.x, b.z)),
                    sn_lanes_sub(sn_lanes_mul(a.x, b.y), sn_lanes_mul(a.y, b.x))};
}

/* Pushes the chosen children, the nearest on top. */
static inline waiting *push(waiting *top, const sn_bvh_node *node, unsigned chosen, sn_lanes distances) {
    float values[SN_LANES];
    sn_lanes_store(values, distances);
    for (const waiting *bottom = top; chosen; chosen &= chosen - 1) {
        int lane = __builtin_ctz(chosen);
        waiting *to = top++;
        for (; to > bottom && to[-1].distance < values[lane]; to--)
            *to = to[-1];
        *to = (waiting){node->children[lane], values[lane]};
    }
    return top;
}

/* The lane of the nearest chosen triangle that the filter takes, or -1. It shortens `reach` to it. */
static inline int take_nearest(const sn_bvh *bvh, const sn_bvh_query *query, uint32_t leaf, unsigned chosen,
                               sn_lanes distances, float *reach, sn_bvh_hit *hit) {
    float values[SN_LANES];
    sn_lanes_store(values, distances);
    const uint32_t *triangles = bvh->triangles + bvh->leaf_starts[leaf];
    int taken = -1;
    for (chosen &= (1u << (bvh->leaf_starts[leaf + 1] - bvh->leaf_starts[leaf])) - 1; chosen; chosen &= chosen - 1) {
        int lane = __builtin_ctz(chosen);
        if (values[lane] <= *reach && (!query->filter || query->filter(query->user, triangles[lane]))) {
            *reach = values[lane];
            hit->triangle = triangles[lane];
            taken = lane;
        }
    }
    return taken;
}

static inline float lane_of(sn_lanes lanes, int lane) {
    float values[SN_LANES];
    sn_lanes_store(values, lanes);
    return values[lane];
}

static inline bool trace_leaf(const sn_bvh *bvh, const sn_bvh_query *query, uint32_t index, float *reach,
                              sn_bvh_hit *hit) {
    points first = load_leaf(bvh, index, 1), second = load_leaf(bvh, index, 2), direction = repeated(query->direction);
    points offset = minus(repeated(query->origin), load_leaf(bvh, index, 0));
    points across = cross(direction, second), upright = cross(offset, first);
    sn_lanes scale = sn_lanes_div(sn_lanes_all(1), dot(first, across));
    sn_lanes u = sn_lanes_mul(dot(offset, across), scale), v = sn_lanes_mul(dot(direction, upright), scale);
    sn_lanes distance = sn_lanes_mul(dot(second, upright), scale), least = sn_lanes_all(-EDGE_MARGIN);
    sn_lanes within = sn_lanes_and(sn_lanes_and(sn_lanes_at_most(least, u), sn_lanes_at_most(least, v)),
                                   sn_lanes_at_most(sn_lanes_add(u, v), sn_lanes_all(1 + EDGE_MARGIN)));
    unsigned met = sn_lanes_bits(sn_lanes_and(within, sn_lanes_at_most(sn_lanes_all(0), distance)));
    int lane = met ? take_nearest(bvh, query, index, met, distance, reach, hit) : -1;
    if (lane < 0)
        return false;
    hit->distance = *reach;
    hit->u = sn_clamp(lane_of(u, lane), 0, 1);
    hit->v = sn_clamp(lane_of(v, lane), 0, 1 - hit->u);
    return true;
}

static inline float reciprocal(float value) { return 1 / copysignf(sn_max(fabsf(value), 1e-20f), value); }

static inline sn_lanes wall_distance(const float *walls, sn_lanes origin, sn_lanes inverse) {
    return sn_lanes_mul(sn_lanes_sub(sn_lanes_load(walls), origin), inverse);
}

bool SN_KERNEL(sn_bvh_trace)(const sn_bvh *bvh, const sn_bvh_query *query, sn_bvh_hit *hit) {
    if (!sn_finite(query->origin) || !sn_finite(query->direction))
        return false;
    sinew_vec3 steps = {reciprocal(query->direction.x), reciprocal(query->direction.y), reciprocal(query->direction.z)};
    const int x = steps.x < 0, y = steps.y < 0, z = steps.z < 0; /* which wall of a box comes first */
    points origin = repeated(query->origin), inverse = repeated(steps);
    float reach = sn_min(query->reach, FLT_MAX);
    bool found = false;
    waiting stack[STACK_SIZE], *top = stack;
    for (uint32_t child = 0;; child = top->child) {
        while (!(child & SN_BVH_LEAF)) {
            const sn_bvh_node *node = &bvh->nodes[child];
            sn_lanes in =
                sn_lanes_max(sn_lanes_max(wall_distance(node->bounds[x][0], origin.x, inverse.x),
                                          wall_distance(node->bounds[y][1], origin.y, inverse.y)),
                             sn_lanes_max(wall_distance(node->bounds[z][2], origin.z, inverse.z), sn_lanes_all(0)));
            sn_lanes out = sn_lanes_min(
                sn_lanes_min(wall_distance(node->bounds[1 - x][0], origin.x, inverse.x),
                             wall_distance(node->bounds[1 - y][1], origin.y, inverse.y)),
                sn_lanes_min(wall_distance(node->bounds[1 - z][2], origin.z, inverse.z), sn_lanes_all(reach)));
            unsigned entered = sn_lanes_bits(sn_lanes_at_most(in, out));
            if (!entered)
                break;
            if (entered & (entered - 1)) {
                top = push(top, node, entered, in) - 1;
                child = top->child;
            } else {
                child = node->children[__builtin_ctz(entered)];
            }
        }
        if (child & SN_BVH_LEAF)
            found |= trace_leaf(bvh, query, child & ~SN_BVH_LEAF, &reach, hit);
        do {
            if (top == stack)
                return found;
        } while ((--top)->distance > reach);
    }
}

static inline sn_lanes squared_edge_distance(points offset, points edge) {
    sn_lanes along = sn_lanes_div(dot(offset, edge), sn_lanes_max(dot(edge, edge), sn_lanes_all(1e-36f)));
    along = sn_lanes_min(sn_lanes_max(along, sn_lanes_all(0)), sn_lanes_all(1));
    points rest =
        minus(offset, (points){sn_lanes_mul(edge.x, along), sn_lanes_mul(edge.y, along), sn_lanes_mul(edge.z, along)});
    return dot(rest, rest);
}

static inline sn_lanes squared_leaf_distance(const sn_bvh *bvh, uint32_t index, points point) {
    points first = load_leaf(bvh, index, 1), second = load_leaf(bvh, index, 2),
           offset = minus(point, load_leaf(bvh, index, 0));
    sn_lanes to_edge =
        sn_lanes_min(sn_lanes_min(squared_edge_distance(offset, first), squared_edge_distance(offset, second)),
                     squared_edge_distance(minus(offset, first), minus(second, first)));
    points normal = cross(first, second);
    sn_lanes square = dot(normal, normal), height = dot(offset, normal), zero = sn_lanes_all(0);
    sn_lanes u = dot(cross(offset, second), normal), v = dot(cross(first, offset), normal);
    sn_lanes above = sn_lanes_and(sn_lanes_and(sn_lanes_less(zero, u), sn_lanes_less(zero, v)),
                                  sn_lanes_less(sn_lanes_add(u, v), square));
    return sn_lanes_select(above, sn_lanes_mul(sn_lanes_div(height, square), height), to_edge);
}

static inline sn_lanes squared_box_distance(const sn_bvh_node *node, points point) {
    points below = minus(load(node->bounds[0]), point), above = minus(point, load(node->bounds[1]));
    sn_lanes zero = sn_lanes_all(0);
    points gap = {sn_lanes_max(sn_lanes_max(below.x, above.x), zero),
                  sn_lanes_max(sn_lanes_max(below.y, above.y), zero),
                  sn_lanes_max(sn_lanes_max(below.z, above.z), zero)};
    return dot(gap, gap);
}

static inline unsigned without_refused_groups(const sn_bvh_node *node, const sn_bvh_query *query, unsigned chosen) {
    for (unsigned left = chosen; left; left &= left - 1) {
        int lane = __builtin_ctz(left);
        if (node->samples[lane] != SN_BVH_MIXED && !query->filter(query->user, node->samples[lane]))
            chosen &= ~(1u << lane);
    }
    return chosen;
}

bool SN_KERNEL(sn_bvh_approach)(const sn_bvh *bvh, const sn_bvh_query *query, sn_bvh_hit *hit) {
    if (!sn_finite(query->origin))
        return false;
    points point = repeated(query->origin);
    float squared_reach = sn_min(query->reach * query->reach, FLT_MAX);
    bool found = false;
    waiting stack[STACK_SIZE], *top = stack;
    *top++ = (waiting){0, 0};
    while (top > stack) {
        waiting next = *--top;
        if (next.distance > squared_reach)
            continue;
        uint32_t index = next.child & ~SN_BVH_LEAF;
        bool is_leaf = next.child & SN_BVH_LEAF;
        sn_lanes distances =
            is_leaf ? squared_leaf_distance(bvh, index, point) : squared_box_distance(&bvh->nodes[index], point);
        unsigned near = sn_lanes_bits(sn_lanes_at_most(distances, sn_lanes_all(squared_reach)));
        if (is_leaf) {
            found |= near && take_nearest(bvh, query, index, near, distances, &squared_reach, hit) >= 0;
            continue;
        }
        if (query->by_group && query->filter)
            near = without_refused_groups(&bvh->nodes[index], query, near);
        top = push(top, &bvh->nodes[index], near, distances);
    }
    return found;
}
