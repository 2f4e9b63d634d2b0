/* The steps of sn_gltf_read. */
#ifndef SN_FORMATS_GLTF_READING_H
#define SN_FORMATS_GLTF_READING_H

#include "formats/gltf/document.h"

enum { SN_GLB_HEADER = 12, SN_GLB_CHUNK_HEADER = 8, SN_GLB_VERSION = 2 };

/* check.c. The first needs only the JSON; the second needs the views too, and drops what has no positions. */
sinew_status sn_gltf_check_structure(const sn_gltf *gltf);
sinew_status sn_gltf_check_data(sn_gltf *gltf);

/* compression.c */
sinew_status sn_gltf_decode_meshopt(sn_gltf *gltf, const json_object *extension, sn_bytes packed, sn_bytes *view);
sinew_status sn_gltf_decode_draco(sn_gltf *gltf);

/* instances.c. Turns EXT_mesh_gpu_instancing into child nodes. */
sinew_status sn_gltf_expand_instances(sn_gltf *gltf);

/* images.c. Moves each picture that an image's "uri" leads to into a view, and warns of the others. */
sinew_status sn_gltf_embed_images(sn_gltf *gltf, const sn_origin *origin);

/* uri.c */
bool sn_uri_is_data(const char *uri);
sinew_status sn_uri_decode_data(sn_arena *arena, const char *uri, sn_bytes *bytes);
/* Both give NULL if the arena fails. */
char *sn_uri_to_path(sn_arena *arena, const char *uri);
char *sn_uri_from_path(sn_arena *arena, const char *path);
/* The runs, one after another, as base64 text. */
sinew_status sn_base64_encode(sn_arena *arena, const sn_bytes *runs, size_t run_count, sn_bytes *text);

#endif
