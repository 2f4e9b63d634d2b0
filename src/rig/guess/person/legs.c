/* Follows each leg up from the ground, slice by slice, and places its joints. */
#include "rig/guess/person/person.h"

/* Shares of the chin's height, and of the hip's. */
static const float HIP_OVER_GROIN = 0.035f, ANKLE_HEIGHT = 0.115f;
static const float KNEE_ALONG = 0.5f, KNEE_SIGMA = 0.05f; /* from the ankle to the hip */

static const float THIGH_TOP_TRUST = 0.5f;

static float row_height(const sn_trunk *trunk, int row) { return trunk->view->solid.origin.y + (float)row; }

/* The lowest place on a side that is thick enough, and far enough from the mirror plane, to be a foot. */
static sinew_vec3 find_sole(const sn_trunk *trunk, float sign) {
    const sn_voxels *solid = &trunk->view->solid;
    sinew_vec3 best = {sign, 0, 0};
    float best_score = -INFINITY;
    for (int y = 0; y < trunk->rows / 3; y++) {
        for (int z = 0; z < solid->size[2]; z++) {
            for (int x = 0; x < solid->size[0]; x++) {
                float depth = solid->depth[sn_voxels_cell(solid, x, y, z)];
                sinew_vec3 point = sn_voxels_point(solid, x, y, z);
                if (depth == 0 || point.x * sign < 1)
                    continue;
                float aside = point.x * sign, ideal = 0.06f * trunk->height;
                float score = sn_min(depth, 0.025f * trunk->height) - 0.6f * point.y + 0.4f * sn_min(aside - ideal, 0) -
                              0.05f * aside - 0.03f * fabsf(point.z);
                if (score > best_score && sn_voxels_depth(solid, sn_vec3(0, point.y, point.z)) >= depth)
                    score -= 0.06f * trunk->height; /* a tail, unless there is nothing else */
                if (score > best_score) {
                    best_score = score;
                    best = point;
                }
            }
        }
    }
    return best;
}

/* The middle of the cells of one side that lie near a point in a row, the deeper ones counting more. */
static bool shift_to_middle(const sn_voxels *solid, int row, float sign, float reach, sinew_vec3 *middle,
                            float *radius) {
    sinew_vec3 sum = {0};
    float total = 0, cells = 0;
    for (int z = sn_voxels_index(solid, 2, middle->z - reach); z <= sn_voxels_index(solid, 2, middle->z + reach); z++)
        for (int x = sn_voxels_index(solid, 0, middle->x - reach); x <= sn_voxels_index(solid, 0, middle->x + reach);
             x++) {
            float depth = solid->depth[sn_voxels_cell(solid, x, row, z)];
            sinew_vec3 point = sn_voxels_point(solid, x, row, z);
            if (depth == 0 || point.x * sign < 0.5f ||
                sn_square(point.x - middle->x) + sn_square(point.z - middle->z) > reach * reach)
                continue;
            sum = sn_add_scaled(sum, point, depth * depth);
            total += depth * depth;
            cells++;
        }
    if (total == 0)
        return false;
    *middle = sn_scale(sum, 1 / total);
    *radius = sn_min(sqrtf(cells / SN_PI), 1.5f * sn_voxels_depth(solid, *middle) + 1);
    return true;
}

void sn_trace_leg(const sn_trunk *trunk, int side, sn_leg *leg) {
    const sn_voxels *solid = &trunk->view->solid;
    float sign = sn_side_sign(side), radius = 0.04f * trunk->height;
    sinew_vec3 middle = find_sole(trunk, sign);
    leg->first = sn_voxels_index(solid, 1, middle.y);
    leg->parted = leg->first;
    for (int row = leg->first; row < trunk->rows; row++) {
        float outermost = middle.x * sign + 0.3f; /* or it would stray into an arm that hangs beside it */
        for (int i = 0; i < 2; i++)
            if (!shift_to_middle(solid, row, sign, 1.25f * radius + 1.5f, &middle, &radius))
                shift_to_middle(solid, row, sign, 0.12f * trunk->height, &middle, &radius);
        if (row_height(trunk, row) > 0.1f * trunk->height)
            middle.x = sign * sn_min(middle.x * sign, outermost);
        middle.y = row_height(trunk, row);
        leg->middles[row] = middle;
        leg->radii[row] = radius;
    }
    for (int row = leg->first - 1; row >= 0; row--) {
        leg->middles[row] = sn_vec3(leg->middles[row + 1].x, row_height(trunk, row), leg->middles[row + 1].z);
        leg->radii[row] = leg->radii[row + 1];
    }
    /* The legs end where the middle of the body has become as deep as they are, and stays so. */
    for (int row = leg->first, run = 0; row < trunk->rows && (float)run < 0.06f * trunk->height; row++) {
        sinew_vec3 point = leg->middles[row];
        float between = sn_voxels_depth(solid, sn_vec3(0, point.y, point.z));
        run = between > 0.5f && between >= 0.7f * sn_voxels_depth(solid, point) ? run + 1 : 0;
        leg->parted = row + 1 - run;
    }
    leg->parted = sn_min_int(leg->parted, trunk->rows - 1);
}

static sinew_vec3 leg_middle(const sn_trunk *trunk, const sn_leg *leg, float y) {
    sinew_vec3 middle = leg->middles[sn_voxels_index(&trunk->view->solid, 1, y)];
    return sn_vec3(middle.x, y, middle.z);
}

/* Hips are lower on a stout body, as a share of the shoulders' height. */
static float usual_hip_height(const sn_trunk *trunk, float shoulder_y) {
    float radius = 0;
    for (int i = 0; i < 4; i++)
        radius += sn_slice_at(trunk, shoulder_y * (0.72f + 0.05f * (float)i))->radius / 4;
    float stoutness = sn_clamp(radius / sn_max(shoulder_y, 1), 0.08f, 0.35f);
    return shoulder_y * (0.64f - 0.2f * logf(stoutness / 0.085f));
}

/* Rays find the crotch where cells cannot: between thighs that nearly touch, and under a skirt. Every surface that
   they meet on the way up is a candidate. */
static float find_crotch(const sn_trunk *trunk, const sn_leg legs[2], float expected, float sigma) {
    enum { MOST_CROSSINGS = 6 };
    float y = 0.85f * expected, z = (leg_middle(trunk, &legs[0], y).z + leg_middle(trunk, &legs[1], y).z) / 2;
    float best = expected, least = 5;
    sinew_vec3 from = {0.01f, 0.04f * trunk->height, z};
    for (int i = 0; i < MOST_CROSSINGS; i++) {
        from.y += sn_view_ray(trunk->view, from, sn_vec3(0, 1, 0));
        float cost = fabsf(from.y - expected) / sigma + 0.7f * (float)i;
        if (!(cost < least))
            break;
        least = cost;
        best = from.y;
        from.y += 0.3f;
    }
    return best;
}

/* From 0 to 1: how likely it is that the legs go on above what looks like their crotch, behind a hem that also
   overhangs them, or as thighs that touch. */
static float false_crotch(const sn_trunk *trunk, const sn_leg legs[2], float crotch) {
    const sn_view *view = trunk->view;
    float y = 0.8f * crotch, radius = legs[0].radii[sn_voxels_index(&view->solid, 1, y)], overhangs = 0;
    sinew_vec3 leg = leg_middle(trunk, &legs[0], y);
    for (int i = 0; i < 3; i++) {
        sinew_vec3 out = {i == 1 ? 1.0f : 0.0f, 0, (float)(i - 1)};
        float run = sn_voxels_run(&view->solid, leg, out);
        float above = y + sn_view_ray(view, sn_add_scaled(leg, out, 1.25f * run + 1), sn_vec3(0, 1, 0));
        overhangs += above < crotch + 0.3f * radius;
    }
    float gap = sn_view_ray(view, sn_vec3(0, crotch - 0.6f * radius, leg.z), sn_vec3(1, 0, 0));
    float standing = sn_smoothstep(0.06f, 0.12f, crotch / trunk->height);
    return sn_max(sn_max(overhangs / 3, 1 - standing), 1 - sn_smoothstep(0.05f, 0.25f, gap / radius));
}

static float hip_over_groin(const sn_trunk *trunk, float groin_y, float chin_y) {
    float radius = sn_slice_at(trunk, groin_y + 0.1f * chin_y)->radius;
    return HIP_OVER_GROIN * fabsf(chin_y) + 0.2f * sn_min(radius, 0.2f * fabsf(chin_y));
}

/* Where a thigh that is a piece of its own would turn: just under its top, if that is near the crotch. Or INFINITY. */
static float top_of_thigh(const sn_trunk *trunk, const sn_leg legs[2], float crotch) {
    float radius = legs[0].radii[sn_voxels_index(&trunk->view->solid, 1, 0.8f * crotch)];
    float from = sn_max(crotch - 1.5f * radius - 0.03f * trunk->height, 0.7f * crotch);
    float top = from + sn_view_ray(trunk->view, leg_middle(trunk, &legs[0], from), sn_vec3(0, 1, 0));
    return top > crotch - 0.05f * trunk->height && top < crotch + 0.5f * radius ? top : INFINITY;
}

sinew_vec3 sn_find_groin(const sn_trunk *trunk, const sn_leg legs[2], sinew_vec3 chest, float chin_y, float *surprise) {
    float shoulder_y = chest.y;
    float expected = usual_hip_height(trunk, shoulder_y), sigma = 0.07f * sn_max(shoulder_y, 1);
    expected -= hip_over_groin(trunk, expected, chin_y);
    float crotch = find_crotch(trunk, legs, expected, sigma);
    *surprise = (crotch - expected) / sigma;
    float trust = *surprise < 0 ? 0.8f / (1 + sn_square(*surprise / 6)) : 0.6f;
    if (*surprise < 0)
        trust = sn_mix(trust, 0.4f / (1 + sn_square(*surprise / 1.5f)), false_crotch(trunk, legs, crotch));
    float y = sn_mix(expected, crotch, trust), top = top_of_thigh(trunk, legs, crotch);
    if (top < INFINITY)
        y = sn_min(y, sn_mix(y, top - hip_over_groin(trunk, y, chin_y), THIGH_TOP_TRUST));
    sinew_vec3 groin = sn_lerp(leg_middle(trunk, &legs[0], y), leg_middle(trunk, &legs[1], y), 0.5f);
    /* Hips are about over the feet or under the shoulders, even where a tail draws the body's middle back. */
    float feet = (leg_middle(trunk, &legs[0], 0.2f * y).z + leg_middle(trunk, &legs[1], 0.2f * y).z) / 2,
          slack = 0.03f * trunk->height;
    return sn_vec3(0, y, sn_clamp(groin.z, sn_min(feet, chest.z) - slack, sn_max(feet, chest.z) + slack));
}

static void place_foot(const sn_trunk *trunk, const sn_leg *leg, float sole, sn_leg_joints *joints) {
    const sn_voxels *solid = &trunk->view->solid;
    float rise = joints->ankle.y - sole, length = 0;
    sinew_vec3 start = {joints->ankle.x, sn_max(sole + 0.3f * rise, row_height(trunk, leg->first) - 1),
                        joints->ankle.z};
    sinew_vec3 forward = {0};
    for (int i = -4; i <= 4; i++) {
        sinew_vec3 direction = {sinf(0.15f * (float)i), 0, cosf(0.15f * (float)i)};
        float run = sn_voxels_run(solid, start, direction);
        forward = sn_add_scaled(forward, direction, sn_square(sn_square(run)) * direction.z);
        length = sn_max(length, run);
    }
    forward = sn_unit_or(forward, sn_vec3(0, 0, 1));
    length = sn_clamp(length, 0.5f * rise + 0.5f, 6 * rise + 1);
    start.y = sole + 0.25f * rise;
    joints->ball = sn_add_scaled(start, forward, 0.65f * length);
    joints->toe = sn_add_scaled(start, forward, length);
}

/* The foot would pull the ankle forward, so it goes under the shin. A shin that slants back all the way, like a bird's,
   is followed down, but never past the foot's middle. */
static sinew_vec3 find_ankle(const sn_trunk *trunk, const sn_leg *leg, float ankle_y, float hip_y) {
    float free_height = row_height(trunk, leg->parted) - 3, step = sn_max(0.1f * hip_y, 1);
    sinew_vec3 shin = leg_middle(trunk, leg, ankle_y + sn_min(0.06f * hip_y, sn_max(free_height - ankle_y, 0)));
    if (shin.y + step < free_height) {
        float above = leg_middle(trunk, leg, shin.y + step).z, slant = (shin.z - above) / step;
        float upper_slant = (above - leg_middle(trunk, leg, shin.y + 2 * step).z) / step;
        float most = sn_max(leg_middle(trunk, leg, ankle_y).z - shin.z, 0);
        shin.z += sn_smoothstep(0.3f, 0.6f, sn_min(slant, upper_slant)) * sn_clamp(slant * (shin.y - ankle_y), 0, most);
    }
    return sn_vec3(shin.x, ankle_y, shin.z);
}

sn_leg_joints sn_place_leg(const sn_trunk *trunk, const sn_leg *leg, int side, sinew_vec3 groin, float chin_y) {
    float sign = sn_side_sign(side), hip_y = groin.y + hip_over_groin(trunk, groin.y, chin_y);
    float parted = row_height(trunk, leg->parted);
    float sole = sn_max(row_height(trunk, leg->first) - 0.03f * trunk->height, 0);
    sn_leg_joints joints;
    float ankle_y = sole + sn_max(ANKLE_HEIGHT * (hip_y - sole), 0.5f);
    joints.ankle = find_ankle(trunk, leg, ankle_y, hip_y);
    sinew_vec3 thigh = leg_middle(trunk, leg, sn_min(groin.y - 0.1f * hip_y, sn_max(parted - 3, ankle_y)));
    float pelvis = 0.55f * sn_slice_at(trunk, hip_y + 0.1f * hip_y)->half_width, aside = thigh.x * sign;
    aside = pelvis > 0 ? sn_mix(aside, sn_min(pelvis, aside), 0.1f) : aside;
    joints.hip = sn_vec3(groin.x + sign * aside, hip_y, groin.z);
    joints.knee = sn_lerp(joints.ankle, joints.hip, KNEE_ALONG);
    place_foot(trunk, leg, sole, &joints);
    return joints;
}

/* A knee is narrow, has rings of vertices, and on a crouching or bird-like leg stands out in front. */
static void weigh_knees(const sn_trunk *trunk, const sn_leg *leg, const sn_leg_joints *joints, sn_profile *limb,
                        float costs[SN_STATIONS]) {
    const float first = 0.1f, last = 0.9f;
    float free_height = row_height(trunk, leg->parted) - 2, length = sn_distance(joints->ankle, joints->hip) + 1;
    float shares[SN_STATIONS], ahead[SN_STATIONS];
    sinew_vec3 last_free = joints->ankle;
    for (int i = 0; i < SN_STATIONS; i++) {
        shares[i] = sn_mix(first, last, (float)i / (SN_STATIONS - 1));
        sinew_vec3 straight = sn_lerp(joints->ankle, joints->hip, shares[i]);
        if (straight.y < free_height)
            last_free = limb->middles[i] = leg_middle(trunk, leg, straight.y);
        else
            limb->middles[i] =
                sn_lerp(last_free, joints->hip, (straight.y - last_free.y) / sn_max(joints->hip.y - last_free.y, 0.1f));
        ahead[i] = (limb->middles[i].z - straight.z) / length;
    }
    sn_measure_profile(trunk->view, leg->radii[sn_voxels_index(&trunk->view->solid, 1, joints->knee.y)], limb);
    for (int i = 0; i < SN_STATIONS; i++)
        costs[i] = sn_surprise((shares[i] - KNEE_ALONG) / KNEE_SIGMA) + 3 * sn_misfit(shares[i], 0.35f, 0.8f, 0.05f) -
                   20.0f * ahead[i] - 2.0f * sqrtf(limb->wider_before[i] * limb->wider_after[i]) -
                   1.2f * limb->rings[i];
}

void sn_find_knees(const sn_trunk *trunk, const sn_leg legs[2], sn_leg_joints joints[2]) {
    sn_profile limbs[2];
    float costs[2][SN_STATIONS], lengths[2], stations[2];
    for (int side = 0; side < 2; side++) {
        weigh_knees(trunk, &legs[side], &joints[side], &limbs[side], costs[side]);
        lengths[side] = sn_distance(joints[side].ankle, joints[side].hip) + 1;
    }
    sn_choose_twin_stations(costs, lengths, stations);
    for (int side = 0; side < 2; side++)
        joints[side].knee = sn_profile_at(&limbs[side], stations[side]);
}
