/* Words and numbers, as text or binary. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/lines.h"
#include "formats/soft/tets.h"

static const double LARGEST_COORDINATE = 1e30;

void sn_tets_open(sn_tet_reader *reader, sn_bytes file) {
    char *text = (char *)file.data;
    if (sn_tets_ok(reader))
        reader->status = sn_plain_text(reader->memory, &text, &file.size);
    reader->start = reader->at = text;
    reader->end = text + file.size;
}

static bool ends_line(char c) { return c == '\n' || c == '\r'; }
static bool is_blank(char c) { return c == ' ' || c == '\t' || ends_line(c); }

void sn_tets_fail(sn_tet_reader *reader, sinew_status status, const char *format, ...) {
    if (!sn_tets_ok(reader))
        return;
    char problem[SN_MESSAGE_SIZE / 2];
    va_list values;
    va_start(values, format);
    vsnprintf(problem, sizeof problem, format, values);
    va_end(values);
    size_t line = 1;
    for (const char *at = reader->start; at < reader->at; at++)
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    reader->status = sn_fail(reader->memory->context, status, "%s %zu: %s", reader->binary ? "byte" : "line",
                             reader->binary ? (size_t)(reader->at - reader->start) : line, problem);
}

void sn_tets_refuse_cells(sn_tet_reader *reader) {
    sn_tets_fail(reader, SINEW_ERROR_UNSUPPORTED,
                 "it has solid cells that are not tetrahedra. Mesh the volume with tetrahedra only.");
}

static void cut_short(sn_tet_reader *reader) {
    sn_tets_fail(reader, SINEW_ERROR_MALFORMED, "the file ends too soon. Copy or export it again.");
}

void sn_tets_skip_line(sn_tet_reader *reader) {
    while (reader->at < reader->end && !ends_line(*reader->at))
        reader->at++;
    if (reader->at < reader->end)
        reader->at += reader->at[0] == '\r' && reader->at[1] == '\n' ? 2 : 1;
}

bool sn_tets_line_goes_on(const sn_tet_reader *reader) {
    const char *at = reader->at + strspn(reader->at, " \t");
    return at < reader->end && !ends_line(*at) && *at != '#';
}

static bool skip_blanks(sn_tet_reader *reader) {
    while (reader->at < reader->end && (is_blank(*reader->at) || *reader->at == '#')) {
        if (*reader->at == '#')
            sn_tets_skip_line(reader);
        else
            reader->at++;
    }
    return reader->at < reader->end && sn_tets_ok(reader);
}

bool sn_tets_word(sn_tet_reader *reader, char word[SN_WORD_SIZE]) {
    size_t length = 0;
    bool found = skip_blanks(reader);
    for (; found && reader->at < reader->end && !is_blank(*reader->at) && *reader->at != '#'; reader->at++)
        if (length + 1 < SN_WORD_SIZE)
            word[length++] = *reader->at;
    word[length] = '\0';
    return found;
}

bool sn_tets_take(sn_tet_reader *reader, const char *word) {
    const char *before = reader->at;
    char next[SN_WORD_SIZE];
    bool taken = sn_tets_word(reader, next) && sn_equals_folded(next, word);
    if (!taken)
        reader->at = before;
    return taken;
}

static uint64_t binary_bits(sn_tet_reader *reader, int bytes) {
    uint64_t bits = 0;
    if (reader->end - reader->at < bytes)
        cut_short(reader);
    for (int i = 0; i < bytes && sn_tets_ok(reader); i++)
        bits |= (uint64_t)(uint8_t)*reader->at++ << 8 * (reader->big_endian ? bytes - 1 - i : i);
    return bits;
}

static double text_number(sn_tet_reader *reader, bool whole) {
    char word[SN_WORD_SIZE];
    double value = 0;
    if (!sn_tets_word(reader, word))
        cut_short(reader);
    const char *rest = sn_scan_double(word, &value);
    if (!rest || *rest || (whole && (value != floor(value) || fabs(value) > 1e15)))
        sn_tets_fail(reader, SINEW_ERROR_MALFORMED, "\"%.30s\" is not a %snumber. Mend the file, or export it again.",
                     word, whole ? "whole " : "");
    return sn_tets_ok(reader) ? value : 0;
}

int64_t sn_tets_integer(sn_tet_reader *reader, int bytes) {
    if (!reader->binary || bytes == 0)
        return (int64_t)text_number(reader, true);
    uint64_t bits = binary_bits(reader, bytes);
    return bytes == 4 ? (int32_t)bits : (int64_t)bits;
}

double sn_tets_real(sn_tet_reader *reader, int bytes) {
    if (!reader->binary || bytes == 0)
        return text_number(reader, false);
    uint64_t bits = binary_bits(reader, bytes);
    uint32_t narrow_bits = (uint32_t)bits;
    double wide;
    float narrow;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &narrow_bits, sizeof narrow);
    return bytes == sizeof narrow ? narrow : wide;
}

sinew_vec3 sn_tets_point(sn_tet_reader *reader, int bytes) {
    float at[3];
    for (int axis = 0; axis < 3; axis++) {
        double value = sn_tets_real(reader, bytes);
        if (!(fabs(value) < LARGEST_COORDINATE))
            sn_tets_fail(reader, SINEW_ERROR_MALFORMED, "a vertex is not at a finite place. Export the mesh again.");
        at[axis] = sn_tets_ok(reader) ? (float)value : 0;
    }
    return (sinew_vec3){at[0], at[1], at[2]};
}

size_t sn_tets_count(sn_tet_reader *reader, int bytes) {
    int64_t count = sn_tets_integer(reader, bytes);
    if (count < 0 || count > reader->end - reader->at)
        sn_tets_fail(reader, SINEW_ERROR_MALFORMED, "the file is too short for its count of %lld. Export it again.",
                     (long long)count);
    return sn_tets_ok(reader) ? (size_t)count : 0;
}

void sn_tets_skip_numbers(sn_tet_reader *reader, size_t count, int bytes) {
    char word[SN_WORD_SIZE];
    for (size_t i = 0; i < count && sn_tets_ok(reader); i++) {
        if (reader->binary)
            binary_bits(reader, bytes);
        else if (!sn_tets_word(reader, word))
            cut_short(reader);
    }
}
