/* Parts a riding mesh where the tetrahedra were opened. An edge across the opening gets two new vertices, one
   for each side. A skirt of the inside material runs from each new rim to beneath the opened faces, and hides the gap
   between the detailed skin and the coarser tetrahedra. */
#include "soft/rider.h"

static const float SKIRT_DEPTH = 0.3f; /* of the way to the tetrahedron's centre */
static const float NEAR_OPENING = 3;   /* typical edges */
static const uint32_t WHOLE = SN_NO_LINK - 1;
enum { MOST_NEW_VERTICES = 4 + 2 * 4, MOST_NEW_TRIANGLES = 2 + 2 * 2 }; /* for one triangle */

typedef struct parting {
    const sinew_soft_body *body;
    const sn_opening *opening;
    sn_rider *rider;
    sn_arena *scratch;
    sn_edge_map edges; /* the new vertex on the near side, which the far side's follows; or WHOLE */
} parting;

static bool has_changed(const sinew_soft_body *body, uint32_t tet) {
    const uint32_t *corners = body->tets[tet].corners;
    return body->particles[corners[0]].changed && body->particles[corners[1]].changed &&
           body->particles[corners[2]].changed && body->particles[corners[3]].changed;
}

static bool touches_opening(const sinew_soft_body *body, uint32_t tet) {
    const uint32_t *corners = body->tets[tet].corners;
    return body->particles[corners[0]].opened || body->particles[corners[1]].opened ||
           body->particles[corners[2]].opened || body->particles[corners[3]].opened;
}

/* The levels of the second, third and fourth corners, above the first's. */
static sinew_vec3 level_rises(const sinew_soft_body *body, uint32_t tet, float *base) {
    const uint32_t *corners = body->tets[tet].corners;
    *base = body->particles[corners[0]].level;
    return sn_vec3(body->particles[corners[1]].level - *base, body->particles[corners[2]].level - *base,
                   body->particles[corners[3]].level - *base);
}

static float level_at(const sinew_soft_body *body, const sn_rider_vertex *vertex) {
    float base;
    sinew_vec3 rises = level_rises(body, vertex->tet, &base);
    return base + sn_dot(rises, vertex->shares);
}

static bool is_beyond(const parting *work, uint32_t vertex) {
    return sn_is_beyond(work->body, work->opening, work->rider->vertices[vertex].tet);
}

static uint32_t make_rim(const parting *work, const sn_rider_vertex *near, const sn_rider_vertex *far) {
    const sinew_soft_body *body = work->body;
    const sn_opening *opening = work->opening;
    float above = level_at(body, near), fall = above - level_at(body, far);
    float t = opening->removes || !(fall > 0) ? 0.5f : sn_clamp(above / fall, 0, 1);
    sn_rider_vertex rim = {sn_blend_vertices(&near->rest, &far->rest, t)};
    sinew_vec3 place = rim.rest.position;
    if (!opening->removes &&
        sn_distance(place, sn_upper(opening->low, sn_lower(place, opening->high))) > NEAR_OPENING * body->spacing)
        return WHOLE;
    uint32_t tets[2] = {sn_walk_to(body, near->tet, place, opening), sn_walk_to(body, far->tet, place, opening)};
    if (!opening->removes && !(touches_opening(body, tets[0]) && touches_opening(body, tets[1])))
        return WHOLE;
    for (int side = 0; side < 2; side++) {
        sn_house_vertex(body, &rim, tets[side]);
        work->rider->vertices[work->rider->vertex_count++] = rim;
    }
    return (uint32_t)work->rider->vertex_count - 2;
}

/* Gives the new vertices on the sides of `from` and of `to`, or WHOLE for both. */
static sinew_status part_edge(parting *work, uint32_t from, uint32_t to, uint32_t rims[2]) {
    uint32_t *known = sn_edge_value(work->scratch, &work->edges, from, to);
    SN_TRY(sn_arena_status(work->scratch));
    bool flipped = is_beyond(work, from);
    const sn_rider_vertex *vertices = work->rider->vertices;
    if (*known == SN_NO_LINK)
        *known = make_rim(work, &vertices[flipped ? to : from], &vertices[flipped ? from : to]);
    rims[0] = *known == WHOLE ? WHOLE : *known + flipped;
    rims[1] = *known == WHOLE ? WHOLE : *known + !flipped;
    return SINEW_OK;
}

static void add_triangle(sn_rider *rider, uint32_t a, uint32_t b, uint32_t c, uint32_t material) {
    rider->triangles[rider->triangle_count++] = (sn_rider_triangle){{a, b, c}, material};
}

/* Adds a copy of a rim vertex that faces into the cut, and then its foot. */
static uint32_t add_skirt_post(const parting *work, uint32_t rim) {
    const sinew_soft_body *body = work->body;
    sn_rider_vertex post = work->rider->vertices[rim];
    sn_tet_shape rest = sn_shape_of(body, post.tet, true), seen = sn_shape_of(body, post.tet, work->opening->at_rest);
    sinew_vec3 gradients[3];
    float base;
    sinew_vec3 rises = level_rises(body, post.tet, &base);
    sn_tet_gradients(&rest, gradients);
    sinew_vec3 uphill =
        sn_add_scaled(sn_add_scaled(sn_scale(gradients[0], rises.x), gradients[1], rises.y), gradients[2], rises.z);
    bool behind = 4 * base + rises.x + rises.y + rises.z < 0;
    post.rest.normal = sn_unit_or(sn_scale(uphill, behind ? 1.0f : -1.0f), post.rest.normal);
    post.rest.colour = (sinew_vec4){1, 1, 1, 1};
    for (int i = 0; i < 2; i++) {
        sn_seat_vertex(body, &post, post.tet);
        post.rest.uv = sn_opening_uv(body, work->opening, sn_tet_point(&seen, post.shares));
        work->rider->vertices[work->rider->vertex_count++] = post;
        post.rest.position = post.home = sn_lerp(post.home, sn_tet_centre(&rest), SKIRT_DEPTH);
    }
    return (uint32_t)work->rider->vertex_count - 2;
}

/* Below the skin's open edge from `from` to `to`. */
static void add_skirt(const parting *work, uint32_t from, uint32_t to) {
    uint32_t first = add_skirt_post(work, from), second = add_skirt_post(work, to);
    uint32_t inside = (uint32_t)work->rider->paints.count;
    add_triangle(work->rider, second, first, first + 1, inside);
    add_triangle(work->rider, second, first + 1, second + 1, inside);
}

/* `lone` is the corner that has a side to itself. */
static sinew_status part_triangle(parting *work, size_t index, int lone) {
    sn_rider *rider = work->rider;
    SN_RESERVE(&rider->memory, rider->vertices, rider->vertex_count + MOST_NEW_VERTICES);
    SN_RESERVE(&rider->memory, rider->triangles, rider->triangle_count + MOST_NEW_TRIANGLES);
    SN_TRY(sn_arena_status(&rider->memory));
    sn_rider_triangle *old = &rider->triangles[index];
    uint32_t a = old->corners[lone], b = old->corners[(lone + 1) % 3], c = old->corners[(lone + 2) % 3];
    uint32_t ab[2], ac[2], material = old->material;
    SN_TRY(part_edge(work, a, b, ab));
    SN_TRY(part_edge(work, a, c, ac));
    *old = (sn_rider_triangle){{a, ab[0] == WHOLE ? b : ab[0], ac[0] == WHOLE ? c : ac[0]}, material};
    if (ab[0] != WHOLE)
        add_triangle(rider, ab[1], b, c, material);
    if (ac[0] != WHOLE)
        add_triangle(rider, ab[0] == WHOLE ? b : ab[1], c, ac[1], material);
    if (ab[0] != WHOLE && ac[0] != WHOLE && material != rider->paints.count) {
        add_skirt(work, ab[0], ac[0]);
        add_skirt(work, ac[1], ab[1]);
    }
    return SINEW_OK;
}

sinew_status sn_rider_cut(sinew_soft_body *body, const sn_opening *opening, sn_arena *scratch) {
    parting work = {body, opening, body->rider, scratch};
    sn_rider *rider = body->rider;
    for (size_t i = 0; i < rider->vertex_count; i++) {
        sn_rider_vertex *vertex = &rider->vertices[i];
        if (has_changed(body, vertex->tet))
            sn_seat_vertex(body, vertex, sn_walk_to(body, vertex->tet, vertex->home, NULL));
    }
    if (opening->event.area == 0 && !opening->removes)
        return SINEW_OK;
    for (size_t i = 0, count = rider->triangle_count; i < count; i++) {
        const uint32_t *corners = rider->triangles[i].corners;
        bool a = is_beyond(&work, corners[0]), b = is_beyond(&work, corners[1]), c = is_beyond(&work, corners[2]);
        if (a != b || b != c)
            SN_TRY(part_triangle(&work, i, b == c ? 0 : a == c ? 1 : 2));
    }
    return SINEW_OK;
}

static uint32_t piece_of_vertex(const sinew_soft_body *body, const sn_rider *rider, uint32_t vertex) {
    return body->piece_of[body->tets[rider->vertices[vertex].tet].corners[0]];
}

sinew_status sn_rider_unbridge(const sinew_soft_body *body, sn_rider *rider, sn_arena *scratch) {
    sn_edge_map copies = {0}; /* by vertex and piece */
    for (size_t i = 0; i < rider->triangle_count && body->piece_count > 1; i++) {
        uint32_t *corners = rider->triangles[i].corners, pieces[3];
        for (int k = 0; k < 3; k++)
            pieces[k] = piece_of_vertex(body, rider, corners[k]);
        int leader = pieces[1] == pieces[2] ? 1 : 0;
        for (int k = 0; k < 3; k++) {
            if (pieces[k] == pieces[leader])
                continue;
            uint32_t *copy = sn_edge_value(scratch, &copies, corners[k], WHOLE - pieces[leader]);
            SN_RESERVE(&rider->memory, rider->vertices, rider->vertex_count + 1);
            SN_TRY(sn_arena_status(scratch));
            SN_TRY(sn_arena_status(&rider->memory));
            if (*copy == SN_NO_LINK) {
                sn_rider_vertex vertex = rider->vertices[corners[k]];
                sn_house_vertex(body, &vertex,
                                sn_walk_to(body, rider->vertices[corners[leader]].tet, vertex.rest.position, NULL));
                *copy = (uint32_t)rider->vertex_count++;
                rider->vertices[*copy] = vertex;
            }
            corners[k] = *copy;
        }
    }
    return SINEW_OK;
}

void sn_rider_renumber(sn_rider *rider, const uint32_t *becomes) {
    size_t kept = 0;
    for (size_t i = 0; i < rider->vertex_count; i++) {
        sn_rider_vertex *vertex = &rider->vertices[i];
        vertex->tet = becomes[vertex->tet];
        vertex->number = vertex->tet == SN_NO_LINK ? SN_NO_LINK : (uint32_t)kept++;
    }
    size_t triangles = 0;
    for (size_t i = 0; i < rider->triangle_count; i++) {
        sn_rider_triangle triangle = rider->triangles[i];
        bool lives = true;
        for (int corner = 0; corner < 3; corner++) {
            triangle.corners[corner] = rider->vertices[triangle.corners[corner]].number;
            lives &= triangle.corners[corner] != SN_NO_LINK;
        }
        if (lives)
            rider->triangles[triangles++] = triangle;
    }
    for (size_t i = 0; i < rider->vertex_count; i++)
        if (rider->vertices[i].number != SN_NO_LINK)
            rider->vertices[rider->vertices[i].number] = rider->vertices[i];
    rider->vertex_count = kept;
    rider->triangle_count = triangles;
}
