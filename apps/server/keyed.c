#include "server/keyed.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/posing.h"

static const float SAME_TIME = 1e-3f; /* seconds */

static json_object *item(json_object *list, size_t at) { return json_object_array_get_idx(list, at); }
static float time_of(json_object *key) { return (float)json_object_get_double(keyed_field(key, "time")); }
static int number_of(json_object *clip) { return json_object_get_int(keyed_field(clip, "number")); }
static const char *name_of(json_object *named) { return json_object_get_string(keyed_field(named, "name")); }
static bool is_chosen(json_object *clip) { return json_object_get_boolean(keyed_field(clip, "export")); }

/* A new list in which `removed` items from `at` on give way to `added`, which it takes over and which may be NULL. */
static json_object *spliced(json_object *list, size_t at, size_t removed, json_object *added) {
    json_object *made = json_object_new_array();
    for (size_t i = 0; i <= keyed_count(list); i++) {
        if (i == at && added)
            json_object_array_add(made, added);
        if (i < keyed_count(list) && (i < at || i >= at + removed))
            json_object_array_add(made, json_object_get(item(list, i)));
    }
    return made;
}

/* Takes over `keys`. */
static json_object *make_clip(int number, const char *name, bool chosen, json_object *keys) {
    json_object *clip = json_object_new_object();
    put_integer(clip, "number", number);
    put_text(clip, "name", name);
    put_flag(clip, "export", chosen);
    json_object_object_add(clip, "keys", keys);
    return clip;
}

/* One undo step. `at` may be the end of the list, and a NULL `clip` removes the one that is there. */
static sinew_status put_clip(editor *e, message *m, size_t at, json_object *clip) {
    if (!posing_begin_change(e, m)) {
        json_object_put(clip);
        return SINEW_ERROR_ARGUMENT;
    }
    json_object *old = e->keyed;
    e->keyed = spliced(old, at, 1, clip);
    json_object_put(old);
    return SINEW_OK;
}

static json_object *read_clip(editor *e, message *m, size_t *at) {
    int64_t id = message_integer(m, "clip", 0, UINT32_MAX);
    if (message_failed(m) || !posing_get(e, m))
        return NULL;
    for (*at = 0; *at < keyed_count(e->keyed); ++*at)
        if (KEYED_FIRST_ID + number_of(item(e->keyed, *at)) == id)
            return item(e->keyed, *at);
    message_fail(m, "That clip is not among your own any more. Pick another, or make a new one.");
    return NULL;
}

static json_object *make_key(const editor *e, float time) {
    const posing *p = e->posing;
    json_object *key = json_object_new_object();
    put_number(key, "time", time);
    json_object *bones = put_list(key, "bones");
    for (int i = 0; i < p->count; i++) {
        if (memcmp(&p->pose[i], &p->rest[i], sizeof *p->pose) == 0)
            continue;
        const sinew_bone *bone = sinew_skeleton_bone(sinew_rig_skeleton(e->rig), i);
        sinew_transform change = sinew_change_from_rest(p->rest[i], p->pose[i]);
        json_object *object = append_object(bones);
        put_text(object, "name", bone->name);
        put_integer(object, "id", bone->id);
        put_rotation(object, "turn", change.rotation);
        put_point(object, "shift", change.translation);
    }
    return key;
}

static void read_key(const editor *e, json_object *key, sinew_transform *pose) {
    const sinew_skeleton *skeleton = sinew_rig_skeleton(e->rig);
    sinew_rest_pose(skeleton, pose);
    json_object *bones = keyed_field(key, "bones");
    for (size_t i = 0; i < keyed_count(bones); i++) {
        message fields = {.request = item(bones, i)};
        int bone = sinew_skeleton_find(skeleton, name_of(fields.request));
        if (bone < 0)
            bone = sinew_skeleton_find_id(skeleton, (uint32_t)message_integer(&fields, "id", 0, UINT32_MAX));
        sinew_transform change = {message_point(&fields, "shift"), message_rotation(&fields, "turn"), {1, 1, 1}};
        if (bone >= 0)
            pose[bone] = sinew_apply_change(e->posing->rest[bone], change);
    }
}

/* From the keys `first` up to `end`, of which there must be one. */
static sinew_status build_clip(editor *e, message *m, json_object *clip, size_t first, size_t end, sinew_clip **built) {
    json_object *keys = keyed_field(clip, "keys");
    size_t bones = (size_t)e->posing->count;
    float times[KEYED_MOST_KEYS];
    sinew_transform *poses = calloc((end - first) * bones, sizeof *poses);
    if (!poses)
        return message_out_of_memory(m);
    for (size_t i = first; i < end; i++) {
        times[i - first] = time_of(item(keys, i));
        read_key(e, item(keys, i), poses + (i - first) * bones);
    }
    sinew_status status =
        sinew_clip_create(e->context, sinew_rig_skeleton(e->rig), name_of(clip), times, poses, end - first, built);
    free(poses);
    return status;
}

/* The first key that is not before the time. */
static size_t place_of(json_object *keys, float time) {
    size_t at = 0;
    while (at < keyed_count(keys) && time_of(item(keys, at)) < time - SAME_TIME)
        at++;
    return at;
}

sinew_status keyed_show(editor *e, message *m) {
    size_t at;
    float time = message_number(m, "time", 0, KEYED_MOST_SECONDS);
    json_object *clip = read_clip(e, m, &at);
    size_t count = keyed_count(keyed_field(clip, "keys"));
    if (count == 0)
        return clip ? SINEW_OK : SINEW_ERROR_ARGUMENT;
    size_t next = place_of(keyed_field(clip, "keys"), time);
    sinew_clip *around = NULL;
    sinew_status status = build_clip(e, m, clip, next - (next > 0), next + (next < count), &around);
    if (status == SINEW_OK)
        posing_show_clip(e, around, time);
    sinew_clip_destroy(around);
    return status;
}

static sinew_status new_clip(editor *e, message *m) {
    size_t count = keyed_count(e->keyed);
    int number = count > 0 ? number_of(item(e->keyed, count - 1)) + 1 : 1;
    if (count == KEYED_MOST_CLIPS || number > KEYED_FIRST_ID)
        return message_fail(m, "There is no room for more than %d clips of your own. Remove some.", KEYED_MOST_CLIPS);
    char name[32];
    snprintf(name, sizeof name, "clip%d", number);
    sinew_status status = put_clip(e, m, count, make_clip(number, name, true, json_object_new_array()));
    if (status == SINEW_OK)
        put_integer(m->reply, "added", KEYED_FIRST_ID + number);
    return status;
}

static sinew_status key_pose(editor *e, message *m) {
    size_t at;
    float time = message_number(m, "time", 0, KEYED_MOST_SECONDS);
    bool removing = message_flag(m, "remove");
    json_object *clip = read_clip(e, m, &at);
    if (!clip)
        return SINEW_ERROR_ARGUMENT;
    json_object *keys = keyed_field(clip, "keys");
    size_t place = place_of(keys, time);
    bool taken = place < keyed_count(keys) && time_of(item(keys, place)) <= time + SAME_TIME;
    if (!removing && !taken && keyed_count(keys) == KEYED_MOST_KEYS)
        return message_fail(m, "A clip made here holds at most %d keys. Delete some.", KEYED_MOST_KEYS);
    keys = spliced(keys, place, taken, removing ? NULL : make_key(e, taken ? time_of(item(keys, place)) : time));
    return put_clip(e, m, at, make_clip(number_of(clip), name_of(clip), is_chosen(clip), keys));
}

sinew_status keyed_set(editor *e, message *m) {
    size_t at;
    json_object *clip = read_clip(e, m, &at);
    if (!clip)
        return SINEW_ERROR_ARGUMENT;
    if (message_flag(m, "remove"))
        return put_clip(e, m, at, NULL);
    const char *name = message_has(m, "name") ? message_text(m, "name") : name_of(clip);
    bool chosen = message_has(m, "chosen") ? message_flag(m, "chosen") : is_chosen(clip);
    return put_clip(e, m, at, make_clip(number_of(clip), name, chosen, json_object_get(keyed_field(clip, "keys"))));
}

sinew_status keyed_add_chosen(editor *e, message *m, sinew_model *rigged) {
    sinew_status status = SINEW_OK;
    for (size_t i = 0; status == SINEW_OK && i < keyed_count(e->keyed); i++) {
        json_object *clip = item(e->keyed, i);
        size_t count = keyed_count(keyed_field(clip, "keys"));
        sinew_clip *built = NULL;
        if (count > 0 && is_chosen(clip) && (status = build_clip(e, m, clip, 0, count, &built)) == SINEW_OK)
            status = sinew_project_add_clip(e->context, e->project, built, rigged);
        sinew_clip_destroy(built);
    }
    return status;
}

static void describe(editor *e, json_object *state) {
    json_object *all = keyed_field(state, "clips");
    for (size_t i = 0; all && i < keyed_count(e->keyed); i++) {
        json_object *clip = item(e->keyed, i), *keys = keyed_field(clip, "keys");
        json_object *object = put_numbered(all, (uint32_t)(KEYED_FIRST_ID + number_of(clip)));
        float times[KEYED_MOST_KEYS], last = 0;
        for (size_t key = 0; key < keyed_count(keys); key++)
            last = times[key] = time_of(item(keys, key));
        put_integer(object, "id", KEYED_FIRST_ID + number_of(clip));
        put_text(object, "name", name_of(clip));
        put_text(object, "origin", "keyed");
        put_flag(object, "chosen", is_chosen(clip));
        put_number(object, "duration", last);
        put_numbers(object, "keys", times, keyed_count(keys));
    }
}

static void close_clips(editor *e) {
    json_object_put(e->keyed);
    json_object_put(e->keyed_saved);
    e->keyed = e->keyed_saved = NULL;
    e->keyed_file_damaged = false;
}

static const editor_command commands[] = {
    {"new_clip", new_clip, COMMAND_NEEDS_WEIGHTS},
    {"key_pose", key_pose, COMMAND_NEEDS_WEIGHTS},
    {0},
};

const editor_part keyed_part = {commands, describe, close_clips};
