/* Questions about a body, and ray picking. */
#include <string.h>

#include "soft/body.h"

/* A ray along a shared edge must not slip between the two faces. */
static const float PICK_MARGIN = 1e-5f;

size_t sinew_soft_body_particle_count(const sinew_soft_body *body) { return body->particle_count; }
size_t sinew_soft_body_tet_count(const sinew_soft_body *body) { return body->tet_count; }
const sinew_vec2 *sinew_soft_body_uvs(const sinew_soft_body *body) { return body->uvs; }

sinew_soft_particle sinew_soft_body_particle(const sinew_soft_body *body, size_t particle) {
    assert(particle < body->particle_count);
    return (sinew_soft_particle){body->particles[particle].rest, sn_xyz(body->points[particle]),
                                 sn_xyz(body->velocities[particle]), sn_particle_mass(body, particle),
                                 body->holds[particle].pinned};
}

sinew_soft_tet sinew_soft_body_tet(const sinew_soft_body *body, size_t tet) {
    assert(tet < body->tet_count);
    sinew_soft_tet result = {.region = body->tets[tet].region};
    memcpy(result.corners, body->tets[tet].corners, sizeof result.corners);
    for (int face = 0; face < 4; face++) {
        uint16_t kind = body->tets[tet].faces[face];
        result.materials[face] = kind == SN_FACE_JOINED ? -1 : kind == SN_FACE_INSIDE ? (int)body->paints.count : kind;
    }
    return result;
}

sinew_soft_measures sinew_soft_body_measure(const sinew_soft_body *body) {
    sinew_soft_measures measures = {.worst_quality = 1, .piece_count = body->piece_count};
    if (body->tet_count > 0)
        measures.low = measures.high = sn_place(body, body->tets[0].corners[0], false);
    for (size_t i = 0; i < body->tet_count; i++) {
        sn_tet_shape rest = sn_shape_of(body, i, true), now = sn_shape_of(body, i, false);
        measures.rest_volume += sn_tet_volume(&rest);
        measures.volume += sn_tet_volume(&now);
        measures.inverted_count += sn_tet_volume(&now) <= 0;
        measures.worst_quality = sn_min(measures.worst_quality, sn_tet_quality(&rest));
        for (int corner = 0; corner < 4; corner++) {
            measures.low = sn_lower(measures.low, now.at[corner]);
            measures.high = sn_upper(measures.high, now.at[corner]);
        }
    }
    for (size_t i = 0; i < body->particle_count; i++)
        measures.mass += sn_particle_mass(body, i);
    return measures;
}

static void describe_hit(const sinew_soft_body *body, uint32_t face, sinew_vec3 shares, sinew_soft_hit *hit) {
    sinew_vec3 at[3], rest[3];
    sn_face_places(body, face, false, at);
    sn_face_places(body, face, true, rest);
    int nearest = shares.x >= sn_max(shares.y, shares.z) ? 0 : shares.y >= shares.z ? 1 : 2;
    hit->position = sn_triangle_point(at, shares);
    hit->normal = sn_unit(sn_triangle_area(at));
    hit->rest = sn_triangle_point(rest, shares);
    hit->uv = sn_blend_uvs(*sn_face_uv(body, face, 0), *sn_face_uv(body, face, 1), *sn_face_uv(body, face, 2), shares);
    hit->tet = face / 4;
    hit->face = (int)(face % 4);
    hit->particle = sn_face_particle(body, face, nearest);
}

bool sinew_soft_body_pick(const sinew_soft_body *body, sinew_vec3 origin, sinew_vec3 direction, sinew_soft_hit *hit) {
    direction = sn_unit(direction);
    float least = INFINITY;
    /* After a cut that ran out of memory the list of the surface is out of date, so every face is tried. */
    size_t count = body->stale ? 4 * body->tet_count : body->surface_count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t face = body->stale ? i : body->surface_faces[i];
        sinew_vec3 at[3];
        sn_face_places(body, face, false, at);
        sinew_vec3 area = sn_triangle_area(at);
        float approach = sn_dot(area, direction);
        if (approach >= 0 || *sn_face_kind(body, face) == SN_FACE_JOINED)
            continue;
        float distance = sn_dot(area, sn_sub(at[0], origin)) / approach;
        if (!(distance >= 0 && distance < least))
            continue;
        sinew_vec3 shares = sn_triangle_shares(at, sn_add_scaled(origin, direction, distance));
        if (sn_min(shares.x, sn_min(shares.y, shares.z)) < -PICK_MARGIN)
            continue;
        hit->distance = least = distance;
        describe_hit(body, face, shares, hit);
    }
    return least < INFINITY;
}

const sinew_soft_event_info *sinew_soft_body_next_event(sinew_soft_body *body) {
    if (body->events_made - body->events_taken > SN_MAX_EVENTS)
        body->events_taken = body->events_made - SN_MAX_EVENTS;
    if (body->events_taken == body->events_made)
        return NULL;
    return &body->events[body->events_taken++ % SN_MAX_EVENTS];
}
