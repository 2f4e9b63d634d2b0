/* Clips in models and in files. */
#ifndef SINEW_ANIMATION_H
#define SINEW_ANIMATION_H

#include "model.h"
#include "retarget.h"

#ifdef __cplusplus
extern "C" {
#endif

SINEW_API size_t sinew_model_clip_count(const sinew_model *model);

/* Empty if it has none. */
SINEW_API const char *sinew_model_clip_name(const sinew_model *model, size_t index);

/* One of the model's clips, over sinew_model_skeleton. Stepped and cubic keys become linear ones. Tracks of morph
   targets, and of nodes that are no bones, are left out. */
SINEW_API sinew_status sinew_model_read_clip(sinew_context *context, const sinew_model *model, size_t index,
                                             sinew_clip **clip);

/* Appends clips over sinew_model_skeleton, key for key. The model's nodes and their order stay. One call for all is
   much faster than a call for each. It warns if a bone that they move shares its name with another node. */
SINEW_API sinew_status sinew_model_add_clips(sinew_context *context, sinew_model *model, const sinew_clip *const *clips,
                                             size_t count);
SINEW_API sinew_status sinew_model_remove_clip(sinew_context *context, sinew_model *model, size_t index);

/* A model that has the same nodes and clips, and no meshes, materials or pictures. */
SINEW_API sinew_status sinew_model_without_meshes(sinew_context *context, const sinew_model *source,
                                                  sinew_model **model);

/* The clips of one file, and the skeleton that they move. */
typedef struct sinew_clip_file sinew_clip_file;

/* Reads BVH, VRMA and whatever sinew_model_load does. A clip with no name of its own, such as "Take 001" or
   "mixamo.com", takes the file's. It fails if there is no clip. */
SINEW_API sinew_status sinew_clip_file_load(sinew_context *context, const char *path, const sinew_load_options *options,
                                            sinew_clip_file **file);
SINEW_API void sinew_clip_file_destroy(sinew_clip_file *file);
SINEW_API const sinew_skeleton *sinew_clip_file_skeleton(const sinew_clip_file *file);
SINEW_API size_t sinew_clip_file_clip_count(const sinew_clip_file *file);
SINEW_API const sinew_clip *sinew_clip_file_clip(const sinew_clip_file *file, size_t index);

/* Pairs of bones from a JSON file: {"the model's bone": "the clip's bone", "one that stays at rest": null}. */
typedef struct sinew_bone_map sinew_bone_map;

SINEW_API sinew_status sinew_bone_map_load(sinew_context *context, const char *path, sinew_bone_map **map);
SINEW_API void sinew_bone_map_destroy(sinew_bone_map *map);
SINEW_API size_t sinew_bone_map_pair_count(const sinew_bone_map *map);
SINEW_API const sinew_bone_pair *sinew_bone_map_pairs(const sinew_bone_map *map);

/* Writes a BVH file with `rate` frames a second, or as near as ends on the last key, in model space and model units. */
SINEW_API sinew_status sinew_clip_save_bvh(sinew_context *context, const sinew_skeleton *skeleton,
                                           const sinew_clip *clip, float rate, const char *path);

#ifdef __cplusplus
}
#endif
#endif
