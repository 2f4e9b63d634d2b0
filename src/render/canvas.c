/* The canvas, the camera, and the order in which a view is drawn. */
#include <string.h>

#include "base/colour.h"
#include "render/shot.h"

enum { ENCODING_STEPS = 4096 };

static const float FIELD_OF_VIEW = 0.42f, FRAME_FILL = 0.86f;
static const float NEAREST_DEPTH = 1e-3f, FARTHEST_PIXEL = 1e6f;

struct sinew_canvas {
    sn_arena memory;
    int width, height;
    uint8_t *pixels;
    uint8_t encoded[ENCODING_STEPS + 1]; /* linear light to sRGB */
};

sinew_camera sinew_camera_framing(const sinew_vec3 *points, size_t count, sinew_quat facing, float turn, float tilt,
                                  float aspect) {
    sinew_vec3 up = sn_rotate(facing, sn_vec3(0, 1, 0));
    sinew_quat aim = sn_quat_mul(facing, sn_quat_mul(sn_quat_about(sn_vec3(0, 1, 0), turn),
                                                     sn_quat_about(sn_vec3(1, 0, 0), -sn_clamp(tilt, -1.55f, 1.55f))));
    sinew_quat into_view = sn_quat_inverse(aim);
    sinew_vec3 low = {INFINITY, INFINITY, INFINITY}, high = sn_scale(low, -1);
    float ground = INFINITY;
    for (size_t i = 0; i < count; i++)
        if (sn_finite(points[i])) {
            low = sn_lower(low, sn_rotate(into_view, points[i]));
            high = sn_upper(high, sn_rotate(into_view, points[i]));
            ground = sn_min(ground, sn_dot(points[i], up));
        }
    sinew_vec3 centre = isfinite(ground) ? sn_lerp(low, high, 0.5f) : sn_vec3(0, 0, 0);
    float slope = tanf(FIELD_OF_VIEW / 2) * FRAME_FILL, distance = 0;
    for (size_t i = 0; i < count; i++) {
        sinew_vec3 offset = sn_sub(sn_rotate(into_view, points[i]), centre);
        if (sn_finite(offset))
            distance = sn_max(distance, 1.1f * offset.z + sn_max(fabsf(offset.x) / aspect, fabsf(offset.y)) / slope);
    }
    sinew_vec3 eye = sn_add(centre, sn_vec3(0, 0, distance > 0 ? distance : 1));
    return (sinew_camera){sn_rotate(aim, eye), sn_rotate(aim, centre), up, FIELD_OF_VIEW,
                          isfinite(ground) ? ground : 0};
}

void sinew_drawing_defaults_into(sinew_drawing *made, size_t size) {
    sinew_drawing defaults = {
        .size = sizeof defaults, .camera = {{0, 1, 5}, {0, 1, 0}, {0, 1, 0}, FIELD_OF_VIEW, 0}, .ground = true};
    sn_hand_out(made, size, &defaults);
}

sinew_vec3 sn_shot_project(const sn_shot *view, sinew_vec3 point) {
    sinew_vec3 offset = sn_scale(sn_sub(point, view->drawing->camera.eye), 1 / view->unit);
    float depth = -sn_dot(offset, view->back), zoom = view->focal_length / depth;
    float x = sn_dot(offset, view->right) * zoom, y = sn_dot(offset, view->up) * zoom;
    if (!(depth > NEAREST_DEPTH && fabsf(x) < FARTHEST_PIXEL && fabsf(y) < FARTHEST_PIXEL))
        return sn_vec3(0, 0, 0);
    return sn_vec3(0.5f * (float)view->width + x, 0.5f * (float)view->height - y, 1 / depth);
}

sinew_status sinew_canvas_create(sinew_context *context, int width, int height, sinew_canvas **canvas) {
    *canvas = NULL;
    if (width < 1 || height < 1 || width > SINEW_MAX_CANVAS_SIDE || height > SINEW_MAX_CANVAS_SIDE)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "a picture's sides must be from 1 to %d pixels, not %d by %d.",
                       SINEW_MAX_CANVAS_SIDE, width, height);
    sinew_canvas *made = sn_arena_new_owner(context, sizeof *made);
    if (!made)
        return SINEW_ERROR_MEMORY;
    size_t bytes = 4 * (size_t)width * (size_t)height;
    made->pixels = SN_NEW_UNCLEARED(&made->memory, uint8_t, bytes);
    if (!made->pixels) {
        sinew_canvas_destroy(made);
        return sn_out_of_memory(context);
    }
    memset(made->pixels, 255, bytes);
    made->width = width;
    made->height = height;
    for (int i = 0; i <= ENCODING_STEPS; i++)
        made->encoded[i] = (uint8_t)lroundf(255 * sn_srgb_from_linear((float)i / ENCODING_STEPS));
    *canvas = made;
    return SINEW_OK;
}

void sinew_canvas_destroy(sinew_canvas *canvas) {
    if (canvas)
        sn_arena_free(&canvas->memory);
}

sinew_image sinew_canvas_image(const sinew_canvas *canvas) {
    return (sinew_image){canvas->pixels, canvas->width, canvas->height};
}

static sinew_status check_scene(sinew_context *context, const sinew_canvas *canvas, const sinew_drawing *drawing) {
    if (drawing->x < 0 || drawing->y < 0 || drawing->width < 1 || drawing->height < 1 ||
        drawing->width > canvas->width - drawing->x || drawing->height > canvas->height - drawing->y)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "the view does not lie within the canvas.");
    if (drawing->weights && sinew_weights_vertex_count(drawing->weights) != drawing->mesh.vertex_count)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "the weights are for a mesh with another number of vertices.");
    const sinew_mesh *mesh = &drawing->mesh;
    size_t triangle = sn_first_out_of_range(mesh->indices, 3 * mesh->triangle_count, mesh->vertex_count) / 3;
    if (triangle < mesh->triangle_count)
        return sn_fail(context, SINEW_ERROR_MALFORMED, "triangle %zu names a vertex that is not there.", triangle);
    return SINEW_OK;
}

static sn_shot make_view(const sinew_drawing *drawing) {
    const sinew_camera *camera = &drawing->camera;
    sn_shot view = {drawing, drawing->width, drawing->height,
                    .unit = sn_max(sn_distance(camera->eye, camera->target), 1e-18f)};
    view.back = sn_unit_or(sn_sub(camera->eye, camera->target), sn_vec3(0, 0, 1));
    view.right = sn_unit_or(sn_cross(camera->up, view.back), sn_perpendicular(view.back));
    view.up = sn_cross(view.back, view.right);
    view.focal_length = 0.5f * (float)view.height / tanf(sn_clamp(camera->field_of_view, 0.01f, 3) / 2);
    view.light = sn_unit(sn_add_scaled(sn_add_scaled(view.back, view.right, -0.65f), camera->up, 0.9f));
    return view;
}

static sinew_status draw(sn_arena *scratch, sinew_canvas *canvas, const sinew_drawing *drawing) {
    sn_shot view = make_view(drawing);
    view.pixels = SN_NEW_UNCLEARED(scratch, sinew_vec3, (size_t)view.width * (size_t)view.height);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(sn_draw_backdrop(scratch, &view));
    SN_TRY(sn_draw_mesh(scratch, &view));
    if (drawing->skeleton)
        SN_TRY(sn_draw_skeleton(scratch, &view));
    if (drawing->label)
        sn_draw_label(&view, drawing->label);
    const sinew_vec3 *pixel = view.pixels;
    for (int y = 0; y < view.height; y++) {
        uint8_t *out = canvas->pixels + 4 * ((size_t)(drawing->y + y) * (size_t)canvas->width + (size_t)drawing->x);
        for (int x = 0; x < view.width; x++, pixel++, out += 4)
            for (int channel = 0; channel < 3; channel++)
                out[channel] = canvas->encoded[(int)(sn_clamp(sn_component(*pixel, channel), 0, 1) * ENCODING_STEPS)];
    }
    return SINEW_OK;
}

sinew_status sinew_canvas_draw(sinew_context *context, sinew_canvas *canvas, const sinew_drawing *drawing) {
    sinew_drawing chosen = sinew_drawing_defaults();
    sn_overlay_options(&chosen, drawing);
    chosen.camera.up = sn_unit_or(chosen.camera.up, sn_vec3(0, 1, 0));
    if (chosen.width == 0) {
        chosen.x = chosen.y = 0;
        chosen.width = canvas->width;
        chosen.height = canvas->height;
    }
    SN_TRY(check_scene(context, canvas, &chosen));
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = draw(&scratch, canvas, &chosen);
    sn_arena_free(&scratch);
    return status;
}
