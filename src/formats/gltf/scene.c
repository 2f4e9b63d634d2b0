/* A document's node tree, and the skeleton in it. */
#include "base/maths.h"
#include "formats/model.h"
#include "formats/model_limits.h"

static sinew_status link_parents(sinew_context *context, const sn_gltf *gltf, sn_scene *scene) {
    for (int i = 0; i < scene->node_count; i++)
        scene->nodes[i] = (sn_node){.parent = -1, .bone = -1};
    for (int i = 0; i < scene->node_count; i++) {
        const json_object *children = sn_json_get(sn_gltf_item(gltf, "nodes", i), "children");
        for (int k = 0; k < sn_json_count(children); k++) {
            int child = sn_json_as_index(sn_json_at(children, k));
            if (scene->nodes[child].parent >= 0)
                return sn_fail(context, SINEW_ERROR_MALFORMED,
                               "node %d \"%s\" has two parents or lies on a cycle, and nodes must form a tree. Export "
                               "the model again.",
                               child, sn_gltf_node_name(gltf, child));
            scene->nodes[child].parent = i;
        }
    }
    return SINEW_OK;
}

/* Keeps the file's order, except that a node's ancestors are brought before it. */
static sinew_status order_nodes(sn_arena *scratch, const sn_gltf *gltf, sn_scene *scene) {
    enum { UNSEEN = 0, CLIMBING = -1 };
    int *depths = SN_NEW(scratch, int, (size_t)scene->node_count),
        *line = SN_NEW(scratch, int, (size_t)scene->node_count);
    SN_TRY(sn_arena_status(scratch));
    for (int i = 0, placed = 0; i < scene->node_count; i++) {
        int length = 0, node = i;
        for (; node >= 0 && depths[node] == UNSEEN; node = scene->nodes[node].parent) {
            depths[node] = CLIMBING;
            line[length++] = node;
        }
        int depth = node < 0 ? 0 : depths[node];
        if (depth == CLIMBING)
            return sn_fail(scratch->context, SINEW_ERROR_MALFORMED,
                           "its nodes form a cycle: node %d \"%s\" is its own ancestor. Export the model again.", node,
                           sn_gltf_node_name(gltf, node));
        if (depth + length > SN_MAX_NODE_DEPTH)
            return sn_fail(scratch->context, SINEW_ERROR_LIMIT,
                           "its nodes nest deeper than the limit of %d. Flatten the hierarchy.", SN_MAX_NODE_DEPTH);
        while (length > 0) {
            scene->top_down[placed++] = line[--length];
            depths[line[length]] = ++depth;
        }
    }
    return SINEW_OK;
}

static void place_nodes(const sn_gltf *gltf, sn_scene *scene) {
    const json_object *roots = sn_json_get(sn_gltf_shown_scene(gltf), "nodes");
    for (int i = 0; i < sn_json_count(roots); i++)
        scene->nodes[sn_json_as_index(sn_json_at(roots, i))].shown = true;
    for (int i = 0; i < scene->node_count; i++) {
        sn_node *node = &scene->nodes[scene->top_down[i]];
        node->rest = sn_gltf_node_matrix(sn_gltf_item(gltf, "nodes", scene->top_down[i]));
        if (node->parent >= 0) {
            node->rest = sn_matrix_mul(&scene->nodes[node->parent].rest, &node->rest);
            node->shown |= scene->nodes[node->parent].shown;
        }
    }
}

static bool moves_nodes(const sn_gltf *gltf) {
    for (int i = 0; i < sn_gltf_count(gltf, "animations"); i++) {
        const json_object *channels = sn_json_get(sn_gltf_item(gltf, "animations", i), "channels");
        for (int k = 0; k < sn_json_count(channels); k++)
            if (sn_gltf_moved_node(sn_json_at(channels, k)) >= 0)
                return true;
    }
    return false;
}

static void choose_bones(const sn_gltf *gltf, const sn_scene *scene, bool *is_bone) {
    for (int i = 0; i < scene->node_count; i++) {
        int index = scene->top_down[i], parent = scene->nodes[index].parent;
        bool meshless = !sn_json_get(sn_gltf_item(gltf, "nodes", index), "mesh");
        is_bone[index] = scene->nodes[index].joint || (meshless && parent >= 0 && is_bone[parent]);
    }
    for (int i = scene->node_count - 1; i >= 0; i--) {
        int index = scene->top_down[i], parent = scene->nodes[index].parent;
        if (is_bone[index] && parent >= 0)
            is_bone[parent] = true;
    }
}

static sinew_status build_skeleton(sn_arena *scratch, const sn_gltf *gltf, sn_scene *scene) {
    sinew_context *context = scratch->context;
    bool skinned = sn_gltf_count(gltf, "skins") > 0;
    bool bare = scene->node_count > 1 && sn_gltf_count(gltf, "meshes") == 0;
    if (!skinned && ((!bare && !moves_nodes(gltf)) || scene->node_count > SINEW_MAX_BONES))
        return SINEW_OK;
    bool *is_bone = SN_NEW(scratch, bool, (size_t)scene->node_count);
    SN_TRY(sn_arena_status(scratch));
    scene->node_of_bone = SN_NEW(&scene->memory, int, (size_t)scene->node_count);
    SN_TRY(sn_arena_status(&scene->memory));
    choose_bones(gltf, scene, is_bone);
    SN_TRY(sinew_skeleton_create(context, &scene->skeleton));
    for (int i = 0; i < scene->node_count; i++) {
        int index = scene->top_down[i];
        sn_node *node = &scene->nodes[index];
        if (skinned && !is_bone[index])
            continue;
        sinew_transform frame = sn_matrix_decompose(&node->bind);
        if (!sn_finite(frame.translation) || !isfinite(sn_quat_dot(frame.rotation, frame.rotation)))
            return sn_fail(context, SINEW_ERROR_MALFORMED,
                           "the place of node %d \"%s\" is not a number. Export the model again.", index,
                           sn_gltf_node_name(gltf, index));
        sinew_bone bone = sinew_bone_defaults();
        bone.name = sn_gltf_node_name(gltf, index);
        bone.parent = node->parent < 0 ? -1 : scene->nodes[node->parent].bone;
        bone.head = bone.tail = frame.translation;
        bone.rotation = frame.rotation;
        bone.deforms = node->joint || !skinned;
        node->bone = sinew_skeleton_bone_count(scene->skeleton);
        scene->node_of_bone[node->bone] = index;
        SN_TRY(sinew_skeleton_add(context, scene->skeleton, &bone));
    }
    return SINEW_OK;
}

static void gather_facts(const sn_gltf *gltf, sn_scene *scene) {
    sinew_model_info *facts = &scene->facts;
    *facts = (sinew_model_info){.format = gltf->format,
                                .node_count = (size_t)scene->node_count,
                                .material_count = (size_t)sn_gltf_count(gltf, "materials"),
                                .picture_count = (size_t)sn_gltf_count(gltf, "images"),
                                .clip_count = (size_t)sn_gltf_count(gltf, "animations")};
    for (int i = 0; i < sn_gltf_count(gltf, "images"); i++)
        facts->missing_picture_count += sn_gltf_image_bytes(gltf, i).size == 0;
    for (int i = 0; i < sn_gltf_count(gltf, "materials"); i++) {
        const json_object *extras = sn_json_get(sn_gltf_item(gltf, "materials", i), "extras");
        size_t missing = (size_t)sn_json_count(sn_json_get(extras, SN_MISSING_TEXTURES));
        facts->picture_count += missing;
        facts->missing_picture_count += missing;
    }
    for (int i = 0; i < sn_gltf_count(gltf, "meshes"); i++) {
        const json_object *first = sn_json_at(sn_json_get(sn_gltf_item(gltf, "meshes", i), "primitives"), 0);
        facts->morph_target_count += (size_t)sn_json_count(sn_json_get(first, "targets"));
    }
    for (int i = 0; i < scene->node_count; i++)
        facts->joint_count += scene->nodes[i].joint;
    sn_bounds(scene->mesh.positions, scene->mesh.vertex_count, &facts->low, &facts->high);
    bool newer = sn_gltf_extension(gltf->root, "VRMC_vrm") != NULL;
    if (newer || sn_gltf_extension(gltf->root, "VRM")) {
        facts->format = newer ? "VRM 1.0" : "VRM 0.x";
        facts->facing.z = newer ? 1 : -1;
    }
}

static sinew_status build(sn_arena *scratch, const sn_gltf *gltf, sn_scene *scene) {
    scene->nodes = SN_NEW(&scene->memory, sn_node, (size_t)scene->node_count);
    scene->top_down = SN_NEW(&scene->memory, int, (size_t)scene->node_count);
    SN_TRY(sn_arena_status(&scene->memory));
    SN_TRY(link_parents(scratch->context, gltf, scene));
    SN_TRY(order_nodes(scratch, gltf, scene));
    place_nodes(gltf, scene);
    SN_TRY(sn_scene_find_bind_pose(scratch, gltf, scene));
    SN_TRY(build_skeleton(scratch, gltf, scene));
    SN_TRY(sn_scene_flatten(scratch, gltf, scene));
    sn_scene_find_levels(gltf, scene);
    gather_facts(gltf, scene);
    return SINEW_OK;
}

sinew_status sn_scene_build(sinew_context *context, const sn_gltf *gltf, sn_scene *scene) {
    *scene = (sn_scene){.memory = sn_arena_make(context), .node_count = sn_gltf_count(gltf, "nodes")};
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = build(&scratch, gltf, scene);
    sn_arena_free(&scratch);
    return status;
}

void sn_scene_free(sn_scene *scene) {
    sinew_skeleton_destroy(scene->skeleton);
    sn_arena_free(&scene->memory);
    *scene = (sn_scene){.memory = scene->memory};
}
