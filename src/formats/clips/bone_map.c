/* The file that says which of a clip's bones moves which of a model's. */
#include <string.h>

#include "formats/clips/clips.h"

enum { MOST_BYTES = 1 << 22 };

struct sinew_bone_map {
    sn_arena memory;
    sinew_bone_pair *pairs;
    size_t count;
};

/* "$version" is for later versions to tell themselves apart by; this one's files need not have it. */
static sinew_status read_pairs(const json_object *root, sinew_bone_map *map) {
    sinew_context *context = map->memory.context;
    if (sn_json_number(root, "$version", 1) != 1)
        return sn_fail(context, SINEW_ERROR_UNSUPPORTED, "the map is from a newer Sinew. Update Sinew to read it.");
    SN_JSON_EACH (root, member) {
        if (strcmp(member.key, "$version") == 0)
            continue;
        if (member.val && !json_object_is_type(member.val, json_type_string))
            return sn_fail(context, SINEW_ERROR_MALFORMED,
                           "the value for \"%s\" is no bone's name. Write the clip's bone in quotes, or null.",
                           member.key);
        sinew_bone_pair pair = {sn_arena_text(&map->memory, member.key),
                                member.val ? sn_arena_text(&map->memory, json_object_get_string(member.val)) : NULL};
        SN_PUSH(&map->memory, map->pairs, map->count, pair);
        SN_TRY(sn_arena_status(&map->memory));
    }
    return SINEW_OK;
}

static sinew_status load(const char *path, sinew_bone_map *map) {
    sn_bytes text;
    json_object *root;
    SN_TRY(sn_read_file(&map->memory, path, MOST_BYTES, &text));
    SN_TRY(sn_json_parse(map->memory.context, text, &root));
    sinew_status status = read_pairs(root, map);
    json_object_put(root);
    return status;
}

sinew_status sinew_bone_map_load(sinew_context *context, const char *path, sinew_bone_map **map) {
    *map = sn_arena_new_owner(context, sizeof **map);
    sinew_status status = *map ? load(path, *map) : SINEW_ERROR_MEMORY;
    if (status != SINEW_OK) {
        sinew_bone_map_destroy(*map);
        *map = NULL;
    }
    return sn_blame(context, status, path);
}

void sinew_bone_map_destroy(sinew_bone_map *map) {
    if (map)
        sn_arena_free(&map->memory);
}

size_t sinew_bone_map_pair_count(const sinew_bone_map *map) { return map->count; }
const sinew_bone_pair *sinew_bone_map_pairs(const sinew_bone_map *map) { return map->pairs; }
