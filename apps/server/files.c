/* The open model: opening it, following it on disk, and its history. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/folder.h"
#include "server/keyed.h"
#include "server/posing.h"

sinew_status editor_open(editor *e, const char *path) {
    sinew_project_options options = sinew_project_defaults();
    options.load = &e->load;
    sinew_project *project = NULL;
    sinew_status status = sinew_project_open(e->context, path, &options, &project);
    if (status != SINEW_OK)
        return status;
    editor_close_model(e);
    e->project = project;
    e->rig = sinew_project_rig(project);
    e->model_serial++;
    for (size_t i = 0; i < sinew_context_warning_count(e->context); i++)
        e->model_changed = e->model_changed || strcmp(sinew_context_warning(e->context, i).code, "model-changed") == 0;

    char folder[PATH_MAX];
    const char *opened = sinew_project_model_path(project);
    snprintf(folder, sizeof folder, "%.*s.", (int)(folder_base_name(opened) - opened), opened);
    if (!realpath(folder, e->folder))
        memcpy(e->folder, folder, sizeof folder);
    return SINEW_OK;
}

/* A model that fits no template is still worth opening: its bones are then placed by hand. */
static sinew_status guess_template(editor *e, message *m) {
    sinew_status status = sinew_rig_set_template(e->context, e->rig, NULL);
    if (status != SINEW_ERROR_UNSUITABLE)
        return status;
    editor_notice(m, "warning", "%s", sinew_context_error(e->context));
    sinew_template_settings settings = sinew_template_defaults();
    settings.kind = SINEW_TEMPLATE_CUSTOM;
    return sinew_rig_set_template(e->context, e->rig, &settings);
}

/* The page's first request for each model. */
static sinew_status start(editor *e, message *m) {
    posing_close(e);
    if (!e->project || e->started)
        return SINEW_OK;
    sinew_status status = SINEW_OK;
    if (sinew_rig_template(e->rig)->kind == SINEW_TEMPLATE_AUTO)
        status = guess_template(e, m);
    if (status == SINEW_OK)
        status = markers_show_skeleton(e);
    keyed_load(e, m);
    sinew_rig_forget_history(e->rig);
    e->started = true;
    return status;
}

static sinew_status follow_changed_model(editor *e, message *m) {
    editor_save(e);
    if (e->save_error[0])
        return SINEW_OK; /* the markers and bones would be lost; the page shows the error */
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", sinew_project_model_path(e->project));
    sinew_status status = editor_open(e, path);
    if (status == SINEW_OK)
        return start(e, m);
    if (!e->reload_failed && status != SINEW_ERROR_CANCELLED)
        editor_notice(m, "warning", "The model has changed on disk, but the old one is still shown: %s",
                      sinew_context_error(e->context));
    e->reload_failed = true;
    sinew_context_reset(e->context);
    return SINEW_OK;
}

/* An idle page asks now and then, to learn of saves, other tabs and the disk. */
static sinew_status sync_page(editor *e, message *m) {
    return e->project && sinew_project_model_changed(e->project) ? follow_changed_model(e, m) : SINEW_OK;
}

static sinew_status do_nothing(editor *e, message *m) {
    (void)e, (void)m;
    return SINEW_OK;
}

static sinew_status adopt(editor *e, message *m) {
    if (!sinew_model_skeleton(sinew_project_model(e->project)))
        return message_fail(m, "This model has no skeleton of its own. Place the markers instead.");
    return sinew_project_adopt_model_rig(e->context, e->project);
}

static sinew_status undo(editor *e, message *m) {
    (void)m;
    if (posing_can_step(e, -1))
        posing_step(e, -1);
    else
        sinew_rig_undo(e->rig);
    return SINEW_OK;
}

static sinew_status redo(editor *e, message *m) {
    (void)m;
    if (posing_can_step(e, 1))
        posing_step(e, 1);
    else
        sinew_rig_redo(e->rig);
    return SINEW_OK;
}

static void describe(editor *e, json_object *state) {
    json_object *model = put_object(state, "model");
    put_integer(model, "serial", e->model_serial);
    put_text(model, "name", folder_base_name(sinew_project_model_path(e->project)));
    put_text(model, "rigFile", folder_base_name(sinew_project_rig_path(e->project)));
    put_text(model, "exportName", folder_base_name(sinew_project_output_path(e->project)));
    put_flag(model, "rigged", sinew_model_skeleton(sinew_project_model(e->project)) != NULL);
    put_flag(model, "adopted", sinew_rig_is_adopted(e->rig));
    put_flag(model, "changed", e->model_changed);
    put_flag(model, "started", e->started);
    put_flag(model, "mayClose", e->may_close);
    put_flag(model, "unsaved", editor_is_unsaved(e));
    put_text(model, "saveError", e->save_error);
    put_flag(model, "canUndo", sinew_rig_undo_count(e->rig) > 0 || posing_can_step(e, -1));
    put_flag(model, "canRedo", sinew_rig_redo_count(e->rig) > 0 || posing_can_step(e, 1));
}

static const editor_command commands[] = {
    {"start", start, COMMAND_SLOW},
    {"sync", sync_page, COMMAND_IN_GESTURE},
    {"save", do_nothing, COMMAND_SLOW},
    {"end_gesture", do_nothing, 0},
    {"adopt", adopt, COMMAND_NEEDS_MODEL | COMMAND_SLOW},
    {"undo", undo, COMMAND_NEEDS_MODEL},
    {"redo", redo, COMMAND_NEEDS_MODEL},
    {0},
};

const editor_part files_part = {commands, describe, NULL};
