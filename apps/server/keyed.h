/* The clips that the user keys. They are work that cannot be had again, so they are kept beside the rig file:

       {"version": 1, "clips": [{"number": 1, "name": "bow", "export": true, "keys": [
           {"time": 0.5, "bones": [{"name": "Spine", "id": 2, "turn": [x, y, z, w], "shift": [x, y, z]}]}]}]}

   A key lists the bones that are not at rest: `turn` is about the bone's own axes and `shift` along its parent's, so
   a clip outlives edits of the skeleton. A bone is found by its name, or if it was renamed, by its id.
   The editor holds the list of clips in this same form. No part of it is ever changed in place, so that an undo step
   is just the old list. */
#ifndef SERVER_KEYED_H
#define SERVER_KEYED_H

#include "server/editor.h"

/* The page's id for a keyed clip is this plus its number. */
enum { KEYED_FIRST_ID = 1 << 20, KEYED_MOST_CLIPS = 256, KEYED_MOST_KEYS = 1024, KEYED_MOST_SECONDS = 3600 };

static inline json_object *keyed_field(json_object *object, const char *key) {
    return json_object_object_get(object, key);
}
/* 0 for NULL. */
static inline size_t keyed_count(json_object *list) { return list ? json_object_array_length(list) : 0; }

/* keyed.c. The first two run "show_clip" and "set_clip" for a keyed clip. */
sinew_status keyed_show(editor *e, message *m);
sinew_status keyed_set(editor *e, message *m);
sinew_status keyed_add_chosen(editor *e, message *m, sinew_model *rigged);

/* keyed_file.c. A file that cannot be used gets a notice, and is kept as a backup when its place is needed. */
void keyed_load(editor *e, message *m);
/* A failure is kept in `save_error`. */
void keyed_save(editor *e);

#endif
