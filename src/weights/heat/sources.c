/* How much heat each bone gives each vertex. Baran and Popović give it all to the nearest visible bone; here near
   rivals share it, and a bone that is hidden, or that the surface does not face away from, only counts for less. */
#include "base/parallel.h"
#include "geometry/winding.h"
#include "weights/heat/heat.h"

enum { BLOCK = 1024, SIGHTINGS = 64 };

#define RAY_START 1e-4f
/* Vertices this close, for their distance from a bone, and facing this alike have the same view of it. */
#define SAME_VIEW 0.1f
#define SAME_FACING 0.95f
#define FARTHEST_SAME_VIEW 0.005f
#define LEAST_AREA 1e-9f
/* A rival shares in the heat until its cost is the twelfth root of 100 times the least. */
#define RIVAL_RATIO 1.4678f
#define RIVAL_FLOOR 0.01f

/* What lies between a vertex and a bone, from the least to the most telling. */
typedef enum obstacle { CLEAR, OTHER_PIECE, OWN_LINING, OWN_PIECE, OUTSIDE } obstacle;

typedef struct sight {
    const sn_heat *heat;
    const sn_piece *piece;
    uint32_t vertex;
    sinew_vec3 direction;
    obstacle worst;
} sight;

/* What each does to a segment's cost, and to its heat. */
static const struct {
    float cost, heat;
} hiding[] = {[CLEAR] = {1, 1},
              [OTHER_PIECE] = {1.5f, 0.2f},
              [OWN_LINING] = {1.2f, 0.7f},
              [OWN_PIECE] = {3, 0.2f},
              [OUTSIDE] = {3, 0.001f}};

/* The last ray that was cast to a segment. On a dense mesh it serves the vertices around its own. */
typedef struct sighting {
    const sn_segment *segment;
    const sn_piece *piece;
    sinew_vec3 point, normal;
    obstacle worst;
} sighting;

typedef struct warming {
    const sn_heat *heat;
    const uint32_t *vertices;
    uint32_t parts;
} warming;

/* A face that the ray enters is a wall. One of its own piece that it leaves is the inside of a coat or a mouth. */
static bool is_own_wall(void *user, uint32_t triangle) {
    sight *look = user;
    const sinew_surface *surface = look->heat->surface;
    const uint32_t *corners = surface->indices + 3 * (size_t)triangle;
    const sn_piece *piece = sn_piece_of_triangle(look->heat, triangle);
    if (corners[0] == look->vertex || corners[1] == look->vertex || corners[2] == look->vertex || sn_is_follower(piece))
        return false;
    bool enters = (float)look->heat->signs[triangle] * sn_dot(sn_face_normal(surface, triangle), look->direction) < 0;
    obstacle met = piece == look->piece ? (enters ? OWN_PIECE : OWN_LINING) : enters ? OTHER_PIECE : CLEAR;
    look->worst = met > look->worst ? met : look->worst;
    return met == OWN_PIECE;
}

/* Raises the cost for what hides the segment, and returns the heat that it would give to a unit of area. */
static float look_at(const sn_heat *heat, uint32_t vertex, sinew_vec3 normal, const sn_segment *segment, sighting *last,
                     float *cost) {
    const sinew_surface *surface = heat->surface;
    sinew_vec3 point = surface->positions[vertex], offset = sn_segment_offset(segment, point);
    float distance = sn_max(sn_length(offset), SN_NEAREST_BONE), inverse = 1 / distance;
    sight look = {heat, &heat->pieces[surface->piece_of[vertex]], vertex, sn_scale(offset, -inverse), CLEAR};
    if (last->segment == segment && last->piece == look.piece && sn_dot(last->normal, normal) > SAME_FACING &&
        sn_distance_squared(last->point, point) < sn_square(sn_min(SAME_VIEW * distance, FARTHEST_SAME_VIEW))) {
        look.worst = last->worst;
    } else {
        sn_bvh_hit hit;
        sn_bvh_ray(surface->bvh, sn_add_scaled(point, look.direction, RAY_START), look.direction, distance - RAY_START,
                   is_own_wall, &look, &hit);
        *last = (sighting){segment, look.piece, point, normal, look.worst};
    }
    /* A coat's lining faces away from a hand that hangs beside it, but is farther off than any sleeve. */
    if (look.worst == OWN_LINING && sn_is_beyond_sleeve(segment, distance))
        look.worst = OUTSIDE;
    *cost *= hiding[look.worst].cost;
    float facing = sn_max(0.5f - 0.5f * sn_dot(normal, look.direction), SN_LEAST_FACING);
    /* A shirt sees its bones through the skin, and must blend no more widely than the skin does. */
    bool is_layer = look.worst == OTHER_PIECE && (look.piece->wrapped_parts & segment->part_bit);
    return SN_HEAT * segment->warmth * (is_layer ? 1 : hiding[look.worst].heat) * sn_square(facing * inverse);
}

/* On a coarse body one edge runs from the thigh to the chest, and its lower end moves the belly as much as the leg. */
static float share_of_belly(const sn_heat *heat, uint32_t vertex, const sn_segment *segment) {
    const sinew_surface *surface = heat->surface;
    const sinew_bone *bones = heat->skeleton->bones;
    int parent = bones[segment->bone].parent;
    if (!heat->segments.has_arms || segment->part_bit != SN_PART(UPPER_LEG) || segment->is_side || parent < 0 ||
        !bones[parent].deforms || bones[parent].part != SINEW_PART_PELVIS ||
        !(heat->pieces[surface->piece_of[vertex]].parts & SN_PART(PELVIS)))
        return 0;
    float highest = 0; /* over the hip, in lengths of the thigh */
    for (uint32_t at = surface->neighbour_starts[vertex]; at < surface->neighbour_starts[vertex + 1]; at++) {
        sinew_vec3 edge = sn_sub(surface->positions[surface->neighbours[at]], surface->positions[vertex]);
        float rise = -sn_dot(edge, segment->gradient);
        float below = sn_dot(sn_sub(surface->positions[vertex], segment->start), segment->gradient);
        if (below < 0.5f && rise * segment->length > 2 * segment->girth)
            highest = sn_max(highest, rise - sn_max(below, 0));
    }
    return 0.6f * sn_smoothstep(0.4f, 0.8f, highest);
}

static void warm_vertex(const sn_heat *heat, uint32_t vertex, sinew_vec3 normal, const sn_candidate_lanes *found,
                        size_t lane, sighting *sightings) {
    const sn_segment *segments[SN_CANDIDATES];
    float costs[SN_CANDIDATES], heats[SN_CANDIDATES], least = INFINITY, sum = 0;
    int count = 0;
    /* The cheapest first, until the rest cannot compete. */
    for (; count < SN_CANDIDATES && found->indices[count][lane] >= 0; count++) {
        costs[count] = found->costs[count][lane];
        if (costs[count] >= least * RIVAL_RATIO)
            break;
        int index = (int)found->indices[count][lane];
        segments[count] = &heat->segments.items[index];
        heats[count] = look_at(heat, vertex, normal, segments[count], &sightings[index % SIGHTINGS], &costs[count]);
        if (costs[count] < least) {
            least = costs[count];
            heat->owners[vertex] = segments[count]->bone;
        }
    }
    sn_row row;
    row.count = 0;
    for (int i = 0; i < count; i++) {
        float ratio = least / costs[i];
        float share = sn_max(sn_square(sn_square(ratio * ratio * ratio)) - RIVAL_FLOOR, 0);
        sum += share;
        float belly = share_of_belly(heat, vertex, segments[i]);
        sn_row_add(&row, segments[i]->bone, (1 - belly) * share * heats[i]);
        sn_row_add(&row, heat->skeleton->bones[segments[i]->bone].parent, belly * share * heats[i]);
    }
    size_t first = (size_t)vertex * SN_NETWORK_SLOTS;
    float scale = heat->areas[vertex] / sum;
    for (int i = 0; i < SN_NETWORK_SLOTS; i++) {
        heat->table->bones[first + (size_t)i] = i < row.count ? row.bones[i] : 0;
        heat->table->shares[first + (size_t)i] = i < row.count ? row.shares[i] * scale : 0;
    }
    heat->depths[vertex] = found->depths[lane];
}

static void warm_block(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const warming *job = data;
    const sn_heat *heat = job->heat;
    const sinew_surface *surface = heat->surface;
    sighting sightings[SIGHTINGS] = {0};
    for (size_t first = begin, hint = 0; first < end; first += SN_LANES) {
        uint32_t vertices[SN_LANES];
        sinew_vec3 normals[SN_LANES];
        sn_point_lanes points;
        for (size_t lane = 0; lane < SN_LANES; lane++) {
            size_t item = sn_min_size(first + lane, end - 1);
            uint32_t vertex = vertices[lane] = job->vertices ? job->vertices[item] : (uint32_t)item;
            float area;
            normals[lane] = sn_vertex_normal(surface, heat->signs, vertex, &area);
            heat->areas[vertex] = sn_max(area, LEAST_AREA);
            sn_set_lane(points.at, lane, surface->positions[vertex]);
            sn_set_lane(points.normal, lane, normals[lane]);
            points.parts[lane] = heat->pieces[surface->piece_of[vertex]].parts & job->parts;
        }
        sn_candidate_lanes found;
        SN_PICK_KERNEL(heat->scratch->context->options.simd, sn_cheapest_segments)
        (&heat->segments, &points, hint, &found);
        for (size_t lane = 0; lane < SN_LANES && first + lane < end; lane++)
            warm_vertex(heat, vertices[lane], normals[lane], &found, lane, sightings);
        hint = (size_t)sn_max(found.indices[0][SN_LANES - 1], 0);
    }
}

sinew_status sn_warm_vertices(sn_heat *heat, const uint32_t *vertices, size_t count, uint32_t parts) {
    return sn_parallel_for(heat->scratch->context, count, BLOCK, warm_block, &(warming){heat, vertices, parts});
}
