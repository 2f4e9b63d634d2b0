#include "soft/topology.h"

#include <string.h>

#include "base/hash.h"
#include "geometry/sets.h"

enum { SLOTS_PER_TET = 12 };

sinew_status sn_soft_reserve(sinew_soft_body *body, size_t particles, size_t tets) {
    sn_arena *memory = &body->memory;
    size_t particle_room = body->particle_count + particles + 1, tet_room = body->tet_count + tets;
    if (tet_room > SINEW_SOFT_MAX_TETS || particle_room > 4 * (size_t)SINEW_SOFT_MAX_TETS)
        return sn_fail(memory->context, SINEW_ERROR_LIMIT, "A soft body holds at most %d tetrahedra. Use fewer.",
                       SINEW_SOFT_MAX_TETS);
    SN_RESERVE(memory, body->particles, particle_room);
    SN_RESERVE(memory, body->holds, particle_room);
    SN_RESERVE(memory, body->points, particle_room);
    SN_RESERVE(memory, body->velocities, particle_room);
    SN_RESERVE(memory, body->tets, tet_room);
    SN_RESERVE(memory, body->uvs, sinew_tet_uv_slot(tet_room, 0, 0));
    if (body->keeps_births)
        SN_RESERVE(memory, body->births, body->birth_count + particles + 1);
    return sn_arena_status(memory);
}

static void link_corner(sinew_soft_body *body, uint32_t link) {
    sn_tet *tet = &body->tets[link / 4];
    sn_particle *particle = &body->particles[tet->corners[link % 4]];
    tet->next_links[link % 4] = particle->first_link;
    particle->first_link = link;
    particle->changed = body->stale = true;
}

static void unlink_corner(sinew_soft_body *body, uint32_t link) {
    sn_particle *particle = &body->particles[body->tets[link / 4].corners[link % 4]];
    uint32_t *at = &particle->first_link;
    while (*at != link)
        at = &body->tets[*at / 4].next_links[*at % 4];
    *at = body->tets[link / 4].next_links[link % 4];
    particle->changed = body->stale = true;
}

void sn_link_tet(sinew_soft_body *body, uint32_t tet) {
    for (uint32_t corner = 0; corner < 4; corner++)
        link_corner(body, 4 * tet + corner);
}

uint32_t sn_face_across(const sinew_soft_body *body, uint32_t face) {
    uint32_t second = sn_face_particle(body, face, 1), third = sn_face_particle(body, face, 2);
    SN_EACH_LINK (body, sn_face_particle(body, face, 0), link) {
        const sn_tet *other = &body->tets[link / 4];
        int b = sn_corner_of(other, second), c = b < 0 ? -1 : sn_corner_of(other, third);
        if (c >= 0 && link / 4 != face / 4)
            return link / 4 * 4 + (0 + 1 + 2 + 3) - link % 4 - (uint32_t)b - (uint32_t)c;
    }
    return SN_NO_LINK;
}

bool sn_is_buried(const sinew_soft_body *body, uint32_t particle) {
    SN_EACH_LINK (body, particle, link) {
        for (uint32_t face = 0; face < 4; face++)
            if (face != link % 4 && body->tets[link / 4].faces[face] != SN_FACE_JOINED)
                return false;
    }
    return true;
}

float sn_quality_around(const sinew_soft_body *body, uint32_t particle, sinew_vec3 place) {
    float worst = 1;
    SN_EACH_LINK (body, particle, link) {
        sn_tet_shape shape = sn_shape_of(body, link / 4, true);
        shape.at[link % 4] = place;
        worst = sn_min(worst, sn_tet_quality(&shape));
    }
    return worst;
}

void sn_weigh_tet(sinew_soft_body *body, uint32_t tet) {
    sn_tet_shape shape = sn_shape_of(body, tet, true);
    body->tets[tet].volume = sn_tet_volume(&shape);
    body->tets[tet].girth = body->tets[tet].volume / sn_square(sn_tet_size(&shape));
}

static void place_between(sinew_soft_body *body, uint32_t particle, uint32_t from, uint32_t to, float t) {
    sinew_vec3 position = sn_lerp(sn_xyz(body->points[from]), sn_xyz(body->points[to]), t);
    sinew_vec3 velocity = sn_lerp(sn_xyz(body->velocities[from]), sn_xyz(body->velocities[to]), t);
    body->particles[particle].rest = sn_lerp(body->particles[from].rest, body->particles[to].rest, t);
    body->points[particle] = (sinew_vec4){position.x, position.y, position.z, 0};
    body->velocities[particle] = (sinew_vec4){velocity.x, velocity.y, velocity.z, 0};
    if (body->keeps_births)
        body->births[body->birth_count++] = (sn_birth){particle, from, to, t};
}

static uint32_t add_particle(sinew_soft_body *body, uint32_t from, uint32_t to, float t) {
    uint32_t added = (uint32_t)body->particle_count++;
    const sn_particle *a = &body->particles[from], *b = &body->particles[to];
    body->particles[added] = (sn_particle){.first_link = SN_NO_LINK,
                                           .spacing = sn_mix(a->spacing, b->spacing, t),
                                           .stroke = from == to ? a->stroke : body->blade.stroke,
                                           .kept_level = from == to ? a->kept_level : 0};
    body->holds[added] = sn_blend_holds(&body->holds[from], &body->holds[to], t);
    place_between(body, added, from, to, t);
    return added;
}

sinew_status sn_slide_particle(sinew_soft_body *body, uint32_t particle, uint32_t toward, float t) {
    SN_TRY(sn_soft_reserve(body, 0, 0));
    place_between(body, particle, particle, toward, t);
    SN_EACH_LINK (body, particle, link) {
        sn_weigh_tet(body, link / 4);
        for (int i = 0; i < 4; i++)
            body->particles[body->tets[link / 4].corners[i]].changed = body->stale = true;
    }
    return SINEW_OK;
}

bool sn_can_split_edge(const sinew_soft_body *body, uint32_t from, uint32_t to, float t) {
    sinew_vec3 middle = sn_lerp(body->particles[from].rest, body->particles[to].rest, t);
    SN_EACH_LINK (body, from, link) {
        const sn_tet *tet = &body->tets[link / 4];
        int far = sn_corner_of(tet, to);
        if (far < 0)
            continue;
        sn_tet_shape near_half = sn_shape_of(body, link / 4, true), far_half = near_half;
        near_half.at[far] = far_half.at[link % 4] = middle;
        if (!(sn_min(sn_tet_quality(&near_half), sn_tet_quality(&far_half)) >= tet->least_quality))
            return false;
    }
    return true;
}

/* Which of a face's corners a tetrahedron's corner is. */
static int place_on_face(int face, int corner) {
    return sinew_tet_face_corner(face, 0) == corner ? 0 : sinew_tet_face_corner(face, 1) == corner ? 1 : 2;
}

/* `tet` keeps its corner `near`; a new one gets `far`. */
static void halve_tet(sinew_soft_body *body, uint32_t tet, int near, int far, uint32_t middle, float t) {
    uint32_t added = (uint32_t)body->tet_count++;
    body->tets[added] = body->tets[tet];
    memcpy(sn_face_uv(body, 4 * added, 0), sn_face_uv(body, 4 * tet, 0), SLOTS_PER_TET * sizeof *body->uvs);
    for (int face = 0; face < 4; face++) {
        if (face == near || face == far)
            continue;
        sinew_vec2 *kept = &body->uvs[sinew_tet_uv_slot(tet, face, place_on_face(face, far))];
        sinew_vec2 *given = &body->uvs[sinew_tet_uv_slot(added, face, place_on_face(face, near))];
        *kept = *given = sn_lerp_uv(*given, *kept, t);
    }
    unlink_corner(body, 4 * tet + (uint32_t)far);
    body->tets[tet].corners[far] = body->tets[added].corners[near] = middle;
    body->tets[tet].faces[near] = body->tets[added].faces[far] = SN_FACE_JOINED;
    link_corner(body, 4 * tet + (uint32_t)far);
    sn_link_tet(body, added);
    sn_weigh_tet(body, tet);
    sn_weigh_tet(body, added);
}

sinew_status sn_split_edge(sinew_soft_body *body, uint32_t from, uint32_t to, float t) {
    size_t around = 0;
    SN_EACH_LINK (body, from, link) {
        around += sn_corner_of(&body->tets[link / 4], to) >= 0;
    }
    SN_TRY(sn_soft_reserve(body, 1, around));
    uint32_t middle = add_particle(body, from, to, t);
    body->particles[from].changed = true;
    SN_EACH_LINK (body, from, link) {
        int far = sn_corner_of(&body->tets[link / 4], to);
        if (far >= 0)
            halve_tet(body, link / 4, (int)(link % 4), far, middle, t);
    }
    return SINEW_OK;
}

void sn_remove_tet(sinew_soft_body *body, uint32_t tet) {
    uint32_t last = (uint32_t)--body->tet_count;
    if (body->tets[tet].cluster < body->schedule.cluster_count)
        body->schedule.clusters[body->tets[tet].cluster].changed = true;
    for (uint32_t corner = 0; corner < 4; corner++) {
        unlink_corner(body, 4 * tet + corner);
        if (last != tet)
            unlink_corner(body, 4 * last + corner);
    }
    if (last == tet)
        return;
    body->tets[tet] = body->tets[last];
    memcpy(sn_face_uv(body, 4 * tet, 0), sn_face_uv(body, 4 * last, 0), SLOTS_PER_TET * sizeof *body->uvs);
    sn_link_tet(body, tet);
}

/* The tetrahedra around one particle, and a hash table in which joined faces find each other. */
typedef struct fan {
    sn_arena memory;
    uint32_t *links, *groups;
    size_t count;
    struct {
        uint64_t edge; /* the face's other two particles; never 0 */
        uint32_t member;
    } * table;
} fan;

static sinew_status group_fan(const sinew_soft_body *body, uint32_t particle, fan *around) {
    around->count = 0;
    SN_EACH_LINK (body, particle, link) {
        around->count++;
    }
    size_t slots = 16;
    while (slots < 4 * around->count)
        slots *= 2;
    SN_RESERVE(&around->memory, around->links, around->count);
    SN_RESERVE(&around->memory, around->groups, around->count);
    SN_RESERVE(&around->memory, around->table, slots);
    SN_TRY(sn_arena_status(&around->memory));
    memset(around->table, 0, slots * sizeof *around->table);
    uint32_t member = 0;
    SN_EACH_LINK (body, particle, link) {
        const sn_tet *tet = &body->tets[link / 4];
        around->links[member] = link;
        around->groups[member] = member;
        for (int i = 0; i < 3; i++) {
            if (tet->faces[sinew_tet_face_corner((int)(link % 4), i)] != SN_FACE_JOINED)
                continue;
            uint64_t a = sn_face_particle(body, link, (i + 1) % 3), b = sn_face_particle(body, link, (i + 2) % 3);
            uint64_t edge = a < b ? a << 32 | b : b << 32 | a;
            size_t slot = sn_scramble(edge) & (slots - 1);
            while (around->table[slot].edge && around->table[slot].edge != edge)
                slot = (slot + 1) & (slots - 1);
            if (around->table[slot].edge)
                sn_join_sets(around->groups, member, around->table[slot].member);
            around->table[slot].edge = edge;
            around->table[slot].member = member;
        }
        member++;
    }
    return SINEW_OK;
}

static sinew_status separate(sinew_soft_body *body, uint32_t particle, fan *around) {
    SN_TRY(group_fan(body, particle, around));
    size_t copies = 0;
    for (uint32_t i = 1; i < around->count; i++)
        copies += around->groups[i] == i;
    SN_TRY(sn_soft_reserve(body, copies, 0));
    body->particles[particle].first_link = SN_NO_LINK;
    for (uint32_t i = 0; i < around->count; i++) {
        uint32_t link = around->links[i], group = sn_set_of(around->groups, i), leader = around->links[group];
        sn_tet *tet = &body->tets[link / 4];
        if (group == i && i > 0)
            tet->corners[link % 4] = add_particle(body, particle, particle, 0);
        else
            tet->corners[link % 4] = body->tets[leader / 4].corners[leader % 4];
        link_corner(body, link);
    }
    body->particles[particle].opened = false;
    return SINEW_OK;
}

sinew_status sn_separate_opened(sinew_soft_body *body) {
    fan around = {.memory = sn_arena_make(body->memory.context)};
    sinew_status status = SINEW_OK;
    for (uint32_t i = 0; i < body->particle_count && status == SINEW_OK; i++)
        if (body->particles[i].opened)
            status = separate(body, i, &around);
    sn_arena_free(&around.memory);
    return status;
}

void sn_write_corner_uv(sinew_soft_body *body, uint32_t face, int corner, sinew_vec2 uv) {
    uint32_t tet = face / 4;
    int own = (int)(face % 4), shared = sinew_tet_face_corner(own, corner);
    for (int other = 0; other < 4; other++)
        if (other != shared && (other == own || body->tets[tet].faces[other] == SN_FACE_JOINED))
            body->uvs[sinew_tet_uv_slot(tet, other, place_on_face(other, shared))] = uv;
}
