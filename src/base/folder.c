#include "base/folder.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

char *sn_real_path(sn_arena *arena, const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) ? sn_arena_text(arena, real) : NULL;
}

static int compare_names(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

sinew_status sn_list_folder(sn_arena *arena, const char *path, char ***names, size_t *count) {
    *names = NULL;
    *count = 0;
    DIR *folder = opendir(path);
    if (!folder)
        return sn_arena_status(arena);
    for (const struct dirent *entry; !arena->failed && (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            (void)SN_PUSH(arena, *names, *count, sn_arena_text(arena, entry->d_name));
    closedir(folder);
    SN_TRY(sn_arena_status(arena));
    if (*count > 1)
        qsort(*names, *count, sizeof **names, compare_names);
    return SINEW_OK;
}
