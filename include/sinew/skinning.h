/* Skinning: one call for a posed skeleton, and the kernels beneath it for a frame loop. */
#ifndef SINEW_SKINNING_H
#define SINEW_SKINNING_H

#include "skeleton.h"
#include "weights.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sinew_skin_method {
    SINEW_SKIN_LINEAR = 0,          /* as glTF viewers do */
    SINEW_SKIN_DUAL_QUATERNION = 1, /* Blender's Preserve Volume */
} sinew_skin_method;

/* Views of vertices. Positions and normals are three floats, and tangents four, as in glTF. Normals and tangents
   may be NULL. A stride is in bytes, a multiple of 4; 0 means packed. Normals and tangents come in and go out with
   unit length. */
typedef struct sinew_vertices {
    const void *positions, *normals, *tangents;
    size_t position_stride, normal_stride, tangent_stride;
} sinew_vertices;

/* Where vertices go. They may be the very arrays that were read. Normals or tangents that are NULL on either side
   are skipped. */
typedef struct sinew_vertices_out {
    void *positions, *normals, *tangents;
    size_t position_stride, normal_stride, tangent_stride;
} sinew_vertices_out;

/* Skins every vertex of `weights` on all the context's threads, with curved bones bent. Shares need not sum to 1,
   and a vertex without any stays. Positions are in model space. A NULL pose is the rest pose. Unlike other calls, one
   that is cancelled may have written some of the vertices. */
SINEW_API sinew_status sinew_skin_pose(sinew_context *context, const sinew_skeleton *skeleton,
                                       const sinew_transform *pose, const sinew_weights *weights,
                                       sinew_skin_method method, const sinew_vertices *rest,
                                       const sinew_vertices_out *posed);

/* ---- For a frame loop. Only the create calls allocate, and any number of threads may skin at once. ---- */

/* One frame's bones, as the kernels read them. It starts at rest. */
typedef struct sinew_palette sinew_palette;

/* `rest_frames` gives each bone's frame in model space, about which dual quaternions apply its scale. It may be NULL
   for linear skinning, or if no bone is ever scaled. */
SINEW_API sinew_status sinew_palette_create(sinew_context *context, int bone_count, const sinew_matrix *rest_frames,
                                            sinew_skin_method method, sinew_palette **palette);
SINEW_API void sinew_palette_destroy(sinew_palette *palette);

/* Takes one matrix for each bone, as sinew_pose_skin_matrices gives them. */
SINEW_API void sinew_palette_set(sinew_palette *palette, const sinew_matrix *matrices);

/* A view of 1 to 8 bones and shares for each vertex. A bone that the palette lacks does not move. */
typedef struct sinew_influences {
    const uint16_t *bones;
    const float *shares;
    int count;
    size_t bone_stride, share_stride; /* bytes; 0: packed */
} sinew_influences;

SINEW_API sinew_influences sinew_weights_view(const sinew_weights *weights);

/* Skins the vertices from `first` up to `first + count`. */
SINEW_API void sinew_skin(const sinew_palette *palette, const sinew_influences *influences, const sinew_vertices *rest,
                          const sinew_vertices_out *posed, size_t first, size_t count);

/* A copy of a mesh's vertices, sorted into blocks that share their bones, which skins faster. */
typedef struct sinew_prepared_skin sinew_prepared_skin;

#define SINEW_SKIN_BLOCK 8

SINEW_API sinew_status sinew_prepared_skin_create(sinew_context *context, const sinew_influences *influences,
                                                  const sinew_vertices *rest, size_t vertex_count,
                                                  sinew_prepared_skin **prepared);
SINEW_API void sinew_prepared_skin_destroy(sinew_prepared_skin *prepared);

/* For each vertex of the mesh, its place in the sorted order. Renumber the indices and other attributes once. */
SINEW_API const uint32_t *sinew_prepared_skin_remap(const sinew_prepared_skin *prepared);

/* Writes the sorted vertices from `first`, a multiple of SINEW_SKIN_BLOCK, up to `first + count`. */
SINEW_API void sinew_skin_prepared(const sinew_palette *palette, const sinew_prepared_skin *prepared,
                                   const sinew_vertices_out *posed, size_t first, size_t count);

#ifdef __cplusplus
}
#endif
#endif
