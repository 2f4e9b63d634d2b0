/* People's skeletons with the names and hierarchies that other programs give them, all on one body in a T-pose. */
#ifndef TESTS_MOTION_MAKERS_H
#define TESTS_MOTION_MAKERS_H

#include "support/testing.h"

enum { MAKER_MOST_BONES = 192 };

/* `rows` are parted by semicolons. Each is a parent's name, or none, and a chain below it: "Hips>Spine:Waist>…".
   After the colon comes a place on the body, capitalised if the bone is to be recognised as that joint, and with a
   minus if it has no skin. A row with a `*`, which stands for the side, is made twice. */
typedef struct maker {
    const char *title, *left, *right, *rows;
} maker;

extern const maker makers[];
extern const size_t maker_count;
const maker *maker_titled(const char *title);

/* What exporters do to names. */
typedef enum maker_spelling { AS_GIVEN, NUMBERED, WITHOUT_DOTS, MAKER_SPELLINGS } maker_spelling;

typedef struct made_skeleton {
    sinew_skeleton *skeleton;
    sinew_role roles[MAKER_MOST_BONES]; /* that the bones are to get, without the link. No chain: any will do. */
} made_skeleton;

made_skeleton maker_skeleton(sinew_context *context, const maker *from, maker_spelling spelling);

#endif
