/* Tells the pieces that have bones inside them from those that only ride along. */
#include <string.h>

#include "weights/heat/heat.h"

#define LEAST_WARMTH 3e-6f

static void add_heat(const sn_heat *heat, const sn_piece *piece, float *sums) {
    for (uint32_t member = piece->first; member < piece->first + piece->count; member++) {
        size_t first = (size_t)heat->members[member] * SN_NETWORK_SLOTS;
        for (size_t slot = first; slot < first + SN_NETWORK_SLOTS && heat->table->shares[slot] > 0; slot++)
            sums[heat->table->bones[slot]] += heat->table->shares[slot];
    }
}

static void scale_heat(const sn_heat *heat, const sn_piece *piece, float factor) {
    for (uint32_t member = piece->first; member < piece->first + piece->count; member++)
        for (size_t slot = 0; slot < SN_NETWORK_SLOTS; slot++)
            heat->table->shares[(size_t)heat->members[member] * SN_NETWORK_SLOTS + slot] *= factor;
}

sinew_status sn_sort_out_pieces(sn_heat *heat) {
    size_t bones = (size_t)heat->skeleton->count, count = heat->surface->piece_count;
    float *totals = SN_NEW(heat->scratch, float, bones), *sums = SN_NEW(heat->scratch, float, bones);
    SN_TRY(sn_arena_status(heat->scratch));
    sn_piece *body = NULL;
    for (sn_piece *piece = heat->pieces; piece < heat->pieces + count; piece++) {
        if (sn_is_follower(piece))
            continue;
        add_heat(heat, piece, totals);
        body = !body || piece->area * piece->enclosure > body->area * body->enclosure ? piece : body;
    }
    for (sn_piece *piece = heat->pieces; piece < heat->pieces + count; piece++) {
        memset(sums, 0, bones * sizeof *sums);
        add_heat(heat, piece, sums);
        int owned = 0;
        for (size_t bone = 0; bone < bones; bone++)
            owned += sums[bone] > 0.75f * totals[bone];
        piece->is_articulated = owned >= 2 || piece == body;
        piece->warmth = piece->is_articulated ? 1 : sn_square(sn_clamp((piece->enclosure - 0.1f) / 0.15f, 0, 1));
        if (piece->warmth < 1)
            scale_heat(heat, piece, piece->warmth + LEAST_WARMTH);
    }
    return SINEW_OK;
}
