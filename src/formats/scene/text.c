/* Sets text in a font, as closed Bezier splines, through stb_truetype. */
#include <stb_truetype.h>
#include <string.h>

#include "base/maths.h"
#include "formats/scene/scene.h"

enum {
    LARGEST_FONT = 256 << 20,
    /* stb_truetype checks no bounds. Zeros after the file catch what 16-bit counts and offsets can reach. */
    FONT_PADDING = 4 << 20,
    FONT_HEADER_SIZE = 12,
    TABLE_RECORD_SIZE = 16,
    REPLACEMENT_CHARACTER = 0xFFFD,
};

typedef struct outline {
    sn_arena *arena;
    sinew_vec3 *points;
    sinew_spline *splines;
    size_t point_count, spline_count;
    size_t spline_start; /* the first point of the spline that is being drawn */
    sinew_vec3 pen;      /* in font units */
    float scale;
} outline;

static size_t big_endian(const uint8_t *bytes, int count) {
    size_t value = 0;
    for (int i = 0; i < count; i++)
        value = value << 8 | bytes[i];
    return value;
}

static bool tables_fit(const uint8_t *data, size_t size, size_t start) {
    if (start + FONT_HEADER_SIZE > size)
        return false;
    size_t count = big_endian(data + start + 4, 2);
    if (start + FONT_HEADER_SIZE + count * TABLE_RECORD_SIZE > size)
        return false;
    for (const uint8_t *record = data + start + FONT_HEADER_SIZE; count-- > 0; record += TABLE_RECORD_SIZE)
        if (big_endian(record + 8, 4) + big_endian(record + 12, 4) > size)
            return false;
    return true;
}

static sinew_status open_font(sn_arena *scratch, const char *path, stbtt_fontinfo *font) {
    sn_bytes file;
    SN_TRY(sn_read_file(scratch, path, LARGEST_FONT, &file));
    uint8_t *data = SN_NEW(scratch, uint8_t, file.size + FONT_PADDING);
    SN_TRY(sn_arena_status(scratch));
    memcpy(data, file.data, file.size);
    int start = stbtt_GetFontOffsetForIndex(data, 0);
    if (start < 0 || !tables_fit(data, file.size, (size_t)start) || !stbtt_InitFont(font, data, start) ||
        !isfinite(stbtt_ScaleForMappingEmToPixels(font, 1)))
        return sn_fail(scratch->context, SINEW_ERROR_MALFORMED,
                       "%s: it is not a whole TrueType or OpenType font. Use a .ttf or .otf file.", path);
    return SINEW_OK;
}

static int next_character(const char **text) {
    const uint8_t *bytes = (const uint8_t *)(*text)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    int following = bytes[0] >= 0xF0 ? 3 : bytes[0] >= 0xE0 ? 2 : 1, character = bytes[0] & (0x3F >> following);
    for (int i = 1; i <= following; i++, ++*text) {
        if (bytes[0] < 0xC0 || (bytes[i] & 0xC0) != 0x80)
            return REPLACEMENT_CHARACTER;
        character = character << 6 | (bytes[i] & 0x3F);
    }
    return character;
}

static sinew_vec3 place(const outline *made, float x, float y) {
    return sn_scale(sn_add(made->pen, sn_vec3(x, y, 0)), made->scale);
}

/* A glyph's contour ends where it began: its last knot gives the first its left handle, and goes. */
static void close_spline(outline *made) {
    size_t knots = (made->point_count - made->spline_start) / 3;
    if (knots > 1 && sn_distance(made->points[made->point_count - 2], made->points[made->spline_start + 1]) == 0) {
        made->point_count -= 3;
        made->points[made->spline_start] = made->points[made->point_count];
        knots--;
    }
    if (knots > 0)
        (void)SN_PUSH(made->arena, made->splines, made->spline_count, (sinew_spline){(uint32_t)knots, true});
    made->spline_start = made->point_count;
}

static void add_step(outline *made, const stbtt_vertex *step) {
    if (step->type == STBTT_vmove)
        close_spline(made);
    if (!SN_RESERVE(made->arena, made->points, made->point_count + 3))
        return;
    sinew_vec3 *knot = &made->points[made->point_count], end = place(made, step->x, step->y);
    knot[0] = knot[1] = knot[2] = end;
    if (made->point_count > made->spline_start) {
        sinew_vec3 start = knot[-2];
        sinew_vec3 control = step->type == STBTT_vline ? sn_lerp(start, end, 0.5f) : place(made, step->cx, step->cy);
        bool cubic = step->type == STBTT_vcubic;
        knot[-1] = cubic ? control : sn_lerp(start, control, 2.0f / 3);
        knot[0] = cubic ? place(made, step->cx1, step->cy1) : sn_lerp(end, control, 2.0f / 3);
    }
    made->point_count += 3;
}

static void set_text(outline *made, const stbtt_fontinfo *font, const char *text) {
    int ascent, descent, line_gap, previous = 0;
    stbtt_GetFontVMetrics(font, &ascent, &descent, &line_gap);
    while (*text) {
        int character = next_character(&text);
        if (character == '\n') {
            made->pen = sn_vec3(0, made->pen.y - (float)(ascent - descent + line_gap), 0);
            previous = 0;
        }
        if (character == '\n' || character == '\r')
            continue;
        int glyph = stbtt_FindGlyphIndex(font, character == '\t' ? ' ' : character), advance;
        if (glyph == 0)
            sn_warn(made->arena->context, "missing-glyph", "the font has no letter for U+%04X. Use another font.",
                    (unsigned)character);
        made->pen.x += previous ? (float)stbtt_GetGlyphKernAdvance(font, previous, glyph) : 0;
        stbtt_vertex *steps = NULL;
        int step_count = stbtt_GetGlyphShape(font, glyph, &steps);
        for (int i = 0; i < step_count; i++)
            add_step(made, &steps[i]);
        close_spline(made);
        stbtt_FreeShape(font, steps);
        stbtt_GetGlyphHMetrics(font, glyph, &advance, NULL);
        made->pen.x += (float)advance;
        previous = glyph;
    }
}

sinew_status sn_outline_text(sn_arena *arena, const char *font_path, const char *text, float size,
                             sinew_object *object) {
    sn_arena scratch = sn_arena_make(arena->context);
    stbtt_fontinfo font = {0};
    outline made = {.arena = arena};
    sinew_status status = open_font(&scratch, font_path, &font);
    if (status == SINEW_OK) {
        made.scale = stbtt_ScaleForMappingEmToPixels(&font, size);
        set_text(&made, &font, text);
        status = sn_arena_status(arena);
    }
    sn_arena_free(&scratch);
    object->kind = SINEW_OBJECT_CURVES;
    object->points = made.points;
    object->point_count = made.point_count;
    object->splines = made.splines;
    object->spline_count = made.spline_count;
    return status;
}
