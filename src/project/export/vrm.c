/* The VRMC_vrm extension, which makes a person's glTF a VRM 1.0 avatar. */
#include <string.h>

#include "base/text.h"
#include "project/export/steps.h"
#include "project/export/vrm_legacy.h"

#define VRM_LICENCE "https://vrm.dev/licenses/1.0/"
enum { NAME_SIZE = 64 };

const sinew_role sn_vrm_roles[SN_VRM_ROLES] = {
    {SINEW_CHAIN_HIPS, SINEW_SIDE_MIDDLE},     {SINEW_CHAIN_SPINE, SINEW_SIDE_MIDDLE},
    {SINEW_CHAIN_HEAD, SINEW_SIDE_MIDDLE},     {SINEW_CHAIN_UPPER_ARM, SINEW_SIDE_LEFT},
    {SINEW_CHAIN_UPPER_ARM, SINEW_SIDE_RIGHT}, {SINEW_CHAIN_FOREARM, SINEW_SIDE_LEFT},
    {SINEW_CHAIN_FOREARM, SINEW_SIDE_RIGHT},   {SINEW_CHAIN_HAND, SINEW_SIDE_LEFT},
    {SINEW_CHAIN_HAND, SINEW_SIDE_RIGHT},      {SINEW_CHAIN_UPPER_LEG, SINEW_SIDE_LEFT},
    {SINEW_CHAIN_UPPER_LEG, SINEW_SIDE_RIGHT}, {SINEW_CHAIN_LOWER_LEG, SINEW_SIDE_LEFT},
    {SINEW_CHAIN_LOWER_LEG, SINEW_SIDE_RIGHT}, {SINEW_CHAIN_FOOT, SINEW_SIDE_LEFT},
    {SINEW_CHAIN_FOOT, SINEW_SIDE_RIGHT},
};

/* The strictest choice of each term comes first. */
static const struct {
    const char *key;
    size_t member;
    const char *choices[3];
} terms[] = {
    {"avatarPermission",
     offsetof(sinew_vrm_terms, avatar_users),
     {"onlyAuthor", "onlySeparatelyLicensedPerson", "everyone"}},
    {"commercialUsage", offsetof(sinew_vrm_terms, commercial), {"personalNonProfit", "personalProfit", "corporation"}},
    {"modification",
     offsetof(sinew_vrm_terms, modification),
     {"prohibited", "allowModification", "allowModificationRedistribution"}},
    {"creditNotation", offsetof(sinew_vrm_terms, credit), {"required", "unnecessary"}},
};

static const char *given_term(const sinew_vrm_terms *given, size_t term) {
    return *(const char *const *)((const char *)given + terms[term].member);
}

static sinew_status check_terms(sinew_context *context, const sinew_vrm_terms *given) {
    for (size_t i = 0; i < SN_COUNT(terms); i++) {
        const char *value = given_term(given, i);
        bool known = !value;
        for (size_t k = 0; !known && k < SN_COUNT(terms[i].choices) && terms[i].choices[k]; k++)
            known = strcmp(value, terms[i].choices[k]) == 0;
        if (!known)
            return sn_fail(context, SINEW_ERROR_ARGUMENT, "\"%s\" is not a value of VRM's %s. Choose one such as %s.",
                           value, terms[i].key, terms[i].choices[0]);
    }
    return SINEW_OK;
}

/* Before limbs.c has `mended` the skeleton, only what it cannot mend is a fault. */
static sinew_status check_bones(sinew_context *context, const sn_exporting *job, bool mended) {
    for (size_t i = 0; i < SN_VRM_ROLES; i++) {
        sinew_role role = sn_vrm_roles[i];
        int bone = sinew_anatomy_find(job->anatomy, role);
        int above = i == 0 ? -1 : sinew_anatomy_find(job->anatomy, sn_role_above(role));
        char name[NAME_SIZE];
        sinew_role_name(role, SINEW_NAMES_VRM, name, sizeof name);
        if (bone < 0 && (mended || (role.chain != SINEW_CHAIN_HAND && role.chain != SINEW_CHAIN_FOOT)))
            return sn_fail(context, SINEW_ERROR_UNSUITABLE,
                           "VRM needs a %s bone, which this skeleton lacks. Rig the model again with `sinew rig`.",
                           name);
        if (mended && above >= 0 && !sn_is_below(job->anatomy, bone, above))
            return sn_fail(context, SINEW_ERROR_UNSUITABLE,
                           "VRM needs \"%s\" to hang below \"%s\". Rig the model again with `sinew rig`.",
                           job->anatomy->skeleton->bones[bone].name, job->anatomy->skeleton->bones[above].name);
    }
    return SINEW_OK;
}

sinew_status sn_check_vrm(sinew_context *context, const sn_exporting *job) {
    SN_TRY(check_terms(context, job->options->terms));
    if (!sn_exports_person(job))
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "VRM is a format for humanoids, and %s",
                       !job->anatomy ? "this model has no skeleton. Rig it first, or write it as .glb or .fbx."
                       : job->anatomy->plan == SINEW_PLAN_QUADRUPED
                           ? "this is a four-legged animal. Write it as .glb or .fbx."
                           : "this skeleton is not one. Write it as .glb or .fbx, or rig it with --template humanoid.");
    if (job->options->lods > 1)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE,
                       "VRM has no levels of detail. Use --triangles in place of --lods.");
    return check_bones(context, job, false);
}

static void set_text_if_given(json_object *meta, const char *key, const char *text) {
    if (text && *text)
        sn_json_set_text(meta, key, text);
}

static void state_terms(sinew_context *context, json_object *meta, const sinew_vrm_terms *given, const char *title) {
    set_text_if_given(meta, "name", sn_json_text(meta, "name", "")[0] ? NULL : title);
    set_text_if_given(meta, "name", given->title);
    set_text_if_given(meta, "copyrightInformation", given->copyright);
    set_text_if_given(meta, "otherLicenseUrl", given->licence_url);
    sn_json_set_text(meta, "licenseUrl", VRM_LICENCE);
    bool named = given->author && *given->author;
    if (!named && sn_json_count(sn_json_get(meta, "authors")) == 0)
        sn_warn(context, "vrm-author", "VRM needs an author, so it says \"Unknown\". Name one with --vrm-author.");
    if (named || sn_json_count(sn_json_get(meta, "authors")) == 0)
        sn_json_push(sn_json_set(meta, "authors", json_object_new_array()),
                     sn_json_new_text(named ? given->author : "Unknown"));
    for (size_t i = 0; i < SN_COUNT(terms); i++) {
        set_text_if_given(meta, terms[i].key, sn_json_get(meta, terms[i].key) ? NULL : terms[i].choices[0]);
        set_text_if_given(meta, terms[i].key, given_term(given, i));
    }
    const struct {
        const char *key;
        bool allowed;
    } leaves[] = {{"allowRedistribution", given->redistribution},
                  {"allowExcessivelyViolentUsage", given->violent},
                  {"allowExcessivelySexualUsage", given->sexual},
                  {"allowPoliticalOrReligiousUsage", given->political},
                  {"allowAntisocialOrHateUsage", given->antisocial}};
    for (size_t i = 0; i < SN_COUNT(leaves); i++)
        if (leaves[i].allowed || !sn_json_get(meta, leaves[i].key))
            sn_json_set(meta, leaves[i].key, json_object_new_boolean(leaves[i].allowed));
}

/* Programs drive an avatar's morph targets only through expressions, so each target with a name gets one. */
static void express_morphs(json_object *vrm, const sn_gltf *gltf) {
    for (int node = 0; node < sn_gltf_count(gltf, "nodes"); node++)
        for (int target = 0; target < sn_gltf_morph_count(gltf, node); target++)
            if (sn_gltf_morph_name(gltf, node, target))
                sn_vrm_bind_morph(sn_vrm_expression(vrm, sn_gltf_morph_name(gltf, node, target)), node, target, 1);
}

sinew_status sn_make_vrm(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch, void *data) {
    (void)scratch;
    const sn_exporting *job = data;
    if (job->options->format == SINEW_FORMAT_VRM)
        SN_TRY(check_bones(context, job, true));
    json_object *vrm = sn_json_need_object(sn_json_need_object(gltf->root, "extensions"), "VRMC_vrm");
    sn_gltf_declare_extension(gltf, "VRMC_vrm");
    sn_json_set_text(vrm, "specVersion", "1.0");
    const char *title = scene->part_count > 0 && scene->parts[0].node_name[0] ? scene->parts[0].node_name : "Avatar";
    state_terms(context, sn_json_need_object(vrm, "meta"), job->options->terms, title);
    sn_gltf_map_avatar(gltf, job->anatomy, scene->node_of_bone, 0);
    if (!sn_json_get(vrm, "expressions"))
        express_morphs(vrm, gltf);
    return SINEW_OK;
}
