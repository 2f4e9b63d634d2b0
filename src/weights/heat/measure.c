/* Turns the surface outward, away from its bones, and measures its loose pieces. */
#include "base/parallel.h"
#include "geometry/winding.h"
#include "weights/heat/heat.h"

enum { BLOCK = 4096 };

typedef struct voting {
    const sn_heat *heat;
    float *votes; /* for each triangle, its area times the cosine between its normal and the way out */
    float *areas;
} voting;

static void cast_votes(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const voting *job = data;
    const sn_heat *heat = job->heat;
    for (size_t first = begin; first < end; first += SN_LANES) {
        sn_point_lanes points;
        float nearest[SN_LANES];
        for (size_t lane = 0; lane < SN_LANES; lane++)
            sn_set_point_lane(&points, lane, sn_face_middle(heat->surface, sn_min_size(first + lane, end - 1)), 0);
        SN_PICK_KERNEL(heat->scratch->context->options.simd, sn_nearest_segment)(&heat->segments, &points, nearest);
        for (size_t lane = 0; lane < SN_LANES && first + lane < end; lane++) {
            sinew_vec3 middle = {points.x[lane], points.y[lane], points.z[lane]};
            sinew_vec3 outward = sn_unit(sn_segment_offset(&heat->segments.items[(int)nearest[lane]], middle));
            sinew_vec3 normal = sn_scale(sn_face_normal(heat->surface, first + lane), 0.5f);
            job->votes[first + lane] = sn_dot(normal, outward);
            job->areas[first + lane] = sn_length(normal);
        }
    }
}

static void list_members(sn_heat *heat) {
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
    }
}

sinew_status sn_measure_pieces(sn_heat *heat) {
    const sinew_surface *surface = heat->surface;
    voting job = {heat, SN_NEW_UNCLEARED(heat->scratch, float, surface->triangle_count),
                  SN_NEW_UNCLEARED(heat->scratch, float, surface->triangle_count)};
    SN_TRY(sn_arena_status(heat->scratch));
    SN_TRY(sn_parallel_for(heat->scratch->context, surface->triangle_count, BLOCK, cast_votes, &job));
    SN_TRY(sn_find_outward_signs(heat->scratch->context, surface, job.votes, heat->signs));
    list_members(heat);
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
