/* Tears at an end of the most overstretched edge, by parting the tetrahedra around it square to that edge: Mueller
   and Gross, "Interactive virtual materials", 2004. It adds no tetrahedra. */
#include <string.h>

#include "soft/opening.h"
#include "soft/topology.h"

enum { TEARS_PER_STEP = 16, MOST_CRACK_FACES = 256, CRUMB_TETS = 24 };
static const float CRUMBLING_EXCESS = 4; /* short of this, a tear that would shed a crumb is left for another place */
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

typedef struct crack {
    uint32_t faces[MOST_CRACK_FACES]; /* both sides of each */
    size_t count;
} crack;

static bool is_among(const uint32_t *list, size_t count, uint32_t wanted) {
    for (size_t i = 0; i < count; i++)
        if (list[i] == wanted)
            return true;
    return false;
}

static bool would_be_crumb(const sinew_soft_body *body, const crack *split, uint32_t tet) {
    uint32_t reached[CRUMB_TETS + 4] = {tet};
    size_t count = 1;
    for (size_t next = 0; next < count && count <= CRUMB_TETS; next++) {
        for (uint32_t face = 4 * reached[next]; face < 4 * reached[next] + 4; face++) {
            if (*sn_face_kind(body, face) != SN_FACE_JOINED || is_among(split->faces, split->count, face))
                continue;
            uint32_t other = sn_face_across(body, face) / 4;
            if (!is_among(reached, count, other))
                reached[count++] = other;
        }
    }
    return count <= CRUMB_TETS;
}

typedef enum tear_way {
    BY_PLANE,      /* square to the edge */
    BY_LETTING_GO, /* where the flesh hangs by a thread that no plane parts: the edge's tetrahedra let go of an end */
} tear_way;

static bool goes_with(const sinew_soft_body *body, const sn_opening *opening, tear_way way, uint32_t tet,
                      uint32_t far) {
    return way == BY_PLANE ? !sn_is_beyond(body, opening, tet) : sn_corner_of(&body->tets[tet], far) >= 0;
}

static sinew_status tear_at(sinew_soft_body *body, uint32_t particle, uint32_t far, tear_way way, bool may_crumble,
                            bool *torn) {
    sinew_vec3 origin = sn_xyz(body->points[particle]);
    sinew_vec3 normal = sn_unit_or(sn_sub(sn_xyz(body->points[far]), origin), sn_vec3(0, 1, 0));
    sn_opening opening = sn_begin_opening(origin, normal, false);
    opening.event.torn = true;
    for (uint32_t i = 0; i < body->particle_count; i++)
        body->particles[i].level = sn_dot(sn_sub(sn_xyz(body->points[i]), origin), normal);
    crack split = {.count = 0};
    SN_EACH_LINK (body, particle, link) {
        for (uint32_t face = link / 4 * 4; face < link / 4 * 4 + 4 && split.count < MOST_CRACK_FACES; face++) {
            if (face == link || *sn_face_kind(body, face) != SN_FACE_JOINED ||
                !goes_with(body, &opening, way, face / 4, far))
                continue;
            uint32_t other = sn_face_across(body, face);
            if (goes_with(body, &opening, way, other / 4, far))
                continue;
            split.faces[split.count++] = face;
            split.faces[split.count++] = other;
        }
    }
    *torn = split.count > 0;
    for (size_t i = 0; i < split.count && *torn && !may_crumble; i++)
        *torn = !would_be_crumb(body, &split, split.faces[i] / 4);
    for (size_t i = 0; i < split.count && *torn; i++)
        sn_open_face(body, &opening, split.faces[i]);
    return *torn ? sn_end_opening(body, &opening) : SINEW_OK;
}

sinew_status sn_soft_tear(sinew_soft_body *body) {
    strained worst[TEARS_PER_STEP];
    size_t count = find_strained(body, worst);
    for (size_t i = 0; i < count; i++) {
        /* A tear runs on from the surface sooner than it starts inside. */
        int first = body->particles[worst[i].ends[1]].on_surface && !body->particles[worst[i].ends[0]].on_surface;
        int attempts = worst[i].excess > CRUMBLING_EXCESS ? 8 : 4;
        bool torn = false;
        for (int attempt = 0; attempt < attempts && !torn; attempt++)
            SN_TRY(tear_at(body, worst[i].ends[(first + attempt) % 2], worst[i].ends[(first + attempt + 1) % 2],
                           attempt % 4 < 2 ? BY_PLANE : BY_LETTING_GO, attempt >= 4, &torn));
    }
    return sn_soft_refresh(body);
}
