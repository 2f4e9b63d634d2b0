/* Makes a body from tetrahedra, and answers questions about it. */
#include <string.h>

#include "soft/rider.h"
#include "soft/topology.h"
#include "soft/unwrap.h"
#include "soft/world.h"

static const float DEGENERATE_QUALITY = 1e-6f; /* below this, floats cannot tell which way round it is */
static const float SLIVER_QUALITY = 0.02f;     /* cuts leave nothing worse ... */
static const float SLIVER_SHARE = 0.05f;       /* ... unless it is this share of a bad one that was given */
static const float SMALLEST_EXTENT = 1e-4f, LARGEST_EXTENT = 1e5f;

sinew_status sn_soft_check_extent(sinew_context *context, float extent) {
    if (extent == 0 || (extent >= SMALLEST_EXTENT && extent <= LARGEST_EXTENT))
        return SINEW_OK;
    return sn_fail(context, SINEW_ERROR_LIMIT,
                   "The body is %g across, and must be between %g and %g. Scale it to metres.", extent, SMALLEST_EXTENT,
                   LARGEST_EXTENT);
}

static sinew_status check_mesh(sinew_context *context, const sinew_tet_mesh *mesh) {
    if (mesh->tet_count == 0)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE,
                       "There are no tetrahedra. Mesh the volume, not only its surface.");
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (!sn_finite(mesh->positions[i]))
            return sn_fail(context, SINEW_ERROR_MALFORMED,
                           "Vertex %zu (counting from 0) is not at a finite place. Export the mesh again.", i);
    size_t wrong = sn_first_out_of_range(mesh->corners, 4 * mesh->tet_count, mesh->vertex_count);
    if (wrong < 4 * mesh->tet_count)
        return sn_fail(context, SINEW_ERROR_MALFORMED,
                       "Tetrahedron %zu (counting from 0) has the index %u, but there are only %zu vertices. "
                       "Check that indices start at 0.",
                       wrong / 4, mesh->corners[wrong], mesh->vertex_count);
    return SINEW_OK;
}

static sinew_status add_tet(sinew_soft_body *body, const uint32_t corners[4], uint8_t region) {
    uint32_t index = (uint32_t)body->tet_count++;
    sn_tet *tet = &body->tets[index];
    *tet = (sn_tet){.faces = {SN_FACE_JOINED, SN_FACE_JOINED, SN_FACE_JOINED, SN_FACE_JOINED}, .region = region};
    memcpy(tet->corners, corners, sizeof tet->corners);
    sn_tet_shape shape = sn_shape_of(body, index, true);
    if (sn_tet_volume(&shape) < 0) {
        tet->corners[2] = corners[3];
        tet->corners[3] = corners[2];
        shape = sn_shape_of(body, index, true);
    }
    float quality = sn_tet_quality(&shape);
    bool repeats = false;
    for (int i = 1; i < 4; i++)
        repeats |= sn_corner_of(tet, tet->corners[i]) != i;
    if (repeats || !(quality > DEGENERATE_QUALITY))
        return sn_fail(body->memory.context, SINEW_ERROR_MALFORMED,
                       "Tetrahedron %u (counting from 0) is degenerate: its corners lie in one plane. "
                       "Remove it, or mesh the volume again.",
                       index);
    sn_weigh_tet(body, index);
    tet->least_quality = sn_min(SLIVER_QUALITY, SLIVER_SHARE * quality);
    sn_link_tet(body, index);
    return SINEW_OK;
}

static void measure_spacing(sinew_soft_body *body) {
    double total = 0;
    for (uint32_t i = 0; i < body->particle_count; i++) {
        float sum = 0, count = 0;
        SN_EACH_LINK (body, i, link) {
            for (int corner = 0; corner < 3; corner++)
                sum += sn_distance(body->particles[i].rest, body->particles[sn_face_particle(body, link, corner)].rest);
            count += 3;
        }
        body->particles[i].spacing = count > 0 ? sum / count : 0;
        total += sum;
    }
    body->spacing = (float)(total / (12.0 * (double)body->tet_count));
}

static sinew_status take_mesh(sinew_soft_body *body, const sinew_tet_mesh *mesh) {
    SN_TRY(sn_soft_reserve(body, mesh->vertex_count, mesh->tet_count));
    sinew_vec3 low = mesh->positions[mesh->corners[0]], high = low;
    for (size_t i = 0; i < 4 * mesh->tet_count; i++) {
        low = sn_lower(low, mesh->positions[mesh->corners[i]]);
        high = sn_upper(high, mesh->positions[mesh->corners[i]]);
    }
    body->extent = sn_largest(sn_sub(high, low));
    SN_TRY(sn_soft_check_extent(body->memory.context, body->extent));
    body->particle_count = mesh->vertex_count;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        sinew_vec3 at = mesh->positions[i];
        body->particles[i] = (sn_particle){.rest = at, .first_link = SN_NO_LINK};
        body->holds[i] = (sn_hold){0};
        body->points[i] = (sinew_vec4){at.x, at.y, at.z, 0};
        body->velocities[i] = (sinew_vec4){0};
    }
    for (size_t i = 0; i < mesh->tet_count; i++)
        SN_TRY(add_tet(body, &mesh->corners[4 * i], mesh->regions ? mesh->regions[i] : 0));
    memset(body->uvs, 0, sinew_tet_uv_slot(body->tet_count, 0, 0) * sizeof *body->uvs);
    for (int region = 0; region < SINEW_SOFT_MAX_REGIONS; region++)
        body->materials[region] = sinew_soft_material_defaults();
    measure_spacing(body);
    return SINEW_OK;
}

sinew_status sn_soft_hand_over(sinew_status status, sinew_soft_body **body) {
    if (status != SINEW_OK) {
        sinew_soft_body_destroy(*body);
        *body = NULL;
    }
    return status;
}

sinew_status sn_soft_begin(sinew_context *context, const sinew_tet_mesh *mesh, sinew_soft_body **body) {
    *body = NULL;
    SN_TRY(check_mesh(context, mesh));
    *body = sn_arena_new_owner(context, sizeof **body);
    return *body ? sn_soft_hand_over(take_mesh(*body, mesh), body) : SINEW_ERROR_MEMORY;
}

/* Whether a second face of the same three particles winds the other way round. */
static bool opposes(const sinew_soft_body *body, uint32_t face, uint32_t other) {
    int start = 0;
    while (sn_face_particle(body, other, start) != sn_face_particle(body, face, 0))
        start++;
    return sn_face_particle(body, other, (start + 1) % 3) == sn_face_particle(body, face, 2);
}

sinew_status sn_soft_find_surface(sinew_soft_body *body) {
    enum { FACES_PER_REPORT = 1 << 16 };
    sinew_context *context = body->memory.context;
    for (uint32_t face = 0; face < 4 * body->tet_count; face++) {
        if (face % FACES_PER_REPORT == 0)
            SN_TRY(sn_progress(context, (float)face / (float)(4 * body->tet_count)));
        bool joined = *sn_face_kind(body, face) == SN_FACE_JOINED;
        uint32_t other = sn_face_across(body, face);
        if (other == SN_NO_LINK && joined)
            *sn_face_kind(body, face) = 0;
        if (other != SN_NO_LINK &&
            (!opposes(body, face, other) || joined != (*sn_face_kind(body, other) == SN_FACE_JOINED) ||
             sn_face_across(body, other) != face))
            return sn_fail(context, SINEW_ERROR_MALFORMED,
                           "Tetrahedra %u and %u (counting from 0) overlap: one is repeated or turned inside out. "
                           "Mesh the volume again.",
                           face / 4, other / 4);
    }
    return SINEW_OK;
}

sinew_status sn_soft_finish(sinew_soft_body *body) {
    SN_TRY(sn_begin_stage(body->memory.context, "Joining tetrahedra"));
    SN_TRY(sn_soft_find_surface(body));
    if (!body->paints.materials)
        SN_TRY(sn_copy_paints(body->memory.context, NULL, 0, &body->paints));
    return sn_soft_refresh(body);
}

sinew_status sinew_soft_body_create(sinew_context *context, const sinew_tet_mesh *mesh, sinew_soft_body **body) {
    SN_TRY(sn_soft_begin(context, mesh, body));
    SN_TRY(sn_soft_hand_over(sn_soft_finish(*body), body));
    sn_unwrap_box(*body);
    return SINEW_OK;
}

void sinew_soft_body_destroy(sinew_soft_body *body) {
    if (!body)
        return;
    if (body->world)
        sinew_soft_world_remove(body->world, body);
    sn_rider_destroy(body->rider);
    sn_arena_free(&body->paints.memory);
    sn_arena_free(&body->memory);
}
