/* A glTF 2.0 document, kept whole: its JSON, and the bytes of each buffer view.

   In memory there are no buffers. Compressed data is decoded and every picture that was found lies in a view.
   Reading checks each index that glTF itself defines and each accessor's range, so code that follows them need not.
   Every primitive has positions, and as many values in each of its other attributes and morph targets. Not checked are
   the values themselves, vertex and joint indices among them, and indices in materials and extensions.
   Bytes never change: an edit appends new accessors and points at them, and writing drops what nothing refers to.
   Never put one json_object in two places; use sn_json_copy. */
#ifndef SN_FORMATS_GLTF_DOCUMENT_H
#define SN_FORMATS_GLTF_DOCUMENT_H

#include "formats/json.h"
#include "formats/neighbours.h"

typedef struct sn_gltf {
    sn_arena memory;
    json_object *root;
    sn_bytes *views;    /* one for each item of "bufferViews" */
    const char *format; /* of the source: a string literal */
} sn_gltf;

/* In a material's extras: the pictures that a model of another format named, and that were not found. */
#define SN_MISSING_TEXTURES "missingTextures"

typedef enum sn_gltf_component {
    SN_GLTF_INT8 = 5120,
    SN_GLTF_UINT8 = 5121,
    SN_GLTF_INT16 = 5122,
    SN_GLTF_UINT16 = 5123,
    SN_GLTF_UINT32 = 5125,
    SN_GLTF_FLOAT = 5126,
} sn_gltf_component;

enum { SN_GLTF_POINTS = 0, SN_GLTF_LINES = 1, SN_GLTF_TRIANGLES = 4, SN_GLTF_STRIP = 5, SN_GLTF_FAN = 6 };

enum { SN_GLTF_SET_WIDTH = 4 }; /* influences in one JOINTS_n or WEIGHTS_n */

/* What an accessor is for, which decides its view's target and whether it states its bounds. */
typedef enum sn_gltf_use {
    SN_GLTF_DATA,      /* key values, inverse bind matrices */
    SN_GLTF_TIMES,     /* key times */
    SN_GLTF_ATTRIBUTE, /* an element must be a multiple of four bytes */
    SN_GLTF_POSITIONS, /* also a morph target's */
    SN_GLTF_INDICES,
} sn_gltf_use;

/* document.c */

/* An empty document with one scene. */
void sn_gltf_start(sinew_context *context, sn_gltf *gltf);
void sn_gltf_free(sn_gltf *gltf);

/* `list` is "nodes", "meshes" and so on. An index out of range, such as -1, gives NULL. */
int sn_gltf_count(const sn_gltf *gltf, const char *list);
json_object *sn_gltf_item(const sn_gltf *gltf, const char *list, int index);
/* Appends `item`, which it owns, and returns its index. */
int sn_gltf_add(sn_gltf *gltf, const char *list, json_object *item);
/* Appends an empty object, with a name unless that is NULL or empty. `index` may be NULL. */
json_object *sn_gltf_add_named(sn_gltf *gltf, const char *list, const char *name, int *index);

json_object *sn_gltf_extension(const json_object *owner, const char *name);
void sn_gltf_remove_extension(json_object *owner, const char *name);
bool sn_gltf_uses_extension(const sn_gltf *gltf, const char *name);
void sn_gltf_declare_extension(sn_gltf *gltf, const char *name);
void sn_gltf_undeclare_extension(sn_gltf *gltf, const char *name);

/* The scene that is shown, or NULL. */
json_object *sn_gltf_shown_scene(const sn_gltf *gltf);
/* Lists `node` under `parent`, or for -1 in the shown scene. */
void sn_gltf_attach(sn_gltf *gltf, int node, int parent);
const char *sn_gltf_node_name(const sn_gltf *gltf, int node); /* empty if it has none */
sinew_matrix sn_gltf_node_matrix(const json_object *node);
sinew_transform sn_gltf_node_transform(const json_object *node);
/* Replaces the node's matrix or parts, leaving out those at their defaults. */
void sn_gltf_set_node_transform(json_object *node, sinew_transform transform);
/* Takes the mesh from a node, with the skin and the morph weights that go with it. */
void sn_gltf_remove_node_mesh(json_object *node);
/* A node's mesh's primitives, or NULL. */
json_object *sn_gltf_node_primitives(const sn_gltf *gltf, int node);
/* An attribute's accessor, or -1. */
int sn_gltf_attribute(const json_object *primitive, const char *name);

/* The bytes are not copied: they must lie in gltf->memory. */
sinew_status sn_gltf_add_view(sn_gltf *gltf, sn_bytes bytes, int *view);
/* A picture's file as it was. Empty if it was not found. */
sn_bytes sn_gltf_image_bytes(const sn_gltf *gltf, int image);
/* The image that a material's texture reference, such as its "baseColorTexture", shows, or -1. */
int sn_gltf_texture_image(const sn_gltf *gltf, const json_object *reference);

/* images.c. Makes `file`, which must lie in gltf->memory, the image's data, as a PNG if glTF lacks its format.
   `taken` is false if it is not a picture. */
sinew_status sn_gltf_set_image_file(sn_gltf *gltf, json_object *image, sn_bytes file, bool *taken);
/* Appends a texture that shows the image, and makes `owner`'s member `slot` refer to it. Returns that member. */
json_object *sn_gltf_set_texture(sn_gltf *gltf, json_object *owner, const char *slot, int image);

/* accessors.c */

size_t sn_gltf_component_size(int component);                     /* 0 if there is no such type */
size_t sn_gltf_accessor_count(const sn_gltf *gltf, int accessor); /* 0 for -1 */
int sn_gltf_accessor_width(const sn_gltf *gltf, int accessor);    /* 1 for SCALAR, 16 for MAT4; 0 for -1 */
sinew_status sn_gltf_check_accessor(const sn_gltf *gltf, int accessor);

/* Each writes `width` values for every element, whatever the storage. Components that the accessor lacks are left as
   they were, and those beyond `width` are skipped. Floats may be NaN; integers are not checked against anything. */
void sn_gltf_copy_floats(const sn_gltf *gltf, int accessor, int width, float *values);
void sn_gltf_copy_integers(const sn_gltf *gltf, int accessor, int width, uint32_t *values);
/* The same into a new zeroed array. NULL if the arena fails. */
float *sn_gltf_floats(sn_arena *arena, const sn_gltf *gltf, int accessor, int width);

/* The values where they lie, if they are stored as a plain aligned array of this type. Otherwise NULL. */
const void *sn_gltf_plain_array(const sn_gltf *gltf, int accessor, sn_gltf_component component);

/* Appends a packed accessor of `count` elements, at least 1. `adopt` takes values that lie in gltf->memory. */
sinew_status sn_gltf_adopt_accessor(sn_gltf *gltf, const void *values, size_t count, int width,
                                    sn_gltf_component component, sn_gltf_use use, int *accessor);
sinew_status sn_gltf_add_accessor(sn_gltf *gltf, const void *values, size_t count, int width,
                                  sn_gltf_component component, sn_gltf_use use, int *accessor);
/* Appends a morph target's three floats a vertex, as a sparse accessor if most are zero. */
sinew_status sn_gltf_add_deltas(sn_gltf *gltf, const sinew_vec3 *deltas, size_t count, int *accessor);
/* Copies floats into a new accessor and makes it the primitive's attribute. */
sinew_status sn_gltf_set_attribute(sn_gltf *gltf, json_object *primitive, const char *name, const void *floats,
                                   size_t count, int width);

/* primitives.c */

size_t sn_gltf_vertex_count(const sn_gltf *gltf, const json_object *primitive);
size_t sn_gltf_triangle_count(const sn_gltf *gltf, const json_object *primitive); /* 0 for points and lines */
/* Fails on an index out of range. */
sinew_status sn_check_corners(sinew_context *context, const uint32_t *corners, size_t triangle_count,
                              size_t vertex_count);
/* Writes three corners for each triangle, also of strips and fans. Fails on an index out of range. */
sinew_status sn_gltf_copy_triangles(sn_arena *scratch, const sn_gltf *gltf, const json_object *primitive,
                                    uint32_t *corners);
/* The same where they lie, if they are stored so and all are in range. Otherwise NULL. */
const uint32_t *sn_gltf_plain_triangles(const sn_gltf *gltf, const json_object *primitive);
/* Makes the primitive an indexed list of these triangles, in 16 bits if its POSITION allows. */
sinew_status sn_gltf_set_triangles(sn_gltf *gltf, json_object *primitive, const uint32_t *corners,
                                   size_t triangle_count);
void sn_flip_triangles(uint32_t *corners, size_t triangle_count);
/* Takes normals where the matrix takes their surface. Results need normalising. */
sinew_matrix sn_normal_matrix(const sinew_matrix *matrix);
bool sn_matrix_is_identity(const sinew_matrix *matrix);
/* Removes every JOINTS_n and WEIGHTS_n. */
void sn_gltf_remove_weights(json_object *primitive);
/* Gives each node whose mesh an earlier node shows a copy of its own, which shares the accessors. `chosen` has a
   flag for each node, and only those change; NULL chooses all. */
sinew_status sn_gltf_unshare_meshes(sn_gltf *gltf, const bool *chosen);
/* Applies the matrix to a mesh's positions, normals, tangents and morph targets, and mends a mirror's winding. */
sinew_status sn_gltf_bake_mesh(sn_gltf *gltf, int mesh, const sinew_matrix *matrix);

/* morphs.c */

int sn_gltf_morph_count(const sn_gltf *gltf, int node);
/* The weight that a node gives a morph target while no clip plays. */
float sn_gltf_morph_weight(const sn_gltf *gltf, int node, int target);
/* NULL if it has none. */
const char *sn_gltf_morph_name(const sn_gltf *gltf, int node, int target);

/* animations.c */

/* The node that a channel moves, turns or scales, or -1. */
int sn_gltf_moved_node(const json_object *channel);
/* Sets the flag of each such node. */
void sn_gltf_mark_animated(const sn_gltf *gltf, bool *animated);
/* The animation of this name. A failure lists the names. */
sinew_status sn_find_take(sinew_context *context, const sn_gltf *gltf, const char *name, int *animation);
/* Drops the samplers that no channel uses. */
void sn_gltf_tidy_samplers(json_object *animation);
/* Drops the channels that `keep` refuses, and the animations that have none left. Returns how many lost some. */
int sn_gltf_keep_channels(sn_gltf *gltf, sn_json_keep_fn *keep, void *data);
/* Drops those that weigh the morph targets of a node that has no mesh. */
void sn_gltf_drop_idle_channels(sn_gltf *gltf);

/* references.c */

/* Whether every index into `list` is one that Sinew knows of, so that items may be removed from it. */
bool sn_gltf_can_renumber(const sn_gltf *gltf, const char *list);
sinew_status sn_gltf_check_references(const sn_gltf *gltf);
/* Sets the flag of each item of `list` that something refers to. */
void sn_gltf_mark_used(const sn_gltf *gltf, const char *list, bool *used);
/* Removes the items whose flag is clear, and renumbers. References to them are removed from their owners. */
sinew_status sn_gltf_keep_items(sn_gltf *gltf, const char *list, const bool *keep);
/* Removes the items of `list` that nothing refers to, if that is safe. */
sinew_status sn_gltf_drop_unused(sn_gltf *gltf, const char *list);

/* read.c and write.c */

/* Fills a document that has only its arena. `file`, a .glb or a .gltf, must lie in that arena. */
sinew_status sn_gltf_read(sn_gltf *gltf, sn_bytes file, const sn_origin *origin);
/* The file as runs of bytes, which lie in `scratch` or in the document. */
sinew_status sn_gltf_write(sn_arena *scratch, const sn_gltf *gltf, bool binary, sn_bytes **runs, size_t *run_count);

#endif
