/* Finds how far a body is turned from the model's axes, as scans often are. A mirror plane is square to a principal
   axis of the surface, so planes start there and slide to where the surface best meets its own image. */
#include "base/parallel.h"
#include "rig/guess/pieces.h"

enum { EVERY = 5, STARTS = 4, MOST_ROUNDS = 12 };

static const float REACH = 0.04f;         /* of the body's longest side: an image any farther has no match */
static const float MIRRORED = 0.1f;       /* a mismatch that needs no better plane */
static const float CLEARLY_BETTER = 0.5f; /* of the mismatch of the best plane that is square to the model */
static const float LEAST_TURN = 0.05f, FIRST_STEP = 0.12f, FINEST_STEP = 0.01f; /* radians */

/* It holds the Y or the Z axis, whichever is up. At an angle of 0 it is square to X. */
typedef struct plane {
    int axis;
    float angle, offset; /* from the middle of the samples */
    float mismatch;
} plane;

typedef struct search {
    const sn_figure *figure;
    const sinew_vec3 *samples;
    int count;
    sinew_vec3 middle;
    float size;
    plane planes[STARTS];
} search;

static sinew_vec3 normal_at(int axis, float angle) {
    sinew_vec3 x = {1, 0, 0};
    return sn_spoke(x, sn_cross(sn_along_axis(axis, 1), x), angle);
}

static float mismatch_across(const search *job, sinew_vec3 normal, float place) {
    return sn_mirror_mismatch(job->figure, job->samples, job->count, EVERY, normal, place, REACH * job->size);
}

static plane measured(const search *job, plane cut) {
    sinew_vec3 normal = normal_at(cut.axis, cut.angle);
    cut.mismatch = mismatch_across(job, normal, sn_dot(job->middle, normal) + cut.offset);
    return cut;
}

static float principal_angle(const search *job, int axis) {
    sinew_vec3 across = normal_at(axis, SN_PI / 2);
    float cosine = 0, sine = 0;
    for (int i = 0; i < job->count; i++) {
        sinew_vec3 point = sn_sub(job->samples[i], job->middle);
        cosine += sn_square(point.x) - sn_square(sn_dot(point, across));
        sine += 2 * point.x * sn_dot(point, across);
    }
    return atan2f(sine, cosine) / 2;
}

static void start(void *data, size_t task, size_t end, int worker) {
    search *job = data;
    (void)end;
    (void)worker;
    int axis = 1 + (int)task / 2;
    job->planes[task] = measured(job, (plane){axis, principal_angle(job, axis) + (task % 2 ? SN_PI / 2 : 0)});
}

/* A pattern search, whose step halves whenever no move helps. */
static plane settle(const search *job, plane best) {
    float step = FIRST_STEP;
    for (int round = 0; round < MOST_ROUNDS && step > FINEST_STEP; round++) {
        plane from = best;
        for (int move = 0; move < 4; move++) {
            plane moved = from;
            float by = move % 2 ? step : -step;
            moved.angle += move < 2 ? by : 0;
            moved.offset += move < 2 ? 0 : 0.1f * job->size * by;
            moved = measured(job, moved);
            best = moved.mismatch < best.mismatch ? moved : best;
        }
        step *= best.mismatch < from.mismatch ? 1 : 0.5f;
    }
    return best;
}

sinew_status sn_figure_find_heading(sinew_context *context, const sn_figure *figure, const sinew_vec3 *samples,
                                    int count, sinew_quat *turn) {
    *turn = SN_QUAT_IDENTITY;
    search job = {figure, samples, count, .size = sn_largest(sn_sub(figure->high, figure->low))};
    int line = figure->mirrors[1].error < figure->mirrors[0].error;
    line = figure->mirrors[2].error < figure->mirrors[line].error ? 2 : line;
    float square = mismatch_across(&job, sn_along_axis(line, 1), figure->mirrors[line].place);
    if (square < MIRRORED)
        return SINEW_OK;
    for (int i = 0; i < count; i++)
        job.middle = sn_add_scaled(job.middle, samples[i], 1 / (float)count);
    SN_TRY(sn_parallel_for(context, STARTS, 1, start, &job));
    plane best = job.planes[0];
    for (int i = 1; i < STARTS; i++)
        best = job.planes[i].mismatch < best.mismatch ? job.planes[i] : best;
    best = settle(&job, best);
    float angle = remainderf(best.angle, SN_PI / 2);
    if (best.mismatch < CLEARLY_BETTER * square && fabsf(angle) > LEAST_TURN)
        *turn = sn_quat_between(sn_vec3(1, 0, 0), normal_at(best.axis, angle));
    return SINEW_OK;
}
