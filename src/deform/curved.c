/* The joints of a curved bone, which lie on a cubic Bezier curve whose handles follow the neighbouring bones.
   The results are those of Blender's bendy bones with automatic handles; docs/deform.md has the rules. */
#include "deform/bones.h"

enum { LENGTH_CHORDS = 32 };

/* Nearer than this (squared) to -Y, a direction has no shortest rotation worth the name. */
static const float OPPOSITE_SQUARED = 6.25e-8f;
/* An end tangent shorter than this share of the curve's bend is lengthened by it. */
static const float LEAST_TANGENT = 0.1f;

typedef struct handle {
    sinew_vec3 direction;
    float roll;
} handle;

sinew_matrix sn_roll_frame(sinew_vec3 direction, float roll) {
    float x = direction.x, y = direction.y, z = direction.z, aside = x * x + z * z;
    float k = y < 0 ? aside / (1 - y) : 1 + y;
    sinew_matrix swing = {{{-1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, 1, 0}}};
    if (y >= 0 || aside > OPPOSITE_SQUARED)
        swing = sn_matrix_from_columns(sn_vec3(1 - x * x / k, -x, -x * z / k), direction,
                                       sn_vec3(-x * z / k, -z, 1 - z * z / k), sn_vec3(0, 0, 0));
    sinew_matrix twist = sn_matrix_rigid(sn_vec3(0, 0, 0), sn_quat_about(sn_vec3(0, 1, 0), roll));
    return sn_matrix_mul(&swing, &twist);
}

/* How far a neighbour is turned about the handle. Under shear, the choice among the four forms shows. */
static float twist_about(sinew_vec3 direction, const sinew_matrix *neighbour) {
    sinew_matrix frame = sn_roll_frame(direction, 0);
    float side = sn_matrix_determinant(neighbour) < 0 ? -1.0f : 1.0f, m[3][3];
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            m[row][column] = side * sn_dot(sn_matrix_column(&frame, row), sn_unit(sn_matrix_column(neighbour, column)));
    float a = m[0][0], b = m[1][1], c = m[2][2], y = m[0][2] - m[2][0], w = 1 + a + b + c;
    if (c < 0 && a > b) {
        y = m[0][1] + m[1][0];
        w = m[2][1] - m[1][2];
    } else if (c < 0) {
        w = y;
        y = 1 - a + b - c;
    } else if (a < -b) {
        y = m[1][2] + m[2][1];
        w = m[1][0] - m[0][1];
    }
    return 2 * atan2f(w < 0 ? -y : y, fabsf(w));
}

static handle handle_toward(const sn_posed_bone *neighbour, bool is_next, bool posed, const sinew_matrix *into_bone,
                            sinew_vec3 end) {
    sinew_matrix frame = sn_matrix_mul(into_bone, posed ? &neighbour->posed : &neighbour->rest);
    bool curved = neighbour->segments > 1;
    sinew_vec3 from = sn_matrix_column(&frame, 3), to = curved ? end : sn_vec3(0, 0, 0);
    if (is_next) {
        from = curved ? sn_vec3(0, 0, 0) : end;
        to = sn_matrix_point(&frame, sn_vec3(0, neighbour->length, 0));
    }
    sinew_vec3 direction = sn_unit_or(sn_sub(to, from), sn_vec3(0, 1, 0));
    return (handle){direction, curved && !is_next ? 0 : twist_about(direction, &frame)};
}

sinew_vec3 sn_bezier_point(const sinew_vec3 controls[4], float t, sinew_vec3 *tangent) {
    sinew_vec3 a = sn_lerp(controls[0], controls[1], t), b = sn_lerp(controls[1], controls[2], t);
    sinew_vec3 before = sn_lerp(a, b, t), after = sn_lerp(b, sn_lerp(controls[2], controls[3], t), t);
    *tangent = sn_sub(after, before);
    return sn_lerp(before, after, t);
}

static sinew_vec3 end_tangent(const sinew_vec3 controls[4], sinew_vec3 tangent) {
    sinew_vec3 bend = sn_sub(sn_sub(controls[2], controls[1]), tangent);
    float length = sn_length(tangent), bend_length = sn_length(bend);
    if (length < LEAST_TANGENT * bend_length)
        return sn_add_scaled(tangent, bend, LEAST_TANGENT - length / bend_length);
    return tangent;
}

/* The curve's parameter at each joint. Each segment is longer than the last by one factor, `growth` in all. */
static void space_joints(const sinew_vec3 controls[4], int segments, float growth, float *parameters) {
    float lengths[LENGTH_CHORDS + 1] = {0}, marks[SINEW_MAX_SEGMENTS + 1] = {0};
    sinew_vec3 last = controls[0], tangent;
    for (int i = 1; i <= LENGTH_CHORDS; i++) {
        sinew_vec3 point = sn_bezier_point(controls, (float)i / LENGTH_CHORDS, &tangent);
        lengths[i] = lengths[i - 1] + sn_distance(last, point);
        last = point;
    }
    for (int i = 0; i < segments; i++)
        marks[i + 1] = marks[i] + powf(growth, (float)i / (float)(segments - 1));
    parameters[0] = 0;
    parameters[segments] = 1;
    for (int i = 1, chord = 1; i < segments; i++) {
        float wanted = lengths[LENGTH_CHORDS] * marks[i] / marks[segments];
        while (chord < LENGTH_CHORDS && lengths[chord] <= wanted)
            chord++;
        float back = sn_clamp((lengths[chord] - wanted) / (lengths[chord] - lengths[chord - 1]), 0, 1);
        parameters[i] = ((float)chord - back) / LENGTH_CHORDS;
    }
}

static sinew_matrix scaling(sinew_vec3 by) {
    return (sinew_matrix){{{by.x, 0, 0, 0}, {0, by.y, 0, 0}, {0, 0, by.z, 0}}};
}

static void place_controls(const sinew_bone_curve *curve, const handle handles[2], sinew_vec3 end, sinew_vec3 scale,
                           sinew_vec3 controls[4]) {
    /* The reach that makes the curve a circular arc when the handles allow one. */
    float reach = 2 * end.y / (3 * (1 + cosf(sn_angle(handles[0].direction, handles[1].direction) / 2)));
    sinew_vec3 offset_in = sn_mul(scale, sn_vec3(curve->offset_in.x, 0, curve->offset_in.y));
    sinew_vec3 offset_out = sn_mul(scale, sn_vec3(curve->offset_out.x, 0, curve->offset_out.y));
    controls[0] = sn_vec3(0, 0, 0);
    controls[1] = sn_add_scaled(offset_in, handles[0].direction, reach * curve->ease_in);
    controls[2] = sn_add_scaled(sn_add(end, offset_out), handles[1].direction, -reach * curve->ease_out);
    controls[3] = end;
}

void sn_curve_joints(const sn_posed_bone *bones, int index, const sinew_bone_curve *curve, bool posed,
                     sinew_matrix *joints) {
    const sn_posed_bone *bone = &bones[index];
    const sinew_matrix *frame = posed ? &bone->posed : &bone->rest;
    sinew_vec3 scale = {sn_length(sn_matrix_column(frame, 0)), sn_length(sn_matrix_column(frame, 1)),
                        sn_length(sn_matrix_column(frame, 2))};
    sinew_matrix inverse = SN_MATRIX_IDENTITY;
    bool whole = sn_matrix_invert(frame, &inverse); /* a flattened bone cannot place its neighbours */
    if (!whole)
        scale = sn_vec3(1, 1, 1);
    sinew_matrix grow = scaling(scale), shrink = scaling(sn_vec3(1 / scale.x, 1 / scale.y, 1 / scale.z));
    sinew_matrix into_bone = sn_matrix_mul(&grow, &inverse);

    sinew_vec3 end = {0, bone->length * scale.y, 0}, controls[4];
    handle handles[2] = {{{0, 1, 0}, 0}, {{0, 1, 0}, 0}};
    if (whole && bone->previous >= 0)
        handles[0] = handle_toward(&bones[bone->previous], false, posed, &into_bone, end);
    if (whole && bone->next >= 0)
        handles[1] = handle_toward(&bones[bone->next], true, posed, &into_bone, end);
    place_controls(curve, handles, end, scale, controls);

    float parameters[SINEW_MAX_SEGMENTS + 1];
    float growth = sn_max(curve->scale_out.y, 1e-4f) / sn_max(curve->scale_in.y, 1e-4f);
    space_joints(controls, bone->segments, growth, parameters);
    for (int i = 0; i <= bone->segments; i++) {
        float along = (float)i / (float)bone->segments;
        sinew_vec3 tangent, point = sn_bezier_point(controls, parameters[i], &tangent);
        if (i == 0 || i == bone->segments)
            tangent = end_tangent(controls, tangent);
        float roll = sn_mix(handles[0].roll + curve->roll_in, handles[1].roll + curve->roll_out, along);
        sinew_matrix axes = sn_roll_frame(sn_unit_or(tangent, sn_vec3(0, 1, 0)), roll);
        sinew_vec3 girth = sn_lerp(curve->scale_in, curve->scale_out, along);
        sinew_matrix joint = sn_matrix_from_columns(sn_scale(sn_matrix_column(&axes, 0), scale.x * girth.x),
                                                    sn_scale(sn_matrix_column(&axes, 1), scale.y),
                                                    sn_scale(sn_matrix_column(&axes, 2), scale.z * girth.z), point);
        joints[i] = sn_matrix_mul(&shrink, &joint);
    }
}
