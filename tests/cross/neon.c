/* Built for 64-bit ARM and run under qemu-user by tests/deform/neon.test.mjs. */
#include <inttypes.h>
#include <stdio.h>

#include "cross/skinning_cases.h"

int main(void) {
    uint64_t scalar, neon;
    if (!hash_skinning_cases(SINEW_SIMD_SCALAR, &scalar) || !hash_skinning_cases(SINEW_SIMD_NEON, &neon))
        return 1;
    printf("%" PRIx64 " %" PRIx64 "\n", scalar, neon);
    return 0;
}
