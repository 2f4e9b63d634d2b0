/* Turns the surface outward, away from its bones, and measures its loose pieces. */
#include "base/parallel.h"
#include "geometry/winding.h"
#include "weights/heat/heat.h"

enum { BLOCK = 4096 };

#define SAME_PLACE 0.005f

typedef struct voting {
    const sn_heat *heat;
    float *votes; /* for each triangle, its area times the cosine between its normal and the way out */
    float *areas;
} voting;

static void vote(const voting *job, size_t triangle, const sn_segment *segment) {
    const sinew_surface *surface = job->heat->surface;
    sinew_vec3 offset = sn_segment_offset(segment, sn_face_middle(surface, triangle));
    float distance = sn_max(sn_length(offset), 1e-12f);
    /* A hand that hangs beside a skirt says little of which side is out. */
    sinew_vec3 outward = sn_scale(offset, (sn_is_beyond_sleeve(segment, distance) ? 0.1f : 1) / distance);
    sinew_vec3 normal = sn_scale(sn_face_normal(surface, triangle), 0.5f);
    job->votes[triangle] = sn_dot(normal, outward);
    job->areas[triangle] = sn_length(normal);
}

/* Each lane finds the nearest segment for a run of triangles that lie close together. */
static void cast_votes(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const voting *job = data;
    const sn_heat *heat = job->heat;
    for (size_t next = begin; next < end;) {
        sn_point_lanes points;
        size_t starts[SN_LANES + 1] = {next};
        for (size_t lane = 0; lane < SN_LANES; lane++) {
            sinew_vec3 middle = sn_face_middle(heat->surface, sn_min_size(next, end - 1));
            sn_set_lane(points.at, lane, middle);
            for (next += next < end; next < end; next++)
                if (sn_distance_squared(heat->surface->positions[heat->surface->indices[3 * next]], middle) >
                    SAME_PLACE * SAME_PLACE)
                    break;
            starts[lane + 1] = next;
        }
        float nearest[SN_LANES];
        SN_PICK_KERNEL(heat->scratch->context->options.simd, sn_nearest_segment)(&heat->segments, &points, nearest);
        for (size_t lane = 0; lane < SN_LANES; lane++)
            for (size_t triangle = starts[lane]; triangle < starts[lane + 1]; triangle++)
                vote(job, triangle, &heat->segments.items[(int)nearest[lane]]);
    }
}

void sn_list_members(sn_heat *heat) {
    const sinew_surface *surface = heat->surface;
    for (size_t vertex = 0; vertex < surface->vertex_count; vertex++)
        heat->pieces[surface->piece_of[vertex]].count++;
    for (uint32_t index = 0, first = 0; index < surface->piece_count; index++) {
        sn_piece *piece = &heat->pieces[index];
        piece->first = first;
        first += piece->count;
        piece->count = 0;
        piece->low = sn_vec3(INFINITY, INFINITY, INFINITY);
        piece->high = sn_scale(piece->low, -1);
    }
    for (uint32_t vertex = 0; vertex < surface->vertex_count; vertex++) {
        sn_piece *piece = &heat->pieces[surface->piece_of[vertex]];
        heat->members[piece->first + piece->count++] = vertex;
        piece->low = sn_lower(piece->low, surface->positions[vertex]);
        piece->high = sn_upper(piece->high, surface->positions[vertex]);
        uint32_t first = surface->neighbour_starts[vertex], count = surface->neighbour_starts[vertex + 1] - first;
        bool is_on_rim = count > surface->fan_starts[vertex + 1] - surface->fan_starts[vertex];
        for (uint32_t i = 0; is_on_rim && i < count; i++)
            piece->rim += sn_distance(surface->positions[vertex], surface->positions[surface->neighbours[first + i]]) /
                          (float)count;
    }
}

sinew_status sn_turn_outward(sn_heat *heat) {
    const sinew_surface *surface = heat->surface;
    voting job = {heat, SN_NEW_UNCLEARED(heat->scratch, float, surface->triangle_count),
                  SN_NEW_UNCLEARED(heat->scratch, float, surface->triangle_count)};
    SN_TRY(sn_arena_status(heat->scratch));
    SN_TRY(sn_parallel_for(heat->scratch->context, surface->triangle_count, BLOCK, cast_votes, &job));
    SN_TRY(sn_find_outward_signs(heat->scratch->context, surface, job.votes, heat->signs));
    for (size_t triangle = 0; triangle < surface->triangle_count; triangle++) {
        sn_piece *piece = &heat->pieces[surface->piece_of[surface->indices[3 * triangle]]];
        piece->area += job.areas[triangle];
        piece->enclosure += (float)heat->signs[triangle] * job.votes[triangle];
    }
    for (size_t index = 0; index < surface->piece_count; index++)
        heat->pieces[index].enclosure /= sn_max(heat->pieces[index].area, 1e-20f);
    sn_arena_release(heat->scratch, job.votes);
    sn_arena_release(heat->scratch, job.areas);
    return SINEW_OK;
}
