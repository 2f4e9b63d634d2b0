/* What a two-link chain is worth as an arm: how much of the leftover skin its balls explain, and how likely its
   shoulder, proportions and pose are. */
#include "rig/guess/person/arm_search.h"

enum { UPPER_BALLS = 5, LOWER_BALLS = 9, BALLS = UPPER_BALLS + LOWER_BALLS };

/* Weights of the terms of a chain's cost. */
static const float GAIN_WEIGHT = 6, RANKING_GAIN_WEIGHT = 2.5f, OUTSIDE_WEIGHT = 12, SUNK_WEIGHT = 2,
                   BEND_WEIGHT = 0.6f;
static const float NECK_WEIGHT = 1.3f, NECK_BELOW_WEIGHT = 0.8f, BURIED_WEIGHT = 3, HEADROOM_WEIGHT = 1;

/* Shares of the height: how far a shoulder may lie beyond the waist, and under the skin above it. */
static const float WIDEST_SHOULDER = 0.03f, HEADROOM = 0.03f;

static const float THINNEST = 0.6f; /* the depth, in cells, under which a ball counts as outside */
static const float FLATTEST = 1.4f;
static const float HIGHEST_CROTCH = 0.64f; /* of the shoulders' height */
static const float TALLEST_HEAD = 1.4f;    /* of a large head's width; anything taller has a chest in it */

/* About 1 under a rather large head. A narrow place under something slim may be a waist, but not under a great ball. */
static float bulk_above(const sn_trunk *trunk, int row) {
    float radius = 0;
    for (; row < trunk->rows; row++)
        radius = sn_max(radius, trunk->slices[row].radius);
    return sn_min(sn_square(radius / (0.11f * trunk->height)), 2.5f);
}

/* What is large, much taller than it is wide, and widest low down is a head and a chest. Thin ears and plumes count for
 * little. */
static float tall_head_cost(const sn_trunk *trunk, float chin_y) {
    float volume = 0, radius = 1, widest = 1;
    for (int row = sn_voxels_index(&trunk->view->solid, 1, chin_y); row < trunk->rows; row++) {
        volume += sn_square(trunk->slices[row].radius);
        radius = sn_max(radius, trunk->slices[row].radius);
        widest = sn_max(widest, trunk->slices[row].half_width);
    }
    float brow = sn_slice_at(trunk, sn_mix(chin_y, trunk->height, 0.75f))->half_width + 1;
    float largeness = 1 - sn_smoothstep(0.68f, 0.78f, chin_y / trunk->height);
    return largeness * sn_smoothstep(1.2f, 1.6f, widest / brow) *
           sn_misfit(volume / (4.0f / 3 * radius * radius * radius), 0, TALLEST_HEAD, 0.3f);
}

/* Shoulders are well above the crotch. They have a neck above them, and seldom a neck with most of the body's bulk over
   it below them. */
void sn_weigh_shoulder_heights(sn_arm_search *job) {
    const sn_trunk *trunk = job->trunk;
    float neck_below = 0,
          crotch = trunk->view->solid.origin.y + (float)sn_min_int(job->legs[0].parted, job->legs[1].parted);
    for (int row = 0; row < trunk->rows; row++) {
        float y = trunk->view->solid.origin.y + (float)row, bulk = bulk_above(trunk, row);
        if (y > 0.33f * trunk->height)
            neck_below = sn_max(neck_below, (sn_slice_at(trunk, y - 0.03f * trunk->height)->neckness - 0.6f) * bulk);
        float slimness = 1 - sn_smoothstep(0.8f, 1.6f, bulk); /* a great head may sit on a very short trunk */
        job->shoulder_costs[row] = NECK_WEIGHT * sn_find_neck(trunk, y, 0.035f * trunk->height, &job->chins[row]) +
                                   NECK_BELOW_WEIGHT * neck_below + sn_beyond(y / trunk->height, 0.25f, 0.86f, 0.05f) +
                                   slimness * sn_beyond(crotch / sn_max(y, 1), 0, HIGHEST_CROTCH, 0.04f);
        job->shoulder_costs[row] += tall_head_cost(trunk, job->chins[row]);
    }
}

/* A shoulder lies at the side of the chest, under a neck, and at the top of whatever is beside that neck. */
static float shoulder_cost(const sn_arm_search *job, const sn_skin *skin, sinew_vec3 shoulder, float radius) {
    const sn_trunk *trunk = job->trunk;
    const sn_slice *chest = sn_slice_at(trunk, shoulder.y - 0.05f * trunk->height);
    float height = trunk->height,
          row = sn_clamp(shoulder.y - trunk->view->solid.origin.y, 0, (float)trunk->rows - 1.01f);
    float cost = sn_mix(job->shoulder_costs[(int)row], job->shoulder_costs[(int)row + 1], row - floorf(row));
    float widest = sn_max(1.8f * chest->radius, sn_min(chest->side, 2.5f * chest->radius)) + 0.04f * height;
    widest = sn_min(widest, sn_max(sn_slice_at(trunk, shoulder.y - 0.12f * height)->half_width, chest->radius) +
                                WIDEST_SHOULDER * height);
    cost += sn_beyond(shoulder.x, sn_max(0.9f * chest->radius, 0.06f * height), widest, 0.04f * height);
    cost += sn_beyond(shoulder.z - chest->z, -0.4f * chest->radius, 0.4f * chest->radius, 0.05f * height);
    sinew_vec3 above = {shoulder.x, shoulder.y + radius + HEADROOM * height, shoulder.z};
    float covered = sn_min(sn_skin_depth(skin, above), sn_max(job->chins[(int)(row + 0.5f)] - above.y, 0));
    return cost + HEADROOM_WEIGHT * covered / (0.02f * height);
}

/* From 0 to 1: how deep a point lies in the trunk or a leg. */
static float buried(const sn_skin *skin, sinew_vec3 point) {
    int row = sn_voxels_index(&skin->trunk->view->solid, 1, point.y);
    const sn_ball *flank = &skin->flank[row], *leg = &skin->leg[row];
    sinew_vec3 beside = {sn_max(point.x, flank->centre.x), point.y, point.z};
    float in_trunk = 1 - sn_distance(beside, flank->centre) / (flank->radius + 0.1f);
    return sn_max(sn_max(in_trunk, 1 - sn_distance(point, leg->centre) / (leg->radius + 0.1f)), 0);
}

static float proportions_cost(const sn_arm *arm, float thickness, float height) {
    float length = sn_arm_length(arm) + 1e-3f;
    return sn_beyond(sn_distance(arm->shoulder, arm->elbow) / length, 0.38f, 0.44f, 0.08f) +
           sn_beyond(length / sn_max(arm->shoulder.y, 1), 0.5f, 1.5f, 0.12f) +
           sn_beyond(thickness / length, 0, 0.22f, 0.08f) + sn_beyond(arm->tip.y / height, 0.08f, 1, 0.04f);
}

/* Arms mostly go straight out and down. Any other pose, and an ape's length, has a price that `most` limits. */
static float pose_cost(const sn_arm *arm, float most) {
    sinew_vec3 upper = sn_sub(arm->elbow, arm->shoulder), lower = sn_sub(arm->tip, arm->elbow);
    float length = sn_arm_length(arm) + 1e-3f, bend = sn_angle(upper, lower);
    float cost = BEND_WEIGHT * bend * bend + sn_beyond(upper.y / length, -1, 0.05f, 0.07f) +
                 sn_beyond((upper.x + lower.x) / length, -0.05f, 1, 0.08f) +
                 sn_beyond((upper.y + lower.y) / length, -1, 0.1f, 0.12f);
    cost += sn_beyond(sn_min(length / sn_max(arm->shoulder.y, 1), 1.5f), 0, 1.1f, 0.12f);
    float excess = sn_max(cost - 1, 0);
    return cost - excess + excess / (1 + excess / most) + sn_beyond(upper.y / length, -1, 0.2f, 0.07f) +
           sn_beyond(upper.x / length, 0, 1, 0.08f) + sn_beyond(bend, 0, 2.3f, 0.2f);
}

void sn_evaluate_arm(const sn_arm_search *job, const sn_skin *skin, sn_arm *arm) {
    sn_ball balls[BALLS];
    float outside = 0, thickness = 0, hidden = 0, sunk = 0, gaps[SN_MAX_SAMPLES];
    float chin = job->chins[sn_voxels_index(&job->trunk->view->solid, 1, arm->shoulder.y)];
    for (int i = 0; i < BALLS; i++) {
        sinew_vec3 centre = i < UPPER_BALLS
                                ? sn_lerp(arm->shoulder, arm->elbow, (float)i / UPPER_BALLS)
                                : sn_lerp(arm->elbow, arm->tip, (float)(i - UPPER_BALLS) / (LOWER_BALLS - 1));
        float depth = sn_skin_depth(skin, centre);
        outside += sn_max(1 - depth / THINNEST, 0) / BALLS;
        thickness += i < UPPER_BALLS ? 0 : depth / LOWER_BALLS;
        hidden += i < UPPER_BALLS || i % 2 == 0 ? 0 : 2 * buried(skin, centre) / LOWER_BALLS;
        if (centre.y > chin && centre.x < sn_slice_at(job->trunk, centre.y)->half_width) /* in a broad head */
            hidden += 1.0f / LOWER_BALLS;
        balls[i] = (sn_ball){centre, SN_BALL_SLACK * depth};
    }
    /* A ball that has strayed into the trunk must not earn from its size. */
    float thickest = 1.5f * thickness + 1;
    for (int i = 0; i < UPPER_BALLS; i++) {
        sunk += sn_max(balls[i].radius / thickest - 1, 0) / UPPER_BALLS;
        balls[i].radius = sn_min(balls[i].radius, thickest);
    }
    arm->gain = SN_PICK_KERNEL(skin->simd, sn_skin_gain)(skin, balls, BALLS, gaps);
    arm->cost = -GAIN_WEIGHT * logf(arm->gain + 0.002f) + OUTSIDE_WEIGHT * outside + SUNK_WEIGHT * sunk +
                BURIED_WEIGHT * hidden;
    arm->cost += shoulder_cost(job, skin, arm->shoulder, thickness) +
                 proportions_cost(arm, thickness, job->trunk->height) +
                 pose_cost(arm, arm->gesture ? job->pose_limit : INFINITY);
}

/* An arm is a tube, with a flatness of about 1. A wing or a brim reaches far to both sides of its axis, and a touching
   arm only to one. */
static float flatness(const sn_skin *skin, const sn_arm *arm) {
    enum { STATIONS = 4, CHORDS = 4 };
    const sn_voxels *solid = &skin->trunk->view->solid;
    sinew_vec3 flip = {skin->sign, 1, 1};
    sinew_vec3 along = sn_unit_or(sn_mul(sn_sub(arm->tip, arm->elbow), flip), sn_vec3(1, 0, 0));
    sinew_vec3 u = sn_unit_or(sn_reject(sn_vec3(0, 0, 1), along), sn_vec3(0, 1, 0)), v = sn_cross(along, u);
    float sum = 0;
    for (int i = 0; i < STATIONS; i++) {
        sinew_vec3 point = sn_mul(sn_lerp(arm->elbow, arm->tip, 0.17f * (float)i), flip);
        float widest = 0;
        for (int k = 0; k < CHORDS; k++) {
            sinew_vec3 out = sn_spoke(u, v, SN_PI * (float)k / CHORDS);
            widest = sn_max(widest,
                            sn_min(sn_voxels_run(solid, point, out), sn_voxels_run(solid, point, sn_scale(out, -1))));
        }
        sum += sn_min(widest / (sn_voxels_depth(solid, point) + 0.5f), 5);
    }
    return sum / STATIONS;
}

/* From 0 to 1: whether the hand is out beside the body. That speaks for an arm too thin to explain much skin. */
static float freedom(const sn_skin *skin, const sn_arm *arm) {
    float clear = arm->tip.x - sn_max(1.5f * sn_slice_at(skin->trunk, arm->tip.y)->radius, 0.12f * skin->trunk->height);
    bool raised = arm->tip.y > arm->shoulder.y + 0.5f * clear;
    return raised ? 0 : sn_smoothstep(0.05f, 0.1f, clear / skin->trunk->height);
}

/* A pattern search, whose step halves whenever no move helps. */
void sn_settle_arm(const sn_arm_search *job, sn_arm_trial *own) {
    const sn_skin *skin = &job->skins[own->side];
    sn_arm *arm = &own->arm;
    sn_evaluate_arm(job, skin, arm);
    for (int round = 0; round < own->rounds && own->step >= own->finest; round++) {
        float before = arm->cost;
        for (int move = 0; move < 9; move++)
            for (int sign = -1; sign <= 1; sign += 2) {
                sn_arm moved = *arm;
                sinew_vec3 *joint = move < 3 ? &moved.elbow : move < 6 ? &moved.shoulder : &moved.tip;
                *joint = sn_add(*joint, sn_along_axis(move % 3, own->step * job->trunk->height * (float)sign));
                sn_evaluate_arm(job, skin, &moved);
                if (moved.cost < arm->cost) {
                    *arm = moved;
                    break;
                }
            }
        own->step *= arm->cost < before - 0.03f ? 1 : 0.5f;
    }
    arm->flatness = flatness(skin, arm);
    arm->left_over = skin->unexplained - arm->gain;
    /* The gain steers a chain well, but between chains it would favour whatever is large. */
    arm->cost +=
        (GAIN_WEIGHT - RANKING_GAIN_WEIGHT) * logf(arm->gain + 0.002f) + sn_beyond(arm->flatness, 0, FLATTEST, 0.4f);
    arm->cost -= freedom(skin, arm);
}
