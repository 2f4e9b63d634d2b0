#include "formats/gltf/takes.h"

#include <string.h>

#include "formats/clips/clips.h"

#define DENSE_GAP (1.0f / 29.f) /* so that 30 keys a second need none between them */
#define MOST_DENSE_TIMES 1e5f
#define NOISE 2e-6f

sinew_status sn_each_take(sinew_context *context, const sn_gltf *gltf, sn_take_fn *visit, void *data) {
    sinew_status status = SINEW_OK;
    for (int i = 0, count = sn_gltf_count(gltf, "animations"); i < count && status == SINEW_OK; i++) {
        sn_take take;
        status = sn_take_read(context, gltf, i, &take);
        if (status == SINEW_OK)
            status = visit(&take, data);
        if (status == SINEW_OK)
            status = sn_progress(context, (float)(i + 1) / (float)count);
        sn_take_free(&take);
    }
    return status;
}

bool sn_take_moves(const sn_take *take, int node) {
    const sn_track *tracks = take->keys.tracks + SN_CHANNELS * node;
    return tracks[SN_TRANSLATION].count || tracks[SN_ROTATION].count || tracks[SN_SCALE].count;
}

sinew_transform sn_take_local(const sn_take *take, int node, float time) {
    return sn_sample_bone(&(sinew_clip){.rest = take->rest, .keys = take->keys}, node, time);
}

sinew_matrix sn_take_frame(const sn_take *take, const sn_scene *scene, int node, float time) {
    sinew_matrix frame = SN_MATRIX_IDENTITY;
    for (; node >= 0; node = scene->nodes[node].parent) {
        sinew_matrix local = sn_matrix_from_transform(sn_take_local(take, node, time));
        frame = sn_matrix_mul(&local, &frame);
    }
    return frame;
}

sinew_status sn_take_node_times(sn_take *take, int node, float **times, size_t *count) {
    const sn_track *tracks = take->keys.tracks + SN_CHANNELS * node;
    *times = SN_NEW(&take->keys.memory, float, 1 + tracks[0].count + tracks[1].count + tracks[2].count);
    SN_TRY(sn_arena_status(&take->keys.memory));
    **times = take->keys.times[0];
    *count = 0;
    for (int channel = 0; channel < SN_CHANNELS; channel++)
        for (size_t i = 0; i < tracks[channel].count; i++)
            (*times)[(*count)++] = tracks[channel].times[i];
    *count = sn_sort_times(*times, sn_max_size(*count, 1));
    return SINEW_OK;
}

sinew_status sn_take_dense_times(sn_take *take, int parts, float **times, size_t *count) {
    const sn_keys *keys = &take->keys;
    float gap = sn_max(DENSE_GAP, sn_take_duration(take) / MOST_DENSE_TIMES);
    *times = NULL;
    *count = 0;
    for (size_t i = 0; i < keys->time_count; i++) {
        float span = i + 1 < keys->time_count ? keys->times[i + 1] - keys->times[i] : 0;
        for (int k = 0, steps = parts * sn_max_int((int)ceilf(span / gap), 1); k < steps; k++)
            SN_PUSH(&take->keys.memory, *times, *count, keys->times[i] + span * (float)k / (float)steps);
    }
    SN_TRY(sn_arena_status(&take->keys.memory));
    *count = sn_sort_times(*times, *count);
    return SINEW_OK;
}

static json_object *find_channel(const json_object *animation, int node, sn_channel channel) {
    const json_object *channels = sn_json_get(animation, "channels");
    for (int i = 0; i < sn_json_count(channels); i++) {
        const json_object *target = sn_json_get(sn_json_at(channels, i), "target");
        if (sn_json_index(target, "node") == node && sn_json_text_is(target, "path", sn_channel_path(channel)))
            return sn_json_at(channels, i);
    }
    return NULL;
}

static bool stays_at(sn_channel channel, const sinew_transform *keys, size_t count, const sinew_transform *place) {
    sinew_vec4 value = sn_channel_of(place, channel);
    float slack = NOISE * (channel == SN_TRANSLATION ? sn_length(place->translation) + 0.1f : 5);
    for (size_t i = 0; i < count; i++)
        if (sn_value_difference(channel, sn_channel_of(&keys[i], channel), value) > slack)
            return false;
    return true;
}

static bool follows_track(const sn_track *track, sn_channel channel, const float *times, const sinew_transform *keys,
                          size_t count) {
    for (size_t i = 0; i < count && track->count > 0; i++) {
        sinew_transform old = keys[i];
        sn_set_channel(&old, channel, sn_sample_track(track, channel, times[i]));
        if (!stays_at(channel, &keys[i], 1, &old))
            return false;
    }
    return track->count > 0;
}

static sinew_status add_values(sn_gltf *gltf, sn_channel channel, const sinew_transform *keys, size_t count,
                               int *accessor) {
    size_t width = channel == SN_ROTATION ? 4 : 3;
    float *values = SN_NEW_UNCLEARED(&gltf->memory, float, width *count);
    SN_TRY(sn_arena_status(&gltf->memory));
    sinew_quat last = keys[0].rotation;
    for (size_t i = 0; i < count; i++) {
        sinew_transform key = keys[i];
        sinew_quat q = sn_quat_unit(key.rotation);
        last = key.rotation = sn_quat_dot(q, last) < 0 ? (sinew_quat){-q.x, -q.y, -q.z, -q.w} : q;
        sinew_vec4 value = sn_channel_of(&key, channel);
        if (!isfinite(value.x + value.y + value.z + value.w))
            return sn_fail(gltf->memory.context, SINEW_ERROR_UNSUITABLE,
                           "a clip moves a node too far to measure. Remove the clip, or export it again.");
        memcpy(values + i * width, &value, width * sizeof(float));
    }
    return sn_gltf_adopt_accessor(gltf, values, count, (int)width, SN_GLTF_FLOAT, SN_GLTF_DATA, accessor);
}

sinew_status sn_take_set_keys(sn_take *take, sn_gltf *gltf, int node, const float *times, const sinew_transform *keys,
                              size_t count, sinew_transform rest) {
    json_object *animation = sn_gltf_item(gltf, "animations", take->animation);
    const float ends[2] = {times[0], times[count - 1]};
    int inputs[2] = {-1, -1}; /* every time, and the two ends, which are enough for a channel that holds still */
    for (sn_channel channel = 0; channel < SN_CHANNELS; channel++) {
        json_object *item = find_channel(animation, node, channel);
        if (item ? follows_track(&take->keys.tracks[SN_CHANNELS * node + (int)channel], channel, times, keys, count)
                 : stays_at(channel, keys, count, &rest))
            continue;
        bool still = count > 2 && stays_at(channel, keys, count, keys);
        int output;
        if (inputs[still] < 0)
            SN_TRY(sn_gltf_add_accessor(gltf, still ? ends : times, still ? 2 : count, 1, SN_GLTF_FLOAT, SN_GLTF_TIMES,
                                        &inputs[still]));
        SN_TRY(add_values(gltf, channel, keys, still ? 2 : count, &output));
        if (!item) {
            item = sn_json_push(sn_json_need_array(animation, "channels"), json_object_new_object());
            sn_json_set_int(sn_json_need_object(item, "target"), "node", node);
            sn_json_set_text(sn_json_need_object(item, "target"), "path", sn_channel_path(channel));
        }
        json_object *samplers = sn_json_need_array(animation, "samplers");
        sn_json_set_int(item, "sampler", sn_json_count(samplers));
        json_object *sampler = sn_json_push(samplers, json_object_new_object());
        sn_json_set_int(sampler, "input", inputs[still]);
        sn_json_set_int(sampler, "output", output);
    }
    return SINEW_OK;
}

sinew_status sn_take_map_keys(sn_take *take, sn_gltf *gltf, int node, sn_key_fn *map, const void *data,
                              sinew_transform rest) {
    float *times;
    size_t count;
    SN_TRY(sn_take_node_times(take, node, &times, &count));
    sinew_transform *keys = SN_NEW_UNCLEARED(&take->keys.memory, sinew_transform, count);
    SN_TRY(sn_arena_status(&take->keys.memory));
    for (size_t i = 0; i < count; i++) {
        keys[i] = sn_take_local(take, node, times[i]);
        keys[i] = map ? map(data, node, keys[i]) : keys[i];
    }
    return sn_take_set_keys(take, gltf, node, times, keys, count, rest);
}
