/* The large things that the page draws: the mesh once, and then only the rows of weights that change. */
#include <string.h>

#include "server/editor.h"

/* The first material that shows the same pixels. */
static size_t first_with_picture(const sinew_appearance *look, size_t material) {
    size_t first = 0;
    while (look->materials[first].texture.pixels != look->materials[material].texture.pixels)
        first++;
    return first;
}

void editor_add_materials(message *m, json_object *mesh, const sinew_appearance *look) {
    json_object *materials = put_list(mesh, "materials");
    for (size_t i = 0; look->materials && i < look->material_count; i++) {
        const sinew_material *source = &look->materials[i];
        json_object *material = append_object(materials);
        put_numbers(material, "colour", (const float *)&source->colour, 4);
        put_number(material, "alphaCutoff", source->alpha_cutoff);
        if (!source->texture.pixels)
            continue;
        size_t first = first_with_picture(look, i);
        put_integer(material, "pictureOf", (int64_t)first);
        if (first != i)
            continue;
        json_object *picture = put_object(material, "picture");
        put_integer(picture, "width", source->texture.width);
        put_integer(picture, "height", source->texture.height);
        message_add_array(m, picture, "pixels", ARRAY_U8, source->texture.pixels,
                          4 * (size_t)source->texture.width * (size_t)source->texture.height);
    }
}

/* Without its appearance the mesh is still sent, and drawn plain. */
sinew_status editor_send_mesh(editor *e, message *m) {
    sinew_model *model = sinew_project_model(e->project);
    sinew_mesh shape = sinew_model_mesh(model);
    sinew_appearance look = {0};
    sinew_status status = sinew_model_appearance(e->context, model, &look);
    json_object *mesh = put_object(m->reply, "mesh");
    message_add_array(m, mesh, "positions", ARRAY_F32, shape.positions, 3 * shape.vertex_count);
    message_add_array(m, mesh, "indices", ARRAY_U32, shape.indices, 3 * shape.triangle_count);
    message_add_array(m, mesh, "normals", ARRAY_F32, look.normals, 3 * shape.vertex_count);
    message_add_array(m, mesh, "uvs", ARRAY_F32, look.uvs, 2 * shape.vertex_count);
    message_add_array(m, mesh, "colours", ARRAY_F32, look.colours, 4 * shape.vertex_count);
    message_add_array(m, mesh, "triangleMaterials", ARRAY_U32, look.triangle_materials, shape.triangle_count);
    editor_add_materials(m, mesh, &look);
    uint32_t *pieces = message_reserve_array(m, mesh, "pieces", ARRAY_U32, shape.vertex_count);
    for (size_t i = 0; pieces && i < shape.vertex_count; i++)
        pieces[i] = sinew_surface_piece_of_vertex(sinew_rig_surface(e->rig), i);
    return status;
}

bool editor_send_weights(editor *e, message *m, bool whole) {
    size_t count = 0;
    const uint32_t *vertices = sinew_rig_take_changed_vertices(e->rig, &count);
    const sinew_weights *weights = sinew_rig_weights(e->rig);
    bool changed = count > 0 || e->weights_shown != (weights != NULL);
    whole = whole || !e->weights_shown;
    e->weights_shown = weights != NULL;
    if (!weights || !(whole || changed))
        return changed;

    size_t width = (size_t)sinew_weights_influences(weights);
    if (whole || count == sinew_weights_vertex_count(weights)) {
        vertices = NULL;
        count = sinew_weights_vertex_count(weights);
    }
    json_object *rows = put_object(m->reply, "weights");
    put_integer(rows, "influences", (int64_t)width);
    message_add_array(m, rows, "vertices", ARRAY_U32, vertices, count);
    message_add_rows(m, rows, "bones", ARRAY_U16, sinew_weights_bones(weights), width, vertices, count);
    message_add_rows(m, rows, "shares", ARRAY_F32, sinew_weights_shares(weights), width, vertices, count);
    return changed;
}
