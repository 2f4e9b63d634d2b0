/* Left and right in bone names. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "skeleton/skeleton.h"

typedef struct side_word {
    sinew_side side;
    size_t at, length;
} side_word;

/* "Cleft" and "Bright" hold no side, but "mixamorigLeftArm" and "lefthand" do. */
static bool starts_word(const char *name, size_t at) {
    return at == 0 || !sn_is_letter(name[at - 1]) || (sn_is_upper(name[at]) && sn_is_lower(name[at - 1]));
}

/* A lone letter: "arm.L", "l_arm", "Bip01 L Hand", "HandL", "LHip", "lShldr". */
static bool is_side_letter(const char *name, size_t at) {
    const char *next = name + at + 1;
    return !sn_is_letter(next[0]) || (sn_is_upper(next[0]) && sn_is_lower(next[1]));
}

static side_word find_side(const char *name) {
    side_word letter = {SINEW_SIDE_MIDDLE, 0, 0};
    for (size_t at = 0; name[at]; at++) {
        if (!starts_word(name, at))
            continue;
        if (sn_starts_with_folded(name + at, "left"))
            return (side_word){SINEW_SIDE_LEFT, at, 4};
        if (sn_starts_with_folded(name + at, "right"))
            return (side_word){SINEW_SIDE_RIGHT, at, 5};
        char first = sn_to_lower(name[at]);
        if ((first == 'l' || first == 'r') && is_side_letter(name, at))
            letter = (side_word){first == 'l' ? SINEW_SIDE_LEFT : SINEW_SIDE_RIGHT, at, 1};
    }
    return letter;
}

sinew_side sinew_name_side(const char *name) { return find_side(name).side; }

bool sinew_mirror_name(const char *name, char *twin, size_t capacity) {
    side_word word = find_side(name);
    if (word.side == SINEW_SIDE_MIDDLE)
        return false;
    char other[sizeof "right"];
    snprintf(other, word.length == 1 ? 2 : sizeof other, "%s", word.side == SINEW_SIDE_LEFT ? "right" : "left");
    for (size_t i = 0; other[i]; i++)
        if (sn_is_upper(name[word.at + (i > 0)]))
            other[i] = sn_to_upper(other[i]);
    int length = snprintf(twin, capacity, "%.*s%s%s", (int)word.at, name, other, name + word.at + word.length);
    return length >= 0 && (size_t)length < capacity;
}

int sinew_skeleton_twin(const sinew_skeleton *skeleton, int index) {
    char name[512];
    if (!sinew_mirror_name(sinew_skeleton_bone(skeleton, index)->name, name, sizeof name))
        return index;
    int twin = sinew_skeleton_find(skeleton, name);
    return twin < 0 ? index : twin;
}
