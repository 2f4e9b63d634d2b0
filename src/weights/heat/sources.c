/* How much heat each bone gives each vertex. Baran and Popović give it all to the nearest visible bone; here near
   rivals share it, and a bone that is hidden, or that the surface does not face away from, only counts for less. */
#include "base/parallel.h"
#include "geometry/winding.h"
#include "weights/heat/heat.h"

enum { BLOCK = 512 };

#define NEAREST 1e-3f
#define LEAST_FACING 0.02f
#define RAY_START 1e-4f
#define LEAST_AREA 1e-9f
/* A rival shares in the heat until its cost is the twelfth root of 100 times the least. */
#define RIVAL_RATIO 1.4678f
#define RIVAL_FLOOR 0.01f

typedef enum obstacle { CLEAR, OTHER_PIECE, OWN_PIECE } obstacle;

typedef struct candidate {
    float cost, strength;
    sinew_vec3 direction; /* to the bone */
    float distance;
    uint16_t bone;
} candidate;

typedef struct sight {
    const sn_heat *heat;
    const sn_piece *piece;
    uint32_t vertex;
    sinew_vec3 direction;
    obstacle worst;
} sight;

typedef struct warming {
    const sn_heat *heat;
    const uint32_t *vertices;
} warming;

/* Only faces that the ray enters count: one that it leaves is the inside of a garment or a mouth. */
static bool is_own_wall(void *user, uint32_t triangle) {
    sight *look = user;
    const sinew_surface *surface = look->heat->surface;
    const uint32_t *corners = surface->indices + 3 * (size_t)triangle;
    const sn_piece *piece = sn_piece_of_triangle(look->heat, triangle);
    if (corners[0] == look->vertex || corners[1] == look->vertex || corners[2] == look->vertex ||
        sn_is_follower(piece) ||
        (float)look->heat->signs[triangle] * sn_dot(sn_face_normal(surface, triangle), look->direction) >= 0)
        return false;
    look->worst = piece == look->piece ? OWN_PIECE : look->worst == CLEAR ? OTHER_PIECE : look->worst;
    return piece == look->piece;
}

static void look_at(const sn_heat *heat, uint32_t vertex, candidate *bone) {
    const sinew_surface *surface = heat->surface;
    sight look = {heat, &heat->pieces[surface->piece_of[vertex]], vertex, bone->direction, CLEAR};
    sn_bvh_hit hit;
    sn_bvh_ray(surface->bvh, sn_add_scaled(surface->positions[vertex], bone->direction, RAY_START), bone->direction,
               bone->distance - RAY_START, is_own_wall, &look, &hit);
    bone->cost *= look.worst == OWN_PIECE ? 3.0f : look.worst == OTHER_PIECE ? 2.0f : 1;
    bone->strength *= look.worst == OWN_PIECE ? 0.05f : look.worst == OTHER_PIECE ? 0.3f : 1;
}

static candidate appraise(const sn_segment *segment, sinew_vec3 point, sinew_vec3 normal) {
    float place = sn_segment_place(segment, point), along = sn_clamp(place, 0, 1);
    sinew_vec3 offset = sn_sub(sn_add_scaled(segment->start, segment->span, along), point);
    float distance = sn_length(offset), inverse = 1 / sn_max(distance, 1e-12f);
    sinew_vec3 direction = sn_scale(offset, inverse);
    inverse = sn_min(inverse, 1 / NEAREST);
    float facing = sn_max(0.5f - 0.5f * sn_dot(normal, direction), LEAST_FACING);
    float overshoot = sn_max(place - 1, 0) * segment->length * inverse;
    float cost = sn_max(distance, NEAREST) / (facing * sqrtf(facing)) * (1 + 0.1f * overshoot) *
                 (1 - 0.4f * along * (1 - along)) * (segment->is_side ? 1.5f : 1);
    return (candidate){cost, 4.0f * sn_square(facing * inverse), direction, distance, segment->bone};
}

/* Looks at the cheapest first, until the rest cannot compete. Returns how many it looked at, now at the front. */
static int look_at_cheapest(const sn_heat *heat, uint32_t vertex, candidate *candidates, int count, float *least) {
    *least = INFINITY;
    for (int seen = 0; seen < count; seen++) {
        int next = seen;
        for (int i = seen + 1; i < count; i++)
            next = candidates[i].cost < candidates[next].cost ? i : next;
        if (candidates[next].cost >= *least * RIVAL_RATIO)
            return seen;
        candidate chosen = candidates[next];
        candidates[next] = candidates[seen];
        look_at(heat, vertex, &chosen);
        candidates[seen] = chosen;
        *least = sn_min(*least, chosen.cost);
    }
    return count;
}

static void warm_vertex(const sn_heat *heat, uint32_t vertex, sn_nearest_lanes nearest, size_t lane) {
    float area;
    sinew_vec3 normal = sn_vertex_normal(heat->surface, heat->signs, vertex, &area);
    candidate candidates[SN_CANDIDATES] = {0};
    int count = 0;
    for (; count < SN_CANDIDATES && nearest[count][lane] >= 0; count++)
        candidates[count] =
            appraise(&heat->segments.items[(int)nearest[count][lane]], heat->surface->positions[vertex], normal);
    heat->areas[vertex] = area = sn_max(area, LEAST_AREA);
    heat->depths[vertex] = sn_max(candidates[0].distance, NEAREST);

    float least, sum = 0;
    count = look_at_cheapest(heat, vertex, candidates, count, &least);
    sn_row row;
    row.count = 0;
    for (int i = 0; i < count; i++) {
        float ratio = least / candidates[i].cost;
        float share = sn_max(sn_square(sn_square(ratio * ratio * ratio)) - RIVAL_FLOOR, 0);
        sum += share;
        sn_row_add(&row, candidates[i].bone, share * candidates[i].strength);
    }
    size_t first = (size_t)vertex * SN_NETWORK_SLOTS;
    for (int i = 0; i < SN_NETWORK_SLOTS; i++) {
        heat->table->bones[first + (size_t)i] = i < row.count ? row.bones[i] : 0;
        heat->table->shares[first + (size_t)i] = i < row.count ? row.shares[i] * (area / sum) : 0;
    }
}

static void warm_block(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const warming *job = data;
    const sn_heat *heat = job->heat;
    sn_nearest_lanes nearest = {{[SN_LANES - 1] = -1}};
    for (size_t first = begin; first < end; first += SN_LANES) {
        uint32_t vertices[SN_LANES];
        sn_point_lanes points;
        for (size_t lane = 0; lane < SN_LANES; lane++) {
            size_t item = sn_min_size(first + lane, end - 1);
            uint32_t vertex = vertices[lane] = job->vertices ? job->vertices[item] : (uint32_t)item;
            sn_set_point_lane(&points, lane, heat->surface->positions[vertex],
                              heat->pieces[heat->surface->piece_of[vertex]].parts);
        }
        SN_PICK_KERNEL(heat->scratch->context->options.simd, sn_nearest_segments)(&heat->segments, &points, nearest);
        for (size_t lane = 0; lane < SN_LANES && first + lane < end; lane++)
            warm_vertex(heat, vertices[lane], nearest, lane);
    }
}

sinew_status sn_warm_vertices(sn_heat *heat, const uint32_t *vertices, size_t count) {
    return sn_parallel_for(heat->scratch->context, count, BLOCK, warm_block, &(warming){heat, vertices});
}
