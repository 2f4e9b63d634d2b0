/* A model's life: making, editing, copying and saving. */
#include "formats/model.h"

#include "base/text.h"

void sinew_model_destroy(sinew_model *model) {
    if (!model)
        return;
    sn_scene_free(&model->scene);
    sn_gltf_free(&model->gltf);
    sn_arena_free(&model->memory);
}

/* Runs the edit on the model's own document, and on success gives the model the new scene. */
static sinew_status apply(sinew_context *context, sinew_model *model, sn_edit_fn *edit, void *data) {
    sn_arena scratch = sn_arena_make(context);
    sinew_status status =
        model->gltf.root ? edit(context, &model->gltf, &model->scene, &scratch, data) : sn_out_of_memory(context);
    sn_arena_free(&scratch);
    SN_TRY(status);
    sn_scene scene;
    status = sn_scene_build(context, &model->gltf, &scene);
    sn_scene_free(status == SINEW_OK ? &model->scene : &scene);
    if (status == SINEW_OK)
        model->scene = scene;
    return status;
}

sinew_status sn_model_create(sinew_context *context, sn_edit_fn *fill, void *data, sinew_model **model) {
    *model = NULL;
    sinew_model *made = sn_arena_new_owner(context, sizeof *made);
    if (!made)
        return SINEW_ERROR_MEMORY;
    sn_gltf_start(context, &made->gltf);
    made->scene.memory = sn_arena_make(context);
    sinew_status status = apply(context, made, fill, data);
    if (status == SINEW_OK)
        *model = made;
    else
        sinew_model_destroy(made);
    return status;
}

sinew_status sn_model_edit(sinew_context *context, sinew_model *model, sn_edit_fn *edit, void *data) {
    sn_gltf *gltf = &model->gltf;
    json_object *old_root = gltf->root;
    sn_bytes *old_views = gltf->views;
    sn_bytes *views = SN_COPY(&gltf->memory, sn_bytes, old_views, (size_t)sn_gltf_count(gltf, "bufferViews"));
    SN_TRY(sn_arena_status(&gltf->memory));
    gltf->root = sn_json_copy(old_root);
    gltf->views = views;
    sinew_status status = apply(context, model, edit, data);
    json_object_put(status == SINEW_OK ? old_root : gltf->root);
    sn_arena_release(&gltf->memory, status == SINEW_OK ? old_views : gltf->views);
    if (status != SINEW_OK) {
        gltf->root = old_root;
        gltf->views = old_views;
    }
    return status;
}

static sinew_status copy_document(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                                  void *data) {
    (void)scene, (void)scratch;
    const sn_gltf *source = data;
    gltf->format = source->format;
    json_object_put(gltf->root);
    gltf->root = sn_json_copy(source->root);
    if (!gltf->root)
        return sn_out_of_memory(context);
    size_t count = (size_t)sn_gltf_count(source, "bufferViews");
    gltf->views = SN_COPY(&gltf->memory, sn_bytes, source->views, count);
    SN_TRY(sn_arena_status(&gltf->memory));
    for (size_t i = 0; i < count; i++)
        gltf->views[i].data = SN_COPY(&gltf->memory, uint8_t, source->views[i].data, source->views[i].size);
    return sn_arena_status(&gltf->memory);
}

sinew_status sinew_model_copy(sinew_context *context, const sinew_model *source, sinew_model **copy) {
    return sn_model_create(context, copy_document, (void *)&source->gltf, copy);
}

sinew_status sinew_model_save(sinew_context *context, const sinew_model *model, const char *path) {
    bool text = sn_ends_with_folded(path, ".gltf");
    bool as_avatar = sn_ends_with_folded(path, ".vrm");
    if (as_avatar && !sn_starts_with_folded(model->scene.facts.format, "VRM"))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "%s: the model is not a VRM. Export it as one, or name a .glb.",
                       path);
    if (!text && !as_avatar && !sn_ends_with_folded(path, ".glb"))
        return sn_fail(context, SINEW_ERROR_ARGUMENT,
                       "%s: Sinew cannot tell which format to write. End the name with .glb or .gltf.", path);
    sn_arena scratch = sn_arena_make(context);
    sn_bytes *runs;
    size_t run_count;
    sinew_status status = sn_begin_stage(context, "Writing");
    if (status == SINEW_OK)
        status = sn_gltf_write(&scratch, &model->gltf, !text, &runs, &run_count);
    if (status == SINEW_OK)
        status = sn_write_file(context, path, runs, run_count);
    sn_arena_free(&scratch);
    return sn_blame(context, status, path);
}

sinew_status sn_hand_over(sinew_context *context, const sn_bytes *runs, size_t run_count, sinew_write_fn *write,
                          void *user) {
    for (size_t i = 0; i < run_count; i++)
        if (runs[i].size > 0 && !write(user, runs[i].data, runs[i].size))
            return sn_fail(context, SINEW_ERROR_WRITE, "the model's bytes were not taken.");
    return SINEW_OK;
}

sinew_status sinew_model_write_glb(sinew_context *context, const sinew_model *model, sinew_write_fn *write,
                                   void *user) {
    sn_arena scratch = sn_arena_make(context);
    sn_bytes *runs;
    size_t run_count;
    sinew_status status = sn_gltf_write(&scratch, &model->gltf, true, &runs, &run_count);
    if (status == SINEW_OK)
        status = sn_hand_over(context, runs, run_count, write, user);
    sn_arena_free(&scratch);
    return status;
}

sinew_mesh sinew_model_mesh(const sinew_model *model) { return model->scene.mesh; }

size_t sinew_model_part_count(const sinew_model *model) { return model->scene.part_count; }

const sinew_part_info *sinew_model_part(const sinew_model *model, size_t index) {
    assert(index < model->scene.part_count);
    return &model->scene.parts[index];
}

const sinew_skeleton *sinew_model_skeleton(const sinew_model *model) { return model->scene.skeleton; }

const sinew_model_info *sinew_model_describe(const sinew_model *model) { return &model->scene.facts; }
