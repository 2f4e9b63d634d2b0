/* Finds what a person holds: weapons, with all their pieces, and shields. */
#include "weights/heat/person.h"

enum { MOST_HELD = 16, LONGEST_CHAIN = 4 };

/* In lengths of a hand. A glove has the hand inside it too, so such a piece must be larger to count as held. */
#define GRASP_REACH 0.6f
#define SMALLEST_HELD 1.3f
#define LARGEST_GLOVE 2.5f
#define SHIELD_REACH 1.5f

#define BROAD_AREA 0.3f /* of its size squared: a shield has more, and a scabbard far less */

#define MOST_CONTACT_HELD 0.15f /* the share of its area that lies on the body */

typedef struct grasp {
    const sn_heat *heat;
    const sn_wearer *person;
    float hand_size;
} grasp;

static bool may_be_held(void *user, uint32_t triangle) {
    const grasp *hand = user;
    const sn_piece *piece = sn_piece_of_triangle(hand->heat, triangle);
    bool is_worn = piece->wrapped_parts & ~SN_HAND_PARTS || piece->is_skirt ||
                   piece->body_contact > MOST_CONTACT_HELD * piece->area;
    float size = sn_piece_size(piece) / hand->hand_size;
    return piece->treatment.kind == SINEW_TREAT_GUESS && !is_worn &&
           size > (piece->wrapped_parts ? LARGEST_GLOVE : SMALLEST_HELD) &&
           !(sn_is_central(hand->person, piece) && piece->other_contact > piece->arm_contact);
}

static bool may_be_shield(void *user, uint32_t triangle) {
    const sn_piece *piece = sn_piece_of_triangle(((const grasp *)user)->heat, triangle);
    return piece->treatment.kind == SINEW_TREAT_GUESS && !piece->wrapped_parts && !piece->is_skirt &&
           sn_piece_size(piece) > LARGEST_GLOVE * ((const grasp *)user)->hand_size &&
           piece->area > BROAD_AREA * sn_square(sn_piece_size(piece)) && piece->body_contact <= piece->arm_contact;
}

/* A shield stands off the hand, or is strapped to the forearm. Unlike a cape, it is far nearer to them than to the
   trunk or to the other side. */
static void find_shield(grasp *grip, const sn_segment *hand) {
    const sn_heat *heat = grip->heat;
    sn_bvh_hit hit, nearer;
    if (!sn_bvh_nearest_by_group(heat->surface->bvh, hand->start, SHIELD_REACH * grip->hand_size, may_be_shield, grip,
                                 &hit))
        return;
    sn_seeker shield = {heat, sn_piece_of_triangle(heat, hit.triangle)};
    const sn_wearer *person = grip->person;
    sinew_vec3 aside = sn_unit(person->sideways);
    const sinew_vec3 elsewhere[] = {
        person->hips, sn_add_scaled(person->hips, person->up, person->neck / 2),
        sn_add_scaled(person->hips, person->up, person->neck),
        sn_add_scaled(hand->start, aside, -2 * sn_dot(sn_sub(hand->start, person->hips), aside))};
    for (size_t i = 0; i < SN_COUNT(elsewhere); i++)
        if (sn_bvh_nearest_by_group(heat->surface->bvh, elsewhere[i], 1.5f * hit.distance, sn_is_own_triangle, &shield,
                                    &nearer))
            return;
    heat->pieces[shield.piece - heat->pieces].treatment = (sinew_treatment){SINEW_TREAT_RIGID, hand->bone};
}

static bool is_held(const sn_heat *heat, const sn_piece *piece) {
    return piece->treatment.kind == SINEW_TREAT_RIGID && piece->treatment.bone >= 0 &&
           heat->skeleton->bones[piece->treatment.bone].part == SINEW_PART_HAND;
}

/* A halberd's blade is nearest to the head, but touches only its pole. Returns whether it found any such piece. */
static bool join_to_held(const sn_heat *heat) {
    bool found = false;
    for (size_t i = 0; i < 2 * heat->contact_count; i++) { /* both ways, as a pole has vertices only at its ends */
        sn_contact contact = heat->contacts[i / 2];
        sn_piece *own = &heat->pieces[heat->surface->piece_of[i % 2 ? contact.from : contact.to]];
        const sn_piece *other = &heat->pieces[heat->surface->piece_of[i % 2 ? contact.to : contact.from]];
        if (own->treatment.kind != SINEW_TREAT_GUESS || own->wrapped_parts || own->is_skirt || own->is_articulated ||
            own->touches_flesh || !is_held(heat, other))
            continue;
        own->treatment = other->treatment;
        found = true;
    }
    return found;
}

/* What is larger than a hand and passes by its palm is held, whatever else it touches. */
static void find_held_pieces(const sn_heat *heat, const sn_wearer *person, const sn_segment *hand) {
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
    for (int i = 0; i < MOST_HELD && sn_bvh_nearest_by_group(heat->surface->bvh, palm, GRASP_REACH * grip.hand_size,
                                                             may_be_held, &grip, &hit);
         i++)
        heat->pieces[sn_piece_of_triangle(heat, hit.triangle) - heat->pieces].treatment =
            (sinew_treatment){SINEW_TREAT_RIGID, hand->bone};
    find_shield(&grip, hand);
}

void sn_find_held(const sn_heat *heat, const sn_wearer *person) {
    for (size_t i = 0; heat->has_covered_arms && i < heat->segments.count; i++) {
        const sn_segment *segment = &heat->segments.items[i];
        int parent = heat->skeleton->bones[segment->bone].parent;
        if (segment->part_bit == SN_PART(HAND) && !segment->is_side &&
            (parent < 0 || heat->skeleton->bones[parent].part != SINEW_PART_HAND))
            find_held_pieces(heat, person, segment);
    }
    for (size_t i = 0; i < heat->contact_count; i++) {
        const sn_piece *other = &heat->pieces[heat->surface->piece_of[heat->contacts[i].to]];
        heat->pieces[heat->surface->piece_of[heat->contacts[i].from]].touches_flesh |=
            other->wrapped_parts && !is_held(heat, other);
    }
    for (int round = 0; round < LONGEST_CHAIN && join_to_held(heat); round++)
        continue;
}
