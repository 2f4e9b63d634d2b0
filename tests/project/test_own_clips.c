/* A rigged model keeps its clips while its skeleton is repaired. */
#include <unistd.h>

#include "formats/model.h"
#include "support/editing.h"

static const char *model_path;

static sinew_status add_morph_track(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                                    void *data) {
    (void)context, (void)scratch, (void)data;
    json_object *primitive = sn_part_primitive(gltf, &scene->sources[0]), *clip = sn_gltf_item(gltf, "animations", 1);
    sn_json_set_int(sn_json_push(sn_json_need_array(primitive, "targets"), json_object_new_object()), "POSITION",
                    sn_json_index(sn_json_get(primitive, "attributes"), "POSITION"));
    json_object *samplers = sn_json_get(clip, "samplers");
    json_object *channel = sn_json_push(sn_json_get(clip, "channels"), json_object_new_object());
    sn_json_set_int(channel, "sampler", sn_json_count(samplers));
    sn_json_set_int(sn_json_need_object(channel, "target"), "node", scene->sources[0].node);
    sn_json_set_text(sn_json_get(channel, "target"), "path", "weights");
    int times = sn_json_index(sn_json_at(samplers, 0), "input");
    json_object *sampler = sn_json_push(samplers, json_object_new_object());
    sn_json_set_int(sampler, "input", times);
    sn_json_set_int(sampler, "output", times);
    return SINEW_OK;
}

/* Two tubes and two clips, which lift the left tube's end forward by a quarter turn at its top or at its middle. The
   second also has a morph track. */
static void save_animated_tubes(sinew_context *context) {
    sinew_mesh mesh;
    sinew_rig *rig = editing_tubes_rig(context, 0.5f, &mesh);
    sinew_model *model;
    assert_ok(context, sinew_model_from_mesh(context, "Tubes", &mesh, NULL, &model));
    assert_ok(context, sinew_model_set_rig(context, model, sinew_rig_skeleton(rig), sinew_rig_weights(rig)));
    int count = sinew_skeleton_bone_count(sinew_model_skeleton(model));
    for (int i = 0; i < 2; i++) {
        const sinew_skeleton *skeleton = sinew_model_skeleton(model);
        int bone = sinew_skeleton_find(skeleton, i == 0 ? "Upper_L" : "Lower_L");
        sinew_transform poses[32];
        sinew_rest_pose(skeleton, poses);
        sinew_rest_pose(skeleton, poses + count);
        sinew_quat frame = sinew_skeleton_bone(skeleton, bone)->rotation;
        sinew_quat turn = sn_quat_between(sn_vec3(0, -1, 0), sn_vec3(0, 0, 1));
        poses[count + bone].rotation =
            sn_quat_mul(poses[bone].rotation, sn_quat_mul(sn_quat_inverse(frame), sn_quat_mul(turn, frame)));
        sinew_clip *clip;
        assert_ok(context,
                  sinew_clip_create(context, skeleton, i == 0 ? "swing" : "bend", (float[]){0, 1}, poses, 2, &clip));
        assert_ok(context, sinew_model_add_clips(context, model, (const sinew_clip *[]){clip}, 1));
        sinew_clip_destroy(clip);
    }
    assert_ok(context, sn_model_edit(context, model, add_morph_track, NULL));
    model_path = test_scratch_path("tubes.glb");
    unlink(test_scratch_path("tubes.sinew"));
    assert_ok(context, sinew_model_save(context, model, model_path));
    sinew_model_destroy(model);
    sinew_rig_destroy(rig);
}

static sinew_project *adopt_tubes(sinew_context *context) {
    save_animated_tubes(context);
    sinew_project *project;
    assert_ok(context, sinew_project_open(context, model_path, NULL, &project));
    assert_false(sinew_project_keeps_clips(project));
    assert_ok(context, sinew_project_adopt_model_rig(context, project));
    return project;
}

/* Where a joint of the rigged model is at the end of a clip. */
static sinew_vec3 joint_at_end(sinew_context *context, sinew_project *project, size_t index, const char *name) {
    sinew_model *rigged;
    sinew_clip *clip;
    assert_ok(context, sinew_project_rigged_model(context, project, &rigged));
    assert_false(test_warned(context, "old-rig-dropped") || test_warned(context, "old-clips-dropped"));
    assert_int_equal(sinew_model_clip_count(rigged), 2);
    assert_string_equal(sinew_model_clip_name(rigged, 1), "bend");
    assert_contains(json_object_to_json_string(sn_gltf_item(&rigged->gltf, "animations", 1)), "\"weights\"");
    assert_ok(context, sinew_model_read_clip(context, rigged, index, &clip));
    sinew_transform pose[16];
    sinew_matrix frames[16];
    sinew_clip_sample(clip, 1, pose);
    sinew_pose_frames(sinew_model_skeleton(rigged), pose, frames);
    int bone = sinew_skeleton_find(sinew_model_skeleton(rigged), name);
    assert_true(bone >= 0);
    sinew_clip_destroy(clip);
    sinew_model_destroy(rigged);
    return sn_matrix_column(&frames[bone], 3);
}

/* `point` after the quarter turn about `pivot`. */
static sinew_vec3 lifted(sinew_vec3 point, sinew_vec3 pivot) {
    return sn_vec3(point.x, pivot.y + (point.z - pivot.z), pivot.z - (point.y - pivot.y));
}

static void a_moved_and_renamed_joint_turns_as_before_about_its_new_place(void **state) {
    sinew_context *context = *state;
    sinew_project *project = adopt_tubes(context);
    sinew_rig *rig = sinew_project_rig(project);
    sinew_bone knee = bone_named(rig, "Lower_L");
    sinew_vec3 end = bone_named(rig, "End_L").head, top = bone_named(rig, "Upper_L").head;
    knee.head = sn_add(knee.head, sn_vec3(0.02f, 0.3f, 0.05f));
    knee.name = "Shin";
    assert_ok(context, sinew_rig_set_bone(context, rig, bone_index(rig, "Lower_L"), &knee));
    for (int opening = 0; opening < 2; opening++) {
        assert_points_near(joint_at_end(context, project, 0, "Shin"), lifted(knee.head, top), 1e-4);
        assert_points_near(joint_at_end(context, project, 1, "End_L"), lifted(end, knee.head), 1e-4);
        assert_ok(context, sinew_project_save(context, project));
        sinew_project_destroy(project);
        assert_ok(context, sinew_project_open(context, model_path, NULL, &project));
    }
    sinew_project_destroy(project);
}

static void a_deleted_bone_leaves_its_motion_to_its_children_and_an_added_one_follows(void **state) {
    sinew_context *context = *state;
    sinew_project *project = adopt_tubes(context);
    sinew_rig *rig = sinew_project_rig(project);
    sinew_vec3 top = bone_named(rig, "Upper_L").head, place = sn_vec3(0.5f, 0.4f, 0.1f);
    int added;
    assert_ok(context, sinew_rig_add_bone(context, rig, bone_index(rig, "Lower_L"), "Spur", place, &added));
    assert_ok(context, sinew_rig_delete_bone(context, rig, bone_index(rig, "Upper_L")));
    assert_points_near(joint_at_end(context, project, 0, "Spur"), lifted(place, top), 1e-4);
    sinew_project_destroy(project);
}

static json_object *node_named(const sn_gltf *gltf, const char *name) {
    for (int i = 0; i < sn_gltf_count(gltf, "nodes"); i++)
        if (sn_json_text_is(sn_gltf_item(gltf, "nodes", i), "name", name))
            return sn_gltf_item(gltf, "nodes", i);
    return NULL;
}

static sinew_status add_camera(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                               void *data) {
    (void)context, (void)scratch, (void)data;
    int index;
    sn_json_set_text(sn_gltf_add_named(gltf, "cameras", NULL, NULL), "type", "perspective");
    json_object *node = sn_gltf_add_named(gltf, "nodes", "Eye", &index);
    sn_json_set_int(node, "camera", 0);
    sn_gltf_set_node_transform(node, (sinew_transform){{0, 0.1f, 0}, sn_quat_about(sn_vec3(1, 0, 0), 1), {1, 1, 1}});
    sn_gltf_attach(gltf, index, scene->node_of_bone[sinew_skeleton_find(scene->skeleton, "Lower_L")]);
    sn_json_set_int(sn_json_need_object(node_named(gltf, "Lower_L"), "extras"), "slot", 7);
    return SINEW_OK;
}

/* Adopts the tubes after `change` has had them, and renames Lower_L to Shin. */
static sinew_model *changed_and_renamed(sinew_context *context, void (*change)(sinew_context *, sinew_model *)) {
    save_animated_tubes(context);
    sinew_model *model;
    assert_ok(context, sinew_model_load(context, model_path, NULL, &model));
    change(context, model);
    assert_ok(context, sinew_model_save(context, model, model_path));
    sinew_model_destroy(model);
    sinew_project *project;
    assert_ok(context, sinew_project_open(context, model_path, NULL, &project));
    assert_ok(context, sinew_project_adopt_model_rig(context, project));
    sinew_rig *rig = sinew_project_rig(project);
    sinew_bone knee = bone_named(rig, "Lower_L");
    knee.name = "Shin";
    assert_ok(context, sinew_rig_set_bone(context, rig, bone_index(rig, "Lower_L"), &knee));
    assert_ok(context, sinew_project_rigged_model(context, project, &model));
    sinew_project_destroy(project);
    return model;
}

static void mount_camera(sinew_context *context, sinew_model *model) {
    assert_ok(context, sn_model_edit(context, model, add_camera, NULL));
}

static void bones_keep_their_cameras_and_extras(void **state) {
    sinew_model *rigged = changed_and_renamed(*state, mount_camera);
    const sinew_skeleton *skeleton = sinew_model_skeleton(rigged);
    const json_object *eye = node_named(&rigged->gltf, "Eye");
    assert_int_equal(sn_json_index(eye, "camera"), 0);
    assert_null(node_named(&rigged->gltf, "Eye_source"));
    assert_int_equal(sinew_skeleton_bone(skeleton, sinew_skeleton_find(skeleton, "Eye"))->parent,
                     sinew_skeleton_find(skeleton, "Shin"));
    assert_points_near(sn_rotate(sn_gltf_node_transform(eye).rotation, sn_vec3(0, 0, 1)), sn_vec3(0, -sinf(1), cosf(1)),
                       1e-5);
    assert_int_equal(sn_json_index(sn_json_get(node_named(&rigged->gltf, "Shin"), "extras"), "slot"), 7);
    sinew_model_destroy(rigged);
}

static const sinew_quat EIGHTH_TURN = {0.38268343f, 0, 0, 0.92387953f};

/* Over a second, Upper_L shrinks to nothing, while Lower_L below it turns and goes flat. */
static void add_vanishing(sinew_context *context, sinew_model *model) {
    const sinew_skeleton *skeleton = sinew_model_skeleton(model);
    sinew_transform poses[32], *last = poses + sinew_skeleton_bone_count(skeleton);
    sinew_rest_pose(skeleton, poses);
    sinew_rest_pose(skeleton, last);
    last[sinew_skeleton_find(skeleton, "Upper_L")].scale = sn_vec3(0, 0, 0);
    sinew_transform *lower = &last[sinew_skeleton_find(skeleton, "Lower_L")];
    lower->scale.y = 0;
    lower->rotation = sn_quat_mul(lower->rotation, EIGHTH_TURN);
    sinew_clip *clip;
    assert_ok(context, sinew_clip_create(context, skeleton, "vanish", (float[]){0, 1}, poses, 2, &clip));
    assert_ok(context, sinew_model_add_clips(context, model, (const sinew_clip *[]){clip}, 1));
    sinew_clip_destroy(clip);
}

static void a_bone_that_is_scaled_to_nothing_keeps_its_rotation_and_its_childs(void **state) {
    sinew_model *rigged = changed_and_renamed(*state, add_vanishing);
    const sinew_skeleton *skeleton = sinew_model_skeleton(rigged);
    sinew_clip *clip;
    assert_ok(*state, sinew_model_read_clip(*state, rigged, 2, &clip));
    sinew_transform rest[16], pose[16];
    sinew_rest_pose(skeleton, rest);
    sinew_clip_sample(clip, 1, pose);
    int upper = sinew_skeleton_find(skeleton, "Upper_L"), shin = sinew_skeleton_find(skeleton, "Shin");
    assert_points_near(pose[upper].scale, sn_vec3(0, 0, 0), 1e-5);
    assert_points_near(pose[shin].scale, sn_vec3(1, 0, 1), 1e-5);
    assert_near(fabsf(sn_quat_dot(pose[upper].rotation, rest[upper].rotation)), 1, 1e-5);
    assert_near(fabsf(sn_quat_dot(pose[shin].rotation, sn_quat_mul(rest[shin].rotation, EIGHTH_TURN))), 1, 1e-5);
    sinew_clip_destroy(clip);
    sinew_model_destroy(rigged);
}

static sinew_status repair(sinew_context *context, void *data) {
    (void)data;
    sinew_project *project;
    sinew_model *rigged = NULL;
    SN_TRY(sinew_project_open(context, model_path, NULL, &project));
    sinew_status status = sinew_project_adopt_model_rig(context, project);
    if (status == SINEW_OK)
        status = sinew_rig_delete_bone(context, sinew_project_rig(project), 3);
    if (status == SINEW_OK)
        status = sinew_project_rigged_model(context, project, &rigged);
    sinew_model_destroy(rigged);
    sinew_project_destroy(project);
    return status;
}

static void repairing_survives_failed_allocations_and_cancelling(void **state) {
    save_animated_tubes(*state);
    test_sweep(repair, NULL, 40);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_moved_and_renamed_joint_turns_as_before_about_its_new_place),
        TEST(a_deleted_bone_leaves_its_motion_to_its_children_and_an_added_one_follows),
        TEST(bones_keep_their_cameras_and_extras),
        TEST(a_bone_that_is_scaled_to_nothing_keeps_its_rotation_and_its_childs),
        TEST(repairing_survives_failed_allocations_and_cancelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
