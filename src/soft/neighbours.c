/* Finds the faces that each particle of a surface may touch, through a hashed grid: Teschner and others, "Optimized
   spatial hashing for collision detection of deformable objects", 2003. */
#include <string.h>

#include "soft/world.h"

static const float REACH = 0.5f;                      /* as a share of the typical edge */
static const float CELL = 2;                          /* in reaches */
static const float FACING = -0.05f;                   /* surfaces that meet have normals with a product below this */
static const float REST_SLACK = 0.01f, REST_NEAR = 5; /* in reaches */
enum { MOST_CELLS_ACROSS = 16 /* for one face */, FARTHEST_CELL = 1 << 20 };

static int cell_of(const sinew_soft_world *world, float coordinate) {
    return (int)(sn_clamp(coordinate * world->cells_per_metre, -FARTHEST_CELL, FARTHEST_CELL) + FARTHEST_CELL);
}

/* Cells that follow each other along x do so in the table too, so a row of them is one run of marks. */
static uint32_t slot_of(const sinew_soft_world *world, int x, int y, int z) {
    return ((uint32_t)x + ((uint32_t)y * 19349663u ^ (uint32_t)z * 83492791u)) & (uint32_t)(world->cell_count - 1);
}

static uint32_t slot_at(const sinew_soft_world *world, sinew_vec3 at) {
    return slot_of(world, cell_of(world, at.x), cell_of(world, at.y), cell_of(world, at.z));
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
        world->probes[world->probe_count++] = (sn_probe){at, sn_unit(world->normals[particle]), index, particle};
    }
}

static void sort_marks(sinew_soft_world *world) {
    memset(world->cells, 0, (world->cell_count + 1) * sizeof *world->cells);
    for (size_t i = 0; i < world->probe_count; i++)
        world->cells[slot_at(world, world->probes[i].position)]++;
    for (size_t i = 0; i < world->cell_count; i++)
        world->cells[i + 1] += world->cells[i];
    for (uint32_t i = 0; i < world->probe_count; i++) {
        const sn_probe *probe = &world->probes[i];
        world->marks[--world->cells[slot_at(world, probe->position)]] =
            (sn_probe_mark){probe->position, world->reach, probe->normal, i};
    }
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
    sinew_vec3 at[3], normal, middle, half; /* the last two are its bounds */
} seeker;

/* The far side of a thin part lies behind a face and faces away from it, just as an intruder does, but it lay there
   at rest too. So does a neighbour round a sharp fold. */
static bool lies_behind_at_rest(const sinew_soft_world *world, const sn_probe *probe, const sn_patch *patch) {
    const sn_particle *particles = patch->body->particles, *own = &particles[probe->particle];
    sinew_vec3 at[3];
    for (int i = 0; i < 3; i++)
        at[i] = particles[patch->particles[i]].rest;
    sinew_vec3 offset = sn_sub(own->rest, sn_triangle_centre(at)), area = sn_triangle_area(at);
    float near = REST_NEAR * sn_max(world->reach, REACH * own->spacing), height = sn_dot(offset, area);
    return height < 0 && sn_dot(offset, offset) < near * near &&
           height * height > sn_square(REST_SLACK * world->reach) * sn_dot(area, area);
}

static void offer(const sinew_soft_world *world, const seeker *face, sn_probe_mark *mark) {
    sn_probe *probe = &world->probes[mark->probe];
    const uint32_t *corners = face->patch.particles;
    if (probe->body == face->face.body &&
        (corners[0] == probe->particle || corners[1] == probe->particle || corners[2] == probe->particle ||
         lies_behind_at_rest(world, probe, &face->patch)))
        return;
    float distance =
        sn_distance(probe->position, sn_triangle_point(face->at, sn_triangle_nearest(face->at, probe->position)));
    if (distance >= mark->reach)
        return;
    remember(probe, face->face, distance);
    if (probe->face_count == SN_NEAR_FACES)
        mark->reach = probe->distances[SN_NEAR_FACES - 1];
}

/* Nearly all fail, so the tests are joined without branches. */
static void seek_in_run(const sinew_soft_world *world, const seeker *face, uint32_t begin, uint32_t end) {
    for (sn_probe_mark *mark = world->marks + begin; mark < world->marks + end; mark++) {
        sinew_vec3 offset = sn_sub(mark->position, face->middle);
        sinew_vec3 beyond = sn_sub(sn_vec3(fabsf(offset.x), fabsf(offset.y), fabsf(offset.z)), face->half);
        float gap = sn_max(sn_largest(beyond), fabsf(sn_dot(sn_sub(mark->position, face->at[0]), face->normal)));
        if (sn_max(gap - mark->reach, sn_dot(mark->normal, face->normal) - FACING) < 0)
            offer(world, face, mark);
    }
}

static void seek_probes(const sinew_soft_world *world, sn_surface_face index) {
    seeker face = {.face = index};
    face.patch = sn_face_patch(world, index, face.at);
    face.normal = sn_unit(sn_triangle_area(face.at));
    sinew_vec3 low = sn_lower(face.at[0], sn_lower(face.at[1], face.at[2]));
    sinew_vec3 high = sn_upper(face.at[0], sn_upper(face.at[1], face.at[2]));
    face.middle = sn_lerp(low, high, 0.5f);
    face.half = sn_sub(high, face.middle);
    int first[3], last[3];
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = cell_of(world, sn_component(low, axis) - world->reach);
        last[axis] = cell_of(world, sn_component(high, axis) + world->reach);
        if (last[axis] - first[axis] >= MOST_CELLS_ACROSS)
            return;
    }
    for (int z = first[2]; z <= last[2]; z++) {
        for (int y = first[1]; y <= last[1]; y++) {
            uint32_t from = slot_of(world, first[0], y, z), to = slot_of(world, last[0], y, z);
            seek_in_run(world, &face, world->cells[from], world->cells[to < from ? world->cell_count : to + 1]);
            if (to < from)
                seek_in_run(world, &face, 0, world->cells[to + 1]);
        }
    }
}

void sn_find_neighbours(sinew_soft_world *world) {
    world->reach = 0;
    for (size_t i = 0; i < world->body_count; i++)
        world->reach += REACH * world->bodies[i]->spacing / (float)world->body_count;
    world->cells_per_metre = 1 / (CELL * world->reach);
    world->knows_neighbours = true;
    world->probe_count = world->touching_count = 0;
    for (uint32_t i = 0; i < world->body_count; i++)
        place_probes(world, i);
    sort_marks(world);
    for (uint32_t body = 0; body < world->body_count; body++)
        for (uint32_t i = 0; i < world->bodies[body]->surface_count; i++)
            seek_probes(world, (sn_surface_face){body, i});
    for (uint32_t i = 0; i < world->probe_count; i++)
        if (world->probes[i].face_count > 0)
            world->touching[world->touching_count++] = i;
}

/* Only motion against each other matters, and the spread of all motion bounds that. */
bool sn_neighbours_are_stale(const sinew_soft_world *world, float share) {
    if (!world->knows_neighbours)
        return true;
    sinew_vec3 low = {INFINITY, INFINITY, INFINITY}, high = sn_scale(low, -1);
    for (size_t i = 0; i < world->probe_count; i++) {
        const sn_probe *probe = &world->probes[i];
        sinew_vec3 moved = sn_sub(sn_xyz(world->bodies[probe->body]->points[probe->particle]), probe->position);
        low = sn_lower(low, moved);
        high = sn_upper(high, moved);
    }
    return sn_largest(sn_sub(high, low)) > share * world->reach;
}
