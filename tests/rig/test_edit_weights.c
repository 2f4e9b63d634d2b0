/* Brushes, whole-model edits, treatments and adopted weights. */
#include <stdlib.h>

#include "support/editing.h"

static void add_takes_from_the_others_in_proportion(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh;
    sinew_rig *rig = editing_tubes_rig(context, 0.5f, &mesh);
    size_t knee = tube_vertex(0, 11, 0);
    float upper = share_of(rig, knee, "Upper_L"), lower = share_of(rig, knee, "Lower_L");
    assert_between(lower, 0.02, 0.5);
    editing_dab(context, rig, SINEW_BRUSH_ADD, "Upper_R", mesh.positions[knee], 0.4f);
    assert_near(share_of(rig, knee, "Upper_R"), 0.4, 1e-5);
    assert_near(share_of(rig, knee, "Upper_L"), upper * 0.6, 1e-5);
    assert_near(share_of(rig, knee, "Lower_L"), lower * 0.6, 1e-5);
    assert_near(share_of(rig, tube_vertex(0, 11, TUBE_SIDES), "Upper_R"), 0.4, 1e-5); /* across the seam */
    assert_between(share_of(rig, tube_vertex(0, 12, 0), "Upper_R"), 0.01, 0.39);
    assert_near(share_of(rig, tube_vertex(0, 13, 0), "Upper_R"), 0, 0);
    assert_weights_whole(rig);
    sinew_rig_destroy(rig);
}

static void subtract_gives_to_the_others_or_else_the_parent(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh;
    sinew_rig *rig = editing_tubes_rig(context, 0.5f, &mesh);
    size_t foot = tube_vertex(0, 1, 3);
    editing_dab(context, rig, SINEW_BRUSH_ADD, "Lower_L", mesh.positions[foot], 1);
    editing_dab(context, rig, SINEW_BRUSH_SUBTRACT, "Lower_L", mesh.positions[foot], 0.25f);
    assert_near(share_of(rig, foot, "Upper_L"), 0.25, 1e-5);
    editing_dab(context, rig, SINEW_BRUSH_ADD, "Lower_R", mesh.positions[foot], 0.2f);
    editing_dab(context, rig, SINEW_BRUSH_SUBTRACT, "Lower_L", mesh.positions[foot], 1);
    assert_near(share_of(rig, foot, "Upper_L"), 0.5, 1e-5);
    assert_near(share_of(rig, foot, "Lower_R"), 0.5, 1e-5);
    sinew_rig_destroy(rig);
}

static void set_gives_the_share_and_smooth_evens_it_out_across_a_seam(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh;
    sinew_rig *rig = editing_tubes_rig(context, 0.5f, &mesh);
    size_t spot = tube_vertex(0, 3, 0), left = tube_vertex(0, 3, 1), right = tube_vertex(0, 3, TUBE_SIDES - 1);
    sinew_brush brush = sinew_brush_defaults();
    brush.kind = SINEW_BRUSH_SET;
    brush.bone = bone_index(rig, "Upper_R");
    brush.radius = 0.02f;
    brush.strength = 1;
    brush.share = 0.7f;
    assert_ok(context, sinew_rig_paint(context, rig, &brush, mesh.positions[spot]));
    assert_near(share_of(rig, spot, "Upper_R"), 0.7, 1e-5);
    assert_int_equal(sinew_rig_painted_count(rig), 1);
    editing_dab(context, rig, SINEW_BRUSH_SMOOTH, "Root", mesh.positions[spot], 1);
    assert_near(share_of(rig, spot, "Upper_R"), 0.7 / 7, 1e-5); /* it has six neighbours */
    assert_between(share_of(rig, left, "Upper_R"), 0.05, 0.1);
    assert_near(share_of(rig, right, "Upper_R"), share_of(rig, left, "Upper_R"), 1e-5);
    sinew_rig_destroy(rig);
}

static void a_brush_does_not_reach_the_limb_beside_it_but_its_mirror_image_does(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh;
    sinew_rig *rig = editing_tubes_rig(context, 0.11f, &mesh);
    size_t inner = tube_vertex(0, 2, 9), across = tube_vertex(1, 2, 3), count;
    assert_points_near(mesh.positions[inner], mesh.positions[across], 0.021);
    sinew_rig_take_changed_vertices(rig, &count);
    editing_dab(context, rig, SINEW_BRUSH_ADD, "Upper_L", mesh.positions[inner], 1);
    const uint32_t *changed = sinew_rig_take_changed_vertices(rig, &count);
    assert_between(count, 5, 20);
    for (size_t i = 0; i < count; i++)
        assert_true(changed[i] < TUBE_VERTICES);

    sinew_brush brush = sinew_brush_defaults();
    brush.bone = bone_index(rig, "Upper_L");
    brush.radius = 0.15f;
    brush.strength = 1;
    brush.mirror = true;
    assert_ok(context, sinew_rig_paint(context, rig, &brush, mesh.positions[inner]));
    assert_near(share_of(rig, across, "Upper_R"), 1, 1e-5);
    assert_near(share_of(rig, inner, "Upper_L"), 1, 1e-5);
    sinew_mirror mirror;
    assert_ok(context, sinew_rig_mirror_plane(context, rig, &mirror));
    assert_points_near(mirror.left, sn_vec3(1, 0, 0), 1e-6);
    assert_near(mirror.coverage, 1, 0.01);
    sinew_rig_destroy(rig);
}

static void bad_dabs_are_refused(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh;
    sinew_rig *rig = editing_tubes_rig(context, 0.5f, &mesh);
    sinew_brush brush = sinew_brush_defaults();
    assert_fails(context, sinew_rig_paint(context, rig, &brush, mesh.positions[0]), SINEW_ERROR_ARGUMENT, "radius");
    brush.radius = 1;
    assert_fails(context, sinew_rig_paint(context, rig, &brush, mesh.positions[0]), SINEW_ERROR_UNSUITABLE, "Root");
    brush.bone = 50;
    assert_fails(context, sinew_rig_paint(context, rig, &brush, mesh.positions[0]), SINEW_ERROR_ARGUMENT, "50");
    sinew_rig_destroy(rig);
}

static void paint_outlasts_new_weights_and_whole_model_edits_do_not(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh;
    sinew_rig *rig = editing_tubes_rig(context, 0.5f, &mesh);
    uint64_t derived = editing_hash(rig);
    size_t foot = tube_vertex(0, 2, 0), shin = tube_vertex(1, 8, 0);
    float sharp = share_of(rig, shin, "Upper_R");
    editing_dab(context, rig, SINEW_BRUSH_ADD, "Upper_R", mesh.positions[foot], 1);
    for (int i = 0; i < 4; i++)
        assert_ok(context, sinew_rig_edit_weights(context, rig, SINEW_EDIT_SMOOTH, NULL, 0));
    assert_between(share_of(rig, shin, "Upper_R"), sharp + 0.01, 0.5);
    assert_near(share_of(rig, foot, "Upper_R"), 1, 0);
    assert_ok(context, sinew_rig_make_weights(context, rig));
    assert_near(share_of(rig, shin, "Upper_R"), sharp, 0);
    assert_near(share_of(rig, foot, "Upper_R"), 1, 0);
    assert_ok(context, sinew_rig_clear_paint(context, rig));
    assert_true(editing_hash(rig) == derived);
    sinew_rig_destroy(rig);
}

static void clean_up_drops_shares_under_one_percent(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh;
    sinew_rig *rig = editing_tubes_rig(context, 0.5f, &mesh);
    editing_dab(context, rig, SINEW_BRUSH_ADD, "Upper_R", mesh.positions[0], 0.005f);
    assert_near(share_of(rig, 0, "Upper_R"), 0.005, 1e-5);
    assert_ok(context, sinew_rig_edit_weights(context, rig, SINEW_EDIT_CLEAN_UP, NULL, 0));
    const float *shares = sinew_weights_shares(sinew_rig_weights(rig));
    for (size_t slot = 0; slot < 4 * mesh.vertex_count; slot++)
        assert_true(shares[slot] == 0 || shares[slot] >= 0.01f);
    assert_weights_whole(rig);
    sinew_rig_destroy(rig);
}

static void mirroring_copies_one_side_with_its_paint(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh;
    sinew_rig *rig = editing_tubes_rig(context, 0.5f, &mesh);
    size_t left = tube_vertex(0, 2, 2), right = tube_vertex(1, 2, TUBE_SIDES - 2);
    editing_dab(context, rig, SINEW_BRUSH_ADD, "Upper_L", mesh.positions[left], 1);
    assert_ok(context, sinew_rig_edit_weights(context, rig, SINEW_EDIT_MIRROR_LEFT_TO_RIGHT, NULL, 0));
    assert_near(share_of(rig, right, "Upper_R"), 1, 1e-3);
    assert_true(sinew_rig_undo(rig));
    assert_ok(context, sinew_rig_edit_weights(context, rig, SINEW_EDIT_MIRROR_RIGHT_TO_LEFT, NULL, 0));
    assert_near(share_of(rig, left, "Lower_L"), 1, 0.01);
    assert_int_equal(sinew_rig_painted_count(rig), 0);
    sinew_rig_destroy(rig);
}

static void only_the_chosen_bones_are_weighed_again(void **state) {
    sinew_context *context = *state;
    for (sinew_weight_edit edit = SINEW_EDIT_HEAT; edit <= SINEW_EDIT_ENVELOPE; edit++) {
        sinew_mesh mesh;
        sinew_rig *rig = editing_tubes_rig(context, 0.5f, &mesh);
        int lower = bone_index(rig, "Lower_L");
        assert_ok(context, sinew_rig_move_bone(context, rig, lower, sn_vec3(0.5f, 1.6f, 0), SINEW_MOVE_SYMMETRIC));
        assert_ok(context, sinew_rig_edit_weights(context, rig, edit, &lower, 1));
        assert_between(share_of(rig, tube_vertex(0, 12, 0), "Lower_L"), 0.9, 1);
        assert_between(share_of(rig, tube_vertex(1, 12, 0), "Lower_R"), 0, 0.2);
        assert_weights_whole(rig);
        sinew_rig_destroy(rig);
    }
}

static void a_piece_can_be_made_rigid_and_given_back(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh;
    sinew_rig *rig = editing_tubes_rig(context, 0.5f, &mesh);
    uint64_t guessed = editing_hash(rig);
    sinew_treatment rigid = {SINEW_TREAT_RIGID, bone_index(rig, "Lower_L")};
    assert_ok(context, sinew_rig_set_treatment(context, rig, 1, rigid));
    assert_true(sinew_rig_weights_are_stale(rig));
    assert_ok(context, sinew_rig_make_weights(context, rig));
    for (int ring = 0; ring < TUBE_RINGS; ring++)
        assert_near(share_of(rig, tube_vertex(1, ring, 4), "Lower_L"), 1, 0);
    bool chosen;
    assert_int_equal(sinew_rig_treatment(rig, 1, &chosen).bone, rigid.bone);
    assert_true(chosen);
    assert_ok(context, sinew_rig_set_treatment(context, rig, 1, (sinew_treatment){SINEW_TREAT_GUESS, -1}));
    assert_ok(context, sinew_rig_make_weights(context, rig));
    assert_true(editing_hash(rig) == guessed);
    assert_fails(context, sinew_rig_set_treatment(context, rig, 2, rigid), SINEW_ERROR_ARGUMENT, "no such piece");
    sinew_rig_destroy(rig);
}

/* The person, and a large triangle at the left shin that is left out of the guess. */
static void an_excluded_part_has_no_say_and_follows_the_body(void **state) {
    sinew_context *context = *state;
    sinew_rig *alone = editing_sample_rig(context, SINEW_SAMPLE_PERSON), *rig;
    sinew_mesh body = editing_sample(SINEW_SAMPLE_PERSON);
    uint32_t first = (uint32_t)body.vertex_count;
    sinew_vec3 *positions = calloc(first + 3, sizeof *positions), knee = bone_named(alone, "LeftLeg").head;
    uint32_t *indices = calloc(body.triangle_count + 1, 3 * sizeof *indices);
    bool *excluded = calloc(body.triangle_count + 1, sizeof *excluded);
    memcpy(positions, body.positions, first * sizeof *positions);
    memcpy(indices, body.indices, body.triangle_count * 3 * sizeof *indices);
    for (uint32_t i = 0; i < 3; i++) {
        positions[first + i] = sn_add(knee, (sinew_vec3[]){{0, -0.2f, 0.07f}, {3, 0, 0}, {3, -1, 2}}[i]);
        indices[3 * body.triangle_count + i] = first + i;
    }
    excluded[body.triangle_count] = true;
    sinew_rig_options options = sinew_rig_defaults();
    options.excluded_triangles = excluded;
    sinew_mesh mesh = {positions, first + 3, indices, body.triangle_count + 1};
    assert_ok(context, sinew_rig_create(context, &mesh, &options, &rig));
    assert_ok(context, sinew_rig_complete(context, rig));
    for (int i = 0; i < 65; i++)
        assert_points_near(sinew_skeleton_bone(sinew_rig_skeleton(rig), i)->head,
                           sinew_skeleton_bone(sinew_rig_skeleton(alone), i)->head, 0.005);
    assert_between(share_of(rig, first, "LeftLeg"), 0.5, 1);
    assert_weights_whole(rig);
    sinew_rig_destroy(rig);

    memset(excluded, true, mesh.triangle_count);
    assert_fails(context, sinew_rig_create(context, &mesh, &options, &rig), SINEW_ERROR_UNSUITABLE, "every mesh");
    assert_null(rig);
    free(positions), free(indices), free(excluded);
    sinew_rig_destroy(alone);
}

static void adopted_weights_are_kept_and_their_holes_filled(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh;
    sinew_rig *source = editing_tubes_rig(context, 0.5f, &mesh), *rig;
    uint16_t bones[2 * TUBE_VERTICES];
    float shares[2 * TUBE_VERTICES];
    for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
        bones[vertex] = (uint16_t)bone_index(source, "Upper_L");
        shares[vertex] = vertex < TUBE_VERTICES ? 0.5f : 0;
    }
    sinew_weights *weights;
    assert_ok(context, sinew_weights_create(context, mesh.vertex_count, 1, bones, shares, &weights));
    assert_ok(context, sinew_rig_create(context, &mesh, NULL, &rig));
    assert_ok(context, sinew_rig_adopt(context, rig, sinew_rig_skeleton(source), weights));
    assert_true(sinew_rig_is_adopted(rig));
    assert_near(share_of(rig, tube_vertex(0, 2, 0), "Upper_L"), 1, 0);
    assert_near(share_of(rig, tube_vertex(1, 2, 0), "Lower_R"), 1, 0.01);
    assert_weights_whole(rig);
    sinew_weights_destroy(weights);
    sinew_rig_destroy(rig);
    sinew_rig_destroy(source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(add_takes_from_the_others_in_proportion),
        TEST(subtract_gives_to_the_others_or_else_the_parent),
        TEST(set_gives_the_share_and_smooth_evens_it_out_across_a_seam),
        TEST(a_brush_does_not_reach_the_limb_beside_it_but_its_mirror_image_does),
        TEST(bad_dabs_are_refused),
        TEST(paint_outlasts_new_weights_and_whole_model_edits_do_not),
        TEST(clean_up_drops_shares_under_one_percent),
        TEST(mirroring_copies_one_side_with_its_paint),
        TEST(only_the_chosen_bones_are_weighed_again),
        TEST(a_piece_can_be_made_rigid_and_given_back),
        TEST(an_excluded_part_has_no_say_and_follows_the_body),
        TEST(adopted_weights_are_kept_and_their_holes_filled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
