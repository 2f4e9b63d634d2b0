/* A glTF animation as a clip over the model's skeleton. */
#include "formats/clips/clips.h"
#include "formats/gltf/takes.h"

size_t sinew_model_clip_count(const sinew_model *model) { return (size_t)sn_gltf_count(&model->gltf, "animations"); }

const char *sinew_model_clip_name(const sinew_model *model, size_t index) {
    assert(index < sinew_model_clip_count(model));
    return sn_json_text(sn_gltf_item(&model->gltf, "animations", (int)index), "name", "");
}

/* Also for a node without tracks, since it may stand otherwise than it was bound. */
static sinew_status read_bone(sn_take *take, const sn_scene *scene, int bone, sinew_clip *clip) {
    int node = scene->node_of_bone[bone];
    float *times;
    size_t count;
    SN_TRY(sn_take_node_times(take, node, &times, &count));
    sinew_transform *poses = SN_NEW_UNCLEARED(&take->keys.memory, sinew_transform, count);
    SN_TRY(sn_arena_status(&take->keys.memory));
    sn_node_stretch own = sn_stretch_of(scene, node), above = sn_stretch_of(scene, scene->nodes[node].parent);
    for (size_t i = 0; i < count; i++)
        poses[i] = sn_transform_between(&above.into_bone, sn_take_local(take, node, times[i]), &own.into_node);
    SN_TRY(sn_clip_set_bone(clip, bone, times, poses, 1, count));
    sn_arena_release(&take->keys.memory, poses);
    return SINEW_OK;
}

static sinew_status read_clip(sn_take *take, const sinew_model *model, sinew_clip *clip) {
    for (int bone = 0; bone < clip->bone_count; bone++) {
        SN_TRY(read_bone(take, &model->scene, bone, clip));
        SN_TRY(sn_progress(clip->memory.context, (float)bone / (float)clip->bone_count));
    }
    const json_object *animation = sn_gltf_item(&model->gltf, "animations", take->animation);
    json_object *loop = sn_json_get(sn_json_get(animation, "extras"), "loop");
    clip->loops = json_object_is_type(loop, json_type_boolean) && json_object_get_boolean(loop);
    return sn_finish_keys(&clip->keys, clip->bone_count, take->keys.times[0], sn_take_duration(take));
}

sinew_status sinew_model_read_clip(sinew_context *context, const sinew_model *model, size_t index, sinew_clip **clip) {
    *clip = NULL;
    if (index >= sinew_model_clip_count(model))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "clip %zu was asked for, and the model has %zu.", index,
                       sinew_model_clip_count(model));
    if (!model->scene.skeleton)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "its clips move no bones. Choose a file with a skeleton.");
    SN_TRY(sn_begin_stage(context, "Reading clips"));
    sn_take take;
    sinew_status status = sn_take_read(context, &model->gltf, (int)index, &take);
    if (status == SINEW_OK)
        status = sn_clip_start(context, model->scene.skeleton, sinew_model_clip_name(model, index), clip);
    if (status == SINEW_OK)
        status = read_clip(&take, model, *clip);
    sn_take_free(&take);
    if (status != SINEW_OK) {
        sinew_clip_destroy(*clip);
        *clip = NULL;
    }
    return status;
}
