/* Picks a tetrahedral mesh's reader, and makes a body of what it finds. */
#include "formats/soft/tets.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "formats/model_limits.h"

static const struct {
    const char *ending;
    void (*read)(sn_tet_reader *reader);
    const char *partner;
} FORMATS[] = {
    {".node", sn_read_tetgen_nodes, ".ele"},
    {".ele", sn_read_tetgen_elements, ".node"},
    {".msh", sn_read_gmsh},
    {".mesh", sn_read_medit},
    {".vtk", sn_read_vtk},
};

static size_t format_of(const char *path) {
    size_t format = 0;
    while (format < SN_COUNT(FORMATS) && !sn_ends_with_folded(path, FORMATS[format].ending))
        format++;
    return format;
}

bool sn_is_tet_file(const char *path) { return format_of(path) < SN_COUNT(FORMATS); }

static bool has_room(sn_tet_reader *reader, size_t count, size_t most) {
    if (count >= most)
        sn_tets_fail(reader, SINEW_ERROR_LIMIT, "a soft body holds at most %d tetrahedra. Use a coarser mesh.",
                     SINEW_SOFT_MAX_TETS);
    if (sn_tets_ok(reader))
        reader->status = sn_arena_status(reader->memory);
    return sn_tets_ok(reader);
}

void sn_tets_add_vertex(sn_tet_reader *reader, int64_t tag, sinew_vec3 position) {
    SN_RESERVE(reader->memory, reader->positions, reader->vertex_count + 1);
    SN_RESERVE(reader->memory, reader->tags, reader->vertex_count + 1);
    if (!has_room(reader, reader->vertex_count, 4 * (size_t)SINEW_SOFT_MAX_TETS))
        return;
    reader->tags[reader->vertex_count] = tag;
    reader->positions[reader->vertex_count++] = position;
}

void sn_tets_add_tet(sn_tet_reader *reader, const int64_t corners[4], int64_t label) {
    SN_RESERVE(reader->memory, reader->corners, 4 * (reader->tet_count + 1));
    SN_RESERVE(reader->memory, reader->labels, reader->tet_count + 1);
    if (!has_room(reader, reader->tet_count, SINEW_SOFT_MAX_TETS))
        return;
    memcpy(&reader->corners[4 * reader->tet_count], corners, 4 * sizeof *corners);
    reader->labels[reader->tet_count++] = label;
}

typedef struct tagged {
    int64_t tag;
    uint32_t index;
} tagged;

static int compare_tags(const void *a, const void *b) {
    return (((const tagged *)a)->tag > ((const tagged *)b)->tag) -
           (((const tagged *)a)->tag < ((const tagged *)b)->tag);
}

static tagged *sort_tags(sn_arena *memory, const int64_t *tags, size_t count) {
    tagged *sorted = SN_NEW_UNCLEARED(memory, tagged, count);
    for (uint32_t i = 0; sorted && i < count; i++)
        sorted[i] = (tagged){tags[i], i};
    if (sorted)
        qsort(sorted, count, sizeof *sorted, compare_tags);
    return sorted;
}

/* Writers disagree on whether to count from 0 or 1. Corners are off by one if they span just the vertices' numbers,
   shifted. */
static int base_shift(const sn_tet_reader *reader, const tagged *sorted) {
    int64_t low = INT64_MAX, high = INT64_MIN;
    for (size_t i = 0; i < 4 * reader->tet_count; i++) {
        low = reader->corners[i] < low ? reader->corners[i] : low;
        high = reader->corners[i] > high ? reader->corners[i] : high;
    }
    int64_t count = (int64_t)reader->vertex_count;
    if (count == 0 || low < 0 || low > 1 || high != low + count - 1 || sorted[0].tag != 1 - low)
        return 0;
    return low == 0 ? 1 : -1;
}

static sinew_status find_corners(const sn_tet_reader *reader, uint32_t *corners) {
    sinew_context *context = reader->memory->context;
    tagged *sorted = sort_tags(reader->memory, reader->tags, reader->vertex_count);
    SN_TRY(sn_arena_status(reader->memory));
    for (size_t i = 1; i < reader->vertex_count; i++)
        if (sorted[i].tag == sorted[i - 1].tag)
            return sn_fail(context, SINEW_ERROR_MALFORMED, "two vertices have the number %lld. Export the mesh again.",
                           (long long)sorted[i].tag);
    int shift = base_shift(reader, sorted);
    for (size_t i = 0; i < 4 * reader->tet_count; i++) {
        tagged wanted = {reader->corners[i] + shift};
        const tagged *found = bsearch(&wanted, sorted, reader->vertex_count, sizeof *sorted, compare_tags);
        if (!found)
            return sn_fail(context, SINEW_ERROR_MALFORMED,
                           "tetrahedron %zu (counting from 0) has a bad index: none of the %zu vertices has the "
                           "number %lld. Export the mesh again.",
                           i / 4, reader->vertex_count, (long long)reader->corners[i]);
        corners[i] = found->index;
    }
    return SINEW_OK;
}

/* Labels that fit are the regions. Otherwise their ranks are. */
static sinew_status find_regions(const sn_tet_reader *reader, uint8_t *regions) {
    size_t count = reader->tet_count, rank = 0;
    tagged *sorted = sort_tags(reader->memory, reader->labels, count);
    SN_TRY(sn_arena_status(reader->memory));
    bool fit = count == 0 || (sorted[0].tag >= 0 && sorted[count - 1].tag < SINEW_SOFT_MAX_REGIONS);
    for (size_t i = 0; i < count; i++) {
        rank += i > 0 && sorted[i].tag != sorted[i - 1].tag;
        regions[sorted[i].index] = (uint8_t)(fit ? (size_t)sorted[i].tag : rank);
    }
    if (rank >= SINEW_SOFT_MAX_REGIONS) {
        memset(regions, 0, count);
        sn_warn(reader->memory->context, "too-many-regions",
                "The tetrahedra have more than %d different labels, so all are in region 0.", SINEW_SOFT_MAX_REGIONS);
    }
    return SINEW_OK;
}

static sinew_status read_partner(sn_tet_reader *reader, const char *path, const char *ending) {
    sinew_context *context = reader->memory->context;
    int stem = (int)(strrchr(path, '.') - path);
    char *partner = sn_arena_format(reader->memory, "%.*s%s", stem, path, ending);
    SN_TRY(sn_arena_status(reader->memory));
    for (char *at = partner + stem; *at && sn_is_upper(path[stem + 1]); at++)
        *at = sn_to_upper(*at);
    if (!sn_file_exists(partner))
        return sn_fail(context, SINEW_ERROR_READ,
                       "TetGen's mesh is two files, and %s is missing. Put it beside this one.", sn_path_name(partner));
    sn_bytes file;
    SN_TRY(sn_read_file(reader->memory, partner, SN_MAX_FILE_BYTES, &file));
    sn_tets_open(reader, file);
    FORMATS[format_of(partner)].read(reader);
    return sn_blame(context, reader->status, sn_path_name(partner));
}

static sinew_status parse(sn_arena *scratch, const char *path, sn_bytes file, sinew_soft_body **body) {
    size_t format = format_of(path);
    sn_tet_reader reader = {scratch};
    SN_TRY(sn_begin_stage(scratch->context, "Reading"));
    sn_tets_open(&reader, file);
    FORMATS[format].read(&reader);
    SN_TRY(reader.status);
    if (FORMATS[format].partner)
        SN_TRY(read_partner(&reader, path, FORMATS[format].partner));
    uint32_t *corners = SN_NEW_UNCLEARED(scratch, uint32_t, 4 * reader.tet_count);
    uint8_t *regions = SN_NEW_UNCLEARED(scratch, uint8_t, reader.tet_count);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(find_corners(&reader, corners));
    SN_TRY(find_regions(&reader, regions));
    sinew_tet_mesh mesh = {reader.positions, reader.vertex_count, corners, reader.tet_count, regions};
    return sinew_soft_body_create(scratch->context, &mesh, body);
}

sinew_status sn_parse_tets(sinew_context *context, const char *path, sn_bytes file, sinew_soft_body **body) {
    assert(sn_is_tet_file(path));
    *body = NULL;
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = parse(&scratch, path, file, body);
    sn_arena_free(&scratch);
    return status;
}
