/* What every fuzz target includes. */
#ifndef FUZZ_SUPPORT_FUZZING_H
#define FUZZ_SUPPORT_FUZZING_H

#include "sinew/sinew.h"

/* Each target defines this, and returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* One thread, and a small memory budget, so that large claims end as errors and the fuzzer stays quick. A guess
   is cancelled, as it takes as long as thousands of inputs. */
sinew_context *fuzz_context(void);

/* Writes the bytes to a file in a folder that is removed at exit, for parsers that take a path. The path lasts until
   the next call. */
const char *fuzz_file(const char *name, const uint8_t *data, size_t size);

/* Aborts if the model, written as a .glb, cannot be read back. */
void fuzz_read_back(sinew_context *context, const sinew_model *model);

/* Loads the bytes as a model, looks at it, rigs it, writes it, and aborts if that cannot be read back. */
void fuzz_model(const uint8_t *data, size_t size);
void fuzz_model_file(const char *path);

#endif
