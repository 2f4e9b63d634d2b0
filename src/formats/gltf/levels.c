/* Levels of detail, which engines tell by names that end in `_LOD0`, `_LOD1` and so on. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "formats/model.h"

const char *sn_find_level_mark(const char *name) {
    for (const char *at = name; *at; at++) {
        const char *word = at + (strchr("_-. ", *at) != NULL);
        if ((word > at || at == name) && sn_starts_with_folded(word, "lod") && sn_is_digit(word[strlen("lod")]))
            return at;
    }
    return NULL;
}

static long level_in(const char *name) {
    const char *mark = sn_find_level_mark(name);
    return mark ? strtol(strpbrk(mark, "0123456789"), NULL, 10) : -1;
}

/* By the node's name, its mesh's, or that of a group above it. -1 if none says. */
static long level_of(const sn_gltf *gltf, const sn_scene *scene, size_t part) {
    long level = level_in(scene->parts[part].node_name);
    level = level < 0 ? level_in(scene->parts[part].mesh_name) : level;
    for (int node = scene->sources[part].node; level < 0 && (node = scene->nodes[node].parent) >= 0;)
        level = level_in(sn_json_text(sn_gltf_item(gltf, "nodes", node), "name", ""));
    return level;
}

void sn_scene_find_levels(const sn_gltf *gltf, sn_scene *scene) {
    long finest = LONG_MAX;
    for (size_t i = 0; i < scene->part_count; i++) {
        long level = level_of(gltf, scene, i);
        finest = level >= 0 && level < finest ? level : finest;
    }
    for (size_t i = 0; finest < LONG_MAX && i < scene->part_count; i++)
        scene->parts[i].coarser = level_of(gltf, scene, i) > finest;
}
