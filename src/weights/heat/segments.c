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

static sn_segment segment_between(const sinew_skeleton *skeleton, int bone, sinew_vec3 start, sinew_vec3 end,
                                  bool is_side) {
    sinew_vec3 span = sn_sub(end, start);
    unsigned part = skeleton->bones[bone].part <= SINEW_PART_TAIL ? skeleton->bones[bone].part : SINEW_PART_UNKNOWN;
    return (sn_segment){start,           span,       sn_scale(span, 1 / sn_max(sn_dot(span, span), 1e-12f)),
                        sn_length(span), 1u << part, (uint16_t)bone,
                        is_side};
}

sinew_status sn_make_segments(sn_arena *arena, const sinew_surface *surface, const sinew_skeleton *skeleton,
                              sn_segments *segments) {
    sinew_vec3 *tails = SN_NEW(arena, sinew_vec3, (size_t)skeleton->count);
    *segments = (sn_segments){SN_NEW(arena, sn_segment, 2 * (size_t)skeleton->count), 0};
    SN_TRY(sn_arena_status(arena));
    SN_TRY(sn_find_tails(arena, skeleton, surface, tails));
    for (int bone = 0; bone < skeleton->count; bone++) {
        const sinew_bone *own = &skeleton->bones[bone];
        sinew_vec3 head = within_reason(surface, own->head);
        if (own->deforms)
            segments->items[segments->count++] =
                segment_between(skeleton, bone, head, within_reason(surface, tails[bone]), false);
        if (own->parent < 0 || !skeleton->bones[own->parent].deforms)
            continue;
        sinew_vec3 start = within_reason(surface, skeleton->bones[own->parent].head);
        sn_segment side = segment_between(skeleton, own->parent, start, head, true);
        if (side.length > SAME_PLACE && side.length < LONGEST_SIDE &&
            sn_segment_distance(head, start, within_reason(surface, tails[own->parent])) > SAME_PLACE)
            segments->items[segments->count++] = side;
    }
    if (segments->count == 0)
        return sn_fail(arena->context, SINEW_ERROR_UNSUITABLE,
                       "the skeleton has no bone that deforms. Add one, or make a skeleton with `sinew rig`.");
    return SINEW_OK;
}
