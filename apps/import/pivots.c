/* An FBX node's geometric transform, which 3ds Max writes for a moved pivot, acts on its own mesh alone. assimp folds
   it into the node, where children inherit it and skins and clips lose it. It shows only when pivots are preserved,
   as nodes of their own above the real one. */
#include <string.h>

#include "import.h"

#define MARK "_$AssimpFbx$_"

/* The definitions before the objects name these properties in nearly every file. */
bool may_have_pivots(const char *bytes, size_t size) {
    const char *end = bytes + size, *objects = FIND(bytes, end, "\7Objects");
    objects = objects ? objects : FIND(bytes, end, "\nObjects:");
    return FIND(objects ? objects : bytes, end, "Geometric") != NULL;
}

/* The part of `real`'s transform that `above` stands for, or NULL if it is another node. */
static const char *part_of(const struct aiNode *above, const struct aiNode *real) {
    size_t length = real->mName.length;
    bool belongs = above && strncmp(above->mName.data, real->mName.data, length) == 0 &&
                   strncmp(above->mName.data + length, MARK, strlen(MARK)) == 0;
    return belongs ? above->mName.data + length + strlen(MARK) : NULL;
}

void find_pivots(conversion *job, const struct aiNode *real) {
    pivot found = {real->mTransformation, IDENTITY};
    const char *part;
    for (const struct aiNode *above = real->mParent; (part = part_of(above, real)); above = above->mParent) {
        matrix *into = strncmp(part, "Geometric", strlen("Geometric")) == 0 ? &found.geometric : &found.local;
        *into = multiply(above->mTransformation, *into);
    }
    if (!aiMatrix4AreEqual(&found.geometric, &IDENTITY)) {
        job->pivot_of_name = job->pivot_of_name ? job->pivot_of_name : json_object_new_object();
        set_integer(job->pivot_of_name, real->mName.data, job->pivot_count);
        job->pivots = resize(job->pivots, (size_t)job->pivot_count + 1, sizeof(pivot));
        job->pivots[job->pivot_count++] = found;
    }
    for (unsigned i = 0; i < real->mNumChildren; i++)
        find_pivots(job, real->mChildren[i]);
}

const pivot *pivot_of(const conversion *job, const struct aiNode *source) {
    json_object *index = json_object_object_get(job->pivot_of_name, source->mName.data);
    return index ? &job->pivots[json_object_get_int(index)] : NULL;
}
