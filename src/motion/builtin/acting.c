#include "motion/builtin/acting.h"

static float slope_at(const sinew_vec2 *keys, size_t count, size_t i) {
    if (i == 0 || i + 1 == count)
        return 0;
    float before = (keys[i].y - keys[i - 1].y) / (keys[i].x - keys[i - 1].x);
    float after = (keys[i + 1].y - keys[i].y) / (keys[i + 1].x - keys[i].x);
    return before * after > 0 ? 2 * before * after / (before + after) : 0;
}

float sn_through(const sinew_vec2 *keys, size_t count, float phase) {
    size_t i = 0;
    while (i + 2 < count && phase > keys[i + 1].x)
        i++;
    float gap = keys[i + 1].x - keys[i].x, t = sn_clamp((phase - keys[i].x) / gap, 0, 1);
    float bulge = (1 - t) * slope_at(keys, count, i) - t * slope_at(keys, count, i + 1);
    return sn_mix(keys[i].y, keys[i + 1].y, sn_smoothstep(0, 1, t)) + gap * t * (1 - t) * bulge;
}

sinew_quat sn_tilt(float pitch, float yaw, float roll) {
    sinew_quat lean = sn_quat_mul(sn_quat_about(sn_vec3(1, 0, 0), sn_radians(pitch)),
                                  sn_quat_about(sn_vec3(0, 0, 1), sn_radians(roll)));
    return sn_quat_mul(sn_quat_about(sn_vec3(0, 1, 0), sn_radians(yaw)), lean);
}

void sn_turn_role(sn_actor *actor, sinew_chain kind, sinew_side side, sinew_quat turn) {
    sn_hold(actor->puppet, &actor->stance, sn_first_of(actor->puppet->body.anatomy, kind, side), turn);
}

void sn_turn_trunk(sn_actor *actor, sinew_quat hips, sinew_quat chest, sinew_quat head) {
    const sn_chain *spine = &actor->puppet->body.anatomy->chains[SINEW_CHAIN_SPINE][SINEW_SIDE_MIDDLE];
    const sn_chain *neck = &actor->puppet->body.anatomy->chains[SINEW_CHAIN_NECK][SINEW_SIDE_MIDDLE];
    sn_turn_role(actor, SINEW_CHAIN_HIPS, SINEW_SIDE_MIDDLE, hips);
    for (int i = 0; i < spine->count; i++)
        sn_hold(actor->puppet, &actor->stance, spine->bones[i],
                sn_quat_slerp(hips, chest, (float)(i + 1) / (float)spine->count));
    for (int i = 0; i < neck->count; i++)
        sn_hold(actor->puppet, &actor->stance, neck->bones[i],
                sn_quat_slerp(chest, head, (float)(i + 1) / (float)(neck->count + 1)));
    sn_turn_role(actor, SINEW_CHAIN_HEAD, SINEW_SIDE_MIDDLE, head);
}

void sn_wag_tail(sn_actor *actor, sinew_quat hips, sn_wag wag, float phase) {
    const float lag = 0.35f; /* of a wave, from the root to the tip */
    const sn_puppet *puppet = actor->puppet;
    const sn_chain *tail = &puppet->body.anatomy->chains[SINEW_CHAIN_TAIL][SINEW_SIDE_MIDDLE];
    for (int i = 0; i < tail->count; i++) {
        float along = (float)(i + 1) / (float)tail->count, strength = sn_mix(0.25f, 1, along);
        /* It sways to the side whether it hangs, trails or stands. */
        sinew_vec3 span = sn_unit_or(
            sn_bone_span(&puppet->body, tail->bones[sn_min_int(i, sn_max_int(tail->count - 2, 0))]), sn_vec3(0, 0, -1));
        sinew_vec3 axis = sn_unit_or(sn_cross(span, sn_vec3(1, 0, 0)), sn_vec3(0, 1, 0));
        float sway = strength * wag.sway * sn_wave(phase, wag.sway_count, lag * along / wag.sway_count);
        float bounce = strength * wag.bounce * sn_wave(phase, wag.bounce_count, lag * along / wag.bounce_count);
        sinew_quat turn = sn_quat_mul(sn_tilt(bounce - wag.lift * span.y, 0, 0), sn_quat_about(axis, sn_radians(sway)));
        sn_hold(puppet, &actor->stance, tail->bones[i], sn_quat_mul(hips, turn));
    }
}

sinew_vec3 sn_home_of(const sn_actor *actor, int leg, float gather) {
    const sn_puppet *puppet = actor->puppet;
    const sn_leg *left = &puppet->legs[leg & ~1], *right = left + 1;
    sinew_vec3 top = sn_lerp(puppet->rest[left->bones[0]], puppet->rest[right->bones[0]], 0.5f);
    sinew_vec3 home = sn_lerp(left->ankle.rest, right->ankle.rest, 0.5f);
    float width = fabsf(left->ankle.rest.x - right->ankle.rest.x) / 2;
    float top_width = fabsf(puppet->rest[left->bones[0]].x - puppet->rest[right->bones[0]].x) / 2;
    if (puppet->leg_count == 2 && width > top_width) /* a lizard keeps its sprawl */
        width = sn_mix(width, top_width, gather);
    return sn_vec3(top.x + (leg % 2 ? -width : width), sn_min(left->ankle.rest.y, right->ankle.rest.y),
                   sn_mix(home.z, top.z, gather));
}

/* From the ankle to where the foot bends, when it points forward. */
static sinew_vec3 ball_of(const sn_puppet *puppet, const sn_leg *leg) {
    sinew_vec3 ball = sn_sub(leg->toe.rest, leg->ankle.rest);
    return leg->foot < 0 ? ball : sn_rotate(sn_quat_inverse(puppet->from_t_pose[leg->foot]), ball);
}

/* A long foot on a short leg tips less. */
static float fit_pitch(const sn_actor *actor, int leg, float pitch) {
    float length = sn_length(ball_of(actor->puppet, &actor->puppet->legs[leg])) / actor->puppet->leg_length;
    return pitch * sn_clamp(0.22f / sn_max(length, 1e-6f), 0.3f, 1);
}

static void turn_foot(sn_actor *actor, int index, float pitch, float toe_pitch) {
    const sn_puppet *puppet = actor->puppet;
    const sn_leg *leg = &puppet->legs[index];
    if (leg->foot < 0)
        return;
    sn_hold(puppet, &actor->stance, leg->foot, sn_tilt(pitch, 0, 0));
    int toe = sn_joint_after(puppet->body.anatomy, leg->foot);
    if (toe >= 0 && puppet->body.anatomy->facts[toe].role.chain != SINEW_CHAIN_NONE)
        sn_hold(puppet, &actor->stance, toe, sn_tilt(toe_pitch, 0, 0));
}

static sinew_vec3 ankle_above(const sn_actor *actor, int leg, sinew_vec3 home, float pitch) {
    sinew_vec3 ball = ball_of(actor->puppet, &actor->puppet->legs[leg]);
    if (pitch < 0) /* the heel lies a little behind the ankle */
        return sn_add(home, sn_vec3(0, -0.15f * ball.z * sinf(sn_radians(pitch)), 0));
    return sn_sub(sn_add(home, ball), sn_rotate(sn_tilt(pitch, 0, 0), ball));
}

sinew_vec3 sn_set_foot(sn_actor *actor, int leg, sinew_vec3 home, float pitch) {
    pitch = fit_pitch(actor, leg, pitch);
    turn_foot(actor, leg, pitch, sn_min(pitch, 0));
    actor->loads[leg] = 1;
    return actor->goals[leg] = ankle_above(actor, leg, home, pitch);
}

float sn_take_step(sn_actor *actor, int leg, const sn_step *step, float phase) {
    phase -= floorf(phase);
    sinew_vec3 forward = {0, 0, actor->stride};
    sinew_vec3 print = sn_add_scaled(sn_home_of(actor, leg, step->gather), forward, step->ahead * step->duty - phase);
    if (phase <= step->duty) {
        float t = phase / step->duty, push = sn_clamp((t - 0.5f) / 0.5f, 0, 1);
        sn_set_foot(actor, leg, print, step->strike_pitch * sn_smoothstep(0.2f, 0, t) + step->push_pitch * push * push);
        return 0;
    }
    float t = (phase - step->duty) / (1 - step->duty);
    float push = fit_pitch(actor, leg, step->push_pitch), strike = fit_pitch(actor, leg, step->strike_pitch);
    float pitch =
        SN_THROUGH(t, {0, push}, {0.25f, fit_pitch(actor, leg, step->air_pitch)}, {0.9f, strike}, {1, strike});
    /* It is clear of the floor before it moves on, and has stopped before it lands. */
    float way = sn_smoothstep(0.02f, 0.97f, t), peak = step->lift_peak;
    float arc = sinf(SN_PI / 2 * (t < peak ? t / peak : (1 - t) / (1 - peak)));
    sinew_vec3 ankle =
        sn_lerp(ankle_above(actor, leg, print, push), ankle_above(actor, leg, sn_add(print, forward), strike), way);
    float lowest = ankle_above(actor, leg, print, pitch).y;
    ankle.y = sn_mix(ankle.y, lowest, sn_smoothstep(0, 0.15f, t)) + step->lift * actor->puppet->leg_length * arc;
    turn_foot(actor, leg, pitch, pitch > 0 ? pitch * sn_smoothstep(0, 0.45f, t) : pitch);
    actor->goals[leg] = ankle;
    actor->loads[leg] = sn_smoothstep(0.85f, 1, t);
    return t;
}
