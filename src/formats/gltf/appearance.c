/* The flat mesh's normals, UVs, colours and materials. */
#include "base/maths.h"
#include "formats/model.h"
#include "formats/model_limits.h"
#include "formats/pictures/codecs.h"

#define BLEND_CUTOFF 0.25f /* a preview has no blending */

const json_object *sn_gltf_colour_texture(const json_object *material) {
    const json_object *texture = sn_json_get(sn_json_get(material, "pbrMetallicRoughness"), "baseColorTexture");
    return texture ? texture
                   : sn_json_get(sn_gltf_extension(material, "KHR_materials_pbrSpecularGlossiness"), "diffuseTexture");
}

static sinew_status decode_once(sn_arena *arena, const sn_gltf *gltf, int image, sinew_image *decoded, size_t *total) {
    sn_bytes file = sn_gltf_image_bytes(gltf, image);
    if (file.size == 0 || decoded->width != 0)
        return SINEW_OK;
    sinew_status status =
        *total < SN_MAX_DECODED_BYTES / 4
            ? sn_decode_picture(arena, file, decoded)
            : sn_fail(arena->context, SINEW_ERROR_LIMIT, "the pictures are too large together. Scale them down.");
    if (status == SINEW_ERROR_MEMORY)
        return status;
    if (status != SINEW_OK) {
        sn_warn(arena->context, "unreadable-texture", "picture %d is not shown: %s", image,
                sinew_context_error(arena->context));
        *decoded = (sinew_image){.width = -1};
    }
    *total += decoded->pixels ? (size_t)decoded->width * (size_t)decoded->height : 0;
    return sn_progress(arena->context, (float)image / (float)sn_gltf_count(gltf, "images"));
}

/* The one after the document's own is glTF's default. */
static sinew_status read_materials(sn_arena *arena, const sn_gltf *gltf, sinew_appearance *look) {
    int count = sn_gltf_count(gltf, "materials");
    sinew_material *materials = SN_NEW(arena, sinew_material, (size_t)count + 1);
    sinew_image *images = SN_NEW(arena, sinew_image, (size_t)sn_gltf_count(gltf, "images"));
    SN_TRY(sn_arena_status(arena));
    size_t pixel_count = 0;
    for (int i = 0; i <= count; i++) {
        const json_object *item = sn_gltf_item(gltf, "materials", i);
        float colour[4] = {1, 1, 1, 1};
        sn_json_floats(sn_gltf_extension(item, "KHR_materials_pbrSpecularGlossiness"), "diffuseFactor", colour, 4);
        sn_json_floats(sn_json_get(item, "pbrMetallicRoughness"), "baseColorFactor", colour, 4);
        materials[i].name = sn_arena_text(arena, sn_json_text(item, "name", ""));
        materials[i].colour = (sinew_vec4){colour[0], colour[1], colour[2], colour[3]};
        if (sn_json_text_is(item, "alphaMode", "MASK"))
            materials[i].alpha_cutoff = (float)sn_json_number(item, "alphaCutoff", 0.5);
        if (sn_json_text_is(item, "alphaMode", "BLEND"))
            materials[i].alpha_cutoff = BLEND_CUTOFF;
        int image = sn_gltf_texture_image(gltf, sn_gltf_colour_texture(item));
        if (image >= 0)
            SN_TRY(decode_once(arena, gltf, image, &images[image], &pixel_count));
        if (image >= 0 && images[image].pixels)
            materials[i].texture = images[image];
    }
    look->materials = materials;
    look->material_count = (size_t)count + 1;
    return sn_arena_status(arena);
}

static void read_normals(const sinew_model *model, size_t index, sinew_vec3 *normals) {
    const sinew_part_info *part = &model->scene.parts[index];
    const sn_part_source *source = &model->scene.sources[index];
    const sinew_mesh *mesh = &model->scene.mesh;
    int accessor = sn_gltf_attribute(sn_part_primitive(&model->gltf, source), "NORMAL");
    sinew_matrix map = accessor < 0 ? SN_MATRIX_IDENTITY : sn_normal_matrix(&source->placement);
    sn_gltf_copy_floats(&model->gltf, accessor, 3, (float *)(normals + part->first_vertex));
    for (size_t t = 0; accessor < 0 && t < part->triangle_count; t++) {
        const uint32_t *corners = mesh->indices + 3 * (part->first_triangle + t);
        sinew_vec3 a = mesh->positions[corners[0]];
        sinew_vec3 area = sn_cross(sn_sub(mesh->positions[corners[1]], a), sn_sub(mesh->positions[corners[2]], a));
        for (int k = 0; k < 3; k++)
            normals[corners[k]] = sn_add(normals[corners[k]], area);
    }
    for (size_t i = part->first_vertex; i < part->first_vertex + part->vertex_count; i++) {
        sinew_vec3 normal = sn_unit_or(sn_matrix_vector(&map, normals[i]), sn_vec3(0, 1, 0));
        normals[i] = sn_finite(normal) ? normal : sn_vec3(0, 1, 0);
    }
}

static int uv_accessor(const sn_gltf *gltf, const json_object *primitive) {
    static const char *const names[] = {"TEXCOORD_0", "TEXCOORD_1", "TEXCOORD_2", "TEXCOORD_3"};
    const json_object *texture =
        sn_gltf_colour_texture(sn_gltf_item(gltf, "materials", sn_json_index(primitive, "material")));
    int set = sn_json_index(sn_gltf_extension(texture, "KHR_texture_transform"), "texCoord");
    set = set >= 0 ? set : sn_json_index(texture, "texCoord");
    return sn_gltf_attribute(primitive, names[sn_clamp_int(set, 0, SN_COUNT(names) - 1)]);
}

void sn_gltf_copy_colour_uvs(const sn_gltf *gltf, const json_object *primitive, sinew_vec2 *uvs, size_t count) {
    const json_object *material = sn_gltf_item(gltf, "materials", sn_json_index(primitive, "material"));
    const json_object *transform = sn_gltf_extension(sn_gltf_colour_texture(material), "KHR_texture_transform");
    float offset[2] = {0, 0}, scale[2] = {1, 1}, angle = (float)sn_json_number(transform, "rotation", 0);
    sn_json_floats(transform, "offset", offset, 2);
    sn_json_floats(transform, "scale", scale, 2);
    float cosine = cosf(angle), sine = sinf(angle);
    sn_gltf_copy_floats(gltf, uv_accessor(gltf, primitive), 2, (float *)uvs);
    for (size_t i = 0; i < count; i++) {
        float u = uvs[i].x * scale[0], v = uvs[i].y * scale[1];
        uvs[i] = (sinew_vec2){cosine * u + sine * v + offset[0], cosine * v - sine * u + offset[1]};
        if (!isfinite(uvs[i].x + uvs[i].y))
            uvs[i] = (sinew_vec2){0, 0};
    }
}

static sinew_status read_appearance(sn_arena *arena, const sinew_model *model, sinew_appearance *look) {
    const sn_gltf *gltf = &model->gltf;
    const sn_scene *scene = &model->scene;
    bool has_normals = false, has_uvs = false, has_colours = false;
    for (size_t i = 0; i < scene->part_count; i++) {
        const json_object *primitive = sn_part_primitive(gltf, &scene->sources[i]);
        has_normals |= sn_gltf_attribute(primitive, "NORMAL") >= 0;
        has_uvs |= uv_accessor(gltf, primitive) >= 0;
        has_colours |= sn_gltf_attribute(primitive, "COLOR_0") >= 0;
    }
    sinew_vec3 *normals = has_normals ? SN_NEW(arena, sinew_vec3, scene->mesh.vertex_count) : NULL;
    sinew_vec2 *uvs = has_uvs ? SN_NEW(arena, sinew_vec2, scene->mesh.vertex_count) : NULL;
    sinew_vec4 *colours = has_colours ? SN_NEW(arena, sinew_vec4, scene->mesh.vertex_count) : NULL;
    uint32_t *materials = SN_NEW(arena, uint32_t, scene->mesh.triangle_count);
    SN_TRY(sn_arena_status(arena));
    for (size_t i = 0; i < scene->part_count; i++) {
        const sinew_part_info *part = &scene->parts[i];
        const json_object *primitive = sn_part_primitive(gltf, &scene->sources[i]);
        if (normals)
            read_normals(model, i, normals);
        if (uvs)
            sn_gltf_copy_colour_uvs(gltf, primitive, uvs + part->first_vertex, part->vertex_count);
        for (size_t k = 0; colours && k < part->vertex_count; k++)
            colours[part->first_vertex + k] = (sinew_vec4){1, 1, 1, 1};
        if (colours)
            sn_gltf_copy_floats(gltf, sn_gltf_attribute(primitive, "COLOR_0"), 4,
                                (float *)(colours + part->first_vertex));
        int material = sn_json_index(primitive, "material");
        material = material < 0 ? sn_gltf_count(gltf, "materials") : material;
        for (size_t t = 0; t < part->triangle_count; t++)
            materials[part->first_triangle + t] = (uint32_t)material;
    }
    *look = (sinew_appearance){.normals = normals, .uvs = uvs, .colours = colours, .triangle_materials = materials};
    return read_materials(arena, gltf, look);
}

sinew_status sinew_model_appearance(sinew_context *context, sinew_model *model, sinew_appearance *appearance) {
    sn_scene *scene = &model->scene;
    if (!scene->has_appearance) {
        SN_TRY(sn_begin_stage(context, "Reading pictures"));
        sinew_status status = read_appearance(&scene->memory, model, &scene->appearance);
        if (status != SINEW_OK)
            return sn_fail(context, status, "%s", sinew_context_error(scene->memory.context));
    }
    scene->has_appearance = true;
    *appearance = scene->appearance;
    return SINEW_OK;
}
