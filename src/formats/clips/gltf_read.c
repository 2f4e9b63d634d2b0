/* A glTF animation as a clip over the model's skeleton. */
#include <string.h>

#include "formats/clips/clips.h"

static const float step_time = 2e-4f; /* seconds in which a stepped key takes over */
static const float curve_rate = 60;   /* linear keys a second that stand in for a cubic curve */
enum { MOST_CURVE_STEPS = 64 };

size_t sinew_model_clip_count(const sinew_model *model) { return (size_t)sn_gltf_count(&model->gltf, "animations"); }

const char *sinew_model_clip_name(const sinew_model *model, size_t index) {
    assert(index < sinew_model_clip_count(model));
    return sn_json_text(sn_gltf_item(&model->gltf, "animations", (int)index), "name", "");
}

typedef struct reading {
    const sinew_model *model;
    sinew_clip *clip;
    const json_object **samplers; /* SN_CHANNELS for each bone */
    size_t keys_left;
    float start, end;
} reading;

static sinew_status refuse(const reading *job, const char *fault) {
    return sn_fail(job->clip->memory.context, SINEW_ERROR_MALFORMED, "clip \"%s\" has %s. Export the clip again.",
                   job->clip->name, fault);
}

static sinew_status spend_keys(reading *job, size_t count) {
    if (count > job->keys_left)
        return sn_fail(job->clip->memory.context, SINEW_ERROR_LIMIT,
                       "clip \"%s\" has more keys than the limit of %zu. Split it.", job->clip->name, SN_MAX_BONE_KEYS);
    job->keys_left -= count;
    return SINEW_OK;
}

static sinew_vec4 weighted_sum(const sinew_vec4 values[4], const float weights[4]) {
    sinew_vec4 sum = {0};
    for (int i = 0; i < 4; i++)
        sum = (sinew_vec4){sum.x + weights[i] * values[i].x, sum.y + weights[i] * values[i].y,
                           sum.z + weights[i] * values[i].z, sum.w + weights[i] * values[i].w};
    return sum;
}

/* `values` has a key's value and its out-tangent, then the next key's in-tangent and its value. */
static sinew_vec4 hermite(const sinew_vec4 values[4], float gap, float t) {
    float ease = t * t * (3 - 2 * t);
    return weighted_sum(values, (float[]){1 - ease, gap * t * sn_square(1 - t), gap * t * t * (t - 1), ease});
}

static int curve_steps(float gap) { return (int)sn_clamp(roundf(gap * curve_rate), 2, MOST_CURVE_STEPS); }

/* Of two keys at one time, the later one counts. */
static void push_key(sn_track *track, sn_channel channel, float time, sinew_vec4 value) {
    time = sn_max(time, 0);
    if (track->count > 0 && !(time > track->times[track->count - 1]))
        track->count--;
    if (channel == SN_ROTATION) {
        sinew_quat unit = sn_quat_unit((sinew_quat){value.x, value.y, value.z, value.w});
        value = (sinew_vec4){unit.x, unit.y, unit.z, unit.w};
    }
    track->times[track->count] = time;
    track->values[track->count++] = value;
}

static sinew_status read_track(reading *job, sn_arena *scratch, const json_object *sampler, sn_channel channel,
                               sn_track *track) {
    const sn_gltf *gltf = &job->model->gltf;
    bool cubic = sn_json_text_is(sampler, "interpolation", "CUBICSPLINE");
    bool stepped = sn_json_text_is(sampler, "interpolation", "STEP");
    int input = sn_json_index(sampler, "input"), output = sn_json_index(sampler, "output");
    size_t count = sn_gltf_accessor_count(gltf, input), stride = cubic ? 3 : 1, room = 2 * count;
    if (sn_gltf_accessor_count(gltf, output) < stride * count ||
        sn_gltf_accessor_width(gltf, output) != (channel == SN_ROTATION ? 4 : 3))
        return refuse(job, "a track whose values do not match its key times");
    const float *times = sn_gltf_floats(scratch, gltf, input, 1);
    const sinew_vec4 *values = (const sinew_vec4 *)sn_gltf_floats(scratch, gltf, output, 4);
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(times[i]) || (i > 0 && times[i] < times[i - 1]))
            return refuse(job, "key times that do not rise");
        room += cubic && i > 0 ? (size_t)curve_steps(times[i] - times[i - 1]) : 0;
    }
    SN_TRY(spend_keys(job, room / 2));
    *track = (sn_track){0, SN_NEW_UNCLEARED(scratch, float, room), SN_NEW_UNCLEARED(scratch, sinew_vec4, room)};
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < count; i++) {
        const sinew_vec4 *value = &values[stride * i + cubic];
        float gap = i + 1 < count ? times[i + 1] - times[i] : 0;
        if (!isfinite(value->x + value->y + value->z + value->w))
            return refuse(job, "a key that is not a number");
        push_key(track, channel, times[i], *value);
        if (stepped && gap > 2 * step_time && sn_value_difference(channel, value[0], value[1]) > 0)
            push_key(track, channel, sn_min(times[i + 1] - step_time, nextafterf(times[i + 1], 0)), *value);
        for (int step = 1, steps = curve_steps(gap); cubic && gap > 0 && step < steps; step++) {
            float t = (float)step / (float)steps;
            push_key(track, channel, times[i] + gap * t, hermite(value, gap, t));
        }
    }
    return SINEW_OK;
}

/* Also for a node without tracks, since it may stand otherwise than it was bound. */
static sinew_status read_bone(reading *job, sn_arena *scratch, int bone) {
    const sn_scene *scene = &job->model->scene;
    sn_track tracks[SN_CHANNELS] = {0};
    size_t count = 0;
    for (sn_channel channel = 0; channel < SN_CHANNELS; channel++) {
        const json_object *sampler = job->samplers[SN_CHANNELS * bone + (int)channel];
        if (sampler)
            SN_TRY(read_track(job, scratch, sampler, channel, &tracks[channel]));
        count += tracks[channel].count;
    }
    float *times = SN_NEW(scratch, float, count + 1);
    sinew_transform *poses = SN_NEW_UNCLEARED(scratch, sinew_transform, count + 1);
    SN_TRY(sn_arena_status(scratch));
    times[0] = job->start;
    for (size_t channel = 0, at = 0; channel < SN_CHANNELS; at += tracks[channel++].count)
        if (tracks[channel].count > 0)
            memcpy(times + at, tracks[channel].times, tracks[channel].count * sizeof *times);
    count = sn_sort_times(times, sn_max_size(count, 1));
    int node = scene->node_of_bone[bone];
    sn_node_stretch own = sn_stretch_of(scene, node), above = sn_stretch_of(scene, scene->nodes[node].parent);
    sinew_transform local = sn_gltf_node_transform(sn_gltf_item(&job->model->gltf, "nodes", node));
    for (size_t i = 0; i < count; i++) {
        for (sn_channel channel = 0; channel < SN_CHANNELS; channel++)
            if (tracks[channel].count > 0)
                sn_set_channel(&local, channel, sn_sample_track(&tracks[channel], channel, times[i]));
        poses[i] = sn_transform_between(&above.into_bone, local, &own.into_node);
    }
    return sn_clip_set_bone(job->clip, bone, times, poses, 1, count);
}

/* Every track counts toward the length, also one that moves no bone. */
static sinew_status find_samplers(reading *job, sn_arena *scratch, const json_object *animation) {
    const sn_gltf *gltf = &job->model->gltf;
    const json_object *channels = sn_json_get(animation, "channels");
    job->start = INFINITY;
    for (int i = 0; i < sn_json_count(channels); i++) {
        const json_object *item = sn_json_at(channels, i), *target = sn_json_get(item, "target");
        const json_object *sampler = sn_json_at(sn_json_get(animation, "samplers"), sn_json_index(item, "sampler"));
        int input = sn_json_index(sampler, "input"), node = sn_json_index(target, "node");
        size_t count = sn_gltf_accessor_count(gltf, input);
        if (count == 0)
            continue;
        SN_TRY(spend_keys(job, count / 4));
        float *times = sn_gltf_floats(scratch, gltf, input, 1);
        SN_TRY(sn_arena_status(scratch));
        if (!isfinite(times[0]) || !isfinite(times[count - 1]))
            return refuse(job, "key times that do not rise");
        job->start = sn_min(job->start, sn_max(times[0], 0));
        job->end = sn_max(job->end, times[count - 1]);
        sn_arena_release(scratch, times);
        int bone = node < 0 ? -1 : job->model->scene.nodes[node].bone;
        for (sn_channel channel = 0; bone >= 0 && channel < SN_CHANNELS; channel++)
            if (sn_json_text_is(target, "path", sn_channel_path(channel)))
                job->samplers[SN_CHANNELS * bone + (int)channel] = sampler;
    }
    job->start = sn_min(job->start, job->end);
    return SINEW_OK;
}

static sinew_status read_clip(reading *job, sn_arena *scratch, const json_object *animation) {
    job->samplers = SN_NEW(scratch, const json_object *, SN_CHANNELS *(size_t)job->clip->bone_count);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(find_samplers(job, scratch, animation));
    for (int bone = 0; bone < job->clip->bone_count; bone++) {
        sn_arena tracks = sn_arena_make(scratch->context);
        sinew_status status = read_bone(job, &tracks, bone);
        sn_arena_free(&tracks);
        SN_TRY(status);
        SN_TRY(sn_progress(scratch->context, (float)bone / (float)job->clip->bone_count));
    }
    json_object *loop = sn_json_get(sn_json_get(animation, "extras"), "loop");
    job->clip->loops = json_object_is_type(loop, json_type_boolean) && json_object_get_boolean(loop);
    return sn_finish_keys(&job->clip->keys, job->clip->bone_count, job->start, job->end);
}

sinew_status sinew_model_read_clip(sinew_context *context, const sinew_model *model, size_t index, sinew_clip **clip) {
    *clip = NULL;
    if (index >= sinew_model_clip_count(model))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "clip %zu was asked for, and the model has %zu.", index,
                       sinew_model_clip_count(model));
    if (!model->scene.skeleton)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "its clips move no bones. Choose a file with a skeleton.");
    SN_TRY(sn_begin_stage(context, "Reading clips"));
    reading job = {.model = model, .keys_left = SN_MAX_BONE_KEYS};
    SN_TRY(sn_clip_start(context, model->scene.skeleton, sinew_model_clip_name(model, index), &job.clip));
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = read_clip(&job, &scratch, sn_gltf_item(&model->gltf, "animations", (int)index));
    sn_arena_free(&scratch);
    if (status == SINEW_OK)
        *clip = job.clip;
    else
        sinew_clip_destroy(job.clip);
    return status;
}
