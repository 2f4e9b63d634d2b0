/* Most riggers' tools point one local axis down each bone. Where a skeleton shows such a habit, that axis gives the
   direction of the bones that have no child to point at; otherwise the flesh around them does. */
#include "weights/tails.h"

#include "sinew/binding.h"
#include "weights/parts.h"

enum { NO_AXIS = -1, MOST_EXITS = 16, REFITS = 3, REFIT_SAMPLES = 4096 };

#define ALIGNED_COSINE 0.99f
#define AHEAD_COSINE 0.6f
#define HABIT_SHARE 0.7f
#define SHORTEST 1e-4f /* of the model's size */

typedef struct joint {
    int first_child, next_sibling; /* only children that stand apart from their parent */
    float sign;                    /* of the habitual axis */
    bool free_end;                 /* its tail is at no other joint */
} joint;

typedef struct tail_search {
    const sinew_skeleton *skeleton;
    const sinew_bone *bones;
    int count;
    const sinew_surface *surface;
    sinew_vec3 *tails;
    joint *joints;
    float size;
    int axis;
} tail_search;

static sinew_vec3 local_axis(const sinew_bone *bone, int axis) {
    return sn_rotate(bone->rotation, sn_vec3(axis == 0, axis == 1, axis == 2));
}

static sinew_vec3 toward(const tail_search *search, int from, int to) {
    return sn_sub(search->bones[to].head, search->bones[from].head);
}

static void list_children(tail_search *search) {
    for (int bone = 0; bone < search->count; bone++)
        search->joints[bone] = (joint){-1, -1, 1, false};
    for (int bone = search->count; bone-- > 0;) {
        int parent = search->bones[bone].parent;
        if (parent >= 0 && sn_length(toward(search, parent, bone)) > SHORTEST * search->size) {
            search->joints[bone].next_sibling = search->joints[parent].first_child;
            search->joints[parent].first_child = bone;
        }
    }
}

/* The farthest child on the axis, either way, since twist bones stand between a limb's joints. */
static int aligned_child(const tail_search *search, int bone, int axis) {
    sinew_vec3 line = local_axis(&search->bones[bone], axis);
    int best = -1;
    float farthest = 0;
    for (int child = search->joints[bone].first_child; child >= 0; child = search->joints[child].next_sibling) {
        sinew_vec3 span = toward(search, bone, child);
        float along = fabsf(sn_dot(span, line));
        if (along > ALIGNED_COSINE * sn_length(span) && along > farthest) {
            farthest = along;
            best = child;
        }
    }
    return best;
}

/* Some exporters give every bone the model's own axes. */
static bool are_turned_alike(const tail_search *search) {
    int alike = 0, bearers = 0;
    const sinew_bone *last = &search->bones[search->count - 1];
    for (const sinew_bone *bone = search->bones; bone <= last; bone++) {
        bearers += bone->deforms;
        alike += bone->deforms && fabsf(sn_quat_dot(bone->rotation, last->rotation)) > 0.9999f;
    }
    return bearers > 1 && alike == bearers;
}

static int habitual_axis(const tail_search *search) {
    if (search->count == 0 || are_turned_alike(search))
        return NO_AXIS;
    int parents = 0, votes[3] = {0}, best = 0;
    for (int bone = 0; bone < search->count; bone++) {
        parents += search->joints[bone].first_child >= 0;
        for (int axis = 0; axis < 3; axis++)
            votes[axis] += aligned_child(search, bone, axis) >= 0;
    }
    for (int axis = 1; axis < 3; axis++)
        best = votes[axis] > votes[best] ? axis : best;
    if (parents == 0)
        return 1; /* Y, as in Blender and Mixamo */
    return (float)votes[best] > HABIT_SHARE * (float)parents ? best : NO_AXIS;
}

static int straightest_child(const tail_search *search, int bone, sinew_vec3 direction) {
    int best = -1;
    float straightest = -INFINITY;
    for (int child = search->joints[bone].first_child; child >= 0; child = search->joints[child].next_sibling) {
        float cosine = sn_dot(sn_unit(toward(search, bone, child)), direction);
        if (cosine > straightest) {
            straightest = cosine;
            best = child;
        }
    }
    return best;
}

/* How far the ray goes until it has left the skin and what lies on it, in model units; 0 if it meets nothing. */
static float distance_to_exit(const sinew_surface *surface, sinew_vec3 origin, sinew_vec3 direction) {
    origin = sn_to_unit(surface, origin);
    float last = 0, limit = INFINITY;
    sn_bvh_hit hit;
    for (int i = 0; i < MOST_EXITS && last < limit; i++) {
        if (!sn_bvh_ray(surface->bvh, sn_add_scaled(origin, direction, last), direction, limit - last, NULL, NULL,
                        &hit))
            break;
        /* A finger's ray must not go on through the air to a thigh. */
        if (i > 0 && !sn_bvh_inside(surface->bvh, sn_add_scaled(origin, direction, last + hit.distance / 2)))
            break;
        last += hit.distance + SHORTEST;
        limit = i == 0 ? 4 * last : limit;
    }
    return last * surface->size;
}

/* Whether a bone of that part may end at a joint of the other. A head ends at none: its joints are the face's. */
static bool may_end_at(sinew_body_part own, sinew_body_part other) {
    static const uint32_t families[] = {SN_TRUNK_PARTS | SN_PART(HEAD) | SN_PART(TAIL), SN_ARM_PARTS, SN_LEG_PARTS};
    if (sn_part_bit(own) & SN_HEAD_PARTS)
        return false;
    bool related = own == SINEW_PART_UNKNOWN || other == SINEW_PART_UNKNOWN;
    for (size_t i = 0; i < SN_COUNT(families); i++)
        related |= (families[i] & sn_part_bit(own)) && (families[i] & sn_part_bit(other));
    return related;
}

/* A foot or a hand that hangs from an IK control, and not from its limb. */
static bool is_loose_end_of(const tail_search *search, int bone, int limb) {
    const sinew_bone *own = &search->bones[bone];
    uint32_t above = own->parent < 0 ? 0 : sn_part_bit(search->bones[own->parent].part);
    return (sn_part_bit(own->part) & (SN_PART(FOOT) | SN_PART(TOE) | SN_PART(HAND))) &&
           own->part > search->bones[limb].part && !(above & (SN_ARM_PARTS | SN_LEG_PARTS)) &&
           (sn_part_bit(search->bones[limb].part) & (SN_ARM_PARTS | SN_LEG_PARTS));
}

static sinew_vec3 free_tail(tail_search *search, int bone, sinew_vec3 direction) {
    const sinew_bone *own = &search->bones[bone];
    float parent_length =
        own->parent < 0 ? 0 : sn_distance(search->bones[own->parent].head, search->tails[own->parent]);
    float length = search->surface ? distance_to_exit(search->surface, own->head, direction) : 0.6f * parent_length;
    length = sn_max(length, parent_length > 0 ? 0.3f * parent_length : 0.02f * search->size);
    if (own->part == SINEW_PART_FINGER && parent_length > 0)
        length = sn_min(length, 2 * parent_length);
    float nearest = INFINITY;
    sinew_vec3 tail = sn_add_scaled(own->head, direction, length);
    search->joints[bone].free_end = true;
    for (int other = 0; other < search->count; other++) {
        sinew_vec3 span = toward(search, bone, other);
        float distance = sn_length(span);
        float reach = is_loose_end_of(search, other, bone) ? sn_max(3 * parent_length, 1.5f * length) : 1.5f * length;
        if (distance < sn_min(nearest, reach) && distance > SHORTEST * search->size &&
            may_end_at(own->part, search->bones[other].part) && !sn_bone_is_under(search->skeleton, bone, other) &&
            sn_dot(span, direction) > AHEAD_COSINE * distance) {
            nearest = distance;
            tail = search->bones[other].head;
            search->joints[bone].free_end = false;
        }
    }
    return tail;
}

static bool is_skull(const tail_search *search, int bone) {
    const sinew_bone *own = &search->bones[bone];
    return own->part == SINEW_PART_HEAD &&
           (own->parent < 0 || !(sn_part_bit(search->bones[own->parent].part) & SN_HEAD_PARTS));
}

static sinew_vec3 guess_tail(tail_search *search, int bone) {
    const sinew_bone *own = &search->bones[bone];
    joint *links = &search->joints[bone];
    sinew_vec3 direction = {0, 1, 0};
    if (own->parent >= 0) {
        links->sign = search->joints[own->parent].sign;
        sinew_vec3 parent_span = sn_sub(search->tails[own->parent], search->bones[own->parent].head);
        direction = sn_unit_or(toward(search, own->parent, bone), sn_unit_or(parent_span, direction));
    }
    int child = search->axis == NO_AXIS ? straightest_child(search, bone, direction)
                                        : aligned_child(search, bone, search->axis);
    if (search->axis != NO_AXIS) {
        sinew_vec3 line = local_axis(own, search->axis);
        if (child >= 0)
            links->sign = sn_dot(toward(search, bone, child), line) < 0 ? -1 : 1;
        direction = sn_scale(line, links->sign);
    }
    if (child < 0 && links->first_child >= 0 && search->joints[links->first_child].next_sibling < 0)
        child = links->first_child;
    if (child >= 0 && search->bones[child].deforms && is_skull(search, bone) &&
        (search->axis == NO_AXIS || aligned_child(search, bone, search->axis) < 0))
        child = -1;
    if (child >= 0)
        return search->bones[child].head;
    return own->deforms || links->first_child >= 0 ? free_tail(search, bone, direction) : own->head;
}

static int nearest_bone(const tail_search *search, sinew_vec3 point) {
    int nearest = -1;
    float least = INFINITY;
    for (int bone = 0; bone < search->count; bone++) {
        float distance = sn_segment_distance(point, search->bones[bone].head, search->tails[bone]);
        if (search->bones[bone].deforms && distance < least) {
            least = distance;
            nearest = bone;
        }
    }
    return nearest;
}

/* Points each free end through the middle of the surface that is nearest to its bone. */
static void refit_free_ends(const tail_search *search, sinew_vec4 *sums) {
    const sinew_surface *surface = search->surface;
    for (int bone = 0; bone < search->count; bone++)
        sums[bone] = (sinew_vec4){0};
    for (size_t vertex = 0; vertex < surface->vertex_count; vertex += surface->vertex_count / REFIT_SAMPLES + 1) {
        sinew_vec3 point = surface->positions[vertex];
        int bone = nearest_bone(search, sn_to_model(surface, point));
        if (bone >= 0)
            sums[bone] =
                (sinew_vec4){sums[bone].x + point.x, sums[bone].y + point.y, sums[bone].z + point.z, sums[bone].w + 1};
    }
    for (int bone = 0; bone < search->count; bone++) {
        sinew_vec4 sum = sums[bone];
        if (!search->joints[bone].free_end || sum.w == 0)
            continue;
        sinew_vec3 middle = sn_to_model(surface, sn_scale(sn_vec3(sum.x, sum.y, sum.z), 1 / sum.w));
        if (sn_distance(middle, search->bones[bone].head) > SHORTEST * search->size)
            search->tails[bone] = sn_lerp(search->bones[bone].head, middle, 2);
    }
}

sinew_status sn_find_tails(sn_arena *scratch, const sinew_skeleton *skeleton, const sinew_surface *surface,
                           sinew_vec3 *tails) {
    size_t count = (size_t)skeleton->count;
    tail_search search = {skeleton, skeleton->bones, skeleton->count, surface, tails, SN_NEW(scratch, joint, count)};
    sinew_vec4 *sums = SN_NEW(scratch, sinew_vec4, count);
    SN_TRY(sn_arena_status(scratch));
    for (size_t bone = 0; bone < count; bone++)
        tails[bone] = skeleton->bones[bone].head;
    sinew_vec3 low, high;
    sn_bounds(tails, count, &low, &high);
    float spread = sn_largest(sn_sub(high, low));
    search.size = surface ? surface->size : spread > 0 ? spread : 1;
    list_children(&search);
    search.axis = habitual_axis(&search);
    bool refits = false;
    for (int bone = 0; bone < skeleton->count; bone++) {
        const sinew_bone *own = &skeleton->bones[bone];
        tails[bone] = sn_distance_squared(own->head, own->tail) > 0 ? own->tail : guess_tail(&search, bone);
        refits |= surface && search.axis == NO_AXIS && search.joints[bone].free_end;
    }
    for (int round = 0; refits && round < REFITS; round++)
        refit_free_ends(&search, sums);
    return SINEW_OK;
}

sinew_status sinew_infer_tails(sinew_context *context, sinew_skeleton *skeleton, const sinew_surface *surface) {
    sn_arena scratch = sn_arena_make(context);
    sinew_vec3 *tails = SN_NEW(&scratch, sinew_vec3, (size_t)skeleton->count);
    sinew_status status = tails ? sn_find_tails(&scratch, skeleton, surface, tails) : sn_arena_status(&scratch);
    for (int bone = 0; status == SINEW_OK && bone < skeleton->count; bone++)
        skeleton->bones[bone].tail = tails[bone];
    sn_arena_free(&scratch);
    return status;
}
