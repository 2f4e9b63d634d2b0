/* The context, errors and the plain value types that every other header uses.

   Rules that hold for the whole API:
   - A call that can fail takes the context first and returns a sinew_status. On failure it changes none of its
     arguments, sets the handle that it would have made to NULL, and leaves a message in the context.
   - A handle that comes back through a `T **` is the caller's, and is freed by its sinew_T_destroy, which accepts
     NULL. Destroy it before its context. A `const` pointer that a getter returns lives until its owner changes.
   - An options struct starts with its `size` and comes from its defaults function. NULL means the defaults.
   - A struct whose name ends in `_info` is read through the library's pointer, and may gain members at its end.
   - A bone or a marker is named by an int, with -1 for none. Other indices, and the lengths of arrays, are size_t.
   - One thread uses a context at a time. Contexts share nothing. Change a handle only with the context that made
     it; any thread may read one through a `const` pointer while none changes it.
   - Text and paths are UTF-8. Angles are radians. The same input gives the same bytes at any thread count. */
#ifndef SINEW_BASE_H
#define SINEW_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SINEW_VERSION "0.1.0"

#if defined(__GNUC__) && !defined(_WIN32)
#define SINEW_API __attribute__((visibility("default")))
#else
#define SINEW_API
#endif

/* Declares `type name(void)`, which gives a struct with its defaults. It is inline, so that a program gets the struct
   at the length that it was built with. From another language, call `name_into(&made, sizeof made)`. */
#define SINEW_DEFAULTS(type, name)                                                                                     \
    SINEW_API void name##_into(type *made, size_t size); /* NOLINT(bugprone-macro-parentheses) */                      \
    static inline type name(void) {                                                                                    \
        type made;                                                                                                     \
        name##_into(&made, sizeof made);                                                                               \
        return made;                                                                                                   \
    }                                                                                                                  \
    SINEW_API void name##_into(type *made, size_t size) /* NOLINT(bugprone-macro-parentheses): takes the semicolon */

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sinew_status {
    SINEW_OK = 0,
    SINEW_ERROR_MEMORY = 1,      /* an allocation failed */
    SINEW_ERROR_CANCELLED = 2,   /* by sinew_context_cancel or the progress callback */
    SINEW_ERROR_ARGUMENT = 3,    /* an option or argument is out of range, or names something that is not there */
    SINEW_ERROR_READ = 4,        /* a file cannot be opened or read */
    SINEW_ERROR_WRITE = 5,       /* a file cannot be written; the old one is intact */
    SINEW_ERROR_MALFORMED = 6,   /* the data breaks the rules of its format */
    SINEW_ERROR_UNSUPPORTED = 7, /* the data is valid, but uses something that Sinew does not have */
    SINEW_ERROR_LIMIT = 8,       /* the data is larger than a documented limit */
    SINEW_ERROR_UNSUITABLE = 9,  /* the data is valid, but the job cannot be done with it */
} sinew_status;

typedef struct sinew_vec2 {
    float x, y;
} sinew_vec2;

typedef struct sinew_vec3 {
    float x, y, z;
} sinew_vec3;

typedef struct sinew_vec4 {
    float x, y, z, w;
} sinew_vec4;

/* A unit quaternion. */
typedef struct sinew_quat {
    float x, y, z, w;
} sinew_quat;

/* Scales, then turns, then moves. */
typedef struct sinew_transform {
    sinew_vec3 translation;
    sinew_quat rotation;
    sinew_vec3 scale;
} sinew_transform;

/* An affine map as three rows that act on column vectors; rows[r][3] is the translation. */
typedef struct sinew_matrix {
    float rows[3][4];
} sinew_matrix;

/* Both may be called from several threads at once. `alignment` is a power of two. The core takes all its memory
   here; the libraries behind the file formats, such as json-c, also use malloc. */
typedef struct sinew_allocator {
    void *(*allocate)(void *user, size_t size, size_t alignment);
    void (*release)(void *user, void *memory, size_t size);
    void *user;
} sinew_allocator;

/* A host's job system. `run` calls task(data, i) once for each i below `count`, on any threads and in any order,
   and returns when all have returned. Tasks never wait for each other. */
typedef struct sinew_scheduler {
    void (*run)(void *user, void (*task)(void *data, int index), void *data, int count);
    void *user;
} sinew_scheduler;

/* Called on the thread that made the API call. `done` runs from 0 to 1 in each stage. Return false to cancel. */
typedef bool sinew_progress_fn(void *user, const char *stage, float done);

/* Every choice gives the same results. One that the processor lacks is an error. */
typedef enum sinew_simd {
    SINEW_SIMD_BEST = 0,
    SINEW_SIMD_SCALAR = 1,
    SINEW_SIMD_SSE2 = 2,
    SINEW_SIMD_AVX2 = 3,
    SINEW_SIMD_NEON = 4,
} sinew_simd;

typedef struct sinew_context_options {
    size_t size;
    sinew_allocator allocator; /* all zero: the C library's */
    sinew_scheduler scheduler; /* all zero: threads of the context's own, started when first needed */
    sinew_progress_fn *progress;
    void *progress_user;
    int threads; /* 0: one for each core */
    sinew_simd simd;
} sinew_context_options;

typedef struct sinew_warning {
    const char *code; /* a name for programs that never changes, such as "missing-texture" */
    const char *text; /* a sentence for people */
} sinew_warning;

typedef struct sinew_context sinew_context;

/* The version of the library that is running, as SINEW_VERSION spells it. */
SINEW_API const char *sinew_version(void);

SINEW_DEFAULTS(sinew_context_options, sinew_context_defaults);
SINEW_API sinew_status sinew_context_create(const sinew_context_options *options, sinew_context **context);
SINEW_API void sinew_context_destroy(sinew_context *context);

SINEW_API int sinew_context_threads(const sinew_context *context);
SINEW_API sinew_simd sinew_context_simd(const sinew_context *context);

/* Makes running and later calls fail with SINEW_ERROR_CANCELLED, until sinew_context_reset. Short ones may still
   finish. Safe from any thread and from a signal handler. */
SINEW_API void sinew_context_cancel(sinew_context *context);

/* The last failure in words: what, why and the remedy. Empty if there was none. */
SINEW_API const char *sinew_context_error(const sinew_context *context);

/* Warnings gather, without repeats, until sinew_context_reset. Only the first 64 are kept, and 16 of one code. */
SINEW_API size_t sinew_context_warning_count(const sinew_context *context);
SINEW_API sinew_warning sinew_context_warning(const sinew_context *context, size_t index);

/* Forgets the error, the warnings and a cancellation. */
SINEW_API void sinew_context_reset(sinew_context *context);

#ifdef __cplusplus
}
#endif
#endif
