#include "geometry/surface.h"

#include "geometry/sort.h"
#include "geometry/weld.h"

/* Sides whose reciprocal and square still fit a float. */
#define SMALLEST_SIZE 1e-30f
#define LARGEST_SIZE 1e30f

static sinew_status check_mesh(sinew_context *context, const sinew_mesh *mesh) {
    const size_t limit = ((size_t)1 << SN_INDEX_BITS) - 1;
    if (mesh->vertex_count > limit || mesh->triangle_count > limit)
        return sn_fail(context, SINEW_ERROR_LIMIT, "the mesh has more than %zu vertices or triangles. Reduce it first.",
                       limit);
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        if (!sn_finite(mesh->positions[vertex]))
            return sn_fail(context, SINEW_ERROR_MALFORMED,
                           "the position of vertex %zu is not a finite number. Export the model again.", vertex);
    size_t corner = sn_first_out_of_range(mesh->indices, 3 * mesh->triangle_count, mesh->vertex_count);
    if (corner < 3 * mesh->triangle_count)
        return sn_fail(context, SINEW_ERROR_MALFORMED,
                       "triangle %zu uses vertex %u, but there are only %zu. Export the model again.", corner / 3,
                       (unsigned)mesh->indices[corner], mesh->vertex_count);
    return SINEW_OK;
}

static sinew_status fill_surface(sinew_surface *surface, sn_arena *scratch, const sinew_mesh *mesh) {
    sn_bounds(mesh->positions, mesh->vertex_count, &surface->low, &surface->high);
    float size = sn_largest(sn_sub(surface->high, surface->low));
    if (!(size <= LARGEST_SIZE))
        return sn_fail(scratch->context, SINEW_ERROR_LIMIT,
                       "the mesh is over %g units across. Remove its stray vertices, or scale it down.", LARGEST_SIZE);
    surface->centre = sn_lerp(surface->low, surface->high, 0.5f);
    surface->size = size < SMALLEST_SIZE ? 1 : size;
    SN_TRY(sn_weld_vertices(surface, scratch, mesh));
    sn_arena_free(scratch);
    SN_TRY(sn_weld_triangles(surface, scratch, mesh));
    sn_arena_free(scratch);
    return sn_connect_surface(surface, scratch);
}

sinew_status sinew_surface_create(sinew_context *context, const sinew_mesh *mesh, sinew_surface **surface) {
    *surface = NULL;
    SN_TRY(sn_begin_stage(context, "Welding"));
    SN_TRY(check_mesh(context, mesh));
    sinew_surface *made = sn_arena_new_owner(context, sizeof *made);
    if (!made)
        return SINEW_ERROR_MEMORY;
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = fill_surface(made, &scratch, mesh);
    sn_arena_free(&scratch);
    if (status == SINEW_OK)
        *surface = made;
    else
        sinew_surface_destroy(made);
    return status;
}

void sinew_surface_destroy(sinew_surface *surface) {
    if (surface)
        sn_arena_free(&surface->memory);
}

size_t sinew_surface_piece_count(const sinew_surface *surface) { return surface->piece_count; }

uint32_t sinew_surface_piece_of_vertex(const sinew_surface *surface, size_t vertex) {
    assert(vertex < surface->source_count);
    return surface->piece_of[surface->welded_of[vertex]];
}

uint32_t sn_nearest_corner(const sinew_surface *surface, const sn_bvh_hit *hit) {
    const uint32_t *corners = surface->indices + 3 * (size_t)hit->triangle;
    uint32_t nearest = corners[0];
    for (int i = 1; i < 3; i++)
        if (sn_distance_squared(surface->positions[corners[i]], hit->position) <
            sn_distance_squared(surface->positions[nearest], hit->position))
            nearest = corners[i];
    return nearest;
}

static sinew_hit in_model_space(const sinew_surface *surface, const sn_bvh_hit *hit) {
    return (sinew_hit){sn_to_model(surface, hit->position), hit->distance * surface->size,
                       surface->source_of[sn_nearest_corner(surface, hit)]};
}

bool sinew_surface_cast_ray(const sinew_surface *surface, sinew_vec3 origin, sinew_vec3 direction, sinew_hit *hit) {
    sn_bvh_hit found;
    if (!sn_bvh_ray(surface->bvh, sn_to_unit(surface, origin), sn_unit(direction), INFINITY, NULL, NULL, &found))
        return false;
    *hit = in_model_space(surface, &found);
    return true;
}

bool sinew_surface_nearest(const sinew_surface *surface, sinew_vec3 point, sinew_hit *hit) {
    sn_bvh_hit found;
    if (!sn_bvh_nearest(surface->bvh, sn_to_unit(surface, point), INFINITY, NULL, NULL, &found))
        return false;
    *hit = in_model_space(surface, &found);
    return true;
}
