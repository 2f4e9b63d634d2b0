/* Gmsh's formats 2.2 and 4.1, as text or binary. A tetrahedron's label is its physical group, or else its entity. */
#include <stdio.h>
#include <string.h>

#include "formats/soft/tets.h"

enum { INT = 4, REAL = 8, MOST_VOLUMES = 4096 };

typedef struct gmsh {
    sn_tet_reader *reader;
    bool blocks;    /* version 4 */
    int count_size; /* of its binary counts and tags */
    struct {
        int64_t entity, group;
    } * volumes;
    size_t volume_count;
} gmsh;

/* Element types from 1 on: their nodes, and whether they are tetrahedra, other solids, or less than solid. */
static const uint8_t NODES[] = {2,  3,  4,  4, 8,  6,  5,  3,  6,  9, 10, 27, 18, 14, 1, 8,
                                20, 15, 13, 9, 10, 12, 15, 15, 21, 4, 5,  6,  20, 35, 56};
static const char KINDS[] = "---tsss---tsss--sss---------ttt";

static void read_format(gmsh *file) {
    sn_tet_reader *reader = file->reader;
    double version = sn_tets_real(reader, 0);
    bool binary = sn_tets_integer(reader, 0) != 0;
    file->count_size = sn_tets_integer(reader, 0) == 4 ? 4 : 8;
    file->blocks = version > 4.05 && version < 5;
    if (!file->blocks && !(version >= 2 && version < 3))
        sn_tets_fail(reader, SINEW_ERROR_UNSUPPORTED, "this is Gmsh's format %g. Save it as 2.2 or 4.1.", version);
    if (binary) {
        sn_tets_skip_line(reader);
        reader->binary = true;
        reader->big_endian = *reader->at == 0;
    }
}

static void read_entities(gmsh *file) {
    sn_tet_reader *reader = file->reader;
    size_t counts[4];
    for (int dimension = 0; dimension < 4; dimension++)
        counts[dimension] = sn_tets_count(reader, file->count_size);
    for (int dimension = 0; dimension < 4; dimension++) {
        for (size_t i = 0; i < counts[dimension] && sn_tets_ok(reader); i++) {
            int64_t entity = sn_tets_integer(reader, INT);
            sn_tets_skip_numbers(reader, dimension ? 6 : 3, REAL);
            size_t groups = sn_tets_count(reader, file->count_size);
            int64_t group = groups ? sn_tets_integer(reader, INT) : entity;
            sn_tets_skip_numbers(reader, groups ? groups - 1 : 0, INT);
            sn_tets_skip_numbers(reader, dimension ? sn_tets_count(reader, file->count_size) : 0, INT);
            if (dimension == 3 && file->volume_count < MOST_VOLUMES) {
                file->volumes[file->volume_count].entity = entity;
                file->volumes[file->volume_count++].group = group;
            }
        }
    }
}

static void read_element(sn_tet_reader *reader, int64_t type, int tag_size, int64_t label) {
    int64_t corners[4];
    if (type < 1 || type > (int64_t)SN_COUNT(NODES) || KINDS[type - 1] == 's') {
        sn_tets_refuse_cells(reader);
        return;
    }
    bool tet = KINDS[type - 1] == 't';
    for (int k = 0; k < 4 && tet; k++)
        corners[k] = sn_tets_integer(reader, tag_size);
    sn_tets_skip_numbers(reader, NODES[type - 1] - (tet ? 4u : 0u), tag_size);
    if (tet)
        sn_tets_add_tet(reader, corners, label);
}

static size_t read_line_count(sn_tet_reader *reader) {
    size_t count = sn_tets_count(reader, 0);
    sn_tets_skip_line(reader);
    return count;
}

static void read_listed_nodes(sn_tet_reader *reader) {
    for (size_t count = read_line_count(reader); count > 0 && sn_tets_ok(reader); count--) {
        int64_t tag = sn_tets_integer(reader, INT);
        sn_tets_add_vertex(reader, tag, sn_tets_point(reader, REAL));
    }
}

/* Text gives each element's type and its number of tags. Binary gives them once, before a run of elements. */
static void read_listed_elements(sn_tet_reader *reader) {
    int64_t type = 0;
    size_t run = 0, tags = 0;
    for (size_t count = read_line_count(reader); count > 0 && sn_tets_ok(reader); count--, run--) {
        while (reader->binary && run == 0 && sn_tets_ok(reader)) {
            type = sn_tets_integer(reader, INT);
            run = sn_tets_count(reader, INT);
            tags = sn_tets_count(reader, INT);
        }
        sn_tets_integer(reader, INT);
        if (!reader->binary) {
            type = sn_tets_integer(reader, 0);
            tags = sn_tets_count(reader, 0);
        }
        int64_t label = 0;
        for (size_t k = 0; k < tags && sn_tets_ok(reader); k++) {
            int64_t tag = sn_tets_integer(reader, INT);
            label = label == 0 && k < 2 ? tag : label;
        }
        read_element(reader, type, INT, label);
    }
}

static void read_node_block(const gmsh *file, int64_t dimension, bool parametric, size_t count) {
    sn_tet_reader *reader = file->reader;
    size_t first = reader->vertex_count;
    for (size_t i = 0; i < count && sn_tets_ok(reader); i++)
        sn_tets_add_vertex(reader, sn_tets_integer(reader, file->count_size), (sinew_vec3){0});
    for (size_t i = 0; i < count && sn_tets_ok(reader); i++) {
        reader->positions[first + i] = sn_tets_point(reader, REAL);
        sn_tets_skip_numbers(reader, parametric ? (size_t)dimension : 0, REAL);
    }
}

static void read_blocks(const gmsh *file, bool nodes) {
    sn_tet_reader *reader = file->reader;
    size_t blocks = sn_tets_count(reader, file->count_size);
    sn_tets_skip_numbers(reader, 3, file->count_size);
    for (; blocks > 0 && sn_tets_ok(reader); blocks--) {
        int64_t dimension = sn_tets_integer(reader, INT);
        int64_t entity = sn_tets_integer(reader, INT), label = entity;
        int64_t type = sn_tets_integer(reader, INT);
        size_t count = sn_tets_count(reader, file->count_size);
        if (nodes)
            read_node_block(file, dimension, type != 0, count);
        for (size_t i = 0; !nodes && i < file->volume_count; i++)
            label = file->volumes[i].entity == entity ? file->volumes[i].group : label;
        for (; !nodes && count > 0 && sn_tets_ok(reader); count--) {
            sn_tets_integer(reader, file->count_size);
            read_element(reader, type, file->count_size, label);
        }
    }
}

static void skip_to_end_of(sn_tet_reader *reader, const char *section) {
    char closing[SN_WORD_SIZE + 4];
    size_t length = (size_t)snprintf(closing, sizeof closing, "$End%s", section + 1);
    while (reader->at < reader->end && strncmp(reader->at, closing, length) != 0)
        reader->at++;
    sn_tets_skip_line(reader);
}

void sn_read_gmsh(sn_tet_reader *reader) {
    gmsh file = {reader};
    if (!SN_RESERVE(reader->memory, file.volumes, MOST_VOLUMES))
        reader->status = sn_arena_status(reader->memory);
    for (char section[SN_WORD_SIZE]; sn_tets_word(reader, section); skip_to_end_of(reader, section)) {
        bool nodes = strcmp(section, "$Nodes") == 0, elements = strcmp(section, "$Elements") == 0;
        if (section[0] != '$' || ((nodes || elements) && !file.count_size)) {
            sn_tets_fail(reader, SINEW_ERROR_MALFORMED, "this is no Gmsh mesh of format 2.2 or 4.1. Export it again.");
            return;
        }
        sn_tets_skip_line(reader);
        if (strcmp(section, "$MeshFormat") == 0)
            read_format(&file);
        else if (file.blocks && strcmp(section, "$Entities") == 0)
            read_entities(&file);
        else if (file.blocks && (nodes || elements))
            read_blocks(&file, nodes);
        else if (nodes)
            read_listed_nodes(reader);
        else if (elements)
            read_listed_elements(reader);
    }
}
