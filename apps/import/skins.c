/* Skins and weights. assimp gives each mesh its own bones; meshes that were bound alike share one skin here. */
#include <math.h>
#include <string.h>

#include "import.h"

enum { MOST_JOINTS = UINT16_MAX };

typedef struct skin {
    int count;
    int *nodes;
    matrix *inverse_binds;
    int *joint_of_node; /* plus one */
} skin;

static bool alike(const matrix *a, const matrix *b) {
    float size = hypotf(hypotf(a->a1, a->b1), a->c1), reach = hypotf(hypotf(a->a4, a->b4), a->c4);
    const float *first = &a->a1, *second = &b->a1;
    for (int i = 0; i < 12; i++)
        if (!(fabsf(first[i] - second[i]) <= 1e-4f * (i % 4 == 3 ? reach + 0.01f * size : size)))
            return false;
    return true;
}

static int add_joint(skin *chosen, int bone, matrix bind) {
    if (chosen->joint_of_node[bone] == 0) {
        if (chosen->count == MOST_JOINTS)
            fail("a skin has more than the limit of 65535 bones");
        chosen->joint_of_node[bone] = ++chosen->count;
        chosen->nodes = resize(chosen->nodes, (size_t)chosen->count, sizeof *chosen->nodes);
        chosen->inverse_binds = resize(chosen->inverse_binds, (size_t)chosen->count, sizeof(matrix));
        chosen->nodes[chosen->count - 1] = bone;
        chosen->inverse_binds[chosen->count - 1] = bind;
    }
    return chosen->joint_of_node[bone] - 1;
}

static skin gather_bones(const conversion *job, const struct aiNode *holder) {
    skin own = {0};
    for (unsigned i = 0; i < holder->mNumMeshes; i++) {
        const struct aiMesh *mesh = job->scene->mMeshes[holder->mMeshes[i]];
        for (unsigned k = 0; k < mesh->mNumBones; k++) {
            int bone = find_node(job, mesh->mBones[k]->mName.data);
            if (bone >= 0 && !own.joint_of_node)
                own.joint_of_node = allocate((size_t)job->node_count, sizeof(int));
            if (bone >= 0)
                add_joint(&own, bone, inverse_bind_of(job, mesh->mBones[k]));
        }
    }
    return own;
}

static bool agree(const skin *old, const skin *own) {
    bool shared = false;
    for (int i = 0; i < own->count; i++) {
        int joint = old->joint_of_node[own->nodes[i]] - 1;
        if (joint >= 0 && !alike(&old->inverse_binds[joint], &own->inverse_binds[i]))
            return false;
        shared |= joint >= 0;
    }
    return shared;
}

int choose_skin(conversion *job, int index) {
    skin own = gather_bones(job, job->nodes[index].source);
    if (own.count == 0)
        return -1;
    for (int i = 0; i < job->skin_count; i++) {
        if (!agree(&job->skins[i], &own))
            continue;
        for (int k = 0; k < own.count; k++)
            add_joint(&job->skins[i], own.nodes[k], own.inverse_binds[k]);
        return i;
    }
    job->skins = resize(job->skins, (size_t)job->skin_count + 1, sizeof(skin));
    job->skins[job->skin_count] = own;
    return job->skin_count++;
}

/* Keeps the strongest, in descending order. */
static void add_influence(uint16_t *joints, float *weights, int joint, float weight) {
    int at = 0;
    while (at < INFLUENCES - 1 && weights[at] > 0 && joints[at] != joint)
        at++;
    if (weights[at] > 0 && joints[at] == joint)
        weight += weights[at];
    if (weight <= weights[at])
        return;
    for (; at > 0 && weights[at - 1] < weight; at--) {
        joints[at] = joints[at - 1];
        weights[at] = weights[at - 1];
    }
    joints[at] = (uint16_t)joint;
    weights[at] = weight;
}

void weigh(conversion *job, int index, int holder, const struct aiMesh *mesh, uint16_t *joints, float *weights) {
    skin *chosen = &job->skins[index];
    for (unsigned i = 0; i < mesh->mNumBones; i++) {
        const struct aiBone *bone = mesh->mBones[i];
        int bone_node = find_node(job, bone->mName.data);
        for (unsigned k = 0; bone_node >= 0 && bone->mWeights && k < bone->mNumWeights; k++) {
            size_t vertex = bone->mWeights[k].mVertexId;
            if (vertex < mesh->mNumVertices && bone->mWeights[k].mWeight > 0 && bone->mWeights[k].mWeight < 1e30f)
                add_influence(joints + INFLUENCES * vertex, weights + INFLUENCES * vertex,
                              chosen->joint_of_node[bone_node] - 1, bone->mWeights[k].mWeight);
        }
    }
    for (size_t vertex = 0; vertex < mesh->mNumVertices; vertex++) {
        float *row = weights + INFLUENCES * vertex;
        if (row[0] == 0) { /* glTF has no vertex without a bone, so it stays with the root */
            matrix still = multiply(invert(job->nodes[0].world), job->nodes[holder].world);
            add_influence(joints + INFLUENCES * vertex, row, add_joint(chosen, 0, still), 1);
        }
        float sum = row[0] + row[1] + row[2] + row[3];
        for (int i = 1; i < INFLUENCES; i++)
            row[i] /= sum;
        row[0] = 1 - (row[1] + row[2] + row[3]);
    }
}

void write_skins(conversion *job) {
    for (int i = 0; i < job->skin_count; i++) {
        const skin *chosen = &job->skins[i];
        json_object *item = append(job->root, "skins", NULL);
        for (int k = 0; k < chosen->count; k++) {
            json_object_array_add(need_list(item, "joints"), json_object_new_int(chosen->nodes[k]));
            matrix *bind = &chosen->inverse_binds[k];
            bind->a4 *= job->metres;
            bind->b4 *= job->metres;
            bind->c4 *= job->metres;
            bind->d1 = bind->d2 = bind->d3 = 0;
            bind->d4 = 1;
            aiTransposeMatrix4(bind);
        }
        set_integer(item, "inverseBindMatrices",
                    add_accessor(job, chosen->inverse_binds, (size_t)chosen->count, 16, COMPONENT_FLOAT, false));
    }
}
