#include "base/maths.h"
#include "geometry/bvh_layout.h"

/* Of the fourteen rays from an enclosed point, so many may leave through holes. */
enum { MOST_ESCAPES = 2 };

bool sn_bvh_ray(const sn_bvh *bvh, sinew_vec3 origin, sinew_vec3 direction, float reach, sn_bvh_filter *filter,
                void *user, sn_bvh_hit *hit) {
    sn_bvh_query query = {origin, direction, reach, filter, user, false};
    if (bvh->node_count == 0 || !SN_PICK_KERNEL(bvh->simd, sn_bvh_trace)(bvh, &query, hit))
        return false;
    hit->position = sn_add_scaled(origin, direction, hit->distance);
    return true;
}

static void keep_if_nearer(sn_bvh_hit *hit, sinew_vec3 point, const sinew_vec3 corners[3], float u, float v) {
    sinew_vec3 position = sn_add_scaled(sn_lerp(corners[0], corners[1], u), sn_sub(corners[2], corners[0]), v);
    float distance = sn_distance(point, position);
    if (!(distance >= hit->distance))
        *hit = (sn_bvh_hit){hit->triangle, distance, u, v, position};
}

/* Fills in the point of the hit's triangle that is nearest: on one of its edges, or else inside. */
static void place_hit(const sinew_mesh *mesh, sinew_vec3 point, sn_bvh_hit *hit) {
    const uint32_t *indices = mesh->indices + 3 * (size_t)hit->triangle;
    const sinew_vec3 corners[3] = {mesh->positions[indices[0]], mesh->positions[indices[1]],
                                   mesh->positions[indices[2]]};
    hit->distance = NAN;
    keep_if_nearer(hit, point, corners, sn_along_segment(point, corners[0], corners[1]), 0);
    keep_if_nearer(hit, point, corners, 0, sn_along_segment(point, corners[0], corners[2]));
    float along = sn_along_segment(point, corners[1], corners[2]);
    keep_if_nearer(hit, point, corners, 1 - along, along);

    sinew_vec3 first = sn_sub(corners[1], corners[0]), second = sn_sub(corners[2], corners[0]);
    sinew_vec3 normal = sn_cross(first, second), offset = sn_sub(point, corners[0]);
    float square = sn_dot(normal, normal);
    float u = sn_dot(sn_cross(offset, second), normal), v = sn_dot(sn_cross(first, offset), normal);
    if (u > 0 && v > 0 && u + v < square)
        keep_if_nearer(hit, point, corners, u / square, v / square);
}

static bool find_nearest(const sn_bvh *bvh, const sn_bvh_query *query, sn_bvh_hit *hit) {
    if (bvh->node_count == 0 || !SN_PICK_KERNEL(bvh->simd, sn_bvh_approach)(bvh, query, hit))
        return false;
    place_hit(&bvh->mesh, query->origin, hit);
    return true;
}

bool sn_bvh_nearest(const sn_bvh *bvh, sinew_vec3 point, float reach, sn_bvh_filter *filter, void *user,
                    sn_bvh_hit *hit) {
    return find_nearest(bvh, &(sn_bvh_query){.origin = point, .reach = reach, .filter = filter, .user = user}, hit);
}

bool sn_bvh_nearest_by_group(const sn_bvh *bvh, sinew_vec3 point, float reach, sn_bvh_filter *filter, void *user,
                             sn_bvh_hit *hit) {
    sn_bvh_query query = {.origin = point, .reach = reach, .filter = filter, .user = user, .by_group = true};
    return find_nearest(bvh, &query, hit);
}

bool sn_bvh_inside(const sn_bvh *bvh, sinew_vec3 point) {
    static const sinew_vec3 lines[] = {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}, {1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {-1, 1, 1}};
    int escapes = 0;
    for (size_t ray = 0; ray < 2 * SN_COUNT(lines) && escapes <= MOST_ESCAPES; ray++) {
        sn_bvh_hit hit;
        sinew_vec3 direction = sn_scale(sn_unit(lines[ray / 2]), ray % 2 ? -1.0f : 1.0f);
        escapes += !sn_bvh_ray(bvh, point, direction, INFINITY, NULL, NULL, &hit);
    }
    return escapes <= MOST_ESCAPES;
}
