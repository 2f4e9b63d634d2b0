/* Casts rings of rays from the bones. A piece that most of a ring meets has that bone inside it. */
#include "base/parallel.h"
#include "weights/heat/heat.h"

enum { RAYS = 8, SURROUNDING = 6, STATIONS = 3, MOST_MET = 24, BLOCK = 8 };

#define REACH 0.4f
#define DIAGONAL 0.70710678f

/* The pieces that the rays from one point meet. */
typedef struct ring {
    const sn_heat *heat;
    int count, ray;
    uint32_t pieces[MOST_MET];
    uint8_t rays[MOST_MET]; /* for each piece, a bit for each ray that met it */
    float girth;
} ring;

static bool note_piece(void *user, uint32_t triangle) {
    ring *met = user;
    const sn_piece *piece = sn_piece_of_triangle(met->heat, triangle);
    int place = 0;
    while (place < met->count && met->heat->pieces + met->pieces[place] != piece)
        place++;
    if (place == MOST_MET) { /* among a crowd of specks, the largest pieces matter */
        place = 0;
        for (int i = 1; i < MOST_MET; i++)
            place = met->heat->pieces[met->pieces[i]].count < met->heat->pieces[met->pieces[place]].count ? i : place;
        if (met->heat->pieces[met->pieces[place]].count >= piece->count)
            return false;
        met->rays[place] = 0;
    }
    met->count += place == met->count;
    met->pieces[place] = (uint32_t)(piece - met->heat->pieces);
    met->rays[place] |= (uint8_t)(1 << met->ray);
    return false;
}

static bool is_of_body(void *heat, uint32_t triangle) { return !sn_is_follower(sn_piece_of_triangle(heat, triangle)); }

/* The first ray goes along `side`, and the ring turns about `axis`. */
static void cast_ring(const sn_heat *heat, sinew_vec3 centre, sinew_vec3 axis, sinew_vec3 side, float reach,
                      ring *met) {
    static const float cosines[RAYS] = {1, DIAGONAL, 0, -DIAGONAL, -1, -DIAGONAL, 0, DIAGONAL};
    *met = (ring){.heat = heat};
    float distances[RAYS];
    for (; met->ray < RAYS; met->ray++) {
        sinew_vec3 direction =
            sn_add_scaled(sn_scale(side, cosines[met->ray]), sn_cross(axis, side), cosines[(met->ray + 6) % RAYS]);
        sn_bvh_hit hit;
        if (heat->surface->piece_count > 1)
            sn_bvh_ray(heat->surface->bvh, centre, direction, reach, note_piece, met, &hit);
        /* From outside, so that a skirt counts as the thigh's flesh. */
        bool is_met = sn_bvh_ray(heat->surface->bvh, sn_add_scaled(centre, direction, reach), sn_scale(direction, -1),
                                 reach, is_of_body, (void *)heat, &hit);
        int place = met->ray;
        for (float distance = is_met ? reach - hit.distance : 0;; place--) {
            distances[place] = place > 0 && distances[place - 1] > distance ? distances[place - 1] : distance;
            if (distances[place] == distance)
                break;
        }
    }
    met->girth = distances[RAYS / 2];
}

static bool surrounds(const ring *met, int place) { return __builtin_popcount(met->rays[place]) >= SURROUNDING; }

static bool is_surrounded_by(const ring *met, uint32_t piece) {
    for (int i = 0; i < met->count; i++)
        if (met->pieces[i] == piece)
            return surrounds(met, i);
    return false;
}

typedef struct probing {
    const sn_heat *heat;
    ring (*rings)[STATIONS]; /* for each segment */
} probing;

static void probe_segments(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const probing *job = data;
    for (size_t index = begin; index < end; index++) {
        sn_segment *segment = &job->heat->segments.items[index];
        sinew_vec3 axis = sn_unit_or(segment->span, sn_vec3(0, 1, 0));
        float girth = SN_NEAREST_BONE;
        for (int station = 0; station < STATIONS && !segment->is_side; station++) {
            sinew_vec3 centre = sn_add_scaled(segment->start, segment->span, (float)(station + 1) / (STATIONS + 1));
            cast_ring(job->heat, centre, axis, sn_perpendicular(axis), REACH, &job->rings[index][station]);
            girth += job->rings[index][station].girth / STATIONS;
        }
        segment->girth = segment->is_side ? INFINITY : girth;
    }
}

/* Returns whether any piece wraps the segment. */
static bool note_wraps(const sn_heat *heat, const sn_segment *segment, const ring rings[STATIONS]) {
    bool is_wrapped = false;
    for (int station = 0; station < STATIONS; station++)
        for (int i = 0; i < rings[station].count; i++) {
            if (!surrounds(&rings[station], i))
                continue;
            uint32_t piece = rings[station].pieces[i];
            heat->pieces[piece].wrapped_parts |= segment->part_bit;
            heat->pieces[piece].wrapped_count +=
                station == 1 && (is_surrounded_by(&rings[0], piece) || is_surrounded_by(&rings[2], piece));
            is_wrapped |= !sn_is_follower(&heat->pieces[piece]);
        }
    return is_wrapped;
}

/* From between the thighs, a skirt is met on most sides, but not on the way to either thigh as trousers are. */
static void find_skirts(const sn_heat *heat) {
    const sn_segment *thighs[2] = {NULL, NULL};
    for (const sn_segment *own = heat->segments.items; own < heat->segments.items + heat->segments.count; own++) {
        int parent = heat->skeleton->bones[own->bone].parent;
        if (own->part_bit == SN_PART(UPPER_LEG) && !own->is_side &&
            (parent < 0 || heat->skeleton->bones[parent].part != SINEW_PART_UPPER_LEG))
            thighs[thighs[0] != NULL] = own;
    }
    if (!thighs[1])
        return;
    sinew_vec3 left = sn_add_scaled(thighs[0]->start, thighs[0]->span, 0.5f);
    sinew_vec3 right = sn_add_scaled(thighs[1]->start, thighs[1]->span, 0.5f), side = sn_unit(sn_sub(left, right));
    sinew_vec3 axis = sn_unit(sn_reject(sn_add(thighs[0]->span, thighs[1]->span), side));
    ring around, within;
    cast_ring(heat, sn_lerp(left, right, 0.5f), axis, side, REACH, &around);
    cast_ring(heat, sn_lerp(left, right, 0.5f), axis, side, sn_distance(left, right) / 2, &within);
    for (int i = 0; i < around.count; i++)
        heat->pieces[around.pieces[i]].is_skirt = surrounds(&around, i);
    for (int i = 0; i < within.count; i++)
        if (within.rays[i] & (1 | 1 << RAYS / 2))
            heat->pieces[within.pieces[i]].is_skirt = false;
}

sinew_status sn_probe_from_bones(sn_heat *heat) {
    probing job = {heat, sn_arena_allocate(heat->scratch, heat->segments.count, sizeof *job.rings, true)};
    SN_TRY(sn_arena_status(heat->scratch));
    SN_TRY(sn_parallel_for(heat->scratch->context, heat->segments.count, BLOCK, probe_segments, &job));
    int covered = 0, bare = 0;
    for (size_t index = 0; index < heat->segments.count; index++) {
        const sn_segment *segment = &heat->segments.items[index];
        bool is_wrapped = note_wraps(heat, segment, job.rings[index]);
        if (!segment->is_side && (segment->part_bit & (SN_PART(UPPER_ARM) | SN_PART(FOREARM))))
            *(is_wrapped ? &covered : &bare) += 1;
    }
    heat->has_covered_arms = covered > bare;
    if (heat->has_covered_arms)
        find_skirts(heat);
    sn_arena_release(heat->scratch, job.rings);
    return SINEW_OK;
}
