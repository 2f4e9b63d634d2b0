/* The inside of sinew_clip. */
#ifndef SN_MOTION_CLIP_H
#define SN_MOTION_CLIP_H

#include "base/arena.h"
#include "sinew/clip.h"

typedef enum sn_channel { SN_TRANSLATION, SN_ROTATION, SN_SCALE, SN_CHANNELS } sn_channel;

/* The most that frames times bones may come to, wherever whole poses are laid out. */
#define SN_MAX_BONE_KEYS ((size_t)1 << 25)

/* No keys: at rest. One key: it holds still. */
typedef struct sn_track {
    size_t count;
    float *times;
    sinew_vec4 *values;
} sn_track;

/* What an edit replaces as a whole. */
typedef struct sn_keys {
    sn_arena memory;
    sn_track *tracks; /* SN_CHANNELS for each bone */
    float *times;     /* those of every track, and the clip's start and end */
    size_t time_count;
} sn_keys;

struct sinew_clip {
    sn_arena memory;
    const char *name;
    bool loops;
    int bone_count;
    sinew_transform *rest;
    float extent; /* the rest pose's longest side */
    sn_keys keys;
};

sinew_vec4 sn_channel_of(const sinew_transform *transform, sn_channel channel);
void sn_set_channel(sinew_transform *transform, sn_channel channel, sinew_vec4 value);
sinew_vec4 sn_blend_values(sn_channel channel, sinew_vec4 a, sinew_vec4 b, float t);

/* An angle for rotations, and a distance for the others. */
float sn_value_difference(sn_channel channel, sinew_vec4 a, sinew_vec4 b);

/* The track has at least one key. */
sinew_vec4 sn_sample_track(const sn_track *track, sn_channel channel, float time);
sinew_transform sn_sample_bone(const sinew_clip *clip, int bone, float time);

void sn_sort_floats(float *values, size_t count);

/* Sorts times and drops repeats. Returns how many are left. */
size_t sn_sort_times(float *times, size_t count);

/* Making a clip bone by bone: start, set some bones, finish. After a failure, destroy it. */
sinew_status sn_clip_start(sinew_context *context, const sinew_skeleton *skeleton, const char *name, sinew_clip **clip);
/* The bone's transform at times[i] is poses[i * stride]. Times rise. */
sinew_status sn_clip_set_bone(sinew_clip *clip, int bone, const float *times, const sinew_transform *poses,
                              size_t stride, size_t count);
/* Gathers the tracks' times. */
sinew_status sn_finish_keys(sn_keys *keys, int bone_count, float start, float end);

#endif
