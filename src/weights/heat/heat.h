/* One bone-heat job, and its stages in their order. Lengths are in unit space. */
#ifndef SN_WEIGHTS_HEAT_HEAT_H
#define SN_WEIGHTS_HEAT_HEAT_H

#include "geometry/network.h"
#include "sinew/binding.h"
#include "weights/heat/segments.h"
#include "weights/table.h"

/* For each unit of area over depth squared, beside edges that conduct about 1. A blend is half a depth wide. */
#define SN_HEAT 4.0f

typedef struct sn_piece {
    sinew_treatment treatment; /* the caller's, until it is guessed */
    uint32_t first, count;     /* of its vertices, in `members` */
    sinew_vec3 low, high;
    float area;
    float rim;       /* roughly the length of its open edges */
    float enclosure; /* the mean cosine between its normals and the way out from the nearest bone */

    uint32_t wrapped_parts; /* those that lie inside it */
    int wrapped_count;      /* of the bones that lie mostly inside it */
    bool is_skirt;          /* it goes round both thighs at once */

    float arm_contact, other_contact; /* how much of its area lies on arms, and on the rest */
    float body_contact;               /* the part of that rest which has bones inside it */
    bool touches_flesh;               /* a piece with bones inside it that is not held */
    bool touches_head;                /* or anything on it */

    bool is_articulated; /* it is the skin of several bones */
    float warmth;        /* 1 for a piece with bones inside it, and 0 for one that only follows what it touches */
    bool clings;         /* it follows what it touches point by point, and not as a whole */
    uint32_t parts;      /* those that may warm it */
} sn_piece;

/* Where one piece touches another. */
typedef struct sn_contact {
    uint32_t from, to; /* vertices */
    float area;        /* that `from` stands for, less as the gap widens */
} sn_contact;

typedef struct sn_heat {
    sn_arena *scratch;
    const sinew_surface *surface;
    const sinew_skeleton *skeleton;
    sn_segments segments;
    sn_piece *pieces;
    uint32_t *members; /* the vertices, by piece */
    int8_t *signs;     /* for each triangle: see sn_find_outward_signs */
    float *areas;      /* for each vertex */
    float *depths;     /* for each vertex, the distance to the nearest bone */
    uint16_t *owners;  /* for each vertex, the bone that warms it most */
    sn_contact *contacts;
    size_t contact_count;
    bool has_covered_arms; /* it is a person, and each arm lies inside some piece */
    sinew_weights *table;  /* for each welded vertex, its heat, and later its weights */
} sn_heat;

static inline const sn_piece *sn_piece_of_triangle(const sn_heat *heat, uint32_t triangle) {
    return &heat->pieces[heat->surface->piece_of[heat->surface->indices[3 * (size_t)triangle]]];
}

/* The `user` of a search in the BVH that starts from one piece. */
typedef struct sn_seeker {
    const sn_heat *heat;
    const sn_piece *piece;
} sn_seeker;

static inline bool sn_is_own_triangle(void *seeker, uint32_t triangle) {
    const sn_seeker *from = seeker;
    return sn_piece_of_triangle(from->heat, triangle) == from->piece;
}

static inline sn_piece *sn_end_of_pieces(const sn_heat *heat) { return heat->pieces + heat->surface->piece_count; }

static inline bool sn_is_follower(const sn_piece *piece) { return piece->treatment.kind == SINEW_TREAT_FOLLOWER; }

static inline uint32_t sn_part_at(const sn_heat *heat, uint32_t vertex) {
    return sn_part_bit(heat->skeleton->bones[heat->owners[vertex]].part);
}

/* The parts that have a segment, and so can give heat. */
static inline uint32_t sn_present_parts(const sn_heat *heat) {
    uint32_t parts = 0;
    for (size_t i = 0; i < heat->segments.count; i++)
        parts |= heat->segments.items[i].part_bit;
    return parts;
}

/* The parts that give a vertex any heat. */
static inline uint32_t sn_warming_parts(const sn_heat *heat, size_t vertex) {
    uint32_t parts = 0;
    size_t first = vertex * SN_NETWORK_SLOTS;
    for (size_t slot = first; slot < first + SN_NETWORK_SLOTS && heat->table->shares[slot] > 0; slot++)
        parts |= sn_part_bit(heat->skeleton->bones[heat->table->bones[slot]].part);
    return parts;
}

static inline float sn_piece_size(const sn_piece *piece) { return sn_distance(piece->low, piece->high); }

/* A few holes do not open it. */
static inline bool sn_is_closed(const sn_piece *piece) { return piece->rim < 2 * sqrtf(piece->area); }

/* Sets `members`, and each piece's bounds and rim. */
void sn_list_members(sn_heat *heat);

/* Looks outward from the bones, for each segment's girth and for what each piece wraps. */
sinew_status sn_probe_from_bones(sn_heat *heat);

/* Sets `signs`, and each piece's area and enclosure. */
sinew_status sn_turn_outward(sn_heat *heat);

/* Sets the heat, area, depth and owner of the listed vertices; of all if `vertices` is NULL. Only those of
   `parts` that their piece allows warm them. */
sinew_status sn_warm_vertices(sn_heat *heat, const uint32_t *vertices, size_t count, uint32_t parts);

/* Takes the arms' heat off the patches of the body that a hand pokes into. */
sinew_status sn_cool_strays(sn_heat *heat);

/* Lists the contacts, and sums them for each piece. */
sinew_status sn_find_contacts(sn_heat *heat);

/* Finds held props and cloth, and mends every piece's heat to suit what it is. */
sinew_status sn_sort_out_pieces(sn_heat *heat);

/* Edges across the contacts, so that pieces that touch move together, and between the walls of thick cloth. It
   uses the contacts up. */
sinew_status sn_link_pieces(sn_heat *heat, sn_link **links, size_t *count);

/* After the solve: makes rigid pieces so, and completes every treatment. */
sinew_status sn_stiffen_pieces(sn_heat *heat);

/* After the solve: gives the end of each toe wholly to its last bone. */
sinew_status sn_settle_toes(const sn_heat *heat);

/* Warns if the finished weights show that a hand or a forearm is one surface with the body. */
sinew_status sn_warn_of_webs(const sn_heat *heat, const sinew_weights *weights);

#endif
