/* A model file, kept whole, with its triangles laid flat for rigging. */
#ifndef SINEW_MODEL_H
#define SINEW_MODEL_H

#include "geometry.h"
#include "skeleton.h"
#include "weights.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sinew_model sinew_model;

typedef struct sinew_load_options {
    size_t size;
    bool allow_outside_files; /* follow references that lead out of the model's folder */
    /* The program sinew-import, which reads FBX and DAE. NULL: look in libexec/sinew beside and above the running
       program, then beside it, then where this library was built to be installed. */
    const char *importer_path;
} sinew_load_options;

/* One mesh primitive as one node shows it, and where it lies in the flat mesh. */
typedef struct sinew_part_info {
    const char *node_name, *mesh_name; /* empty if there is none */
    size_t first_vertex, vertex_count;
    size_t first_triangle, triangle_count;
    bool coarser; /* it belongs to a level of detail other than the finest, by a name such as `Body_LOD1` */
} sinew_part_info;

/* What a model holds. */
typedef struct sinew_model_info {
    const char *format; /* of the source: "glTF", "VRM 0.x", "VRM 1.0", "FBX", "OBJ", "DAE", "PLY" or "STL" */
    size_t node_count, material_count, picture_count, missing_picture_count, morph_target_count, joint_count,
        clip_count;
    sinew_vec3 low, high; /* the corners of the flat mesh's box */
    sinew_vec3 facing;    /* where the format says that a character looks: -Z in VRM 0.x, +Z in VRM 1.0, else zero */
} sinew_model_info;

SINEW_DEFAULTS(sinew_load_options, sinew_load_defaults);

/* The format is told by the content. A file without triangles, such as a clip, loads with an empty mesh. */
SINEW_API sinew_status sinew_model_load(sinew_context *context, const char *path, const sinew_load_options *options,
                                        sinew_model **model);

/* The same from bytes, which are copied. No file that they refer to is read. */
SINEW_API sinew_status sinew_model_from_bytes(sinew_context *context, const void *data, size_t size,
                                              const sinew_load_options *options, sinew_model **model);

/* `appearance` may be NULL. If the triangles use several materials, each gets a part with the vertices that it needs;
   otherwise the flat mesh is the one given. */
SINEW_API sinew_status sinew_model_from_mesh(sinew_context *context, const char *name, const sinew_mesh *mesh,
                                             const sinew_appearance *appearance, sinew_model **model);
SINEW_API sinew_status sinew_model_copy(sinew_context *context, const sinew_model *source, sinew_model **copy);
SINEW_API void sinew_model_destroy(sinew_model *model);

/* Writes `.glb` or `.gltf`, by the path's ending, or `.vrm` if the model is one. The file appears whole or not at all.
 */
SINEW_API sinew_status sinew_model_save(sinew_context *context, const sinew_model *model, const char *path);

/* Takes a file's bytes, in order, over several calls. Return false to fail with SINEW_ERROR_WRITE. */
typedef bool sinew_write_fn(void *user, const void *data, size_t size);

/* Hands the model over as a `.glb`, without touching the disk. */
SINEW_API sinew_status sinew_model_write_glb(sinew_context *context, const sinew_model *model, sinew_write_fn *write,
                                             void *user);

/* The scene's triangles in model space, which is glTF's world space, in the bind pose if the model is rigged.
   Parts come in node order, then primitive order, and keep their vertex order. */
SINEW_API sinew_mesh sinew_model_mesh(const sinew_model *model);
SINEW_API size_t sinew_model_part_count(const sinew_model *model);
SINEW_API const sinew_part_info *sinew_model_part(const sinew_model *model, size_t index);

SINEW_API const sinew_model_info *sinew_model_describe(const sinew_model *model);

/* How the flat mesh looks. The first call decodes the pictures; the arrays are the model's. */
SINEW_API sinew_status sinew_model_appearance(sinew_context *context, sinew_model *model, sinew_appearance *appearance);

/* The model's bones in the bind pose, or NULL. A skin's joints deform; the nodes above and between them, and the
   meshless nodes below them, are bones that do not. In a file with no skin that has clips or lacks meshes, every node
   is a bone. */
SINEW_API const sinew_skeleton *sinew_model_skeleton(const sinew_model *model);

/* The flat mesh's weights as the file has them, unrepaired, by the skeleton's indices. A mesh without a skin is
   wholly on the bone above it, or has empty rows. */
SINEW_API sinew_status sinew_model_weights(sinew_context *context, const sinew_model *model, sinew_weights **weights);

/* Gives the model a new skeleton and weights for its flat mesh. An old rig and its clips are dropped, with a
   warning. The skin lists every bone, in order, under one node that carries the skeleton's placement. */
SINEW_API sinew_status sinew_model_set_rig(sinew_context *context, sinew_model *model, const sinew_skeleton *skeleton,
                                           const sinew_weights *weights);

/* Replaces the weights of a rigged model. Its nodes, their order and its clips stay, and a mesh without a skin that
   hangs from a bone stays rigid on it. */
SINEW_API sinew_status sinew_model_set_weights(sinew_context *context, sinew_model *model,
                                               const sinew_weights *weights);

#ifdef __cplusplus
}
#endif
#endif
