/* The files that a model refers to: where they are looked for, and which may be read. */
#ifndef SN_FORMATS_NEIGHBOURS_H
#define SN_FORMATS_NEIGHBOURS_H

#include "base/arena.h"
#include "sinew/model.h"

/* Where a model lies. A NULL path lets no other file be read. */
typedef struct sn_origin {
    const char *path;
    bool allow_outside_files;
} sn_origin;

/* `options` may be NULL. */
sn_origin sn_origin_of(const char *path, const sinew_load_options *options);

typedef enum sn_neighbour_kind { SN_NEIGHBOUR_DATA, SN_NEIGHBOUR_PICTURE } sn_neighbour_kind;
typedef enum sn_finding { SN_FOUND, SN_MISSING, SN_OUTSIDE, SN_REMOTE } sn_finding;

/* `reference` is a path as the model spells it, perhaps from another machine. Fails only for want of memory. */
sinew_status sn_find_neighbour(sn_arena *arena, const sn_origin *origin, const char *reference, sn_neighbour_kind kind,
                               sn_finding *finding, const char **path);

/* The cause and the remedy, to follow the file's name in a sentence. */
const char *sn_finding_advice(sn_finding finding);
/* The code for a warning about it. */
const char *sn_finding_code(sn_finding finding, sn_neighbour_kind kind);

#endif
