/* The skeletons of other programs: that they are recognised, and that clips play on them. */
#include "motion/figures.h"
#include "motion/makers.h"

static void other_programs_skeletons_are_recognised_however_an_exporter_spells_them(void **state) {
    int wrong = 0;
    for (size_t i = 0; i < maker_count * MAKER_SPELLINGS; i++) {
        made_skeleton made =
            maker_skeleton(*state, &makers[i / MAKER_SPELLINGS], (maker_spelling)(i % MAKER_SPELLINGS));
        sinew_anatomy *anatomy;
        assert_ok(*state, sinew_anatomy_create(*state, made.skeleton, &anatomy));
        for (int bone = 0; bone < sinew_skeleton_bone_count(made.skeleton); bone++) {
            sinew_role role = sinew_anatomy_role(anatomy, bone), wanted = made.roles[bone];
            if (wanted.chain == SINEW_CHAIN_NONE || (role.chain == wanted.chain && role.side == wanted.side))
                continue;
            print_error("%s: %s is of chain %d, not %d\n", makers[i / MAKER_SPELLINGS].title,
                        sinew_skeleton_bone(made.skeleton, bone)->name, role.chain, wanted.chain);
            wrong++;
        }
        sinew_anatomy_destroy(anatomy);
        sinew_skeleton_destroy(made.skeleton);
    }
    assert_int_equal(wrong, 0);
}

/* Two bones in one place at rest are one joint: the skin may be on either. */
static void a_clip_moves_every_copy_of_a_joint_and_leaves_no_part_behind(void **state) {
    figure person = figure_person(*state, (figure_options){0});
    sinew_clip *run;
    assert_ok(*state, sinew_builtin_clip(*state, person.skeleton, "run", NULL, &run));
    assert_ok(*state, sinew_clip_trim(*state, run, 0.5f, 0.55f));
    int wrong = 0;
    for (size_t i = 0; i < maker_count; i++) {
        made_skeleton made = maker_skeleton(*state, &makers[i], AS_GIVEN);
        sinew_clip *clip = retargeted(*state, person.skeleton, run, made.skeleton, NULL);
        sinew_transform pose[MAKER_MOST_BONES];
        sinew_matrix skin[MAKER_MOST_BONES];
        sinew_clip_sample(clip, 0.05f, pose);
        sinew_pose_skin_matrices(made.skeleton, pose, skin);
        int count = sinew_skeleton_bone_count(made.skeleton);
        for (int pair = 0; pair < count * count; pair++) {
            const sinew_bone *joint = sinew_skeleton_bone(made.skeleton, pair / count),
                             *copy = sinew_skeleton_bone(made.skeleton, pair % count);
            sinew_chain chain = made.roles[pair / count].chain;
            if (chain < SINEW_CHAIN_HEAD || chain == SINEW_CHAIN_JAW || sn_distance(joint->head, copy->head) > 0)
                continue;
            float gap = sn_distance(sn_matrix_point(&skin[pair / count], joint->head),
                                    sn_matrix_point(&skin[pair % count], joint->head));
            if (gap > 1e-4f)
                print_error("%s: %s is %g from %s\n", makers[i].title, copy->name, gap, joint->name);
            wrong += gap > 1e-4f;
        }
        sinew_clip_destroy(clip);
        sinew_skeleton_destroy(made.skeleton);
    }
    sinew_clip_destroy(run);
    sinew_skeleton_destroy(person.skeleton);
    assert_int_equal(wrong, 0);
}

/* The turn that one of the maker's bones gives a part of a plain figure. */
static sinew_quat turn_passed_on(sinew_context *context, const char *title, const char *bone, sinew_quat turn,
                                 int part) {
    sinew_skeleton *source = maker_skeleton(context, maker_titled(title), AS_GIVEN).skeleton;
    figure person = figure_person(context, (figure_options){0});
    sinew_clip *clip = clip_of_one_turn(context, source, bone, turn);
    sinew_clip *made = retargeted(context, source, clip, person.skeleton, NULL);
    sinew_transform pose[FIGURE_MOST_BONES];
    sinew_clip_sample(made, 0, pose);
    sinew_quat passed = joint_turn(person.skeleton, pose, person.bones[part][0]);
    sinew_clip_destroy(made);
    sinew_clip_destroy(clip);
    sinew_skeleton_destroy(person.skeleton);
    sinew_skeleton_destroy(source);
    return passed;
}

static void a_turn_on_a_twist_bone_in_the_chain_or_on_a_second_pelvis_is_carried_over(void **state) {
    sinew_quat roll = sn_quat_about(sn_vec3(1, 0, 0), 1), yaw = sn_quat_about(sn_vec3(0, 1, 0), 0.3f);
    assert_near(turn_between(turn_passed_on(*state, "Genesis 8", "lShldrTwist", roll, ARM), roll), 0, 1e-3);
    assert_near(turn_between(turn_passed_on(*state, "MikuMikuDance", "下半身", yaw, HIPS), yaw), 0, 1e-3);
    assert_near(turn_between(turn_passed_on(*state, "MikuMikuDance", "左肩", yaw, COLLAR), yaw), 0, 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(other_programs_skeletons_are_recognised_however_an_exporter_spells_them),
        TEST(a_clip_moves_every_copy_of_a_joint_and_leaves_no_part_behind),
        TEST(a_turn_on_a_twist_bone_in_the_chain_or_on_a_second_pelvis_is_carried_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
