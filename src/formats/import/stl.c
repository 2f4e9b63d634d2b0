/* STL, binary and ASCII. Corners in one place become one vertex, and viewers shade the facets flat. */
#include <string.h>

#include "base/hash.h"
#include "base/maths.h"
#include "base/text.h"
#include "formats/import/polygons.h"
#include "formats/import/readers.h"
#include "formats/lines.h"

enum { COMMENT = 80, HEADER = 84, FACET = 50, CORNERS_AT = 12, COLOUR_AT = 48, COLOUR_FLAG = 0x8000 };

static bool is_named_stl(const sn_source *source) {
    return source->origin.path && sn_ends_with_folded(source->origin.path, ".stl");
}

static size_t facet_count(const sn_source *source) {
    uint32_t count;
    memcpy(&count, source->data + COMMENT, sizeof count);
    bool streamed = count == 0 && is_named_stl(source); /* some writers never go back to fill it in */
    return streamed ? (source->size - HEADER) / FACET : count;
}

/* It has no mark of its own, and its comment often starts like an ASCII one. */
bool sn_is_binary_stl(const sn_source *source, bool exact) {
    if (source->size < HEADER || facet_count(source) == 0)
        return false;
    if (source->size == HEADER + FACET * (uint64_t)facet_count(source))
        return true;
    bool binary = memchr(source->data, 0, sn_min_size(source->size, HEADER + FACET)) != NULL;
    sinew_vec3 normal = {0};
    memcpy(&normal, source->data + HEADER, sn_min_size(source->size - HEADER, sizeof normal));
    return !exact && binary && (is_named_stl(source) || sn_length(normal) == 0 || fabsf(sn_length(normal) - 1) < 0.01f);
}

/* Materialise's colours say so in the comment, and differ from VisCAM's in the flag and in their order. */
static bool facet_colour(uint16_t bits, bool materialise, sinew_vec4 *colour) {
    float low = (float)(bits & 31) / 31, middle = (float)(bits >> 5 & 31) / 31, high = (float)(bits >> 10 & 31) / 31;
    *colour = materialise ? (sinew_vec4){low, middle, high, 1} : (sinew_vec4){high, middle, low, 1};
    return (bits & COLOUR_FLAG) != 0 ? !materialise : materialise;
}

static sinew_status read_colours(sn_arena *scratch, const sn_source *source, sn_polygons *mesh) {
    bool materialise = false, varied = false;
    for (int at = 0; at + 6 <= COMMENT; at++)
        materialise |= memcmp(source->data + at, "COLOR=", 6) == 0;
    const char *first = source->data + HEADER + COLOUR_AT;
    for (size_t i = 1; i < mesh->face_count; i++)
        varied |= memcmp(first, first + i * FACET, 2) != 0;
    if (!varied) /* the same two bytes everywhere are padding */
        return SINEW_OK;
    mesh->colour_count = UINT16_MAX + 1;
    mesh->colours = SN_NEW(scratch, sinew_vec4, mesh->colour_count);
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < mesh->corner_count; i++) {
        uint16_t bits;
        memcpy(&bits, first + i / 3 * FACET, sizeof bits);
        if (facet_colour(bits, materialise, &mesh->colours[bits]))
            mesh->corners[i].colour = bits;
    }
    return SINEW_OK;
}

static sinew_status read_binary(sn_arena *scratch, const sn_source *source, sn_polygons *mesh) {
    size_t count = facet_count(source), held = (source->size - HEADER) / FACET;
    SN_TRY(sn_check_polygon_counts(scratch->context, 0, (double)count));
    if (held < count)
        return sn_fail(scratch->context, SINEW_ERROR_MALFORMED,
                       "the file is cut short: it has %zu of %zu triangles. Get the whole file.", held, count);
    mesh->position_count = 3 * count;
    mesh->positions = SN_NEW_UNCLEARED(scratch, sinew_vec3, 3 * count);
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < count; i++)
        memcpy(mesh->positions + 3 * i, source->data + HEADER + i * FACET + CORNERS_AT, 3 * sizeof(sinew_vec3));
    return SINEW_OK;
}

static sinew_status read_text(sn_arena *scratch, const sn_source *source, sn_polygons *mesh) {
    sn_lines lines = {source->data, source->data + source->size};
    bool ended = false;
    for (char *line; (line = sn_next_line(&lines));) {
        SN_TRY(sn_lines_progress(scratch->context, &lines, source->size));
        for (bool named = false; *line && !named;) {
            const char *word = sn_cut_word(&line);
            named = sn_ends_with_folded(word, "solid"); /* a name follows, which may be any words */
            ended = named ? sn_starts_with_folded(word, "end") : ended;
            float v[3];
            if (!sn_equals_folded(word, "vertex"))
                continue;
            if (sn_take_floats(&line, v, 3) == 3)
                (void)SN_PUSH(scratch, mesh->positions, mesh->position_count, sn_vec3(v[0], v[1], v[2]));
            else if (!lines.unended)
                return sn_fail(scratch->context, SINEW_ERROR_MALFORMED,
                               "line %zu has a position that is not three numbers (NaN, infinite or missing). Mend it, "
                               "or export the model again.",
                               lines.number);
            SN_TRY(sn_arena_status(scratch));
            SN_TRY(sn_check_polygon_counts(scratch->context, 0, (double)mesh->position_count / 3));
        }
    }
    if (!ended || mesh->position_count % 3 != 0)
        return sn_fail(scratch->context, SINEW_ERROR_MALFORMED,
                       "the file is cut short: it lacks its \"endsolid\" or a corner. Get the whole file.");
    return SINEW_OK;
}

/* Turns three positions a facet into distinct ones, in the order in which they first appear. */
static sinew_status join_corners(sn_arena *scratch, sn_polygons *mesh) {
    size_t count = mesh->position_count, slot_count = count + count / 2 + 1;
    uint32_t *slots = SN_NEW(scratch, uint32_t, slot_count); /* a position plus one */
    mesh->corners = SN_NEW_UNCLEARED(scratch, sn_corner, count);
    mesh->faces = SN_NEW(scratch, sn_polygon, count / 3);
    SN_TRY(sn_arena_status(scratch));
    mesh->corner_count = count;
    mesh->face_count = count / 3;
    mesh->position_count = 0;
    for (size_t i = 0; i < count; i++) {
        sinew_vec3 point = sn_add(mesh->positions[i], sn_vec3(0, 0, 0)); /* -0 becomes 0 */
        size_t slot = sn_hash(0, &point, sizeof point) % slot_count;
        while (slots[slot] && memcmp(&mesh->positions[slots[slot] - 1], &point, sizeof point) != 0)
            slot = (slot + 1) % slot_count;
        if (!slots[slot]) {
            mesh->positions[mesh->position_count] = point;
            slots[slot] = (uint32_t)++mesh->position_count;
        }
        mesh->corners[i] = (sn_corner){slots[slot] - 1, SN_NO_INDEX, SN_NO_INDEX, SN_NO_INDEX};
        mesh->faces[i / 3].corner_count = 3;
        if (i % (1 << 18) == 0)
            SN_TRY(sn_progress(scratch->context, (float)i / (float)count));
    }
    sn_arena_release(scratch, slots);
    return SINEW_OK;
}

sinew_status sn_read_stl(sn_arena *scratch, sn_gltf *gltf, const sn_source *source) {
    sn_polygons mesh = {0};
    bool binary = sn_is_binary_stl(source, false);
    SN_TRY(binary ? read_binary(scratch, source, &mesh) : read_text(scratch, source, &mesh));
    SN_TRY(join_corners(scratch, &mesh));
    if (binary)
        SN_TRY(read_colours(scratch, source, &mesh));
    sn_plain_material plain = sn_plain_material_defaults("");
    return sn_add_polygons(scratch, gltf, &mesh, &source->name, 1, &(sn_material_library){&plain, 1}, &source->origin);
}
