/* Finds the faces that each particle of a surface may touch, through a hashed grid: Teschner and others, "Optimized
   spatial hashing for collision detection of deformable objects", 2003. */
#include <string.h>

#include "soft/world.h"

static const float REACH = 0.5f;       /* as a share of the typical edge */
static const float CELL = 3;           /* in reaches */
static const float FACING = -0.05f;    /* surfaces that meet have normals with a product below this */
static const float REST_SLACK = 0.01f; /* in reaches */
enum { MOST_CELLS_PER_FACE = 4096, FARTHEST_CELL = 1 << 20 };

static int cell_of(const sinew_soft_world *world, float coordinate) {
    return (int)(sn_clamp(coordinate / (CELL * world->reach), -FARTHEST_CELL, FARTHEST_CELL) + FARTHEST_CELL);
}

static uint32_t *cell_at(const sinew_soft_world *world, int x, int y, int z) {
    uint32_t hash = (uint32_t)x * 73856093u ^ (uint32_t)y * 19349663u ^ (uint32_t)z * 83492791u;
    return &world->cells[hash & (world->cell_count - 1)];
}

static void place_probes(sinew_soft_world *world, uint32_t index) {
    const sinew_soft_body *body = world->bodies[index];
    memset(world->normals, 0, body->particle_count * sizeof *world->normals);
    for (uint32_t i = 0; i < body->surface_count; i++) {
        sinew_vec3 at[3];
        sn_patch patch = sn_face_patch(world, (sn_surface_face){index, i}, at);
        sinew_vec3 area = sn_triangle_area(at);
        for (int corner = 0; corner < 3; corner++)
            world->normals[patch.particles[corner]] = sn_add(world->normals[patch.particles[corner]], area);
    }
    for (size_t i = 0; i < body->surface_particle_count; i++) {
        uint32_t particle = body->surface_particles[i];
        sinew_vec3 at = sn_xyz(body->points[particle]);
        uint32_t *cell = cell_at(world, cell_of(world, at.x), cell_of(world, at.y), cell_of(world, at.z));
        world->probes[world->probe_count] = (sn_probe){at, sn_unit(world->normals[particle]), index, particle, *cell};
        *cell = (uint32_t)world->probe_count++;
    }
}

/* The far side of a thin part lies behind a face and faces away from it, just as an intruder does, but it lay there
   at rest too. So does a neighbour round a sharp fold. */
static bool lies_behind_at_rest(const sinew_soft_world *world, const sn_probe *probe, const sn_patch *patch) {
    const sn_particle *particles = patch->body->particles;
    sinew_vec3 point = particles[probe->particle].rest, at[3];
    for (int i = 0; i < 3; i++)
        at[i] = particles[patch->particles[i]].rest;
    sinew_vec3 offset = sn_sub(point, sn_triangle_point(at, sn_triangle_nearest(at, point)));
    float near = 4 * sn_max(world->reach, REACH * particles[probe->particle].spacing);
    return sn_length(offset) < near && sn_dot(offset, sn_unit(sn_triangle_area(at))) < -REST_SLACK * world->reach;
}

static void remember(sn_probe *probe, sn_surface_face face, float distance) {
    for (uint32_t i = 0; i < probe->face_count; i++)
        if (probe->faces[i].index == face.index && probe->faces[i].body == face.body)
            return;
    uint32_t at = probe->face_count < SN_NEAR_FACES ? probe->face_count++ : SN_NEAR_FACES - 1;
    for (; at > 0 && probe->distances[at - 1] > distance; at--) {
        probe->faces[at] = probe->faces[at - 1];
        probe->distances[at] = probe->distances[at - 1];
    }
    probe->faces[at] = face;
    probe->distances[at] = distance;
}

typedef struct seeker {
    sn_surface_face face;
    sn_patch patch;
    sinew_vec3 at[3], normal;
} seeker;

static void offer(const sinew_soft_world *world, const seeker *face, sn_probe *probe) {
    float farthest = probe->face_count == SN_NEAR_FACES ? probe->distances[SN_NEAR_FACES - 1] : world->reach;
    if (fabsf(sn_dot(sn_sub(probe->position, face->at[0]), face->normal)) >= farthest)
        return;
    const uint32_t *corners = face->patch.particles;
    bool own = probe->body == face->face.body;
    if (own && (corners[0] == probe->particle || corners[1] == probe->particle || corners[2] == probe->particle))
        return;
    float distance =
        sn_distance(probe->position, sn_triangle_point(face->at, sn_triangle_nearest(face->at, probe->position)));
    if (distance < farthest && !(own && lies_behind_at_rest(world, probe, &face->patch)))
        remember(probe, face->face, distance);
}

static void seek_probes(const sinew_soft_world *world, sn_surface_face index) {
    seeker face = {.face = index};
    face.patch = sn_face_patch(world, index, face.at);
    face.normal = sn_unit(sn_triangle_area(face.at));
    sinew_vec3 low = sn_lower(face.at[0], sn_lower(face.at[1], face.at[2]));
    sinew_vec3 high = sn_upper(face.at[0], sn_upper(face.at[1], face.at[2]));
    int first[3], last[3];
    float cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = cell_of(world, sn_component(low, axis) - world->reach);
        last[axis] = cell_of(world, sn_component(high, axis) + world->reach);
        cells *= (float)(last[axis] - first[axis] + 1);
    }
    for (int x = first[0]; x <= last[0] && cells <= MOST_CELLS_PER_FACE; x++)
        for (int y = first[1]; y <= last[1]; y++)
            for (int z = first[2]; z <= last[2]; z++)
                for (uint32_t i = *cell_at(world, x, y, z); i != SN_NO_LINK; i = world->probes[i].next_in_cell)
                    if (sn_dot(world->probes[i].normal, face.normal) < FACING)
                        offer(world, &face, &world->probes[i]);
}

void sn_find_neighbours(sinew_soft_world *world) {
    world->reach = 0;
    for (size_t i = 0; i < world->body_count; i++)
        world->reach += REACH * world->bodies[i]->spacing / (float)world->body_count;
    memset(world->cells, 0xFF, world->cell_count * sizeof *world->cells);
    world->probe_count = world->touching_count = 0;
    for (uint32_t i = 0; i < world->body_count; i++)
        place_probes(world, i);
    for (uint32_t body = 0; body < world->body_count; body++)
        for (uint32_t i = 0; i < world->bodies[body]->surface_count; i++)
            seek_probes(world, (sn_surface_face){body, i});
    for (uint32_t i = 0; i < world->probe_count; i++)
        if (world->probes[i].face_count > 0)
            world->touching[world->touching_count++] = i;
}

/* Only motion against each other matters, and the spread of all motion bounds that. */
bool sn_neighbours_are_stale(const sinew_soft_world *world) {
    sinew_vec3 low = {INFINITY, INFINITY, INFINITY}, high = sn_scale(low, -1);
    for (size_t i = 0; i < world->probe_count; i++) {
        const sn_probe *probe = &world->probes[i];
        sinew_vec3 moved = sn_sub(sn_xyz(world->bodies[probe->body]->points[probe->particle]), probe->position);
        low = sn_lower(low, moved);
        high = sn_upper(high, moved);
    }
    return sn_largest(sn_sub(high, low)) > world->reach;
}
