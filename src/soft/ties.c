/* Ties particles to a rig. Those in the core go where skinning puts them, and the flesh around hangs from them. */
#include <string.h>

#include "base/parallel.h"
#include "geometry/bvh.h"
#include "soft/body.h"

/* In typical edges: a bone this near always has a core, or coarse tetrahedra would leave a limb without one. */
static const float THINNEST_CORE = 0.5f;
enum { PARTICLES_PER_TASK = 256 };

void sinew_soft_tie_defaults_into(sinew_soft_tie_options *made, size_t size) {
    sinew_soft_tie_options defaults = {.size = sizeof defaults, .core = 0.4f, .frequency = 3};
    sn_hand_out(made, size, &defaults);
}

sinew_vec3 sn_tied_place(const sn_hold *hold, const sinew_matrix *pose, sinew_vec3 rest) {
    sinew_vec3 place = {0};
    for (int i = 0; i < SN_TIE_BONES; i++)
        place = sn_add_scaled(place, sn_matrix_point(&pose[hold->bones[i]], rest), hold->shares[i]);
    return place;
}

typedef struct tying {
    const sinew_soft_body *body;
    const sinew_skeleton *skeleton;
    const sinew_mesh *mesh;
    const sinew_weights *weights; /* SN_TIE_BONES to a vertex */
    sinew_soft_tie_options options;
    sn_bvh *bvh;
    sn_hold *ties;
} tying;

static sn_hold tie_of_vertex(const tying *job, uint32_t vertex) {
    sn_hold tie = {0};
    memcpy(tie.bones, &sinew_weights_bones(job->weights)[(size_t)SN_TIE_BONES * vertex], sizeof tie.bones);
    memcpy(tie.shares, &sinew_weights_shares(job->weights)[(size_t)SN_TIE_BONES * vertex], sizeof tie.shares);
    return tie;
}

/* To the nearest of the tie's bones, or INFINITY if most of it is on loose ones. */
static float distance_to_bones(const tying *job, const sn_hold *tie, sinew_vec3 point) {
    float least = INFINITY, loose = 0;
    for (int i = 0; i < SN_TIE_BONES && tie->shares[i] > 0; i++) {
        const sinew_bone *bone = sinew_skeleton_bone(job->skeleton, tie->bones[i]);
        if (job->options.loose_bones && job->options.loose_bones[tie->bones[i]]) {
            loose += tie->shares[i];
            continue;
        }
        least = sn_min(least, sn_segment_distance(point, bone->head, bone->tail));
        for (int other = tie->bones[i] + 1; other < sinew_skeleton_bone_count(job->skeleton); other++) {
            const sinew_bone *child = sinew_skeleton_bone(job->skeleton, other);
            if (child->parent == tie->bones[i])
                least = sn_min(least, sn_segment_distance(point, bone->head, child->head));
        }
    }
    return loose > 0.5f ? INFINITY : least;
}

static void tie_range(void *data, size_t begin, size_t end, int worker) {
    const tying *job = data;
    (void)worker;
    for (size_t i = begin; i < end; i++) {
        const sn_particle *particle = &job->body->particles[i];
        sn_bvh_hit hit = {0};
        sn_bvh_nearest(job->bvh, particle->rest, INFINITY, NULL, NULL, &hit);
        const uint32_t *corners = &job->mesh->indices[3 * (size_t)hit.triangle];
        sn_hold a = tie_of_vertex(job, corners[0]), b = tie_of_vertex(job, corners[1]);
        sn_hold c = tie_of_vertex(job, corners[2]);
        sn_hold edge = sn_blend_holds(&a, &b, hit.v < 1 ? sn_clamp(hit.u / (1 - hit.v), 0, 1) : 0);
        sn_hold tie = sn_blend_holds(&edge, &c, sn_clamp(hit.v, 0, 1));
        float to_bone = distance_to_bones(job, &tie, particle->rest);
        float core = sn_max(job->options.core * (to_bone + hit.distance), THINNEST_CORE * particle->spacing);
        tie.in_core = job->options.core > 0 && to_bone < INFINITY && to_bone <= core;
        job->ties[i] = tie;
    }
}

static sinew_status find_ties(tying *job, sn_arena *scratch) {
    sinew_context *context = scratch->context;
    SN_TRY(sn_check_looks(context, job->mesh, NULL));
    if (!(job->options.core >= 0 && job->options.core <= 1 && job->options.frequency >= 0 &&
          job->options.frequency <= 1e4f))
        return sn_fail(context, SINEW_ERROR_ARGUMENT,
                       "A tie's core is from 0 to 1, and its frequency from 0 to 10000.");
    bool fit = sinew_weights_vertex_count(job->weights) == job->mesh->vertex_count;
    for (size_t i = 0; fit && i < SN_TIE_BONES * job->mesh->vertex_count; i++)
        fit = sinew_weights_bones(job->weights)[i] < sinew_skeleton_bone_count(job->skeleton);
    if (!fit)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "The weights are not those of this mesh and skeleton.");
    job->ties = SN_NEW(scratch, sn_hold, job->body->particle_count);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(sn_begin_stage(context, "Tying to the bones"));
    SN_TRY(sn_bvh_build(scratch, job->mesh, &job->bvh));
    return sn_parallel_for(context, job->body->particle_count, PARTICLES_PER_TASK, tie_range, job);
}

/* Sets `held` in the pieces that have a core. */
static void find_cores(sinew_soft_body *body) {
    memset(body->pieces, 0, body->piece_count * sizeof *body->pieces);
    for (size_t i = 0; i < body->particle_count; i++)
        if (body->holds[i].in_core && body->piece_of[i] != SN_NO_LINK)
            body->pieces[body->piece_of[i]].held = true;
}

static bool has_core(const sinew_soft_body *body, size_t particle) {
    return body->piece_of[particle] != SN_NO_LINK && body->pieces[body->piece_of[particle]].held;
}

void sn_untie_severed(sinew_soft_body *body) {
    find_cores(body);
    for (size_t i = 0; i < body->particle_count; i++)
        if (body->holds[i].hangs_from_core && !has_core(body, i))
            memset(body->holds[i].shares, 0, sizeof body->holds[i].shares);
}

static sinew_status keep_ties(sinew_soft_body *body, const tying *job) {
    size_t bones = (size_t)sinew_skeleton_bone_count(job->skeleton);
    SN_RESERVE(&body->memory, body->pose_from, bones);
    SN_RESERVE(&body->memory, body->pose_to, bones);
    SN_TRY(sn_arena_status(&body->memory));
    body->bone_count = bones;
    body->tie_frequency = job->options.frequency;
    for (size_t i = 0; i < bones; i++)
        body->pose_from[i] = body->pose_to[i] = SN_MATRIX_IDENTITY;
    for (size_t i = 0; i < body->particle_count; i++) {
        memcpy(body->holds[i].bones, job->ties[i].bones, sizeof job->ties[i].bones);
        memcpy(body->holds[i].shares, job->ties[i].shares, sizeof job->ties[i].shares);
        body->holds[i].in_core = job->ties[i].in_core;
    }
    find_cores(body);
    for (size_t i = 0; i < body->particle_count; i++)
        body->holds[i].hangs_from_core = has_core(body, i);
    return SINEW_OK;
}

sinew_status sinew_soft_body_tie(sinew_context *context, sinew_soft_body *body, const sinew_skeleton *skeleton,
                                 const sinew_mesh *mesh, const sinew_weights *weights,
                                 const sinew_soft_tie_options *options) {
    sinew_weights *limited;
    SN_TRY(sn_soft_take_up(context, body));
    SN_TRY(sinew_weights_limited(context, weights, SN_TIE_BONES, &limited));
    tying job = {body, skeleton, mesh, limited, sinew_soft_tie_defaults()};
    sn_overlay_options(&job.options, options);
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = find_ties(&job, &scratch);
    if (status == SINEW_OK)
        status = keep_ties(body, &job);
    sn_arena_free(&scratch);
    sinew_weights_destroy(limited);
    return status;
}

int sinew_soft_body_bone_count(const sinew_soft_body *body) { return (int)body->bone_count; }

void sinew_soft_body_pose(sinew_soft_body *body, const sinew_matrix *skin_matrices, bool jump) {
    bool usable = body->bone_count > 0;
    for (size_t i = 0; i < 4 * body->bone_count; i++)
        usable = usable && sn_finite(sn_matrix_column(&skin_matrices[i / 4], (int)(i % 4)));
    if (!usable)
        return;
    memcpy(body->pose_to, skin_matrices, body->bone_count * sizeof *skin_matrices);
    if (!jump)
        return;
    memcpy(body->pose_from, skin_matrices, body->bone_count * sizeof *skin_matrices);
    for (size_t i = 0; i < body->particle_count; i++)
        if (body->holds[i].shares[0] > 0)
            sinew_soft_body_set_particle(
                body, i, sn_tied_place(&body->holds[i], skin_matrices, body->particles[i].rest), sn_vec3(0, 0, 0));
}
