#include "motion/posed_rest.h"

static const float uneven = 0.04f; /* legs, by which twin joints miss each other's mirror image */
/* Degrees. A trunk or a head may lean as far as the first in a T-pose, and the second is beyond doubt. */
static const float usual_lean = 8, clear_lean = 14;

static sinew_vec3 joint_of(const sn_puppet *puppet, sinew_chain kind, sinew_side side) {
    return puppet->rest[sn_first_of(puppet->body.anatomy, kind, side)];
}

static sinew_vec3 leftward(const sn_puppet *puppet, sinew_chain limb) {
    return sn_unit(sn_sub(joint_of(puppet, limb, SINEW_SIDE_LEFT), joint_of(puppet, limb, SINEW_SIDE_RIGHT)));
}

bool sn_rest_is_posed(const sn_puppet *puppet) {
    static const sinew_chain joints[] = {SINEW_CHAIN_FOREARM, SINEW_CHAIN_HAND, SINEW_CHAIN_LOWER_LEG,
                                         SINEW_CHAIN_FOOT};
    for (size_t i = 0; i < SN_COUNT(joints); i++) {
        int left = sn_first_of(puppet->body.anatomy, joints[i], SINEW_SIDE_LEFT);
        int right = sn_first_of(puppet->body.anatomy, joints[i], SINEW_SIDE_RIGHT);
        if (left < 0 || right < 0)
            continue;
        sinew_vec3 across = leftward(puppet, SINEW_CHAIN_UPPER_LEG), own = puppet->rest[left];
        sinew_vec3 mirrored = sn_add_scaled(own, across, -2 * sn_dot(sn_sub(own, puppet->centre), across));
        if (sn_distance(mirrored, puppet->rest[right]) > uneven * puppet->leg_length)
            return true;
    }
    return false;
}

/* Of the 24 turns that a bone would have, were its axes the stage's in the T-pose, the nearest to `guess`. */
static sinew_quat turn_by_axes(const sn_puppet *puppet, int bone, sinew_quat guess) {
    sinew_quat axes = sn_quat_mul(sn_quat_inverse(guess), puppet->axes[bone]);
    sinew_vec3 y = sn_nearest_axis(sn_rotate(axes, sn_vec3(0, 1, 0)));
    sinew_vec3 x = sn_nearest_axis(sn_reject(sn_rotate(axes, sn_vec3(1, 0, 0)), y));
    return sn_quat_mul(puppet->axes[bone], sn_quat_inverse(sn_quat_from_axes(x, y, sn_cross(x, y))));
}

/* Takes the turn as far as `lean` shows that the bone is not as in a T-pose. */
static void mend(sn_puppet *puppet, int bone, sinew_quat turn, float lean) {
    float trust = sn_smoothstep(sn_radians(usual_lean), sn_radians(clear_lean), lean);
    puppet->from_t_pose[bone] = sn_quat_slerp(puppet->from_t_pose[bone], turn, trust);
}

static bool has_left_along(sinew_quat turn, sinew_vec3 left, float degrees) {
    return sn_angle(sn_rotate(turn, sn_vec3(1, 0, 0)), left) < sn_radians(degrees);
}

void sn_read_trunk_from_axes(sn_puppet *puppet) {
    const sinew_anatomy *anatomy = puppet->body.anatomy;
    const sn_chain *spine = &anatomy->chains[SINEW_CHAIN_SPINE][SINEW_SIDE_MIDDLE];
    const sn_chain *neck = &anatomy->chains[SINEW_CHAIN_NECK][SINEW_SIDE_MIDDLE];
    sinew_vec3 left = leftward(puppet, SINEW_CHAIN_UPPER_LEG);
    sinew_vec3 shoulders = sn_lerp(joint_of(puppet, SINEW_CHAIN_UPPER_ARM, SINEW_SIDE_LEFT),
                                   joint_of(puppet, SINEW_CHAIN_UPPER_ARM, SINEW_SIDE_RIGHT), 0.5f);
    sinew_quat turns[SN_CHAIN_CAPACITY + 1]; /* the hips', then the spine's */
    turns[0] =
        turn_by_axes(puppet, puppet->hips, sn_quat_aim(sn_reject(sn_sub(shoulders, puppet->centre), left), left));
    for (int i = 0; i < spine->count; i++)
        turns[i + 1] = turn_by_axes(puppet, spine->bones[i], turns[i]);
    sinew_quat chest = turns[spine->count], head = chest;
    if (!has_left_along(turns[0], left, 10) || !has_left_along(chest, leftward(puppet, SINEW_CHAIN_UPPER_ARM), 20))
        return;
    /* One spine bone's axes may follow the back's own curve by 20 degrees, so the whole trunk has to lean. */
    float lean = sn_angle(sn_sub(shoulders, puppet->centre), sn_vec3(0, 1, 0));
    for (int i = 0; i <= spine->count; i++)
        mend(puppet, i ? spine->bones[i - 1] : puppet->hips, turns[i], lean);
    for (int i = 0; i < neck->count; i++)
        head = turn_by_axes(puppet, neck->bones[i], head);
    int skull = sn_first_of(anatomy, SINEW_CHAIN_HEAD, SINEW_SIDE_MIDDLE);
    if (skull >= 0) {
        head = turn_by_axes(puppet, skull, head);
        mend(puppet, skull, head, 2 * acosf(sn_min(fabsf(sn_quat_dot(puppet->from_t_pose[skull], head)), 1)));
    }
    chest = puppet->from_t_pose[sn_chest_of(anatomy)];
    head = skull >= 0 ? puppet->from_t_pose[skull] : chest;
    for (int i = 0; i < puppet->count; i++) {
        sinew_role role = anatomy->facts[i].role;
        if (role.chain == SINEW_CHAIN_NECK) /* many a neck's axes lean forward even in a T-pose */
            puppet->from_t_pose[i] = sn_quat_slerp(chest, head, (float)(role.link + 1) / (float)(neck->count + 1));
        else if (role.chain == SINEW_CHAIN_SHOULDER)
            puppet->from_t_pose[i] = chest;
        else if (role.chain == SINEW_CHAIN_TAIL)
            puppet->from_t_pose[i] = puppet->from_t_pose[puppet->hips];
        else if (role.chain == SINEW_CHAIN_JAW || role.chain == SINEW_CHAIN_EAR || role.chain == SINEW_CHAIN_EYE)
            puppet->from_t_pose[i] = head;
    }
}
