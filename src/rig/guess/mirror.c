/* Finds a mirror plane for each axis by voting, after Mitra, Guibas and Pauly, "Partial and approximate symmetry
   detection for 3D geometry", 2006. Points of the surface that face each other along the axis vote for their
   midpoint, so a shield or a turned head only abstains. */
#include "base/parallel.h"
#include "rig/guess/pieces.h"

enum { SAMPLES = 600, BINS = 1024, KERNEL_BINS = 12, MOST_CROSSINGS = 8 };

/* Shares of the body's longest side. */
static const float FULL_VOTE_WIDTH = 0.1f, NO_MATCH_DISTANCE = 0.03f;

/* Spreads points evenly by area. */
static int sample_body(const sn_figure *figure, sinew_vec3 samples[SAMPLES]) {
    const sinew_surface *surface = figure->surface;
    double area = 0, passed = 0;
    for (size_t piece = 0; piece < surface->piece_count; piece++)
        area += figure->pieces[piece].role == SN_PIECE_BODY ? figure->pieces[piece].area : 0;
    int count = 0;
    for (size_t t = 0; t < surface->triangle_count; t++) {
        if (!sn_figure_has_vertex(figure, surface->indices[3 * t]))
            continue;
        sinew_vec3 corners[3];
        passed += sn_figure_triangle(figure, t, corners);
        for (; count < SAMPLES && (count + 0.5) * area < passed * SAMPLES; count++) {
            /* An additive sequence of low discrepancy. */
            float u = fmodf(0.5f + 0.7548777f * (float)count, 1), v = fmodf(0.5f + 0.5698403f * (float)count, 1);
            samples[count] = sn_lerp(corners[0], sn_lerp(corners[1], corners[2], v), sqrtf(u));
        }
    }
    return count;
}

typedef struct ballot {
    float votes[BINS], places[BINS]; /* places are summed, weighted by their votes */
} ballot;

static void vote(sn_figure *figure, sinew_vec3 sample, int axis, float sign, ballot *box) {
    float size = sn_largest(sn_sub(figure->high, figure->low)), low = sn_component(figure->low, axis);
    sinew_vec3 direction = sn_along_axis(axis, sign), from = sample;
    sn_bvh_hit hit;
    for (int i = 0; i < MOST_CROSSINGS; i++) {
        from = sn_add_scaled(from, direction, size / BINS);
        if (!sn_bvh_ray(figure->surface->bvh, from, direction, 2, sn_figure_has_triangle, figure, &hit))
            return;
        from = sn_add_scaled(from, direction, hit.distance);
        float place = (sn_component(sample, axis) + sn_component(from, axis)) / 2;
        float weight = sn_min(sn_distance(sample, from) / (FULL_VOTE_WIDTH * size), 1);
        int bin = (int)sn_clamp((place - low) / size * BINS, 0, BINS - 1);
        box->votes[bin] += weight;
        box->places[bin] += weight * place;
    }
}

/* The kernel has a cusp and wide skirts, to suit both an exact mirror and a scan's rough one. */
static float count_votes(const ballot *box, float *place) {
    float most = 0;
    for (int bin = 0; bin < BINS; bin++) {
        if (box->votes[bin] == 0)
            continue;
        float votes = 0;
        for (int i = sn_max_int(bin - KERNEL_BINS, 0); i <= sn_min_int(bin + KERNEL_BINS, BINS - 1); i++)
            votes += box->votes[i] / (1 + fabsf((float)(i - bin)));
        if (votes > most) {
            most = votes;
            *place = box->places[bin] / box->votes[bin];
        }
    }
    return most;
}

static float mismatch(sn_figure *figure, const sinew_vec3 *samples, int count, int axis) {
    float reach = NO_MATCH_DISTANCE * sn_largest(sn_sub(figure->high, figure->low)), sum = 0;
    for (int i = 0; i < count; i += 2) {
        sinew_vec3 image = sn_reflect(samples[i], axis, figure->mirrors[axis].place);
        sn_bvh_hit hit;
        bool near = sn_bvh_nearest(figure->surface->bvh, image, reach, sn_figure_has_triangle, figure, &hit);
        sum += near ? hit.distance / reach : 1;
    }
    return 2 * sum / (float)(count + 1);
}

typedef struct election {
    sn_figure *figure;
    sinew_vec3 samples[SAMPLES];
    int count;
    float votes[3];
} election;

static void elect(void *data, size_t begin, size_t end, int worker) {
    election *job = data;
    sn_figure *figure = job->figure;
    (void)worker;
    for (int axis = (int)begin; axis < (int)end; axis++) {
        ballot box = {0};
        for (int i = 0; i < 2 * job->count; i++)
            vote(figure, job->samples[i / 2], axis, i % 2 ? 1 : -1, &box);
        figure->mirrors[axis].place = sn_component(sn_lerp(figure->low, figure->high, 0.5f), axis);
        job->votes[axis] = count_votes(&box, &figure->mirrors[axis].place);
        figure->mirrors[axis].error = mismatch(figure, job->samples, job->count, axis);
    }
}

sinew_status sn_figure_find_mirrors(sinew_context *context, sn_figure *figure) {
    election job = {figure};
    job.count = sample_body(figure, job.samples);
    SN_TRY(sn_parallel_for(context, 3, 1, elect, &job));
    float most = sn_max(sn_max(job.votes[0], job.votes[1]), sn_max(job.votes[2], 1e-9f));
    for (int axis = 0; axis < 3; axis++)
        figure->mirrors[axis].error = (figure->mirrors[axis].error + 1 - job.votes[axis] / most) / 2;
    return SINEW_OK;
}
