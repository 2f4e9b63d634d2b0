/* Keeps particles out of the faces near them. Surfaces have no thickness, so the two sides of a fresh cut touch
   without pushing each other apart. */
#include "soft/world.h"

/* A particle behind its nearest face is inside only if it is about squarely behind it, not off past an edge. */
static const float LEAST_SQUARENESS = 0.7f;
/* The most that one substep undoes of an overlap, as a share of the reach, so that a deep one does not explode. */
static const float DEEPEST_PUSH = 0.1f;

float sn_patch_weight(const sn_patch *patch) {
    float weight = 0;
    for (int i = 0; i < 3; i++)
        weight += sn_square(patch->shares[i]) * patch->body->points[patch->particles[i]].w;
    return weight;
}

sinew_vec3 sn_patch_travel(const sn_patch *patch, float substep) {
    sinew_vec3 travel = {0};
    for (int i = 0; i < 3; i++)
        travel = sn_add_scaled(travel, sn_travel(patch->body, patch->particles[i], substep), patch->shares[i]);
    return travel;
}

/* A point beside a pinned corner has next to no inverse mass, and would fling the other corners away. So no corner
   moves more than twice as far as the point would. */
void sn_push_patch(const sn_patch *patch, sinew_vec3 impulse) {
    float most = 2 * sn_patch_weight(patch);
    for (int i = 0; i < 3; i++) {
        sinew_vec4 *point = &patch->body->points[patch->particles[i]];
        sn_nudge(point, impulse, sn_min(patch->shares[i] * point->w, most));
    }
}

sinew_vec3 sn_contact_move(sinew_vec3 normal, float depth, sinew_vec3 travel, float friction) {
    sinew_vec3 sliding = sn_reject(travel, normal);
    float slid = sn_length(sliding), grip = friction * depth;
    return sn_add_scaled(sn_scale(normal, depth), sliding, slid > grip ? -grip / slid : -1);
}

static void solve_probe(const sinew_soft_world *world, const sn_probe *probe, float substep) {
    sinew_soft_body *body = world->bodies[probe->body];
    sinew_vec4 *point = &body->points[probe->particle];
    sinew_vec3 position = sn_xyz(*point), normal = {0};
    sn_patch nearest = {0};
    float least = INFINITY, depth = 0;
    for (uint32_t i = 0; i < probe->face_count; i++) {
        sinew_vec3 at[3];
        sn_patch patch = sn_face_patch(world, probe->faces[i], at);
        sinew_vec3 area = sn_triangle_area(at);
        if (sn_dot(sn_sub(at[0], position), area) <= 0 && i == 0 && probe->face_count == 1)
            return;
        sinew_vec3 shares = sn_triangle_nearest(at, position), out = sn_sub(sn_triangle_point(at, shares), position);
        if (sn_dot(out, out) >= least)
            continue;
        least = sn_dot(out, out);
        normal = sn_unit(area);
        depth = sn_dot(out, normal);
        nearest = patch;
        sn_set_shares(&nearest, shares);
    }
    if (!(depth > 0) || sn_square(depth) < sn_square(LEAST_SQUARENESS) * least)
        return;
    float weight = point->w + sn_patch_weight(&nearest);
    if (!(weight > 0))
        return;
    sinew_vec3 travel = sn_sub(sn_travel(body, probe->particle, substep), sn_patch_travel(&nearest, substep));
    float friction = sqrtf(sn_friction_at(body, probe->particle) * sn_friction_at(nearest.body, nearest.particles[0]));
    depth = sn_min(depth, sn_max(-sn_dot(travel, normal), 0) + DEEPEST_PUSH * world->reach);
    sinew_vec3 impulse = sn_scale(sn_contact_move(normal, depth, travel, friction), 1 / weight);
    sn_nudge(point, impulse, point->w);
    sn_push_patch(&nearest, sn_scale(impulse, -1));
}

void sn_solve_contacts(const sinew_soft_world *world, float substep) {
    for (size_t i = 0; i < world->touching_count; i++)
        solve_probe(world, &world->probes[world->touching[i]], substep);
}
