/* Finds arms by what they explain: an arm is the two-link chain whose balls come nearest to the skin that the rest of
   the body leaves over. This holds whether the arm is free, touches the body or is half sunk in it. Chains start from
   every likely hand and shoulder, and slide downhill. The right side is worked on in the mirror. */
#include "base/parallel.h"
#include "rig/guess/person/arm_search.h"

enum { MAX_HANDS = 6, MAX_SHOULDERS = 3, KEPT = 3, LANDMARKS = 12 };
_Static_assert(SN_MAX_ARM_TRIALS >= 2 * MAX_SHOULDERS * (MAX_HANDS + 4), "room for both sides' trials");

static bool is_gesture(const sn_arm *arm) {
    const float sharp_bend = 0.9f;
    return sn_angle(sn_sub(arm->elbow, arm->shoulder), sn_sub(arm->tip, arm->elbow)) > sharp_bend ||
           arm->tip.y - arm->shoulder.y > 0.25f * sn_arm_length(arm);
}

static void settle_range(void *data, size_t begin, size_t end, int worker) {
    sn_arm_search *job = data;
    (void)worker;
    for (size_t i = begin; i < end; i++)
        sn_settle_arm(job, &job->trials[i]);
}

static sinew_status settle_trials(sinew_context *context, sn_arm_search *job) {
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
static int list_shoulders(const sn_arm_search *job, sinew_vec3 shoulders[MAX_SHOULDERS]) {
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

static void try_arm(sn_arm_search *job, int side, sinew_vec3 shoulder, sinew_vec3 elbow, sinew_vec3 tip) {
    job->trials[job->trial_count++] = (sn_arm_trial){side, {shoulder, elbow, tip}, 0.03f, 0.01f, 4};
}

/* Places in the flesh under the unexplained skin, as far from the body and from each other as can be. */
static int list_landmarks(const sn_skin *skin, sinew_vec3 landmarks[LANDMARKS]) {
    float room[SN_MAX_SAMPLES], least = 0.03f * skin->trunk->height;
    for (int i = 0; i < skin->count; i++)
        room[i] = skin->y[i] > 0.15f * skin->trunk->height ? 2 * skin->distance[i] : 0;
    for (int count = 0; count < LANDMARKS; count++) {
        int best = 0;
        for (int i = 1; i < skin->count; i++)
            best = room[i] > room[best] ? i : best;
        if (skin->count == 0 || room[best] < least)
            return count;
        sinew_vec3 point = {skin->x[best], skin->y[best], skin->z[best]};
        for (int i = 0; i < skin->count; i++)
            room[i] = sn_min(room[i], sn_distance(point, sn_vec3(skin->x[i], skin->y[i], skin->z[i])));
        for (int move = 0; move < 6 * (int)least; move++) {
            sinew_vec3 next = sn_add(point, sn_along_axis(move % 3, move % 2 ? 1 : -1));
            point = sn_skin_depth(skin, next) > sn_skin_depth(skin, point) + 0.4f ? next : point;
        }
        landmarks[count] = point;
    }
    return LANDMARKS;
}

/* A bent or raised arm is too far from any ordinary one to slide there, so it starts at the best two landmarks. */
static void try_gesture(sn_arm_search *job, int side, sinew_vec3 shoulder, const sinew_vec3 *landmarks, int count) {
    sn_arm best = {.cost = INFINITY};
    for (int i = 0; i < count * count; i++) {
        sn_arm arm = {shoulder, landmarks[i / count], landmarks[i % count], .gesture = true};
        float upper = sn_distance(shoulder, arm.elbow), lower = sn_distance(arm.elbow, arm.tip);
        if (lower < 0.7f * upper || lower > 2.5f * upper || !is_gesture(&arm))
            continue;
        sn_evaluate_arm(job, &job->skins[side], &arm);
        best = arm.cost < best.cost ? arm : best;
    }
    if (best.cost == INFINITY)
        return;
    try_arm(job, side, shoulder, best.elbow, best.tip);
    job->trials[job->trial_count - 1].arm.gesture = true;
}

static void list_trials(sn_arm_search *job, int side) {
    sinew_vec3 hands[MAX_HANDS], shoulders[MAX_SHOULDERS], landmarks[LANDMARKS];
    int landmark_count = list_landmarks(&job->skins[side], landmarks);
    int hand_count = 0, shoulder_count = list_shoulders(job, shoulders);
    for (int i = 0; i < MAX_HANDS - 1; i++)
        hand_count = add_hand(&job->skins[side], hands, hand_count, i < 3, 0.3f * (float)(i % 3));
    for (int s = 0; s < shoulder_count; s++) {
        sinew_vec3 shoulder = shoulders[s], hanging = {1.4f * shoulder.x, 0.45f * shoulder.y, shoulder.z};
        for (int h = 0; h < hand_count; h++)
            try_arm(job, side, shoulder, sn_lerp(shoulder, hands[h], 0.42f), hands[h]);
        try_arm(job, side, shoulder, sn_lerp(shoulder, hanging, 0.42f), hanging);
        try_gesture(job, side, shoulder, landmarks, landmark_count);
        if (hand_count) /* the outermost place may be an elbow, with the hand on the hip */
            try_arm(job, side, shoulder, hands[0], sn_vec3(shoulder.x, 2 * hands[0].y - shoulder.y, shoulder.z));
    }
    if (hand_count) { /* an arm that sticks straight out needs no neck to be found */
        sinew_vec3 shoulder = {sn_slice_at(job->trunk, hands[0].y)->radius + 1, hands[0].y, hands[0].z};
        try_arm(job, side, shoulder, sn_lerp(shoulder, hands[0], 0.42f), hands[0]);
    }
}

static bool differ(const sn_arm_search *job, const sn_arm *a, const sn_arm *b, float share) {
    return sn_distance(a->tip, b->tip) + sn_distance(a->shoulder, b->shoulder) > share * job->trunk->height;
}

/* Keeps each side's cheapest arms that differ from each other, for a finer search. */
static void keep_best(sn_arm_search *job) {
    int kept = 0, counts[2] = {0};
    for (int i = 0; i < job->trial_count; i++) {
        int best = i;
        for (int k = i; k < job->trial_count; k++)
            best = job->trials[k].arm.cost < job->trials[best].arm.cost ? k : best;
        sn_arm_trial own = job->trials[best];
        job->trials[best] = job->trials[i];
        bool fresh = counts[own.side] < KEPT && (!own.arm.gesture || is_gesture(&own.arm));
        for (const sn_arm_trial *other = job->trials; other < job->trials + kept && fresh; other++)
            fresh = other->side != own.side || differ(job, &other->arm, &own.arm, 0.1f);
        if (fresh) {
            job->trials[kept++] = (sn_arm_trial){own.side, own.arm, 0.02f, 0.004f, 14};
            counts[own.side]++;
        }
    }
    job->trial_count = kept;
}

/* What was found on one side is tried on the other, as it is and settled. */
static void add_images(sn_arm_search *job) {
    for (int i = 0, count = job->trial_count; i < count; i++) {
        sn_arm_trial *own = &job->trials[i];
        own->rounds = 0;
        job->trials[job->trial_count++] = (sn_arm_trial){!own->side, own->arm};
        job->trials[job->trial_count++] = (sn_arm_trial){!own->side, own->arm, 0.02f, 0.004f, 10};
    }
}

/* Arms may be posed differently, but they start at one height and are equally long. */
static float mismatch(const sn_arm *a, const sn_arm *b, float height) {
    /* The slack grows with long arms, or a pair that stops short would always match better. */
    float scale = sn_max(height, 1.5f * (sn_arm_length(a) + sn_arm_length(b)));
    return sn_beyond(sn_distance(a->shoulder, b->shoulder), 0, 0.03f * height, 0.04f * height) +
           sn_beyond(fabsf(sn_arm_length(a) - sn_arm_length(b)), 0, 0.03f * scale, 0.04f * scale);
}

static void choose_pair(const sn_arm_search *job, bool symmetric, sn_arm arms[2]) {
    float least = INFINITY;
    arms[0] = arms[1] = job->trials[0].arm;
    for (const sn_arm_trial *left = job->trials; left < job->trials + job->trial_count; left++)
        for (const sn_arm_trial *right = job->trials; right < job->trials + job->trial_count; right++) {
            float cost = left->arm.cost + right->arm.cost + mismatch(&left->arm, &right->arm, job->trunk->height);
            if ((symmetric ? left == right : left->side < right->side) && cost < least) {
                least = cost;
                arms[0] = left->arm;
                arms[1] = right->arm;
            }
        }
    for (int side = 0; side < 2; side++) {
        arms[side].lead = INFINITY;
        for (const sn_arm_trial *other = job->trials; other < job->trials + job->trial_count; other++)
            if ((symmetric || other->side == side) && differ(job, &other->arm, &arms[side], 0.2f))
                arms[side].lead = sn_min(arms[side].lead, other->arm.cost - arms[side].cost);
    }
    arms[1].shoulder = sn_mirrored(arms[1].shoulder);
    arms[1].elbow = sn_mirrored(arms[1].elbow);
    arms[1].tip = sn_mirrored(arms[1].tip);
}

/* Task 0 weighs the heights, and each of the others samples one side. */
static void prepare(void *data, size_t task, size_t end, int worker) {
    sn_arm_search *job = data;
    (void)end;
    (void)worker;
    if (task == 0)
        sn_weigh_shoulder_heights(job);
    else
        sn_sample_skin(job->trunk, &job->legs[task - 1], (int)task - 1, job->simd, &job->skins[task - 1]);
}

sinew_status sn_find_arms(sn_arena *scratch, const sn_trunk *trunk, const sn_leg legs[2], sn_arm arms[2]) {
    sinew_context *context = scratch->context;
    sn_arm_search *job = SN_NEW(scratch, sn_arm_search, 1);
    SN_TRY(sn_arena_status(scratch));
    job->trunk = trunk;
    job->legs = legs;
    job->simd = context->options.simd;
    bool symmetric = sn_view_is_symmetric(trunk->view);
    /* A raised pair that is symmetric is far more often ears. */
    job->pose_limit = symmetric ? INFINITY : 1;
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
