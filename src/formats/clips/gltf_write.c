/* Adding clips to a glTF document, and taking clips or meshes out. */
#include <string.h>

#include "formats/clips/clips.h"

/* A node this near to the clip's rest needs no key: radians, or a share of the scale or of the skeleton's size. */
static const float same_within = 2e-5f;

typedef struct written_times {
    const float *times;
    size_t count;
    int accessor;
} written_times;

/* All of a clip's numbers go into one buffer view, which is added last. */
typedef struct writing {
    sn_gltf *gltf;
    const sn_scene *scene;
    sn_arena *scratch;
    const sinew_clip *clip;
    json_object *animation; /* NULL for a new one */
    float *numbers;
    size_t number_count;
    written_times *inputs;
    size_t input_count;
    bool has_end;
} writing;

/* Appends an accessor, and returns the room for its numbers, or NULL. */
static float *add_numbers(writing *job, size_t count, int width, int *accessor) {
    size_t first = job->number_count;
    if (!SN_RESERVE(job->scratch, job->numbers, first + count * (size_t)width))
        return NULL;
    job->number_count += count * (size_t)width;
    json_object *item = sn_gltf_add_named(job->gltf, "accessors", NULL, accessor);
    sn_json_set_int(item, "bufferView", sn_gltf_count(job->gltf, "bufferViews"));
    sn_json_set_int(item, "byteOffset", (int64_t)(first * sizeof(float)));
    sn_json_set_int(item, "componentType", SN_GLTF_FLOAT);
    sn_json_set_int(item, "count", (int64_t)count);
    sn_json_set_text(item, "type", width == 1 ? "SCALAR" : width == 3 ? "VEC3" : "VEC4");
    return job->numbers + first;
}

static sinew_status add_times(writing *job, const sn_track *track, int *accessor) {
    for (size_t i = 0; i < job->input_count; i++) {
        *accessor = job->inputs[i].accessor;
        if (job->inputs[i].count == track->count &&
            memcmp(job->inputs[i].times, track->times, track->count * sizeof(float)) == 0)
            return SINEW_OK;
    }
    float *times = add_numbers(job, track->count, 1, accessor);
    if (!times ||
        !SN_PUSH(job->scratch, job->inputs, job->input_count, (written_times){track->times, track->count, *accessor}))
        return sn_arena_status(job->scratch);
    memcpy(times, track->times, track->count * sizeof(float));
    json_object *item = sn_gltf_item(job->gltf, "accessors", *accessor);
    sn_json_set_floats(item, "min", times, 1);
    sn_json_set_floats(item, "max", times + track->count - 1, 1);
    job->has_end |= times[track->count - 1] >= sinew_clip_duration(job->clip);
    return SINEW_OK;
}

static sinew_status add_track(writing *job, int bone, sn_channel channel, const sn_track *track) {
    int node = job->scene->node_of_bone[bone], width = channel == SN_ROTATION ? 4 : 3, input = -1, output;
    SN_TRY(add_times(job, track, &input));
    float *values = add_numbers(job, track->count, width, &output);
    if (!values)
        return sn_arena_status(job->scratch);
    sn_node_stretch own = sn_stretch_of(job->scene, node);
    sn_node_stretch above = sn_stretch_of(job->scene, job->scene->nodes[node].parent);
    sinew_quat previous = SN_QUAT_IDENTITY;
    for (size_t i = 0; i < track->count; i++) {
        sinew_transform key = job->clip->rest[bone];
        sn_set_channel(&key, channel, track->values[i]);
        key = sn_transform_between(&above.into_node, key, &own.into_bone);
        if (sn_quat_dot(previous, key.rotation) < 0) /* some players blend the long way round otherwise */
            key.rotation = (sinew_quat){-key.rotation.x, -key.rotation.y, -key.rotation.z, -key.rotation.w};
        previous = key.rotation;
        sinew_vec4 value = sn_channel_of(&key, channel);
        memcpy(values + i * (size_t)width, &value, (size_t)width * sizeof(float));
    }
    json_object *item = sn_gltf_item(job->gltf, "nodes", node);
    if (sn_json_get(item, "matrix")) /* which glTF forbids on a node that moves */
        sn_gltf_set_node_transform(item, sn_gltf_node_transform(item));
    json_object *samplers = sn_json_need_array(job->animation, "samplers");
    json_object *link = sn_json_push(sn_json_need_array(job->animation, "channels"), json_object_new_object());
    sn_json_set_int(link, "sampler", sn_json_count(samplers));
    sn_json_set_int(sn_json_need_object(link, "target"), "node", node);
    sn_json_set_text(sn_json_get(link, "target"), "path", sn_channel_path(channel));
    json_object *sampler = sn_json_push(samplers, json_object_new_object());
    sn_json_set_int(sampler, "input", input);
    sn_json_set_int(sampler, "output", output);
    return SINEW_OK;
}

/* A node need not stand as it was bound, and then it takes a key to put it at rest. */
static bool stands_at_rest(const writing *job, int bone, sn_channel channel) {
    int node = job->scene->node_of_bone[bone];
    sn_node_stretch own = sn_stretch_of(job->scene, node);
    sn_node_stretch above = sn_stretch_of(job->scene, job->scene->nodes[node].parent);
    sinew_transform stands = sn_gltf_node_transform(sn_gltf_item(job->gltf, "nodes", node));
    sinew_transform rest = sn_transform_between(&above.into_node, job->clip->rest[bone], &own.into_bone);
    float size = channel == SN_ROTATION ? 1 : sn_length(rest.scale);
    if (channel == SN_TRANSLATION)
        size = job->clip->extent * sn_length(sn_matrix_column(&above.into_node, 1));
    return sn_value_difference(channel, sn_channel_of(&stands, channel), sn_channel_of(&rest, channel)) <=
           same_within * size;
}

/* A clip lasts until its last key, so the last track holds its value until the end if no other has. */
static sinew_status add_last_track(writing *job, int bone, sn_channel channel, const sn_track *track) {
    float end = sinew_clip_duration(job->clip);
    if (job->has_end || track->times[track->count - 1] >= end)
        return add_track(job, bone, channel, track);
    sn_track held = {track->count + 1, SN_NEW(job->scratch, float, track->count + 1),
                     SN_NEW(job->scratch, sinew_vec4, track->count + 1)};
    SN_TRY(sn_arena_status(job->scratch));
    for (size_t i = 0; i < held.count; i++) {
        held.times[i] = i < track->count ? track->times[i] : end;
        held.values[i] = track->values[sn_min_size(i, track->count - 1)];
    }
    return add_track(job, bone, channel, &held);
}

static sinew_status write_clip(writing *job) {
    const sinew_clip *clip = job->clip;
    int count = SN_CHANNELS * clip->bone_count, last = -1;
    sn_track *tracks = SN_COPY(job->scratch, sn_track, clip->keys.tracks, (size_t)count);
    sinew_vec4 *at_rest = SN_NEW(job->scratch, sinew_vec4, (size_t)count);
    SN_TRY(sn_arena_status(job->scratch));
    for (int i = count - 1; i >= 0; i--) {
        sn_channel channel = (sn_channel)(i % SN_CHANNELS);
        at_rest[i] = sn_channel_of(&clip->rest[i / SN_CHANNELS], channel);
        if (tracks[i].count == 0 && (!stands_at_rest(job, i / SN_CHANNELS, channel) || (i == 0 && last < 0)))
            tracks[i] = (sn_track){1, clip->keys.times, &at_rest[i]};
        if (tracks[i].count > 0 && last < 0)
            last = i;
    }
    if (!job->animation)
        job->animation = sn_gltf_add_named(job->gltf, "animations", clip->name, NULL);
    for (int i = 0; i < last; i++)
        if (tracks[i].count > 0)
            SN_TRY(add_track(job, i / SN_CHANNELS, (sn_channel)(i % SN_CHANNELS), &tracks[i]));
    SN_TRY(add_last_track(job, last / SN_CHANNELS, (sn_channel)(last % SN_CHANNELS), &tracks[last]));
    if (clip->loops)
        sn_json_set(sn_json_need_object(job->animation, "extras"), "loop", json_object_new_boolean(true));
    const float *numbers = SN_COPY(&job->gltf->memory, float, job->numbers, job->number_count);
    SN_TRY(sn_arena_status(&job->gltf->memory));
    int view;
    return sn_gltf_add_view(job->gltf, (sn_bytes){(const uint8_t *)numbers, job->number_count * sizeof(float)}, &view);
}

typedef struct clip_list {
    const sinew_clip *const *clips;
    size_t count;
    bool refills; /* each goes into the document's animation of its index */
} clip_list;

static sinew_status add_clips(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                              void *data) {
    const clip_list *list = data;
    for (size_t i = 0; i < list->count; i++) {
        writing job = {.gltf = gltf, .scene = scene, .scratch = scratch, .clip = list->clips[i]};
        job.animation = list->refills ? sn_gltf_item(gltf, "animations", (int)i) : NULL;
        SN_TRY(write_clip(&job));
        SN_TRY(sn_progress(context, (float)(i + 1) / (float)list->count));
    }
    return SINEW_OK;
}

/* The name of a node that the clips from `first_clip` on move, and that another node has too; or NULL. */
static const char *find_shared_name(const sn_gltf *gltf, int first_clip) {
    json_object *uses = json_object_new_object();
    for (int node = 0; node < sn_gltf_count(gltf, "nodes"); node++) {
        const char *name = sn_gltf_node_name(gltf, node);
        if (*name)
            sn_json_set_int(uses, name, sn_json_get(uses, name) ? 2 : 1);
    }
    const char *shared = NULL;
    for (int clip = first_clip; !shared && clip < sn_gltf_count(gltf, "animations"); clip++) {
        const json_object *channels = sn_json_get(sn_gltf_item(gltf, "animations", clip), "channels");
        for (int i = 0; !shared && i < sn_json_count(channels); i++) {
            const char *name = sn_gltf_node_name(gltf, sn_gltf_moved_node(sn_json_at(channels, i)));
            shared = sn_json_index(uses, name) > 1 ? name : NULL;
        }
    }
    json_object_put(uses);
    return shared;
}

sinew_status sinew_model_add_clips(sinew_context *context, sinew_model *model, const sinew_clip *const *clips,
                                   size_t count) {
    if (!model->scene.skeleton)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "the model has no skeleton for a clip to move. Rig it first.");
    for (size_t i = 0; i < count; i++)
        if (clips[i]->bone_count != sinew_skeleton_bone_count(model->scene.skeleton))
            return sn_fail(context, SINEW_ERROR_ARGUMENT,
                           "clip \"%s\" has %d bones, and the model has %d. Retarget it to the model's skeleton.",
                           clips[i]->name, clips[i]->bone_count, sinew_skeleton_bone_count(model->scene.skeleton));
    SN_TRY(sn_begin_stage(context, "Adding clips"));
    int first_clip = sn_gltf_count(&model->gltf, "animations");
    SN_TRY(sn_model_edit(context, model, add_clips, &(clip_list){clips, count, false}));
    const char *shared = find_shared_name(&model->gltf, first_clip);
    if (shared) /* the nodes must stay as they are, so renaming is left to the user */
        sn_warn(context, "shared-name",
                "another node has the name of the bone \"%s\", so an engine that binds clips by name may move the "
                "wrong one. Give each node a name of its own in your modelling tool.",
                shared);
    return SINEW_OK;
}

sinew_status sn_model_refill_clips(sinew_context *context, sinew_model *model, const sinew_clip *const *clips) {
    return sn_model_edit(context, model, add_clips, &(clip_list){clips, sinew_model_clip_count(model), true});
}

static bool is_another(json_object *item, int index, void *data) {
    (void)item;
    return (size_t)index != *(const size_t *)data;
}

static sinew_status remove_clip(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                                void *data) {
    (void)context, (void)scene, (void)scratch;
    sn_json_filter(gltf->root, "animations", is_another, data);
    return SINEW_OK;
}

sinew_status sinew_model_remove_clip(sinew_context *context, sinew_model *model, size_t index) {
    if (index >= sinew_model_clip_count(model))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "clip %zu was asked for, and the model has %zu.", index,
                       sinew_model_clip_count(model));
    return sn_model_edit(context, model, remove_clip, &index);
}

static bool moves_a_node(json_object *channel, int index, void *data) {
    (void)index, (void)data;
    return sn_gltf_moved_node(channel) >= 0;
}

/* Skins stay: they tell importers which nodes are bones, and hold the bind pose. */
static sinew_status remove_meshes(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                                  void *data) {
    (void)context, (void)scratch, (void)data;
    static const char *const lists[] = {"meshes", "materials", "textures", "images", "samplers"};
    static const char *const extensions[] = {"VRM", "VRMC_vrm", "KHR_materials_variants"};
    for (int i = 0; i < scene->node_count; i++) {
        json_object *node = sn_gltf_item(gltf, "nodes", i);
        sn_gltf_remove_node_mesh(node);
    }
    for (size_t i = 0; i < SN_COUNT(lists); i++)
        sn_json_remove(gltf->root, lists[i]);
    for (size_t i = 0; i < SN_COUNT(extensions); i++) {
        sn_gltf_remove_extension(gltf->root, extensions[i]);
        sn_gltf_undeclare_extension(gltf, extensions[i]);
    }
    sn_gltf_keep_channels(gltf, moves_a_node, NULL);
    return SINEW_OK;
}

sinew_status sinew_model_without_meshes(sinew_context *context, const sinew_model *source, sinew_model **model) {
    SN_TRY(sinew_model_copy(context, source, model));
    sinew_status status = sn_model_edit(context, *model, remove_meshes, NULL);
    if (status != SINEW_OK) {
        sinew_model_destroy(*model);
        *model = NULL;
    }
    return status;
}
