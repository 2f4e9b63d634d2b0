/* Percent escapes (RFC 3986) and base64 data URIs (RFC 2397, RFC 4648). */
#include <string.h>

#include "base/text.h"
#include "formats/gltf/reading.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static const char hex_digits[] = "0123456789ABCDEF";

bool sn_uri_is_data(const char *uri) { return sn_starts_with_folded(uri, "data:"); }

sinew_status sn_uri_decode_data(sn_arena *arena, const char *uri, sn_bytes *bytes) {
    enum { INVALID = 0xFF, SKIPPED = 0xFE };
    const char *comma = strchr(uri, ',');
    if (!comma || comma - uri < 7 || !sn_starts_with_folded(comma - 7, ";base64"))
        return sn_fail(arena->context, SINEW_ERROR_MALFORMED, "a data URI is not base64. Export the model again.");
    uint8_t values[256];
    memset(values, INVALID, sizeof values);
    for (uint8_t i = 0; i < 64; i++)
        values[(uint8_t)alphabet[i]] = i;
    values['='] = values['\n'] = values['\r'] = values[' '] = SKIPPED;
    uint8_t *data = SN_NEW_UNCLEARED(arena, uint8_t, strlen(comma) / 4 * 3 + 3);
    SN_TRY(sn_arena_status(arena));
    size_t size = 0;
    uint32_t bits = 0, held = 0;
    for (const char *at = comma + 1; *at; at++) {
        uint8_t value = values[(uint8_t)*at];
        if (value == INVALID)
            return sn_fail(arena->context, SINEW_ERROR_MALFORMED,
                           "a data URI's base64 is broken. Export the model again.");
        if (value == SKIPPED)
            continue;
        bits = bits << 6 | value;
        held += 6;
        if (held >= 8) {
            held -= 8;
            data[size++] = (uint8_t)(bits >> held);
        }
    }
    *bytes = (sn_bytes){data, size};
    return SINEW_OK;
}

sinew_status sn_base64_encode(sn_arena *arena, const sn_bytes *runs, size_t run_count, sn_bytes *text) {
    size_t total = 0, length = 0;
    for (size_t i = 0; i < run_count; i++)
        total += runs[i].size;
    uint8_t *letters = SN_NEW_UNCLEARED(arena, uint8_t, (total + 2) / 3 * 4);
    SN_TRY(sn_arena_status(arena));
    uint32_t bits = 0, held = 0;
    for (size_t i = 0; i < run_count; i++) {
        for (size_t at = 0; at < runs[i].size; at++) {
            bits = bits << 8 | runs[i].data[at];
            for (held += 8; held >= 6; held -= 6)
                letters[length++] = (uint8_t)alphabet[bits >> (held - 6) & 63];
        }
    }
    if (held > 0)
        letters[length++] = (uint8_t)alphabet[bits << (6 - held) & 63];
    while (length % 4)
        letters[length++] = '=';
    *text = (sn_bytes){letters, length};
    return SINEW_OK;
}

static int hex_value(char digit) {
    const char *found = digit ? strchr(hex_digits, sn_to_upper(digit)) : NULL;
    return found ? (int)(found - hex_digits) : -1;
}

char *sn_uri_to_path(sn_arena *arena, const char *uri) {
    char *path = sn_arena_text(arena, uri), *out = path;
    if (!path)
        return NULL;
    for (; *uri; uri++) {
        int high = *uri == '%' ? hex_value(uri[1]) : -1, low = high >= 0 ? hex_value(uri[2]) : -1;
        bool escaped = low >= 0 && high + low > 0;
        *out++ = (char)(escaped ? 16 * high + low : *uri);
        uri += escaped ? 2 : 0;
    }
    *out = '\0';
    return path;
}

char *sn_uri_from_path(sn_arena *arena, const char *path) {
    char *uri = SN_NEW(arena, char, 3 * strlen(path) + 1), *out = uri;
    for (; uri && *path; path++) {
        if (sn_is_letter(*path) || sn_is_digit(*path) || strchr("-._~/\\", *path)) {
            *out++ = (char)(*path == '\\' ? '/' : *path);
        } else {
            *out++ = '%';
            *out++ = hex_digits[(uint8_t)*path >> 4];
            *out++ = hex_digits[*path & 15];
        }
    }
    return uri;
}
