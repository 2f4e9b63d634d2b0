/* Moves clips from one skeleton to another. */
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

SINEW_DEFAULTS(sinew_retarget_options, sinew_retarget_defaults);

/* People match people and animals match animals, by role; other bones match by name. If nothing fits, it fails with
   SINEW_ERROR_UNSUITABLE and lists the unmatched bones. */
SINEW_API sinew_status sinew_retargeter_create(sinew_context *context, const sinew_skeleton *source,
                                               const sinew_skeleton *target, const sinew_retarget_options *options,
                                               sinew_retargeter **retargeter);
SINEW_API void sinew_retargeter_destroy(sinew_retargeter *retargeter);

/* The source bone that a target bone takes most of its motion from, or -1. */
SINEW_API int sinew_retargeter_source_bone(const sinew_retargeter *retargeter, int target_bone);

/* What it took each skeleton for. Both are the retargeter's. */
SINEW_API const sinew_anatomy *sinew_retargeter_source_anatomy(const sinew_retargeter *retargeter);
SINEW_API const sinew_anatomy *sinew_retargeter_target_anatomy(const sinew_retargeter *retargeter);

/* Makes a clip for the target with the source's name and key times, and more keys where those are far apart. Twist
   bones are driven, and curved bones' chains are bent. The result is not reduced. */
SINEW_API sinew_status sinew_retarget_clip(sinew_context *context, const sinew_retargeter *retargeter,
                                           const sinew_clip *source, sinew_clip **clip);

#ifdef __cplusplus
}
#endif
#endif
