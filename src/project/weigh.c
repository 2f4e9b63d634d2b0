/* New weights for a model's own skeleton, or for that of the body that wears it. */
#include <string.h>

#include "formats/model.h"
#include "geometry/surface.h"
#include "sinew/envelope.h"
#include "sinew/twist.h"
#include "sinew/weighing.h"
#include "skeleton/skeleton.h"
#include "weights/bearers.h"
#include "weights/table.h"

enum { FIT_SAMPLES = 256 };

/* A garment fits if a tenth of it comes within this share of the body's size. */
#define FITTING_GAP 0.05f
#define FITTING_SHARE 0.1f

/* What a job makes on its way. */
typedef struct weighing {
    sn_arena scratch;
    sinew_skeleton *bearers;
    sinew_surface *surface, *body;
    sinew_weights *old, *fresh, *merged;
} weighing;

static sinew_status finish(weighing *job, sinew_status status) {
    sinew_weights_destroy(job->old);
    sinew_weights_destroy(job->fresh);
    sinew_weights_destroy(job->merged);
    sinew_surface_destroy(job->surface);
    sinew_surface_destroy(job->body);
    sinew_skeleton_destroy(job->bearers);
    sn_arena_free(&job->scratch);
    return status;
}

sinew_weigh_options sinew_weigh_defaults(void) {
    return (sinew_weigh_options){.size = sizeof(sinew_weigh_options), .influences = 4};
}

static sinew_status choose_bearers(weighing *job, const sinew_skeleton *skeleton, const sinew_weigh_options *options) {
    sinew_context *context = job->scratch.context;
    bool *wanted = SN_NEW(&job->scratch, bool, (size_t)skeleton->count);
    SN_TRY(sn_arena_status(&job->scratch));
    for (size_t slot = 0; job->old && slot < job->old->vertex_count * (size_t)job->old->influences; slot++)
        if (job->old->shares[slot] > 0)
            wanted[job->old->bones[slot]] = true;
    /* Exporters put an unweighted mesh wholly on the first joint, which says nothing about that joint. */
    int weighted = 0;
    for (int bone = 0; bone < skeleton->count; bone++)
        weighted += wanted[bone];
    if (weighted == 1)
        memset(wanted, 0, (size_t)skeleton->count);
    for (size_t i = 0; i < options->bone_count; i++) {
        if (options->bones[i] < 0 || options->bones[i] >= skeleton->count)
            return sn_fail(context, SINEW_ERROR_ARGUMENT, "there is no bone %d. Choose one of the skeleton's.",
                           options->bones[i]);
        wanted[options->bones[i]] = true;
    }
    SN_TRY(sinew_skeleton_copy(context, skeleton, &job->bearers));
    SN_TRY(sn_choose_bearers(context, job->bearers, wanted));
    for (int bone = 0; bone < skeleton->count; bone++) /* these get their weight from their limb's */
        if (sinew_is_twist_bone(skeleton, bone, NULL) && job->bearers->bones[skeleton->bones[bone].parent].deforms)
            job->bearers->bones[bone].deforms = false;
    return SINEW_OK;
}

static sinew_status treat_mesh(const weighing *job, const sinew_model *model, sinew_mesh_treatment chosen,
                               sinew_treatment *treatments) {
    bool found = false;
    for (const sinew_model_part *part = model->scene.parts; part < model->scene.parts + model->scene.part_count;
         part++) {
        if (strcmp(part->node_name, chosen.mesh) != 0 && strcmp(part->mesh_name, chosen.mesh) != 0)
            continue;
        found = true;
        const uint32_t *corners = model->scene.mesh.indices + 3 * part->first_triangle;
        for (size_t triangle = 0; triangle < part->triangle_count; triangle++)
            treatments[sinew_surface_piece_of_vertex(job->surface, corners[3 * triangle])] = chosen.treatment;
    }
    return found ? SINEW_OK
                 : sn_fail(job->scratch.context, SINEW_ERROR_ARGUMENT,
                           "it has no mesh called \"%s\". Give a node's or a mesh's name, such as \"%s\".", chosen.mesh,
                           model->scene.parts[0].node_name);
}

static void keep_rigid(const weighing *job, const sinew_treatment *used) {
    for (size_t vertex = 0; vertex < job->fresh->vertex_count; vertex++) {
        sinew_treatment treatment = used[sinew_surface_piece_of_vertex(job->surface, vertex)];
        if (treatment.kind != SINEW_TREAT_RIGID)
            continue;
        sn_row row;
        row.count = 0;
        sn_row_add(&row, treatment.bone, 1);
        sn_row_store(&row, job->fresh, vertex);
    }
}

static sinew_status derive(weighing *job, const sinew_model *model, const sinew_weigh_options *options) {
    sinew_context *context = job->scratch.context;
    SN_TRY(sinew_surface_create(context, &model->scene.mesh, &job->surface));
    sinew_heat_options heat = sinew_heat_defaults();
    sinew_treatment *treatments = SN_NEW(&job->scratch, sinew_treatment, job->surface->piece_count);
    heat.influences = options->influences;
    heat.treatments = treatments;
    heat.used_treatments = SN_NEW(&job->scratch, sinew_treatment, job->surface->piece_count);
    SN_TRY(sn_arena_status(&job->scratch));
    for (size_t i = 0; i < options->treatment_count; i++)
        SN_TRY(treat_mesh(job, model, options->treatments[i], treatments));
    SN_TRY(options->method == SINEW_WEIGH_ENVELOPE
               ? sinew_envelope_weights(context, job->surface, job->bearers, options->influences, &job->fresh)
               : sinew_heat_weights(context, job->surface, job->bearers, &heat, &job->fresh));
    size_t twisted;
    SN_TRY(sinew_spread_twist(context, job->fresh, model->scene.mesh.positions, model->scene.skeleton, NULL, &twisted));
    if (twisted > 0)
        keep_rigid(job, heat.used_treatments);
    sinew_surface_destroy(job->surface);
    job->surface = NULL;
    return SINEW_OK;
}

static sinew_status weigh(weighing *job, sinew_model *model, const sinew_weigh_options *options) {
    sinew_context *context = job->scratch.context;
    if (model->scene.facts.joint_count == 0)
        return sn_fail(
            context, SINEW_ERROR_UNSUITABLE,
            "it has no skeleton. Make one with `sinew rig`, or borrow a body's with `sinew weights --from`.");
    if (model->scene.part_count == 0)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "it has no triangles to weigh. Export it with its meshes.");
    if ((unsigned)options->method > SINEW_WEIGH_ENVELOPE)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "there is no such method. Choose heat or envelopes.");
    /* Broken weights are a reason to run this, so they matter only if some are to be kept. */
    sinew_status status = sinew_model_weights(context, model, &job->old);
    if (status != SINEW_ERROR_MALFORMED || options->bone_count > 0)
        SN_TRY(status);
    SN_TRY(choose_bearers(job, model->scene.skeleton, options));
    if (options->bone_count == 0) {
        sinew_weights_destroy(job->old);
        job->old = NULL;
    }
    SN_TRY(derive(job, model, options));
    if (job->old)
        SN_TRY(sinew_merge_weights(context, job->old, job->fresh, options->bones, options->bone_count, &job->merged));
    return sinew_model_set_weights(context, model, job->merged ? job->merged : job->fresh);
}

sinew_status sinew_model_weigh(sinew_context *context, sinew_model *model, const sinew_weigh_options *options) {
    sinew_weigh_options chosen = sinew_weigh_defaults();
    sn_overlay_options(&chosen, options);
    weighing job = {sn_arena_make(context)};
    return finish(&job, weigh(&job, model, &chosen));
}

static void warn_of_misfit(const weighing *job) {
    size_t samples = 0, close = 0, step = job->surface->vertex_count / FIT_SAMPLES + 1;
    for (size_t vertex = 0; vertex < job->surface->vertex_count; vertex += step, samples++) {
        sinew_vec3 point = sn_to_unit(job->body, sn_to_model(job->surface, job->surface->positions[vertex]));
        sn_bvh_hit hit;
        close += sn_bvh_nearest(job->body->bvh, point, FITTING_GAP, NULL, NULL, &hit);
    }
    if ((float)close < FITTING_SHARE * (float)samples)
        sn_warn(job->scratch.context, "garment-off-body",
                "it does not lie on the body: it is %.3g across, and the body %.3g. Export both from one scene, with "
                "the same unit and axes, and the body in its bind pose.",
                job->surface->size, job->body->size);
}

static sinew_status bind(weighing *job, sinew_model *garment, const sinew_model *body,
                         const sinew_transfer_options *options) {
    sinew_context *context = job->scratch.context;
    if (body->scene.facts.joint_count == 0)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "the body has no skeleton. Rig it first with `sinew rig`.");
    if (garment->scene.part_count == 0)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "it has no triangles to weigh. Export it with its meshes.");
    SN_TRY(sinew_model_weights(context, body, &job->old));
    SN_TRY(sinew_surface_create(context, &body->scene.mesh, &job->body));
    SN_TRY(sinew_surface_create(context, &garment->scene.mesh, &job->surface));
    SN_TRY(sinew_transfer_weights(context, job->body, job->old, job->surface, options, &job->fresh));
    warn_of_misfit(job);
    return sn_model_borrow_rig(context, garment, body, job->fresh);
}

sinew_status sinew_model_bind_to(sinew_context *context, sinew_model *garment, const sinew_model *body,
                                 const sinew_transfer_options *options) {
    weighing job = {sn_arena_make(context)};
    return finish(&job, bind(&job, garment, body, options));
}
