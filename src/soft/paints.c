/* The materials that a body is drawn with. */
#include "soft/body.h"

static const sinew_material PLAIN = {.name = "Skin", .colour = {0.8f, 0.56f, 0.45f, 1}};
static const sinew_material INSIDE = {.name = "Inside", .colour = {0.55f, 0.07f, 0.06f, 1}};

sinew_material sn_plain_material(void) { return PLAIN; }

static void copy_material(sn_arena *arena, const sinew_material *from, size_t index, sinew_material *to) {
    sinew_image picture = from[index].texture;
    to[index] = from[index];
    to[index].name = sn_arena_text(arena, from[index].name ? from[index].name : "");
    if (!picture.pixels || picture.width <= 0 || picture.height <= 0) {
        to[index].texture = (sinew_image){0};
        return;
    }
    for (size_t earlier = 0; earlier < index; earlier++) {
        sinew_image other = from[earlier].texture;
        if (other.pixels == picture.pixels && other.width == picture.width && other.height == picture.height) {
            to[index].texture = to[earlier].texture;
            return;
        }
    }
    to[index].texture.pixels = sn_arena_copy(arena, picture.pixels, (size_t)picture.width * (size_t)picture.height, 4);
}

sinew_status sn_copy_paints(sinew_context *context, const sinew_material *materials, size_t count, sn_paints *paints) {
    if (!materials || count == 0) {
        materials = &PLAIN;
        count = 1;
    }
    *paints = (sn_paints){.memory = sn_arena_make(context), .count = count};
    if (count >= SN_FACE_INSIDE)
        return sn_fail(context, SINEW_ERROR_LIMIT, "There are %zu materials, and a soft body takes %d. Merge some.",
                       count, SN_FACE_INSIDE - 1);
    paints->materials = SN_NEW(&paints->memory, sinew_material, count + 1);
    SN_TRY(sn_arena_status(&paints->memory));
    for (size_t i = 0; i < count; i++)
        copy_material(&paints->memory, materials, i, paints->materials);
    paints->materials[count] = INSIDE;
    return sn_arena_status(&paints->memory);
}

sinew_status sn_check_looks(sinew_context *context, const sinew_mesh *mesh, const sinew_appearance *appearance) {
    if (mesh->triangle_count == 0)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "The mesh has no triangles. Give a model with a surface.");
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        if (mesh->indices[i] >= mesh->vertex_count || !sn_finite(mesh->positions[mesh->indices[i]]))
            return sn_fail(context, SINEW_ERROR_MALFORMED,
                           "Triangle %zu has a vertex that is missing or not finite. Export the mesh again.", i / 3);
    for (size_t i = 0; appearance && appearance->triangle_materials && i < mesh->triangle_count; i++)
        if (appearance->triangle_materials[i] >= sn_max_size(appearance->materials ? appearance->material_count : 0, 1))
            return sn_fail(context, SINEW_ERROR_ARGUMENT, "Triangle %zu has a material that is not in the list.", i);
    return SINEW_OK;
}
