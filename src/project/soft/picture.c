/* Draws a scene's bodies and tools, as one mesh for each frame. */
#include <string.h>

#include "base/text.h"
#include "project/soft/scene.h"
#include "sinew/picture.h"
#include "sinew/render.h"

enum { FILM_SIDE = 400, PICTURE_SIDE = 800, FRAMING_POINTS = 500, ROD_RINGS = 14, ROD_SEGMENTS = 20 };
static const float TURN = 0.6f, TILT = 0.3f, BLADE_RADIUS = 0.006f; /* of the body's longest side */
static const sinew_material STEEL = {.colour = {0.3f, 0.36f, 0.45f, 1}};

typedef struct heap {
    sn_arena memory;
    sinew_vec3 *positions, *normals;
    sinew_vec2 *uvs;
    sinew_vec4 *colours;
    uint32_t *indices, *triangle_materials;
    sinew_material *materials;
    size_t vertex_count, triangle_count, material_count;
} heap;

static sinew_status add_mesh(heap *all, const sinew_mesh *mesh, const sinew_appearance *look) {
    size_t vertices = all->vertex_count + mesh->vertex_count, triangles = all->triangle_count + mesh->triangle_count;
    SN_RESERVE(&all->memory, all->positions, vertices);
    SN_RESERVE(&all->memory, all->normals, vertices);
    SN_RESERVE(&all->memory, all->uvs, vertices);
    SN_RESERVE(&all->memory, all->colours, vertices);
    SN_RESERVE(&all->memory, all->indices, 3 * triangles);
    SN_RESERVE(&all->memory, all->triangle_materials, triangles);
    SN_RESERVE(&all->memory, all->materials, all->material_count + look->material_count);
    SN_TRY(sn_arena_status(&all->memory));
    for (size_t i = 0; i < mesh->triangle_count; i++, all->triangle_count++) {
        for (size_t k = 0; k < 3; k++)
            all->indices[3 * all->triangle_count + k] = (uint32_t)all->vertex_count + mesh->indices[3 * i + k];
        all->triangle_materials[all->triangle_count] =
            (uint32_t)all->material_count + (look->triangle_materials ? look->triangle_materials[i] : 0);
    }
    for (size_t i = 0; i < mesh->vertex_count; i++, all->vertex_count++) {
        all->positions[all->vertex_count] = mesh->positions[i];
        all->normals[all->vertex_count] = look->normals[i];
        all->uvs[all->vertex_count] = look->uvs ? look->uvs[i] : (sinew_vec2){0};
        all->colours[all->vertex_count] = look->colours ? look->colours[i] : (sinew_vec4){1, 1, 1, 1};
    }
    for (size_t i = 0; i < look->material_count; i++)
        all->materials[all->material_count++] = look->materials[i];
    return SINEW_OK;
}

/* A capsule: two half spheres, and the band between their rims. */
static sinew_status add_rod(heap *all, sn_path_key axis, float radius) {
    sinew_vec3 positions[ROD_RINGS * ROD_SEGMENTS], normals[ROD_RINGS * ROD_SEGMENTS];
    uint32_t indices[6 * (ROD_RINGS - 1) * ROD_SEGMENTS];
    sinew_quat aim = sn_quat_between(sn_vec3(0, 1, 0), sn_sub(axis.point, axis.end));
    for (uint32_t i = 0; i < SN_COUNT(positions); i++) {
        uint32_t ring = i / ROD_SEGMENTS, next = ring * ROD_SEGMENTS + (i + 1) % ROD_SEGMENTS;
        bool lower = 2 * ring >= ROD_RINGS;
        float down = SN_PI * (float)(ring - lower) / (ROD_RINGS - 2), turn = 2 * SN_PI * (float)i / ROD_SEGMENTS;
        normals[i] = sn_rotate(aim, sn_vec3(sinf(down) * sinf(turn), cosf(down), sinf(down) * cosf(turn)));
        positions[i] = sn_add_scaled(lower ? axis.end : axis.point, normals[i], radius);
        if (ring + 1 < ROD_RINGS)
            memcpy(&indices[6 * i],
                   (uint32_t[]){i, i + ROD_SEGMENTS, next, next, i + ROD_SEGMENTS, next + ROD_SEGMENTS},
                   6 * sizeof *indices);
    }
    return add_mesh(all, &(sinew_mesh){positions, SN_COUNT(positions), indices, SN_COUNT(indices) / 3},
                    &(sinew_appearance){.normals = normals, .materials = &STEEL, .material_count = 1});
}

/* A recorded frame, or for a negative one the scene as it is now. */
static sinew_status add_bodies(heap *all, const sinew_soft_scene *scene, int frame) {
    all->vertex_count = all->triangle_count = all->material_count = 0;
    for (size_t i = 0; i < scene->script.body_count; i++) {
        const sn_actor *actor = &scene->actors[i];
        sinew_soft_buffers now;
        if (frame < 0)
            SN_TRY(sinew_soft_body_detail(all->memory.context, actor->body, &now));
        SN_TRY(add_mesh(all, frame < 0 ? &now.mesh : &actor->moments[frame].mesh,
                        frame < 0 ? &now.appearance : &actor->moments[frame].appearance));
    }
    return SINEW_OK;
}

static sinew_status add_tools(heap *all, const sinew_soft_scene *scene, float time) {
    const sn_script *script = &scene->script;
    for (size_t i = 0; i < script->tool_count; i++)
        if (script->tools[i].tool.shape != SINEW_TOOL_PLANE)
            SN_TRY(add_rod(all, sn_follow_path(script->tools[i].path, time), script->tools[i].tool.radius));
    for (size_t i = 0; i < script->cut_count; i++) {
        const sn_script_cut *entry = &script->cuts[i];
        sn_path blade = entry->blade;
        if (blade.count && !entry->cut.in_rest_space && time >= entry->time && time <= blade.keys[blade.count - 1].time)
            SN_TRY(add_rod(all, sn_follow_path(blade, time), BLADE_RADIUS * scene->actors[entry->body].body->extent));
    }
    return SINEW_OK;
}

/* One camera for all the frames, from some of the bodies' vertices in each. */
static sinew_status aim_camera(heap *all, const sinew_soft_scene *scene, int first, int end, sinew_camera *camera) {
    sinew_vec3 *points = SN_NEW_UNCLEARED(&all->memory, sinew_vec3, (size_t)(end - first) * FRAMING_POINTS);
    size_t count = 0;
    for (int frame = first; frame < end; frame++) {
        SN_TRY(add_bodies(all, scene, frame));
        for (size_t i = 0; i < all->vertex_count; i += all->vertex_count / FRAMING_POINTS + 1)
            points[count++] = all->positions[i];
    }
    *camera = sinew_camera_framing(points, count, SN_QUAT_IDENTITY, TURN, TILT, 1);
    if (scene->script.floor != SN_FLOOR_NONE && scene->time > 0)
        camera->ground = scene->script.floor_height;
    return SINEW_OK;
}

static sinew_status draw(heap *all, const sinew_soft_scene *scene, sinew_canvas *canvas, bool film, const char *path) {
    sinew_context *context = all->memory.context;
    int first = film ? 0 : -1, end = film ? (int)scene->moment_count : 0;
    sinew_image *frames = SN_NEW(&all->memory, sinew_image, (size_t)(end - first));
    sinew_drawing view = sinew_drawing_defaults();
    view.ground = scene->script.floor != SN_FLOOR_NONE;
    SN_TRY(aim_camera(all, scene, first, end, &view.camera));
    for (int frame = first; frame < end; frame++) {
        SN_TRY(add_bodies(all, scene, frame));
        SN_TRY(add_tools(all, scene, film ? scene->moment_times[frame] : scene->time));
        view.mesh = (sinew_mesh){all->positions, all->vertex_count, all->indices, all->triangle_count};
        view.appearance = (sinew_appearance){all->normals,   all->uvs,           all->colours, all->triangle_materials,
                                             all->materials, all->material_count};
        SN_TRY(sinew_canvas_draw(context, canvas, &view));
        sinew_image *image = &frames[frame - first];
        *image = sinew_canvas_image(canvas);
        image->pixels = sn_arena_copy(&all->memory, image->pixels, (size_t)image->width * (size_t)image->height, 4);
        SN_TRY(sn_arena_status(&all->memory));
    }
    if (!film)
        return sinew_image_save_png(context, frames, path);
    return sinew_image_save_gif(context, frames, scene->moment_count, end > 1 ? scene->moment_times[1] : 1, path);
}

sinew_status sinew_soft_scene_save_picture(sinew_context *context, sinew_soft_scene *scene, const char *path) {
    bool film = sn_ends_with_folded(path, ".gif");
    if (film ? scene->recording != SINEW_SOFT_RECORD_FILM || !scene->moment_count : !sn_ends_with_folded(path, ".png"))
        return sn_fail(context, SINEW_ERROR_ARGUMENT,
                       "%s: a picture's name ends in .png, or in .gif after a film was recorded.", path);
    int side = film ? FILM_SIDE : PICTURE_SIDE;
    sinew_canvas *canvas;
    SN_TRY(sn_begin_stage(context, "Drawing"));
    SN_TRY(sinew_canvas_create(context, side, side, &canvas));
    heap all = {sn_arena_make(context)};
    sinew_status status = draw(&all, scene, canvas, film, path);
    sinew_canvas_destroy(canvas);
    sn_arena_free(&all.memory);
    return status;
}
