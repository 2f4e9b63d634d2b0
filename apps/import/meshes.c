/* Meshes with their morph targets. assimp gives each corner a vertex of its own, so equal ones are joined here. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "import.h"

/* One attribute's values for each vertex. */
typedef struct stream {
    json_object *owner;
    char name[16];
    int width, component;
    uint8_t *values;
    size_t stride;
} stream;

typedef struct primitive {
    conversion *job;
    const struct aiMesh *mesh;
    const node *holder;
    bool moved;
    matrix move; /* what the holder's own transform leaves to the vertices */
    stream *streams;
    int stream_count;
} primitive;

static void *add_stream(primitive *made, json_object *owner, const char *name, int width, int component) {
    made->streams = resize(made->streams, (size_t)made->stream_count + 1, sizeof(stream));
    stream *added = &made->streams[made->stream_count++];
    *added = (stream){owner, "", width, component, .stride = (size_t)width * (component == COMPONENT_UINT16 ? 2 : 4)};
    snprintf(added->name, sizeof added->name, "%s", name);
    return added->values = allocate(made->mesh->mNumVertices, added->stride);
}

static vector *add_positions(primitive *made, json_object *owner, const vector *source) {
    vector *positions = add_stream(made, owner, "POSITION", 3, COMPONENT_FLOAT);
    for (unsigned i = 0; i < made->mesh->mNumVertices; i++) {
        positions[i] = source[i];
        if (made->moved)
            aiTransformVecByMatrix4(&positions[i], &made->move);
        aiVector3Scale(&positions[i], made->job->metres);
    }
    return positions;
}

static vector *add_normals(primitive *made, json_object *owner, const vector *source) {
    vector *normals = add_stream(made, owner, "NORMAL", 3, COMPONENT_FLOAT);
    matrix map = invert(made->move);
    map.a4 = map.b4 = map.c4 = 0;
    aiTransposeMatrix4(&map);
    for (unsigned i = 0; i < made->mesh->mNumVertices; i++) {
        vector normal = source[i];
        if (made->moved)
            aiTransformVecByMatrix4(&normal, &map);
        float length = aiVector3Length(&normal);
        normals[i] = length > 1e-12f && isfinite(length)
                         ? (vector){normal.x / length, normal.y / length, normal.z / length}
                         : (vector){0, 1, 0};
    }
    return normals;
}

static void add_uvs(primitive *made, json_object *attributes) {
    for (int set = 0; set < AI_MAX_NUMBER_OF_TEXTURECOORDS && made->mesh->mTextureCoords[set]; set++) {
        char name[16];
        snprintf(name, sizeof name, "TEXCOORD_%d", set);
        struct aiVector2D *uvs = add_stream(made, attributes, name, 2, COMPONENT_FLOAT);
        for (unsigned i = 0; i < made->mesh->mNumVertices; i++) {
            vector uv = made->mesh->mTextureCoords[set][i];
            if (isfinite(uv.x + uv.y))
                uvs[i] = (struct aiVector2D){uv.x, 1 - uv.y};
        }
    }
}

static float fraction(float value) { return fminf(fmaxf(value, 0), 1); }

static float linear(float srgb) {
    srgb = fraction(srgb);
    return srgb <= 0.04045f ? srgb / 12.92f : fraction(powf((srgb + 0.055f) / 1.055f, 2.4f));
}

/* A layer that is all black was never painted, and in glTF would blacken the material. */
static void add_colours(primitive *made, json_object *attributes) {
    const struct aiColor4D *source = made->mesh->mColors[0];
    bool painted = false;
    for (unsigned i = 0; source && i < made->mesh->mNumVertices; i++)
        painted |= source[i].r + source[i].g + source[i].b > 0;
    struct aiColor4D *colours = painted ? add_stream(made, attributes, "COLOR_0", 4, COMPONENT_FLOAT) : NULL;
    for (unsigned i = 0; colours && i < made->mesh->mNumVertices; i++)
        colours[i] =
            (struct aiColor4D){linear(source[i].r), linear(source[i].g), linear(source[i].b), fraction(source[i].a)};
}

static void subtract(vector *values, const vector *base, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        aiVector3Subtract(&values[i], &base[i]);
}

static void add_shape(primitive *made, json_object *item, unsigned target_count) {
    const struct aiMesh *mesh = made->mesh;
    json_object *attributes = need_object(item, "attributes");
    const vector *positions = add_positions(made, attributes, mesh->mVertices);
    const vector *normals = mesh->mNormals ? add_normals(made, attributes, mesh->mNormals) : NULL;
    for (unsigned i = 0; i < target_count; i++) {
        unsigned source = made->holder->target_sources[i];
        const struct aiAnimMesh *target = source < mesh->mNumAnimMeshes ? mesh->mAnimMeshes[source] : NULL;
        bool whole = target && target->mVertices && target->mNumVertices == mesh->mNumVertices;
        json_object *owner = append(item, "targets", NULL);
        subtract(add_positions(made, owner, whole ? target->mVertices : mesh->mVertices), positions,
                 mesh->mNumVertices);
        if (whole && normals && target->mNormals &&
            memcmp(target->mNormals, mesh->mNormals, mesh->mNumVertices * sizeof(vector)) != 0)
            subtract(add_normals(made, owner, target->mNormals), normals, mesh->mNumVertices);
    }
}

static bool same_vertex(const primitive *made, size_t a, size_t b) {
    for (const stream *at = made->streams; at < made->streams + made->stream_count; at++)
        if (memcmp(at->values + a * at->stride, at->values + b * at->stride, at->stride) != 0)
            return false;
    return true;
}

static uint64_t hash_vertex(const primitive *made, size_t vertex) {
    uint64_t hash = 0;
    for (const stream *at = made->streams; at < made->streams + made->stream_count; at++) {
        for (size_t offset = 0; offset < at->stride; offset += sizeof(uint32_t)) {
            uint32_t word;
            memcpy(&word, at->values + vertex * at->stride + offset, sizeof word);
            hash = (hash ^ hash >> 29 ^ word) * 0x9E3779B97F4A7C15u;
        }
    }
    return hash >> 32;
}

/* Moves the distinct vertices to the front of each stream, and returns their count. */
static uint32_t join_vertices(primitive *made, uint32_t *new_index) {
    size_t slot_count = 2 * (size_t)made->mesh->mNumVertices;
    uint32_t *slots = allocate(slot_count, sizeof *slots), count = 0; /* a vertex plus one */
    for (size_t vertex = 0; vertex < made->mesh->mNumVertices; vertex++) {
        size_t slot = hash_vertex(made, vertex) % slot_count;
        while (slots[slot] && !same_vertex(made, slots[slot] - 1, vertex))
            slot = (slot + 1) % slot_count;
        if (!slots[slot]) {
            for (const stream *at = made->streams; at < made->streams + made->stream_count; at++)
                memmove(at->values + count * at->stride, at->values + vertex * at->stride, at->stride);
            slots[slot] = ++count;
        }
        new_index[vertex] = slots[slot] - 1;
    }
    free(slots);
    return count;
}

static size_t triangle_count(const struct aiMesh *mesh) {
    size_t count = 0;
    for (unsigned i = 0; mesh->mVertices && i < mesh->mNumFaces; i++)
        count += mesh->mFaces[i].mNumIndices == 3;
    return count;
}

static void write_primitive(primitive *made, json_object *item) {
    const struct aiMesh *mesh = made->mesh;
    uint32_t *new_index = allocate(mesh->mNumVertices, sizeof *new_index), count = join_vertices(made, new_index);
    uint32_t *corners = allocate(3 * triangle_count(mesh), sizeof *corners);
    size_t corner_count = 0;
    bool mirrored = aiMatrix4Determinant(&made->move) < 0;
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++) {
        for (int k = 0; face->mNumIndices == 3 && k < 3; k++) {
            unsigned vertex = face->mIndices[mirrored ? 2 - k : k];
            if (vertex >= mesh->mNumVertices)
                fail("a triangle's index is out of range");
            corners[corner_count++] = new_index[vertex];
        }
    }
    set_integer(item, "indices", add_accessor(made->job, corners, corner_count, 1, COMPONENT_UINT32, false));
    for (const stream *at = made->streams; at < made->streams + made->stream_count; at++) {
        bool bounded = strcmp(at->name, "POSITION") == 0;
        set_integer(at->owner, at->name, add_accessor(made->job, at->values, count, at->width, at->component, bounded));
        free(at->values);
    }
    free(new_index);
    free(corners);
}

static void add_primitive(conversion *job, json_object *owner, int index, int skin, const struct aiMesh *mesh) {
    const node *holder = &job->nodes[index];
    bool sheared = holder->sheared && mesh->mNumBones == 0;
    primitive made = {job, mesh, holder, sheared || holder->pivot, sheared ? holder->shear : IDENTITY};
    if (holder->pivot)
        made.move = multiply(made.move, holder->pivot->geometric);
    json_object *item = append(owner, "primitives", NULL), *attributes = need_object(item, "attributes");
    add_shape(&made, item, made.holder->target_count);
    add_uvs(&made, attributes);
    add_colours(&made, attributes);
    if (skin >= 0) {
        uint16_t *joints = add_stream(&made, attributes, "JOINTS_0", INFLUENCES, COMPONENT_UINT16);
        weigh(job, skin, index, mesh, joints, add_stream(&made, attributes, "WEIGHTS_0", INFLUENCES, COMPONENT_FLOAT));
    }
    if (mesh->mMaterialIndex < job->scene->mNumMaterials)
        set_integer(item, "material", mesh->mMaterialIndex);
    write_primitive(&made, item);
}

/* assimp names an FBX target "channel.shape", and the two are nearly always alike. */
static json_object *target_name(const char *name) {
    size_t half = strlen(name) / 2;
    return new_text(name[half] == '.' && strncmp(name, name + half + 1, half) == 0 ? name + half + 1 : name);
}

static int add_mesh(conversion *job, int index, int skin, const struct aiMesh *fullest) {
    const struct aiNode *holder = job->nodes[index].source;
    int added;
    json_object *item = append(job->root, "meshes", &added);
    json_object_object_add(item, "name", new_text(fullest->mName.length ? fullest->mName.data : holder->mName.data));
    for (unsigned i = 0; i < holder->mNumMeshes; i++)
        if (triangle_count(job->scene->mMeshes[holder->mMeshes[i]]) > 0)
            add_primitive(job, item, index, skin, job->scene->mMeshes[holder->mMeshes[i]]);
    for (unsigned i = 0; i < fullest->mNumAnimMeshes; i++)
        json_object_array_add(need_list(need_object(item, "extras"), "targetNames"),
                              target_name(fullest->mAnimMeshes[job->nodes[index].target_sources[i]]->mName.data));
    const node *made = &job->nodes[index];
    bool weighted = false;
    for (unsigned i = 0; i < made->target_count; i++)
        weighted |= made->target_weights[i] != 0;
    if (weighted)
        set_numbers(item, "weights", made->target_weights, (int)made->target_count);
    return added;
}

/* Of the node's meshes that have triangles, the one with the most morph targets. NULL if there is none. */
static const struct aiMesh *fullest_mesh(const struct aiScene *scene, const struct aiNode *holder) {
    const struct aiMesh *fullest = NULL;
    for (unsigned i = 0; i < holder->mNumMeshes; i++) {
        const struct aiMesh *mesh = scene->mMeshes[holder->mMeshes[i]];
        if (triangle_count(mesh) > 0 && (!fullest || mesh->mNumAnimMeshes > fullest->mNumAnimMeshes))
            fullest = mesh;
    }
    return fullest;
}

static bool same_meshes(const struct aiNode *a, const struct aiNode *b) {
    return a->mNumMeshes == b->mNumMeshes && memcmp(a->mMeshes, b->mMeshes, a->mNumMeshes * sizeof *a->mMeshes) == 0;
}

void convert_meshes(conversion *job) {
    struct {
        const struct aiNode *holder;
        int mesh;
    } *plain = allocate(job->scene->mNumMeshes, sizeof *plain); /* by first mesh: what an instance may share */
    for (int i = 0; i < job->node_count; i++) {
        node *holder = &job->nodes[i];
        const struct aiMesh *fullest = fullest_mesh(job->scene, holder->source);
        if (!fullest)
            continue;
        describe_targets(job, fullest, holder);
        int skin = choose_skin(job, i);
        unsigned first = holder->source->mMeshes[0];
        bool shareable = skin < 0 && !holder->sheared && !holder->pivot;
        bool shared = shareable && plain[first].holder && same_meshes(plain[first].holder, holder->source);
        int mesh = shared ? plain[first].mesh : add_mesh(job, i, skin, fullest);
        set_integer(holder->item, "mesh", mesh);
        if (skin >= 0)
            set_integer(holder->item, "skin", skin);
        if (shareable) {
            plain[first].holder = holder->source;
            plain[first].mesh = mesh;
        }
    }
}
