/* Materials, bone colours and studio lighting: a soft key, a sky, a fill and a rim. */
#include "render/paint.h"

#include "base/colour.h"

/* A normal that is farther from its face's than this is at a crease, or, if it came from a file, is wrong. */
static const float CREASE_COSINE = 0.8f, WRONG_COSINE = 0.25f;
static const sinew_material CLAY = {.colour = {0.62f, 0.6f, 0.57f, 1}}, PLAIN = {.colour = {1, 1, 1, 1}};
static const float WHITE_DIMMING = 0.25f; /* so that a plain white model stands out from the background */
static const sinew_vec3 PALE = {0.68f, 0.7f, 0.75f};
static const sinew_vec3 KEY = {0.66f, 0.63f, 0.57f}, SKY = {0.44f, 0.46f, 0.52f}, EARTH = {0.38f, 0.35f, 0.34f};

/* Steps of the golden ratio keep neighbours in a chain far apart in hue. */
sinew_vec3 sinew_bone_colour(int bone) {
    float hue = 6 * (float)fmod(0.58 + 0.6180339887 * bone, 1), saturation = bone % 3 == 1 ? 0.58f : 0.74f, channels[3];
    for (int i = 0; i < 3; i++) {
        float turn = fmodf(hue + (float)(5 - 2 * i), 6);
        channels[i] = sn_linear_from_srgb(0.97f * (1 - saturation * sn_clamp(sn_min(turn, 4 - turn), 0, 1)));
    }
    return sn_vec3(channels[0], channels[1], channels[2]);
}

static sinew_status colour_by_bone(sn_arena *scratch, const sinew_weights *weights, sinew_appearance *appearance) {
    size_t count = sinew_weights_vertex_count(weights), width = (size_t)sinew_weights_influences(weights);
    const uint16_t *bones = sinew_weights_bones(weights);
    const float *shares = sinew_weights_shares(weights);
    int last_bone = 0;
    for (size_t slot = 0; slot < count * width; slot++)
        last_bone = sn_max_int(last_bone, bones[slot]);
    sinew_vec3 *palette = SN_NEW_UNCLEARED(scratch, sinew_vec3, (size_t)last_bone + 1);
    sinew_vec4 *colours = SN_NEW_UNCLEARED(scratch, sinew_vec4, count);
    SN_TRY(sn_arena_status(scratch));
    for (int bone = 0; bone <= last_bone; bone++)
        palette[bone] = sinew_bone_colour(bone);
    for (size_t i = 0; i < count; i++) {
        sinew_vec3 sum = {0, 0, 0};
        for (size_t slot = i * width; slot < (i + 1) * width; slot++)
            sum = sn_add_scaled(sum, palette[bones[slot]], sn_clamp(shares[slot], 0, 1));
        colours[i] = (sinew_vec4){sum.x, sum.y, sum.z, 1};
    }
    *appearance = (sinew_appearance){.normals = appearance->normals, .colours = colours};
    return SINEW_OK;
}

/* Twice the area long. */
static sinew_vec3 face_normal(const sn_shot *view, const uint32_t *at) {
    const sinew_vec3 *points = view->drawing->mesh.positions;
    return sn_cross(sn_scale(sn_sub(points[at[1]], points[at[0]]), 1 / view->unit),
                    sn_scale(sn_sub(points[at[2]], points[at[0]]), 1 / view->unit));
}

static sinew_status make_normals(sn_arena *scratch, sn_paint *paint) {
    const sinew_mesh *mesh = &paint->view->drawing->mesh;
    sinew_vec3 *normals = SN_NEW(scratch, sinew_vec3, mesh->vertex_count);
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *at = &mesh->indices[3 * i];
        sinew_vec3 normal = face_normal(paint->view, at);
        for (int corner = 0; corner < 3; corner++)
            normals[at[corner]] = sn_add(normals[at[corner]], normal);
    }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        normals[i] = sn_unit(normals[i]);
    paint->appearance.normals = normals;
    paint->creased = true;
    return SINEW_OK;
}

sinew_status sn_paint_prepare(sn_arena *scratch, const sn_shot *view, sn_paint *paint) {
    *paint = (sn_paint){view, view->drawing->appearance};
    sinew_appearance *appearance = &paint->appearance;
    if (view->drawing->weights)
        SN_TRY(colour_by_bone(scratch, view->drawing->weights, appearance));
    if (!appearance->materials || appearance->material_count == 0) {
        appearance->materials = appearance->colours ? &PLAIN : &CLAY;
        appearance->material_count = 1;
    }
    sn_fill_linear_table(&paint->linear);
    return appearance->normals ? SINEW_OK : make_normals(scratch, paint);
}

const sinew_material *sn_paint_material(const sn_paint *paint, size_t triangle) {
    const sinew_appearance *appearance = &paint->appearance;
    size_t index = appearance->triangle_materials ? appearance->triangle_materials[triangle] : 0;
    return &appearance->materials[index < appearance->material_count ? index : 0];
}

sinew_vec4 sn_paint_albedo(const sn_paint *paint, size_t triangle, sinew_vec3 shares) {
    return sn_albedo(&paint->linear, &paint->appearance, sn_paint_material(paint, triangle),
                     &paint->view->drawing->mesh.indices[3 * triangle], shares);
}

/* Turned to the eye's side of the triangle, since winding cannot be trusted. */
static sinew_vec3 shading_normal(const sn_paint *paint, size_t triangle, sinew_vec3 shares) {
    const sinew_drawing *drawing = paint->view->drawing;
    const uint32_t *at = &drawing->mesh.indices[3 * triangle];
    sinew_vec3 face = sn_unit_or(face_normal(paint->view, at), paint->view->back), sum = {0, 0, 0};
    if (sn_dot(face, sn_sub(drawing->camera.eye, drawing->mesh.positions[at[0]])) < 0)
        face = sn_scale(face, -1);
    for (int corner = 0; corner < 3; corner++) {
        sinew_vec3 normal = paint->appearance.normals[at[corner]];
        if (!(fabsf(sn_dot(normal, face)) > (paint->creased ? CREASE_COSINE : WRONG_COSINE)))
            normal = face;
        sum = sn_add_scaled(sum, normal, sn_component(shares, corner));
    }
    return sn_unit_or(sn_scale(sum, sn_dot(sum, face) < 0 ? -1 : 1), face);
}

sinew_vec3 sn_paint_lit(const sn_paint *paint, size_t triangle, sinew_vec3 shares) {
    const sn_shot *view = paint->view;
    sinew_vec4 albedo = sn_paint_albedo(paint, triangle, shares);
    sinew_vec3 normal = shading_normal(paint, triangle, shares);
    sinew_vec3 colour = {albedo.x, albedo.y, albedo.z};
    if (!paint->appearance.colours && !sn_paint_material(paint, triangle)->texture.pixels)
        colour = sn_scale(colour, 1 - WHITE_DIMMING * sn_clamp(sn_min(colour.x, sn_min(colour.y, colour.z)), 0, 1));
    colour = sn_lerp(colour, PALE, view->drawing->fade);
    float key = sn_clamp((sn_dot(normal, view->light) + 0.2f) / 1.2f, 0, 1);
    float fill = 0.1f * sn_clamp(sn_dot(normal, view->right), 0, 1);
    sinew_vec3 light = sn_lerp(EARTH, SKY, 0.5f + 0.5f * sn_dot(normal, view->drawing->camera.up));
    light = sn_add(sn_add_scaled(light, KEY, key), sn_vec3(fill, fill, fill));
    float gloss = sn_clamp(sn_dot(normal, sn_unit(sn_add(view->light, view->back))), 0, 1);
    gloss = sn_square(sn_square(sn_square(sn_square(gloss))));
    float rim = sn_square(sn_square(1 - sn_clamp(sn_dot(normal, view->back), 0, 1)));
    float sheen = 0.035f * gloss + 0.06f * rim;
    return sn_add(sn_mul(colour, light), sn_vec3(sheen, sheen, sheen));
}
