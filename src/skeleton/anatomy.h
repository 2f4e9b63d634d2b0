/* The inside of sinew_anatomy, and the steps of recognising one. */
#ifndef SN_SKELETON_ANATOMY_H
#define SN_SKELETON_ANATOMY_H

#include "base/maths.h"
#include "skeleton/conventions.h"
#include "skeleton/skeleton.h"
#include "skeleton/words.h"

/* Larger skeletons are not recognised: the search for twins takes time by the square. */
enum { SN_MAX_RECOGNISED_BONES = 4096 };

typedef struct sn_chain {
    int count;
    int bones[SN_CHAIN_CAPACITY];
} sn_chain;

typedef struct sn_bone_facts {
    sn_words words;
    sn_words spelt; /* the words of its name, even where `words` are a convention's */
    sinew_side side;
    int trust;   /* in its words: 0 if they were read from its name, 1 from a convention, 2 from the user */
    int next;    /* the child that starts the longest way down, or -1 */
    float reach; /* the length of that way */
    int carrier;
    sinew_role role;
    sinew_body_part part;
} sn_bone_facts;

struct sinew_anatomy {
    sn_arena memory;
    sinew_skeleton *skeleton;
    sn_bone_facts *facts;
    sinew_body_plan plan;
    sinew_convention convention;
    sinew_quat orientation;
    float reach;                        /* the longest of any bone */
    sn_chain chains[SN_CHAIN_KINDS][3]; /* by side */
};

/* `hints`, if not NULL, has a role for each bone. Those that are set overrule what is recognised. */
sinew_status sn_anatomy_create(sinew_context *context, const sinew_skeleton *skeleton, const sinew_role *hints,
                               sinew_anatomy **anatomy);

#define SN_EACH_SIDE(side) for (sinew_side side = SINEW_SIDE_LEFT; (side) <= SINEW_SIDE_RIGHT; (side)++)

/* A chain's first and last bones, or -1. */
static inline int sn_first_of(const sinew_anatomy *anatomy, sinew_chain kind, sinew_side side) {
    const sn_chain *chain = &anatomy->chains[kind][side];
    return chain->count ? chain->bones[0] : -1;
}
static inline int sn_last_of(const sinew_anatomy *anatomy, sinew_chain kind, sinew_side side) {
    const sn_chain *chain = &anatomy->chains[kind][side];
    return chain->count ? chain->bones[chain->count - 1] : -1;
}
static inline int sn_either_bone(int bone, int fallback) { return bone >= 0 ? bone : fallback; }
static inline int sn_hips_of(const sinew_anatomy *anatomy) {
    return sn_first_of(anatomy, SINEW_CHAIN_HIPS, SINEW_SIDE_MIDDLE);
}
static inline int sn_chest_of(const sinew_anatomy *anatomy) {
    return sn_either_bone(sn_last_of(anatomy, SINEW_CHAIN_SPINE, SINEW_SIDE_MIDDLE), sn_hips_of(anatomy));
}
static inline sinew_vec3 sn_head_of(const sinew_anatomy *anatomy, int bone) {
    return anatomy->skeleton->bones[bone].head;
}
static inline int sn_parent_of(const sinew_anatomy *anatomy, int bone) { return anatomy->skeleton->bones[bone].parent; }
static inline bool sn_says(const sinew_anatomy *anatomy, int bone, sn_words words) {
    return bone >= 0 && (anatomy->facts[bone].words & words) != 0;
}
static inline bool sn_is_below(const sinew_anatomy *anatomy, int bone, int ancestor) {
    return bone != ancestor && bone >= 0 && ancestor >= 0 && sn_bone_is_under(anatomy->skeleton, bone, ancestor);
}

/* The lowest bone that is or is above both, or -1. */
int sn_common_ancestor(const sinew_anatomy *anatomy, int a, int b);

/* The axis, of the six, that is nearest to a direction. */
sinew_vec3 sn_nearest_axis(sinew_vec3 direction);

/* For a finger that the hand lacks, the nearest that it has, the thumb aside. Otherwise `kind`. */
sinew_chain sn_nearest_finger(const sinew_anatomy *anatomy, sinew_chain kind, sinew_side side);

/* The rest is for src/skeleton/recognise. */

static inline bool sn_coincide(const sinew_anatomy *anatomy, int a, int b) {
    return sn_distance(sn_head_of(anatomy, a), sn_head_of(anatomy, b)) <= 1e-3f * anatomy->reach;
}

/* Appends to a chain. Ignores -1, a bone that has a role, and a chain that is full. */
void sn_give_role(sinew_anatomy *anatomy, sinew_chain kind, sinew_side side, int bone);
void sn_clear_chain(sinew_anatomy *anatomy, sinew_chain kind, sinew_side side);

/* The bone with the most trusted of these words, on this side, below `ancestor` (-1: anywhere), or -1. Twist bones
   and end markers never count, and controls only if they must. Of equals it is the first. */
int sn_find_worded(const sinew_anatomy *anatomy, sn_words words, sinew_side side, int ancestor);

/* Controls, twist bones and end markers do not count. */
int sn_count_children(const sinew_anatomy *anatomy, int bone);

/* The last bone on the longest way down. */
int sn_tip_of(const sinew_anatomy *anatomy, int bone);

/* The next bone on the longest way down, past twist bones and those with the words, or -1. */
int sn_next_joint(const sinew_anatomy *anatomy, int bone, sn_words passed);

/* Two limbs that mirror each other, by their top bones. */
typedef struct sn_limb_pair {
    int tops[2];
    sinew_vec3 top, tip; /* midway between the two */
    sn_words words;      /* of all bones on the way down */
    float reach;
} sn_limb_pair;

enum { SN_PAIRS_KEPT = 6 };

/* The longest pairs, longest first. Returns their number. */
int sn_find_limb_pairs(const sinew_anatomy *anatomy, sn_limb_pair pairs[SN_PAIRS_KEPT]);

/* A person's arm or leg. Any but `upper` may be -1. */
typedef struct sn_limb {
    int upper, lower, end;
} sn_limb;

/* Picks the pairs that are most like a person's arms and legs, or returns false. */
bool sn_choose_limb_pairs(const sinew_anatomy *anatomy, const sn_limb_pair *pairs, int count, const sn_limb_pair **arms,
                          const sn_limb_pair **legs);

/* The joints of the limb under `pair->tops[which]`. */
sn_limb sn_arm_by_shape(const sinew_anatomy *anatomy, const sn_limb_pair *pair, int which);
sn_limb sn_leg_by_shape(const sinew_anatomy *anatomy, const sn_limb_pair *pair, int which);

/* Each sets the limbs' chains and the orientation, or returns false and sets nothing. */
bool sn_recognise_animal(sinew_anatomy *anatomy, const sn_limb_pair *pairs, int count);
bool sn_recognise_person(sinew_anatomy *anatomy, const sn_limb_pair *pairs, int count);

void sn_recognise_fingers(sinew_anatomy *anatomy, sinew_side side);
void sn_recognise_trunk(sinew_anatomy *anatomy);

/* Sets each bone's carrier and part from the roles. */
void sn_settle_anatomy(sinew_anatomy *anatomy);

#endif
