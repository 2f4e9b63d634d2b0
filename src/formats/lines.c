#include "formats/lines.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "base/text.h"

enum { LINES_A_REPORT = 1 << 16 };

static char *put_utf8(char *out, uint32_t code) {
    int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *out++ = (char)(more ? 0xFF80u >> more | code >> 6 * more : code);
    while (more-- > 0)
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return out;
}

static sinew_status from_utf16(sn_arena *arena, char **text, size_t *size) {
    const uint8_t *in = (const uint8_t *)*text;
    size_t high = in[0] == 0xFF;
    char *plain = SN_NEW_UNCLEARED(arena, char, *size / 2 * 3 + 1), *out = plain;
    SN_TRY(sn_arena_status(arena));
    for (size_t at = 2; at + 2 <= *size; at += 2) {
        uint32_t code = (uint32_t)in[at + high] << 8 | in[at + 1 - high];
        if (code >> 10 == 0xD800 >> 10 && at + 4 <= *size) {
            at += 2;
            code = 0x10000 + ((code & 0x3FF) << 10 | (in[at + high] & 3u) << 8 | in[at + 1 - high]);
        }
        out = put_utf8(out, code);
    }
    *out = '\0';
    *text = plain;
    *size = (size_t)(out - plain);
    return SINEW_OK;
}

static void skip_utf8_marks(char **text, size_t *size) {
    for (; *size >= 3 && memcmp(*text, "\xEF\xBB\xBF", 3) == 0; *size -= 3)
        *text += 3;
}

/* All marks go at once, so that a second call changes nothing: limits are checked between two. */
sinew_status sn_plain_text(sn_arena *arena, char **text, size_t *size) {
    skip_utf8_marks(text, size);
    if (*size >= 2 && (memcmp(*text, "\xFF\xFE", 2) == 0 || memcmp(*text, "\xFE\xFF", 2) == 0)) {
        SN_TRY(from_utf16(arena, text, size));
        skip_utf8_marks(text, size);
    }
    return SINEW_OK;
}

char *sn_text_as_utf8(sn_arena *arena, const char *text, size_t size) {
    char *copy = SN_NEW(arena, char, 2 * size + 4), *out = copy;
    for (size_t at = 0; copy && at < size;) {
        char letter[5] = {0};
        size_t length = sn_utf8_length(memcpy(letter, text + at, size - at < 4 ? size - at : 4));
        memcpy(out, text + at, length);
        out = length ? out + length : put_utf8(out, (uint8_t)text[at]);
        at += length ? length : 1;
    }
    return copy;
}

char *sn_next_line(sn_lines *lines) {
    if (lines->next >= lines->end)
        return NULL;
    char *line = sn_skip_blanks(lines->next), *stop = line + strcspn(line, "\r\n");
    lines->unended = stop == lines->end;
    lines->next = stop + !lines->unended + (stop[0] == '\r' && stop[1] == '\n');
    lines->number++;
    while (stop > line && sn_is_blank(stop[-1]))
        stop--;
    *stop = '\0';
    return line;
}

char *sn_next_statement(sn_lines *lines) {
    char *line = sn_next_line(lines);
    if (!line || *line == '#')
        return line;
    /* After a letter, a backslash ends a Windows path. */
    char *end = line + strlen(line);
    while (end - line > 1 && end[-1] == '\\' && (sn_is_blank(end[-2]) || sn_is_digit(end[-2]))) {
        for (end--; sn_is_blank(end[-1]);)
            end--;
        const char *more = sn_next_line(lines);
        size_t length = more ? strlen(more) : 0;
        if (length > 0) {
            *end++ = ' ';
            end = (char *)memmove(end, more, length) + length;
        }
        *end = '\0';
    }
    return line;
}

sinew_status sn_lines_progress(sinew_context *context, const sn_lines *lines, size_t size) {
    if (lines->number % LINES_A_REPORT != 1)
        return SINEW_OK;
    return sn_progress(context, 1 - (float)(lines->end - lines->next) / (float)size);
}

bool sn_take_word(char **text, const char *word) {
    if (!sn_starts_with_folded(*text, word))
        return false;
    char *after = *text + strlen(word);
    if (*after && !sn_is_blank(*after))
        return false;
    *text = sn_skip_blanks(after);
    return true;
}

char *sn_cut_word(char **text) {
    char *word = *text, *stop = word + strcspn(word, " \t");
    *text = sn_skip_blanks(stop);
    *stop = '\0';
    return word;
}

bool sn_take_number(char **text, double *value) {
    char *after = (char *)sn_scan_double(*text, value);
    if (after && after[0] == ',' && sn_is_digit(after[1])) {
        char *comma = after;
        *comma = '.';
        after = (char *)sn_scan_double(*text, value);
        *comma = ',';
    }
    if (!after || (*after && !sn_is_blank(*after) && *after != '#'))
        return false;
    *text = sn_skip_blanks(after);
    return true;
}

int sn_take_floats(char **text, float *values, int most) {
    int count = 0;
    for (double value; count < most && sn_take_number(text, &value) && fabs(value) <= FLT_MAX; count++)
        values[count] = (float)value;
    return count;
}
