/* Fewer triangles, by meshoptimizer's edge collapse: Garland and Heckbert, "Surface simplification using quadric
   error metrics", 1997.

   It measures shape alone, so a straight elbow would lose its edges. The mesh that it is shown therefore has a relief,
   which rises and falls where weights and morph targets change. Vertices are only chosen, never moved. */
#include "project/export/reduce.h"

#include <meshoptimizer.h>
#include <string.h>

#include "base/hash.h"
#include "base/maths.h"
#include "base/text.h"
#include "weights/table.h"

#define WEIGHT_RELIEF 0.02f /* of the model's size */
#define MORPH_RELIEF 0.5f   /* of a target's own movement */
#define WORTH_CROSSING 0.9f /* seams stay unless crossing them meets the budget, or leaves less than this share */

typedef struct vertex_key {
    sinew_vec3 position;
    uint32_t part, shape, look; /* the last two are hashes */
} vertex_key;

bool sn_attribute_is_look(const char *name) {
    return strcmp(name, "TANGENT") == 0 || sn_starts_with_folded(name, "TEXCOORD_") ||
           sn_starts_with_folded(name, "COLOR_");
}

static bool only_shades(const char *attribute) {
    return strcmp(attribute, "NORMAL") == 0 || strcmp(attribute, "TANGENT") == 0;
}

/* Vertices that differ in anything but their shading lie on the two sides of a seam. */
static sinew_status hash_part(sn_arena *scratch, const sinew_model *model, size_t index, vertex_key *keys) {
    const json_object *primitive = sn_part_primitive(&model->gltf, &model->scene.sources[index]);
    size_t count = model->scene.parts[index].vertex_count;
    for (size_t i = 0; i < count; i++)
        keys[i].part = (uint32_t)index;
    SN_JSON_EACH (sn_json_get(primitive, "attributes"), attribute) {
        if (only_shades(attribute.key) || strcmp(attribute.key, "POSITION") == 0)
            continue;
        size_t width = (size_t)sn_gltf_accessor_width(&model->gltf, sn_json_as_index(attribute.val));
        float *values = sn_gltf_floats(scratch, &model->gltf, sn_json_as_index(attribute.val), (int)width);
        SN_TRY(sn_arena_status(scratch));
        bool is_look = sn_attribute_is_look(attribute.key);
        for (size_t i = 0; i < count; i++) {
            uint32_t *hash = is_look ? &keys[i].look : &keys[i].shape;
            *hash = (uint32_t)sn_hash(*hash, values + i * width, width * sizeof(float));
        }
        sn_arena_release(scratch, values);
    }
    return SINEW_OK;
}

static sinew_status add_morph_relief(sn_arena *scratch, const sinew_model *model, size_t index, float *relief) {
    const sn_part_source *source = &model->scene.sources[index];
    const json_object *targets = sn_json_get(sn_part_primitive(&model->gltf, source), "targets");
    for (int t = 0; t < sn_json_count(targets); t++) {
        int accessor = sn_json_index(sn_json_at(targets, t), "POSITION");
        sinew_vec3 *deltas = (sinew_vec3 *)sn_gltf_floats(scratch, &model->gltf, accessor, 3);
        SN_TRY(sn_arena_status(scratch));
        for (size_t i = 0; i < sn_gltf_accessor_count(&model->gltf, accessor); i++)
            if (sn_finite(deltas[i]))
                relief[i] =
                    sn_max(relief[i], MORPH_RELIEF * sn_length(sn_matrix_vector(&source->placement, deltas[i])));
        sn_arena_release(scratch, deltas);
    }
    return SINEW_OK;
}

/* 0 on one bone, and highest where bones share alike. Being curved, it asks for edges even across an even blend. */
static float blend_of(const sinew_weights *weights, size_t vertex) {
    float sum = 0, squares = 0;
    for (size_t slot = 0, width = (size_t)weights->influences; slot < width; slot++) {
        sum += weights->shares[vertex * width + slot];
        squares += sn_square(weights->shares[vertex * width + slot]);
    }
    return squares > 0 ? sn_clamp(1 - squares / (sum * sum), 0, 1) : 0;
}

/* Vertices in one place rise alike, so that seams stay closed. */
static sinew_status raise_relief(sn_reducer *reducer, const sinew_model *model, float *relief) {
    sn_arena *scratch = reducer->scratch;
    const sinew_mesh *mesh = &model->scene.mesh;
    uint32_t *place = SN_NEW(scratch, uint32_t, mesh->vertex_count);
    sinew_vec3 *normals = SN_NEW(scratch, sinew_vec3, mesh->vertex_count);
    float *heights = SN_NEW(scratch, float, mesh->vertex_count);
    SN_TRY(sn_arena_status(scratch));
    meshopt_generateVertexRemap(place, NULL, mesh->vertex_count, mesh->positions, mesh->vertex_count,
                                sizeof(sinew_vec3));
    sinew_weights *weights = NULL;
    if (model->scene.skeleton)
        SN_TRY(sinew_model_weights(scratch->context, model, &weights));
    float size = sn_largest(sn_sub(model->scene.facts.high, model->scene.facts.low));
    for (size_t i = 0; i < mesh->vertex_count; i++)
        heights[place[i]] =
            sn_max(heights[place[i]], relief[i] + (weights ? WEIGHT_RELIEF * size * blend_of(weights, i) : 0));
    sinew_weights_destroy(weights);
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *corners = mesh->indices + 3 * t;
        sinew_vec3 normal = sn_scale(sn_triangle_area(mesh->positions, corners), 1 / (size * size));
        for (int k = 0; k < 3; k++)
            normals[place[corners[k]]] = sn_add(normals[place[corners[k]]], normal);
    }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        reducer->raised[reducer->merged[i]] =
            sn_add_scaled(mesh->positions[i], sn_unit(normals[place[i]]), heights[place[i]]);
    return SINEW_OK;
}

/* A collapsed triangle, such as those that join strips, shows nothing, and would lock its vertices. */
static void add_triangle(sn_reducer *reducer, const uint32_t *corners) {
    const sinew_vec3 *positions = reducer->scene->mesh.positions;
    for (int k = 0; k < 3; k++) {
        sinew_vec3 from = positions[corners[k]], to = positions[corners[(k + 1) % 3]];
        if (from.x == to.x && from.y == to.y && from.z == to.z)
            return;
    }
    for (int k = 0; k < 3; k++)
        reducer->corners[reducer->corner_count++] = reducer->merged[corners[k]];
}

static sinew_status find_places(sn_reducer *reducer, vertex_key *keys) {
    size_t count = reducer->scene->mesh.vertex_count;
    uint32_t *alike = SN_NEW(reducer->scratch, uint32_t, count), *places = SN_NEW(reducer->scratch, uint32_t, count);
    SN_TRY(sn_arena_status(reducer->scratch));
    for (size_t i = 0; i < count; i++)
        keys[i].look = 0;
    meshopt_generateVertexRemap(alike, NULL, count, keys, count, sizeof *keys);
    for (size_t i = count; i-- > 0;)
        places[alike[i]] = reducer->merged[i];
    for (size_t i = 0; i < count; i++)
        reducer->place_of[reducer->merged[i]] = places[alike[i]];
    sn_arena_release(reducer->scratch, alike);
    sn_arena_release(reducer->scratch, places);
    sn_arena_release(reducer->scratch, keys);
    return SINEW_OK;
}

sinew_status sn_reducer_make(sn_arena *scratch, const sinew_model *model, sn_reducer *reducer) {
    const sn_scene *scene = &model->scene;
    size_t count = scene->mesh.vertex_count;
    *reducer = (sn_reducer){.scratch = scratch,
                            .scene = scene,
                            .merged = SN_NEW(scratch, uint32_t, count),
                            .first_twin = SN_NEW(scratch, uint32_t, count),
                            .next_twin = SN_NEW(scratch, uint32_t, count),
                            .part_of = SN_NEW(scratch, uint32_t, count),
                            .place_of = SN_NEW(scratch, uint32_t, count),
                            .raised = SN_NEW(scratch, sinew_vec3, count),
                            .normals = SN_NEW(scratch, sinew_vec3, count),
                            .corners = SN_NEW(scratch, uint32_t, 3 * scene->mesh.triangle_count)};
    vertex_key *keys = SN_NEW(scratch, vertex_key, count);
    float *relief = SN_NEW(scratch, float, count);
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < count; i++)
        keys[i].position = scene->mesh.positions[i];
    for (size_t i = 0; i < scene->part_count; i++) {
        size_t first = scene->parts[i].first_vertex;
        int normals = sn_gltf_attribute(sn_part_primitive(&model->gltf, &scene->sources[i]), "NORMAL");
        sinew_matrix map = sn_normal_matrix(&scene->sources[i].placement);
        sn_gltf_copy_floats(&model->gltf, normals, 3, (float *)(reducer->normals + first));
        for (size_t k = first; k < first + scene->parts[i].vertex_count; k++)
            reducer->normals[k] = sn_matrix_vector(&map, reducer->normals[k]);
        SN_TRY(hash_part(scratch, model, i, keys + first));
        SN_TRY(add_morph_relief(scratch, model, i, relief + first));
    }
    reducer->merged_count = meshopt_generateVertexRemap(reducer->merged, NULL, count, keys, count, sizeof *keys);
    memset(reducer->first_twin, 0xFF, count * sizeof(uint32_t));
    for (size_t i = count; i-- > 0;) {
        reducer->next_twin[i] = reducer->first_twin[reducer->merged[i]];
        reducer->first_twin[reducer->merged[i]] = (uint32_t)i;
    }
    for (size_t i = 0; i < scene->part_count; i++) {
        const sinew_part_info *part = &scene->parts[i];
        for (size_t k = 0; k < part->vertex_count; k++)
            reducer->part_of[reducer->merged[part->first_vertex + k]] = (uint32_t)i;
        for (size_t k = 0; !part->coarser && k < part->triangle_count; k++)
            add_triangle(reducer, scene->mesh.indices + 3 * (part->first_triangle + k));
    }
    SN_TRY(find_places(reducer, keys));
    return raise_relief(reducer, model, relief);
}

/* Of the vertices that were merged, each corner takes the one that faces most as its triangle does, which keeps
   hard edges hard. */
static void choose_twins(const sn_reducer *reducer, const uint32_t *merged, sn_reduced_corner *corners) {
    uint32_t chosen[3];
    for (int k = 0; k < 3; k++)
        chosen[k] = reducer->first_twin[merged[k]];
    sinew_vec3 facing = sn_triangle_area(reducer->scene->mesh.positions, chosen);
    for (int k = 0; k < 3; k++) {
        for (uint32_t twin = chosen[k]; twin != UINT32_MAX; twin = reducer->next_twin[twin])
            if (sn_dot(reducer->normals[twin], facing) > sn_dot(reducer->normals[chosen[k]], facing))
                chosen[k] = twin;
        corners[k] = (sn_reduced_corner){chosen[k], chosen[k]};
    }
}

/* meshoptimizer takes two vertices in one place for a seam, even if no triangle has them, so it is shown only those
   that some have. */
static sinew_status simplify(const sn_reducer *reducer, size_t target, uint32_t *corners, size_t *count) {
    sn_arena *scratch = reducer->scratch;
    uint32_t *shown_as = SN_NEW_UNCLEARED(scratch, uint32_t, reducer->merged_count);
    uint32_t *merged = SN_NEW_UNCLEARED(scratch, uint32_t, reducer->merged_count);
    sinew_vec3 *points = SN_NEW_UNCLEARED(scratch, sinew_vec3, reducer->merged_count);
    SN_TRY(sn_arena_status(scratch));
    size_t shown = meshopt_optimizeVertexFetchRemap(shown_as, corners, *count, reducer->merged_count);
    for (size_t i = 0; i < *count; i++) {
        merged[shown_as[corners[i]]] = corners[i];
        points[shown_as[corners[i]]] = reducer->raised[corners[i]];
        corners[i] = shown_as[corners[i]];
    }
    if (*count > 3 * target)
        *count = meshopt_simplify(corners, corners, *count, &points->x, shown, sizeof *points, 3 * target, 1, 0, NULL);
    for (size_t i = 0; i < *count; i++)
        corners[i] = merged[corners[i]];
    sn_arena_release(scratch, shown_as);
    sn_arena_release(scratch, merged);
    sn_arena_release(scratch, points);
    return sn_progress(scratch->context, 0.5f);
}

/* Crossing seams starts afresh, as a try that they held up has spent the shape between them. */
static sinew_status choose_triangles(sn_reducer *reducer, size_t target) {
    size_t count = reducer->corner_count;
    uint32_t *places = SN_NEW_UNCLEARED(reducer->scratch, uint32_t, count);
    SN_TRY(sn_arena_status(reducer->scratch));
    bool has_seams = false;
    for (size_t i = 0; i < count; i++) {
        places[i] = reducer->place_of[reducer->corners[i]];
        has_seams |= places[i] != reducer->corners[i];
    }
    SN_TRY(simplify(reducer, target, reducer->corners, &reducer->corner_count));
    if (has_seams && reducer->corner_count > 3 * target) {
        SN_TRY(simplify(reducer, target, places, &count));
        reducer->crosses_seams = count <= 3 * target || (float)count < WORTH_CROSSING * (float)reducer->corner_count;
    }
    if (has_seams && reducer->crosses_seams) {
        memcpy(reducer->corners, places, count * sizeof *places);
        reducer->corner_count = count;
        SN_TRY(sn_open_seams(reducer));
    }
    sn_arena_release(reducer->scratch, places);
    return SINEW_OK;
}

/* A part that is too small to see goes whole. It keeps one triangle, so that its node and clips stay valid. */
static void finish_part(const sn_scene *scene, size_t index, sn_reduced_part *part) {
    const uint32_t *first = scene->mesh.indices + 3 * scene->parts[index].first_triangle;
    for (int k = 0; part->triangle_count == 0 && k < 3; k++)
        part->corners[k] = (sn_reduced_corner){first[k], first[k]};
    part->triangle_count = sn_max_size(part->triangle_count, 1);
    for (size_t i = 0; i < 3 * part->triangle_count; i++) {
        part->corners[i].shape -= (uint32_t)scene->parts[index].first_vertex;
        part->corners[i].look -= (uint32_t)scene->parts[index].first_vertex;
    }
    bool mirrored = sn_matrix_determinant(&scene->sources[index].placement) < 0;
    for (size_t i = 0; mirrored && i < 3 * part->triangle_count; i += 3) {
        sn_reduced_corner second = part->corners[i + 1];
        part->corners[i + 1] = part->corners[i + 2];
        part->corners[i + 2] = second;
    }
}

sinew_status sn_reducer_run(sn_reducer *reducer, size_t most, sn_reduced_part *parts, size_t *total) {
    const sn_scene *scene = reducer->scene;
    SN_TRY(choose_triangles(reducer, most > 2 * scene->part_count ? most - scene->part_count + 1 : most));
    memset(parts, 0, scene->part_count * sizeof *parts);
    for (size_t i = 0; i < reducer->corner_count; i += 3)
        parts[reducer->part_of[reducer->corners[i]]].triangle_count++;
    for (size_t i = 0; i < scene->part_count; i++) {
        parts[i].corners = SN_NEW(reducer->scratch, sn_reduced_corner, 3 * sn_max_size(parts[i].triangle_count, 1));
        parts[i].triangle_count = 0;
    }
    SN_TRY(sn_arena_status(reducer->scratch));
    for (size_t i = 0; i < reducer->corner_count; i += 3) {
        sn_reduced_part *part = &parts[reducer->part_of[reducer->corners[i]]];
        (reducer->crosses_seams ? sn_choose_across_seams : choose_twins)(reducer, reducer->corners + i,
                                                                         part->corners + 3 * part->triangle_count++);
    }
    *total = 0;
    for (size_t i = 0; i < scene->part_count; i++) {
        finish_part(scene, i, &parts[i]);
        *total += scene->parts[i].coarser ? 0 : parts[i].triangle_count;
    }
    return SINEW_OK;
}
