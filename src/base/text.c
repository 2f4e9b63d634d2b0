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

size_t sn_utf8_length(const char *text) {
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned code = (unsigned char)text[0];
    size_t length = code < 0x80 ? 1 : code < 0xC0 ? 0 : code < 0xE0 ? 2 : code < 0xF0 ? 3 : code < 0xF8 ? 4 : 0;
    code &= 0xFFu >> (length + 1);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3Fu);
    }
    return code < least[length] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF) ? 0 : length;
}

const char *sn_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *sn_path_ending(const char *path) {
    const char *name = sn_path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}
