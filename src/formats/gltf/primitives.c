/* A primitive's triangles, and moving a mesh's vertices for good. */
#include <string.h>

#include "base/maths.h"
#include "formats/gltf/document.h"

static int mode_of(const json_object *primitive) {
    return sn_json_get(primitive, "mode") ? sn_json_index(primitive, "mode") : SN_GLTF_TRIANGLES;
}

size_t sn_gltf_vertex_count(const sn_gltf *gltf, const json_object *primitive) {
    return sn_gltf_accessor_count(gltf, sn_gltf_attribute(primitive, "POSITION"));
}

static size_t index_count(const sn_gltf *gltf, const json_object *primitive) {
    int indices = sn_json_index(primitive, "indices");
    return indices < 0 ? sn_gltf_vertex_count(gltf, primitive) : sn_gltf_accessor_count(gltf, indices);
}

size_t sn_gltf_triangle_count(const sn_gltf *gltf, const json_object *primitive) {
    size_t count = index_count(gltf, primitive);
    int mode = mode_of(primitive);
    if (count < 3 || mode < SN_GLTF_TRIANGLES || mode > SN_GLTF_FAN)
        return 0;
    return mode == SN_GLTF_TRIANGLES ? count / 3 : count - 2;
}

sinew_status sn_check_corners(sinew_context *context, const uint32_t *corners, size_t triangle_count,
                              size_t vertex_count) {
    size_t wrong = sn_first_out_of_range(corners, 3 * triangle_count, vertex_count);
    if (wrong == 3 * triangle_count)
        return SINEW_OK;
    return sn_fail(context, SINEW_ERROR_MALFORMED,
                   "a triangle's index is out of range: %u, in a mesh of %zu vertices. Export the model again.",
                   corners[wrong], vertex_count);
}

const uint32_t *sn_gltf_plain_triangles(const sn_gltf *gltf, const json_object *primitive) {
    const uint32_t *corners = sn_gltf_plain_array(gltf, sn_json_index(primitive, "indices"), SN_GLTF_UINT32);
    size_t count = 3 * sn_gltf_triangle_count(gltf, primitive);
    bool sound = corners && mode_of(primitive) == SN_GLTF_TRIANGLES &&
                 sn_first_out_of_range(corners, count, sn_gltf_vertex_count(gltf, primitive)) == count;
    return sound ? corners : NULL;
}

sinew_status sn_gltf_copy_triangles(sn_arena *scratch, const sn_gltf *gltf, const json_object *primitive,
                                    uint32_t *corners) {
    size_t count = index_count(gltf, primitive), triangles = sn_gltf_triangle_count(gltf, primitive);
    int mode = mode_of(primitive), indices = sn_json_index(primitive, "indices");
    bool in_place = mode == SN_GLTF_TRIANGLES && count == 3 * triangles;
    uint32_t *listed = in_place ? corners : SN_NEW_UNCLEARED(scratch, uint32_t, count);
    SN_TRY(sn_arena_status(scratch));
    if (indices >= 0)
        sn_gltf_copy_integers(gltf, indices, 1, listed);
    for (size_t i = 0; indices < 0 && i < count; i++)
        listed[i] = (uint32_t)i;
    for (size_t t = 0; !in_place && t < triangles; t++) {
        size_t first = mode == SN_GLTF_TRIANGLES ? 3 * t : t, odd = mode == SN_GLTF_STRIP ? t % 2 : 0;
        corners[3 * t] = listed[mode == SN_GLTF_FAN ? 0 : first];
        corners[3 * t + 1] = listed[first + 1 + odd];
        corners[3 * t + 2] = listed[first + 2 - odd];
    }
    if (!in_place)
        sn_arena_release(scratch, listed);
    return sn_check_corners(scratch->context, corners, triangles, sn_gltf_vertex_count(gltf, primitive));
}

sinew_status sn_gltf_set_triangles(sn_gltf *gltf, json_object *primitive, const uint32_t *corners,
                                   size_t triangle_count) {
    size_t count = 3 * triangle_count;
    int accessor;
    if (sn_gltf_vertex_count(gltf, primitive) <= UINT16_MAX) {
        uint16_t *narrow = SN_NEW_UNCLEARED(&gltf->memory, uint16_t, count);
        SN_TRY(sn_arena_status(&gltf->memory));
        for (size_t i = 0; i < count; i++)
            narrow[i] = (uint16_t)corners[i];
        SN_TRY(sn_gltf_adopt_accessor(gltf, narrow, count, 1, SN_GLTF_UINT16, SN_GLTF_INDICES, &accessor));
    } else {
        SN_TRY(sn_gltf_add_accessor(gltf, corners, count, 1, SN_GLTF_UINT32, SN_GLTF_INDICES, &accessor));
    }
    sn_json_set_int(primitive, "indices", accessor);
    sn_json_remove(primitive, "mode");
    return SINEW_OK;
}

void sn_gltf_remove_weights(json_object *primitive) {
    json_object *attributes = sn_json_get(primitive, "attributes");
    SN_JSON_EACH (attributes, attribute)
        if (strncmp(attribute.key, "JOINTS_", 7) == 0 || strncmp(attribute.key, "WEIGHTS_", 8) == 0)
            sn_json_remove(attributes, attribute.key);
}

sinew_status sn_gltf_unshare_meshes(sn_gltf *gltf, const bool *chosen) {
    bool *taken = SN_NEW(&gltf->memory, bool, (size_t)sn_gltf_count(gltf, "meshes"));
    SN_TRY(sn_arena_status(&gltf->memory));
    int node_count = sn_gltf_count(gltf, "nodes");
    for (int pass = 0; pass < 2; pass++) { /* nodes that must not change have first claim */
        for (int i = 0; i < node_count; i++) {
            json_object *node = sn_gltf_item(gltf, "nodes", i);
            int mesh = sn_json_index(node, "mesh");
            bool may_change = !chosen || chosen[i];
            if (mesh < 0 || may_change != (pass == 1))
                continue;
            if (may_change && taken[mesh])
                sn_json_set_int(node, "mesh",
                                sn_gltf_add(gltf, "meshes", sn_json_copy(sn_gltf_item(gltf, "meshes", mesh))));
            taken[mesh] = true;
        }
    }
    sn_arena_release(&gltf->memory, taken);
    return SINEW_OK;
}

typedef enum quantity { POSITION, NORMAL, TANGENT, QUANTITY_COUNT } quantity;
static const char *const quantity_names[QUANTITY_COUNT] = {"POSITION", "NORMAL", "TANGENT"};

typedef struct baking {
    sn_gltf *gltf;
    sn_arena scratch;
    sinew_matrix maps[QUANTITY_COUNT]; /* those of directions keep lengths near 1 */
    bool mirrored;
    struct {
        int from, kind, to;
    } * done; /* primitives often share their vertices */
    size_t done_count;
} baking;

static sinew_status bake_values(baking *job, int accessor, quantity kind, bool deltas, int *baked) {
    sn_gltf *gltf = job->gltf;
    size_t count = sn_gltf_accessor_count(gltf, accessor), width = kind == TANGENT && !deltas ? 4 : 3;
    sn_arena *arena = deltas ? &job->scratch : &gltf->memory;
    float *values = sn_gltf_floats(arena, gltf, accessor, (int)width);
    SN_TRY(sn_arena_status(arena));
    for (size_t i = 0; i < count; i++) {
        float *row = values + i * width;
        sinew_vec3 value = sn_matrix_vector(&job->maps[kind], sn_vec3(row[0], row[1], row[2]));
        if (!sn_finite(value))
            value = sn_vec3(0, 0, 0);
        if (!deltas)
            value = kind == POSITION ? sn_add(value, sn_matrix_column(&job->maps[kind], 3))
                                     : sn_unit_or(value, sn_vec3(0, 1, 0));
        memcpy(row, &value, sizeof value);
        if (width == 4)
            row[3] = (row[3] < 0) != job->mirrored ? -1 : 1;
    }
    if (!deltas)
        return sn_gltf_adopt_accessor(gltf, values, count, (int)width, SN_GLTF_FLOAT,
                                      kind == POSITION ? SN_GLTF_POSITIONS : SN_GLTF_ATTRIBUTE, baked);
    SN_TRY(sn_gltf_add_deltas(gltf, (const sinew_vec3 *)values, count, baked));
    sn_arena_release(arena, values);
    return SINEW_OK;
}

static sinew_status bake_attributes(baking *job, json_object *attributes, bool deltas) {
    for (quantity kind = POSITION; kind < QUANTITY_COUNT; kind++) {
        int accessor = sn_json_index(attributes, quantity_names[kind]), key = (int)kind + (deltas ? QUANTITY_COUNT : 0);
        if (accessor < 0)
            continue;
        size_t at = 0;
        while (at < job->done_count && (job->done[at].from != accessor || job->done[at].kind != key))
            at++;
        if (at == job->done_count) {
            SN_RESERVE(&job->scratch, job->done, ++job->done_count);
            SN_TRY(sn_arena_status(&job->scratch));
            job->done[at].from = accessor;
            job->done[at].kind = key;
            SN_TRY(bake_values(job, accessor, kind, deltas, &job->done[at].to));
        }
        sn_json_set_int(attributes, quantity_names[kind], job->done[at].to);
    }
    return SINEW_OK;
}

static sinew_status bake_primitive(baking *job, json_object *primitive) {
    SN_TRY(bake_attributes(job, sn_json_get(primitive, "attributes"), false));
    json_object *targets = sn_json_get(primitive, "targets");
    for (int i = 0; i < sn_json_count(targets); i++)
        SN_TRY(bake_attributes(job, sn_json_at(targets, i), true));
    size_t count = sn_gltf_triangle_count(job->gltf, primitive);
    if (!job->mirrored || count == 0)
        return SINEW_OK;
    uint32_t *corners = SN_NEW_UNCLEARED(&job->scratch, uint32_t, 3 * count);
    SN_TRY(sn_arena_status(&job->scratch));
    SN_TRY(sn_gltf_copy_triangles(&job->scratch, job->gltf, primitive, corners));
    sn_flip_triangles(corners, count);
    return sn_gltf_set_triangles(job->gltf, primitive, corners, count);
}

void sn_flip_triangles(uint32_t *corners, size_t triangle_count) {
    for (size_t t = 0; t < triangle_count; t++) {
        uint32_t second = corners[3 * t + 1];
        corners[3 * t + 1] = corners[3 * t + 2];
        corners[3 * t + 2] = second;
    }
}

static sinew_matrix without_size(const sinew_matrix *matrix) {
    sinew_vec3 x = sn_matrix_column(matrix, 0), y = sn_matrix_column(matrix, 1), z = sn_matrix_column(matrix, 2);
    float factor = 3 / sn_max(sn_length(x) + sn_length(y) + sn_length(z), 1e-30f);
    return sn_matrix_from_columns(sn_scale(x, factor), sn_scale(y, factor), sn_scale(z, factor), sn_vec3(0, 0, 0));
}

sinew_matrix sn_normal_matrix(const sinew_matrix *matrix) {
    sinew_matrix unit = without_size(matrix);
    sinew_vec3 x = sn_matrix_column(&unit, 0), y = sn_matrix_column(&unit, 1), z = sn_matrix_column(&unit, 2);
    float sign = sn_matrix_determinant(matrix) < 0 ? -1 : 1;
    return sn_matrix_from_columns(sn_scale(sn_cross(y, z), sign), sn_scale(sn_cross(z, x), sign),
                                  sn_scale(sn_cross(x, y), sign), sn_vec3(0, 0, 0));
}

bool sn_matrix_is_identity(const sinew_matrix *matrix) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            if (matrix->rows[row][column] != (row == column ? 1 : 0))
                return false;
    return true;
}

sinew_status sn_gltf_bake_mesh(sn_gltf *gltf, int mesh, const sinew_matrix *matrix) {
    if (sn_matrix_is_identity(matrix))
        return SINEW_OK;
    baking job = {.gltf = gltf,
                  .scratch = sn_arena_make(gltf->memory.context),
                  .maps = {*matrix, sn_normal_matrix(matrix), without_size(matrix)},
                  .mirrored = sn_matrix_determinant(matrix) < 0};
    json_object *primitives = sn_json_get(sn_gltf_item(gltf, "meshes", mesh), "primitives");
    sinew_status status = SINEW_OK;
    for (int i = 0; i < sn_json_count(primitives) && status == SINEW_OK; i++)
        status = bake_primitive(&job, sn_json_at(primitives, i));
    sn_arena_free(&job.scratch);
    return status;
}
