#include "formats/gltf/document.h"

#include <string.h>

#include "base/maths.h"

void sn_gltf_start(sinew_context *context, sn_gltf *gltf) {
    *gltf = (sn_gltf){.memory = sn_arena_make(context), .root = json_object_new_object(), .format = "glTF"};
    json_object *asset = sn_json_need_object(gltf->root, "asset");
    sn_json_set_text(asset, "version", "2.0");
    sn_json_set_text(asset, "generator", "Sinew " SINEW_VERSION);
    sn_json_set_int(gltf->root, "scene", sn_gltf_add(gltf, "scenes", json_object_new_object()));
}

void sn_gltf_free(sn_gltf *gltf) {
    json_object_put(gltf->root);
    gltf->root = NULL;
    gltf->views = NULL;
    sn_arena_free(&gltf->memory);
}

int sn_gltf_count(const sn_gltf *gltf, const char *list) { return sn_json_count(sn_json_get(gltf->root, list)); }

json_object *sn_gltf_item(const sn_gltf *gltf, const char *list, int index) {
    return sn_json_at(sn_json_get(gltf->root, list), index);
}

int sn_gltf_add(sn_gltf *gltf, const char *list, json_object *item) {
    sn_json_push(sn_json_need_array(gltf->root, list), item);
    return sn_gltf_count(gltf, list) - 1;
}

json_object *sn_gltf_add_named(sn_gltf *gltf, const char *list, const char *name, int *index) {
    int added = sn_gltf_add(gltf, list, json_object_new_object());
    json_object *item = sn_gltf_item(gltf, list, added);
    if (name && *name)
        sn_json_set_text(item, "name", name);
    if (index)
        *index = added;
    return item;
}

json_object *sn_gltf_extension(const json_object *owner, const char *name) {
    return sn_json_get(sn_json_get(owner, "extensions"), name);
}

void sn_gltf_remove_extension(json_object *owner, const char *name) {
    json_object *extensions = sn_json_get(owner, "extensions");
    sn_json_remove(extensions, name);
    if (!sn_json_first_entry(extensions))
        sn_json_remove(owner, "extensions");
}

static bool is_other_text(json_object *item, int index, void *text) {
    (void)index;
    return !json_object_is_type(item, json_type_string) || strcmp(json_object_get_string(item), text) != 0;
}

bool sn_gltf_uses_extension(const sn_gltf *gltf, const char *name) {
    for (int i = 0; i < sn_gltf_count(gltf, "extensionsUsed"); i++)
        if (!is_other_text(sn_gltf_item(gltf, "extensionsUsed", i), i, (void *)name))
            return true;
    return false;
}

void sn_gltf_declare_extension(sn_gltf *gltf, const char *name) {
    if (!sn_gltf_uses_extension(gltf, name))
        sn_gltf_add(gltf, "extensionsUsed", json_object_new_string(name));
}

void sn_gltf_undeclare_extension(sn_gltf *gltf, const char *name) {
    sn_json_filter(gltf->root, "extensionsUsed", is_other_text, (void *)name);
    sn_json_filter(gltf->root, "extensionsRequired", is_other_text, (void *)name);
}

json_object *sn_gltf_shown_scene(const sn_gltf *gltf) {
    return sn_gltf_item(gltf, "scenes", sn_max_int(sn_json_index(gltf->root, "scene"), 0));
}

void sn_gltf_attach(sn_gltf *gltf, int node, int parent) {
    json_object *list = parent < 0 ? sn_json_need_array(sn_gltf_shown_scene(gltf), "nodes")
                                   : sn_json_need_array(sn_gltf_item(gltf, "nodes", parent), "children");
    sn_json_push(list, json_object_new_int(node));
}

static bool read_matrix(const json_object *node, sinew_matrix *matrix) {
    float columns[16];
    if (!sn_json_floats(node, "matrix", columns, 16))
        return false;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            matrix->rows[row][column] = columns[4 * column + row];
    return true;
}

static sinew_transform read_parts(const json_object *node) {
    float t[3] = {0, 0, 0}, r[4] = {0, 0, 0, 1}, s[3] = {1, 1, 1};
    sn_json_floats(node, "translation", t, 3);
    sn_json_floats(node, "rotation", r, 4);
    sn_json_floats(node, "scale", s, 3);
    return (sinew_transform){
        {t[0], t[1], t[2]}, sn_quat_unit((sinew_quat){r[0], r[1], r[2], r[3]}), {s[0], s[1], s[2]}};
}

const char *sn_gltf_node_name(const sn_gltf *gltf, int node) {
    return sn_json_text(sn_gltf_item(gltf, "nodes", node), "name", "");
}

sinew_matrix sn_gltf_node_matrix(const json_object *node) {
    sinew_matrix matrix;
    return read_matrix(node, &matrix) ? matrix : sn_matrix_from_transform(read_parts(node));
}

sinew_transform sn_gltf_node_transform(const json_object *node) {
    sinew_matrix matrix;
    return read_matrix(node, &matrix) ? sn_matrix_decompose(&matrix) : read_parts(node);
}

static void write_part(json_object *node, const char *key, const float *values, const float *defaults, int count) {
    sn_json_remove(node, key);
    for (int i = 0; i < count; i++) {
        if (values[i] != defaults[i]) {
            sn_json_set_floats(node, key, values, count);
            return;
        }
    }
}

void sn_gltf_set_node_transform(json_object *node, sinew_transform transform) {
    sinew_vec3 t = transform.translation, s = transform.scale;
    sinew_quat r = sn_quat_unit(transform.rotation);
    float rotation[4] = {sn_clamp(r.x, -1, 1), sn_clamp(r.y, -1, 1), sn_clamp(r.z, -1, 1), sn_clamp(r.w, -1, 1)};
    sn_json_remove(node, "matrix");
    write_part(node, "translation", (float[]){t.x, t.y, t.z}, (float[]){0, 0, 0}, 3);
    write_part(node, "rotation", rotation, (float[]){0, 0, 0, 1}, 4);
    write_part(node, "scale", (float[]){s.x, s.y, s.z}, (float[]){1, 1, 1}, 3);
}

void sn_gltf_remove_node_mesh(json_object *node) {
    sn_json_remove(node, "mesh");
    sn_json_remove(node, "skin");
    sn_json_remove(node, "weights");
}

json_object *sn_gltf_node_primitives(const sn_gltf *gltf, int node) {
    int mesh = sn_json_index(sn_gltf_item(gltf, "nodes", node), "mesh");
    return sn_json_get(sn_gltf_item(gltf, "meshes", mesh), "primitives");
}

int sn_gltf_attribute(const json_object *primitive, const char *name) {
    return sn_json_index(sn_json_get(primitive, "attributes"), name);
}

sinew_status sn_gltf_add_view(sn_gltf *gltf, sn_bytes bytes, int *view) {
    SN_RESERVE(&gltf->memory, gltf->views, (size_t)sn_gltf_count(gltf, "bufferViews") + 1);
    SN_TRY(sn_arena_status(&gltf->memory));
    sn_gltf_add_named(gltf, "bufferViews", NULL, view);
    gltf->views[*view] = bytes;
    return SINEW_OK;
}

sn_bytes sn_gltf_image_bytes(const sn_gltf *gltf, int image) {
    int view = sn_json_index(sn_gltf_item(gltf, "images", image), "bufferView");
    return view < 0 ? (sn_bytes){0} : gltf->views[view];
}

int sn_gltf_texture_image(const sn_gltf *gltf, const json_object *reference) {
    const json_object *texture = sn_gltf_item(gltf, "textures", sn_json_index(reference, "index"));
    int image = sn_json_index(texture, "source");
    SN_JSON_EACH (sn_json_get(texture, "extensions"), extension)
        if (image < 0)
            image = sn_json_index(extension.val, "source");
    return image < sn_gltf_count(gltf, "images") ? image : -1;
}
