/* Reads the bytes as each tetrahedral format. For TetGen they are one file of the pair, beside a sound other. */
#include <string.h>

#include "support/fuzzing.h"

static void load(sinew_context *context, const char *name, const uint8_t *data, size_t size) {
    sinew_soft_body *body;
    sinew_soft_buffers buffers;
    if (sinew_soft_body_load(context, fuzz_file(name, data, size), NULL, &body) == SINEW_OK)
        sinew_soft_body_surface(context, body, &buffers);
    sinew_soft_body_destroy(body);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char NODES[] = "5\n0 0 0 0\n1 1 0 0\n2 0 1 0\n3 0 0 1\n4 1 1 1\n", TETS[] = "1\n0 1 2 3 4\n";
    sinew_context *context = fuzz_context();
    fuzz_file("a.ele", (const uint8_t *)TETS, strlen(TETS));
    fuzz_file("b.node", (const uint8_t *)NODES, strlen(NODES));
    static const char *const NAMES[] = {"a.node", "b.ele", "c.msh", "d.mesh", "e.vtk"};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        load(context, NAMES[i], data, size);
    sinew_context_destroy(context);
    return 0;
}
