#include "support/testing.h"

static void twins_keep_the_spelling_of_their_convention(void **state) {
    (void)state;
    const char *pairs[][2] = {{"LeftArm", "RightArm"},        {"mixamorigLeftLeg", "mixamorigRightLeg"},
                              {"arm_lower_L", "arm_lower_R"}, {"thigh.L.001", "thigh.R.001"},
                              {"l_hand", "r_hand"},           {"Bip01 L Calf", "Bip01 R Calf"},
                              {"LHipJoint", "RHipJoint"},     {"WING_LEFT", "WING_RIGHT"}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        for (int side = 0; side < 2; side++) {
            char twin[64];
            assert_true(sinew_mirror_name(pairs[i][side], twin, sizeof twin));
            assert_string_equal(twin, pairs[i][!side]);
            assert_int_equal(sinew_name_side(pairs[i][side]), side ? SINEW_SIDE_RIGHT : SINEW_SIDE_LEFT);
        }
    }
}

static void words_that_only_hold_the_letters_have_no_side(void **state) {
    (void)state;
    const char *names[] = {"", "Cleft", "Bright", "Tail", "Root", "LOWER", "CTRL", "Leg"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_int_equal(sinew_name_side(names[i]), SINEW_SIDE_MIDDLE);
}

static void a_twin_that_does_not_fit_is_refused(void **state) {
    (void)state;
    char twin[8];
    assert_false(sinew_mirror_name("LeftArm", twin, sizeof twin));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(twins_keep_the_spelling_of_their_convention),
        TEST(words_that_only_hold_the_letters_have_no_side),
        TEST(a_twin_that_does_not_fit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
