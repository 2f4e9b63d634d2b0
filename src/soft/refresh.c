/* Brings masses, constraints, pieces and the list of the surface up to date after an edit. */
#include "geometry/sets.h"
#include "soft/rider.h"
#include "soft/world.h"

/* In shear moduli. A compressible material's sound is slow, but shearing still needs short substeps. */
static const float LEAST_STIFFNESS = 4.5f;

void sn_soft_change_all(sinew_soft_body *body) {
    for (size_t i = 0; i < body->particle_count; i++)
        body->particles[i].changed = true;
    body->stale = true;
}

float sn_particle_mass(const sinew_soft_body *body, size_t particle) {
    if (!body->particles[particle].changed)
        return body->particles[particle].mass;
    float mass = 0;
    SN_EACH_LINK (body, particle, link)
        mass += body->tets[link / 4].volume * body->materials[body->tets[link / 4].region].density / 4;
    return mass;
}

/* An edge's stiffness comes from all tetrahedra around it, so every cluster that has a changed particle changes. */
static void weigh_changed(sinew_soft_body *body) {
    for (uint32_t i = 0; i < body->particle_count; i++) {
        sn_particle *particle = &body->particles[i];
        if (!particle->changed)
            continue;
        particle->mass = sn_particle_mass(body, i);
        SN_EACH_LINK (body, i, link) {
            const sn_tet *tet = &body->tets[link / 4];
            particle->region = tet->region;
            body->schedule.clusters[tet->cluster].changed = true;
        }
        particle->changed = false;
    }
}

static void survey_materials(sinew_soft_body *body) {
    bool used[SINEW_SOFT_MAX_REGIONS] = {0};
    for (size_t i = 0; i < body->tet_count; i++)
        used[body->tets[i].region] = true;
    body->wave_speed = 0;
    body->can_tear = false;
    for (int region = 0; region < SINEW_SOFT_MAX_REGIONS; region++) {
        if (!used[region])
            continue;
        sn_moduli moduli = sn_soft_moduli(body, region);
        float stiffest = sn_max(moduli.bulk + moduli.shear * 4 / 3, LEAST_STIFFNESS * moduli.shear);
        float speed = sqrtf(stiffest / body->materials[region].density);
        body->wave_speed = sn_max(body->wave_speed, speed);
        body->can_tear |= body->materials[region].tear_strain > 0;
    }
}

/* Particles that no tetrahedron uses get SN_NO_LINK. */
static sinew_status number_pieces(sinew_soft_body *body) {
    uint32_t *piece_of = body->piece_of;
    for (uint32_t i = 0; i < body->particle_count; i++)
        piece_of[i] = i;
    for (size_t i = 0; i < body->tet_count; i++) {
        const uint32_t *corners = body->tets[i].corners;
        for (int corner = 1; corner < 4; corner++)
            if (piece_of[corners[0]] != piece_of[corners[corner]])
                sn_join_sets(piece_of, corners[0], corners[corner]);
    }
    body->piece_count = 0;
    for (uint32_t i = 0; i < body->particle_count; i++) {
        if (body->particles[i].first_link == SN_NO_LINK)
            piece_of[i] = SN_NO_LINK;
        else
            piece_of[i] = piece_of[i] == i ? (uint32_t)body->piece_count++ : piece_of[piece_of[i]];
    }
    SN_RESERVE(&body->memory, body->pieces, body->piece_count);
    SN_RESERVE(&body->memory, body->tangles, body->piece_count);
    return sn_arena_status(&body->memory);
}

/* Faces that are still on the surface keep their places, so that a cut changes little of the render buffers. */
static sinew_status list_faces(sinew_soft_body *body) {
    size_t total = 0, count = body->surface_count, hole = 0;
    for (size_t i = 0; i < body->tet_count; i++) {
        body->tets[i].listed = 0;
        for (int face = 0; face < 4; face++)
            total += body->tets[i].faces[face] != SN_FACE_JOINED;
    }
    SN_RESERVE(&body->memory, body->surface_faces, total);
    SN_RESERVE(&body->memory, body->surface_corners, 3 * total);
    SN_TRY(sn_arena_status(&body->memory));
    uint32_t *faces = body->surface_faces;
    for (size_t i = 0; i < count; i++) {
        if (i < total && faces[i] / 4 < body->tet_count && *sn_face_kind(body, faces[i]) != SN_FACE_JOINED)
            body->tets[faces[i] / 4].listed |= (uint8_t)(1 << faces[i] % 4);
        else
            faces[i] = SN_NO_LINK;
    }
    for (uint32_t face = 0; face < 4 * body->tet_count; face++) {
        if (*sn_face_kind(body, face) == SN_FACE_JOINED || body->tets[face / 4].listed >> face % 4 & 1)
            continue;
        while (hole < count && faces[hole] != SN_NO_LINK)
            hole++;
        faces[hole++] = face;
    }
    body->surface_count = total;
    return SINEW_OK;
}

static void list_surface_particles(sinew_soft_body *body) {
    for (size_t i = 0; i < body->particle_count; i++)
        body->particles[i].on_surface = false;
    for (size_t i = 0; i < body->surface_count; i++) {
        for (int corner = 0; corner < 3; corner++) {
            uint32_t particle = sn_face_particle(body, body->surface_faces[i], corner);
            body->surface_corners[3 * i + corner] = particle;
            body->particles[particle].on_surface = true;
        }
    }
    body->surface_particle_count = 0;
    for (uint32_t i = 0; i < body->particle_count; i++)
        if (body->particles[i].on_surface)
            body->surface_particles[body->surface_particle_count++] = i;
}

static sinew_status derive(sinew_soft_body *body, sn_arena *scratch) {
    size_t count = body->particle_count;
    SN_RESERVE(&body->memory, body->predicted, count + 1);
    SN_RESERVE(&body->memory, body->piece_of, count);
    SN_RESERVE(&body->memory, body->surface_particles, count);
    SN_RESERVE(&body->memory, body->anchors, count);
    SN_TRY(sn_arena_status(&body->memory));
    sn_members members;
    SN_TRY(sn_list_clusters(body, scratch, &members));
    weigh_changed(body);
    SN_TRY(sn_build_batches(body, scratch, &members));
    survey_materials(body);
    SN_TRY(number_pieces(body));
    if (body->bone_count)
        sn_untie_severed(body);
    SN_TRY(list_faces(body));
    list_surface_particles(body);
    return body->rider ? sn_rider_unbridge(body, body->rider, scratch) : SINEW_OK;
}

sinew_status sn_soft_refresh(sinew_soft_body *body) {
    if (!body->stale)
        return SINEW_OK;
    if (body->world)
        body->world->knows_neighbours = false;
    sn_arena scratch = sn_arena_make(body->memory.context);
    sinew_status status = derive(body, &scratch);
    sn_arena_free(&scratch);
    body->stale = status != SINEW_OK;
    return status;
}

sinew_status sn_soft_take_up(sinew_context *context, sinew_soft_body *body) {
    if (context != body->memory.context)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "The body was made with another context. Use that one.");
    return sn_soft_refresh(body);
}
