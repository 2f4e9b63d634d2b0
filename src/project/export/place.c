/* Which way a model stands, how tall it is, and where its floor lies. */
#include "project/export/steps.h"
#include "sinew/rig.h"

#define LEAST_CONFIDENCE 0.15f /* props and heaps score less, and sitting or stretching animals more */

void sn_measure_along(const sinew_mesh *mesh, sinew_vec3 direction, float *low, float *high) {
    *low = *high = mesh->triangle_count ? sn_dot(mesh->positions[mesh->indices[0]], direction) : 0;
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        float along = sn_dot(mesh->positions[mesh->indices[i]], direction);
        *low = sn_min(*low, along);
        *high = sn_max(*high, along);
    }
}

/* A file of clips alone is measured by its joints. */
static void measure_scene(const sn_scene *scene, sinew_vec3 direction, float *low, float *high) {
    sn_measure_along(&scene->mesh, direction, low, high);
    for (int i = 0; scene->mesh.triangle_count == 0 && scene->skeleton && i < scene->skeleton->count; i++) {
        float along = sn_dot(scene->skeleton->bones[i].head, direction);
        *low = i ? sn_min(*low, along) : along;
        *high = i ? sn_max(*high, along) : along;
    }
}

static sinew_vec3 axis_vector(sinew_axis axis) {
    float sign = (axis - SINEW_AXIS_PLUS_X) % 2 ? -1.0f : 1.0f;
    int line = (int)(axis - SINEW_AXIS_PLUS_X) / 2;
    return sn_vec3(line == 0 ? sign : 0, line == 1 ? sign : 0, line == 2 ? sign : 0);
}

static sinew_status guess_orientation(sinew_context *context, const sinew_mesh *mesh, sinew_quat *orientation) {
    sinew_rig *rig;
    SN_TRY(sinew_rig_create(context, mesh, NULL, &rig));
    size_t warnings = context->warning_count;
    sinew_status status = sinew_rig_set_template(context, rig, NULL);
    if (status == SINEW_OK)
        status = sinew_rig_guess_markers(context, rig);
    context->warning_count = warnings; /* they speak of a rig, and none is made */
    const sinew_template_settings *guess = sinew_rig_template(rig);
    if (status == SINEW_OK && sinew_rig_confidence(rig) < LEAST_CONFIDENCE) {
        sn_warn(context, "facing-unknown",
                "it looks like neither a person nor an animal, so it was not turned. Check that it faces +Z.");
    } else if (status == SINEW_OK && guess->up && guess->faces) {
        sinew_vec3 up = axis_vector(guess->up), front = axis_vector(guess->faces);
        *orientation = sn_quat_from_axes(sn_cross(up, front), up, front);
    }
    sinew_rig_destroy(rig);
    return status;
}

sinew_status sn_find_orientation(sinew_context *context, const sinew_model *model, sn_exporting *job) {
    const sn_scene *scene = &model->scene;
    job->orientation = SN_QUAT_IDENTITY;
    if (job->anatomy && job->anatomy->plan != SINEW_PLAN_OTHER) {
        job->orientation = job->anatomy->orientation;
    } else if (scene->facts.facing.z != 0) {
        job->orientation = scene->facts.facing.z < 0 ? (sinew_quat){0, 1, 0, 0} : SN_QUAT_IDENTITY;
    } else if (job->options->forward && scene->facts.joint_count == 0 && scene->mesh.triangle_count > 0) {
        return guess_orientation(context, &scene->mesh, &job->orientation);
    } else if (job->options->forward && scene->facts.joint_count > 0) {
        /* In a custom rig made here, the node above the bones holds the facing. A tilt may be any exporter's. */
        const sinew_bone *top = &scene->skeleton->bones[0];
        if (!top->deforms && sn_rotate(top->rotation, sn_vec3(0, 1, 0)).y > 0.999f)
            job->orientation = top->rotation;
        sn_warn(context, "facing-unknown",
                "its skeleton is neither a person's nor an animal's, so its front is not known. Check that it faces "
                "+Z.");
    }
    return SINEW_OK;
}

sinew_vec3 sn_floor_point(const sn_exporting *job, const sn_scene *scene) {
    static const sinew_chain legs[] = {SINEW_CHAIN_UPPER_LEG, SINEW_CHAIN_FRONT_LEG, SINEW_CHAIN_BACK_LEG};
    float low[3], high[3], tops = 0;
    for (int axis = 0; axis < 3; axis++)
        measure_scene(scene, sn_rotate(job->orientation, sn_vec3(axis == 0, axis == 1, axis == 2)), &low[axis],
                      &high[axis]);
    sinew_vec3 sum = {0}, middle = sn_vec3((low[0] + high[0]) / 2, 0, (low[2] + high[2]) / 2);
    for (size_t i = 0; job->anatomy && i < SN_COUNT(legs); i++) {
        SN_EACH_SIDE(side) { /* a tail or a held spear must not draw the middle away from the legs */
            int top = sn_first_of(job->anatomy, legs[i], side);
            sum = top < 0 ? sum : sn_add(sum, sn_head_of(job->anatomy, top));
            tops += top >= 0;
        }
    }
    if (tops > 0)
        middle = sn_rotate(sn_quat_inverse(job->orientation), sn_scale(sum, 1 / tops));
    return sn_rotate(job->orientation, sn_vec3(middle.x, low[1], middle.z));
}

sinew_status sn_placing_matrix(sinew_context *context, const sn_exporting *job, const sn_scene *scene,
                               sinew_matrix *matrix) {
    float low, high;
    measure_scene(scene, sn_export_up(job), &low, &high);
    float factor = job->options->height > 0 ? job->options->height / (high - low) : 1;
    if (!(factor > 1e-12f && factor < 1e12f))
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "it has no height to scale. Leave --height out.");
    sinew_vec3 shift = job->options->ground ? sn_scale(sn_floor_point(job, scene), -factor) : sn_vec3(0, 0, 0);
    *matrix = sn_matrix_from_transform((sinew_transform){shift, SN_QUAT_IDENTITY, {factor, factor, factor}});
    return SINEW_OK;
}

void sn_hint_at_size(sinew_context *context, const sn_exporting *job, const sn_scene *scene) {
    if (job->options->height > 0 || !job->anatomy || job->anatomy->plan == SINEW_PLAN_OTHER || !scene->part_count)
        return;
    bool person = sn_exports_person(job);
    sinew_vec3 box = sn_sub(scene->facts.high, scene->facts.low);
    float height = fabsf(sn_dot(box, sn_export_up(job)));
    if (height < (person ? 0.3f : 0.03f) || height > (person ? 4.0f : 8.0f))
        sn_warn(context, "odd-size",
                "it is %.3g units tall, which engines read as metres. To size it and stand it on the floor: --height "
                "%s --ground",
                (double)height, person ? "1.8" : "METRES");
}
