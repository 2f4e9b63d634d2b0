/* Memory, the parallel loop, files, numbers and vector maths. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "support/testing.h"

static void an_arena_aligns_grows_and_refuses_an_overflowing_size(void **state) {
    sn_arena arena = sn_arena_make(*state);
    int *items = NULL;
    size_t count = 0;
    for (int i = 0; i < 1000; i++)
        assert_true(SN_PUSH(&arena, items, count, i * i));
    assert_int_equal(items[999], 999 * 999);
    assert_int_equal((uintptr_t)items % SN_ALIGNMENT, 0);
    assert_non_null(SN_NEW(&arena, int, 0));
    assert_null(SN_NEW(&arena, double, SIZE_MAX / 4));
    assert_false(SN_RESERVE(&arena, items, SIZE_MAX / 2));
    assert_int_equal(items[999], 999 * 999);
    assert_fails(*state, sn_arena_status(&arena), SINEW_ERROR_MEMORY, "memory");
    assert_int_equal(sn_arena_status(&arena), SINEW_OK);
    sn_arena_free(&arena);
}

static void options_from_an_older_or_newer_header_are_read(void **state) {
    (void)state;
    struct {
        sinew_context_options known;
        int added_later;
    } newer = {sinew_context_defaults(), 7};
    newer.known.size = sizeof newer;
    newer.known.simd = SINEW_SIMD_SCALAR;
    sinew_context *context;
    assert_int_equal(sinew_context_create(&newer.known, &context), SINEW_OK);
    assert_int_equal(sinew_context_simd(context), SINEW_SIMD_SCALAR);
    sinew_context_destroy(context);

    sinew_context_options older = sinew_context_defaults();
    older.size = offsetof(sinew_context_options, simd);
    older.threads = 3;
    older.simd = (sinew_simd)99;
    assert_int_equal(sinew_context_create(&older, &context), SINEW_OK);
    assert_int_equal(sinew_context_threads(context), 3);
    sinew_context_destroy(context);
}

static void defaults_fill_only_as_much_as_the_caller_has(void **state) {
    (void)state;
    sinew_template_settings older = {.spine = -1, .neck = -1};
    sinew_template_defaults_into(&older, offsetof(sinew_template_settings, neck));
    assert_int_equal(older.size, offsetof(sinew_template_settings, neck));
    assert_int_equal(older.spine, 3);
    assert_int_equal(older.neck, -1);

    struct {
        sinew_template_settings known;
        int added_later;
    } newer = {.added_later = 7};
    sinew_template_defaults_into(&newer.known, sizeof newer);
    assert_int_equal(newer.known.neck, 2);
    assert_int_equal(newer.added_later, 0);
}

static void warnings_gather_without_repeats_until_a_reset(void **state) {
    for (int i = 0; i < 4; i++)
        sn_warn(*state, "code", "number %d", i % 2);
    assert_int_equal(sinew_context_warning_count(*state), 2);
    assert_string_equal(sinew_context_warning(*state, 1).text, "number 1");
    sinew_context_reset(*state);
    assert_int_equal(sinew_context_warning_count(*state), 0);
}

enum { ITEMS = 10007 };

typedef struct tally {
    sinew_context *context;
    size_t cancel_at;
    int visits[ITEMS];
} tally;

static void count_visits(void *data, size_t begin, size_t end, int worker) {
    tally *counts = data;
    for (size_t i = begin; i < end; i++)
        counts->visits[i] += begin % 64 == 0 && worker < sinew_context_threads(counts->context);
    if (begin == counts->cancel_at)
        sinew_context_cancel(counts->context);
}

static void run_backwards(void *user, void (*task)(void *data, int index), void *data, int count) {
    ++*(int *)user;
    while (count-- > 0)
        task(data, count);
}

static void the_loop_visits_each_item_once_on_own_threads_or_a_hosts(void **state) {
    (void)state;
    int hosted_runs = 0;
    for (int threads = 1; threads <= 4; threads++) {
        sinew_context_options options = sinew_context_defaults();
        options.threads = threads;
        if (threads == 4)
            options.scheduler = (sinew_scheduler){run_backwards, &hosted_runs};
        tally counts = {.cancel_at = SIZE_MAX};
        assert_int_equal(sinew_context_create(&options, &counts.context), SINEW_OK);
        for (int round = 0; round < 50; round++)
            assert_int_equal(sn_parallel_for(counts.context, ITEMS, 64, count_visits, &counts), SINEW_OK);
        for (size_t i = 0; i < ITEMS; i++)
            assert_int_equal(counts.visits[i], 50);
        sinew_context_destroy(counts.context);
    }
    assert_int_equal(hosted_runs, 50);
}

static void a_cancel_holds_until_a_reset(void **state) {
    tally counts = {.context = *state, .cancel_at = 128};
    assert_fails(*state, sn_parallel_for(*state, ITEMS, 64, count_visits, &counts), SINEW_ERROR_CANCELLED, "cancel");
    counts = (tally){.context = *state, .cancel_at = SIZE_MAX};
    assert_int_equal(sn_parallel_for(*state, ITEMS, 64, count_visits, &counts), SINEW_ERROR_CANCELLED);
    assert_int_equal(counts.visits[0], 0);
    sinew_context_reset(*state);
    assert_ok(*state, sn_parallel_for(*state, ITEMS, 64, count_visits, &counts));
}

static void assert_file_holds(const char *path, const char *expected) {
    char *text = test_read_file(path, NULL);
    assert_string_equal(text, expected);
    free(text);
}

static void a_chore_is_finished_even_when_cancelled(void **state) {
    tally counts = {.context = *state, .cancel_at = 0};
    sn_parallel_chore(*state, ITEMS, 64, count_visits, &counts);
    assert_true(sn_cancelled(*state));
    for (size_t i = 0; i < ITEMS; i++)
        assert_int_equal(counts.visits[i], 1);
}

static void a_file_is_replaced_whole_or_not_at_all(void **state) {
    const char *folder = test_scratch_path("whole"), *path = test_scratch_path("whole/é 文.txt");
    const char *link = test_scratch_path("link");
    const sn_bytes runs[] = {{(const uint8_t *)"new ", 4}, {NULL, 0}, {(const uint8_t *)"text", 4}};
    assert_fails(*state, sn_write_file(*state, path, runs, 3), SINEW_ERROR_WRITE, "its folder does not exist");
    assert_int_equal(mkdir(folder, 0777), 0);
    test_write_file(path, "old", 3);
    assert_int_equal(chmod(path, 0640) | symlink(path, link), 0);
    sinew_context_cancel(*state);
    assert_fails(*state, sn_write_file(*state, path, runs, 3), SINEW_ERROR_CANCELLED, path);
    assert_file_holds(path, "old");

    sinew_context_reset(*state);
    assert_ok(*state, sn_write_file(*state, link, runs, 3));
    assert_file_holds(path, "new text");
    struct stat facts;
    assert_int_equal(stat(path, &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0640);
    assert_true(sn_same_file(link, path));
    assert_int_equal(unlink(path) | rmdir(folder), 0); /* no draft is left */
}

static void only_a_regular_file_within_its_limit_is_read(void **state) {
    sn_arena arena = sn_arena_make(*state);
    const char *path = test_scratch_path("five"), *pipe = test_scratch_path("pipe");
    sn_bytes bytes;
    assert_fails(*state, sn_read_file(&arena, path, 5, &bytes), SINEW_ERROR_READ, "five: cannot be read: there is no");
    test_write_file(path, "12345", 5);
    assert_fails(*state, sn_read_file(&arena, path, 4, &bytes), SINEW_ERROR_LIMIT, "limit");
    assert_ok(*state, sn_read_file(&arena, path, 5, &bytes));
    assert_string_equal((const char *)bytes.data, "12345");
    assert_int_equal(mkfifo(pipe, 0600), 0);
    assert_fails(*state, sn_read_file(&arena, pipe, 5, &bytes), SINEW_ERROR_READ, "pipe");
    assert_fails(*state, sn_read_file(&arena, test_scratch_path(""), 5, &bytes), SINEW_ERROR_READ, "folder");
    sn_arena_free(&arena);
}

static void every_float_reads_back_as_it_was_written(void **state) {
    (void)state;
    char text[SN_NUMBER_SIZE];
    assert_string_equal(sn_format_float(0.1f, text), "0.1");
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        uint32_t bits = (uint32_t)sn_random(&seed);
        float value, back;
        memcpy(&value, &bits, sizeof value);
        if (isfinite(value))
            assert_true(sn_scan_float(sn_format_float(value, text), &back) && back == value);
    }
    double wide;
    assert_string_equal(sn_scan_double("\t-1.5E+2,3", &wide), ",3");
    assert_near(wide, -150, 0);
    assert_null(sn_scan_double("nan", &wide));
    assert_null(sn_scan_double("1e999", &wide));
}

static void paths_and_text_are_taken_apart(void **state) {
    (void)state;
    assert_string_equal(sn_path_name("a.b/c.d.glb"), "c.d.glb");
    assert_string_equal(sn_path_ending("a.b/c.d.glb"), ".glb");
    assert_string_equal(sn_path_ending("a.b/.hidden"), "");
    assert_true(sn_ends_with_folded("Hero.GLB", ".glb"));
    assert_int_equal(sn_utf8_length("文"), 3);
    assert_int_equal(sn_utf8_length("\xC0\x80"), 0);
    assert_int_equal(sn_utf8_length("\xE6\x96"), 0);
}

static sinew_vec3 random_vector(uint64_t *seed) {
    float x = sn_random_between(seed, -1, 1), y = sn_random_between(seed, -1, 1);
    return sn_vec3(x, y, sn_random_between(seed, -1, 1));
}

static void transforms_invert_and_come_apart_at_any_scale(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < 500; i++) {
        sinew_vec3 from = random_vector(&seed), to = i % 10 ? random_vector(&seed) : sn_scale(from, -3);
        sinew_quat turn = sn_quat_between(from, to);
        assert_points_near(sn_rotate(turn, sn_unit(from)), sn_unit(to), 1e-4);

        float size = powf(10, sn_random_between(&seed, -6, 6));
        sinew_vec3 scale = sn_scale(sn_vec3(i % 2 ? -1 : 1, 2, 3), size);
        sinew_matrix matrix = sn_matrix_from_transform((sinew_transform){sn_scale(to, size), turn, scale}), inverse;
        assert_true(sn_matrix_invert(&matrix, &inverse));
        assert_points_near(sn_matrix_point(&inverse, sn_matrix_point(&matrix, from)), from, 1e-5);
        sinew_transform parts = sn_matrix_decompose(&matrix);
        assert_points_near(parts.scale, scale, 1e-5 * size);
        assert_near(fabsf(sn_quat_dot(parts.rotation, turn)), 1, 1e-5);
    }
    sinew_matrix flat = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {1, 1, 0, 0}}};
    assert_false(sn_matrix_invert(&flat, &flat));
}

static void slerp_takes_the_short_way_at_an_even_pace(void **state) {
    (void)state;
    sinew_vec3 up = {0, 1, 0};
    sinew_quat between = sn_quat_slerp(SN_QUAT_IDENTITY, sn_quat_about(up, sn_radians(240)), 0.25f);
    assert_points_near(sn_rotate(between, sn_vec3(0, 0, 1)), sn_vec3(-0.5f, 0, sqrtf(0.75f)), 1e-5);
}

static void an_index_out_of_range_is_found_at_any_place(void **state) {
    (void)state;
    uint32_t indices[200] = {0};
    assert_int_equal(sn_first_out_of_range(indices, 200, 1), 200);
    assert_int_equal(sn_first_out_of_range(indices, 200, 0), 0);
    for (size_t place = 200; place-- > 0;) {
        indices[place] = place % 2 ? 7 : UINT32_MAX;
        assert_int_equal(sn_first_out_of_range(indices, 200, 7), place);
        assert_int_equal(sn_first_out_of_range(indices, place, 7), place);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_arena_aligns_grows_and_refuses_an_overflowing_size),
        TEST(options_from_an_older_or_newer_header_are_read),
        TEST(defaults_fill_only_as_much_as_the_caller_has),
        TEST(warnings_gather_without_repeats_until_a_reset),
        TEST(the_loop_visits_each_item_once_on_own_threads_or_a_hosts),
        TEST(a_cancel_holds_until_a_reset),
        TEST(a_chore_is_finished_even_when_cancelled),
        TEST(a_file_is_replaced_whole_or_not_at_all),
        TEST(only_a_regular_file_within_its_limit_is_read),
        TEST(every_float_reads_back_as_it_was_written),
        TEST(paths_and_text_are_taken_apart),
        TEST(transforms_invert_and_come_apart_at_any_scale),
        TEST(an_index_out_of_range_is_found_at_any_place),
        TEST(slerp_takes_the_short_way_at_an_even_pace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
