#include "deform/limb.h"

typedef struct enveloped_limb {
    limb tube;
    sinew_skeleton *skeleton;
    sinew_surface *surface;
    sinew_weights *weights;
} enveloped_limb;

static sinew_status open_limb(sinew_context *context, enveloped_limb *rig) {
    *rig = (enveloped_limb){0};
    sinew_mesh mesh = make_limb(&rig->tube);
    sinew_status status = make_limb_skeleton(context, 1, &rig->skeleton);
    return status == SINEW_OK ? sinew_surface_create(context, &mesh, &rig->surface) : status;
}

static void close_limb(enveloped_limb *rig) {
    sinew_skeleton_destroy(rig->skeleton);
    sinew_surface_destroy(rig->surface);
    sinew_weights_destroy(rig->weights);
}

static void set_envelope(sinew_context *context, enveloped_limb *rig, int index, sinew_envelope envelope) {
    sinew_bone bone = *sinew_skeleton_bone(rig->skeleton, index);
    bone.envelope = envelope;
    assert_ok(context, sinew_skeleton_set(context, rig->skeleton, index, &bone));
}

static void falloff_is_quadratic_beyond_a_radius_that_tapers(void **state) {
    (void)state;
    sinew_bone bone = sinew_bone_defaults();
    bone.tail.y = 2;
    bone.envelope = (sinew_envelope){.head_radius = 1, .tail_radius = 0.5f, .distance = 2};
    assert_near(sinew_envelope_falloff(&bone, sn_vec3(0.7f, 1, 0)), 1, 0);
    assert_near(sinew_envelope_falloff(&bone, sn_vec3(1.75f, 1, 0)), 0.75, 1e-6);
    assert_near(sinew_envelope_falloff(&bone, sn_vec3(0, 3.5f, 0)), 0.75, 1e-6);
    assert_near(sinew_envelope_falloff(&bone, sn_vec3(0, -3, 0)), 0, 0);
}

static void fitting_finds_the_limbs_radius_and_keeps_what_was_set(void **state) {
    enveloped_limb rig;
    assert_ok(*state, open_limb(*state, &rig));
    set_envelope(*state, &rig, 0, (sinew_envelope){.head_radius = 2, .weight = 1});
    assert_ok(*state, sinew_fit_envelopes(*state, rig.skeleton, rig.surface));
    assert_near(sinew_skeleton_bone(rig.skeleton, 0)->envelope.head_radius, 2, 0);
    assert_near(sinew_skeleton_bone(rig.skeleton, 1)->envelope.head_radius, LIMB_RADIUS, 1e-4);
    assert_near(sinew_skeleton_bone(rig.skeleton, 2)->envelope.tail_radius, LIMB_RADIUS, 1e-4);
    close_limb(&rig);
}

static void a_joint_is_shared_evenly_and_a_bones_middle_is_its_own(void **state) {
    enveloped_limb rig;
    assert_ok(*state, open_limb(*state, &rig));
    assert_ok(*state, sinew_envelope_weights(*state, rig.surface, rig.skeleton, NULL, &rig.weights));
    assert_near(sinew_weights_share(rig.weights, 8 * LIMB_SIDES, 1), 0.5, 1e-3);
    assert_near(sinew_weights_share(rig.weights, 12 * LIMB_SIDES, 1), 1, 1e-6);
    close_limb(&rig);
}

static void an_envelope_of_weight_zero_leaves_its_skin_to_the_nearest_other(void **state) {
    enveloped_limb rig;
    assert_ok(*state, open_limb(*state, &rig));
    set_envelope(*state, &rig, 2, (sinew_envelope){0});
    assert_ok(*state, sinew_envelope_weights(*state, rig.surface, rig.skeleton, NULL, &rig.weights));
    assert_near(sinew_weights_share(rig.weights, LIMB_VERTICES - 1, 1), 1, 0);
    sinew_weights_destroy(rig.weights);
    set_envelope(*state, &rig, 0, (sinew_envelope){0});
    set_envelope(*state, &rig, 1, (sinew_envelope){0});
    assert_fails(*state, sinew_envelope_weights(*state, rig.surface, rig.skeleton, NULL, &rig.weights),
                 SINEW_ERROR_UNSUITABLE, "no bone has an envelope");
    close_limb(&rig);
}

static sinew_status weigh(sinew_context *context, void *data) {
    (void)data;
    enveloped_limb rig;
    sinew_status status = open_limb(context, &rig);
    if (status == SINEW_OK)
        status = sinew_envelope_weights(context, rig.surface, rig.skeleton, NULL, &rig.weights);
    close_limb(&rig);
    return status;
}

static void survives_failed_allocation_and_cancellation(void **state) {
    (void)state;
    test_sweep(weigh, NULL, 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(falloff_is_quadratic_beyond_a_radius_that_tapers),
        TEST(fitting_finds_the_limbs_radius_and_keeps_what_was_set),
        TEST(a_joint_is_shared_evenly_and_a_bones_middle_is_its_own),
        TEST(an_envelope_of_weight_zero_leaves_its_skin_to_the_nearest_other),
        TEST(survives_failed_allocation_and_cancellation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
