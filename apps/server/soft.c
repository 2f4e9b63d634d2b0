/* The Soft Body tab: the model as a body that the page steps, grabs, pins and cuts. Nothing of it is saved. */
#include <math.h>
#include <stdlib.h>

#include "server/editor.h"

enum { FEWEST_TETS = 20, MOST_TETS = 100000 };
/* A model outside these sizes, in metres, is played faster or slower, so that one in centimetres does not float. */
static const float SMALLEST_LIFELIKE = 0.5f, LARGEST_LIFELIKE = 2;
static const float LONGEST_STEP = 1.0f / 30, GRAVITY = 9.81f;
static const float RESTING_SPEED = 0.004f; /* in the body's lengths a second */

typedef struct soft_view {
    sinew_soft_body *body;
    sinew_soft_world *world;
    sinew_vec3 up;
    float extent, pace, usual_modulus;
    uint32_t shape; /* counts the changes to triangles and UVs */
} soft_view;

static float dot(sinew_vec3 a, sinew_vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static sinew_vec3 scaled(sinew_vec3 a, float by) { return (sinew_vec3){a.x * by, a.y * by, a.z * by}; }
static float apart(sinew_vec3 a, sinew_vec3 b) { return hypotf(hypotf(a.x - b.x, a.y - b.y), a.z - b.z); }

static void close_soft(editor *e) {
    if (!e->soft)
        return;
    sinew_soft_world_destroy(e->soft->world);
    sinew_soft_body_destroy(e->soft->body);
    free(e->soft);
    e->soft = NULL;
}

static void put_pins_and_rest(const soft_view *view, message *m, json_object *frame) {
    size_t particles = sinew_soft_body_particle_count(view->body), pins = 0;
    float fastest = 0;
    for (size_t i = 0; i < particles; i++) {
        sinew_soft_particle particle = sinew_soft_body_particle(view->body, i);
        pins += particle.pinned;
        fastest = particle.mass > 0 ? fmaxf(fastest, dot(particle.velocity, particle.velocity)) : fastest;
    }
    put_flag(frame, "resting", sqrtf(fastest) * view->pace < RESTING_SPEED * view->extent);
    sinew_vec3 *places = message_reserve_array(m, frame, "pins", ARRAY_F32, 3 * pins);
    for (size_t i = 0; places && i < particles; i++)
        if (sinew_soft_body_particle(view->body, i).pinned)
            *places++ = sinew_soft_body_particle(view->body, i).position;
}

/* The request's "shape" says which triangles the page has. */
static sinew_status send_frame(editor *e, message *m, bool with_materials) {
    soft_view *view = e->soft;
    sinew_soft_buffers now;
    sinew_status status = sinew_soft_body_detail(e->context, view->body, &now);
    if (status != SINEW_OK)
        return status;
    size_t vertices = now.mesh.vertex_count, triangles = now.mesh.triangle_count;
    sinew_soft_measures measures = sinew_soft_body_measure(view->body);
    json_object *frame = put_object(m->reply, "soft");
    view->shape += now.repainted.count + now.remade.count > 0;
    put_integer(frame, "shape", view->shape);
    put_integer(frame, "tets", (int64_t)sinew_soft_body_tet_count(view->body));
    put_integer(frame, "pieces", (int64_t)measures.piece_count);
    put_number(frame, "volume", measures.rest_volume > 0 ? measures.volume / measures.rest_volume : 0);
    put_number(frame, "usualModulus", view->usual_modulus);
    put_pins_and_rest(view, m, frame);
    message_add_array(m, frame, "positions", ARRAY_F32, now.mesh.positions, 3 * vertices);
    message_add_array(m, frame, "normals", ARRAY_F32, now.appearance.normals, 3 * vertices);
    if (with_materials)
        editor_add_materials(m, frame, &now.appearance);
    if (!with_materials && message_has(m, "shape") && message_integer(m, "shape", 0, UINT32_MAX) == view->shape)
        return SINEW_OK;
    message_add_array(m, frame, "indices", ARRAY_U32, now.mesh.indices, 3 * triangles);
    message_add_array(m, frame, "triangleMaterials", ARRAY_U32, now.appearance.triangle_materials, triangles);
    message_add_array(m, frame, "uvs", ARRAY_F32, now.appearance.uvs, 2 * vertices);
    message_add_array(m, frame, "colours", ARRAY_F32, now.appearance.colours, 4 * vertices);
    return SINEW_OK;
}

static sinew_status set_stage(sinew_context *context, soft_view *view) {
    sinew_soft_measures measures = sinew_soft_body_measure(view->body);
    sinew_vec3 low = measures.low, high = measures.high;
    view->extent = fmaxf(high.x - low.x, fmaxf(high.y - low.y, high.z - low.z));
    view->pace = sqrtf(view->extent / fminf(fmaxf(view->extent, SMALLEST_LIFELIKE), LARGEST_LIFELIKE));
    view->usual_modulus = sinew_soft_body_material(view->body, 0).young_modulus;
    sinew_soft_tool floor = sinew_soft_tool_defaults();
    floor.normal = view->up;
    floor.point = dot(low, view->up) < dot(high, view->up) ? low : high;
    sinew_status status = sinew_soft_world_create(context, NULL, &view->world);
    if (status == SINEW_OK)
        status = sinew_soft_world_add(context, view->world, view->body);
    return status == SINEW_OK ? sinew_soft_world_set_tool(context, view->world, 0, &floor) : status;
}

static sinew_status start(editor *e, message *m) {
    sinew_soft_options options = sinew_soft_defaults();
    options.tet_count = (size_t)message_integer(m, "tets", FEWEST_TETS, MOST_TETS);
    options.unwrap = (sinew_unwrap)message_choice(m, "uv", "source|atlas|box|auto");
    options.detail = message_flag(m, "detail");
    sinew_vec3 up = message_direction(m, "up");
    if (message_failed(m))
        return SINEW_ERROR_ARGUMENT;
    close_soft(e);
    e->soft = calloc(1, sizeof *e->soft);
    if (!e->soft)
        return message_out_of_memory(m);
    e->soft->up = up;
    sinew_status status =
        sinew_soft_body_from_model(e->context, sinew_project_model(e->project), &options, &e->soft->body);
    if (status == SINEW_OK)
        status = set_stage(e->context, e->soft);
    if (status == SINEW_OK)
        return send_frame(e, m, true);
    close_soft(e);
    return status;
}

/* Call it after reading the request's fields. */
static bool can_go_on(editor *e, message *m) {
    if (!e->soft)
        message_fail(m, "There is no soft body. Press Start Again.");
    return !message_failed(m);
}

static sinew_status set_material(editor *e, message *m) {
    sinew_soft_material material = sinew_soft_material_defaults();
    sinew_soft_world_options world = sinew_soft_world_defaults();
    float firmness = message_number(m, "firmness", 0.01f, 100);
    material.poisson_ratio = message_number(m, "poissonRatio", 0, 0.49f);
    material.damping = message_number(m, "damping", 0, 100);
    material.friction = message_number(m, "friction", 0, 10);
    material.tear_strain = message_number(m, "tearStrain", 0, 10);
    float gravity = message_flag(m, "gravity") ? GRAVITY : 0;
    if (!can_go_on(e, m))
        return SINEW_ERROR_ARGUMENT;
    material.young_modulus = fmaxf(firmness * e->soft->usual_modulus, 1);
    material.damping /= e->soft->pace;
    world.gravity = scaled(e->soft->up, -gravity);
    /* Without gravity, drag keeps the pieces in view. */
    world.drag = (gravity > 0 ? world.drag : 2) / e->soft->pace;
    sinew_status status = sinew_soft_body_set_material(e->context, e->soft->body, -1, &material);
    return status == SINEW_OK ? sinew_soft_world_configure(e->context, e->soft->world, &world) : status;
}

/* A machine that cannot keep up shows slow motion. */
static sinew_status step(editor *e, message *m) {
    float seconds = fminf(message_number(m, "seconds", 0, 1e6f), LONGEST_STEP);
    bool has_hand = message_has(m, "hand");
    sinew_vec3 hand = has_hand ? message_point(m, "hand") : (sinew_vec3){0};
    if (!can_go_on(e, m))
        return SINEW_ERROR_ARGUMENT;
    if (has_hand)
        sinew_soft_body_move_grab(e->soft->body, 0, hand);
    sinew_status status = sinew_soft_world_step(e->context, e->soft->world, fminf(seconds * e->soft->pace, 1));
    return status == SINEW_OK ? send_frame(e, m, false) : status;
}

static sinew_status grab(editor *e, message *m) {
    sinew_vec3 point = message_point(m, "point");
    float size = message_number(m, "size", 0, 1);
    if (!can_go_on(e, m))
        return SINEW_ERROR_ARGUMENT;
    sinew_soft_body_grab(e->soft->body, 0, point, size * e->soft->extent);
    return SINEW_OK;
}

static sinew_status release(editor *e, message *m) {
    (void)m;
    if (e->soft)
        sinew_soft_body_release(e->soft->body, 0);
    return SINEW_OK;
}

/* Pins what is near the point, or frees it if some of that is pinned. Without a point, it frees all. */
static sinew_status pin(editor *e, message *m) {
    bool everywhere = !message_has(m, "point"), frees = everywhere;
    sinew_vec3 point = everywhere ? (sinew_vec3){0} : message_point(m, "point");
    float size = everywhere ? 0 : message_number(m, "size", 0, 1), nearest = INFINITY;
    if (!can_go_on(e, m))
        return SINEW_ERROR_ARGUMENT;
    sinew_soft_body *body = e->soft->body;
    size_t count = sinew_soft_body_particle_count(body);
    for (size_t i = 0; i < count; i++)
        nearest = fminf(nearest, apart(sinew_soft_body_particle(body, i).position, point));
    float radius = everywhere ? INFINITY : fmaxf(size * e->soft->extent, nearest);
    for (size_t i = 0; i < count; i++) {
        sinew_soft_particle particle = sinew_soft_body_particle(body, i);
        frees |= particle.pinned && apart(particle.position, point) <= radius;
    }
    for (size_t i = 0; i < count; i++) {
        sinew_vec3 position = sinew_soft_body_particle(body, i).position;
        if (apart(position, point) > radius)
            continue;
        if (frees)
            sinew_soft_body_unpin(body, i);
        else
            sinew_soft_body_pin(body, i, position);
    }
    return send_frame(e, m, false);
}

/* "edges" holds the places of the blade's edge, six numbers each, starting with where the last request left it. */
static sinew_status cut(editor *e, message *m) {
    enum { MOST_EDGES = 64 };
    sinew_vec3 edges[MOST_EDGES][2];
    size_t count = message_list_length(m, "edges") / 6;
    message_numbers(m, "edges", (float *)edges, 6 * (count < MOST_EDGES ? count : MOST_EDGES));
    sinew_cut move = sinew_cut_defaults();
    move.shape = SINEW_CUT_BLADE;
    move.removes = message_flag(m, "removes");
    sinew_status status = can_go_on(e, m) ? SINEW_OK : SINEW_ERROR_ARGUMENT;
    for (size_t i = 1; i < count && status == SINEW_OK; i++) {
        for (int end = 0; end < 2; end++) {
            move.blade_from[end] = edges[i - 1][end];
            move.blade_to[end] = edges[i][end];
        }
        status = sinew_soft_body_cut(e->context, e->soft->body, &move);
    }
    return status == SINEW_OK ? send_frame(e, m, false) : status;
}

static const editor_command commands[] = {
    {"soft_start", start, COMMAND_NEEDS_MODEL | COMMAND_SLOW},
    {"soft_material", set_material, COMMAND_NEEDS_MODEL},
    {"soft_step", step, COMMAND_NEEDS_MODEL},
    {"soft_grab", grab, COMMAND_NEEDS_MODEL},
    {"soft_release", release, COMMAND_NEEDS_MODEL},
    {"soft_pin", pin, COMMAND_NEEDS_MODEL},
    {"soft_cut", cut, COMMAND_NEEDS_MODEL},
    {0},
};

const editor_part soft_part = {commands, NULL, close_soft};
