/* The words in a bone's name. */
#ifndef SN_SKELETON_WORDS_H
#define SN_SKELETON_WORDS_H

#include "sinew/skeleton.h"

typedef uint64_t sn_words;

#define SN_WORD(name) ((sn_words)1 << SN_WORD_##name)

enum {
    SN_WORD_PELVIS,
    SN_WORD_SPINE,
    SN_WORD_NECK,
    SN_WORD_HEAD,
    SN_WORD_JAW,
    SN_WORD_TAIL,
    SN_WORD_EAR,
    SN_WORD_EYE,
    SN_WORD_COLLAR,
    SN_WORD_SHOULDER, /* a collarbone in some skeletons, and an upper arm in others */
    SN_WORD_ARM,
    SN_WORD_UPPER_ARM,
    SN_WORD_FOREARM,
    SN_WORD_HAND,
    SN_WORD_PALM,
    SN_WORD_FINGER,
    SN_WORD_THUMB,
    SN_WORD_INDEX,
    SN_WORD_MIDDLE,
    SN_WORD_RING,
    SN_WORD_PINKY,
    SN_WORD_HIP,
    SN_WORD_LEG,
    SN_WORD_UPPER_LEG,
    SN_WORD_LOWER_LEG,
    SN_WORD_FOOT,
    SN_WORD_TOE,
    SN_WORD_UPPER,
    SN_WORD_LOWER,
    SN_WORD_FRONT,
    SN_WORD_BACK,
    SN_WORD_TWIST,
    SN_WORD_END,
    SN_WORD_CONTROL,   /* for animators or for code, not for the skin */
    SN_WORD_ACCESSORY, /* wings, hair, cloth, face and the like */
};

#define SN_WORDS_OF_FINGERS (SN_WORD(THUMB) | SN_WORD(INDEX) | SN_WORD(MIDDLE) | SN_WORD(RING) | SN_WORD(PINKY))
#define SN_WORDS_OF_ARMS (SN_WORD(ARM) | SN_WORD(UPPER_ARM) | SN_WORD(FOREARM) | SN_WORD(HAND))
#define SN_WORDS_OF_LEGS (SN_WORD(LEG) | SN_WORD(UPPER_LEG) | SN_WORD(LOWER_LEG) | SN_WORD(FOOT))
#define SN_WORDS_OF_STRAYS (SN_WORD(CONTROL) | SN_WORD(ACCESSORY))

/* Also finds a side that is glued on, as in "lfemur", which sinew_name_side does not. */
sn_words sn_read_words(const char *name, sinew_side *side);

#endif
