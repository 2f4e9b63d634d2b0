/* Sources whose rest pose is no T-pose: a frame of their clip, or no pose at all. */
#include <stdio.h>
#include <stdlib.h>

#include "motion/figures.h"

enum { KEYS = 33, RATE = 30 };

/* A person's poses at RATE a second. */
typedef struct take {
    figure person;
    int count;
    float times[KEYS];
    sinew_transform poses[KEYS * FIGURE_MOST_BONES];
} take;

static sinew_transform *pose_at(take *played, int key) { return played->poses + (size_t)key * (size_t)played->count; }

/* A bone's X points at its first child, as in a skeleton from Maya or 3ds Max. */
static take *take_of(sinew_context *context, const char *name) {
    take *played = calloc(1, sizeof *played);
    assert_non_null(played);
    played->person = figure_person(context, (figure_options){.finger_links = 1});
    sinew_skeleton *skeleton = played->person.skeleton;
    played->count = sinew_skeleton_bone_count(skeleton);
    for (int i = played->count - 1; i > 0; i--) {
        const sinew_bone *child = sinew_skeleton_bone(skeleton, i);
        sinew_bone bone = *sinew_skeleton_bone(skeleton, child->parent);
        bone.rotation = sn_quat_between(sn_vec3(1, 0, 0), sn_sub(child->head, bone.head));
        assert_ok(context, sinew_skeleton_set(context, skeleton, child->parent, &bone));
    }
    sinew_clip *clip;
    assert_ok(context, sinew_builtin_clip(context, skeleton, name, NULL, &clip));
    for (int key = 0; key < KEYS; key++)
        sinew_clip_sample(clip, played->times[key] = (float)key / RATE, pose_at(played, key));
    sinew_clip_destroy(clip);
    return played;
}

static void take_destroy(take *played) {
    sinew_skeleton_destroy(played->person.skeleton);
    free(played);
}

typedef struct tolerances {
    float distance, foot_height, degrees;
} tolerances;

/* Plays the take on its own person by way of another skeleton, and checks every key's joints and trunk. */
static void assert_comes_back(sinew_context *context, take *played, const sinew_skeleton *source,
                              const sinew_clip *given, tolerances within) {
    const figure *person = &played->person;
    sinew_clip *made = retargeted(context, source, given, person->skeleton, NULL);
    sinew_transform pose[FIGURE_MOST_BONES];
    sinew_vec3 start = {0}; /* where on the floor a clip starts is not kept */
    for (int key = 0; key < KEYS; key += 4) {
        sinew_clip_sample(made, played->times[key], pose);
        for (int part = 0; part < FIGURE_PARTS; part++) {
            int bone = person->bones[part][part >= COLLAR && key % 8];
            sinew_vec3 miss = sn_sub(joint_place(person->skeleton, pose, bone),
                                     joint_place(person->skeleton, pose_at(played, key), bone));
            start = key + part ? start : sn_vec3(miss.x, 0, miss.z);
            assert_points_near(miss, start, within.distance);
            if (part >= FOOT)
                assert_near(miss.y, 0, within.foot_height);
            if (part <= HEAD)
                assert_between(turn_between(joint_turn(person->skeleton, pose, bone),
                                            joint_turn(person->skeleton, pose_at(played, key), bone)),
                               0, sn_radians(within.degrees));
        }
    }
    sinew_clip_destroy(made);
}

/* As in an FBX file without a skin: the nodes stand as in one frame of the clip. */
static void assert_plays_resting_at(sinew_context *context, take *played, int key, tolerances within) {
    const sinew_skeleton *person = played->person.skeleton;
    sinew_skeleton *posed;
    sinew_clip *given;
    assert_ok(context, sinew_skeleton_copy(context, person, &posed));
    for (int i = 0; i < played->count; i++) {
        sinew_bone bone = *sinew_skeleton_bone(person, i);
        bone.head = bone.tail = joint_place(person, pose_at(played, key), i);
        bone.rotation = sn_quat_mul(joint_turn(person, pose_at(played, key), i), bone.rotation);
        assert_ok(context, sinew_skeleton_set(context, posed, i, &bone));
    }
    assert_ok(context, sinew_clip_create(context, posed, "take", played->times, played->poses, KEYS, &given));
    assert_comes_back(context, played, posed, given, within);
    sinew_clip_destroy(given);
    sinew_skeleton_destroy(posed);
    take_destroy(played);
}

static void a_rest_pose_in_mid_stride_does_not_tip_the_feet(void **state) {
    assert_plays_resting_at(*state, take_of(*state, "walk"), 6, (tolerances){0.04f, 0.01f, 6});
}

static void turn_in_model(take *played, int key, int bone, sinew_quat turn) {
    const sinew_skeleton *skeleton = played->person.skeleton;
    sinew_transform *pose = pose_at(played, key);
    sinew_quat axes = sn_quat_mul(joint_turn(skeleton, pose, bone), sinew_skeleton_bone(skeleton, bone)->rotation);
    pose[bone].rotation = sn_quat_mul(pose[bone].rotation, sn_quat_mul(sn_quat_inverse(axes), sn_quat_mul(turn, axes)));
}

static void a_rest_pose_that_stoops_and_looks_aside_keeps_its_stoop_and_its_glance(void **state) {
    take *played = take_of(*state, "walk");
    for (int key = 0; key < KEYS; key++) {
        float share = 1 - (float)key / KEYS;
        turn_in_model(played, key, played->person.bones[SPINE][0], sn_quat_about(sn_vec3(1, 0, 0), 0.5f * share));
        turn_in_model(played, key, played->person.bones[HEAD][0], sn_quat_about(sn_vec3(0, 1, 0), 0.5f * share));
    }
    assert_plays_resting_at(*state, played, 0, (tolerances){0.02f, 0.01f, 16});
}

/* The chest's axes follow the back's curve, and one hand was modelled a little off. */
static void an_uneven_bind_pose_that_stands_upright_is_taken_as_it_is(void **state) {
    figure source = figure_person(*state, (figure_options){0}), target = figure_person(*state, (figure_options){0});
    sinew_bone chest = *sinew_skeleton_bone(source.skeleton, source.bones[SPINE][1]);
    chest.rotation = sn_quat_about(sn_vec3(1, 0, 0), -0.3f);
    assert_ok(*state, sinew_skeleton_set(*state, source.skeleton, source.bones[SPINE][1], &chest));
    sinew_bone hand = *sinew_skeleton_bone(source.skeleton, source.bones[HAND][0]);
    hand.head.z += 0.05f;
    assert_ok(*state, sinew_skeleton_set(*state, source.skeleton, source.bones[HAND][0], &hand));
    sinew_clip *rest = clip_of_one_turn(*state, source.skeleton, "mixamorig:Hips", SN_QUAT_IDENTITY);
    sinew_clip *made = retargeted(*state, source.skeleton, rest, target.skeleton, NULL);
    sinew_transform pose[FIGURE_MOST_BONES];
    sinew_clip_sample(made, 0, pose);
    assert_near(turn_between(joint_turn(target.skeleton, pose, target.bones[SPINE][1]), SN_QUAT_IDENTITY), 0, 1e-3);
    sinew_clip_destroy(made);
    sinew_clip_destroy(rest);
    sinew_skeleton_destroy(source.skeleton);
    sinew_skeleton_destroy(target.skeleton);
}

/* It lies on its back, and comes upright by `last_key`. */
static take *getting_up(sinew_context *context, int last_key) {
    take *played = take_of(context, "walk");
    int hips = played->person.bones[HIPS][0];
    for (int key = 0; key < KEYS; key++) {
        float lying = sn_smoothstep((float)last_key, (float)last_key - 20, (float)key);
        turn_in_model(played, key, hips, sn_quat_about(sn_vec3(1, 0, 0), -lying * SN_PI / 2));
        float lowest = INFINITY;
        for (int i = 0; i < played->count; i++)
            lowest = sn_min(lowest, joint_place(played->person.skeleton, pose_at(played, key), i).y);
        pose_at(played, key)[hips].translation.y +=
            sn_smoothstep(0, 0.05f, lying) * (sn_mix(0.02f, 0.08f, lying) - lowest);
    }
    return played;
}

static void a_rest_pose_that_lies_on_the_floor_does_not_stand_the_clip_on_end(void **state) {
    assert_plays_resting_at(*state, getting_up(*state, 22), 0, (tolerances){0.1f, 0.06f, 6});
    assert_plays_resting_at(*state, getting_up(*state, 100), 0, (tolerances){0.1f, 0.06f, 6});
}

typedef enum bvh_habit { TRUE_POSITIONS, NO_OFFSETS, NO_POSITIONS } bvh_habit;

/* Writes a bone and those below it, and appends them to `order`. */
static void write_joint(FILE *file, const take *played, int bone, bvh_habit habit, int **order) {
    const sinew_skeleton *skeleton = played->person.skeleton;
    sinew_vec3 offset = sn_scale(played->poses[bone].translation, bone && habit != NO_OFFSETS);
    fprintf(file, "%s %s\n{ OFFSET %g %g %g CHANNELS 6 Xposition Yposition Zposition Zrotation Yrotation Xrotation\n",
            bone ? "JOINT" : "ROOT", sinew_skeleton_bone(skeleton, bone)->name, offset.x, offset.y, offset.z);
    *(*order)++ = bone;
    for (int i = bone + 1; i < played->count; i++)
        if (sinew_skeleton_bone(skeleton, i)->parent == bone)
            write_joint(file, played, i, habit, order);
    fputs("}\n", file);
}

/* Every bone lies along X until the frames turn it, and every joint has position channels. */
static void write_bvh(take *played, bvh_habit habit, sinew_quat stage, const char *path) {
    int order[FIGURE_MOST_BONES] = {0};
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs("HIERARCHY\n", file);
    write_joint(file, played, 0, habit, &(int *){order});
    fprintf(file, "MOTION\nFrames: %d\nFrame Time: %g\n", KEYS, 1.0 / RATE);
    for (int i = 0; i < KEYS * played->count; i++) {
        bool root = i % played->count == 0;
        sinew_transform local = pose_at(played, i / played->count)[order[i % played->count]];
        sinew_quat above = root ? stage : SN_QUAT_IDENTITY;
        sinew_vec3 at = sn_scale(sn_rotate(above, local.translation), root || habit != NO_POSITIONS);
        sinew_matrix m = sn_matrix_rigid(at, sn_quat_mul(above, local.rotation));
        fprintf(file, "%g %g %g %g %g %g\n", at.x, at.y, at.z, atan2f(m.rows[1][0], m.rows[0][0]) * 180 / SN_PI,
                asinf(sn_clamp(-m.rows[2][0], -1, 1)) * 180 / SN_PI, atan2f(m.rows[2][1], m.rows[2][2]) * 180 / SN_PI);
    }
    fclose(file);
}

static void a_bvh_whose_zero_pose_is_a_bundle_of_sticks_or_a_point_plays_with_either_up(void **state) {
    take *played = take_of(*state, "walk");
    for (int i = 0; i < 6; i++) {
        sinew_clip_file *file;
        write_bvh(played, (bvh_habit)(i / 2), i % 2 ? z_up : SN_QUAT_IDENTITY, test_scratch_path("bundle.bvh"));
        assert_ok(*state, sinew_clip_file_load(*state, test_scratch_path("bundle.bvh"), NULL, &file));
        assert_comes_back(*state, played, sinew_clip_file_skeleton(file), sinew_clip_file_clip(file, 0),
                          (tolerances){0.04f, 0.01f, 6});
        sinew_clip_file_destroy(file);
    }
    take_destroy(played);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_rest_pose_in_mid_stride_does_not_tip_the_feet),
        TEST(a_rest_pose_that_stoops_and_looks_aside_keeps_its_stoop_and_its_glance),
        TEST(an_uneven_bind_pose_that_stands_upright_is_taken_as_it_is),
        TEST(a_rest_pose_that_lies_on_the_floor_does_not_stand_the_clip_on_end),
        TEST(a_bvh_whose_zero_pose_is_a_bundle_of_sticks_or_a_point_plays_with_either_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
