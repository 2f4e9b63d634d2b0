#include "formats/soft/load.h"

#include "base/text.h"
#include "formats/model.h"
#include "formats/model_limits.h"
#include "formats/soft/body_file.h"
#include "formats/soft/tets.h"
#include "soft/body.h"

enum { USUAL_TETS = 5000 };

void sinew_soft_defaults_into(sinew_soft_options *made, size_t size) {
    sinew_soft_options defaults = {.size = sizeof defaults, .unwrap = SINEW_UNWRAP_AUTO};
    sn_hand_out(made, size, &defaults);
}

static sinew_status fill_model(sn_arena *scratch, sinew_model *model, const sinew_soft_options *options,
                               sinew_soft_body **body) {
    sinew_context *context = scratch->context;
    sinew_mesh mesh;
    sinew_appearance appearance;
    SN_TRY(sn_finest_level(scratch, model, &mesh, &appearance));
    SN_TRY(sinew_soft_body_fill(context, &mesh, options->tet_count ? options->tet_count : USUAL_TETS, body));
    SN_TRY(sinew_soft_body_unwrap(context, *body, options->unwrap, &mesh, &appearance));
    return options->detail ? sinew_soft_body_embed(context, *body, &mesh, &appearance) : SINEW_OK;
}

sinew_status sinew_soft_body_from_model(sinew_context *context, sinew_model *model, const sinew_soft_options *options,
                                        sinew_soft_body **body) {
    sinew_soft_options chosen = sinew_soft_defaults();
    sn_overlay_options(&chosen, options);
    *body = NULL;
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = fill_model(&scratch, model, &chosen, body);
    sn_arena_free(&scratch);
    return sn_soft_hand_over(status, body);
}

static sinew_status read_tets(sn_arena *scratch, const char *path, const sinew_soft_options *options,
                              sinew_soft_body **body) {
    sinew_context *context = scratch->context;
    sn_bytes file;
    SN_TRY(sn_read_file(scratch, path, SN_MAX_FILE_BYTES, &file));
    SN_TRY(sn_is_tet_file(path) ? sn_parse_tets(context, path, file, body) : sn_parse_body(context, file, body));
    if (options->tet_count || (options->detail && !(*body)->rider))
        sn_warn(context, "already-filled", "The file holds tetrahedra and no model, so they are used as they are.");
    if (options->unwrap == SINEW_UNWRAP_AUTO)
        return SINEW_OK;
    if (options->unwrap != SINEW_UNWRAP_SOURCE)
        return sinew_soft_body_unwrap(context, *body, options->unwrap, NULL, NULL);
    if (sn_is_tet_file(path))
        sn_warn(context, "no-uvs", "The file has no UVs of its own, so the body has box UVs.");
    return SINEW_OK;
}

sinew_status sn_load_soft_body(sinew_context *context, const char *path, const sinew_soft_options *options,
                               sinew_soft_body **body, sinew_model **model) {
    sinew_status status;
    *body = NULL;
    *model = NULL;
    if (sn_is_tet_file(path) || sn_ends_with_folded(path, SN_BODY_ENDING)) {
        sn_arena scratch = sn_arena_make(context);
        status = sn_soft_hand_over(read_tets(&scratch, path, options, body), body);
        sn_arena_free(&scratch);
    } else {
        SN_TRY(sinew_model_load(context, path, options->load, model));
        status = sinew_soft_body_from_model(context, *model, options, body);
    }
    return sn_blame(context, status, path);
}

sinew_status sinew_soft_body_load(sinew_context *context, const char *path, const sinew_soft_options *options,
                                  sinew_soft_body **body) {
    sinew_soft_options chosen = sinew_soft_defaults();
    sn_overlay_options(&chosen, options);
    sinew_model *model;
    sinew_status status = sn_load_soft_body(context, path, &chosen, body, &model);
    sinew_model_destroy(model);
    return status;
}
