/* Moves a whole scene for good, and takes scales and turns out of its nodes, without changing what it shows.

   Each node gets a new frame in the bind pose. Its correction C is that frame as the old one sees it, so a local
   transform L becomes inverse(C of the parent) L C, in the rest pose and at every key alike. */
#include "formats/gltf/warp.h"
#include "project/export/steps.h"

#define UNEVEN 0.01f /* the least difference between a frame's axes that shows in a pose */

typedef struct settled_node {
    bool rigid; /* it keeps its turn */
    sinew_matrix frame, correction, inverse;
    sinew_transform rest;
} settled_node;

typedef struct settling {
    sn_gltf *gltf;
    const sn_scene *scene;
    sn_arena *scratch;
    sinew_matrix change;
    settled_node *nodes;
    bool *animated;
} settling;

static sinew_transform corrected(const void *data, int node, sinew_transform local) {
    const settling *job = data;
    int parent = job->scene->nodes[node].parent;
    sinew_matrix matrix = sn_matrix_from_transform(local);
    matrix = sn_matrix_mul(parent < 0 ? &job->change : &job->nodes[parent].inverse, &matrix);
    matrix = sn_matrix_mul(&matrix, &job->nodes[node].correction);
    return sn_matrix_decompose(&matrix);
}

/* Joints, cameras, lights and markers have a turn that means something. In a file of clips alone, every node has. */
static bool keeps_turn(const settling *job, int index) {
    const json_object *item = sn_gltf_item(job->gltf, "nodes", index);
    const sn_node *node = &job->scene->nodes[index];
    return node->joint || (node->parent >= 0 && job->nodes[node->parent].rigid) || sn_json_get(item, "camera") ||
           sn_gltf_extension(item, "KHR_lights_punctual") ||
           (!sn_json_get(item, "mesh") && !sn_json_get(item, "children")) ||
           (job->animated[index] && job->scene->facts.joint_count == 0);
}

static void choose_frame(settling *job, int index) {
    const sn_node *old = &job->scene->nodes[index];
    settled_node *node = &job->nodes[index];
    sinew_matrix moved = sn_matrix_mul(&job->change, &old->bind), identity = SN_MATRIX_IDENTITY, inverse;
    const sinew_matrix *above = old->parent < 0 ? &identity : &job->nodes[old->parent].frame;
    sinew_transform parts = sn_matrix_decompose(&moved);
    node->rigid = keeps_turn(job, index);
    node->frame = node->rigid            ? sn_matrix_rigid(parts.translation, parts.rotation)
                  : job->animated[index] ? sn_matrix_rigid(parts.translation, SN_QUAT_IDENTITY)
                                         : *above;
    if (sn_matrix_invert(&moved, &inverse)) {
        node->correction = sn_matrix_mul(&inverse, &node->frame);
        if (node->rigid || job->animated[index])
            node->correction.rows[0][3] = node->correction.rows[1][3] = node->correction.rows[2][3] = 0;
        node->inverse = identity;
        sn_matrix_invert(&node->correction, &node->inverse);
        node->rest = node->rigid || job->animated[index] ? sn_frame_within(above, &node->frame) : SN_TRANSFORM_IDENTITY;
    } else { /* scaled to nothing, as a way to hide it, which has to last */
        node->correction = node->inverse = identity;
        node->rest = corrected(job, index, sn_gltf_node_transform(sn_gltf_item(job->gltf, "nodes", index)));
    }
}

/* A joint that no key moves, but that stood away from the bind pose, gets a key that keeps it there. */
static sinew_status settle_take(sn_take *take, void *data) {
    const settling *job = data;
    for (int node = 0; node < take->node_count; node++)
        if (job->animated[node] || job->scene->nodes[node].joint)
            SN_TRY(sn_take_map_keys(take, job->gltf, node, corrected, job, job->nodes[node].rest));
    sn_gltf_tidy_samplers(sn_gltf_item(job->gltf, "animations", take->animation));
    return SINEW_OK;
}

static sinew_status settle_skin(settling *job, int skin) {
    const json_object *joints = sn_json_get(sn_gltf_item(job->gltf, "skins", skin), "joints");
    sinew_matrix *binds = sn_gltf_inverse_binds(job->scratch, job->gltf, skin), unbaking = SN_MATRIX_IDENTITY;
    SN_TRY(sn_arena_status(job->scratch));
    sinew_matrix baking = sn_matrix_mul(&job->change, &job->scene->skin_placements[skin]);
    sn_matrix_invert(&baking, &unbaking);
    for (int i = 0; i < sn_json_count(joints); i++) {
        binds[i] = sn_matrix_mul(&job->nodes[sn_json_as_index(sn_json_at(joints, i))].inverse, &binds[i]);
        binds[i] = sn_matrix_mul(&binds[i], &unbaking);
    }
    return sn_gltf_set_inverse_binds(job->gltf, skin, binds, sn_json_count(joints));
}

static bool is_near_identity(const sinew_matrix *matrix) {
    for (int cell = 0; cell < 12; cell++)
        if (!(fabsf(matrix->rows[cell % 3][cell / 3] - (cell % 3 == cell / 3 ? 1.0f : 0.0f)) < 1e-6f))
            return false;
    return true;
}

static sinew_matrix baking_of(const settling *job, int node) {
    int skin = sn_gltf_node_skin(job->gltf, node);
    return skin < 0 ? job->nodes[node].inverse : sn_matrix_mul(&job->change, &job->scene->skin_placements[skin]);
}

static sinew_status settle_meshes(settling *job) {
    bool *changes = SN_NEW(job->scratch, bool, (size_t)job->scene->node_count);
    SN_TRY(sn_arena_status(job->scratch));
    for (int i = 0; i < job->scene->node_count; i++) {
        sinew_matrix baking = baking_of(job, i);
        changes[i] = sn_gltf_node_primitives(job->gltf, i) && !is_near_identity(&baking);
    }
    SN_TRY(sn_gltf_unshare_meshes(job->gltf, changes));
    for (int i = 0; i < job->scene->node_count; i++) {
        sinew_matrix baking = baking_of(job, i);
        if (changes[i])
            SN_TRY(sn_gltf_bake_mesh(job->gltf, sn_json_index(sn_gltf_item(job->gltf, "nodes", i), "mesh"), &baking));
    }
    return SINEW_OK;
}

static void map_member(json_object *owner, const char *key, const sinew_matrix *map) {
    float v[3];
    if (sn_json_floats(owner, key, v, 3)) {
        sinew_vec3 point = sn_matrix_point(map, sn_vec3(v[0], v[1], v[2]));
        sn_json_set_floats(owner, key, (float[]){point.x, point.y, point.z}, 3);
    } else if (sn_json_get(owner, key)) {
        float factor = sn_length(sn_matrix_column(map, 0));
        sn_json_set(owner, key, sn_json_new_float(factor * (float)sn_json_number(owner, key, 0)));
    }
}

/* VRM 1.0 gives colliders and the eyes in their nodes' frames, and the thickness of hair in metres. */
static void settle_vrm(const settling *job) {
    const json_object *springs = sn_gltf_extension(job->gltf->root, "VRMC_springBone");
    const json_object *vrm = sn_gltf_extension(job->gltf->root, "VRMC_vrm");
    for (int i = 0; i < sn_json_count(sn_json_get(springs, "colliders")); i++) {
        const json_object *collider = sn_json_at(sn_json_get(springs, "colliders"), i);
        int node = sn_json_index(collider, "node");
        if (node < 0 || node >= job->scene->node_count)
            continue;
        SN_JSON_EACH (sn_json_get(collider, "shape"), shape) {
            map_member(shape.val, "offset", &job->nodes[node].inverse);
            map_member(shape.val, "tail", &job->nodes[node].inverse);
            map_member(shape.val, "radius", &job->nodes[node].inverse);
        }
    }
    for (int i = 0; i < sn_json_count(sn_json_get(springs, "springs")); i++) {
        const json_object *joints = sn_json_get(sn_json_at(sn_json_get(springs, "springs"), i), "joints");
        for (int k = 0; k < sn_json_count(joints); k++)
            map_member(sn_json_at(joints, k), "hitRadius", &job->change);
    }
    int head = sn_json_index(sn_json_get(sn_json_get(sn_json_get(vrm, "humanoid"), "humanBones"), "head"), "node");
    if (head >= 0 && head < job->scene->node_count)
        map_member(sn_json_get(vrm, "lookAt"), "offsetFromHeadBone", &job->nodes[head].inverse);
}

sinew_status sn_settle_scene(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                             void *data) {
    settling job = {gltf,
                    scene,
                    scratch,
                    *(const sinew_matrix *)data,
                    SN_NEW(scratch, settled_node, (size_t)scene->node_count),
                    SN_NEW(scratch, bool, (size_t)scene->node_count)};
    SN_TRY(sn_arena_status(scratch));
    sn_gltf_mark_animated(gltf, job.animated);
    for (int i = 0; i < scene->node_count; i++)
        choose_frame(&job, scene->top_down[i]);
    SN_TRY(sn_each_take(context, gltf, settle_take, &job));
    for (int skin = 0; skin < sn_gltf_count(gltf, "skins"); skin++)
        SN_TRY(settle_skin(&job, skin));
    SN_TRY(settle_meshes(&job));
    settle_vrm(&job);
    for (int i = 0; i < scene->node_count; i++)
        sn_gltf_set_node_transform(sn_gltf_item(gltf, "nodes", i), job.nodes[i].rest);
    return SINEW_OK;
}

static bool is_uneven(const sinew_matrix *frame) {
    bool uneven = false;
    for (int k = 0; k < 3; k++) {
        sinew_vec3 axis = sn_matrix_column(frame, k), next = sn_matrix_column(frame, (k + 1) % 3);
        uneven |=
            sn_length(axis) > (1 + UNEVEN) * sn_length(next) || fabsf(sn_dot(sn_unit(axis), sn_unit(next))) > UNEVEN;
    }
    return uneven;
}

/* A node that turns below such a scale is sheared, which no key can say. */
void sn_warn_of_uneven_scale(sinew_context *context, const sn_gltf *gltf, const sn_scene *scene) {
    for (int i = 0; i < sn_gltf_count(gltf, "animations"); i++) {
        const json_object *channels = sn_json_get(sn_gltf_item(gltf, "animations", i), "channels");
        for (int k = 0; k < sn_json_count(channels); k++) {
            const json_object *target = sn_json_get(sn_json_at(channels, k), "target");
            int node = sn_json_text_is(target, "path", "rotation") ? sn_json_index(target, "node") : -1, top = -1;
            for (; node >= 0 && (node = scene->nodes[node].parent) >= 0 && is_uneven(&scene->nodes[node].bind);)
                top = node;
            if (top < 0)
                continue;
            sn_warn(
                context, "uneven-scale",
                "node \"%s\" is scaled by more along one axis than another, which clips cannot keep, so their poses "
                "shift. Apply that scale in your modelling tool, and export it again.",
                sn_gltf_node_name(gltf, top));
            return;
        }
    }
}
