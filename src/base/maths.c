#include "base/maths.h"

sinew_vec3 sn_perpendicular(sinew_vec3 a) {
    sinew_vec3 square = fabsf(a.x) > fabsf(a.z) ? sn_vec3(-a.y, a.x, 0) : sn_vec3(0, -a.z, a.y);
    return sn_unit_or(square, sn_vec3(1, 0, 0));
}

void sn_bounds(const sinew_vec3 *points, size_t count, sinew_vec3 *low, sinew_vec3 *high) {
    sinew_vec3 least = count ? points[0] : sn_vec3(0, 0, 0), most = least;
    for (size_t i = 1; i < count; i++) {
        least = sn_lower(least, points[i]);
        most = sn_upper(most, points[i]);
    }
    *low = least;
    *high = most;
}

size_t sn_first_out_of_range(const uint32_t *indices, size_t count, size_t limit) {
    enum { RUN = 64 }; /* with no exit inside it, so that it is vectorised */
    uint32_t bound = (uint32_t)sn_min_size(limit, UINT32_MAX);
    size_t at = 0;
    for (; at + RUN <= count; at += RUN) {
        uint32_t beyond = 0;
        for (size_t i = 0; i < RUN; i++)
            beyond |= indices[at + i] >= bound;
        if (beyond)
            break;
    }
    while (at < count && indices[at] < limit)
        at++;
    return at;
}

sinew_quat sn_quat_unit(sinew_quat q) {
    float length = sqrtf(sn_quat_dot(q, q));
    if (!(length > 1e-18f) || !isfinite(length))
        return SN_QUAT_IDENTITY;
    return (sinew_quat){q.x / length, q.y / length, q.z / length, q.w / length};
}

sinew_quat sn_quat_about(sinew_vec3 unit_axis, float angle) {
    sinew_vec3 part = sn_scale(unit_axis, sinf(angle / 2));
    return (sinew_quat){part.x, part.y, part.z, cosf(angle / 2)};
}

sinew_quat sn_quat_between(sinew_vec3 from, sinew_vec3 to) {
    from = sn_unit(from);
    to = sn_unit(to);
    sinew_vec3 axis = sn_cross(from, to);
    if (sn_length(axis) < 1e-6f)
        return sn_dot(from, to) < 0 ? sn_quat_about(sn_perpendicular(from), SN_PI) : SN_QUAT_IDENTITY;
    return sn_quat_about(sn_unit(sn_reject(axis, from)), sn_angle(from, to));
}

sinew_quat sn_quat_from_axes(sinew_vec3 x, sinew_vec3 y, sinew_vec3 z) {
    /* Each form is the quaternion times one of its own components; take one whose factor is large. */
    if (x.x + y.y + z.z > 0)
        return sn_quat_unit((sinew_quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z});
    if (x.x >= y.y && x.x >= z.z)
        return sn_quat_unit((sinew_quat){1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y});
    if (y.y >= z.z)
        return sn_quat_unit((sinew_quat){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z});
    return sn_quat_unit((sinew_quat){x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x});
}

sinew_quat sn_quat_aim(sinew_vec3 y, sinew_vec3 x_hint) {
    y = sn_unit_or(y, sn_vec3(0, 1, 0));
    sinew_vec3 x = sn_reject(sn_unit(x_hint), y);
    x = sn_length(x) > 1e-4f ? sn_unit(sn_reject(x, y)) : sn_perpendicular(y);
    return sn_quat_from_axes(x, y, sn_cross(x, y));
}

sinew_quat sn_quat_slerp(sinew_quat a, sinew_quat b, float t) {
    float cosine = sn_quat_dot(a, b), of_a = 1 - t, of_b = t;
    if (fabsf(cosine) < 0.9995f) {
        float angle = acosf(fabsf(cosine));
        of_a = sinf(of_a * angle);
        of_b = sinf(of_b * angle);
    }
    if (cosine < 0)
        of_b = -of_b;
    return sn_quat_unit((sinew_quat){a.x * of_a + b.x * of_b, a.y * of_a + b.y * of_b, a.z * of_a + b.z * of_b,
                                     a.w * of_a + b.w * of_b});
}

sinew_matrix sn_matrix_mul(const sinew_matrix *a, const sinew_matrix *b) {
    return sn_matrix_from_columns(
        sn_matrix_vector(a, sn_matrix_column(b, 0)), sn_matrix_vector(a, sn_matrix_column(b, 1)),
        sn_matrix_vector(a, sn_matrix_column(b, 2)), sn_matrix_point(a, sn_matrix_column(b, 3)));
}

static double cofactor(const sinew_matrix *m, int row, int column) {
    int r1 = (row + 1) % 3, r2 = (row + 2) % 3, c1 = (column + 1) % 3, c2 = (column + 2) % 3;
    return (double)m->rows[r1][c1] * m->rows[r2][c2] - (double)m->rows[r1][c2] * m->rows[r2][c1];
}

double sn_matrix_determinant(const sinew_matrix *m) {
    return m->rows[0][0] * cofactor(m, 0, 0) + m->rows[0][1] * cofactor(m, 0, 1) + m->rows[0][2] * cofactor(m, 0, 2);
}

bool sn_matrix_invert(const sinew_matrix *m, sinew_matrix *inverse) {
    double determinant = sn_matrix_determinant(m), box = 1;
    for (int column = 0; column < 3; column++)
        box *= sn_length(sn_matrix_column(m, column));
    if (!(fabs(determinant) > 1e-7 * box))
        return false;
    sinew_matrix result;
    for (int row = 0; row < 3; row++) {
        double shift = 0;
        for (int column = 0; column < 3; column++) {
            double value = cofactor(m, column, row) / determinant;
            result.rows[row][column] = (float)value;
            shift -= value * m->rows[column][3];
        }
        result.rows[row][3] = (float)shift;
    }
    *inverse = result;
    return true;
}

sinew_matrix sn_matrix_from_transform(sinew_transform transform) {
    sinew_quat q = transform.rotation;
    sinew_vec3 x = {1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.z * q.w), 2 * (q.x * q.z - q.y * q.w)};
    sinew_vec3 y = {2 * (q.x * q.y - q.z * q.w), 1 - 2 * (q.x * q.x + q.z * q.z), 2 * (q.y * q.z + q.x * q.w)};
    sinew_vec3 z = {2 * (q.x * q.z + q.y * q.w), 2 * (q.y * q.z - q.x * q.w), 1 - 2 * (q.x * q.x + q.y * q.y)};
    return sn_matrix_from_columns(sn_scale(x, transform.scale.x), sn_scale(y, transform.scale.y),
                                  sn_scale(z, transform.scale.z), transform.translation);
}

sinew_matrix sn_matrix_rigid(sinew_vec3 origin, sinew_quat rotation) {
    return sn_matrix_from_transform((sinew_transform){origin, rotation, {1, 1, 1}});
}

sinew_matrix sn_matrix_rigid_inverse(sinew_vec3 origin, sinew_quat rotation) {
    sinew_quat back = sn_quat_inverse(rotation);
    return sn_matrix_rigid(sn_rotate(back, sn_scale(origin, -1)), back);
}

sinew_transform sn_matrix_decompose_like(const sinew_matrix *m, const sinew_matrix *unhidden) {
    float handedness = sn_matrix_determinant(unhidden) < 0 ? -1.0f : 1.0f;
    return (sinew_transform){
        sn_matrix_column(m, 3),
        sn_quat_aim(sn_matrix_column(unhidden, 1), sn_scale(sn_matrix_column(unhidden, 0), handedness)),
        {handedness * sn_length(sn_matrix_column(m, 0)), sn_length(sn_matrix_column(m, 1)),
         sn_length(sn_matrix_column(m, 2))}};
}

sinew_transform sn_matrix_decompose(const sinew_matrix *m) { return sn_matrix_decompose_like(m, m); }

static float unhidden_scale(float scale) { return fabsf(scale) < 1e-5f ? 1 : scale; }

sinew_transform sn_transform_unhidden(sinew_transform transform) {
    sinew_vec3 scale = transform.scale;
    transform.scale = sn_vec3(unhidden_scale(scale.x), unhidden_scale(scale.y), unhidden_scale(scale.z));
    return transform;
}
