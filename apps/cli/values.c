/* JSON values for reports. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

/* The length of the UTF-8 character at `bytes`, or 0 if there is none. */
static size_t character_length(const unsigned char *bytes) {
    unsigned first = bytes[0];
    size_t length = first < 0x80 ? 1 : first < 0xC2 ? 0 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : first < 0xF5 ? 4 : 0;
    for (size_t i = 1; i < length; i++)
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
    bool out_of_range = (first == 0xE0 && bytes[1] < 0xA0) || (first == 0xED && bytes[1] > 0x9F) ||
                        (first == 0xF0 && bytes[1] < 0x90) || (first == 0xF4 && bytes[1] > 0x8F);
    return out_of_range ? 0 : length;
}

json_object *cli_json_text(const char *text) {
    char *clean = strdup(text);
    for (char *at = clean; at && *at;) {
        size_t length = character_length((const unsigned char *)at);
        if (length == 0)
            *at = '?';
        at += length;
    }
    json_object *value = clean ? json_object_new_string(clean) : NULL;
    free(clean);
    return value;
}

json_object *cli_json_number(double value) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.7g", value);
    return isfinite(value) ? json_object_new_double_s(value, digits) : NULL;
}

json_object *cli_json_point(sinew_vec3 point) {
    json_object *array = json_object_new_array();
    json_object_array_add(array, cli_json_number(point.x));
    json_object_array_add(array, cli_json_number(point.y));
    json_object_array_add(array, cli_json_number(point.z));
    return array;
}
