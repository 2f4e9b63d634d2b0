/* The only place where a name from the page becomes a path. Every such path lies in the editor's folder. */
#ifndef SERVER_FOLDER_H
#define SERVER_FOLDER_H

#include "server/editor.h"

/* One ordinary file's name: no folders, no control characters, not hidden. */
bool folder_name_is_plain(const char *name);
/* `endings` are like ".glb|.gltf", in any letter case. */
bool folder_name_ends_with(const char *name, const char *endings);
const char *folder_base_name(const char *path);
/* False if the name is not plain, or the path would not fit PATH_MAX. */
bool folder_join(char *path, const char *folder, const char *name);

/* Uploads wait in a hidden folder until a command uses them. Returns a descriptor to write to, or -1 and errno. */
int folder_stage(editor *e, const char *name);
void folder_clear_staging(editor *e);
/* Passes on the outcome of loading an upload. An error names the file as the user knows it, without that folder. */
sinew_status folder_explain_upload(editor *e, message *m, sinew_status status);

/* Moves all uploads into the editor's folder, and gives the path of the one called `model`. No file is ever
   replaced: an equal one is used as it is, and beside a different one the model gets a numbered name. */
sinew_status folder_keep_staged(editor *e, message *m, const char *model, char *path);

#endif
