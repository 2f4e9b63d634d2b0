/* Medit's text format: keywords, each followed by a count and that many rows. */
#include "base/text.h"
#include "formats/soft/tets.h"

static void read_vertices(sn_tet_reader *reader) {
    for (size_t count = sn_tets_count(reader, 0); count > 0 && sn_tets_ok(reader); count--) {
        sn_tets_add_vertex(reader, (int64_t)reader->vertex_count + 1, sn_tets_point(reader, 0));
        sn_tets_real(reader, 0);
    }
}

static void read_tets(sn_tet_reader *reader, size_t mid_edge_nodes) {
    for (size_t count = sn_tets_count(reader, 0); count > 0 && sn_tets_ok(reader); count--) {
        int64_t corners[4];
        for (int k = 0; k < 4; k++)
            corners[k] = sn_tets_integer(reader, 0);
        sn_tets_skip_numbers(reader, mid_edge_nodes, 0);
        sn_tets_add_tet(reader, corners, sn_tets_integer(reader, 0));
    }
}

void sn_read_medit(sn_tet_reader *reader) {
    if (!sn_tets_take(reader, "MeshVersionFormatted"))
        sn_tets_fail(reader, SINEW_ERROR_MALFORMED,
                     "it does not start with MeshVersionFormatted, so it is no Medit mesh. Export it as text.");
    for (char word[SN_WORD_SIZE]; sn_tets_word(reader, word) && !sn_equals_folded(word, "End");) {
        bool other_solid = sn_starts_with_folded(word, "Hexahedra") || sn_starts_with_folded(word, "Prisms") ||
                           sn_starts_with_folded(word, "Pyramids");
        if (sn_equals_folded(word, "Dimension") && sn_tets_integer(reader, 0) != 3)
            sn_tets_fail(reader, SINEW_ERROR_UNSUITABLE, "the mesh is not in three dimensions. Mesh a volume.");
        else if (sn_equals_folded(word, "Vertices"))
            read_vertices(reader);
        else if (sn_equals_folded(word, "Tetrahedra"))
            read_tets(reader, 0);
        else if (sn_equals_folded(word, "TetrahedraP2"))
            read_tets(reader, 6);
        else if (other_solid && sn_tets_count(reader, 0) > 0)
            sn_tets_refuse_cells(reader);
    }
}
