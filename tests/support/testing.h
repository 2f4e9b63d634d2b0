/* What every C test includes: cmocka, assertions, places, and sweeps for failed allocation and cancellation. */
#ifndef TESTS_SUPPORT_TESTING_H
#define TESTS_SUPPORT_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/hash.h"
#include "base/maths.h"
#include "sinew/sinew.h"

/* A test whose `*state` is a fresh context. It fails if the context's memory is not all given back. */
#define TEST(function) cmocka_unit_test_setup_teardown(function, test_open_context, test_close_context)
int test_open_context(void **state);
int test_close_context(void **state);

#define assert_ok(context, call)                                                                                       \
    do {                                                                                                               \
        if ((call) != SINEW_OK)                                                                                        \
            fail_msg("%s: %s", #call, sinew_context_error(context));                                                   \
    } while (0)

#define assert_contains(text, part)                                                                                    \
    do {                                                                                                               \
        if (!strstr(text, part))                                                                                       \
            fail_msg("\"%s\" does not contain \"%s\"", text, part);                                                    \
    } while (0)

/* The call fails with this status, and its message holds `part`. */
#define assert_fails(context, call, status, part)                                                                      \
    do {                                                                                                               \
        assert_int_equal(call, status);                                                                                \
        assert_contains(sinew_context_error(context), part);                                                           \
    } while (0)

/* NaN fails each of these. */
#define assert_between(value, low, high)                                                                               \
    do {                                                                                                               \
        double measured_ = (value);                                                                                    \
        if (!(measured_ >= (low) && measured_ <= (high)))                                                              \
            fail_msg("%s is %g, not between %g and %g", #value, measured_, (double)(low), (double)(high));             \
    } while (0)
#define assert_near(value, expected, tolerance)                                                                        \
    assert_between(value, (expected) - (tolerance), (expected) + (tolerance))
#define assert_points_near(a, b, tolerance) assert_between(sn_distance(a, b), 0, tolerance)

bool test_warned(const sinew_context *context, const char *code);

/* A job makes and frees all that it needs with the context that it is given, and returns the first failure.
   The sweep runs it whole, then with one allocation failing, then cancelled, at up to `points` places each, and
   checks the status and that nothing leaks. */
typedef sinew_status test_job(sinew_context *context, void *data);
void test_sweep(test_job *job, void *data, int points);

/* Paths stay valid until the process ends. */
const char *test_scratch_path(const char *name); /* in a folder that is removed at exit */
const char *test_source_path(const char *relative);
const char *test_build_path(const char *relative);
/* Below ../shared. Skips the test if it is not there. */
const char *test_shared_path(const char *relative);

void test_write_file(const char *path, const void *data, size_t size);
/* The caller frees it. A zero byte follows the data. `size` may be NULL. */
char *test_read_file(const char *path, size_t *size);

typedef struct test_run {
    int code; /* the exit code, or 128 plus the signal */
    char out[16384], err[16384];
} test_run;

/* Runs a program with these words, which end with NULL. No shell is involved. */
test_run test_run_program(const char *const *words);
#define RUN_SINEW(...) test_run_program((const char *const[]){test_build_path("sinew"), __VA_ARGS__, NULL})

#endif
