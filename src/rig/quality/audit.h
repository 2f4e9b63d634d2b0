/* One audit while it is made. */
#ifndef SN_RIG_QUALITY_AUDIT_H
#define SN_RIG_QUALITY_AUDIT_H

#include "geometry/surface.h"
#include "sinew/quality.h"
#include "skeleton/skeleton.h"
#include "weights/table.h"

enum { SN_MOST_FINDINGS_OF_A_KIND = 6 };

struct sinew_quality {
    sn_arena memory;
    sinew_quality_info figures;
    sinew_finding_info *findings;
    size_t finding_count;
};

typedef struct sn_audit {
    sn_arena *scratch;
    const sinew_mesh *mesh;
    const sinew_surface *surface;
    const sinew_skeleton *skeleton;
    sinew_weights *weights; /* as a viewer takes them: sorted, summing to 1, and only on bones that exist */
    bool *used;             /* for each vertex of the mesh: a triangle has it */
    bool *weighted;         /* for each bone */
    sinew_quality *report;
} sn_audit;

/* Allocation failures of these two show in the report's arena. `text` comes from SN_AUDIT_TEXT. */
void sn_audit_add(sn_audit *audit, const char *code, bool fault, int bone, sinew_vec3 place, const char *text);
#define SN_AUDIT_TEXT(audit, ...) sn_arena_format(&(audit)->report->memory, __VA_ARGS__)

static inline const char *sn_audit_name(const sn_audit *audit, int bone) {
    return bone < 0 ? "no bone" : audit->skeleton->bones[bone].name;
}

/* The strongest bone of one of the mesh's vertices, or -1. */
static inline int sn_audit_owner(const sn_audit *audit, size_t vertex) {
    size_t slot = vertex * (size_t)audit->weights->influences;
    return audit->weights->shares[slot] > 0 ? audit->weights->bones[slot] : -1;
}

/* placement.c */
void sn_audit_joints(sn_audit *audit);
sinew_status sn_audit_strays(sn_audit *audit);
sinew_status sn_audit_symmetry(sn_audit *audit);

/* strain.c: seams, stretch and volume in the test poses. */
sinew_status sn_audit_poses(sn_audit *audit);

#endif
