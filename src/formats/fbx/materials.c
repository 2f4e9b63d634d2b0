/* glTF's materials as FBX's Phong ones, with their pictures inside the file. */
#include <string.h>

#include "base/maths.h"
#include "base/text.h"
#include "formats/fbx/scene.h"
#include "formats/pictures/codecs.h"

enum { LONGEST_STEM = 48 };

/* Engines unpack a picture under this name, so it is unique and leads to no other folder. A picture that was not
   found keeps its reference. */
static const char *file_name(sn_fbx_scene *out, int image) {
    const json_object *item = sn_gltf_item(out->gltf, "images", image);
    sn_bytes bytes = sn_gltf_image_bytes(out->gltf, image);
    if (bytes.size == 0)
        return sn_json_text(item, "uri", "");
    const char *given = sn_path_name(sn_json_text(item, "name", "picture")), *type = sn_picture_media_type(bytes);
    const char *ending = type && strcmp(type, "image/jpeg") != 0 ? sn_path_name(type) : "jpg";
    char stem[LONGEST_STEM + 1] = {0};
    for (size_t i = 0; i < LONGEST_STEM && given + i < sn_path_ending(given); i++)
        stem[i] = (char)(sn_is_letter(given[i]) || sn_is_digit(given[i]) ? given[i] : '_');
    if (strcmp(ending, "png") != 0 && strcmp(ending, "jpg") != 0)
        sn_warn(out->scratch->context, "picture-format",
                "it has %s pictures, which few FBX readers show. Save them as PNG or JPEG.", ending);
    const char *name = sn_arena_format(out->scratch, "%s_%d.%s", stem, image, ending);
    out->file.failed |= !name;
    return name ? name : "";
}

static int64_t video_of(sn_fbx_scene *out, int image, const char *name) {
    sn_fbx_file *file = &out->file;
    if (out->videos[image])
        return out->videos[image];
    out->videos[image] = sn_fbx_add(out, SN_FBX_VIDEO, name, "Video", "Clip");
    sn_fbx_leaf(file, "Type", "S", "Clip");
    sn_fbx_open(file, "Properties70", "");
    sn_fbx_property(file, "Path", "KString", "XRefUrl", "", "S", name);
    sn_fbx_close(file);
    sn_fbx_leaf(file, "UseMipMap", "I", 0);
    sn_fbx_leaf(file, "Filename", "S", name);
    sn_fbx_leaf(file, "RelativeFilename", "S", name);
    if (sn_gltf_image_bytes(out->gltf, image).size > 0)
        sn_fbx_raw(file, "Content", sn_gltf_image_bytes(out->gltf, image));
    sn_fbx_close(file);
    return out->videos[image];
}

static void add_texture(sn_fbx_scene *out, const json_object *reference, int64_t material, const char *slot) {
    enum { CLAMP_TO_EDGE = 33071 };
    sn_fbx_file *file = &out->file;
    int image = sn_gltf_texture_image(out->gltf, reference);
    if (image < 0)
        return;
    const json_object *texture = sn_gltf_item(out->gltf, "textures", sn_json_index(reference, "index"));
    const json_object *sampler = sn_gltf_item(out->gltf, "samplers", sn_json_index(texture, "sampler"));
    const char *name = file_name(out, image);
    int64_t video = video_of(out, image, name), id = sn_fbx_add(out, SN_FBX_TEXTURE, name, "Texture", "");
    sn_fbx_leaf(file, "Type", "S", "TextureVideoClip");
    sn_fbx_leaf(file, "Version", "I", 202);
    sn_fbx_open(file, "Properties70", "");
    sn_fbx_property(file, "UVSet", "KString", "", "", "S", "UVMap");
    sn_fbx_property(file, "WrapModeU", "enum", "", "", "I", sn_json_index(sampler, "wrapS") == CLAMP_TO_EDGE);
    sn_fbx_property(file, "WrapModeV", "enum", "", "", "I", sn_json_index(sampler, "wrapT") == CLAMP_TO_EDGE);
    sn_fbx_property(file, "UseMaterial", "bool", "", "", "I", 1);
    sn_fbx_close(file);
    sn_fbx_leaf(file, "FileName", "S", name);
    sn_fbx_leaf(file, "RelativeFilename", "S", name);
    sn_fbx_close(file);
    sn_fbx_link_up(out, id, material, slot);
    sn_fbx_link_up(out, video, id, NULL);
}

static void put_colour(sn_fbx_file *file, const char *name, const float *rgb) {
    sn_fbx_property(file, name, "Color", "", "A", "DDD", (double)rgb[0], (double)rgb[1], (double)rgb[2]);
}

static void put_number(sn_fbx_file *file, const char *name, double value) {
    sn_fbx_property(file, name, "Number", "", "A", "D", value);
}

/* Roughness and metal go where Blender and Unity look for them. A picture of the two has no place in FBX, and its
   factors, usually 1, mean nothing without it. */
static void put_properties(sn_fbx_file *file, const json_object *item, bool see_through) {
    const json_object *pbr = sn_json_get(item, "pbrMetallicRoughness");
    float colour[4] = {1, 1, 1, 1}, glow[3] = {0, 0, 0};
    sn_json_floats(sn_gltf_extension(item, "KHR_materials_pbrSpecularGlossiness"), "diffuseFactor", colour, 4);
    sn_json_floats(pbr, "baseColorFactor", colour, 4);
    sn_json_floats(item, "emissiveFactor", glow, 3);
    bool mapped = sn_json_get(pbr, "metallicRoughnessTexture") != NULL;
    double roughness = mapped ? 0.6 : sn_json_number(pbr, "roughnessFactor", 1);
    double opacity = see_through ? (double)colour[3] : 1, shininess = 100 * (1 - roughness) * (1 - roughness);
    sn_fbx_open(file, "Properties70", "");
    put_colour(file, "DiffuseColor", colour);
    put_number(file, "DiffuseFactor", 1);
    put_colour(file, "EmissiveColor", glow);
    put_number(file, "EmissiveFactor", 1);
    put_colour(file, "SpecularColor", (const float[]){0.04f, 0.04f, 0.04f});
    put_number(file, "SpecularFactor", 0.25);
    put_number(file, "Shininess", shininess);
    put_number(file, "ShininessExponent", shininess);
    put_number(file, "ReflectionFactor", mapped || !pbr ? 0 : sn_json_number(pbr, "metallicFactor", 1));
    put_colour(file, "TransparentColor", opacity < 1 ? (const float[]){1, 1, 1} : (const float[]){0, 0, 0});
    put_number(file, "TransparencyFactor", 1 - opacity);
    put_number(file, "Opacity", opacity);
    sn_fbx_close(file);
}

int64_t sn_fbx_material(sn_fbx_scene *out, int material) {
    int64_t *id = &out->materials[material < 0 ? sn_gltf_count(out->gltf, "materials") : material];
    if (*id)
        return *id;
    const json_object *item = sn_gltf_item(out->gltf, "materials", material);
    bool see_through = sn_json_text_is(item, "alphaMode", "BLEND") || sn_json_text_is(item, "alphaMode", "MASK");
    const char *name = sn_json_text(item, "name", item ? "" : "Default");
    *id = sn_fbx_add(out, SN_FBX_MATERIAL, *name ? name : sn_arena_format(out->scratch, "Material%d", material),
                     "Material", "");
    sn_fbx_leaf(&out->file, "Version", "I", 102);
    sn_fbx_leaf(&out->file, "ShadingModel", "S", "Phong");
    sn_fbx_leaf(&out->file, "MultiLayer", "I", 0);
    put_properties(&out->file, item, see_through);
    sn_fbx_close(&out->file);
    add_texture(out, sn_gltf_colour_texture(item), *id, "DiffuseColor");
    add_texture(out, see_through ? sn_gltf_colour_texture(item) : NULL, *id, "TransparentColor");
    add_texture(out, sn_json_get(item, "normalTexture"), *id, "NormalMap");
    add_texture(out, sn_json_get(item, "emissiveTexture"), *id, "EmissiveColor");
    return *id;
}
