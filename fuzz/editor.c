/* The editor's messages, one a line, against a small rig. Lines build on each other, as a user's edits do.
   An input that starts like a file of keyed clips is read as that, and its first clip is shown. */
#include "server/editor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/keyed.h"
#include "support/fuzzing.h"

enum { MOST_LINES = 24, TRIANGLES = 160 };

static void must(sinew_status status) {
    if (status != SINEW_OK)
        abort();
}

/* A very coarse person with a rig file, from which every input starts. */
static void make_model(const char *path) {
    sinew_context *context;
    must(sinew_context_create(NULL, &context));
    sinew_sample_options options = sinew_sample_defaults(SINEW_SAMPLE_PERSON);
    options.cell = 0.07f;
    options.crisp = false;
    sinew_sample *sample;
    sinew_model *model;
    sinew_project *project;
    must(sinew_sample_create(context, &options, &sample));
    sinew_mesh mesh = sinew_sample_mesh(sample);
    must(sinew_model_from_mesh(context, "Person", &mesh, NULL, &model));
    sinew_export_options coarse = sinew_export_defaults();
    coarse.triangles = TRIANGLES;
    sinew_export *reduced;
    must(sinew_export_create(context, model, &coarse, &reduced));
    must(sinew_export_save(context, reduced, path));
    sinew_export_destroy(reduced);
    must(sinew_project_open(context, path, NULL, &project));
    sinew_template_settings few_bones = sinew_template_defaults(); /* each reply describes them all */
    few_bones.kind = SINEW_TEMPLATE_HUMANOID;
    few_bones.fingers = SINEW_FINGERS_MITTEN;
    few_bones.spine = few_bones.neck = 1;
    must(sinew_rig_set_template(context, sinew_project_rig(project), &few_bones));
    must(sinew_rig_complete(context, sinew_project_rig(project)));
    must(sinew_project_save(context, project));
    sinew_project_destroy(project);
    sinew_model_destroy(model);
    sinew_sample_destroy(sample);
    sinew_context_destroy(context);
}

static void answer(editor *e, const uint8_t *line, size_t size) {
    size_t reply_size;
    uint32_t length;
    uint8_t *reply = editor_answer(e, (const char *)line, size, &reply_size);
    if (!reply)
        return;
    memcpy(&length, reply, sizeof length);
    if (sizeof length + length > reply_size || reply[sizeof length] != '{')
        abort();
    free(reply);
}

static void read_as_clips(editor *e, const uint8_t *data, size_t size) {
    const char *path = fuzz_file("person.sinew-clips", data, size);
    message m;
    message_open(&m, "{}", 2);
    keyed_load(e, &m);
    message_close(&m);
    remove(path);
    json_object *first = keyed_count(e->keyed) > 0 ? json_object_array_get_idx(e->keyed, 0) : NULL;
    char line[128];
    int length = snprintf(line, sizeof line, "{\"command\":\"show_clip\",\"clip\":%d,\"time\":0.25}",
                          KEYED_FIRST_ID + json_object_get_int(keyed_field(first, "number")));
    answer(e, (const uint8_t *)line, (size_t)length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static char model_path[PATH_MAX];
    sinew_context *context = fuzz_context();
    if (!model_path[0]) {
        snprintf(model_path, sizeof model_path, "%s", fuzz_file("person.glb", data, 0));
        make_model(model_path);
    }
    editor e;
    editor_init(&e, context, NULL, ".");
    /* Opening is slow, and a message that is cut short never reaches the model. */
    bool ends_whole = size > 0 && data[size - 1] == '\n';
    if (ends_whole)
        must(editor_open(&e, model_path));
    /* An editor that has not started saves nothing, and exports go to a folder that is not there. */
    snprintf(e.folder, sizeof e.folder, "%s.absent", model_path);
    static const char CLIPS_START[] = "{\"version\"";
    bool clips = ends_whole && size > strlen(CLIPS_START) && memcmp(data, CLIPS_START, strlen(CLIPS_START)) == 0;
    if (clips)
        read_as_clips(&e, data, size);
    const uint8_t *end = clips ? data : data + size;
    for (int line = 0; data < end && line < MOST_LINES; line++) {
        const uint8_t *stop = memchr(data, '\n', (size_t)(end - data));
        answer(&e, data, (size_t)((stop ? stop : end) - data));
        data = stop ? stop + 1 : end;
        e.started = false;
    }
    editor_free(&e);
    sinew_context_destroy(context);
    return 0;
}
