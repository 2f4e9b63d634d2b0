/* A glTF animation's samplers as linear tracks. */
#include <string.h>

#include "formats/clips/clips.h"
#include "formats/gltf/takes.h"

/* Seconds in which a stepped key takes over. Blender 4 merges keys that are within a hundredth of a frame. */
static const float step_time = 5e-4f;
static const float curve_error = 4e-4f; /* of the linear keys that stand in for a cubic curve, relative to its values */
enum { MOST_CURVE_STEPS = 32 };

typedef struct reading {
    const sn_gltf *gltf;
    sn_take *take;
    const char *name;
    size_t keys_left;
    float start, end;
} reading;

/* One sampler's keys. The weights of several morph targets lie side by side. */
typedef struct sampler_keys {
    bool cubic, stepped;
    size_t count;
    const float *times, *values;
    size_t width, stride; /* in floats */
} sampler_keys;

static sinew_status refuse(const reading *job, const char *fault) {
    return sn_fail(job->take->keys.memory.context, SINEW_ERROR_MALFORMED, "clip \"%s\" has %s. Export the clip again.",
                   job->name, fault);
}

static sinew_status spend_keys(reading *job, size_t count) {
    if (count > job->keys_left)
        return sn_fail(job->take->keys.memory.context, SINEW_ERROR_LIMIT,
                       "clip \"%s\" has more keys than the limit of %zu. Split it.", job->name, SN_MAX_BONE_KEYS);
    job->keys_left -= count;
    return SINEW_OK;
}

static sinew_vec4 value_at(const sampler_keys *keys, size_t index) {
    float parts[4] = {0};
    memcpy(parts, keys->values + index * keys->stride, keys->width * sizeof(float));
    return (sinew_vec4){parts[0], parts[1], parts[2], parts[3]};
}

/* From `first` on lie a key's value and its out-tangent, then the next key's in-tangent and its value. */
static sinew_vec4 weighted_sum(const sampler_keys *keys, size_t first, const float weights[4]) {
    sinew_vec4 sum = {0};
    for (size_t i = 0; i < 4; i++) {
        sinew_vec4 value = value_at(keys, first + i);
        sum = (sinew_vec4){sum.x + weights[i] * value.x, sum.y + weights[i] * value.y, sum.z + weights[i] * value.z,
                           sum.w + weights[i] * value.w};
    }
    return sum;
}

static sinew_vec4 hermite(const sampler_keys *keys, size_t first, float gap, float t) {
    float ease = t * t * (3 - 2 * t);
    return weighted_sum(keys, first, (float[]){1 - ease, gap * t * sn_square(1 - t), gap * t * t * (t - 1), ease});
}

static float size_of(sinew_vec4 v) { return sqrtf(v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w); }

/* A chord strays by an eighth of the curve's second derivative, which is greatest at one of its ends. */
static int curve_steps(const sampler_keys *keys, size_t key) {
    size_t first = 3 * key + 1;
    float gap = keys->times[key + 1] - keys->times[key];
    float bend = sn_max(size_of(weighted_sum(keys, first, (float[]){-6, -4 * gap, -2 * gap, 6})),
                        size_of(weighted_sum(keys, first, (float[]){6, 2 * gap, 4 * gap, -6})));
    float size = sn_max(size_of(value_at(keys, first)), size_of(value_at(keys, first + 3)));
    return (int)sn_clamp(ceilf(sqrtf(bend / (8 * curve_error * size))), 1, MOST_CURVE_STEPS);
}

/* Of two keys at one time, the later one counts. False if the value is not a number. */
static bool push_key(sn_track *track, sn_channel channel, float time, sinew_vec4 value) {
    time = sn_max(time, 0);
    if (track->count > 0 && !(time > track->times[track->count - 1]))
        track->count--;
    bool finite = isfinite(value.x + value.y + value.z + value.w);
    if (channel == SN_ROTATION) {
        sinew_quat unit = sn_quat_unit((sinew_quat){value.x, value.y, value.z, value.w});
        value = (sinew_vec4){unit.x, unit.y, unit.z, unit.w};
    }
    track->times[track->count] = time;
    track->values[track->count++] = value;
    return finite;
}

static sinew_status read_track(reading *job, const sampler_keys *keys, sn_channel channel, sn_track *track) {
    sn_arena *arena = &job->take->keys.memory;
    const float *times = keys->times;
    size_t room = keys->stepped ? 2 * keys->count : keys->count;
    for (size_t i = 1; keys->cubic && i < keys->count; i++)
        room += (size_t)curve_steps(keys, i - 1);
    SN_TRY(spend_keys(job, room));
    *track = (sn_track){0, SN_NEW_UNCLEARED(arena, float, room), SN_NEW_UNCLEARED(arena, sinew_vec4, room)};
    SN_TRY(sn_arena_status(arena));
    for (size_t i = 0; i < keys->count; i++) {
        size_t at = keys->cubic ? 3 * i + 1 : i;
        float gap = i + 1 < keys->count ? times[i + 1] - times[i] : 0;
        sinew_vec4 value = value_at(keys, at);
        bool finite = push_key(track, channel, times[i], value);
        if (keys->stepped && gap > 2 * step_time && sn_value_difference(channel, value, value_at(keys, at + 1)) > 0)
            push_key(track, channel, sn_min(times[i + 1] - step_time, nextafterf(times[i + 1], 0)), value);
        for (int step = 1, steps = keys->cubic && gap > 0 ? curve_steps(keys, i) : 1; step < steps; step++) {
            float t = (float)step / (float)steps;
            finite &= push_key(track, channel, times[i] + gap * t, hermite(keys, at, gap, t));
        }
        if (!finite)
            return refuse(job, "a key that is not a number");
    }
    return SINEW_OK;
}

/* Every channel counts toward the length, also one that moves no node. */
static sinew_status read_times(reading *job, int accessor, sampler_keys *keys) {
    SN_TRY(spend_keys(job, keys->count / 4));
    const float *times = keys->times = sn_gltf_floats(&job->take->keys.memory, job->gltf, accessor, 1);
    SN_TRY(sn_arena_status(&job->take->keys.memory));
    for (size_t i = 0; i < keys->count; i++)
        if (!isfinite(times[i]) || (i > 0 && times[i] < times[i - 1]))
            return refuse(job, "key times that do not rise");
    job->start = sn_min(job->start, sn_max(times[0], 0));
    job->end = sn_max(job->end, times[keys->count - 1]);
    return SINEW_OK;
}

static sinew_status read_channel(reading *job, const json_object *sampler, const json_object *target) {
    sn_arena *arena = &job->take->keys.memory;
    int node = sn_json_index(target, "node"), input = sn_json_index(sampler, "input");
    int output = sn_json_index(sampler, "output");
    sn_channel channel = 0;
    while (channel < SN_CHANNELS && !sn_json_text_is(target, "path", sn_channel_path(channel)))
        channel++;
    size_t morphs = sn_json_text_is(target, "path", "weights") ? (size_t)sn_gltf_morph_count(job->gltf, node) : 0;
    size_t width = morphs ? 1 : channel == SN_ROTATION ? 4 : 3, track_count = sn_max_size(morphs, 1);
    sampler_keys keys = {.cubic = sn_json_text_is(sampler, "interpolation", "CUBICSPLINE"),
                         .stepped = sn_json_text_is(sampler, "interpolation", "STEP"),
                         .count = sn_gltf_accessor_count(job->gltf, input),
                         .width = width,
                         .stride = width * track_count};
    if (keys.count > 0)
        SN_TRY(read_times(job, input, &keys));
    if (keys.count == 0 || node < 0 || (channel == SN_CHANNELS && morphs == 0))
        return SINEW_OK;
    if (sn_gltf_accessor_count(job->gltf, output) / track_count < (keys.cubic ? 3 : 1) * keys.count ||
        (size_t)sn_gltf_accessor_width(job->gltf, output) != width)
        return refuse(job, "a track whose values do not match its key times");
    const float *values = sn_gltf_floats(arena, job->gltf, output, (int)width);
    sn_track *tracks = morphs ? job->take->morphs[node] = SN_NEW(arena, sn_track, morphs)
                              : &job->take->keys.tracks[SN_CHANNELS * node + (int)channel];
    SN_TRY(sn_arena_status(arena));
    for (size_t i = 0; i < track_count; i++) {
        keys.values = values + i;
        SN_TRY(read_track(job, &keys, morphs ? SN_SCALE : channel, &tracks[i]));
    }
    sn_arena_release(arena, values);
    sn_arena_release(arena, keys.times);
    return SINEW_OK;
}

sinew_status sn_take_read(sinew_context *context, const sn_gltf *gltf, int animation, sn_take *take) {
    *take = (sn_take){
        .keys.memory = sn_arena_make(context), .animation = animation, .node_count = sn_gltf_count(gltf, "nodes")};
    sn_arena *arena = &take->keys.memory;
    take->keys.tracks = SN_NEW(arena, sn_track, SN_CHANNELS * (size_t)take->node_count);
    take->rest = SN_NEW(arena, sinew_transform, (size_t)take->node_count);
    take->morphs = SN_NEW(arena, sn_track *, (size_t)take->node_count);
    SN_TRY(sn_arena_status(arena));
    for (int i = 0; i < take->node_count; i++)
        take->rest[i] = sn_gltf_node_transform(sn_gltf_item(gltf, "nodes", i));
    const json_object *item = sn_gltf_item(gltf, "animations", animation), *channels = sn_json_get(item, "channels");
    reading job = {gltf, take, sn_json_text(item, "name", ""), SN_MAX_BONE_KEYS, INFINITY, 0};
    for (int i = 0; i < sn_json_count(channels); i++) {
        const json_object *channel = sn_json_at(channels, i);
        const json_object *sampler = sn_json_at(sn_json_get(item, "samplers"), sn_json_index(channel, "sampler"));
        SN_TRY(read_channel(&job, sampler, sn_json_get(channel, "target")));
    }
    return sn_finish_keys(&take->keys, take->node_count, sn_min(job.start, job.end), job.end);
}
