/* Plays the start of a soft scene on two tetrahedra, and bakes it. */
#include <stdio.h>
#include <string.h>

#include "support/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char BODY[] = "MeshVersionFormatted 2 Vertices 5  0 0 0 0  1 0 0 0  0 1 0 0  0 0 1 0  1 1 1 0\n"
                               "Tetrahedra 2  1 2 3 4 0  2 3 4 5 1\n";
    char body_path[4096];
    snprintf(body_path, sizeof body_path, "%s", fuzz_file("body.mesh", (const uint8_t *)BODY, strlen(BODY)));
    sinew_context *context = fuzz_context();
    sinew_soft_scene *scene;
    sinew_model *model = NULL;
    if (sinew_soft_scene_load(context, body_path, fuzz_file("scene.json", data, size), NULL, &scene) == SINEW_OK &&
        sinew_soft_scene_play(context, scene, 0.1f, SINEW_SOFT_RECORD_MORPHS) == SINEW_OK)
        sinew_soft_scene_model(context, scene, &model);
    sinew_model_destroy(model);
    sinew_soft_scene_destroy(scene);
    sinew_context_destroy(context);
    return 0;
}
