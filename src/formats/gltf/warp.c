#include "formats/gltf/warp.h"

#include <string.h>

#include "base/maths.h"

sinew_status sn_gltf_read_influences(sn_arena *arena, const sn_gltf *gltf, const json_object *primitive,
                                     sinew_influences *influences) {
    static const char *const names[][2] = {{"JOINTS_0", "WEIGHTS_0"}, {"JOINTS_1", "WEIGHTS_1"}};
    size_t count = sn_gltf_vertex_count(gltf, primitive), sets = sn_gltf_attribute(primitive, names[1][0]) < 0 ? 1 : 2;
    uint16_t *bones = SN_NEW(arena, uint16_t, count * sets * SN_GLTF_SET_WIDTH);
    float *shares = SN_NEW(arena, float, count *sets *SN_GLTF_SET_WIDTH);
    uint32_t *joints = SN_NEW(arena, uint32_t, count * SN_GLTF_SET_WIDTH);
    float *weights = SN_NEW_UNCLEARED(arena, float, count *SN_GLTF_SET_WIDTH);
    SN_TRY(sn_arena_status(arena));
    for (size_t set = 0; set < sets; set++) {
        memset(weights, 0, count * SN_GLTF_SET_WIDTH * sizeof *weights); /* the set may be narrow, or have no weights */
        sn_gltf_copy_integers(gltf, sn_gltf_attribute(primitive, names[set][0]), SN_GLTF_SET_WIDTH, joints);
        sn_gltf_copy_floats(gltf, sn_gltf_attribute(primitive, names[set][1]), SN_GLTF_SET_WIDTH, weights);
        for (size_t i = 0; i < count * SN_GLTF_SET_WIDTH; i++) {
            size_t at = (i / SN_GLTF_SET_WIDTH * sets + set) * SN_GLTF_SET_WIDTH + i % SN_GLTF_SET_WIDTH;
            bones[at] = (uint16_t)sn_min_size(joints[i], UINT16_MAX);
            shares[at] = sn_clamp(weights[i], 0, 1);
        }
    }
    sn_arena_release(arena, joints);
    sn_arena_release(arena, weights);
    *influences = (sinew_influences){.bones = bones, .shares = shares, .count = (int)sets * SN_GLTF_SET_WIDTH};
    return SINEW_OK;
}

/* Either method is affine for one vertex, so the images of four points give its matrix. */
static sinew_status find_matrices(sn_arena *arena, const sn_gltf *gltf, const json_object *primitive,
                                  const sinew_palette *palette, float reach, sinew_matrix **matrices) {
    size_t count = sn_gltf_vertex_count(gltf, primitive);
    sinew_influences influences;
    SN_TRY(sn_gltf_read_influences(arena, gltf, primitive, &influences));
    sinew_vec3 *points = SN_NEW_UNCLEARED(arena, sinew_vec3, count);
    sinew_matrix *made = *matrices = SN_NEW_UNCLEARED(arena, sinew_matrix, count);
    SN_TRY(sn_arena_status(arena));
    for (int column = 3; column >= 0; column--) {
        for (size_t i = 0; i < count; i++)
            points[i] = sn_vec3(column == 0 ? reach : 0, column == 1 ? reach : 0, column == 2 ? reach : 0);
        sinew_skin(palette, &influences, &(sinew_vertices){.positions = points},
                   &(sinew_vertices_out){.positions = points}, 0, count);
        for (size_t i = 0; i < count; i++)
            for (int row = 0; row < 3; row++) {
                float value = sn_component(points[i], row);
                made[i].rows[row][column] = column == 3 ? value : (value - made[i].rows[row][3]) / reach;
            }
    }
    sn_arena_release(arena, points);
    return SINEW_OK;
}

typedef struct warping {
    sn_arena *scratch;
    sn_gltf *gltf;
    json_object *primitive;
    size_t count;
    const sinew_matrix *matrices;
} warping;

static sinew_vec3 map_vector(const sinew_matrix *matrix, bool is_normal, sinew_vec3 vector) {
    sinew_matrix map = is_normal ? sn_normal_matrix(matrix) : *matrix;
    vector = sn_matrix_vector(&map, vector);
    return sn_finite(vector) ? vector : sn_vec3(0, 0, 0);
}

/* `gains` are the factors that brought each vertex's own direction back to unit length. */
static sinew_status warp_targets(const warping *job, const char *name, bool is_normal, const float *gains) {
    json_object *targets = sn_json_get(job->primitive, "targets");
    for (int t = 0; t < sn_json_count(targets); t++) {
        int accessor = sn_json_index(sn_json_at(targets, t), name);
        if (accessor < 0)
            continue;
        sinew_vec3 *deltas = (sinew_vec3 *)sn_gltf_floats(job->scratch, job->gltf, accessor, 3);
        SN_TRY(sn_arena_status(job->scratch));
        for (size_t i = 0; i < job->count; i++)
            deltas[i] = sn_scale(map_vector(&job->matrices[i], is_normal, deltas[i]), gains[i]);
        SN_TRY(sn_gltf_add_deltas(job->gltf, deltas, job->count, &accessor));
        sn_json_set_int(sn_json_at(targets, t), name, accessor);
        sn_arena_release(job->scratch, deltas);
    }
    return SINEW_OK;
}

static sinew_status warp_attribute(const warping *job, const char *name, int width) {
    int accessor = sn_gltf_attribute(job->primitive, name);
    if (accessor < 0)
        return SINEW_OK;
    bool is_position = strcmp(name, "POSITION") == 0, is_normal = strcmp(name, "NORMAL") == 0;
    float *values = sn_gltf_floats(job->scratch, job->gltf, accessor, width);
    float *gains = SN_NEW_UNCLEARED(job->scratch, float, job->count);
    SN_TRY(sn_arena_status(job->scratch));
    for (size_t i = 0; i < job->count; i++) {
        float *row = values + i * (size_t)width;
        sinew_vec3 value = map_vector(&job->matrices[i], is_normal, sn_vec3(row[0], row[1], row[2]));
        gains[i] = is_position ? 1 : 1 / sn_max(sn_length(value), 1e-6f);
        value =
            is_position ? sn_add(value, sn_matrix_column(&job->matrices[i], 3)) : sn_unit_or(value, sn_vec3(0, 1, 0));
        memcpy(row, &value, sizeof value);
        if (width == 4)
            row[3] = (row[3] < 0) != (sn_matrix_determinant(&job->matrices[i]) < 0) ? -1 : 1;
    }
    SN_TRY(sn_gltf_set_attribute(job->gltf, job->primitive, name, values, job->count, width));
    SN_TRY(warp_targets(job, name, is_normal, gains));
    sn_arena_release(job->scratch, values);
    sn_arena_release(job->scratch, gains);
    return SINEW_OK;
}

sinew_status sn_gltf_warp_primitive(sn_arena *scratch, sn_gltf *gltf, json_object *primitive,
                                    const sinew_matrix *matrices) {
    warping job = {scratch, gltf, primitive, sn_gltf_vertex_count(gltf, primitive), matrices};
    SN_TRY(warp_attribute(&job, "POSITION", 3));
    SN_TRY(warp_attribute(&job, "NORMAL", 3));
    return warp_attribute(&job, "TANGENT", 4);
}

static void invert_all(sinew_matrix *matrices, size_t count) {
    for (size_t i = 0; i < count; i++) {
        sinew_matrix forward = matrices[i];
        if (sn_matrix_determinant(&forward) < 0.05 || !sn_matrix_invert(&forward, &matrices[i]))
            matrices[i] = SN_MATRIX_IDENTITY; /* between two bones that turn opposite ways */
    }
}

sinew_status sn_gltf_skin_node(sn_gltf *gltf, int node, const sinew_palette *palette, float reach, bool backward) {
    json_object *primitives = sn_gltf_node_primitives(gltf, node);
    sinew_status status = SINEW_OK;
    for (int i = 0; i < sn_json_count(primitives) && status == SINEW_OK; i++) {
        json_object *primitive = sn_json_at(primitives, i);
        sn_arena scratch = sn_arena_make(gltf->memory.context);
        sinew_matrix *matrices;
        status = find_matrices(&scratch, gltf, primitive, palette, reach, &matrices);
        if (status == SINEW_OK && backward)
            invert_all(matrices, sn_gltf_vertex_count(gltf, primitive));
        if (status == SINEW_OK)
            status = sn_gltf_warp_primitive(&scratch, gltf, primitive, matrices);
        sn_arena_free(&scratch);
    }
    return status;
}
