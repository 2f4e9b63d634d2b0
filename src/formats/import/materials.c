#include "formats/import/materials.h"

#include <string.h>

#include "base/maths.h"
#include "base/text.h"
#include "formats/gltf/reading.h"
#include "formats/pictures/codecs.h"

enum { CLAMP_TO_EDGE = 33071, CHANNELS = 4, ALPHA = 3 };
#define PLAIN_GREY 0.8f
#define PLAIN_ROUGHNESS 0.8f

sn_plain_material sn_plain_material_defaults(const char *name) {
    sn_plain_material material = {
        .name = name, .colour = {PLAIN_GREY, PLAIN_GREY, PLAIN_GREY}, .opacity = 1, .roughness = -1, .shininess = -1};
    for (int kind = 0; kind < SN_MAP_KINDS; kind++)
        material.maps[kind].scale[0] = material.maps[kind].scale[1] = 1;
    return material;
}

typedef struct usage {
    bool used, coloured;
    int uv_sets; /* that all its primitives have */
} usage;

typedef struct conversion {
    sn_gltf *gltf;
    sn_arena pixels;   /* freed after each material */
    json_object *made; /* from a file's name, or a pair of images, to an image */
    const sn_plain_material *source;
    usage use;
    int images[SN_MAP_KINDS]; /* -1 for none */
} conversion;

static const char *file_name(const char *reference) {
    const char *name = sn_path_name(reference), *slash = strrchr(name, '\\');
    return slash ? slash + 1 : name;
}

static sinew_status request_picture(conversion *job, const sn_map *map) {
    if (!map->file || !*map->file || sn_json_get(job->made, map->file))
        return SINEW_OK;
    int index;
    const char *name = file_name(map->file), *uri = sn_uri_from_path(&job->pixels, map->file);
    const char *stem = sn_arena_format(&job->pixels, "%.*s", (int)(sn_path_ending(name) - name), name);
    SN_TRY(sn_arena_status(&job->pixels));
    json_object *image = sn_gltf_add_named(job->gltf, "images", stem, &index);
    sn_json_set_int(job->made, map->file, index);
    bool taken = false;
    if (map->bytes.size > 0)
        SN_TRY(sn_gltf_set_image_file(job->gltf, image, map->bytes, &taken));
    if (!taken)
        sn_json_set_text(image, "uri", uri);
    sn_arena_free(&job->pixels);
    return SINEW_OK;
}

static bool has_type(const conversion *job, int image, const char *type) {
    return sn_json_text_is(sn_gltf_item(job->gltf, "images", image), "mimeType", type);
}

static int usable_image(conversion *job, json_object *material, const sn_map *map) {
    int image = map->file ? sn_json_index(job->made, map->file) : -1;
    if (image < 0 || has_type(job, image, "image/png") || has_type(job, image, "image/jpeg") ||
        has_type(job, image, "image/webp"))
        return image;
    if (sn_gltf_image_bytes(job->gltf, image).size > 0)
        sn_warn(job->pixels.context, "unreadable-texture",
                "the texture \"%s\" was left out: glTF does not take its format. Save it as PNG or JPEG.", map->file);
    const char *name = file_name(map->file);
    json_object *missing = sn_json_need_array(sn_json_need_object(material, "extras"), SN_MISSING_TEXTURES);
    for (int i = 0; i < sn_json_count(missing); i++)
        if (strcmp(json_object_get_string(sn_json_at(missing, i)), name) == 0)
            return -1;
    sn_json_push(missing, sn_json_new_text(name));
    return -1;
}

/* Leaves no pixels if there is no such map, or if it cannot be decoded. */
static sinew_status decode(conversion *job, sn_map_kind kind, sinew_image *image) {
    *image = (sinew_image){0};
    if (job->images[kind] < 0)
        return SINEW_OK;
    sinew_status status = sn_decode_picture(&job->pixels, sn_gltf_image_bytes(job->gltf, job->images[kind]), image);
    return status == SINEW_ERROR_MEMORY ? status : SINEW_OK;
}

static void copy_channel(const sinew_image *from, int channel, const sinew_image *to, int to_channel) {
    size_t width = (size_t)to->width, height = (size_t)to->height;
    for (size_t y = 0; from->pixels && y < height; y++) {
        const uint8_t *row = from->pixels + y * (size_t)from->height / height * (size_t)from->width * CHANNELS;
        for (size_t x = 0; x < width; x++)
            ((uint8_t *)to->pixels)[(y * width + x) * CHANNELS + (size_t)to_channel] =
                row[x * (size_t)from->width / width * CHANNELS + (size_t)channel];
    }
}

/* A white picture, as large as the larger of the two. */
static sinew_status start_picture(conversion *job, const sinew_image *a, const sinew_image *b, sinew_image *picture) {
    *picture = a->width > b->width ? *a : *b;
    size_t size = (size_t)picture->width * (size_t)picture->height * CHANNELS;
    uint8_t *pixels = SN_NEW_UNCLEARED(&job->pixels, uint8_t, size);
    SN_TRY(sn_arena_status(&job->pixels));
    picture->pixels = memset(pixels, UINT8_MAX, size);
    return SINEW_OK;
}

/* Makes the picture that joins two maps the first one's image. Materials that join the same two share it. */
static sinew_status store_picture(conversion *job, sn_map_kind first, sn_map_kind second, const sinew_image *picture) {
    const char *key = sn_arena_format(&job->pixels, "\n%d %d %d", first, job->images[first], job->images[second]);
    SN_TRY(sn_arena_status(&job->pixels));
    job->images[first] = sn_json_index(job->made, key);
    if (job->images[first] >= 0)
        return SINEW_OK;
    sn_bytes file;
    bool taken;
    SN_TRY(sn_encode_png(&job->gltf->memory, picture, &file));
    json_object *image = sn_gltf_add_named(job->gltf, "images", job->source->name, &job->images[first]);
    sn_json_set_int(job->made, key, job->images[first]);
    return sn_gltf_set_image_file(job->gltf, image, file, &taken);
}

/* Leaves and hair are cut out, which needs no sorting; glass is blended. */
static const char *alpha_mode(const sinew_image *image) {
    size_t clear = 0, partial = 0;
    for (size_t i = 0; i < (size_t)image->width * (size_t)image->height; i++) {
        uint8_t alpha = image->pixels[CHANNELS * i + ALPHA];
        clear += alpha < 16;
        partial += alpha >= 16 && alpha < 240;
    }
    return partial > clear ? "BLEND" : clear > 0 ? "MASK" : NULL;
}

/* glTF keeps opacity in the colour's alpha. */
static sinew_status join_opacity(conversion *job, const char **mode) {
    sinew_image opacity, colour, joined;
    SN_TRY(decode(job, SN_MAP_OPACITY, &opacity));
    if (!opacity.pixels || job->images[SN_MAP_OPACITY] == job->images[SN_MAP_COLOUR]) {
        *mode = alpha_mode(&opacity);
        return SINEW_OK;
    }
    SN_TRY(decode(job, SN_MAP_COLOUR, &colour));
    SN_TRY(start_picture(job, &opacity, &colour, &joined));
    for (int channel = 0; channel < ALPHA; channel++)
        copy_channel(&colour, channel, &joined, channel);
    copy_channel(&opacity, sn_image_is_opaque(&opacity) ? 1 : ALPHA, &joined, ALPHA);
    *mode = alpha_mode(&joined);
    bool lost = job->images[SN_MAP_COLOUR] >= 0 && !colour.pixels;
    return *mode && !lost ? store_picture(job, SN_MAP_COLOUR, SN_MAP_OPACITY, &joined) : SINEW_OK;
}

/* glTF keeps roughness in one picture's green and metalness in its blue. */
static sinew_status join_roughness(conversion *job) {
    sinew_image roughness, metalness, joined;
    if (job->images[SN_MAP_ROUGHNESS] == job->images[SN_MAP_METALNESS])
        return SINEW_OK;
    SN_TRY(decode(job, SN_MAP_ROUGHNESS, &roughness));
    SN_TRY(decode(job, SN_MAP_METALNESS, &metalness));
    if (!roughness.pixels && !metalness.pixels)
        return SINEW_OK;
    SN_TRY(start_picture(job, &roughness, &metalness, &joined));
    copy_channel(&roughness, 1, &joined, 1);
    copy_channel(&metalness, 2, &joined, 2);
    return store_picture(job, SN_MAP_ROUGHNESS, SN_MAP_METALNESS, &joined);
}

/* Normals are told from heights by their blue. glTF has no place for heights. */
static sinew_status take_bump(conversion *job) {
    sinew_image bump = {0};
    if (job->images[SN_MAP_NORMAL] < 0)
        SN_TRY(decode(job, SN_MAP_BUMP, &bump));
    size_t count = (size_t)bump.width * (size_t)bump.height, blue = 0;
    for (size_t i = 0; i < count; i++)
        blue += bump.pixels[CHANNELS * i + 2] > bump.pixels[CHANNELS * i + 1] + 32;
    if (4 * blue > count)
        job->images[SN_MAP_NORMAL] = job->images[SN_MAP_BUMP];
    return SINEW_OK;
}

/* The texture is laid as the map of `kind` says, or if there is none, as that of `other`. */
static void show(conversion *job, json_object *owner, const char *slot, sn_map_kind kind, sn_map_kind other) {
    const sn_map *map = &job->source->maps[job->source->maps[kind].file ? kind : other];
    sn_gltf *gltf = job->gltf;
    if (job->images[kind] < 0)
        return;
    json_object *reference = sn_gltf_set_texture(gltf, owner, slot, job->images[kind]);
    json_object *texture = sn_gltf_item(gltf, "textures", sn_json_index(reference, "index"));
    if (map->set > 0 && map->set < job->use.uv_sets)
        sn_json_set_int(reference, "texCoord", map->set);
    if (map->offset[0] != 0 || map->offset[1] != 0 || map->scale[0] != 1 || map->scale[1] != 1) {
        json_object *moved = sn_json_need_object(sn_json_need_object(reference, "extensions"), "KHR_texture_transform");
        sn_json_set_floats(moved, "offset", (float[]){map->offset[0], 1 - map->scale[1] - map->offset[1]}, 2);
        sn_json_set_floats(moved, "scale", map->scale, 2);
        sn_gltf_declare_extension(gltf, "KHR_texture_transform");
    }
    if (map->clamped) {
        json_object *sampler = sn_gltf_add_named(gltf, "samplers", NULL, NULL);
        sn_json_set_int(sampler, "wrapS", CLAMP_TO_EDGE);
        sn_json_set_int(sampler, "wrapT", CLAMP_TO_EDGE);
        sn_json_set_int(texture, "sampler", sn_gltf_count(gltf, "samplers") - 1);
    }
    if (has_type(job, job->images[kind], "image/webp")) {
        sn_json_remove(texture, "source");
        sn_json_set_int(sn_json_need_object(sn_json_need_object(texture, "extensions"), "EXT_texture_webp"), "source",
                        job->images[kind]);
        if (!sn_gltf_uses_extension(gltf, "EXT_texture_webp"))
            sn_gltf_add(gltf, "extensionsRequired", sn_json_new_text("EXT_texture_webp"));
        sn_gltf_declare_extension(gltf, "EXT_texture_webp");
    }
}

/* In these formats a map takes its number's place, where glTF multiplies the two. Returns the opacity. */
static float set_factors(const conversion *job, json_object *material, json_object *surface) {
    const sn_plain_material *source = job->source;
    const int *images = job->images;
    float colour[4], emission[3];
    for (int i = 0; i < 3; i++) {
        colour[i] = images[SN_MAP_COLOUR] >= 0 || job->use.coloured ? 1 : sn_clamp(source->colour[i], 0, 1);
        emission[i] = images[SN_MAP_EMISSION] >= 0 ? 1 : sn_clamp(source->emission[i], 0, 1);
    }
    /* Exporters disagree on which end is opaque, and nobody means an invisible material. */
    colour[3] =
        source->opacity > 0.01f && source->opacity < 1 && !source->maps[SN_MAP_OPACITY].file ? source->opacity : 1;
    float roughness = source->roughness >= 0   ? source->roughness
                      : source->shininess >= 0 ? sqrtf(sqrtf(2 / (source->shininess + 2)))
                                               : PLAIN_ROUGHNESS;
    sn_json_set_floats(surface, "baseColorFactor", colour, 4);
    sn_json_set(surface, "metallicFactor",
                sn_json_new_float(images[SN_MAP_METALNESS] >= 0 ? 1 : sn_clamp(source->metalness, 0, 1)));
    sn_json_set(surface, "roughnessFactor",
                sn_json_new_float(images[SN_MAP_ROUGHNESS] >= 0 ? 1 : sn_clamp(roughness, 0, 1)));
    if (emission[0] + emission[1] + emission[2] > 0)
        sn_json_set_floats(material, "emissiveFactor", emission, 3);
    return colour[3];
}

static sinew_status add_material(conversion *job) {
    json_object *material = sn_gltf_add_named(job->gltf, "materials", job->source->name, NULL);
    json_object *surface = sn_json_need_object(material, "pbrMetallicRoughness");
    for (int kind = 0; kind < SN_MAP_KINDS; kind++)
        job->images[kind] = job->use.uv_sets > 0 ? usable_image(job, material, &job->source->maps[kind]) : -1;
    float opacity = set_factors(job, material, surface);
    const char *mode;
    SN_TRY(join_opacity(job, &mode));
    SN_TRY(join_roughness(job));
    SN_TRY(take_bump(job));
    show(job, surface, "baseColorTexture", SN_MAP_COLOUR, SN_MAP_OPACITY);
    show(job, surface, "metallicRoughnessTexture", SN_MAP_ROUGHNESS, SN_MAP_METALNESS);
    show(job, material, "normalTexture", SN_MAP_NORMAL, SN_MAP_BUMP);
    show(job, material, "emissiveTexture", SN_MAP_EMISSION, SN_MAP_EMISSION);
    show(job, material, "occlusionTexture", SN_MAP_OCCLUSION, SN_MAP_OCCLUSION);
    if (mode || opacity < 1)
        sn_json_set_text(material, "alphaMode", mode ? mode : "BLEND");
    sn_json_set(material, "doubleSided", json_object_new_boolean(true)); /* these formats cull nothing */
    sn_arena_free(&job->pixels);
    return SINEW_OK;
}

static void find_usage(const sn_gltf *gltf, usage *uses, size_t count) {
    static const char *const sets[] = {"TEXCOORD_0", "TEXCOORD_1", "TEXCOORD_2", "TEXCOORD_3"};
    for (int mesh = 0; mesh < sn_gltf_count(gltf, "meshes"); mesh++) {
        const json_object *primitives = sn_json_get(sn_gltf_item(gltf, "meshes", mesh), "primitives");
        for (int i = 0; i < sn_json_count(primitives); i++) {
            const json_object *primitive = sn_json_at(primitives, i);
            int material = sn_json_index(primitive, "material"), uv_sets = 0;
            while (uv_sets < (int)SN_COUNT(sets) && sn_gltf_attribute(primitive, sets[uv_sets]) >= 0)
                uv_sets++;
            if (material < 0 || (size_t)material >= count)
                continue;
            usage *use = &uses[material];
            use->uv_sets = use->used ? sn_min_int(use->uv_sets, uv_sets) : uv_sets;
            use->coloured = (use->coloured || !use->used) && sn_gltf_attribute(primitive, "COLOR_0") >= 0;
            use->used = true;
        }
    }
}

static sinew_status add_all(conversion *job, const sn_origin *origin, const sn_plain_material *materials,
                            size_t count) {
    sn_gltf *gltf = job->gltf;
    usage *uses = SN_NEW(&gltf->memory, usage, count);
    SN_TRY(sn_arena_status(&gltf->memory));
    find_usage(gltf, uses, count);
    for (size_t i = 0; i < count; i++)
        for (int kind = 0; uses[i].uv_sets > 0 && kind < SN_MAP_KINDS; kind++)
            SN_TRY(request_picture(job, &materials[i].maps[kind]));
    SN_TRY(sn_gltf_embed_images(gltf, origin));
    for (size_t i = 0; i < count; i++) {
        job->source = &materials[i];
        job->use = uses[i];
        job->use.coloured &= materials[i].colour[0] == materials[i].colour[1] &&
                             materials[i].colour[1] == materials[i].colour[2]; /* grey is some program's default */
        SN_TRY(add_material(job));
        SN_TRY(sn_progress(gltf->memory.context, (float)i / (float)count));
    }
    SN_TRY(sn_gltf_drop_unused(gltf, "materials"));
    return sn_gltf_drop_unused(gltf, "images");
}

sinew_status sn_add_plain_materials(sn_gltf *gltf, const sn_origin *origin, const sn_plain_material *materials,
                                    size_t count) {
    conversion job = {.gltf = gltf, .pixels = sn_arena_make(gltf->memory.context), .made = json_object_new_object()};
    sinew_status status = add_all(&job, origin, materials, count);
    sn_arena_free(&job.pixels);
    json_object_put(job.made);
    return status;
}
