/* Picture files to pixels and back, in memory. */
#ifndef SN_FORMATS_PICTURES_CODECS_H
#define SN_FORMATS_PICTURES_CODECS_H

#include "base/file.h"
#include "sinew/picture.h"

/* The media type of a file that glTF or one of its extensions takes as it is, such as "image/png", or NULL. */
const char *sn_picture_media_type(sn_bytes file);

sinew_status sn_decode_picture(sn_arena *arena, sn_bytes file, sinew_image *image);
sinew_status sn_encode_png(sn_arena *arena, const sinew_image *image, sn_bytes *file);
bool sn_image_is_opaque(const sinew_image *image);

#endif
