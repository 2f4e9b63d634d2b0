/* A VRM avatar's humanoid map, which says what each node is. */
#include <stdio.h>
#include <string.h>

#include "formats/model.h"
#include "skeleton/anatomy.h"

enum { NAME_SIZE = 64, MOST_LINKS = 3 };

static json_object *find_avatar(const sn_gltf *gltf, bool *newer) {
    *newer = sn_gltf_extension(gltf->root, "VRMC_vrm") != NULL;
    return sn_gltf_extension(gltf->root, *newer ? "VRMC_vrm" : "VRM");
}

/* VRM 0.x names the thumb's bones as it does the other fingers'. */
static bool name_role(sinew_role role, bool newer, char name[NAME_SIZE]) {
    static const char *const links[] = {"Proximal", "Intermediate", "Distal"};
    if (!sinew_role_name(role, SINEW_NAMES_VRM, name, NAME_SIZE))
        return false;
    if (!newer && role.chain == SINEW_CHAIN_THUMB)
        snprintf(name, NAME_SIZE, "%sThumb%s", role.side == SINEW_SIDE_LEFT ? "left" : "right", links[role.link]);
    return true;
}

static int mapped_node(const json_object *bones, const char *name) {
    for (int i = 0; i < sn_json_count(bones); i++)
        if (sn_json_text_is(sn_json_at(bones, i), "bone", name))
            return sn_json_index(sn_json_at(bones, i), "node");
    return sn_json_index(sn_json_get(bones, name), "node");
}

sinew_status sn_model_anatomy(sinew_context *context, const sinew_model *model, sinew_anatomy **anatomy) {
    const sn_scene *scene = &model->scene;
    bool newer;
    const json_object *bones = sn_json_get(sn_json_get(find_avatar(&model->gltf, &newer), "humanoid"), "humanBones");
    if (!bones)
        return sinew_anatomy_create(context, scene->skeleton, anatomy);
    sn_arena scratch = sn_arena_make(context);
    sinew_role *hints = SN_NEW(&scratch, sinew_role, (size_t)scene->skeleton->count);
    SN_TRY(sn_arena_status(&scratch));
    for (sinew_chain chain = SINEW_CHAIN_HIPS; chain <= SINEW_CHAIN_TOE; chain++) {
        for (int i = 0; i < (sn_chain_is_sided(chain) ? 2 : 1) * MOST_LINKS; i++) {
            sinew_side side = i < MOST_LINKS ? SINEW_SIDE_LEFT : SINEW_SIDE_RIGHT;
            sinew_role role = {chain, sn_chain_is_sided(chain) ? side : SINEW_SIDE_MIDDLE, i % MOST_LINKS};
            char name[NAME_SIZE];
            int node = name_role(role, newer, name) ? mapped_node(bones, name) : -1;
            if (node >= 0 && node < scene->node_count && scene->nodes[node].bone >= 0)
                hints[scene->nodes[node].bone] = role;
        }
    }
    sinew_status status = sn_anatomy_create(context, scene->skeleton, hints, anatomy);
    sn_arena_free(&scratch);
    return status;
}

void sn_gltf_map_avatar(sn_gltf *gltf, const sinew_anatomy *anatomy, const int *node_of_bone, int first_node) {
    bool newer;
    json_object *avatar = find_avatar(gltf, &newer);
    json_object *bones = sn_json_set(sn_json_need_object(avatar, "humanoid"), "humanBones",
                                     newer ? json_object_new_object() : json_object_new_array());
    for (int bone = 0; bone < anatomy->skeleton->count; bone++) {
        char name[NAME_SIZE];
        if (!name_role(sinew_anatomy_role(anatomy, bone), newer, name))
            continue;
        json_object *entry = newer ? sn_json_need_object(bones, name) : sn_json_push(bones, json_object_new_object());
        int node = node_of_bone ? node_of_bone[bone] : first_node + bone;
        sn_json_set_int(entry, "node", node);
        if (!newer)
            sn_json_set_text(entry, "bone", name);
        if (!newer && strcmp(name, "head") == 0)
            sn_json_set_int(sn_json_get(avatar, "firstPerson"), "firstPersonBone", node);
    }
}

static void drop_extension(sn_gltf *gltf, const char *name) {
    sn_gltf_remove_extension(gltf->root, name);
    sn_gltf_undeclare_extension(gltf, name);
}

sinew_status sn_gltf_remap_avatar(sn_gltf *gltf, const sinew_skeleton *skeleton, int first_node) {
    bool newer;
    json_object *avatar = find_avatar(gltf, &newer);
    if (!avatar)
        return SINEW_OK;
    sinew_anatomy *anatomy;
    SN_TRY(sinew_anatomy_create(gltf->memory.context, skeleton, &anatomy));
    const json_object *springs = newer ? sn_json_get(sn_gltf_extension(gltf->root, "VRMC_springBone"), "springs")
                                       : sn_json_get(sn_json_get(avatar, "secondaryAnimation"), "boneGroups");
    if (sn_json_count(springs) > 0)
        sn_warn(gltf->memory.context, "vrm-springs-dropped", "its VRM spring bones went with the old skeleton.");
    sn_json_remove(avatar, "secondaryAnimation");
    drop_extension(gltf, "VRMC_springBone");
    if (sinew_anatomy_plan(anatomy) == SINEW_PLAN_HUMANOID) {
        sn_gltf_map_avatar(gltf, anatomy, NULL, first_node);
    } else {
        drop_extension(gltf, newer ? "VRMC_vrm" : "VRM");
        sn_warn(gltf->memory.context, "vrm-dropped", "its new skeleton is not a person's, so it is no longer a VRM.");
    }
    sinew_anatomy_destroy(anatomy);
    return SINEW_OK;
}
