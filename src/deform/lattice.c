/* Moves points by how far a lattice's nodes have left their grid.
   Sederberg and Parry, "Free-form deformation of solid geometric models", 1986, with local cubic bases. */
#include "base/parallel.h"
#include "deform/stack.h"

static const float CARDINAL_TENSION = 0.71f, CATMULL_ROM_TENSION = 0.5f;

typedef struct lattice_job {
    const sinew_object *lattice;
    const sinew_vec3 *offsets;
    sinew_matrix into, back;
    float strength;
    sinew_vec3 *points;
} lattice_job;

/* The four nodes around a coordinate on one axis. */
typedef struct span {
    size_t nodes[4];
    float weights[4];
} span;

static span find_span(float coordinate, int resolution, sinew_interpolation interpolation) {
    /* Two cells beyond either end, all four nodes are the end's, so going farther changes nothing. */
    float grid = sn_clamp((coordinate + 0.5f) * (float)(resolution - 1), -2, (float)resolution + 1);
    float cell = floorf(grid), t = grid - cell, s = 1 - t;
    span found = {.weights = {0, s, t, 0}};
    if (interpolation == SINEW_INTERPOLATE_BSPLINE) {
        found = (span){
            .weights = {s * s * s / 6, (3 * t * t * (t - 2) + 4) / 6, (3 * s * s * (s - 2) + 4) / 6, t * t * t / 6}};
    } else if (interpolation != SINEW_INTERPOLATE_LINEAR) {
        float tension = interpolation == SINEW_INTERPOLATE_CARDINAL ? CARDINAL_TENSION : CATMULL_ROM_TENSION;
        float leaving = tension * t * s * s, arriving = tension * t * t * s, eased = t * t * (3 - 2 * t);
        found = (span){.weights = {-leaving, 1 - eased + arriving, eased + leaving, -arriving}};
    }
    for (int i = 0; i < 4; i++)
        found.nodes[i] = (size_t)sn_clamp_int((int)cell - 1 + i, 0, resolution - 1);
    return found;
}

static void deform_range(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const lattice_job *job = data;
    const int *resolution = job->lattice->resolution;
    const sinew_interpolation *interpolation = job->lattice->interpolation;
    for (size_t index = begin; index < end; index++) {
        sinew_vec3 point = sn_matrix_point(&job->into, job->points[index]), offset = {0};
        span u = find_span(point.x, resolution[0], interpolation[0]);
        span v = find_span(point.y, resolution[1], interpolation[1]);
        span w = find_span(point.z, resolution[2], interpolation[2]);
        for (int k = 0; k < 4; k++) {
            for (int j = 0; j < 4; j++) {
                const sinew_vec3 *row = &job->offsets[(w.nodes[k] * resolution[1] + v.nodes[j]) * resolution[0]];
                for (int i = 0; i < 4; i++)
                    offset = sn_add_scaled(offset, row[u.nodes[i]], u.weights[i] * v.weights[j] * w.weights[k]);
            }
        }
        job->points[index] = sn_add_scaled(job->points[index], sn_matrix_vector(&job->back, offset), job->strength);
    }
}

static float grid_place(size_t node, size_t resolution) {
    return resolution > 1 ? (float)(node % resolution) / (float)(resolution - 1) - 0.5f : 0;
}

sinew_status sn_apply_lattice(sn_arena *scratch, const sinew_object *object, const sinew_object *lattice,
                              const sinew_vec3 *nodes, float strength, sinew_vec3 *points) {
    const int *size = lattice->resolution;
    if (lattice->kind != SINEW_OBJECT_LATTICE || size[0] < 1 || size[1] < 1 || size[2] < 1 ||
        (double)size[0] * size[1] * size[2] != (double)lattice->point_count)
        return sn_fail(scratch->context, SINEW_ERROR_ARGUMENT,
                       "a modifier's lattice is not a lattice with one point for each node of its resolution.");
    sinew_vec3 *offsets = SN_NEW(scratch, sinew_vec3, lattice->point_count);
    SN_TRY(sn_arena_status(scratch));
    size_t u = (size_t)size[0], v = (size_t)size[1], w = (size_t)size[2];
    for (size_t i = 0; i < lattice->point_count; i++)
        offsets[i] = sn_sub(nodes[i], sn_vec3(grid_place(i, u), grid_place(i / u, v), grid_place(i / u / v, w)));
    lattice_job job = {.lattice = lattice, .offsets = offsets, .strength = strength, .points = points};
    SN_TRY(sn_relate_spaces(scratch->context, &object->matrix, &lattice->matrix, &job.into, &job.back));
    return sn_parallel_for(scratch->context, object->point_count, SN_POINTS_PER_TASK, deform_range, &job);
}
