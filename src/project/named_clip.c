#include "project/named_clip.h"

#include <stdio.h>
#include <string.h>

#include "base/context.h"
#include "base/text.h"

sinew_status sn_named_clip(sinew_context *context, const sinew_model *model, const char *name, sinew_clip **clip) {
    const sinew_skeleton *skeleton = sinew_model_skeleton(model);
    *clip = NULL;
    if (!skeleton)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "it has no skeleton to play \"%s\". Run `sinew rig` first.",
                       name);
    sinew_anatomy *anatomy;
    SN_TRY(sinew_anatomy_create(context, skeleton, &anatomy));
    sinew_body_plan plan = sinew_anatomy_plan(anatomy);
    sinew_anatomy_destroy(anatomy);
    sinew_builtin_options options = sinew_builtin_defaults();
    options.in_place = true;
    char list[SN_MESSAGE_SIZE / 2] = "";
    for (size_t i = 0, own = sinew_model_clip_count(model); i < own || sinew_builtin_name(plan, i - own); i++) {
        const char *offered = i < own ? sinew_model_clip_name(model, i) : sinew_builtin_name(plan, i - own);
        if (sn_equals_folded(name, offered))
            return i < own ? sinew_model_read_clip(context, model, i, clip)
                           : sinew_builtin_clip(context, skeleton, offered, &options, clip);
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s", i ? ", " : "", offered);
    }
    return sn_fail(context, SINEW_ERROR_ARGUMENT, "it has no clip \"%s\". %s%s.", name,
                   *list ? "Choose from: " : "Add one with `sinew animate`", list);
}
