/* Cuts a lattice to a surface: Labelle and Shewchuk, "Isosurface stuffing", 2007. Nodes near the surface are moved
   onto it, the edges that still cross it are split, and what lies outside goes. */
#include "geometry/sets.h"
#include "soft/fill.h"
#include "soft/topology.h"

/* The paper's thresholds for moving a node along the lattice's long and short edges. */
static const float WARP_LONG = 0.25f, WARP_SHORT = 0.41f, LONG_EDGE = 0.93f;
static const float THIN_PADDING = 0.35f;         /* of an edge, that the node of a thin part keeps around it */
static const float LEAST_SKIN_QUALITY = 0.3f;    /* of a tetrahedron whose corners are all on the surface */
static const float CRUMB_CELLS = 0.5f;           /* pieces with less volume are dropped */
static const float LEAST_WARPED_QUALITY = 0.05f; /* only at risk where thin parts have bent the lattice */
static const float RAY_OVERLAP = 1e-3f;

/* How far along the edge, from its inner end, the surface lies. */
static float surface_along(const sn_mould *mould, const sn_particle *inner, const sn_particle *outer) {
    sinew_vec3 span = sn_sub(inner->rest, outer->rest);
    float length = sn_length(span);
    sn_bvh_hit hit;
    if (!sn_bvh_ray(mould->bvh, sn_add_scaled(outer->rest, span, -RAY_OVERLAP), sn_unit(span),
                    length * (1 + 2 * RAY_OVERLAP), NULL, NULL, &hit))
        return inner->level == SN_THIN ? THIN_PADDING : 0.5f;
    float t = sn_clamp(1 + RAY_OVERLAP - hit.distance / length, 0, 1);
    return inner->level == SN_THIN ? sn_max(t, THIN_PADDING) : t;
}

static float crossing_from(const sn_mould *mould, const sn_particle *from, const sn_particle *to) {
    return from->level < 0 ? surface_along(mould, from, to) : 1 - surface_along(mould, to, from);
}

static sinew_status warp(const sn_mould *mould, sinew_soft_body *body, uint32_t particle) {
    const sn_particle *own = &body->particles[particle];
    uint32_t toward = SN_NO_LINK;
    float best = 0, least = INFINITY;
    SN_EACH_LINK (body, particle, link) {
        for (int i = 0; i < 3; i++) {
            uint32_t other = sn_face_particle(body, link, i);
            if (own->level * body->particles[other].level >= 0)
                continue;
            float t = crossing_from(mould, own, &body->particles[other]);
            float length = sn_distance(own->rest, body->particles[other].rest);
            if (t < (length > LONG_EDGE * mould->cell ? WARP_LONG : WARP_SHORT) && t * length < least) {
                least = t * length;
                best = t;
                toward = other;
            }
        }
    }
    if (toward == SN_NO_LINK || own->level == SN_THIN ||
        sn_quality_around(body, particle, sn_lerp(own->rest, body->particles[toward].rest, best)) <
            LEAST_WARPED_QUALITY)
        return SINEW_OK;
    body->particles[particle].level = 0;
    return sn_slide_particle(body, particle, toward, best);
}

static sinew_status split_edges(const sn_mould *mould, sinew_soft_body *body, float shortest) {
    for (uint32_t tet = 0; tet < body->tet_count; tet++) {
        for (int edge = 0; edge < SN_TET_EDGES; edge++) {
            uint32_t a = body->tets[tet].corners[sn_edge_corner(edge, 0)];
            uint32_t b = body->tets[tet].corners[sn_edge_corner(edge, 1)];
            const sn_particle *from = &body->particles[a], *to = &body->particles[b];
            if (from->level * to->level < 0 && sn_distance(from->rest, to->rest) >= shortest)
                SN_TRY(sn_split_edge(body, a, b, sn_clamp(crossing_from(mould, from, to), WARP_LONG, 1 - WARP_LONG)));
        }
    }
    return SINEW_OK;
}

static bool is_outside(const sn_mould *mould, const sinew_soft_body *body, uint32_t tet) {
    for (int i = 0; i < 4; i++) {
        float level = body->particles[body->tets[tet].corners[i]].level;
        if (level != 0)
            return level > 0;
    }
    sn_tet_shape shape = sn_shape_of(body, tet, true);
    return sn_tet_quality(&shape) < LEAST_SKIN_QUALITY || !sn_bvh_inside(mould->bvh, sn_tet_centre(&shape));
}

static void peel(sinew_soft_body *body, uint32_t tet) {
    for (uint32_t face = 4 * tet; face < 4 * tet + 4; face++)
        if (*sn_face_kind(body, face) == SN_FACE_JOINED)
            *sn_face_kind(body, sn_face_across(body, face)) = 0;
    sn_remove_tet(body, tet);
}

/* Where more than two faces of the surface share the edge, the smallest tetrahedron that has one. */
static uint32_t find_pinch(const sinew_soft_body *body, uint32_t from, uint32_t to) {
    uint32_t smallest = SN_NO_LINK;
    int faces = 0;
    SN_EACH_LINK (body, from, link) {
        const sn_tet *tet = &body->tets[link / 4];
        int far = sn_corner_of(tet, to);
        for (int face = 0; face < 4 && far >= 0; face++) {
            if (face == far || face == (int)(link % 4) || tet->faces[face] == SN_FACE_JOINED)
                continue;
            faces++;
            smallest = smallest == SN_NO_LINK || tet->volume < body->tets[smallest].volume ? link / 4 : smallest;
        }
    }
    return faces > 2 ? smallest : SN_NO_LINK;
}

static bool peel_pinches(sinew_soft_body *body) {
    size_t before = body->tet_count;
    for (uint32_t face = 0; face < 4 * body->tet_count; face++) {
        for (int i = 0; i < 3 && face < 4 * body->tet_count && *sn_face_kind(body, face) != SN_FACE_JOINED; i++) {
            uint32_t from = sn_face_particle(body, face, i), to = sn_face_particle(body, face, (i + 1) % 3);
            uint32_t pinch = from < to ? find_pinch(body, from, to) : SN_NO_LINK;
            if (pinch != SN_NO_LINK)
                peel(body, pinch);
        }
    }
    return body->tet_count < before;
}

static sinew_status drop_crumbs(sn_arena *scratch, const sn_mould *mould, sinew_soft_body *body) {
    uint32_t *pieces = SN_NEW(scratch, uint32_t, body->particle_count);
    float *volumes = SN_NEW(scratch, float, body->particle_count), largest = 0;
    SN_TRY(sn_arena_status(scratch));
    for (uint32_t i = 0; i < body->particle_count; i++)
        pieces[i] = i;
    for (size_t i = 0; i < body->tet_count; i++)
        for (int corner = 1; corner < 4; corner++)
            sn_join_sets(pieces, body->tets[i].corners[0], body->tets[i].corners[corner]);
    for (size_t i = 0; i < body->tet_count; i++) {
        float *volume = &volumes[sn_set_of(pieces, body->tets[i].corners[0])];
        *volume += body->tets[i].volume;
        largest = sn_max(largest, *volume);
    }
    float least = sn_min(largest, CRUMB_CELLS * mould->cell * mould->cell * mould->cell);
    for (uint32_t i = (uint32_t)body->tet_count; i-- > 0;)
        if (volumes[sn_set_of(pieces, body->tets[i].corners[0])] < least)
            sn_remove_tet(body, i);
    return SINEW_OK;
}

sinew_status sn_trim_lattice(sn_arena *scratch, const sn_mould *mould, sinew_soft_body *body) {
    for (uint32_t i = 0; i < body->particle_count; i++)
        SN_TRY(warp(mould, body, i));
    SN_TRY(split_edges(mould, body, LONG_EDGE * mould->cell));
    SN_TRY(split_edges(mould, body, 0));
    for (uint32_t i = (uint32_t)body->tet_count; i-- > 0;)
        if (is_outside(mould, body, i))
            sn_remove_tet(body, i);
    SN_TRY(sn_soft_find_surface(body));
    while (peel_pinches(body))
        SN_TRY(sn_progress(scratch->context, 1));
    for (uint32_t i = 0; i < body->particle_count; i++)
        body->particles[i].opened = !sn_is_buried(body, i);
    SN_TRY(sn_separate_opened(body));
    return drop_crumbs(scratch, mould, body);
}
