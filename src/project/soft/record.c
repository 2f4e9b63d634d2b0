/* Keeps moments of a scene. A film keeps what was drawn. Morphs need one mesh for all moments, so they keep the
   particles, and work out afterwards where those that later cuts made would have been. */
#include "project/soft/scene.h"

static const size_t MOST_RECORDED_BYTES = (size_t)1500 << 20;

static void *keep(sinew_soft_scene *scene, const void *items, size_t count, size_t size) {
    scene->recorded_bytes += items ? count * size : 0;
    return items ? sn_arena_copy(&scene->memory, items, count, size) : NULL;
}

static sinew_status record_drawing(sinew_soft_scene *scene, const sn_actor *actor, sn_moment *moment) {
    sinew_soft_buffers now;
    SN_TRY(sinew_soft_body_detail(scene->memory.context, actor->body, &now));
    size_t vertices = now.mesh.vertex_count, triangles = now.mesh.triangle_count;
    if (moment > actor->moments && now.repainted.count + now.remade.count == 0) {
        *moment = moment[-1];
    } else {
        *moment = (sn_moment){.appearance = now.appearance};
        moment->mesh.indices = keep(scene, now.mesh.indices, 3 * triangles, sizeof(uint32_t));
        moment->appearance.triangle_materials =
            keep(scene, now.appearance.triangle_materials, triangles, sizeof(uint32_t));
        moment->appearance.uvs = keep(scene, now.appearance.uvs, vertices, sizeof(sinew_vec2));
        moment->appearance.colours = keep(scene, now.appearance.colours, vertices, sizeof(sinew_vec4));
    }
    moment->mesh.vertex_count = vertices;
    moment->mesh.triangle_count = triangles;
    moment->mesh.positions = keep(scene, now.mesh.positions, vertices, sizeof(sinew_vec3));
    moment->appearance.normals = keep(scene, now.appearance.normals, vertices, sizeof(sinew_vec3));
    return SINEW_OK;
}

sinew_status sn_record_moment(sinew_soft_scene *scene) {
    for (size_t i = 0; i < scene->script.body_count; i++) {
        sn_actor *actor = &scene->actors[i];
        const sinew_soft_body *body = actor->body;
        SN_RESERVE(&scene->memory, actor->moments, scene->moment_count + 1);
        SN_TRY(sn_arena_status(&scene->memory));
        sn_moment *moment = &actor->moments[scene->moment_count];
        if (scene->recording == SINEW_SOFT_RECORD_FILM)
            SN_TRY(record_drawing(scene, actor, moment));
        else
            *moment = (sn_moment){keep(scene, body->points, body->particle_count, sizeof *body->points),
                                  body->particle_count, body->birth_count};
    }
    SN_TRY(sn_arena_status(&scene->memory));
    if (scene->recorded_bytes > MOST_RECORDED_BYTES)
        return sn_fail(scene->memory.context, SINEW_ERROR_LIMIT,
                       "The recording is too large. Record fewer seconds, or a simpler body.");
    (void)SN_PUSH(&scene->memory, scene->moment_times, scene->moment_count, scene->time);
    return sn_arena_status(&scene->memory);
}

void sn_rewind_body(sinew_soft_body *body, const sn_moment *moment) {
    for (size_t i = 0; i < moment->particle_count; i++)
        body->points[i] = moment->particles[i];
    for (size_t i = moment->birth_count; i < body->birth_count; i++) {
        sn_birth birth = body->births[i];
        sn_set_xyz(&body->points[birth.particle],
                   sn_lerp(sn_xyz(body->points[birth.from]), sn_xyz(body->points[birth.to]), birth.along));
    }
}
