/* Tells skin from what is held, what hangs and what only rides along, and gives each the heat that suits it. */
#include <string.h>

#include "geometry/winding.h"
#include "weights/heat/heat.h"

enum { MOST_HELD = 16 };

#define LEAST_WARMTH 3e-6f
#define LARGE_PIECE 0.2f
#define ON_THE_HEAD 1.1f /* heights */
#define ON_THE_SHOULDERS 0.55f
#define THICKEST_CLOTH 0.025f /* of its size */

/* A person's build, in unit space. */
typedef struct frame {
    sinew_vec3 hips, up, sideways; /* `sideways` is from the middle to a shoulder, over that length squared */
    float neck;                    /* the height of the head's joint above the hips */
    int head, chest, pelvis;       /* bones, or -1 */
} frame;

static sn_piece *end_of_pieces(const sn_heat *heat) { return heat->pieces + heat->surface->piece_count; }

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

/* The body is the largest piece with bones inside it. */
static void find_articulated(const sn_heat *heat, float *totals, float *sums) {
    size_t bones = (size_t)heat->skeleton->count;
    sn_piece *body = NULL;
    for (sn_piece *piece = heat->pieces; piece < end_of_pieces(heat); piece++) {
        if (sn_is_follower(piece))
            continue;
        add_views(heat, piece, totals);
        body = !body || piece->area * piece->enclosure > body->area * body->enclosure ? piece : body;
    }
    for (sn_piece *piece = heat->pieces; piece < end_of_pieces(heat); piece++) {
        memset(sums, 0, bones * sizeof *sums);
        add_views(heat, piece, sums);
        int owned = 0;
        for (size_t bone = 0; bone < bones; bone++)
            if (!(sn_part_bit(heat->skeleton->bones[bone].part) & SN_ARM_PARTS & ~piece->wrapped_parts))
                owned += sums[bone] > sn_max(0.75f * totals[bone], 0.5f);
        piece->is_articulated =
            ((owned >= 2 || piece == body) && piece->wrapped_count != 1) || piece->wrapped_count >= 5;
    }
}

/* The last deforming bone that both limbs hang from, or -1. */
static int carrier_of(const sinew_skeleton *skeleton, const sinew_bone *const limbs[2]) {
    int bone = limbs[0]->parent, other = (int)(limbs[1] - skeleton->bones);
    while (bone >= 0 && !(skeleton->bones[bone].deforms && sn_bone_is_under(skeleton, other, bone)))
        bone = skeleton->bones[bone].parent;
    return bone;
}

static bool find_frame(const sn_heat *heat, frame *person) {
    const sinew_bone *head = NULL, *shoulders[2] = {NULL, NULL}, *thighs[2] = {NULL, NULL};
    for (const sinew_bone *bone = heat->skeleton->bones; bone < heat->skeleton->bones + heat->skeleton->count; bone++) {
        if (bone->parent >= 0 && heat->skeleton->bones[bone->parent].part == bone->part)
            continue;
        head = !head && bone->part == SINEW_PART_HEAD ? bone : head;
        if (bone->part == SINEW_PART_UPPER_ARM)
            shoulders[shoulders[0] != NULL] = bone;
        if (bone->part == SINEW_PART_UPPER_LEG)
            thighs[thighs[0] != NULL] = bone;
    }
    if (!head || !shoulders[1] || !thighs[1])
        return false;
    const sinew_surface *surface = heat->surface;
    sinew_vec3 half = sn_scale(sn_sub(shoulders[0]->head, shoulders[1]->head), 0.5f / surface->size);
    person->hips = sn_to_unit(surface, sn_lerp(thighs[0]->head, thighs[1]->head, 0.5f));
    person->up = sn_unit(sn_sub(sn_to_unit(surface, head->head), person->hips));
    person->sideways = sn_scale(half, 1 / sn_max(sn_dot(half, half), 1e-12f));
    person->head = (int)(head - heat->skeleton->bones);
    person->chest = carrier_of(heat->skeleton, shoulders);
    person->pelvis = carrier_of(heat->skeleton, thighs);
    person->neck = sn_distance(sn_to_unit(surface, head->head), person->hips);
    return person->neck > 0.01f;
}

/* 0 at the hips, and 1 at the head's joint. */
static float height_of(const sn_heat *heat, const frame *person, uint32_t vertex) {
    return sn_dot(sn_sub(heat->surface->positions[vertex], person->hips), person->up) / person->neck;
}

static bool is_central(const frame *person, const sn_piece *piece) {
    return fabsf(sn_dot(sn_sub(sn_lerp(piece->low, piece->high, 0.5f), person->hips), person->sideways)) < 0.5f;
}

typedef struct grasp {
    const sn_heat *heat;
    const frame *person;
    float hand_size;
} grasp;

static bool may_be_held(void *user, uint32_t triangle) {
    const grasp *hand = user;
    const sn_piece *piece = sn_piece_of_triangle(hand->heat, triangle);
    bool is_worn =
        piece->wrapped_parts & ~SN_HAND_PARTS || piece->is_skirt || piece->other_contact > 0.15f * piece->area;
    float size = sn_piece_size(piece) / hand->hand_size;
    return piece->treatment.kind == SINEW_TREAT_GUESS && !is_worn && size > (piece->wrapped_parts ? 2.5f : 1.3f) &&
           !(is_central(hand->person, piece) && piece->other_contact > piece->arm_contact);
}

/* What is larger than a hand and passes by its palm is held, whatever else it touches. */
static void find_held_pieces(const sn_heat *heat, const frame *person, const sn_segment *hand) {
    sinew_vec3 palm = {0, 0, 0};
    float total = 0, size = 0;
    for (const sn_segment *own = heat->segments.items; own < heat->segments.items + heat->segments.count; own++) {
        if (own->is_side || !(own->part_bit & SN_HAND_PARTS) ||
            !sn_bone_is_under(heat->skeleton, own->bone, hand->bone))
            continue;
        palm = sn_add_scaled(palm, sn_add_scaled(own->start, own->span, 0.5f), own->length);
        total += own->length;
        size = sn_max(size, sn_distance(sn_add(own->start, own->span), hand->start));
    }
    grasp grip = {heat, person, sn_max(size, 0.15f * person->neck)};
    palm = total > 0 ? sn_scale(palm, 1 / total) : hand->start;
    sn_bvh_hit hit;
    for (int i = 0; i < MOST_HELD &&
                    sn_bvh_nearest_by_group(heat->surface->bvh, palm, 0.6f * grip.hand_size, may_be_held, &grip, &hit);
         i++)
        heat->pieces[sn_piece_of_triangle(heat, hit.triangle) - heat->pieces].treatment =
            (sinew_treatment){SINEW_TREAT_RIGID, hand->bone};
}

static void measure_heights(const sn_heat *heat, const frame *person, const sn_piece *piece, float *low, float *high) {
    *low = INFINITY, *high = -INFINITY;
    for (uint32_t member = piece->first; member < piece->first + piece->count; member++) {
        *low = sn_min(*low, height_of(heat, person, heat->members[member]));
        *high = sn_max(*high, height_of(heat, person, heat->members[member]));
    }
}

/* Open, or with two walls that nearly touch. */
static bool is_thin(const sn_heat *heat, const sn_piece *piece) {
    if (!sn_is_closed(piece))
        return true;
    sinew_vec3 centre = sn_lerp(piece->low, piece->high, 0.5f);
    float volume = 0;
    for (uint32_t member = piece->first; member < piece->first + piece->count; member++) {
        const sinew_surface *surface = heat->surface;
        uint32_t vertex = heat->members[member];
        for (uint32_t at = surface->fan_starts[vertex]; at < surface->fan_starts[vertex + 1]; at++) {
            uint32_t triangle = surface->fans[at] / 3;
            sinew_vec3 offset = sn_sub(surface->positions[vertex], centre);
            volume += (float)heat->signs[triangle] * sn_dot(sn_face_normal(surface, triangle), offset) / 18;
        }
    }
    return 2 * fabsf(volume) / piece->area < THICKEST_CLOTH * sn_piece_size(piece);
}

/* Finds what hangs: a skirt; a cape, an apron or long hair, which is tall, has no limb inside it and is mostly clear
   of the body; and a pack, which is like a cape but thick. */
static sinew_treatment guess_hanging(const sn_heat *heat, const frame *person, const sn_piece *piece) {
    const sinew_treatment cloth = {SINEW_TREAT_CLOTH, -1}, other = {SINEW_TREAT_GUESS, -1};
    if (piece->is_skirt && !(piece->wrapped_parts & SN_PART(HEAD)) && is_thin(heat, piece))
        return cloth;
    if (piece->is_articulated || (piece->wrapped_parts & ~(SN_HEAD_PARTS | SN_PART(NECK))))
        return other;
    float low, high;
    measure_heights(heat, person, piece, &low, &high);
    if (high - low < 0.4f || high < -0.15f || piece->other_contact + piece->arm_contact > 0.4f * piece->area ||
        (!is_central(person, piece) && piece->arm_contact > piece->other_contact))
        return other;
    bool is_broad = piece->area > 0.1f * sn_square((high - low) * person->neck);
    if ((high > ON_THE_HEAD && low < 0.85f) || (is_broad && is_thin(heat, piece)))
        return cloth;
    bool is_pack = is_broad && is_central(person, piece) && high > ON_THE_SHOULDERS && low < ON_THE_SHOULDERS;
    return is_pack && person->chest >= 0 ? (sinew_treatment){SINEW_TREAT_RIGID, person->chest} : other;
}

/* Only what has an arm inside it, or lies on little else, may follow the arms. */
static uint32_t parts_for(const sn_heat *heat, const sn_piece *piece) {
    bool is_cloth = piece->treatment.kind == SINEW_TREAT_CLOTH;
    uint32_t parts = is_cloth ? ~(SN_FOOT_PARTS & ~(piece->is_skirt ? 0 : piece->wrapped_parts)) : SN_ALL_PARTS;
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
    uint32_t present = 0, *vertices = NULL;
    size_t count = 0;
    for (size_t i = 0; i < heat->segments.count; i++)
        present |= heat->segments.items[i].part_bit;
    for (sn_piece *piece = heat->pieces; piece < end_of_pieces(heat); piece++) {
        uint32_t parts = parts_for(heat, piece);
        piece->parts = parts & present ? parts : SN_ALL_PARTS;
        for (uint32_t i = 0; piece->parts != SN_ALL_PARTS && i < piece->count; i++) {
            uint32_t vertex = heat->members[piece->first + i], used = 0;
            size_t first = (size_t)vertex * SN_NETWORK_SLOTS;
            for (size_t slot = first; slot < first + SN_NETWORK_SLOTS && heat->table->shares[slot] > 0; slot++)
                used |= sn_part_bit(heat->skeleton->bones[heat->table->bones[slot]].part);
            if (used & ~piece->parts && !SN_PUSH(heat->scratch, vertices, count, vertex))
                return sn_arena_status(heat->scratch);
        }
    }
    return sn_warm_vertices(heat, vertices, count);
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
static void hang(const sn_heat *heat, const frame *person, sn_piece *piece) {
    float low, high;
    measure_heights(heat, person, piece, &low, &high);
    int fastening = high > ON_THE_HEAD ? person->head : high > ON_THE_SHOULDERS ? person->chest : -1;
    bool is_fastened = fastening >= 0 && heat->skeleton->bones[fastening].deforms;
    piece->warmth = 0;
    for (uint32_t member = piece->first; member < piece->first + piece->count; member++) {
        uint32_t vertex = heat->members[member];
        float drop = (high - height_of(heat, person, vertex)) / sn_max(high - low, 1e-6f);
        if (drop < 0.3f && is_fastened)
            warm_by(heat, vertex, fastening);
        else if (drop >= 0.3f)
            scale_heat(heat, vertex, 0.03f);
    }
}

/* A skirt holds fast at the waist, and blends widely from thigh to thigh below it. */
static void drape(const sn_heat *heat, const frame *person, const sn_piece *piece) {
    for (uint32_t member = piece->first; member < piece->first + piece->count; member++) {
        uint32_t vertex = heat->members[member];
        float height = height_of(heat, person, vertex);
        if (height > 0.1f && (sn_part_at(heat, vertex) & SN_LEG_PARTS) && person->pelvis >= 0)
            warm_by(heat, vertex, person->pelvis);
        if (height > 0.1f && (sn_part_at(heat, vertex) & SN_PART(PELVIS)))
            scale_heat(heat, vertex, 3);
        else if (sn_part_at(heat, vertex) & SN_LEG_PARTS)
            scale_heat(heat, vertex, 0.7f * sn_smoothstep(0.15f, -0.2f, height) + 0.01f);
    }
}

static void temper(const sn_heat *heat, const frame *person, sn_piece *piece) {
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
                    piece->arm_contact + piece->other_contact > 0.4f * piece->area;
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
    frame person;
    bool is_person = find_frame(heat, &person);
    for (size_t i = 0; is_person && heat->has_covered_arms && i < heat->segments.count; i++) {
        const sn_segment *segment = &heat->segments.items[i];
        int parent = heat->skeleton->bones[segment->bone].parent;
        if (segment->part_bit == SN_PART(HAND) && !segment->is_side &&
            (parent < 0 || heat->skeleton->bones[parent].part != SINEW_PART_HAND))
            find_held_pieces(heat, &person, segment);
    }
    for (sn_piece *piece = heat->pieces; is_person && piece < end_of_pieces(heat); piece++)
        if (piece->treatment.kind == SINEW_TREAT_GUESS)
            piece->treatment = guess_hanging(heat, &person, piece);
    SN_TRY(restrict_parts(heat));
    for (sn_piece *piece = heat->pieces; piece < end_of_pieces(heat); piece++)
        temper(heat, is_person ? &person : NULL, piece);
    return SINEW_OK;
}
