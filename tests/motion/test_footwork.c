/* What a retargeted clip's feet and hips do. */
#include <stdio.h>
#include <stdlib.h>

#include "motion/figures.h"
#include "motion/gait.h"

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
        TEST(travel_scales_with_the_legs_and_feet_stay_planted_on_the_floor),
        TEST(feet_on_ik_controls_are_followed_as_source_and_as_target),
        TEST(in_place_takes_the_travel_out_and_a_walk_on_the_spot_keeps_its_contacts),
        TEST(animals_keep_the_sources_footfalls),
        TEST(planting_turns_no_leg_over_ten_degrees_from_the_source),
        TEST(a_foot_that_cannot_reach_the_floor_does_not_slide),
        TEST(the_corpus_gaits_keep_their_footfalls_on_the_samples),
        TEST(sudden_turns_of_a_foot_do_not_make_it_slide),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
