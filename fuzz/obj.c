/* OBJ and MTL. Neither minds the other's statements, so an input names itself as its material file. */
#include "support/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const uint8_t blue[] = "P6 1 1 255\n\x80\x80\xFF", mask[] = "P5 2 1 255\n\x01\xFF";
    fuzz_file("blue.ppm", blue, sizeof blue - 1);
    fuzz_file("mask.pgm", mask, sizeof mask - 1);
    fuzz_model_file(fuzz_file("painted.obj", data, size));
    return 0;
}
