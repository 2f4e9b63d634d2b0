/* Contact with planes, spheres and capsules. Round tools also meet faces, so a thin one cannot slip between
   particles. A sphere is a capsule whose ends are one. */
#include "soft/world.h"

void sinew_soft_tool_defaults_into(sinew_soft_tool *made, size_t size) {
    sinew_soft_tool defaults = {.size = sizeof defaults, .normal = {0, 1, 0}, .friction = 0.6f};
    sn_hand_out(made, size, &defaults);
}

sinew_status sinew_soft_world_set_tool(sinew_context *context, sinew_soft_world *world, int slot,
                                       const sinew_soft_tool *tool) {
    if (slot < 0 || slot >= SINEW_SOFT_MAX_TOOLS)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "There is no tool slot %d. Use at most %d tools.", slot,
                       SINEW_SOFT_MAX_TOOLS);
    sn_tool *kept = &world->tools[slot];
    if (!tool) {
        *kept = (sn_tool){0};
        return SINEW_OK;
    }
    sinew_soft_tool chosen = sinew_soft_tool_defaults();
    sn_overlay_options(&chosen, tool);
    chosen.normal = sn_unit(chosen.normal);
    if (chosen.shape != SINEW_TOOL_CAPSULE)
        chosen.end = chosen.point;
    bool shaped = chosen.shape == SINEW_TOOL_PLANE ? sn_length(chosen.normal) > 0.5f : chosen.radius > 0;
    if (!shaped || (unsigned)chosen.shape > SINEW_TOOL_CAPSULE || !sn_finite(chosen.point) || !sn_finite(chosen.end) ||
        !isfinite(chosen.radius) || !(chosen.friction >= 0 && chosen.friction < INFINITY))
        return sn_fail(context, SINEW_ERROR_ARGUMENT,
                       "A tool needs a finite place, friction of 0 or more, and a normal or a radius above 0.");
    if (!kept->used || kept->to.shape != chosen.shape)
        *kept = (sn_tool){.from = chosen, .used = true};
    kept->to = chosen;
    return SINEW_OK;
}

sinew_vec3 sinew_soft_world_tool_force(const sinew_soft_world *world, int slot) {
    assert(slot >= 0 && slot < SINEW_SOFT_MAX_TOOLS);
    return world->tools[slot].force;
}

static uint64_t tools_near(const sinew_soft_world *world, uint64_t round, sn_surface_face face, float seconds) {
    sinew_vec3 at[3];
    sn_patch patch = sn_face_patch(world, face, at);
    sinew_vec3 centre = sn_triangle_centre(at);
    float reach = 0;
    for (int i = 0; i < 3; i++)
        reach = sn_max(reach, 2 * sn_distance(centre, at[i]) +
                                  seconds * sn_length(sn_xyz(patch.body->velocities[patch.particles[i]])));
    reach += sn_length(world->options.gravity) * seconds * seconds;
    uint64_t near = 0;
    for (; round; round &= round - 1) {
        const sn_tool *tool = &world->tools[__builtin_ctzll(round)];
        float travel = sn_max(sn_distance(tool->from.point, tool->to.point), sn_distance(tool->from.end, tool->to.end));
        float radius = sn_max(tool->from.radius, tool->to.radius);
        if (sn_segment_distance(centre, tool->from.point, tool->from.end) < reach + travel + radius)
            near |= round & (~round + 1);
    }
    return near;
}

void sn_begin_tools(sinew_soft_world *world, float seconds) {
    uint64_t round = 0;
    for (int i = 0; i < SINEW_SOFT_MAX_TOOLS; i++) {
        world->tools[i].force = sn_vec3(0, 0, 0);
        round |= (uint64_t)(world->tools[i].used && world->tools[i].to.shape != SINEW_TOOL_PLANE) << i;
    }
    world->tool_face_count = 0;
    for (uint32_t body = 0; round && body < world->body_count; body++) {
        for (uint32_t i = 0; i < world->bodies[body]->surface_count; i++) {
            sn_tool_face near = {{body, i}, tools_near(world, round, (sn_surface_face){body, i}, seconds)};
            if (near.tools)
                world->tool_faces[world->tool_face_count++] = near;
        }
    }
}

/* A tool in one substep. */
typedef struct moving_tool {
    sinew_soft_tool now;
    sinew_vec3 point_travel, end_travel;
    sinew_vec3 *force;
    float substep;
} moving_tool;

static void press(const moving_tool *tool, const sn_patch *patch, sinew_vec3 normal, float depth, float along) {
    float weight = sn_patch_weight(patch);
    if (!(weight > 0))
        return;
    sinew_vec3 travel =
        sn_sub(sn_patch_travel(patch, tool->substep), sn_lerp(tool->point_travel, tool->end_travel, along));
    float friction = sqrtf(tool->now.friction * sn_friction_at(patch->body, patch->particles[0]));
    sinew_vec3 impulse = sn_scale(sn_contact_move(normal, depth, travel, friction), 1 / weight);
    sn_push_patch(patch, impulse);
    *tool->force = sn_sub(*tool->force, impulse);
}

static void press_plane(const moving_tool *tool, sinew_soft_body *body) {
    for (size_t i = 0; i < body->surface_particle_count; i++) {
        uint32_t particle = body->surface_particles[i];
        float depth = sn_dot(sn_sub(tool->now.point, sn_xyz(body->points[particle])), tool->now.normal);
        if (depth > 0)
            press(tool, &(sn_patch){body, {particle, particle, particle}, {1, 0, 0}}, tool->now.normal, depth, 0);
    }
}

/* Where along the axis the capsule is nearest to the triangle: at an end, or where it passes an edge. */
static float nearest_along(const sinew_soft_tool *tool, const sinew_vec3 at[3]) {
    sinew_vec3 axis = sn_sub(tool->end, tool->point);
    if (sn_dot(axis, axis) == 0)
        return 0;
    float candidates[5] = {0, 1}, best = 0, least = INFINITY;
    for (int i = 0; i < 3; i++) {
        sinew_vec3 edge = sn_sub(at[(i + 1) % 3], at[i]), way = sn_unit(axis);
        float on_edge =
            sn_along_segment(sn_reject(sn_sub(tool->point, at[i]), way), sn_vec3(0, 0, 0), sn_reject(edge, way));
        candidates[2 + i] = sn_along_segment(sn_add_scaled(at[i], edge, on_edge), tool->point, tool->end);
    }
    for (size_t i = 0; i < SN_COUNT(candidates); i++) {
        sinew_vec3 centre = sn_add_scaled(tool->point, axis, candidates[i]);
        float squared = sn_distance_squared(centre, sn_triangle_point(at, sn_triangle_nearest(at, centre)));
        if (squared < least) {
            least = squared;
            best = candidates[i];
        }
    }
    return best;
}

static void press_face(const sinew_soft_world *world, const moving_tool *tool, sn_surface_face face) {
    sinew_vec3 at[3];
    sn_patch patch = sn_face_patch(world, face, at);
    float size = sqrtf(sn_max(sn_distance_squared(at[0], at[1]), sn_distance_squared(at[0], at[2])));
    if (sn_segment_distance(at[0], tool->now.point, tool->now.end) > tool->now.radius + size)
        return;
    float along = nearest_along(&tool->now, at);
    sinew_vec3 centre = sn_lerp(tool->now.point, tool->now.end, along), shares = sn_triangle_nearest(at, centre);
    sinew_vec3 away = sn_sub(sn_triangle_point(at, shares), centre);
    float depth = tool->now.radius - sn_length(away);
    sn_set_shares(&patch, shares);
    if (depth > 0)
        press(tool, &patch, sn_unit_or(away, sn_scale(sn_unit(sn_triangle_area(at)), -1)), depth, along);
}

void sn_solve_tools(sinew_soft_world *world, float from, float to, float substep) {
    for (int slot = 0; slot < SINEW_SOFT_MAX_TOOLS; slot++) {
        sn_tool *tool = &world->tools[slot];
        if (!tool->used)
            continue;
        moving_tool moving = {tool->to, sn_scale(sn_sub(tool->to.point, tool->from.point), to - from),
                              sn_scale(sn_sub(tool->to.end, tool->from.end), to - from), &tool->force, substep};
        moving.now.point = sn_lerp(sn_sub(tool->from.point, world->origin), sn_sub(tool->to.point, world->origin), to);
        moving.now.end = sn_lerp(sn_sub(tool->from.end, world->origin), sn_sub(tool->to.end, world->origin), to);
        moving.now.normal = sn_unit_or(sn_lerp(tool->from.normal, tool->to.normal, to), tool->to.normal);
        moving.now.radius = sn_mix(tool->from.radius, tool->to.radius, to);
        for (size_t i = 0; tool->to.shape == SINEW_TOOL_PLANE && i < world->body_count; i++)
            press_plane(&moving, world->bodies[i]);
        for (size_t i = 0; tool->to.shape != SINEW_TOOL_PLANE && i < world->tool_face_count; i++)
            if (world->tool_faces[i].tools >> slot & 1)
                press_face(world, &moving, world->tool_faces[i].face);
    }
}

void sn_end_tools(sinew_soft_world *world, float seconds, float substep) {
    for (int i = 0; i < SINEW_SOFT_MAX_TOOLS; i++) {
        world->tools[i].from = world->tools[i].to;
        world->tools[i].force = sn_scale(world->tools[i].force, 1 / (substep * seconds));
    }
}
