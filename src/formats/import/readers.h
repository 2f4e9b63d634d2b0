/* The readers of formats other than glTF. Each fills a document from sn_gltf_start. */
#ifndef SN_FORMATS_IMPORT_READERS_H
#define SN_FORMATS_IMPORT_READERS_H

#include "formats/gltf/document.h"

typedef struct sn_source {
    char *data; /* a zero byte follows it, and a reader may write in it */
    size_t size;
    sn_origin origin;
    const char *name;     /* for a mesh that has none */
    const char *importer; /* the helper program's path, or NULL to look for it */
} sn_source;

typedef enum sn_format {
    SN_FORMAT_GLTF,
    SN_FORMAT_FBX,
    SN_FORMAT_DAE,
    SN_FORMAT_OBJ,
    SN_FORMAT_PLY,
    SN_FORMAT_STL,
} sn_format;

/* sniff.c. Fails on anything else, saying what it is if that can be told. */
sinew_status sn_tell_format(sinew_context *context, const sn_source *source, sn_format *format);

/* stl.c. Whether the bytes are a binary STL. If `exact`, its length must be just what it states. */
bool sn_is_binary_stl(const sn_source *source, bool exact);

sinew_status sn_read_obj(sn_arena *scratch, sn_gltf *gltf, const sn_source *source);
sinew_status sn_read_ply(sn_arena *scratch, sn_gltf *gltf, const sn_source *source);
sinew_status sn_read_stl(sn_arena *scratch, sn_gltf *gltf, const sn_source *source);

/* helper.c. FBX and DAE. */
sinew_status sn_read_through_helper(sn_arena *scratch, sn_gltf *gltf, const sn_source *source, sn_format format);

/* framing.c. Finds an FBX or DAE file that is cut short or claims too much, which assimp may take for whole. */
sinew_status sn_check_framing(sn_arena *scratch, const sn_source *source, sn_format format);

/* dae_nodes.c. Finds nodes that form a cycle or multiply beyond the limit. */
sinew_status sn_check_dae_nodes(sn_arena *scratch, const char *text);

#endif
