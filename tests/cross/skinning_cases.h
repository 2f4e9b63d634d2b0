/* Random skinning jobs, shared by the ordinary test and the one that is built for another processor. */
#ifndef TESTS_CROSS_SKINNING_CASES_H
#define TESTS_CROSS_SKINNING_CASES_H

#include <stdlib.h>

#include "base/hash.h"
#include "base/maths.h"
#include "sinew/skinning.h"

enum { CASE_BONES = 12, CASE_MOST_VERTICES = 150, CASE_COUNT = 320 };

typedef struct skinning_case {
    size_t count;
    int influences;
    bool with_tangents;
    sinew_skin_method method;
    sinew_matrix matrices[CASE_BONES];
    sinew_vec3 positions[CASE_MOST_VERTICES], normals[CASE_MOST_VERTICES];
    sinew_vec4 tangents[CASE_MOST_VERTICES];
    uint16_t bones[CASE_MOST_VERTICES * SINEW_MAX_INFLUENCES];
    float shares[CASE_MOST_VERTICES * SINEW_MAX_INFLUENCES];
} skinning_case;

typedef struct skinned {
    sinew_vec3 positions[CASE_MOST_VERTICES], normals[CASE_MOST_VERTICES];
    sinew_vec4 tangents[CASE_MOST_VERTICES];
} skinned;

static inline sinew_vec3 random_point(uint64_t *state, float low, float high) {
    float x = sn_random_between(state, low, high), y = sn_random_between(state, low, high);
    return sn_vec3(x, y, sn_random_between(state, low, high));
}

/* The seed's low bits run through every width, both methods, and rigid and scaled bones. */
static inline skinning_case make_skinning_case(uint64_t seed) {
    skinning_case made = {.influences = 1 + (int)(seed % 8), .method = (sinew_skin_method)(seed / 8 % 2)};
    bool scaled = seed / 16 % 2;
    made.with_tangents = seed < CASE_COUNT / 2;
    uint64_t used_bones = made.with_tangents && seed % 3 ? CASE_BONES : 1 + seed % 5; /* few give long runs of blocks */
    made.count = 1 + sn_random(&seed) % CASE_MOST_VERTICES;
    for (int i = 0; i < CASE_BONES; i++) {
        sinew_vec3 axis = sn_unit(random_point(&seed, -1, 1)), shift = random_point(&seed, -1, 1);
        sinew_quat rotation = sn_quat_about(axis, sn_random_between(&seed, -1.4f, 1.4f));
        sinew_vec3 scale = scaled ? random_point(&seed, 0.7f, 1.3f) : sn_vec3(1, 1, 1);
        made.matrices[i] = sn_matrix_from_transform((sinew_transform){shift, rotation, scale});
    }
    for (size_t i = 0; i < made.count; i++) {
        made.positions[i] = random_point(&seed, -1, 1);
        made.normals[i] = sn_unit(random_point(&seed, -1, 1));
        sinew_vec3 tangent = sn_perpendicular(made.normals[i]);
        made.tangents[i] = (sinew_vec4){tangent.x, tangent.y, tangent.z, i % 2 ? 1.0f : -1.0f};
    }
    for (size_t i = 0; i < made.count * (size_t)made.influences; i++) {
        made.bones[i] = (uint16_t)(sn_random(&seed) % used_bones);
        made.shares[i] = sn_random(&seed) % 4 ? sn_random_between(&seed, 0.01f, 1) : 0;
    }
    return made;
}

/* Runs one kernel. The results of the prepared one are put back in the mesh's order. */
static inline sinew_status run_skinning_case(sinew_context *context, const skinning_case *job, bool prepare,
                                             skinned *result) {
    *result = (skinned){0};
    skinned sorted = {0}, *out = prepare ? &sorted : result;
    sinew_influences influences = {job->bones, job->shares, job->influences};
    sinew_vertices rest = {job->positions, job->normals, job->with_tangents ? job->tangents : NULL};
    sinew_vertices_out posed = {out->positions, out->normals, out->tangents};
    sinew_palette *palette = NULL;
    sinew_prepared_skin *prepared = NULL;
    sinew_status status = sinew_palette_create(context, CASE_BONES, NULL, job->method, &palette);
    if (status == SINEW_OK && prepare)
        status = sinew_prepared_skin_create(context, &influences, &rest, job->count, &prepared);
    if (status == SINEW_OK) {
        sinew_palette_set(palette, job->matrices);
        size_t cut = job->count / 2 / SINEW_SKIN_BLOCK * SINEW_SKIN_BLOCK;
        if (prepared) {
            sinew_skin_prepared(palette, prepared, &posed, cut, job->count - cut);
            sinew_skin_prepared(palette, prepared, &posed, 0, cut);
        } else {
            sinew_skin(palette, &influences, &rest, &posed, 0, job->count);
        }
    }
    for (size_t i = 0; prepared && i < job->count; i++) {
        uint32_t place = sinew_prepared_skin_remap(prepared)[i];
        result->positions[i] = sorted.positions[place];
        result->normals[i] = sorted.normals[place];
        result->tangents[i] = sorted.tangents[place];
    }
    sinew_prepared_skin_destroy(prepared);
    sinew_palette_destroy(palette);
    return status;
}

/* A hash of both kernels' results over all cases. False if the processor lacks the instruction set. */
static inline bool hash_skinning_cases(sinew_simd simd, uint64_t *hash) {
    sinew_context_options options = sinew_context_defaults();
    options.simd = simd;
    sinew_context *context;
    if (sinew_context_create(&options, &context) != SINEW_OK)
        return false;
    *hash = 0;
    for (uint64_t i = 0; i < 2 * CASE_COUNT; i++) {
        skinning_case job = make_skinning_case(i / 2);
        skinned result;
        if (run_skinning_case(context, &job, i % 2, &result) != SINEW_OK)
            abort();
        *hash = sn_hash(*hash, &result, sizeof result);
    }
    sinew_context_destroy(context);
    return true;
}

#endif
