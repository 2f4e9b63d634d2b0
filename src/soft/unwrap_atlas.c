/* Lays each face flat on its longest edge, in a padded cell of its own, and packs the cells on shelves, tallest first.
   The picture is square, so a face's UVs have its true shape. */
#include <string.h>

#include "base/colour.h"
#include "base/parallel.h"
#include "geometry/albedo.h"
#include "geometry/sort.h"
#include "soft/unwrap.h"

enum { PADDING = 2 /* texels */, TEXELS_PER_FACE = 300, LEAST_TEXELS_PER_FACE = 64 };
enum { SMALLEST_SIDE = 512, LARGEST_USUAL_SIDE = 2048, HALVINGS = 24, HEIGHT_STEPS = 1 << 16, FACES_PER_TASK = 16 };

typedef struct cell {
    int first;                /* the face's corner at which its longest edge starts */
    float base, apex, height; /* in rest space: that edge's length, and where the third corner lies over it */
    int x, y, width, rows;    /* in texels, with the padding */
} cell;

typedef struct atlas {
    const sn_unwrapping *work;
    cell *cells;
    uint64_t *order;
    int side;
    float scale; /* texels for each unit of length */
    uint8_t *pixels;
    sn_linear_table linear;
} atlas;

static cell lay_flat(const sinew_vec3 at[3]) {
    cell flat = {0};
    for (int i = 0; i < 3; i++) {
        float length = sn_distance(at[i], at[(i + 1) % 3]);
        if (length > flat.base)
            flat = (cell){i, length};
    }
    sinew_vec3 along = sn_sub(at[(flat.first + 1) % 3], at[flat.first]);
    flat.apex = sn_dot(sn_sub(at[(flat.first + 2) % 3], at[flat.first]), along) / flat.base;
    flat.height = sn_length(sn_triangle_area(at)) / flat.base;
    return flat;
}

static bool pack(const atlas *sheet, float scale) {
    int x = 0, y = 0, shelf = 0;
    for (size_t i = 0; i < sheet->work->count; i++) {
        cell *next = &sheet->cells[sn_key_index(sheet->order[i])];
        next->width = (int)ceilf(next->base * scale) + 2 * PADDING;
        next->rows = (int)ceilf(next->height * scale) + 2 * PADDING;
        if (x + next->width > sheet->side) {
            y += shelf;
            x = shelf = 0;
        }
        next->x = x;
        next->y = y;
        x += next->width;
        shelf = sn_max_int(shelf, next->rows);
        if (x > sheet->side || y + shelf > sheet->side)
            return false;
    }
    return true;
}

static sinew_status lay_out(sn_arena *scratch, atlas *sheet) {
    const sn_unwrapping *work = sheet->work;
    sheet->cells = SN_NEW(scratch, cell, work->count);
    sheet->order = SN_NEW(scratch, uint64_t, work->count);
    SN_TRY(sn_arena_status(scratch));
    float longest = 0;
    for (size_t i = 0; i < work->count; i++) {
        sinew_vec3 at[3];
        sn_face_places(work->body, work->faces[i].face, true, at);
        sheet->cells[i] = lay_flat(at);
        longest = sn_max(longest, sheet->cells[i].base);
    }
    for (size_t i = 0; i < work->count; i++)
        sheet->order[i] = sn_key((uint64_t)(HEIGHT_STEPS * sn_clamp(1 - sheet->cells[i].height / longest, 0, 1)), i);
    SN_TRY(sn_sort_keys(scratch, &sheet->order, work->count));
    sheet->side = SMALLEST_SIDE;
    while ((size_t)sheet->side * (size_t)sheet->side <
           work->count * (sheet->side < LARGEST_USUAL_SIDE ? TEXELS_PER_FACE : LEAST_TEXELS_PER_FACE))
        sheet->side *= 2;
    float too_large = (float)sheet->side / longest;
    for (int i = 0; i < HALVINGS; i++) {
        float middle = (sheet->scale + too_large) / 2;
        *(pack(sheet, middle) ? &sheet->scale : &too_large) = middle;
    }
    pack(sheet, sheet->scale);
    return SINEW_OK;
}

/* In texels. The apex points up the picture, so that the face is not mirrored. */
static void place_corners(const atlas *sheet, const cell *flat, sinew_vec3 corners[3]) {
    float left = (float)(flat->x + PADDING), top = (float)(flat->y + PADDING), scale = sheet->scale;
    corners[flat->first] = sn_vec3(left, top + flat->height * scale, 0);
    corners[(flat->first + 1) % 3] = sn_vec3(left + flat->base * scale, top + flat->height * scale, 0);
    corners[(flat->first + 2) % 3] = sn_vec3(left + flat->apex * scale, top, 0);
}

static void bake_texel(const atlas *sheet, sinew_vec3 point, sinew_vec3 normal, uint8_t texel[4]) {
    static const sinew_material WHITE = {.colour = {1, 1, 1, 1}};
    const sn_unwrapping *work = sheet->work;
    const sinew_appearance *looks = &work->looks;
    sn_bvh_hit hit = sn_source_near(work, point, normal);
    size_t index = looks->triangle_materials ? looks->triangle_materials[hit.triangle] : 0;
    const sinew_material *material = looks->materials && looks->material_count ? &looks->materials[index] : &WHITE;
    sinew_vec4 colour = sn_albedo(&sheet->linear, looks, material, &work->source->indices[3 * (size_t)hit.triangle],
                                  sn_vec3(1 - hit.u - hit.v, hit.u, hit.v));
    for (int i = 0; i < 3; i++)
        texel[i] = (uint8_t)(255 * sn_srgb_from_linear(sn_clamp(sn_component(sn_xyz(colour), i), 0, 1)) + 0.5f);
    texel[3] = 255;
}

/* The padding shows what lies beyond the face's edges, so that filtering hides the joins. The cell's far corners,
   which only small mipmaps see, get the colour of the face's centre. */
static void bake_range(void *data, size_t begin, size_t end, int worker) {
    const atlas *sheet = data;
    (void)worker;
    for (size_t i = begin; i < end; i++) {
        const cell *flat = &sheet->cells[i];
        sinew_vec3 at[3], corners[3];
        uint8_t centre[4];
        sn_face_places(sheet->work->body, sheet->work->faces[i].face, true, at);
        place_corners(sheet, flat, corners);
        bake_texel(sheet, sn_triangle_centre(at), sn_triangle_area(at), centre);
        for (int y = flat->y; y < flat->y + flat->rows; y++) {
            for (int x = flat->x; x < flat->x + flat->width; x++) {
                uint8_t *texel = &sheet->pixels[4 * ((size_t)y * (size_t)sheet->side + (size_t)x)];
                sinew_vec3 middle = {(float)x + 0.5f, (float)y + 0.5f, 0};
                if (sn_distance(middle, sn_triangle_point(corners, sn_triangle_nearest(corners, middle))) > PADDING)
                    memcpy(texel, centre, sizeof centre);
                else
                    bake_texel(sheet, sn_triangle_point(at, sn_triangle_shares(corners, middle)), sn_triangle_area(at),
                               texel);
            }
        }
    }
}

sinew_status sn_unwrap_atlas(sn_arena *scratch, const sn_unwrapping *work, sinew_material *material) {
    atlas sheet = {work};
    *material = sn_plain_material();
    SN_TRY(lay_out(scratch, &sheet));
    for (size_t i = 0; i < work->count; i++) {
        sinew_vec3 corners[3];
        place_corners(&sheet, &sheet.cells[i], corners);
        for (int k = 0; k < 3; k++)
            work->faces[i].uvs[k] = (sinew_vec2){corners[k].x / (float)sheet.side, corners[k].y / (float)sheet.side};
    }
    if (!work->source)
        return SINEW_OK;
    size_t texels = (size_t)sheet.side * (size_t)sheet.side;
    sheet.pixels = SN_NEW_UNCLEARED(scratch, uint8_t, 4 * texels);
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < texels; i++)
        memcpy(&sheet.pixels[4 * i], (const uint8_t[]){128, 128, 128, 255}, 4);
    sn_fill_linear_table(&sheet.linear);
    material->colour = (sinew_vec4){1, 1, 1, 1};
    material->texture = (sinew_image){sheet.pixels, sheet.side, sheet.side};
    SN_TRY(sn_begin_stage(scratch->context, "Baking the atlas"));
    return sn_parallel_for(scratch->context, work->count, FACES_PER_TASK, bake_range, &sheet);
}
