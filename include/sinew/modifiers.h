/* Objects that a stack of armatures and lattices deforms, with Blender's results. docs/deform.md has the rules.
   The structs are views: they own nothing, and each comes from its defaults function. */
#ifndef SINEW_MODIFIERS_H
#define SINEW_MODIFIERS_H

#include "skeleton.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sinew_switch { SINEW_SWITCH_UNSET = 0, SINEW_SWITCH_OFF = 1, SINEW_SWITCH_ON = 2 } sinew_switch;

/* What a modifier leaves unset comes from its armature. What both leave unset is as noted. */
typedef struct sinew_armature_settings {
    sinew_switch use_groups;            /* on */
    sinew_switch use_envelopes;         /* on for curves and surfaces, and otherwise off */
    sinew_switch preserve_volume;       /* off */
    sinew_switch compensate_rest_curve; /* on. Off: a bone's curve at rest itself bends the object. */
} sinew_armature_settings;

typedef struct sinew_armature {
    size_t size;
    const sinew_skeleton *skeleton;
    sinew_matrix matrix;         /* from the skeleton's space to the world */
    const sinew_transform *pose; /* NULL: at rest */
    const bool *connected;       /* for each bone; NULL: those whose head is at their parent's tail */
    /* For each bone, or NULL: what the pose does to its curve. Scales multiply, the rest adds, `segments` is unread. */
    const sinew_bone_curve *curve_changes;
    sinew_armature_settings defaults;
} sinew_armature;

typedef struct sinew_vertex_group {
    const char *name;
    const uint32_t *indices;
    const float *weights;
    size_t count;
} sinew_vertex_group;

typedef struct sinew_object sinew_object;

/* It has either an armature or a lattice. */
typedef struct sinew_modifier {
    size_t size;
    const sinew_armature *armature;
    sinew_armature_settings settings;
    bool multi; /* deforms the input of the last modifier that is not `multi`; the mask picks the earlier result */
    const sinew_object *lattice;
    float strength;   /* 1. Of a lattice. */
    const char *mask; /* a group's name, or NULL */
    bool invert_mask;
} sinew_modifier;

typedef enum sinew_object_kind {
    SINEW_OBJECT_MESH = 0,
    SINEW_OBJECT_LATTICE = 1, /* at rest its points fill the cube from -0.5 to 0.5; u varies fastest, then v */
    SINEW_OBJECT_CURVES = 2,  /* Bezier: each knot is a left handle, the knot and a right handle */
    SINEW_OBJECT_SURFACE = 3, /* NURBS control points; u varies fastest */
} sinew_object_kind;

typedef enum sinew_interpolation {
    SINEW_INTERPOLATE_BSPLINE = 0,
    SINEW_INTERPOLATE_LINEAR = 1,
    SINEW_INTERPOLATE_CARDINAL = 2,
    SINEW_INTERPOLATE_CATMULL_ROM = 3,
} sinew_interpolation;

typedef struct sinew_spline {
    uint32_t knot_count;
    bool cyclic;
} sinew_spline;

struct sinew_object {
    size_t size;
    sinew_object_kind kind;
    sinew_matrix matrix; /* from its own space to the world */
    const sinew_vec3 *points;
    size_t point_count;
    const sinew_vertex_group *groups;
    size_t group_count;
    const sinew_armature *parent; /* may be NULL. It acts first, with its own defaults. */
    const sinew_modifier *modifiers;
    size_t modifier_count;

    const uint32_t *triangles; /* mesh: three points each */
    size_t triangle_count;
    int resolution[3];                    /* lattice, or a surface's first two */
    sinew_interpolation interpolation[3]; /* lattice */
    const float *rational_weights;        /* surface: for each point, or NULL */
    const sinew_spline *splines;          /* curves: they take the points in turn. None: one open spline. */
    size_t spline_count;
};

SINEW_DEFAULTS(sinew_armature, sinew_armature_defaults);
SINEW_DEFAULTS(sinew_modifier, sinew_modifier_defaults);
SINEW_DEFAULTS(sinew_object, sinew_object_defaults);

/* Runs the parent and the modifiers, and writes every point in the object's own space. */
SINEW_API sinew_status sinew_deform_object(sinew_context *context, const sinew_object *object, sinew_vec3 *points);

/* One group for each chosen bone that deforms, depth first, without zeros. */
typedef struct sinew_groups sinew_groups;

/* `chosen` has a flag for each bone; NULL chooses all. The weights are each envelope's falloff at rest. */
SINEW_API sinew_status sinew_envelopes_to_groups(sinew_context *context, const sinew_object *object,
                                                 const sinew_armature *armature, const bool *chosen,
                                                 sinew_groups **groups);

/* Bone heat, for a mesh with triangles. Bones that are not chosen still compete, and get no group. */
SINEW_API sinew_status sinew_heat_to_groups(sinew_context *context, const sinew_object *object,
                                            const sinew_armature *armature, const bool *chosen, sinew_groups **groups);
SINEW_API void sinew_groups_destroy(sinew_groups *groups);
SINEW_API size_t sinew_groups_count(const sinew_groups *groups);
SINEW_API const sinew_vertex_group *sinew_groups_view(const sinew_groups *groups);

#ifdef __cplusplus
}
#endif
#endif
