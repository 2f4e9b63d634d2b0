/* What the parts of the FBX writer share. A scene is a flat list of objects, and then the links between them. */
#ifndef SN_FORMATS_FBX_SCENE_H
#define SN_FORMATS_FBX_SCENE_H

#include "formats/fbx/records.h"
#include "formats/gltf/takes.h"

typedef enum sn_fbx_class {
    SN_FBX_ATTRIBUTE,
    SN_FBX_GEOMETRY,
    SN_FBX_MODEL,
    SN_FBX_POSE,
    SN_FBX_DEFORMER,
    SN_FBX_MATERIAL,
    SN_FBX_TEXTURE,
    SN_FBX_VIDEO,
    SN_FBX_STACK,
    SN_FBX_LAYER,
    SN_FBX_CURVE_NODE,
    SN_FBX_CURVE,
    SN_FBX_CLASSES
} sn_fbx_class;

typedef struct sn_fbx_link {
    int64_t child, parent;
    const char *property; /* of the parent, or NULL */
} sn_fbx_link;

/* The objects that stand for one node. 0 is none. */
typedef struct sn_fbx_node {
    const char *name; /* no two share one */
    int64_t model, mesh_model;
    int64_t *morphs; /* a channel for each morph target */
    bool moves;      /* clips move its model */
} sn_fbx_node;

typedef struct sn_fbx_scene {
    sn_fbx_file file;
    sn_arena *scratch;
    const sn_gltf *gltf;
    const sn_scene *scene;
    double unit; /* the file's units in a metre */
    int64_t last_id;
    uint32_t counts[SN_FBX_CLASSES];
    sn_fbx_link *links;
    size_t link_count;
    sn_fbx_node *nodes;
    int64_t *materials; /* with glTF's default last; 0 until it is used */
    int64_t *videos;    /* for each image; the same */
} sn_fbx_scene;

/* write.c. The first opens a new object, and returns its id. */
int64_t sn_fbx_add(sn_fbx_scene *out, sn_fbx_class which, const char *name, const char *class_name, const char *kind);
void sn_fbx_link_up(sn_fbx_scene *out, int64_t child, int64_t parent, const char *property);
void sn_fbx_matrix(sn_fbx_scene *out, const char *name, const sinew_matrix *matrix);

/* meshes.c. The geometry of the node whose parts these are, with its materials, skin and morph targets. */
sinew_status sn_fbx_add_mesh(sn_fbx_scene *out, size_t first_part, size_t part_count);

/* deformers.c. `vertex_count` is the sum over the parts. */
typedef struct sn_fbx_mesh {
    sn_arena *scratch;
    int node;
    int64_t geometry;
    const sinew_part_info *parts;
    const sn_part_source *sources;
    size_t part_count, vertex_count, corner_count;
} sn_fbx_mesh;
sinew_status sn_fbx_add_skin(sn_fbx_scene *out, const sn_fbx_mesh *mesh);
sinew_status sn_fbx_add_morphs(sn_fbx_scene *out, const sn_fbx_mesh *mesh);

/* materials.c. Adds the material if it is not there yet. -1 is glTF's default. */
int64_t sn_fbx_material(sn_fbx_scene *out, int material);

/* curves.c */
int64_t sn_fbx_ticks(float seconds);
/* The angles in degrees about X, then Y, then Z, that are nearest to those that `angles` holds. */
void sn_fbx_euler(sinew_quat rotation, double angles[3]);
sinew_status sn_fbx_add_take(sn_take *take, void *data);
const char *sn_fbx_take_name(sn_fbx_scene *out, int animation);

#endif
