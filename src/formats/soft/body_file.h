/* The `.softbody` format, which docs/soft-bodies.md lays out. */
#ifndef SN_FORMATS_SOFT_BODY_FILE_H
#define SN_FORMATS_SOFT_BODY_FILE_H

#include "base/file.h"
#include "sinew/soft.h"

#define SN_BODY_ENDING ".softbody"

/* A file ends with sn_hash(0, …) of all that comes before. */
enum { SN_BODY_HASH_BYTES = 8 };

sinew_status sn_parse_body(sinew_context *context, sn_bytes file, sinew_soft_body **body);

#endif
