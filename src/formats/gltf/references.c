/* Every place where one item of a document names another by its index. */
#include <string.h>

#include "formats/gltf/document.h"

/* A path's `*` is every item or member. A reference that is `vital` takes the list item that holds it along when
   its target goes; that item is the one at the path's last `*`. */
static const struct reference {
    const char *list, *path;
    bool vital;
} references[] = {
    {"scenes", "scene"},
    {"nodes", "scenes/*/nodes/*", true},
    {"nodes", "nodes/*/children/*", true},
    {"nodes", "skins/*/joints/*", true},
    {"nodes", "skins/*/skeleton"},
    {"nodes", "animations/*/channels/*/target/node", true},
    {"meshes", "nodes/*/mesh"},
    {"skins", "nodes/*/skin"},
    {"cameras", "nodes/*/camera"},
    {"materials", "meshes/*/primitives/*/material"},
    {"images", "textures/*/source"},
    {"images", "textures/*/extensions/EXT_texture_webp/source"},
    {"samplers", "textures/*/sampler"},
    {"accessors", "meshes/*/primitives/*/attributes/*"},
    {"accessors", "meshes/*/primitives/*/targets/*/*"},
    {"accessors", "meshes/*/primitives/*/indices"},
    {"accessors", "skins/*/inverseBindMatrices"},
    {"accessors", "animations/*/samplers/*/input"},
    {"accessors", "animations/*/samplers/*/output"},
    {"accessors", "nodes/*/extensions/EXT_mesh_gpu_instancing/attributes/*"},
    {"bufferViews", "accessors/*/bufferView"},
    {"bufferViews", "accessors/*/sparse/indices/bufferView"},
    {"bufferViews", "accessors/*/sparse/values/bufferView"},
    {"bufferViews", "images/*/bufferView"},
    {"bufferViews", "meshes/*/primitives/*/extensions/KHR_draco_mesh_compression/bufferView"},
    /* VRM files often hold -1 or stale indices in these, so they are renumbered but not checked. */
    {"nodes", "extensions/VRM/humanoid/humanBones/*/node", true},
    {"nodes", "extensions/VRM/firstPerson/firstPersonBone"},
    {"nodes", "extensions/VRM/secondaryAnimation/boneGroups/*/bones/*", true},
    {"nodes", "extensions/VRM/secondaryAnimation/boneGroups/*/center"},
    {"nodes", "extensions/VRM/secondaryAnimation/colliderGroups/*/node"},
    {"meshes", "extensions/VRM/firstPerson/meshAnnotations/*/mesh", true},
    {"meshes", "extensions/VRM/blendShapeMaster/blendShapeGroups/*/binds/*/mesh", true},
    {"nodes", "extensions/VRMC_vrm/humanoid/humanBones/*/node", true},
    {"nodes", "extensions/VRMC_vrm/firstPerson/meshAnnotations/*/node", true},
    {"nodes", "extensions/VRMC_vrm/expressions/*/*/morphTargetBinds/*/node", true},
    {"nodes", "extensions/VRMC_springBone/colliders/*/node"},
    {"nodes", "extensions/VRMC_springBone/springs/*/joints/*/node", true},
    {"nodes", "extensions/VRMC_springBone/springs/*/center"},
    {"nodes", "nodes/*/extensions/VRMC_node_constraint/constraint/*/source"},
    {"nodes", "nodes/*/extensions/MSFT_lod/ids/*", true},
};

/* Extensions, by how their names start, that name no accessor, view, node, mesh or skin but in the table above. */
static const char *const understood[] = {
    "KHR_materials_",
    "KHR_texture_",
    "KHR_lights_",
    "KHR_mesh_quantization",
    "KHR_xmp",
    "KHR_node_",
    "EXT_texture_",
    "EXT_materials_",
    "EXT_mesh_gpu_instancing",
    "MSFT_texture_",
    "MSFT_packing_",
    "MSFT_lod",
    "ADOBE_materials_",
    "VRMC_materials_",
    "VRMC_springBone",
    "VRMC_node_constraint",
    "VRMC_vrm",
    "VRM",
    "SINEW_",
};

typedef enum verdict { KEEP, DROP_MEMBER, DROP_ITEM } verdict;

typedef struct walk {
    const struct reference *reference;
    const char *rest;                                             /* of the path */
    verdict (*visit)(json_object **value, const struct walk *at); /* may replace the value */
    void *data;
} walk;

static verdict descend(json_object *value, walk at);

/* Follows the rest of the path from a container's child, and hands back a replacement for it if there is one. */
static verdict enter(json_object **child, const walk *at) {
    return *at->rest ? descend(*child, *at) : at->visit(child, at);
}

static verdict enter_member(json_object *object, const char *key, json_object *value, const walk *at) {
    json_object *child = value;
    verdict result = enter(&child, at);
    if (child != value)
        sn_json_set(object, key, child);
    if (result != DROP_MEMBER)
        return result;
    sn_json_remove(object, key);
    return KEEP;
}

static void enter_items(json_object *array, const walk *at) {
    int count = sn_json_count(array), kept = 0;
    for (int i = 0; i < count; i++) {
        json_object *item = sn_json_at(array, i), *child = item;
        if (enter(&child, at) != KEEP)
            continue;
        if (child != item || kept != i)
            json_object_array_put_idx(array, (size_t)kept, child == item ? json_object_get(item) : child);
        kept++;
    }
    if (kept < count)
        json_object_array_del_idx(array, (size_t)kept, (size_t)(count - kept));
}

static verdict descend(json_object *value, walk at) {
    char key[64];
    size_t length = strcspn(at.rest, "/");
    memcpy(key, at.rest, length);
    key[length] = '\0';
    at.rest += length + (at.rest[length] == '/');
    if (key[0] != '*') {
        json_object *child = sn_json_get(value, key);
        return child ? enter_member(value, key, child, &at) : KEEP;
    }
    bool had_items = sn_json_count(value) > 0;
    enter_items(value, &at);
    SN_JSON_EACH (value, member)
        if (enter_member(value, member.key, member.val, &at) == DROP_ITEM)
            sn_json_remove(value, member.key);
    return had_items && sn_json_count(value) == 0 ? DROP_MEMBER : KEEP; /* glTF has no empty lists */
}

static void visit_all(const sn_gltf *gltf, const char *list, verdict (*visit)(json_object **, const walk *),
                      void *data) {
    for (size_t i = 0; i < SN_COUNT(references); i++)
        if (!list || strcmp(references[i].list, list) == 0)
            descend(gltf->root, (walk){&references[i], references[i].path, visit, data});
}

bool sn_gltf_can_renumber(const sn_gltf *gltf, const char *list) {
    bool bulk = strcmp(list, "accessors") == 0 || strcmp(list, "bufferViews") == 0;
    for (int i = 0; i < sn_gltf_count(gltf, "extensionsUsed"); i++) {
        const char *name = json_object_get_string(sn_gltf_item(gltf, "extensionsUsed", i));
        bool known = name && bulk && strcmp(name, "KHR_animation_pointer") == 0;
        for (size_t k = 0; name && k < SN_COUNT(understood); k++)
            known |= strncmp(name, understood[k], strlen(understood[k])) == 0;
        if (!known || (!bulk && strcmp(name, "VRMC_vrm_animation") == 0))
            return false;
    }
    return true;
}

typedef struct checking {
    const sn_gltf *gltf;
    sinew_status status;
} checking;

static verdict check_one(json_object **value, const walk *at) {
    checking *job = at->data;
    const char *path = at->reference->path, *list = at->reference->list;
    int count = sn_gltf_count(job->gltf, list), index = sn_json_as_index(*value);
    if (job->status == SINEW_OK && (index < 0 || index >= count) && !strstr(path, "VRM") && !strstr(path, "MSFT"))
        job->status = sn_fail(job->gltf->memory.context, SINEW_ERROR_MALFORMED,
                              "an index is out of range: %s is %.40s, but there are %d %s. Export the model again.",
                              path, json_object_to_json_string(*value), count, list);
    return KEEP;
}

sinew_status sn_gltf_check_references(const sn_gltf *gltf) {
    checking job = {gltf, SINEW_OK};
    visit_all(gltf, NULL, check_one, &job);
    return job.status;
}

typedef struct numbering {
    int count;
    bool *used;
    int *new_index;
} numbering;

static verdict mark_one(json_object **value, const walk *at) {
    const numbering *job = at->data;
    int index = sn_json_as_index(*value);
    if (index >= 0 && index < job->count)
        job->used[index] = true;
    return KEEP;
}

void sn_gltf_mark_used(const sn_gltf *gltf, const char *list, bool *used) {
    visit_all(gltf, list, mark_one, &(numbering){.count = sn_gltf_count(gltf, list), .used = used});
}

static verdict renumber_one(json_object **value, const walk *at) {
    const numbering *job = at->data;
    int index = sn_json_as_index(*value);
    if (index < 0 || index >= job->count || job->new_index[index] == index)
        return KEEP;
    if (job->new_index[index] < 0)
        return at->reference->vital ? DROP_ITEM : DROP_MEMBER;
    *value = json_object_new_int(job->new_index[index]);
    return KEEP;
}

static bool is_kept(json_object *item, int index, void *keep) {
    (void)item;
    return ((const bool *)keep)[index];
}

sinew_status sn_gltf_keep_items(sn_gltf *gltf, const char *list, const bool *keep) {
    numbering job = {.count = sn_gltf_count(gltf, list)};
    job.new_index = SN_NEW(&gltf->memory, int, (size_t)job.count);
    bool are_views = strcmp(list, "bufferViews") == 0;
    /* A new array, so that the old one still serves if the edit is undone. */
    sn_bytes *views = are_views ? SN_NEW(&gltf->memory, sn_bytes, (size_t)job.count) : gltf->views;
    SN_TRY(sn_arena_status(&gltf->memory));
    int kept = 0;
    for (int i = 0; i < job.count; i++) {
        if (are_views && keep[i])
            views[kept] = gltf->views[i];
        job.new_index[i] = keep[i] ? kept++ : -1;
    }
    gltf->views = views;
    if (kept < job.count) {
        visit_all(gltf, list, renumber_one, &job);
        sn_json_filter(gltf->root, list, is_kept, (void *)keep);
    }
    sn_arena_release(&gltf->memory, job.new_index);
    return SINEW_OK;
}

sinew_status sn_gltf_drop_unused(sn_gltf *gltf, const char *list) {
    if (!sn_gltf_can_renumber(gltf, list))
        return SINEW_OK;
    bool *used = SN_NEW(&gltf->memory, bool, (size_t)sn_gltf_count(gltf, list));
    SN_TRY(sn_arena_status(&gltf->memory));
    sn_gltf_mark_used(gltf, list, used);
    sinew_status status = sn_gltf_keep_items(gltf, list, used);
    sn_arena_release(&gltf->memory, used);
    return status;
}
