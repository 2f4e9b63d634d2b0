/* The node tree, in metres, under a root that turns it to glTF's axes. */
#include <math.h>
#include <string.h>

#include "import.h"

enum { MOST_NODES = 1000000 };
#define LEAST_SHEAR 1e-3f

matrix multiply(matrix left, matrix right) {
    aiMultiplyMatrix4(&left, &right);
    return left;
}

static matrix scaling(float by) { return (matrix){.a1 = by, .b2 = by, .c3 = by, .d4 = 1}; }

matrix invert(matrix forward) {
    aiMatrix4Inverse(&forward);
    return isfinite(forward.a1) ? forward : IDENTITY;
}

struct aiQuaternion unit_rotation(struct aiQuaternion rotation) {
    float length =
        sqrtf(rotation.w * rotation.w + rotation.x * rotation.x + rotation.y * rotation.y + rotation.z * rotation.z);
    if (!(length > 1e-6f))
        return (struct aiQuaternion){.w = 1};
    return (struct aiQuaternion){rotation.w / length, rotation.x / length, rotation.y / length, rotation.z / length};
}

int find_node(const conversion *job, const char *name) {
    json_object *index = json_object_object_get(job->node_of_name, name);
    return index ? json_object_get_int(index) : -1;
}

bool is_made_up(const char *name) { return strncmp(name, "$ColladaAutoName$", 17) == 0; }

static double setting(const struct aiScene *scene, const char *key, double fallback) {
    for (unsigned i = 0; scene->mMetaData && i < scene->mMetaData->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &scene->mMetaData->mValues[i];
        if (strcmp(scene->mMetaData->mKeys[i].data, key) != 0)
            continue;
        if (entry->mType == AI_INT32)
            return *(const int32_t *)entry->mData;
        if (entry->mType == AI_FLOAT || entry->mType == AI_DOUBLE)
            return entry->mType == AI_FLOAT ? *(const float *)entry->mData : *(const double *)entry->mData;
    }
    return fallback;
}

static vector fbx_axis(const struct aiScene *scene, const char *key, const char *sign_key, double fallback) {
    double axis = setting(scene, key, fallback);
    float sign = setting(scene, sign_key, 1) < 0 ? -1 : 1;
    return (vector){axis == 0 ? sign : 0, axis == 1 ? sign : 0, axis == 2 ? sign : 0};
}

/* An FBX file's settings are read here, since only some versions of assimp apply them. A DAE's are in its root. */
static matrix find_axes_and_unit(conversion *job) {
    const struct aiScene *scene = job->scene;
    matrix root = scene->mRootNode->mTransformation;
    job->metres = job->fbx ? (float)(setting(scene, "UnitScaleFactor", 1) / 100) : hypotf(root.a1, root.b1);
    if (!(job->metres > 0) || !isfinite(job->metres))
        job->metres = 1;
    if (!job->fbx)
        return multiply(scaling(1 / job->metres), root);
    vector x = fbx_axis(scene, "CoordAxis", "CoordAxisSign", 0), y = fbx_axis(scene, "UpAxis", "UpAxisSign", 1),
           z = fbx_axis(scene, "FrontAxis", "FrontAxisSign", 2);
    root = (matrix){x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, 0, 0, 0, 1};
    return aiMatrix4Determinant(&root) != 0 ? root : IDENTITY;
}

/* Blender writes metres, calls them centimetres, and scales every top node by 100. The two are made to cancel. */
static void cancel_unit(conversion *job) {
    const struct aiNode *root = job->scene->mRootNode;
    bool cancels = root->mNumChildren > 0 && root->mNumMeshes == 0 && job->fbx;
    for (unsigned i = 0; i < root->mNumChildren; i++) {
        float size = cbrtf(fabsf(aiMatrix4Determinant(&root->mChildren[i]->mTransformation)));
        cancels &= fabsf(logf(size * job->metres)) < fabsf(logf(size));
    }
    job->top_scale = cancels ? job->metres : 1;
    job->metres = cancels ? 1 : job->metres;
}

static void place(const conversion *job, node *made, matrix local) {
    const node *parent = made->parent < 0 ? NULL : &job->nodes[made->parent];
    if (made->parent == 0)
        local = multiply(scaling(job->top_scale), local);
    if (parent && parent->sheared)
        local = multiply(parent->shear, local);
    aiDecomposeMatrix(&local, &made->scale, &made->rotation, &made->translation);
    made->rotation = unit_rotation(made->rotation);
    matrix parts;
    aiMatrix4FromScalingQuaternionPosition(&parts, &(vector){1, 1, 1}, &made->rotation, &made->translation);
    parts = multiply(parts, (matrix){.a1 = made->scale.x, .b2 = made->scale.y, .c3 = made->scale.z, .d4 = 1});
    made->world = parent ? multiply(parent->world, parts) : parts;
    made->shear = multiply(invert(parts), local);
    made->shear.a4 = made->shear.b4 = made->shear.c4 = 0;
    made->sheared =
        aiMatrix4Determinant(&parts) != 0 && !aiMatrix4AreEqualEpsilon(&made->shear, &IDENTITY, LEAST_SHEAR);
    vector t = made->translation, s = made->scale;
    struct aiQuaternion r = made->rotation;
    if (t.x != 0 || t.y != 0 || t.z != 0)
        set_numbers(made->item, "translation", (float[]){t.x * job->metres, t.y * job->metres, t.z * job->metres}, 3);
    if (r.x != 0 || r.y != 0 || r.z != 0)
        set_numbers(made->item, "rotation", (float[]){r.x, r.y, r.z, r.w}, 4);
    if (!aiVector3AreEqualEpsilon(&s, &(vector){1, 1, 1}, 1e-6f))
        set_numbers(made->item, "scale", (float[]){s.x, s.y, s.z}, 3);
}

static void add_node(conversion *job, const struct aiNode *source, int parent, matrix local) {
    if (job->node_count == MOST_NODES)
        fail("it has more than the limit of 1000000 nodes");
    int index;
    json_object *item = append(job->root, "nodes", &index);
    job->nodes = resize(job->nodes, (size_t)++job->node_count, sizeof *job->nodes);
    job->nodes[index] = (node){.source = source, .item = item, .parent = parent, .pivot = pivot_of(job, source)};
    if (source->mName.length > 0 && !is_made_up(source->mName.data))
        json_object_object_add(item, "name", new_text(source->mName.data));
    int twin = find_node(job, source->mName.data);
    if (twin <= 0 || job->nodes[twin].source->mNumMeshes > 0) /* a bone comes before a mesh of the same name */
        set_integer(job->node_of_name, source->mName.data, index);
    place(job, &job->nodes[index], job->nodes[index].pivot ? job->nodes[index].pivot->local : local);
    for (unsigned i = 0; i < source->mNumChildren; i++) {
        json_object_array_add(need_list(item, "children"), json_object_new_int(job->node_count));
        add_node(job, source->mChildren[i], index, source->mChildren[i]->mTransformation);
    }
}

void convert_nodes(conversion *job) {
    job->node_of_name = json_object_new_object();
    matrix axes = find_axes_and_unit(job);
    cancel_unit(job);
    add_node(job, job->scene->mRootNode, -1, axes);
    json_object_array_add(need_list(append(job->root, "scenes", NULL), "nodes"), json_object_new_int(0));
    set_integer(job->root, "scene", 0);
}
