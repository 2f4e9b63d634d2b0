/* Finds a mirror plane for each axis by voting, after Mitra, Guibas and Pauly, "Partial and approximate symmetry
   detection for 3D geometry", 2006. Points of the surface that face each other along the axis vote for their
   midpoint, so a shield or a turned head only abstains. */
#include "base/parallel.h"
#include "rig/guess/pieces.h"

enum { SAMPLES = 600, BINS = 1024, KERNEL_BINS = 12, MOST_CROSSINGS = 8, RUN = 32, RUNS_PER_TASK = 512 };

/* Shares of the body's longest side. */
static const float FULL_VOTE_WIDTH = 0.1f, NO_MATCH_DISTANCE = 0.03f;

typedef struct ballot {
    float votes[BINS], places[BINS]; /* places are summed, weighted by their votes */
} ballot;

typedef struct election {
    sn_figure *figure;
    float *areas; /* of the body, in each run of triangles */
    sinew_vec3 samples[SAMPLES];
    int count;
    ballot boxes[3][2]; /* by axis, and by the way along it */
    float votes[3];
} election;

static float body_area(const sn_figure *figure, size_t triangle, sinew_vec3 corners[3]) {
    float area = sn_figure_triangle(figure, triangle, corners);
    return sn_figure_has_vertex(figure, figure->surface->indices[3 * triangle]) ? area : 0;
}

static void measure_runs(void *data, size_t begin, size_t end, int worker) {
    election *job = data;
    sinew_vec3 corners[3];
    (void)worker;
    for (size_t t = begin; t < end; t++)
        job->areas[t / RUN] += body_area(job->figure, t, corners);
}

/* Spreads points evenly by area. It opens only the runs in which one falls. */
static void sample_body(election *job, size_t runs) {
    size_t triangles = job->figure->surface->triangle_count;
    double spacing = 0, start = 0;
    for (size_t run = 0; run < runs; run++)
        spacing += (double)job->areas[run] / SAMPLES;
    for (size_t run = 0; run < runs; run++) {
        double passed = start;
        start += job->areas[run];
        for (size_t t = run * RUN; t < (run + 1) * RUN && t < triangles && (job->count + 0.5) * spacing < start; t++) {
            sinew_vec3 corners[3];
            passed += body_area(job->figure, t, corners);
            while (job->count < SAMPLES && (job->count + 0.5) * spacing < passed) {
                /* An additive sequence of low discrepancy. */
                float turn = (float)job->count;
                float u = fmodf(0.5f + 0.7548777f * turn, 1), v = fmodf(0.5f + 0.5698403f * turn, 1);
                job->samples[job->count++] = sn_lerp(corners[0], sn_lerp(corners[1], corners[2], v), sqrtf(u));
            }
        }
    }
}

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

float sn_mirror_mismatch(const sn_figure *figure, const sinew_vec3 *samples, int count, int every, sinew_vec3 normal,
                         float place, float reach) {
    float sum = 0, taken = 0;
    for (int i = 0; i < count; i += every) {
        sinew_vec3 image = sn_add_scaled(samples[i], normal, 2 * (place - sn_dot(samples[i], normal)));
        sn_bvh_hit hit;
        bool near = sn_bvh_nearest(figure->surface->bvh, image, reach, sn_figure_has_triangle, (void *)figure, &hit);
        sum += near ? hit.distance / reach : 1;
        taken++;
    }
    return sum / sn_max(taken, 1);
}

static void cast_votes(void *data, size_t task, size_t end, int worker) {
    election *job = data;
    (void)end;
    (void)worker;
    for (int i = 0; i < job->count; i++)
        vote(job->figure, job->samples[i], (int)task / 2, task % 2 ? 1 : -1, &job->boxes[task / 2][task % 2]);
}

static void elect(void *data, size_t axis, size_t end, int worker) {
    election *job = data;
    sn_figure *figure = job->figure;
    ballot *box = job->boxes[axis];
    (void)end;
    (void)worker;
    for (int bin = 0; bin < BINS; bin++) {
        box->votes[bin] += box[1].votes[bin];
        box->places[bin] += box[1].places[bin];
    }
    figure->mirrors[axis].place = sn_component(sn_lerp(figure->low, figure->high, 0.5f), (int)axis);
    job->votes[axis] = count_votes(box, &figure->mirrors[axis].place);
    figure->mirrors[axis].error = sn_mirror_mismatch(figure, job->samples, job->count, 2, sn_along_axis((int)axis, 1),
                                                     figure->mirrors[axis].place,
                                                     NO_MATCH_DISTANCE * sn_largest(sn_sub(figure->high, figure->low)));
}

sinew_status sn_figure_find_mirrors(sn_arena *scratch, sn_figure *figure, sinew_quat *turn) {
    size_t triangles = figure->surface->triangle_count, runs = triangles / RUN + 1;
    election *job = SN_NEW(scratch, election, 1);
    float *areas = SN_NEW(scratch, float, runs);
    SN_TRY(sn_arena_status(scratch));
    job->figure = figure;
    job->areas = areas;
    SN_TRY(sn_parallel_for(scratch->context, triangles, (size_t)RUN * RUNS_PER_TASK, measure_runs, job));
    sample_body(job, runs);
    SN_TRY(sn_parallel_for(scratch->context, 6, 1, cast_votes, job));
    SN_TRY(sn_parallel_for(scratch->context, 3, 1, elect, job));
    float most = sn_max(sn_largest(sn_vec3(job->votes[0], job->votes[1], job->votes[2])), 1e-9f);
    for (int axis = 0; axis < 3; axis++)
        figure->mirrors[axis].error = (figure->mirrors[axis].error + 1 - job->votes[axis] / most) / 2;
    return turn ? sn_figure_find_heading(scratch->context, figure, job->samples, job->count, turn) : SINEW_OK;
}
