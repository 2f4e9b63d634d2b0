#include "server/clips.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/folder.h"
#include "server/keyed.h"
#include "server/posing.h"

enum { MOST_CLIPS = 512 };

typedef enum clip_origin { CLIP_BUILT_IN, CLIP_OWN, CLIP_DROPPED } clip_origin;

typedef struct clip_entry {
    uint32_t id;
    clip_origin origin;
    char name[MESSAGE_MAX_NAME + 1];
    bool chosen, choice_made;
    int index;                /* among the built-in clips of `plan`, or the model's own */
    sinew_body_plan plan;     /* a built-in clip is listed only for skeletons of its plan */
    sinew_skeleton *skeleton; /* what `source` moves */
    sinew_clip *source;       /* NULL for a built-in clip, or an own one not yet read */
    sinew_clip *fitted;       /* for the rig's skeleton as it was at `stamp` */
    uint64_t stamp;
} clip_entry;

typedef struct clip_shelf {
    clip_entry *entries[MOST_CLIPS];
    size_t count;
    uint32_t last_id;
    bool travels; /* clips keep their travel */
} clip_shelf;

static void forget_fitted(clip_entry *entry) {
    sinew_clip_destroy(entry->fitted);
    entry->fitted = NULL;
}

static void remove_entry(clip_shelf *shelf, size_t at) {
    forget_fitted(shelf->entries[at]);
    sinew_clip_destroy(shelf->entries[at]->source);
    sinew_skeleton_destroy(shelf->entries[at]->skeleton);
    free(shelf->entries[at]);
    memmove(&shelf->entries[at], &shelf->entries[at + 1], (--shelf->count - at) * sizeof *shelf->entries);
}

static void close_shelf(editor *e) {
    while (e->clips && e->clips->count > 0)
        remove_entry(e->clips, e->clips->count - 1);
    free(e->clips);
    e->clips = NULL;
}

static clip_entry *add_entry(clip_shelf *shelf, clip_origin origin, const char *name, int index) {
    clip_entry *entry = shelf->count < MOST_CLIPS ? calloc(1, sizeof *entry) : NULL;
    if (entry) {
        *entry = (clip_entry){.id = ++shelf->last_id, .origin = origin, .index = index};
        entry->chosen = origin == CLIP_DROPPED;
        snprintf(entry->name, sizeof entry->name, "%s", name[0] ? name : "clip");
        shelf->entries[shelf->count++] = entry;
    }
    return entry;
}

static clip_shelf *get_shelf(editor *e) {
    if (e->clips || !(e->clips = calloc(1, sizeof *e->clips)))
        return e->clips;
    for (sinew_body_plan plan = SINEW_PLAN_HUMANOID; plan <= SINEW_PLAN_QUADRUPED; plan++)
        for (size_t i = 0; sinew_builtin_name(plan, i); i++) {
            clip_entry *entry = add_entry(e->clips, CLIP_BUILT_IN, sinew_builtin_name(plan, i), (int)i);
            if (entry)
                entry->plan = plan;
        }
    const sinew_model *model = sinew_project_model(e->project);
    for (size_t i = 0; sinew_model_skeleton(model) && i < sinew_model_clip_count(model); i++)
        add_entry(e->clips, CLIP_OWN, sinew_model_clip_name(model, i), (int)i);
    return e->clips;
}

static sinew_status fail_full(message *m) {
    return message_fail(m, "There is no room for more than %d clips. Remove some.", MOST_CLIPS);
}

static bool is_listed(const editor *e, const clip_entry *entry) {
    return entry->origin != CLIP_BUILT_IN || entry->plan == sinew_anatomy_plan(e->posing->anatomy);
}

/* A model that keeps its own skeleton keeps its own clips, until the user says otherwise. */
static bool is_chosen(const editor *e, const clip_entry *entry) {
    return entry->origin == CLIP_OWN && !entry->choice_made ? sinew_project_keeps_clips(e->project) : entry->chosen;
}

static clip_entry *read_entry(editor *e, message *m, size_t *at) {
    int64_t id = message_integer(m, "clip", 0, UINT32_MAX);
    if (message_failed(m) || !posing_get(e, m))
        return NULL;
    for (*at = 0; get_shelf(e) && *at < e->clips->count; ++*at)
        if (e->clips->entries[*at]->id == id)
            return e->clips->entries[*at];
    message_fail(m, "That clip is not in the list any more. Pick another.");
    return NULL;
}

static sinew_status retarget(editor *e, clip_entry *entry) {
    const sinew_skeleton *target = sinew_rig_skeleton(e->rig);
    sinew_retarget_options options = sinew_retarget_defaults();
    options.in_place = !e->clips->travels;
    sinew_retargeter *retargeter = NULL;
    sinew_status status = sinew_retargeter_create(e->context, entry->skeleton, target, &options, &retargeter);
    if (status == SINEW_OK)
        status = sinew_retarget_clip(e->context, retargeter, entry->source, &entry->fitted);
    sinew_retargeter_destroy(retargeter);
    return status;
}

/* Brings `fitted` up to date. */
static sinew_status fit(editor *e, clip_entry *entry) {
    if (entry->fitted && entry->stamp == e->posing->stamp)
        return SINEW_OK;
    forget_fitted(entry);
    entry->stamp = e->posing->stamp;
    if (entry->origin == CLIP_BUILT_IN) {
        sinew_builtin_options options = sinew_builtin_defaults();
        options.in_place = !e->clips->travels;
        return sinew_builtin_clip(e->context, sinew_rig_skeleton(e->rig),
                                  sinew_builtin_name(entry->plan, (size_t)entry->index), &options, &entry->fitted);
    }
    if (entry->origin == CLIP_OWN && sinew_project_keeps_clips(e->project))
        return sinew_project_read_clip(e->context, e->project, (size_t)entry->index, &entry->fitted);
    const sinew_model *model = sinew_project_model(e->project);
    sinew_status status = SINEW_OK;
    if (entry->origin == CLIP_OWN && !entry->skeleton)
        status = sinew_skeleton_copy(e->context, sinew_model_skeleton(model), &entry->skeleton);
    if (status == SINEW_OK && entry->origin == CLIP_OWN && !entry->source)
        status = sinew_model_read_clip(e->context, model, (size_t)entry->index, &entry->source);
    return status == SINEW_OK ? retarget(e, entry) : status;
}

static bool names_keyed_clip(message *m) { return message_integer(m, "clip", 0, UINT32_MAX) > KEYED_FIRST_ID; }

static sinew_status show_clip(editor *e, message *m) {
    if (names_keyed_clip(m))
        return keyed_show(e, m);
    size_t at;
    float time = message_number(m, "time", 0, FLT_MAX);
    clip_entry *entry = read_entry(e, m, &at);
    sinew_status status = entry ? fit(e, entry) : SINEW_ERROR_ARGUMENT;
    if (status == SINEW_OK)
        posing_show_clip(e, entry->fitted, time);
    return status;
}

/* One that cannot be fitted is not kept. */
static sinew_status keep_dropped(editor *e, message *m, const sinew_clip_file *file, size_t index) {
    const sinew_clip *clip = sinew_clip_file_clip(file, index);
    clip_entry *entry = add_entry(e->clips, CLIP_DROPPED, sinew_clip_name(clip), 0);
    if (!entry)
        return fail_full(m);
    sinew_status status = sinew_skeleton_copy(e->context, sinew_clip_file_skeleton(file), &entry->skeleton);
    if (status == SINEW_OK)
        status = sinew_clip_copy(e->context, clip, &entry->source);
    if (status == SINEW_OK && index == 0 && (status = fit(e, entry)) == SINEW_OK)
        put_integer(m->reply, "added", entry->id);
    if (status != SINEW_OK)
        remove_entry(e->clips, e->clips->count - 1);
    return status;
}

static sinew_status add_upload(editor *e, message *m) {
    char path[PATH_MAX];
    if (!e->staging[0] || !folder_join(path, e->staging, message_text(m, "name")))
        return message_fail(m, "The file did not arrive. Drop it again.");
    if (!posing_get(e, m) || !get_shelf(e))
        return message_out_of_memory(m);
    sinew_clip_file *file = NULL;
    sinew_status status = folder_explain_upload(e, m, sinew_clip_file_load(e->context, path, NULL, &file));
    for (size_t i = 0; status == SINEW_OK && i < sinew_clip_file_clip_count(file); i++)
        status = keep_dropped(e, m, file, i);
    if (file && status != SINEW_OK && status != SINEW_ERROR_CANCELLED)
        message_fail(m, "%s: %s", folder_base_name(path), sinew_context_error(e->context));
    sinew_clip_file_destroy(file);
    return status;
}

static sinew_status set_clip(editor *e, message *m) {
    size_t at;
    const char *name = message_has(m, "name") ? message_text(m, "name") : NULL;
    if (name && !name[0])
        return message_fail(m, "A clip needs a name. Type one.");
    if (names_keyed_clip(m))
        return keyed_set(e, m);
    bool chosen = message_flag(m, "chosen"), removing = message_flag(m, "remove");
    clip_entry *entry = read_entry(e, m, &at);
    if (!entry || ((name || removing) && entry->origin != CLIP_DROPPED))
        return message_fail(m, "Only dropped and new clips can be renamed or removed.");
    if (name)
        snprintf(entry->name, sizeof entry->name, "%s", name);
    if (message_has(m, "chosen")) {
        entry->chosen = chosen;
        entry->choice_made = true;
    }
    if (removing)
        remove_entry(e->clips, at);
    return SINEW_OK;
}

static sinew_status set_in_place(editor *e, message *m) {
    if (!get_shelf(e))
        return message_out_of_memory(m);
    e->clips->travels = !message_flag(m, "on");
    for (size_t i = 0; i < e->clips->count; i++)
        forget_fitted(e->clips->entries[i]);
    return SINEW_OK;
}

sinew_status clips_add_chosen(editor *e, message *m, sinew_model *rigged) {
    if (!posing_get(e, m) || !get_shelf(e))
        return message_out_of_memory(m);
    bool kept_own = sinew_project_keeps_clips(e->project);
    size_t removed = 0;
    sinew_status status = SINEW_OK;
    for (size_t i = 0; status == SINEW_OK && i < e->clips->count; i++) {
        clip_entry *entry = e->clips->entries[i];
        bool chosen = is_listed(e, entry) && is_chosen(e, entry), present = kept_own && entry->origin == CLIP_OWN;
        if (present && !chosen)
            status = sinew_model_remove_clip(e->context, rigged, (size_t)entry->index - removed++);
        if (present || !chosen || (status = fit(e, entry)) != SINEW_OK)
            continue;
        status = sinew_clip_set_name(e->context, entry->fitted, entry->name);
        if (status == SINEW_OK)
            status = sinew_project_add_clip(e->context, e->project, entry->fitted, rigged);
    }
    return status == SINEW_OK ? keyed_add_chosen(e, m, rigged) : status;
}

static void describe(editor *e, json_object *state) {
    put_flag(state, "inPlace", !e->clips || !e->clips->travels);
    if (!e->posing || !get_shelf(e))
        return;
    json_object *all = put_object(state, "clips");
    for (size_t i = 0; i < e->clips->count; i++) {
        const clip_entry *entry = e->clips->entries[i];
        if (!is_listed(e, entry))
            continue;
        json_object *object = put_numbered(all, entry->id);
        put_integer(object, "id", entry->id);
        put_text(object, "name", entry->name);
        put_choice(object, "origin", "built-in|own|dropped", (int)entry->origin);
        put_flag(object, "chosen", is_chosen(e, entry));
        put_number(object, "duration", entry->fitted ? sinew_clip_duration(entry->fitted) : 0);
    }
}

static const editor_command commands[] = {
    {"show_clip", show_clip, COMMAND_NEEDS_WEIGHTS},
    {"add_clip_upload", add_upload, COMMAND_NEEDS_WEIGHTS | COMMAND_SLOW},
    {"set_clip", set_clip, COMMAND_NEEDS_WEIGHTS},
    {"set_in_place", set_in_place, COMMAND_NEEDS_MODEL},
    {0},
};

const editor_part clips_part = {commands, describe, close_shelf};
