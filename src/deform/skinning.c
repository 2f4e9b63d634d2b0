/* The palette, and the way in to the kernels. */
#include "deform/skinning.h"

#include <string.h>

#include "base/maths.h"
#include "weights/table.h"

/* Rounding along a chain of rigid bones stays well below this. */
static const float RIGID_TOLERANCE = 2e-5f;

/* The frame's place and Y direction, with square unit axes. The case for strong shear is Blender's. */
static sinew_quat upright_rotation(const sinew_matrix *frame) {
    sinew_vec3 x = sn_matrix_column(frame, 0), z = sn_matrix_column(frame, 2);
    sinew_vec3 y = sn_unit_or(sn_matrix_column(frame, 1), sn_vec3(0, 1, 0));
    if (sn_dot(x, y) >= 1)
        x = sn_cross(y, sn_dot(x, z) < 1 ? z : sn_vec3(y.y, y.z, y.x));
    return sn_quat_aim(y, x);
}

static sn_split_motion rigid_motion(sinew_quat real, sinew_vec3 shift) {
    if (real.w < 0)
        real = (sinew_quat){-real.x, -real.y, -real.z, -real.w};
    sinew_quat half_shift = {shift.x / 2, shift.y / 2, shift.z / 2, 0};
    return (sn_split_motion){real, sn_quat_mul(half_shift, real), SN_MATRIX_IDENTITY};
}

sn_split_motion sn_split_deformation(const sinew_matrix *deformation, const sinew_matrix *rest_frame) {
    sinew_matrix posed = sn_matrix_mul(deformation, rest_frame);
    sinew_quat real = sn_quat_mul(upright_rotation(&posed), sn_quat_inverse(upright_rotation(rest_frame)));
    sinew_vec3 shift = sn_sub(sn_matrix_column(&posed, 3), sn_rotate(real, sn_matrix_column(rest_frame, 3)));
    sinew_matrix undo = sn_matrix_rigid_inverse(shift, real);
    sn_split_motion split = rigid_motion(real, shift);
    split.remainder = sn_matrix_mul(&undo, deformation);
    return split;
}

static bool is_rigid(const sinew_matrix *matrix) {
    sinew_vec3 x = sn_matrix_column(matrix, 0), y = sn_matrix_column(matrix, 1), z = sn_matrix_column(matrix, 2);
    return fabsf(sn_dot(x, x) - 1) < RIGID_TOLERANCE && fabsf(sn_dot(y, y) - 1) < RIGID_TOLERANCE &&
           fabsf(sn_dot(x, y)) < RIGID_TOLERANCE && sn_distance_squared(sn_cross(x, y), z) < sn_square(RIGID_TOLERANCE);
}

/* From cofactors, which a flattened bone still has. */
static sinew_matrix normal_matrix(const sinew_matrix *matrix) {
    sinew_vec3 x = sn_matrix_column(matrix, 0), y = sn_matrix_column(matrix, 1), z = sn_matrix_column(matrix, 2);
    float volume = (float)sn_matrix_determinant(matrix), side = volume < 0 ? -1.0f : 1.0f;
    float factor = side / sn_max(sn_square(cbrtf(volume)), 1e-6f);
    return sn_matrix_from_columns(sn_scale(sn_cross(y, z), factor), sn_scale(sn_cross(z, x), factor),
                                  sn_scale(sn_cross(x, y), factor), sn_vec3(side, 0, 0));
}

static sn_split_motion split_entry(const sinew_palette *palette, int index, const sinew_matrix *matrix) {
    if (!palette->scaled) {
        sinew_vec3 x = sn_matrix_column(matrix, 0), y = sn_matrix_column(matrix, 1), z = sn_matrix_column(matrix, 2);
        return rigid_motion(sn_quat_from_axes(x, y, z), sn_matrix_column(matrix, 3));
    }
    bool framed = palette->rest_frames && index < palette->bone_count;
    return sn_split_deformation(matrix, framed ? &palette->rest_frames[index] : &SN_MATRIX_IDENTITY);
}

static void set_entry(sinew_palette *palette, int index, sinew_matrix affine) {
    sn_palette_entry *entry = &palette->entries[index];
    if (palette->dual) {
        sn_split_motion split = split_entry(palette, index, &affine);
        memcpy(&entry->motion[0], &split.real, sizeof split.real);
        memcpy(&entry->motion[4], &split.dual, sizeof split.dual);
        affine = split.remainder;
    }
    memcpy(entry->affine, &affine, sizeof affine);
    if (palette->scaled) {
        sinew_matrix normal = normal_matrix(&affine);
        memcpy(entry->normal, &normal, sizeof normal);
    }
}

sinew_status sinew_palette_create(sinew_context *context, int bone_count, const sinew_matrix *rest_frames,
                                  sinew_skin_method method, sinew_palette **palette) {
    *palette = NULL;
    if (bone_count < 0 || bone_count > SINEW_MAX_BONES)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "a palette of %d bones was asked for. Use 0 to %d.", bone_count,
                       SINEW_MAX_BONES);
    if ((unsigned)method > SINEW_SKIN_DUAL_QUATERNION)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "there is no skinning method %d.", (int)method);
    sinew_palette *made = sn_arena_new_owner(context, sizeof *made);
    if (!made)
        return SINEW_ERROR_MEMORY;
    made->simd = context->options.simd;
    made->dual = method == SINEW_SKIN_DUAL_QUATERNION;
    made->bone_count = bone_count;
    made->entries = SN_NEW(&made->memory, sn_palette_entry, (size_t)bone_count + 1);
    if (rest_frames)
        made->rest_frames = SN_COPY(&made->memory, sinew_matrix, rest_frames, (size_t)bone_count);
    if (sn_arena_status(&made->memory) != SINEW_OK) {
        sinew_palette_destroy(made);
        return SINEW_ERROR_MEMORY;
    }
    made->scaled = true;
    for (int i = 0; i <= bone_count; i++)
        set_entry(made, i, SN_MATRIX_IDENTITY);
    *palette = made;
    return SINEW_OK;
}

void sinew_palette_destroy(sinew_palette *palette) {
    if (palette)
        sn_arena_free(&palette->memory);
}

void sinew_palette_set(sinew_palette *palette, const sinew_matrix *matrices) {
    palette->scaled = false;
    for (int i = 0; i < palette->bone_count && !palette->scaled; i++)
        palette->scaled = !is_rigid(&matrices[i]);
    for (int i = 0; i < palette->bone_count; i++)
        set_entry(palette, i, matrices[i]);
}

sinew_influences sinew_weights_view(const sinew_weights *weights) {
    return (sinew_influences){.bones = weights->bones, .shares = weights->shares, .count = weights->influences};
}

static size_t spelt_stride(size_t stride, size_t packed) {
    assert(stride == 0 || stride >= packed);
    return stride ? stride : packed;
}

sinew_vertices sn_spelt_vertices(const sinew_vertices *vertices) {
    sinew_vertices spelt = *vertices;
    spelt.position_stride = spelt_stride(spelt.position_stride, sizeof(sinew_vec3));
    spelt.normal_stride = spelt_stride(spelt.normal_stride, sizeof(sinew_vec3));
    spelt.tangent_stride = spelt_stride(spelt.tangent_stride, sizeof(sinew_vec4));
    return spelt;
}

sinew_influences sn_spelt_influences(const sinew_influences *influences) {
    assert(influences->count >= 1 && influences->count <= SINEW_MAX_INFLUENCES);
    sinew_influences spelt = *influences;
    spelt.bone_stride = spelt_stride(spelt.bone_stride, (size_t)spelt.count * sizeof *spelt.bones);
    spelt.share_stride = spelt_stride(spelt.share_stride, (size_t)spelt.count * sizeof *spelt.shares);
    return spelt;
}

static sinew_vertices_out spelt_output(const sinew_vertices_out *posed, bool has_normals, bool has_tangents) {
    return (sinew_vertices_out){posed->positions,
                                has_normals ? posed->normals : NULL,
                                has_tangents ? posed->tangents : NULL,
                                spelt_stride(posed->position_stride, sizeof(sinew_vec3)),
                                spelt_stride(posed->normal_stride, sizeof(sinew_vec3)),
                                spelt_stride(posed->tangent_stride, sizeof(sinew_vec4))};
}

void sinew_skin(const sinew_palette *palette, const sinew_influences *influences, const sinew_vertices *rest,
                const sinew_vertices_out *posed, size_t first, size_t count) {
    assert(count == 0 || (rest->positions && posed->positions));
    sinew_influences table = sn_spelt_influences(influences);
    sinew_vertices in = sn_spelt_vertices(rest);
    sinew_vertices_out out = spelt_output(posed, rest->normals, rest->tangents);
    SN_PICK_KERNEL(palette->simd, sn_skin)(palette, &table, &in, &out, first, first + count);
}

void sinew_skin_prepared(const sinew_palette *palette, const sinew_prepared_skin *prepared,
                         const sinew_vertices_out *posed, size_t first, size_t count) {
    assert(first % SINEW_SKIN_BLOCK == 0 && first + count <= prepared->vertex_count);
    sinew_vertices_out out = spelt_output(posed, prepared->has_normals, prepared->has_tangents);
    SN_PICK_KERNEL(palette->simd, sn_skin_prepared)(palette, prepared, &out, first, first + count);
}
