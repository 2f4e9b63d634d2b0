/* A take is one glTF animation as it moves the document's nodes, bones or not. */
#ifndef SN_FORMATS_GLTF_TAKES_H
#define SN_FORMATS_GLTF_TAKES_H

#include "formats/model.h"
#include "motion/clip.h"

/* Stepped and cubic keys become linear ones. It stays valid while the document is edited. */
typedef struct sn_take {
    sn_keys keys; /* SN_CHANNELS tracks for each node. Its arena holds the whole take. */
    int animation;
    int node_count;
    sinew_transform *rest;
    sn_track **morphs; /* for each node: NULL, or a track for each morph target, with its weight in x */
} sn_take;

/* Animation -1 is the nodes as they stand. Free the take also after a failure. */
sinew_status sn_take_read(sinew_context *context, const sn_gltf *gltf, int animation, sn_take *take);
static inline void sn_take_free(sn_take *take) { sn_arena_free(&take->keys.memory); }

/* Reads each of the document's takes in turn. `visit` may allocate in the take's arena. */
typedef sinew_status sn_take_fn(sn_take *take, void *data);
sinew_status sn_each_take(sinew_context *context, const sn_gltf *gltf, sn_take_fn *visit, void *data);

static inline float sn_take_duration(const sn_take *take) { return take->keys.times[take->keys.time_count - 1]; }
bool sn_take_moves(const sn_take *take, int node);
sinew_transform sn_take_local(const sn_take *take, int node, float time);
/* From a node to model space. The identity for -1. */
sinew_matrix sn_take_frame(const sn_take *take, const sn_scene *scene, int node, float time);

/* The times of one node's keys, or the take's start if it has none. */
sinew_status sn_take_node_times(sn_take *take, int node, float **times, size_t *count);
/* The times of all keys, with more between those that are far apart, and then each gap cut into `parts`. */
sinew_status sn_take_dense_times(sn_take *take, int parts, float **times, size_t *count);

/* Replaces a node's channels in the take's animation. One that would not change stays as it is, steps and curves
   included, and none is added that would stay at `rest`. */
sinew_status sn_take_set_keys(sn_take *take, sn_gltf *gltf, int node, const float *times, const sinew_transform *keys,
                              size_t count, sinew_transform rest);

/* The same with the node's own keys, or its rest if it has none, each passed through `map`, which may be NULL. */
typedef sinew_transform sn_key_fn(const void *data, int node, sinew_transform key);
sinew_status sn_take_map_keys(sn_take *take, sn_gltf *gltf, int node, sn_key_fn *map, const void *data,
                              sinew_transform rest);

#endif
