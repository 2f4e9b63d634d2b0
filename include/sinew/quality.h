/* Audits any rig, whoever made it, at rest and in a set of test poses. */
#ifndef SINEW_QUALITY_H
#define SINEW_QUALITY_H

#include "geometry.h"
#include "skeleton.h"
#include "weights.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SINEW_TEST_POSE_COUNT 4

/* "reach", "crouch", "stride", "twist". */
SINEW_API const char *sinew_test_pose_name(int index);

/* Writes SINEW_TEST_POSE_COUNT poses, one after another. People and animals are posed by their body parts, so two
   rigs of one mesh get the same poses; in any other skeleton every bone bends a little. */
SINEW_API sinew_status sinew_test_poses(sinew_context *context, const sinew_skeleton *skeleton, sinew_transform *poses);

typedef struct sinew_quality_options {
    size_t size;
    int influences; /* more bones than this on a vertex is a fault. 0: no fault, but a remark above four. */
} sinew_quality_options;

/* One thing that is wrong with a rig, or may be. */
typedef struct sinew_finding_info {
    const char *code; /* a name for programs that never changes, such as "torn-seam" */
    const char *text; /* a sentence for people, with the remedy */
    bool fault;       /* false: a remark, which may be what the artist meant */
    int bone;         /* the bone most concerned, or -1 */
    sinew_vec3 place; /* of the worst case, in model space at rest */
} sinew_finding_info;

/* Where a figure of the test poses is at its worst. */
typedef struct sinew_quality_site {
    int bone;         /* the strongest there, or -1 */
    int pose;         /* the test pose's index */
    sinew_vec3 place; /* in model space at rest */
} sinew_quality_site;

/* Only vertices that a triangle uses are counted. */
typedef struct sinew_quality_info {
    size_t unweighted;     /* vertices that no bone moves */
    size_t bad_sums;       /* vertices whose shares are negative, or do not sum to 1 within 0.01 */
    int most_influences;   /* on one vertex */
    size_t torn_edges;     /* where the two sides of a seam part in a test pose */
    int joints_outside;    /* of bones that have weight */
    size_t stray_vertices; /* moved by a far bone, apart from the rest of that bone's vertices */
    float asymmetry;       /* the mean share that differs between mirror twins, 0 to 1; -1 if the mesh has too few */
    float over_stretched;  /* the share of edges that grow to over twice their length, averaged over the poses */
    float worst_stretch;   /* the greatest factor by which an edge grows */
    float volume_loss;     /* the greatest share of its volume that the flesh at a vertex loses */
    sinew_quality_site stretch_site, volume_site;
} sinew_quality_info;

typedef struct sinew_quality sinew_quality;

SINEW_DEFAULTS(sinew_quality_options, sinew_quality_defaults);

/* A bad rig is no failure: it gives findings. */
SINEW_API sinew_status sinew_quality_create(sinew_context *context, const sinew_mesh *mesh,
                                            const sinew_skeleton *skeleton, const sinew_weights *weights,
                                            const sinew_quality_options *options, sinew_quality **quality);
SINEW_API void sinew_quality_destroy(sinew_quality *quality);

SINEW_API const sinew_quality_info *sinew_quality_describe(const sinew_quality *quality);
SINEW_API size_t sinew_quality_finding_count(const sinew_quality *quality);
SINEW_API const sinew_finding_info *sinew_quality_finding(const sinew_quality *quality, size_t index);

#ifdef __cplusplus
}
#endif
#endif
