/* Sweeps of every model fixture, the helper program's failures, pictures, and a locale with a decimal comma. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/process.h"
#include "formats/lines.h"
#include "support/testing.h"

static const struct fixture {
    const char *name;
    size_t spare; /* bytes at the end that the model is whole without. SIZE_MAX: the format cannot tell. */
    bool helped;  /* a program starts for each load, so it gets fewer */
} fixtures[] = {{"gltf/rigged.glb"},
                {"gltf/rigged.gltf", 1},
                {"gltf/draco.glb"},
                {"gltf/meshopt.glb"},
                {"gltf/instanced.glb"},
                {"obj/painted.obj", SIZE_MAX},
                {"obj/scan.obj", SIZE_MAX},
                {"ply/text.ply", 1},
                {"ply/little.ply"},
                {"ply/strips.ply"},
                {"stl/text.stl", 7},
                {"stl/binary.stl"},
                {"framing/flag.fbx", 1, true},
                {"framing/plate.fbx", 16, true},
                {"framing/leaning.dae", 1, true}};

static const char *seed_path(const char *name) {
    char relative[64];
    snprintf(relative, sizeof relative, "fuzz/seeds/%s", name);
    return test_source_path(relative);
}

static void every_truncation_is_refused(void **state) {
    for (const struct fixture *fixture = fixtures; fixture < fixtures + SN_COUNT(fixtures); fixture++) {
        size_t size;
        char *bytes = test_read_file(seed_path(fixture->name), &size);
        for (size_t kept = 0; kept < size - (fixture->spare == SIZE_MAX ? 0 : fixture->spare); kept++) {
            sinew_model *model;
            sinew_status status = sinew_model_from_bytes(*state, bytes, kept, NULL, &model);
            if (status == SINEW_OK ? fixture->spare != SIZE_MAX : model || !sinew_context_error(*state)[0])
                fail_msg("%s gives status %d for %zu of %zu bytes", fixture->name, status, kept, size);
            sinew_model_destroy(model);
            sinew_context_reset(*state);
        }
        free(bytes);
    }
}

static sinew_status rig_with_one_bone(sinew_context *context, sinew_model *model) {
    sinew_skeleton *skeleton;
    sinew_weights *weights = NULL;
    sinew_bone bone = sinew_bone_defaults();
    sinew_status status = sinew_skeleton_create(context, &skeleton);
    if (status == SINEW_OK)
        status = sinew_skeleton_add(context, skeleton, &bone);
    if (status == SINEW_OK)
        status = sinew_weights_create(context, sinew_model_mesh(model).vertex_count, 4, NULL, NULL, &weights);
    size_t joints = sinew_model_describe(model)->joint_count;
    if (status == SINEW_OK)
        status = sinew_model_set_rig(context, model, skeleton, weights);
    assert_int_equal(sinew_model_describe(model)->joint_count, status == SINEW_OK ? 1 : joints);
    sinew_weights_destroy(weights);
    sinew_skeleton_destroy(skeleton);
    return status;
}

static sinew_status load_rig_and_save(sinew_context *context, void *path) {
    sinew_model *model, *copy = NULL;
    sinew_weights *weights = NULL;
    sinew_appearance appearance;
    sinew_status status = sinew_model_load(context, path, NULL, &model);
    if (status == SINEW_OK)
        status = sinew_model_appearance(context, model, &appearance);
    if (status == SINEW_OK)
        status = sinew_model_copy(context, model, &copy);
    if (status == SINEW_OK)
        status = rig_with_one_bone(context, copy);
    if (status == SINEW_OK)
        status = sinew_model_weights(context, copy, &weights);
    if (status == SINEW_OK)
        status = sinew_model_set_weights(context, copy, weights);
    if (status == SINEW_OK)
        status = sinew_model_save(context, copy, test_scratch_path("swept.gltf"));
    sinew_weights_destroy(weights);
    sinew_model_destroy(copy);
    sinew_model_destroy(model);
    return status;
}

static void every_fixture_survives_failed_allocation_and_cancellation(void **state) {
    (void)state;
    for (const struct fixture *fixture = fixtures; fixture < fixtures + SN_COUNT(fixtures); fixture++)
        test_sweep(load_rig_and_save, (void *)seed_path(fixture->name), fixture->helped ? 12 : 1000);
}

static sinew_status load_with_script(sinew_context *context, const char *body) {
    char script[256];
    sinew_load_options options = sinew_load_defaults();
    options.importer_path = test_scratch_path("importer");
    test_write_file(options.importer_path, script, (size_t)snprintf(script, sizeof script, "#!/bin/sh\n%s\n", body));
    assert_int_equal(chmod(options.importer_path, 0700), 0);
    sinew_model *model;
    sinew_status status = sinew_model_load(context, seed_path("framing/plate.fbx"), &options, &model);
    assert_null(model);
    return status;
}

static void a_helper_that_crashes_spins_or_talks_nonsense_is_an_error(void **state) {
    assert_fails(*state, load_with_script(*state, "ulimit -c 0; kill -SEGV $$"), SINEW_ERROR_MALFORMED,
                 "plate.fbx: it crashed the FBX reader");
    assert_fails(*state, load_with_script(*state, "ulimit -c 0; kill -XCPU $$"), SINEW_ERROR_LIMIT, "5 seconds");
    assert_fails(*state, load_with_script(*state, "printf 'no such node.'"), SINEW_ERROR_MALFORMED,
                 "cannot be read as FBX: no such node. Export");
    assert_fails(*state, load_with_script(*state, "printf glTF"), SINEW_ERROR_MALFORMED, "cut short");
}

static void a_program_that_hangs_or_floods_is_ended(void **state) {
    sn_arena scratch = sn_arena_make(*state);
    sn_process asleep = {(const char *const[]){"/bin/sleep", "600", NULL}, .seconds = 0.05};
    assert_ok(*state, sn_run_process(&scratch, &asleep));
    assert_int_equal(asleep.ending, SN_TIMED_OUT);
    enum { SIZE = 3 << 20 }; /* more than a socket holds, so both directions must flow at once */
    sn_process echo = {(const char *const[]){"/bin/cat", NULL}, {SN_NEW(&scratch, uint8_t, SIZE), SIZE}, 600, SIZE};
    assert_ok(*state, sn_run_process(&scratch, &echo));
    assert_int_equal(echo.output.size, SIZE);
    echo.output_limit = SIZE / 3;
    assert_fails(*state, sn_run_process(&scratch, &echo), SINEW_ERROR_LIMIT, "1 MB");
    sn_arena_free(&scratch);
}

static void pictures_come_back_exactly_and_false_sizes_take_no_memory(void **state) {
    const uint8_t pixels[] = {1, 2, 3, 255, 200, 100, 50, 7};
    assert_ok(*state, sinew_image_save_png(*state, &(sinew_image){pixels, 2, 1}, test_scratch_path("two.png")));
    sinew_picture *picture;
    assert_ok(*state, sinew_picture_load(*state, test_scratch_path("two.png"), &picture));
    assert_int_equal(sinew_picture_image(picture).width, 2);
    assert_memory_equal(sinew_picture_image(picture).pixels, pixels, sizeof pixels);
    sinew_picture_destroy(picture);
    const char huge[] = "P6 20000 20000 255\n...", hollow[] = "P6 16000 16000 255\n...";
    assert_fails(*state, sinew_picture_from_bytes(*state, huge, sizeof huge, &picture), SINEW_ERROR_LIMIT, "16384");
    assert_fails(*state, sinew_picture_from_bytes(*state, hollow, sizeof hollow, &picture), SINEW_ERROR_MALFORMED,
                 "short");
}

static char *converted(sinew_context *context, const char *name) {
    sinew_model *model;
    assert_ok(context, sinew_model_load(context, seed_path(name), NULL, &model));
    assert_ok(context, sinew_model_save(context, model, test_scratch_path("converted.gltf")));
    sinew_model_destroy(model);
    return test_read_file(test_scratch_path("converted.gltf"), NULL);
}

static void a_locale_with_a_decimal_comma_changes_nothing(void **state) {
    const char definition[] = "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n";
    const char map[] = "<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n<U0000>..<U007F> /x00\nEND CHARMAP\n";
    test_write_file(test_scratch_path("definition"), definition, strlen(definition));
    test_write_file(test_scratch_path("map"), map, strlen(map));
    test_run_program((const char *const[]){"/usr/bin/localedef", "-c", "-f", test_scratch_path("map"), "-i",
                                           test_scratch_path("definition"), test_scratch_path("comma"), NULL});
    for (size_t i = 0; i < SN_COUNT(fixtures); i++) {
        char *expected = converted(*state, fixtures[i].name);
        setenv("LOCPATH", test_scratch_path(""), 1);
        assert_non_null(setlocale(LC_NUMERIC, "comma"));
        unsetenv("LOCPATH"); /* or glibc leaks a copy of it whenever json-c makes a locale */
        assert_string_equal(localeconv()->decimal_point, ",");
        char *found = converted(*state, fixtures[i].name);
        setlocale(LC_NUMERIC, "C");
        assert_string_equal(found, expected);
        free(found);
        free(expected);
    }
}

static void one_pass_takes_every_byte_order_mark(void **state) {
    char marked[] = "\xEF\xBB\xBF\xEF\xBB\xBF\xFF\xFE\xFF\xFE{\0}\0", *text = marked;
    size_t size = sizeof marked - 1;
    sn_arena arena = sn_arena_make(*state);
    assert_ok(*state, sn_plain_text(&arena, &text, &size));
    assert_int_equal(size, 2);
    assert_string_equal(text, "{}");
    sn_arena_free(&arena);
}

static void only_an_avatar_is_saved_as_a_vrm(void **state) {
    sinew_model *model;
    assert_ok(*state, sinew_model_load(*state, seed_path("gltf/rigged.glb"), NULL, &model));
    assert_fails(*state, sinew_model_save(*state, model, test_scratch_path("plain.vrm")), SINEW_ERROR_ARGUMENT,
                 "not a VRM");
    sinew_model_destroy(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_truncation_is_refused),
        TEST(every_fixture_survives_failed_allocation_and_cancellation),
        TEST(a_helper_that_crashes_spins_or_talks_nonsense_is_an_error),
        TEST(a_program_that_hangs_or_floods_is_ended),
        TEST(pictures_come_back_exactly_and_false_sizes_take_no_memory),
        TEST(one_pass_takes_every_byte_order_mark),
        TEST(only_an_avatar_is_saved_as_a_vrm),
        TEST(a_locale_with_a_decimal_comma_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
