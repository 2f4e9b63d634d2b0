/* Sets a scene up: loads its bodies, places them, and gives them their materials and rigs. */
#include "project/soft/scene.h"

#include "formats/neighbours.h"
#include "formats/soft/load.h"
#include "project/named_clip.h"

enum { LARGEST_SCENE_FILE = 64 << 20 };
static const float USUAL_SECONDS = 2;

static sinew_status set_regions(sinew_soft_scene *scene, const sn_actor *actor) {
    sinew_context *context = scene->memory.context;
    sinew_soft_body *body = actor->body;
    uint8_t *regions = SN_NEW_UNCLEARED(&scene->memory, uint8_t, body->tet_count);
    SN_TRY(sn_arena_status(&scene->memory));
    for (size_t i = 0; i < body->tet_count; i++)
        regions[i] = body->tets[i].region;
    for (size_t k = 0; k < actor->part->region_count; k++) {
        const sn_script_region *region = &actor->part->regions[k];
        bool used = false;
        for (size_t i = 0; i < body->tet_count; i++) {
            sn_tet_shape shape = sn_shape_of(body, i, true);
            if (region->zoned && sn_zone_holds(&region->zone, sn_tet_centre(&shape)))
                regions[i] = (uint8_t)region->index;
            used |= regions[i] == region->index;
        }
        if (!used)
            sn_warn(context, "empty-region", "regions[%zu] of the scene holds no tetrahedron.", k);
        SN_TRY(sinew_soft_body_set_material(context, body, region->index, &region->material));
    }
    return sinew_soft_body_set_regions(context, body, regions);
}

void sn_pose_actor(sn_actor *actor, float time, bool jump) {
    const sinew_skeleton *skeleton = sinew_model_skeleton(actor->model);
    float duration = sinew_clip_duration(actor->clip);
    sinew_clip_sample(actor->clip, time > duration && duration > 0 ? fmodf(time, duration) : time, actor->pose);
    sinew_pose_skin_matrices(skeleton, actor->pose, actor->skin_matrices);
    for (int bone = 0; bone < sinew_skeleton_bone_count(skeleton); bone++)
        for (int axis = 0; axis < 3; axis++)
            actor->skin_matrices[bone].rows[axis][3] += sn_component(actor->part->move, axis);
    sinew_soft_body_pose(actor->body, actor->skin_matrices, jump);
}

/* Naming a bone loosens those below it too, since a tail or an ear is a chain. */
static sinew_status mark_loose(sinew_context *context, const sinew_skeleton *skeleton, const sn_script_rig *rig,
                               bool *loose) {
    for (size_t i = 0; i < rig->loose_count; i++) {
        int bone = sinew_skeleton_find(skeleton, rig->loose[i]);
        if (bone < 0)
            return sn_fail(context, SINEW_ERROR_ARGUMENT,
                           "it has no bone \"%s\" to loosen. `sinew info --list` names them.", rig->loose[i]);
        loose[bone] = true;
    }
    for (int bone = 0; bone < sinew_skeleton_bone_count(skeleton); bone++) {
        int parent = sinew_skeleton_bone(skeleton, bone)->parent;
        loose[bone] |= parent >= 0 && loose[parent];
    }
    return SINEW_OK;
}

static sinew_status tie(sinew_soft_scene *scene, sn_actor *actor, const sinew_skeleton *skeleton) {
    sinew_context *context = scene->memory.context;
    size_t bones = (size_t)sinew_skeleton_bone_count(skeleton);
    bool *loose = SN_NEW(&scene->memory, bool, bones);
    actor->pose = SN_NEW(&scene->memory, sinew_transform, bones);
    actor->skin_matrices = SN_NEW(&scene->memory, sinew_matrix, bones);
    SN_TRY(sn_arena_status(&scene->memory));
    SN_TRY(mark_loose(context, skeleton, &actor->part->rig, loose));
    sinew_soft_tie_options options = actor->part->rig.options;
    options.loose_bones = loose;
    sinew_mesh mesh = sinew_model_mesh(actor->model);
    sinew_weights *weights;
    SN_TRY(sinew_model_weights(context, actor->model, &weights));
    sinew_status status = sinew_soft_body_tie(context, actor->body, skeleton, &mesh, weights, &options);
    sinew_weights_destroy(weights);
    return status;
}

static sinew_status set_clip(sinew_soft_scene *scene, sn_actor *actor, const char *name) {
    sinew_context *context = scene->memory.context;
    if (!actor->model)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "it has no rig to play \"%s\". Give a rigged model.", name);
    sinew_clip *clip;
    SN_TRY(sn_named_clip(context, actor->model, name, &clip));
    sinew_status status = tie(scene, actor, sinew_model_skeleton(actor->model));
    sinew_clip_destroy(status == SINEW_OK ? actor->clip : clip);
    SN_TRY(status);
    actor->clip = clip;
    sn_pose_actor(actor, 0, true);
    return SINEW_OK;
}

static sinew_status load_actor(sinew_soft_scene *scene, sn_actor *actor, const sinew_soft_options *given) {
    sinew_context *context = scene->memory.context;
    const sn_script_body *part = actor->part;
    sinew_soft_options options = part->options;
    options.load = given->load;
    if (!part->model) {
        options.tet_count = given->tet_count ? given->tet_count : options.tet_count;
        options.unwrap = given->unwrap != SINEW_UNWRAP_AUTO ? given->unwrap : options.unwrap;
        options.detail |= given->detail;
    }
    SN_TRY(sn_load_soft_body(context, actor->path, &options, &actor->body, &actor->model));
    sinew_soft_body *body = actor->body;
    actor->has_model_paints = actor->model && (options.detail || !body->has_atlas);
    if (part->has_material)
        SN_TRY(sinew_soft_body_set_material(context, body, -1, &part->material));
    if (part->region_count)
        SN_TRY(set_regions(scene, actor));
    for (size_t i = 0; i < body->particle_count; i++) {
        sinew_soft_particle particle = sinew_soft_body_particle(body, i);
        sinew_soft_body_set_particle(body, i, sn_add(particle.position, part->move),
                                     part->has_velocity ? part->velocity : particle.velocity);
        body->holds[i].pin = sn_add(body->holds[i].pin, part->move);
    }
    if (part->rig.clip)
        SN_TRY(sn_blame(context, set_clip(scene, actor, part->rig.clip), actor->path));
    return sinew_soft_world_add(context, scene->world, body);
}

static sinew_status read_script(sinew_soft_scene *scene, const char *path) {
    sn_bytes text = {0};
    if (path)
        SN_TRY(sn_read_file(&scene->memory, path, LARGEST_SCENE_FILE, &text));
    SN_TRY(sn_parse_script(&scene->memory, text, &scene->script));
    return sinew_soft_world_create(scene->memory.context, &scene->script.world, &scene->world);
}

static sinew_status set_up(sinew_soft_scene *scene, const char *body_path, const char *scene_path,
                           const sinew_soft_options *options) {
    sinew_context *context = scene->memory.context;
    SN_TRY(sn_blame(context, read_script(scene, scene_path), scene_path ? scene_path : body_path));
    sn_origin origin = sn_origin_of(scene_path, options->load);
    scene->actors = SN_NEW(&scene->memory, sn_actor, scene->script.body_count);
    body_path = sn_arena_text(&scene->memory, body_path);
    SN_TRY(sn_arena_status(&scene->memory));
    for (size_t i = 0; i < scene->script.body_count; i++) {
        sn_actor *actor = &scene->actors[i];
        sn_finding finding = SN_FOUND;
        *actor = (sn_actor){&scene->script.bodies[i], body_path};
        if (actor->part->model)
            SN_TRY(sn_find_neighbour(&scene->memory, &origin, actor->part->model, SN_NEIGHBOUR_DATA, &finding,
                                     &actor->path));
        if (finding != SN_FOUND)
            return sn_fail(context, SINEW_ERROR_READ, "%s: bodies[%zu].model, %s, %s", scene_path, i,
                           actor->part->model, sn_finding_advice(finding));
        SN_TRY(load_actor(scene, actor, options));
    }
    return SINEW_OK;
}

sinew_status sinew_soft_scene_load(sinew_context *context, const char *body_path, const char *scene_path,
                                   const sinew_soft_options *options, sinew_soft_scene **scene) {
    sinew_soft_options chosen = sinew_soft_defaults();
    sn_overlay_options(&chosen, options);
    *scene = sn_arena_new_owner(context, sizeof **scene);
    sinew_status status = *scene ? set_up(*scene, body_path, scene_path, &chosen) : SINEW_ERROR_MEMORY;
    if (status != SINEW_OK) {
        sinew_soft_scene_destroy(*scene);
        *scene = NULL;
    }
    return status;
}

void sinew_soft_scene_destroy(sinew_soft_scene *scene) {
    if (!scene)
        return;
    sinew_soft_world_destroy(scene->world);
    for (size_t i = 0; scene->actors && i < scene->script.body_count; i++) {
        sinew_soft_body_destroy(scene->actors[i].body);
        sinew_model_destroy(scene->actors[i].model);
        sinew_clip_destroy(scene->actors[i].clip);
    }
    sn_arena_free(&scene->memory);
}

sinew_status sinew_soft_scene_add_cut(sinew_context *context, sinew_soft_scene *scene, const sinew_cut *cut,
                                      float time) {
    sn_script_cut entry = {sinew_cut_defaults(), time};
    sn_overlay_options(&entry.cut, cut);
    if (!(time >= 0 && time <= SINEW_SOFT_MAX_SECONDS))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "A cut cannot be made at %g seconds. Give from 0 to %d.", time,
                       SINEW_SOFT_MAX_SECONDS);
    (void)SN_PUSH(&scene->memory, scene->script.cuts, scene->script.cut_count, entry);
    return sn_arena_status(&scene->memory);
}

sinew_status sinew_soft_scene_set_clip(sinew_context *context, sinew_soft_scene *scene, const char *name) {
    return sn_blame(context, set_clip(scene, &scene->actors[0], name), scene->actors[0].path);
}

float sinew_soft_scene_seconds(const sinew_soft_scene *scene) {
    const sinew_clip *clip = scene->actors[0].clip;
    return scene->script.seconds >= 0 ? scene->script.seconds
           : clip                     ? sn_min(sinew_clip_duration(clip), SINEW_SOFT_MAX_SECONDS)
                                      : USUAL_SECONDS;
}

size_t sinew_soft_scene_body_count(const sinew_soft_scene *scene) { return scene->script.body_count; }

sinew_soft_body *sinew_soft_scene_body(sinew_soft_scene *scene, size_t index) {
    assert(index < scene->script.body_count);
    return scene->actors[index].body;
}
