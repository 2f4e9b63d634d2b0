/* Making and sampling clips. */
#include "motion/clip.h"

#include <stdlib.h>
#include <string.h>

#include "base/maths.h"
#include "skeleton/skeleton.h"

/* Differences below this are rounding: radians, or a share of the skeleton's size. */
static const float noise = 2e-6f;

static sinew_quat as_quat(sinew_vec4 value) { return (sinew_quat){value.x, value.y, value.z, value.w}; }
static sinew_vec3 as_vec3(sinew_vec4 value) { return sn_vec3(value.x, value.y, value.z); }

sinew_vec4 sn_channel_of(const sinew_transform *transform, sn_channel channel) {
    sinew_quat q = transform->rotation;
    sinew_vec3 v = channel == SN_SCALE ? transform->scale : transform->translation;
    return channel == SN_ROTATION ? (sinew_vec4){q.x, q.y, q.z, q.w} : (sinew_vec4){v.x, v.y, v.z, 0};
}

void sn_set_channel(sinew_transform *transform, sn_channel channel, sinew_vec4 value) {
    if (channel == SN_ROTATION)
        transform->rotation = as_quat(value);
    else
        *(channel == SN_SCALE ? &transform->scale : &transform->translation) = as_vec3(value);
}

sinew_vec4 sn_blend_values(sn_channel channel, sinew_vec4 a, sinew_vec4 b, float t) {
    if (channel != SN_ROTATION)
        return (sinew_vec4){sn_mix(a.x, b.x, t), sn_mix(a.y, b.y, t), sn_mix(a.z, b.z, t), 0};
    sinew_quat q = sn_quat_slerp(as_quat(a), as_quat(b), t);
    return (sinew_vec4){q.x, q.y, q.z, q.w};
}

float sn_value_difference(sn_channel channel, sinew_vec4 a, sinew_vec4 b) {
    if (channel != SN_ROTATION)
        return sn_distance(as_vec3(a), as_vec3(b));
    sinew_quat between = sn_quat_mul(sn_quat_inverse(as_quat(a)), as_quat(b));
    return 2 * atan2f(sn_length(sn_vec3(between.x, between.y, between.z)), fabsf(between.w));
}

sinew_vec4 sn_sample_track(const sn_track *track, sn_channel channel, float time) {
    size_t low = 0, high = track->count - 1;
    if (!(time > track->times[low]))
        return track->values[low];
    if (time >= track->times[high])
        return track->values[high];
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(track->times[middle] <= time ? &low : &high) = middle;
    }
    float t = (time - track->times[low]) / (track->times[high] - track->times[low]);
    return t == 0 ? track->values[low] : sn_blend_values(channel, track->values[low], track->values[high], t);
}

sinew_transform sn_sample_bone(const sinew_clip *clip, int bone, float time) {
    sinew_transform transform = clip->rest[bone];
    for (sn_channel channel = 0; channel < SN_CHANNELS; channel++) {
        const sn_track *track = &clip->keys.tracks[SN_CHANNELS * bone + (int)channel];
        if (track->count > 0)
            sn_set_channel(&transform, channel, sn_sample_track(track, channel, time));
    }
    return transform;
}

void sinew_clip_sample(const sinew_clip *clip, float time, sinew_transform *pose) {
    for (int bone = 0; bone < clip->bone_count; bone++)
        pose[bone] = sn_sample_bone(clip, bone, time);
}

static int compare_floats(const void *first, const void *second) {
    float a = *(const float *)first, b = *(const float *)second;
    return (a > b) - (a < b);
}

void sn_sort_floats(float *values, size_t count) { qsort(values, count, sizeof *values, compare_floats); }

size_t sn_sort_times(float *times, size_t count) {
    sn_sort_floats(times, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || times[i] > times[kept - 1])
            times[kept++] = times[i];
    return kept;
}

sinew_status sn_finish_keys(sn_keys *keys, int bone_count, float start, float end) {
    size_t count = 0;
    const sn_track *previous = NULL;
    for (int i = 0; i < SN_CHANNELS * bone_count; i++) {
        const sn_track *track = &keys->tracks[i];
        if (track->count < 2 || (previous && previous->count == track->count &&
                                 memcmp(previous->times, track->times, track->count * sizeof(float)) == 0))
            continue;
        if (!SN_RESERVE(&keys->memory, keys->times, count + track->count))
            return sn_arena_status(&keys->memory);
        memcpy(keys->times + count, track->times, track->count * sizeof(float));
        count += track->count;
        previous = track;
    }
    if (!SN_PUSH(&keys->memory, keys->times, count, start) || !SN_PUSH(&keys->memory, keys->times, count, end))
        return sn_arena_status(&keys->memory);
    keys->time_count = sn_sort_times(keys->times, count);
    return SINEW_OK;
}

static sinew_status allocate_clip(sinew_context *context, int bone_count, const char *name, sinew_clip **clip) {
    sinew_clip *made = *clip = sn_arena_new_owner(context, sizeof *made);
    if (!made)
        return SINEW_ERROR_MEMORY;
    made->bone_count = bone_count;
    made->name = sn_arena_text(&made->memory, name ? name : "");
    made->rest = SN_NEW(&made->memory, sinew_transform, (size_t)bone_count);
    made->keys.memory = sn_arena_make(context);
    made->keys.tracks = SN_NEW(&made->keys.memory, sn_track, SN_CHANNELS * (size_t)bone_count);
    SN_TRY(sn_arena_status(&made->memory));
    return sn_arena_status(&made->keys.memory);
}

static sinew_status keep_if_whole(sinew_status status, sinew_clip **clip) {
    if (status != SINEW_OK) {
        sinew_clip_destroy(*clip);
        *clip = NULL;
    }
    return status;
}

sinew_status sn_clip_start(sinew_context *context, const sinew_skeleton *skeleton, const char *name,
                           sinew_clip **clip) {
    SN_TRY(keep_if_whole(allocate_clip(context, skeleton->count, name, clip), clip));
    sinew_rest_pose(skeleton, (*clip)->rest);
    sinew_vec3 low = skeleton->count ? skeleton->bones[0].head : sn_vec3(0, 0, 0), high = low;
    for (int i = 1; i < skeleton->count; i++) {
        low = sn_lower(low, skeleton->bones[i].head);
        high = sn_upper(high, skeleton->bones[i].head);
    }
    (*clip)->extent = sn_largest(sn_sub(high, low));
    return SINEW_OK;
}

/* None if the channel stays at rest, one if it holds still, and otherwise all. */
static size_t keys_needed(const sinew_clip *clip, int bone, sn_channel channel, const sinew_transform *poses,
                          size_t stride, size_t count) {
    float tolerance = channel == SN_TRANSLATION ? noise * clip->extent : channel == SN_SCALE ? 10 * noise : noise;
    sinew_vec4 first = sn_channel_of(poses, channel);
    for (size_t i = 1; i < count; i++)
        if (sn_value_difference(channel, first, sn_channel_of(&poses[i * stride], channel)) > tolerance)
            return count;
    return sn_value_difference(channel, first, sn_channel_of(&clip->rest[bone], channel)) > tolerance;
}

sinew_status sn_clip_set_bone(sinew_clip *clip, int bone, const float *times, const sinew_transform *poses,
                              size_t stride, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const sinew_transform *pose = &poses[i * stride];
        if (!sn_finite(pose->translation) || !sn_finite(pose->scale) ||
            !isfinite(sn_quat_dot(pose->rotation, pose->rotation)))
            return sn_fail(clip->memory.context, SINEW_ERROR_MALFORMED,
                           "clip \"%s\" has a key that is not a number, at %g s. Export the clip again.", clip->name,
                           (double)times[i]);
    }
    for (sn_channel channel = 0; channel < SN_CHANNELS; channel++) {
        size_t needed = keys_needed(clip, bone, channel, poses, stride, count);
        if (needed == 0)
            continue;
        sn_track track = {needed, SN_COPY(&clip->keys.memory, float, times, needed),
                          SN_NEW_UNCLEARED(&clip->keys.memory, sinew_vec4, needed)};
        SN_TRY(sn_arena_status(&clip->keys.memory));
        for (size_t i = 0; i < needed; i++) {
            sinew_transform key = poses[i * stride];
            if (channel == SN_ROTATION)
                key.rotation = sn_quat_unit(key.rotation);
            track.values[i] = sn_channel_of(&key, channel);
        }
        clip->keys.tracks[SN_CHANNELS * bone + (int)channel] = track;
    }
    return SINEW_OK;
}

sinew_status sinew_clip_create(sinew_context *context, const sinew_skeleton *skeleton, const char *name,
                               const float *times, const sinew_transform *poses, size_t key_count, sinew_clip **clip) {
    *clip = NULL;
    bool rising = key_count > 0 && times[0] >= 0 && isfinite(times[key_count - 1]);
    for (size_t i = 1; rising && i < key_count; i++)
        rising = times[i] > times[i - 1];
    if (!rising)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "a clip needs a key, and times that rise from 0 or later.");
    SN_TRY(sn_clip_start(context, skeleton, name, clip));
    sinew_status status = SINEW_OK;
    for (int bone = 0; bone < skeleton->count && status == SINEW_OK; bone++)
        status = sn_clip_set_bone(*clip, bone, times, poses + bone, (size_t)skeleton->count, key_count);
    if (status == SINEW_OK)
        status = sn_finish_keys(&(*clip)->keys, skeleton->count, times[0], times[key_count - 1]);
    return keep_if_whole(status, clip);
}

sinew_status sinew_clip_copy(sinew_context *context, const sinew_clip *source, sinew_clip **copy) {
    SN_TRY(keep_if_whole(allocate_clip(context, source->bone_count, source->name, copy), copy));
    sinew_clip *made = *copy;
    sn_arena *memory = &made->keys.memory;
    made->loops = source->loops;
    made->extent = source->extent;
    memcpy(made->rest, source->rest, (size_t)source->bone_count * sizeof *made->rest);
    made->keys.time_count = source->keys.time_count;
    made->keys.times = SN_COPY(memory, float, source->keys.times, source->keys.time_count);
    for (int i = 0; i < SN_CHANNELS * source->bone_count; i++) {
        const sn_track *track = &source->keys.tracks[i];
        if (track->count > 0)
            made->keys.tracks[i] = (sn_track){track->count, SN_COPY(memory, float, track->times, track->count),
                                              SN_COPY(memory, sinew_vec4, track->values, track->count)};
    }
    return keep_if_whole(sn_arena_status(memory), copy);
}

void sinew_clip_destroy(sinew_clip *clip) {
    if (!clip)
        return;
    sn_arena_free(&clip->keys.memory);
    sn_arena_free(&clip->memory);
}

sinew_status sinew_clip_set_name(sinew_context *context, sinew_clip *clip, const char *name) {
    const char *copy = sn_arena_text(&clip->memory, name ? name : "");
    if (sn_arena_status(&clip->memory) != SINEW_OK)
        return sn_out_of_memory(context);
    sn_arena_release(&clip->memory, clip->name);
    clip->name = copy;
    return SINEW_OK;
}

const char *sinew_clip_name(const sinew_clip *clip) { return clip->name; }
bool sinew_clip_loops(const sinew_clip *clip) { return clip->loops; }
void sinew_clip_set_loops(sinew_clip *clip, bool loops) { clip->loops = loops; }
float sinew_clip_duration(const sinew_clip *clip) { return clip->keys.times[clip->keys.time_count - 1]; }
int sinew_clip_bone_count(const sinew_clip *clip) { return clip->bone_count; }
size_t sinew_clip_time_count(const sinew_clip *clip) { return clip->keys.time_count; }
const float *sinew_clip_times(const sinew_clip *clip) { return clip->keys.times; }

size_t sinew_clip_key_count(const sinew_clip *clip) {
    size_t count = 0;
    for (int i = 0; i < SN_CHANNELS * clip->bone_count; i++)
        count += clip->keys.tracks[i].count;
    return count;
}
