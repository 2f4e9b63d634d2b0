/* The weight table by itself, the tails that weighting infers, and options out of range. */
#include "weights/outfit.h"

static void limiting_keeps_the_strongest_sorted_and_summing_to_one(void **state) {
    static const uint16_t bones[] = {7, 3, 5, 3, /**/ 1, 2, 3, 4, /**/ 9, 8, 2, 1};
    const float shares[] = {0.1f, 0.2f, 0.3f, 0.4f, /**/ 0, 0, 0, 0, /**/ NAN, -1, 2, 2};
    sinew_weights *wide, *narrow;
    assert_ok(*state, sinew_weights_create(*state, 3, 4, bones, shares, &wide));
    assert_ok(*state, sinew_weights_limited(*state, wide, 2, &narrow));
    sinew_influences view = sinew_weights_view(narrow);
    static const uint16_t kept[] = {3, 5, 0, 0, 1, 2};
    static const float expected[] = {2.0f / 3, 1.0f / 3, 0, 0, 0.5f, 0.5f};
    assert_int_equal(view.count, 2);
    for (size_t slot = 0; slot < 6; slot++) {
        assert_int_equal(view.bones[slot], kept[slot]);
        assert_near(view.shares[slot], expected[slot], 1e-6);
    }
    sinew_weights_destroy(narrow);
    assert_fails(*state, sinew_weights_limited(*state, wide, 9, &narrow), SINEW_ERROR_ARGUMENT, "Choose 1 to 8");
    assert_null(narrow);
    sinew_weights_destroy(wide);
}

static void a_tail_is_at_the_child_or_where_the_bone_leaves_the_surface(void **state) {
    test_outfit egg = test_outfit_empty();
    test_add_ball(&egg, sn_vec3(0, 0, 0), sn_vec3(0.5f, 2, 0.5f));
    sinew_surface *surface;
    sinew_skeleton *skeleton;
    assert_ok(*state, sinew_surface_create(*state, &egg.mesh, &surface));
    assert_ok(*state, sinew_skeleton_create(*state, &skeleton));
    for (int i = 0; i < 2; i++) {
        sinew_bone bone = sinew_bone_defaults();
        bone.parent = i - 1;
        bone.head = bone.tail = sn_vec3(0, (float)i - 1, 0);
        bone.rotation = (sinew_quat){0, sinf((float)i), 0, cosf((float)i)};
        assert_ok(*state, sinew_skeleton_add(*state, skeleton, &bone));
    }
    sinew_skeleton *bare;
    assert_ok(*state, sinew_skeleton_copy(*state, skeleton, &bare));
    assert_ok(*state, sinew_infer_tails(*state, skeleton, surface));
    assert_points_near(sinew_skeleton_bone(skeleton, 0)->tail, sn_vec3(0, 0, 0), 1e-6);
    assert_points_near(sinew_skeleton_bone(skeleton, 1)->tail, sn_vec3(0, 2, 0), 0.05);
    assert_ok(*state, sinew_infer_tails(*state, bare, NULL));
    assert_points_near(sinew_skeleton_bone(bare, 1)->tail, sn_vec3(0, 0.6f, 0), 1e-5);
    sinew_skeleton_destroy(bare);
    sinew_skeleton_destroy(skeleton);
    sinew_surface_destroy(surface);
    test_outfit_free(&egg);
}

static void a_transfer_distance_that_gaps_cannot_be_measured_in_is_refused(void **state) {
    test_outfit person = test_outfit_around(*state, test_person_options(0));
    sinew_surface *surface;
    sinew_weights *own, *copied;
    assert_ok(*state, sinew_surface_create(*state, &person.mesh, &surface));
    assert_ok(*state, sinew_weights_create(*state, person.mesh.vertex_count, 4, NULL, NULL, &own));
    sinew_transfer_options options = sinew_transfer_defaults();
    static const float distances[] = {0, INFINITY, NAN};
    for (size_t i = 0; i < 3; i++) {
        options.distance = distances[i];
        assert_fails(*state, sinew_transfer_weights(*state, surface, own, surface, &options, &copied),
                     SINEW_ERROR_ARGUMENT, "distance above 0");
        assert_null(copied);
    }
    sinew_weights_destroy(own);
    sinew_surface_destroy(surface);
    test_outfit_free(&person);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(limiting_keeps_the_strongest_sorted_and_summing_to_one),
        TEST(a_tail_is_at_the_child_or_where_the_bone_leaves_the_surface),
        TEST(a_transfer_distance_that_gaps_cannot_be_measured_in_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
