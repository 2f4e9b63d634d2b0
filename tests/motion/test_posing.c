/* Built-in clips, hands, IK and twist bones. */
#include <stdlib.h>

#include "motion/figures.h"
#include "motion/gait.h"

static void check_builtin(sinew_context *context, const sinew_skeleton *skeleton, const char *name) {
    sinew_clip *clip;
    assert_ok(context, sinew_builtin_clip(context, skeleton, name, NULL, &clip));
    assert_ok(context, sinew_clip_reduce(context, clip, NULL));
    gait_track *track = gait_follow(context, skeleton, clip, 0);
    gait_faults faults = gait_compare(track, track);
    assert_true(sinew_clip_loops(clip) && faults.contacts >= track->leg_count);
    assert_between(faults.slide, 0, 0.01);
    assert_between(faults.sink, 0, 0.01);
    sinew_vec3 travel = sn_sub(track->hips[GAIT_SAMPLES - 1], track->hips[0]);
    bool goes = strstr("walk run trot gallop", name) != NULL;
    assert_between(travel.z, goes ? 0.6 : -1e-4, goes ? 3.2 : 1e-4);
    float shift = 0;
    for (int i = 1; i < GAIT_SAMPLES; i++) {
        shift = sn_max(
            shift, sn_distance(track->hips[i], sn_add_scaled(track->hips[0], travel, (float)i / (GAIT_SAMPLES - 1))));
        for (int leg = 0; leg < track->leg_count; leg++) /* nothing jumps */
            assert_points_near(track->feet[leg][GAIT_ANKLE][i], track->feet[leg][GAIT_ANKLE][i - 1], 0.04);
    }
    assert_between(shift, 0.02, 0.6);
    sinew_transform first[FIGURE_MOST_BONES], last[FIGURE_MOST_BONES];
    sinew_clip_sample(clip, 0, first);
    sinew_clip_sample(clip, sinew_clip_duration(clip), last);
    for (int i = 0; i < sinew_skeleton_bone_count(skeleton); i++)
        assert_near(turn_between(first[i].rotation, last[i].rotation), 0, 2e-3);
    free(track);
    sinew_clip_destroy(clip);
}

static void builtin_clips_loop_shift_weight_and_do_not_slide(void **state) {
    sinew_skeleton *skeletons[] = {
        figure_person(*state, (figure_options){0}).skeleton,
        figure_person(*state, (figure_options){&unreal_names, .thigh = 0.4f, .shin = 0.3f, .width = 1.5f, .droop = 0.9f,
                                               .axes_seed = 5})
            .skeleton,
        figure_person(*state,
                      (figure_options){.size = 100, .stage = {1, 0, 0, 1}, .loose_feet = true, .spine_count = 1})
            .skeleton,
        figure_animal(*state, 0.3f, 2, false),
        figure_animal(*state, 2, 0.7f, true),
    };
    for (int i = 0; i < 5; i++) {
        const char *name;
        int count = 0;
        for (; (name = sinew_builtin_name(i < 3 ? SINEW_PLAN_HUMANOID : SINEW_PLAN_QUADRUPED, (size_t)count)); count++)
            check_builtin(*state, skeletons[i], name);
        assert_int_equal(count, i < 3 ? 5 : 4);
        sinew_clip *clip;
        assert_fails(*state, sinew_builtin_clip(*state, skeletons[i], i < 3 ? "trot" : "wave", NULL, &clip),
                     SINEW_ERROR_ARGUMENT, "idle, walk");
        sinew_skeleton_destroy(skeletons[i]);
    }
}

/* A fingertip in the frame of a left hand in a T-pose, from the wrist. */
static sinew_vec3 fingertip(const figure *person, const sinew_anatomy *anatomy, int right, sinew_hand_pose hand,
                            int finger) {
    sinew_transform pose[FIGURE_MOST_BONES];
    sinew_rest_pose(person->skeleton, pose);
    sinew_pose_hand(anatomy, right ? SINEW_SIDE_RIGHT : SINEW_SIDE_LEFT, &hand, pose);
    sinew_vec3 tip = sn_sub(joint_place(person->skeleton, pose, person->fingertips[right][finger]),
                            joint_place(person->skeleton, pose, person->bones[HAND][right]));
    return sn_rotate(sn_quat_about(sn_vec3(0, 0, 1), 0.8f), sn_mul(tip, sn_vec3(right ? -1 : 1, 1, 1)));
}

static void fingers_curl_toward_the_palm_and_spread_whatever_their_axes(void **state) {
    figure person = figure_person(*state, (figure_options){.droop = 0.8f, .axes_seed = 9});
    sinew_anatomy *anatomy;
    assert_ok(*state, sinew_anatomy_create(*state, person.skeleton, &anatomy));
    for (int right = 0; right < 2; right++) {
#define TIP(preset, finger) fingertip(&person, anatomy, right, sinew_hand_pose_preset(SINEW_HAND_##preset), finger)
        assert_points_near(fingertip(&person, anatomy, right, (sinew_hand_pose){0}, 1), sn_vec3(0.17f, 0, 0.03f), 1e-5);
        for (int finger = 1; finger < 5; finger++) {
            assert_between(TIP(FIST, finger).x, 0.04, 0.07);
            assert_between(TIP(FIST, finger).y, -0.03, 0);
            assert_between(TIP(GRIP, finger).y, -0.07, -0.04);
            assert_between(TIP(POINT, finger).x, finger == 1 ? 0.165 : 0, finger == 1 ? 0.175 : 0.07);
        }
        assert_between(TIP(OPEN, 1).z - TIP(OPEN, 4).z, 0.09, 0.11);
        assert_between(TIP(FIST, 0).z, -0.01, 0.04);
        assert_between(TIP(FIST, 0).y, -0.08, -0.03);
        assert_points_near(fingertip(&person, anatomy, right, (sinew_hand_pose){{0, 1}}, 2), sn_vec3(0.17f, 0, 0.01f),
                           1e-5);
    }
    sinew_anatomy_destroy(anatomy);
    sinew_skeleton_destroy(person.skeleton);
}

static void two_bones_reach_the_target_with_the_joint_toward_the_pole(void **state) {
    for (uint64_t round = 0, seed = 2; round < 60; round++) {
        figure person = figure_person(
            *state, (figure_options){.axes_seed = round + 1, .helpers = true, .loose_feet = round % 4 == 1});
        const sinew_skeleton *skeleton = person.skeleton;
        int upper = person.bones[round % 2 ? THIGH : ARM][0], lower = person.bones[round % 2 ? SHIN : FOREARM][0];
        int end = person.bones[round % 2 ? FOOT : HAND][0];
        sinew_transform pose[FIGURE_MOST_BONES];
        sinew_rest_pose(skeleton, pose);
        sinew_vec3 top = joint_place(skeleton, pose, upper);
        float length = sn_distance(joint_place(skeleton, pose, lower), joint_place(skeleton, pose, end));
        sinew_quat frame = random_turn(&seed, SN_PI);
        sinew_vec3 target = sn_add(top, sn_rotate(frame, sn_vec3(sn_random_between(&seed, 0.1f, 0.5f), 0, 0)));
        sinew_vec3 pole = sn_add(top, sn_rotate(frame, sn_vec3(0.2f, 1, 0)));
        assert_between(sinew_ik_two_bone(skeleton, upper, lower, end, target, &pole, pose), 0, 1e-5);
        sinew_vec3 middle = joint_place(skeleton, pose, lower),
                   off = sn_rotate(sn_quat_inverse(frame), sn_sub(middle, top));
        assert_points_near(joint_place(skeleton, pose, end), target, 1e-5);
        assert_near(sn_distance(middle, target), length, 1e-5);
        assert_true(off.y > 0.01f && fabsf(off.z) < 1e-4f);
        assert_near(turn_between(joint_turn(skeleton, pose, end), SN_QUAT_IDENTITY), 0, 1e-4);
        sinew_skeleton_destroy(person.skeleton);
    }
}

static void a_straight_knee_bends_forward_and_a_straight_elbow_back(void **state) {
    figure person = figure_person(*state, (figure_options){.axes_seed = 4});
    sinew_transform pose[FIGURE_MOST_BONES];
    sinew_rest_pose(person.skeleton, pose);
    for (int part = ARM; part <= THIGH; part += THIGH - ARM) {
        int upper = person.bones[part][1], lower = person.bones[part + 1][1], end = person.bones[part + 2][1];
        sinew_vec3 target =
            sn_lerp(joint_place(person.skeleton, pose, upper), joint_place(person.skeleton, pose, end), 0.7f);
        assert_between(sinew_ik_two_bone(person.skeleton, upper, lower, end, target, NULL, pose), 0, 1e-5);
        assert_between(joint_place(person.skeleton, pose, lower).z * (part == ARM ? -1 : 1), 0.15, 0.35);
    }
    sinew_skeleton_destroy(person.skeleton);
}

/* The target moves out through the limit of the reach, and on. */
static void a_target_out_of_reach_stretches_nothing_and_does_not_jitter(void **state) {
    figure person = figure_person(*state, (figure_options){.spine_count = 5, .axes_seed = 6});
    const sinew_skeleton *skeleton = person.skeleton;
    for (int chain = 0; chain < 2; chain++) {
        int first = person.bones[chain ? SPINE : ARM][0], last = person.bones[chain ? HEAD : HAND][0];
        sinew_transform rest[FIGURE_MOST_BONES], pose[FIGURE_MOST_BONES], before[FIGURE_MOST_BONES];
        sinew_rest_pose(skeleton, rest);
        sinew_vec3 top = joint_place(skeleton, rest, first), pole = {0, 1, -2};
        float reach = sn_distance(top, joint_place(skeleton, rest, last));
        for (int step = 0; step <= 300; step++) {
            float distance = reach * (0.5f + (float)step / 300);
            sinew_vec3 target = sn_add_scaled(top, sn_unit(sn_vec3(1, 1, 0.3f + 0.001f * (float)step)), distance);
            memcpy(pose, rest, sizeof pose);
            float left = chain ? sinew_ik_chain(skeleton, first, last, target, pose)
                               : sinew_ik_two_bone(skeleton, first, first + 1, last, target, &pole, pose);
            assert_near(left, sn_max(distance - reach, 0), 1e-4);
            for (int i = first; i <= last; i++) {
                assert_points_near(pose[i].translation, rest[i].translation, 0);
                assert_points_near(pose[i].scale, rest[i].scale, 0);
                if (step > 0)
                    assert_between(turn_between(pose[i].rotation, before[i].rotation), 0, step > 151 ? 0.002 : 0.2);
            }
            memcpy(before, pose, sizeof pose);
        }
    }
    sinew_skeleton_destroy(person.skeleton);
}

static void a_chain_reaches_all_around_and_along_its_own_line(void **state) {
    figure person = figure_person(*state, (figure_options){.spine_count = 8});
    int first = person.bones[SPINE][0], last = person.bones[HEAD][0];
    for (uint64_t round = 0, seed = 3; round < 100; round++) {
        sinew_transform pose[FIGURE_MOST_BONES];
        sinew_rest_pose(person.skeleton, pose);
        sinew_vec3 way = {0, sn_random_between(&seed, 0.1f, 0.47f), 0};
        sinew_vec3 target = sn_add(joint_place(person.skeleton, pose, first),
                                   sn_rotate(random_turn(&seed, round < 5 ? 0 : SN_PI), way));
        assert_between(sinew_ik_chain(person.skeleton, first, last, target, pose), 0, 1e-3);
    }
    sinew_skeleton_destroy(person.skeleton);
}

static void a_head_looks_without_tilting_and_no_further_than_its_limit(void **state) {
    figure person = figure_person(*state, (figure_options){.axes_seed = 8});
    int head = person.bones[HEAD][0];
    for (int limited = 0; limited < 2; limited++) {
        sinew_transform pose[FIGURE_MOST_BONES];
        sinew_rest_pose(person.skeleton, pose);
        sinew_vec3 way = {2, 1, 0}, target = sn_add(joint_place(person.skeleton, pose, head), way);
        float left = sinew_ik_look_at(person.skeleton, head, sn_vec3(0, 0, 1), target, limited ? 1 : SN_PI, pose);
        sinew_quat turn = joint_turn(person.skeleton, pose, head);
        assert_near(left, limited ? SN_PI / 2 - 1 : 0, 1e-4);
        assert_near(sn_angle(sn_rotate(turn, sn_vec3(0, 0, 1)), way), left, 1e-4);
        assert_near(sn_rotate(turn, sn_vec3(1, 0, 0)).y, 0, 1e-4);
    }
    sinew_skeleton_destroy(person.skeleton);
}

typedef struct placed_bone {
    const char *name;
    int parent;
    float x;
} placed_bone;

/* Spreads one vertex for each of `xs`, which has `on_limb` on bone 0 and the rest on bone 1. */
static sinew_weights *spread(sinew_context *context, const placed_bone *bones, const float *xs, size_t count,
                             float on_limb, sinew_far_end far_end, size_t expected_changed) {
    sinew_skeleton *skeleton;
    assert_ok(context, sinew_skeleton_create(context, &skeleton));
    for (; bones->name; bones++) {
        sinew_bone bone = sinew_bone_defaults();
        bone.name = bones->name;
        bone.parent = bones->parent;
        bone.head = bone.tail = sn_vec3(bones->x, 0, 0);
        assert_ok(context, sinew_skeleton_add(context, skeleton, &bone));
    }
    sinew_vec3 positions[8];
    uint16_t slots[32] = {0};
    float shares[32] = {0};
    for (size_t i = 0; i < count; i++) {
        positions[i] = sn_vec3(xs[i], 0.3f, 0);
        slots[4 * i + 1] = on_limb < 1;
        shares[4 * i] = on_limb;
        shares[4 * i + 1] = 1 - on_limb;
    }
    sinew_twist_options options = sinew_twist_defaults();
    options.far_end = far_end;
    sinew_weights *weights;
    size_t changed;
    assert_ok(context, sinew_weights_create(context, count, 4, slots, shares, &weights));
    assert_ok(context, sinew_spread_twist(context, weights, positions, skeleton, &options, &changed));
    assert_int_equal(changed, expected_changed);
    assert_ok(context, sinew_spread_twist(context, NULL, positions, skeleton, &options, &changed));
    assert_int_equal(changed, 0);
    sinew_skeleton_destroy(skeleton);
    return weights;
}

/* `expected` has, for each vertex, its shares of bones 0, 1 and 2. */
static void assert_shares(sinew_weights *weights, const float *expected) {
    const float *shares = sinew_weights_shares(weights);
    for (size_t vertex = 0; vertex < sinew_weights_vertex_count(weights); vertex++) {
        for (size_t bone = 0; bone < 3; bone++) {
            float share = expected[3 * vertex + bone];
            assert_near(sinew_weights_share(weights, vertex, (int)bone), share, share > 0 ? 1e-4 : 0);
            assert_true(shares[4 * vertex + bone] >= shares[4 * vertex + bone + 1]);
        }
    }
    sinew_weights_destroy(weights);
}

static const placed_bone forearm[] = {{"arm", -1, 0},      {"arm_TWIST1", 0, 2}, {"arm_twist0", 0, 1},
                                      {"socket", 0, 0.5f}, {"hand", 0, 4},       {0}};

static void weight_is_split_between_the_stations_around_a_vertex(void **state) {
    const float xs[] = {-1, 1.25f, 3.5f, 9, 2.00001f};
    assert_shares(spread(*state, forearm, xs, 5, 1, SINEW_FAR_END_PARENT, 5),
                  (float[]){0, 0, 1, 0, 0.25f, 0.75f, 0.75f, 0.25f, 0, 1, 0, 0, 0, 1, 0});
    assert_shares(spread(*state, forearm, xs + 1, 1, 0.4f, SINEW_FAR_END_PARENT, 1), (float[]){0, 0.7f, 0.3f});
}

static void the_far_end_can_go_to_the_last_twist_bone(void **state) {
    assert_shares(spread(*state, forearm, (float[]){-1, 0.25f, 3.5f}, 3, 1, SINEW_FAR_END_TWIST, 3),
                  (float[]){1, 0, 0, 0.75f, 0, 0.25f, 0, 1, 0});
}

static void a_leaf_ends_where_its_vertices_do_and_stations_never_invert(void **state) {
    const placed_bone leaf[] = {{"tip", -1, 0}, {"tip_twist0", 0, -1}, {"marker", 0, 0.0005f}, {0}};
    const placed_bone overshot[] = {{"arm", -1, 0}, {"arm_twist0", 0, 5}, {"hand", 0, 4}, {0}};
    assert_shares(spread(*state, leaf, (float[]){-2, -5}, 2, 1, SINEW_FAR_END_PARENT, 2),
                  (float[]){0.25f, 0.75f, 0, 1, 0, 0});
    assert_shares(spread(*state, overshot, (float[]){4.5f, 5.002f}, 2, 1, SINEW_FAR_END_PARENT, 2),
                  (float[]){0, 1, 0, 1, 0, 0});
}

static void other_names_and_grandchildren_are_no_twist_bones(void **state) {
    const placed_bone others[] = {
        {"arm", -1, 0},        {"arm_twist", 0, 1},  {"arm_twist_01", 0, 1}, {"Arm_twist0", 0, 1},
        {"arm_twist1b", 0, 1}, {"arm_twist2", 1, 2}, {"hand", 0, 4},         {0}};
    assert_shares(spread(*state, others, (float[]){1}, 1, 1, SINEW_FAR_END_PARENT, 0), (float[]){1, 0, 0});
}

/* Rolls the left wrist by 90 degrees. Returns the least area of a ring on the forearm, as a share of its own. */
static float thinnest_after_roll(sinew_context *context, int twist_count, sinew_far_end far_end) {
    enum { RINGS = 51 };
    figure person = figure_person(context, (figure_options){.axes_seed = 11, .finger_links = 2});
    assert_ok(context, sinew_add_twist_bones(context, person.skeleton, twist_count));
    int lower = person.bones[FOREARM][0], hand = person.bones[HAND][0];
    sinew_vec3 positions[RINGS], elbow = sinew_skeleton_bone(person.skeleton, lower)->head;
    uint16_t bones[4 * RINGS] = {0};
    float shares[4 * RINGS] = {0};
    for (size_t i = 0; i < RINGS; i++) { /* the hand takes over around the wrist, at 0.25 */
        positions[i] = sn_add(elbow, sn_vec3(0.006f * (float)i, 0.04f, 0));
        bones[4 * i] = (uint16_t)lower;
        bones[4 * i + 1] = (uint16_t)hand;
        shares[4 * i + 1] = sn_smoothstep(0.22f, 0.28f, 0.006f * (float)i);
        shares[4 * i] = 1 - shares[4 * i + 1];
    }
    sinew_weights *weights;
    sinew_twist_options options = sinew_twist_defaults();
    options.far_end = far_end;
    assert_ok(context, sinew_weights_create(context, RINGS, 4, bones, shares, &weights));
    assert_ok(context, sinew_spread_twist(context, weights, positions, person.skeleton, &options, NULL));
    sinew_transform pose[FIGURE_MOST_BONES];
    sinew_matrix skin[FIGURE_MOST_BONES];
    sinew_rest_pose(person.skeleton, pose);
    sinew_vec3 axis =
        sn_rotate(sn_quat_inverse(sinew_skeleton_bone(person.skeleton, hand)->rotation), sn_vec3(1, 0, 0));
    pose[hand].rotation = sn_quat_mul(pose[hand].rotation, sn_quat_about(axis, SN_PI / 2));
    sinew_drive_twist(person.skeleton, far_end, pose);
    sinew_drive_twist(person.skeleton, far_end, pose);
    sinew_pose_skin_matrices(person.skeleton, pose, skin);
    float thinnest = 1, roll = 0;
    for (size_t i = 0; i < RINGS; i++) {
        sinew_vec3 out = sn_scale(elbow, -1);
        for (int bone = 0; bone < sinew_skeleton_bone_count(person.skeleton); bone++)
            out = sn_add_scaled(out, sn_matrix_point(&skin[bone], positions[i]), sinew_weights_share(weights, i, bone));
        thinnest = sn_min(thinnest, (out.y * out.y + out.z * out.z) / sn_square(0.04f));
        if (twist_count > 0) /* it rises steadily, from no more than the first twist bone's share */
            assert_between(atan2f(out.z, out.y) - roll, -1e-4,
                           i == 0 ? SN_PI / 2 / (float)(twist_count + 1) + 1e-3 : 0.07);
        roll = atan2f(out.z, out.y);
    }
    assert_near(roll, SN_PI / 2, 1e-3);
    sinew_weights_destroy(weights);
    sinew_skeleton_destroy(person.skeleton);
    return thinnest;
}

static void roll_rises_from_elbow_to_hand_and_the_forearm_keeps_its_cross_section(void **state) {
    assert_near(thinnest_after_roll(*state, 0, SINEW_FAR_END_PARENT), 0.5, 0.01);
    assert_near(thinnest_after_roll(*state, 1, SINEW_FAR_END_PARENT), 0.85, 0.01);
    assert_near(thinnest_after_roll(*state, 2, SINEW_FAR_END_PARENT), 0.93, 0.01);
    assert_near(thinnest_after_roll(*state, 3, SINEW_FAR_END_TWIST), 0.93, 0.01);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(builtin_clips_loop_shift_weight_and_do_not_slide),
        TEST(fingers_curl_toward_the_palm_and_spread_whatever_their_axes),
        TEST(two_bones_reach_the_target_with_the_joint_toward_the_pole),
        TEST(a_straight_knee_bends_forward_and_a_straight_elbow_back),
        TEST(a_target_out_of_reach_stretches_nothing_and_does_not_jitter),
        TEST(a_chain_reaches_all_around_and_along_its_own_line),
        TEST(a_head_looks_without_tilting_and_no_further_than_its_limit),
        TEST(weight_is_split_between_the_stations_around_a_vertex),
        TEST(the_far_end_can_go_to_the_last_twist_bone),
        TEST(a_leaf_ends_where_its_vertices_do_and_stations_never_invert),
        TEST(other_names_and_grandchildren_are_no_twist_bones),
        TEST(roll_rises_from_elbow_to_hand_and_the_forearm_keeps_its_cross_section),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
