/* Curling and spreading fingers, about axes that come from the hand's shape and not from its bones' own. */
#include "motion/t_pose.h"
#include "sinew/posing.h"

/* Degrees at each joint of a closed hand, and at the knuckle toward the thumb's side of a spread one. */
static const float finger_curls[SN_FINGER_LINKS] = {82, 95, 55}, thumb_curls[SN_FINGER_LINKS] = {18, 42, 50};
static const float spreads[SINEW_FINGER_COUNT] = {25, 14, 2, -10, -22};

sinew_hand_pose sinew_hand_pose_preset(sinew_hand_preset preset) {
    static const sinew_hand_pose presets[] = {
        [SINEW_HAND_RELAXED] = {{0.15f, 0.16f, 0.22f, 0.27f, 0.32f}, {-0.3f, 0, 0, 0, 0}},
        [SINEW_HAND_FIST] = {{1, 1, 1, 1, 1}, {-0.2f, -0.2f, -0.2f, -0.2f, -0.2f}},
        [SINEW_HAND_OPEN] = {{-0.1f, -0.05f, -0.05f, -0.05f, -0.05f}, {0.8f, 0.8f, 0.8f, 0.8f, 0.8f}},
        [SINEW_HAND_POINT] = {{0.9f, 0, 1, 1, 1}, {-0.2f, 0, -0.2f, -0.2f, -0.2f}},
        [SINEW_HAND_GRIP] = {{0.65f, 0.55f, 0.6f, 0.63f, 0.66f}, {0}},
    };
    assert((size_t)preset < SN_COUNT(presets));
    return presets[preset];
}

/* In the T-pose. Fingers close toward the palm; the thumb drops below it, and then folds across. */
static sinew_vec3 curl_axis(sinew_role role) {
    bool across = role.chain == SINEW_CHAIN_THUMB && role.link > 0;
    return sn_unit(sn_cross(sn_t_pose_direction(role), across ? sn_vec3(0, -0.35f, -1) : sn_vec3(0, -1, 0)));
}

static void pose_finger(const sn_staged *body, sinew_role role, float curl, float spread, sinew_transform *pose) {
    const sinew_anatomy *anatomy = body->anatomy;
    const sn_chain *chain = &anatomy->chains[role.chain][role.side];
    bool thumb = role.chain == SINEW_CHAIN_THUMB;
    sinew_quat above = sn_turn_from_t_pose(body, sn_first_of(anatomy, SINEW_CHAIN_HAND, role.side));
    for (role.link = 0; role.link < sn_min_int(chain->count, SN_FINGER_LINKS); role.link++) {
        const sinew_bone *bone = &anatomy->skeleton->bones[chain->bones[role.link]];
        sinew_quat own = sn_turn_from_t_pose(body, chain->bones[role.link]);
        sinew_vec3 along = sn_t_pose_direction(role), axis = sn_rotate(own, curl_axis(role));
        /* A finger that was modelled bent has less far to go. */
        float bent = sn_signed_angle(sn_rotate(above, along), sn_rotate(own, along), axis);
        float closed = sn_radians((thumb ? thumb_curls : finger_curls)[role.link]);
        sinew_quat turn = sn_quat_about(axis, curl * (closed - sn_clamp(bent, -0.5f * closed, closed)));
        if (role.link == 0) {
            float fan = spread * sn_radians(spreads[role.chain - SINEW_CHAIN_THUMB]);
            turn = sn_quat_mul(turn, sn_quat_about(sn_rotate(above, sn_vec3(0, -sn_side_sign(role.side), 0)), fan));
        }
        sinew_quat parent =
            sn_quat_mul(body->into_stage, sn_parent_rotation(anatomy->skeleton, chain->bones[role.link]));
        sinew_quat posed = sn_quat_mul(turn, sn_quat_mul(body->into_stage, bone->rotation));
        pose[chain->bones[role.link]].rotation = sn_quat_unit(sn_quat_mul(sn_quat_inverse(parent), posed));
        above = own;
    }
}

static float within(float value, float low, float high) { return isnan(value) ? 0 : sn_clamp(value, low, high); }

void sinew_pose_hand(const sinew_anatomy *anatomy, sinew_side side, const sinew_hand_pose *hand,
                     sinew_transform *pose) {
    assert(side == SINEW_SIDE_LEFT || side == SINEW_SIDE_RIGHT);
    sn_staged body = {anatomy, sn_quat_inverse(anatomy->orientation)};
    for (int i = 0; i < SINEW_FINGER_COUNT; i++)
        pose_finger(&body, (sinew_role){(sinew_chain)(SINEW_CHAIN_THUMB + i), side, 0},
                    within(hand->curl[i], -0.5f, 1.25f), within(hand->spread[i], -1, 2), pose);
}
