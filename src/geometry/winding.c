#include "geometry/winding.h"

#include <string.h>

#include "base/parallel.h"
#include "geometry/sort.h"

enum { BLOCK = 4096, LARGEST_RING = 256, LARGEST_PLAIN_FAN = 32 };

/* What lies across an edge: a triangle, shifted left, and 1 if its winding disagrees. */
#define NOTHING_ACROSS UINT32_MAX

typedef struct pairing {
    const sinew_surface *surface;
    atomic_bool *is_knotted; /* for each piece: it may be more than one patch, or be wound both ways */
    uint32_t *across;        /* for the edge that starts at each corner of a knotted piece */
} pairing;

typedef struct edge_users {
    uint32_t count, corners[2];
} edge_users;

static bool is_hub(const sinew_surface *surface, uint32_t vertex) {
    return surface->neighbour_starts[vertex + 1] - surface->neighbour_starts[vertex] > LARGEST_RING;
}

/* Whether the triangles at a vertex follow one another in one row or ring, all wound the same way. */
static bool is_plain(const sinew_surface *surface, size_t vertex) {
    const uint32_t *fan = surface->fans + surface->fan_starts[vertex];
    size_t count = surface->fan_starts[vertex + 1] - surface->fan_starts[vertex];
    size_t ring = surface->neighbour_starts[vertex + 1] - surface->neighbour_starts[vertex];
    if (count == 0 || count > LARGEST_PLAIN_FAN || ring < count || ring > count + 1)
        return count == 0;
    uint32_t nexts[LARGEST_PLAIN_FAN], previous[LARGEST_PLAIN_FAN];
    for (size_t i = 0; i < count; i++) {
        nexts[i] = surface->indices[sn_next_corner(fan[i])];
        previous[i] = surface->indices[sn_previous_corner(fan[i])];
    }
    uint32_t successors[LARGEST_PLAIN_FAN], followed = 0, seen = 0;
    for (size_t i = 0; i < count; i++) {
        successors[i] = (uint32_t)i;
        for (uint32_t other = 0; other < count; other++)
            successors[i] = nexts[other] == previous[i] ? other : successors[i];
        followed |= (uint32_t)(successors[i] != i) << successors[i];
    }
    uint32_t all = UINT32_MAX >> (32 - count), at = followed == all ? 0 : (uint32_t)__builtin_ctz(~followed);
    for (size_t i = 0; i < count; i++, at = successors[at])
        seen |= 1u << at;
    return seen == all && (followed == all) == (ring == count);
}

static void find_knots(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const pairing *job = data;
    for (size_t vertex = begin; vertex < end; vertex++) {
        atomic_bool *is_knotted = &job->is_knotted[job->surface->piece_of[vertex]];
        if (!*is_knotted && !is_plain(job->surface, vertex))
            *is_knotted = true;
    }
}

/* Each edge is paired by one of its ends: the lower, unless that has too many neighbours. */
static void pair_edges_at(const pairing *job, uint32_t vertex) {
    const sinew_surface *surface = job->surface;
    const uint32_t *ring = surface->neighbours + surface->neighbour_starts[vertex], *indices = surface->indices;
    size_t count = surface->neighbour_starts[vertex + 1] - surface->neighbour_starts[vertex];
    edge_users users[LARGEST_RING];
    for (size_t i = 0; i < count; i++)
        users[i].count = 0;
    for (uint32_t at = surface->fan_starts[vertex]; at < surface->fan_starts[vertex + 1]; at++) {
        uint32_t corner = surface->fans[at], previous = sn_previous_corner(corner);
        edge_users *out = &users[sn_place_among(ring, count, indices[sn_next_corner(corner)])];
        out->corners[out->count++ & 1] = corner;
        edge_users *back = &users[sn_place_among(ring, count, indices[previous])];
        back->corners[back->count++ & 1] = previous;
    }
    for (size_t i = 0; i < count; i++) {
        if (users[i].count != 2 || (ring[i] < vertex && !is_hub(surface, ring[i])))
            continue;
        uint32_t a = users[i].corners[0], b = users[i].corners[1], disagree = indices[a] == indices[b];
        job->across[a] = b / 3 << 1 | disagree;
        job->across[b] = a / 3 << 1 | disagree;
    }
}

static void pair_edges(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const pairing *job = data;
    for (uint32_t vertex = (uint32_t)begin; vertex < end; vertex++)
        if (job->is_knotted[job->surface->piece_of[vertex]] && !is_hub(job->surface, vertex))
            pair_edges_at(job, vertex);
}

/* Lists the seed's patch, with signs that agree with the seed's, and returns its size. */
static size_t flood(const uint32_t *across, uint32_t seed, int8_t *signs, uint32_t *patch) {
    size_t count = 0;
    patch[count++] = seed;
    signs[seed] = 1;
    for (size_t i = 0; i < count; i++)
        for (size_t side = 0, triangle = patch[i]; side < 3; side++) {
            uint32_t link = across[3 * triangle + side];
            if (link != NOTHING_ACROSS && signs[link >> 1] == 0) {
                signs[link >> 1] = (int8_t)(link & 1 ? -signs[triangle] : signs[triangle]);
                patch[count++] = link >> 1;
            }
        }
    return count;
}

/* Positive if the patch, as signed, faces away from its middle. A flat one goes by most of its winding. */
static double bulge(const sinew_surface *surface, const uint32_t *patch, size_t count, const int8_t *signs) {
    sinew_vec3 middle = {0, 0, 0};
    for (size_t i = 0; i < count; i++)
        middle = sn_lerp(middle, sn_face_middle(surface, patch[i]), 1 / (float)(i + 1));
    double volume = 0, area = 0;
    for (size_t i = 0; i < count; i++) {
        sinew_vec3 normal = sn_face_normal(surface, patch[i]);
        volume += signs[patch[i]] * (double)sn_dot(normal, sn_sub(sn_face_middle(surface, patch[i]), middle));
        area += signs[patch[i]] * (double)sn_length(normal);
    }
    return volume + 1e-5 * area;
}

static void turn_outward(const sinew_surface *surface, const uint32_t *patch, size_t count, const float *votes,
                         int8_t *signs) {
    double verdict = votes ? 0 : bulge(surface, patch, count, signs);
    for (size_t i = 0; votes && i < count; i++)
        verdict += (float)signs[patch[i]] * votes[patch[i]];
    for (size_t i = 0; verdict < 0 && i < count; i++)
        signs[patch[i]] = (int8_t)-signs[patch[i]];
}

/* Lists the triangles by piece. Each of `ends` gets where its piece's end. */
static void list_by_piece(const sinew_surface *surface, uint32_t *ends, uint32_t *triangles) {
    for (size_t triangle = 0; triangle < surface->triangle_count && surface->piece_count > 1; triangle++)
        ends[surface->piece_of[surface->indices[3 * triangle]] + 1]++;
    for (size_t piece = 1; piece < surface->piece_count; piece++)
        ends[piece] += ends[piece - 1];
    for (uint32_t triangle = 0; triangle < surface->triangle_count; triangle++)
        triangles[ends[surface->piece_of[surface->indices[3 * (size_t)triangle]]]++] = triangle;
}

static sinew_status find_signs(sn_arena *scratch, const sinew_surface *surface, const float *votes, int8_t *signs) {
    size_t triangles = surface->triangle_count;
    pairing job = {surface, SN_NEW(scratch, atomic_bool, surface->piece_count)};
    uint32_t *patch = SN_NEW_UNCLEARED(scratch, uint32_t, triangles);
    uint32_t *ends = SN_NEW(scratch, uint32_t, surface->piece_count + 1);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(sn_parallel_for(scratch->context, surface->vertex_count, BLOCK, find_knots, &job));
    list_by_piece(surface, ends, patch);
    memset(signs, 1, triangles);
    bool has_knots = false;
    for (uint32_t piece = 0, first = 0; piece < surface->piece_count; first = ends[piece++]) {
        has_knots |= job.is_knotted[piece];
        for (uint32_t i = first; job.is_knotted[piece] && i < ends[piece]; i++)
            signs[patch[i]] = 0;
        if (!job.is_knotted[piece])
            turn_outward(surface, patch + first, ends[piece] - first, votes, signs);
    }
    if (!has_knots)
        return SINEW_OK;
    job.across = SN_NEW_UNCLEARED(scratch, uint32_t, 3 * triangles);
    SN_TRY(sn_arena_status(scratch));
    memset(job.across, 0xFF, 3 * triangles * sizeof *job.across);
    SN_TRY(sn_parallel_for(scratch->context, surface->vertex_count, BLOCK, pair_edges, &job));
    for (uint32_t seed = 0; seed < triangles; seed++)
        if (signs[seed] == 0)
            turn_outward(surface, patch, flood(job.across, seed, signs, patch), votes, signs);
    return SINEW_OK;
}

sinew_status sn_find_outward_signs(sinew_context *context, const sinew_surface *surface, const float *votes,
                                   int8_t *signs) {
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = find_signs(&scratch, surface, votes, signs);
    sn_arena_free(&scratch);
    return status;
}

/* The angle over its sine, with the angle within 0.07 radians of atan2's, and the same on every machine. */
static float rough_angle_over_sine(float sine, float cosine) {
    float sum = sine + fabsf(cosine);
    return SN_PI / 2 * (sum - cosine) / sn_max(sum * sine, 1e-36f);
}

sinew_vec3 sn_vertex_normal(const sinew_surface *surface, const int8_t *signs, size_t vertex, float *area) {
    sinew_vec3 sum = {0, 0, 0}, at = surface->positions[vertex];
    float doubled_area = 0;
    for (uint32_t i = surface->fan_starts[vertex]; i < surface->fan_starts[vertex + 1]; i++) {
        uint32_t corner = surface->fans[i], triangle = corner / 3;
        sinew_vec3 out = sn_sub(surface->positions[surface->indices[sn_next_corner(corner)]], at);
        sinew_vec3 back = sn_sub(surface->positions[surface->indices[sn_previous_corner(corner)]], at);
        sinew_vec3 normal = sn_cross(out, back);
        float sine = sn_length(normal), cosine = sn_dot(out, back);
        if (sine > 1e-4f * fabsf(cosine)) /* a sliver's normal is noise */
            sum = sn_add_scaled(sum, normal, (float)signs[triangle] * rough_angle_over_sine(sine, cosine));
        doubled_area += sine;
    }
    *area = doubled_area / 6;
    return sn_unit(sum);
}
