/* Finds arms by what they explain. The largest balls that fit the solid along a limb's axis touch all of that limb's
   surface (Blum, "A transformation for extracting new descriptors of shape", 1967). Balls along the middle of the
   body and along the legs leave the arms unexplained, and an arm is the two-link chain whose balls come nearest to
   what is left. This holds whether the arm is free, touches the body or is half sunk in it. Chains start from every
   likely hand and shoulder, and slide downhill. The right side is worked on in the mirror. */
#include "rig/guess/person/person.h"

enum { SAMPLES = 2400, MAX_SIDE_SAMPLES = 512, LANES = 8, UPPER_BALLS = 5, LOWER_BALLS = 9 };
enum { MAX_BALLS = 4 * SN_MAX_ROWS, MAX_HANDS = 7, MAX_SHOULDERS = 3, KEPT = 3 };

static const float BALL_SLACK = 1.15f;  /* limbs are not quite round */
static const float FARTHEST_GAP = 0.1f; /* of the height: a long sword must not outweigh an arm */

typedef struct ball {
    sinew_vec3 centre;
    float radius;
} ball;

typedef struct search {
    const sn_trunk *trunk;
    float sign;
    int count; /* of the samples that the body leaves unexplained; the arrays are padded with zeros */
    float x[MAX_SIDE_SAMPLES], y[MAX_SIDE_SAMPLES], z[MAX_SIDE_SAMPLES], gap[MAX_SIDE_SAMPLES];
    float per_sample;                  /* turns summed gaps into a share of the surface */
    float shoulder_costs[SN_MAX_ROWS]; /* by height: is there a neck above? */
    sn_arm kept[KEPT + 1];
    int kept_count;
} search;

static float depth_at(const search *job, sinew_vec3 point) {
    return sn_voxels_depth(&job->trunk->view->solid, sn_vec3(point.x * job->sign, point.y, point.z));
}

/* In each row: the deepest ball on the mirror plane, the outermost that is nearly as deep, the leg's, and one for
   a tail or a pack. */
static int list_body_balls(const search *job, const sn_leg *leg, ball *balls) {
    const sn_voxels *solid = &job->trunk->view->solid;
    int count = 0;
    for (int row = 0; row < job->trunk->rows; row++) {
        const sn_slice *slice = &job->trunk->slices[row];
        sinew_vec3 centre = {0, solid->origin.y + (float)row, slice->z};
        float depth = depth_at(job, centre);
        if (depth > 0) {
            balls[count++] = (ball){centre, depth};
            float least = sn_max(0.85f * depth, 0.6f * slice->radius);
            while (depth_at(job, sn_vec3(centre.x + 1, centre.y, centre.z)) >= least &&
                   centre.x < sn_min(1.2f * depth, slice->side - least))
                centre.x++;
            balls[count++] = (ball){centre, depth_at(job, centre)};
        }
        if (row < leg->parted + 0.05f * job->trunk->height) {
            centre = sn_vec3(fabsf(leg->middles[row].x), centre.y, leg->middles[row].z);
            balls[count++] = (ball){centre, sn_max(depth_at(job, centre), row < leg->parted ? leg->radii[row] : 0)};
        }
    }
    return count;
}

static float gap_to_balls(const ball *balls, int count, sinew_vec3 point, float most) {
    for (int i = 0; i < count; i++)
        if (sn_distance_squared(point, balls[i].centre) < sn_square(most + BALL_SLACK * balls[i].radius))
            most = sn_max(sn_distance(point, balls[i].centre) - BALL_SLACK * balls[i].radius, 0);
    return most;
}

static int count_skin(const sn_voxels *solid) {
    int count = 0;
    for (int cell = 0; cell < solid->count; cell++)
        count += solid->depth[cell] == 1;
    return count;
}

static void sample_skin(search *job, const ball *balls, int ball_count, int skin) {
    const sn_voxels *solid = &job->trunk->view->solid;
    float farthest = FARTHEST_GAP * job->trunk->height, share = sn_min((float)SAMPLES / (float)(skin + 1), 1);
    int middle = sn_voxels_index(solid, 0, 0), step = (int)job->sign;
    uint32_t draw = 0;
    job->per_sample = 1 / (share * (float)(skin + 1) * farthest);
    for (int x = step > 0 ? solid->size[0] - 1 : 0; (x - middle) * step > 0; x -= step)
        for (int y = 0; y < solid->size[1]; y++)
            for (int z = 0; z < solid->size[2] && job->count < MAX_SIDE_SAMPLES; z++) {
                if (solid->depth[sn_voxels_cell(solid, x, y, z)] != 1)
                    continue;
                draw += 0x9E3779B9u; /* the golden ratio spreads the picks evenly */
                if ((float)draw > share * 4294967296.0f)
                    continue;
                sinew_vec3 point = sn_voxels_point(solid, x, y, z);
                point.x *= job->sign;
                float gap = gap_to_balls(balls, ball_count, point, sn_min(farthest, 0.5f * point.x));
                if (gap < 1)
                    continue;
                job->x[job->count] = point.x;
                job->y[job->count] = point.y;
                job->z[job->count] = point.z;
                job->gap[job->count++] = gap;
            }
}

/* Written in fixed lanes, so that compilers vectorise it and every processor sums in one order. */
static float gain_of(const search *job, const ball *balls, int count) {
    float sums[LANES] = {0}, gain = 0;
    for (int first = 0; first < job->count; first += LANES) {
        const float *x = job->x + first, *y = job->y + first, *z = job->z + first, *before = job->gap + first;
        float gaps[LANES];
        for (int k = 0; k < LANES; k++)
            gaps[k] = before[k];
        for (const ball *b = balls; b < balls + count; b++)
            for (int k = 0; k < LANES; k++) {
                float squared =
                    sn_square(x[k] - b->centre.x) + sn_square(y[k] - b->centre.y) + sn_square(z[k] - b->centre.z);
                gaps[k] = sn_min(gaps[k], sqrtf(squared) - b->radius);
            }
        for (int k = 0; k < LANES; k++)
            sums[k] += before[k] - sn_max(gaps[k], 0);
    }
    for (int k = 0; k < LANES; k++)
        gain += sums[k];
    return gain * job->per_sample;
}

/* Unlike sn_misfit it keeps a slope, for the search to follow. */
static float beyond(float value, float low, float high, float sigma) {
    float excess = sn_max(sn_max(low - value, value - high), 0) / sigma;
    return excess < 1 ? excess * excess : 2 * excess - 1;
}

static float shoulder_cost(const search *job, sinew_vec3 shoulder) {
    const sn_trunk *trunk = job->trunk;
    float row = sn_clamp(shoulder.y - trunk->view->solid.origin.y, 0, (float)trunk->rows - 1.01f),
          height = trunk->height;
    float cost = sn_mix(job->shoulder_costs[(int)row], job->shoulder_costs[(int)row + 1], row - floorf(row));
    const sn_slice *chest = sn_slice_at(trunk, shoulder.y - 0.05f * height);
    cost += beyond(shoulder.x, sn_max(0.9f * chest->radius, 0.06f * height),
                   sn_max(1.8f * chest->radius, sn_min(chest->side, 2.5f * chest->radius)) + 0.04f * height,
                   0.04f * height);
    return cost + beyond(shoulder.z - chest->z, -0.4f * chest->radius, 0.4f * chest->radius, 0.05f * height);
}

static void evaluate(const search *job, sn_arm *arm) {
    ball balls[UPPER_BALLS + LOWER_BALLS];
    float outside = 0, thickness = 0, height = job->trunk->height;
    for (int i = 0; i < UPPER_BALLS + LOWER_BALLS; i++) {
        sinew_vec3 centre = i < UPPER_BALLS
                                ? sn_lerp(arm->shoulder, arm->elbow, (float)i / UPPER_BALLS)
                                : sn_lerp(arm->elbow, arm->tip, (float)(i - UPPER_BALLS) / (LOWER_BALLS - 1));
        float depth = depth_at(job, centre);
        outside += sn_max(1 - depth, 0) / (UPPER_BALLS + LOWER_BALLS);
        thickness += i < UPPER_BALLS ? 0 : depth / LOWER_BALLS;
        balls[i] = (ball){centre, BALL_SLACK * depth};
    }
    /* A ball that has strayed into the trunk must not earn from its size. */
    float thickest = 1.5f * thickness + 1, sunk = 0;
    for (int i = 0; i < UPPER_BALLS; i++) {
        sunk += sn_max(balls[i].radius / thickest - 1, 0) / UPPER_BALLS;
        balls[i].radius = sn_min(balls[i].radius, thickest);
    }
    sinew_vec3 upper = sn_sub(arm->elbow, arm->shoulder), lower = sn_sub(arm->tip, arm->elbow);
    float length = sn_length(upper) + sn_length(lower) + 1e-3f;
    arm->gain = gain_of(job, balls, UPPER_BALLS + LOWER_BALLS);
    arm->cost = -4 * logf(arm->gain + 0.002f) + 12 * outside + 1 * sunk + shoulder_cost(job, arm->shoulder);
    arm->cost += beyond(sn_length(upper) / length, 0.38f, 0.44f, 0.08f) + 0.6f * sn_square(sn_angle(upper, lower));
    arm->cost +=
        beyond(length / sn_max(arm->shoulder.y, 1), 0.5f, 1.1f, 0.12f) + beyond(thickness / length, 0, 0.22f, 0.08f);
    arm->cost += beyond(upper.x / length, 0, 1, 0.08f) + beyond(upper.y / length, -1, 0.05f, 0.15f);
    arm->cost += beyond(arm->tip.y / height, 0.08f, 1, 0.04f) + beyond((upper.y + lower.y) / length, -1, 0.1f, 0.12f);
}

/* An arm is a tube. A wing or a brim reaches far to both sides of its axis, and a touching arm only to one. */
static float flatness(const search *job, const sn_arm *arm) {
    enum { STATIONS = 4, CHORDS = 4 };
    const sn_voxels *solid = &job->trunk->view->solid;
    float sum = 0;
    for (int i = 0; i < STATIONS; i++) {
        sinew_vec3 flip = {job->sign, 1, 1}, along = sn_mul(sn_sub(arm->tip, arm->elbow), flip);
        sinew_vec3 point = sn_mul(sn_lerp(arm->elbow, arm->tip, 0.17f * (float)i), flip);
        along = sn_unit_or(along, sn_vec3(1, 0, 0));
        sinew_vec3 u = sn_unit_or(sn_reject(sn_vec3(0, 0, 1), along), sn_vec3(0, 1, 0)), v = sn_cross(along, u);
        float widest = 0;
        for (int k = 0; k < CHORDS; k++) {
            float angle = SN_PI * (float)k / CHORDS;
            sinew_vec3 out = sn_add_scaled(sn_scale(u, cosf(angle)), v, sinf(angle));
            widest = sn_max(widest,
                            sn_min(sn_voxels_run(solid, point, out), sn_voxels_run(solid, point, sn_scale(out, -1))));
        }
        sum += sn_min(widest / (sn_voxels_depth(solid, point) + 0.5f), 5);
    }
    return sum / STATIONS;
}

/* The gain steers a chain well, but between chains it would favour whatever is large. */
static void rank(const search *job, sn_arm *arm) {
    arm->flatness = flatness(job, arm);
    arm->cost += 1.5f * logf(arm->gain + 0.002f) + beyond(arm->flatness, 0, 1.4f, 0.4f);
}

/* A pattern search, whose step halves whenever no move helps. */
static void settle(const search *job, sn_arm *arm, float step, float finest, int most_rounds) {
    evaluate(job, arm);
    for (int round = 0; round < most_rounds && step >= finest; round++) {
        float before = arm->cost;
        for (int move = 0; move < 9; move++)
            for (int sign = -1; sign <= 1; sign += 2) {
                sn_arm moved = *arm;
                sinew_vec3 *joint = move < 3 ? &moved.elbow : move < 6 ? &moved.shoulder : &moved.tip;
                *joint = sn_add(*joint, sn_along_axis(move % 3, step * (float)sign));
                evaluate(job, &moved);
                if (moved.cost < arm->cost) {
                    *arm = moved;
                    break;
                }
            }
        step *= arm->cost < before - 0.03f ? 1 : 0.5f;
    }
    rank(job, arm);
}

/* Keeps the cheapest arms that differ from each other. */
static void keep(search *job, sn_arm arm) {
    int place = job->kept_count;
    for (int i = 0; i < job->kept_count; i++)
        if (sn_distance(job->kept[i].tip, arm.tip) + sn_distance(job->kept[i].shoulder, arm.shoulder) <
            0.1f * job->trunk->height)
            place = i;
    if (place < job->kept_count && job->kept[place].cost <= arm.cost)
        return;
    job->kept_count += place == job->kept_count && place < KEPT;
    for (; place > 0 && job->kept[place - 1].cost > arm.cost; place--)
        job->kept[place] = job->kept[place - 1];
    job->kept[place] = arm;
}

static int add_hand(const search *job, sinew_vec3 *hands, int count, sinew_vec3 hand) {
    for (int i = 0; i < count; i++)
        if (sn_distance(hands[i], hand) < 0.07f * job->trunk->height)
            return count;
    if (count < MAX_HANDS && hand.x > 0.05f * job->trunk->height && hand.y > 0.08f * job->trunk->height)
        hands[count++] = hand;
    return count;
}

/* The outermost unexplained places, then the solid's tips. */
static int list_hands(const search *job, sinew_vec3 hands[MAX_HANDS]) {
    const sn_view *view = job->trunk->view;
    int count = 0;
    for (int way = 0; way < 3 && job->count; way++) {
        int best = 0;
        float best_score = -INFINITY;
        for (int i = 0; i < job->count; i++) {
            float score = job->x[i] + job->gap[i] - 0.3f * (float)way * fabsf(job->y[i] - 0.2f * job->trunk->height);
            best = score > best_score ? i : best;
            best_score = sn_max(score, best_score);
        }
        count = add_hand(job, hands, count, sn_vec3(job->x[best], job->y[best], job->z[best]));
    }
    for (int i = 0; i < view->figure->tip_count; i++) {
        sinew_vec3 tip = sn_voxels_middle(&view->solid, view->figure->tips[i].cell);
        count = add_hand(job, hands, count, sn_vec3(tip.x * job->sign, tip.y, tip.z));
    }
    return count;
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

static void try_arm(search *job, sinew_vec3 shoulder, sinew_vec3 elbow, sinew_vec3 tip) {
    sn_arm arm = {shoulder, elbow, tip};

    settle(job, &arm, 0.03f * job->trunk->height, 0.01f * job->trunk->height, 4);
    keep(job, arm);
}

static void search_side(search *job) {
    sinew_vec3 hands[MAX_HANDS], shoulders[MAX_SHOULDERS];
    int hand_count = list_hands(job, hands), shoulder_count = list_shoulders(job, shoulders);
    for (int s = 0; s < shoulder_count; s++) {
        sinew_vec3 shoulder = shoulders[s];
        for (int h = 0; h < hand_count; h++)
            try_arm(job, shoulder, sn_lerp(shoulder, hands[h], 0.42f), hands[h]);
        sinew_vec3 hanging = {1.4f * shoulder.x, 0.45f * shoulder.y, shoulder.z};
        try_arm(job, shoulder, sn_lerp(shoulder, hanging, 0.42f), hanging);
        if (hand_count) /* the outermost place may be an elbow, with the hand on the hip */
            try_arm(job, shoulder, hands[0], sn_vec3(shoulder.x, 2 * hands[0].y - shoulder.y, shoulder.z));
    }
    for (int i = 0; i < job->kept_count; i++)
        settle(job, &job->kept[i], 0.02f * job->trunk->height, 0.4f, 14);
}

static float length_of(const sn_arm *arm) {
    return sn_distance(arm->shoulder, arm->elbow) + sn_distance(arm->elbow, arm->tip);
}

/* Arms may be posed differently, but they start at one height and are equally long. */
static float mismatch(const sn_arm *a, const sn_arm *b, float height) {
    return beyond(sn_distance(a->shoulder, b->shoulder), 0, 0.03f * height, 0.04f * height) +
           beyond(fabsf(length_of(a) - length_of(b)), 0, 0.03f * height, 0.04f * height);
}

static void choose_pair(search *jobs, sn_arm arms[2]) {
    sn_arm lists[2][3 * KEPT];
    int counts[2] = {0};
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < jobs[side].kept_count; i++)
            lists[side][counts[side]++] = jobs[side].kept[i];
        for (int i = 0; i < jobs[!side].kept_count; i++) {
            sn_arm image = jobs[!side].kept[i];
            settle(&jobs[side], &image, 0, 1, 0);
            lists[side][counts[side]++] = image;
            settle(&jobs[side], &image, 0.02f * jobs->trunk->height, 0.4f, i ? 4 : 12);
            lists[side][counts[side]++] = image;
        }
    }
    float least = INFINITY;
    arms[0] = lists[0][0];
    arms[1] = lists[1][0];
    for (const sn_arm *left = lists[0]; left < lists[0] + counts[0]; left++)
        for (const sn_arm *right = lists[1]; right < lists[1] + counts[1]; right++) {
            float cost = left->cost + right->cost + mismatch(left, right, jobs->trunk->height);
            if (cost < least) {
                least = cost;
                arms[0] = *left;
                arms[1] = *right;
            }
        }
}

/* Shoulders have a neck above them, and seldom a neck with most of the body's bulk over it below them. */
static void weigh_shoulder_heights(search *job) {
    const sn_trunk *trunk = job->trunk;
    float neck_below = 0;
    for (int row = 0; row < trunk->rows; row++) {
        float y = trunk->view->solid.origin.y + (float)row, chin_y;
        const sn_slice *below = sn_slice_at(trunk, y - 0.03f * trunk->height);
        if (y > 0.33f * trunk->height)
            neck_below = sn_max(neck_below, below->neckness - 0.6f);
        job->shoulder_costs[row] = 1.3f * sn_find_neck(trunk, y, 0.035f * trunk->height, &chin_y) + 1.2f * neck_below +
                                   beyond(y / trunk->height, 0.25f, 0.86f, 0.05f);
    }
}

sinew_status sn_find_arms(sn_arena *scratch, const sn_trunk *trunk, const sn_leg legs[2], sn_arm arms[2]) {
    search *jobs = SN_NEW(scratch, search, 2);
    ball *balls = SN_NEW(scratch, ball, MAX_BALLS);
    SN_TRY(sn_arena_status(scratch));
    int skin = count_skin(&trunk->view->solid), sides = sn_view_is_symmetric(trunk->view) ? 1 : 2;
    for (int side = 0; side < sides; side++) {
        search *job = &jobs[side];
        job->trunk = trunk;
        job->sign = sn_side_sign(side);
        weigh_shoulder_heights(job);
        sample_skin(job, balls, list_body_balls(job, &legs[side], balls), skin);
        search_side(job);
    }
    arms[0] = jobs[0].kept[0];
    for (int i = 1; i < jobs[0].kept_count; i++)
        arms[0] = jobs[0].kept[i].cost < arms[0].cost ? jobs[0].kept[i] : arms[0];
    arms[1] = arms[0];
    if (sides == 2)
        choose_pair(jobs, arms);
    arms[1].shoulder = sn_mirrored(arms[1].shoulder);
    arms[1].elbow = sn_mirrored(arms[1].elbow);
    arms[1].tip = sn_mirrored(arms[1].tip);
    return SINEW_OK;
}
