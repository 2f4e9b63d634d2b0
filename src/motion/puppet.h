/* A skeleton that is posed in stage space (Y up, facing +Z), by where its joints are and not by who their parent is.
   Retargeting and the built-in clips both work on one. */
#ifndef SN_MOTION_PUPPET_H
#define SN_MOTION_PUPPET_H

#include "motion/t_pose.h"

enum { SN_MAX_LEGS = 4, SN_MAX_LEG_BONES = 8 };

/* A point that moves with a bone. */
typedef struct sn_mark {
    int bone;
    sinew_vec3 rest;
} sn_mark;

typedef struct sn_leg {
    sinew_role role; /* of its first bone */
    int count;       /* of the bones that fold, from the hip down to the ankle */
    int bones[SN_MAX_LEG_BONES];
    sinew_vec3 hinges[SN_MAX_LEG_BONES]; /* at rest, about which the joint above each bone folds */
    float stops[SN_MAX_LEG_BONES]; /* an animal's: the angle, 0 or less, to which that joint may go the other way */
    int foot;                      /* or -1 */
    sn_mark ankle, toe;            /* the same point, if there is no toe */
    float length;                  /* when straight */
} sn_leg;

typedef struct sn_puppet {
    sn_staged body;
    int count;
    int *order;              /* carriers first */
    int *carriers;           /* -1 for the hips, and for what does not move */
    int *turn_sources;       /* the bone whose posed frame shows each one's turn: mostly itself */
    sinew_vec3 *rest;        /* each bone's head */
    sinew_quat *axes;        /* each bone's rotation at rest */
    sinew_quat *from_t_pose; /* see sn_turn_from_t_pose */
    sinew_transform *rest_pose;
    int hips;
    sinew_vec3 centre; /* between the hip joints */
    int leg_count;
    sn_leg legs[SN_MAX_LEGS]; /* left and right; an animal's back legs, then its front legs */
    float leg_length;         /* a person's when straight, and an animal's as it stands */
} sn_puppet;

/* One pose of a puppet. */
typedef struct sn_stance {
    sinew_quat *turns; /* away from rest */
    sinew_vec3 *places;
    bool *held; /* its turn is its own. Other bones turn with their carriers. */
    sinew_vec3 centre;
} sn_stance;

/* The anatomy is a person's or an animal's, and outlives the puppet. `stage` takes stage space to model space. */
sinew_status sn_puppet_make(sn_arena *memory, const sinew_anatomy *anatomy, sinew_quat stage, sn_puppet *puppet);
void sn_find_legs(sn_puppet *puppet);

/* From the head of a leg's bone to the next joint, at rest. */
sinew_vec3 sn_leg_span(const sn_puppet *puppet, const sn_leg *leg, int link);

sinew_status sn_stance_make(sn_arena *memory, const sn_puppet *puppet, sn_stance *stance);
void sn_stance_reset(const sn_puppet *puppet, sn_stance *stance);

/* Gives a bone a turn away from the T-pose; an animal's, from rest. Ignores -1. */
void sn_hold(const sn_puppet *puppet, sn_stance *stance, int bone, sinew_quat turn);

/* Works out every place, and the turns that are not held. */
void sn_stance_settle(const sn_puppet *puppet, sn_stance *stance);

static inline sinew_vec3 sn_mark_place(const sn_puppet *puppet, const sn_stance *stance, sn_mark mark) {
    return sn_add(stance->places[mark.bone],
                  sn_rotate(stance->turns[mark.bone], sn_sub(mark.rest, puppet->rest[mark.bone])));
}

/* Folds or straightens a settled leg, and aims it, so that its ankle comes to the goal. Settle again afterwards. */
void sn_stance_reach(const sn_puppet *puppet, sn_stance *stance, const sn_leg *leg, sinew_vec3 goal);

/* How far a leg's top must come down to be within `reach` of the goal. 0 if it is. */
float sn_drop_to_reach(sinew_vec3 top, sinew_vec3 goal, float reach);

/* From posed frames in model space, which `into_stage` turns upright. */
void sn_stance_read(const sn_puppet *puppet, const sinew_matrix *frames, sinew_quat into_stage, sn_stance *stance);

/* From a settled stance. */
void sn_stance_write(const sn_puppet *puppet, const sn_stance *stance, sinew_transform *pose);

#endif
