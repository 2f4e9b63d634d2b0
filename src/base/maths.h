/* Vectors, quaternions and affine matrices. Products apply their right side first. */
#ifndef SN_BASE_MATHS_H
#define SN_BASE_MATHS_H

#include <math.h>

#include "sinew/base.h"

#define SN_PI 3.14159265358979323846f
#define SN_QUAT_IDENTITY ((sinew_quat){0, 0, 0, 1})
#define SN_MATRIX_IDENTITY ((sinew_matrix){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})
#define SN_TRANSFORM_IDENTITY ((sinew_transform){{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}})

static inline float sn_min(float a, float b) { return a < b ? a : b; }
static inline float sn_max(float a, float b) { return a > b ? a : b; }
/* NaN gives `low`. */
static inline float sn_clamp(float value, float low, float high) { return sn_min(sn_max(value, low), high); }
static inline float sn_mix(float a, float b, float t) { return a + (b - a) * t; }
static inline float sn_square(float value) { return value * value; }
static inline float sn_radians(float degrees) { return degrees * (SN_PI / 180); }
static inline float sn_smoothstep(float from, float to, float value) {
    float t = sn_clamp((value - from) / (to - from), 0, 1);
    return t * t * (3 - 2 * t);
}
static inline int sn_min_int(int a, int b) { return a < b ? a : b; }
static inline int sn_max_int(int a, int b) { return a > b ? a : b; }
static inline int sn_clamp_int(int value, int low, int high) { return sn_min_int(sn_max_int(value, low), high); }
static inline size_t sn_min_size(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t sn_max_size(size_t a, size_t b) { return a > b ? a : b; }

static inline sinew_vec3 sn_vec3(float x, float y, float z) { return (sinew_vec3){x, y, z}; }
static inline float sn_component(sinew_vec3 a, int axis) { return axis == 0 ? a.x : axis == 1 ? a.y : a.z; }
static inline sinew_vec3 sn_add(sinew_vec3 a, sinew_vec3 b) { return sn_vec3(a.x + b.x, a.y + b.y, a.z + b.z); }
static inline sinew_vec3 sn_sub(sinew_vec3 a, sinew_vec3 b) { return sn_vec3(a.x - b.x, a.y - b.y, a.z - b.z); }
static inline sinew_vec3 sn_mul(sinew_vec3 a, sinew_vec3 b) { return sn_vec3(a.x * b.x, a.y * b.y, a.z * b.z); }
static inline sinew_vec3 sn_scale(sinew_vec3 a, float by) { return sn_vec3(a.x * by, a.y * by, a.z * by); }
static inline sinew_vec3 sn_add_scaled(sinew_vec3 a, sinew_vec3 b, float by) { return sn_add(a, sn_scale(b, by)); }
static inline sinew_vec3 sn_lerp(sinew_vec3 a, sinew_vec3 b, float t) { return sn_add_scaled(a, sn_sub(b, a), t); }
static inline float sn_dot(sinew_vec3 a, sinew_vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline float sn_length(sinew_vec3 a) { return sqrtf(sn_dot(a, a)); }
static inline float sn_distance(sinew_vec3 a, sinew_vec3 b) { return sn_length(sn_sub(a, b)); }
static inline float sn_distance_squared(sinew_vec3 a, sinew_vec3 b) { return sn_dot(sn_sub(a, b), sn_sub(a, b)); }
static inline bool sn_finite(sinew_vec3 a) { return isfinite(a.x) && isfinite(a.y) && isfinite(a.z); }
static inline float sn_largest(sinew_vec3 a) { return sn_max(a.x, sn_max(a.y, a.z)); }
static inline sinew_vec3 sn_lower(sinew_vec3 a, sinew_vec3 b) {
    return sn_vec3(sn_min(a.x, b.x), sn_min(a.y, b.y), sn_min(a.z, b.z));
}
static inline sinew_vec3 sn_upper(sinew_vec3 a, sinew_vec3 b) {
    return sn_vec3(sn_max(a.x, b.x), sn_max(a.y, b.y), sn_max(a.z, b.z));
}
static inline sinew_vec3 sn_cross(sinew_vec3 a, sinew_vec3 b) {
    return sn_vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
static inline sinew_vec3 sn_unit_or(sinew_vec3 a, sinew_vec3 fallback) {
    float length = sn_length(a);
    return length > 1e-18f ? sn_scale(a, 1 / length) : fallback;
}
/* The zero vector stays zero. */
static inline sinew_vec3 sn_unit(sinew_vec3 a) { return sn_unit_or(a, sn_vec3(0, 0, 0)); }
/* The part of `a` that is square to the unit `axis`. */
static inline sinew_vec3 sn_reject(sinew_vec3 a, sinew_vec3 axis) { return sn_add_scaled(a, axis, -sn_dot(a, axis)); }
static inline float sn_angle(sinew_vec3 a, sinew_vec3 b) { return atan2f(sn_length(sn_cross(a, b)), sn_dot(a, b)); }
/* Where the segment is nearest to the point, from 0 at `a` to 1 at `b`. */
static inline float sn_along_segment(sinew_vec3 point, sinew_vec3 a, sinew_vec3 b) {
    sinew_vec3 span = sn_sub(b, a);
    return sn_clamp(sn_dot(sn_sub(point, a), span) / sn_max(sn_dot(span, span), 1e-36f), 0, 1);
}
static inline float sn_segment_distance(sinew_vec3 point, sinew_vec3 a, sinew_vec3 b) {
    return sn_distance(point, sn_lerp(a, b, sn_along_segment(point, a, b)));
}
/* Some unit vector that is square to `a`. */
sinew_vec3 sn_perpendicular(sinew_vec3 a);
/* Both are zero when there are no points. */
void sn_bounds(const sinew_vec3 *points, size_t count, sinew_vec3 *low, sinew_vec3 *high);
/* The place of the first index that is not below `limit`, or `count` if all are. */
size_t sn_first_out_of_range(const uint32_t *indices, size_t count, size_t limit);

static inline float sn_quat_dot(sinew_quat a, sinew_quat b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
static inline sinew_quat sn_quat_inverse(sinew_quat q) { return (sinew_quat){-q.x, -q.y, -q.z, q.w}; }
static inline sinew_quat sn_quat_mul(sinew_quat a, sinew_quat b) {
    return (sinew_quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}
static inline sinew_vec3 sn_rotate(sinew_quat q, sinew_vec3 a) {
    sinew_vec3 axis = {q.x, q.y, q.z}, twice = sn_scale(sn_cross(axis, a), 2);
    return sn_add(sn_add_scaled(a, twice, q.w), sn_cross(axis, twice));
}
/* Zero gives the identity. */
sinew_quat sn_quat_unit(sinew_quat q);
sinew_quat sn_quat_about(sinew_vec3 unit_axis, float angle);
/* The shortest turn between two directions of any length. The identity if either is zero. */
sinew_quat sn_quat_between(sinew_vec3 from, sinew_vec3 to);
/* The rotation that takes X, Y and Z to these orthonormal, right-handed axes. */
sinew_quat sn_quat_from_axes(sinew_vec3 x, sinew_vec3 y, sinew_vec3 z);
/* The rotation that takes Y along `y`, and X as near to `x_hint` as it can be. */
sinew_quat sn_quat_aim(sinew_vec3 y, sinew_vec3 x_hint);
/* Goes the short way round. */
sinew_quat sn_quat_slerp(sinew_quat a, sinew_quat b, float t);

static inline sinew_vec3 sn_matrix_column(const sinew_matrix *m, int column) {
    return sn_vec3(m->rows[0][column], m->rows[1][column], m->rows[2][column]);
}
static inline sinew_matrix sn_matrix_from_columns(sinew_vec3 x, sinew_vec3 y, sinew_vec3 z, sinew_vec3 origin) {
    return (sinew_matrix){{{x.x, y.x, z.x, origin.x}, {x.y, y.y, z.y, origin.y}, {x.z, y.z, z.z, origin.z}}};
}
static inline sinew_vec3 sn_matrix_vector(const sinew_matrix *m, sinew_vec3 a) {
    return sn_vec3(m->rows[0][0] * a.x + m->rows[0][1] * a.y + m->rows[0][2] * a.z,
                   m->rows[1][0] * a.x + m->rows[1][1] * a.y + m->rows[1][2] * a.z,
                   m->rows[2][0] * a.x + m->rows[2][1] * a.y + m->rows[2][2] * a.z);
}
static inline sinew_vec3 sn_matrix_point(const sinew_matrix *m, sinew_vec3 a) {
    return sn_add(sn_matrix_vector(m, a), sn_matrix_column(m, 3));
}
sinew_matrix sn_matrix_mul(const sinew_matrix *a, const sinew_matrix *b);
double sn_matrix_determinant(const sinew_matrix *m);
/* False, leaving `inverse` as it was, if the matrix is singular. Its scale does not matter. */
bool sn_matrix_invert(const sinew_matrix *m, sinew_matrix *inverse);
sinew_matrix sn_matrix_from_transform(sinew_transform transform);
sinew_matrix sn_matrix_rigid(sinew_vec3 origin, sinew_quat rotation);
sinew_matrix sn_matrix_rigid_inverse(sinew_vec3 origin, sinew_quat rotation);
/* Keeps the direction of Y, drops shear, and gives a mirror a negative X scale. */
sinew_transform sn_matrix_decompose(const sinew_matrix *m);
/* Clips hide a bone with a scale of 0, which leaves its matrix no rotation. This gives 1 for each such scale. */
sinew_transform sn_transform_unhidden(sinew_transform transform);
/* sn_matrix_decompose with the rotation of `unhidden`, the same product made of such transforms. */
sinew_transform sn_matrix_decompose_like(const sinew_matrix *m, const sinew_matrix *unhidden);

#endif
