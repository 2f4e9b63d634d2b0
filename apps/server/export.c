/* Export Rigged Model. The file goes beside the model, and never takes the place of something by surprise. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/clips.h"
#include "server/export_options.h"
#include "server/folder.h"

static bool same_file(const struct stat *found, const char *path) {
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == found->st_dev && other.st_ino == found->st_ino;
}

/* A name with a known ending decides the format; any other gets the format's. */
static sinew_status read_path(editor *e, message *m, sinew_format *format, char *path) {
    const char *typed = message_text(m, "name");
    char name[MESSAGE_MAX_NAME + 16];
    snprintf(name, sizeof name, "%s%s", typed, sinew_format_of_path(typed, format) ? "" : sinew_format_ending(*format));
    if (message_failed(m) || !folder_join(path, e->folder, name))
        return message_fail(m, "The export goes beside the model, so its name must be a plain file name, without "
                               "slashes and not starting with a dot.");
    struct stat found;
    if (lstat(path, &found) != 0)
        return SINEW_OK;
    if (same_file(&found, sinew_project_model_path(e->project)))
        return message_fail(m, "%s is the model itself. Choose another name.", name);
    if (!S_ISREG(found.st_mode))
        return message_fail(m, "%s is a link or a folder. Choose another name.", name);
    return SINEW_OK;
}

/* The usual name, with any format's ending, and the last export are the editor's own to write again. */
static bool replaces_a_stranger(const editor *e, const char *path) {
    const char *name = folder_base_name(path), *usual = folder_base_name(sinew_project_output_path(e->project));
    size_t stem = (size_t)(strrchr(name, '.') - name);
    bool is_usual = strncmp(name, usual, stem) == 0 && usual + stem == strrchr(usual, '.');
    return !is_usual && strcmp(path, e->exported) != 0 && access(path, F_OK) == 0;
}

static sinew_status write_model(editor *e, message *m, const sinew_export_options *options, const char *path) {
    sinew_model *model = NULL;
    sinew_export *ready = NULL;
    sinew_status status = sinew_project_rigged_model(e->context, e->project, &model);
    if (status == SINEW_OK)
        status = clips_add_chosen(e, m, model);
    if (status == SINEW_OK)
        status = sinew_export_create(e->context, model, options, &ready);
    if (status == SINEW_OK)
        status = sinew_export_save(e->context, ready, path);
    sinew_export_destroy(ready);
    sinew_model_destroy(model);
    return status;
}

static sinew_status export_model(editor *e, message *m) {
    char path[PATH_MAX];
    sinew_vrm_terms terms;
    sinew_export_options options = export_options_get(e, &terms);
    sinew_status status = read_path(e, m, &options.format, path);
    if (status != SINEW_OK)
        return status;
    if (replaces_a_stranger(e, path) && !message_flag(m, "replace")) {
        put_text(m->reply, "exists", folder_base_name(path));
        return SINEW_OK;
    }
    status = write_model(e, m, &options, path);
    if (status != SINEW_OK)
        return status;
    memcpy(e->exported, path, sizeof path);
    editor_save(e);
    editor_notice(m, "done", "Exported %s", path);
    if (sinew_rig_weights_are_stale(e->rig))
        editor_notice(m, "warning", "Its weights are older than its bones. Make them again for the best result.");
    return SINEW_OK;
}

static const editor_command commands[] = {
    {"export", export_model, COMMAND_NEEDS_MODEL | COMMAND_SLOW},
    {0},
};

const editor_part export_part = {commands, NULL, NULL};
