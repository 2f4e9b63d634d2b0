/* Makes a model ready for a game engine, and writes it in that engine's format. */
#ifndef SINEW_EXPORT_H
#define SINEW_EXPORT_H

#include "anatomy.h"
#include "model.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SINEW_MAX_LODS 8

typedef enum sinew_format {
    SINEW_FORMAT_GLB = 0,
    SINEW_FORMAT_GLTF = 1, /* one file, with its data inside */
    SINEW_FORMAT_FBX = 2,  /* binary 7.4 */
    SINEW_FORMAT_VRM = 3,  /* 1.0. People only; it implies `forward`, `ground` and a T-pose. */
    SINEW_FORMAT_BVH = 4,  /* the skeleton and one clip */
} sinew_format;

typedef enum sinew_engine {
    SINEW_ENGINE_NONE = 0,
    SINEW_ENGINE_GODOT = 1,
    SINEW_ENGINE_UNITY = 2,
    SINEW_ENGINE_UNREAL = 3,
    SINEW_ENGINE_THREE = 4,
    SINEW_ENGINE_VRM = 5,
} sinew_engine;

typedef enum sinew_stance {
    SINEW_STANCE_KEEP = 0,
    SINEW_STANCE_T = 1, /* arms level, legs straight */
    SINEW_STANCE_A = 2, /* the same, with the arms 45 degrees down */
} sinew_stance;

/* The terms that a VRM file states. The defaults keep what a VRM source says, or else choose the strictest. */
typedef struct sinew_vrm_terms {
    size_t size;
    const char *title, *author, *copyright;
    const char *licence_url;  /* of terms beyond the VRM Public License 1.0 */
    const char *avatar_users; /* "onlyAuthor", "onlySeparatelyLicensedPerson" or "everyone" */
    const char *commercial;   /* "personalNonProfit", "personalProfit" or "corporation" */
    const char *modification; /* "prohibited", "allowModification" or "allowModificationRedistribution" */
    const char *credit;       /* "required" or "unnecessary" */
    bool redistribution;
    bool violent, sexual, political, antisocial; /* uses that it allows; political includes religious */
} sinew_vrm_terms;

SINEW_DEFAULTS(sinew_vrm_terms, sinew_vrm_defaults);

/* The defaults write a `.glb` and change nothing. What concerns people is passed over for other bodies. */
typedef struct sinew_export_options {
    size_t size;
    sinew_format format;

    /* These are baked into vertices, joints and clips, and leave no scaled or turned node above the bones. */
    float height; /* in metres; 0 keeps the size */
    bool ground;  /* the lowest point at height 0, and the body over the origin */
    bool forward; /* Y up, facing +Z */

    bool root;        /* a weightless top bone on the floor, which takes the clips' travel and turning */
    size_t triangles; /* the most that the finest level may have; 0: all */
    int lods;         /* levels `_LOD0`, `_LOD1`…, each with half the triangles of the one before; 0: as it is */

    sinew_stance stance;     /* a person's rest pose */
    sinew_convention names;  /* a person's bone names; SINEW_NAMES_OTHER keeps them */
    int twist;               /* twist bones for each of a person's limbs that has none */
    bool ik_bones;           /* Unreal's weightless `ik_` bones, which follow hands and feet; implies `root` */
    const char *loop_suffix; /* ends the name of each clip that loops; may be NULL */
    bool centimetres;        /* FBX and BVH: the file's unit, in place of metres */

    const char *clip;             /* BVH: the clip's name. NULL: the last. */
    const sinew_vrm_terms *terms; /* VRM; may be NULL */
} sinew_export_options;

SINEW_DEFAULTS(sinew_export_options, sinew_export_defaults);

/* The options that an engine's own documentation asks for. */
SINEW_API void sinew_export_preset_into(sinew_export_options *made, size_t size, sinew_engine engine);
static inline sinew_export_options sinew_export_preset(sinew_engine engine) {
    sinew_export_options made;
    sinew_export_preset_into(&made, sizeof made, engine);
    return made;
}

/* ".glb", ".gltf", ".fbx", ".vrm", ".bvh". NULL past the last. */
SINEW_API const char *sinew_format_ending(sinew_format format);

/* By the ending, in any letter case. False, leaving `format` as it was, if it is none of those. */
SINEW_API bool sinew_format_of_path(const char *path, sinew_format *format);

/* A model that was made ready, and how to write it. */
typedef struct sinew_export sinew_export;

/* `model` is not changed, and must outlive the export. Options that it cannot meet, such as VRM for an animal, fail
   with SINEW_ERROR_UNSUITABLE. Without `height`, a size that no character has warns with the code "odd-size". */
SINEW_API sinew_status sinew_export_create(sinew_context *context, const sinew_model *model,
                                           const sinew_export_options *options, sinew_export **ready);
SINEW_API void sinew_export_destroy(sinew_export *ready);

/* The model as it will be written. */
SINEW_API const sinew_model *sinew_export_model(const sinew_export *ready);

/* With `root`, how fast one of that model's clips travels over the floor, in its units a second. Otherwise 0. */
SINEW_API float sinew_export_ground_speed(const sinew_export *ready, size_t clip);

/* Both write the options' format, whatever the path's ending. The file appears whole or not at all. */
SINEW_API sinew_status sinew_export_save(sinew_context *context, const sinew_export *ready, const char *path);
SINEW_API sinew_status sinew_export_write(sinew_context *context, const sinew_export *ready, sinew_write_fn *write,
                                          void *user);

#ifdef __cplusplus
}
#endif
#endif
