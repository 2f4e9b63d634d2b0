/* Moving clips between skeletons. */
#include "motion/figures.h"

static figure_options random_options(uint64_t *seed) {
    const figure_names *const names[] = {&mixamo_names, &unreal_names, &citizen_names};
    const sinew_quat stages[] = {SN_QUAT_IDENTITY, z_up, about_face, {0, 0.70710678f, 0, 0.70710678f}};
    figure_options options = {names[sn_random(seed) % 3]};
    options.size = expf(sn_random_between(seed, -4, 5));
    options.thigh = sn_random_between(seed, 0.7f, 1.2f);
    options.shin = options.thigh * sn_random_between(seed, 0.9f, 1.1f);
    options.droop = sn_random_between(seed, 0, 1.1f);
    options.elbow = sn_random_between(seed, 0, 0.7f);
    options.spine_count = 1 + (int)(sn_random(seed) % 5);
    options.finger_links = 2 + (int)(sn_random(seed) % 2);
    options.stage = stages[sn_random(seed) % 4];
    options.helpers = sn_random(seed) % 2;
    options.axes_seed = sn_random(seed);
    return options;
}

/* Two keys, a second apart. */
static sinew_clip *random_clip(sinew_context *context, const sinew_skeleton *skeleton, uint64_t *seed) {
    sinew_transform poses[2 * FIGURE_MOST_BONES];
    int count = sinew_skeleton_bone_count(skeleton);
    sinew_rest_pose(skeleton, poses);
    sinew_rest_pose(skeleton, poses + count);
    for (int i = 0; i < count; i++)
        if (!strstr(sinew_skeleton_bone(skeleton, i)->name, "Roll"))
            poses[count + i].rotation = sn_quat_mul(poses[i].rotation, random_turn(seed, 0.9f));
    sinew_clip *clip;
    assert_ok(context, sinew_clip_create(context, skeleton, "random", (float[]){0, 1}, poses, 2, &clip));
    return clip;
}

static void limbs_point_and_roll_as_the_sources_whatever_the_rests_axes_units_and_ups(void **state) {
    sinew_context *context = *state;
    sinew_retarget_options options = sinew_retarget_defaults();
    options.plant_feet = false;
    for (uint64_t round = 1, seed = 7; round <= 30; round++) {
        figure people[2] = {figure_person(context, random_options(&seed))};
        people[1] = figure_person(context, random_options(&seed));
        sinew_clip *clips[2] = {random_clip(context, people[0].skeleton, &seed)};
        clips[1] = retargeted(context, people[0].skeleton, clips[0], people[1].skeleton, &options);
        assert_true(sinew_clip_duration(clips[1]) == 1);
        for (int check = 0; check < 2 * 2 * 7; check++) {
            int right = check % 2, limb = check / 4;
            sinew_vec3 ways[2];
            for (int i = 0; i < 2; i++) {
                sinew_transform pose[FIGURE_MOST_BONES];
                sinew_clip_sample(clips[i], check / 2 % 2 ? 1 : 0.61f, pose);
                int part = (int[]){ARM, FOREARM, THIGH, SHIN, FOOT, 0, 0}[limb];
                int links = people[i].fingertips[0][1] - people[i].fingertips[0][0] - 1;
                if (limb < 5)
                    ways[i] =
                        way_between(&people[i], pose, people[i].bones[part][right], people[i].bones[part + 1][right]);
                else if (limb == 5) /* the row of knuckles shows the roll */
                    ways[i] = way_between(&people[i], pose, people[i].fingertips[right][1] - links,
                                          people[i].fingertips[right][4] - links);
                else
                    ways[i] = way_between(&people[i], pose, people[i].bones[ARM][0], people[i].bones[HEAD][0]);
            }
            assert_between(DEGREES(sn_angle(ways[0], ways[1])), 0, limb == 6 ? 8 : 0.3);
        }
        for (int i = 0; i < 2; i++) {
            sinew_clip_destroy(clips[i]);
            sinew_skeleton_destroy(people[i].skeleton);
        }
    }
}

static void fingers_that_start_at_one_point_do_not_roll_the_hand(void **state) {
    sinew_context *context = *state;
    figure source = figure_person(context, (figure_options){.finger_links = 3});
    figure target = figure_person(context, (figure_options){.finger_links = 3});
    int links = target.fingertips[0][1] - target.fingertips[0][0] - 1;
    sinew_vec3 start = sinew_skeleton_bone(target.skeleton, target.fingertips[0][2] - links)->head;
    for (int finger = 1; finger < 5; finger++) {
        sinew_bone knuckle = *sinew_skeleton_bone(target.skeleton, target.fingertips[0][finger] - links);
        knuckle.head = sn_add(start, sn_vec3(0, 1e-6f * (float)finger, 0));
        assert_ok(context,
                  sinew_skeleton_set(context, target.skeleton, target.fingertips[0][finger] - links, &knuckle));
    }
    sinew_transform pose[FIGURE_MOST_BONES];
    sinew_rest_pose(source.skeleton, pose);
    sinew_clip *rest;
    assert_ok(context, sinew_clip_create(context, source.skeleton, "rest", (float[]){0}, pose, 1, &rest));
    sinew_clip *played = retargeted(context, source.skeleton, rest, target.skeleton, NULL);
    sinew_clip_sample(played, 0, pose);
    sinew_vec3 up = {0, 1, 0}, back_of_hand = sn_rotate(joint_turn(target.skeleton, pose, target.bones[HAND][0]), up);
    assert_between(DEGREES(sn_angle(back_of_hand, up)), 0, 1);
    sinew_clip_destroy(played);
    sinew_clip_destroy(rest);
    sinew_skeleton_destroy(target.skeleton);
    sinew_skeleton_destroy(source.skeleton);
}

static void extra_bones_match_by_name_and_those_that_the_clip_lacks_stay_at_rest(void **state) {
    sinew_context *context = *state;
    sinew_skeleton *source = figure_animal(context, 1, 1, false), *target = figure_animal(context, 2, 1.3f, false);
    add_bone(context, source, "Saddle", 1, sn_vec3(0, 1.1f, 0.4f));
    add_bone(context, target, "Jaw", sinew_skeleton_find(target, "Head"), sn_vec3(0, 2.5f, 3.4f));
    add_bone(context, target, "Saddle", 1, sn_vec3(0, 2.2f, 1));
    sinew_quat turn = sn_quat_about(sn_vec3(0, 1, 0), 0.5f);
    sinew_clip *clip = clip_of_one_turn(context, source, "Saddle", turn),
               *made = retargeted(context, source, clip, target, NULL);
    sinew_transform pose[FIGURE_MOST_BONES];
    sinew_clip_sample(made, 0, pose);
    for (int i = 0; i < sinew_skeleton_bone_count(target); i++)
        assert_near(turn_between(joint_turn(target, pose, i),
                                 i == sinew_skeleton_find(target, "Saddle") ? turn : SN_QUAT_IDENTITY),
                    0, 2e-3);
    sinew_clip_destroy(clip);
    sinew_clip_destroy(made);
    sinew_skeleton_destroy(source);
    sinew_skeleton_destroy(target);
}

static void a_level_tail_does_not_stand_up_when_a_hanging_one_is_raised(void **state) {
    sinew_context *context = *state;
    sinew_skeleton *horse = figure_animal(context, 1, 1, true), *wolf = figure_animal(context, 1, 1, false);
    sinew_clip *clip = clip_of_one_turn(context, horse, "Tail1", sn_quat_about(sn_vec3(1, 0, 0), SN_PI / 2));
    sinew_clip *made = retargeted(context, horse, clip, wolf, NULL);
    sinew_transform pose[FIGURE_MOST_BONES];
    sinew_clip_sample(made, 0, pose);
    assert_near(DEGREES(turn_between(joint_turn(wolf, pose, sinew_skeleton_find(wolf, "Tail3")), SN_QUAT_IDENTITY)), 18,
                1);
    sinew_clip_destroy(clip);
    sinew_clip_destroy(made);
    sinew_skeleton_destroy(horse);
    sinew_skeleton_destroy(wolf);
}

static void a_map_overrules_the_match(void **state) {
    sinew_context *context = *state;
    figure source = figure_person(context, (figure_options){&unreal_names}),
           target = figure_person(context, (figure_options){0});
    sinew_bone_pair pairs[] = {{"LeftArm", "upperarm_r"}, {"mixamorig:Head", NULL}, {"Nose", "head"}};
    sinew_retarget_options options = sinew_retarget_defaults();
    options.pairs = pairs;
    options.pair_count = 2;
    sinew_retargeter *retargeter;
    assert_ok(context, sinew_retargeter_create(context, source.skeleton, target.skeleton, &options, &retargeter));
    assert_int_equal(sinew_retargeter_source_bone(retargeter, target.bones[ARM][0]), source.bones[ARM][1]);
    assert_int_equal(sinew_retargeter_source_bone(retargeter, target.bones[HEAD][0]), -1);
    assert_int_equal(sinew_retargeter_source_bone(retargeter, target.bones[SHIN][0]), source.bones[SHIN][0]);
    sinew_retargeter_destroy(retargeter);
    options.pair_count = 3;
    assert_fails(context, sinew_retargeter_create(context, source.skeleton, target.skeleton, &options, &retargeter),
                 SINEW_ERROR_ARGUMENT, "\"Nose\"");
    sinew_skeleton_destroy(source.skeleton);
    sinew_skeleton_destroy(target.skeleton);
}

static void a_map_of_the_limbs_makes_a_strange_skeleton_known(void **state) {
    sinew_context *context = *state;
    figure source = figure_person(context, (figure_options){.nameless = true}),
           target = figure_person(context, (figure_options){0});
    for (int i = 0; i < 4; i++) { /* long feelers, which are taken for its limbs */
        sinew_vec3 way = {i % 2 ? -1 : 1, 0, i / 2 ? -2 : 1};
        add_bone(context, source.skeleton, "a", source.bones[HEAD][0], sn_add_scaled(sn_vec3(0, 1.6f, 0), way, 0.1f));
        add_bone(context, source.skeleton, "b", sinew_skeleton_bone_count(source.skeleton) - 1,
                 sn_add_scaled(sn_vec3(0, 1.6f, 0), way, 2));
    }
    sinew_retargeter *retargeter;
    assert_ok(context, sinew_retargeter_create(context, source.skeleton, target.skeleton, NULL, &retargeter));
    assert_int_not_equal(sinew_retargeter_source_bone(retargeter, target.bones[HAND][1]), source.bones[HAND][1]);
    sinew_retargeter_destroy(retargeter);
    sinew_bone_pair pairs[9];
    for (int i = 0; i < 9; i++) {
        int part = (int[]){ARM, FOREARM, THIGH, SHIN, HIPS}[i / 2];
        pairs[i] = (sinew_bone_pair){sinew_skeleton_bone(target.skeleton, target.bones[part][i % 2])->name,
                                     sinew_skeleton_bone(source.skeleton, source.bones[part][i % 2])->name};
    }
    sinew_retarget_options options = sinew_retarget_defaults();
    options.pairs = pairs;
    options.pair_count = 9;
    assert_ok(context, sinew_retargeter_create(context, source.skeleton, target.skeleton, &options, &retargeter));
    for (int part = HAND; part <= FOOT; part++)
        assert_int_equal(sinew_retargeter_source_bone(retargeter, target.bones[part][1]), source.bones[part][1]);
    sinew_retargeter_destroy(retargeter);
    sinew_skeleton_destroy(source.skeleton);
    sinew_skeleton_destroy(target.skeleton);
}

static void a_clip_that_fits_nothing_lists_its_unmatched_bones(void **state) {
    sinew_skeleton *wolf = figure_animal(*state, 1, 1, false), *person = PERSON(0);
    sinew_retargeter *retargeter;
    assert_fails(*state, sinew_retargeter_create(*state, wolf, person, NULL, &retargeter), SINEW_ERROR_UNSUITABLE,
                 "Tail1, Tail2, Tail3, LeftBackThigh");
    assert_null(retargeter);
    sinew_skeleton_destroy(wolf);
    sinew_skeleton_destroy(person);
}

static void retargeting_twice_gives_the_same_keys(void **state) {
    uint64_t seed = 1;
    sinew_skeleton *source = PERSON(0), *target = PERSON(&unreal_names, .droop = 0.7f);
    sinew_clip *clip = random_clip(*state, source, &seed);
    sinew_transform poses[2][FIGURE_MOST_BONES] = {0};
    for (int i = 0; i < 2; i++) {
        sinew_clip *made = retargeted(*state, source, clip, target, NULL);
        assert_true(sinew_clip_times(made)[0] == 0 && sinew_clip_duration(made) == 1);
        sinew_clip_sample(made, 0.77f, poses[i]);
        sinew_clip_destroy(made);
    }
    assert_memory_equal(poses[0], poses[1], sizeof poses[0]);
    sinew_clip_destroy(clip);
    sinew_skeleton_destroy(source);
    sinew_skeleton_destroy(target);
}

/* An animal with a curved spine and tail, and the same as a file holds it: with chains, and without tails. */
static void make_curved_animal(sinew_context *context, sinew_skeleton **curved, sinew_skeleton **chained) {
    *curved = figure_animal(context, 1, 1, false);
    for (int i = 0; i < sinew_skeleton_bone_count(*curved); i++) {
        sinew_bone bone = *sinew_skeleton_bone(*curved, i);
        const sinew_bone *next = sinew_skeleton_bone(*curved, (i + 1) % sinew_skeleton_bone_count(*curved));
        bone.tail = next->parent == i ? next->head : sn_add(bone.head, sn_vec3(0, 0, -0.2f));
        bone.rotation = sn_quat_aim(sn_sub(bone.tail, bone.head), sn_vec3(1, 0, 0));
        bone.curve.segments = strstr(bone.name, "Spine") || strstr(bone.name, "Tail") ? 3 : 1;
        assert_ok(context, sinew_skeleton_set(context, *curved, i, &bone));
    }
    sinew_weights *none, *chained_weights;
    assert_ok(context, sinew_weights_create(context, 0, 1, NULL, NULL, &none));
    assert_ok(context, sinew_chain_curved_bones(context, *curved, none, NULL, 1, chained, &chained_weights));
    sinew_weights_destroy(none);
    sinew_weights_destroy(chained_weights);
    for (int i = 0; i < sinew_skeleton_bone_count(*chained); i++) {
        sinew_bone bone = *sinew_skeleton_bone(*chained, i);
        bone.tail = bone.head;
        assert_ok(context, sinew_skeleton_set(context, *chained, i, &bone));
    }
}

static void a_files_chains_bend_as_the_curved_bones_that_they_stand_for(void **state) {
    sinew_skeleton *curved, *chained;
    sinew_clip *clips[2];
    make_curved_animal(*state, &curved, &chained);
    assert_ok(*state, sinew_builtin_clip(*state, chained, "gallop", NULL, &clips[0]));
    clips[1] = retargeted(*state, chained, clips[0], chained, NULL);
    for (int i = 0; i < 2; i++) {
        sinew_transform pose[FIGURE_MOST_BONES], wanted[FIGURE_MOST_BONES], rest[FIGURE_MOST_BONES];
        sinew_clip_sample(clips[i], 0.2f, pose);
        sinew_rest_pose(chained, rest);
        assert_ok(*state, sinew_chained_pose(*state, curved, pose, wanted));
        float bend = 0;
        for (int link = sinew_skeleton_bone_count(curved); link < sinew_skeleton_bone_count(chained); link++) {
            assert_near(turn_between(joint_turn(chained, pose, link), joint_turn(chained, wanted, link)), 0, 1e-3);
            assert_points_near(joint_place(chained, pose, link), joint_place(chained, wanted, link), 1e-4);
            bend = sn_max(bend, turn_between(pose[link].rotation, rest[link].rotation));
        }
        assert_between(DEGREES(bend), 2, 30);
        sinew_clip_destroy(clips[i]);
    }
    sinew_skeleton_destroy(curved);
    sinew_skeleton_destroy(chained);
}

static sinew_status make_and_retarget(sinew_context *context, void *data) {
    sinew_skeleton *const *skeletons = data;
    sinew_retarget_options options = sinew_retarget_defaults();
    options.in_place = true;
    sinew_retargeter *retargeter = NULL;
    sinew_clip *clip, *made = NULL;
    sinew_status status = sinew_builtin_clip(context, skeletons[0], "trot", NULL, &clip);
    if (status == SINEW_OK)
        status = sinew_retargeter_create(context, skeletons[0], skeletons[1], &options, &retargeter);
    if (status == SINEW_OK)
        status = sinew_retarget_clip(context, retargeter, clip, &made);
    if (status == SINEW_OK)
        status = sinew_clip_reduce(context, made, NULL);
    sinew_clip_destroy(clip);
    sinew_clip_destroy(made);
    sinew_retargeter_destroy(retargeter);
    return status;
}

static void failed_allocation_and_cancelling_leak_nothing(void **state) {
    sinew_skeleton *skeletons[] = {figure_animal(*state, 1, 1, true), figure_animal(*state, 1, 1, false)};
    test_sweep(make_and_retarget, skeletons, 40);
    sinew_skeleton_destroy(skeletons[0]);
    sinew_skeleton_destroy(skeletons[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(limbs_point_and_roll_as_the_sources_whatever_the_rests_axes_units_and_ups),
        TEST(fingers_that_start_at_one_point_do_not_roll_the_hand),
        TEST(extra_bones_match_by_name_and_those_that_the_clip_lacks_stay_at_rest),
        TEST(a_level_tail_does_not_stand_up_when_a_hanging_one_is_raised),
        TEST(a_map_overrules_the_match),
        TEST(a_map_of_the_limbs_makes_a_strange_skeleton_known),
        TEST(a_clip_that_fits_nothing_lists_its_unmatched_bones),
        TEST(retargeting_twice_gives_the_same_keys),
        TEST(a_files_chains_bend_as_the_curved_bones_that_they_stand_for),
        TEST(failed_allocation_and_cancelling_leak_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
