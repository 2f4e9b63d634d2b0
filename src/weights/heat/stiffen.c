/* Keeps props, helmets and plates rigid. */
#include <string.h>

#include "weights/heat/heat.h"

typedef struct branching {
    int fork; /* the nearest deforming bone above that has several children, or -1 */
    int children;
    float reach; /* from its head to the farthest end below it */
} branching;

static void find_branchings(const sn_heat *heat, branching *bones) {
    const sinew_skeleton *skeleton = heat->skeleton;
    for (int bone = 0; bone < skeleton->count; bone++)
        if (skeleton->bones[bone].parent >= 0)
            bones[skeleton->bones[bone].parent].children++;
    for (int bone = 0; bone < skeleton->count; bone++) {
        int parent = skeleton->bones[bone].parent;
        bones[bone].fork =
            parent < 0 || (bones[parent].children > 1 && skeleton->bones[parent].deforms) ? parent : bones[parent].fork;
    }
    for (size_t i = 0; i < heat->segments.count; i++) {
        const sn_segment *segment = &heat->segments.items[i];
        sinew_vec3 end = sn_add(segment->start, segment->span);
        for (int bone = segment->bone; bone >= 0; bone = bones[bone].fork)
            bones[bone].reach =
                sn_max(bones[bone].reach, sn_distance(end, sn_to_unit(heat->surface, skeleton->bones[bone].head)));
    }
}

/* A prop that is larger than a hand is held by the hand, not by its fingers. */
static int holder(const branching *bones, const sn_piece *piece, int bone) {
    int fork = bones[bone].fork;
    return piece->warmth < 0.5f && fork >= 0 && bones[fork].reach < 0.5f * sn_distance(piece->low, piece->high) ? fork
                                                                                                                : bone;
}

static int strongest_bone(const sn_heat *heat, const branching *bones, const sn_piece *piece, float *sums,
                          float *share) {
    memset(sums, 0, (size_t)heat->skeleton->count * sizeof *sums);
    float total = 0;
    for (uint32_t member = piece->first; member < piece->first + piece->count; member++) {
        size_t vertex = heat->members[member], first = vertex * SN_NETWORK_SLOTS;
        for (size_t slot = first; slot < first + SN_NETWORK_SLOTS && heat->table->shares[slot] > 0; slot++)
            sums[holder(bones, piece, heat->table->bones[slot])] += heat->table->shares[slot] * heat->areas[vertex];
        total += heat->areas[vertex];
    }
    int best = heat->segments.items[0].bone;
    for (int bone = 0; bone < heat->skeleton->count; bone++)
        best = sums[bone] > sums[best] ? bone : best;
    *share = sums[best] / total;
    return best;
}

static void make_rigid(const sn_heat *heat, const sn_piece *piece) {
    for (uint32_t member = piece->first; member < piece->first + piece->count; member++) {
        sn_row row;
        row.count = 0;
        sn_row_add(&row, piece->treatment.bone, 1);
        sn_row_store(&row, heat->table, heat->members[member]);
    }
}

sinew_status sn_stiffen_pieces(sn_heat *heat) {
    branching *bones = SN_NEW(heat->scratch, branching, (size_t)heat->skeleton->count);
    float *sums = SN_NEW(heat->scratch, float, (size_t)heat->skeleton->count);
    SN_TRY(sn_arena_status(heat->scratch));
    find_branchings(heat, bones);
    for (sn_piece *piece = heat->pieces; piece < heat->pieces + heat->surface->piece_count; piece++) {
        sinew_treatment *treatment = &piece->treatment;
        float share = 0;
        if (treatment->kind == SINEW_TREAT_GUESS) {
            int bone = piece->is_articulated ? -1 : strongest_bone(heat, bones, piece, sums, &share);
            *treatment = (sinew_treatment){share > 0.7f ? SINEW_TREAT_RIGID : SINEW_TREAT_SKIN, bone};
        }
        if (treatment->kind == SINEW_TREAT_RIGID && treatment->bone < 0)
            treatment->bone = strongest_bone(heat, bones, piece, sums, &share);
        if (treatment->kind == SINEW_TREAT_RIGID)
            make_rigid(heat, piece);
        else
            treatment->bone = -1;
    }
    return SINEW_OK;
}
