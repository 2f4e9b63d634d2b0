#include "motion/t_pose.h"

static int first_finger(const sinew_anatomy *anatomy, sinew_side side, int from, int step) {
    for (int kind = from; kind >= SINEW_CHAIN_INDEX && kind <= SINEW_CHAIN_PINKY; kind += step)
        if (anatomy->chains[kind][side].count > 0)
            return anatomy->chains[kind][side].bones[0];
    return -1;
}

int sn_joint_after(const sinew_anatomy *anatomy, int bone) {
    sinew_role role = anatomy->facts[bone].role;
    int next = sinew_anatomy_find(anatomy, (sinew_role){role.chain, role.side, role.link + 1});
    if (role.chain == SINEW_CHAIN_UPPER_ARM || role.chain == SINEW_CHAIN_FOREARM ||
        (role.chain >= SINEW_CHAIN_UPPER_LEG && role.chain <= SINEW_CHAIN_FOOT))
        next = sn_first_of(anatomy, (sinew_chain)(role.chain + 1), role.side);
    return sn_either_bone(next, anatomy->facts[bone].next);
}

/* A last bone runs along the same local axis as its parent, if that one runs along an axis. */
static sinew_vec3 span_like_parent(const sinew_anatomy *anatomy, int bone) {
    const sinew_bone *bones = anatomy->skeleton->bones;
    int parent = bones[bone].parent;
    if (parent >= 0 && anatomy->facts[parent].role.chain == SINEW_CHAIN_TAIL)
        return sn_sub(bones[bone].head, bones[parent].head);
    if (parent < 0 || anatomy->facts[parent].role.side == SINEW_SIDE_MIDDLE)
        return sn_vec3(0, 0, 0);
    sinew_vec3 local = sn_rotate(sn_quat_inverse(bones[parent].rotation), sn_sub(bones[bone].head, bones[parent].head));
    bool along_axis = sn_dot(sn_unit(local), sn_nearest_axis(local)) > 0.999f;
    return along_axis ? sn_rotate(bones[bone].rotation, local) : sn_vec3(0, 0, 0);
}

sinew_vec3 sn_bone_span(const sn_staged *body, int bone) {
    const sinew_anatomy *anatomy = body->anatomy;
    const sinew_bone *self = &anatomy->skeleton->bones[bone];
    sinew_role role = anatomy->facts[bone].role;
    int next = sn_joint_after(anatomy, bone);
    sinew_vec3 end = next >= 0 ? sn_head_of(anatomy, next) : self->tail;
    if (role.chain == SINEW_CHAIN_HAND) {
        int index = first_finger(anatomy, role.side, SINEW_CHAIN_INDEX, 1);
        int last = first_finger(anatomy, role.side, SINEW_CHAIN_PINKY, -1);
        if (index >= 0 && sn_distance(sn_head_of(anatomy, index), self->head) > 0.05f * anatomy->facts[bone].reach)
            end = sn_lerp(sn_head_of(anatomy, index), sn_head_of(anatomy, last), 0.5f);
        else if (!sn_says(anatomy, next, SN_WORD(END)))
            end = self->tail; /* a thumb or a socket says nothing of where the hand points */
    }
    sinew_vec3 span = sn_sub(end, self->head);
    if (next < 0 && !(sn_length(span) > 0) && role.chain != SINEW_CHAIN_FOOT && role.chain != SINEW_CHAIN_HAND)
        span = span_like_parent(anatomy, bone);
    return sn_rotate(body->into_stage, span);
}

sinew_vec3 sn_t_pose_direction(sinew_role role) {
    float out = sn_side_sign(role.side);
    if (role.chain == SINEW_CHAIN_THUMB)
        return sn_unit(sn_vec3(0.75f * out, -0.35f, 0.55f));
    return role.chain >= SINEW_CHAIN_UPPER_LEG ? sn_vec3(0, -1, 0) : sn_vec3(out, 0, 0);
}

sinew_vec3 sn_t_pose_hinge(sinew_role role) {
    return role.chain >= SINEW_CHAIN_UPPER_LEG ? sn_vec3(1, 0, 0) : sn_vec3(0, -sn_side_sign(role.side), 0);
}

static sinew_quat swing_to_rest(const sn_staged *body, int bone, sinew_quat above) {
    sinew_vec3 direction = sn_rotate(above, sn_t_pose_direction(body->anatomy->facts[bone].role));
    return sn_quat_mul(sn_quat_between(direction, sn_bone_span(body, bone)), above);
}

/* The line between two joints that mirror each other shows how far the trunk is turned there. */
static sinew_quat turn_of_girdle(const sn_staged *body, sinew_chain limb) {
    int left = sn_first_of(body->anatomy, limb, SINEW_SIDE_LEFT);
    int right = sn_first_of(body->anatomy, limb, SINEW_SIDE_RIGHT);
    sinew_vec3 across = sn_sub(sn_staged_head(body, left), sn_staged_head(body, right));
    float yaw = across.x > 0 ? atan2f(-across.z, across.x) : 0;
    /* Less is more likely an uneven skeleton than a turned body. */
    return sn_quat_about(sn_vec3(0, 1, 0), yaw * sn_smoothstep(sn_radians(4), sn_radians(10), fabsf(yaw)));
}

/* A clearly bent joint shows its hinge, and with it the limb's roll. */
static sinew_quat turn_of_upper_limb(const sn_staged *body, int bone, sinew_quat girdle) {
    sinew_role role = body->anatomy->facts[bone].role;
    sinew_quat turn = swing_to_rest(body, bone, girdle);
    int lower = sn_first_of(body->anatomy, (sinew_chain)(role.chain + 1), role.side);
    if (lower < 0)
        return turn;
    sinew_vec3 axis = sn_unit(sn_bone_span(body, bone)), below = sn_bone_span(body, lower);
    float roll = sn_signed_angle(sn_rotate(turn, sn_t_pose_hinge(role)), sn_cross(axis, below), axis);
    float trust = sn_smoothstep(sn_radians(18), sn_radians(35), sn_angle(axis, below)) *
                  sn_smoothstep(sn_radians(100), sn_radians(70), fabsf(roll));
    return sn_quat_unit(sn_quat_mul(sn_quat_about(axis, roll * trust), turn));
}

/* From the last finger to the first. Some rigs start all fingers at one point, so the next joints may have to tell.
   Zero if none do. */
static sinew_vec3 knuckle_row(const sn_staged *body, int hand, int first, int last) {
    int forearm = sinew_anatomy_carrier(body->anatomy, hand);
    float least = forearm < 0 ? 0 : 0.02f * sn_distance(sn_staged_head(body, forearm), sn_staged_head(body, hand));
    while (first >= 0 && last >= 0) {
        sinew_vec3 row = sn_sub(sn_staged_head(body, first), sn_staged_head(body, last));
        if (sn_length(row) > least)
            return row;
        first = sn_joint_after(body->anatomy, first);
        last = sn_joint_after(body->anatomy, last);
    }
    return sn_vec3(0, 0, 0);
}

/* The row of knuckles shows the hand's roll. A thumb shows it only roughly, so it mends only large errors. */
static sinew_quat turn_of_hand(const sn_staged *body, int bone, sinew_quat forearm) {
    sinew_side side = body->anatomy->facts[bone].role.side;
    sinew_quat turn = swing_to_rest(body, bone, forearm);
    sinew_vec3 axis = sn_rotate(turn, sn_vec3(sn_side_sign(side), 0, 0));
    int index = first_finger(body->anatomy, side, SINEW_CHAIN_INDEX, 1);
    int last = first_finger(body->anatomy, side, SINEW_CHAIN_PINKY, -1);
    int thumb = sn_last_of(body->anatomy, SINEW_CHAIN_THUMB, side);
    sinew_vec3 knuckles = index != last ? knuckle_row(body, bone, index, last) : sn_vec3(0, 0, 0);
    float roll = 0;
    if (sn_length(knuckles) > 0) {
        roll = sn_signed_angle(sn_rotate(turn, sn_vec3(0, 0, 1)), knuckles, axis);
    } else if (thumb >= 0) {
        sinew_vec3 expected = sn_rotate(turn, sn_t_pose_direction((sinew_role){SINEW_CHAIN_THUMB, side, 0}));
        roll = sn_signed_angle(expected, sn_sub(sn_staged_head(body, thumb), sn_staged_head(body, bone)), axis);
        roll *= sn_smoothstep(sn_radians(35), sn_radians(70), fabsf(roll));
    }
    return sn_quat_mul(sn_quat_about(axis, roll), turn);
}

/* A foot at rest is flat on the floor however the leg leans, and may point outward. CMU's leans with the leg. */
static sinew_quat turn_of_foot(const sn_staged *body, int bone, sinew_quat shin) {
    if (body->anatomy->convention == SINEW_NAMES_CMU)
        return shin;
    sinew_vec3 span = sn_bone_span(body, bone);
    if (span.z <= 0.3f * sn_length(span))
        return turn_of_girdle(body, SINEW_CHAIN_UPPER_LEG);
    return sn_quat_about(sn_vec3(0, 1, 0), atan2f(span.x, span.z));
}

static sinew_quat turn_of_role(const sn_staged *body, sinew_chain kind, sinew_side side, int link) {
    return sn_turn_from_t_pose(body, sinew_anatomy_find(body->anatomy, (sinew_role){kind, side, link}));
}

static sinew_quat turn_of_finger(const sn_staged *body, int bone, sinew_role role) {
    bool has_hand = sn_first_of(body->anatomy, SINEW_CHAIN_HAND, role.side) >= 0;
    sinew_chain wrist = has_hand ? SINEW_CHAIN_HAND : SINEW_CHAIN_FOREARM;
    return swing_to_rest(body, bone,
                         role.link > 0 ? turn_of_role(body, role.chain, role.side, role.link - 1)
                                       : turn_of_role(body, wrist, role.side, 0));
}

sinew_quat sn_turn_from_t_pose(const sn_staged *body, int bone) {
    if (bone < 0 || body->anatomy->plan != SINEW_PLAN_HUMANOID)
        return SN_QUAT_IDENTITY;
    sinew_role role = body->anatomy->facts[bone].role;
    sinew_chain above = (sinew_chain)(role.chain - 1);
    if (sn_chain_is_finger(role.chain))
        return turn_of_finger(body, bone, role);
    switch (role.chain) {
    case SINEW_CHAIN_NONE:
        return SN_QUAT_IDENTITY;
    case SINEW_CHAIN_HIPS:
    case SINEW_CHAIN_TAIL:
        return turn_of_girdle(body, SINEW_CHAIN_UPPER_LEG);
    case SINEW_CHAIN_SPINE:
        return sn_quat_slerp(turn_of_girdle(body, SINEW_CHAIN_UPPER_LEG), turn_of_girdle(body, SINEW_CHAIN_UPPER_ARM),
                             (float)(role.link + 1) / (float)body->anatomy->chains[role.chain][role.side].count);
    case SINEW_CHAIN_UPPER_ARM:
    case SINEW_CHAIN_UPPER_LEG:
        return turn_of_upper_limb(body, bone, turn_of_girdle(body, role.chain));
    case SINEW_CHAIN_FOREARM:
    case SINEW_CHAIN_LOWER_LEG:
        return swing_to_rest(body, bone, turn_of_role(body, above, role.side, 0));
    case SINEW_CHAIN_HAND:
        return turn_of_hand(body, bone, turn_of_role(body, above, role.side, 0));
    case SINEW_CHAIN_FOOT:
        return turn_of_foot(body, bone, turn_of_role(body, above, role.side, 0));
    case SINEW_CHAIN_TOE:
        return turn_of_role(body, above, role.side, 0);
    default:
        return turn_of_girdle(body, SINEW_CHAIN_UPPER_ARM);
    }
}
