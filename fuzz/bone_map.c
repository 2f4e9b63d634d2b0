/* Reads a map file, and matches a small person to itself by it. */
#include "support/fuzzing.h"

static const struct {
    const char *name;
    int parent;
    sinew_vec3 head;
} person[] = {
    {"Hips", -1, {0, 10, 0}},         {"Spine", 0, {0, 12, 0}},       {"Head", 1, {0, 16, 0}},
    {"LeftArm", 1, {2, 14, 0}},       {"LeftForeArm", 3, {5, 14, 0}}, {"RightArm", 1, {-2, 14, 0}},
    {"RightForeArm", 5, {-5, 14, 0}}, {"LeftUpLeg", 0, {1, 9, 0}},    {"LeftLeg", 7, {1, 5, 0}},
    {"RightUpLeg", 0, {-1, 9, 0}},    {"RightLeg", 9, {-1, 5, 0}},    {"Sword", 6, {-8, 14, 0}},
};

static void match(sinew_context *context, const sinew_skeleton *skeleton, const sinew_bone_map *map) {
    sinew_retarget_options options = sinew_retarget_defaults();
    options.pairs = sinew_bone_map_pairs(map);
    options.pair_count = sinew_bone_map_pair_count(map);
    sinew_retargeter *retargeter;
    sinew_clip *clip = NULL, *made = NULL;
    if (sinew_retargeter_create(context, skeleton, skeleton, &options, &retargeter) == SINEW_OK &&
        sinew_builtin_clip(context, skeleton, "run", NULL, &clip) == SINEW_OK)
        sinew_retarget_clip(context, retargeter, clip, &made);
    sinew_clip_destroy(clip);
    sinew_clip_destroy(made);
    sinew_retargeter_destroy(retargeter);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sinew_context *context = fuzz_context();
    sinew_skeleton *skeleton = NULL;
    sinew_bone_map *map;
    sinew_status status = sinew_bone_map_load(context, fuzz_file("map.json", data, size), &map);
    if (status == SINEW_OK)
        status = sinew_skeleton_create(context, &skeleton);
    for (size_t i = 0; status == SINEW_OK && i < sizeof person / sizeof *person; i++) {
        sinew_bone bone = sinew_bone_defaults();
        bone.name = person[i].name;
        bone.parent = person[i].parent;
        bone.head = bone.tail = person[i].head;
        status = sinew_skeleton_add(context, skeleton, &bone);
    }
    if (status == SINEW_OK)
        match(context, skeleton, map);
    sinew_skeleton_destroy(skeleton);
    sinew_bone_map_destroy(map);
    sinew_context_destroy(context);
    return 0;
}
