/* FBX's container: a tree of records, each with a name and a list of typed values.

   Nothing here returns a status. After a failure all calls do nothing, and sn_fbx_finish reports it. */
#ifndef SN_FORMATS_FBX_RECORDS_H
#define SN_FORMATS_FBX_RECORDS_H

#include "base/file.h"

enum { SN_FBX_VERSION = 7400, SN_FBX_DEPTH = 8 };

typedef struct sn_fbx_file {
    sn_arena *arena;
    uint8_t *bytes;
    size_t size;
    bool failed;
    int depth;
    struct {
        size_t start, values_start;
        uint32_t value_count;
        bool has_children;
    } open[SN_FBX_DEPTH];
} sn_fbx_file;

/* Starts the file, with the records that say what wrote it. */
sn_fbx_file sn_fbx_start(sn_arena *arena);
sinew_status sn_fbx_finish(sn_fbx_file *file, sn_bytes *bytes);

/* Each letter of `types` takes one argument: C a bool, I an int, L an int64_t, D a double, S a text. A record that is
   opened may be given more values, and then children. */
void sn_fbx_open(sn_fbx_file *file, const char *name, const char *types, ...);
void sn_fbx_close(sn_fbx_file *file);
void sn_fbx_leaf(sn_fbx_file *file, const char *name, const char *types, ...);

/* Opens one of the scene's objects, whose name carries its class. */
void sn_fbx_open_object(sn_fbx_file *file, const char *record, int64_t id, const char *name, const char *class_name,
                        const char *kind);
/* One entry of a "Properties70" record. */
void sn_fbx_property(sn_fbx_file *file, const char *name, const char *type, const char *label, const char *flags,
                     const char *types, ...);

/* A record of one array. `type` is i, l, f or d. */
void sn_fbx_array(sn_fbx_file *file, const char *name, char type, const void *items, size_t count);
void sn_fbx_raw(sn_fbx_file *file, const char *name, sn_bytes data);

/* Changes an I value that ended at `end`, once it is known. */
void sn_fbx_patch(sn_fbx_file *file, size_t end, uint32_t value);

#endif
