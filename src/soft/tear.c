/* Tears at an end of the most overstretched edge, by parting the tetrahedra around it square to that edge: Mueller
   and Gross, "Interactive virtual materials", 2004. It adds no tetrahedra. */
#include <string.h>

#include "soft/opening.h"
#include "soft/topology.h"

enum { TEARS_PER_STEP = 16 };
/* Strain is measured over at least this share of the edges before any cut, since short edges are noisy. */
static const float SHORTEST_GAUGE = 0.5f;

typedef struct strained {
    uint32_t ends[2];
    float excess; /* its strain over its limit */
} strained;

/* Keeps the worst few, worst first, no two with an end in common. */
static void rank(strained worst[TEARS_PER_STEP], size_t *count, strained edge) {
    size_t at = 0;
    for (; at < *count; at++) {
        const uint32_t *ends = worst[at].ends;
        if (ends[0] == edge.ends[0] || ends[0] == edge.ends[1] || ends[1] == edge.ends[0] || ends[1] == edge.ends[1])
            break;
    }
    if (at == TEARS_PER_STEP)
        at--;
    if (at == *count)
        ++*count;
    else if (worst[at].excess >= edge.excess)
        return;
    for (; at > 0 && worst[at - 1].excess < edge.excess; at--)
        worst[at] = worst[at - 1];
    worst[at] = edge;
}

static size_t find_strained(const sinew_soft_body *body, strained worst[TEARS_PER_STEP]) {
    size_t count = 0;
    for (size_t i = 0; i < body->tet_count; i++) {
        const sn_tet *tet = &body->tets[i];
        float limit = body->materials[tet->region].tear_strain;
        /* One that is joined to nothing cannot tear, and would keep others out of the ranking. */
        bool joined = false;
        for (int face = 0; face < 4; face++)
            joined |= tet->faces[face] == SN_FACE_JOINED;
        for (int edge = 0; edge < SN_TET_EDGES && limit > 0 && joined; edge++) {
            uint32_t a = tet->corners[sn_edge_corner(edge, 0)], b = tet->corners[sn_edge_corner(edge, 1)];
            float rest = sn_distance_squared(body->particles[a].rest, body->particles[b].rest);
            float now = sn_distance_squared(sn_xyz(body->points[a]), sn_xyz(body->points[b]));
            if (now <= rest * sn_square(1 + limit))
                continue;
            float gauge = sn_max(sqrtf(rest), SHORTEST_GAUGE * body->particles[a].spacing);
            float excess = (sqrtf(now) - sqrtf(rest)) / gauge / limit;
            if (excess > 1 && body->points[a].w + body->points[b].w > 0)
                rank(worst, &count, (strained){{a, b}, excess});
        }
    }
    return count;
}

static sinew_status tear_at(sinew_soft_body *body, uint32_t particle, uint32_t toward, bool *torn) {
    sinew_vec3 origin = sn_xyz(body->points[particle]);
    sinew_vec3 normal = sn_unit_or(sn_sub(sn_xyz(body->points[toward]), origin), sn_vec3(0, 1, 0));
    sn_opening opening = sn_begin_opening(origin, normal, false);
    opening.event.torn = true;
    for (uint32_t i = 0; i < body->particle_count; i++)
        body->particles[i].level = sn_dot(sn_sub(sn_xyz(body->points[i]), origin), normal);
    SN_EACH_LINK (body, particle, link) {
        for (uint32_t face = link / 4 * 4; face < link / 4 * 4 + 4; face++) {
            if (face == link || *sn_face_kind(body, face) != SN_FACE_JOINED || !sn_is_beyond(body, &opening, face / 4))
                continue;
            uint32_t other = sn_face_across(body, face);
            if (sn_is_beyond(body, &opening, other / 4))
                continue;
            sn_open_face(body, &opening, face);
            sn_open_face(body, &opening, other);
        }
    }
    *torn = opening.event.area > 0;
    return *torn ? sn_end_opening(body, &opening) : SINEW_OK;
}

/* The last resort, where the flesh hangs by a thread that no plane parts: the edge's tetrahedra let go of an end. */
static sinew_status let_go(sinew_soft_body *body, uint32_t particle, uint32_t toward) {
    sinew_vec3 origin = sn_xyz(body->points[particle]);
    sn_opening opening =
        sn_begin_opening(origin, sn_unit_or(sn_sub(sn_xyz(body->points[toward]), origin), sn_vec3(0, 1, 0)), false);
    opening.event.torn = true;
    SN_EACH_LINK (body, particle, link) {
        for (uint32_t face = link / 4 * 4; face < link / 4 * 4 + 4; face++) {
            if (face == link || *sn_face_kind(body, face) != SN_FACE_JOINED ||
                sn_corner_of(&body->tets[face / 4], toward) < 0)
                continue;
            uint32_t other = sn_face_across(body, face);
            if (sn_corner_of(&body->tets[other / 4], toward) >= 0)
                continue;
            sn_open_face(body, &opening, face);
            sn_open_face(body, &opening, other);
        }
    }
    return opening.event.area > 0 ? sn_end_opening(body, &opening) : SINEW_OK;
}

sinew_status sn_soft_tear(sinew_soft_body *body) {
    strained worst[TEARS_PER_STEP];
    size_t count = find_strained(body, worst);
    for (size_t i = 0; i < count; i++) {
        /* A tear runs on from the surface sooner than it starts inside. */
        int first = body->particles[worst[i].ends[1]].on_surface && !body->particles[worst[i].ends[0]].on_surface;
        uint32_t a = worst[i].ends[first], b = worst[i].ends[!first];
        bool torn;
        SN_TRY(tear_at(body, a, b, &torn));
        if (!torn)
            SN_TRY(tear_at(body, b, a, &torn));
        if (!torn) {
            SN_TRY(let_go(body, a, b));
            SN_TRY(let_go(body, b, a));
        }
    }
    return sn_soft_refresh(body);
}
