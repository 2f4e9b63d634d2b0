/* How much a fit looks like a person, and which of its markers deserve a second look. Lengths are shares of the height.
 */
#include "rig/guess/person/person.h"
#include "rig/guess/pieces.h"

static const float UNEQUAL_LIMBS = 0.03f; /* twin bones may differ by this much */

/* How far the trunk reaches from front to back, and from side to side. */
static sinew_vec2 trunk_size(const sn_person *body) {
    sinew_vec2 sum = {0};
    float total = 1e-6f, scale = body->trunk.height;
    const sn_slice *last = sn_slice_at(&body->trunk, body->shoulder_y);
    for (const sn_slice *slice = sn_slice_at(&body->trunk, body->leg_joints[0].hip.y); slice <= last; slice++) {
        sum.x += 2 * sn_min(slice->half_width, 2 * slice->radius) * slice->radius;
        sum.y += (slice->front - slice->back) * slice->radius;
        total += slice->radius;
    }
    return (sinew_vec2){sum.x / total / scale, sum.y / total / scale};
}

/* The share of the leg's height over which there is air between the legs, or a crease. */
static float legs_apart(const sn_person *body) {
    enum { LEVELS = 8 };
    const sn_trunk *trunk = &body->trunk;
    float apart = 0;
    for (int i = 0; i < LEVELS; i++) {
        int row =
            sn_voxels_index(&trunk->view->solid, 1, body->leg_joints[0].hip.y * 0.75f * ((float)i + 0.5f) / LEVELS);
        sinew_vec3 left = body->legs[0].middles[row], right = body->legs[1].middles[row];
        float depth = sn_min(sn_voxels_depth(&trunk->view->solid, left), sn_voxels_depth(&trunk->view->solid, right));
        apart += depth > 0.4f && sn_voxels_depth(&trunk->view->solid, sn_lerp(left, right, 0.5f)) < 0.8f * depth;
    }
    return apart / LEVELS;
}

/* Whether one face runs from the legs to the chest. With no vertices at the waist, the hips' height alone decides
   whether the belly follows the thighs. */
static bool lacks_waist(const sn_person *body) {
    const sn_view *view = body->trunk.view;
    const sinew_surface *surface = view->figure->surface;
    float hip_y = body->leg_joints[0].hip.y, waist_y = (hip_y + body->shoulder_y) / 2, low = INFINITY, high = -INFINITY;
    sinew_vec3 waist = {0.3f, waist_y, sn_slice_at(&body->trunk, waist_y)->z};
    sn_bvh_hit hit;
    if (!sn_bvh_ray(surface->bvh, sn_view_to_unit(view, waist), view->axes[2], 1, sn_figure_has_triangle,
                    (void *)view->figure, &hit))
        return false;
    const uint32_t *corners = surface->indices + 3 * (size_t)hit.triangle;
    for (int i = 0; i < 3; i++) {
        float y = sn_view_from_unit(view, surface->positions[corners[i]]).y;
        low = sn_min(low, y);
        high = sn_max(high, y);
    }
    const sn_piece *piece = &view->figure->pieces[surface->piece_of[corners[0]]];
    float bottom = sn_min(sn_view_from_unit(view, piece->low).y, sn_view_from_unit(view, piece->high).y);
    return low < hip_y && high > sn_mix(hip_y, body->shoulder_y, 0.7f) && bottom < body->leg_joints[0].knee.y;
}

/* A hand on the ground is a paw, the more surely if it stands ahead of the body, as a sitting cat's does. */
static float paw_cost(const sn_trunk *trunk, sinew_vec3 tip) {
    bool ahead = fabsf(tip.z - sn_slice_at(trunk, tip.y + 0.1f * trunk->height)->z) > 0.15f * trunk->height;
    return (ahead ? 2.0f : 1.0f) * sn_misfit(tip.y / trunk->height, 0.08f, INFINITY, 0.05f);
}

static float judge_arm(const sn_person *body, int side, sn_fit *fit) {
    const sn_arm *arm = &body->arms[side];
    sinew_marker *wrist = &fit->markers[SN_WRIST + side], *elbow = &fit->markers[SN_ELBOW + side];
    float height = body->trunk.height, length = sn_arm_length(arm) + 1e-3f;
    float cost = sn_misfit(length / height, 0.2f, 0.65f, 0.06f) + sn_misfit(arm->gain, 0.025f, INFINITY, 0.016f);
    cost += sn_misfit(arm->left_over, 0, 0.17f, 0.1f) + sn_misfit(arm->flatness, 0, 1.8f, 0.6f);
    cost += paw_cost(&body->trunk, arm->tip);
    float stoutness = sn_arm_radius(body->trunk.view, arm->shoulder, arm->elbow) / length;
    float upper_to_lower =
        sn_distance(arm->shoulder, elbow->position) / sn_max(sn_distance(elbow->position, wrist->position), 0.1f);
    bool fused = sn_arm_is_fused(&body->trunk, elbow->position, wrist->position);
    bool lost = cost > 0.3f || arm->lead < 1 || arm->cost > 7;
    wrist->doubtful = lost || sn_distance(wrist->position, arm->tip) > 0.42f * length;
    elbow->doubtful = lost || fused || stoutness > 0.2f || sn_misfit(upper_to_lower, 0.7f, 1.5f, 1) > 0;
    fit->fused_arms |= fused;
    return cost;
}

static float judge_leg(const sn_person *body, int side) {
    const sn_leg_joints *leg = &body->leg_joints[side];
    float height = body->trunk.height, shoulder_z = body->arms[side].shoulder.z;
    return sn_misfit(fabsf(leg->ankle.z - shoulder_z) / height, 0, 0.12f, 0.08f) +
           sn_misfit(fabsf(leg->hip.z - shoulder_z) / height, 0, 0.08f, 0.08f) +
           sn_misfit(leg->toe.y / height, 0, 0.06f, 0.05f) +
           sn_misfit(fabsf(leg->ankle.x) / height, 0.03f, 0.25f, 0.02f);
}

/* Whether two lengths that should be twins are not. */
static bool unequal(sinew_vec3 a, sinew_vec3 b, sinew_vec3 c, sinew_vec3 d, float height) {
    return fabsf(sn_distance(a, b) - sn_distance(c, d)) > UNEQUAL_LIMBS * height;
}

static void compare_sides(const sn_person *body, sinew_marker *markers) {
    const sn_leg_joints *legs = body->leg_joints;
    const sinew_marker *wrists = markers + SN_WRIST, *elbows = markers + SN_ELBOW;
    float height = body->trunk.height;
    bool shins = unequal(legs[0].knee, legs[0].ankle, legs[1].knee, legs[1].ankle, height);
    bool forearms = unequal(elbows[0].position, wrists[0].position, elbows[1].position, wrists[1].position, height);
    for (int side = 0; side < 2; side++) {
        markers[SN_KNEE + side].doubtful |= shins;
        markers[SN_ELBOW + side].doubtful |= forearms;
    }
}

void sn_judge_person(const sn_person *body, sn_fit *fit) {
    sinew_vec2 trunk = trunk_size(body);
    float shoulders = body->shoulder_y / body->trunk.height;
    float one_leg = sn_misfit(legs_apart(body), 0.6f, 1, 0.38f); /* a robe, or a fish */
    fit->cost = one_leg + sn_misfit(body->neck_cost, -INFINITY, -1, 1) + sn_misfit(shoulders, 0.24f, 0.87f, 0.06f) +
                sn_misfit(trunk.y, 0, 0.45f, 0.1f) + sn_misfit(trunk.y / sn_max(trunk.x, 1e-3f), 0, 1.1f, 0.35f);
    fit->markers[SN_CHIN].doubtful = body->neck_cost > -1 || shoulders < 0.33f;
    fit->markers[SN_GROIN].doubtful = fabsf(body->groin_surprise) > 4 || one_leg > 1 || lacks_waist(body);
    for (int side = 0; side < 2; side++) {
        float leg = judge_leg(body, side);
        fit->cost += (judge_arm(body, side, fit) + leg) / 2;
        fit->markers[SN_KNEE + side].doubtful = leg + one_leg > 1;
    }
    compare_sides(body, fit->markers);
}
