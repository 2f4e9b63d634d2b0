#include "weights/heat/segments.h"

#include "weights/tails.h"

#define LONGEST_SIDE 0.15f
#define SAME_PLACE 1e-4f

/* Keeps squares within a float, however far a bone is from the mesh. */
static sinew_vec3 within_reason(const sinew_surface *surface, sinew_vec3 point) {
    const float far = 1e4f;
    point = sn_to_unit(surface, point);
    return sn_vec3(sn_clamp(point.x, -far, far), sn_clamp(point.y, -far, far), sn_clamp(point.z, -far, far));
}

/* How riggers weigh a kind of bone: see sn_segment. `side_bias` is the cost of its side segments. */
typedef struct habit {
    float behind, beyond, overreach, warmth, side_bias;
} habit;

/* Each departure from the plain habit brought several published rigs closer. */
static habit habit_of(const sinew_skeleton *skeleton, int bone, bool has_arms) {
    const sinew_bone *own = &skeleton->bones[bone];
    habit plain = {.behind = 0.1f, .beyond = 0.3f, .overreach = 0.1f, .warmth = 1, .side_bias = 1.5f};
    uint32_t part = sn_part_bit(own->part),
             above = own->parent < 0 ? 0 : sn_part_bit(skeleton->bones[own->parent].part);
    bool is_of_face = part == SN_PART(HEAD) && (above & SN_HEAD_PARTS);
    if (is_of_face || (part == SN_PART(NECK) && !has_arms))
        plain.behind = 0.3f;
    if (part & (SN_LEG_PARTS | SN_PART(FOREARM)))
        plain.overreach = part == SN_PART(UPPER_LEG) && has_arms ? 0.9f : 0.02f;
    if (part & (SN_PART(PELVIS) | SN_PART(EAR)))
        plain.overreach = 0.3f;
    if ((part & SN_LEG_PARTS) && !has_arms)
        plain.beyond = 0.1f;
    if (is_of_face || part == SN_PART(JAW) || (part == SN_PART(SHOULDER) && !has_arms))
        plain.warmth = is_of_face ? 0.6f : 1.6f;
    if (part & (SN_PART(PELVIS) | SN_PART(HAND)))
        plain.side_bias = 2;
    return plain;
}

static sn_segment segment_between(const sinew_skeleton *skeleton, int bone, sinew_vec3 start, sinew_vec3 end,
                                  bool is_side, bool has_arms) {
    sinew_vec3 span = sn_sub(end, start);
    habit own = habit_of(skeleton, bone, has_arms);
    return (sn_segment){.start = start,
                        .span = span,
                        .gradient = sn_scale(span, 1 / sn_max(sn_dot(span, span), 1e-12f)),
                        .length = sn_length(span),
                        .bias = is_side ? own.side_bias : 1,
                        .behind = own.behind,
                        .beyond = own.beyond,
                        .overreach = own.overreach,
                        .girth = INFINITY,
                        .warmth = own.warmth,
                        .part_bit = sn_part_bit(skeleton->bones[bone].part),
                        .bone = (uint16_t)bone,
                        .is_side = is_side};
}

sinew_status sn_make_segments(sn_arena *arena, const sinew_surface *surface, const sinew_skeleton *skeleton,
                              sn_segments *segments) {
    sinew_vec3 *tails = SN_NEW(arena, sinew_vec3, (size_t)skeleton->count);
    *segments = (sn_segments){SN_NEW(arena, sn_segment, 2 * (size_t)skeleton->count), 0};
    SN_TRY(sn_arena_status(arena));
    SN_TRY(sn_find_tails(arena, skeleton, surface, tails));
    bool has_arms = false;
    for (int bone = 0; bone < skeleton->count; bone++)
        has_arms |= skeleton->bones[bone].part == SINEW_PART_UPPER_ARM;
    segments->has_arms = has_arms;
    for (int bone = 0; bone < skeleton->count; bone++) {
        const sinew_bone *own = &skeleton->bones[bone];
        sinew_vec3 head = within_reason(surface, own->head);
        if (own->deforms)
            segments->items[segments->count++] =
                segment_between(skeleton, bone, head, within_reason(surface, tails[bone]), false, has_arms);
        if (own->parent < 0 || !skeleton->bones[own->parent].deforms)
            continue;
        sinew_vec3 start = within_reason(surface, skeleton->bones[own->parent].head);
        sn_segment side = segment_between(skeleton, own->parent, start, head, true, has_arms);
        if (side.length > SAME_PLACE && side.length < LONGEST_SIDE &&
            sn_segment_distance(head, start, within_reason(surface, tails[own->parent])) > SAME_PLACE)
            segments->items[segments->count++] = side;
    }
    if (segments->count == 0)
        return sn_fail(arena->context, SINEW_ERROR_UNSUITABLE,
                       "the skeleton has no bone that deforms. Add one, or make a skeleton with `sinew rig`.");
    return SINEW_OK;
}
