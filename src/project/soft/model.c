/* A scene as a glTF model: a node for each body, and a morph target for each recorded moment after the first. */
#include "formats/model.h"

#include <string.h>

#include "base/text.h"
#include "formats/soft/materials.h"
#include "project/soft/scene.h"

static const size_t MOST_MORPH_BYTES = (size_t)2000 << 20;

typedef struct baking {
    sinew_soft_scene *scene;
    sn_gltf *gltf;
    sn_arena *scratch;
    json_object *animation;
    int times, weights; /* accessors */
} baking;

/* Key k gives the whole weight to target k - 1. */
static sinew_status add_keys(baking *job) {
    size_t keys = job->scene->moment_count;
    float *weights = SN_NEW(job->scratch, float, keys *(keys - 1));
    SN_TRY(sn_arena_status(job->scratch));
    for (size_t key = 1; key < keys; key++)
        weights[key * (keys - 1) + key - 1] = 1;
    job->animation = sn_gltf_add_named(job->gltf, "animations", "Soft", NULL);
    SN_TRY(
        sn_gltf_add_accessor(job->gltf, job->scene->moment_times, keys, 1, SN_GLTF_FLOAT, SN_GLTF_TIMES, &job->times));
    return sn_gltf_add_accessor(job->gltf, weights, keys * (keys - 1), 1, SN_GLTF_FLOAT, SN_GLTF_DATA, &job->weights);
}

static void add_channel(const baking *job, int node) {
    json_object *samplers = sn_json_need_array(job->animation, "samplers");
    json_object *channel = sn_json_push(sn_json_need_array(job->animation, "channels"), json_object_new_object());
    sn_json_set_int(channel, "sampler", sn_json_count(samplers));
    sn_json_set_int(sn_json_need_object(channel, "target"), "node", node);
    sn_json_set_text(sn_json_need_object(channel, "target"), "path", "weights");
    json_object *sampler = sn_json_push(samplers, json_object_new_object());
    sn_json_set_int(sampler, "input", job->times);
    sn_json_set_int(sampler, "output", job->weights);
}

/* The vertices of a primitive, as sn_gltf_add_mesh chose them: all of them if it is alone, else those that it uses. */
static uint32_t *list_vertices(sn_arena *scratch, const sinew_soft_buffers *buffers, uint32_t material, bool alone) {
    uint32_t *list = SN_NEW(scratch, uint32_t, buffers->mesh.vertex_count), count = 0;
    for (size_t i = 0; list && i < 3 * buffers->mesh.triangle_count; i++)
        list[buffers->mesh.indices[i]] |= buffers->appearance.triangle_materials[i / 3] == material;
    for (uint32_t i = 0; list && i < buffers->mesh.vertex_count; i++)
        if (alone || list[i])
            list[count++] = i;
    return list;
}

static sinew_status add_deltas(const baking *job, json_object *primitive, json_object *target, const char *name,
                               const sinew_vec3 *values, const uint32_t *vertices) {
    size_t count = sn_gltf_vertex_count(job->gltf, primitive);
    sinew_vec3 *deltas = (sinew_vec3 *)sn_gltf_floats(job->scratch, job->gltf, sn_gltf_attribute(primitive, name), 3);
    SN_TRY(sn_arena_status(job->scratch));
    for (size_t i = 0; i < count; i++)
        deltas[i] = sn_sub(values[vertices[i]], deltas[i]);
    int accessor;
    SN_TRY(sn_gltf_add_accessor(job->gltf, deltas, count, 3, SN_GLTF_FLOAT, SN_GLTF_POSITIONS, &accessor));
    sn_json_set_int(target, name, accessor);
    sn_arena_release(job->scratch, deltas);
    return SINEW_OK;
}

static sinew_status add_targets(const baking *job, const sn_actor *actor, json_object *primitives, int first_material,
                                sinew_soft_buffers buffers) {
    sinew_context *context = job->scratch->context;
    size_t moments = job->scene->moment_count;
    int count = sn_json_count(primitives);
    if (moments * buffers.mesh.vertex_count * 2 * sizeof(sinew_vec3) > MOST_MORPH_BYTES)
        return sn_fail(context, SINEW_ERROR_LIMIT, "The morphs are too large. Bake fewer seconds, or a simpler body.");
    uint32_t **vertices = SN_NEW(job->scratch, uint32_t *, (size_t)count);
    for (int i = 0; vertices && i < count; i++)
        vertices[i] = list_vertices(job->scratch, &buffers,
                                    (uint32_t)(sn_json_index(sn_json_at(primitives, i), "material") - first_material),
                                    count == 1);
    SN_TRY(sn_arena_status(job->scratch));
    SN_TRY(sn_begin_stage(context, "Baking"));
    for (size_t moment = 1; moment < moments; moment++) {
        sn_rewind_body(actor->body, &actor->moments[moment]);
        SN_TRY(sinew_soft_body_detail(context, actor->body, &buffers));
        for (int i = 0; i < count; i++) {
            json_object *primitive = sn_json_at(primitives, i);
            json_object *target = sn_json_push(sn_json_need_array(primitive, "targets"), json_object_new_object());
            SN_TRY(add_deltas(job, primitive, target, "POSITION", buffers.mesh.positions, vertices[i]));
            SN_TRY(add_deltas(job, primitive, target, "NORMAL", buffers.appearance.normals, vertices[i]));
        }
        SN_TRY(sn_progress(context, (float)moment / (float)moments));
    }
    return SINEW_OK;
}

static sinew_status add_body(baking *job, const sn_actor *actor, bool baked) {
    sn_gltf *gltf = job->gltf;
    sinew_soft_buffers buffers;
    if (baked)
        sn_rewind_body(actor->body, &actor->moments[0]);
    SN_TRY(sinew_soft_body_detail(job->scratch->context, actor->body, &buffers));
    if (buffers.mesh.triangle_count == 0)
        return SINEW_OK;
    int first_material = sn_gltf_count(gltf, "materials"), mesh, node;
    if (actor->has_model_paints)
        SN_TRY(sn_gltf_borrow_materials(gltf, &actor->model->gltf));
    for (size_t i = (size_t)(sn_gltf_count(gltf, "materials") - first_material); i < buffers.appearance.material_count;
         i++)
        SN_TRY(sn_gltf_add_material(gltf, &buffers.appearance.materials[i]));
    const char *file = sn_path_name(actor->path);
    const char *name = sn_arena_format(job->scratch, "%.*s", (int)(sn_path_ending(file) - file), file);
    SN_TRY(sn_arena_status(job->scratch));
    SN_TRY(sn_gltf_add_mesh(gltf, name, &buffers.mesh, &buffers.appearance, first_material, &mesh));
    sn_json_set_int(sn_gltf_add_named(gltf, "nodes", name, &node), "mesh", mesh);
    sn_gltf_attach(gltf, node, -1);
    if (!baked)
        return SINEW_OK;
    if (!job->animation)
        SN_TRY(add_keys(job));
    add_channel(job, node);
    return add_targets(job, actor, sn_gltf_node_primitives(gltf, node), first_material, buffers);
}

static sinew_status fill(sinew_context *context, sn_gltf *gltf, const sn_scene *empty, sn_arena *scratch, void *data) {
    (void)empty;
    baking job = {data, gltf, scratch};
    bool baked = job.scene->recording == SINEW_SOFT_RECORD_MORPHS && job.scene->moment_count > 1;
    for (size_t i = 0; i < job.scene->script.body_count; i++) {
        const sn_actor *actor = &job.scene->actors[i];
        size_t count = actor->body->particle_count;
        sinew_vec4 *now = SN_COPY(scratch, sinew_vec4, actor->body->points, count);
        SN_TRY(sn_arena_status(scratch));
        sinew_status status = add_body(&job, actor, baked);
        memcpy(actor->body->points, now, count * sizeof *now);
        SN_TRY(status);
    }
    if (sn_gltf_count(gltf, "nodes") == 0)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "The whole body has been cut away. Cut less.");
    return sn_gltf_drop_unused(gltf, "materials");
}

sinew_status sinew_soft_scene_model(sinew_context *context, sinew_soft_scene *scene, sinew_model **model) {
    return sn_model_create(context, fill, scene, model);
}
