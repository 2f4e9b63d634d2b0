/* The start screen: samples and dropped models, for an editor that began without a model. */
#include <unistd.h>

#include "server/folder.h"

static sinew_status close_model(editor *e, message *m) {
    if (!e->may_close)
        return message_fail(m, "This editor belongs to one model. Start another with `sinew edit`.");
    if (e->save_error[0])
        return message_fail(m, "%s", e->save_error);
    editor_close_model(e);
    return SINEW_OK;
}

static sinew_status write_sample(editor *e, sinew_sample_kind kind, const char *name, const char *path) {
    sinew_sample_options options = sinew_sample_defaults(kind);
    sinew_sample *sample = NULL;
    sinew_model *model = NULL;
    sinew_status status = sinew_sample_create(e->context, &options, &sample);
    if (status == SINEW_OK) {
        sinew_mesh mesh = sinew_sample_mesh(sample);
        sinew_appearance appearance = sinew_sample_appearance(sample);
        status = sinew_model_from_mesh(e->context, name, &mesh, &appearance, &model);
    }
    if (status == SINEW_OK)
        status = sinew_model_save(e->context, model, path);
    sinew_model_destroy(model);
    sinew_sample_destroy(sample);
    return status;
}

static const char ALREADY_OPEN[] = "A model is open already, perhaps from another tab. Reload the page.";

static sinew_status open_sample(editor *e, message *m) {
    sinew_sample_kind kind = (sinew_sample_kind)message_choice(m, "sample", "person|animal");
    bool person = kind == SINEW_SAMPLE_PERSON;
    char path[PATH_MAX];
    if (message_failed(m) || e->project)
        return message_fail(m, ALREADY_OPEN);
    if (!folder_join(path, e->folder, person ? "sample_person.glb" : "sample_animal.glb"))
        return message_fail(m, "The folder's path is too long. Start the editor in another folder.");
    sinew_status status =
        access(path, F_OK) == 0 ? SINEW_OK : write_sample(e, kind, person ? "Person" : "Animal", path);
    return status == SINEW_OK ? editor_open(e, path) : status;
}

/* A file that is no model must leave nothing behind, so it is tried where it waits. */
static sinew_status try_upload(editor *e, message *m, const char *name) {
    char path[PATH_MAX];
    if (!e->staging[0] || !folder_join(path, e->staging, name))
        return message_fail(m, "The file did not arrive. Drop it again.");
    sinew_model *model = NULL;
    sinew_status status = sinew_model_load(e->context, path, NULL, &model);
    if (status == SINEW_OK && sinew_model_mesh(model).triangle_count == 0)
        status = message_fail(m, "%s has no triangles. Open a model first; clips are dropped on the Pose tab.", name);
    sinew_model_destroy(model);
    return folder_explain_upload(e, m, status);
}

static sinew_status open_upload(editor *e, message *m) {
    const char *name = message_text(m, "name");
    char path[PATH_MAX];
    sinew_status status = message_failed(m) || e->project ? message_fail(m, ALREADY_OPEN) : try_upload(e, m, name);
    if (status == SINEW_OK)
        status = folder_keep_staged(e, m, name, path);
    folder_clear_staging(e);
    return status == SINEW_OK ? editor_open(e, path) : status;
}

static sinew_status drop_uploads(editor *e, message *m) {
    (void)m;
    folder_clear_staging(e);
    return SINEW_OK;
}

static const editor_command commands[] = {
    {"close", close_model, COMMAND_NEEDS_MODEL | COMMAND_SLOW},
    {"open_sample", open_sample, COMMAND_SLOW},
    {"open_upload", open_upload, COMMAND_SLOW},
    {"drop_uploads", drop_uploads, 0},
    {0},
};

const editor_part choosing_part = {commands, NULL, NULL};
