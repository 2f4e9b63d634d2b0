/* Reads and writes `<model>.sinew-clips`. keyed.h gives its form. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "server/folder.h"
#include "server/keyed.h"

enum { VERSION = 1, PATH_ROOM = PATH_MAX + 32 };

static void make_path(const editor *e, const char *ending, char *path) {
    snprintf(path, PATH_ROOM, "%s-clips%s", sinew_project_rig_path(e->project), ending);
}

/* Each of these checks `m->request`, with the getters that check the page's messages. */
static void check_each(message *m, const char *key, size_t most, void (*check)(message *m)) {
    json_object *owner = m->request;
    size_t count = message_list_length(m, key);
    if (count > most)
        message_fail(m, "too many");
    for (size_t i = 0; i < count && !message_failed(m); i++) {
        m->request = json_object_array_get_idx(keyed_field(owner, key), i);
        check(m);
    }
    m->request = owner;
}

static void check_bone(message *m) {
    message_text(m, "name");
    message_integer(m, "id", 0, UINT32_MAX);
    message_rotation(m, "turn");
    message_point(m, "shift");
}

static void check_key(message *m) {
    message_number(m, "time", 0, KEYED_MOST_SECONDS);
    check_each(m, "bones", UINT16_MAX, check_bone);
}

static void check_rising(message *m, json_object *list, const char *key) {
    for (size_t i = 1; !message_failed(m) && i < keyed_count(list); i++)
        if ((float)json_object_get_double(keyed_field(json_object_array_get_idx(list, i), key)) <=
            (float)json_object_get_double(keyed_field(json_object_array_get_idx(list, i - 1), key)))
            message_fail(m, "out of order");
}

static void check_clip(message *m) {
    message_integer(m, "number", 1, KEYED_FIRST_ID);
    message_text(m, "name");
    message_flag(m, "export");
    check_each(m, "keys", KEYED_MOST_KEYS, check_key);
    check_rising(m, keyed_field(m->request, "keys"), "time");
}

void keyed_load(editor *e, message *m) {
    char path[PATH_ROOM];
    make_path(e, "", path);
    if (access(path, F_OK) != 0)
        return;
    message file = {.request = json_object_from_file(path)};
    message_integer(&file, "version", VERSION, VERSION);
    check_each(&file, "clips", KEYED_MOST_CLIPS, check_clip);
    check_rising(&file, keyed_field(file.request, "clips"), "number");
    e->keyed_file_damaged = message_failed(&file);
    if (e->keyed_file_damaged)
        editor_notice(m, "warning", "%s is damaged or from a newer Sinew, so its clips are left out. Restore it.",
                      folder_base_name(path));
    else {
        e->keyed = json_object_get(keyed_field(file.request, "clips"));
        e->keyed_saved = json_object_get(e->keyed);
    }
    message_close(&file);
}

static bool write_whole(json_object *clips, const char *draft, const char *path) {
    json_object *document = json_object_new_object();
    put_integer(document, "version", VERSION);
    json_object_object_add(document, "clips", json_object_get(clips));
    const char *text = json_object_to_json_string_ext(document, JSON_C_TO_STRING_PLAIN);
    unlink(draft);
    FILE *file = text ? fopen(draft, "wx") : NULL;
    bool written = file && fprintf(file, "%s\n", text) > 0 && fflush(file) == 0 && fsync(fileno(file)) == 0;
    written = file && fclose(file) == 0 && written && rename(draft, path) == 0;
    int reason = errno;
    if (!written)
        unlink(draft);
    json_object_put(document);
    errno = reason;
    return written;
}

void keyed_save(editor *e) {
    if (e->keyed == e->keyed_saved)
        return;
    char path[PATH_ROOM], draft[PATH_ROOM], backup[PATH_ROOM];
    make_path(e, "", path);
    make_path(e, ".part", draft);
    make_path(e, ".bak", backup);
    e->keyed_file_damaged = e->keyed_file_damaged && rename(path, backup) != 0 && errno != ENOENT;
    if (e->keyed_file_damaged ||
        !(keyed_count(e->keyed) > 0 ? write_whole(e->keyed, draft, path) : unlink(path) == 0 || errno == ENOENT)) {
        snprintf(e->save_error, sizeof e->save_error, "%.700s cannot be written: %s. Make room for it.",
                 folder_base_name(path), strerror(errno));
        return;
    }
    json_object_put(e->keyed_saved);
    e->keyed_saved = json_object_get(e->keyed);
}
