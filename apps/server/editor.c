/* Runs a request's command, and answers with what has changed since the page last heard. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/editor.h"
#include "server/folder.h"
#include "server/posing.h"

static const editor_part *const parts[] = {
    &files_part, &choosing_part, &markers_part, &bones_part,  &weights_part,        &pose_part,
    &limbs_part, &clips_part,    &keyed_part,   &export_part, &export_options_part, &soft_part,
};

void editor_init(editor *e, sinew_context *context, const sinew_load_options *load, const char *folder) {
    *e = (editor){.context = context, .load = load ? *load : sinew_load_defaults(), .piece = -1};
    if (!realpath(folder, e->folder))
        snprintf(e->folder, sizeof e->folder, "%s", folder);
}

void editor_close_model(editor *e) {
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i]->close)
            parts[i]->close(e);
    sinew_project_destroy(e->project);
    e->project = NULL;
    e->rig = NULL;
    e->started = e->model_changed = e->facing_chosen = e->weights_shown = e->reload_failed = false;
    e->save_error[0] = 0;
    e->piece = -1;
}

void editor_free(editor *e) {
    editor_close_model(e);
    folder_clear_staging(e);
    json_object_put(e->shown);
    json_object_put(e->early_notices);
}

json_object *editor_notice(message *m, const char *kind, const char *format, ...) {
    char text[PATH_MAX + 1024];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    json_object *list = json_object_object_get(m->reply, "notices");
    json_object *notice = append_object(list ? list : put_list(m->reply, "notices"));
    put_text(notice, "kind", kind);
    put_text(notice, "text", text);
    return notice;
}

int editor_find_bone(editor *e, message *m, int64_t id) {
    int bone = sinew_skeleton_find_id(sinew_rig_skeleton(e->rig), (uint32_t)id);
    if (bone < 0)
        message_fail(m, "That bone is not in the skeleton any more. Pick another.");
    return bone < 0 ? 0 : bone;
}

int editor_read_bone(editor *e, message *m, const char *key) {
    return editor_find_bone(e, m, message_integer(m, key, 0, UINT32_MAX));
}

static const editor_command *find_command(const char *name) {
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (const editor_command *command = parts[i]->commands; command->name; command++)
            if (strcmp(command->name, name) == 0)
                return command;
    return NULL;
}

static bool has_flag(const editor_command *command, unsigned flag) { return (command->flags & flag) == flag; }

static sinew_status run_command(editor *e, message *m) {
    const editor_command *command = find_command(message_text(m, "command"));
    if (!command)
        return message_fail(m, "The page asked for something that this program does not know. Reload the page.");
    if (has_flag(command, COMMAND_NEEDS_MODEL) && !e->project)
        return message_fail(m, "No model is open. Open one first.");
    if (has_flag(command, COMMAND_NEEDS_WEIGHTS) && !sinew_rig_weights(e->rig))
        return message_fail(m, "There are no weights yet. Make them first.");
    if (e->rig && (!has_flag(command, COMMAND_IN_GESTURE) || message_flag(m, "begin")))
        sinew_rig_end_gesture(e->rig);
    if (e->rig && has_flag(command, COMMAND_IN_GESTURE) && message_flag(m, "begin"))
        sinew_rig_begin_gesture(e->rig);
    if (has_flag(command, COMMAND_SLOW))
        editor_save(e);
    return command->run(e, m);
}

/* Moves the outcome from the context into the reply. */
static void report(editor *e, message *m, sinew_status status) {
    for (size_t i = 0; i < sinew_context_warning_count(e->context); i++) {
        sinew_warning warning = sinew_context_warning(e->context, i);
        put_text(editor_notice(m, "warning", "%s", warning.text), "code", warning.code);
    }
    if (status == SINEW_ERROR_CANCELLED)
        put_flag(m->reply, "cancelled", true);
    else if (status != SINEW_OK)
        message_fail(m, "%s", sinew_context_error(e->context));
    sinew_context_reset(e->context);
}

void editor_keep_warnings(editor *e) {
    message m = {.reply = json_object_new_object()};
    report(e, &m, SINEW_OK);
    e->early_notices = json_object_get(json_object_object_get(m.reply, "notices"));
    message_close(&m);
}

static bool page_has(const message *m, const char *key, uint32_t number) {
    return message_has(m, key) && json_object_get_int64(json_object_object_get(m->request, key)) == number;
}

static json_object *describe(editor *e) {
    json_object *state = json_object_new_object();
    put_text(state, "folder", e->folder);
    for (size_t i = 0; e->project && i < COUNT_OF(parts); i++)
        if (parts[i]->describe)
            parts[i]->describe(e, state);
    return state;
}

/* A page that has missed a revision, after a reload or beside another tab, gets everything. */
static void send_changes(editor *e, message *m) {
    bool whole = !e->shown || !page_has(m, "revision", e->revision), changed = false;
    if (e->project) {
        bool new_mesh = !page_has(m, "model", e->model_serial);
        if (new_mesh)
            report(e, m, editor_send_mesh(e, m));
        changed = editor_send_weights(e, m, whole || new_mesh);
        changed = posing_send(e, m, whole || new_mesh, changed) || changed;
    }
    json_object *state = describe(e), *patch = merge_patch(e->shown, state);
    changed = changed || json_object_object_length(patch) > 0;
    json_object_object_add(m->reply, whole ? "state" : "patch", json_object_get(whole ? state : patch));
    json_object_put(patch);
    json_object_put(e->shown);
    e->shown = state;
    e->revision += changed;
    put_integer(m->reply, "revision", e->revision);
    e->revision += m->out_of_memory; /* so that the next reply is whole */
}

uint8_t *editor_answer(editor *e, const char *request, size_t size, size_t *reply_size) {
    message m;
    message_open(&m, request, size);
    sinew_context_reset(e->context);
    if (!message_failed(&m)) {
        if (e->early_notices)
            json_object_object_add(m.reply, "notices", e->early_notices);
        e->early_notices = NULL;
        report(e, &m, run_command(e, &m));
        editor_autosave(e);
        send_changes(e, &m);
    }
    uint8_t *reply = message_pack(&m, reply_size);
    message_close(&m);
    return reply;
}
