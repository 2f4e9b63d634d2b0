/* In a scan or a generated mesh, a hand that touches a thigh is one surface with it. No weights can part the two. */
#include "base/parallel.h"
#include "weights/heat/heat.h"

enum { BLOCK = 16384 };

/* A vertex in the join has at least this much of each. */
#define JOINED_SHARE 0.35f

typedef struct search {
    const sinew_skeleton *skeleton;
    const sinew_weights *weights;
    size_t *firsts; /* for each block, its first vertex in a join, plus 1 */
} search;

/* The parts' summed share of a vertex. `strongest` gets the bone that has most of it. */
static float share_of_parts(const search *job, size_t vertex, uint32_t parts, int *strongest) {
    size_t first = vertex * (size_t)job->weights->influences;
    float sum = 0;
    for (size_t slot = first + (size_t)job->weights->influences; slot-- > first;) {
        if (job->weights->shares[slot] > 0 &&
            (sn_part_bit(job->skeleton->bones[job->weights->bones[slot]].part) & parts)) {
            sum += job->weights->shares[slot];
            *strongest = job->weights->bones[slot];
        }
    }
    return sum;
}

static bool is_in_join(const search *job, size_t vertex, int *arm, int *body) {
    return share_of_parts(job, vertex, SN_LOWER_ARM_PARTS, arm) >= JOINED_SHARE &&
           share_of_parts(job, vertex, SN_BODY_PARTS, body) >= JOINED_SHARE;
}

static void find_joins(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const search *job = data;
    int arm, body;
    for (size_t vertex = begin; vertex < end && !job->firsts[begin / BLOCK]; vertex++)
        if (is_in_join(job, vertex, &arm, &body))
            job->firsts[begin / BLOCK] = vertex + 1;
}

sinew_status sn_warn_of_webs(const sn_heat *heat, const sinew_weights *weights) {
    size_t blocks = weights->vertex_count / BLOCK + 1;
    search job = {heat->skeleton, weights, SN_NEW(heat->scratch, size_t, blocks)};
    SN_TRY(sn_arena_status(heat->scratch));
    SN_TRY(sn_parallel_for(heat->scratch->context, weights->vertex_count, BLOCK, find_joins, &job));
    int arm = 0, body = 0;
    for (size_t block = 0; block < blocks; block++) {
        if (job.firsts[block] && is_in_join(&job, job.firsts[block] - 1, &arm, &body)) {
            sn_warn(heat->scratch->context, "joined-limbs",
                    "some skin follows both \"%s\" and \"%s\", so lifting the arm will draw a web. See that the arm's "
                    "joints lie inside it. If the two are one surface there, model a gap, as in an A-pose.",
                    heat->skeleton->bones[arm].name, heat->skeleton->bones[body].name);
            break;
        }
    }
    return SINEW_OK;
}
