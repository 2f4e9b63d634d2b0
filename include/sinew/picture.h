/* Picture files in and out. */
#ifndef SINEW_PICTURE_H
#define SINEW_PICTURE_H

#include "geometry.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Pixels that were decoded from a file. */
typedef struct sinew_picture sinew_picture;

/* Reads PNG, JPEG, TGA, BMP, PSD, PNM or a GIF's first frame, told by the content. */
SINEW_API sinew_status sinew_picture_load(sinew_context *context, const char *path, sinew_picture **picture);
SINEW_API sinew_status sinew_picture_from_bytes(sinew_context *context, const void *data, size_t size,
                                                sinew_picture **picture);
SINEW_API void sinew_picture_destroy(sinew_picture *picture);
SINEW_API sinew_image sinew_picture_image(const sinew_picture *picture);

SINEW_API sinew_status sinew_image_save_png(sinew_context *context, const sinew_image *image, const char *path);

/* Writes a GIF that loops, with one palette fitted to all the frames. They have one size, and alpha is ignored. */
SINEW_API sinew_status sinew_image_save_gif(sinew_context *context, const sinew_image *frames, size_t frame_count,
                                            float seconds_per_frame, const char *path);

#ifdef __cplusplus
}
#endif
#endif
