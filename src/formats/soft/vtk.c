/* VTK's legacy format up to 5.1, as text or binary. A tetrahedron's label is in the cells' first array of integers. */
#include <string.h>

#include "base/text.h"
#include "formats/soft/tets.h"

enum { TETRA = 10, LAST_LINEAR_SOLID = 16, QUADRATIC_TETRA = 24, LAST_QUADRATIC_SOLID = 27, POLYHEDRON = 42 };

typedef struct numbers {
    int64_t *values;
    size_t count;
} numbers;

typedef struct number_type {
    int bytes; /* 0 if it is not known */
    bool whole;
} number_type;

typedef struct vtk {
    sn_tet_reader *reader;
    numbers cells, offsets, types, labels; /* without offsets, each cell starts with its count */
    size_t rows;                           /* of the arrays that follow */
    bool rows_are_cells;
} vtk;

static const number_type INT = {4, true};

static number_type read_type(sn_tet_reader *reader) {
    static const struct {
        const char *ending;
        number_type type;
    } TYPES[] = {{"float", {4}},       {"double", {8}},       {"char", {1, true}}, {"int8", {1, true}},
                 {"short", {2, true}}, {"int16", {2, true}},  {"int", {4, true}},  {"int32", {4, true}},
                 {"long", {8, true}},  {"idtype", {4, true}}, {"int64", {8, true}}};
    char word[SN_WORD_SIZE];
    sn_tets_word(reader, word);
    for (size_t i = 0; i < SN_COUNT(TYPES); i++)
        if (sn_ends_with_folded(word, TYPES[i].ending))
            return TYPES[i].type;
    return (number_type){0};
}

/* Binary data starts on the line after its heading. */
static void begin_data(sn_tet_reader *reader, number_type type) {
    if (reader->binary && type.bytes == 0)
        sn_tets_fail(reader, SINEW_ERROR_UNSUPPORTED, "an array does not hold numbers. Save the mesh without it.");
    if (reader->binary)
        sn_tets_skip_line(reader);
}

static numbers read_integers(sn_tet_reader *reader, size_t count, number_type type) {
    numbers list = {SN_NEW_UNCLEARED(reader->memory, int64_t, count)};
    if (sn_tets_ok(reader))
        reader->status = sn_arena_status(reader->memory);
    begin_data(reader, type);
    while (list.count < count && sn_tets_ok(reader))
        list.values[list.count++] = sn_tets_integer(reader, type.bytes);
    return list;
}

static void read_points(sn_tet_reader *reader) {
    size_t count = sn_tets_count(reader, 0);
    number_type type = read_type(reader);
    if (reader->binary && type.whole)
        sn_tets_fail(reader, SINEW_ERROR_UNSUPPORTED, "the points are binary integers. Save the mesh as text.");
    begin_data(reader, type);
    for (; count > 0 && sn_tets_ok(reader); count--)
        sn_tets_add_vertex(reader, (int64_t)reader->vertex_count, sn_tets_point(reader, type.bytes));
}

static void read_cells(vtk *file) {
    sn_tet_reader *reader = file->reader;
    size_t count = sn_tets_count(reader, 0), total = sn_tets_count(reader, 0);
    number_type type = INT;
    if (sn_tets_take(reader, "OFFSETS")) {
        file->offsets = read_integers(reader, count, read_type(reader));
        if (!sn_tets_take(reader, "CONNECTIVITY"))
            sn_tets_fail(reader, SINEW_ERROR_MALFORMED, "CONNECTIVITY is missing. Export the mesh again.");
        type = read_type(reader);
    }
    file->cells = read_integers(reader, total, type);
}

static void read_array(vtk *file, size_t width, size_t rows, number_type type) {
    if (file->rows_are_cells && width == 1 && type.whole && !file->labels.values) {
        file->labels = read_integers(file->reader, rows, type);
        return;
    }
    begin_data(file->reader, type);
    sn_tets_skip_numbers(file->reader, width * rows, type.bytes);
}

/* It ends at an empty line. */
static void skip_metadata(sn_tet_reader *reader) {
    if (!sn_tets_take(reader, "METADATA"))
        return;
    do
        sn_tets_skip_line(reader);
    while (sn_tets_line_goes_on(reader));
}

static void read_field(vtk *file) {
    sn_tet_reader *reader = file->reader;
    char name[SN_WORD_SIZE];
    sn_tets_word(reader, name);
    for (size_t arrays = sn_tets_count(reader, 0); arrays > 0 && sn_tets_word(reader, name); arrays--) {
        size_t width = sn_tets_count(reader, 0), rows = sn_tets_count(reader, 0);
        read_array(file, width, rows, read_type(reader));
        skip_metadata(reader);
    }
}

static void read_attribute(vtk *file, size_t width) {
    sn_tet_reader *reader = file->reader;
    char name[SN_WORD_SIZE];
    sn_tets_word(reader, name);
    number_type type = read_type(reader);
    if (sn_tets_line_goes_on(reader))
        width = sn_tets_count(reader, 0);
    if (sn_tets_take(reader, "LOOKUP_TABLE"))
        sn_tets_word(reader, name);
    read_array(file, width, file->rows, type);
}

/* False at a section that it does not know. Those come after the cells, and are not needed. */
static bool read_section(vtk *file, const char *name) {
    sn_tet_reader *reader = file->reader;
    if (sn_equals_folded(name, "POINTS")) {
        read_points(reader);
    } else if (sn_equals_folded(name, "CELLS")) {
        read_cells(file);
    } else if (sn_equals_folded(name, "CELL_TYPES")) {
        file->types = read_integers(reader, sn_tets_count(reader, 0), INT);
    } else if (sn_equals_folded(name, "CELL_DATA") || sn_equals_folded(name, "POINT_DATA")) {
        file->rows_are_cells = sn_equals_folded(name, "CELL_DATA");
        file->rows = sn_tets_count(reader, 0);
    } else if (sn_equals_folded(name, "FIELD")) {
        read_field(file);
    } else if (sn_equals_folded(name, "SCALARS")) {
        read_attribute(file, 1);
    } else if (sn_equals_folded(name, "VECTORS") || sn_equals_folded(name, "NORMALS")) {
        read_attribute(file, 3);
    } else {
        return false;
    }
    skip_metadata(reader);
    return true;
}

static void add_cells(const vtk *file) {
    sn_tet_reader *reader = file->reader;
    size_t at = 0;
    if (file->cells.count > 0 && file->types.count == 0)
        sn_tets_fail(reader, SINEW_ERROR_MALFORMED, "CELL_TYPES is missing. Export the mesh again.");
    for (size_t i = 0; i < file->types.count && sn_tets_ok(reader); i++) {
        uint64_t width = UINT64_MAX;
        if (i + 1 < file->offsets.count)
            width = (uint64_t)file->offsets.values[i + 1] - at;
        else if (!file->offsets.values && at < file->cells.count)
            width = (uint64_t)file->cells.values[at++];
        int64_t type = file->types.values[i];
        bool tet = type == TETRA || type == QUADRATIC_TETRA;
        if (width > file->cells.count - at || (tet && width < 4))
            sn_tets_fail(reader, SINEW_ERROR_MALFORMED, "cell %zu lacks some of its corners. Export the mesh again.",
                         i);
        else if (tet)
            sn_tets_add_tet(reader, &file->cells.values[at], i < file->labels.count ? file->labels.values[i] : 0);
        else if ((type > TETRA && type <= LAST_LINEAR_SOLID) || type == POLYHEDRON ||
                 (type > QUADRATIC_TETRA && type <= LAST_QUADRATIC_SOLID))
            sn_tets_refuse_cells(reader);
        at += (size_t)width;
    }
}

void sn_read_vtk(sn_tet_reader *reader) {
    vtk file = {reader};
    reader->at += strspn(reader->at, " \t\r\n");
    if (!sn_starts_with_folded(reader->at, "# vtk"))
        sn_tets_fail(reader, SINEW_ERROR_MALFORMED, "it does not start with \"# vtk\". Save it as a legacy VTK file.");
    sn_tets_skip_line(reader);
    sn_tets_skip_line(reader);
    bool binary = !sn_tets_take(reader, "ASCII") && sn_tets_take(reader, "BINARY");
    if (!sn_tets_take(reader, "DATASET") || !sn_tets_take(reader, "UNSTRUCTURED_GRID"))
        sn_tets_fail(reader, SINEW_ERROR_UNSUITABLE,
                     "it is not an UNSTRUCTURED_GRID, so it has no tetrahedra. Mesh the volume.");
    reader->binary = reader->big_endian = binary;
    char name[SN_WORD_SIZE];
    while (sn_tets_word(reader, name) && read_section(&file, name))
        continue;
    add_cells(&file);
}
