/* The quadruped template, on generated animals whose true joints are known. */
#include <stdlib.h>

#include "rig/animals.h"

typedef struct pet {
    sinew_sample *sample;
    sinew_mesh mesh;
    sinew_rig *rig;
    float size;
} pet;

static sinew_sample_options coarse(void) {
    sinew_sample_options options = sinew_sample_defaults(SINEW_SAMPLE_ANIMAL);
    options.cell = 0.022f;
    options.crisp = false;
    return options;
}

static pet make_pet(sinew_context *context, sinew_sample_options options) {
    pet made;
    assert_ok(context, sinew_sample_create(context, &options, &made.sample));
    made.mesh = sinew_sample_mesh(made.sample);
    made.rig = rig_mesh(context, &made.mesh);
    assert_int_equal(sinew_rig_template(made.rig)->faces, SINEW_AXIS_PLUS_Z);
    sinew_vec3 low, high;
    sn_bounds(made.mesh.positions, made.mesh.vertex_count, &low, &high);
    made.size = sn_largest(sn_sub(high, low));
    return made;
}

static void free_pet(pet animal) {
    sinew_rig_destroy(animal.rig);
    sinew_sample_destroy(animal.sample);
}

static sinew_bone true_bone(pet animal, const char *name) {
    const sinew_skeleton *skeleton = sinew_sample_skeleton(animal.sample);
    assert_true(sinew_skeleton_find(skeleton, name) >= 0);
    return *sinew_skeleton_bone(skeleton, sinew_skeleton_find(skeleton, name));
}

/* In shares of the animal's size. */
static void assert_joint(pet animal, const char *name, float tolerance) {
    float error = sn_distance(bone_named(animal.rig, name).head, true_bone(animal, name).head) / animal.size;
    if (!(error <= tolerance))
        fail_msg("%s is %.3f of the size from its true place", name, error);
}

static void assert_rigged_well(pet animal, float tolerance) {
    for (int leg = 0; leg < 4; leg++) {
        for (int joint = 0; joint < 4; joint++)
            assert_joint(animal, leg_bone(leg, joint), tolerance);
        sinew_vec3 paw = true_bone(animal, leg_bone(leg, 3)).tail;
        assert_between(limb_share(animal.rig, paw, leg_bone(leg, 0)), 0.99, 1.001);
    }
    assert_joint(animal, "Head", 1.5f * tolerance);
    assert_joint(animal, "Neck1", 1.5f * tolerance);
    assert_joint(animal, "Root", 1.5f * tolerance);
    assert_between(limb_share(animal.rig, true_bone(animal, "Head").tail, "Head"), 0.98, 1.001);
}

static void the_sample_gets_its_true_skeleton(void **state) {
    pet fox = make_pet(*state, coarse());
    const sinew_skeleton *made = sinew_rig_skeleton(fox.rig), *truth = sinew_sample_skeleton(fox.sample);
    assert_int_equal(sinew_skeleton_bone_count(made), 35);
    assert_int_equal(sinew_skeleton_bone_count(truth), 35);
    for (int i = 0; i < 35; i++) {
        const sinew_bone *bone = sinew_skeleton_bone(made, i);
        sinew_bone expected = true_bone(fox, bone->name);
        assert_string_equal(bone->parent < 0 ? "" : sinew_skeleton_bone(made, bone->parent)->name,
                            expected.parent < 0 ? "" : sinew_skeleton_bone(truth, expected.parent)->name);
        assert_int_equal(bone->part, expected.part);
        sinew_vec3 along = sn_unit(sn_sub(bone->tail, bone->head));
        assert_points_near(sn_rotate(bone->rotation, sn_vec3(0, 1, 0)), along, 1e-3);
        assert_points_near(sn_rotate(bone->rotation, sn_vec3(1, 0, 0)), sn_unit(sn_reject(sn_vec3(1, 0, 0), along)),
                           1e-2);
        assert_points_near(sinew_skeleton_bone(made, sinew_skeleton_twin(made, i))->head,
                           sn_mul(bone->head, sn_vec3(-1, 1, 1)), 1e-4);
    }
    assert_rigged_well(fox, 0.04f);
    assert_between(sinew_rig_confidence(fox.rig), 0.9, 1);
    for (int i = 0; i < sinew_marker_count(SINEW_TEMPLATE_QUADRUPED); i++) {
        sinew_marker marker = sinew_rig_markers(fox.rig)[i];
        sinew_hit hit;
        sinew_surface_nearest(sinew_rig_surface(fox.rig), marker.position, &hit);
        assert_false(marker.doubtful || marker.absent);
        assert_int_equal(hit.distance < 0.008f * fox.size,
                         sinew_marker_describe(SINEW_TEMPLATE_QUADRUPED, i)->on_surface);
    }
    free_pet(fox);
}

static void any_proportions_and_stride_are_rigged(void **state) {
    uint64_t seed = 7;
    for (int round = 0; round < 8; round++) {
        sinew_sample_options options = coarse();
        options.head_size = sn_random_between(&seed, 0.7f, 2);
        options.girth = sn_random_between(&seed, 0.8f, 1.7f);
        options.leg_length = sn_random_between(&seed, 0.6f, 1.6f);
        options.neck_length = sn_random_between(&seed, 0.7f, 3);
        options.trunk_length = sn_random_between(&seed, 0.8f, 1.8f);
        options.stride = sn_random_between(&seed, -0.25f, 0.25f);
        options.tail_length = sn_random_between(&seed, 0.5f, 1.4f);
        options.tail_curl = sn_random_between(&seed, -1, 1.6f);
        pet animal = make_pet(*state, options);
        assert_rigged_well(animal, 0.075f);
        assert_between(limb_share(animal.rig, true_bone(animal, "Tail4").tail, "Tail4"), 0.9, 1.001);
        free_pet(animal);
    }
}

static void any_facing_up_and_unit_give_the_same_rig(void **state) {
    static const struct {
        sinew_vec3 left, up, forward;
        float scale;
        sinew_axis faces, up_axis;
    } frames[] = {
        {{-1, 0, 0}, {0, 1, 0}, {0, 0, -1}, 1000, SINEW_AXIS_MINUS_Z, SINEW_AXIS_PLUS_Y},
        {{0, 0, -1}, {0, 1, 0}, {1, 0, 0}, 0.001f, SINEW_AXIS_PLUS_X, SINEW_AXIS_PLUS_Y},
        {{-1, 0, 0}, {0, 0, 1}, {0, 1, 0}, 39.37f, SINEW_AXIS_PLUS_Y, SINEW_AXIS_PLUS_Z},
    };
    pet fox = make_pet(*state, coarse());
    sinew_vec3 *positions = malloc(fox.mesh.vertex_count * sizeof *positions), offset = {2, -1, 3};
    for (size_t i = 0; i < SN_COUNT(frames); i++) {
        sinew_quat turn = sn_quat_from_axes(frames[i].left, frames[i].up, frames[i].forward);
        for (size_t v = 0; v < fox.mesh.vertex_count; v++)
            positions[v] = sn_scale(sn_add(sn_rotate(turn, fox.mesh.positions[v]), offset), frames[i].scale);
        sinew_rig *rig = rig_mesh(
            *state, &(sinew_mesh){positions, fox.mesh.vertex_count, fox.mesh.indices, fox.mesh.triangle_count});
        assert_int_equal(sinew_rig_template(rig)->faces, frames[i].faces);
        assert_int_equal(sinew_rig_template(rig)->up, frames[i].up_axis);
        for (int b = 0; b < 35; b++) {
            const sinew_bone *bone = sinew_skeleton_bone(sinew_rig_skeleton(fox.rig), b);
            assert_points_near(sn_scale(bone_named(rig, bone->name).head, 1 / frames[i].scale),
                               sn_add(sn_rotate(turn, bone->head), offset), 0.025 * fox.size);
        }
        sinew_rig_destroy(rig);
    }
    free(positions);
    free_pet(fox);
}

static void a_tail_is_followed_over_the_back(void **state) {
    sinew_sample_options options = coarse();
    options.tail_curl = 3;
    options.tail_length = 1.3f;
    pet fox = make_pet(*state, options);
    assert_points_near(marker_named(fox.rig, "tail_tip").position, true_bone(fox, "Tail4").tail, 0.04 * fox.size);
    for (char name[] = "Tail1"; name[4] <= '4'; name[4]++)
        assert_joint(fox, name, 0.045f);
    free_pet(fox);
}

static void holes_in_one_side_of_the_rump_do_not_hide_the_tail(void **state) {
    pet fox = make_pet(*state, coarse());
    sinew_mesh mesh = sinew_sample_mesh(fox.sample);
    uint32_t *kept = malloc(3 * mesh.triangle_count * sizeof *kept);
    assert_non_null(kept);
    sinew_vec3 root = true_bone(fox, "Root").head;
    size_t count = 0;
    for (const uint32_t *corners = mesh.indices; corners < mesh.indices + 3 * mesh.triangle_count; corners += 3) {
        sinew_vec3 from_root = sn_sub(mesh.positions[corners[0]], root);
        if (from_root.x < 0.005f || fabsf(from_root.z - 0.03f) > 0.12f || from_root.y < -0.06f)
            memcpy(kept + 3 * count++, corners, 3 * sizeof *kept);
    }
    sinew_rig *rig = rig_mesh(*state, &(sinew_mesh){mesh.positions, mesh.vertex_count, kept, count});
    assert_false(marker_named(rig, "tail_tip").absent);
    assert_points_near(marker_named(rig, "tail_tip").position, true_bone(fox, "Tail4").tail, 0.04 * fox.size);
    sinew_rig_destroy(rig);
    free(kept);
    free_pet(fox);
}

static void missing_ears_and_tail_take_no_weight(void **state) {
    sinew_sample_options options = coarse();
    options.tail_length = 0;
    options.ears = false;
    pet fox = make_pet(*state, options);
    assert_true(marker_named(fox.rig, "tail_tip").absent && marker_named(fox.rig, "left_ear_tip").absent);
    assert_false(bone_named(fox.rig, "Tail1").deforms || bone_named(fox.rig, "RightEar").deforms);
    assert_rigged_well(fox, 0.06f);
    free_pet(fox);
}

static void ears_have_their_tips_and_none_of_the_skull(void **state) {
    sinew_sample_options options = coarse();
    options.head_size = 1.8f;
    pet fox = make_pet(*state, options);
    sinew_bone ear = true_bone(fox, "LeftEar");
    assert_joint(fox, "LeftEar", 0.04f);
    assert_near(limb_share(fox.rig, ear.tail, "LeftEar"), 1, 1e-6);
    for (size_t v = 0; v < fox.mesh.vertex_count; v++)
        if (fox.mesh.positions[v].y < ear.head.y - 0.05f || fox.mesh.positions[v].x < 0.02f)
            assert_near(share_of(fox.rig, v, "LeftEar"), 0, 0.01);
    free_pet(fox);
}

static void knees_bend_forward_and_elbows_back(void **state) {
    sinew_rig *rig = editing_sample_rig(*state, SINEW_SAMPLE_ANIMAL);
    for (int leg = 0; leg < 4; leg++) {
        sinew_vec3 top = bone_named(rig, leg_bone(leg, 0)).head, middle = bone_named(rig, leg_bone(leg, 1)).head,
                   low = bone_named(rig, leg_bone(leg, 2)).head;
        float lead = middle.z - sn_lerp(top, low, sn_along_segment(middle, top, low)).z;
        assert_between((leg < 2 ? -lead : lead) / sn_distance(top, low), 0.02, 0.5);
    }
    sinew_rig_destroy(rig);
}

static void settings_choose_the_chains(void **state) {
    sinew_rig *rig = editing_sample_rig(*state, SINEW_SAMPLE_ANIMAL);
    sinew_template_settings settings = *sinew_rig_template(rig);
    sinew_vec3 tip = bone_named(rig, "Tail4").tail;
    settings.spine = 1;
    settings.neck = 5;
    settings.tail = SINEW_MAX_CHAIN;
    settings.ears = settings.jaw = false;
    assert_ok(*state, sinew_rig_set_template(*state, rig, &settings));
    assert_int_equal(sinew_skeleton_bone_count(sinew_rig_skeleton(rig)), 3 + 1 + 5 + SINEW_MAX_CHAIN + 20);
    assert_int_equal(bone_named(rig, "Chest").parent, bone_index(rig, "Spine1"));
    assert_int_equal(bone_named(rig, "Head").parent, bone_index(rig, "Neck5"));
    assert_points_near(bone_named(rig, "Tail32").tail, tip, 1e-5);
    settings.tail = 0;
    assert_ok(*state, sinew_rig_set_template(*state, rig, &settings));
    assert_int_equal(sinew_skeleton_find(sinew_rig_skeleton(rig), "Tail1"), -1);
    assert_ok(*state, sinew_rig_make_weights(*state, rig));
    assert_weights_whole(rig);
    sinew_rig_destroy(rig);
}

static void a_far_nose_only_lengthens_the_head(void **state) {
    sinew_rig *rig = editing_sample_rig(*state, SINEW_SAMPLE_ANIMAL);
    sinew_bone head = bone_named(rig, "Head"), ear = bone_named(rig, "LeftEar"), jaw = bone_named(rig, "Jaw");
    sinew_vec3 nose = sn_lerp(head.head, head.tail, 4);
    assert_ok(*state, sinew_rig_move_marker(*state, rig, marker_index(rig, "nose"), nose, false));
    assert_points_near(bone_named(rig, "Head").head, head.head, 1e-6);
    assert_points_near(bone_named(rig, "Head").tail, nose, 1e-5);
    assert_points_near(bone_named(rig, "LeftEar").head, ear.head, 0.02);
    assert_points_near(bone_named(rig, "Jaw").head, jaw.head, 0.04);
    sinew_rig_destroy(rig);
}

/* A small drag moves no joint much farther than the marker went; a wild one still gives a finite skeleton. */
static void the_skeleton_follows_each_marker_calmly(void **state) {
    const float drag = 0.02f;
    sinew_rig *rig = editing_sample_rig(*state, SINEW_SAMPLE_ANIMAL);
    sinew_skeleton *before;
    assert_ok(*state, sinew_skeleton_copy(*state, sinew_rig_skeleton(rig), &before));
    uint64_t seed = 3;
    for (int i = 0; i < 4 * sinew_marker_count(SINEW_TEMPLATE_QUADRUPED); i++) {
        sinew_vec3 way = sn_unit(
            sn_vec3(sn_random_between(&seed, -1, 1), sn_random_between(&seed, -1, 1), sn_random_between(&seed, -1, 1)));
        float distance = i % 4 < 2 ? drag : i % 4 == 2 ? 0.5f : 3, farthest = 0;
        sinew_vec3 place = sn_add_scaled(sinew_rig_markers(rig)[i / 4].position, way, distance);
        assert_ok(*state, sinew_rig_move_marker(*state, rig, i / 4, place, false));
        for (int b = 0; b < 35; b++) {
            const sinew_bone *now = sinew_skeleton_bone(sinew_rig_skeleton(rig), b),
                             *was = sinew_skeleton_bone(before, b);
            assert_true(sn_finite(now->head) && sn_finite(now->tail));
            farthest = sn_max(farthest, sn_max(sn_distance(now->head, was->head), sn_distance(now->tail, was->tail)));
        }
        if (distance == drag)
            assert_between(farthest, 0.9 * drag, 3 * drag);
        else
            assert_ok(*state, i % 8 == 3 ? sinew_rig_make_weights(*state, rig) : SINEW_OK);
        while (sinew_rig_undo(rig))
            continue;
    }
    sinew_skeleton_destroy(before);
    sinew_rig_destroy(rig);
}

static sinew_status rig_job(sinew_context *context, void *mesh) {
    sinew_rig *rig;
    SN_TRY(sinew_rig_create(context, mesh, NULL, &rig));
    sinew_status status = sinew_rig_complete(context, rig);
    sinew_rig_destroy(rig);
    return status;
}

static void failures_and_cancelling_leak_nothing(void **state) {
    (void)state;
    sinew_mesh mesh = editing_sample(SINEW_SAMPLE_ANIMAL);
    test_sweep(rig_job, &mesh, 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_sample_gets_its_true_skeleton),
        TEST(any_proportions_and_stride_are_rigged),
        TEST(any_facing_up_and_unit_give_the_same_rig),
        TEST(a_tail_is_followed_over_the_back),
        TEST(holes_in_one_side_of_the_rump_do_not_hide_the_tail),
        TEST(missing_ears_and_tail_take_no_weight),
        TEST(ears_have_their_tips_and_none_of_the_skull),
        TEST(knees_bend_forward_and_elbows_back),
        TEST(settings_choose_the_chains),
        TEST(a_far_nose_only_lengthens_the_head),
        TEST(the_skeleton_follows_each_marker_calmly),
        TEST(failures_and_cancelling_leak_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
