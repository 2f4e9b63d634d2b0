/* Soft bodies from and to files, and scenes that play them. docs/soft-bodies.md has the formats. */
#ifndef SINEW_SOFT_FILES_H
#define SINEW_SOFT_FILES_H

#include "model.h"
#include "soft.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SINEW_SOFT_MAX_SECONDS 3600

/* Under a scene file, a default leaves the choice to the file. */
typedef struct sinew_soft_options {
    size_t size;
    const sinew_load_options *load;
    size_t tet_count;    /* to fill a model with. 0: 5000 */
    sinew_unwrap unwrap; /* SINEW_UNWRAP_AUTO, which leaves a saved body's UVs alone */
    bool detail;         /* the model's own mesh rides in the tetrahedra */
} sinew_soft_options;

SINEW_DEFAULTS(sinew_soft_options, sinew_soft_defaults);

/* Fills the model's flat mesh, and unwraps it. */
SINEW_API sinew_status sinew_soft_body_from_model(sinew_context *context, sinew_model *model,
                                                  const sinew_soft_options *options, sinew_soft_body **body);

/* By the path's ending: a `.softbody`; TetGen's `.node` or `.ele`, `.msh`, `.mesh` or `.vtk`; or else any model. */
SINEW_API sinew_status sinew_soft_body_load(sinew_context *context, const char *path, const sinew_soft_options *options,
                                            sinew_soft_body **body);

/* Writes a `.softbody`, with all that the body holds but its grabs and events. The body does not change. */
SINEW_API sinew_status sinew_soft_body_save(sinew_context *context, sinew_soft_body *body, const char *path);

/* Bodies, with all that happens to them over time. */
typedef struct sinew_soft_scene sinew_soft_scene;

typedef enum sinew_soft_recording {
    SINEW_SOFT_RECORD_NOTHING = 0,
    SINEW_SOFT_RECORD_MORPHS = 1, /* for sinew_soft_scene_model */
    SINEW_SOFT_RECORD_FILM = 2,   /* for sinew_soft_scene_save_picture */
} sinew_soft_recording;

/* `body_path` is what sinew_soft_body_load takes. Without a `scene_path`, the body drops onto a floor below it. */
SINEW_API sinew_status sinew_soft_scene_load(sinew_context *context, const char *body_path, const char *scene_path,
                                             const sinew_soft_options *options, sinew_soft_scene **scene);
SINEW_API void sinew_soft_scene_destroy(sinew_soft_scene *scene);

/* Adds a cut of the first body, at a time. */
SINEW_API sinew_status sinew_soft_scene_add_cut(sinew_context *context, sinew_soft_scene *scene, const sinew_cut *cut,
                                                float time);

/* Ties the first body to its model's rig, which plays one of the model's clips or a built-in one, over and over. */
SINEW_API sinew_status sinew_soft_scene_set_clip(sinew_context *context, sinew_soft_scene *scene, const char *name);

/* How long its file says that it lasts; else its clip's length, or 2. */
SINEW_API float sinew_soft_scene_seconds(const sinew_soft_scene *scene);

/* A scene is played once. After a failure its bodies stand where they had got to. */
SINEW_API sinew_status sinew_soft_scene_play(sinew_context *context, sinew_soft_scene *scene, float seconds,
                                             sinew_soft_recording recording);

SINEW_API size_t sinew_soft_scene_body_count(const sinew_soft_scene *scene);
/* The body stays the scene's. */
SINEW_API sinew_soft_body *sinew_soft_scene_body(sinew_soft_scene *scene, size_t index);

/* The bodies' surfaces as they are now; or, if morphs were recorded, as they began, with a morph-target clip. */
SINEW_API sinew_status sinew_soft_scene_model(sinew_context *context, sinew_soft_scene *scene, sinew_model **model);

/* Writes a `.png` of the scene as it is now, or a `.gif` of the film that was recorded. */
SINEW_API sinew_status sinew_soft_scene_save_picture(sinew_context *context, sinew_soft_scene *scene, const char *path);

#ifdef __cplusplus
}
#endif
#endif
