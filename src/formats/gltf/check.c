/* What must hold before the rest of the library may trust a document. */
#include <string.h>

#include "formats/gltf/reading.h"
#include "formats/model_limits.h"

static const char *const lists[] = {"accessors", "animations", "buffers", "bufferViews", "cameras",
                                    "images",    "materials",  "meshes",  "nodes",       "samplers",
                                    "scenes",    "skins",      "textures"};

/* By how their names start: those that are decoded, and those that may be carried along unread. */
static const char *const supported[] = {
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "KHR_materials_",
    "KHR_texture_",
    "KHR_lights_",
    "KHR_xmp",
    "KHR_node_visibility",
    "KHR_animation_pointer",
    "EXT_texture_",
    "EXT_materials_",
    "MSFT_texture_dds",
    "VRM",
};

static sinew_status check_version_and_extensions(const sn_gltf *gltf) {
    sinew_context *context = gltf->memory.context;
    const char *version = sn_json_text(sn_json_get(gltf->root, "asset"), "version", NULL);
    if (!version)
        return sn_fail(context, SINEW_ERROR_MALFORMED,
                       "it is JSON, but not glTF: it has no asset version. Choose a model file.");
    if (version[0] != '2')
        return sn_fail(context, SINEW_ERROR_UNSUPPORTED, "it is glTF version %.20s. Export it as glTF 2.0.", version);
    for (int i = 0; i < sn_gltf_count(gltf, "extensionsRequired"); i++) {
        const char *name = json_object_get_string(sn_gltf_item(gltf, "extensionsRequired", i));
        bool known = !name;
        for (size_t k = 0; name && k < SN_COUNT(supported); k++)
            known |= strncmp(name, supported[k], strlen(supported[k])) == 0;
        if (!known)
            return sn_fail(context, SINEW_ERROR_UNSUPPORTED,
                           "it requires the extension %.100s, which Sinew does not read. Export it without that.",
                           name);
    }
    return SINEW_OK;
}

static bool is_list_of_objects(const json_object *owner, const char *key) {
    const json_object *list = sn_json_get(owner, key);
    for (int i = 0; i < sn_json_count(list); i++)
        if (!json_object_is_type(sn_json_at(list, i), json_type_object))
            return false;
    return !list || json_object_is_type(list, json_type_array);
}

static sinew_status check_animation(const sn_gltf *gltf, int index) {
    const json_object *animation = sn_gltf_item(gltf, "animations", index);
    const json_object *channels = sn_json_get(animation, "channels"), *samplers = sn_json_get(animation, "samplers");
    bool sound = is_list_of_objects(animation, "channels") && is_list_of_objects(animation, "samplers");
    for (int i = 0; i < sn_json_count(channels); i++)
        sound &= sn_json_at(samplers, sn_json_index(sn_json_at(channels, i), "sampler")) != NULL;
    for (int i = 0; i < sn_json_count(samplers); i++)
        sound &= sn_json_index(sn_json_at(samplers, i), "input") >= 0 &&
                 sn_json_index(sn_json_at(samplers, i), "output") >= 0;
    return sound ? SINEW_OK
                 : sn_fail(gltf->memory.context, SINEW_ERROR_MALFORMED,
                           "animation %d has a channel without keys. Export the model again.", index);
}

sinew_status sn_gltf_check_structure(const sn_gltf *gltf) {
    sinew_context *context = gltf->memory.context;
    SN_TRY(check_version_and_extensions(gltf));
    for (size_t i = 0; i < SN_COUNT(lists); i++)
        if (!is_list_of_objects(gltf->root, lists[i]))
            return sn_fail(context, SINEW_ERROR_MALFORMED,
                           "its \"%s\" is not a list of objects. Export the model again.", lists[i]);
    if (sn_gltf_count(gltf, "nodes") > SN_MAX_NODES)
        return sn_fail(context, SINEW_ERROR_LIMIT, "it has more than the limit of %d nodes. Merge or remove some.",
                       SN_MAX_NODES);
    SN_TRY(sn_gltf_check_references(gltf));
    for (int i = 0; i < sn_gltf_count(gltf, "animations"); i++)
        SN_TRY(check_animation(gltf, i));
    double claimed = 0;
    for (int i = 0; i < sn_gltf_count(gltf, "accessors"); i++) {
        const json_object *accessor = sn_gltf_item(gltf, "accessors", i);
        double count = sn_json_number(accessor, "count", 0);
        claimed += (double)sn_gltf_accessor_count(gltf, i) * sn_gltf_accessor_width(gltf, i) *
                   (double)sn_gltf_component_size(sn_json_index(accessor, "componentType"));
        if (count > 3.0 * SN_MAX_TRIANGLES || claimed > (double)SN_MAX_DECODED_BYTES)
            return sn_fail(context, SINEW_ERROR_LIMIT,
                           "accessor %d claims %.0f elements, which takes the model beyond the limits of %d vertices "
                           "and %zu MB. Reduce it.",
                           i, count, SN_MAX_VERTICES, SN_MAX_DECODED_BYTES >> 20);
    }
    return SINEW_OK;
}

static bool has_positions(json_object *primitive, int index, void *gltf) {
    (void)index;
    return sn_gltf_vertex_count(gltf, primitive) > 0;
}

/* A mesh that must keep its place in the list needs a primitive. It gets one point, and no node shows it. */
static sinew_status give_stand_in(sn_gltf *gltf, json_object *mesh) {
    json_object *primitive = sn_json_push(sn_json_need_array(mesh, "primitives"), json_object_new_object());
    sn_json_set_int(primitive, "mode", SN_GLTF_POINTS);
    sn_json_remove(mesh, "weights");
    return sn_gltf_set_attribute(gltf, primitive, "POSITION", &(sinew_vec3){0}, 1, 3);
}

/* glTF allows a primitive without positions, and tells viewers to skip it. */
static sinew_status drop_empty_primitives(sn_gltf *gltf) {
    bool *shows = SN_NEW(&gltf->memory, bool, (size_t)sn_gltf_count(gltf, "meshes")), all_show = true;
    SN_TRY(sn_arena_status(&gltf->memory));
    for (int i = 0; i < sn_gltf_count(gltf, "meshes"); i++) {
        json_object *mesh = sn_gltf_item(gltf, "meshes", i);
        int before = sn_json_count(sn_json_get(mesh, "primitives"));
        sn_json_filter(mesh, "primitives", has_positions, gltf);
        int left = sn_json_count(sn_json_get(mesh, "primitives"));
        if (left < before)
            sn_warn(gltf->memory.context, "part-skipped", "a part of mesh %d has no positions, and was left out.", i);
        all_show &= shows[i] = left > 0;
    }
    if (all_show)
        return SINEW_OK;
    for (int i = 0; i < sn_gltf_count(gltf, "nodes"); i++)
        if (sn_json_count(sn_gltf_node_primitives(gltf, i)) == 0)
            sn_gltf_remove_node_mesh(sn_gltf_item(gltf, "nodes", i));
    sn_gltf_drop_idle_channels(gltf);
    if (sn_gltf_can_renumber(gltf, "meshes"))
        return sn_gltf_keep_items(gltf, "meshes", shows);
    for (int i = 0; i < sn_gltf_count(gltf, "meshes"); i++)
        if (!shows[i])
            SN_TRY(give_stand_in(gltf, sn_gltf_item(gltf, "meshes", i)));
    return SINEW_OK;
}

static bool counts_agree(const sn_gltf *gltf, const json_object *attributes, size_t count) {
    SN_JSON_EACH (attributes, attribute)
        if (sn_gltf_accessor_count(gltf, sn_json_as_index(attribute.val)) != count)
            return false;
    return true;
}

static const char *primitive_fault(const sn_gltf *gltf, const json_object *primitive) {
    int positions = sn_gltf_attribute(primitive, "POSITION"), indices = sn_json_index(primitive, "indices");
    size_t count = sn_gltf_accessor_count(gltf, positions);
    if (count == 0)
        return NULL; /* it is about to be dropped */
    if (sn_gltf_accessor_width(gltf, positions) != 3)
        return "positions that are not three numbers each";
    if (indices >= 0 && sn_gltf_accessor_width(gltf, indices) != 1)
        return "indices that are not single numbers";
    const json_object *targets = sn_json_get(primitive, "targets");
    if (!is_list_of_objects(primitive, "targets"))
        return "morph targets that are not a list of objects";
    bool agree = counts_agree(gltf, sn_json_get(primitive, "attributes"), count);
    for (int i = 0; i < sn_json_count(targets); i++)
        agree &= counts_agree(gltf, sn_json_at(targets, i), count);
    return agree ? NULL : "attributes of different lengths";
}

sinew_status sn_gltf_check_data(sn_gltf *gltf) {
    sinew_context *context = gltf->memory.context;
    for (int i = 0; i < sn_gltf_count(gltf, "accessors"); i++)
        SN_TRY(sn_gltf_check_accessor(gltf, i));
    for (int i = 0; i < sn_gltf_count(gltf, "meshes"); i++) {
        const json_object *primitives = sn_json_get(sn_gltf_item(gltf, "meshes", i), "primitives");
        for (int k = 0; k < sn_json_count(primitives); k++) {
            const char *fault = primitive_fault(gltf, sn_json_at(primitives, k));
            if (fault)
                return sn_fail(context, SINEW_ERROR_MALFORMED, "mesh %d has %s. Export the model again.", i, fault);
        }
    }
    for (int i = 0; i < sn_gltf_count(gltf, "skins"); i++) {
        const json_object *skin = sn_gltf_item(gltf, "skins", i);
        int binds = sn_json_index(skin, "inverseBindMatrices"), joints = sn_json_count(sn_json_get(skin, "joints"));
        if (joints == 0 || (binds >= 0 && (sn_gltf_accessor_width(gltf, binds) != 16 ||
                                           sn_gltf_accessor_count(gltf, binds) < (size_t)joints)))
            return sn_fail(context, SINEW_ERROR_MALFORMED,
                           "skin %d lacks joints or their bind matrices. Export the model again.", i);
    }
    return drop_empty_primitives(gltf);
}
