/* Cuts by making the cut a set of faces, and then opening those. Particles near the cut are moved onto it, as in
   Steinemann and others, "Hybrid cutting of deformable solids", 2006, and every edge that still crosses it is split.
   Splitting an edge halves all tetrahedra around it, so they stay conforming wherever the cut ends. Where a split
   would leave a sliver, the cut bends through the edge's nearer end instead. That also bounds the body's growth. */
#include "soft/cutter.h"
#include "soft/topology.h"

static const float SLIDE_SHARE = 0.33f;   /* of an edge, that a buried particle may move along it */
static const float SLIDE_QUALITY = 0.15f; /* that moving it must leave, or else most of what was there */
static const float SLIDE_LOSS = 0.8f;
/* As shares of the edges that were there before any cut: */
static const float SNAP_DISTANCE = 0.04f; /* a particle this near counts as on the cut */
static const float SHORTEST_SPLIT = 0.3f; /* shorter edges are not split */

static float level_of(const sinew_soft_body *body, uint32_t particle) { return body->particles[particle].level; }

static bool crosses(const sinew_soft_body *body, uint32_t a, uint32_t b) {
    return (level_of(body, a) < 0 && level_of(body, b) > 0) || (level_of(body, a) > 0 && level_of(body, b) < 0);
}

static float crossing(const sinew_soft_body *body, uint32_t from, uint32_t to) {
    return level_of(body, from) / (level_of(body, from) - level_of(body, to));
}

static bool holds_point(const sn_tet_shape *shape, sinew_vec3 point) {
    sinew_vec3 shares = sn_tet_shares(shape, point);
    return sn_min(shares.x, sn_min(shares.y, shares.z)) >= 0 && shares.x + shares.y + shares.z <= 1;
}

/* The tetrahedron has a corner behind the plane, and one on or before it. */
static bool meets(const sinew_soft_body *body, const sn_cutter *cutter, uint32_t tet) {
    if (cutter->cut.shape == SINEW_CUT_PLANE)
        return true;
    const uint32_t *corners = body->tets[tet].corners;
    sn_tet_shape shape = sn_shape_of(body, tet, cutter->cut.in_rest_space);
    sinew_vec3 sum = {0};
    float count = 0;
    for (int edge = 0; edge < SN_TET_EDGES; edge++) {
        int a = sn_edge_corner(edge, 0), b = sn_edge_corner(edge, 1);
        if ((level_of(body, corners[a]) < 0) == (level_of(body, corners[b]) < 0))
            continue;
        sinew_vec3 point = sn_lerp(shape.at[a], shape.at[b], crossing(body, corners[a], corners[b]));
        if (sn_cutter_covers(cutter, point))
            return true;
        sum = sn_add(sum, point);
        count++;
    }
    return sn_cutter_covers(cutter, sn_scale(sum, 1 / count)) ||
           (cutter->cut.shape == SINEW_CUT_DISC && holds_point(&shape, cutter->cut.point));
}

static size_t mark_met(sinew_soft_body *body, const sn_cutter *cutter) {
    size_t count = 0;
    for (uint32_t i = 0; i < body->tet_count; i++) {
        sn_tet *tet = &body->tets[i];
        int behind = 0;
        for (int corner = 0; corner < 4; corner++)
            behind += level_of(body, tet->corners[corner]) < 0;
        tet->met = behind > 0 && behind < 4 && meets(body, cutter, i);
        for (int corner = 0; corner < 4 && tet->met; corner++)
            body->particles[tet->corners[corner]].stroke = body->blade.stroke;
        count += tet->met;
    }
    return count;
}

/* Moving a buried particle among tetrahedra of one material changes neither the shape nor the mass. */
static bool can_slide(const sinew_soft_body *body, uint32_t particle, uint32_t toward, float t) {
    const sn_particle *own = &body->particles[particle];
    const sn_hold *hold = &body->holds[particle];
    if (own->on_surface || hold->pinned || hold->hand)
        return false;
    SN_EACH_LINK (body, particle, link) {
        if (body->tets[link / 4].region != body->tets[own->first_link / 4].region)
            return false;
    }
    float after = sn_quality_around(body, particle, sn_lerp(own->rest, body->particles[toward].rest, t));
    return after >= SLIDE_QUALITY || after >= SLIDE_LOSS * sn_quality_around(body, particle, own->rest);
}

/* An edge of a tetrahedron, from the end that is nearer to the cut. */
typedef struct cut_edge {
    uint32_t near, far;
    float t, length;
} cut_edge;

static bool find_crossing(const sinew_soft_body *body, uint32_t tet, int index, cut_edge *edge) {
    uint32_t a = body->tets[tet].corners[sn_edge_corner(index, 0)];
    uint32_t b = body->tets[tet].corners[sn_edge_corner(index, 1)];
    if (!crosses(body, a, b))
        return false;
    bool swapped = fabsf(level_of(body, b)) < fabsf(level_of(body, a));
    *edge = (cut_edge){swapped ? b : a, swapped ? a : b};
    edge->t = crossing(body, edge->near, edge->far);
    edge->length = sn_distance(body->particles[a].rest, body->particles[b].rest);
    return true;
}

static sinew_status snap_corners(sinew_soft_body *body, uint32_t tet) {
    for (int i = 0; i < SN_TET_EDGES; i++) {
        cut_edge edge;
        if (!find_crossing(body, tet, i, &edge))
            continue;
        sn_particle *near = &body->particles[edge.near];
        bool snaps =
            edge.t * edge.length < SNAP_DISTANCE * near->spacing || edge.length < SHORTEST_SPLIT * near->spacing;
        if ((snaps || edge.t < SLIDE_SHARE) && can_slide(body, edge.near, edge.far, edge.t)) {
            SN_TRY(sn_slide_particle(body, edge.near, edge.far, edge.t));
            snaps = true;
        }
        if (snaps)
            body->particles[edge.near].level = 0;
    }
    return SINEW_OK;
}

/* Longest first, which leaves the best shapes. */
static sinew_status split_crossings(sinew_soft_body *body, uint32_t tet) {
    for (;;) {
        cut_edge longest = {0}, edge;
        for (int i = 0; i < SN_TET_EDGES; i++)
            if (find_crossing(body, tet, i, &edge) && edge.length >= longest.length)
                longest = edge;
        if (longest.near == longest.far)
            return SINEW_OK;
        if (sn_can_split_edge(body, longest.near, longest.far, longest.t))
            SN_TRY(sn_split_edge(body, longest.near, longest.far, longest.t));
        else
            body->particles[longest.near].level = 0;
    }
}

/* Opens the face of a tetrahedron behind the cut whose corners are all on it. */
static void open_along_cut(sinew_soft_body *body, sn_cutter *cutter, uint32_t tet) {
    int on_cut = 0;
    uint32_t apex = 0;
    for (uint32_t corner = 0; corner < 4; corner++) {
        if (level_of(body, body->tets[tet].corners[corner]) == 0)
            on_cut++;
        else
            apex = corner;
    }
    uint32_t face = 4 * tet + apex;
    if (on_cut != 3 || level_of(body, body->tets[tet].corners[apex]) > 0 || *sn_face_kind(body, face) != SN_FACE_JOINED)
        return;
    sinew_vec3 at[3];
    sn_face_places(body, face, cutter->cut.in_rest_space, at);
    if (!sn_cutter_covers(cutter, sn_triangle_centre(at)))
        return;
    uint32_t other = sn_face_across(body, face);
    if (level_of(body, body->tets[other / 4].corners[other % 4]) < 0)
        return;
    sn_open_face(body, &cutter->opening, face);
    sn_open_face(body, &cutter->opening, other);
}

static sinew_status split(sinew_soft_body *body, sn_cutter *cutter) {
    for (uint32_t i = 0; i < body->tet_count; i++)
        if (body->tets[i].met)
            SN_TRY(snap_corners(body, i));
    for (uint32_t i = 0; i < body->tet_count; i++)
        if (body->tets[i].met)
            SN_TRY(split_crossings(body, i));
    for (uint32_t i = 0; i < body->tet_count; i++)
        open_along_cut(body, cutter, i);
    return SINEW_OK;
}

static void open_around_met(sinew_soft_body *body, sn_cutter *cutter) {
    for (uint32_t face = 0; face < 4 * body->tet_count; face++) {
        if (!body->tets[face / 4].met || *sn_face_kind(body, face) != SN_FACE_JOINED)
            continue;
        uint32_t other = sn_face_across(body, face);
        if (!body->tets[other / 4].met)
            sn_open_face(body, &cutter->opening, other);
    }
}

sinew_status sinew_soft_body_cut(sinew_context *context, sinew_soft_body *body, const sinew_cut *cut) {
    sn_cutter cutter;
    SN_TRY(sn_soft_take_up(context, body));
    SN_TRY(sn_aim_cutter(body, cut, &cutter));
    if (cutter.idle || mark_met(body, &cutter) == 0)
        return SINEW_OK;
    if (cutter.cut.removes)
        open_around_met(body, &cutter);
    else
        SN_TRY(split(body, &cutter));
    sn_keep_levels(body);
    SN_TRY(sn_end_opening(body, &cutter.opening));
    return sn_soft_refresh(body);
}
