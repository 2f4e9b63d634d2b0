/* Finds a batch's models, and gives each a place for its outputs. */
#include <dirent.h>
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/batch.h"

typedef struct listing {
    cli *run;
    const char *output_folder; /* NULL: beside each model */
    batch_item *items;
    size_t count;
    void *stems; /* a tsearch tree of those that are taken */
} listing;

bool batch_is_wanted(const cli *run) {
    bool takes_many = run->command->least_operands == 1 && run->command->most_operands < 0;
    return takes_many && (run->operand_count > 1 || cli_is_folder(run->operands[0]) || cli_output_folder(run));
}

static const char *join(cli *run, const char *folder, const char *name) {
    return cli_format(run, "%s%s%s", folder, !folder[0] || folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

static int compare_texts(const void *a, const void *b) { return strcmp(a, b); }

static void keep_text(void *text) { (void)text; }

/* `knight.glb` and `knight.obj` become `knight` and `knight_obj`. */
static bool add_item(listing *list, const char *model, const char *relative) {
    const char *path = list->output_folder ? join(list->run, list->output_folder, relative) : model;
    const char *ending = cli_path_ending(path), *stem = cli_format(list->run, "%.*s", (int)(ending - path), path);
    for (int attempt = 1; tfind(stem, &list->stems, compare_texts); attempt++)
        stem = cli_format(list->run, "%.*s_%s%.0d", (int)(ending - path), path, ending + (*ending == '.'),
                          attempt > 1 ? attempt : 0);
    batch_item *items = realloc(list->items, (list->count + 1) * sizeof *items);
    if (items) {
        list->items = items;
        items[list->count++] = (batch_item){model, stem};
    }
    return items && tsearch(stem, &list->stems, compare_texts);
}

/* In a folder, the ending tells a model from its textures. Sinew's own outputs are left out. */
static bool looks_like_model(const char *name) {
    static const char *const endings[] = {".glb", ".gltf", ".vrm", ".fbx", ".obj", ".dae", ".ply", ".stl"};
    const char *ending = cli_path_ending(name);
    size_t mark = strlen("_Rigged");
    if ((size_t)(ending - name) >= mark && strncmp(ending - mark, "_Rigged", mark) == 0)
        return false;
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (strcasecmp(ending, endings[i]) == 0)
            return true;
    return false;
}

static int by_name(const struct dirent **a, const struct dirent **b) { return strcmp((*a)->d_name, (*b)->d_name); }

static bool add_folder(listing *list, const char *folder, const char *relative) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, by_name);
    if (count < 0) /* it then fails as an item, and the others go on */
        return errno != ENOMEM && add_item(list, folder, relative);
    bool ok = true;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name, *path = join(list->run, folder, name);
        struct stat facts; /* links to folders are not followed, as they may loop */
        if (ok && name[0] != '.' && lstat(path, &facts) == 0) {
            if (S_ISDIR(facts.st_mode))
                ok = add_folder(list, path, join(list->run, relative, name));
            else if (looks_like_model(name))
                ok = add_item(list, path, join(list->run, relative, name));
        }
        free(entries[i]);
    }
    free(entries);
    return ok;
}

int batch_list(cli *run, batch_item **items, size_t *count) {
    listing list = {.run = run, .output_folder = cli_text(run, "-o")};
    bool ok = true;
    for (int i = 0; ok && i < run->operand_count; i++) {
        const char *path = run->operands[i], *slash = strrchr(path, '/');
        ok = cli_is_folder(path) ? add_folder(&list, path, "") : add_item(&list, path, slash ? slash + 1 : path);
    }
    tdestroy(list.stems, keep_text);
    *items = list.items;
    *count = list.count;
    if (!ok)
        return cli_fail_with(run, NULL, "out of memory. Close other programs, or name fewer models.");
    if (list.count == 0)
        return cli_fail_with(
            run, run->operands[0],
            "there is no model in it. Sinew looks for .glb, .gltf, .vrm, .fbx, .obj, .dae, .ply and .stl files.");
    return CLI_DONE;
}
