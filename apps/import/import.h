/* sinew-import turns an FBX or DAE file into a .glb, through assimp. It is a program of its own so that a crash or
   a hang ends only itself. It does one job and exits, so it frees nothing.

   src/formats/import/helper.c finishes the job. It makes glTF of the materials, finds their pictures, and warns of
   what the list "skipped" names. */
#ifndef IMPORT_H
#define IMPORT_H

#include <assimp/cimport.h>
#include <assimp/scene.h>
#include <json.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct aiMatrix4x4 matrix;
typedef struct aiVector3D vector;

enum { COMPONENT_UINT16 = 5123, COMPONENT_UINT32 = 5125, COMPONENT_FLOAT = 5126 };
enum { INFLUENCES = 4 };

typedef struct pivot {
    matrix local;     /* the node's transform without the other */
    matrix geometric; /* takes its mesh into the node's space */
} pivot;

/* Lengths are in the file's unit until they are written. */
typedef struct node {
    const struct aiNode *source;
    json_object *item;
    int parent;
    vector translation, scale;
    struct aiQuaternion rotation;
    matrix world;
    bool sheared;
    matrix shear;       /* what the three parts cannot hold, which the node's mesh and children take on */
    const pivot *pivot; /* or NULL */
    unsigned target_count;
    float *target_weights;
    unsigned *target_sources, *target_places; /* from a morph target's index to assimp's, and back */
} node;

typedef struct conversion {
    const struct aiScene *scene;
    bool fbx;
    float metres;    /* in the file's unit of length */
    float top_scale; /* of the root's children, on top of their own */
    json_object *root;
    uint8_t *data;
    size_t data_size;
    node *nodes; /* parents first */
    int node_count;
    json_object *node_of_name;
    pivot *pivots;
    int pivot_count;
    json_object *pivot_of_name;
    json_object *weight_of_channel, *place_of_channel;
    matrix *clusters;
    int cluster_count;
    struct skin *skins;
    int skin_count;
} conversion;

/* basics.c. Each ends the program on failure. `cause` follows "it cannot be read: ". */
_Noreturn void fail(const char *cause);
void *allocate(size_t count, size_t size); /* zeroed */
void *resize(void *items, size_t count, size_t size);

/* Gives the place after a literal's first occurrence in bytes, or NULL. */
#define FIND(from, end, literal) find_after(from, end, literal, sizeof(literal) - 1)
char *find_after(const char *from, const char *end, const char *part, size_t length);
bool is_binary_fbx(const char *bytes); /* a zero byte follows the file */

/* glb.c. `append` adds an empty object to the owner's list, which it makes if need be. `index` may be NULL. */
json_object *append(json_object *owner, const char *list, int *index);
json_object *need_list(json_object *owner, const char *key);
json_object *need_object(json_object *owner, const char *key);
json_object *new_text(const char *text);
void set_integer(json_object *owner, const char *key, int64_t value);
void set_number(json_object *owner, const char *key, float value);
void set_numbers(json_object *owner, const char *key, const float *values, int count);
int add_view(conversion *job, const void *bytes, size_t size);
int add_accessor(conversion *job, const void *values, size_t count, int width, int component, bool bounded);
void write_glb(conversion *job);

/* nodes.c */
void convert_nodes(conversion *job);
int find_node(const conversion *job, const char *name); /* or -1 */
bool is_made_up(const char *name);                      /* by assimp, for a node that has none */
#define IDENTITY ((matrix){.a1 = 1, .b2 = 1, .c3 = 1, .d4 = 1})
matrix multiply(matrix left, matrix right);
matrix invert(matrix forward);
struct aiQuaternion unit_rotation(struct aiQuaternion rotation);

/* pivots.c. `find_pivots` takes the root of the same file, read with its pivots preserved. */
bool may_have_pivots(const char *bytes, size_t size);
void find_pivots(conversion *job, const struct aiNode *real);
const pivot *pivot_of(const conversion *job, const struct aiNode *source); /* or NULL */

/* morphs.c. A zero byte follows the file. */
void find_morph_channels(conversion *job, const char *bytes, size_t size);
void describe_targets(const conversion *job, const struct aiMesh *mesh, node *holder);

/* clusters.c. `number_clusters` frees an FBX file, which a zero byte follows, and gives the one for assimp to read. */
char *number_clusters(conversion *job, char *bytes, size_t *size);
matrix inverse_bind_of(const conversion *job, const struct aiBone *bone);

/* skins.c. `choose_skin` takes a node, and gives -1 if it has no bones. `weigh` takes the skin and the node, and
   fills INFLUENCES slots for each vertex. */
int choose_skin(conversion *job, int index);
void weigh(conversion *job, int index, int holder, const struct aiMesh *mesh, uint16_t *joints, float *weights);
void write_skins(conversion *job);

void convert_meshes(conversion *job);
void convert_materials(conversion *job);
void convert_clips(conversion *job);

/* blender_dae.c. assimp gives only the product of a bone's inverse bind matrix and its mesh's bind shape matrix, so
   `bare` is the same file read again with the bind shapes made the identity. */
bool lacks_parent_binds(const struct aiScene *scene);
void clear_bind_shapes(char *text, size_t size);
void add_parent_binds(const struct aiScene *scene, const struct aiScene *bare);

#endif
