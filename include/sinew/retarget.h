/* Moves clips from one skeleton to another, and makes clips from a skeleton's own proportions. */
#ifndef SINEW_RETARGET_H
#define SINEW_RETARGET_H

#include "anatomy.h"
#include "clip.h"
#include "twist.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Overrules what was recognised. */
typedef struct sinew_bone_pair {
    const char *target; /* a bone's name, or Mixamo's name for its role */
    const char *source; /* NULL: the target bone stays at rest */
} sinew_bone_pair;

typedef struct sinew_retarget_options {
    size_t size;
    bool in_place;   /* false. Takes the travel out, and leaves the sway. */
    bool plant_feet; /* true */
    sinew_far_end far_end;
    const sinew_bone_pair *pairs;
    size_t pair_count;
} sinew_retarget_options;

/* The match between two skeletons, for any number of clips. It copies what it needs. */
typedef struct sinew_retargeter sinew_retargeter;

SINEW_API sinew_retarget_options sinew_retarget_defaults(void);

/* People match people and animals match animals, by role; other bones match by name. If nothing fits, it fails with
   SINEW_ERROR_UNSUITABLE and lists the unmatched bones. */
SINEW_API sinew_status sinew_retargeter_create(sinew_context *context, const sinew_skeleton *source,
                                               const sinew_skeleton *target, const sinew_retarget_options *options,
                                               sinew_retargeter **retargeter);
SINEW_API void sinew_retargeter_destroy(sinew_retargeter *retargeter);

/* The source bone that a target bone takes most of its motion from, or -1. */
SINEW_API int sinew_retargeter_source(const sinew_retargeter *retargeter, int target_bone);

/* What it took each skeleton for. Both are the retargeter's. */
SINEW_API const sinew_anatomy *sinew_retargeter_source_anatomy(const sinew_retargeter *retargeter);
SINEW_API const sinew_anatomy *sinew_retargeter_target_anatomy(const sinew_retargeter *retargeter);

/* Makes a clip for the target with the source's name and key times, and more keys where those are far apart. Twist
   bones are driven. The result is not reduced. */
SINEW_API sinew_status sinew_retarget(sinew_context *context, const sinew_retargeter *retargeter,
                                      const sinew_clip *source, sinew_clip **clip);

typedef struct sinew_builtin_options {
    size_t size;
    bool in_place; /* false: a gait travels one stride in each loop */
    sinew_far_end far_end;
} sinew_builtin_options;

SINEW_API sinew_builtin_options sinew_builtin_defaults(void);

/* People have idle, walk, run, jump and wave; animals idle, walk, trot and gallop. NULL past the last. */
SINEW_API const char *sinew_builtin_name(sinew_body_plan plan, int index);

/* A looping clip for any skeleton that is recognised as a person's or an animal's. */
SINEW_API sinew_status sinew_builtin_clip(sinew_context *context, const sinew_skeleton *skeleton, const char *name,
                                          const sinew_builtin_options *options, sinew_clip **clip);

#ifdef __cplusplus
}
#endif
#endif
