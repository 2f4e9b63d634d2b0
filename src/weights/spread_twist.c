/* Spreads a limb's weight over stations along it: its twist bones, and the limb itself at one end. */
#include <stdlib.h>

#include "base/maths.h"
#include "skeleton/skeleton.h"
#include "skeleton/twist.h"
#include "weights/table.h"

static const float least_share = 1e-5f;

typedef struct station {
    int bone;
    float distance;
} station;

typedef struct limb_stations {
    sn_twist_limb shape;
    station *stations; /* by distance */
    int count;         /* 0 for a bone without twist bones */
} limb_stations;

static int compare_stations(const void *first, const void *second) {
    const station *a = first, *b = second;
    return a->distance < b->distance ? -1 : a->distance > b->distance ? 1 : a->bone - b->bone;
}

static float distance_along(const sinew_skeleton *skeleton, int bone, const limb_stations *limb, sinew_vec3 point) {
    return sn_dot(sn_sub(point, skeleton->bones[bone].head), limb->shape.axis);
}

static float reach_of_vertices(const sinew_weights *weights, const sinew_vec3 *positions,
                               const sinew_skeleton *skeleton, int bone, const limb_stations *limb) {
    float reach = 0;
    for (size_t vertex = 0; vertex < weights->vertex_count; vertex++)
        if (sinew_weights_share(weights, vertex, bone) > 0)
            reach = sn_max(reach, distance_along(skeleton, bone, limb, positions[vertex]));
    return reach;
}

static sinew_status place_stations(sn_arena *scratch, const sinew_skeleton *skeleton, int bone,
                                   const sinew_twist_options *options, limb_stations *limb) {
    float nearest = INFINITY;
    for (int i = bone + 1; i < skeleton->count; i++) {
        if (skeleton->bones[i].parent != bone || !sinew_is_twist_bone(skeleton, i, options))
            continue;
        float distance = distance_along(skeleton, bone, limb, skeleton->bones[i].head);
        nearest = sn_min(nearest, distance);
        if (!SN_PUSH(scratch, limb->stations, limb->count, (station){i, distance}))
            return sn_arena_status(scratch);
    }
    float own = options->far_end == SINEW_FAR_END_TWIST
                    ? sn_min(0, nearest - SN_TWIST_GAP)
                    : sn_max(limb->shape.length, limb->shape.furthest_twist + SN_TWIST_GAP);
    if (!SN_PUSH(scratch, limb->stations, limb->count, (station){bone, own}))
        return sn_arena_status(scratch);
    qsort(limb->stations, (size_t)limb->count, sizeof *limb->stations, compare_stations);
    return SINEW_OK;
}

static void split_share(sn_row *row, const limb_stations *limb, float distance, float share) {
    int after = 0;
    while (after < limb->count && !(distance < limb->stations[after].distance))
        after++;
    if (after == 0 || after == limb->count) {
        sn_row_add(row, limb->stations[after == 0 ? 0 : after - 1].bone, share);
        return;
    }
    const station *a = &limb->stations[after - 1], *b = &limb->stations[after];
    float t = (distance - a->distance) / (b->distance - a->distance);
    sn_row_add(row, a->bone, share * (1 - t));
    sn_row_add(row, b->bone, share * t);
}

static bool spread_vertex(sinew_weights *weights, size_t vertex, sinew_vec3 position, const sinew_skeleton *skeleton,
                          const limb_stations *limbs) {
    sn_row row;
    row.count = 0;
    bool touched = false;
    for (size_t slot = vertex * (size_t)weights->influences, k = 0; k < (size_t)weights->influences; k++) {
        int bone = weights->bones[slot + k];
        float share = weights->shares[slot + k];
        if (share > 0 && bone < skeleton->count && limbs[bone].count > 0) {
            split_share(&row, &limbs[bone], distance_along(skeleton, bone, &limbs[bone], position), share);
            touched = true;
        } else {
            sn_row_add(&row, bone, share);
        }
    }
    if (!touched)
        return false;
    for (int i = row.count - 1; i >= 0 && row.count > 1; i--) {
        if (row.shares[i] <= least_share) {
            row.count--;
            row.bones[i] = row.bones[row.count];
            row.shares[i] = row.shares[row.count];
        }
    }
    sn_row_store(&row, weights, vertex);
    return true;
}

static sinew_status spread(sn_arena *scratch, sinew_weights *weights, const sinew_vec3 *positions,
                           const sinew_skeleton *skeleton, const sinew_twist_options *options, size_t *changed) {
    limb_stations *limbs = SN_NEW(scratch, limb_stations, (size_t)skeleton->count);
    SN_TRY(sn_arena_status(scratch));
    bool any = false;
    for (int twist = 0; twist < skeleton->count; twist++) {
        int bone = skeleton->bones[twist].parent;
        if (!sinew_is_twist_bone(skeleton, twist, options) || limbs[bone].count > 0)
            continue;
        limb_stations *limb = &limbs[bone];
        if (!sn_measure_twist_limb(skeleton, bone, options, &limb->shape))
            continue;
        if (limb->shape.length == 0)
            limb->shape.length = reach_of_vertices(weights, positions, skeleton, bone, limb);
        SN_TRY(place_stations(scratch, skeleton, bone, options, limb));
        any = true;
    }
    for (size_t vertex = 0; any && vertex < weights->vertex_count; vertex++)
        *changed += spread_vertex(weights, vertex, positions[vertex], skeleton, limbs);
    return SINEW_OK;
}

sinew_status sinew_spread_twist(sinew_context *context, sinew_weights *weights, const sinew_vec3 *positions,
                                const sinew_skeleton *skeleton, const sinew_twist_options *options, size_t *changed) {
    sinew_twist_options chosen = sinew_twist_defaults();
    sn_overlay_options(&chosen, options);
    sn_arena scratch = sn_arena_make(context);
    size_t count = 0;
    sinew_status status = weights ? spread(&scratch, weights, positions, skeleton, &chosen, &count) : SINEW_OK;
    sn_arena_free(&scratch);
    if (changed)
        *changed = count;
    return status;
}
