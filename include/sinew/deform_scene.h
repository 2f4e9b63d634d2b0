/* Scene files, which describe one object and what deforms it, and text as an object. docs/deform.md has the format. */
#ifndef SINEW_DEFORM_SCENE_H
#define SINEW_DEFORM_SCENE_H

#include "model.h"
#include "modifiers.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sinew_deform_scene sinew_deform_scene;

/* An error names the field, as in "armatures[0].bones[2].parent". A font is read from the scene's folder or the
   system's fonts, unless the options allow outside files. */
SINEW_API sinew_status sinew_deform_scene_load(sinew_context *context, const char *path,
                                               const sinew_load_options *options, sinew_deform_scene **scene);

/* A scene whose object is the outline of UTF-8 text, as curves in the XY plane, with an em of `size`. The font is
   TrueType or OpenType. Use fonts that you trust: only their tables' bounds are checked. */
SINEW_API sinew_status sinew_deform_scene_from_text(sinew_context *context, const char *font_path, const char *text,
                                                    float size, sinew_deform_scene **scene);
SINEW_API void sinew_deform_scene_destroy(sinew_deform_scene *scene);

/* Copy the struct to give it other modifiers. Its arrays are the scene's. */
SINEW_API const sinew_object *sinew_deform_scene_object(const sinew_deform_scene *scene);

/* Whether the scene asks for vertex groups instead of deformed points. */
SINEW_API bool sinew_deform_scene_makes_groups(const sinew_deform_scene *scene);

/* The deformed object as triangles in world space. A scene that makes groups fails with SINEW_ERROR_UNSUITABLE. */
SINEW_API sinew_status sinew_deform_scene_model(sinew_context *context, const sinew_deform_scene *scene,
                                                sinew_model **model);

/* Does what the scene asks. A `.json` path gets the positions or the groups; `.glb` or `.gltf` gets that model. */
SINEW_API sinew_status sinew_deform_scene_run(sinew_context *context, const sinew_deform_scene *scene,
                                              const char *path);

#ifdef __cplusplus
}
#endif
#endif
