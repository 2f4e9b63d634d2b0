/* Clips in glTF and BVH, their edits, map files, and fitting a model to a skeleton. */
#include <stdio.h>
#include <stdlib.h>

#include "motion/figures.h"

#define FLOATS(offset, count, type)                                                                                    \
    "{'bufferView':0,'componentType':5126,'byteOffset':" #offset ",'count':" #count ",'type':'" type "'}"

static void steps_lines_and_curves_are_all_read(void **state) {
    const float floats[] = {0, 2, /* values */ 0,
                            0, 0, 4,
                            0, 0, /* tangent, value, tangent, twice */ 0,
                            0, 0, 0,
                            0, 0, 0,
                            2, 0, 0,
                            0, 0, 4,
                            0, 0, 0,
                            0, 0};
    sinew_model *model = model_from_json(
        *state,
        "'nodes':[{},{},{}],'accessors':[" FLOATS(0, 2, "SCALAR") "," FLOATS(8, 2, "VEC3") "," FLOATS(
            32, 6,
            "VEC3") "],"
                    "'animations':[{'samplers':[{'input':0,'output':1,'interpolation':'STEP'},{'input':0,'output':1},"
                    "{'input':0,'output':2,'interpolation':'CUBICSPLINE'}],'channels':["
                    "{'sampler':0,'target':{'node':0,'path':'translation'}},{'sampler':1,'target':{'node':1,'path':'"
                    "translation'}},"
                    "{'sampler':2,'target':{'node':2,'path':'translation'}}]}]",
        floats, sizeof floats / sizeof *floats);
    sinew_clip *clip;
    assert_ok(*state, sinew_model_read_clip(*state, model, 0, &clip));
    sinew_transform pose[3];
    sinew_clip_sample(clip, 0.5f, pose);
    assert_points_near(pose[0].translation, sn_vec3(0, 0, 0), 0);
    assert_points_near(pose[1].translation, sn_vec3(1, 0, 0), 1e-6);
    assert_points_near(pose[2].translation, sn_vec3(0.625f, 0.5625f, 0), 1e-3);
    sinew_clip_sample(clip, 2, pose);
    assert_points_near(pose[0].translation, sn_vec3(4, 0, 0), 0);
    sinew_clip_destroy(clip);
    assert_fails(*state, sinew_model_read_clip(*state, model, 1, &clip), SINEW_ERROR_ARGUMENT, "has 1");
    sinew_model_destroy(model);
}

static sinew_model *saved_and_loaded(sinew_context *context, sinew_model *model) {
    assert_ok(context, sinew_model_save(context, model, test_scratch_path("saved.glb")));
    sinew_model_destroy(model);
    assert_ok(context, sinew_model_load(context, test_scratch_path("saved.glb"), NULL, &model));
    return model;
}

static void an_armature_scaled_100_and_turned_keeps_a_clips_size_and_direction(void **state) {
    sinew_context *context = *state;
    const float floats[] = {0, 1, 0, 0, -0.01f, 0, 0.03f, -0.01f};
    sinew_model *model =
        model_from_json(context,
                        "'nodes':[{'children':[1],'scale':[100,100,100],'rotation':[0.70710678,0,0,0.70710678]},"
                        "{'children':[2],'matrix':[1,0,0,0,0,1,0,0,0,0,1,0,0,0,-0.01,1]},{'scale':[-1,-1,-1],'"
                        "translation':[0.005,0,0]}],"
                        "'accessors':[" FLOATS(0, 2, "SCALAR") "," FLOATS(
                            8, 2, "VEC3") "],"
                                          "'animations':[{'samplers':[{'input':0,'output':1}],'channels':[{'sampler':0,"
                                          "'target':{'node':1,'path':'translation'}}]}]",
                        floats, 8);
    sinew_clip *clip, *turning;
    sinew_transform poses[6], read[3];
    assert_ok(context, sinew_model_read_clip(context, model, 0, &clip));
    sinew_clip_sample(clip, 0, poses);
    sinew_clip_sample(clip, 1, poses + 3);
    assert_points_near(joint_place(sinew_model_skeleton(model), poses + 3, 2), sn_vec3(0.5f, 1, 3), 1e-5);
    poses[4].rotation = poses[5].rotation = sn_quat_about(sn_vec3(0, 1, 0), 1);
    assert_ok(context, sinew_clip_create(context, sinew_model_skeleton(model), "turning", (float[]){0.25f, 1.5f}, poses,
                                         2, &turning));
    sinew_clip_set_loops(turning, true);
    assert_ok(context, sinew_model_add_clips(context, model, (const sinew_clip *[]){turning}, 1));
    assert_ok(context, sinew_model_remove_clip(context, model, 0));
    sinew_clip_destroy(clip);
    model = saved_and_loaded(context, model);
    assert_ok(context, sinew_model_read_clip(context, model, 0, &clip));
    assert_true(sinew_clip_loops(clip) && sinew_clip_time_count(clip) == 2 && sinew_clip_times(clip)[0] == 0.25f);
    assert_string_equal(sinew_clip_name(clip), "turning");
    sinew_clip_sample(clip, 1.5f, read);
    for (int i = 0; i < 3; i++) {
        assert_points_near(read[i].translation, poses[3 + i].translation, 1e-5);
        assert_points_near(read[i].scale, sn_vec3(1, 1, 1), 1e-5);
        assert_near(turn_between(read[i].rotation, poses[3 + i].rotation), 0, 1e-5);
    }
    sinew_clip_destroy(clip);
    sinew_clip_destroy(turning);
    sinew_model_destroy(model);
}

static float greatest_turn_between(const sinew_clip *a, const sinew_clip *b, float shift) {
    float most = 0;
    for (size_t key = 0; key < sinew_clip_time_count(a); key++) {
        sinew_transform poses[2][FIGURE_MOST_BONES];
        sinew_clip_sample(a, sinew_clip_times(a)[key], poses[0]);
        sinew_clip_sample(b, sinew_clip_times(a)[key] + shift, poses[1]);
        for (int i = 0; i < sinew_clip_bone_count(a); i++)
            most = sn_max(most, turn_between(poses[0][i].rotation, poses[1][i].rotation));
    }
    return most;
}

static void clips_are_reduced_within_the_stated_error_trimmed_and_resampled(void **state) {
    sinew_context *context = *state;
    sinew_skeleton *skeleton = figure_person(context, (figure_options){0}).skeleton;
    sinew_clip *whole, *clip;
    assert_ok(context, sinew_builtin_clip(context, skeleton, "idle", NULL, &whole));
    assert_ok(context, sinew_clip_copy(context, whole, &clip));
    assert_ok(context, sinew_clip_reduce(context, clip, NULL));
    assert_between(sinew_clip_key_count(clip), 100, (double)sinew_clip_key_count(whole) / 4);
    assert_between(greatest_turn_between(whole, clip, 0), 1e-4, 0.000501);
    assert_true(sinew_clip_duration(clip) == sinew_clip_duration(whole));
    assert_ok(context, sinew_clip_trim(context, clip, 1.01f, 3.01f));
    assert_near(sinew_clip_duration(clip), 2, 1e-6);
    assert_ok(context, sinew_clip_resample(context, clip, 12));
    assert_int_equal(sinew_clip_time_count(clip), 25);
    assert_between(greatest_turn_between(clip, whole, 1.01f), 0, 0.00051);
    assert_fails(context, sinew_clip_trim(context, clip, 5, 6), SINEW_ERROR_ARGUMENT, "lasts 2 s");
    sinew_clip_destroy(clip);
    sinew_clip_destroy(whole);
    sinew_skeleton_destroy(skeleton);
}

static sinew_status load_text(sinew_context *context, const char *name, const char *text, sinew_clip_file **file) {
    test_write_file(test_scratch_path(name), text, strlen(text));
    return sinew_clip_file_load(context, test_scratch_path(name), NULL, file);
}

static const char stick[] =
    "HIERARCHY\nROOT Upper arm\n{\n OFFSET 0 0 0\n CHANNELS 5 Xposition Yposition Zposition Zrotation Xrotation\n"
    " End Site\n {\n  OFFSET 0 1 2\n }\n}\nMOTION\nFrames: 2\nFrame Time: .5\n0 0 0 0 0\n1 2 3 90 90\n";

static void bvh_is_read_however_it_was_saved(void **state) {
    const char *const texts[] = {
        stick,
        "\xEF\xBB\xBF\r\nhierarchy\r\nroot Upper arm {\r\n\toffset 0 0 0\r\n\tchannels 5 XPOSITION YPOSITION ZPOSITION "
        "ZROTATION XROTATION\r\n"
        "\tend site { offset 0 1e0 +2 } }\r\nmotion\r\nFrames:\t2\r\nFrame Time : 0,5\r\n\r\n0 0 0 0 0 \r\n1 2 3 90 90",
    };
    for (size_t i = 0; i < 2; i++) {
        sinew_clip_file *file;
        assert_ok(*state, load_text(*state, i ? "my take.txt" : "my take.bvh", texts[i], &file));
        const sinew_clip *clip = sinew_clip_file_clip(file, 0);
        sinew_transform pose[2];
        sinew_clip_sample(clip, 0.5f, pose);
        assert_string_equal(sinew_clip_name(clip), "my take");
        assert_string_equal(sinew_skeleton_bone(sinew_clip_file_skeleton(file), 0)->name, "Upper arm");
        assert_points_near(joint_place(sinew_clip_file_skeleton(file), pose, 1), sn_vec3(3, 2, 4), 1e-5);
        sinew_clip_file_destroy(file);
    }
}

static void a_bvh_cut_short_fails_by_line_or_keeps_its_whole_frames(void **state) {
    for (size_t length = 0; length < strlen(stick) - 2; length++) {
        char text[sizeof stick] = "";
        memcpy(text, stick, length);
        sinew_clip_file *file;
        sinew_context_reset(*state);
        if (length < (size_t)(strstr(stick, "\n1 2 3") - stick)) {
            assert_fails(*state, load_text(*state, "cut.bvh", text, &file), SINEW_ERROR_MALFORMED, "cut.bvh: line ");
            continue;
        }
        assert_ok(*state, load_text(*state, "cut.bvh", text, &file));
        assert_true(test_warned(*state, "clip-cut-short") && sinew_clip_duration(sinew_clip_file_clip(file, 0)) == 0);
        sinew_clip_file_destroy(file);
    }
}

static void a_written_bvh_puts_every_joint_where_the_clip_does(void **state) {
    sinew_context *context = *state;
    sinew_skeleton *skeleton = figure_person(context, (figure_options){.axes_seed = 2, .loose_feet = true}).skeleton;
    sinew_clip *clip;
    sinew_clip_file *file;
    assert_ok(context, sinew_builtin_clip(context, skeleton, "jump", NULL, &clip));
    assert_ok(context, sinew_clip_save_bvh(context, skeleton, clip, 30, test_scratch_path("jump.bvh")));
    assert_ok(context, sinew_clip_file_load(context, test_scratch_path("jump.bvh"), NULL, &file));
    const sinew_skeleton *read = sinew_clip_file_skeleton(file);
    assert_near(sinew_clip_duration(sinew_clip_file_clip(file, 0)), sinew_clip_duration(clip), 1e-5);
    for (int frame = 0; frame < 50; frame += 7) {
        sinew_transform poses[2][2 * FIGURE_MOST_BONES];
        sinew_clip_sample(clip, (float)frame / 30, poses[0]);
        sinew_clip_sample(sinew_clip_file_clip(file, 0), (float)frame / 30, poses[1]);
        for (int i = 0; i < sinew_skeleton_bone_count(skeleton); i++)
            assert_points_near(
                joint_place(read, poses[1], sinew_skeleton_find(read, sinew_skeleton_bone(skeleton, i)->name)),
                joint_place(skeleton, poses[0], i), 1e-4);
    }
    sinew_clip_file_destroy(file);
    sinew_clip_destroy(clip);
    sinew_skeleton_destroy(skeleton);
}

#define CLIP_NAMED(name)                                                                                               \
    "{'name':'" name                                                                                                   \
    "','samplers':[{'input':0,'output':1}],'channels':[{'sampler':0,'target':{'node':1,'path':'translation'}}]}"

static void stock_names_give_way_to_the_files_and_vrma_bones_to_their_roles(void **state) {
    sinew_model_destroy(model_from_json(
        *state,
        "'nodes':[{'children':[1]},{'name':'n1'}],'accessors':[" FLOATS(0, 1, "SCALAR") "," FLOATS(
            4, 1, "VEC3") "],"
                          "'extensions':{'VRMC_vrm_animation':{'humanoid':{'humanBones':{'hips':{'node':1},'head':{'"
                          "node':7}}}}},'animations':[" CLIP_NAMED("Take 001") "," CLIP_NAMED(
                              "Armature|mixamo.com|"
                              "Layer0") "," CLIP_NAMED("Armature|Take cover") "," CLIP_NAMED("mixamo.com") "]",
        (float[]){0, 1, 2, 3}, 4));
    sinew_clip_file *file;
    assert_ok(*state, sinew_clip_file_load(*state, test_scratch_path("given.gltf"), NULL, &file));
    const char *const names[] = {"given", "given_2", "Take cover", "given_3"};
    for (size_t i = 0; i < 4; i++)
        assert_string_equal(sinew_clip_name(sinew_clip_file_clip(file, i)), names[i]);
    assert_int_equal(sinew_skeleton_find(sinew_clip_file_skeleton(file), "hips"), 1);
    sinew_clip_file_destroy(file);
}

static void a_map_file_holds_names_and_nulls(void **state) {
    sinew_bone_map *map;
    assert_ok(*state, sinew_bone_map_load(*state, test_source_path("tests/fixtures/bone_map/version1.json"), &map));
    assert_int_equal(sinew_bone_map_pair_count(map), 2);
    assert_string_equal(sinew_bone_map_pairs(map)[0].target, "LeftArm");
    assert_string_equal(sinew_bone_map_pairs(map)[0].source, "upperarm_l");
    assert_null(sinew_bone_map_pairs(map)[1].source);
    sinew_bone_map_destroy(map);
    const char *path = test_scratch_path("map.json");
    test_write_file(path, "{\"Head\": 3}", 11);
    assert_fails(*state, sinew_bone_map_load(*state, path, &map), SINEW_ERROR_MALFORMED,
                 "map.json: the value for \"Head\"");
    test_write_file(path, "{\"$version\": 2}", 15);
    assert_fails(*state, sinew_bone_map_load(*state, path, &map), SINEW_ERROR_UNSUPPORTED, "newer");
}

static const sinew_bone *bone_named(const sinew_model *model, const char *name) {
    return sinew_skeleton_bone(sinew_model_skeleton(model), sinew_skeleton_find(sinew_model_skeleton(model), name));
}

/* The first vertex of the tube that ends at a bone, in figure_model's mesh of a skeleton with one top bone. */
static size_t tube_to(int bone) { return 15 * (size_t)(bone - 1); }

static sinew_vec3 ring_centre(const sinew_model *model, size_t vertex) {
    const sinew_vec3 *ring = sinew_model_mesh(model).positions + vertex;
    return sn_scale(sn_add(ring[0], sn_add(ring[1], ring[2])), 1.0f / 3);
}

static void check_fit(sinew_context *context, bool keep_proportions) {
    figure dwarf = figure_person(
        context, (figure_options){.thigh = 0.5f, .shin = 0.6f, .width = 1.4f, .spine_count = 2, .axes_seed = 1});
    figure frame = figure_person(context, (figure_options){&unreal_names, .size = 100, .droop = 0.8f, .elbow = 0.5f,
                                                           .spine_count = 5, .finger_links = 2, .stage = {1, 0, 0, 1},
                                                           .axes_seed = 2});
    sinew_bone twist = *sinew_skeleton_bone(frame.skeleton, frame.bones[HAND][0]);
    twist.name = "lowerarm_twist_01_l";
    twist.id = 0;
    twist.head = twist.tail = sn_lerp(twist.head, sinew_skeleton_bone(frame.skeleton, twist.parent)->head, 0.5f);
    assert_ok(context, sinew_skeleton_add(context, frame.skeleton, &twist));
    sinew_model *model = figure_model(context, dwarf.skeleton), *target = figure_model(context, frame.skeleton),
                *fitted;
    sinew_fit_options options = sinew_fit_defaults();
    options.keep_proportions = keep_proportions;
    assert_ok(context, sinew_model_fit(context, model, target, &options, &fitted));
    fitted = saved_and_loaded(context, fitted);
    const sinew_skeleton *skeleton = sinew_model_skeleton(fitted);
    assert_int_equal(sinew_skeleton_bone_count(skeleton), sinew_skeleton_bone_count(sinew_model_skeleton(target)));
    for (int i = 0; i < sinew_skeleton_bone_count(skeleton); i++) {
        const sinew_bone *is = sinew_skeleton_bone(skeleton, i),
                         *was = sinew_skeleton_bone(sinew_model_skeleton(target), i);
        assert_string_equal(is->name, was->name);
        assert_true(is->parent == was->parent && is->deforms == was->deforms);
        assert_near(turn_between(is->rotation, was->rotation), 0, 1e-5);
        if (!keep_proportions)
            assert_points_near(is->head, was->head, 1e-3);
    }
    sinew_weights *weights;
    assert_ok(context, sinew_model_weights(context, fitted, &weights));
    for (int i = 0; i < 8; i++) { /* each limb's tube runs from joint to joint, and is on that limb */
        int part = (int[]){ARM, FOREARM, THIGH, SHIN}[i / 2], limb = frame.bones[part][i % 2] + 1;
        size_t tube = tube_to(dwarf.bones[part + 1][i % 2]);
        sinew_vec3 top = ring_centre(fitted, tube), end = ring_centre(fitted, tube + 12);
        assert_points_near(top, sinew_skeleton_bone(skeleton, limb)->head, 1e-3);
        assert_points_near(end, sinew_skeleton_bone(skeleton, limb + 1)->head, 1e-3);
        assert_near(sn_angle(sn_sub(end, top), sn_sub(sinew_skeleton_bone(frame.skeleton, limb)->head,
                                                      sinew_skeleton_bone(frame.skeleton, limb - 1)->head)),
                    0, 1e-3);
        if (keep_proportions)
            assert_near(sn_distance(top, end), sn_distance(ring_centre(model, tube), ring_centre(model, tube + 12)),
                        1e-4);
        assert_near(sinew_weights_share(weights, tube + 9, limb), i == 2 ? 0.5 : 1, 1e-3);
    }
    assert_near(
        sinew_weights_share(weights, tube_to(dwarf.bones[HAND][0]) + 9, sinew_skeleton_find(skeleton, twist.name)), 0.5,
        1e-3);
    assert_between(bone_named(fitted, "foot_l")->head.z, keep_proportions ? 0.05 : 7.9, keep_proportions ? 0.12 : 8.1);
    sinew_weights_destroy(weights);
    sinew_model_destroy(fitted);
    sinew_model_destroy(model);
    sinew_model_destroy(target);
    sinew_skeleton_destroy(dwarf.skeleton);
    sinew_skeleton_destroy(frame.skeleton);
}

static void a_fitted_mesh_lies_on_the_targets_own_joints_and_twist_bones(void **state) { check_fit(*state, false); }
static void a_dwarf_that_keeps_its_proportions_stays_a_dwarf(void **state) { check_fit(*state, true); }

static void a_still_pose_shares_the_wrists_roll_along_the_forearm(void **state) {
    figure person = figure_person(*state, (figure_options){.finger_links = 1});
    assert_ok(*state, sinew_add_twist_bones(*state, person.skeleton, 3));
    sinew_model *model = figure_model(*state, person.skeleton);
    assert_ok(*state, sinew_model_spread_twist(*state, model, NULL, NULL));
    size_t tube = tube_to(person.bones[HAND][0]);
    sinew_vec3 before[5];
    for (size_t ring = 0; ring < 5; ring++)
        before[ring] = sn_sub(sinew_model_mesh(model).positions[tube + 3 * ring], ring_centre(model, tube + 3 * ring));
    sinew_still_options options = sinew_still_defaults();
    options.turns = &(sinew_bone_turn){"LeftHand", sn_quat_about(sn_vec3(1, 0, 0), 1.6f)};
    options.turn_count = 1;
    assert_ok(*state, sinew_model_make_still(*state, model, &options));
    for (size_t ring = 1; ring < 5; ring++) {
        sinew_vec3 after =
            sn_sub(sinew_model_mesh(model).positions[tube + 3 * ring], ring_centre(model, tube + 3 * ring));
        assert_near(sn_angle(before[ring], after), 0.4 * (double)ring, 1e-3);
    }
    sinew_model_destroy(model);
    sinew_skeleton_destroy(person.skeleton);
}

static sinew_status use_files(sinew_context *context, void *data) {
    sinew_model *const *models = data;
    sinew_model *fitted, *bare = NULL;
    sinew_clip *clip = NULL, *read = NULL;
    sinew_clip_file *file = NULL;
    sinew_fit_options options = sinew_fit_defaults();
    options.keep_proportions = true;
    sinew_status status = sinew_model_fit(context, models[0], models[1], &options, &fitted);
    if (status == SINEW_OK)
        status = sinew_builtin_clip(context, sinew_model_skeleton(fitted), "trot", NULL, &clip);
    if (status == SINEW_OK)
        status = sinew_model_add_clips(context, fitted, (const sinew_clip *[]){clip}, 1);
    if (status == SINEW_OK)
        status = sinew_model_without_meshes(context, fitted, &bare);
    if (status == SINEW_OK)
        status = sinew_model_read_clip(context, bare, 0, &read);
    if (status == SINEW_OK)
        status = load_text(context, "stick.bvh", stick, &file);
    sinew_clip_file_destroy(file);
    sinew_clip_destroy(clip);
    sinew_clip_destroy(read);
    sinew_model_destroy(bare);
    sinew_model_destroy(fitted);
    return status;
}

static void failed_allocation_and_cancelling_leak_nothing(void **state) {
    sinew_model *models[2];
    for (int i = 0; i < 2; i++) {
        sinew_skeleton *skeleton = figure_animal(*state, 1, 1 + (float)i, i);
        models[i] = figure_model(*state, skeleton);
        sinew_skeleton_destroy(skeleton);
    }
    test_sweep(use_files, models, 50);
    sinew_model_destroy(models[1]);
    sinew_skeleton *person = figure_person(*state, (figure_options){0}).skeleton;
    sinew_model *fitted;
    models[1] = figure_model(*state, person);
    assert_fails(*state, sinew_model_fit(*state, models[0], models[1], NULL, &fitted), SINEW_ERROR_UNSUITABLE,
                 "an animal's, and the target's is a person's");
    sinew_skeleton_destroy(person);
    sinew_model_destroy(models[0]);
    sinew_model_destroy(models[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(steps_lines_and_curves_are_all_read),
        TEST(an_armature_scaled_100_and_turned_keeps_a_clips_size_and_direction),
        TEST(clips_are_reduced_within_the_stated_error_trimmed_and_resampled),
        TEST(bvh_is_read_however_it_was_saved),
        TEST(a_bvh_cut_short_fails_by_line_or_keeps_its_whole_frames),
        TEST(a_written_bvh_puts_every_joint_where_the_clip_does),
        TEST(stock_names_give_way_to_the_files_and_vrma_bones_to_their_roles),
        TEST(a_map_file_holds_names_and_nulls),
        TEST(a_fitted_mesh_lies_on_the_targets_own_joints_and_twist_bones),
        TEST(a_dwarf_that_keeps_its_proportions_stays_a_dwarf),
        TEST(a_still_pose_shares_the_wrists_roll_along_the_forearm),
        TEST(failed_allocation_and_cancelling_leak_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
