/* The parts of the humanoid template. Everything is in view space. Side 0 is the left, at +X. */
#ifndef SN_RIG_GUESS_PERSON_PERSON_H
#define SN_RIG_GUESS_PERSON_PERSON_H

#include "rig/guess/template.h"

enum { SN_THUMB, SN_INDEX, SN_MIDDLE, SN_RING, SN_PINKY, SN_FINGERS };

/* A right marker follows its left twin. */
enum {
    SN_CHIN,
    SN_GROIN,
    SN_WRIST,
    SN_ELBOW = SN_WRIST + 2,
    SN_KNEE = SN_ELBOW + 2,
    SN_FINGERTIP = SN_KNEE + 2,
    SN_PERSON_MARKERS = SN_FINGERTIP + 2 * SN_FINGERS
};

static inline int sn_fingertip(int side, int finger) { return SN_FINGERTIP + 2 * finger + side; }
static inline float sn_side_sign(int side) { return side ? -1.0f : 1.0f; }

/* ---- trunk.c: the body where the mirror plane cuts it ---- */

enum { SN_MAX_ROWS = 160 };

typedef struct sn_slice {
    float radius;     /* of the largest circle about the mirror plane; 0 where the plane meets nothing */
    float z;          /* of that circle's centre */
    float half_width; /* through that centre, of the narrower side */
    float side;       /* the half-width as far as the first triangle, so without an arm that touches */
    float front, back;
    float girth;    /* the logarithm of a mean radius that outstretched arms cannot inflate */
    float neckness; /* how much it looks like the top of a neck: 0 for not at all, over 1 for clearly */
} sn_slice;

typedef struct sn_trunk {
    const sn_view *view;
    float height;
    int rows;
    sn_slice slices[SN_MAX_ROWS];
} sn_trunk;

void sn_measure_trunk(const sn_view *view, sn_trunk *trunk);

static inline const sn_slice *sn_slice_at(const sn_trunk *trunk, float y) {
    return &trunk->slices[sn_voxels_index(&trunk->view->solid, 1, y)];
}

/* The trunk's half-width under the armpits. Where the arms hide it, the chest's depth tells. */
float sn_chest_half_width(const sn_trunk *trunk, float shoulder_y, float arm_radius);

/* The best height for the chin over shoulders at `shoulder_y`. Returns its cost, which is negative for a clear neck. */
float sn_find_neck(const sn_trunk *trunk, float shoulder_y, float arm_radius, float *chin_y);

/* From 0 to 1: whether there is a neck about this height. */
float sn_neck_clarity(const sn_trunk *trunk, float chin_y);

/* ---- profile.c: evenly spaced stations along a limb ---- */

enum { SN_STATIONS = 40 };

typedef struct sn_profile {
    sinew_vec3 middles[SN_STATIONS];
    float wider_before[SN_STATIONS], wider_after[SN_STATIONS]; /* logarithms of the ratio of widths, 0 or more */
    float rings[SN_STATIONS];                                  /* likewise, of the density of vertices to that around */
} sn_profile;

/* Fills in the rest from the middles. */
void sn_measure_profile(const sn_view *view, float radius, sn_profile *limb);

/* The mean station about the cheapest, taking costs as negative log-likelihoods. */
float sn_choose_station(const float costs[SN_STATIONS]);

/* The same for twin limbs, which have their joints at one station as far as they are equally long. */
void sn_choose_twin_stations(float costs[2][SN_STATIONS], const float lengths[2], float stations[2]);

sinew_vec3 sn_profile_at(const sn_profile *limb, float place);

/* The cost of being so many standard deviations off, for proportions that now and then are far off. */
static inline float sn_surprise(float deviations) { return 1.5f * logf(1 + deviations * deviations / 3); }

/* ---- legs.c ---- */

typedef struct sn_leg {
    int first, parted; /* the rows of its sole, and where it meets the other leg or the trunk */
    sinew_vec3 middles[SN_MAX_ROWS];
    float radii[SN_MAX_ROWS];
} sn_leg;

void sn_trace_leg(const sn_trunk *trunk, int side, sn_leg *leg);

typedef struct sn_leg_joints {
    sinew_vec3 hip, knee, ankle, ball, toe;
} sn_leg_joints;

/* The groin, and how far its height is from what the proportions suggest, in standard deviations. */
sinew_vec3 sn_find_groin(const sn_trunk *trunk, const sn_leg legs[2], sinew_vec3 chest, float chin_y, float *surprise);

/* All but the knee, which is left halfway. */
sn_leg_joints sn_place_leg(const sn_trunk *trunk, const sn_leg *leg, int side, sinew_vec3 groin, float chin_y);

void sn_find_knees(const sn_trunk *trunk, const sn_leg legs[2], sn_leg_joints joints[2]);

/* ---- arms.c ---- */

typedef struct sn_arm {
    sinew_vec3 shoulder, elbow, tip;
    float gain;      /* the share of the surface that it alone explains */
    float left_over; /* the share that nothing explains */
    float flatness;  /* of its section: about 1 for a tube */
    float cost;
    float lead;   /* how much more the best quite different pair of arms costs */
    bool gesture; /* it was proposed as a bent or raised arm, so that pose costs it less */
} sn_arm;

static inline float sn_arm_length(const sn_arm *arm) {
    return sn_distance(arm->shoulder, arm->elbow) + sn_distance(arm->elbow, arm->tip);
}

/* Finds the pair of arms that best explains what the trunk, head and legs leave of the surface. */
sinew_status sn_find_arms(sn_arena *scratch, const sn_trunk *trunk, const sn_leg legs[2], sn_arm arms[2]);

/* ---- arm_joints.c ---- */

/* The shoulder that goes with these joints. `hint` is a point that the upper arm heads for, or NULL. */
sinew_vec3 sn_place_shoulder(const sn_trunk *trunk, int side, sinew_vec3 wrist, sinew_vec3 elbow, float chin_y,
                             const sinew_vec3 *hint);

/* Also moves the elbows to their places along the arms. */
void sn_place_wrists(const sn_view *view, sn_arm arms[2], sinew_vec3 wrists[2]);

float sn_arm_radius(const sn_view *view, sinew_vec3 shoulder, sinew_vec3 elbow);

/* Whether no surface parts the arm from the trunk. */
bool sn_arm_is_fused(const sn_trunk *trunk, sinew_vec3 elbow, sinew_vec3 wrist);

/* ---- fingertips.c and hand.c ---- */

/* Fills one side's fingertip markers. */
sinew_status sn_find_fingertips(sn_arena *scratch, const sn_view *view, int side, sinew_vec3 wrist, sinew_vec3 tip,
                                sinew_marker *markers);

typedef struct sn_hand {
    sinew_vec3 palm_end;
    sinew_vec3 thumbward;             /* across the knuckles; zero if the markers do not tell */
    sinew_vec3 joints[SN_FINGERS][4]; /* from knuckle to tip */
    bool absent[SN_FINGERS];
} sn_hand;

sn_hand sn_place_hand(const sn_view *view, int side, const sinew_marker *markers, sinew_fingers fingers);

/* ---- facing.c ---- */

/* As sn_fit's `facing`. */
float sn_person_facing(const sn_trunk *trunk, const sn_arm arms[2], const sn_leg_joints legs[2], float chin_y);

/* ---- verdict.c ---- */

typedef struct sn_person {
    sn_trunk trunk;
    sn_leg legs[2];
    sn_arm arms[2];
    sn_leg_joints leg_joints[2];
    float shoulder_y, neck_cost, groin_surprise;
} sn_person;

/* Fills in the fit's cost and doubts. */
void sn_judge_person(const sn_person *body, sn_fit *fit);

/* ---- bones.c ---- */

sinew_status sn_build_person(sn_arena *scratch, const sn_view *view, const sinew_template_settings *settings,
                             const sinew_marker *markers, sinew_skeleton *skeleton);

#endif
