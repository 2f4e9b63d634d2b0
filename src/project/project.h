/* The inside of sinew_project. */
#ifndef SN_PROJECT_PROJECT_H
#define SN_PROJECT_PROJECT_H

#include "formats/rig_file/rig_file.h"
#include "sinew/project.h"

struct sinew_project {
    sn_arena memory;
    const char *model_path, *rig_path, *output_path;
    uint64_t model_stamp;
    sinew_model *model;
    sinew_rig *rig;
    sn_rig_job job;
    bool resumed;
    bool keeps_backup; /* the next save would lose something that the rig file holds */
    uint64_t saved_revision;
};

/* own_clips.c. For each of the model's bones, the one of its adopted rig that it has become, or -1. NULL if the arena
   fails. */
int *sn_find_heirs(sn_arena *arena, const sinew_project *project);

/* rigged_clip.c. Gives a model from sn_model_revise_rig the bones' tracks of the project's model. `chained` is the
   skeleton that it was given. */
sinew_status sn_refill_own_clips(sinew_context *context, const sinew_project *project, const sinew_skeleton *chained,
                                 sinew_model *rigged);

#endif
