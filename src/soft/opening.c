#include "soft/opening.h"

#include "soft/rider.h"
#include "soft/topology.h"

sn_opening sn_begin_opening(sinew_vec3 origin, sinew_vec3 normal, bool at_rest) {
    sinew_vec3 across = sn_perpendicular(normal), far = {INFINITY, INFINITY, INFINITY};
    return (sn_opening){.origin = origin,
                        .normal = normal,
                        .axes = {across, sn_cross(across, normal)},
                        .at_rest = at_rest,
                        .low = far,
                        .high = sn_scale(far, -1)};
}

sinew_vec2 sn_opening_uv(const sinew_soft_body *body, const sn_opening *opening, sinew_vec3 place) {
    sinew_vec3 offset = sn_scale(sn_sub(place, opening->origin), 1 / body->extent);
    return (sinew_vec2){0.5f + sn_dot(offset, opening->axes[0]), 0.5f + sn_dot(offset, opening->axes[1])};
}

void sn_open_face(sinew_soft_body *body, sn_opening *opening, uint32_t face) {
    sinew_vec3 rest[3], now[3];
    sn_face_places(body, face, true, rest);
    sn_face_places(body, face, false, now);
    *sn_face_kind(body, face) = SN_FACE_INSIDE;
    for (int i = 0; i < 3; i++) {
        sn_write_corner_uv(body, face, i, sn_opening_uv(body, opening, opening->at_rest ? rest[i] : now[i]));
        body->particles[sn_face_particle(body, face, i)].opened = true;
        opening->low = sn_lower(opening->low, rest[i]);
        opening->high = sn_upper(opening->high, rest[i]);
    }
    float area = sn_length(sn_triangle_area(rest)) / 2;
    opening->event.area += area;
    opening->event.position = sn_add_scaled(opening->event.position, sn_triangle_centre(now), area);
    body->stale = true;
}

static sinew_status remove_met(sinew_soft_body *body, sn_opening *opening, sn_arena *scratch) {
    size_t count = body->tet_count;
    uint32_t *was = SN_NEW_UNCLEARED(scratch, uint32_t, count), *becomes = SN_NEW_UNCLEARED(scratch, uint32_t, count);
    SN_TRY(sn_arena_status(scratch));
    for (uint32_t i = 0; i < count; i++) {
        was[i] = i;
        becomes[i] = SN_NO_LINK;
    }
    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        if (!body->tets[i].met)
            continue;
        sn_tet_shape shape = sn_shape_of(body, i, false);
        if (opening->event.area == 0)
            opening->event.position = sn_tet_centre(&shape);
        opening->event.removed_volume += body->tets[i].volume;
        sn_remove_tet(body, i);
        was[i] = was[body->tet_count];
    }
    for (uint32_t i = 0; i < body->tet_count; i++)
        becomes[was[i]] = i;
    if (body->rider)
        sn_rider_renumber(body->rider, becomes);
    return SINEW_OK;
}

/* Without this a removal that ran out of memory would leave faces that are surface on one side only. */
static void rejoin_met(sinew_soft_body *body) {
    for (uint32_t face = 0; face < 4 * body->tet_count; face++) {
        if (!body->tets[face / 4].met || *sn_face_kind(body, face) != SN_FACE_JOINED)
            continue;
        *sn_face_kind(body, sn_face_across(body, face)) = SN_FACE_JOINED;
    }
}

sinew_status sn_end_opening(sinew_soft_body *body, sn_opening *opening) {
    sn_arena scratch = sn_arena_make(body->memory.context);
    sinew_status status = body->rider ? sn_rider_cut(body, opening, &scratch) : SINEW_OK;
    if (status == SINEW_OK && opening->removes)
        status = remove_met(body, opening, &scratch);
    if (status != SINEW_OK && opening->removes)
        rejoin_met(body);
    sn_arena_free(&scratch);
    SN_TRY(status);
    sinew_soft_event_info event = opening->event;
    if (event.area > 0) {
        SN_TRY(sn_separate_opened(body));
        event.position = sn_scale(event.position, 1 / event.area);
    }
    event.normal = opening->normal;
    if (event.area > 0 || event.removed_volume > 0)
        body->events[body->events_made++ % SN_MAX_EVENTS] = event;
    return SINEW_OK;
}
