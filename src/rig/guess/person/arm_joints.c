/* Places the shoulder, elbow and wrist along an arm that has been found. */
#include "rig/guess/person/person.h"

/* Along the arm from the shoulder to the fingertips. */
static const float FIRST_STATION = 0.15f, LAST_STATION = 0.93f, WRIST_ALONG = 0.74f, WRIST_SIGMA = 0.07f;

/* Along the arm from the shoulder to the wrist. */
static const float ELBOW_ALONG = 0.52f, ELBOW_SIGMA = 0.06f;

/* How much the search's own shoulder counts beside the forearm's line, and that line beside the upper arm's middle. */
static const float HINT_TRUST = 0.3f, LINE_TRUST = 0.3f;

/* How much the usual place under a clear neck counts beside the forearm's line, which any bend spoils. */
static const float SOCKET_TRUST = 0.45f;

/* Shares of the chest's half-width, and of what the arm is thicker than a slim one. */
static const float SOCKET_OUTSIDE = 0.11f, SOCKET_SINKS = 0.6f;

float sn_arm_radius(const sn_view *view, sinew_vec3 shoulder, sinew_vec3 elbow) {
    float sum = 0;
    for (int i = 0; i < 4; i++)
        sum += sn_voxels_depth(&view->solid, sn_lerp(shoulder, elbow, 0.55f + 0.15f * (float)i));
    return sn_clamp(sum / 4, 1, 0.1f * view->high.y + 1);
}

/* The middle of a section of about this radius. Where one side is sunk in the body, the other side alone tells. */
static sinew_vec3 centre_in_arm(const sn_view *view, sinew_vec3 point, sinew_vec3 along, float radius) {
    enum { SPOKES = 8, ROUNDS = 4 };
    sinew_vec3 u = sn_unit_or(sn_reject(sn_vec3(0, 0, 1), along), sn_vec3(0, 1, 0)), v = sn_cross(along, u);
    int cell = sn_voxels_nearest(&view->solid, point, 1.5f * radius + 1);
    if (cell >= 0 && !sn_voxels_solid(&view->solid, point))
        point = sn_add(point, sn_reject(sn_sub(sn_voxels_middle(&view->solid, cell), point), along));
    for (int round = 0; round < ROUNDS; round++) {
        sinew_vec3 step = {0};
        for (int i = 0; i < SPOKES; i++) {
            sinew_vec3 out = sn_spoke(u, v, 2 * SN_PI * (float)i / SPOKES);
            step = sn_add_scaled(step, out, sn_min(sn_voxels_run(&view->solid, point, out), radius));
        }
        point = sn_add_scaled(point, step, 2.0f / SPOKES);
    }
    return point;
}

/* A flat arm is deeper than its radius tells. Nothing touches it from the front or the back, unless it is very deep. */
static sinew_vec3 centre_in_depth(const sn_view *view, sinew_vec3 point, sinew_vec3 along, float radius) {
    sinew_vec3 way = sn_unit_or(sn_reject(sn_vec3(0, 0, 1), along), sn_vec3(0, 1, 0));
    float ahead = sn_voxels_run(&view->solid, point, way),
          behind = sn_voxels_run(&view->solid, point, sn_scale(way, -1));
    float own = 1 - sn_smoothstep(6 * radius, 8 * radius, ahead + behind);
    return sn_add_scaled(point, way, own * (ahead - behind) / 2);
}

/* Follows the middle of the upper arm from the elbow. */
static sinew_vec3 upper_arm_direction(const sn_view *view, sinew_vec3 elbow, sinew_vec3 toward, float radius) {
    sinew_vec3 direction = sn_unit_or(sn_sub(toward, elbow), sn_vec3(0, 1, 0));
    float length = sn_distance(toward, elbow);
    for (int round = 0; round < 2; round++) {
        sinew_vec3 sum = sn_scale(direction, LINE_TRUST * length);
        for (int i = 0; i < 3; i++) {
            sinew_vec3 point = sn_add_scaled(elbow, direction, length * (0.4f + 0.2f * (float)i));
            point = centre_in_depth(view, centre_in_arm(view, point, direction, 1.15f * radius), direction, radius);
            sum = sn_add(sum, sn_sub(point, elbow));
        }
        direction = sn_unit_or(sum, direction);
    }
    return direction;
}

/* From 0 to 1: whether the solid along a line is about as thick as the arm. */
static float arm_along(const sn_view *view, sinew_vec3 from, sinew_vec3 to, float radius) {
    sinew_vec3 along = sn_unit_or(sn_sub(to, from), sn_vec3(0, 1, 0));
    float least = 1;
    for (int i = 0; i < 2; i++) {
        sinew_vec3 point = centre_in_arm(view, sn_lerp(from, to, 0.4f + 0.25f * (float)i), along, 1.3f * radius);
        float depth = sn_voxels_depth(&view->solid, point) / radius;
        least = sn_min(least, sn_smoothstep(0.1f, 0.4f, depth) * (1 - sn_smoothstep(1.3f, 1.9f, depth)));
    }
    return least;
}

/* Three guesses of how far the upper arm runs, each weighed by how sure it is: to the side of the chest, to its usual
   height under the chin, which says little without a neck, and as far as `usual`. */
static float upper_arm_length(const sn_trunk *trunk, float sign, sinew_vec3 elbow, sinew_vec3 direction,
                              sinew_vec3 socket, float neck_clarity, float usual) {
    float inward = -direction.x * sign, aside = (elbow.x - socket.x) * sign, below = socket.y - elbow.y;
    float by_side = sn_smoothstep(0.2f, 0.7f, inward) / sn_square(0.02f * trunk->height);
    float by_height =
        sn_smoothstep(0.1f, 0.6f, direction.y) / sn_square(sn_mix(0.06f, 0.025f, neck_clarity) * trunk->height);
    float by_length = 1 / sn_square(0.2f * usual);
    float sum = by_side * inward * aside + by_height * direction.y * below + by_length * usual;
    return sum / (by_side * inward * inward + by_height * sn_square(direction.y) + by_length);
}

sinew_vec3 sn_place_shoulder(const sn_trunk *trunk, int side, sinew_vec3 wrist, sinew_vec3 elbow, float chin_y,
                             const sinew_vec3 *hint) {
    const sn_view *view = trunk->view;
    float sign = sn_side_sign(side),
          usual = sn_max(hint ? sn_distance(*hint, elbow) : 1.04f * sn_distance(wrist, elbow), 1);
    float radius = sn_arm_radius(view, sn_lerp(wrist, elbow, hint ? 0.5f : 0.6f), elbow);
    float stature = sn_min(trunk->height, fabsf(chin_y) / 0.85f); /* were its head of ordinary size */
    sinew_vec3 socket = {0, chin_y - sn_min(radius, 0.045f * stature) - 0.04f * stature};
    socket.x = sign * sn_chest_half_width(trunk, socket.y, radius);
    socket.z = sn_slice_at(trunk, socket.y - radius)->z;
    /* An arm is seldom bent much, so the forearm points at the shoulder if there is an arm that way. */
    sinew_vec3 straight = sn_add_scaled(elbow, sn_unit(sn_sub(elbow, wrist)), usual);
    float elsewhere = 1 - arm_along(view, elbow, straight, radius);
    sinew_vec3 toward =
        hint ? sn_lerp(straight, *hint, sn_max(elsewhere, HINT_TRUST))
             : sn_lerp(straight, socket,
                       elsewhere * sn_smoothstep(0.04f, 0.12f, sn_distance(straight, socket) / trunk->height));
    float clarity = sn_neck_clarity(trunk, chin_y);
    if (!hint)
        toward = sn_lerp(toward, socket, SOCKET_TRUST * clarity);
    sinew_vec3 direction = upper_arm_direction(view, elbow, toward, radius);
    /* A slim arm turns at the chest's side, and a stout one within it. */
    float chest_width = sn_chest_half_width(trunk, elbow.y + direction.y * usual, radius);
    socket.x = sign * (chest_width + sn_min(SOCKET_OUTSIDE * (chest_width + radius), 0.02f * trunk->height) -
                       SOCKET_SINKS * sn_max(radius - 0.04f * trunk->height, 0));
    float length = upper_arm_length(trunk, sign, elbow, direction, socket, clarity, usual);
    /* It stops a radius short of where it would leave the body for good; a robot's may cross a gap first. */
    float end = length + radius;
    while (end > 0.5f * length && sn_voxels_depth(&view->solid, sn_add_scaled(elbow, direction, end)) < 0.3f)
        end -= 0.5f;
    length = sn_max(end - radius, 0.75f * length);
    sinew_vec3 shoulder = sn_add_scaled(elbow, direction, sn_clamp(length, 0.5f * usual, 1.8f * usual));
    const sn_slice *chest = sn_slice_at(trunk, shoulder.y - radius);
    if (chest->radius > 0)
        shoulder.z += 0.4f * sn_clamp(chest->z - shoulder.z, -0.04f * trunk->height, 0.04f * trunk->height);
    return shoulder;
}

static sinew_vec3 along_arm(const sn_arm *arm, float share) {
    float upper = sn_distance(arm->shoulder, arm->elbow), lower = sn_distance(arm->elbow, arm->tip);
    float length = share * (upper + lower);
    return length < upper ? sn_lerp(arm->shoulder, arm->elbow, length / upper)
                          : sn_lerp(arm->elbow, arm->tip, (length - upper) / sn_max(lower, 1e-3f));
}

/* The arm ends at the farthest cell that lies about the forearm's line. */
static void extend_to_fingertips(const sn_view *view, sn_arm *arm) {
    sinew_vec3 along = sn_unit_or(sn_sub(arm->tip, arm->elbow), sn_vec3(0, -1, 0));
    float lower = sn_distance(arm->tip, arm->elbow), reach = 0.12f * lower + 1;
    sinew_vec3 u = sn_perpendicular(along), v = sn_cross(along, u), tip = arm->tip;
    for (int step = 1; (float)step < 0.5f * lower; step++) {
        sinew_vec3 sum = {0}, centre = sn_add_scaled(arm->tip, along, (float)step);
        int count = 0;
        for (int i = 0; i < 49; i++) {
            int column = i % 7 - 3, row = i / 7 - 3;
            sinew_vec3 point =
                sn_add_scaled(sn_add_scaled(centre, u, reach * (float)column / 3), v, reach * (float)row / 3);
            if (sn_voxels_solid(&view->solid, point)) {
                sum = sn_add(sum, point);
                count++;
            }
        }
        if (count == 0) {
            arm->tip = tip;
            return;
        }
        tip = sn_lerp(centre, sn_scale(sum, 1 / (float)count), 0.5f);
    }
    arm->tip = sn_add_scaled(arm->tip, along, 0.08f * lower); /* it runs on into the body */
}

static float share_at(float station) { return sn_mix(FIRST_STATION, LAST_STATION, station / (SN_STATIONS - 1)); }

/* The wrist is the narrow place before the hand widens. The thicker an arm is for its length, the more of it is hand.
 */
static void weigh_wrists(const sn_profile *limb, float stoutness, float costs[SN_STATIONS]) {
    float expected = WRIST_ALONG - 0.6f * sn_clamp(stoutness - 0.07f, 0, 0.2f);
    for (int i = 0; i < SN_STATIONS; i++) {
        float share = share_at((float)i), hand = limb->wider_after[i];
        costs[i] = sn_surprise((share - expected) / WRIST_SIGMA) +
                   sn_misfit(share, sn_max(expected - 0.1f, 0.52f), 0.8f, 0.04f) - 4.0f * sn_min(hand, 0.7f) -
                   2.0f * sn_min(limb->wider_before[i], sn_min(2 * hand, 0.3f)) - 0.5f * limb->rings[i];
    }
}

static void weigh_elbows(const sn_profile *limb, const sn_arm *arm, float wrist_share, float costs[SN_STATIONS]) {
    /* A clear bend is the elbow; a straight arm has it about halfway. */
    sinew_vec3 upper = sn_sub(arm->elbow, arm->shoulder);
    float bend = sn_smoothstep(0.5f, 1.2f, sn_angle(upper, sn_sub(arm->tip, arm->elbow)));
    float expected = sn_mix(ELBOW_ALONG, sn_length(upper) / (sn_arm_length(arm) + 1e-3f) / wrist_share, bend);
    for (int i = 0; i < SN_STATIONS; i++) {
        float share = share_at((float)i) / wrist_share;
        costs[i] = sn_surprise((share - expected) / ELBOW_SIGMA) + 3 * sn_misfit(share, 0.28f, 0.65f, 0.05f) -
                   3.5f * sqrtf(limb->wider_before[i] * limb->wider_after[i]) - 1.2f * limb->rings[i];
    }
}

static void measure_arm(const sn_view *view, const sn_arm *arm, sn_profile *limb) {
    sinew_vec3 upper = sn_sub(arm->elbow, arm->shoulder), lower = sn_sub(arm->tip, arm->elbow);
    float radius = sn_arm_radius(view, arm->tip, arm->elbow), length = sn_arm_length(arm) + 1e-3f;
    for (int i = 0; i < SN_STATIONS; i++) {
        float share = share_at((float)i);
        sinew_vec3 along = sn_unit_or(share * length < sn_length(upper) ? upper : lower, sn_vec3(0, -1, 0));
        limb->middles[i] = centre_in_arm(view, along_arm(arm, share), along, 1.3f * radius);
    }
    sn_measure_profile(view, radius, limb);
}

void sn_place_wrists(const sn_view *view, sn_arm arms[2], sinew_vec3 wrists[2]) {
    sn_profile limbs[2];
    float costs[2][SN_STATIONS], lengths[2], stations[2];
    for (int side = 0; side < 2; side++) {
        sn_arm *arm = &arms[side];
        extend_to_fingertips(view, arm);
        measure_arm(view, arm, &limbs[side]);
        lengths[side] = sn_arm_length(arm) + 1e-3f;
        weigh_wrists(&limbs[side], sn_arm_radius(view, arm->elbow, along_arm(arm, 0.76f)) / lengths[side], costs[side]);
    }
    sn_choose_twin_stations(costs, lengths, stations);
    for (int side = 0; side < 2; side++) {
        wrists[side] = sn_profile_at(&limbs[side], stations[side]);
        weigh_elbows(&limbs[side], &arms[side], share_at(stations[side]), costs[side]);
    }
    sn_choose_twin_stations(costs, lengths, stations);
    for (int side = 0; side < 2; side++)
        arms[side].elbow = sn_profile_at(&limbs[side], stations[side]);
}

bool sn_arm_is_fused(const sn_trunk *trunk, sinew_vec3 elbow, sinew_vec3 wrist) {
    int fused = 0;
    for (int i = 0; i < 3; i++) {
        sinew_vec3 from = sn_lerp(elbow, wrist, 0.15f * (float)i);
        sinew_vec3 inward = sn_sub(sn_vec3(0, from.y, sn_slice_at(trunk, from.y)->z), from);
        bool hangs = fabsf(wrist.y - elbow.y) > fabsf(wrist.x - elbow.x);
        fused += hangs && sn_view_ray(trunk->view, from, sn_unit_or(inward, sn_vec3(1, 0, 0))) > sn_length(inward);
    }
    return fused >= 2;
}
