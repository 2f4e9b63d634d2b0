#include "soft/shapes.h"

static const float REGULAR_VOLUME = 0.11785113f; /* with edges of 1 */

float sn_tet_size(const sn_tet_shape *shape) {
    float squares = 0;
    for (int edge = 0; edge < SN_TET_EDGES; edge++)
        squares += sn_distance_squared(shape->at[sn_edge_corner(edge, 0)], shape->at[sn_edge_corner(edge, 1)]);
    return sqrtf(squares / SN_TET_EDGES);
}

float sn_tet_quality(const sn_tet_shape *shape) {
    float size = sn_tet_size(shape), regular = REGULAR_VOLUME * size * size * size;
    return regular > 0 ? sn_tet_volume(shape) / regular : 0;
}

void sn_tet_gradients(const sn_tet_shape *shape, sinew_vec3 gradients[3]) {
    const sinew_vec3 *at = shape->at;
    sinew_vec3 b = sn_sub(at[1], at[0]), c = sn_sub(at[2], at[0]), d = sn_sub(at[3], at[0]);
    float determinant = sn_dot(b, sn_cross(c, d)), inverse = determinant != 0 ? 1 / determinant : 0;
    gradients[0] = sn_scale(sn_cross(c, d), inverse);
    gradients[1] = sn_scale(sn_cross(d, b), inverse);
    gradients[2] = sn_scale(sn_cross(b, c), inverse);
}

sinew_vec3 sn_tet_shares(const sn_tet_shape *shape, sinew_vec3 point) {
    sinew_vec3 gradients[3], offset = sn_sub(point, shape->at[0]);
    sn_tet_gradients(shape, gradients);
    return sn_vec3(sn_dot(gradients[0], offset), sn_dot(gradients[1], offset), sn_dot(gradients[2], offset));
}

sinew_vec3 sn_tet_point(const sn_tet_shape *shape, sinew_vec3 shares) {
    sinew_vec3 offset = sn_scale(sn_sub(shape->at[1], shape->at[0]), shares.x);
    offset = sn_add_scaled(offset, sn_sub(shape->at[2], shape->at[0]), shares.y);
    return sn_add(shape->at[0], sn_add_scaled(offset, sn_sub(shape->at[3], shape->at[0]), shares.z));
}

sinew_vec3 sn_tet_nearest(const sn_tet_shape *shape, sinew_vec3 point) {
    sinew_vec3 best = point;
    float least = INFINITY;
    for (int face = 0; face < 4; face++) {
        sinew_vec3 at[3];
        for (int i = 0; i < 3; i++)
            at[i] = shape->at[sinew_tet_face_corner(face, i)];
        if (sn_dot(sn_triangle_area(at), sn_sub(point, at[0])) <= 0)
            continue;
        sinew_vec3 nearest = sn_triangle_point(at, sn_triangle_nearest(at, point));
        if (sn_distance_squared(nearest, point) < least) {
            least = sn_distance_squared(nearest, point);
            best = nearest;
        }
    }
    return best;
}

sinew_vec3 sn_triangle_shares(const sinew_vec3 at[3], sinew_vec3 point) {
    sinew_vec3 b = sn_sub(at[1], at[0]), c = sn_sub(at[2], at[0]), offset = sn_sub(point, at[0]);
    sinew_vec3 area = sn_cross(b, c);
    float squared = sn_dot(area, area);
    if (!(squared > 1e-36f))
        return sn_vec3(1, 0, 0);
    float y = sn_dot(sn_cross(offset, c), area) / squared, z = sn_dot(sn_cross(b, offset), area) / squared;
    return sn_vec3(1 - y - z, y, z);
}

sinew_vec3 sn_triangle_nearest(const sinew_vec3 at[3], sinew_vec3 point) {
    sinew_vec3 shadow = sn_triangle_shares(at, point), best = {1, 0, 0};
    if (shadow.x >= 0 && shadow.y >= 0 && shadow.z >= 0)
        return shadow;
    float least = INFINITY;
    for (int opposite = 0; opposite < 3; opposite++) {
        if (sn_component(shadow, opposite) >= 0)
            continue;
        int from = (opposite + 1) % 3, to = (opposite + 2) % 3;
        float shares[3] = {0}, t = sn_along_segment(point, at[from], at[to]);
        float squared = sn_distance_squared(point, sn_lerp(at[from], at[to], t));
        shares[from] = 1 - t;
        shares[to] = t;
        if (squared < least) {
            least = squared;
            best = sn_vec3(shares[0], shares[1], shares[2]);
        }
    }
    return best;
}
