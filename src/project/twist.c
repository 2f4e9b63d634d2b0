/* Spreads a whole model's weights onto its twist bones. */
#include <string.h>

#include "formats/model.h"
#include "sinew/weighing.h"
#include "weights/table.h"

sinew_status sinew_model_spread_twist(sinew_context *context, sinew_model *model, const sinew_twist_options *options,
                                      size_t *changed) {
    const sn_scene *scene = &model->scene;
    sinew_weights *weights = NULL;
    size_t count = 0;
    sinew_status status = scene->facts.joint_count ? sinew_model_weights(context, model, &weights) : SINEW_OK;
    for (size_t i = 0; weights && i < scene->part_count; i++) {
        size_t width = (size_t)weights->influences;
        if (scene->sources[i].skin < 0) /* a prop that hangs from a limb stays rigid on it */
            memset(weights->shares + scene->parts[i].first_vertex * width, 0,
                   scene->parts[i].vertex_count * width * sizeof(float));
    }
    if (weights)
        status = sinew_spread_twist(context, weights, scene->mesh.positions, scene->skeleton, options, &count);
    if (status == SINEW_OK && count > 0)
        status = sinew_model_set_weights(context, model, weights);
    sinew_weights_destroy(weights);
    if (changed)
        *changed = status == SINEW_OK ? count : 0;
    return status;
}
