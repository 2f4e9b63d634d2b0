/* Recognises a skeleton, whoever made it: what each bone is, and which way the body stands.
   A later release may know more plans, conventions and chains, and answer with them. */
#ifndef SINEW_ANATOMY_H
#define SINEW_ANATOMY_H

#include "skeleton.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sinew_body_plan {
    SINEW_PLAN_OTHER = 0, /* neither of these: no bone has a role */
    SINEW_PLAN_HUMANOID = 1,
    SINEW_PLAN_QUADRUPED = 2,
} sinew_body_plan;

/* Ways of naming bones. */
typedef enum sinew_convention {
    SINEW_NAMES_OTHER = 0,
    SINEW_NAMES_MIXAMO = 1, /* also Sinew's own people */
    SINEW_NAMES_UNREAL = 2,
    SINEW_NAMES_UNITY = 3,
    SINEW_NAMES_VRM = 4, /* the keys of VRM 1.0's humanoid map */
    SINEW_NAMES_RIGIFY = 5,
    SINEW_NAMES_BIPED = 6, /* 3ds Max */
    SINEW_NAMES_CMU = 7,
    SINEW_NAMES_CITIZEN = 8, /* s&box */
    SINEW_NAMES_ANIMAL = 9,  /* Sinew's own quadrupeds */
    SINEW_NAMES_GODOT = 10,  /* its SkeletonProfileHumanoid */
} sinew_convention;

/* A body is made of chains of bones. Many are one bone long. */
typedef enum sinew_chain {
    SINEW_CHAIN_NONE = 0, /* a root, a twist bone, an end marker, a control, or anything else */
    SINEW_CHAIN_HIPS = 1,
    SINEW_CHAIN_SPINE = 2, /* its last bone is the chest */
    SINEW_CHAIN_NECK = 3,
    SINEW_CHAIN_HEAD = 4,
    SINEW_CHAIN_JAW = 5,
    SINEW_CHAIN_TAIL = 6,
    SINEW_CHAIN_EAR = 7, /* this and all down to SINEW_CHAIN_BACK_LEG have a side */
    SINEW_CHAIN_EYE = 8,
    SINEW_CHAIN_SHOULDER = 9,
    SINEW_CHAIN_UPPER_ARM = 10,
    SINEW_CHAIN_FOREARM = 11,
    SINEW_CHAIN_HAND = 12,
    SINEW_CHAIN_THUMB = 13, /* a finger has up to three bones, from its knuckle */
    SINEW_CHAIN_INDEX = 14,
    SINEW_CHAIN_MIDDLE = 15,
    SINEW_CHAIN_RING = 16,
    SINEW_CHAIN_PINKY = 17,
    SINEW_CHAIN_UPPER_LEG = 18,
    SINEW_CHAIN_LOWER_LEG = 19,
    SINEW_CHAIN_FOOT = 20,
    SINEW_CHAIN_TOE = 21,
    SINEW_CHAIN_FRONT_LEG = 22, /* an animal's whole leg, from the trunk to the paw */
    SINEW_CHAIN_BACK_LEG = 23,
} sinew_chain;

typedef struct sinew_role {
    sinew_chain chain;
    sinew_side side;
    int link; /* the bone's place in its chain, from 0 at the end nearest to the hips */
} sinew_role;

/* What was found out about one skeleton. It keeps a copy of the skeleton. */
typedef struct sinew_anatomy sinew_anatomy;

/* Goes by the table of conventions, then by the words in the names, then by the skeleton's shape. A skeleton that is
   not understood is no failure: its plan is SINEW_PLAN_OTHER. */
SINEW_API sinew_status sinew_anatomy_create(sinew_context *context, const sinew_skeleton *skeleton,
                                            sinew_anatomy **anatomy);
SINEW_API void sinew_anatomy_destroy(sinew_anatomy *anatomy);

SINEW_API sinew_body_plan sinew_anatomy_plan(const sinew_anatomy *anatomy);
SINEW_API sinew_convention sinew_anatomy_convention(const sinew_anatomy *anatomy);

/* Takes character space (Y up, facing +Z, left at +X) to model space. For SINEW_PLAN_OTHER, the placement's. */
SINEW_API sinew_quat sinew_anatomy_orientation(const sinew_anatomy *anatomy);

SINEW_API sinew_role sinew_anatomy_role(const sinew_anatomy *anatomy, int bone);

/* The bone that has the role, or -1. */
SINEW_API int sinew_anatomy_find(const sinew_anatomy *anatomy, sinew_role role);

/* A twist bone, an end marker or a helper inside a limb is of that limb's part. Controls and props are unknown. */
SINEW_API sinew_body_part sinew_anatomy_part(const sinew_anatomy *anatomy, int bone);

/* The bone that carries this one in the body: its parent, except that a foot which hangs from an IK control is
   carried by the shin, and so on. It may come later in the skeleton. -1 for a top bone. */
SINEW_API int sinew_anatomy_carrier(const sinew_anatomy *anatomy, int bone);

/* "Mixamo", "Unreal", …; "other". */
SINEW_API const char *sinew_convention_name(sinew_convention convention);

/* Writes what a convention calls a role. False if it has no such bone, or the name does not fit. */
SINEW_API bool sinew_role_name(sinew_role role, sinew_convention convention, char *name, size_t capacity);

#ifdef __cplusplus
}
#endif
#endif
