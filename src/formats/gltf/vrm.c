/* Keeps a VRM avatar usable when its skeleton is replaced. */
#include <stdio.h>
#include <string.h>

#include "formats/model.h"
#include "sinew/anatomy.h"

enum { NAME_SIZE = 64 };

/* VRM 0.x names the thumb's bones as it does the other fingers'. */
static bool name_role(sinew_role role, bool newer, char name[NAME_SIZE]) {
    static const char *const links[] = {"Proximal", "Intermediate", "Distal"};
    if (!sinew_role_name(role, SINEW_NAMES_VRM, name, NAME_SIZE))
        return false;
    if (!newer && role.chain == SINEW_CHAIN_THUMB)
        snprintf(name, NAME_SIZE, "%sThumb%s", role.side == SINEW_SIDE_LEFT ? "left" : "right", links[role.link]);
    return true;
}

static void map_bones(json_object *avatar, bool newer, const sinew_anatomy *anatomy, int bone_count, int first_node) {
    json_object *bones = sn_json_set(sn_json_need_object(avatar, "humanoid"), "humanBones",
                                     newer ? json_object_new_object() : json_object_new_array());
    for (int bone = 0; bone < bone_count; bone++) {
        char name[NAME_SIZE];
        if (!name_role(sinew_anatomy_role(anatomy, bone), newer, name))
            continue;
        json_object *entry = newer ? sn_json_need_object(bones, name) : sn_json_push(bones, json_object_new_object());
        sn_json_set_int(entry, "node", first_node + bone);
        if (!newer)
            sn_json_set_text(entry, "bone", name);
        if (!newer && strcmp(name, "head") == 0)
            sn_json_set_int(sn_json_get(avatar, "firstPerson"), "firstPersonBone", first_node + bone);
    }
}

static void drop_extension(sn_gltf *gltf, const char *name) {
    sn_gltf_remove_extension(gltf->root, name);
    sn_gltf_undeclare_extension(gltf, name);
}

sinew_status sn_gltf_remap_avatar(sn_gltf *gltf, const sinew_skeleton *skeleton, int first_node) {
    bool newer = sn_gltf_extension(gltf->root, "VRMC_vrm") != NULL;
    json_object *avatar = sn_gltf_extension(gltf->root, newer ? "VRMC_vrm" : "VRM");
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
        map_bones(avatar, newer, anatomy, sinew_skeleton_bone_count(skeleton), first_node);
    } else {
        drop_extension(gltf, newer ? "VRMC_vrm" : "VRM");
        sn_warn(gltf->memory.context, "vrm-dropped", "its new skeleton is not a person's, so it is no longer a VRM.");
    }
    sinew_anatomy_destroy(anatomy);
    return SINEW_OK;
}
