/* Expected values come from geometry. tests/deform/test_scene.c compares with Blender's results. */
#include "deform/limb.h"

/* One point on the limb's first joint, halfway between "upper" and "middle", and in "mask" by a quarter. */
typedef struct stage {
    sinew_skeleton *skeleton;
    sinew_transform pose[LIMB_BONES];
    sinew_armature armature;
    sinew_modifier modifiers[2];
    sinew_vertex_group groups[3];
    sinew_vec3 point;
    sinew_object object;
} stage;

static void open_stage(sinew_context *context, stage *set) {
    static const uint32_t first = 0;
    static const float half = 0.5f, quarter = 0.25f;
    *set = (stage){.armature = sinew_armature_defaults(),
                   .modifiers = {sinew_modifier_defaults(), sinew_modifier_defaults()},
                   .groups = {{"upper", &first, &half, 1}, {"middle", &first, &half, 1}, {"mask", &first, &quarter, 1}},
                   .point = {LIMB_RADIUS, 1, 0},
                   .object = sinew_object_defaults()};
    assert_ok(context, make_limb_skeleton(context, 1, &set->skeleton));
    sinew_rest_pose(set->skeleton, set->pose);
    set->armature.skeleton = set->skeleton;
    set->armature.pose = set->pose;
    set->modifiers[0].armature = set->modifiers[1].armature = &set->armature;
    set->object.points = &set->point;
    set->object.point_count = set->object.modifier_count = 1;
    set->object.groups = set->groups;
    set->object.group_count = 3;
    set->object.modifiers = set->modifiers;
}

static sinew_vec3 deformed(sinew_context *context, const stage *set) {
    sinew_vec3 point;
    assert_ok(context, sinew_deform_object(context, &set->object, &point));
    return point;
}

static void change_bone(sinew_context *context, stage *set, int index, sinew_bone bone) {
    assert_ok(context, sinew_skeleton_set(context, set->skeleton, index, &bone));
}

static void a_half_turn_keeps_its_radius_only_with_preserve_volume_and_the_modifier_overrules(void **state) {
    stage set;
    open_stage(*state, &set);
    set.pose[1].rotation = sn_quat_about(sn_vec3(0, 1, 0), SN_PI);
    assert_near(axis_distance(deformed(*state, &set)), 0, 1e-6);
    set.armature.defaults.preserve_volume = SINEW_SWITCH_ON;
    assert_near(axis_distance(deformed(*state, &set)), LIMB_RADIUS, 1e-6);
    set.modifiers[0].settings.preserve_volume = SINEW_SWITCH_OFF;
    assert_near(axis_distance(deformed(*state, &set)), 0, 1e-6);
    sinew_skeleton_destroy(set.skeleton);
}

static void the_parent_acts_first_and_masks_mix(void **state) {
    stage set, parent;
    open_stage(*state, &set);
    open_stage(*state, &parent);
    parent.pose[0].rotation = sn_quat_about(sn_vec3(0, 0, 1), SN_PI / 2);
    set.pose[0].translation.x = 4;
    set.object.parent = &parent.armature;
    sinew_vec3 turned = {-1, LIMB_RADIUS, 0}, shifted = {4 + LIMB_RADIUS, 1, 0};
    assert_points_near(deformed(*state, &set), sn_vec3(3, LIMB_RADIUS, 0), 1e-5);
    set.modifiers[0].mask = "mask";
    assert_points_near(deformed(*state, &set), sn_vec3(0, LIMB_RADIUS, 0), 1e-5);
    set.modifiers[0].multi = true;
    assert_points_near(deformed(*state, &set), sn_lerp(turned, shifted, 0.75f), 1e-5);
    set.modifiers[0].invert_mask = true;
    assert_points_near(deformed(*state, &set), sn_lerp(turned, shifted, 0.25f), 1e-5);
    sinew_skeleton_destroy(set.skeleton);
    sinew_skeleton_destroy(parent.skeleton);
}

static void only_points_in_no_bones_group_fall_to_the_envelopes(void **state) {
    stage set;
    open_stage(*state, &set);
    sinew_bone lower = *sinew_skeleton_bone(set.skeleton, 2);
    lower.envelope.distance = 2;
    change_bone(*state, &set, 2, lower);
    set.pose[2].translation.z = 1;
    set.armature.defaults.use_envelopes = SINEW_SWITCH_ON;
    assert_near(deformed(*state, &set).z, 0, 1e-6);
    set.groups[0].count = set.groups[1].count = 0;
    assert_near(deformed(*state, &set).z, 1, 1e-6);
    lower = *sinew_skeleton_bone(set.skeleton, 2);
    lower.envelope.weight = 0;
    change_bone(*state, &set, 2, lower);
    assert_near(deformed(*state, &set).z, 0, 1e-6);
    sinew_skeleton_destroy(set.skeleton);
}

static void a_rest_curve_bends_the_mesh_only_when_it_is_not_compensated(void **state) {
    stage set;
    open_stage(*state, &set);
    sinew_bone middle = *sinew_skeleton_bone(set.skeleton, 1);
    middle.curve.segments = 4;
    middle.curve.offset_in.x = middle.curve.offset_out.x = 0.4f;
    change_bone(*state, &set, 1, middle);
    set.groups[0].count = 0;
    set.point = sn_vec3(0, 1.5f, 0);
    assert_points_near(deformed(*state, &set), set.point, 1e-6);
    set.armature.defaults.compensate_rest_curve = SINEW_SWITCH_OFF;
    /* A cubic's middle lies three quarters of the way out to two equal handles. */
    assert_points_near(deformed(*state, &set), sn_vec3(0.3f, 1.5f, 0), 1e-5);
    sinew_skeleton_destroy(set.skeleton);
}

static void a_lattice_carries_points_and_a_cycle_of_them_is_refused(void **state) {
    stage set;
    open_stage(*state, &set);
    sinew_object lattice = sinew_object_defaults();
    lattice.kind = SINEW_OBJECT_LATTICE;
    lattice.resolution[0] = 2;
    lattice.interpolation[0] = SINEW_INTERPOLATE_LINEAR;
    lattice.points = (sinew_vec3[]){{-0.5f, 0, 0}, {0.5f, 0, 2}};
    lattice.point_count = 2;
    set.modifiers[0].armature = NULL;
    set.modifiers[0].lattice = &lattice;
    set.modifiers[0].strength = 0.5f;
    assert_points_near(deformed(*state, &set), sn_vec3(LIMB_RADIUS, 1, 0.5f + LIMB_RADIUS), 1e-6);
    lattice.modifiers = set.modifiers;
    lattice.modifier_count = 1;
    sinew_vec3 point;
    assert_fails(*state, sinew_deform_object(*state, &set.object, &point), SINEW_ERROR_LIMIT, "cycle");
    sinew_skeleton_destroy(set.skeleton);
}

static void heat_makes_groups_for_the_chosen_bones_only(void **state) {
    stage set;
    open_stage(*state, &set);
    limb tube;
    sinew_mesh mesh = make_limb(&tube);
    sinew_groups *groups;
    const bool chosen[LIMB_BONES] = {false, true, false};
    assert_fails(*state, sinew_heat_to_groups(*state, &set.object, &set.armature, chosen, &groups),
                 SINEW_ERROR_UNSUITABLE, "faces");
    set.object.points = mesh.positions;
    set.object.point_count = mesh.vertex_count;
    set.object.triangles = mesh.indices;
    set.object.triangle_count = mesh.triangle_count;
    assert_ok(*state, sinew_heat_to_groups(*state, &set.object, &set.armature, chosen, &groups));
    size_t held = 0;
    const sinew_vertex_group *group = sinew_groups_view(groups);
    assert_int_equal(sinew_groups_count(groups), 1);
    assert_string_equal(group->name, "middle");
    for (size_t i = 0; i < group->count; i++) {
        if (group->weights[i] < 0.7f)
            continue;
        assert_between(mesh.positions[group->indices[i]].y, 1, 2);
        held++;
    }
    assert_between(held, 3 * LIMB_SIDES, 8 * LIMB_SIDES);
    sinew_groups_destroy(groups);
    sinew_skeleton_destroy(set.skeleton);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_half_turn_keeps_its_radius_only_with_preserve_volume_and_the_modifier_overrules),
        TEST(the_parent_acts_first_and_masks_mix),
        TEST(only_points_in_no_bones_group_fall_to_the_envelopes),
        TEST(a_rest_curve_bends_the_mesh_only_when_it_is_not_compensated),
        TEST(a_lattice_carries_points_and_a_cycle_of_them_is_refused),
        TEST(heat_makes_groups_for_the_chosen_bones_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
