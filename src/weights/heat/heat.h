/* One bone-heat job, and its stages in their order. Lengths are in unit space. */
#ifndef SN_WEIGHTS_HEAT_HEAT_H
#define SN_WEIGHTS_HEAT_HEAT_H

#include "geometry/network.h"
#include "sinew/binding.h"
#include "weights/heat/segments.h"
#include "weights/table.h"

#define SN_ALL_PARTS UINT32_MAX

typedef struct sn_piece {
    sinew_treatment treatment; /* the caller's, until it is guessed */
    uint32_t first, count;     /* of its vertices, in `members` */
    sinew_vec3 low, high;
    float area;
    float enclosure;     /* the mean cosine between its normals and the way out from the nearest bone */
    float warmth;        /* 1 for a piece with bones inside it, and 0 for one that only follows what it touches */
    bool is_articulated; /* it takes most of the heat of two bones or more */
    uint32_t parts;      /* a bit for each part that may warm it */
} sn_piece;

typedef struct sn_heat {
    sn_arena *scratch;
    const sinew_surface *surface;
    const sinew_skeleton *skeleton;
    sn_segments segments;
    sn_piece *pieces;
    uint32_t *members;    /* the vertices, by piece */
    int8_t *signs;        /* for each triangle: see sn_find_outward_signs */
    float *areas;         /* for each vertex */
    float *depths;        /* for each vertex, the distance to the nearest bone */
    sinew_weights *table; /* for each welded vertex, its heat, and later its weights */
} sn_heat;

static inline const sn_piece *sn_piece_of_triangle(const sn_heat *heat, uint32_t triangle) {
    return &heat->pieces[heat->surface->piece_of[heat->surface->indices[3 * (size_t)triangle]]];
}

static inline bool sn_is_follower(const sn_piece *piece) { return piece->treatment.kind == SINEW_TREAT_FOLLOWER; }

/* Sets `signs`, `members` and the pieces' measurements. */
sinew_status sn_measure_pieces(sn_heat *heat);

/* Sets the heat, area and depth of the listed vertices; of all if `vertices` is NULL. */
sinew_status sn_warm_vertices(sn_heat *heat, const uint32_t *vertices, size_t count);

/* Decides each piece's warmth, and scales its heat by it. */
sinew_status sn_sort_out_pieces(sn_heat *heat);

/* Weak edges between pieces that touch, so that they move together. */
sinew_status sn_link_pieces(const sn_heat *heat, sn_link **links, size_t *count);

/* After the solve: makes rigid pieces so, and completes every treatment. */
sinew_status sn_stiffen_pieces(sn_heat *heat);

#endif
