/* Places the shoulder, elbow and wrist along an arm that has been found. */
#include "rig/guess/person/person.h"

/* Along the arm from the shoulder to the fingertips, and from the shoulder to the wrist. */
static const float WRIST_ALONG = 0.74f, WRIST_SIGMA = 0.07f, ELBOW_ALONG = 0.51f;

float sn_arm_radius(const sn_view *view, sinew_vec3 shoulder, sinew_vec3 elbow) {
    float sum = 0;
    for (int i = 0; i < 4; i++)
        sum += sn_voxels_depth(&view->solid, sn_lerp(shoulder, elbow, 0.55f + 0.15f * (float)i));
    return sn_clamp(sum / 4, 1, 0.1f * view->high.y + 1);
}

/* Follows the middle of the upper arm from the elbow for as long as it stands clear of the trunk. */
static sinew_vec3 upper_arm_direction(const sn_view *view, sinew_vec3 elbow, sinew_vec3 toward, float radius) {
    sinew_vec3 direction = sn_unit_or(sn_sub(toward, elbow), sn_vec3(0, 1, 0));
    float length = sn_distance(toward, elbow);
    for (int round = 0; round < 2; round++) {
        sinew_vec3 sum = sn_scale(direction, 0.3f * length);
        for (int i = 0; i < 3; i++) {
            sinew_vec3 point = sn_add_scaled(elbow, direction, length * (0.35f + 0.17f * (float)i));
            point = sn_view_centre(view, point, direction, 1.5f * radius + 1);
            float depth = sn_voxels_depth(&view->solid, point);
            if (depth > 0)
                sum = sn_add_scaled(sum, sn_sub(point, elbow),
                                    1 - sn_smoothstep(1.3f, 1.3f + 0.7f, depth / (radius + 0.5f)));
        }
        direction = sn_unit_or(sum, direction);
    }
    return direction;
}

sinew_vec3 sn_place_shoulder(const sn_trunk *trunk, int side, sinew_vec3 wrist, sinew_vec3 elbow, float chin_y,
                             const sinew_vec3 *hint) {
    const sn_view *view = trunk->view;
    float sign = sn_side_sign(side), forearm = sn_max(sn_distance(wrist, elbow), 1);
    sinew_vec3 toward = hint ? *hint : sn_vec3(0, chin_y - 0.06f * trunk->height, 0);
    float radius = sn_arm_radius(view, hint ? *hint : sn_lerp(wrist, elbow, 1.5f), elbow);
    if (!hint) {
        toward.x = sign * sn_chest_half_width(trunk, toward.y, radius);
        toward.z = sn_slice_at(trunk, toward.y)->z;
        /* An arm is seldom bent much, so the forearm points at the shoulder unless the neck says otherwise. */
        sinew_vec3 straight = sn_lerp(wrist, elbow, 2);
        toward =
            sn_lerp(straight, toward, sn_smoothstep(0.04f, 3 * 0.04f, sn_distance(straight, toward) / trunk->height));
    }
    sinew_vec3 direction = upper_arm_direction(view, elbow, toward, radius);
    float length = sn_distance(toward, elbow);
    float width = sn_chest_half_width(trunk, elbow.y + direction.y * length, radius);
    width *= 1 * sn_smoothstep(0.25f, 0.25f + 0.45f,
                               -direction.x * sign); /* a hanging arm runs along the side, not into it */
    /* The arm ends at the trunk's side, under the top of the shoulder, or under the chin, whichever comes first. */
    float reach = 1.7f * length;
    if (direction.x * sign < -0.05f)
        reach = sn_min(reach, (elbow.x * sign - width) / (-direction.x * sign));
    if (direction.y > 0.4f)
        reach = sn_min(reach, (chin_y - 0.9f * radius - elbow.y) / direction.y);
    float run = sn_voxels_run(&view->solid, sn_add_scaled(elbow, direction, 0.6f * length), direction);
    if (run > 0)
        reach = sn_min(reach, 0.6f * length + run - 1.1f * radius);
    reach = hint ? sn_max(reach, 0.3f * length)
                 : sn_mix(sn_clamp(reach, 0.5f * forearm, 2 * forearm), 1.04f * forearm, 0.2f);
    return sn_add_scaled(elbow, direction, reach);
}

static sinew_vec3 along_arm(const sn_arm *arm, float share) {
    float upper = sn_distance(arm->shoulder, arm->elbow), lower = sn_distance(arm->elbow, arm->tip);
    float length = share * (upper + lower);
    return length < upper ? sn_lerp(arm->shoulder, arm->elbow, length / upper)
                          : sn_lerp(arm->elbow, arm->tip, (length - upper) / sn_max(lower, 1e-3f));
}

/* The widest chord of a cross-section, measured on the triangles: cells are too coarse for a wrist. */
static float width_at(const sn_view *view, sinew_vec3 point, sinew_vec3 along, float most) {
    enum { CHORDS = 4 };
    sinew_vec3 u = sn_perpendicular(along), v = sn_cross(along, u);
    float widest = 0, sum = 0;
    for (int i = 0; i < CHORDS; i++) {
        float angle = SN_PI * (float)i / CHORDS, chord = 0;
        for (int sign = -1; sign <= 1; sign += 2) {
            sinew_vec3 out = sn_scale(sn_add_scaled(sn_scale(u, cosf(angle)), v, sinf(angle)), (float)sign);
            float run = sn_min(sn_voxels_run(&view->solid, point, out), most);
            float back = sn_view_ray(view, sn_add_scaled(point, out, run + 1), sn_scale(out, -1));
            chord += back < 2 ? run + 1 - back : run;
        }
        widest = sn_max(widest, chord);
        sum += chord / CHORDS;
    }
    return sn_max((widest + sum) / 2, 0.5f);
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

sinew_vec3 sn_place_wrist(const sn_view *view, sn_arm *arm) {
    enum { STATIONS = 24, WINDOW = 6 };
    const float first = 0.48f, spacing = 0.02f;
    extend_to_fingertips(view, arm);
    sinew_vec3 along = sn_unit_or(sn_sub(arm->tip, arm->elbow), sn_vec3(0, -1, 0)), middles[STATIONS];
    float radius = sn_arm_radius(view, arm->tip, arm->elbow), widths[STATIONS], least = INFINITY;
    for (int i = 0; i < STATIONS; i++) {
        middles[i] = sn_view_centre(view, along_arm(arm, first + spacing * (float)i), along, 1.5f * radius + 1);
        widths[i] = logf(width_at(view, middles[i], along, 3 * radius + 1));
    }
    /* The thicker an arm is for its length, the more of it is hand. */
    float length = sn_distance(arm->shoulder, arm->elbow) + sn_distance(arm->elbow, arm->tip);
    float expected =
        WRIST_ALONG -
        0.6f * sn_clamp(sn_arm_radius(view, arm->elbow, middles[STATIONS / 2 + 2]) / (length + 1) - 0.07f, 0, 0.2f);
    int best = 0;
    for (int i = 0; i < STATIONS; i++) {
        float hand = 0, forearm = 0;
        for (int k = 1; k <= WINDOW; k++) {
            hand = sn_max(hand, widths[sn_min_int(i + k, STATIONS - 1)] - widths[i]);
            forearm = sn_max(forearm, widths[sn_max_int(i - k, 0)] - widths[i]);
        }
        float cost = 1.5f * logf(1 + sn_square((first + spacing * (float)i - expected) / WRIST_SIGMA) / 3) -
                     4 * sn_min(hand, 0.7f) - 2 * sn_min(forearm, sn_min(2 * hand, 0.3f));
        best = cost < least ? i : best;
        least = sn_min(cost, least);
    }
    /* A clear bend is the elbow; a straight arm has it halfway. */
    float bend = sn_angle(sn_sub(arm->elbow, arm->shoulder), along);
    sinew_vec3 elbow = sn_lerp(along_arm(arm, ELBOW_ALONG * (first + spacing * (float)best)), arm->elbow,
                               sn_smoothstep(0.5f, 1.2f, bend));
    arm->elbow = sn_view_centre(view, elbow, sn_sub(middles[best], arm->shoulder), 1.5f * radius + 1);
    return middles[best];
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
