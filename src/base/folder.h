/* Looking around in folders. */
#ifndef SN_BASE_FOLDER_H
#define SN_BASE_FOLDER_H

#include "base/arena.h"

/* The absolute path with every link followed. NULL if there is no such file, or if the arena fails. */
char *sn_real_path(sn_arena *arena, const char *path);

/* The names in a folder that do not start with a dot, sorted by their bytes. None if it cannot be read. */
sinew_status sn_list_folder(sn_arena *arena, const char *path, char ***names, size_t *count);

#endif
