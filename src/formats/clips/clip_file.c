/* The clips of a file of any format, under names that tell them apart. */
#include <string.h>

#include "base/text.h"
#include "formats/clips/clips.h"
#include "formats/lines.h"
#include "formats/model_limits.h"

struct sinew_clip_file {
    sn_arena memory;
    sinew_skeleton *skeleton;
    sinew_clip **clips;
    size_t count;
};

/* In VRMA the humanoid map says what a node is, and its name says nothing. */
static sinew_status name_by_humanoid_map(sinew_context *context, const sinew_model *model, sinew_skeleton *skeleton) {
    const json_object *humanoid = sn_json_get(sn_gltf_extension(model->gltf.root, "VRMC_vrm_animation"), "humanoid");
    SN_JSON_EACH (sn_json_get(humanoid, "humanBones"), member) {
        int node = sn_json_index(member.val, "node");
        int index = node >= 0 && node < model->scene.node_count ? model->scene.nodes[node].bone : -1;
        if (index < 0)
            continue;
        sinew_bone bone = *sinew_skeleton_bone(skeleton, index);
        bone.name = member.key;
        SN_TRY(sinew_skeleton_set(context, skeleton, index, &bone));
    }
    return SINEW_OK;
}

static sinew_status take_from_model(sinew_context *context, const sinew_model *model, sinew_clip_file *file) {
    size_t count = sinew_model_clip_count(model);
    if (count == 0 || !model->scene.skeleton)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE,
                       "it holds no clip that moves bones. Export it again with its animation.");
    SN_TRY(sinew_skeleton_copy(context, model->scene.skeleton, &file->skeleton));
    SN_TRY(name_by_humanoid_map(context, model, file->skeleton));
    file->clips = SN_NEW(&file->memory, sinew_clip *, count);
    SN_TRY(sn_arena_status(&file->memory));
    for (; file->count < count; file->count++)
        SN_TRY(sinew_model_read_clip(context, model, file->count, &file->clips[file->count]));
    return SINEW_OK;
}

/* Whether an exporter made the name up, perhaps with a number after it. */
static bool says_nothing(const char *name) {
    static const char *const stock[] = {
        "",       "take",           "mixamo.com", "animation", "anim",  "unreal take", "animstack",
        "action", "armatureaction", "base stack", "baselayer", "layer", "scene",       "default take"};
    size_t length = strlen(name);
    while (length > 0 && (sn_is_digit(name[length - 1]) || strchr(" ._-", name[length - 1])))
        length--;
    for (size_t i = 0; i < SN_COUNT(stock); i++)
        if (strlen(stock[i]) == length && sn_starts_with_folded(name, stock[i]))
            return true;
    return false;
}

/* Blender writes "Armature|Walk" and "Armature|mixamo.com|Layer0". */
static const char *own_name(sn_arena *scratch, const char *name) {
    char *parts = sn_arena_text(scratch, name);
    for (char *bar; parts && (bar = strrchr(parts, '|')); *bar = 0)
        if (!says_nothing(bar + 1))
            return bar + 1;
    return strchr(name, '|') || says_nothing(name) ? NULL : name;
}

static sinew_status name_clips(sn_arena *scratch, sinew_clip_file *file, const char *path) {
    const char *stem = sn_path_name(path);
    int length = (int)(sn_path_ending(path) - stem), nameless = 0;
    for (size_t i = 0; i < file->count; i++) {
        const char *name = own_name(scratch, file->clips[i]->name);
        if (!name || sinew_skeleton_find(file->skeleton, name) >= 0) /* some take the name of a node that they move */
            name = ++nameless == 1 ? sn_arena_format(scratch, "%.*s", length, stem)
                                   : sn_arena_format(scratch, "%.*s_%d", length, stem, nameless);
        SN_TRY(sn_arena_status(scratch));
        SN_TRY(sinew_clip_set_name(scratch->context, file->clips[i], name));
    }
    return SINEW_OK;
}

static sinew_status load(sn_arena *scratch, const char *path, const sinew_load_options *options,
                         sinew_clip_file *file) {
    sn_bytes bytes;
    SN_TRY(sn_begin_stage(scratch->context, "Reading"));
    SN_TRY(sn_read_file(scratch, path, SN_MAX_FILE_BYTES, &bytes));
    char *text = (char *)bytes.data;
    const uint8_t *whole = bytes.data;
    SN_TRY(sn_plain_text(scratch, &text, &bytes.size));
    bytes.data = (const uint8_t *)text;
    if (sn_looks_like_bvh(bytes) || sn_ends_with_folded(path, ".bvh")) {
        file->clips = SN_NEW(&file->memory, sinew_clip *, 1);
        SN_TRY(sn_arena_status(&file->memory));
        file->count = 1;
        SN_TRY(sn_read_bvh(scratch, bytes, &file->skeleton, file->clips));
    } else {
        sn_arena_release(scratch, whole);
        sinew_model *model;
        SN_TRY(sinew_model_load(scratch->context, path, options, &model));
        sinew_status status = take_from_model(scratch->context, model, file);
        sinew_model_destroy(model);
        SN_TRY(status);
    }
    return name_clips(scratch, file, path);
}

sinew_status sinew_clip_file_load(sinew_context *context, const char *path, const sinew_load_options *options,
                                  sinew_clip_file **file) {
    *file = sn_arena_new_owner(context, sizeof **file);
    if (!*file)
        return SINEW_ERROR_MEMORY;
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = load(&scratch, path, options, *file);
    sn_arena_free(&scratch);
    if (status != SINEW_OK) {
        sinew_clip_file_destroy(*file);
        *file = NULL;
    }
    return sn_blame(context, status, path);
}

void sinew_clip_file_destroy(sinew_clip_file *file) {
    if (!file)
        return;
    for (size_t i = 0; i < file->count; i++)
        sinew_clip_destroy(file->clips[i]);
    sinew_skeleton_destroy(file->skeleton);
    sn_arena_free(&file->memory);
}

const sinew_skeleton *sinew_clip_file_skeleton(const sinew_clip_file *file) { return file->skeleton; }
size_t sinew_clip_file_clip_count(const sinew_clip_file *file) { return file->count; }

const sinew_clip *sinew_clip_file_clip(const sinew_clip_file *file, size_t index) {
    assert(index < file->count);
    return file->clips[index];
}
