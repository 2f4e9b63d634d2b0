/* Plain arrays as a glTF mesh. */
#include <stdlib.h>
#include <string.h>

#include "base/maths.h"
#include "formats/model.h"
#include "formats/model_limits.h"
#include "formats/pictures/codecs.h"

#define PLAIN_ROUGHNESS 0.8f

sinew_status sn_gltf_add_material(sn_gltf *gltf, const sinew_material *material) {
    json_object *item = sn_gltf_add_named(gltf, "materials", material->name, NULL);
    json_object *surface = sn_json_need_object(item, "pbrMetallicRoughness");
    sinew_vec4 c = material->colour;
    sn_json_set_floats(surface, "baseColorFactor",
                       (float[]){sn_clamp(c.x, 0, 1), sn_clamp(c.y, 0, 1), sn_clamp(c.z, 0, 1), sn_clamp(c.w, 0, 1)},
                       4);
    sn_json_set_int(surface, "metallicFactor", 0);
    sn_json_set(surface, "roughnessFactor", sn_json_new_float(PLAIN_ROUGHNESS));
    if (material->alpha_cutoff > 0) {
        sn_json_set_text(item, "alphaMode", "MASK");
        sn_json_set(item, "alphaCutoff", sn_json_new_float(material->alpha_cutoff));
    }
    if (!material->texture.pixels)
        return SINEW_OK;
    sn_bytes file;
    int image;
    bool taken;
    SN_TRY(sn_encode_png(&gltf->memory, &material->texture, &file));
    SN_TRY(sn_gltf_set_image_file(gltf, sn_gltf_add_named(gltf, "images", material->name, &image), file, &taken));
    sn_gltf_set_texture(gltf, surface, "baseColorTexture", image);
    return SINEW_OK;
}

/* Some of a mesh's vertices, in their order. */
typedef struct selection {
    const uint32_t *vertices; /* NULL: all */
    size_t count;
} selection;

static sinew_status add_attribute(sn_gltf *gltf, json_object *primitive, const char *name, const void *source,
                                  size_t width, selection chosen) {
    if (!source)
        return SINEW_OK;
    float *values = SN_NEW_UNCLEARED(&gltf->memory, float, chosen.count *width);
    SN_TRY(sn_arena_status(&gltf->memory));
    bool positions = strcmp(name, "POSITION") == 0, normals = strcmp(name, "NORMAL") == 0, colours = width == 4;
    for (size_t i = 0; i < chosen.count; i++) {
        const float *from = (const float *)source + width * (chosen.vertices ? chosen.vertices[i] : i);
        float *to = values + width * i;
        for (size_t k = 0; k < width; k++) /* a position that is not a number is refused later, not hidden */
            to[k] = colours ? sn_clamp(from[k], 0, 1) : positions || isfinite(from[k]) ? from[k] : 0;
        if (normals && fabsf(to[0] * to[0] + to[1] * to[1] + to[2] * to[2] - 1) > 1e-5f) {
            sinew_vec3 unit = sn_unit(sn_unit_or(sn_vec3(to[0], to[1], to[2]), sn_vec3(0, 1, 0)));
            memcpy(to, &unit, sizeof unit);
        }
    }
    int accessor;
    SN_TRY(sn_gltf_adopt_accessor(gltf, values, chosen.count, (int)width, SN_GLTF_FLOAT,
                                  positions ? SN_GLTF_POSITIONS : SN_GLTF_ATTRIBUTE, &accessor));
    sn_json_set_int(sn_json_need_object(primitive, "attributes"), name, accessor);
    return SINEW_OK;
}

typedef struct building {
    sn_gltf *gltf;
    sn_arena scratch;
    json_object *primitives;
    const sinew_mesh *mesh;
    sinew_appearance look;
    int first_material;
} building;

static sinew_status add_primitive(building *job, size_t material, selection chosen, const uint32_t *corners,
                                  size_t triangle_count) {
    json_object *primitive = sn_json_push(job->primitives, json_object_new_object());
    SN_TRY(add_attribute(job->gltf, primitive, "POSITION", job->mesh->positions, 3, chosen));
    SN_TRY(add_attribute(job->gltf, primitive, "NORMAL", job->look.normals, 3, chosen));
    SN_TRY(add_attribute(job->gltf, primitive, "TEXCOORD_0", job->look.uvs, 2, chosen));
    SN_TRY(add_attribute(job->gltf, primitive, "COLOR_0", job->look.colours, 4, chosen));
    if (material < job->look.material_count)
        sn_json_set_int(primitive, "material", job->first_material + (int64_t)material);
    return sn_gltf_set_triangles(job->gltf, primitive, corners, triangle_count);
}

static int compare_keys(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static int compare_vertices(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static sinew_status add_by_material(building *job) {
    const sinew_mesh *mesh = job->mesh;
    uint64_t *order = SN_NEW_UNCLEARED(&job->scratch, uint64_t, mesh->triangle_count);
    uint32_t *corners = SN_NEW_UNCLEARED(&job->scratch, uint32_t, 3 * mesh->triangle_count);
    uint32_t *vertices = SN_NEW_UNCLEARED(&job->scratch, uint32_t, mesh->vertex_count);
    uint32_t *place = SN_NEW(&job->scratch, uint32_t, mesh->vertex_count); /* 0 for a vertex that is not chosen */
    SN_TRY(sn_arena_status(&job->scratch));
    for (size_t t = 0; t < mesh->triangle_count; t++)
        order[t] = (uint64_t)job->look.triangle_materials[t] << 32 | t;
    qsort(order, mesh->triangle_count, sizeof *order, compare_keys);
    for (size_t begin = 0, end = 0; begin < mesh->triangle_count; begin = end) {
        size_t count = 0;
        for (; end < mesh->triangle_count && order[end] >> 32 == order[begin] >> 32; end++)
            memcpy(corners + 3 * (end - begin), mesh->indices + 3 * (size_t)(uint32_t)order[end], 3 * sizeof *corners);
        for (size_t i = 0; i < 3 * (end - begin); i++)
            if (place[corners[i]]++ == 0)
                vertices[count++] = corners[i];
        qsort(vertices, count, sizeof *vertices, compare_vertices);
        for (size_t i = 0; i < count; i++)
            place[vertices[i]] = (uint32_t)i;
        for (size_t i = 0; i < 3 * (end - begin); i++)
            corners[i] = place[corners[i]];
        for (size_t i = 0; i < count; i++)
            place[vertices[i]] = 0;
        SN_TRY(add_primitive(job, order[begin] >> 32, (selection){vertices, count}, corners, end - begin));
    }
    return SINEW_OK;
}

static sinew_status check_mesh(sinew_context *context, const sinew_mesh *mesh) {
    if (mesh->vertex_count > SN_MAX_VERTICES || mesh->triangle_count > SN_MAX_TRIANGLES)
        return sn_fail(context, SINEW_ERROR_LIMIT,
                       "the mesh has more than the limit of %d vertices or %d triangles. Reduce it.", SN_MAX_VERTICES,
                       SN_MAX_TRIANGLES);
    return sn_check_corners(context, mesh->indices, mesh->triangle_count, mesh->vertex_count);
}

sinew_status sn_gltf_add_mesh(sn_gltf *gltf, const char *name, const sinew_mesh *mesh,
                              const sinew_appearance *appearance, int first_material, int *index) {
    assert(mesh->triangle_count > 0);
    SN_TRY(check_mesh(gltf->memory.context, mesh));
    building job = {
        .gltf = gltf, .scratch = sn_arena_make(gltf->memory.context), .mesh = mesh, .first_material = first_material};
    job.primitives = sn_json_need_array(sn_gltf_add_named(gltf, "meshes", name, index), "primitives");
    if (appearance)
        job.look = *appearance;
    const uint32_t *materials = job.look.triangle_materials;
    bool several = false;
    for (size_t t = 1; materials && t < mesh->triangle_count; t++)
        several |= materials[t] != materials[0];
    sinew_status status = several
                              ? add_by_material(&job)
                              : add_primitive(&job, materials ? materials[0] : 0, (selection){NULL, mesh->vertex_count},
                                              mesh->indices, mesh->triangle_count);
    sn_arena_free(&job.scratch);
    return status;
}

sinew_status sn_gltf_add_object(sn_gltf *gltf, const char *name, const sinew_mesh *mesh,
                                const sinew_appearance *appearance) {
    int node, index;
    SN_TRY(sn_gltf_add_mesh(gltf, name, mesh, appearance, 0, &index));
    sn_json_set_int(sn_gltf_add_named(gltf, "nodes", name, &node), "mesh", index);
    sn_gltf_attach(gltf, node, -1);
    return SINEW_OK;
}

typedef struct given_mesh {
    const char *name;
    const sinew_mesh *mesh;
    const sinew_appearance *appearance;
} given_mesh;

static sinew_status fill_from_mesh(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                                   void *data) {
    (void)context, (void)scene, (void)scratch;
    const given_mesh *given = data;
    for (size_t i = 0; given->appearance && i < given->appearance->material_count; i++) {
        sinew_material material = given->appearance->materials[i];
        if (!given->appearance->uvs)
            material.texture.pixels = NULL;
        SN_TRY(sn_gltf_add_material(gltf, &material));
    }
    return given->mesh->triangle_count ? sn_gltf_add_object(gltf, given->name, given->mesh, given->appearance)
                                       : SINEW_OK;
}

sinew_status sinew_model_from_mesh(sinew_context *context, const char *name, const sinew_mesh *mesh,
                                   const sinew_appearance *appearance, sinew_model **model) {
    return sn_model_create(context, fill_from_mesh, &(given_mesh){name, mesh, appearance}, model);
}
