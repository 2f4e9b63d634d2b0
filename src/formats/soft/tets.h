/* What the readers of tetrahedral meshes share. The first fault is kept; after it every getter gives 0 or nothing,
   so a reader need check only in its loops. */
#ifndef SN_FORMATS_SOFT_TETS_H
#define SN_FORMATS_SOFT_TETS_H

#include "base/file.h"
#include "sinew/soft.h"

enum { SN_WORD_SIZE = 64 };

typedef struct sn_tet_reader {
    sn_arena *memory;
    sinew_status status;
    const char *start, *at, *end; /* a zero byte lies at `end` */
    bool binary, big_endian;      /* how numbers are stored, from here on */

    sinew_vec3 *positions;
    int64_t *tags; /* the number by which the file names each vertex */
    size_t vertex_count;
    int64_t *corners, *labels;
    size_t tet_count;
} sn_tet_reader;

/* tet_words.c */

void sn_tets_open(sn_tet_reader *reader, sn_bytes file);
static inline bool sn_tets_ok(const sn_tet_reader *reader) { return reader->status == SINEW_OK; }
/* The text follows the line's number. */
void sn_tets_fail(sn_tet_reader *reader, sinew_status status, const char *format, ...) SN_PRINTF(3, 4);
void sn_tets_refuse_cells(sn_tet_reader *reader);
/* The next word, after blanks and comments. False at the end. */
bool sn_tets_word(sn_tet_reader *reader, char word[SN_WORD_SIZE]);
/* Takes the next word only if it is this one, in either case. */
bool sn_tets_take(sn_tet_reader *reader, const char *word);
bool sn_tets_line_goes_on(const sn_tet_reader *reader);
void sn_tets_skip_line(sn_tet_reader *reader);
/* `bytes` is a binary number's size; 0 reads text even in a binary file. */
int64_t sn_tets_integer(sn_tet_reader *reader, int bytes);
double sn_tets_real(sn_tet_reader *reader, int bytes);
sinew_vec3 sn_tets_point(sn_tet_reader *reader, int bytes);
/* An integer that counts things which the rest of the file has room for. */
size_t sn_tets_count(sn_tet_reader *reader, int bytes);
void sn_tets_skip_numbers(sn_tet_reader *reader, size_t count, int bytes);

/* tets.c */

void sn_tets_add_vertex(sn_tet_reader *reader, int64_t tag, sinew_vec3 position);
void sn_tets_add_tet(sn_tet_reader *reader, const int64_t corners[4], int64_t label);

/* By the ending of `path`. Only TetGen's partner file is read from the disk. */
bool sn_is_tet_file(const char *path);
sinew_status sn_parse_tets(sinew_context *context, const char *path, sn_bytes file, sinew_soft_body **body);

/* One file each. */
void sn_read_tetgen_nodes(sn_tet_reader *reader);
void sn_read_tetgen_elements(sn_tet_reader *reader);
void sn_read_gmsh(sn_tet_reader *reader);
void sn_read_medit(sn_tet_reader *reader);
void sn_read_vtk(sn_tet_reader *reader);

#endif
