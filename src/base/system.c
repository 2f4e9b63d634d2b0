#include "base/system.h"

#if defined(_WIN32)
#define WIN32_LEAN_AND_MEAN
#include <malloc.h>
#include <windows.h>

static void *allocate(void *user, size_t size, size_t alignment) {
    (void)user;
    return _aligned_malloc(size, alignment);
}

static void release(void *user, void *memory, size_t size) {
    (void)user;
    (void)size;
    _aligned_free(memory);
}

int sn_system_cores(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return (int)system.dwNumberOfProcessors;
}

double sn_system_seconds(void) {
    LARGE_INTEGER now, rate;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    return (double)now.QuadPart / (double)rate.QuadPart;
}

#else
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* Faults on small pages take a sixth of a large rig's time, and threads wait for each other's. Many systems give
   huge pages only to those who ask. A refusal costs nothing. */
static void ask_for_huge_pages(char *memory, size_t size) {
#if defined(MADV_HUGEPAGE)
    const size_t huge = 2 << 20;
    size_t skipped = -(uintptr_t)memory % huge;
    if (size >= skipped + huge)
        (void)madvise(memory + skipped, (size - skipped) / huge * huge, MADV_HUGEPAGE);
#else
    (void)memory, (void)size;
#endif
}

static void *allocate(void *user, size_t size, size_t alignment) {
    (void)user;
    void *memory = NULL;
    if (posix_memalign(&memory, alignment < sizeof(void *) ? sizeof(void *) : alignment, size) != 0)
        return NULL;
    ask_for_huge_pages(memory, size);
    return memory;
}

static void release(void *user, void *memory, size_t size) {
    (void)user;
    (void)size;
    free(memory);
}

int sn_system_cores(void) {
#if defined(__linux__)
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return cores < 1 ? 1 : (int)cores;
}

double sn_system_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
#endif

sinew_allocator sn_system_allocator(void) { return (sinew_allocator){allocate, release, NULL}; }

bool sn_system_has_simd(sinew_simd simd) {
#if defined(__x86_64__)
    if (simd == SINEW_SIMD_SSE2 || (simd == SINEW_SIMD_AVX2 && __builtin_cpu_supports("avx2")))
        return true;
#elif defined(__aarch64__)
    if (simd == SINEW_SIMD_NEON)
        return true;
#endif
    return simd == SINEW_SIMD_SCALAR;
}
