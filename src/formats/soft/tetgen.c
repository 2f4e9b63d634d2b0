/* TetGen's pair of files. Each has a line of counts, and then a numbered line for each vertex or tetrahedron. */
#include <math.h>

#include "formats/soft/tets.h"

static int64_t optional_integer(sn_tet_reader *reader, int64_t fallback) {
    return sn_tets_line_goes_on(reader) ? sn_tets_integer(reader, 0) : fallback;
}

void sn_read_tetgen_nodes(sn_tet_reader *reader) {
    size_t count = sn_tets_count(reader, 0);
    if (optional_integer(reader, 3) != 3)
        sn_tets_fail(reader, SINEW_ERROR_UNSUITABLE, "the vertices are not in three dimensions. Mesh a volume.");
    for (size_t i = 0; i < count && sn_tets_ok(reader); i++) {
        sn_tets_skip_line(reader);
        int64_t tag = sn_tets_integer(reader, 0);
        sn_tets_add_vertex(reader, tag, sn_tets_point(reader, 0));
    }
}

void sn_read_tetgen_elements(sn_tet_reader *reader) {
    size_t count = sn_tets_count(reader, 0);
    int64_t width = optional_integer(reader, 4), attributes = optional_integer(reader, 0);
    if (width != 4 && width != 10)
        sn_tets_fail(reader, SINEW_ERROR_UNSUITABLE,
                     "its cells have %lld corners, and are not tetrahedra. Mesh a volume.", (long long)width);
    for (size_t i = 0; i < count && sn_tets_ok(reader); i++) {
        int64_t corners[4];
        sn_tets_skip_line(reader);
        sn_tets_integer(reader, 0);
        for (int k = 0; k < 4; k++)
            corners[k] = sn_tets_integer(reader, 0);
        sn_tets_skip_numbers(reader, (size_t)width - 4, 0);
        double label = attributes > 0 && sn_tets_line_goes_on(reader) ? sn_tets_real(reader, 0) : 0;
        sn_tets_add_tet(reader, corners, fabs(label) < 1e15 ? (int64_t)label : 0);
    }
}
