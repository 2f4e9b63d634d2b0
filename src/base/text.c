#include "base/text.h"

#include <string.h>

bool sn_starts_with_folded(const char *text, const char *start) {
    for (; *start; text++, start++)
        if (sn_to_lower(*text) != sn_to_lower(*start))
            return false;
    return true;
}

bool sn_ends_with_folded(const char *text, const char *end) {
    size_t length = strlen(text), end_length = strlen(end);
    return length >= end_length && sn_starts_with_folded(text + length - end_length, end);
}

bool sn_equals_folded(const char *a, const char *b) { return strlen(a) == strlen(b) && sn_starts_with_folded(a, b); }

const char *sn_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *sn_path_ending(const char *path) {
    const char *name = sn_path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}
