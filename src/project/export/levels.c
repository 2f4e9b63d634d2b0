/* Puts reduced triangles into the document, as one level of detail or as several. */
#include <meshoptimizer.h>
#include <string.h>

#include "project/export/reduce.h"
#include "project/export/steps.h"

static sinew_status keep_vertices(sn_arena *scratch, sn_gltf *gltf, json_object *attributes, bool are_deltas,
                                  const sn_reduced_corner *vertices, size_t count) {
    SN_JSON_EACH (attributes, attribute) {
        int old = sn_json_as_index(attribute.val), width = sn_gltf_accessor_width(gltf, old), accessor;
        float *values = sn_gltf_floats(scratch, gltf, old, width);
        float *kept = SN_NEW(scratch, float, count *(size_t)width);
        SN_TRY(sn_arena_status(scratch));
        bool is_look = sn_attribute_is_look(attribute.key);
        for (size_t i = 0, row = (size_t)width; i < count; i++)
            memcpy(kept + i * row, values + (is_look ? vertices[i].look : vertices[i].shape) * row, row * sizeof *kept);
        bool are_joints = strncmp(attribute.key, "JOINTS_", strlen("JOINTS_")) == 0 && width == 4;
        uint16_t *joints = (uint16_t *)kept; /* narrowed in place */
        for (size_t i = 0; are_joints && i < 4 * count; i++)
            memcpy(joints + i, &(uint16_t){(uint16_t)sn_clamp(kept[i], 0, UINT16_MAX)}, sizeof *joints);
        sn_gltf_use use = strcmp(attribute.key, "POSITION") == 0 ? SN_GLTF_POSITIONS : SN_GLTF_ATTRIBUTE;
        SN_TRY(are_deltas && width == 3 ? sn_gltf_add_deltas(gltf, (const sinew_vec3 *)kept, count, &accessor)
               : are_joints ? sn_gltf_add_accessor(gltf, joints, count, width, SN_GLTF_UINT16, use, &accessor)
                            : sn_gltf_add_accessor(gltf, kept, count, width, SN_GLTF_FLOAT, use, &accessor));
        sn_json_set_int(attributes, attribute.key, accessor);
        sn_arena_release(scratch, values);
        sn_arena_release(scratch, kept);
    }
    return SINEW_OK;
}

/* Triangles and vertices go in the order that a GPU's caches like. */
static sinew_status reduce_primitive(sn_arena *scratch, sn_gltf *gltf, json_object *primitive,
                                     const sn_reduced_part *part) {
    size_t corner_count = 3 * part->triangle_count;
    uint32_t *indices = SN_NEW(scratch, uint32_t, corner_count);
    sn_reduced_corner *vertices = SN_NEW(scratch, sn_reduced_corner, corner_count);
    SN_TRY(sn_arena_status(scratch));
    size_t count =
        meshopt_generateVertexRemap(indices, NULL, corner_count, part->corners, corner_count, sizeof *vertices);
    meshopt_remapVertexBuffer(vertices, part->corners, corner_count, sizeof *vertices, indices);
    meshopt_optimizeVertexCache(indices, indices, corner_count, count);
    meshopt_optimizeVertexFetch(vertices, indices, corner_count, vertices, count, sizeof *vertices);
    SN_TRY(keep_vertices(scratch, gltf, sn_json_get(primitive, "attributes"), false, vertices, count));
    json_object *targets = sn_json_get(primitive, "targets");
    for (int i = 0; i < sn_json_count(targets); i++)
        SN_TRY(keep_vertices(scratch, gltf, sn_json_at(targets, i), true, vertices, count));
    SN_TRY(sn_gltf_set_triangles(gltf, primitive, indices, part->triangle_count));
    sn_arena_release(scratch, indices);
    sn_arena_release(scratch, vertices);
    return SINEW_OK;
}

static void share_channels(sn_gltf *gltf, int from, int to) {
    for (int i = 0; i < sn_gltf_count(gltf, "animations"); i++) {
        json_object *channels = sn_json_get(sn_gltf_item(gltf, "animations", i), "channels");
        for (int k = 0, count = sn_json_count(channels); k < count; k++)
            if (sn_json_index(sn_json_get(sn_json_at(channels, k), "target"), "node") == from)
                sn_json_set_int(sn_json_get(sn_json_push(channels, sn_json_copy(sn_json_at(channels, k))), "target"),
                                "node", to);
    }
}

/* A sister of the node, with a copy of its mesh. */
static int add_level_node(sn_gltf *gltf, const sn_scene *scene, int node) {
    json_object *copy = sn_json_copy(sn_gltf_item(gltf, "nodes", node));
    sn_json_remove(copy, "children");
    sn_json_remove(copy, "camera");
    sn_json_remove(copy, "extensions");
    sn_json_set_int(
        copy, "mesh",
        sn_gltf_add(gltf, "meshes", sn_json_copy(sn_gltf_item(gltf, "meshes", sn_json_index(copy, "mesh")))));
    int added = sn_gltf_add(gltf, "nodes", copy);
    sn_gltf_attach(gltf, added, scene->nodes[node].parent);
    share_channels(gltf, node, added);
    return added;
}

static sinew_status name_level(sn_arena *scratch, sn_gltf *gltf, const sn_scene *scene, size_t part, int node,
                               int level) {
    const sinew_part_info *names = &scene->parts[part];
    const char *stem = names->node_name[0] ? names->node_name : names->mesh_name, *mark = sn_find_level_mark(stem);
    const char *name = stem[0] ? sn_arena_format(scratch, "%.*s_LOD%d",
                                                 (int)(mark ? (size_t)(mark - stem) : strlen(stem)), stem, level)
                               : sn_arena_format(scratch, "Mesh%d_LOD%d", scene->sources[part].node, level);
    SN_TRY(sn_arena_status(scratch));
    json_object *item = sn_gltf_item(gltf, "nodes", node);
    if (node >= scene->node_count || !scene->nodes[node].joint)
        sn_json_set_text(item, "name", name);
    sn_json_set_text(sn_gltf_item(gltf, "meshes", sn_json_index(item, "mesh")), "name", name);
    return SINEW_OK;
}

static sinew_status drop_old_levels(sn_arena *scratch, sn_gltf *gltf, const sn_scene *scene) {
    size_t count = (size_t)sn_gltf_count(gltf, "nodes");
    bool *keep = SN_NEW(scratch, bool, count), dropped = false;
    SN_TRY(sn_arena_status(scratch));
    memset(keep, true, count);
    for (size_t i = 0; i < scene->part_count; i++) {
        int node = scene->sources[i].node;
        json_object *item = sn_gltf_item(gltf, "nodes", node);
        if (!scene->parts[i].coarser)
            continue;
        sn_gltf_remove_node_mesh(item);
        keep[node] = scene->nodes[node].joint || sn_json_get(item, "children") || !sn_gltf_can_renumber(gltf, "nodes");
        dropped = true;
    }
    if (!dropped)
        return SINEW_OK;
    sn_warn(scratch->context, "levels-replaced", "its own coarser levels of detail were replaced by new ones.");
    sn_gltf_drop_idle_channels(gltf);
    SN_TRY(sn_gltf_keep_items(gltf, "nodes", keep));
    return sn_gltf_drop_unused(gltf, "meshes");
}

typedef struct levelling {
    const sinew_export_options *options;
    int count;
    bool keeps_finest;
    sn_reduced_part *parts; /* of each level in turn */
} levelling;

/* The finest level comes last, since the others start as copies of it. */
static sinew_status put_levels(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                               void *data) {
    const levelling *job = data;
    SN_TRY(sn_gltf_unshare_meshes(gltf, NULL));
    for (int step = 1; step <= job->count; step++) {
        int level = step % job->count, node = -1;
        for (size_t i = 0; i < scene->part_count; i++) {
            const sn_part_source *source = &scene->sources[i];
            if (scene->parts[i].coarser)
                continue;
            if (i == 0 || source[-1].node != source->node) {
                node = level > 0 ? add_level_node(gltf, scene, source->node) : source->node;
                if (job->options->lods > 0)
                    SN_TRY(name_level(scratch, gltf, scene, i, node, level));
            }
            if (level > 0 || !job->keeps_finest)
                SN_TRY(reduce_primitive(scratch, gltf,
                                        sn_json_at(sn_gltf_node_primitives(gltf, node), source->primitive),
                                        &job->parts[(size_t)level * scene->part_count + i]));
        }
        SN_TRY(sn_progress(context, (float)step / (float)job->count));
    }
    return job->options->lods > 0 ? drop_old_levels(scratch, gltf, scene) : SINEW_OK;
}

static sinew_status reduce_model(sn_arena *scratch, sinew_model *model, const sinew_export_options *options) {
    size_t part_count = model->scene.part_count, total = 0;
    for (size_t i = 0; i < part_count; i++)
        total += model->scene.parts[i].coarser ? 0 : model->scene.parts[i].triangle_count;
    levelling job = {options, sn_max_int(options->lods, 1), options->triangles == 0 || total <= options->triangles};
    if (total == 0 || (job.keeps_finest && options->lods == 0))
        return SINEW_OK;
    SN_TRY(sn_begin_stage(scratch->context, "Reducing"));
    job.parts = SN_NEW(scratch, sn_reduced_part, (size_t)job.count * part_count);
    SN_TRY(sn_arena_status(scratch));
    sn_reducer reducer;
    SN_TRY(sn_reducer_make(scratch, model, &reducer));
    for (int level = job.keeps_finest; level < job.count; level++) {
        size_t most = level == 0 ? options->triangles : sn_max_size(total / 2, 1);
        bool kept_seams = !reducer.crosses_seams;
        SN_TRY(sn_reducer_run(&reducer, most, job.parts + (size_t)level * part_count, &total));
        if (kept_seams && reducer.crosses_seams)
            sn_warn(scratch->context, "seams-crossed",
                    "it has too many UV or colour seams for %zu triangles, so triangles cross them and its texture is "
                    "coarser there. Allow more triangles, or unwrap it into fewer islands.",
                    most);
        if (total > most)
            sn_warn(scratch->context, "too-many-triangles",
                    "level %d has %zu triangles, not %zu: fewer would tear it or lose its parts. Join or remove small "
                    "parts to go lower.",
                    level, total, most);
        SN_TRY(sn_progress(scratch->context, (float)(level + 1) / (float)job.count));
    }
    return sn_model_edit(scratch->context, model, put_levels, &job);
}

sinew_status sn_reduce_model(sinew_context *context, sinew_model *model, const sinew_export_options *options) {
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = reduce_model(&scratch, model, options);
    sn_arena_free(&scratch);
    return status;
}
