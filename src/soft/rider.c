/* Embeds a mesh by barycentric coordinates, which reach a little outside where the tetrahedra are coarser. */
#include "soft/rider.h"

#include "base/hash.h"
#include "base/parallel.h"

static const float HOME_DEPTH = 0.02f; /* of the way to its tetrahedron's centre */
enum { VERTICES_PER_TASK = 256, MOST_TRIANGLES = 1 << 25 };

static struct sn_edge_entry *find_entry(const sn_edge_map *map, uint64_t key) {
    size_t slot = sn_scramble(key) & (map->capacity - 1);
    while (map->entries[slot].key && map->entries[slot].key != key)
        slot = (slot + 1) & (map->capacity - 1);
    return &map->entries[slot];
}

uint32_t *sn_edge_value(sn_arena *arena, sn_edge_map *map, uint32_t a, uint32_t b) {
    if (2 * map->count >= map->capacity) {
        sn_edge_map grown = {.count = map->count, .capacity = sn_max_size(4 * map->capacity, 256)};
        grown.entries = SN_NEW(arena, struct sn_edge_entry, grown.capacity);
        if (!grown.entries)
            return NULL;
        for (size_t i = 0; i < map->capacity; i++)
            if (map->entries[i].key)
                *find_entry(&grown, map->entries[i].key) = map->entries[i];
        sn_arena_release(arena, map->entries);
        *map = grown;
    }
    uint64_t key = (a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a) + 1;
    struct sn_edge_entry *entry = find_entry(map, key);
    if (!entry->key) {
        *entry = (struct sn_edge_entry){key, SN_NO_LINK};
        map->count++;
    }
    return &entry->value;
}

sn_draw_vertex sn_blend_vertices(const sn_draw_vertex *a, const sn_draw_vertex *b, float t) {
    sinew_vec3 tint = sn_lerp(sn_xyz(a->colour), sn_xyz(b->colour), t);
    return (sn_draw_vertex){sn_lerp(a->position, b->position, t),
                            sn_unit_or(sn_lerp(a->normal, b->normal, t), a->normal),
                            sn_lerp_uv(a->uv, b->uv, t),
                            {tint.x, tint.y, tint.z, sn_mix(a->colour.w, b->colour.w, t)}};
}

void sn_rider_destroy(sn_rider *rider) {
    if (!rider)
        return;
    sn_arena_free(&rider->paints.memory);
    sn_arena_free(&rider->memory);
}

/* The squared distance, or `limit` if it is no nearer than that. */
static float gap_to(const sinew_soft_body *body, uint32_t tet, sinew_vec3 point, float limit) {
    sn_tet_shape shape = sn_shape_of(body, tet, true);
    sinew_vec3 low = sn_lower(sn_lower(shape.at[0], shape.at[1]), sn_lower(shape.at[2], shape.at[3]));
    sinew_vec3 high = sn_upper(sn_upper(shape.at[0], shape.at[1]), sn_upper(shape.at[2], shape.at[3]));
    if (sn_distance_squared(point, sn_upper(low, sn_lower(point, high))) >= limit)
        return limit;
    return sn_min(sn_distance_squared(point, sn_tet_nearest(&shape, point)), limit);
}

uint32_t sn_walk_to(const sinew_soft_body *body, uint32_t tet, sinew_vec3 point, const sn_opening *opening) {
    bool beyond = opening && sn_is_beyond(body, opening, tet);
    float least = gap_to(body, tet, point, INFINITY);
    for (uint32_t from = SN_NO_LINK; from != tet && least > 0;) {
        from = tet;
        for (int corner = 0; corner < 4 && least > 0; corner++) {
            SN_EACH_LINK (body, body->tets[from].corners[corner], link) {
                if (opening && sn_is_beyond(body, opening, link / 4) != beyond)
                    continue;
                float gap = gap_to(body, link / 4, point, least);
                tet = gap < least ? link / 4 : tet;
                least = gap;
            }
        }
    }
    return tet;
}

void sn_seat_vertex(const sinew_soft_body *body, sn_rider_vertex *vertex, uint32_t tet) {
    sn_tet_shape shape = sn_shape_of(body, tet, true);
    sinew_vec3 normal = vertex->rest.normal;
    vertex->tet = tet;
    vertex->shares = sn_tet_shares(&shape, vertex->rest.position);
    /* A normal is a sum of the faces' area vectors, by these shares, however the tetrahedron is deformed. */
    vertex->normal_shares = sn_unit(sn_vec3(sn_dot(normal, sn_sub(shape.at[0], shape.at[1])),
                                            sn_dot(normal, sn_sub(shape.at[0], shape.at[2])),
                                            sn_dot(normal, sn_sub(shape.at[0], shape.at[3]))));
}

void sn_house_vertex(const sinew_soft_body *body, sn_rider_vertex *vertex, uint32_t tet) {
    sn_tet_shape shape = sn_shape_of(body, tet, true);
    vertex->home = sn_lerp(sn_tet_nearest(&shape, vertex->rest.position), sn_tet_centre(&shape), HOME_DEPTH);
    sn_seat_vertex(body, vertex, tet);
}

static sinew_status copy_mesh(sn_rider *rider, const sinew_mesh *mesh, const sinew_appearance *looks) {
    SN_RESERVE(&rider->memory, rider->vertices, mesh->vertex_count);
    SN_RESERVE(&rider->memory, rider->triangles, mesh->triangle_count);
    SN_TRY(sn_arena_status(&rider->memory));
    rider->coloured = looks->colours != NULL;
    rider->vertex_count = mesh->vertex_count;
    rider->triangle_count = mesh->triangle_count;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        rider->vertices[i] = (sn_rider_vertex){{sn_finite(mesh->positions[i]) ? mesh->positions[i] : sn_vec3(0, 0, 0),
                                                looks->normals ? looks->normals[i] : sn_vec3(0, 0, 0),
                                                looks->uvs ? looks->uvs[i] : (sinew_vec2){0},
                                                looks->colours ? looks->colours[i] : (sinew_vec4){1, 1, 1, 1}}};
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = &mesh->indices[3 * i];
        sinew_vec3 at[3];
        sn_mesh_triangle(mesh, i, at);
        rider->triangles[i] = (sn_rider_triangle){{corners[0], corners[1], corners[2]},
                                                  looks->triangle_materials ? looks->triangle_materials[i] : 0};
        for (int corner = 0; corner < 3 && !looks->normals; corner++) {
            sinew_vec3 *normal = &rider->vertices[corners[corner]].rest.normal;
            *normal = sn_add(*normal, sn_triangle_area(at));
        }
    }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        rider->vertices[i].rest.normal = sn_unit_or(rider->vertices[i].rest.normal, sn_vec3(0, 1, 0));
    return SINEW_OK;
}

/* The corner at which the triangle's longest edge starts, or -1 if that is short enough. */
static int long_edge(const sn_rider *rider, const uint32_t corners[3], float longest) {
    int found = -1;
    for (int i = 0; i < 3; i++) {
        float length =
            sn_distance(rider->vertices[corners[i]].rest.position, rider->vertices[corners[(i + 1) % 3]].rest.position);
        found = length > longest ? i : found;
        longest = sn_max(longest, length);
    }
    return found;
}

/* Whether an edge is halved depends on its length alone, so both of its triangles agree. */
static sinew_status subdivide(sn_rider *rider, float longest, sn_arena *scratch) {
    sn_edge_map middles = {0};
    for (size_t i = 0; i < rider->triangle_count; i++) {
        for (int edge; (edge = long_edge(rider, rider->triangles[i].corners, longest)) >= 0;) {
            if (rider->triangle_count >= MOST_TRIANGLES)
                return sn_fail(scratch->context, SINEW_ERROR_LIMIT,
                               "The mesh is far larger than the body. Give the one that the body was made from.");
            sn_rider_triangle half = rider->triangles[i];
            uint32_t a = half.corners[edge], b = half.corners[(edge + 1) % 3];
            uint32_t *middle = sn_edge_value(scratch, &middles, a, b);
            SN_RESERVE(&rider->memory, rider->vertices, rider->vertex_count + 1);
            SN_RESERVE(&rider->memory, rider->triangles, rider->triangle_count + 1);
            SN_TRY(sn_arena_status(scratch));
            SN_TRY(sn_arena_status(&rider->memory));
            if (*middle == SN_NO_LINK) {
                const sn_draw_vertex *from = &rider->vertices[a].rest, *to = &rider->vertices[b].rest;
                *middle = (uint32_t)rider->vertex_count++;
                rider->vertices[*middle] = (sn_rider_vertex){sn_blend_vertices(from, to, 0.5f)};
                /* The same bits from either end, or a seam would crack. */
                rider->vertices[*middle].rest.position = sn_scale(sn_add(from->position, to->position), 0.5f);
            }
            half.corners[edge] = rider->triangles[i].corners[(edge + 1) % 3] = *middle;
            rider->triangles[rider->triangle_count++] = half;
        }
    }
    return SINEW_OK;
}

typedef struct housing {
    const sinew_soft_body *body;
    sn_rider *rider;
    sn_bvh *surface;
} housing;

static void house_range(void *data, size_t begin, size_t end, int worker) {
    const housing *job = data;
    (void)worker;
    for (size_t i = begin; i < end; i++) {
        sn_rider_vertex *vertex = &job->rider->vertices[i];
        sn_bvh_hit hit = {0};
        sn_bvh_nearest(job->surface, vertex->rest.position, INFINITY, NULL, NULL, &hit);
        uint32_t start = job->body->surface_faces[hit.triangle] / 4;
        sn_house_vertex(job->body, vertex, sn_walk_to(job->body, start, vertex->rest.position, NULL));
    }
}

static sinew_status embed(sinew_soft_body *body, sn_rider *rider, const sinew_mesh *mesh, const sinew_appearance *looks,
                          sn_arena *scratch) {
    sinew_context *context = scratch->context;
    SN_TRY(sn_check_looks(context, mesh, looks));
    SN_TRY(sn_soft_take_up(context, body));
    if (body->tet_count == 0)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "The whole body has been cut away. Make a new one.");
    SN_TRY(sn_begin_stage(context, "Embedding the mesh"));
    SN_TRY(sn_copy_paints(context, looks->materials, looks->material_count, &rider->paints));
    SN_TRY(copy_mesh(rider, mesh, looks));
    SN_TRY(subdivide(rider, body->spacing, scratch));
    sinew_vec3 *rest = SN_NEW_UNCLEARED(scratch, sinew_vec3, body->particle_count);
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < body->particle_count; i++)
        rest[i] = body->particles[i].rest;
    sinew_mesh surface = {rest, body->particle_count, body->surface_corners, body->surface_count};
    housing job = {body, rider, NULL};
    SN_TRY(sn_bvh_build(scratch, &surface, &job.surface));
    SN_TRY(sn_parallel_for(context, rider->vertex_count, VERTICES_PER_TASK, house_range, &job));
    return sn_rider_unbridge(body, rider, scratch);
}

sinew_status sinew_soft_body_embed(sinew_context *context, sinew_soft_body *body, const sinew_mesh *mesh,
                                   const sinew_appearance *appearance) {
    sn_rider *rider = sn_arena_new_owner(context, sizeof *rider);
    if (!rider)
        return SINEW_ERROR_MEMORY;
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = embed(body, rider, mesh, appearance ? appearance : &(sinew_appearance){0}, &scratch);
    sn_arena_free(&scratch);
    sn_rider_destroy(status == SINEW_OK ? body->rider : rider);
    if (status == SINEW_OK)
        body->rider = rider;
    return status;
}

static sn_draw_vertex carry(const sinew_soft_body *body, const sn_rider_vertex *vertex) {
    sn_tet_shape shape = sn_shape_of(body, vertex->tet, false);
    sinew_vec3 b = sn_sub(shape.at[1], shape.at[0]), c = sn_sub(shape.at[2], shape.at[0]);
    sinew_vec3 d = sn_sub(shape.at[3], shape.at[0]), shares = vertex->normal_shares;
    sinew_vec3 normal = sn_add_scaled(sn_scale(sn_cross(c, d), shares.x), sn_cross(d, b), shares.y);
    sn_draw_vertex moved = vertex->rest;
    moved.position = sn_tet_point(&shape, vertex->shares);
    moved.normal = sn_unit_or(sn_add_scaled(normal, sn_cross(b, c), shares.z), moved.normal);
    return moved;
}

sinew_status sinew_soft_body_detail(sinew_context *context, sinew_soft_body *body, sinew_soft_buffers *buffers) {
    sn_rider *rider = body->rider;
    if (!rider)
        return sinew_soft_body_surface(context, body, buffers);
    SN_TRY(sn_soft_take_up(context, body));
    size_t caps = 0, vertices = rider->vertex_count, triangles = rider->triangle_count;
    for (size_t i = 0; i < body->surface_count; i++)
        caps += *sn_face_kind(body, body->surface_faces[i]) == SN_FACE_INSIDE;
    SN_TRY(sn_draw_begin(&rider->memory, &rider->buffers, vertices + 3 * caps, triangles + caps, rider->coloured));
    for (size_t i = 0; i < vertices; i++) {
        sn_draw_vertex moved = carry(body, &rider->vertices[i]);
        sn_draw_put_vertex(&rider->buffers, i, &moved);
    }
    for (size_t i = 0; i < triangles; i++)
        sn_draw_put_triangle(&rider->buffers, i, rider->triangles[i].corners, rider->triangles[i].material);
    for (size_t i = 0; i < body->surface_count; i++) {
        if (*sn_face_kind(body, body->surface_faces[i]) != SN_FACE_INSIDE)
            continue;
        sn_draw_put_face(&rider->buffers, body, body->surface_faces[i], triangles++, vertices,
                         (uint32_t)rider->paints.count);
        vertices += 3;
    }
    *buffers = sn_draw_end(&rider->buffers, vertices, triangles, &rider->paints);
    return SINEW_OK;
}
