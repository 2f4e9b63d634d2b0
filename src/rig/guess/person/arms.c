/* Finds arms by what they explain: an arm is the two-link chain whose balls come nearest to the skin that the rest of
   the body leaves over. This holds whether the arm is free, touches the body or is half sunk in it. Chains start from
   every likely hand and shoulder, and slide downhill. The right side is worked on in the mirror. */
#include "base/parallel.h"
#include "rig/guess/person/skin.h"

enum { UPPER_BALLS = 5, LOWER_BALLS = 9, BALLS = UPPER_BALLS + LOWER_BALLS };
enum { MAX_HANDS = 6, MAX_SHOULDERS = 3, KEPT = 3, MAX_TRIALS = 2 * MAX_SHOULDERS * (MAX_HANDS + 2) };

/* Weights of the terms of a chain's cost. */
static const float GAIN_WEIGHT = 6, RANKING_GAIN_WEIGHT = 2.5f, OUTSIDE_WEIGHT = 12, SUNK_WEIGHT = 2,
                   BEND_WEIGHT = 0.6f;
static const float NECK_WEIGHT = 1.3f, NECK_BELOW_WEIGHT = 0.8f, BURIED_WEIGHT = 3, HEADROOM_WEIGHT = 1;

/* Shares of the height: how far a shoulder may lie beyond the waist, and under the skin above it. */
static const float WIDEST_SHOULDER = 0.03f, HEADROOM = 0.03f;

static const float THINNEST = 0.6f; /* the depth, in cells, under which a ball counts as outside */
static const float FLATTEST = 1.4f;
static const float HIGHEST_CROTCH = 0.64f; /* of the shoulders' height */

/* A chain that slides downhill in steps from `step` to `finest`, which are shares of the height. */
typedef struct trial {
    int side;
    sn_arm arm;
    float step, finest;
    int rounds;
} trial;

typedef struct search {
    const sn_trunk *trunk;
    const sn_leg *legs;
    sinew_simd simd;
    sn_skin skins[2];
    float shoulder_costs[SN_MAX_ROWS], chins[SN_MAX_ROWS]; /* by the shoulder's row: is there a neck above? Where? */
    trial trials[MAX_TRIALS];
    int trial_count;
} search;

/* Unlike sn_misfit it keeps a slope, for the search to follow. */
static float beyond(float value, float low, float high, float sigma) {
    float excess = sn_max(sn_max(low - value, value - high), 0) / sigma;
    return excess < 1 ? excess * excess : 2 * excess - 1;
}

/* A shoulder lies at the side of the chest, under a neck, and at the top of whatever is beside that neck. */
static float shoulder_cost(const search *job, const sn_skin *skin, sinew_vec3 shoulder, float radius) {
    const sn_trunk *trunk = job->trunk;
    const sn_slice *chest = sn_slice_at(trunk, shoulder.y - 0.05f * trunk->height);
    float height = trunk->height,
          row = sn_clamp(shoulder.y - trunk->view->solid.origin.y, 0, (float)trunk->rows - 1.01f);
    float cost = sn_mix(job->shoulder_costs[(int)row], job->shoulder_costs[(int)row + 1], row - floorf(row));
    float widest = sn_max(1.8f * chest->radius, sn_min(chest->side, 2.5f * chest->radius)) + 0.04f * height;
    widest = sn_min(widest, sn_max(sn_slice_at(trunk, shoulder.y - 0.12f * height)->half_width, chest->radius) +
                                WIDEST_SHOULDER * height);
    cost += beyond(shoulder.x, sn_max(0.9f * chest->radius, 0.06f * height), widest, 0.04f * height);
    cost += beyond(shoulder.z - chest->z, -0.4f * chest->radius, 0.4f * chest->radius, 0.05f * height);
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
    sinew_vec3 upper = sn_sub(arm->elbow, arm->shoulder), lower = sn_sub(arm->tip, arm->elbow);
    float length = sn_arm_length(arm) + 1e-3f;
    float cost =
        beyond(sn_length(upper) / length, 0.38f, 0.44f, 0.08f) + BEND_WEIGHT * sn_square(sn_angle(upper, lower));
    cost +=
        beyond(length / sn_max(arm->shoulder.y, 1), 0.5f, 1.1f, 0.12f) + beyond(thickness / length, 0, 0.22f, 0.08f);
    cost += beyond(upper.x / length, 0, 1, 0.08f) + beyond(upper.y / length, -1, 0.05f, 0.07f);
    cost += beyond((upper.x + lower.x) / length, -0.05f, 1, 0.08f);
    return cost + beyond(arm->tip.y / height, 0.08f, 1, 0.04f) + beyond((upper.y + lower.y) / length, -1, 0.1f, 0.12f);
}

static void evaluate(const search *job, const sn_skin *skin, sn_arm *arm) {
    sn_ball balls[BALLS];
    float outside = 0, thickness = 0, hidden = 0, sunk = 0, gaps[SN_MAX_SAMPLES];
    for (int i = 0; i < BALLS; i++) {
        sinew_vec3 centre = i < UPPER_BALLS
                                ? sn_lerp(arm->shoulder, arm->elbow, (float)i / UPPER_BALLS)
                                : sn_lerp(arm->elbow, arm->tip, (float)(i - UPPER_BALLS) / (LOWER_BALLS - 1));
        float depth = sn_skin_depth(skin, centre);
        outside += sn_max(1 - depth / THINNEST, 0) / BALLS;
        thickness += i < UPPER_BALLS ? 0 : depth / LOWER_BALLS;
        hidden += i < UPPER_BALLS || i % 2 == 0 ? 0 : 2 * buried(skin, centre) / LOWER_BALLS;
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
    arm->cost +=
        shoulder_cost(job, skin, arm->shoulder, thickness) + proportions_cost(arm, thickness, job->trunk->height);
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

/* A pattern search, whose step halves whenever no move helps. */
static void settle(const search *job, trial *own) {
    const sn_skin *skin = &job->skins[own->side];
    sn_arm *arm = &own->arm;
    evaluate(job, skin, arm);
    for (int round = 0; round < own->rounds && own->step >= own->finest; round++) {
        float before = arm->cost;
        for (int move = 0; move < 9; move++)
            for (int sign = -1; sign <= 1; sign += 2) {
                sn_arm moved = *arm;
                sinew_vec3 *joint = move < 3 ? &moved.elbow : move < 6 ? &moved.shoulder : &moved.tip;
                *joint = sn_add(*joint, sn_along_axis(move % 3, own->step * job->trunk->height * (float)sign));
                evaluate(job, skin, &moved);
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
        (GAIN_WEIGHT - RANKING_GAIN_WEIGHT) * logf(arm->gain + 0.002f) + beyond(arm->flatness, 0, FLATTEST, 0.4f);
}

static void settle_range(void *data, size_t begin, size_t end, int worker) {
    search *job = data;
    (void)worker;
    for (size_t i = begin; i < end; i++)
        settle(job, &job->trials[i]);
}

static sinew_status settle_trials(sinew_context *context, search *job) {
    return sn_parallel_for(context, (size_t)job->trial_count, 1, settle_range, job);
}

/* The best sample that is not near a hand already. `low` favours what hangs. */
static int add_hand(const sn_skin *skin, sinew_vec3 *hands, int count, float outward, float low) {
    float best = -INFINITY, height = skin->trunk->height;
    for (int i = 0; i < skin->count; i++) {
        sinew_vec3 point = {skin->x[i], skin->y[i], skin->z[i]};
        float score = outward * point.x + skin->distance[i] - low * fabsf(point.y - 0.2f * height);
        bool fresh = score > best && point.x > 0.05f * height && point.y > 0.08f * height;
        for (int k = 0; k < count && fresh; k++)
            fresh = sn_distance(hands[k], point) > 0.12f * height;
        if (fresh) {
            best = score;
            hands[count] = point;
        }
    }
    return count + (best > -INFINITY);
}

/* Under each of the best necks. */
static int list_shoulders(const search *job, sinew_vec3 shoulders[MAX_SHOULDERS]) {
    const sn_trunk *trunk = job->trunk;
    for (int count = 0; count < MAX_SHOULDERS; count++) {
        int best = -1;
        for (int row = 0; row < trunk->rows; row++) {
            bool taken = false;
            for (int i = 0; i < count; i++)
                taken |= fabsf(trunk->view->solid.origin.y + (float)row - shoulders[i].y) < 0.12f * trunk->height;
            best = !taken && (best < 0 || job->shoulder_costs[row] < job->shoulder_costs[best]) ? row : best;
        }
        if (best < 0)
            return count;
        float y = trunk->view->solid.origin.y + (float)best;
        const sn_slice *chest = sn_slice_at(trunk, y - 0.04f * trunk->height);
        shoulders[count] = sn_vec3(sn_min(0.85f * chest->half_width, 1.6f * chest->radius), y, chest->z);
    }
    return MAX_SHOULDERS;
}

static void try_arm(search *job, int side, sinew_vec3 shoulder, sinew_vec3 elbow, sinew_vec3 tip) {
    job->trials[job->trial_count++] = (trial){side, {shoulder, elbow, tip}, 0.03f, 0.01f, 4};
}

static void list_trials(search *job, int side) {
    sinew_vec3 hands[MAX_HANDS], shoulders[MAX_SHOULDERS];
    int hand_count = 0, shoulder_count = list_shoulders(job, shoulders);
    for (int i = 0; i < MAX_HANDS - 1; i++)
        hand_count = add_hand(&job->skins[side], hands, hand_count, i < 3, 0.3f * (float)(i % 3));
    for (int s = 0; s < shoulder_count; s++) {
        sinew_vec3 shoulder = shoulders[s], hanging = {1.4f * shoulder.x, 0.45f * shoulder.y, shoulder.z};
        for (int h = 0; h < hand_count; h++)
            try_arm(job, side, shoulder, sn_lerp(shoulder, hands[h], 0.42f), hands[h]);
        try_arm(job, side, shoulder, sn_lerp(shoulder, hanging, 0.42f), hanging);
        if (hand_count) /* the outermost place may be an elbow, with the hand on the hip */
            try_arm(job, side, shoulder, hands[0], sn_vec3(shoulder.x, 2 * hands[0].y - shoulder.y, shoulder.z));
    }
    if (hand_count) { /* an arm that sticks straight out needs no neck to be found */
        sinew_vec3 shoulder = {sn_slice_at(job->trunk, hands[0].y)->radius + 1, hands[0].y, hands[0].z};
        try_arm(job, side, shoulder, sn_lerp(shoulder, hands[0], 0.42f), hands[0]);
    }
}

static bool differ(const search *job, const sn_arm *a, const sn_arm *b, float share) {
    return sn_distance(a->tip, b->tip) + sn_distance(a->shoulder, b->shoulder) > share * job->trunk->height;
}

/* Keeps each side's cheapest arms that differ from each other, for a finer search. */
static void keep_best(search *job) {
    int kept = 0, counts[2] = {0};
    for (int i = 0; i < job->trial_count; i++) {
        int best = i;
        for (int k = i; k < job->trial_count; k++)
            best = job->trials[k].arm.cost < job->trials[best].arm.cost ? k : best;
        trial own = job->trials[best];
        job->trials[best] = job->trials[i];
        bool fresh = counts[own.side] < KEPT;
        for (const trial *other = job->trials; other < job->trials + kept && fresh; other++)
            fresh = other->side != own.side || differ(job, &other->arm, &own.arm, 0.1f);
        if (fresh) {
            job->trials[kept++] = (trial){own.side, own.arm, 0.02f, 0.004f, 14};
            counts[own.side]++;
        }
    }
    job->trial_count = kept;
}

/* What was found on one side is tried on the other, as it is and settled. */
static void add_images(search *job) {
    for (int i = 0, count = job->trial_count; i < count; i++) {
        trial *own = &job->trials[i];
        own->rounds = 0;
        job->trials[job->trial_count++] = (trial){!own->side, own->arm};
        job->trials[job->trial_count++] = (trial){!own->side, own->arm, 0.02f, 0.004f, 10};
    }
}

/* Arms may be posed differently, but they start at one height and are equally long. */
static float mismatch(const sn_arm *a, const sn_arm *b, float height) {
    return beyond(sn_distance(a->shoulder, b->shoulder), 0, 0.03f * height, 0.04f * height) +
           beyond(fabsf(sn_arm_length(a) - sn_arm_length(b)), 0, 0.03f * height, 0.04f * height);
}

static void choose_pair(const search *job, bool symmetric, sn_arm arms[2]) {
    float least = INFINITY;
    arms[0] = arms[1] = job->trials[0].arm;
    for (const trial *left = job->trials; left < job->trials + job->trial_count; left++)
        for (const trial *right = job->trials; right < job->trials + job->trial_count; right++) {
            float cost = left->arm.cost + right->arm.cost + mismatch(&left->arm, &right->arm, job->trunk->height);
            if ((symmetric ? left == right : left->side < right->side) && cost < least) {
                least = cost;
                arms[0] = left->arm;
                arms[1] = right->arm;
            }
        }
    for (int side = 0; side < 2; side++) {
        arms[side].lead = INFINITY;
        for (const trial *other = job->trials; other < job->trials + job->trial_count; other++)
            if ((symmetric || other->side == side) && differ(job, &other->arm, &arms[side], 0.2f))
                arms[side].lead = sn_min(arms[side].lead, other->arm.cost - arms[side].cost);
    }
    arms[1].shoulder = sn_mirrored(arms[1].shoulder);
    arms[1].elbow = sn_mirrored(arms[1].elbow);
    arms[1].tip = sn_mirrored(arms[1].tip);
}

/* About 1 under a rather large head. A narrow place under something slim may be a waist, but not under a great ball. */
static float bulk_above(const sn_trunk *trunk, int row) {
    float radius = 0;
    for (; row < trunk->rows; row++)
        radius = sn_max(radius, trunk->slices[row].radius);
    return sn_min(sn_square(radius / (0.11f * trunk->height)), 2.5f);
}

/* Shoulders are well above the crotch. They have a neck above them, and seldom a neck with most of the body's bulk over
   it below them. */
static void weigh_shoulder_heights(search *job) {
    const sn_trunk *trunk = job->trunk;
    float neck_below = 0,
          crotch = trunk->view->solid.origin.y + (float)sn_min_int(job->legs[0].parted, job->legs[1].parted);
    for (int row = 0; row < trunk->rows; row++) {
        float y = trunk->view->solid.origin.y + (float)row, bulk = bulk_above(trunk, row);
        if (y > 0.33f * trunk->height)
            neck_below = sn_max(neck_below, (sn_slice_at(trunk, y - 0.03f * trunk->height)->neckness - 0.6f) * bulk);
        float slimness = 1 - sn_smoothstep(0.8f, 1.6f, bulk); /* a great head may sit on a very short trunk */
        job->shoulder_costs[row] = NECK_WEIGHT * sn_find_neck(trunk, y, 0.035f * trunk->height, &job->chins[row]) +
                                   NECK_BELOW_WEIGHT * neck_below + beyond(y / trunk->height, 0.25f, 0.86f, 0.05f) +
                                   slimness * beyond(crotch / sn_max(y, 1), 0, HIGHEST_CROTCH, 0.04f);
    }
}

/* Task 0 weighs the heights, and each of the others samples one side. */
static void prepare(void *data, size_t task, size_t end, int worker) {
    search *job = data;
    (void)end;
    (void)worker;
    if (task == 0)
        weigh_shoulder_heights(job);
    else
        sn_sample_skin(job->trunk, &job->legs[task - 1], (int)task - 1, job->simd, &job->skins[task - 1]);
}

sinew_status sn_find_arms(sn_arena *scratch, const sn_trunk *trunk, const sn_leg legs[2], sn_arm arms[2]) {
    sinew_context *context = scratch->context;
    search *job = SN_NEW(scratch, search, 1);
    SN_TRY(sn_arena_status(scratch));
    job->trunk = trunk;
    job->legs = legs;
    job->simd = context->options.simd;
    bool symmetric = sn_view_is_symmetric(trunk->view);
    SN_TRY(sn_parallel_for(context, symmetric ? 2 : 3, 1, prepare, job));
    for (int side = 0; side < 2 - symmetric; side++)
        list_trials(job, side);
    SN_TRY(settle_trials(context, job));
    keep_best(job);
    SN_TRY(settle_trials(context, job));
    if (!symmetric) {
        add_images(job);
        SN_TRY(settle_trials(context, job));
    }
    choose_pair(job, symmetric, arms);
    return SINEW_OK;
}
