/* Strict reading of JSON text, through json-c. */
#ifndef SN_FORMATS_JSON_H
#define SN_FORMATS_JSON_H

#include <json.h>

#include "base/file.h"

enum { SN_JSON_MAX_DEPTH = 256 };

/* Reads one object, after a byte-order mark if there is one. Errors give the line. Free with json_object_put. */
sinew_status sn_json_parse(sinew_context *context, sn_bytes text, json_object **object);

#endif
