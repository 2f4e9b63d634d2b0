/* The four-legged template. Everything here is in view space: cells, with Y up from the ground and Z forward. */
#ifndef SN_RIG_QUADRUPED_QUADRUPED_H
#define SN_RIG_QUADRUPED_QUADRUPED_H

#include "rig/guess/template.h"

/* In each pair the left comes first. */
enum {
    SN_ANIMAL_NOSE,
    SN_ANIMAL_HEAD,
    SN_ANIMAL_NECK,
    SN_ANIMAL_TAIL_BASE,
    SN_ANIMAL_TAIL_TIP,
    SN_ANIMAL_PAWS,                       /* one for each leg */
    SN_ANIMAL_BENDS = SN_ANIMAL_PAWS + 4, /* one for each leg: elbows, then hocks */
    SN_ANIMAL_EAR_TIPS = SN_ANIMAL_BENDS + 4,
    SN_ANIMAL_MARKERS = SN_ANIMAL_EAR_TIPS + 2,
};

/* Legs come in the order left front, right front, left back, right back. */
enum { SN_LEGS = 4, SN_FIRST_BACK_LEG = 2, SN_MAX_AXIS_POINTS = 256 };

/* How far up the trunk, from its underside to its back, these joints lie. */
#define SN_SHOULDER_LEVEL 0.42f
#define SN_HIP_LEVEL 0.55f
#define SN_SPINE_LEVEL 0.64f

/* The line down the middle of a limb, with points about a cell apart. */
typedef struct sn_axis {
    int count;
    sinew_vec3 points[SN_MAX_AXIS_POINTS];
    float radii[SN_MAX_AXIS_POINTS];
} sn_axis;

typedef struct sn_leg {
    bool found;
    bool fused;   /* with its twin, for most of its length */
    sn_axis axis; /* a point for each level, from the sole up to where it meets the body; never empty */
} sn_leg;

/* The trunk between the front and back legs. */
typedef struct sn_trunk {
    sinew_vec3 middle;
    float radius; /* of the largest ball that fits there */
    float belly, back;
} sn_trunk;

/* An upright cut through the trunk. */
typedef struct sn_girth {
    sinew_vec3 under; /* the middle of its underside */
    float depth;
} sn_girth;

typedef struct sn_animal {
    const sn_view *view;
    sn_leg legs[SN_LEGS];
    float front, rear; /* the Z at which each pair of legs meets the body */
    float ground;      /* the height of the lowest sole; a trunk or a tail may hang lower */
    sn_trunk trunk;
    sn_paths from_trunk;
    bool rough; /* it is hardly an animal, so costly searches are left out */
} sn_animal;

static inline sinew_vec3 sn_axis_end(const sn_axis *axis) { return axis->points[axis->count - 1]; }

static inline void sn_axis_add(sn_axis *axis, sinew_vec3 point, float radius) {
    if (axis->count == SN_MAX_AXIS_POINTS)
        return;
    axis->points[axis->count] = point;
    axis->radii[axis->count++] = radius;
}

static inline sinew_vec3 sn_girth_point(sn_girth girth, float level) {
    return sn_add(girth.under, sn_vec3(0, level * girth.depth, 0));
}

/* sections.c */
sn_trunk sn_animal_trunk(const sn_view *view, float rear, float front);
/* Leaves out a neck or hump above, and legs below. */
sn_girth sn_animal_girth(const sn_view *view, const sn_trunk *trunk, float z);
/* The middle of the leg near `point`, at the same height; the point itself if nothing solid is near. */
sinew_vec3 sn_animal_leg_middle(const sn_view *view, sinew_vec3 point, float reach);
/* Appends the path that keeps to the middle of the solid between two points. */
sinew_status sn_animal_medial_axis(sn_arena *scratch, const sn_view *view, sinew_vec3 from, sinew_vec3 to,
                                   sn_axis *axis);
/* The nose, unless that lies far beyond where the head ends in its direction. */
sinew_vec3 sn_animal_muzzle_end(const sn_view *view, sinew_vec3 head, sinew_vec3 nose);
float sn_axis_length(const sn_axis *axis, int last);
int sn_axis_nearest(const sn_axis *axis, sinew_vec3 point);
/* The point at a share of the whole length. */
sinew_vec3 sn_axis_point(const sn_axis *axis, float share);

/* legs.c: fills the legs, `front` and `rear`, for any shape. */
sinew_status sn_animal_find_legs(sn_arena *scratch, sn_animal *animal);

/* trace.c works over the mesh's edges, where a tail that lies against the rump is still apart from it. */

/* Fills up to `capacity` ends of limbs that lie behind the middle of the trunk, the farthest first. */
sinew_status sn_animal_rear_ends(sn_arena *scratch, const sn_animal *animal, sinew_vec3 *ends, int capacity,
                                 int *count);
/* Follows a limb from its tip until it comes within `reach` of `goal`, grows thicker than `thickest` near it,
   or ends. */
sinew_status sn_animal_trace(sn_arena *scratch, const sn_view *view, sinew_vec3 tip, sinew_vec3 goal, float reach,
                             float thickest, sn_axis *axis);

/* These place their markers. The head needs the neck's. */
sinew_status sn_animal_find_head(sn_arena *scratch, const sn_animal *animal, sinew_marker *markers);
sinew_status sn_animal_find_tail(sn_arena *scratch, const sn_animal *animal, sinew_marker *markers);
/* `axis` runs from the nose to the neck. */
void sn_animal_find_ears(const sn_animal *animal, const sn_axis *axis, sn_ball skull, sinew_marker ears[2]);
/* The tail's axis from its tip to its base. */
sinew_status sn_animal_tail_axis(sn_arena *scratch, const sn_view *view, sinew_vec3 tip, sinew_vec3 base,
                                 sn_axis *axis);

/* template.c. Whether the model is, and each marker lies within `slack` of its twin's mirror image. */
bool sn_animal_is_symmetric(const sn_view *view, const sinew_marker *markers, float slack);

/* ears.c. The skull is the largest ball that fits in the rear half of the head. */
sn_ball sn_animal_skull(const sn_view *view, sinew_vec3 head, sinew_vec3 nose);
sinew_vec3 sn_animal_ear_root(const sn_view *view, sn_ball skull, sinew_vec3 tip);
sinew_status sn_animal_confine_ears(sn_arena *scratch, const sn_view *view, const sinew_skeleton *skeleton,
                                    const sinew_treatment *given, sinew_treatment *used, sinew_weights *weights);

/* plausibility.c: sn_fit's `cost` and its `facing`. */
float sn_animal_stance_cost(const sn_animal *animal);
float sn_animal_facing(const sn_animal *animal);

sinew_status sn_animal_build(sn_arena *scratch, const sn_view *view, const sinew_template_settings *settings,
                             const sinew_marker *markers, sinew_skeleton *skeleton);

#endif
