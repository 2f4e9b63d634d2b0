/* What the figure knows of its pieces that helps the weights. */
#include "rig/guess/figure.h"
#include "skeleton/skeleton.h"

/* A hand holds what comes within this many of its own lengths of its palm. */
static const float GRIP_REACH = 1.2f;

typedef struct piece_filter {
    const sinew_surface *surface;
    uint32_t piece;
} piece_filter;

static bool is_in_piece(void *user, uint32_t triangle) {
    const piece_filter *filter = user;
    return filter->surface->piece_of[filter->surface->indices[3 * (size_t)triangle]] == filter->piece;
}

static int holding_hand(const sinew_surface *surface, const sinew_skeleton *skeleton, uint32_t piece) {
    piece_filter filter = {surface, piece};
    float least = INFINITY;
    int holder = -1;
    for (int i = 0; i < skeleton->count; i++) {
        const sinew_bone *hand = &skeleton->bones[i];
        if (hand->part != SINEW_PART_HAND || !hand->deforms)
            continue;
        float reach = sn_min(GRIP_REACH * 2 * sn_distance(hand->head, hand->tail) / surface->size, least);
        sn_bvh_hit hit;
        if (sn_bvh_nearest(surface->bvh, sn_to_unit(surface, hand->tail), reach, is_in_piece, &filter, &hit)) {
            least = hit.distance;
            holder = i;
        }
    }
    return holder;
}

void sn_guess_treatments(const sn_figure *figure, const sinew_skeleton *skeleton, sinew_treatment *treatments) {
    for (uint32_t p = 0; p < figure->surface->piece_count; p++) {
        if (treatments[p].kind != SINEW_TREAT_GUESS || figure->pieces[p].role != SN_PIECE_PROP)
            continue;
        int hand = holding_hand(figure->surface, skeleton, p);
        if (hand >= 0)
            treatments[p] = (sinew_treatment){SINEW_TREAT_RIGID, hand};
    }
}
