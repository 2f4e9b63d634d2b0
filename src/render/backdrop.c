/* The background, and the mesh's soft shadow on the ground. */
#include "base/colour.h"
#include "render/shot.h"

enum { BACKGROUND = 0xF1F3F6, SHADOW = 0x8D96A8, BLUR_PASSES = 2 };

static const float SHADOW_SLANT = 0.3f;                      /* of the light's: a long shadow would leave the picture */
static const float SHADOW_FADE = 14;                         /* how fast it pales with height, in camera distances */
static const float BLUR_ACROSS = 0.012f, BLUR_DOWN = 0.005f; /* of the view's height */

static void cast_shadow(const sn_shot *view, sinew_vec3 *screen, float *darkness, float *mask) {
    const sinew_mesh *mesh = &view->drawing->mesh;
    const sinew_camera *camera = &view->drawing->camera;
    sinew_vec3 ray = sn_add_scaled(camera->up, sn_reject(view->light, camera->up), SHADOW_SLANT);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        float height = sn_dot(mesh->positions[i], camera->up) - camera->ground;
        screen[i] = sn_shot_project(view, sn_add_scaled(mesh->positions[i], ray, -height));
        darkness[i] = 0.25f + 0.75f / (1 + SHADOW_FADE * sn_max(height / view->unit, 0));
    }
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *at = &mesh->indices[3 * i];
        sn_facet facet;
        if (!sn_facet_prepare(view, (const sinew_vec3[]){screen[at[0]], screen[at[1]], screen[at[2]]}, 1, 0,
                              view->height, &facet))
            continue;
        sinew_vec3 shares, corners = {darkness[at[0]], darkness[at[1]], darkness[at[2]]};
        for (int y = facet.top; y <= facet.bottom; y++)
            for (int x = facet.left; x <= facet.right; x++)
                if (sn_facet_covers(&facet, x, y, &shares))
                    mask[y * view->width + x] = sn_max(mask[y * view->width + x], sn_dot(shares, corners));
    }
}

/* A box filter along one line. `sums` has room for one more than `count`. */
static void blur_line(float *values, int count, int stride, int radius, float *sums) {
    sums[0] = 0;
    for (int i = 0; i < count; i++)
        sums[i + 1] = sums[i] + values[i * stride];
    for (int i = 0; i < count && sums[count] > 0; i++)
        values[i * stride] =
            (sums[sn_min_int(i + radius + 1, count)] - sums[sn_max_int(i - radius, 0)]) / (float)(2 * radius + 1);
}

sinew_status sn_draw_backdrop(sn_arena *scratch, sn_shot *view) {
    size_t count = (size_t)view->width * (size_t)view->height;
    float *mask = SN_NEW(scratch, float, count);
    float *sums = SN_NEW_UNCLEARED(scratch, float, (size_t)sn_max_int(view->width, view->height) + 1);
    sinew_vec3 *screen = SN_NEW_UNCLEARED(scratch, sinew_vec3, view->drawing->mesh.vertex_count);
    float *darkness = SN_NEW_UNCLEARED(scratch, float, view->drawing->mesh.vertex_count);
    SN_TRY(sn_arena_status(scratch));
    if (view->drawing->ground)
        cast_shadow(view, screen, darkness, mask);
    for (int pass = 0; pass < BLUR_PASSES; pass++) {
        for (int y = 0; y < view->height; y++)
            blur_line(mask + y * view->width, view->width, 1, 1 + (int)(BLUR_ACROSS * (float)view->height), sums);
        for (int x = 0; x < view->width; x++)
            blur_line(mask + x, view->height, view->width, 1 + (int)(BLUR_DOWN * (float)view->height), sums);
    }
    sinew_vec3 background = sn_colour_from_hex(BACKGROUND), shadow = sn_colour_from_hex(SHADOW);
    for (size_t i = 0; i < count; i++)
        view->pixels[i] = sn_lerp(background, shadow, mask[i]);
    return SINEW_OK;
}
