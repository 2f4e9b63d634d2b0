/* Export Rigged Model. The file goes beside the model, and never takes the place of something by surprise. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "server/clips.h"
#include "server/folder.h"

static const char ENDINGS[] = ".glb|.gltf";

static bool same_file(const struct stat *found, const char *path) {
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == found->st_dev && other.st_ino == found->st_ino;
}

static sinew_status read_path(editor *e, message *m, char *path) {
    const char *typed = message_text(m, "name");
    char name[MESSAGE_MAX_NAME + 16];
    snprintf(name, sizeof name, "%s%s", typed, folder_name_ends_with(typed, ENDINGS) ? "" : ".glb");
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

/* The usual name and the last export are the editor's own to write again. */
static bool replaces_a_stranger(const editor *e, const char *path) {
    struct stat found;
    return stat(path, &found) == 0 && strcmp(path, e->exported) != 0 &&
           !same_file(&found, sinew_project_output_path(e->project));
}

static sinew_status export_model(editor *e, message *m) {
    char path[PATH_MAX];
    sinew_status status = read_path(e, m, path);
    if (status != SINEW_OK)
        return status;
    if (replaces_a_stranger(e, path) && !message_flag(m, "replace")) {
        put_text(m->reply, "exists", folder_base_name(path));
        return SINEW_OK;
    }
    sinew_model *model = NULL;
    status = sinew_project_rigged_model(e->context, e->project, &model);
    if (status == SINEW_OK)
        status = clips_add_chosen(e, m, model);
    if (status == SINEW_OK)
        status = sinew_model_save(e->context, model, path);
    sinew_model_destroy(model);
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
