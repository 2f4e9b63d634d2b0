/* Capsules of influence around bones: their falloff, fitting them to a surface, and weights from them. */
#include "sinew/envelope.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "weights/table.h"
#include "weights/tails.h"

enum { VERTICES_PER_TASK = 2048, MOST_FIT_SAMPLES = 20000 };

/* A radius holds this share of the skin nearest to its half of the bone, and the decay ends beyond REACHED_SHARE. */
static const float INSIDE_SHARE = 0.3f, REACHED_SHARE = 0.9f;
/* The least decay distance as a share of the radius, and the radius of a bone near no skin as one of its length. */
static const float LEAST_DECAY = 0.5f, BARE_RADIUS = 0.1f;

/* How far outside the capsule a point is; negative inside. */
static float clearance(const sinew_bone *bone, sinew_vec3 point) {
    float along = sn_along_segment(point, bone->head, bone->tail);
    return sn_distance(point, sn_lerp(bone->head, bone->tail, along)) -
           sn_mix(bone->envelope.head_radius, bone->envelope.tail_radius, along);
}

static float decay(float outside, float distance) {
    return outside < 0 ? 1 : outside >= distance ? 0 : 1 - sn_square(outside / distance);
}

float sinew_envelope_falloff(const sinew_bone *bone, sinew_vec3 point) {
    return decay(clearance(bone, point), bone->envelope.distance);
}

static bool needs_fitting(const sinew_bone *bone) {
    return bone->deforms && bone->envelope.head_radius == 0 && bone->envelope.tail_radius == 0;
}

typedef struct sample {
    int half; /* twice the nearest bone's index, plus 1 on its tail's half */
    float distance;
} sample;

static int by_half_and_distance(const void *left, const void *right) {
    const sample *a = left, *b = right;
    return a->half != b->half ? a->half - b->half : (a->distance > b->distance) - (a->distance < b->distance);
}

static sample nearest_half(const sinew_skeleton *skeleton, const sinew_vec3 *tails, sinew_vec3 point) {
    sample best = {-1, INFINITY};
    for (int i = 0; i < skeleton->count; i++) {
        const sinew_bone *bone = &skeleton->bones[i];
        float along = sn_along_segment(point, bone->head, tails[i]);
        float distance = sn_distance(point, sn_lerp(bone->head, tails[i], along));
        if (bone->deforms && distance < best.distance)
            best = (sample){2 * i + (along > 0.5f), distance};
    }
    return best;
}

/* Takes the bone's samples, which start at `*next`. */
static void fit_bone(sinew_bone *bone, int index, const sample **next, const sample *end, float least_radius) {
    float radii[2] = {0}, reach = 0;
    for (int half = 0; half < 2; half++) {
        while (*next < end && (*next)->half < 2 * index + half)
            ++*next;
        const sample *first = *next;
        while (*next < end && (*next)->half == 2 * index + half)
            ++*next;
        float count = (float)(*next - first);
        if (count == 0)
            continue;
        radii[half] = first[(size_t)(count * INSIDE_SHARE)].distance;
        reach = sn_max(reach, first[(size_t)(count * REACHED_SHARE)].distance - radii[half]);
    }
    float larger = sn_max(radii[0], radii[1]);
    float fallback = sn_max(larger > 0 ? larger : BARE_RADIUS * sn_distance(bone->head, bone->tail), least_radius);
    bone->envelope.head_radius = radii[0] > 0 ? radii[0] : fallback;
    bone->envelope.tail_radius = radii[1] > 0 ? radii[1] : fallback;
    bone->envelope.distance = sn_max(reach, LEAST_DECAY * fallback);
}

static sinew_status fit_envelopes(sn_arena *scratch, sinew_skeleton *skeleton, const sinew_surface *surface) {
    size_t count = sn_min_size(surface->vertex_count, MOST_FIT_SAMPLES);
    sinew_vec3 *tails = SN_NEW(scratch, sinew_vec3, (size_t)skeleton->count);
    sample *samples = SN_NEW(scratch, sample, count);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(sn_find_tails(scratch, skeleton, surface, tails));
    for (size_t i = 0; i < count; i++) {
        size_t vertex = (size_t)((uint64_t)i * surface->vertex_count / count);
        samples[i] = nearest_half(skeleton, tails, sn_to_model(surface, surface->positions[vertex]));
    }
    qsort(samples, count, sizeof *samples, by_half_and_distance);
    const sample *next = samples;
    for (int i = 0; i < skeleton->count; i++) {
        if (!needs_fitting(&skeleton->bones[i]))
            continue;
        skeleton->bones[i].tail = tails[i];
        fit_bone(&skeleton->bones[i], i, &next, samples + count, 1e-4f * surface->size);
    }
    return SINEW_OK;
}

sinew_status sinew_fit_envelopes(sinew_context *context, sinew_skeleton *skeleton, const sinew_surface *surface) {
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = fit_envelopes(&scratch, skeleton, surface);
    sn_arena_free(&scratch);
    return status;
}

static bool is_active(const sinew_bone *bone) { return bone->deforms && bone->envelope.weight > 0; }

typedef struct weighing {
    const sinew_surface *surface;
    sinew_skeleton *fitted;
    sinew_weights *weights;
} weighing;

static void weigh_range(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const weighing *job = data;
    for (size_t vertex = begin; vertex < end; vertex++) {
        sinew_vec3 point = sn_to_model(job->surface, job->surface->positions[job->surface->welded_of[vertex]]);
        sn_row row;
        row.count = 0;
        int nearest = 0;
        float least_gap = INFINITY;
        for (int i = 0; i < job->fitted->count; i++) {
            const sinew_bone *bone = &job->fitted->bones[i];
            if (!is_active(bone))
                continue;
            float outside = clearance(bone, point), gap = outside - bone->envelope.distance;
            if (gap < 0)
                sn_row_add(&row, i, decay(outside, bone->envelope.distance) * bone->envelope.weight);
            if (gap < least_gap) {
                least_gap = gap;
                nearest = i;
            }
        }
        if (row.count == 0)
            sn_row_add(&row, nearest, 1);
        sn_row_store(&row, job->weights, vertex);
    }
}

static sinew_status weigh(sinew_context *context, const sinew_skeleton *skeleton, int influences, weighing *job) {
    bool any_active = false;
    for (int i = 0; i < skeleton->count; i++)
        any_active = any_active || is_active(&skeleton->bones[i]);
    if (!any_active)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE,
                       "no bone has an envelope. Let a bone deform, and give its envelope a weight above 0.");
    SN_TRY(sn_begin_stage(context, "Weighing by envelopes"));
    SN_TRY(sinew_skeleton_copy(context, skeleton, &job->fitted));
    SN_TRY(sinew_fit_envelopes(context, job->fitted, job->surface));
    SN_TRY(sinew_weights_create(context, job->surface->source_count, influences, NULL, NULL, &job->weights));
    return sn_parallel_for(context, job->surface->source_count, VERTICES_PER_TASK, weigh_range, job);
}

void sinew_envelope_defaults_into(sinew_envelope_options *made, size_t size) {
    sinew_envelope_options defaults = {.size = sizeof defaults, .influences = 4};
    sn_hand_out(made, size, &defaults);
}

sinew_status sinew_envelope_weights(sinew_context *context, const sinew_surface *surface,
                                    const sinew_skeleton *skeleton, const sinew_envelope_options *options,
                                    sinew_weights **weights) {
    sinew_envelope_options chosen = sinew_envelope_defaults();
    sn_overlay_options(&chosen, options);
    weighing job = {.surface = surface};
    sinew_status status = weigh(context, skeleton, chosen.influences, &job);
    sinew_skeleton_destroy(job.fitted);
    if (status != SINEW_OK)
        sinew_weights_destroy(job.weights);
    *weights = status == SINEW_OK ? job.weights : NULL;
    return status;
}
