/* Trimming, resampling, and dropping keys: Douglas and Peucker, "Algorithms for the reduction of the number of points
   required to represent a digitized line or its caricature", 1973. */
#include "base/maths.h"
#include "motion/clip.h"

typedef struct edit {
    float start, end; /* of the result, in the old clip's time */
    float shift;      /* taken from every time */
    float rate;
    float tolerances[SN_CHANNELS];
    /* Writes the old times at which a moving track gets keys, rising, and returns their number. */
    size_t (*choose)(const struct edit *job, const sn_track *track, sn_channel channel, float *times);
    size_t most_added; /* keys beyond the track's own */
} edit;

static sinew_status edit_track(const edit *job, const sn_track *old, sn_channel channel, sn_arena *memory,
                               sn_track *track) {
    float *chosen = SN_NEW_UNCLEARED(memory, float, old->count + job->most_added);
    SN_TRY(sn_arena_status(memory));
    chosen[0] = job->start;
    size_t count = old->count > 1 ? job->choose(job, old, channel, chosen) : 1;
    track->times = SN_NEW_UNCLEARED(memory, float, count);
    track->values = SN_NEW_UNCLEARED(memory, sinew_vec4, count);
    SN_TRY(sn_arena_status(memory));
    for (size_t i = 0; i < count; i++) {
        if (track->count > 0 && !(chosen[i] - job->shift > track->times[track->count - 1]))
            continue;
        track->times[track->count] = chosen[i] - job->shift;
        track->values[track->count++] = sn_sample_track(old, channel, chosen[i]);
    }
    sn_arena_release(memory, chosen);
    return SINEW_OK;
}

static sinew_status apply(sinew_context *context, sinew_clip *clip, const edit *job) {
    sn_keys keys = {.memory = sn_arena_make(context)};
    int count = SN_CHANNELS * clip->bone_count;
    keys.tracks = SN_NEW(&keys.memory, sn_track, (size_t)count);
    sinew_status status = sn_arena_status(&keys.memory);
    for (int i = 0; i < count && status == SINEW_OK; i++) {
        if (clip->keys.tracks[i].count > 0)
            status =
                edit_track(job, &clip->keys.tracks[i], (sn_channel)(i % SN_CHANNELS), &keys.memory, &keys.tracks[i]);
        if (status == SINEW_OK && sn_cancelled(context))
            status = sn_progress(context, 1);
    }
    if (status == SINEW_OK)
        status = sn_finish_keys(&keys, clip->bone_count, job->start - job->shift, job->end - job->shift);
    sn_arena_free(status == SINEW_OK ? &clip->keys.memory : &keys.memory);
    if (status == SINEW_OK)
        clip->keys = keys;
    return status;
}

static size_t choose_inside(const edit *job, const sn_track *track, sn_channel channel, float *times) {
    (void)channel;
    size_t count = 0;
    times[count++] = job->start;
    for (size_t i = 0; i < track->count; i++)
        if (track->times[i] > job->start && track->times[i] < job->end)
            times[count++] = track->times[i];
    times[count++] = job->end;
    return count;
}

sinew_status sinew_clip_trim(sinew_context *context, sinew_clip *clip, float start, float end) {
    float duration = sinew_clip_duration(clip);
    if (!(start >= 0 && start <= duration && end >= start))
        return sn_fail(context, SINEW_ERROR_ARGUMENT,
                       "clip \"%s\" lasts %g s, and cannot be trimmed from %g to %g s. Choose times inside it.",
                       clip->name, (double)duration, (double)start, (double)end);
    edit job = {.start = start, .end = sn_min(end, duration), .shift = start, .choose = choose_inside, .most_added = 2};
    return apply(context, clip, &job);
}

static size_t choose_evenly(const edit *job, const sn_track *track, sn_channel channel, float *times) {
    (void)track, (void)channel;
    const float least_last_step = 0.05f; /* of a frame */
    size_t count = 0;
    for (; count + 1 < job->most_added && (float)count + least_last_step < job->end * job->rate; count++)
        times[count] = (float)count / job->rate;
    times[count++] = job->end;
    return count;
}

sinew_status sinew_clip_resample(sinew_context *context, sinew_clip *clip, float rate) {
    float frames = sinew_clip_duration(clip) * rate;
    if (!(rate > 0) || !(frames * (float)sn_max_int(clip->bone_count, 1) < (float)SN_MAX_BONE_KEYS))
        return sn_fail(context, SINEW_ERROR_ARGUMENT,
                       "clip \"%s\" cannot have %g keys a second. Choose a rate like 30.", clip->name, (double)rate);
    edit job = {.end = sinew_clip_duration(clip), .rate = rate, .choose = choose_evenly};
    job.most_added = (size_t)frames + 3;
    return apply(context, clip, &job);
}

/* The key between two others that blending misses most, or `from` if none is missed by more than the tolerance. */
static size_t worst_key(const sn_track *track, sn_channel channel, size_t from, size_t to, float tolerance) {
    size_t worst = from;
    for (size_t i = from + 1; i < to; i++) {
        float t = (track->times[i] - track->times[from]) / (track->times[to] - track->times[from]);
        sinew_vec4 blended = sn_blend_values(channel, track->values[from], track->values[to], t);
        float error = sn_value_difference(channel, blended, track->values[i]);
        if (error > tolerance) {
            worst = i;
            tolerance = error;
        }
    }
    return worst;
}

/* Appends the times of the keys that are needed after `from`, up to `to`. */
static size_t keep_between(const sn_track *track, sn_channel channel, size_t from, size_t to, float tolerance,
                           float *times, size_t count) {
    for (size_t split; (split = worst_key(track, channel, from, to, tolerance)) != from; from = split)
        count = keep_between(track, channel, from, split, tolerance, times, count);
    times[count] = track->times[to];
    return count + 1;
}

static size_t choose_needed(const edit *job, const sn_track *track, sn_channel channel, float *times) {
    enum { LONGEST_SPAN = 256 }; /* bounds the time and the depth of the search */
    float tolerance = job->tolerances[channel];
    size_t last = track->count - 1, count = 1;
    bool still = true;
    for (size_t i = 1; still && i <= last; i++)
        still = sn_value_difference(channel, track->values[0], track->values[i]) <= tolerance;
    times[0] = track->times[0];
    for (size_t from = 0; !still && from < last; from += LONGEST_SPAN)
        count = keep_between(track, channel, from, sn_min_size(from + LONGEST_SPAN, last), tolerance, times, count);
    return count;
}

void sinew_clip_reduce_defaults_into(sinew_clip_reduce_options *made, size_t size) {
    sinew_clip_reduce_options defaults = {.size = sizeof defaults, .angle = 0.0005f, .distance = 0.0001f};
    sn_hand_out(made, size, &defaults);
}

sinew_status sinew_clip_reduce(sinew_context *context, sinew_clip *clip, const sinew_clip_reduce_options *options) {
    sinew_clip_reduce_options chosen = sinew_clip_reduce_defaults();
    sn_overlay_options(&chosen, options);
    if (!(chosen.angle >= 0 && chosen.distance >= 0))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "the error that keys may be dropped within must be 0 or more.");
    edit job = {.start = clip->keys.times[0],
                .end = sinew_clip_duration(clip),
                .tolerances = {chosen.distance * clip->extent, chosen.angle, chosen.angle},
                .choose = choose_needed};
    return apply(context, clip, &job);
}
