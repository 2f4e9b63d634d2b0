/* A rig through its file and back: as Sinew writes it, as people edit it, and beside a model that has changed. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/editing.h"

static const char *model_path, *rig_path;

static void start_with(sinew_context *context, const sinew_mesh *mesh, const char *rig_text) {
    model_path = test_scratch_path("model.glb");
    rig_path = test_scratch_path("model.sinew");
    editing_save_mesh(context, mesh, model_path);
    unlink(rig_path);
    unlink(test_scratch_path("model.sinew.bak"));
    if (rig_text)
        test_write_file(rig_path, rig_text, strlen(rig_text));
}

static sinew_mesh start_with_fixture(sinew_context *context) {
    sinew_mesh mesh = editing_tubes((float[]){0.5f, -0.5f}, 2);
    char *text = test_read_file(test_source_path("tests/fixtures/rig_file/version1_tubes.sinew"), NULL);
    start_with(context, &mesh, text);
    free(text);
    return mesh;
}

static sinew_project *open_project(sinew_context *context, const sinew_project_options *options) {
    sinew_project *project;
    sinew_context_reset(context);
    assert_ok(context, sinew_project_open(context, model_path, options, &project));
    return project;
}

static void save_and_close(sinew_context *context, sinew_project *project) {
    assert_ok(context, sinew_project_save(context, project));
    assert_false(sinew_project_is_unsaved(project));
    sinew_project_destroy(project);
}

static void start_with_rigged_person(sinew_context *context) {
    sinew_mesh mesh = editing_sample(SINEW_SAMPLE_PERSON);
    start_with(context, &mesh, NULL);
    sinew_project *project = open_project(context, NULL);
    assert_false(sinew_project_was_resumed(project));
    assert_ok(context, sinew_rig_complete(context, sinew_project_rig(project)));
    save_and_close(context, project);
}

/* Replaces the first `from`, and the rest of its line if `to` ends in a line break. */
static void edit_rig_file(const char *from, const char *to) {
    char *text = test_read_file(rig_path, NULL), *at = strstr(text, from), *edited;
    assert_non_null(at);
    const char *rest = strchr(to, '\n') ? strchr(at, '\n') + 1 : at + strlen(from);
    assert_true(asprintf(&edited, "%.*s%s%s", (int)(at - text), text, to, rest) > 0);
    test_write_file(rig_path, edited, strlen(edited));
    free(edited);
    free(text);
}

static const char *warning_text(const sinew_context *context, const char *code) {
    for (size_t i = 0; i < sinew_context_warning_count(context); i++)
        if (strcmp(sinew_context_warning(context, i).code, code) == 0)
            return sinew_context_warning(context, i).text;
    return "no such warning";
}

static void every_kind_of_edit_comes_back_exactly(void **state) {
    sinew_context *context = *state;
    start_with_rigged_person(context);
    sinew_project *project = open_project(context, NULL);
    sinew_rig *rig = sinew_project_rig(project);
    int knee = marker_index(rig, "left_knee"), tail;
    assert_ok(context, sinew_rig_move_marker(context, rig, knee, sn_vec3(0.1f, 0.45f, 0.01f), true));
    assert_ok(context, sinew_rig_add_bone(context, rig, 0, "Schwanz \"尾\"\\", sn_vec3(0, 0.9f, -0.05f), &tail));
    assert_ok(context, sinew_rig_delete_bone(context, rig, bone_index(rig, "Spine1")));
    assert_ok(context, sinew_rig_make_weights(context, rig));
    assert_ok(context, sinew_rig_edit_weights(context, rig, SINEW_EDIT_SMOOTH, NULL, 0));
    assert_ok(context, sinew_rig_edit_weights(context, rig, SINEW_EDIT_MIRROR_LEFT_TO_RIGHT, NULL, 0));
    editing_dab(context, rig, SINEW_BRUSH_ADD, "Head", sn_vec3(0, 1.2f, 0.2f), 0.3f);
    uint64_t hash = editing_hash(rig);
    assert_true(sinew_project_is_unsaved(project));
    save_and_close(context, project);

    char *first = test_read_file(rig_path, NULL);
    project = open_project(context, NULL);
    assert_int_equal(sinew_context_warning_count(context), 0);
    assert_true(editing_hash(sinew_project_rig(project)) == hash);
    save_and_close(context, project);
    char *second = test_read_file(rig_path, NULL);
    assert_string_equal(first, second);
    free(first);
    free(second);
}

static void version_1_opens_whole(void **state) {
    sinew_context *context = *state;
    start_with_fixture(context);
    sinew_project *project = open_project(context, NULL);
    const sinew_rig *rig = sinew_project_rig(project);
    assert_int_equal(sinew_context_warning_count(context), 0);
    assert_int_equal(sinew_skeleton_bone_count(sinew_rig_skeleton(rig)), 5);
    sinew_bone lower = bone_named(rig, "Lower_L");
    assert_points_near(lower.tail, sn_vec3(0.5f, 0, 0), 0);
    assert_int_equal(lower.part, SINEW_PART_LOWER_LEG);
    assert_int_equal(lower.curve.segments, 3);
    assert_near(lower.curve.roll_out, 0.5, 0);
    assert_near(lower.envelope.tail_radius, 0.125, 0);
    assert_int_equal(sinew_rig_painted_count(rig), 2);
    assert_near(share_of(rig, tube_vertex(0, 2, 0), "Upper_R"), 0.75, 0);
    assert_near(share_of(rig, tube_vertex(1, 19, 5), "Lower_R"), 1, 0);

    sinew_model *model;
    assert_ok(context, sinew_project_rigged_model(context, project, &model));
    assert_true(sinew_skeleton_find(sinew_model_skeleton(model), "rig:Upper_R") >= 0);
    sinew_model_destroy(model);
    sinew_project_destroy(project);
}

static void version_1_of_a_template_keeps_its_markers_and_bones(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh = editing_sample(SINEW_SAMPLE_PERSON);
    char *text = test_read_file(test_source_path("tests/fixtures/rig_file/version1_person.sinew"), NULL);
    start_with(context, &mesh, text);
    free(text);
    sinew_project *project = open_project(context, NULL);
    const sinew_rig *rig = sinew_project_rig(project);
    assert_int_equal(sinew_rig_template(rig)->fingers, SINEW_FINGERS_NONE);
    assert_int_equal(sinew_skeleton_bone_count(sinew_rig_skeleton(rig)), 26);
    assert_points_near(sinew_rig_markers(rig)[marker_index(rig, "left_knee")].position, sn_vec3(0.1f, 0.45f, 0.01f), 0);
    assert_near(bone_named(rig, "LeftLeg").head.y, 0.45, 0.005);
    assert_points_near(bone_named(rig, "Tail").head, sn_vec3(0, 0.9f, -0.125f), 0);
    assert_weights_whole(rig);
    sinew_project_destroy(project);
}

static void a_marker_that_is_typed_in_moves_the_skeleton(void **state) {
    sinew_context *context = *state;
    start_with_rigged_person(context);
    edit_rig_file("\"left_knee\"", "\"left_knee\": [0.1, 0.4, 0], \"left_kne\": [0, 0, 0],\n");
    edit_rig_file("\"name\": \"HeadTop_End\"", "\"name\": \"Hat\"");
    edit_rig_file("\"tail\": \"HeadTop_End\"", "\"tail\": \"Hat\"");
    sinew_project *project = open_project(context, NULL);
    assert_near(bone_named(sinew_project_rig(project), "LeftLeg").head.y, 0.4, 0.005);
    assert_false(bone_named(sinew_project_rig(project), "Hat").deforms);
    assert_contains(warning_text(context, "unknown-marker"), "left_kne");
    sinew_project_destroy(project);
}

static void a_few_typed_lines_are_a_custom_rig(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh = editing_tubes((float[]){0}, 1);
    start_with(context, &mesh,
               "\xEF\xBB\xBF{\"format\": \"sinew-rig\", \"version\": 1, \"template\": {\"kind\": \"Custom\"},\r\n"
               "\t\"bones\": [{\"name\": \"Tip\", \"parent\": \"Stem\", \"head\": [0, 1, 0]},\r\n"
               "{\"name\": \"Stem\", \"head\": [0, 0, 0], \"note\": \"unknown fields are passed over\"}]}");
    sinew_project *project = open_project(context, NULL);
    assert_between(share_of(sinew_project_rig(project), tube_vertex(0, 3, 0), "Stem"), 0.95, 1);
    assert_between(share_of(sinew_project_rig(project), tube_vertex(0, 17, 0), "Tip"), 0.95, 1);
    assert_contains(warning_text(context, "unknown-field"), "bones[1].note");
    sinew_project_destroy(project);
}

static void a_file_in_utf16_or_latin1_gives_the_same_names(void **state) {
    static const char latin1[] = "{\"format\": \"sinew-rig\", \"version\": 1, \"template\": {\"kind\": \"custom\"},"
                                 "\"bones\": [{\"name\": \"Z\xF6pf\", \"head\": [0, 0, 0]}]}";
    char utf16[2 * sizeof latin1] = "\xFF\xFE";
    for (size_t i = 0; latin1[i]; i++)
        utf16[2 + 2 * i] = latin1[i];
    sinew_mesh mesh = editing_tubes((float[]){0}, 1);
    start_with(*state, &mesh, latin1);
    for (int pass = 0; pass < 2; pass++) {
        sinew_project *project = open_project(*state, NULL);
        assert_int_equal(sinew_skeleton_find(sinew_rig_skeleton(sinew_project_rig(project)), "Z\xC3\xB6pf"), 0);
        sinew_project_destroy(project);
        test_write_file(rig_path, utf16, sizeof utf16);
    }
}

static void a_faulty_file_is_named_with_its_fault_and_left_alone(void **state) {
    sinew_context *context = *state;
    static const struct {
        const char *from, *to, *message;
    } faults[] = {
        {"sinew-rig", "other", "no rig file"},
        {"\"version\": 1", "\"version\": 2", "Update Sinew"},
        {"\"custom\"", "\"bird\"", "template.kind is \"bird\". Make it \"auto\", \"humanoid\""},
        {"[0.5, 1, 0]", "[0.5, 1]", "bones[2].head must be a list of 3 numbers"},
        {"[0.5, 1, 0]", "[0.5, 1e20, 0]", "\"Lower_L\" lies far from the model"},
        {"\"parent\": \"Root\"", "\"parent\": \"Rot\"", "names a bone \"Rot\""},
        {"\"parent\": null", "\"parent\": \"Lower_R\"", "hang from itself"},
        {"\"name\": \"Upper_R\"", "\"name\": \"Upper_L\"", "no other bone has"},
        {"0.75", "7.5", "paint[1][4] is 7.5"},
        {"\"bones\": [", "\"bones\": [[", "line"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        start_with_fixture(context);
        edit_rig_file(faults[i].from, faults[i].to);
        sinew_project *project;
        assert_int_not_equal(sinew_project_open(context, model_path, NULL, &project), SINEW_OK);
        assert_null(project);
        assert_contains(sinew_context_error(context), rig_path);
        assert_contains(sinew_context_error(context), faults[i].message);
    }
}

static void a_truncated_file_is_refused(void **state) {
    sinew_context *context = *state;
    start_with_fixture(context);
    size_t size;
    char *text = test_read_file(rig_path, &size);
    for (size_t kept = 0; kept < size - 2; kept += 97) {
        test_write_file(rig_path, text, kept);
        sinew_project *project;
        assert_fails(context, sinew_project_open(context, model_path, NULL, &project), SINEW_ERROR_MALFORMED,
                     "--fresh");
    }
    free(text);
}

static void a_changed_model_keeps_bones_and_tells_of_its_paint(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh = start_with_fixture(context);
    sinew_project *project = open_project(context, NULL);
    assert_false(sinew_project_model_changed(project));
    ((sinew_vec3 *)mesh.positions)[tube_vertex(0, 3, 3)].x += 0.02f;
    editing_save_mesh(context, &mesh, model_path);
    assert_true(sinew_project_model_changed(project));
    sinew_project_destroy(project);

    project = open_project(context, NULL);
    assert_contains(warning_text(context, "model-changed"), "Paint is kept on 1 of 2 vertices");
    assert_near(share_of(sinew_project_rig(project), tube_vertex(0, 2, 0), "Upper_R"), 0.75, 0);
    assert_points_near(bone_named(sinew_project_rig(project), "Lower_L").head, sn_vec3(0.5f, 1, 0), 0);
    save_and_close(context, project);
    assert_contains(warning_text(context, "backup-kept"), "model.sinew.bak");
}

static void options_overrule_the_file_and_fresh_keeps_a_backup(void **state) {
    sinew_context *context = *state;
    start_with_rigged_person(context);
    edit_rig_file("\"spine\": 3", "\"spine\": 2");
    sinew_template_settings settings = sinew_template_defaults();
    settings.fingers = SINEW_FINGERS_MITTEN;
    sinew_project_options options = sinew_project_defaults();
    options.settings = &settings;
    options.given_settings = SINEW_SETTING_FINGERS;
    sinew_project *project = open_project(context, &options);
    assert_int_equal(sinew_skeleton_bone_count(sinew_rig_skeleton(sinew_project_rig(project))), 40);
    save_and_close(context, project);

    char *old = test_read_file(rig_path, NULL);
    options = sinew_project_defaults();
    options.fresh = true;
    project = open_project(context, &options);
    assert_ok(context, sinew_rig_complete(context, sinew_project_rig(project)));
    assert_int_equal(sinew_skeleton_bone_count(sinew_rig_skeleton(sinew_project_rig(project))), 65);
    save_and_close(context, project);
    char *backup = test_read_file(test_scratch_path("model.sinew.bak"), NULL);
    assert_string_equal(backup, old);
    free(backup);
    free(old);
}

static void a_repaired_rig_resumes_from_the_models_own_weights(void **state) {
    sinew_context *context = *state;
    sinew_mesh mesh = start_with_fixture(context);
    sinew_project *project = open_project(context, NULL);
    sinew_model *rigged;
    assert_ok(context, sinew_project_rigged_model(context, project, &rigged));
    assert_ok(context, sinew_model_save(context, rigged, model_path));
    sinew_model_destroy(rigged);
    sinew_project_destroy(project);
    unlink(rig_path);

    project = open_project(context, NULL);
    assert_ok(context, sinew_project_adopt_model_rig(context, project));
    sinew_rig *rig = sinew_project_rig(project);
    assert_near(share_of(rig, tube_vertex(0, 2, 0), "rig:Upper_R"), 0.75, 1e-6);
    editing_dab(context, rig, SINEW_BRUSH_ADD, "rig:Upper_L", mesh.positions[tube_vertex(1, 5, 0)], 0.5f);
    uint64_t hash = editing_hash(rig);
    save_and_close(context, project);
    project = open_project(context, NULL);
    assert_true(editing_hash(sinew_project_rig(project)) == hash);
    sinew_project_destroy(project);
}

static sinew_status open_edit_and_save(sinew_context *context, void *resume) {
    sinew_project_options options = sinew_project_defaults();
    options.fresh = !resume;
    options.rig_path = resume ? rig_path : test_scratch_path("swept.sinew");
    sinew_project *project;
    sinew_model *model = NULL;
    sinew_status status = sinew_project_open(context, model_path, &options, &project);
    sinew_rig *rig = status ? NULL : sinew_project_rig(project);
    sinew_brush brush = sinew_brush_defaults();
    brush.kind = SINEW_BRUSH_SMOOTH;
    brush.radius = 0.3f;
    brush.mirror = true;
    status = status ? status : sinew_project_rigged_model(context, project, &model);
    status = status || !resume ? status : sinew_project_save(context, project);
    status = status ? status : sinew_rig_paint(context, rig, &brush, sn_vec3(0.5f, 1, 0));
    status = status ? status : sinew_rig_edit_weights(context, rig, SINEW_EDIT_MIRROR_LEFT_TO_RIGHT, NULL, 0);
    status = status ? status : sinew_rig_add_bone(context, rig, 2, NULL, sn_vec3(0.5f, 1, 1), NULL);
    status = status ? status : sinew_rig_delete_bone(context, rig, 2);
    sinew_model_destroy(model);
    sinew_project_destroy(project);
    return status;
}

static void failed_allocations_and_cancels_leave_nothing_behind(void **state) {
    start_with_fixture(*state);
    test_sweep(open_edit_and_save, &rig_path, 150);
    sinew_mesh mesh = editing_sample(SINEW_SAMPLE_PERSON);
    start_with(*state, &mesh, NULL);
    test_sweep(open_edit_and_save, NULL, 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_kind_of_edit_comes_back_exactly),
        TEST(version_1_opens_whole),
        TEST(version_1_of_a_template_keeps_its_markers_and_bones),
        TEST(a_marker_that_is_typed_in_moves_the_skeleton),
        TEST(a_few_typed_lines_are_a_custom_rig),
        TEST(a_file_in_utf16_or_latin1_gives_the_same_names),
        TEST(a_faulty_file_is_named_with_its_fault_and_left_alone),
        TEST(a_truncated_file_is_refused),
        TEST(a_changed_model_keeps_bones_and_tells_of_its_paint),
        TEST(options_overrule_the_file_and_fresh_keeps_a_backup),
        TEST(a_repaired_rig_resumes_from_the_models_own_weights),
        TEST(failed_allocations_and_cancels_leave_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
