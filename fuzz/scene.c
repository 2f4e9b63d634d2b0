/* Parses a scene, then deforms and tessellates its object. */
#include "formats/scene/scene.h"
#include "deform/tessellate.h"
#include "support/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sinew_context *context = fuzz_context();
    sn_arena scratch = sn_arena_make(context);
    sinew_deform_scene *scene;
    if (sn_parse_scene(context, (sn_bytes){data, size}, &(sn_origin){0}, &scene) == SINEW_OK) {
        sinew_vec3 *points = SN_NEW(&scratch, sinew_vec3, scene->object.point_count);
        sinew_mesh mesh;
        if (points && sinew_deform_object(context, &scene->object, points) == SINEW_OK)
            sn_tessellate(&scratch, &scene->object, points, &mesh);
        sinew_groups *groups = NULL;
        if (scene->binder)
            (scene->task == SN_SCENE_HEAT_TO_GROUPS ? sinew_heat_to_groups : sinew_envelopes_to_groups)(
                context, &scene->object, scene->binder, scene->chosen, &groups);
        sinew_groups_destroy(groups);
    }
    sinew_deform_scene_destroy(scene);
    sn_arena_free(&scratch);
    sinew_context_destroy(context);
    return 0;
}
