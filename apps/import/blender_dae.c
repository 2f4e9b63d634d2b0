/* Since 2.80, Blender writes a skinned mesh's bind shape matrix within its parent, and the bones' inverse bind
   matrices from the world. The parent's own transform, usually the armature's, is missing between the two. */
#include <stdlib.h>
#include <string.h>

#include "import.h"

static bool is_from_new_blender(const struct aiScene *scene) {
    const struct aiMetadata *facts = scene->mMetaData;
    for (unsigned i = 0; facts && i < facts->mNumProperties; i++) {
        const struct aiString *text = facts->mValues[i].mType == AI_AISTRING ? facts->mValues[i].mData : NULL;
        if (text && strcmp(facts->mKeys[i].data, "SourceAsset_Generator") == 0)
            return strncmp(text->data, "Blender ", strlen("Blender ")) == 0 &&
                   strtod(text->data + strlen("Blender "), NULL) >= 2.8;
    }
    return false;
}

/* `above` is the frame of the node's parent. With no `bare`, it only tells whether there is anything to mend. */
static bool mend_below(const struct aiScene *scene, const struct aiScene *bare, const struct aiNode *holder,
                       matrix above) {
    bool found = false, moved = !aiMatrix4AreEqualEpsilon(&above, &IDENTITY, 1e-6f);
    for (unsigned i = 0; moved && i < holder->mNumMeshes; i++) {
        const struct aiMesh *mesh = scene->mMeshes[holder->mMeshes[i]];
        found |= mesh->mNumBones > 0;
        for (unsigned k = 0; bare && k < mesh->mNumBones; k++) {
            matrix inverse_bind = bare->mMeshes[holder->mMeshes[i]]->mBones[k]->mOffsetMatrix;
            matrix shape = multiply(invert(inverse_bind), mesh->mBones[k]->mOffsetMatrix);
            mesh->mBones[k]->mOffsetMatrix = multiply(multiply(inverse_bind, above), shape);
        }
    }
    matrix frame = holder->mParent ? multiply(above, holder->mTransformation) : above; /* the root's is assimp's own */
    for (unsigned i = 0; i < holder->mNumChildren; i++)
        found |= mend_below(scene, bare, holder->mChildren[i], frame);
    return found;
}

bool lacks_parent_binds(const struct aiScene *scene) {
    return is_from_new_blender(scene) && mend_below(scene, NULL, scene->mRootNode, IDENTITY);
}

void clear_bind_shapes(char *text, size_t size) {
    static const char tag[] = "<bind_shape_matrix>", identity[] = "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1";
    for (char *at = text, *end = text + size; (at = memmem(at, (size_t)(end - at), tag, strlen(tag)));) {
        at += strlen(tag);
        char *stop = memchr(at, '<', (size_t)(end - at));
        if (!stop || (size_t)(stop - at) < strlen(identity)) /* no sixteen numbers are shorter */
            continue;
        memset(at, ' ', (size_t)(stop - at));
        memcpy(stop - strlen(identity), identity, sizeof identity - 1);
    }
}

void add_parent_binds(const struct aiScene *scene, const struct aiScene *bare) {
    mend_below(scene, bare, scene->mRootNode, IDENTITY);
}
