#include "formats/pictures/codecs.h"

#include <limits.h>
#include <png.h>
#include <stb_image.h>
#include <string.h>

#include "formats/model_limits.h"

enum { CHANNELS = 4, MOST_PIXELS_PER_BYTE = 8500 }; /* deflate packs 1032 bytes of one-bit pixels into a byte */

struct sinew_picture {
    sn_arena memory;
    sinew_image image;
};

const char *sn_picture_media_type(sn_bytes file) {
    static const struct {
        size_t offset;
        const char *magic, *type;
    } kinds[] = {{0, "\x89PNG", "image/png"},     {0, "\xFF\xD8\xFF", "image/jpeg"}, {8, "WEBP", "image/webp"},
                 {0, "\xABKTX 20", "image/ktx2"}, {4, "ftypavif", "image/avif"},     {0, "DDS ", "image/vnd-ms.dds"}};
    for (size_t i = 0; i < SN_COUNT(kinds); i++) {
        size_t length = strlen(kinds[i].magic);
        if (file.size >= kinds[i].offset + length && memcmp(file.data + kinds[i].offset, kinds[i].magic, length) == 0)
            return kinds[i].type;
    }
    return NULL;
}

sinew_status sn_decode_picture(sn_arena *arena, sn_bytes file, sinew_image *image) {
    sinew_context *context = arena->context;
    int width = 0, height = 0, channels;
    if (file.size == 0 || file.size > INT_MAX ||
        !stbi_info_from_memory(file.data, (int)file.size, &width, &height, &channels))
        return sn_fail(context, SINEW_ERROR_UNSUPPORTED,
                       "it is not a picture that Sinew reads. Save it as PNG or JPEG.");
    if (width > SN_MAX_PICTURE_SIDE || height > SN_MAX_PICTURE_SIDE || height < -SN_MAX_PICTURE_SIDE)
        return sn_fail(context, SINEW_ERROR_LIMIT,
                       "the picture is %d by %d pixels, over the limit of %d a side. Scale it down.", width, height,
                       SN_MAX_PICTURE_SIDE);
    /* A header that promises more than its file could hold must not take memory. */
    bool plausible =
        width > 0 && height != 0 && (size_t)width * (size_t)abs(height) / MOST_PIXELS_PER_BYTE <= file.size;
    uint8_t *pixels =
        plausible ? stbi_load_from_memory(file.data, (int)file.size, &width, &height, &channels, CHANNELS) : NULL;
    if (!pixels)
        return sn_fail(context, SINEW_ERROR_MALFORMED, "the picture is broken or cut short. Save it again.");
    *image = (sinew_image){sn_arena_copy(arena, pixels, (size_t)width * (size_t)height, CHANNELS), width, height};
    stbi_image_free(pixels);
    return sn_arena_status(arena);
}

bool sn_image_is_opaque(const sinew_image *image) {
    for (size_t i = 0; i < (size_t)image->width * (size_t)image->height; i++)
        if (image->pixels[CHANNELS * i + 3] != UINT8_MAX)
            return false;
    return true;
}

sinew_status sn_encode_png(sn_arena *arena, const sinew_image *image, sn_bytes *file) {
    if (image->width < 1 || image->height < 1 || image->width > SN_MAX_PICTURE_SIDE ||
        image->height > SN_MAX_PICTURE_SIDE)
        return sn_fail(arena->context, SINEW_ERROR_ARGUMENT,
                       "a picture cannot be %d by %d pixels. Choose 1 to %d a side.", image->width, image->height,
                       SN_MAX_PICTURE_SIDE);
    size_t count = (size_t)image->width * (size_t)image->height;
    bool opaque = sn_image_is_opaque(image);
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)image->width,
                     .height = (png_uint_32)image->height,
                     .format = opaque ? PNG_FORMAT_RGB : PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    uint8_t *roomy = SN_NEW_UNCLEARED(arena, uint8_t, size),
            *rgb = SN_NEW_UNCLEARED(arena, uint8_t, opaque ? 3 * count : 0);
    SN_TRY(sn_arena_status(arena));
    for (size_t i = 0; opaque && i < count; i++)
        memcpy(rgb + 3 * i, image->pixels + CHANNELS * i, 3);
    if (!png_image_write_to_memory(&png, roomy, &size, 0, opaque ? rgb : image->pixels, 0, NULL))
        return sn_out_of_memory(arena->context);
    *file = (sn_bytes){SN_COPY(arena, uint8_t, roomy, size), size};
    sn_arena_release(arena, roomy);
    sn_arena_release(arena, rgb);
    return sn_arena_status(arena);
}

sinew_status sinew_picture_from_bytes(sinew_context *context, const void *data, size_t size, sinew_picture **picture) {
    *picture = sn_arena_new_owner(context, sizeof **picture);
    if (!*picture)
        return SINEW_ERROR_MEMORY;
    sinew_status status = sn_decode_picture(&(*picture)->memory, (sn_bytes){data, size}, &(*picture)->image);
    if (status != SINEW_OK) {
        sinew_picture_destroy(*picture);
        *picture = NULL;
    }
    return status;
}

sinew_status sinew_picture_load(sinew_context *context, const char *path, sinew_picture **picture) {
    *picture = NULL;
    sn_arena scratch = sn_arena_make(context);
    sn_bytes file;
    sinew_status status = sn_read_file(&scratch, path, INT_MAX, &file);
    if (status == SINEW_OK)
        status = sinew_picture_from_bytes(context, file.data, file.size, picture);
    sn_arena_free(&scratch);
    return sn_blame(context, status, path);
}

void sinew_picture_destroy(sinew_picture *picture) {
    if (picture)
        sn_arena_free(&picture->memory);
}

sinew_image sinew_picture_image(const sinew_picture *picture) { return picture->image; }

sinew_status sinew_image_save_png(sinew_context *context, const sinew_image *image, const char *path) {
    sn_arena scratch = sn_arena_make(context);
    sn_bytes file;
    sinew_status status = sn_encode_png(&scratch, image, &file);
    if (status == SINEW_OK)
        status = sn_write_file(context, path, &file, 1);
    sn_arena_free(&scratch);
    return sn_blame(context, status, path);
}
