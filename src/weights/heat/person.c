#include "weights/heat/person.h"

#include "geometry/winding.h"

#define THICKEST_CLOTH 0.025f /* of its size */

/* The share of its area that lies on the body, beyond which a piece is worn close. */
#define MOST_CONTACT_HANGING 0.4f

/* The last deforming bone that both limbs hang from, or -1. */
static int carrier_of(const sinew_skeleton *skeleton, const sinew_bone *const limbs[2]) {
    int bone = limbs[0]->parent, other = (int)(limbs[1] - skeleton->bones);
    while (bone >= 0 && !(skeleton->bones[bone].deforms && sn_bone_is_under(skeleton, other, bone)))
        bone = skeleton->bones[bone].parent;
    return bone;
}

bool sn_find_wearer(const sn_heat *heat, sn_wearer *person) {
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

void sn_measure_heights(const sn_heat *heat, const sn_wearer *person, const sn_piece *piece, float *low, float *high) {
    *low = INFINITY, *high = -INFINITY;
    for (uint32_t member = piece->first; member < piece->first + piece->count; member++) {
        *low = sn_min(*low, sn_height_on(heat, person, heat->members[member]));
        *high = sn_max(*high, sn_height_on(heat, person, heat->members[member]));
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
static sinew_treatment guess_hanging(const sn_heat *heat, const sn_wearer *person, const sn_piece *piece) {
    const sinew_treatment cloth = {SINEW_TREAT_CLOTH, -1}, other = {SINEW_TREAT_GUESS, -1};
    if (piece->is_skirt && !(piece->wrapped_parts & SN_PART(HEAD)) && is_thin(heat, piece))
        return cloth;
    if (piece->is_articulated || (piece->wrapped_parts & ~(SN_HEAD_PARTS | SN_PART(NECK))))
        return other;
    float low, high;
    sn_measure_heights(heat, person, piece, &low, &high);
    if (high - low < 0.4f || high < -0.15f ||
        piece->other_contact + piece->arm_contact > MOST_CONTACT_HANGING * piece->area ||
        (!sn_is_central(person, piece) && piece->arm_contact > piece->other_contact))
        return other;
    bool is_broad = piece->area > 0.1f * sn_square((high - low) * person->neck);
    if ((high > SN_ON_THE_HEAD && low < 0.85f) || (is_broad && is_thin(heat, piece)))
        return cloth;
    bool is_pack = is_broad && sn_is_central(person, piece) && high > SN_ON_THE_SHOULDERS && low < SN_ON_THE_SHOULDERS;
    return is_pack && person->chest >= 0 ? (sinew_treatment){SINEW_TREAT_RIGID, person->chest} : other;
}

void sn_guess_gear(const sn_heat *heat, const sn_wearer *person) {
    sn_find_held(heat, person);
    for (sn_piece *piece = heat->pieces; piece < sn_end_of_pieces(heat); piece++)
        if (piece->treatment.kind == SINEW_TREAT_GUESS)
            piece->treatment = guess_hanging(heat, person, piece);
}
