/* Reads a BVH file, and puts whatever skeleton it has through recognition, retargeting and a built-in clip. */
#include "support/fuzzing.h"

static void play(sinew_context *context, const sinew_skeleton *skeleton, const sinew_clip *clip, bool in_place) {
    sinew_retarget_options options = sinew_retarget_defaults();
    options.in_place = in_place;
    sinew_retargeter *retargeter;
    sinew_clip *made = NULL;
    if (sinew_retargeter_create(context, skeleton, skeleton, &options, &retargeter) == SINEW_OK &&
        sinew_retarget_clip(context, retargeter, clip, &made) == SINEW_OK)
        sinew_clip_reduce(context, made, NULL);
    sinew_clip_destroy(made);
    sinew_retargeter_destroy(retargeter);
    sinew_builtin_clip(context, skeleton, "walk", NULL, &made);
    sinew_clip_destroy(made);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sinew_context *context = fuzz_context();
    sinew_clip_file *file;
    if (sinew_clip_file_load(context, fuzz_file("clip.bvh", data, size), NULL, &file) == SINEW_OK &&
        sinew_clip_duration(sinew_clip_file_clip(file, 0)) < 10)
        play(context, sinew_clip_file_skeleton(file), sinew_clip_file_clip(file, 0), size % 2);
    sinew_clip_file_destroy(file);
    sinew_context_destroy(context);
    return 0;
}
