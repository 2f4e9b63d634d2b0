#include "formats/json.h"

#include <limits.h>
#include <string.h>

static size_t line_at(sn_bytes text, size_t offset) {
    size_t line = 1;
    for (size_t i = 0; i < offset && i < text.size; i++)
        line += text.data[i] == '\n';
    return line;
}

sinew_status sn_json_parse(sinew_context *context, sn_bytes text, json_object **object) {
    *object = NULL;
    if (text.size >= 3 && memcmp(text.data, "\xEF\xBB\xBF", 3) == 0)
        text = (sn_bytes){text.data + 3, text.size - 3};
    if (text.size > INT_MAX)
        return sn_fail(context, SINEW_ERROR_LIMIT, "its JSON is larger than 2 GB. Keep bulk data in a binary file.");
    json_tokener *tokener = json_tokener_new_ex(SN_JSON_MAX_DEPTH);
    if (!tokener)
        return sn_out_of_memory(context);
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
    json_object *parsed = json_tokener_parse_ex(tokener, (const char *)text.data, (int)text.size);
    enum json_tokener_error error = json_tokener_get_error(tokener);
    size_t line = line_at(text, error == json_tokener_success ? 0 : json_tokener_get_parse_end(tokener));
    json_tokener_free(tokener);
    if (error == json_tokener_success && json_object_is_type(parsed, json_type_object)) {
        *object = parsed;
        return SINEW_OK;
    }
    json_object_put(parsed);
    if (error == json_tokener_continue)
        return sn_fail(context, SINEW_ERROR_MALFORMED, "its JSON is cut short at line %zu. Get the whole file.", line);
    return sn_fail(context, SINEW_ERROR_MALFORMED, "its JSON is broken at line %zu: %s. Mend it, or export it again.",
                   line, error == json_tokener_success ? "an object was expected" : json_tokener_error_desc(error));
}
