/* Keeps props, helmets and plates rigid. */
#include <string.h>

#include "weights/heat/heat.h"

typedef struct branching {
    int fork;  /* the nearest deforming bone above that has several children, or -1 */
    int skull; /* for a bone of the face, the head that it is on; else -1 */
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
        bool is_on_head = parent >= 0 && (sn_part_bit(skeleton->bones[parent].part) & SN_HEAD_PARTS);
        bones[bone].skull = !is_on_head || skeleton->bones[bone].part == SINEW_PART_JAW    ? -1
                            : bones[parent].skull >= 0 || !skeleton->bones[parent].deforms ? bones[parent].skull
                                                                                           : parent;
    }
    for (size_t i = 0; i < heat->segments.count; i++) {
        const sn_segment *segment = &heat->segments.items[i];
        sinew_vec3 end = sn_add(segment->start, segment->span);
        for (int bone = segment->bone; bone >= 0; bone = bones[bone].fork)
            bones[bone].reach =
                sn_max(bones[bone].reach, sn_distance(end, sn_to_unit(heat->surface, skeleton->bones[bone].head)));
    }
}

/* A prop that is larger than a hand is held by the hand, not by its fingers, and a hat is not worn on an ear. */
static int holder(const sn_heat *heat, const branching *bones, const sn_piece *piece, int bone) {
    int fork = bones[bone].fork;
    if (bones[bone].skull >= 0 && bones[bone].reach < 0.4f * sn_piece_size(piece))
        return bones[bone].skull;
    if (!(sn_part_bit(heat->skeleton->bones[bone].part) & (SN_PART(FINGER) | SN_PART(TOE) | SN_PART(UNKNOWN))))
        return bone;
    return piece->warmth < 0.5f && fork >= 0 && bones[fork].reach < 0.5f * sn_piece_size(piece) ? fork : bone;
}

static int strongest_bone(const sn_heat *heat, const branching *bones, const sn_piece *piece, float *sums,
                          float *share) {
    memset(sums, 0, (size_t)heat->skeleton->count * sizeof *sums);
    float total = 0;
    for (uint32_t member = piece->first; member < piece->first + piece->count; member++) {
        size_t vertex = heat->members[member], first = vertex * SN_NETWORK_SLOTS;
        for (size_t slot = first; slot < first + SN_NETWORK_SLOTS && heat->table->shares[slot] > 0; slot++)
            sums[holder(heat, bones, piece, heat->table->bones[slot])] +=
                heat->table->shares[slot] * heat->areas[vertex];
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

/* How much of a piece one bone must have for the piece to be rigid. */
static float rigid_share(const sn_heat *heat, const sn_piece *piece, int bone) {
    bool is_on_head = bone >= 0 && (sn_part_bit(heat->skeleton->bones[bone].part) & SN_HEAD_PARTS);
    if (piece->is_articulated)
        return is_on_head && piece->wrapped_count <= 2 ? 0.85f : 0.97f;
    if (is_on_head)
        return 0.6f;
    if (piece->clings)
        return 0.9f;
    if (piece->warmth < 0.5f)
        return sn_is_closed(piece) && sn_piece_size(piece) > 0.18f ? 0 : 0.65f;
    if (sn_is_closed(piece))
        return piece->wrapped_count <= 1 ? 0.6f : 0.7f;
    return piece->wrapped_count <= 1 ? 0.7f : 0.8f;
}

sinew_status sn_stiffen_pieces(sn_heat *heat) {
    branching *bones = SN_NEW(heat->scratch, branching, (size_t)heat->skeleton->count);
    float *sums = SN_NEW(heat->scratch, float, (size_t)heat->skeleton->count);
    SN_TRY(sn_arena_status(heat->scratch));
    find_branchings(heat, bones);
    for (sn_piece *piece = heat->pieces; piece < sn_end_of_pieces(heat); piece++) {
        sinew_treatment *treatment = &piece->treatment;
        float share = 0;
        if (treatment->kind == SINEW_TREAT_GUESS) {
            int bone = heat->surface->piece_count == 1 ? -1 : strongest_bone(heat, bones, piece, sums, &share);
            *treatment =
                (sinew_treatment){share > rigid_share(heat, piece, bone) ? SINEW_TREAT_RIGID : SINEW_TREAT_SKIN, bone};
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
