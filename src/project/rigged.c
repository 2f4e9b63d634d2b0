/* Puts a project's rig into a copy of its model. */
#include <string.h>

#include "formats/model.h"
#include "project/project.h"
#include "sinew/aids.h"
#include "sinew/animation.h"
#include "sinew/curved.h"

/* Whether the rig's bones are still the model's own nodes. */
static bool has_own_bones(const sinew_project *project) {
    const sn_rig_state *state = sn_rig_now(project->rig);
    const sinew_skeleton *own = sinew_model_skeleton(project->model);
    if (!state->adopted || !own || project->job.prefix[0] || own->count != state->skeleton->count ||
        own->count != state->base->count)
        return false;
    for (int i = 0; i < own->count; i++) {
        const sinew_bone *was = &own->bones[i], *is = &state->skeleton->bones[i];
        if (is->parent != was->parent || sn_distance(is->head, was->head) > 0 || (is->deforms && !was->deforms) ||
            is->curve.segments > 1 || strcmp(is->name, state->base->bones[i].name) != 0)
            return false;
    }
    return true;
}

static sinew_status add_prefix(sinew_context *context, sinew_skeleton *skeleton, const char *prefix) {
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = SINEW_OK;
    for (int i = 0; prefix[0] && status == SINEW_OK && i < skeleton->count; i++) {
        sinew_bone bone = skeleton->bones[i];
        bone.name = sn_arena_format(&scratch, "%s%s", prefix, bone.name);
        status = bone.name ? sinew_skeleton_set(context, skeleton, i, &bone) : sn_arena_status(&scratch);
    }
    sn_arena_free(&scratch);
    return status;
}

static sinew_status revise_rig(sinew_context *context, const sinew_project *project, const sinew_skeleton *skeleton,
                               const sinew_weights *weights, sinew_model *model) {
    sn_arena scratch = sn_arena_make(context);
    const int *heirs = sn_find_heirs(&scratch, project);
    sinew_status status =
        heirs ? sn_model_revise_rig(context, model, skeleton, weights, heirs) : sn_arena_status(&scratch);
    sn_arena_free(&scratch);
    SN_TRY(status);
    return sinew_model_clip_count(model) > 0 ? sn_refill_own_clips(context, project, skeleton, model) : SINEW_OK;
}

static sinew_status put_rig(sinew_context *context, const sinew_project *project, sinew_model *model) {
    const sinew_rig *rig = project->rig;
    if (has_own_bones(project))
        return sinew_model_set_weights(context, model, sinew_rig_weights(rig));
    const sinew_skeleton *own = sinew_rig_skeleton(rig);
    bool has_curves = false;
    for (int i = 0; i < own->count; i++)
        has_curves |= own->bones[i].curve.segments > 1;
    sinew_skeleton *skeleton;
    sinew_weights *weights = NULL;
    SN_TRY(has_curves ? sinew_chain_curved_bones(context, own, sinew_rig_weights(rig), rig->mesh.positions,
                                                 SN_RIG_INFLUENCES, &skeleton, &weights)
                      : sinew_skeleton_copy(context, own, &skeleton));
    sinew_status status = add_prefix(context, skeleton, project->job.prefix);
    const sinew_weights *table = weights ? weights : sinew_rig_weights(rig);
    if (status == SINEW_OK)
        status = sinew_project_keeps_clips(project) ? revise_rig(context, project, skeleton, table, model)
                                                    : sinew_model_set_rig(context, model, skeleton, table);
    sinew_weights_destroy(weights);
    sinew_skeleton_destroy(skeleton);
    return status;
}

sinew_status sinew_project_rigged_model(sinew_context *context, sinew_project *project, sinew_model **model) {
    *model = NULL;
    sinew_status status = sinew_rig_weights(project->rig) ? SINEW_OK : sinew_rig_complete(context, project->rig);
    if (status == SINEW_OK)
        status = sinew_model_copy(context, project->model, model);
    if (status == SINEW_OK)
        status = put_rig(context, project, *model);
    if (status != SINEW_OK) {
        sinew_model_destroy(*model);
        *model = NULL;
    }
    return sn_blame(context, status, project->model_path);
}
