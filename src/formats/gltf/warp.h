/* Skins a document's meshes for good. */
#ifndef SN_FORMATS_GLTF_WARP_H
#define SN_FORMATS_GLTF_WARP_H

#include "base/maths.h"
#include "formats/model.h"
#include "sinew/skinning.h"

/* About the size of the scene, and never 0. */
static inline float sn_scene_reach(const sn_scene *scene) {
    float reach = sn_max(sn_length(scene->facts.low), sn_length(scene->facts.high));
    return reach > 0 ? reach : 1;
}

/* A primitive's own joints and weights, in the arena. */
sinew_status sn_gltf_read_influences(sn_arena *arena, const sn_gltf *gltf, const json_object *primitive,
                                     sinew_influences *influences);

/* Applies one matrix to each vertex: to its position, normal and tangent, and to those of its morph targets. */
sinew_status sn_gltf_warp_primitive(sn_arena *scratch, sn_gltf *gltf, json_object *primitive,
                                    const sinew_matrix *matrices);

/* Skins a node's mesh: its positions, normals and tangents, and those of its morph targets. `reach` is about the size
   of the mesh. `backward` puts each vertex where skinning would take it to the place that it has now. */
sinew_status sn_gltf_skin_node(sn_gltf *gltf, int node, const sinew_palette *palette, float reach, bool backward);

#endif
