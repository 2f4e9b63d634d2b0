#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "formats/json.h"
#include "support/testing.h"

#define FIXTURE "tests/fixtures/scene/version1.json"
#define FONT "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"
#define SCENE_START "{\"format\": \"sinew-scene\", \"version\": 1, "

static const char *write_scene(const char *text) {
    const char *path = test_scratch_path("scene.json");
    test_write_file(path, text, strlen(text));
    return path;
}

/* The fixture, with the first `old` replaced. */
static const char *changed_fixture(const char *old, const char *replacement) {
    char *text = test_read_file(test_source_path(FIXTURE), NULL), *at = strstr(text, old), changed[4096];
    assert_non_null(at);
    snprintf(changed, sizeof changed, "%.*s%s%s", (int)(at - text), text, replacement, at + strlen(old));
    free(text);
    return write_scene(changed);
}

static sinew_status run_scene(sinew_context *context, const char *path, const char *output) {
    sinew_deform_scene *scene;
    sinew_status status = sinew_deform_scene_load(context, path, NULL, &scene);
    if (status == SINEW_OK)
        status = sinew_deform_scene_run(context, scene, output);
    sinew_deform_scene_destroy(scene);
    return status;
}

static double number_at(json_object *list, int index) { return json_object_get_double(sn_json_at(list, index)); }

static double weight_in(json_object *group, int point) {
    json_object *indices = sn_json_get(group, "indices");
    for (int i = 0; i < sn_json_count(indices); i++)
        if (sn_json_as_index(sn_json_at(indices, i)) == point)
            return number_at(sn_json_get(group, "weights"), i);
    return 0;
}

static double largest_difference(json_object *scene, json_object *result) {
    json_object *expected = sn_json_get(scene, "expected");
    const char *key = sn_json_get(expected, "groups") ? "groups" : "positions";
    json_object *wanted = sn_json_get(expected, key), *got = sn_json_get(result, key);
    assert_true(sn_json_count(wanted) > 0);
    assert_int_equal(sn_json_count(got), sn_json_count(wanted));
    int point_count = sn_json_count(sn_json_get(sn_json_get(scene, "object"), "points"));
    double largest = 0;
    for (int i = 0; i < sn_json_count(wanted); i++) {
        json_object *a = sn_json_at(wanted, i), *b = sn_json_at(got, i);
        assert_string_equal(sn_json_text(a, "name", ""), sn_json_text(b, "name", ""));
        for (int axis = 0; axis < sn_json_count(a); axis++)
            largest = fmax(largest, fabs(number_at(a, axis) - number_at(b, axis)));
        for (int point = 0; sn_json_get(a, "name") && point < point_count; point++)
            largest = fmax(largest, fabs(weight_in(a, point) - weight_in(b, point)));
    }
    return largest;
}

/* SINEW_REFERENCE_CASES names another folder of cases. */
static void blenders_results_are_matched(void **state) {
    const char *folder = getenv("SINEW_REFERENCE_CASES"), *output = test_scratch_path("result.json");
    folder = folder ? folder : test_shared_path("reference/cases");
    DIR *listing = opendir(folder);
    assert_non_null(listing);
    int count = 0;
    double largest = 0;
    for (struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        char path[4096];
        if (!strstr(entry->d_name, ".json"))
            continue;
        snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
        assert_ok(*state, run_scene(*state, path, output));
        json_object *scene = json_object_from_file(path), *result = json_object_from_file(output);
        double difference = largest_difference(scene, result);
        if (difference > 1e-4)
            print_error("%s is off by %g\n", entry->d_name, difference);
        largest = fmax(largest, difference);
        count++;
        json_object_put(scene);
        json_object_put(result);
    }
    closedir(listing);
    print_message("%d cases, off by at most %.2g\n", count, largest);
    assert_true(count > 0 && largest <= 1e-4);
    assert_int_equal(sinew_context_warning_count(*state), 0);
}

static void the_command_deforms_a_version_1_scene_and_never_reads_expected(void **state) {
    (void)state;
    const char *output = test_scratch_path("result.json");
    const char *scene = changed_fixture("\"name\": \"Twist\"", "\"expected\": {\"positions\": 7}, \"colour\": 1");
    test_run run = RUN_SINEW("deform", scene, "-o", output, "--json");
    assert_int_equal(run.code, 0);
    assert_contains(run.out, "unknown-field");
    json_object *result = json_object_from_file(output), *positions = sn_json_get(result, "positions");
    assert_near(fabs(number_at(sn_json_at(positions, 1), 2)), 0.5, 1e-6);
    assert_near(number_at(sn_json_at(positions, 2), 0), -0.5, 1e-6);
    json_object_put(result);
}

static void an_operation_makes_groups_for_chosen_bones(void **state) {
    const char *output = test_scratch_path("groups.json");
    const char *scene = changed_fixture(
        "\"name\": \"Twist\"",
        "\"operation\": {\"type\": \"envelopes_to_groups\", \"armature\": \"arm\", \"bones\": [\"lower\"]}");
    assert_ok(*state, run_scene(*state, scene, output));
    json_object *result = json_object_from_file(output), *groups = sn_json_get(result, "groups");
    assert_int_equal(sn_json_count(groups), 1);
    assert_near(weight_in(sn_json_at(groups, 0), 0), 0, 0);
    assert_near(weight_in(sn_json_at(groups, 0), 2), 0.75, 1e-6);
    json_object_put(result);
    assert_fails(*state, run_scene(*state, scene, test_scratch_path("groups.glb")), SINEW_ERROR_ARGUMENT, ".json");
}

static void a_malformed_scene_names_the_field_and_writes_nothing(void **state) {
    static const char *const faults[][3] = {
        {"\"parent\": \"upper\"", "\"parent\": \"nobody\"", "armatures[0].bones[1].parent is \"nobody\", an unknown"},
        {"\"parent\": null", "\"parent\": \"lower\"", "armatures[0].bones[0].parent is \"lower\", which makes a cycle"},
        {"[1, 2, 3]", "[1, 2, 4]", "object.groups[1].indices[2] is 4, which is out of range"},
        {"[1, 2, 3]", "[1, 2, 2]", "object.groups[1].indices[2] repeats"},
        {"[[0, 1, 2, 3]]", "[[0, 1, -2]]", "object.faces[0][2]"},
        {"\"faces\"", "\"matrix\": [[1,0,0,0],[2,0,0,0],[0,0,1,0],[0,0,0,1]], \"faces\"", "object.matrix is singular"},
        {"[0.5, 0, 0]", "[0.5, 1e30, 0]", "object.points[0][1]"},
        {"\"tail\": [0, 1, 0]", "\"tail\": [0, 0, 0]", "bones[0].tail is at the bone's head"},
        {"\"connected\": true", "\"curve\": {\"segments\": 33}", "bones[1].curve.segments"},
        {"[2, 1, 1]", "[2, 2, 1]", "lattices[0].resolution calls for 4 points"},
        {"[]", "[{\"type\": \"lattice\", \"lattice\": \"cage\"}]", "lattices[0].modifiers[0].lattice makes a cycle"},
        {"\"armature\": \"arm\"", "\"armature\": \"leg\"", "modifiers[0].armature is \"leg\""},
        {"\"kind\": \"mesh\"", "\"kind\": \"mesh\", \"parent\": \"leg\"", "object.parent is \"leg\""},
        {"\"version\": 1", "\"version\": 2", "Update Sinew"},
    };
    const char *output = test_scratch_path("never.json");
    for (size_t i = 0; i < SN_COUNT(faults); i++) {
        assert_int_not_equal(run_scene(*state, changed_fixture(faults[i][0], faults[i][1]), output), SINEW_OK);
        assert_contains(sinew_context_error(*state), faults[i][2]);
        assert_contains(sinew_context_error(*state), "scene.json: ");
        assert_false(sn_file_exists(output));
    }
}

static sinew_model *shown(sinew_context *context, const char *text) {
    const char *output = test_scratch_path("shown.glb");
    sinew_model *model;
    assert_ok(context, run_scene(context, write_scene(text), output));
    assert_ok(context, sinew_model_load(context, output, NULL, &model));
    assert_true(sinew_model_mesh(model).triangle_count > 0);
    return model;
}

static void a_rational_surface_is_evaluated_to_its_cylinder(void **state) {
    sinew_model *model = shown(*state, SCENE_START "\"object\": {\"kind\": \"nurbs\", \"resolution\": [3, 2],"
                                                   "\"points\": [[1,0,0], [1,0,1], [0,0,1], [1,2,0], [1,2,1], [0,2,1]],"
                                                   "\"rational_weights\": [1, 0.7071068, 1, 1, 0.7071068, 1]}}");
    sinew_mesh mesh = sinew_model_mesh(model);
    for (size_t i = 0; i < mesh.vertex_count; i++)
        assert_near(hypotf(mesh.positions[i].x, mesh.positions[i].z), 1, 1e-5);
    sinew_model_destroy(model);
}

static void a_curve_is_evaluated_and_placed_in_the_world(void **state) {
    sinew_model *model =
        shown(*state, SCENE_START "\"object\": {\"kind\": \"bezier\","
                                  "\"matrix\": [[1,0,0,0], [0,1,0,10], [0,0,1,0], [0,0,0,1]],"
                                  "\"points\": [[0,0,0], [0,0,0], [0,1,0], [1,1,0], [1,0,0], [1,0,0]]}}");
    sinew_mesh mesh = sinew_model_mesh(model);
    sinew_vec3 low, high;
    sn_bounds(mesh.positions, mesh.vertex_count, &low, &high);
    assert_points_near(high, sn_vec3(1, 10.75f, 0), 0.01);
    sinew_model_destroy(model);
}

static void text_becomes_closed_outlines_that_envelopes_move(void **state) {
    if (!sn_file_exists(FONT))
        skip();
    sinew_deform_scene *scene;
    assert_ok(*state, sinew_deform_scene_from_text(*state, FONT, "\xC3\xB6\r\nI", 1, &scene));
    const sinew_object *text = sinew_deform_scene_object(scene);
    assert_int_equal(text->spline_count, 5); /* a ring's two, two dots and a bar */
    assert_int_equal(text->splines[4].knot_count, 4);
    assert_true(text->points[text->point_count - 1].y < 0);
    sinew_deform_scene_destroy(scene);

    sinew_model *model =
        shown(*state, SCENE_START "\"object\": {\"kind\": \"text\", \"text\": \"I\", \"font\": \"" FONT
                                  "\", \"parent\": \"a\"},"
                                  "\"armatures\": [{\"name\": \"a\", \"bones\": [{\"name\": \"b\", \"head\": [0,0,0],"
                                  "\"tail\": [0,1,0], \"pose\": {\"translation\": [0,0,3]}}]}]}");
    assert_near(sinew_model_mesh(model).positions[0].z, 3, 0.01);
    sinew_model_destroy(model);

    char *font = test_read_file(FONT, NULL);
    test_write_file(test_scratch_path("cut.ttf"), font, 5000);
    free(font);
    assert_fails(*state, sinew_deform_scene_from_text(*state, test_scratch_path("cut.ttf"), "I", 1, &scene),
                 SINEW_ERROR_MALFORMED, "cut.ttf");
}

static void a_font_outside_the_scenes_folder_is_read_only_if_allowed(void **state) {
    if (!sn_file_exists(FONT))
        skip();
    sinew_deform_scene *scene;
    const char *path = write_scene(
        SCENE_START "\"object\": {\"kind\": \"text\", \"text\": \"I\", \"font\": \"/usr/share/fonts/../../.." FONT
                    "\"}}");
    assert_fails(*state, sinew_deform_scene_load(*state, path, NULL, &scene), SINEW_ERROR_READ,
                 "--allow-outside-files");
    sinew_load_options options = sinew_load_defaults();
    options.allow_outside_files = true;
    assert_ok(*state, sinew_deform_scene_load(*state, path, &options, &scene));
    assert_int_equal(sinew_deform_scene_object(scene)->spline_count, 1);
    sinew_deform_scene_destroy(scene);
}

static sinew_status run_fixture(sinew_context *context, void *output) {
    return run_scene(context, test_source_path(FIXTURE), test_scratch_path(output));
}

static void survives_failed_allocation_and_cancellation(void **state) {
    (void)state;
    test_sweep(run_fixture, "swept.glb", 150);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(blenders_results_are_matched),
        TEST(the_command_deforms_a_version_1_scene_and_never_reads_expected),
        TEST(an_operation_makes_groups_for_chosen_bones),
        TEST(a_malformed_scene_names_the_field_and_writes_nothing),
        TEST(a_rational_surface_is_evaluated_to_its_cylinder),
        TEST(a_curve_is_evaluated_and_placed_in_the_world),
        TEST(text_becomes_closed_outlines_that_envelopes_move),
        TEST(a_font_outside_the_scenes_folder_is_read_only_if_allowed),
        TEST(survives_failed_allocation_and_cancellation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
