/* What a model may claim. Each is checked before memory is taken. docs/formats.md lists them. */
#ifndef SN_FORMATS_MODEL_LIMITS_H
#define SN_FORMATS_MODEL_LIMITS_H

#include <stddef.h>

enum {
    SN_MAX_VERTICES = 50000000, /* in the scene, every instance counted */
    SN_MAX_TRIANGLES = 100000000,
    SN_MAX_NODES = 1000000,
    SN_MAX_PARTS = 1000000,
    SN_MAX_MATERIALS = 65536, /* in OBJ and PLY */
    SN_MAX_NODE_DEPTH = 1024,
    SN_MAX_PICTURE_SIDE = 16384,
    SN_MAX_JSON_CONTAINERS = 8000000,
    SN_MAX_JSON_VALUES = 40000000,
    SN_MAX_JSON_BYTES = 256 << 20, /* of a .glb; a .gltf may hold its data as text */
};

/* The processor time and memory of the program that reads FBX and DAE, and what each MB of the file adds. */
enum { SN_HELPER_SECONDS = 5, SN_HELPER_SECONDS_PER_MB = 3, SN_HELPER_MB = 1024, SN_HELPER_MB_PER_MB = 512 };

#define SN_MAX_FILE_BYTES ((size_t)4095 << 20)    /* a .glb counts its bytes in 32 bits */
#define SN_MAX_DECODED_BYTES ((size_t)4095 << 20) /* for each of: buffer views, accessors, pictures */

#endif
