/* Bones at rest, and poses of them. */
#ifndef SINEW_SKELETON_H
#define SINEW_SKELETON_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SINEW_MAX_BONES 65535
#define SINEW_MAX_SEGMENTS 32

/* What a bone is in the body. Weighting uses it to keep a skirt off the arms, and a hat on the head. */
typedef enum sinew_body_part {
    SINEW_PART_UNKNOWN = 0,
    SINEW_PART_PELVIS = 1,
    SINEW_PART_SPINE = 2,
    SINEW_PART_NECK = 3,
    SINEW_PART_HEAD = 4,
    SINEW_PART_JAW = 5,
    SINEW_PART_EAR = 6,
    SINEW_PART_SHOULDER = 7, /* a collarbone, or the bone that joins an animal's leg to its trunk */
    SINEW_PART_UPPER_ARM = 8,
    SINEW_PART_FOREARM = 9,
    SINEW_PART_HAND = 10,
    SINEW_PART_FINGER = 11,
    SINEW_PART_UPPER_LEG = 12, /* all four of an animal's legs are legs */
    SINEW_PART_LOWER_LEG = 13,
    SINEW_PART_FOOT = 14,
    SINEW_PART_TOE = 15,
    SINEW_PART_TAIL = 16,
} sinew_body_part;

/* The character's own side: left is +X when it faces +Z. */
typedef enum sinew_side { SINEW_SIDE_MIDDLE = 0, SINEW_SIDE_LEFT = 1, SINEW_SIDE_RIGHT = 2 } sinew_side;

/* A capsule of influence around a bone, in model units. */
typedef struct sinew_envelope {
    float head_radius, tail_radius; /* full influence inside; both 0: not set, fit them to the mesh */
    float distance;                 /* the influence decays quadratically over this much beyond the radius */
    float weight;                   /* 0 turns the envelope off */
    bool multiply;                  /* vertex group weights are multiplied by the envelope */
} sinew_envelope;

/* Bends a bone along a Bezier curve between its neighbours. */
typedef struct sinew_bone_curve {
    int segments; /* 1 to SINEW_MAX_SEGMENTS; 1 is a straight bone */
    float ease_in, ease_out;
    float roll_in, roll_out;
    sinew_vec2 offset_in, offset_out; /* of the handles, along the bone's X and Z */
    sinew_vec3 scale_in, scale_out;
} sinew_bone_curve;

/* A bone at rest, in model space. Rest frames have no scale, whatever the file had. */
typedef struct sinew_bone {
    size_t size;
    const char *name;
    uint32_t id; /* unique, and the same through edits; 0 when given: keep the old one, or take a free one */
    int parent;  /* an earlier bone's index, or -1 */
    sinew_vec3 head;
    sinew_vec3 tail;     /* equal to `head` when it is not known, as in glTF */
    sinew_quat rotation; /* takes the bone's own axes to model space */
    sinew_body_part part;
    bool deforms; /* false for end markers, sockets and helpers, which take no weight */
    sinew_envelope envelope;
    sinew_bone_curve curve;
} sinew_bone;

/* Bones, parents first. */
typedef struct sinew_skeleton sinew_skeleton;

/* A straight, deforming, nameless bone at the origin, with no parent. */
SINEW_DEFAULTS(sinew_bone, sinew_bone_defaults);

SINEW_API sinew_status sinew_skeleton_create(sinew_context *context, sinew_skeleton **skeleton);
SINEW_API sinew_status sinew_skeleton_copy(sinew_context *context, const sinew_skeleton *source, sinew_skeleton **copy);
SINEW_API void sinew_skeleton_destroy(sinew_skeleton *skeleton);

/* Appends a copy of the bone and its name. */
SINEW_API sinew_status sinew_skeleton_add(sinew_context *context, sinew_skeleton *skeleton, const sinew_bone *bone);
/* Replaces a bone. Its children stay where they are. */
SINEW_API sinew_status sinew_skeleton_set(sinew_context *context, sinew_skeleton *skeleton, int index,
                                          const sinew_bone *bone);

SINEW_API int sinew_skeleton_bone_count(const sinew_skeleton *skeleton);
SINEW_API const sinew_bone *sinew_skeleton_bone(const sinew_skeleton *skeleton, int index);

/* The index of the first such bone, or -1. */
SINEW_API int sinew_skeleton_find(const sinew_skeleton *skeleton, const char *name);
SINEW_API int sinew_skeleton_find_id(const sinew_skeleton *skeleton, uint32_t id);

/* The frame above the top bones, without scale. In a skeleton made from a template it takes character space (Y up,
   facing +Z, standing on the origin) to model space, so one clip plays on all of them. Setting it moves no bone. */
SINEW_API sinew_transform sinew_skeleton_placement(const sinew_skeleton *skeleton);
SINEW_API void sinew_skeleton_set_placement(sinew_skeleton *skeleton, sinew_vec3 origin, sinew_quat rotation);

/* A pose is an array with one transform for each bone, in its parent's frame, or for a top bone the placement's. */
SINEW_API void sinew_rest_pose(const sinew_skeleton *skeleton, sinew_transform *pose);

/* Each posed bone's frame in model space. */
SINEW_API void sinew_pose_frames(const sinew_skeleton *skeleton, const sinew_transform *pose, sinew_matrix *frames);

/* For each bone, the matrix that takes a point at rest in model space to its posed place. */
SINEW_API void sinew_pose_skin_matrices(const sinew_skeleton *skeleton, const sinew_transform *pose,
                                        sinew_matrix *matrices);

/* Reads `Left…`, `…_L`, `….L`, `l_…` and the like. */
SINEW_API sinew_side sinew_name_side(const char *name);

/* Writes the name of the twin on the other side. False if the name has no side, or the twin does not fit. */
SINEW_API bool sinew_mirror_name(const char *name, char *twin, size_t capacity);

/* The index of the bone's twin by name, or `index` itself if it has none. */
SINEW_API int sinew_skeleton_twin(const sinew_skeleton *skeleton, int index);

#ifdef __cplusplus
}
#endif
#endif
