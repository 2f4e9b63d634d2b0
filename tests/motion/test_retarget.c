/* Moving clips between skeletons. */
#include <stdio.h>
#include <stdlib.h>

#include "motion/figures.h"
#include "motion/gait.h"

#define DEGREES(angle) ((angle)*180 / SN_PI)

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

static sinew_vec3 way_between(const figure *person, const sinew_transform *pose, int from, int to) {
    sinew_vec3 way = sn_sub(joint_place(person->skeleton, pose, to), joint_place(person->skeleton, pose, from));
    return sn_rotate(sn_quat_inverse(person->stage), way);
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

/* Plays a built-in clip of the source on the target. Returns how far the hips travel, as a share of the source's. */
static float check_footwork(sinew_context *context, sinew_skeleton *source, sinew_skeleton *target, const char *name,
                            bool on_the_spot, bool in_place) {
    sinew_builtin_options builtin = sinew_builtin_defaults();
    sinew_retarget_options options = sinew_retarget_defaults();
    builtin.in_place = on_the_spot || in_place;
    options.in_place = in_place;
    sinew_clip *expected, *given;
    assert_ok(context, sinew_builtin_clip(context, source, name, &builtin, &expected));
    builtin.in_place = on_the_spot;
    assert_ok(context, sinew_builtin_clip(context, source, name, &builtin, &given));
    sinew_clip *made = retargeted(context, source, given, target, &options);
    assert_ok(context, sinew_clip_reduce(context, made, NULL));
    assert_true(sinew_clip_loops(made));
    gait_track *from = gait_follow(context, source, expected, 0), *to = gait_follow(context, target, made, 0);
    gait_faults faults = gait_compare(from, to);
    assert_true(faults.contacts >= from->leg_count);
    assert_between(faults.slide, 0, 0.01);
    assert_between(faults.hover, 0, 0.01);
    assert_between(faults.sink, 0, 0.01);
    assert_between(faults.mistimed, 0, 0.01);
    float travel = sn_distance(to->hips[0], to->hips[GAIT_SAMPLES - 1]);
    float source_travel = sn_distance(from->hips[0], from->hips[GAIT_SAMPLES - 1]);
    free(from);
    free(to);
    sinew_clip_destroy(expected);
    sinew_clip_destroy(given);
    sinew_clip_destroy(made);
    sinew_skeleton_destroy(source);
    sinew_skeleton_destroy(target);
    return builtin.in_place || in_place ? travel : travel / source_travel;
}

#define PERSON(...) figure_person(*state, (figure_options){__VA_ARGS__}).skeleton

static void travel_scales_with_the_legs_and_feet_stay_planted_on_the_floor(void **state) {
    assert_near(
        check_footwork(*state, PERSON(0), PERSON(.size = 0.5f, .thigh = 0.5f, .shin = 0.7f), "walk", false, false), 1,
        0.01);
    assert_near(check_footwork(*state, PERSON(0), PERSON(.size = 2, .thigh = 1.4f, .width = 1.6f), "run", false, false),
                1, 0.01);
    assert_near(check_footwork(*state, PERSON(.size = 100, .stage = z_up), PERSON(.shin = 1.3f), "walk", false, false),
                1, 0.01);
}

static void feet_on_ik_controls_are_followed_as_source_and_as_target(void **state) {
    assert_near(check_footwork(*state, PERSON(.loose_feet = true), PERSON(.thigh = 0.7f), "walk", false, false), 1,
                0.01);
    assert_near(check_footwork(*state, PERSON(.thigh = 0.7f), PERSON(.loose_feet = true), "run", false, false), 1,
                0.01);
}

static void in_place_takes_the_travel_out_and_a_walk_on_the_spot_keeps_its_contacts(void **state) {
    assert_near(check_footwork(*state, PERSON(0), PERSON(.shin = 0.7f), "walk", false, true), 0, 1e-3);
    assert_near(check_footwork(*state, PERSON(0), PERSON(.shin = 0.7f), "walk", true, false), 0, 1e-3);
}

static void animals_keep_the_sources_footfalls(void **state) {
    const char *const gaits[] = {"walk", "trot", "gallop"};
    for (int i = 0; i < 6; i++)
        assert_near(check_footwork(*state, figure_animal(*state, 1.5f, 1, i % 2),
                                   figure_animal(*state, 0.4f, 1.5f, i == 2), gaits[i / 2], false, false),
                    1, 0.01);
}

static sinew_clip *clip_of_one_turn(sinew_context *context, const sinew_skeleton *skeleton, const char *name,
                                    sinew_quat turn) {
    sinew_transform pose[FIGURE_MOST_BONES];
    sinew_rest_pose(skeleton, pose);
    int bone = sinew_skeleton_find(skeleton, name);
    sinew_quat axes = sinew_skeleton_bone(skeleton, bone)->rotation;
    pose[bone].rotation = sn_quat_mul(pose[bone].rotation, sn_quat_mul(sn_quat_inverse(axes), sn_quat_mul(turn, axes)));
    sinew_clip *clip;
    assert_ok(context, sinew_clip_create(context, skeleton, "turn", (float[]){0}, pose, 1, &clip));
    return clip;
}

/* The hips go from one pose to another over feet that stay, on controls. The legs stretch, as a cartoon's do. */
static sinew_clip *clip_of_hips(sinew_context *context, const figure *person, float yaw, sinew_vec3 move) {
    sinew_transform poses[2 * FIGURE_MOST_BONES];
    int count = sinew_skeleton_bone_count(person->skeleton), hips = person->bones[HIPS][0];
    for (int key = 0; key < 2; key++) {
        sinew_rest_pose(person->skeleton, poses + key * count);
        poses[key * count + hips].rotation = sn_quat_about(sn_vec3(0, 1, 0), key ? yaw : -yaw);
    }
    poses[count + hips].translation = sn_add(poses[hips].translation, move);
    sinew_clip *clip;
    assert_ok(context, sinew_clip_create(context, person->skeleton, "hips", (float[]){0, 1}, poses, 2, &clip));
    return clip;
}

static float slide_of(sinew_context *context, const sinew_skeleton *source, const sinew_clip *clip,
                      const sinew_skeleton *target, const sinew_clip *made) {
    gait_track *from = gait_follow(context, source, clip, 6), *to = gait_follow(context, target, made, 6);
    gait_faults faults = gait_compare(from, to);
    assert_true(faults.contacts >= from->leg_count);
    free(from);
    free(to);
    return faults.slide;
}

/* Returns the mean angle from the source's, in degrees, of the worst of the thighs and shins. */
static float play_hips(sinew_context *context, float width, float yaw, sinew_vec3 move, float *slide) {
    enum { MOMENTS = 50 };
    figure people[2] = {figure_person(context, (figure_options){.width = width, .loose_feet = true}),
                        figure_person(context, (figure_options){0})};
    sinew_clip *clips[2] = {clip_of_hips(context, &people[0], yaw, move)};
    clips[1] = retargeted(context, people[0].skeleton, clips[0], people[1].skeleton, NULL);
    float means[4] = {0};
    for (int check = 0; check < 4 * MOMENTS; check++) {
        int part = check % 4 < 2 ? THIGH : SHIN, moment = check / 4;
        sinew_vec3 ways[2];
        for (int i = 0; i < 2; i++) {
            sinew_transform pose[FIGURE_MOST_BONES];
            sinew_clip_sample(clips[i], ((float)moment + 0.5f) / MOMENTS, pose);
            ways[i] =
                way_between(&people[i], pose, people[i].bones[part][check % 2], people[i].bones[part + 1][check % 2]);
        }
        means[check % 4] += DEGREES(sn_angle(ways[0], ways[1])) / MOMENTS;
    }
    *slide = slide_of(context, people[0].skeleton, clips[0], people[1].skeleton, clips[1]);
    for (int i = 0; i < 2; i++) {
        sinew_clip_destroy(clips[i]);
        sinew_skeleton_destroy(people[i].skeleton);
    }
    return sn_max(sn_max(means[0], means[1]), sn_max(means[2], means[3]));
}

static void planting_turns_no_leg_over_ten_degrees_from_the_source(void **state) {
    float slide;
    assert_between(play_hips(*state, 6, 0.2f, sn_vec3(0, 0, 0), &slide), 1, 9.5);
    assert_between(slide, 0, 0.01);
    assert_between(play_hips(*state, 6, 0.9f, sn_vec3(0, 0, 0), &slide), 9.5, 10.2); /* no more is given up than must */
}

static void a_foot_that_cannot_reach_the_floor_does_not_slide(void **state) {
    float slide;
    play_hips(*state, 1, 0, sn_vec3(0, 0.3f, 0.16f), &slide);
    assert_between(slide, 0, 0.01);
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

/* As in an FBX file without a skin: the nodes stand as in one frame of the clip. */
static void a_rest_pose_in_mid_stride_does_not_tip_the_feet(void **state) {
    sinew_context *context = *state;
    enum { KEYS = 33 };
    figure person = figure_person(context, (figure_options){0});
    sinew_skeleton *striding;
    sinew_clip *walk, *given;
    assert_ok(context, sinew_builtin_clip(context, person.skeleton, "walk", NULL, &walk));
    assert_ok(context, sinew_skeleton_copy(context, person.skeleton, &striding));
    static sinew_transform poses[KEYS * FIGURE_MOST_BONES];
    size_t count = (size_t)sinew_skeleton_bone_count(striding);
    float times[KEYS];
    for (size_t key = 0; key < KEYS; key++)
        sinew_clip_sample(walk, times[key] = (float)key / 30, poses + key * count);
    for (int i = 0; i < (int)count; i++) {
        sinew_bone bone = *sinew_skeleton_bone(striding, i);
        bone.head = bone.tail = joint_place(person.skeleton, poses + 6 * count, i);
        bone.rotation = joint_turn(person.skeleton, poses + 6 * count, i);
        assert_ok(context, sinew_skeleton_set(context, striding, i, &bone));
    }
    assert_ok(context, sinew_clip_create(context, striding, "walk", times, poses, KEYS, &given));
    sinew_clip *made = retargeted(context, striding, given, person.skeleton, NULL);
    gait_track *from = gait_follow(context, person.skeleton, walk, 0),
               *to = gait_follow(context, person.skeleton, made, 0);
    for (int i = 0; i < 4 * GAIT_SAMPLES; i++)
        assert_near(to->feet[i % 2][i / 2 % 2][i / 4].y, from->feet[i % 2][i / 2 % 2][i / 4].y, 0.02);
    free(from);
    free(to);
    sinew_clip_destroy(walk);
    sinew_clip_destroy(given);
    sinew_clip_destroy(made);
    sinew_skeleton_destroy(striding);
    sinew_skeleton_destroy(person.skeleton);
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

/* Every bone lies along X until the frames turn it. */
static void a_bvh_whose_zero_pose_is_a_bundle_of_sticks_plays(void **state) {
    sinew_context *context = *state;
    enum { KEYS = 33 };
    sinew_skeleton *person = PERSON(.finger_links = 1), *bundle;
    int count = sinew_skeleton_bone_count(person);
    for (int i = count - 1; i > 0; i--) { /* a bone's X points at its first child */
        const sinew_bone *child = sinew_skeleton_bone(person, i);
        sinew_bone bone = *sinew_skeleton_bone(person, child->parent);
        bone.rotation = sn_quat_between(sn_vec3(1, 0, 0), sn_sub(child->head, bone.head));
        assert_ok(context, sinew_skeleton_set(context, person, child->parent, &bone));
    }
    static sinew_transform poses[KEYS * FIGURE_MOST_BONES];
    sinew_rest_pose(person, poses);
    assert_ok(context, sinew_skeleton_create(context, &bundle));
    for (int i = 0; i < count; i++) {
        const sinew_bone *bone = sinew_skeleton_bone(person, i);
        add_bone(context, bundle, bone->name, bone->parent,
                 i ? sn_add(sinew_skeleton_bone(bundle, bone->parent)->head, poses[i].translation) : bone->head);
    }
    sinew_clip *walk, *given;
    sinew_clip_file *file;
    float times[KEYS];
    assert_ok(context, sinew_builtin_clip(context, person, "walk", NULL, &walk));
    for (int key = 0; key < KEYS; key++)
        sinew_clip_sample(walk, times[key] = (float)key / 30, poses + (size_t)key * (size_t)count);
    assert_ok(context, sinew_clip_create(context, bundle, "walk", times, poses, KEYS, &given));
    assert_ok(context, sinew_clip_save_bvh(context, bundle, given, 30, test_scratch_path("bundle.bvh")));
    assert_ok(context, sinew_clip_file_load(context, test_scratch_path("bundle.bvh"), NULL, &file));
    sinew_clip *made = retargeted(context, sinew_clip_file_skeleton(file), sinew_clip_file_clip(file, 0), person, NULL);
    sinew_clip_sample(made, times[20], poses);
    for (int i = 0; i < count; i++)
        assert_points_near(joint_place(person, poses, i), joint_place(person, poses + 20 * (size_t)count, i), 0.06);
    sinew_clip_file_destroy(file);
    sinew_clip_destroy(walk);
    sinew_clip_destroy(given);
    sinew_clip_destroy(made);
    sinew_skeleton_destroy(bundle);
    sinew_skeleton_destroy(person);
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

static sinew_clip_file *load_from_corpus(sinew_context *context, const char *folder, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "corpus/%s/%s", folder, name);
    sinew_clip_file *file;
    assert_ok(context, sinew_clip_file_load(context, test_shared_path(path), NULL, &file));
    return file;
}

static const sinew_clip *clip_named(const sinew_clip_file *file, const char *name) {
    size_t index = 0;
    while (index + 1 < sinew_clip_file_clip_count(file) &&
           strcmp(sinew_clip_name(sinew_clip_file_clip(file, index)), name) != 0)
        index++;
    const sinew_clip *clip = sinew_clip_file_clip(file, index);
    assert_string_equal(sinew_clip_name(clip), name);
    return clip;
}

static void check_corpus_gait(sinew_context *context, const char *file_name, const char *name,
                              const sinew_skeleton *target) {
    sinew_clip_file *file = load_from_corpus(context, "clips", file_name);
    const sinew_clip *clip = clip_named(file, name);
    sinew_clip *made = retargeted(context, sinew_clip_file_skeleton(file), clip, target, NULL);
    assert_ok(context, sinew_clip_reduce(context, made, NULL));
    gait_track *from = gait_follow(context, sinew_clip_file_skeleton(file), clip, 6),
               *to = gait_follow(context, target, made, 6);
    gait_faults faults = gait_compare(from, to);
    print_message("%s %s: slide %.2f%%, hover %.2f%%, mistimed %.1f%%\n", file_name, name, 100.0 * faults.slide,
                  100.0 * faults.hover, 100.0 * faults.mistimed);
    assert_true(faults.contacts >= from->leg_count);
    assert_between(faults.slide, 0, 0.01);
    assert_between(faults.hover, 0, 0.015);
    assert_between(faults.mistimed, 0, 0.02);
    free(from);
    free(to);
    sinew_clip_destroy(made);
    sinew_clip_file_destroy(file);
}

static void the_corpus_gaits_keep_their_footfalls_on_the_samples(void **state) {
    static const char *const gaits[][2] = {{"quad_fox.glb", "Walk"},        {"quad_fox.glb", "Run"},
                                           {"quad_wolf.glb", "Walk"},       {"quad_wolf.glb", "Gallop"},
                                           {"quad_horse.glb", "Walk"},      {"quad_horse.glb", "Gallop"},
                                           {"rigify_def.glb", "Walk_Loop"}, {"rigify_def.glb", "Sprint_Loop"},
                                           {"mannequiny.glb", "run"},       {"cmu_01_01.bvh", "cmu_01_01"}};
    test_shared_path("corpus/clips");
    sinew_sample *samples[2];
    for (int i = 0; i < 2; i++) {
        sinew_sample_options options = sinew_sample_defaults((sinew_sample_kind)i);
        options.cell = 0.1f;
        assert_ok(*state, sinew_sample_create(*state, &options, &samples[i]));
    }
    for (size_t i = 0; i < sizeof gaits / sizeof *gaits; i++)
        check_corpus_gait(*state, gaits[i][0], gaits[i][1], sinew_sample_skeleton(samples[gaits[i][0][0] == 'q']));
    sinew_sample_destroy(samples[0]);
    sinew_sample_destroy(samples[1]);
}

/* The capture leaps from a T-pose in its first frame, and the knight's feet roll fast from heel to toe. */
static void sudden_turns_of_a_foot_do_not_make_it_slide(void **state) {
    static const char *const cases[][4] = {{"clips", "cmu_01_03.bvh", "cmu_01_03", "q_knight.glb"},
                                           {"humanoid", "q_knight.glb", "Walking", "crimsom.glb"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sinew_clip_file *file = load_from_corpus(*state, cases[i][0], cases[i][1]);
        char path[64];
        snprintf(path, sizeof path, "corpus/humanoid/%s", cases[i][3]);
        sinew_model *model;
        assert_ok(*state, sinew_model_load(*state, test_shared_path(path), NULL, &model));
        const sinew_skeleton *source = sinew_clip_file_skeleton(file), *target = sinew_model_skeleton(model);
        const sinew_clip *clip = clip_named(file, cases[i][2]);
        sinew_clip *made = retargeted(*state, source, clip, target, NULL);
        assert_ok(*state, sinew_clip_reduce(*state, made, NULL));
        assert_between(slide_of(*state, source, clip, target, made), 0, 0.01);
        sinew_clip_destroy(made);
        sinew_model_destroy(model);
        sinew_clip_file_destroy(file);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(limbs_point_and_roll_as_the_sources_whatever_the_rests_axes_units_and_ups),
        TEST(travel_scales_with_the_legs_and_feet_stay_planted_on_the_floor),
        TEST(feet_on_ik_controls_are_followed_as_source_and_as_target),
        TEST(in_place_takes_the_travel_out_and_a_walk_on_the_spot_keeps_its_contacts),
        TEST(fingers_that_start_at_one_point_do_not_roll_the_hand),
        TEST(animals_keep_the_sources_footfalls),
        TEST(planting_turns_no_leg_over_ten_degrees_from_the_source),
        TEST(a_foot_that_cannot_reach_the_floor_does_not_slide),
        TEST(extra_bones_match_by_name_and_those_that_the_clip_lacks_stay_at_rest),
        TEST(a_level_tail_does_not_stand_up_when_a_hanging_one_is_raised),
        TEST(a_rest_pose_in_mid_stride_does_not_tip_the_feet),
        TEST(a_map_overrules_the_match),
        TEST(a_map_of_the_limbs_makes_a_strange_skeleton_known),
        TEST(a_bvh_whose_zero_pose_is_a_bundle_of_sticks_plays),
        TEST(a_clip_that_fits_nothing_lists_its_unmatched_bones),
        TEST(retargeting_twice_gives_the_same_keys),
        TEST(failed_allocation_and_cancelling_leak_nothing),
        TEST(the_corpus_gaits_keep_their_footfalls_on_the_samples),
        TEST(sudden_turns_of_a_foot_do_not_make_it_slide),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
