/* A model file together with its rig and its rig file. */
#ifndef SINEW_PROJECT_H
#define SINEW_PROJECT_H

#include "model.h"
#include "rig.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sinew_project sinew_project;

enum {
    SINEW_SETTING_FINGERS = 1,
    SINEW_SETTING_SPINE = 2,
    SINEW_SETTING_NECK = 4,
    SINEW_SETTING_TAIL = 8,
    SINEW_SETTING_EARS = 16,
    SINEW_SETTING_JAW = 32,
    SINEW_SETTING_TWIST = 64,
};

typedef struct sinew_project_options {
    size_t size;
    const sinew_load_options *load;
    const char *rig_path; /* NULL: `<model>.sinew`, beside the model */
    bool fresh;           /* do not read the rig file; saving keeps the old one as a backup */

    /* Each of the following overrules the rig file. */
    const sinew_template_settings *settings; /* its template, facing and up, where they are not AUTO */
    unsigned given_settings;                 /* a sum of SINEW_SETTING_… values: the other fields that count */
    const char *prefix;                      /* put before each bone's name in the rigged model */
    const char *const *excluded;             /* names of meshes or nodes: see sinew_rig_options */
    size_t excluded_count;
} sinew_project_options;

SINEW_DEFAULTS(sinew_project_options, sinew_project_defaults);

/* Loads the model, and its rig file if there is one, whose weights it makes again. Otherwise the rig has no bones.
   Given a `<model>_Rigged.glb` whose rig file and still model lie beside it, it opens those. If the model has changed
   since the rig file was saved, it warns with the code "model-changed". */
SINEW_API sinew_status sinew_project_open(sinew_context *context, const char *path,
                                          const sinew_project_options *options, sinew_project **project);
SINEW_API void sinew_project_destroy(sinew_project *project);

/* Both are the project's. The model stays as it was loaded: do not change it. */
SINEW_API sinew_model *sinew_project_model(sinew_project *project);
SINEW_API sinew_rig *sinew_project_rig(sinew_project *project);

SINEW_API const char *sinew_project_model_path(const sinew_project *project);
SINEW_API const char *sinew_project_rig_path(const sinew_project *project);
/* `<model>_Rigged.glb`, beside the model. */
SINEW_API const char *sinew_project_output_path(const sinew_project *project);

/* Whether the rig came from a rig file. */
SINEW_API bool sinew_project_was_resumed(const sinew_project *project);

/* Gives the rig the model's own skeleton and weights, to repair them. */
SINEW_API sinew_status sinew_project_adopt_model_rig(sinew_context *context, sinew_project *project);

/* A new model: the project's, with the rig's skeleton and its weights as they stand, stale or not. A rig without
   weights is completed first. With an adopted skeleton the model keeps its clips, and until a bone is edited, its
   nodes. */
SINEW_API sinew_status sinew_project_rigged_model(sinew_context *context, sinew_project *project, sinew_model **model);

/* Writes the rig file. The old one is kept as `.bak`, with a warning, if it was not read, if opening lost some of its
   work, or if the model's own rig has replaced it. Edits and guesses made since opening are saved with no backup. */
SINEW_API sinew_status sinew_project_save(sinew_context *context, sinew_project *project);

/* Whether the rig has changed since it was opened or saved. */
SINEW_API bool sinew_project_is_unsaved(const sinew_project *project);

/* Whether the model's file is no longer the one that was loaded. To follow it: save, and open it again. */
SINEW_API bool sinew_project_model_changed(const sinew_project *project);

#ifdef __cplusplus
}
#endif
#endif
