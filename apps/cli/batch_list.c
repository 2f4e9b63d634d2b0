/* Finds a batch's models, and gives each a place for its outputs. */
#include <dirent.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/batch.h"

static const char MODEL_ENDINGS[] = ".glb, .gltf, .vrm, .fbx, .obj, .dae, .ply, .stl";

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

static int compare_texts(const void *a, const void *b) { return strcmp(a, b); }

static void keep_text(void *text) { (void)text; }

/* `knight.glb` and `knight.obj` become `knight` and `knight_obj`. */
static void add_item(listing *list, const char *model, const char *relative) {
    const char *path = list->output_folder ? cli_path_join(list->run, list->output_folder, relative) : model;
    const char *ending = cli_path_ending(path), *stem = cli_format(list->run, "%.*s", (int)(ending - path), path);
    for (int attempt = 1; tfind(stem, &list->stems, compare_texts); attempt++)
        stem = cli_format(list->run, "%.*s_%s%.0d", (int)(ending - path), path, ending + (*ending == '.'),
                          attempt > 1 ? attempt : 0);
    list->items = cli_must(realloc(list->items, (list->count + 1) * sizeof *list->items));
    list->items[list->count++] = (batch_item){model, stem};
    cli_must(tsearch(stem, &list->stems, compare_texts));
}

/* In a folder, the ending tells a model from its textures. Sinew's own outputs are left out. */
static bool looks_like_model(const char *name) {
    return cli_path_ends_in(name, MODEL_ENDINGS) && !strstr(name, "_Rigged.") && !strstr(name, "_Rigged_");
}

static int by_name(const struct dirent **a, const struct dirent **b) { return strcmp((*a)->d_name, (*b)->d_name); }

static void add_folder(listing *list, const char *folder, const char *relative) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, by_name);
    if (count < 0) { /* it then fails as an item, and the others go on */
        add_item(list, folder, relative);
        return;
    }
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name, *path = cli_path_join(list->run, folder, name);
        struct stat facts; /* links to folders are not followed, as they may loop */
        if (name[0] != '.' && lstat(path, &facts) == 0) {
            if (S_ISDIR(facts.st_mode))
                add_folder(list, path, cli_path_join(list->run, relative, name));
            else if (looks_like_model(name))
                add_item(list, path, cli_path_join(list->run, relative, name));
        }
        free(entries[i]);
    }
    free(entries);
}

int batch_list(cli *run, batch_item **items, size_t *count) {
    listing list = {.run = run, .output_folder = cli_text(run, "-o")};
    for (int i = 0; i < run->operand_count; i++) {
        const char *path = run->operands[i];
        if (cli_is_folder(path))
            add_folder(&list, path, "");
        else
            add_item(&list, path, cli_path_name(path));
    }
    tdestroy(list.stems, keep_text);
    *items = list.items;
    *count = list.count;
    if (list.count == 0)
        return cli_fail_with(run, run->operands[0], "there is no model in it. Sinew looks for these endings: %s.",
                             MODEL_ENDINGS);
    return CLI_DONE;
}
