/* The inside of sinew_model: a glTF document, and the scene that is worked out from it. */
#ifndef SN_FORMATS_MODEL_H
#define SN_FORMATS_MODEL_H

#include "formats/gltf/document.h"
#include "sinew/anatomy.h"
#include "sinew/model.h"

typedef struct sn_node {
    int parent;        /* or -1 */
    int bone;          /* its index in the skeleton, or -1 */
    bool shown;        /* it is in the shown scene */
    bool joint;        /* some skin lists it */
    sinew_matrix rest; /* to model space, with scale, as the file's nodes stand */
    sinew_matrix bind; /* the same in the bind pose, which the flat mesh and the skeleton are in */
} sn_node;

/* Where a sinew_part_info comes from. */
typedef struct sn_part_source {
    int node, mesh, primitive;
    int skin;               /* or -1 */
    sinew_matrix placement; /* takes the primitive's positions to the flat mesh's */
} sn_part_source;

typedef struct sn_scene {
    sn_arena memory;
    int node_count;
    sn_node *nodes;
    int *top_down;                 /* every node, parents first */
    sinew_matrix *skin_placements; /* for each skin: a joint's bind matrix times its inverse bind matrix */
    sinew_skeleton *skeleton;      /* or NULL */
    int *node_of_bone;
    sinew_mesh mesh;
    size_t part_count;
    sinew_part_info *parts;
    sn_part_source *sources; /* for each part */
    sinew_model_info facts;
    bool has_appearance;
    sinew_appearance appearance;
} sn_scene;

struct sinew_model {
    sn_arena memory;
    sn_gltf gltf;
    sn_scene scene;
};

/* Changes `gltf`. The scene still describes the document as it was before. */
typedef sinew_status sn_edit_fn(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                                void *data);

/* The one way to change a model: runs the edit, then works the scene out again. If either fails, the model is as it
   was. JSON pointers taken before the call are not the ones that the edit sees. */
sinew_status sn_model_edit(sinew_context *context, sinew_model *model, sn_edit_fn *edit, void *data);

/* Makes a model of the document that `fill` builds. It is given one from sn_gltf_start, and an empty scene. */
sinew_status sn_model_create(sinew_context *context, sn_edit_fn *fill, void *data, sinew_model **model);

/* Gives a file's runs to a caller's function. */
sinew_status sn_hand_over(sinew_context *context, const sn_bytes *runs, size_t run_count, sinew_write_fn *write,
                          void *user);

static inline json_object *sn_part_primitive(const sn_gltf *gltf, const sn_part_source *source) {
    return sn_json_at(sn_json_get(sn_gltf_item(gltf, "meshes", source->mesh), "primitives"), source->primitive);
}

/* gltf/scene.c and gltf/flatten.c. Free the scene also after a failure. */
sinew_status sn_scene_build(sinew_context *context, const sn_gltf *gltf, sn_scene *scene);
void sn_scene_free(sn_scene *scene);
sinew_status sn_scene_flatten(sn_arena *scratch, const sn_gltf *gltf, sn_scene *scene);

/* gltf/levels.c. The model's mesh and appearance without the triangles of coarser levels. All vertices stay. */
sinew_status sn_finest_level(sn_arena *memory, sinew_model *model, sinew_mesh *mesh, sinew_appearance *appearance);

/* gltf/levels.c. Sets the parts' `coarser`. */
void sn_scene_find_levels(const sn_gltf *gltf, sn_scene *scene);
/* Where a name's `_LOD1` or the like starts, or NULL. */
const char *sn_find_level_mark(const char *name);

/* gltf/appearance.c. A material's reference to its colour texture, and a primitive's UVs as that texture sees them. */
const json_object *sn_gltf_colour_texture(const json_object *material);
void sn_gltf_copy_colour_uvs(const sn_gltf *gltf, const json_object *primitive, sinew_vec2 *uvs, size_t count);

/* gltf/build.c. Adds a glTF mesh of at least one triangle. Its primitives name the document's materials from
   `first_material` on, in place of the appearance's own. `appearance` may be NULL. */
sinew_status sn_gltf_add_mesh(sn_gltf *gltf, const char *name, const sinew_mesh *mesh,
                              const sinew_appearance *appearance, int first_material, int *index);
/* The same with the materials from 0 on, and a node in the scene that shows it. */
sinew_status sn_gltf_add_object(sn_gltf *gltf, const char *name, const sinew_mesh *mesh,
                                const sinew_appearance *appearance);
/* Appends a material that is not metal, with its picture as a PNG. */
sinew_status sn_gltf_add_material(sn_gltf *gltf, const sinew_material *material);

/* gltf/bind_pose.c. Fills the nodes' `bind` and `joint`, and the skins' placements. */
sinew_status sn_scene_find_bind_pose(sn_arena *scratch, const sn_gltf *gltf, sn_scene *scene);

/* gltf/rerig.c. sinew_model_set_rig with exactly the nodes and joints of another model, which has a skin. */
sinew_status sn_model_borrow_rig(sinew_context *context, sinew_model *model, const sinew_model *lender,
                                 const sinew_weights *weights);

/* gltf/rerig.c. sinew_model_set_rig with an edit of the model's own skeleton. Every clip stays, but without its bones'
   tracks, so the model is not whole until sn_model_refill_clips. `heirs` has for each old bone the new one that takes
   over its camera, light and extras, or -1. */
sinew_status sn_model_revise_rig(sinew_context *context, sinew_model *model, const sinew_skeleton *skeleton,
                                 const sinew_weights *weights, const int *heirs);

/* gltf/vrm.c. What the bones of a model that has some are: as its VRM humanoid map says, or as they are recognised. */
sinew_status sn_model_anatomy(sinew_context *context, const sinew_model *model, sinew_anatomy **anatomy);
/* Writes a VRM's humanoid map anew. Without `node_of_bone`, the bones are the nodes from `first_node` on. */
void sn_gltf_map_avatar(sn_gltf *gltf, const sinew_anatomy *anatomy, const int *node_of_bone, int first_node);
/* Points a VRM's humanoid map at a new skeleton, whose bones are the nodes from `first_node` on. */
sinew_status sn_gltf_remap_avatar(sn_gltf *gltf, const sinew_skeleton *skeleton, int first_node);

/* gltf/skins.c */

/* The skin that moves a node's mesh, or -1. A mesh without weights has none, whatever its node says. */
int sn_gltf_node_skin(const sn_gltf *gltf, int node);
/* One for each of the skin's joints. NULL if the arena fails. */
sinew_matrix *sn_gltf_inverse_binds(sn_arena *arena, const sn_gltf *gltf, int skin);
sinew_status sn_gltf_set_inverse_binds(sn_gltf *gltf, int skin, const sinew_matrix *matrices, int count);
/* The nearest deforming bone at or above the node, or -1. */
int sn_holder_of(const sn_scene *scene, int node);
/* sinew_model_weights, for an edit. */
sinew_status sn_scene_weights(sinew_context *context, const sn_gltf *gltf, const sn_scene *scene,
                              sinew_weights **weights);

/* gltf/set_weights.c */

/* Writes the rows from `first_vertex` on as the primitive's JOINTS_n and WEIGHTS_n: sorted, summing to 1, and an
   empty one wholly on the first joint. `joint_of_bone` may be NULL, for a skin that lists the bones in order. */
sinew_status sn_gltf_set_weights(sn_gltf *gltf, json_object *primitive, const sinew_weights *weights,
                                 size_t first_vertex, const int *joint_of_bone);
/* Checks that a table fits the flat mesh and a skeleton of `bone_count`. */
sinew_status sn_check_weights_fit(sinew_context *context, const sn_scene *scene, const sinew_weights *weights,
                                  int bone_count);
/* Weighs the whole mesh of the node whose parts start at `first_part`. Its points and lines, which `placement` takes
   to model space, follow the triangles near them. */
sinew_status sn_gltf_weigh_node(sn_arena *scratch, sn_gltf *gltf, const sn_scene *scene, size_t first_part,
                                const sinew_matrix *placement, const sinew_weights *weights, const int *joint_of_bone);

#endif
