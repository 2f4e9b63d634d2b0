/* The one table of what each engine wants. docs/engines.md gives the sources. */
#include "base/context.h"
#include "base/text.h"
#include "sinew/export.h"

static const sinew_export_options presets[] = {
    [SINEW_ENGINE_NONE] = {0},
    [SINEW_ENGINE_GODOT] =
        {.forward = true, .root = true, .stance = SINEW_STANCE_T, .names = SINEW_NAMES_GODOT, .loop_suffix = "-loop"},
    [SINEW_ENGINE_UNITY] = {.format = SINEW_FORMAT_FBX,
                            .forward = true,
                            .root = true,
                            .stance = SINEW_STANCE_T,
                            .names = SINEW_NAMES_UNITY},
    [SINEW_ENGINE_UNREAL] = {.format = SINEW_FORMAT_FBX,
                             .forward = true,
                             .root = true,
                             .stance = SINEW_STANCE_A,
                             .names = SINEW_NAMES_UNREAL,
                             .twist = 2,
                             .ik_bones = true,
                             .centimetres = true},
    [SINEW_ENGINE_THREE] = {.forward = true},
    [SINEW_ENGINE_VRM] = {.format = SINEW_FORMAT_VRM, .ground = true, .forward = true, .stance = SINEW_STANCE_T},
};

static const char *const endings[] = {".glb", ".gltf", ".fbx", ".vrm", ".bvh"};

void sinew_export_preset_into(sinew_export_options *made, size_t size, sinew_engine engine) {
    assert((size_t)engine < SN_COUNT(presets));
    sinew_export_options options = presets[engine];
    options.size = sizeof options;
    sn_hand_out(made, size, &options);
}

void sinew_export_defaults_into(sinew_export_options *made, size_t size) {
    sinew_export_preset_into(made, size, SINEW_ENGINE_NONE);
}

void sinew_vrm_defaults_into(sinew_vrm_terms *made, size_t size) {
    sinew_vrm_terms defaults = {.size = sizeof defaults};
    sn_hand_out(made, size, &defaults);
}

const char *sinew_format_ending(sinew_format format) {
    return (size_t)format < SN_COUNT(endings) ? endings[format] : NULL;
}

bool sinew_format_of_path(const char *path, sinew_format *format) {
    for (size_t i = 0; i < SN_COUNT(endings); i++) {
        if (sn_ends_with_folded(path, endings[i])) {
            *format = (sinew_format)i;
            return true;
        }
    }
    return false;
}
