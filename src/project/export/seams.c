/* Reducing across seams, for a mesh that is cut into more UV islands than it may have triangles.

   Triangles are chosen as if there were no seams. Each then takes its UVs and colours from the island that lies under
   its middle, so that it never shows what lies between two islands. */
#include <string.h>

#include "project/export/reduce.h"

/* Of the triangle that holds the corner. */
static sinew_vec3 middle_of(const sinew_mesh *mesh, uint32_t corner) {
    const uint32_t *corners = mesh->indices + corner - corner % 3;
    sinew_vec3 sum = sn_add(mesh->positions[corners[0]], mesh->positions[corners[1]]);
    return sn_scale(sn_add(sum, mesh->positions[corners[2]]), 1.0f / 3);
}

static uint32_t place_at(const sn_reducer *reducer, uint32_t corner) {
    return reducer->place_of[reducer->merged[reducer->scene->mesh.indices[corner]]];
}

sinew_status sn_open_seams(sn_reducer *reducer) {
    size_t count = 3 * reducer->scene->mesh.triangle_count;
    reducer->first_corner = SN_NEW_UNCLEARED(reducer->scratch, uint32_t, reducer->merged_count);
    reducer->next_corner = SN_NEW_UNCLEARED(reducer->scratch, uint32_t, count);
    SN_TRY(sn_arena_status(reducer->scratch));
    memset(reducer->first_corner, 0xFF, reducer->merged_count * sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++) {
        reducer->next_corner[i] = reducer->first_corner[place_at(reducer, i)];
        reducer->first_corner[place_at(reducer, i)] = i;
    }
    return SINEW_OK;
}

/* Walks over the full mesh, from a corner to one of the triangle that is nearest to the point. */
static uint32_t walk_to_triangle(const sn_reducer *reducer, uint32_t corner, sinew_vec3 point) {
    const sinew_mesh *mesh = &reducer->scene->mesh;
    float least = sn_distance_squared(middle_of(mesh, corner), point);
    for (uint32_t from = UINT32_MAX; from != corner;) {
        from = corner;
        for (uint32_t own = from - from % 3; own <= from - from % 3 + 2; own++) {
            for (uint32_t at = reducer->first_corner[place_at(reducer, own)]; at != UINT32_MAX;
                 at = reducer->next_corner[at]) {
                float distance = sn_distance_squared(middle_of(mesh, at), point);
                corner = distance < least ? at : corner;
                least = sn_min(distance, least);
            }
        }
    }
    return corner;
}

/* Walks from a corner to the vertex of its island that is nearest to the point, and crosses no seam. */
static uint32_t walk_in_island(const sn_reducer *reducer, uint32_t corner, sinew_vec3 point) {
    const sinew_mesh *mesh = &reducer->scene->mesh;
    float least = sn_distance_squared(mesh->positions[mesh->indices[corner]], point);
    for (uint32_t from = UINT32_MAX; from != corner;) {
        from = corner;
        for (uint32_t at = reducer->first_corner[place_at(reducer, from)]; at != UINT32_MAX;
             at = reducer->next_corner[at]) {
            bool joined = reducer->merged[mesh->indices[at]] == reducer->merged[mesh->indices[from]];
            for (uint32_t other = at - at % 3; joined && other <= at - at % 3 + 2; other++) {
                float distance = sn_distance_squared(mesh->positions[mesh->indices[other]], point);
                corner = distance < least ? other : corner;
                least = sn_min(distance, least);
            }
        }
    }
    return mesh->indices[corner];
}

void sn_choose_across_seams(const sn_reducer *reducer, const uint32_t *places, sn_reduced_corner *corners) {
    const sinew_mesh *mesh = &reducer->scene->mesh;
    uint32_t shapes[3];
    for (int k = 0; k < 3; k++)
        shapes[k] = reducer->first_twin[places[k]];
    sinew_vec3 facing = sn_triangle_area(mesh->positions, shapes);
    sinew_vec3 middle = middle_of(&(sinew_mesh){.positions = mesh->positions, .indices = shapes}, 0);
    uint32_t under = walk_to_triangle(reducer, reducer->first_corner[places[0]], middle);
    for (int k = 0; k < 3; k++) {
        for (uint32_t at = reducer->first_corner[places[k]]; at != UINT32_MAX; at = reducer->next_corner[at])
            if (sn_dot(reducer->normals[mesh->indices[at]], facing) > sn_dot(reducer->normals[shapes[k]], facing))
                shapes[k] = mesh->indices[at];
        corners[k] = (sn_reduced_corner){shapes[k], walk_in_island(reducer, under, mesh->positions[shapes[k]])};
    }
}
