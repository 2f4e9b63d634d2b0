/* Lays out the preview sheet, and films clips. */
#include <stdio.h>
#include <string.h>

#include "base/arena.h"
#include "base/maths.h"
#include "base/text.h"
#include "formats/model.h"
#include "project/named_clip.h"
#include "sinew/binding.h"
#include "sinew/picture.h"
#include "sinew/preview.h"
#include "sinew/quality.h"
#include "sinew/render.h"
#include "sinew/skinning.h"
#include "skeleton/skeleton.h"

enum { COLUMNS = 4, MOMENTS = 2 * COLUMNS, FRAMING_MOMENTS = 12, FRAMING_POINTS = 4000 };
enum { SMALLEST_SIDE = 64, LARGEST_SIDE = 2048, TURNTABLE_FRAMES = 72, MOST_FILM_BYTES = 200 << 20 };

static const float FRAME_SECONDS = 0.04f, LONGEST_FILM = 12, TILT = 0.16f;

typedef struct studio {
    sinew_context *context;
    sn_arena scratch;
    int side;
    sinew_drawing rest;
    const sinew_skeleton *skeleton; /* NULL for a still model */
    sinew_skeleton *drawn_skeleton;
    sinew_weights *weights;
    sinew_body_plan plan;
    int head; /* the bone, or -1 */
    sinew_quat facing;
    float turn; /* the side from which this kind of body is best seen */
    sinew_clip *clip;
    sinew_vec3 drift;            /* the clip's travel over the ground in a second, which the camera keeps up with */
    sinew_progress_fn *progress; /* taken from the context while a view is drawn, which would count from 0 again */
    sinew_canvas *canvas;
    sinew_transform *poses; /* room for the test poses */
    sinew_vec3 *positions, *normals;
} studio;

void sinew_preview_defaults_into(sinew_preview_options *made, size_t size) {
    sinew_preview_options defaults = {.size = sizeof defaults, .side = 400};
    sn_hand_out(made, size, &defaults);
}

static sinew_status set_up(studio *work, sinew_model *model) {
    work->rest = sinew_drawing_defaults();
    SN_TRY(sn_finest_level(&work->scratch, model, &work->rest.mesh, &work->rest.appearance));
    work->facing = SN_QUAT_IDENTITY;
    work->turn = 0.6f;
    if (work->rest.mesh.triangle_count == 0)
        return sn_fail(work->context, SINEW_ERROR_UNSUITABLE,
                       "it has no triangles to draw. To see a clip, put it on a model with `sinew animate`.");
    work->skeleton = sinew_model_skeleton(model);
    if (!work->skeleton)
        return SINEW_OK;
    sinew_anatomy *anatomy;
    SN_TRY(sinew_anatomy_create(work->context, work->skeleton, &anatomy));
    work->plan = sinew_anatomy_plan(anatomy);
    work->head = sinew_anatomy_find(anatomy, (sinew_role){SINEW_CHAIN_HEAD});
    work->facing = sinew_anatomy_orientation(anatomy);
    work->turn = work->plan == SINEW_PLAN_QUADRUPED ? 0.95f : 0.5f;
    sinew_anatomy_destroy(anatomy);
    work->poses = SN_NEW_UNCLEARED(&work->scratch, sinew_transform,
                                   sinew_skeleton_bone_count(work->skeleton) * SINEW_TEST_POSE_COUNT);
    work->positions = SN_NEW_UNCLEARED(&work->scratch, sinew_vec3, work->rest.mesh.vertex_count);
    work->normals = SN_NEW_UNCLEARED(&work->scratch, sinew_vec3, work->rest.mesh.vertex_count);
    SN_TRY(sn_arena_status(&work->scratch));
    return sinew_model_weights(work->context, model, &work->weights);
}

/* The clip that the film is named after, or else the model's first, or else a walk, or else NULL. */
static const char *likely_clip(const studio *work, const sinew_model *model, const char *path) {
    const char *file = sn_path_name(path);
    size_t own = sinew_model_clip_count(model), length = (size_t)(sn_path_ending(file) - file);
    if (!work->skeleton)
        return NULL;
    for (size_t i = 0; i < own || sinew_builtin_name(work->plan, i - own); i++) {
        const char *name = i < own ? sinew_model_clip_name(model, i) : sinew_builtin_name(work->plan, i - own);
        if (strlen(name) == length && sn_starts_with_folded(file, name))
            return name;
    }
    return own > 0 ? sinew_model_clip_name(model, 0) : sinew_builtin_name(work->plan, 0) ? "walk" : NULL;
}

static sinew_status posed_drawing(studio *work, const sinew_transform *pose, sinew_drawing *drawing) {
    *drawing = work->rest;
    drawing->mesh.positions = work->positions;
    drawing->appearance.normals = work->rest.appearance.normals ? work->normals : NULL;
    return sinew_skin_pose(work->context, work->skeleton, pose, work->weights, SINEW_SKIN_LINEAR,
                           &(sinew_vertices){work->rest.mesh.positions, work->rest.appearance.normals},
                           &(sinew_vertices_out){work->positions, work->normals});
}

static sinew_status clip_drawing(studio *work, float time, sinew_drawing *drawing) {
    sinew_clip_sample(work->clip, time, work->poses);
    SN_TRY(posed_drawing(work, work->poses, drawing));
    for (size_t v = 0; v < drawing->mesh.vertex_count; v++)
        work->positions[v] = sn_add_scaled(work->positions[v], work->drift, -time);
    return SINEW_OK;
}

static sinew_status measure_drift(studio *work, float seconds) {
    sinew_vec3 middles[2];
    for (int i = 0; i < 2; i++) {
        sinew_drawing drawing;
        sinew_vec3 low, high;
        SN_TRY(clip_drawing(work, seconds * (float)i, &drawing));
        sn_bounds(drawing.mesh.positions, drawing.mesh.vertex_count, &low, &high);
        middles[i] = sn_lerp(low, high, 0.5f);
    }
    sinew_vec3 travel = sn_reject(sn_sub(middles[1], middles[0]), sn_rotate(work->facing, sn_vec3(0, 1, 0)));
    work->drift = sn_scale(travel, 1 / sn_max(seconds, FRAME_SECONDS));
    return SINEW_OK;
}

static sinew_status draw_view(studio *work, const sinew_drawing *drawing, float done) {
    work->context->options.progress = work->progress;
    work->context->stage = "Drawing";
    sinew_status status = sn_progress(work->context, done);
    work->context->options.progress = NULL;
    return status == SINEW_OK ? sinew_canvas_draw(work->context, work->canvas, drawing) : status;
}

static sinew_camera framing(const studio *work, const sinew_mesh *mesh, float turn) {
    return sinew_camera_framing(mesh->positions, mesh->vertex_count, work->facing, turn, TILT, 1);
}

/* Keeps the camera at least as far off as at rest, so that a crouching body does not seem to grow. */
static sinew_status draw_tile(studio *work, sinew_drawing drawing, int tile, float turn, const char *label) {
    sinew_camera at_rest = framing(work, &work->rest.mesh, turn);
    drawing.camera = framing(work, &drawing.mesh, turn);
    float farther = sn_distance(at_rest.eye, at_rest.target) / sn_distance(drawing.camera.eye, drawing.camera.target);
    drawing.camera.eye = sn_lerp(drawing.camera.target, drawing.camera.eye, sn_max(farther, 1));
    drawing.label = label;
    drawing.x = tile % COLUMNS * work->side;
    drawing.y = tile / COLUMNS * work->side;
    drawing.width = drawing.height = work->side;
    return draw_view(work, &drawing, (float)tile / (float)(work->skeleton ? MOMENTS : COLUMNS));
}

static sinew_status draw_still(studio *work) {
    SN_TRY(draw_tile(work, work->rest, 0, work->turn, "no skeleton"));
    SN_TRY(draw_tile(work, work->rest, 1, 0, "from +Z"));
    SN_TRY(draw_tile(work, work->rest, 2, SN_PI / 2, "from +X"));
    return draw_tile(work, work->rest, 3, SN_PI, "from -Z");
}

/* The last bone of a chain is drawn as far as the skin that it moves, and not at all if it moves none. So is an
   animal's head, which would otherwise seem to end at the hinge of its jaw. */
static sinew_status reach_skin(studio *work) {
    sinew_bone *bones = work->drawn_skeleton->bones;
    bool *inner = SN_NEW(&work->scratch, bool, work->skeleton->count);
    SN_TRY(sn_arena_status(&work->scratch));
    for (int i = 0; i < work->skeleton->count; i++)
        if (bones[i].parent >= 0)
            inner[bones[i].parent] = true;
    for (int i = 0; i < work->skeleton->count; i++)
        bones[i].deforms &= inner[i];
    if (work->plan == SINEW_PLAN_QUADRUPED && work->head >= 0) {
        sinew_bone *head = &bones[work->head];
        sinew_vec3 along = sn_rotate(head->rotation, sn_vec3(0, 1, 0)), span = sn_sub(head->tail, head->head);
        inner[work->head] = sn_dot(span, along) < 0.5f * sn_length(span);
        head->tail = inner[work->head] ? head->tail : sn_add_scaled(head->head, along, sn_dot(span, along));
    }
    size_t width = (size_t)sinew_weights_influences(work->weights);
    for (size_t slot = 0; slot < work->rest.mesh.vertex_count * width; slot++) {
        int index = sinew_weights_bones(work->weights)[slot];
        bones[index].deforms |= sinew_weights_shares(work->weights)[slot] > 0;
        if (sinew_weights_shares(work->weights)[slot] < 0.5f || inner[index])
            continue;
        sinew_vec3 span = sn_sub(bones[index].tail, bones[index].head), along = sn_unit(span);
        float length = sn_dot(sn_sub(work->rest.mesh.positions[slot / width], bones[index].head), along);
        if (length > sn_length(span))
            bones[index].tail = sn_add_scaled(bones[index].head, along, length);
    }
    return SINEW_OK;
}

/* A file says only where its bones start. */
static sinew_status find_bone_ends(studio *work) {
    SN_TRY(sinew_skeleton_copy(work->context, work->skeleton, &work->drawn_skeleton));
    sinew_surface *surface;
    SN_TRY(sinew_surface_create(work->context, &work->rest.mesh, &surface));
    sinew_status status = sinew_infer_tails(work->context, work->drawn_skeleton, surface);
    sinew_surface_destroy(surface);
    return status == SINEW_OK ? reach_skin(work) : status;
}

static sinew_status draw_rig(studio *work) {
    SN_TRY(find_bone_ends(work));
    bool animal = work->plan == SINEW_PLAN_QUADRUPED;
    sinew_drawing bones = work->rest, weights = work->rest, posed;
    bones.skeleton = work->drawn_skeleton;
    bones.fade = 0.6f;
    weights.weights = work->weights;
    SN_TRY(draw_tile(work, work->rest, 0, work->turn, "model"));
    SN_TRY(draw_tile(work, bones, 1, animal ? 1.4f : 0, "skeleton"));
    SN_TRY(draw_tile(work, weights, 2, work->turn, "weights"));
    SN_TRY(draw_tile(work, weights, 3, animal ? -2.1f : work->turn + SN_PI, "weights, from behind"));
    SN_TRY(sinew_test_poses(work->context, work->skeleton, work->poses));
    for (int pose = 0; pose < SINEW_TEST_POSE_COUNT; pose++) {
        SN_TRY(posed_drawing(work, work->poses + pose * sinew_skeleton_bone_count(work->skeleton), &posed));
        SN_TRY(draw_tile(work, posed, COLUMNS + pose, work->turn + (pose % 3 ? 0.25f : 0), sinew_test_pose_name(pose)));
    }
    return SINEW_OK;
}

static sinew_status draw_moments(studio *work) {
    for (int i = 0; i < MOMENTS; i++) {
        float time = sinew_clip_duration(work->clip) * (float)i / MOMENTS;
        char label[96];
        snprintf(label, sizeof label, "%.24s %.0f ms", sinew_clip_name(work->clip), 1000.0 * time);
        sinew_drawing drawing;
        SN_TRY(clip_drawing(work, time, &drawing));
        SN_TRY(draw_tile(work, drawing, i, work->turn + 0.25f, label));
    }
    return SINEW_OK;
}

static sinew_status save_sheet(studio *work, const char *path) {
    SN_TRY(
        sinew_canvas_create(work->context, COLUMNS * work->side, (work->skeleton ? 2 : 1) * work->side, &work->canvas));
    SN_TRY(work->clip ? draw_moments(work) : work->skeleton ? draw_rig(work) : draw_still(work));
    sinew_image image = sinew_canvas_image(work->canvas);
    return sinew_image_save_png(work->context, &image, path);
}

/* One camera for the whole film, from some of the vertices at some of its moments. */
static sinew_status frame_clip(studio *work, float seconds, sinew_camera *camera) {
    size_t count = 0, every = work->rest.mesh.vertex_count / FRAMING_POINTS + 1;
    sinew_vec3 *points = SN_NEW_UNCLEARED(&work->scratch, sinew_vec3, (FRAMING_MOMENTS + 1) * FRAMING_POINTS);
    SN_TRY(sn_arena_status(&work->scratch));
    SN_TRY(measure_drift(work, seconds));
    for (int moment = 0; moment <= FRAMING_MOMENTS; moment++) {
        sinew_drawing drawing;
        SN_TRY(clip_drawing(work, seconds * (float)moment / FRAMING_MOMENTS, &drawing));
        for (size_t v = 0; v < drawing.mesh.vertex_count; v += every)
            points[count++] = drawing.mesh.positions[v];
    }
    *camera = framing(work, &(sinew_mesh){points, count}, work->turn + 0.15f);
    return SINEW_OK;
}

/* The camera circles at the distance that the widest side needs. */
static sinew_camera turntable_camera(const studio *work, float turn) {
    sinew_vec3 low, high, corners[8];
    sn_bounds(work->rest.mesh.positions, work->rest.mesh.vertex_count, &low, &high);
    for (int i = 0; i < 8; i++)
        corners[i] = sn_vec3(i & 1 ? high.x : low.x, i & 2 ? high.y : low.y, i & 4 ? high.z : low.z);
    sinew_camera camera = framing(work, &(sinew_mesh){corners, 8}, turn);
    float distance = 0.55f * sn_distance(low, high) / tanf(camera.field_of_view / 2);
    camera.eye = sn_add_scaled(camera.target, sn_unit(sn_sub(camera.eye, camera.target)), distance);
    return camera;
}

static sinew_status save_film(studio *work, const char *path) {
    size_t frame_bytes = 4 * (size_t)work->side * (size_t)work->side, most_frames = MOST_FILM_BYTES / frame_bytes;
    float whole = work->clip ? sinew_clip_duration(work->clip) : TURNTABLE_FRAMES * FRAME_SECONDS;
    float seconds = sn_min(whole, LONGEST_FILM);
    size_t count = sn_min_size((size_t)sn_max(roundf(seconds / FRAME_SECONDS), 1), most_frames);
    if (seconds < whole)
        sn_warn(work->context, "film-cut", "The film shows the first %.0f of the clip's %.0f seconds.", seconds, whole);
    sinew_image *frames = SN_NEW(&work->scratch, sinew_image, count);
    SN_TRY(sn_arena_status(&work->scratch));
    SN_TRY(sinew_canvas_create(work->context, work->side, work->side, &work->canvas));
    sinew_camera camera = work->rest.camera;
    if (work->clip)
        SN_TRY(frame_clip(work, seconds, &camera));
    for (size_t i = 0; i < count; i++) {
        float share = (float)i / (float)count;
        sinew_drawing drawing = work->rest;
        if (work->clip)
            SN_TRY(clip_drawing(work, share * seconds, &drawing));
        drawing.camera = work->clip ? camera : turntable_camera(work, work->turn + 2 * SN_PI * share);
        SN_TRY(draw_view(work, &drawing, share));
        frames[i] = sinew_canvas_image(work->canvas);
        frames[i].pixels = SN_COPY(&work->scratch, uint8_t, frames[i].pixels, frame_bytes);
        SN_TRY(sn_arena_status(&work->scratch));
    }
    work->context->options.progress = work->progress;
    return sinew_image_save_gif(work->context, frames, count, sn_max(seconds / (float)count, FRAME_SECONDS / 2), path);
}

static sinew_status save(studio *work, sinew_model *model, const char *clip, const char *path) {
    bool film = sn_ends_with_folded(path, ".gif");
    if (!film && !sn_ends_with_folded(path, ".png"))
        return sn_fail(work->context, SINEW_ERROR_ARGUMENT, "%s: a preview's name must end in .png or .gif.", path);
    if (work->side < SMALLEST_SIDE || work->side > LARGEST_SIDE)
        return sn_fail(work->context, SINEW_ERROR_ARGUMENT, "a preview's side must be from %d to %d pixels.",
                       SMALLEST_SIDE, LARGEST_SIDE);
    SN_TRY(set_up(work, model));
    clip = film && !clip ? likely_clip(work, model, path) : clip;
    if (clip)
        SN_TRY(sn_named_clip(work->context, model, clip, &work->clip));
    return film ? save_film(work, path) : save_sheet(work, path);
}

sinew_status sinew_model_save_preview(sinew_context *context, sinew_model *model, const sinew_preview_options *options,
                                      const char *path) {
    sinew_preview_options chosen = sinew_preview_defaults();
    sn_overlay_options(&chosen, options);
    studio work = {context, sn_arena_make(context), chosen.side, .progress = context->options.progress};
    sinew_status status = save(&work, model, chosen.clip, path);
    context->options.progress = work.progress;
    sinew_canvas_destroy(work.canvas);
    sinew_clip_destroy(work.clip);
    sinew_skeleton_destroy(work.drawn_skeleton);
    sinew_weights_destroy(work.weights);
    sn_arena_free(&work.scratch);
    return status;
}
