/* Materials, in the plain terms of src/formats/import/materials.h. */
#include <assimp/material.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import.h"

static const struct {
    const char *name;
    enum aiTextureType types[2];
} maps[] = {
    {"colour", {aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE}},
    {"opacity", {aiTextureType_OPACITY, aiTextureType_OPACITY}},
    {"normal", {aiTextureType_NORMALS, aiTextureType_NORMAL_CAMERA}},
    {"bump", {aiTextureType_HEIGHT, aiTextureType_HEIGHT}},
    {"emission", {aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE}},
    {"roughness", {aiTextureType_DIFFUSE_ROUGHNESS, aiTextureType_DIFFUSE_ROUGHNESS}},
    {"metalness", {aiTextureType_METALNESS, aiTextureType_METALNESS}},
    {"occlusion", {aiTextureType_AMBIENT_OCCLUSION, aiTextureType_AMBIENT_OCCLUSION}},
};

static const char *last_part(const char *path) {
    for (const char *at = path; *at; at++)
        if (*at == '/' || *at == '\\')
            path = at + 1;
    return path;
}

/* The picture in the file that a path means, or -1. "*2" is the third. */
static int find_embedded(const struct aiScene *scene, const char *path) {
    if (path[0] == '*')
        return strtoul(path + 1, NULL, 10) < scene->mNumTextures ? (int)strtoul(path + 1, NULL, 10) : -1;
    int found = -1;
    for (unsigned i = 0; i < scene->mNumTextures; i++) {
        const char *name = scene->mTextures[i]->mFilename.data;
        if (strcmp(name, path) == 0 || (found < 0 && strcmp(last_part(name), last_part(path)) == 0))
            found = (int)i;
    }
    return found;
}

static void add_map(conversion *job, const struct aiMaterial *material, enum aiTextureType type, json_object *map,
                    int *view_of_picture) {
    struct aiString path = {0};
    unsigned set = 0;
    aiGetMaterialTexture(material, type, 0, &path, NULL, &set, NULL, NULL, NULL, NULL);
    json_object_object_add(map, "file", new_text(path.data));
    set_integer(map, "set", (int)set);
    int embedded = find_embedded(job->scene, path.data);
    const struct aiTexture *picture = embedded < 0 ? NULL : job->scene->mTextures[embedded];
    if (picture && picture->mHeight == 0 && picture->mWidth > 0) { /* a whole file of mWidth bytes */
        if (view_of_picture[embedded] == 0)
            view_of_picture[embedded] = add_view(job, picture->pcData, picture->mWidth) + 1;
        set_integer(map, "bufferView", view_of_picture[embedded] - 1);
    }
    float moved[5]; /* as an aiUVTransform */
    if (aiGetMaterialFloatArray(material, AI_MATKEY_UVTRANSFORM(type, 0), moved, &(unsigned){5}) == AI_SUCCESS &&
        isfinite(moved[0] + moved[1] + moved[2] + moved[3])) {
        set_numbers(map, "offset", moved, 2);
        set_numbers(map, "scale", moved + 2, 2);
    }
}

static void copy_colour(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
                        json_object *item, const char *name) {
    struct aiColor4D colour;
    if (!json_object_object_get(item, name) && aiGetMaterialColor(material, key, type, index, &colour) == AI_SUCCESS &&
        isfinite(colour.r + colour.g + colour.b))
        set_numbers(item, name, (float[]){colour.r, colour.g, colour.b}, 3);
}

static void copy_number(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
                        json_object *item, const char *name) {
    float value;
    if (aiGetMaterialFloatArray(material, key, type, index, &value, NULL) == AI_SUCCESS && isfinite(value))
        set_number(item, name, value);
}

void convert_materials(conversion *job) {
    int *view_of_picture = allocate(job->scene->mNumTextures, sizeof(int)); /* plus one */
    for (unsigned i = 0; i < job->scene->mNumMaterials; i++) {
        const struct aiMaterial *material = job->scene->mMaterials[i];
        json_object *item = append(job->root, "materials", NULL);
        struct aiString name;
        if (aiGetMaterialString(material, AI_MATKEY_NAME, &name) == AI_SUCCESS)
            json_object_object_add(item, "name", new_text(name.data));
        copy_colour(material, AI_MATKEY_BASE_COLOR, item, "colour");
        copy_colour(material, AI_MATKEY_COLOR_DIFFUSE, item, "colour");
        copy_colour(material, AI_MATKEY_COLOR_EMISSIVE, item, "emission");
        copy_number(material, AI_MATKEY_OPACITY, item, "opacity");
        copy_number(material, AI_MATKEY_SHININESS, item, "shininess");
        copy_number(material, AI_MATKEY_METALLIC_FACTOR, item, "metalness");
        if (json_object_object_get(item, "metalness")) /* or it is only assimp's guess from the shininess */
            copy_number(material, AI_MATKEY_ROUGHNESS_FACTOR, item, "roughness");
        for (size_t k = 0; k < sizeof maps / sizeof *maps; k++) {
            enum aiTextureType type = maps[k].types[aiGetMaterialTextureCount(material, maps[k].types[0]) == 0];
            if (aiGetMaterialTextureCount(material, type) > 0)
                add_map(job, material, type, need_object(need_object(item, "maps"), maps[k].name), view_of_picture);
        }
    }
}
