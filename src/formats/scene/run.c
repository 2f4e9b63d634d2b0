/* Does what a scene asks, and writes the result. */
#include <string.h>

#include "base/maths.h"
#include "base/text.h"
#include "deform/tessellate.h"
#include "formats/scene/scene.h"
#include "sinew/model.h"

/* Takes `list`, and writes it as the one member of an object. */
static sinew_status write_list(sinew_context *context, const char *path, const char *key, json_object *list) {
    json_object *root = json_object_new_object();
    sn_json_set(root, key, list);
    size_t size = 0;
    const char *text = json_object_to_json_string_length(root, JSON_C_TO_STRING_NOSLASHESCAPE, &size);
    sn_bytes runs[] = {{(const uint8_t *)text, size}, {(const uint8_t *)"\n", 1}};
    sinew_status status = text && list ? sn_write_file(context, path, runs, 2) : sn_out_of_memory(context);
    json_object_put(root);
    return status;
}

static sinew_status write_groups(sinew_context *context, const sinew_deform_scene *scene, const char *path) {
    sinew_groups *groups;
    SN_TRY((scene->task == SN_SCENE_HEAT_TO_GROUPS ? sinew_heat_to_groups : sinew_envelopes_to_groups)(
        context, &scene->object, scene->binder, scene->chosen, &groups));
    size_t count = sinew_groups_count(groups);
    const sinew_vertex_group *items = sinew_groups_view(groups);
    json_object *list = json_object_new_array();
    for (size_t index = 0; index < count; index++) {
        json_object *group = sn_json_push(list, json_object_new_object());
        sn_json_set_text(group, "name", items[index].name);
        json_object *indices = sn_json_need_array(group, "indices"), *weights = sn_json_need_array(group, "weights");
        for (size_t i = 0; i < items[index].count; i++) {
            sn_json_push(indices, json_object_new_int64(items[index].indices[i]));
            sn_json_push(weights, sn_json_new_float(items[index].weights[i]));
        }
    }
    sinew_groups_destroy(groups);
    return write_list(context, path, "groups", list);
}

static sinew_status write_positions(sinew_context *context, const sinew_vec3 *points, size_t count, const char *path) {
    json_object *list = json_object_new_array();
    for (size_t i = 0; i < count; i++) {
        json_object *point = sn_json_push(list, json_object_new_array_ext(3));
        for (int axis = 0; axis < 3; axis++)
            sn_json_push(point, sn_json_new_float(sn_component(points[i], axis)));
    }
    return write_list(context, path, "positions", list);
}

static sinew_status deform_points(sn_arena *scratch, const sinew_deform_scene *scene, sinew_vec3 **points) {
    size_t count = scene->object.point_count;
    *points = SN_NEW(scratch, sinew_vec3, count);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(sinew_deform_object(scratch->context, &scene->object, *points));
    for (size_t i = 0; i < count; i++)
        if (!sn_finite((*points)[i]))
            return sn_fail(scratch->context, SINEW_ERROR_UNSUITABLE,
                           "object.points[%zu] goes beyond the range of numbers. Use smaller scales.", i);
    return SINEW_OK;
}

static sinew_status make_model(sn_arena *scratch, const sinew_deform_scene *scene, sinew_model **model) {
    if (sinew_deform_scene_makes_groups(scene))
        return sn_fail(scratch->context, SINEW_ERROR_UNSUITABLE,
                       "an operation makes groups, which a model cannot hold. Write a .json file.");
    if (scene->object.point_count == 0)
        return sn_fail(scratch->context, SINEW_ERROR_UNSUITABLE, "object has no points to show. Give it some.");
    sinew_vec3 *points;
    sinew_mesh mesh;
    SN_TRY(deform_points(scratch, scene, &points));
    SN_TRY(sn_tessellate(scratch, &scene->object, points, &mesh));
    return sinew_model_from_mesh(scratch->context, scene->name, &mesh, NULL, model);
}

sinew_status sinew_deform_scene_model(sinew_context *context, const sinew_deform_scene *scene, sinew_model **model) {
    *model = NULL;
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = make_model(&scratch, scene, model);
    sn_arena_free(&scratch);
    return status;
}

static sinew_status write_deformed(sn_arena *scratch, const sinew_deform_scene *scene, bool as_json, const char *path) {
    if (as_json) {
        sinew_vec3 *points;
        SN_TRY(deform_points(scratch, scene, &points));
        return write_positions(scratch->context, points, scene->object.point_count, path);
    }
    sinew_model *model;
    SN_TRY(sinew_deform_scene_model(scratch->context, scene, &model));
    sinew_status status = sinew_model_save(scratch->context, model, path);
    sinew_model_destroy(model);
    return status;
}

sinew_status sinew_deform_scene_run(sinew_context *context, const sinew_deform_scene *scene, const char *path) {
    bool as_json = sn_ends_with_folded(path, ".json");
    if (sinew_deform_scene_makes_groups(scene))
        return as_json ? write_groups(context, scene, path)
                       : sn_fail(context, SINEW_ERROR_ARGUMENT,
                                 "an operation makes groups, which %s cannot hold. Write a .json file.", path);
    if (!as_json && !sn_ends_with_folded(path, ".glb") && !sn_ends_with_folded(path, ".gltf"))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "%s cannot hold the result. Write a .json, .glb or .gltf file.",
                       path);
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = write_deformed(&scratch, scene, as_json, path);
    sn_arena_free(&scratch);
    return status;
}
