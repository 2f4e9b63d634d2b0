/* An open project: what can be read from it, and saving its rig file. */
#include "project/project.h"

#include <string.h>

void sinew_project_destroy(sinew_project *project) {
    if (!project)
        return;
    sinew_rig_destroy(project->rig);
    sinew_model_destroy(project->model);
    sn_arena_free(&project->memory);
}

sinew_model *sinew_project_model(sinew_project *project) { return project->model; }

sinew_rig *sinew_project_rig(sinew_project *project) { return project->rig; }

const char *sinew_project_model_path(const sinew_project *project) { return project->model_path; }

const char *sinew_project_rig_path(const sinew_project *project) { return project->rig_path; }

const char *sinew_project_output_path(const sinew_project *project) { return project->output_path; }

bool sinew_project_was_resumed(const sinew_project *project) { return project->resumed; }

bool sinew_project_is_unsaved(const sinew_project *project) {
    return sinew_rig_revision(project->rig) != project->saved_revision;
}

bool sinew_project_model_changed(const sinew_project *project) {
    return sn_file_stamp(project->model_path) != project->model_stamp;
}

sinew_status sinew_project_adopt_model_rig(sinew_context *context, sinew_project *project) {
    const sinew_skeleton *skeleton = sinew_model_skeleton(project->model);
    if (!skeleton)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "%s: it has no skeleton of its own. Choose a template.",
                       project->model_path);
    sinew_weights *weights;
    SN_TRY(sinew_model_weights(context, project->model, &weights));
    sinew_status status = sinew_rig_adopt(context, project->rig, skeleton, weights);
    project->keeps_backup |= status == SINEW_OK && project->resumed;
    sinew_weights_destroy(weights);
    return status;
}

/* No earlier backup is overwritten, and a file that would not change needs none. */
static sinew_status keep_backup(sn_arena *scratch, const char *path, sn_bytes next) {
    sn_bytes old;
    SN_TRY(sn_read_file(scratch, path, SN_RIG_FILE_LIMIT, &old));
    if (old.size == next.size && memcmp(old.data, next.data, old.size) == 0)
        return SINEW_OK;
    const char *backup = sn_arena_format(scratch, "%s.bak", path);
    for (int number = 2; backup && sn_file_exists(backup); number++)
        backup = sn_arena_format(scratch, "%s.%d.bak", path, number);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(sn_write_file(scratch->context, backup, &old, 1));
    sn_warn(scratch->context, "backup-kept", "the old rig file is kept as %s.", backup);
    return SINEW_OK;
}

static sinew_status save(sn_arena *scratch, sinew_project *project) {
    sn_bytes text;
    SN_TRY(sn_rig_file_write(scratch, &project->job, project->model, project->rig, &text));
    if (project->keeps_backup && sn_file_exists(project->rig_path))
        SN_TRY(keep_backup(scratch, project->rig_path, text));
    project->keeps_backup = false;
    SN_TRY(sn_write_file(scratch->context, project->rig_path, &text, 1));
    project->saved_revision = sinew_rig_revision(project->rig);
    return SINEW_OK;
}

sinew_status sinew_project_save(sinew_context *context, sinew_project *project) {
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = save(&scratch, project);
    sn_arena_free(&scratch);
    return status;
}
