/* A puppet's legs: which bones fold, where they touch the floor, and reaching for a goal.

   A leg of any number of bones has one way to shorten, by folding each joint further the way that it is bent, and one
   way to lengthen, by straightening them all. So one number is sought, and the answer cannot jump between frames. */
#include "motion/puppet.h"

static const float paw_height = 0.2f;  /* of a leg's height: a bone that starts lower is part of the foot */
static const float usual_foot = 0.15f; /* of a leg, from the ankle to the ball */

static sinew_vec3 joint_at_rest(const sn_puppet *puppet, const sn_leg *leg, int joint) {
    return joint < leg->count ? puppet->rest[leg->bones[joint]] : leg->ankle.rest;
}

sinew_vec3 sn_leg_span(const sn_puppet *puppet, const sn_leg *leg, int link) {
    return sn_sub(joint_at_rest(puppet, leg, link + 1), joint_at_rest(puppet, leg, link));
}

/* A leg that ends in no foot ends at its tail, or else on the floor below it. */
static void end_without_foot(const sn_puppet *puppet, sn_leg *leg) {
    int last = leg->bones[leg->count - 1];
    sinew_vec3 head = puppet->rest[last], span = sn_bone_span(&puppet->body, last);
    if (!(span.y < 0))
        span = sn_vec3(0, head.y > 0 ? -head.y : -sn_distance(head, puppet->rest[puppet->hips]), 0);
    leg->foot = -1;
    leg->ankle = leg->toe = (sn_mark){last, sn_add(head, span)};
}

static void end_in_foot(const sn_puppet *puppet, sn_leg *leg, int foot) {
    sinew_vec3 span = sn_bone_span(&puppet->body, foot);
    float usual = usual_foot * sn_distance(puppet->rest[leg->bones[0]], puppet->rest[foot]);
    if (sn_joint_after(puppet->body.anatomy, foot) < 0 && sn_length(span) > usual) /* its length is only a guess */
        span = sn_scale(sn_unit(span), usual);
    leg->foot = foot;
    leg->ankle = leg->toe = (sn_mark){foot, puppet->rest[foot]};
    bool person = puppet->body.anatomy->plan == SINEW_PLAN_HUMANOID;
    if (span.z > 0.3f * sn_length(span) ||
        (person && sn_first_of(puppet->body.anatomy, SINEW_CHAIN_TOE, leg->role.side) >= 0))
        leg->toe.rest = sn_add(leg->toe.rest, span);
    else /* it has toes even if its skeleton has none */
        leg->toe.rest.z += person ? usual : 0.6f * usual;
}

static void find_person_leg(const sn_puppet *puppet, sinew_side side, sn_leg *leg) {
    const sinew_anatomy *anatomy = puppet->body.anatomy;
    int shin = sn_first_of(anatomy, SINEW_CHAIN_LOWER_LEG, side), foot = sn_first_of(anatomy, SINEW_CHAIN_FOOT, side);
    *leg = (sn_leg){.role = {SINEW_CHAIN_UPPER_LEG, side, 0},
                    .count = shin >= 0 ? 2 : 1,
                    .bones = {sn_first_of(anatomy, SINEW_CHAIN_UPPER_LEG, side), shin}};
    leg->hinges[1] = sn_rotate(puppet->from_t_pose[leg->bones[0]], sn_t_pose_hinge(leg->role));
    if (foot >= 0)
        end_in_foot(puppet, leg, foot);
    else
        end_without_foot(puppet, leg);
}

/* A joint folds the way that it is bent. If it is straight: stifle and wrist forward, elbow and hock back. A wrist
   that stands bent back, as a dog's does, still folds forward. */
static void find_hinges(const sn_puppet *puppet, sn_leg *leg) {
    for (int i = 1; i < leg->count; i++) {
        sinew_vec3 above = sn_leg_span(puppet, leg, i - 1), below = sn_leg_span(puppet, leg, i);
        sinew_vec3 bend = sn_cross(sn_unit(above), sn_unit(below));
        bool front = leg->role.chain == SINEW_CHAIN_FRONT_LEG, last = i == leg->count - 1;
        bool forward = front ? last : i == 1 && leg->count > 2, wrist = front && last && leg->count > 2;
        sinew_vec3 usual = sn_unit_or(sn_reject(sn_vec3(forward ? 1 : -1, 0, 0), sn_unit(above)), sn_vec3(0, 0, 1));
        leg->hinges[i] = sn_length(bend) > 0.25f && !wrist ? sn_unit(bend) : usual;
        leg->stops[i] = sn_min(sn_signed_angle(above, below, leg->hinges[i]), 0);
    }
}

static void find_animal_leg(const sn_puppet *puppet, sinew_chain kind, sinew_side side, sn_leg *leg) {
    const sn_chain *chain = &puppet->body.anatomy->chains[kind][side];
    const sinew_vec3 *rest = puppet->rest;
    int last = chain->count - 1, first = 0, foot = last;
    float top = rest[chain->bones[0]].y, lowest = rest[chain->bones[last]].y;
    /* Models stand on zero, unless that is far from the leg's end. */
    float floor = lowest > 0 && lowest < 0.6f * top ? 0 : lowest, height = top - floor;
    while (foot > 2 && rest[chain->bones[foot - 1]].y - floor < paw_height * height)
        foot--;
    bool has_foot = foot >= 2 && rest[chain->bones[foot]].y - floor < 1.5f * paw_height * height;
    int end = has_foot ? foot : chain->count;
    for (; end - first > 2; first++) { /* a bone that only leads out from the trunk does not fold */
        sinew_vec3 span = sn_sub(rest[chain->bones[first + 1]], rest[chain->bones[first]]);
        if (fabsf(span.x) < 0.7f * sn_length(span) && -span.y > 0.08f * height && end - first <= 3)
            break;
    }
    *leg = (sn_leg){.role = {kind, side, first}, .count = sn_min_int(end - first, SN_MAX_LEG_BONES)};
    for (int i = 0; i < leg->count; i++)
        leg->bones[i] = chain->bones[first + i];
    if (has_foot)
        end_in_foot(puppet, leg, chain->bones[foot]);
    else
        end_without_foot(puppet, leg);
    find_hinges(puppet, leg);
}

void sn_find_legs(sn_puppet *puppet) {
    bool person = puppet->body.anatomy->plan == SINEW_PLAN_HUMANOID;
    puppet->leg_count = person ? 2 : 4;
    for (int i = 0; i < puppet->leg_count; i++) {
        sn_leg *leg = &puppet->legs[i];
        sinew_side side = i % 2 ? SINEW_SIDE_RIGHT : SINEW_SIDE_LEFT;
        if (person)
            find_person_leg(puppet, side, leg);
        else
            find_animal_leg(puppet, i < 2 ? SINEW_CHAIN_BACK_LEG : SINEW_CHAIN_FRONT_LEG, side, leg);
        for (int k = 0; k < leg->count; k++)
            leg->length += sn_length(sn_leg_span(puppet, leg, k));
        float length = person ? leg->length : sn_distance(puppet->rest[leg->bones[0]], leg->ankle.rest);
        puppet->leg_length += length / (float)puppet->leg_count;
    }
    puppet->centre = sn_lerp(puppet->rest[puppet->legs[0].bones[0]], puppet->rest[puppet->legs[1].bones[0]], 0.5f);
}

/* A posed leg, and for the joint above each bone its two ways to go. */
typedef struct folding {
    int count;
    sinew_quat stopped[SN_MAX_LEG_BONES]; /* brings each bone back within its joint's range */
    sinew_vec3 spans[SN_MAX_LEG_BONES];
    sinew_vec3 fold_axes[SN_MAX_LEG_BONES], bend_axes[SN_MAX_LEG_BONES];
    float folds[SN_MAX_LEG_BONES], bends[SN_MAX_LEG_BONES];
} folding;

/* `amount` runs from -1, straight, to 1, shut. Returns the way from the hip to the ankle. */
static sinew_vec3 fold(const folding *leg, float amount, sinew_quat turns[SN_MAX_LEG_BONES]) {
    sinew_vec3 way = leg->spans[0];
    turns[0] = SN_QUAT_IDENTITY;
    for (int i = 1; i < leg->count; i++) {
        sinew_quat joint = amount > 0 ? sn_quat_about(leg->fold_axes[i], amount * leg->folds[i])
                                      : sn_quat_about(leg->bend_axes[i], amount * leg->bends[i]);
        turns[i] = sn_quat_mul(turns[i - 1], joint);
        way = sn_add(way, sn_rotate(turns[i], leg->spans[i]));
    }
    return way;
}

static folding measure_folding(const sn_puppet *puppet, const sn_stance *stance, const sn_leg *leg) {
    const float hinge_bias = 0.3f, least_share = 0.2f, tightest = sn_radians(165);
    bool animal = puppet->leg_count > 2;
    folding made = {.count = leg->count, .stopped = {SN_QUAT_IDENTITY}};
    float most = 0, folded[SN_MAX_LEG_BONES];
    for (int i = 0; i < leg->count; i++) {
        sinew_vec3 end =
            i + 1 < leg->count ? stance->places[leg->bones[i + 1]] : sn_mark_place(puppet, stance, leg->ankle);
        made.spans[i] = sn_sub(end, stance->places[leg->bones[i]]);
        if (i == 0)
            continue;
        sinew_vec3 hinge =
            sn_rotate(sn_quat_mul(made.stopped[i - 1], stance->turns[leg->bones[i - 1]]), leg->hinges[i]);
        /* Another animal's leg may bend the other way here, which this one's joint cannot. */
        float angle = sn_signed_angle(made.spans[i - 1], sn_rotate(made.stopped[i - 1], made.spans[i]), hinge);
        float beyond = animal && angle > -tightest ? sn_max(leg->stops[i] - angle, 0) : 0;
        made.stopped[i] = sn_quat_mul(sn_quat_about(hinge, beyond), made.stopped[i - 1]);
        made.spans[i] = sn_rotate(made.stopped[i], made.spans[i]);
        sinew_vec3 bend = sn_cross(sn_unit(made.spans[i - 1]), sn_unit(made.spans[i]));
        made.bend_axes[i] = sn_unit_or(bend, hinge);
        made.fold_axes[i] = animal ? hinge : sn_unit_or(sn_add_scaled(bend, hinge, hinge_bias), hinge);
        made.bends[i] = sn_angle(made.spans[i - 1], made.spans[i]);
        folded[i] = animal ? sn_max(angle + beyond, i == 1 ? 2 * least_share : -least_share) : made.bends[i];
        most = sn_max(most, folded[i]);
    }
    for (int i = 1; i < leg->count; i++) /* a lower joint that is locked straight stays nearly so */
        made.folds[i] = sn_max(tightest - made.bends[i], 0) * (least_share + folded[i]) / (least_share + most);
    return made;
}

void sn_stance_reach(const sn_puppet *puppet, sn_stance *stance, const sn_leg *leg, sinew_vec3 goal) {
    enum { HALVINGS = 22 };
    folding posed = measure_folding(puppet, stance, leg);
    sinew_vec3 wanted = sn_sub(goal, stance->places[leg->bones[0]]);
    sinew_quat turns[SN_MAX_LEG_BONES];
    sinew_vec3 way = fold(&posed, 0, turns);
    float excess = sn_length(way) - sn_length(wanted);
    if (fabsf(excess) > 1e-5f * leg->length) {
        float low = excess > 0 ? 0 : -1, high = low + 1;
        for (int i = 0; i < HALVINGS; i++) {
            float middle = (low + high) / 2;
            way = fold(&posed, middle, turns);
            *(sn_length(way) > sn_length(wanted) ? &low : &high) = middle;
        }
    }
    sinew_quat aim = sn_quat_between(way, wanted);
    for (int i = 0; i < leg->count; i++) {
        int bone = leg->bones[i];
        stance->turns[bone] =
            sn_quat_unit(sn_quat_mul(sn_quat_mul(aim, turns[i]), sn_quat_mul(posed.stopped[i], stance->turns[bone])));
        stance->held[bone] = true;
    }
}

float sn_drop_to_reach(sinew_vec3 top, sinew_vec3 goal, float reach) {
    sinew_vec3 way = sn_sub(top, goal);
    float level = reach * reach - way.x * way.x - way.z * way.z;
    return sn_max(way.y - sqrtf(sn_max(level, 0)), 0);
}
