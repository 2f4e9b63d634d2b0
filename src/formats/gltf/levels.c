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
        level = level_in(sn_gltf_node_name(gltf, node));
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

sinew_status sn_finest_level(sn_arena *memory, sinew_model *model, sinew_mesh *mesh, sinew_appearance *appearance) {
    const sn_scene *scene = &model->scene;
    SN_TRY(sinew_model_appearance(memory->context, model, appearance));
    *mesh = scene->mesh;
    for (size_t i = 0; i < scene->part_count; i++)
        mesh->triangle_count -= scene->parts[i].coarser ? scene->parts[i].triangle_count : 0;
    if (mesh->triangle_count == scene->mesh.triangle_count)
        return SINEW_OK;
    uint32_t *indices = SN_NEW_UNCLEARED(memory, uint32_t, 3 * mesh->triangle_count);
    uint32_t *materials = SN_NEW(memory, uint32_t, mesh->triangle_count);
    SN_TRY(sn_arena_status(memory));
    for (size_t i = 0, kept = 0; i < scene->part_count; i++) {
        size_t first = scene->parts[i].first_triangle, count = scene->parts[i].triangle_count;
        if (scene->parts[i].coarser)
            continue;
        memcpy(indices + 3 * kept, mesh->indices + 3 * first, 3 * count * sizeof *indices);
        if (appearance->triangle_materials)
            memcpy(materials + kept, appearance->triangle_materials + first, count * sizeof *materials);
        kept += count;
    }
    mesh->indices = indices;
    appearance->triangle_materials = materials;
    return SINEW_OK;
}
