/* Garments, merging, and `sinew weights` from end to end. */
#include <stdlib.h>

#include "weights/outfit.h"

typedef struct wardrobe {
    test_outfit person, worn;
    sinew_surface *body;
    sinew_weights *body_weights;
} wardrobe;

static wardrobe open_wardrobe(sinew_context *context, float cell) {
    sinew_sample_options options = test_person_options(1.0f);
    options.cell = cell;
    wardrobe made = {test_outfit_around(context, options), test_outfit_empty()};
    made.worn.skeleton = made.person.skeleton;
    assert_ok(context, sinew_surface_create(context, &made.person.mesh, &made.body));
    assert_ok(context, sinew_heat_weights(context, made.body, made.person.skeleton, NULL, &made.body_weights));
    return made;
}

static void close_wardrobe(wardrobe *clothes) {
    sinew_weights_destroy(clothes->body_weights);
    sinew_surface_destroy(clothes->body);
    test_outfit_free(&clothes->worn);
    test_outfit_free(&clothes->person);
}

static sinew_status transfer(sinew_context *context, const wardrobe *clothes, sinew_weights **weights) {
    sinew_surface *garment;
    *weights = NULL;
    sinew_status status = sinew_surface_create(context, &clothes->worn.mesh, &garment);
    if (status == SINEW_OK)
        status = sinew_transfer_weights(context, clothes->body, clothes->body_weights, garment, NULL, weights);
    sinew_surface_destroy(garment);
    return status;
}

static test_item add_skirt(test_outfit *outfit) {
    sinew_vec3 hips = test_joint(outfit, "Hips");
    return test_add_tube(outfit, (test_tube){sn_add(hips, sn_vec3(0, 0.05f, 0)), sn_add(hips, sn_vec3(0, -0.5f, 0)),
                                             0.16f, 0.4f, 2 * SN_PI, 0});
}

static float mean_difference(const sinew_weights *a, const sinew_weights *b, test_item item) {
    float sum = 0;
    for (size_t vertex = item.first; vertex < item.first + item.count; vertex++)
        sum += test_row_difference(a, vertex, b, vertex);
    return sum / (float)item.count;
}

static void a_body_inflated_by_a_hundredth_of_its_height_gets_its_own_weights_back(void **state) {
    wardrobe clothes = open_wardrobe(*state, 0.012f);
    test_item suit = test_add_layer(&clothes.worn, clothes.person.sample, -1, 3, 0.017f);
    sinew_weights *weights;
    assert_ok(*state, transfer(*state, &clothes, &weights));
    test_check_rows(weights);
    assert_between(mean_difference(clothes.body_weights, weights, suit), 0, 0.1);
    sinew_weights_destroy(weights);
    close_wardrobe(&clothes);
}

static void a_loose_skirt_is_filled_in_smoothly_and_not_from_the_hands(void **state) {
    wardrobe clothes = open_wardrobe(*state, 0.025f);
    test_item skirt = add_skirt(&clothes.worn);
    sinew_weights *weights;
    assert_ok(*state, transfer(*state, &clothes, &weights));
    test_check_rows(weights);
    assert_between(test_most_on(&clothes.worn, weights, skirt, SN_ARM_PARTS), 0, 0.01);
    assert_between(test_mean_on(&clothes.worn, weights, (test_item){12 * 25, 25}, SN_LEG_PARTS), 0.5, 1.001);
    for (size_t row = 0; row <= 12; row++) {
        const float *shares = sinew_weights_shares(weights) + 4 * 25 * row;
        assert_memory_equal(shares, shares + 4 * 24, 4 * sizeof *shares); /* the seam */
        for (size_t vertex = 25 * row; vertex < 25 * row + 24 && row > 5; vertex++)
            assert_between(test_row_difference(weights, vertex, weights, vertex + 1), 0, 0.5);
    }
    sinew_weights_destroy(weights);
    close_wardrobe(&clothes);
}

static void alternative_outfits_do_not_shadow_one_another(void **state) {
    wardrobe clothes = open_wardrobe(*state, 0.025f);
    const float waist = test_joint(&clothes.worn, "Hips").y - 0.25f;
    test_item skirt = add_skirt(&clothes.worn);
    sinew_weights *alone, *together;
    assert_ok(*state, transfer(*state, &clothes, &alone));
    test_add_layer(&clothes.worn, clothes.person.sample, 0.2f, waist, 0.02f);
    assert_ok(*state, transfer(*state, &clothes, &together));
    assert_between(mean_difference(alone, together, skirt), 0, 0.002);
    sinew_weights_destroy(alone);
    sinew_weights_destroy(together);

    /* Nor under bone heat, with the body in the same file. */
    test_item trousers = test_add_layer(&clothes.person, clothes.person.sample, 0.2f, waist, 0.012f);
    for (int has_skirt = 0; has_skirt < 2; has_skirt++) {
        sinew_surface *surface;
        assert_ok(*state, sinew_surface_create(*state, &clothes.person.mesh, &surface));
        assert_ok(*state,
                  sinew_heat_weights(*state, surface, clothes.person.skeleton, NULL, has_skirt ? &together : &alone));
        sinew_surface_destroy(surface);
        add_skirt(&clothes.person);
    }
    assert_between(mean_difference(alone, together, trousers), 0, 0.03);
    sinew_weights_destroy(alone);
    sinew_weights_destroy(together);
    close_wardrobe(&clothes);
}

static sinew_status transfer_and_forget(sinew_context *context, void *clothes) {
    sinew_weights *weights;
    sinew_status status = transfer(context, clothes, &weights);
    sinew_weights_destroy(weights);
    return status;
}

static void transfer_refuses_a_bare_body_and_survives_failure(void **state) {
    wardrobe clothes = open_wardrobe(*state, 0.05f);
    add_skirt(&clothes.worn);
    test_sweep(transfer_and_forget, &clothes, 40);
    sinew_weights *weights;
    for (size_t count = clothes.person.mesh.vertex_count, round = 0; round < 2; round++) {
        sinew_weights_destroy(clothes.body_weights);
        assert_ok(*state, sinew_weights_create(*state, count - round, 4, NULL, NULL, &clothes.body_weights));
        assert_fails(*state, transfer(*state, &clothes, &weights),
                     round ? SINEW_ERROR_ARGUMENT : SINEW_ERROR_UNSUITABLE,
                     round ? "but weights for" : "no weighted triangles");
    }
    close_wardrobe(&clothes);
}

static void merging_keeps_the_other_bones_proportions(void **state) {
    sinew_weights *old, *fresh, *merged;
    assert_ok(*state, sinew_weights_create(*state, 2, 3, (const uint16_t[]){0, 1, 2, 2, 0, 0},
                                           (const float[]){0.6f, 0.2f, 0.2f, 1, 0, 0}, &old));
    assert_ok(*state, sinew_weights_create(*state, 2, 2, (const uint16_t[]){2, 3, 3, 2},
                                           (const float[]){0.6f, 0.4f, 0.75f, 0.25f}, &fresh));
    assert_ok(*state, sinew_merge_weights(*state, old, fresh, (const int[]){2}, 1, &merged));
    static const float expected[2][4] = {{0.3f, 0.1f, 0.6f, 0}, {0, 0, 0.25f, 0.75f}};
    for (int i = 0; i < 8; i++)
        assert_near(sinew_weights_share(merged, (size_t)i / 4, i % 4), expected[i / 4][i % 4], 1e-6);
    sinew_weights_destroy(old);
    sinew_weights_destroy(fresh);
    sinew_weights_destroy(merged);
}

/* Saves the mesh, rigged if there are weights. */
static const char *save(sinew_context *context, const char *name, const test_outfit *outfit,
                        const sinew_weights *weights) {
    const char *path = test_scratch_path(name);
    sinew_model *model;
    assert_ok(context, sinew_model_from_mesh(context, "Thing", &outfit->mesh, NULL, &model));
    if (weights)
        assert_ok(context, sinew_model_set_rig(context, model, outfit->skeleton, weights));
    assert_ok(context, sinew_model_save(context, model, path));
    sinew_model_destroy(model);
    return path;
}

typedef struct loaded {
    sinew_model *model;
    const sinew_skeleton *skeleton;
    sinew_weights *weights;
} loaded;

static loaded load(sinew_context *context, const char *path) {
    loaded file;
    assert_ok(context, sinew_model_load(context, path, NULL, &file.model));
    assert_ok(context, sinew_model_weights(context, file.model, &file.weights));
    file.skeleton = sinew_model_skeleton(file.model);
    test_check_rows(file.weights);
    return file;
}

static void unload(loaded *file) {
    sinew_weights_destroy(file->weights);
    sinew_model_destroy(file->model);
}

static float total_of(const loaded *file, const char *name) {
    int bone = sinew_skeleton_find(file->skeleton, name);
    assert_true(bone >= 0);
    float total = 0;
    for (size_t vertex = 0; vertex < sinew_weights_vertex_count(file->weights); vertex++)
        total += sinew_weights_share(file->weights, vertex, bone);
    return total;
}

static const char *save_unweighted(sinew_context *context, const char *name, const test_outfit *outfit) {
    sinew_weights *none;
    assert_ok(context, sinew_weights_create(context, outfit->mesh.vertex_count, 4, NULL, NULL, &none));
    const char *path = save(context, name, outfit, none);
    sinew_weights_destroy(none);
    return path;
}

static void the_command_weighs_all_bones_but_end_markers(void **state) {
    wardrobe clothes = open_wardrobe(*state, 0.025f);
    const char *input = save_unweighted(*state, "bare.glb", &clothes.person);
    loaded good = load(*state, save(*state, "good.glb", &clothes.person, clothes.body_weights));
    static const char *const methods[] = {"heat", "envelope"};
    for (size_t i = 0; i < 2; i++) {
        test_run run = RUN_SINEW("weights", input, "--method", methods[i], "--json");
        assert_int_equal(run.code, 0);
        assert_contains(run.out, methods[i]);
        loaded made = load(*state, test_scratch_path("bare_Weighted.glb"));
        assert_between(mean_difference(good.weights, made.weights, clothes.person.body), i ? 0.05 : 0, i ? 0.9 : 0.05);
        assert_true(
            total_of(&made, "HeadTop_End") + total_of(&made, "LeftToe_End") + total_of(&made, "LeftHandIndex4") == 0);
        unload(&made);
    }
    unload(&good);
    close_wardrobe(&clothes);
}

static void add_bone_by(sinew_context *context, sinew_skeleton *skeleton, const char *name, const char *near,
                        bool as_child) {
    int index = sinew_skeleton_find(skeleton, near);
    const sinew_bone *beside = sinew_skeleton_bone(skeleton, index);
    sinew_bone bone = sinew_bone_defaults();
    bone.name = name;
    bone.parent = as_child ? index : -1;
    bone.head = bone.tail = sn_add(sn_lerp(beside->head, beside->tail, 0.5f), sn_vec3(0, 0, 0.03f));
    assert_ok(context, sinew_skeleton_add(context, skeleton, &bone));
}

static void controls_beside_the_body_get_no_weight_but_a_new_bone_on_it_does(void **state) {
    wardrobe clothes = open_wardrobe(*state, 0.025f);
    test_outfit rigged = clothes.person;
    sinew_skeleton *skeleton;
    assert_ok(*state, sinew_skeleton_copy(*state, clothes.person.skeleton, &skeleton));
    add_bone_by(*state, skeleton, "Bone.041", "LeftLeg", false);
    add_bone_by(*state, skeleton, "l-ARMCONTROL", "LeftForeArm", true);
    add_bone_by(*state, skeleton, "Pouch", "RightUpLeg", true);
    rigged.skeleton = skeleton;
    const char *output = test_scratch_path("again.glb");
    assert_int_equal(
        RUN_SINEW("weights", save(*state, "controls.glb", &rigged, clothes.body_weights), "-o", output).code, 0);
    loaded made = load(*state, output);
    assert_near(total_of(&made, "Bone.041"), 0, 0);
    assert_near(total_of(&made, "l-ARMCONTROL"), 0, 0);
    assert_true(total_of(&made, "Pouch") > 1);
    unload(&made);
    sinew_skeleton_destroy(skeleton);
    close_wardrobe(&clothes);
}

static void the_command_weighs_only_the_named_bones(void **state) {
    wardrobe clothes = open_wardrobe(*state, 0.03f);
    const char *input = save_unweighted(*state, "bare.glb", &clothes.person), *output = test_scratch_path("arm.glb");
    assert_int_equal(RUN_SINEW("weights", input, "--bones", "LeftArm, LeftForeArm", "-o", output).code, 0);
    loaded made = load(*state, output);
    float sum = total_of(&made, "Hips") + total_of(&made, "LeftArm") + total_of(&made, "LeftForeArm");
    assert_near(sum, (float)clothes.person.body.count, 0.1);
    assert_between(total_of(&made, "LeftForeArm"), 30, 200);
    unload(&made);

    test_run run = RUN_SINEW("weights", input, "--bones", "LeftElbow", "-o", output);
    assert_int_equal(run.code, 1);
    assert_contains(run.err, "no bone called \"LeftElbow\". Choose from: Hips, ");
    assert_contains(RUN_SINEW("weights", input, "--rigid", "Sword").err, "no mesh called \"Sword\"");
    assert_int_equal(RUN_SINEW("weights", input, "--bones", "Hips", "--from", input).code, 2);
    assert_int_equal(RUN_SINEW("weights", input, "--rigid", "Thing=Head", "-o", output).code, 0);
    made = load(*state, output);
    assert_near(total_of(&made, "Head"), (float)clothes.person.body.count, 0);
    unload(&made);
    run = RUN_SINEW("weights", save(*state, "still.glb", &clothes.person, NULL));
    assert_int_equal(run.code, 1);
    assert_contains(run.err, "no skeleton");
    close_wardrobe(&clothes);
}

static void the_command_gives_a_garment_the_bodys_skeleton(void **state) {
    wardrobe clothes = open_wardrobe(*state, 0.03f);
    test_item suit = test_add_layer(&clothes.worn, clothes.person.sample, -1, 3, 0.004f);
    const char *body = save(*state, "body.glb", &clothes.person, clothes.body_weights),
               *output = test_scratch_path("on.glb");
    test_run run =
        RUN_SINEW("weights", save(*state, "suit.glb", &clothes.worn, NULL), "--from", body, "-o", output, "--quiet");
    assert_int_equal(run.code, 0);
    assert_string_equal(run.err, "");
    loaded worn = load(*state, output), wearer = load(*state, body);
    assert_int_equal(sinew_skeleton_bone_count(worn.skeleton), sinew_skeleton_bone_count(wearer.skeleton));
    for (int i = 0; i < sinew_skeleton_bone_count(worn.skeleton); i++) {
        const sinew_bone *own = sinew_skeleton_bone(worn.skeleton, i),
                         *theirs = sinew_skeleton_bone(wearer.skeleton, i);
        assert_string_equal(own->name, theirs->name);
        assert_true(own->parent == theirs->parent && own->deforms == theirs->deforms);
        assert_points_near(own->head, theirs->head, 1e-5);
        assert_near(fabsf(sn_quat_dot(own->rotation, theirs->rotation)), 1, 1e-5);
    }
    assert_between(mean_difference(wearer.weights, worn.weights, suit), 0, 0.05);
    unload(&worn);
    unload(&wearer);

    for (size_t vertex = 0; vertex < suit.count; vertex++)
        clothes.worn.positions[vertex] = sn_scale(clothes.worn.positions[vertex], 100);
    const char *in_centimetres = save(*state, "huge.glb", &clothes.worn, NULL);
    assert_contains(RUN_SINEW("weights", in_centimetres, "--from", body, "-o", output).err, "does not lie on the body");
    assert_contains(RUN_SINEW("weights", body, "--from", in_centimetres, "-o", output).err,
                    "huge.glb: the body has no skeleton");
    close_wardrobe(&clothes);
}

static void coarser_levels_take_their_weights_from_the_finest(void **state) {
    wardrobe clothes = open_wardrobe(*state, 0.03f);
    const char *one = test_scratch_path("one.glb"), *levels = test_scratch_path("levels.glb");
    assert_int_equal(RUN_SINEW("weights", save_unweighted(*state, "bare.glb", &clothes.person), "-o", one).code, 0);
    assert_int_equal(RUN_SINEW("convert", one, "--lods", "2", "-o", levels).code, 0);
    assert_int_equal(RUN_SINEW("weights", levels, "-o", one).code, 0);
    loaded before = load(*state, levels), after = load(*state, one);
    assert_true(sinew_model_part_count(after.model) > 1);
    for (size_t i = 0; i < sinew_model_part_count(after.model); i++) {
        const sinew_part_info *part = sinew_model_part(after.model, i);
        test_item item = {part->first_vertex, part->vertex_count};
        assert_between(mean_difference(before.weights, after.weights, item), 0, 0.01);
    }
    unload(&before);
    unload(&after);
    close_wardrobe(&clothes);
}

static sinew_status weigh_and_bind(sinew_context *context, void *path) {
    sinew_model *body, *garment = NULL;
    sinew_weigh_options options = sinew_weigh_defaults();
    options.bones = (const int[]){3};
    options.bone_count = 1;
    sinew_status status = sinew_model_load(context, path, NULL, &body);
    if (status == SINEW_OK)
        status = sinew_model_weigh(context, body, &options);
    if (status == SINEW_OK)
        status = sinew_model_copy(context, body, &garment);
    if (status == SINEW_OK)
        status = sinew_model_bind_to(context, garment, body, NULL);
    sinew_model_destroy(garment);
    sinew_model_destroy(body);
    return status;
}

static void whole_jobs_survive_failure_and_cancellation(void **state) {
    wardrobe clothes = open_wardrobe(*state, 0.08f);
    test_sweep(weigh_and_bind, (void *)save_unweighted(*state, "small.glb", &clothes.person), 50);
    close_wardrobe(&clothes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_body_inflated_by_a_hundredth_of_its_height_gets_its_own_weights_back),
        TEST(a_loose_skirt_is_filled_in_smoothly_and_not_from_the_hands),
        TEST(alternative_outfits_do_not_shadow_one_another),
        TEST(transfer_refuses_a_bare_body_and_survives_failure),
        TEST(merging_keeps_the_other_bones_proportions),
        TEST(the_command_weighs_all_bones_but_end_markers),
        TEST(controls_beside_the_body_get_no_weight_but_a_new_bone_on_it_does),
        TEST(the_command_weighs_only_the_named_bones),
        TEST(the_command_gives_a_garment_the_bodys_skeleton),
        TEST(coarser_levels_take_their_weights_from_the_finest),
        TEST(whole_jobs_survive_failure_and_cancellation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
