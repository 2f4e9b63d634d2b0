#include "project/export/vrm_legacy.h"

#include <string.h>

#include "base/colour.h"
#include "base/maths.h"
#include "base/text.h"

/* 1.0's name, and 0.x's where that is another word. */
static const char *const presets[][2] = {
    {"happy", "joy"},
    {"angry"},
    {"sad", "sorrow"},
    {"relaxed", "fun"},
    {"surprised"},
    {"aa", "a"},
    {"ih", "i"},
    {"ou", "u"},
    {"ee", "e"},
    {"oh", "o"},
    {"blink"},
    {"blinkLeft", "blink_l"},
    {"blinkRight", "blink_r"},
    {"lookUp"},
    {"lookDown"},
    {"lookLeft"},
    {"lookRight"},
    {"neutral"},
};

json_object *sn_vrm_expression(json_object *vrm, const char *name) {
    json_object *expressions = sn_json_need_object(vrm, "expressions");
    for (size_t i = 0; i < SN_COUNT(presets); i++)
        if (sn_equals_folded(name, presets[i][0]) || (presets[i][1] && sn_equals_folded(name, presets[i][1])))
            return sn_json_need_object(sn_json_need_object(expressions, "preset"), presets[i][0]);
    return sn_json_need_object(sn_json_need_object(expressions, "custom"), name);
}

static json_object *push_object(json_object *owner, const char *list) {
    return sn_json_push(sn_json_need_array(owner, list), json_object_new_object());
}

void sn_vrm_bind_morph(json_object *expression, int node, int target, float weight) {
    json_object *bind = push_object(expression, "morphTargetBinds");
    sn_json_set_int(bind, "node", node);
    sn_json_set_int(bind, "index", target);
    sn_json_set(bind, "weight", sn_json_new_float(weight));
}

static void copy_member(json_object *to, const char *key, const json_object *from, const char *old_key) {
    if (sn_json_get(from, old_key))
        sn_json_set(to, key, sn_json_copy(sn_json_get(from, old_key)));
}

/* No term grows looser: what 0.x does not allow in so many words stays at 1.0's strictest. The misspellings are 0.x's.
 */
static void upgrade_terms(json_object *meta, const json_object *old) {
    static const char *const texts[][2] = {{"name", "title"},
                                           {"version", "version"},
                                           {"contactInformation", "contactInformation"},
                                           {"otherLicenseUrl", "otherPermissionUrl"},
                                           {"otherLicenseUrl", "otherLicenseUrl"}};
    static const char *const choices[][4] = {
        {"avatarPermission", "everyone", "allowedUserName", "Everyone"},
        {"avatarPermission", "onlySeparatelyLicensedPerson", "allowedUserName", "ExplicitlyLicensedPerson"},
        {"commercialUsage", "personalProfit", "commercialUssageName", "Allow"}};
    for (size_t i = 0; i < SN_COUNT(texts); i++)
        if (sn_json_text(old, texts[i][1], "")[0])
            copy_member(meta, texts[i][0], old, texts[i][1]);
    for (size_t i = 0; i < SN_COUNT(choices); i++)
        if (sn_json_text_is(old, choices[i][2], choices[i][3]))
            sn_json_set_text(meta, choices[i][0], choices[i][1]);
    if (sn_json_text(old, "author", "")[0])
        sn_json_push(sn_json_need_array(meta, "authors"), sn_json_copy(sn_json_get(old, "author")));
    if (strncmp(sn_json_text(old, "licenseName", ""), "CC", 2) == 0)
        copy_member(meta, "thirdPartyLicenses", old, "licenseName");
}

static void upgrade_expressions(json_object *vrm, const sn_gltf *gltf, const json_object *groups) {
    for (int i = 0; i < sn_json_count(groups); i++) {
        const json_object *group = sn_json_at(groups, i), *binds = sn_json_get(group, "binds");
        const char *name = sn_json_text(group, "presetName", "unknown");
        name = strcmp(name, "unknown") == 0 ? sn_json_text(group, "name", "unknown") : name;
        for (int k = 0; k < sn_json_count(binds); k++) {
            const json_object *bind = sn_json_at(binds, k);
            int mesh = sn_json_index(bind, "mesh"), target = sn_json_index(bind, "index");
            for (int node = 0; mesh >= 0 && target >= 0 && node < sn_gltf_count(gltf, "nodes"); node++)
                if (sn_json_index(sn_gltf_item(gltf, "nodes", node), "mesh") == mesh)
                    sn_vrm_bind_morph(sn_vrm_expression(vrm, name), node, target,
                                      sn_clamp((float)sn_json_number(bind, "weight", 100) / 100, 0, 1));
            copy_member(sn_vrm_expression(vrm, name), "isBinary", group, "isBinary");
        }
    }
}

/* 0.x keeps these vectors in Unity's left-handed axes. */
static void set_vector(json_object *to, const char *key, const json_object *from, float x_sign) {
    float v[3] = {x_sign * (float)sn_json_number(from, "x", 0), (float)sn_json_number(from, "y", 0),
                  -x_sign * (float)sn_json_number(from, "z", 0)};
    sn_json_set_floats(to, key, v, 3);
}

static void upgrade_colliders(json_object *springs, const sn_gltf *gltf, const json_object *groups) {
    for (int i = 0; i < sn_json_count(groups); i++) {
        const json_object *old = sn_json_at(groups, i), *spheres = sn_json_get(old, "colliders");
        json_object *members = sn_json_need_array(push_object(springs, "colliderGroups"), "colliders");
        for (int k = 0; k < sn_json_count(spheres) && sn_gltf_item(gltf, "nodes", sn_json_index(old, "node")); k++) {
            sn_json_push(members, json_object_new_int(sn_json_count(sn_json_get(springs, "colliders"))));
            json_object *collider = push_object(springs, "colliders");
            json_object *sphere = sn_json_need_object(sn_json_need_object(collider, "shape"), "sphere");
            copy_member(collider, "node", old, "node");
            copy_member(sphere, "radius", sn_json_at(spheres, k), "radius");
            set_vector(sphere, "offset", sn_json_get(sn_json_at(spheres, k), "offset"), 1);
        }
    }
}

/* In 0.x all that hangs below a bone swings. In 1.0 a spring is one chain, so each branch starts another. */
static void add_chain(json_object *springs, const sn_gltf *gltf, const json_object *group, int node, bool *taken) {
    static const char *const settings[][2] = {{"hitRadius", "hitRadius"},
                                              {"stiffness", "stiffiness"},
                                              {"gravityPower", "gravityPower"},
                                              {"dragForce", "dragForce"}};
    if (!sn_json_get(sn_gltf_item(gltf, "nodes", node), "children") || taken[node])
        return;
    json_object *spring = push_object(springs, "springs");
    if (sn_json_count(sn_json_get(group, "colliderGroups")) > 0)
        copy_member(spring, "colliderGroups", group, "colliderGroups");
    if (sn_gltf_item(gltf, "nodes", sn_json_index(group, "center")))
        copy_member(spring, "center", group, "center");
    while (node >= 0 && !taken[node]) {
        json_object *joint = push_object(spring, "joints");
        taken[node] = true;
        sn_json_set_int(joint, "node", node);
        for (size_t i = 0; i < SN_COUNT(settings); i++)
            copy_member(joint, settings[i][0], group, settings[i][1]);
        set_vector(joint, "gravityDir", sn_json_get(group, "gravityDir"), -1); /* as it is once the model is turned */
        const json_object *children = sn_json_get(sn_gltf_item(gltf, "nodes", node), "children");
        for (int i = 1; i < sn_json_count(children); i++)
            add_chain(springs, gltf, group, sn_json_as_index(sn_json_at(children, i)), taken);
        node = sn_json_as_index(sn_json_at(children, 0));
    }
}

static json_object *add_extension(sn_gltf *gltf, json_object *owner, const char *name) {
    json_object *extension = sn_json_need_object(sn_json_need_object(owner, "extensions"), name);
    sn_gltf_declare_extension(gltf, name);
    sn_json_set_text(extension, "specVersion", "1.0");
    return extension;
}

static void upgrade_springs(sn_gltf *gltf, const json_object *old, bool *taken) {
    const json_object *groups = sn_json_get(old, "boneGroups");
    json_object *springs = NULL;
    for (int i = 0; i < sn_json_count(groups); i++) {
        const json_object *tops = sn_json_get(sn_json_at(groups, i), "bones");
        for (int k = 0; k < sn_json_count(tops); k++) {
            springs = add_extension(gltf, gltf->root, "VRMC_springBone");
            add_chain(springs, gltf, sn_json_at(groups, i), sn_json_as_index(sn_json_at(tops, k)), taken);
        }
    }
    upgrade_colliders(springs, gltf, sn_json_get(old, "colliderGroups"));
}

static void set_colour(json_object *toon, const char *key, const json_object *vectors, const char *old_key) {
    float colour[4];
    if (!sn_json_floats(vectors, old_key, colour, 4))
        return;
    for (int i = 0; i < 3; i++)
        colour[i] = sn_linear_from_srgb(sn_clamp(colour[i], 0, 1));
    sn_json_set_floats(toon, key, colour, 3);
}

/* 0.x gives where the shade starts and how sharp its edge is; 1.0 gives the edge's middle and sharpness. */
static void upgrade_toon(sn_gltf *gltf, json_object *material, const json_object *old) {
    const json_object *numbers = sn_json_get(old, "floatProperties"), *vectors = sn_json_get(old, "vectorProperties");
    json_object *toon = add_extension(gltf, material, "VRMC_materials_mtoon");
    float shift = (float)sn_json_number(numbers, "_ShadeShift", 0);
    float toony = sn_mix((float)sn_json_number(numbers, "_ShadeToony", 0.9), 1, 0.5f + 0.5f * shift);
    sn_json_set(toon, "shadingToonyFactor", sn_json_new_float(toony));
    sn_json_set(toon, "shadingShiftFactor", sn_json_new_float(toony - 1 - shift));
    set_colour(toon, "shadeColorFactor", vectors, "_ShadeColor");
    int texture = sn_json_index(sn_json_get(old, "textureProperties"), "_ShadeTexture");
    if (sn_gltf_item(gltf, "textures", texture))
        sn_json_set_int(sn_json_need_object(toon, "shadeMultiplyTexture"), "index", texture);
    int outline = (int)sn_clamp((float)sn_json_number(numbers, "_OutlineWidthMode", 0), 0, 2);
    if (outline == 0)
        return;
    sn_json_set_text(toon, "outlineWidthMode", outline == 1 ? "worldCoordinates" : "screenCoordinates");
    sn_json_set(toon, "outlineWidthFactor",
                sn_json_new_float((float)sn_json_number(numbers, "_OutlineWidth", 0) / 100));
    set_colour(toon, "outlineColorFactor", vectors, "_OutlineColor");
}

sinew_status sn_upgrade_vrm(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                            void *data) {
    const json_object *old = sn_gltf_extension(gltf->root, "VRM"), *materials = sn_json_get(old, "materialProperties");
    bool *taken = SN_NEW(scratch, bool, (size_t)scene->node_count);
    SN_TRY(sn_arena_status(scratch));
    json_object *vrm = add_extension(gltf, gltf->root, "VRMC_vrm");
    upgrade_terms(sn_json_need_object(vrm, "meta"), sn_json_get(old, "meta"));
    if (data)
        sn_gltf_map_avatar(gltf, data, scene->node_of_bone, 0);
    upgrade_expressions(vrm, gltf, sn_json_get(sn_json_get(old, "blendShapeMaster"), "blendShapeGroups"));
    upgrade_springs(gltf, sn_json_get(old, "secondaryAnimation"), taken);
    for (int i = 0; i < sn_min_int(sn_json_count(materials), sn_gltf_count(gltf, "materials")); i++)
        if (sn_json_text_is(sn_json_at(materials, i), "shader", "VRM/MToon"))
            upgrade_toon(gltf, sn_gltf_item(gltf, "materials", i), sn_json_at(materials, i));
    sn_gltf_remove_extension(gltf->root, "VRM");
    sn_gltf_undeclare_extension(gltf, "VRM");
    sn_warn(
        context, "vrm-upgraded",
        "it was VRM 0.x, and is now 1.0. Its gaze and first-person settings and its toon materials' rim lights were "
        "left out. Check its licence terms, which the two versions state differently.");
    return SINEW_OK;
}
