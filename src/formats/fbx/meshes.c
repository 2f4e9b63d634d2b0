/* A node's primitives as one FBX geometry, with its vertices in glTF's order. */
#include "base/maths.h"
#include "formats/fbx/scene.h"

typedef struct layer {
    const char *record, *name, *values, *indices; /* in FBX */
    const char *attribute;                        /* in glTF */
    int width, index;
} layer;

static const layer layers[] = {
    {"LayerElementNormal", "", "Normals", "NormalsIndex", "NORMAL", 3, 0},
    {"LayerElementColor", "Color", "Colors", "ColorIndex", "COLOR_0", 4, 0},
    {"LayerElementUV", "UVMap", "UV", "UVIndex", "TEXCOORD_0", 2, 0},
    {"LayerElementUV", "UVMap2", "UV", "UVIndex", "TEXCOORD_1", 2, 1},
};
enum { NORMALS, COLOURS, UVS, SECOND_UVS };

static bool has_attribute(const sn_fbx_scene *out, const sn_fbx_mesh *mesh, const char *name) {
    for (size_t i = 0; i < mesh->part_count; i++)
        if (sn_gltf_attribute(sn_part_primitive(out->gltf, &mesh->sources[i]), name) >= 0)
            return true;
    return false;
}

static void read_part(const sn_fbx_scene *out, const json_object *primitive, size_t which, size_t count,
                      float *values) {
    for (size_t i = 0; which == COLOURS && i < 4 * count; i++)
        values[i] = 1;
    if (which == UVS) /* FBX readers ignore a texture's transform, so it goes into the coordinates */
        sn_gltf_copy_colour_uvs(out->gltf, primitive, (sinew_vec2 *)values, count);
    else
        sn_gltf_copy_floats(out->gltf, sn_gltf_attribute(primitive, layers[which].attribute), layers[which].width,
                            values);
    for (size_t i = 0; which >= UVS && i < count; i++)
        values[2 * i + 1] = 1 - values[2 * i + 1];
}

static sinew_status write_doubles(sn_fbx_scene *out, const sn_fbx_mesh *mesh, const char *name, float *values,
                                  size_t count, double factor) {
    double *wide = SN_NEW_UNCLEARED(mesh->scratch, double, count);
    SN_TRY(sn_arena_status(mesh->scratch));
    for (size_t i = 0; i < count; i++)
        wide[i] = isfinite(values[i]) ? (double)values[i] * factor : 0;
    sn_fbx_array(&out->file, name, 'd', wide, count);
    sn_arena_release(mesh->scratch, wide);
    sn_arena_release(mesh->scratch, values);
    return sn_progress(mesh->scratch->context, 0.5f);
}

static void open_layer(sn_fbx_file *file, const char *record, int index, const char *name, const char *mapping) {
    sn_fbx_open(file, record, "I", index);
    sn_fbx_leaf(file, "Version", "I", 101);
    sn_fbx_leaf(file, "Name", "S", name);
    sn_fbx_leaf(file, "MappingInformationType", "S", mapping);
    sn_fbx_leaf(file, "ReferenceInformationType", "S", "IndexToDirect");
}

static sinew_status write_layer(sn_fbx_scene *out, const sn_fbx_mesh *mesh, size_t which, const uint32_t *corners) {
    const layer *kind = &layers[which];
    float *values = SN_NEW(mesh->scratch, float, mesh->vertex_count *(size_t)kind->width);
    SN_TRY(sn_arena_status(mesh->scratch));
    for (size_t i = 0; i < mesh->part_count; i++)
        read_part(out, sn_part_primitive(out->gltf, &mesh->sources[i]), which, mesh->parts[i].vertex_count,
                  values + (mesh->parts[i].first_vertex - mesh->parts->first_vertex) * (size_t)kind->width);
    open_layer(&out->file, kind->record, kind->index, kind->name, "ByPolygonVertex");
    SN_TRY(write_doubles(out, mesh, kind->values, values, mesh->vertex_count * (size_t)kind->width, 1));
    sn_fbx_array(&out->file, kind->indices, 'i', corners, mesh->corner_count);
    sn_fbx_close(&out->file);
    return SINEW_OK;
}

static int material_of(const sn_fbx_scene *out, const sn_fbx_mesh *mesh, size_t part) {
    return sn_json_index(sn_part_primitive(out->gltf, &mesh->sources[part]), "material");
}

/* A triangle names its material by its place among those that are linked to the model. `used` gets them. */
static sinew_status write_material_layer(sn_fbx_scene *out, const sn_fbx_mesh *mesh, int *used, size_t *used_count) {
    int32_t *slots = SN_NEW(mesh->scratch, int32_t, mesh->corner_count / 3), *next = slots;
    SN_TRY(sn_arena_status(mesh->scratch));
    for (size_t i = 0; i < mesh->part_count; i++) {
        size_t slot = 0;
        used[*used_count] = material_of(out, mesh, i);
        while (used[slot] != used[*used_count])
            slot++;
        *used_count += slot == *used_count;
        for (size_t k = 0; k < mesh->parts[i].triangle_count; k++)
            *next++ = (int32_t)slot;
    }
    open_layer(&out->file, "LayerElementMaterial", 0, "", *used_count > 1 ? "ByPolygon" : "AllSame");
    sn_fbx_array(&out->file, "Materials", 'i', slots, *used_count > 1 ? mesh->corner_count / 3 : 1);
    sn_fbx_close(&out->file);
    return SINEW_OK;
}

static void list_layer(sn_fbx_file *file, const char *record, int index) {
    sn_fbx_open(file, "LayerElement", "");
    sn_fbx_leaf(file, "Type", "S", record);
    sn_fbx_leaf(file, "TypedIndex", "I", index);
    sn_fbx_close(file);
}

static void list_layers(sn_fbx_file *file, const bool *present) {
    for (int index = 0; index <= present[SECOND_UVS]; index++) {
        sn_fbx_open(file, "Layer", "I", index);
        sn_fbx_leaf(file, "Version", "I", 100);
        for (size_t i = 0; i < SN_COUNT(layers); i++)
            if (present[i] && layers[i].index == index)
                list_layer(file, layers[i].record, index);
        if (index == 0)
            list_layer(file, "LayerElementMaterial", 0);
        sn_fbx_close(file);
    }
}

static sinew_status write_shape(sn_fbx_scene *out, const sn_fbx_mesh *mesh, uint32_t *corners) {
    float *positions = SN_NEW(mesh->scratch, float, 3 * mesh->vertex_count);
    SN_TRY(sn_arena_status(mesh->scratch));
    for (size_t i = 0; i < mesh->part_count; i++) {
        const json_object *primitive = sn_part_primitive(out->gltf, &mesh->sources[i]);
        size_t first = mesh->parts[i].first_vertex - mesh->parts->first_vertex;
        uint32_t *own = corners + 3 * (mesh->parts[i].first_triangle - mesh->parts->first_triangle);
        sn_gltf_copy_floats(out->gltf, sn_gltf_attribute(primitive, "POSITION"), 3, positions + 3 * first);
        SN_TRY(sn_gltf_copy_triangles(mesh->scratch, out->gltf, primitive, own));
        for (size_t k = 0; k < 3 * mesh->parts[i].triangle_count; k++)
            own[k] += (uint32_t)first;
    }
    SN_TRY(write_doubles(out, mesh, "Vertices", positions, 3 * mesh->vertex_count, out->unit));
    uint32_t *marked = SN_COPY(mesh->scratch, uint32_t, corners, mesh->corner_count);
    SN_TRY(sn_arena_status(mesh->scratch));
    for (size_t i = 2; i < mesh->corner_count; i += 3) /* a polygon's last corner has its bits flipped */
        marked[i] = ~marked[i];
    sn_fbx_array(&out->file, "PolygonVertexIndex", 'i', marked, mesh->corner_count);
    return SINEW_OK;
}

static sinew_status add_mesh(sn_fbx_scene *out, sn_fbx_mesh *mesh) {
    uint32_t *corners = SN_NEW(mesh->scratch, uint32_t, mesh->corner_count);
    int *materials = SN_NEW(mesh->scratch, int, mesh->part_count);
    SN_TRY(sn_arena_status(mesh->scratch));
    mesh->geometry = sn_fbx_add(out, SN_FBX_GEOMETRY, out->nodes[mesh->node].name, "Geometry", "Mesh");
    sn_fbx_leaf(&out->file, "GeometryVersion", "I", 124);
    SN_TRY(write_shape(out, mesh, corners));
    bool present[SN_COUNT(layers)];
    for (size_t i = 0; i < SN_COUNT(layers); i++) {
        present[i] = has_attribute(out, mesh, layers[i].attribute);
        if (present[i])
            SN_TRY(write_layer(out, mesh, i, corners));
    }
    size_t material_count = 0;
    SN_TRY(write_material_layer(out, mesh, materials, &material_count));
    list_layers(&out->file, present);
    sn_fbx_close(&out->file);
    sn_fbx_link_up(out, mesh->geometry, out->nodes[mesh->node].mesh_model, NULL);
    for (size_t i = 0; i < material_count; i++)
        sn_fbx_link_up(out, sn_fbx_material(out, materials[i]), out->nodes[mesh->node].mesh_model, NULL);
    if (mesh->sources->skin >= 0)
        SN_TRY(sn_fbx_add_skin(out, mesh));
    return sn_gltf_morph_count(out->gltf, mesh->node) > 0 ? sn_fbx_add_morphs(out, mesh) : SINEW_OK;
}

sinew_status sn_fbx_add_mesh(sn_fbx_scene *out, size_t first_part, size_t part_count) {
    sn_arena scratch = sn_arena_make(out->scratch->context);
    sn_fbx_mesh mesh = {.scratch = &scratch,
                        .node = out->scene->sources[first_part].node,
                        .parts = out->scene->parts + first_part,
                        .sources = out->scene->sources + first_part,
                        .part_count = part_count};
    for (size_t i = 0; i < part_count; i++) {
        mesh.vertex_count += mesh.parts[i].vertex_count;
        mesh.corner_count += 3 * mesh.parts[i].triangle_count;
    }
    sinew_status status = add_mesh(out, &mesh);
    sn_arena_free(&scratch);
    return status;
}
