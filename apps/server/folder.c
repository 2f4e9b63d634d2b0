#include "server/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_NUMBERED_NAMES = 999 };

static const char UPLOAD_ENDINGS[] = ".glb|.gltf|.vrm|.vrma|.fbx|.dae|.obj|.ply|.stl|.bvh|.bin|.mtl|.png|.jpg|.jpeg|"
                                     ".tga|.bmp|.webp|.ktx2|.sinew";

bool folder_name_is_plain(const char *name) {
    for (const char *c = name; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7F || *c == '/' || *c == '\\')
            return false;
    return name[0] != 0 && name[0] != '.' && strlen(name) <= NAME_MAX;
}

bool folder_name_ends_with(const char *name, const char *endings) {
    const char *ending = strrchr(name, '.');
    while (ending && *endings) {
        size_t length = strcspn(endings, "|");
        if (length == strlen(ending) && strncasecmp(ending, endings, length) == 0)
            return true;
        endings += length + (endings[length] == '|');
    }
    return false;
}

const char *folder_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool folder_join(char *path, const char *folder, const char *name) {
    return folder_name_is_plain(name) && snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

int folder_stage(editor *e, const char *name) {
    char path[PATH_MAX];
    errno = EINVAL;
    if (!folder_name_is_plain(name) || !folder_name_ends_with(name, UPLOAD_ENDINGS))
        return -1;
    if (!e->staging[0]) {
        snprintf(e->staging, sizeof e->staging, "%s/.sinew-upload-XXXXXX", e->folder);
        if (!mkdtemp(e->staging)) {
            e->staging[0] = 0;
            return -1;
        }
    }
    return folder_join(path, e->staging, name) ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : -1;
}

void folder_clear_staging(editor *e) {
    DIR *list = e->staging[0] ? opendir(e->staging) : NULL;
    if (list) {
        for (struct dirent *entry; (entry = readdir(list));)
            unlinkat(dirfd(list), entry->d_name, 0);
        closedir(list);
        rmdir(e->staging);
    }
    e->staging[0] = 0;
}

sinew_status folder_explain_upload(editor *e, message *m, sinew_status status) {
    const char *error = sinew_context_error(e->context), *hidden = strstr(error, e->staging);
    if (status != SINEW_OK && status != SINEW_ERROR_CANCELLED && hidden && hidden[strlen(e->staging)] == '/')
        message_fail(m, "%.*s%s", (int)(hidden - error), error, hidden + strlen(e->staging) + 1);
    if (status == SINEW_OK)
        sinew_context_reset(e->context); /* its warnings would name that folder too */
    return status;
}

static bool same_bytes(const char *first_path, const char *second_path) {
    FILE *first = fopen(first_path, "rb"), *second = fopen(second_path, "rb");
    bool same = first && second;
    for (size_t count = 1; same && count > 0;) {
        char a[16384], b[sizeof a];
        count = fread(a, 1, sizeof a, first);
        same = fread(b, 1, sizeof b, second) == count && memcmp(a, b, count) == 0;
    }
    if (first)
        fclose(first);
    if (second)
        fclose(second);
    return same;
}

/* Whether `path` is free, or a file that already holds what `staged` does. */
static bool has_room(const char *staged, const char *path) {
    struct stat found;
    return lstat(path, &found) != 0 || (S_ISREG(found.st_mode) && same_bytes(staged, path));
}

static sinew_status keep_one(editor *e, message *m, const char *name, bool may_rename, char *path) {
    char staged[PATH_MAX];
    if (!folder_join(staged, e->staging, name) || !folder_join(path, e->folder, name) || access(staged, F_OK) != 0)
        return message_fail(m, "%s did not arrive. Drop it again.", name);
    const char *ending = strrchr(name, '.');
    for (int number = 2; may_rename && number <= MOST_NUMBERED_NAMES && !has_room(staged, path); number++)
        snprintf(path, PATH_MAX, "%s/%.*s_%d%s", e->folder, (int)(ending - name), name, number, ending);
    if (!has_room(staged, path))
        return message_fail(m,
                            "A different %s is already in %s. Open the model where it lies, with `sinew edit MODEL`.",
                            name, e->folder);
    if ((access(path, F_OK) == 0 ? unlink(staged) : rename(staged, path)) != 0)
        return message_fail(m, "%s cannot be written: %s. Start the editor in another folder.", path, strerror(errno));
    return SINEW_OK;
}

sinew_status folder_keep_staged(editor *e, message *m, const char *model, char *path) {
    DIR *list = e->staging[0] ? opendir(e->staging) : NULL;
    if (!list)
        return message_fail(m, "%s did not arrive. Drop it again.", model);
    sinew_status status = SINEW_OK;
    for (struct dirent *entry; status == SINEW_OK && (entry = readdir(list));)
        if (folder_name_is_plain(entry->d_name) && strcmp(entry->d_name, model) != 0)
            status = keep_one(e, m, entry->d_name, false, path);
    closedir(list);
    return status == SINEW_OK ? keep_one(e, m, model, true, path) : status;
}
