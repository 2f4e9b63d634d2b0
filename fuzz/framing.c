/* What is read of FBX and DAE outside the helper program: the format's mark and the file's outer structure. */
#include <string.h>

#include "formats/import/readers.h"
#include "formats/lines.h"
#include "support/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sn_arena scratch = sn_arena_make(fuzz_context());
    sn_source source = {memcpy(SN_NEW(&scratch, char, size + 1), data, size), size};
    sn_format format;
    if (sn_plain_text(&scratch, &source.data, &source.size) == SINEW_OK &&
        sn_tell_format(scratch.context, &source, &format) == SINEW_OK &&
        (format == SN_FORMAT_FBX || format == SN_FORMAT_DAE))
        (void)sn_check_framing(&scratch, &source, format);
    sn_arena_free(&scratch);
    sinew_context_destroy(scratch.context);
    return 0;
}
