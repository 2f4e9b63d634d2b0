/* Makes vertex groups for chosen bones, from their envelopes or by bone heat. Both measure in world space. */
#include "deform/stack.h"
#include "sinew/binding.h"
#include "sinew/envelope.h"
#include "skeleton/skeleton.h"

struct sinew_groups {
    sn_arena memory;
    sinew_vertex_group *items;
    size_t count;
};

/* The object and the bones in the world. */
typedef struct binding {
    sn_arena scratch;
    sinew_mesh mesh;
    sinew_skeleton *skeleton;
    sinew_surface *surface;
    sinew_weights *heat; /* NULL: by envelopes */
} binding;

static sinew_status place_in_world(binding *job, sinew_object object, const sinew_armature *given) {
    sinew_context *context = job->scratch.context;
    sinew_armature armature;
    SN_TRY(sn_read_armature(context, given, &armature));
    sinew_vec3 *points = SN_NEW(&job->scratch, sinew_vec3, object.point_count);
    SN_TRY(sn_arena_status(&job->scratch));
    for (size_t i = 0; i < object.point_count; i++)
        points[i] = sn_matrix_point(&object.matrix, object.points[i]);
    job->mesh = (sinew_mesh){points, object.point_count, object.triangles, object.triangle_count};

    SN_TRY(sinew_skeleton_create(context, &job->skeleton));
    float scale = sn_length(sn_matrix_vector(&armature.matrix, sn_vec3(1, 1, 1))) / sqrtf(3);
    for (int i = 0; i < armature.skeleton->count; i++) {
        sinew_bone bone = armature.skeleton->bones[i];
        bone.head = sn_matrix_point(&armature.matrix, bone.head);
        bone.tail = sn_matrix_point(&armature.matrix, bone.tail);
        bone.envelope.head_radius *= scale;
        bone.envelope.tail_radius *= scale;
        bone.envelope.distance *= scale;
        SN_TRY(sinew_skeleton_add(context, job->skeleton, &bone));
    }
    return SINEW_OK;
}

static sinew_status add_group(const binding *job, int index, sinew_groups *groups) {
    const sinew_bone *bone = &job->skeleton->bones[index];
    uint32_t *indices = NULL;
    float *weights = NULL;
    size_t count = 0;
    for (size_t i = 0; i < job->mesh.vertex_count; i++) {
        float weight =
            job->heat ? sinew_weights_share(job->heat, i, index) : sinew_envelope_falloff(bone, job->mesh.positions[i]);
        if (!(weight > 0))
            continue;
        if (!SN_RESERVE(&groups->memory, indices, count + 1) || !SN_PUSH(&groups->memory, weights, count, weight))
            return sn_arena_status(&groups->memory);
        indices[count - 1] = (uint32_t)i;
    }
    sinew_vertex_group group = {sn_arena_text(&groups->memory, bone->name), indices, weights, count};
    (void)SN_PUSH(&groups->memory, groups->items, groups->count, group);
    return sn_arena_status(&groups->memory);
}

static sinew_status fill_groups(binding *job, const bool *chosen, bool by_heat, sinew_groups *groups) {
    sinew_context *context = job->scratch.context;
    if (by_heat) {
        if (job->mesh.triangle_count == 0)
            return sn_fail(context, SINEW_ERROR_UNSUITABLE,
                           "bone heat needs a mesh with faces. Give the object some, or use envelopes.");
        sinew_heat_options options = sinew_heat_defaults();
        options.influences = SINEW_MAX_INFLUENCES;
        SN_TRY(sinew_surface_create(context, &job->mesh, &job->surface));
        SN_TRY(sinew_heat_weights(context, job->surface, job->skeleton, &options, &job->heat));
    }
    const int *order = sn_depth_first(&job->scratch, job->skeleton);
    SN_TRY(sn_arena_status(&job->scratch));
    SN_TRY(sn_begin_stage(context, "Making groups"));
    for (int i = 0; i < job->skeleton->count; i++) {
        if (job->skeleton->bones[order[i]].deforms && (!chosen || chosen[order[i]]))
            SN_TRY(add_group(job, order[i], groups));
        SN_TRY(sn_progress(context, (float)(i + 1) / (float)job->skeleton->count));
    }
    return SINEW_OK;
}

static sinew_status make_groups(sinew_context *context, const sinew_object *object, const sinew_armature *armature,
                                const bool *chosen, bool by_heat, sinew_groups **groups) {
    *groups = sn_arena_new_owner(context, sizeof **groups);
    if (!*groups)
        return SINEW_ERROR_MEMORY;
    binding job = {.scratch = sn_arena_make(context)};
    sinew_status status = place_in_world(&job, sn_read_object(object), armature);
    if (status == SINEW_OK)
        status = fill_groups(&job, chosen, by_heat, *groups);
    sinew_weights_destroy(job.heat);
    sinew_surface_destroy(job.surface);
    sinew_skeleton_destroy(job.skeleton);
    sn_arena_free(&job.scratch);
    if (status != SINEW_OK) {
        sinew_groups_destroy(*groups);
        *groups = NULL;
    }
    return status;
}

sinew_status sinew_envelopes_to_groups(sinew_context *context, const sinew_object *object,
                                       const sinew_armature *armature, const bool *chosen, sinew_groups **groups) {
    return make_groups(context, object, armature, chosen, false, groups);
}

sinew_status sinew_heat_to_groups(sinew_context *context, const sinew_object *object, const sinew_armature *armature,
                                  const bool *chosen, sinew_groups **groups) {
    return make_groups(context, object, armature, chosen, true, groups);
}

void sinew_groups_destroy(sinew_groups *groups) {
    if (groups)
        sn_arena_free(&groups->memory);
}

size_t sinew_groups_count(const sinew_groups *groups) { return groups->count; }
const sinew_vertex_group *sinew_groups_view(const sinew_groups *groups) { return groups->items; }
