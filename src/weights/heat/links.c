/* Joins pieces where they touch. One vertex stands for all of its piece's in a small cell, which keeps the links
   few on a dense mesh, and the factorisation sparse. */
#include "base/parallel.h"
#include "geometry/sort.h"
#include "weights/heat/heat.h"

enum { BLOCK = 256, CELLS = 128 };

#define LONGEST_LINK 0.03f
#define LINK_FALLOFF 0.01f

typedef struct linking {
    const sn_heat *heat;
    sn_link *links;
} linking;

typedef struct seeker {
    const sn_heat *heat;
    const sn_piece *piece;
} seeker;

static bool is_partner(void *user, uint32_t triangle) {
    const seeker *from = user;
    const sn_piece *other = sn_piece_of_triangle(from->heat, triangle);
    return other != from->piece && !sn_is_follower(other);
}

/* exp(-x * x), nearly, in arithmetic that is the same on every machine. */
static float bell(float x) { return sn_square(sn_square(sn_square(sn_square(sn_square(1 / (1 + x * x / 32)))))); }

static void find_partners(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const linking *job = data;
    const sn_heat *heat = job->heat;
    const sinew_surface *surface = heat->surface;
    for (sn_link *link = job->links + begin; link < job->links + end; link++) {
        seeker from = {heat, &heat->pieces[surface->piece_of[link->from]]};
        sn_bvh_hit hit;
        if (!sn_bvh_nearest_by_group(surface->bvh, surface->positions[link->from], LONGEST_LINK, is_partner, &from,
                                     &hit))
            continue;
        link->to = sn_nearest_corner(surface, &hit);
        float warmth = sn_min(from.piece->warmth, sn_piece_of_triangle(heat, hit.triangle)->warmth);
        link->conductance *= bell(hit.distance / LINK_FALLOFF) * (0.3f * warmth + 0.001f);
    }
}

static uint32_t cell_of(sinew_vec3 point) {
    uint32_t cell = 0;
    for (int axis = 0; axis < 3; axis++)
        cell = cell * CELLS + (uint32_t)sn_clamp((sn_component(point, axis) + 0.5117f) * 125, 0, CELLS - 1);
    return cell;
}

/* Adds a link to itself for the middle vertex of each run of a piece's vertices in one cell. */
static void add_anchors(const sn_heat *heat, const sn_piece *piece, sn_link **links, size_t *count) {
    const uint32_t *members = heat->members + piece->first;
    for (size_t first = 0, end = 0; first < piece->count; first = end) {
        uint32_t cell = cell_of(heat->surface->positions[members[first]]);
        float strength = 0;
        for (; end < piece->count && cell_of(heat->surface->positions[members[end]]) == cell; end++)
            strength += heat->areas[members[end]] / sn_square(heat->depths[members[end]]);
        uint32_t anchor = members[(first + end) / 2];
        if (!SN_PUSH(heat->scratch, *links, *count, (sn_link){anchor, anchor, strength}))
            return;
    }
}

sinew_status sn_link_pieces(const sn_heat *heat, sn_link **links, size_t *count) {
    size_t anchors = 0;
    *links = NULL;
    *count = 0;
    for (size_t index = 0; index < heat->surface->piece_count && heat->surface->piece_count > 1; index++)
        if (!sn_is_follower(&heat->pieces[index]))
            add_anchors(heat, &heat->pieces[index], links, &anchors);
    SN_TRY(sn_arena_status(heat->scratch));
    SN_TRY(sn_parallel_for(heat->scratch->context, anchors, BLOCK, find_partners, &(linking){heat, *links}));
    for (size_t i = 0; i < anchors; i++)
        if ((*links)[i].from != (*links)[i].to)
            (*links)[(*count)++] = (*links)[i];
    return SINEW_OK;
}
