/* Materials as OBJ, FBX and DAE have them, and their way into glTF. */
#ifndef SN_FORMATS_IMPORT_MATERIALS_H
#define SN_FORMATS_IMPORT_MATERIALS_H

#include "formats/gltf/document.h"

typedef enum sn_map_kind {
    SN_MAP_COLOUR,
    SN_MAP_OPACITY,
    SN_MAP_NORMAL,
    SN_MAP_BUMP, /* heights, or very often normals under the wrong name */
    SN_MAP_EMISSION,
    SN_MAP_ROUGHNESS,
    SN_MAP_METALNESS,
    SN_MAP_OCCLUSION,
    SN_MAP_KINDS
} sn_map_kind;

typedef struct sn_map {
    const char *file;          /* as the model spells it; NULL for no map */
    sn_bytes bytes;            /* the file, in the document's memory, if the model holds it */
    int set;                   /* of UVs */
    float offset[2], scale[2]; /* with V upward */
    bool clamped;
} sn_map;

typedef struct sn_plain_material {
    const char *name;
    float colour[3], emission[3], opacity, metalness;
    float roughness, shininess; /* negative if not stated. Shininess is a Phong exponent. */
    sn_map maps[SN_MAP_KINDS];
} sn_plain_material;

sn_plain_material sn_plain_material_defaults(const char *name);

/* Gives the document, which has its meshes but no material yet, these materials, and finds their pictures. The name
   of one that is not found is kept in the material's extras, as SN_MISSING_TEXTURES. */
sinew_status sn_add_plain_materials(sn_gltf *gltf, const sn_origin *origin, const sn_plain_material *materials,
                                    size_t count);

/* mtl.c */

typedef struct sn_material_library {
    sn_plain_material *materials;
    size_t count;
    json_object *index_of_name; /* the caller makes and frees it */
} sn_material_library;

/* The index of the material of this name, which is added if it is new. The name must last. */
sinew_status sn_need_material(sn_arena *arena, sn_material_library *library, const char *name, size_t *index);

/* Reads an MTL file's text, which must last, and which it writes in. Statements that make no sense are skipped. */
sinew_status sn_read_mtl(sn_arena *arena, sn_material_library *library, char *text, size_t size, const char *folder);

#endif
