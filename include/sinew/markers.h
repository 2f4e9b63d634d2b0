/* Skeleton templates, their settings, and the markers that place them. */
#ifndef SINEW_MARKERS_H
#define SINEW_MARKERS_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sinew_template {
    SINEW_TEMPLATE_AUTO = 0,
    SINEW_TEMPLATE_HUMANOID = 1,
    SINEW_TEMPLATE_QUADRUPED = 2,
    SINEW_TEMPLATE_CUSTOM = 3, /* no markers: every bone is the user's */
} sinew_template;

typedef enum sinew_axis {
    SINEW_AXIS_AUTO = 0,
    SINEW_AXIS_PLUS_X = 1,
    SINEW_AXIS_MINUS_X = 2,
    SINEW_AXIS_PLUS_Y = 3,
    SINEW_AXIS_MINUS_Y = 4,
    SINEW_AXIS_PLUS_Z = 5,
    SINEW_AXIS_MINUS_Z = 6,
} sinew_axis;

typedef enum sinew_fingers {
    SINEW_FINGERS_FIVE = 0,   /* 65 bones */
    SINEW_FINGERS_MITTEN = 1, /* thumb and index: 41 bones */
    SINEW_FINGERS_NONE = 2,   /* 25 bones */
} sinew_fingers;

#define SINEW_MAX_CHAIN 32 /* bones in an animal's spine, neck or tail */
#define SINEW_MAX_TWIST 8

typedef struct sinew_template_settings {
    size_t size;
    sinew_template kind;
    sinew_axis faces, up;  /* in model space */
    sinew_fingers fingers; /* people */
    int spine;             /* 3. People: 1 to 3. Animals: the bones between Root and Chest, from 1. */
    int neck;              /* 2. Animals: from 1. */
    int tail;              /* 4. Animals: from 0. */
    bool ears, jaw;        /* true. Animals. */
    int twist;             /* 0. Twist bones in each upper and lower limb, up to SINEW_MAX_TWIST. */
} sinew_template_settings;

/* What a marker means. The same for every model. */
typedef struct sinew_marker_info {
    const char *name;  /* as the rig file spells it: "left_wrist" */
    const char *label; /* "Left wrist" */
    const char *hint;  /* where it belongs, for a person who places it */
    int twin;          /* the marker on the other side, or its own index */
    bool on_surface;   /* false: it belongs in the middle of its limb */
    bool fingertip;
} sinew_marker_info;

typedef struct sinew_marker {
    sinew_vec3 position; /* in model space */
    bool doubtful;       /* the guess may be off */
    bool absent;         /* the model has no such finger, ear or tail, so its bones take no weight */
} sinew_marker;

#define SINEW_MAX_MARKERS 32

SINEW_DEFAULTS(sinew_template_settings, sinew_template_defaults);

/* A template's markers do not depend on its settings. */
SINEW_API int sinew_marker_count(sinew_template kind);
SINEW_API const sinew_marker_info *sinew_marker_describe(sinew_template kind, int index);

#ifdef __cplusplus
}
#endif
#endif
