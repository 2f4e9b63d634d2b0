/* Clips: poses of one skeleton over time. Times are seconds. */
#ifndef SINEW_CLIP_H
#define SINEW_CLIP_H

#include "skeleton.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Keys for some of a skeleton's bones, blended linearly. A bone without keys is at rest. It copies what it needs of
   the skeleton. */
typedef struct sinew_clip sinew_clip;

typedef struct sinew_clip_reduce_options {
    size_t size;
    float angle;    /* 0.0005 radians: the most that a bone's rotation, or its scale, may be off at any old key */
    float distance; /* 0.0001: the same for its translation, as a share of the rest pose's longest side */
} sinew_clip_reduce_options;

/* From `key_count` poses, one after another, at rising times from 0 or later. */
SINEW_API sinew_status sinew_clip_create(sinew_context *context, const sinew_skeleton *skeleton, const char *name,
                                         const float *times, const sinew_transform *poses, size_t key_count,
                                         sinew_clip **clip);
SINEW_API sinew_status sinew_clip_copy(sinew_context *context, const sinew_clip *source, sinew_clip **copy);
SINEW_API void sinew_clip_destroy(sinew_clip *clip);

SINEW_API const char *sinew_clip_name(const sinew_clip *clip);
SINEW_API sinew_status sinew_clip_set_name(sinew_context *context, sinew_clip *clip, const char *name);

/* Whether it is meant to repeat. */
SINEW_API bool sinew_clip_loops(const sinew_clip *clip);
SINEW_API void sinew_clip_set_loops(sinew_clip *clip, bool loops);

/* The time of the last key. */
SINEW_API float sinew_clip_duration(const sinew_clip *clip);
SINEW_API int sinew_clip_bone_count(const sinew_clip *clip);

/* Every time at which some bone has a key, rising. There is at least one. */
SINEW_API size_t sinew_clip_time_count(const sinew_clip *clip);
SINEW_API const float *sinew_clip_times(const sinew_clip *clip);

/* The number of keys in all its tracks. */
SINEW_API size_t sinew_clip_key_count(const sinew_clip *clip);

/* Writes a whole pose. Before the first key and after the last, the pose holds, even in a loop. */
SINEW_API void sinew_clip_sample(const sinew_clip *clip, float time, sinew_transform *pose);

/* Keeps the part between two times, and moves it to start at 0. An `end` past the clip's is the clip's. */
SINEW_API sinew_status sinew_clip_trim(sinew_context *context, sinew_clip *clip, float start, float end);

/* Gives every moving bone `rate` keys a second, and one at the end. */
SINEW_API sinew_status sinew_clip_resample(sinew_context *context, sinew_clip *clip, float rate);

SINEW_DEFAULTS(sinew_clip_reduce_options, sinew_clip_reduce_defaults);

/* Drops the keys that blending can stand in for. The duration stays. */
SINEW_API sinew_status sinew_clip_reduce(sinew_context *context, sinew_clip *clip,
                                         const sinew_clip_reduce_options *options);

#ifdef __cplusplus
}
#endif
#endif
