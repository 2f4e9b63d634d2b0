#include "formats/import/polygons.h"

#include <string.h>

#include "base/colour.h"
#include "base/hash.h"
#include "formats/model.h"
#include "formats/model_limits.h"
#include "geometry/sort.h"

sinew_status sn_check_polygon_counts(sinew_context *context, double vertices, double triangles) {
    if (vertices <= SN_MAX_VERTICES && triangles <= SN_MAX_TRIANGLES)
        return SINEW_OK;
    return sn_fail(context, SINEW_ERROR_LIMIT,
                   "it claims more than the limit of %d vertices or %d triangles. Reduce it.", SN_MAX_VERTICES,
                   SN_MAX_TRIANGLES);
}

static sinew_status check_indices(sinew_context *context, sn_polygons *all) {
    for (sn_corner *corner = all->corners; corner < all->corners + all->corner_count; corner++) {
        if (corner->position >= all->position_count)
            return sn_fail(context, SINEW_ERROR_MALFORMED,
                           "a face's index is out of range: the file has only %zu vertices. Get the whole file, or "
                           "export it again.",
                           all->position_count);
        /* Some exporters leave out the normals or UVs, and still number them. */
        corner->uv = all->uv_count ? corner->uv : SN_NO_INDEX;
        corner->normal = all->normal_count ? corner->normal : SN_NO_INDEX;
        corner->colour = corner->colour < all->colour_count ? corner->colour : SN_NO_INDEX;
        if ((corner->uv != SN_NO_INDEX && corner->uv >= all->uv_count) ||
            (corner->normal != SN_NO_INDEX && corner->normal >= all->normal_count))
            return sn_fail(
                context, SINEW_ERROR_MALFORMED,
                "a face's index is out of range: the file has only %zu UVs and %zu normals. Export it again.",
                all->uv_count, all->normal_count);
    }
    return SINEW_OK;
}

/* Scanners write zeros for normals that they lack, and some count colours to 255. */
static void mend_attributes(sn_polygons *all) {
    for (sn_corner *corner = all->corners; corner < all->corners + all->corner_count; corner++)
        if (corner->normal != SN_NO_INDEX && !(sn_dot(all->normals[corner->normal], all->normals[corner->normal]) > 0))
            corner->normal = SN_NO_INDEX;
    float brightest = 0;
    for (size_t i = 0; i < all->colour_count; i++)
        brightest = sn_max(sn_largest(sn_vec3(all->colours[i].x, all->colours[i].y, all->colours[i].z)), brightest);
    for (sinew_vec4 *c = all->colours; brightest > 2 && c < all->colours + all->colour_count; c++)
        *c = (sinew_vec4){c->x / 255, c->y / 255, c->z / 255, 1};
}

static sinew_vec3 face_area(const sn_polygons *all, const sn_corner *corners, uint32_t count) {
    sinew_vec3 area = {0}, first = all->positions[corners[0].position];
    for (uint32_t i = 2; i < count; i++)
        area = sn_add(area, sn_cross(sn_sub(all->positions[corners[i - 1].position], first),
                                     sn_sub(all->positions[corners[i].position], first)));
    return area;
}

/* Viewers shade a mesh without normals flat. So they are made only if some face is smooth or has its own. */
static sinew_status complete_normals(sn_arena *scratch, sn_polygons *all) {
    bool wanted = false, lacking = false;
    sn_corner *corners = all->corners;
    for (size_t i = 0; i < all->face_count; corners += all->faces[i++].corner_count) {
        for (uint32_t k = 0; k < all->faces[i].corner_count; k++) {
            wanted |= all->faces[i].smooth || corners[k].normal != SN_NO_INDEX;
            lacking |= corners[k].normal == SN_NO_INDEX;
        }
    }
    if (!wanted || !lacking)
        return SINEW_OK;
    size_t means = all->normal_count, flats = means + all->position_count;
    SN_RESERVE(scratch, all->normals, flats + all->face_count);
    SN_TRY(sn_arena_status(scratch));
    memset(all->normals + means, 0, all->position_count * sizeof(sinew_vec3));
    all->normal_count = flats + all->face_count;
    corners = all->corners;
    for (size_t i = 0; i < all->face_count; corners += all->faces[i++].corner_count) {
        all->normals[flats + i] = face_area(all, corners, all->faces[i].corner_count);
        for (uint32_t k = 0; k < all->faces[i].corner_count; k++) {
            size_t mean = means + corners[k].position;
            if (all->faces[i].smooth)
                all->normals[mean] = sn_add(all->normals[mean], all->normals[flats + i]);
            if (corners[k].normal == SN_NO_INDEX)
                corners[k].normal = (uint32_t)(all->faces[i].smooth ? mean : flats + i);
        }
    }
    return SINEW_OK;
}

typedef struct object {
    sn_arena memory;
    const sn_polygons *all;
    const uint32_t *first_corners; /* for each face */
    uint32_t *vertex_at;           /* for each position: its first vertex in this object, or SN_NO_INDEX */
    sn_corner *vertices;
    size_t vertex_count;
    uint32_t *others; /* a hash table of the vertices that are not their position's first, each plus one */
    size_t slot_count;
    uint32_t *indices, *materials;
    size_t triangle_count;
} object;

static uint32_t vertex_of(object *made, const sn_corner *corner) {
    uint32_t *first = &made->vertex_at[corner->position];
    if (*first == SN_NO_INDEX) {
        made->vertices[made->vertex_count] = *corner;
        return *first = (uint32_t)made->vertex_count++;
    }
    if (memcmp(&made->vertices[*first], corner, sizeof *corner) == 0)
        return *first;
    uint64_t hash = sn_scramble(sn_scramble((uint64_t)corner->position << 32 | corner->uv) ^
                                ((uint64_t)corner->normal << 32 | corner->colour));
    size_t slot = hash % made->slot_count;
    while (made->others[slot] && memcmp(&made->vertices[made->others[slot] - 1], corner, sizeof *corner) != 0)
        slot = (slot + 1) % made->slot_count;
    if (!made->others[slot]) {
        made->vertices[made->vertex_count] = *corner;
        made->others[slot] = (uint32_t)++made->vertex_count;
    }
    return made->others[slot] - 1;
}

static sinew_status gather_triangles(object *made, const uint64_t *faces, size_t face_count) {
    const sn_polygons *all = made->all;
    size_t corner_count = 0;
    for (size_t i = 0; i < face_count; i++)
        corner_count += all->faces[sn_key_index(faces[i])].corner_count;
    made->slot_count = corner_count + corner_count / 2;
    made->others = SN_NEW(&made->memory, uint32_t, made->slot_count);
    made->vertices = SN_NEW_UNCLEARED(&made->memory, sn_corner, corner_count);
    made->indices = SN_NEW_UNCLEARED(&made->memory, uint32_t, 3 * (corner_count - 2 * face_count));
    made->materials = SN_NEW_UNCLEARED(&made->memory, uint32_t, corner_count - 2 * face_count);
    SN_TRY(sn_arena_status(&made->memory));
    for (size_t i = 0; i < face_count; i++) {
        const sn_polygon *face = &all->faces[sn_key_index(faces[i])];
        const sn_corner *corners = all->corners + made->first_corners[sn_key_index(faces[i])];
        uint32_t *indices = made->indices + 3 * made->triangle_count;
        sn_triangulate(all->positions, corners, face->corner_count, indices);
        for (uint32_t k = 0; k < 3 * (face->corner_count - 2); k++)
            indices[k] = vertex_of(made, &corners[indices[k]]);
        for (uint32_t k = 2; k < face->corner_count; k++)
            made->materials[made->triangle_count++] = face->material;
        if (i % (1 << 16) == 0 || sn_cancelled(made->memory.context))
            SN_TRY(sn_progress(made->memory.context, (float)i / (float)face_count));
    }
    sn_arena_release(&made->memory, made->others);
    for (size_t i = 0; i < made->vertex_count; i++)
        made->vertex_at[made->vertices[i].position] = SN_NO_INDEX;
    return sn_check_polygon_counts(made->memory.context, (double)made->vertex_count, 0);
}

static sinew_vec4 linear_colour(sinew_vec4 srgb) {
    return (sinew_vec4){sn_linear_from_srgb(srgb.x), sn_linear_from_srgb(srgb.y), sn_linear_from_srgb(srgb.z), srgb.w};
}

static sinew_status add_object(object *made, sn_gltf *gltf, const char *name, size_t material_count) {
    const sn_polygons *all = made->all;
    size_t count = made->vertex_count;
    bool has_colours = false;
    uint64_t *order = SN_NEW_UNCLEARED(&made->memory, uint64_t, count);
    SN_TRY(sn_arena_status(&made->memory));
    for (size_t i = 0; i < count; i++) {
        order[i] = sn_key(made->vertices[i].position, i);
        has_colours |= made->vertices[i].colour != SN_NO_INDEX;
    }
    SN_TRY(sn_sort_keys(&made->memory, &order, count));
    uint32_t *place = SN_NEW_UNCLEARED(&made->memory, uint32_t, count);
    sinew_vec3 *positions = SN_NEW_UNCLEARED(&made->memory, sinew_vec3, count);
    sinew_vec3 *normals = made->vertices->normal != SN_NO_INDEX ? SN_NEW(&made->memory, sinew_vec3, count) : NULL;
    sinew_vec2 *uvs = all->uv_count ? SN_NEW(&made->memory, sinew_vec2, count) : NULL;
    sinew_vec4 *colours = has_colours ? SN_NEW(&made->memory, sinew_vec4, count) : NULL;
    SN_TRY(sn_arena_status(&made->memory));
    for (size_t i = 0; i < count; i++) {
        sn_corner vertex = made->vertices[sn_key_index(order[i])];
        place[sn_key_index(order[i])] = (uint32_t)i;
        positions[i] = all->positions[vertex.position];
        if (normals)
            normals[i] = all->normals[vertex.normal];
        if (uvs && vertex.uv != SN_NO_INDEX)
            uvs[i] = (sinew_vec2){all->uvs[vertex.uv].x, 1 - all->uvs[vertex.uv].y};
        if (colours)
            colours[i] =
                vertex.colour == SN_NO_INDEX ? (sinew_vec4){1, 1, 1, 1} : linear_colour(all->colours[vertex.colour]);
    }
    sn_arena_release(&made->memory, made->vertices);
    for (size_t i = 0; i < 3 * made->triangle_count; i++)
        made->indices[i] = place[made->indices[i]];
    sinew_appearance look = {normals, uvs, colours, made->materials, NULL, material_count};
    return sn_gltf_add_object(gltf, name, &(sinew_mesh){positions, count, made->indices, made->triangle_count}, &look);
}

sinew_status sn_add_polygons(sn_arena *scratch, sn_gltf *gltf, sn_polygons *all, const char *const *object_names,
                             size_t object_count, const sn_material_library *library, const sn_origin *origin) {
    sinew_context *context = scratch->context;
    if (all->face_count == 0)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE,
                       "it has no faces, so it is cut short or only a cloud of points. Get the whole file, or make a "
                       "mesh of the points.");
    SN_TRY(sn_check_polygon_counts(context, (double)all->position_count,
                                   (double)(all->corner_count - 2 * all->face_count)));
    SN_TRY(check_indices(context, all));
    mend_attributes(all);
    SN_TRY(complete_normals(scratch, all));
    uint64_t *order = SN_NEW_UNCLEARED(scratch, uint64_t, all->face_count);
    uint32_t *first_corners = SN_NEW_UNCLEARED(scratch, uint32_t, all->face_count);
    uint32_t *vertex_at = SN_NEW_UNCLEARED(scratch, uint32_t, all->position_count);
    SN_TRY(sn_arena_status(scratch));
    memset(vertex_at, 0xFF, all->position_count * sizeof *vertex_at);
    for (uint32_t i = 0, first = 0; i < all->face_count; first += all->faces[i++].corner_count) {
        order[i] = sn_key(all->faces[i].object, i);
        first_corners[i] = first;
    }
    if (object_count > 1)
        SN_TRY(sn_sort_keys(scratch, &order, all->face_count));
    for (size_t begin = 0, end = 0; begin < all->face_count; begin = end) {
        while (end < all->face_count && sn_key_value(order[end]) == sn_key_value(order[begin]))
            end++;
        object made = {sn_arena_make(context), all, first_corners, vertex_at};
        sinew_status status = gather_triangles(&made, order + begin, end - begin);
        if (status == SINEW_OK)
            status = add_object(&made, gltf, object_names[sn_key_value(order[begin])], library->count);
        sn_arena_free(&made.memory);
        SN_TRY(status);
    }
    return sn_add_plain_materials(gltf, origin, library->materials, library->count);
}
