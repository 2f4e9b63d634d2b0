/* The shown triangles of a document as one mesh in model space. */
#include "base/maths.h"
#include "formats/model.h"
#include "formats/model_limits.h"

typedef struct tally {
    uint64_t vertices, triangles, primitives;
} tally;

/* Points and lines count too, since rigging copies them for each instance. */
static sinew_status check_totals(sinew_context *context, const sn_gltf *gltf, const sn_scene *scene) {
    tally sum = {0};
    for (int node = 0; node < scene->node_count; node++) {
        const json_object *primitives = sn_gltf_node_primitives(gltf, node);
        for (int i = 0; scene->nodes[node].shown && i < sn_json_count(primitives); i++) {
            sum.vertices += sn_gltf_vertex_count(gltf, sn_json_at(primitives, i));
            sum.triangles += sn_gltf_triangle_count(gltf, sn_json_at(primitives, i));
            if (sum.vertices > SN_MAX_VERTICES || sum.triangles > SN_MAX_TRIANGLES || ++sum.primitives > SN_MAX_PARTS)
                return sn_fail(context, SINEW_ERROR_LIMIT,
                               "with every instance counted, it has more than the limit of %d vertices, %d triangles "
                               "or %d parts. Reduce it.",
                               SN_MAX_VERTICES, SN_MAX_TRIANGLES, SN_MAX_PARTS);
        }
    }
    return SINEW_OK;
}

static sinew_status list_parts(const sn_gltf *gltf, sn_scene *scene, int index) {
    const json_object *node = sn_gltf_item(gltf, "nodes", index), *primitives = sn_gltf_node_primitives(gltf, index);
    sn_part_source source = {.node = index, .mesh = sn_json_index(node, "mesh")};
    source.skin = sn_gltf_node_skin(gltf, index);
    source.placement = source.skin < 0 ? scene->nodes[index].bind : scene->skin_placements[source.skin];
    sinew_part_info part = {0};
    for (; source.primitive < sn_json_count(primitives); source.primitive++) {
        const json_object *primitive = sn_json_at(primitives, source.primitive);
        part.triangle_count = sn_gltf_triangle_count(gltf, primitive);
        if (part.triangle_count == 0)
            continue;
        if (!part.node_name) {
            part.node_name = sn_arena_text(&scene->memory, sn_json_text(node, "name", ""));
            part.mesh_name =
                sn_arena_text(&scene->memory, sn_json_text(sn_gltf_item(gltf, "meshes", source.mesh), "name", ""));
        }
        part.vertex_count = sn_gltf_vertex_count(gltf, primitive);
        part.first_vertex = scene->mesh.vertex_count;
        part.first_triangle = scene->mesh.triangle_count;
        SN_RESERVE(&scene->memory, scene->parts, scene->part_count + 1);
        SN_RESERVE(&scene->memory, scene->sources, scene->part_count + 1);
        SN_TRY(sn_arena_status(&scene->memory));
        scene->parts[scene->part_count] = part;
        scene->sources[scene->part_count++] = source;
        scene->mesh.vertex_count += part.vertex_count;
        scene->mesh.triangle_count += part.triangle_count;
    }
    return SINEW_OK;
}

static sinew_status fill_part(sn_arena *scratch, const sn_gltf *gltf, const sinew_part_info *part,
                              const sn_part_source *source, sinew_vec3 *positions, uint32_t *corners) {
    const json_object *primitive = sn_part_primitive(gltf, source);
    sn_gltf_copy_floats(gltf, sn_gltf_attribute(primitive, "POSITION"), 3, (float *)positions);
    bool moved = !sn_matrix_is_identity(&source->placement);
    for (size_t i = 0; i < part->vertex_count; i++) {
        if (moved)
            positions[i] = sn_matrix_point(&source->placement, positions[i]);
        if (!sn_finite(positions[i]))
            return sn_fail(scratch->context, SINEW_ERROR_MALFORMED,
                           "the position of vertex %zu in mesh %d \"%s\" is not a number (NaN or infinite). Remove it, "
                           "and export the model again.",
                           i, source->mesh, part->mesh_name);
    }
    SN_TRY(sn_gltf_copy_triangles(scratch, gltf, primitive, corners));
    if (sn_matrix_determinant(&source->placement) < 0)
        sn_flip_triangles(corners, part->triangle_count);
    for (size_t i = 0; part->first_vertex > 0 && i < 3 * part->triangle_count; i++)
        corners[i] += (uint32_t)part->first_vertex;
    return SINEW_OK;
}

/* A scan or a sculpt is often one part that is stored just as the flat mesh is, and then needs no copy. */
static bool borrow_only_part(const sn_gltf *gltf, sn_scene *scene) {
    if (scene->part_count != 1 || !sn_matrix_is_identity(&scene->sources->placement))
        return false;
    const json_object *primitive = sn_part_primitive(gltf, scene->sources);
    scene->mesh.positions = sn_gltf_plain_array(gltf, sn_gltf_attribute(primitive, "POSITION"), SN_GLTF_FLOAT);
    scene->mesh.indices = scene->mesh.positions ? sn_gltf_plain_triangles(gltf, primitive) : NULL;
    for (size_t i = 0; scene->mesh.indices && i < scene->mesh.vertex_count; i++)
        if (!sn_finite(scene->mesh.positions[i]))
            return false;
    return scene->mesh.indices != NULL;
}

sinew_status sn_scene_flatten(sn_arena *scratch, const sn_gltf *gltf, sn_scene *scene) {
    SN_TRY(check_totals(scratch->context, gltf, scene));
    for (int node = 0; node < scene->node_count; node++)
        if (scene->nodes[node].shown)
            SN_TRY(list_parts(gltf, scene, node));
    if (borrow_only_part(gltf, scene))
        return SINEW_OK;
    sinew_vec3 *positions = SN_NEW_UNCLEARED(&scene->memory, sinew_vec3, scene->mesh.vertex_count);
    uint32_t *corners = SN_NEW_UNCLEARED(&scene->memory, uint32_t, 3 * scene->mesh.triangle_count);
    SN_TRY(sn_arena_status(&scene->memory));
    scene->mesh.positions = positions;
    scene->mesh.indices = corners;
    for (size_t i = 0; i < scene->part_count; i++) {
        const sinew_part_info *part = &scene->parts[i];
        SN_TRY(sn_progress(scratch->context, (float)part->first_vertex / (float)scene->mesh.vertex_count));
        SN_TRY(fill_part(scratch, gltf, part, &scene->sources[i], positions + part->first_vertex,
                         corners + 3 * part->first_triangle));
    }
    return SINEW_OK;
}
