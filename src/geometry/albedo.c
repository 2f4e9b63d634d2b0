#include "geometry/albedo.h"

#include "base/colour.h"

void sn_fill_linear_table(sn_linear_table *linear) {
    for (int i = 0; i < 256; i++)
        linear->of_byte[i] = sn_linear_from_srgb((float)i / 255);
}

static sinew_vec4 add_share(sinew_vec4 sum, sinew_vec4 value, float share) {
    return (sinew_vec4){sum.x + value.x * share, sum.y + value.y * share, sum.z + value.z * share,
                        sum.w + value.w * share};
}

static sinew_vec4 tint(sinew_vec4 a, sinew_vec4 b) { return (sinew_vec4){a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w}; }

static sinew_vec4 sample_texture(const sn_linear_table *linear, const sinew_image *texture, float u, float v) {
    /* Palettes of a few texels are common in games, and their makers expect no blur between the swatches. */
    const int palette_side = 64;
    float x = sn_clamp(u - floorf(u), 0, 1) * (float)texture->width + (float)texture->width - 0.5f;
    float y = sn_clamp(v - floorf(v), 0, 1) * (float)texture->height + (float)texture->height - 0.5f;
    if (texture->width <= palette_side && texture->height <= palette_side) {
        x = roundf(x);
        y = roundf(y);
    }
    sinew_vec4 sum = {0, 0, 0, 0};
    for (int corner = 0; corner < 4; corner++) {
        int column = (int)x + corner % 2, row = (int)y + corner / 2;
        const uint8_t *texel = texture->pixels + 4 * ((size_t)(row % texture->height) * (size_t)texture->width +
                                                      (size_t)(column % texture->width));
        sinew_vec4 value = {linear->of_byte[texel[0]], linear->of_byte[texel[1]], linear->of_byte[texel[2]],
                            (float)texel[3] / 255};
        sum = add_share(sum, value, (1 - fabsf(x - (float)column)) * (1 - fabsf(y - (float)row)));
    }
    return sum;
}

sinew_vec4 sn_albedo(const sn_linear_table *linear, const sinew_appearance *appearance, const sinew_material *material,
                     const uint32_t at[3], sinew_vec3 shares) {
    const sinew_vec4 *colours = appearance->colours;
    const sinew_vec2 *uvs = appearance->uvs;
    sinew_vec4 albedo = material->colour;
    if (colours) {
        sinew_vec4 mixed = {0, 0, 0, 0};
        for (int corner = 0; corner < 3; corner++)
            mixed = add_share(mixed, colours[at[corner]], sn_component(shares, corner));
        albedo = tint(albedo, mixed);
    }
    if (uvs && material->texture.pixels && material->texture.width > 0 && material->texture.height > 0)
        albedo = tint(albedo, sample_texture(linear, &material->texture,
                                             sn_dot(shares, sn_vec3(uvs[at[0]].x, uvs[at[1]].x, uvs[at[2]].x)),
                                             sn_dot(shares, sn_vec3(uvs[at[0]].y, uvs[at[1]].y, uvs[at[2]].y))));
    return albedo;
}
