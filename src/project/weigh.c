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
    bool *is_left_out; /* for each part: it takes its weights from the others */
    sinew_surface *body, *garment;
    sinew_weights *old, *fresh, *lent, *merged;
} weighing;

static sinew_status finish(weighing *job, sinew_status status) {
    sinew_weights_destroy(job->old);
    sinew_weights_destroy(job->fresh);
    sinew_weights_destroy(job->lent);
    sinew_weights_destroy(job->merged);
    sinew_surface_destroy(job->garment);
    sinew_surface_destroy(job->body);
    sinew_skeleton_destroy(job->bearers);
    sn_arena_free(&job->scratch);
    return status;
}

void sinew_weigh_defaults_into(sinew_weigh_options *made, size_t size) {
    sinew_weigh_options defaults = {.size = sizeof defaults, .influences = 4};
    sn_hand_out(made, size, &defaults);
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
        SN_TRY(sn_check_bone_index(context, skeleton, options->bones[i]));
        wanted[options->bones[i]] = true;
    }
    SN_TRY(sinew_skeleton_copy(context, skeleton, &job->bearers));
    SN_TRY(sn_choose_bearers(context, job->bearers, wanted));
    for (int bone = 0; bone < skeleton->count; bone++) /* these get their weight from their limb's */
        if (sinew_is_twist_bone(skeleton, bone, NULL) && job->bearers->bones[skeleton->bones[bone].parent].deforms)
            job->bearers->bones[bone].deforms = false;
    return SINEW_OK;
}

static bool is_called(const sinew_part_info *part, const char *name) {
    return strcmp(part->node_name, name) == 0 || strcmp(part->mesh_name, name) == 0;
}

/* Coarser levels of detail are left out, and followers, which may share vertices with the body. */
static sinew_status leave_out(weighing *job, const sn_scene *scene, const sinew_mesh_treatment *chosen, size_t count) {
    job->is_left_out = SN_NEW(&job->scratch, bool, scene->part_count);
    SN_TRY(sn_arena_status(&job->scratch));
    for (size_t i = 0; i < count; i++) {
        const sinew_mesh_treatment *own = &chosen[i];
        bool found = false;
        for (size_t part = 0; part < scene->part_count; part++) {
            found |= is_called(&scene->parts[part], own->mesh);
            if (is_called(&scene->parts[part], own->mesh))
                job->is_left_out[part] = own->treatment.kind == SINEW_TREAT_FOLLOWER;
        }
        if (!found)
            return sn_fail(job->scratch.context, SINEW_ERROR_ARGUMENT,
                           "it has no mesh called \"%s\". Give a node's or a mesh's name, such as \"%s\".", own->mesh,
                           *scene->parts[0].node_name ? scene->parts[0].node_name : scene->parts[0].mesh_name);
    }
    for (size_t part = 0; part < scene->part_count; part++)
        job->is_left_out[part] |= scene->parts[part].coarser;
    if (scene->part_count > 0 && !memchr(job->is_left_out, false, scene->part_count))
        return sn_fail(job->scratch.context, SINEW_ERROR_ARGUMENT, "every mesh is excluded. Leave one to follow.");
    return SINEW_OK;
}

/* All the vertices, with the triangles of the parts that are left out, or of the others. */
static sinew_status make_surface(weighing *job, const sn_scene *scene, bool of_left_out, sinew_surface **surface) {
    sinew_mesh mesh = scene->mesh;
    if (memchr(job->is_left_out, !of_left_out, scene->part_count)) {
        uint32_t *indices = SN_NEW_UNCLEARED(&job->scratch, uint32_t, 3 * mesh.triangle_count);
        SN_TRY(sn_arena_status(&job->scratch));
        mesh = (sinew_mesh){mesh.positions, mesh.vertex_count, indices, 0};
        for (size_t i = 0; i < scene->part_count; i++) {
            size_t count = job->is_left_out[i] == of_left_out ? scene->parts[i].triangle_count : 0;
            memcpy(indices + 3 * mesh.triangle_count, scene->mesh.indices + 3 * scene->parts[i].first_triangle,
                   3 * count * sizeof *indices);
            mesh.triangle_count += count;
        }
    }
    return sinew_surface_create(job->scratch.context, &mesh, surface);
}

static void treat_mesh(const weighing *job, const sn_scene *scene, sinew_mesh_treatment chosen,
                       sinew_treatment *treatments) {
    for (size_t i = 0; i < scene->part_count && chosen.treatment.kind != SINEW_TREAT_FOLLOWER; i++) {
        const sinew_part_info *part = &scene->parts[i];
        const uint32_t *corners = scene->mesh.indices + 3 * part->first_triangle;
        size_t count = !job->is_left_out[i] && is_called(part, chosen.mesh) ? part->triangle_count : 0;
        for (size_t triangle = 0; triangle < count; triangle++)
            treatments[sinew_surface_piece_of_vertex(job->body, corners[3 * triangle])] = chosen.treatment;
    }
}

/* Twist bones must not wring a rigid piece. */
static void keep_rigid(const weighing *job, const sinew_treatment *used) {
    for (size_t vertex = 0; vertex < job->fresh->vertex_count; vertex++) {
        sinew_treatment treatment = used[sinew_surface_piece_of_vertex(job->body, vertex)];
        if (treatment.kind != SINEW_TREAT_RIGID)
            continue;
        sn_row row;
        row.count = 0;
        sn_row_add(&row, treatment.bone, 1);
        sn_row_store(&row, job->fresh, vertex);
    }
}

/* A vertex that the body's triangles use keeps its row, so seams stay closed. */
static sinew_status weigh_left_out(weighing *job, const sn_scene *scene) {
    sinew_transfer_options options = sinew_transfer_defaults();
    options.influences = job->fresh->influences;
    SN_TRY(make_surface(job, scene, true, &job->garment));
    SN_TRY(sinew_transfer_weights(job->scratch.context, job->body, job->fresh, job->garment, &options, &job->lent));
    for (size_t vertex = 0; vertex < scene->mesh.vertex_count; vertex++) {
        if (sn_is_on_a_triangle(job->body, job->body->welded_of[vertex]))
            continue;
        sn_row row;
        row.count = 0;
        sn_row_add_vertex(&row, job->lent, vertex, 1);
        sn_row_store(&row, job->fresh, vertex);
    }
    return SINEW_OK;
}

static sinew_status derive(weighing *job, const sn_scene *scene, const sinew_weigh_options *options) {
    sinew_context *context = job->scratch.context;
    SN_TRY(leave_out(job, scene, options->treatments, options->treatment_count));
    SN_TRY(make_surface(job, scene, false, &job->body));
    sinew_heat_options heat = sinew_heat_defaults();
    sinew_treatment *treatments = SN_NEW(&job->scratch, sinew_treatment, job->body->piece_count);
    heat.influences = options->influences;
    heat.treatments = treatments;
    heat.used_treatments = SN_NEW(&job->scratch, sinew_treatment, job->body->piece_count);
    SN_TRY(sn_arena_status(&job->scratch));
    for (size_t i = 0; i < options->treatment_count; i++)
        treat_mesh(job, scene, options->treatments[i], treatments);
    sinew_envelope_options envelopes = sinew_envelope_defaults();
    envelopes.influences = options->influences;
    SN_TRY(options->method == SINEW_WEIGH_ENVELOPE
               ? sinew_envelope_weights(context, job->body, job->bearers, &envelopes, &job->fresh)
               : sinew_heat_weights(context, job->body, job->bearers, &heat, &job->fresh));
    size_t twisted;
    SN_TRY(sinew_spread_twist(context, job->fresh, scene->mesh.positions, scene->skeleton, NULL, &twisted));
    if (twisted > 0)
        keep_rigid(job, heat.used_treatments);
    if (memchr(job->is_left_out, true, scene->part_count))
        SN_TRY(weigh_left_out(job, scene));
    sinew_surface_destroy(job->body);
    job->body = NULL;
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
    SN_TRY(derive(job, &model->scene, options));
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
    size_t samples = 0, close = 0, step = job->garment->vertex_count / FIT_SAMPLES + 1;
    for (size_t vertex = 0; vertex < job->garment->vertex_count; vertex += step, samples++) {
        sinew_vec3 point = sn_to_unit(job->body, sn_to_model(job->garment, job->garment->positions[vertex]));
        sn_bvh_hit hit;
        close += sn_bvh_nearest(job->body->bvh, point, FITTING_GAP, NULL, NULL, &hit);
    }
    if ((float)close < FITTING_SHARE * (float)samples)
        sn_warn(job->scratch.context, "garment-off-body",
                "it does not lie on the body: it is %.3g across, and the body %.3g. Export both from one scene, with "
                "the same unit and axes, and the body in its bind pose.",
                job->garment->size, job->body->size);
}

static sinew_status bind(weighing *job, sinew_model *garment, const sinew_model *body,
                         const sinew_transfer_options *options) {
    sinew_context *context = job->scratch.context;
    if (body->scene.facts.joint_count == 0)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "the body has no skeleton. Rig it first with `sinew rig`.");
    if (garment->scene.part_count == 0)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "it has no triangles to weigh. Export it with its meshes.");
    SN_TRY(sinew_model_weights(context, body, &job->old));
    SN_TRY(leave_out(job, &body->scene, NULL, 0));
    SN_TRY(make_surface(job, &body->scene, false, &job->body));
    SN_TRY(sinew_surface_create(context, &garment->scene.mesh, &job->garment));
    SN_TRY(sinew_transfer_weights(context, job->body, job->old, job->garment, options, &job->fresh));
    warn_of_misfit(job);
    return sn_model_borrow_rig(context, garment, body, job->fresh);
}

sinew_status sinew_model_bind_to(sinew_context *context, sinew_model *garment, const sinew_model *body,
                                 const sinew_transfer_options *options) {
    weighing job = {sn_arena_make(context)};
    return finish(&job, bind(&job, garment, body, options));
}
