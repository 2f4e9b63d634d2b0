/* Gives each piece the heat that suits it: skin keeps its own, a rigid piece takes one bone's, cloth none from the
   arms, and what only rides along has next to none. */
#include <string.h>

#include "weights/heat/person.h"

enum { MANY_BONES = 5 };

#define LEAST_WARMTH 3e-6f
#define LARGE_PIECE 0.2f
#define CLINGING_CONTACT 0.4f /* of its area */

/* Of a hanging piece's height, and of the heat that it would have below that. */
#define FASTENED_SHARE 0.3f
#define HANGING_WARMTH 0.03f

#define WAIST_HEIGHT 0.1f

/* Adds how much of each bone's view the piece fills. */
static void add_views(const sn_heat *heat, const sn_piece *piece, float *sums) {
    for (uint32_t member = piece->first; member < piece->first + piece->count; member++) {
        uint32_t vertex = heat->members[member];
        sums[heat->owners[vertex]] += heat->areas[vertex] / sn_square(sn_max(heat->depths[vertex], 0.03f));
    }
}

static void scale_heat(const sn_heat *heat, uint32_t vertex, float factor) {
    for (size_t slot = 0; slot < SN_NETWORK_SLOTS; slot++)
        heat->table->shares[(size_t)vertex * SN_NETWORK_SLOTS + slot] *= factor;
}

/* A piece that has two bones nearly to itself is their skin, as is the body, the largest piece with bones
   inside it. */
static void find_articulated(const sn_heat *heat, float *totals, float *sums) {
    size_t bones = (size_t)heat->skeleton->count;
    sn_piece *body = NULL;
    for (sn_piece *piece = heat->pieces; piece < sn_end_of_pieces(heat); piece++) {
        if (sn_is_follower(piece))
            continue;
        add_views(heat, piece, totals);
        body = !body || piece->area * piece->enclosure > body->area * body->enclosure ? piece : body;
    }
    for (sn_piece *piece = heat->pieces; piece < sn_end_of_pieces(heat); piece++) {
        memset(sums, 0, bones * sizeof *sums);
        add_views(heat, piece, sums);
        int owned = 0;
        for (size_t bone = 0; bone < bones; bone++)
            if (!(sn_part_bit(heat->skeleton->bones[bone].part) & SN_ARM_PARTS & ~piece->wrapped_parts))
                owned += sums[bone] > sn_max(0.75f * totals[bone], 0.5f);
        piece->is_articulated =
            ((owned >= 2 || piece == body) && piece->wrapped_count != 1) || piece->wrapped_count >= MANY_BONES;
    }
}

/* A skirt that reaches the floor has feet inside it too, but not close by. */
static bool has_feet(const sn_heat *heat, const sn_piece *piece) {
    float near = 0, far = 0;
    for (uint32_t member = piece->first; member < piece->first + piece->count; member++) {
        uint32_t vertex = heat->members[member];
        if (sn_part_at(heat, vertex) & SN_FOOT_PARTS)
            *(heat->depths[vertex] < 0.04f ? &near : &far) += heat->areas[vertex];
    }
    return (piece->wrapped_parts & SN_FOOT_PARTS) && near > far;
}

/* Only what has an arm inside it, or lies on little else, may follow the arms. */
static uint32_t parts_for(const sn_heat *heat, const sn_piece *piece) {
    bool is_cloth = piece->treatment.kind == SINEW_TREAT_CLOTH;
    uint32_t parts = is_cloth && !has_feet(heat, piece) ? ~SN_FOOT_PARTS : SN_ALL_PARTS;
    if (piece->wrapped_parts & SN_ARM_PARTS)
        return parts;
    if (is_cloth)
        return parts & ~SN_ARM_PARTS &
               (piece->is_skirt || piece->wrapped_parts & SN_LEG_PARTS ? SN_ALL_PARTS : ~SN_LEG_PARTS);
    bool is_on_body = piece->wrapped_parts & ~(SN_PART(SHOULDER) | SN_PART(UNKNOWN)) ||
                      (sn_piece_size(piece) > LARGE_PIECE && piece->other_contact > piece->arm_contact);
    if (!heat->has_covered_arms || !is_on_body || piece->treatment.kind != SINEW_TREAT_GUESS)
        return parts;
    return piece->wrapped_parts & SN_TRUNK_PARTS ? ~(SN_ARM_PARTS & ~SN_PART(UPPER_ARM)) : ~SN_ARM_PARTS;
}

static sinew_status restrict_parts(sn_heat *heat) {
    uint32_t present = sn_present_parts(heat), *vertices = NULL;
    size_t count = 0;
    for (sn_piece *piece = heat->pieces; piece < sn_end_of_pieces(heat); piece++) {
        uint32_t parts = parts_for(heat, piece);
        piece->parts = parts & present ? parts : SN_ALL_PARTS;
        for (uint32_t i = 0; piece->parts != SN_ALL_PARTS && i < piece->count; i++) {
            uint32_t vertex = heat->members[piece->first + i];
            if (sn_warming_parts(heat, vertex) & ~piece->parts && !SN_PUSH(heat->scratch, vertices, count, vertex))
                return sn_arena_status(heat->scratch);
        }
    }
    return sn_warm_vertices(heat, vertices, count, SN_ALL_PARTS);
}

static void warm_by(const sn_heat *heat, uint32_t vertex, int bone) {
    sn_row row;
    row.count = 0;
    sn_row_add(&row, bone, 1);
    sn_row_store(&row, heat->table, vertex);
    scale_heat(heat, vertex, SN_HEAT * heat->areas[vertex] / sn_square(heat->depths[vertex]));
    heat->owners[vertex] = (uint16_t)bone;
}

/* What lies on a rigid piece then takes its bone. */
static void pin(const sn_heat *heat, sn_piece *piece) {
    piece->warmth = 0;
    for (uint32_t member = piece->first; member < piece->first + piece->count; member++)
        warm_by(heat, heat->members[member], piece->treatment.bone);
}

/* Cloth with no body inside it is fastened at its top: to the head, to the shoulders, or to whatever is there. */
static void hang(const sn_heat *heat, const sn_wearer *person, sn_piece *piece) {
    float low, high;
    sn_measure_heights(heat, person, piece, &low, &high);
    /* Wings are as high as hair, but grow from the back. */
    bool is_hair = high > SN_ON_THE_HEAD && (piece->touches_head || piece->wrapped_parts || !piece->touches_flesh);
    int fastening = is_hair ? person->head : high > SN_ON_THE_SHOULDERS ? person->chest : -1;
    bool is_fastened = fastening >= 0 && heat->skeleton->bones[fastening].deforms;
    piece->warmth = 0;
    for (uint32_t member = piece->first; member < piece->first + piece->count; member++) {
        uint32_t vertex = heat->members[member];
        float drop = (high - sn_height_on(heat, person, vertex)) / sn_max(high - low, 1e-6f);
        if (drop < FASTENED_SHARE && is_fastened)
            warm_by(heat, vertex, fastening);
        else if (drop >= FASTENED_SHARE)
            scale_heat(heat, vertex, HANGING_WARMTH);
    }
}

/* A skirt holds fast at the waist, and blends widely from thigh to thigh below it. */
static void drape(const sn_heat *heat, const sn_wearer *person, const sn_piece *piece) {
    for (uint32_t member = piece->first; member < piece->first + piece->count; member++) {
        uint32_t vertex = heat->members[member];
        float height = sn_height_on(heat, person, vertex);
        if (height > WAIST_HEIGHT && (sn_part_at(heat, vertex) & SN_LEG_PARTS) && person->pelvis >= 0)
            warm_by(heat, vertex, person->pelvis);
        if (height > WAIST_HEIGHT && (sn_part_at(heat, vertex) & SN_PART(PELVIS)))
            scale_heat(heat, vertex, 3);
        else if (sn_part_at(heat, vertex) & SN_LEG_PARTS)
            scale_heat(heat, vertex, 0.7f * sn_smoothstep(0.15f, -0.2f, height) + 0.01f);
    }
}

static void temper(const sn_heat *heat, const sn_wearer *person, sn_piece *piece) {
    sinew_treatment_kind kind = piece->treatment.kind;
    bool is_worn = piece->is_skirt || (piece->wrapped_parts & ~(SN_HEAD_PARTS | SN_PART(NECK)));
    if (kind == SINEW_TREAT_RIGID && piece->treatment.bone >= 0) {
        pin(heat, piece);
        return;
    }
    if (kind == SINEW_TREAT_CLOTH && person && !is_worn) {
        hang(heat, person, piece);
        return;
    }
    bool is_warm =
        piece->is_articulated || piece->wrapped_count > 0 || kind == SINEW_TREAT_CLOTH || kind == SINEW_TREAT_SKIN;
    piece->warmth = is_warm ? 1 : sn_square(sn_clamp((piece->enclosure - 0.1f) / 0.15f, 0, 1));
    piece->clings = kind != SINEW_TREAT_RIGID && kind != SINEW_TREAT_CLOTH &&
                    (!sn_is_closed(piece) || kind == SINEW_TREAT_SKIN) &&
                    piece->arm_contact + piece->other_contact > CLINGING_CONTACT * piece->area;
    for (uint32_t member = piece->first; piece->warmth < 1 && member < piece->first + piece->count; member++)
        scale_heat(heat, heat->members[member], piece->warmth + LEAST_WARMTH);
    if (kind == SINEW_TREAT_CLOTH && person)
        drape(heat, person, piece);
}

sinew_status sn_sort_out_pieces(sn_heat *heat) {
    if (heat->surface->piece_count == 1 && heat->pieces[0].treatment.kind != SINEW_TREAT_CLOTH) {
        heat->pieces[0].is_articulated = true;
        return SINEW_OK;
    }
    size_t bones = (size_t)heat->skeleton->count;
    float *totals = SN_NEW(heat->scratch, float, bones), *sums = SN_NEW(heat->scratch, float, bones);
    SN_TRY(sn_arena_status(heat->scratch));
    find_articulated(heat, totals, sums);
    sn_wearer person;
    bool is_person = sn_find_wearer(heat, &person);
    if (is_person)
        sn_guess_gear(heat, &person);
    SN_TRY(restrict_parts(heat));
    for (sn_piece *piece = heat->pieces; piece < sn_end_of_pieces(heat); piece++)
        temper(heat, is_person ? &person : NULL, piece);
    return SINEW_OK;
}
