/* Abdrashitov, Raichstat, Monsen and Hill, "Robust skin weights transfer via weight inpainting", 2023. A vertex that
   matches the body is held firmly at the body's weights. Any other is held faintly at those of its nearest point,
   which decides only in a piece that matches nowhere. */
#include "weights/transfer.h"

#include <string.h>

#include "base/parallel.h"
#include "geometry/sort.h"
#include "geometry/winding.h"
#include "sinew/binding.h"

enum { BLOCK = 512, GAP_SAMPLES = 2048, GAP_BINS = 128, FEWEST_GAP_SAMPLES = 6 };

/* Conductances, beside edges of about 1. */
#define FIRM 1e3f
#define FAINT 1e-4f

/* Of the longest gap. Within the first, surfaces are the same one, as levels of detail are, however they face. */
#define TOUCHING 0.02f
#define SECOND_LOOK 3.0f

#define LEAST_RATIO 0.002f
#define SMALL_PIECE 0.05f /* its area, in the garment's unit space */

typedef struct transfer {
    const sinew_surface *body, *garment;
    const int8_t *body_signs, *garment_signs;
    const sinew_weights *weights; /* for the body's source vertices; for its welded ones if `follows` is set */
    const bool *follows;          /* for each piece, when body and garment are one surface */
    const bool *is_bare;          /* for each piece of the body: it has nothing to give */
    float longest_gap, least_cosine;
    float *gaps; /* for each piece of the garment, how far it usually stands off the skin */
    sinew_weights *table;
} transfer;

typedef struct seeker {
    const transfer *job;
    sinew_vec3 normal;
} seeker;

void sinew_transfer_defaults_into(sinew_transfer_options *made, size_t size) {
    sinew_transfer_options defaults = {
        .size = sizeof defaults, .influences = 4, .distance = 0.03f, .angle = sn_radians(35)};
    sn_hand_out(made, size, &defaults);
}

static bool is_wanted(const transfer *job, size_t vertex) {
    return !job->follows || job->follows[job->garment->piece_of[vertex]];
}

static bool has_weights(void *user, uint32_t triangle) {
    const transfer *job = ((const seeker *)user)->job;
    return !job->is_bare[job->body->piece_of[job->body->indices[3 * (size_t)triangle]]];
}

static bool faces_alike(void *user, uint32_t triangle) {
    const seeker *from = user;
    sinew_vec3 normal = sn_scale(sn_unit(sn_face_normal(from->job->body, triangle)), from->job->body_signs[triangle]);
    return sn_dot(normal, from->normal) >= from->job->least_cosine && has_weights(user, triangle);
}

static void add_hit(const transfer *job, const sn_bvh_hit *hit, sn_row *row) {
    const float shares[3] = {1 - hit->u - hit->v, hit->u, hit->v};
    for (size_t corner = 0; corner < 3; corner++) {
        uint32_t vertex = job->body->indices[3 * (size_t)hit->triangle + corner];
        sn_row_add_vertex(row, job->weights, job->follows ? vertex : job->body->source_of[vertex], shares[corner]);
    }
}

/* At a crease or a corner the nearest triangle may face otherwise than the surface does around it. */
static bool rounds_alike(const seeker *from, const sn_bvh_hit *hit) {
    const transfer *job = from->job;
    float area;
    sinew_vec3 normal = sn_vertex_normal(job->body, job->body_signs, sn_nearest_corner(job->body, hit), &area);
    return sn_dot(normal, from->normal) >= job->least_cosine;
}

static sinew_vec3 place_on_body(const transfer *job, size_t vertex) {
    sinew_vec3 point = job->garment->positions[vertex];
    return job->follows ? point : sn_to_unit(job->body, sn_to_model(job->garment, point));
}

/* Finds the nearest skin, and returns whether it matches. */
static bool find_skin(seeker *from, sinew_vec3 point, float gap, sn_bvh_hit *hit) {
    const transfer *job = from->job;
    if (!sn_bvh_nearest_by_group(job->body->bvh, point, INFINITY, has_weights, from, hit)) {
        hit->distance = INFINITY;
        return false;
    }
    if (hit->distance > job->longest_gap - gap)
        return false;
    if ((gap == 0 && hit->distance <= TOUCHING * job->longest_gap) || faces_alike(from, hit->triangle) ||
        rounds_alike(from, hit))
        return true;
    /* Between fingers, or under an arm, the right skin lies a little farther off than the wrong one. */
    sn_bvh_hit other;
    float reach = sn_min(SECOND_LOOK * hit->distance, job->longest_gap - gap);
    if (!sn_bvh_nearest(job->body->bvh, point, reach, faces_alike, from, &other))
        return false;
    *hit = other;
    return true;
}

/* By area. The keys are sorted, and hold a bin in their values' low bits. */
static float median_gap(const transfer *job, const uint64_t *keys, size_t count, const float *areas) {
    float rest = 0;
    for (size_t i = 0; i < count; i++)
        rest += areas[sn_key_index(keys[i])] / 2;
    size_t middle = 0;
    while (middle + 1 < count && (rest -= areas[sn_key_index(keys[middle])]) > 0)
        middle++;
    return (float)(sn_key_value(keys[middle]) % GAP_BINS) * (job->longest_gap / GAP_BINS);
}

/* From a sample of the vertices. A small piece takes the whole garment's gap. */
static sinew_status measure_gaps(sn_arena *scratch, transfer *job) {
    const sinew_surface *garment = job->garment;
    job->gaps = SN_NEW(scratch, float, garment->piece_count);
    uint64_t *keys = SN_NEW_UNCLEARED(scratch, uint64_t, GAP_SAMPLES);
    float *areas = SN_NEW_UNCLEARED(scratch, float, GAP_SAMPLES);
    SN_TRY(sn_arena_status(scratch));
    size_t count = 0, step = garment->vertex_count / GAP_SAMPLES + 1;
    for (size_t vertex = 0; vertex < garment->vertex_count; vertex += step) {
        seeker from = {job, sn_vertex_normal(garment, job->garment_signs, vertex, &areas[count])};
        sinew_vec3 point = place_on_body(job, vertex);
        sn_bvh_hit hit;
        if (!is_wanted(job, vertex) || !find_skin(&from, point, 0, &hit))
            continue;
        float gap = sn_dot(sn_sub(point, hit.position), from.normal) / job->longest_gap;
        uint64_t bin = (uint64_t)sn_clamp(gap * GAP_BINS + 0.5f, 0, GAP_BINS - 1);
        keys[count] = sn_key((uint64_t)garment->piece_of[vertex] * GAP_BINS + bin, count);
        count++;
    }
    uint64_t *by_gap = SN_COPY(scratch, uint64_t, keys, count);
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < count; i++)
        by_gap[i] = sn_key(sn_key_value(keys[i]) % GAP_BINS, i);
    SN_TRY(sn_sort_keys(scratch, &keys, count));
    SN_TRY(sn_sort_keys(scratch, &by_gap, count));
    float usual = count ? median_gap(job, by_gap, count, areas) : 0;
    for (size_t piece = 0; piece < garment->piece_count; piece++)
        job->gaps[piece] = usual;
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint64_t piece = sn_key_value(keys[first]) / GAP_BINS;
        float area = 0;
        for (; end < count && sn_key_value(keys[end]) / GAP_BINS == piece; end++)
            area += areas[sn_key_index(keys[end])];
        if (end - first >= FEWEST_GAP_SAMPLES && area * (float)step > SMALL_PIECE)
            job->gaps[piece] = median_gap(job, keys + first, end - first, areas);
    }
    return SINEW_OK;
}

/* Fills the row from the body, and returns how firmly the vertex is held to it. It looks from where the skin should
   be, since a glove's finger may lie nearer to the next finger than to its own. */
static float match_vertex(const transfer *job, size_t vertex, sn_row *row) {
    float area, gap = job->gaps[job->garment->piece_of[vertex]];
    seeker from = {job, sn_vertex_normal(job->garment, job->garment_signs, vertex, &area)};
    sn_bvh_hit hit;
    bool matches = find_skin(&from, sn_add_scaled(place_on_body(job, vertex), from.normal, -gap), gap, &hit);
    if (hit.distance == INFINITY)
        return 0;
    add_hit(job, &hit, row);
    return matches ? FIRM : FAINT * sn_max(area, 1e-9f) / sn_square(sn_clamp(hit.distance, 0.01f, 10));
}

static void match_vertices(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const transfer *job = data;
    for (size_t vertex = begin; vertex < end; vertex++) {
        sn_row row;
        row.count = 0;
        float hold = is_wanted(job, vertex) ? match_vertex(job, vertex, &row) : 0;
        sn_row_store(&row, job->table, vertex);
        for (size_t slot = 0; slot < SN_NETWORK_SLOTS; slot++)
            job->table->shares[vertex * SN_NETWORK_SLOTS + slot] *= hold;
    }
}

static sinew_status fill_table(sn_arena *scratch, transfer *job, const sinew_transfer_options *options) {
    job->longest_gap = options->distance;
    job->least_cosine = cosf(options->angle);
    job->table = sn_new_slot_table(scratch, job->garment);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(sn_begin_stage(scratch->context, "Matching"));
    SN_TRY(measure_gaps(scratch, job));
    SN_TRY(sn_parallel_for(scratch->context, job->garment->vertex_count, BLOCK, match_vertices, job));
    return sn_spread(scratch->context, job->garment, NULL, 0, job->table);
}

sinew_status sn_transfer_to_pieces(sn_arena *scratch, const sinew_surface *surface, const int8_t *signs,
                                   const bool *follows, sinew_weights *table) {
    transfer job = {surface, surface, signs, signs, table, follows, follows};
    sinew_transfer_options options = sinew_transfer_defaults();
    SN_TRY(fill_table(scratch, &job, &options));
    for (size_t vertex = 0; vertex < surface->vertex_count; vertex++) {
        size_t first = vertex * SN_NETWORK_SLOTS;
        if (job.table->shares[first] > 0) {
            memcpy(table->bones + first, job.table->bones + first, SN_NETWORK_SLOTS * sizeof *table->bones);
            memcpy(table->shares + first, job.table->shares + first, SN_NETWORK_SLOTS * sizeof *table->shares);
        }
    }
    return SINEW_OK;
}

/* Returns whether any piece has weights. */
static bool find_bare_pieces(const sinew_surface *body, const sinew_weights *weights, bool *is_bare) {
    memset(is_bare, true, body->piece_count);
    bool any = false;
    for (size_t vertex = 0; vertex < body->vertex_count; vertex++) {
        if (!is_bare[body->piece_of[vertex]] || !sn_is_on_a_triangle(body, vertex))
            continue;
        sn_row row;
        row.count = 0;
        sn_row_add_vertex(&row, weights, body->source_of[vertex], 1);
        is_bare[body->piece_of[vertex]] = row.count == 0;
        any |= row.count > 0;
    }
    return any;
}

/* A piece that meets only unweighted parts of the body takes the row of the nearest vertex that has one. */
static void fill_empty_rows(const transfer *job) {
    const sinew_surface *body = job->body;
    sn_row row;
    uint32_t piece = UINT32_MAX;
    for (size_t vertex = 0; vertex < job->garment->vertex_count; vertex++) {
        if (job->table->shares[vertex * SN_NETWORK_SLOTS] > 0)
            continue;
        sinew_vec3 point = sn_to_unit(body, sn_to_model(job->garment, job->garment->positions[vertex]));
        float least = NAN;
        for (size_t other = 0; other < body->vertex_count && job->garment->piece_of[vertex] != piece; other++) {
            float distance = sn_distance_squared(point, body->positions[other]);
            sn_row found;
            found.count = 0;
            if (!(distance >= least))
                sn_row_add_vertex(&found, job->weights, body->source_of[other], 1);
            if (found.count > 0) {
                row = found;
                least = distance;
            }
        }
        piece = job->garment->piece_of[vertex];
        sn_row_store(&row, job->table, vertex);
    }
}

static sinew_status transfer_all(sn_arena *scratch, transfer *job, const sinew_transfer_options *options,
                                 sinew_weights *weights) {
    sinew_context *context = scratch->context;
    int8_t *body_signs = SN_NEW_UNCLEARED(scratch, int8_t, job->body->triangle_count);
    int8_t *garment_signs = SN_NEW_UNCLEARED(scratch, int8_t, job->garment->triangle_count);
    bool *is_bare = SN_NEW_UNCLEARED(scratch, bool, job->body->piece_count);
    SN_TRY(sn_arena_status(scratch));
    if (!find_bare_pieces(job->body, job->weights, is_bare))
        return sn_fail(context, SINEW_ERROR_UNSUITABLE,
                       "the body has no weighted triangles to copy from. Rig it first.");
    SN_TRY(sn_find_outward_signs(context, job->body, NULL, body_signs));
    SN_TRY(sn_find_outward_signs(context, job->garment, NULL, garment_signs));
    job->body_signs = body_signs;
    job->garment_signs = garment_signs;
    job->is_bare = is_bare;
    SN_TRY(fill_table(scratch, job, options));
    fill_empty_rows(job);
    return sn_keep_strongest(context, job->garment, job->table, LEAST_RATIO, weights);
}

sinew_status sinew_transfer_weights(sinew_context *context, const sinew_surface *body,
                                    const sinew_weights *body_weights, const sinew_surface *garment,
                                    const sinew_transfer_options *options, sinew_weights **weights) {
    *weights = NULL;
    sinew_transfer_options chosen = sinew_transfer_defaults();
    sn_overlay_options(&chosen, options);
    if (body_weights->vertex_count != body->source_count)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "the body has %zu vertices, but weights for %zu. Give its own.",
                       body->source_count, body_weights->vertex_count);
    if (!(chosen.distance > 0 && isfinite(chosen.distance)) || !(chosen.angle >= 0 && chosen.angle <= SN_PI))
        return sn_fail(context, SINEW_ERROR_ARGUMENT,
                       "give a finite transfer distance above 0, and an angle from 0 to pi.");
    SN_TRY(sinew_weights_create(context, garment->source_count, chosen.influences, NULL, NULL, weights));
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = transfer_all(&scratch, &(transfer){.body = body, .garment = garment, .weights = body_weights},
                                       &chosen, *weights);
    sn_arena_free(&scratch);
    if (status != SINEW_OK) {
        sinew_weights_destroy(*weights);
        *weights = NULL;
    }
    return status;
}
