/* The one table of what other skeletons call their bones. */
#include "skeleton/conventions.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "skeleton/skeleton.h"

enum { NAME_SIZE = 64 };

/* In a pattern `*` is the side and `|` parts the links of a chain. A pattern with `#` (counting from 1) or `@`
   (from 0) names every link. `chains` is in the order of sinew_chain, from the hips. */
typedef struct convention_names {
    const char *title, *prefix, *left, *right;
    const char *chains[SN_CHAIN_KINDS - 1];
} convention_names;

#define PHALANGES(finger) finger "Proximal|" finger "Intermediate|" finger "Distal"

/* clang-format off */
static const convention_names conventions[] = {
    [SINEW_NAMES_OTHER] = {"other", "", "", "", {0}},
    [SINEW_NAMES_MIXAMO] = {"Mixamo", "", "Left", "Right", {
        "Hips", "Spine|Spine1|Spine2", "Neck", "Head", NULL, NULL, NULL, "*Eye",
        "*Shoulder", "*Arm", "*ForeArm", "*Hand",
        "*HandThumb#", "*HandIndex#", "*HandMiddle#", "*HandRing#", "*HandPinky#",
        "*UpLeg", "*Leg", "*Foot", "*ToeBase"}},
    [SINEW_NAMES_UNREAL] = {"Unreal", "", "l", "r", {
        "pelvis", "spine_01|spine_02|spine_03|spine_04|spine_05", "neck_01|neck_02", "head", NULL, NULL, NULL, NULL,
        "clavicle_*", "upperarm_*", "lowerarm_*", "hand_*",
        "thumb_0#_*", "index_0#_*", "middle_0#_*", "ring_0#_*", "pinky_0#_*",
        "thigh_*", "calf_*", "foot_*", "ball_*"}},
    [SINEW_NAMES_UNITY] = {"Unity", "", "Left", "Right", {
        "Hips", "Spine|Chest|UpperChest", "Neck", "Head", "Jaw", NULL, NULL, "*Eye",
        "*Shoulder", "*UpperArm", "*LowerArm", "*Hand",
        PHALANGES("*Thumb"), PHALANGES("*Index"), PHALANGES("*Middle"), PHALANGES("*Ring"), PHALANGES("*Little"),
        "*UpperLeg", "*LowerLeg", "*Foot", "*Toes"}},
    [SINEW_NAMES_VRM] = {"VRM", "", "left", "right", {
        "hips", "spine|chest|upperChest", "neck", "head", "jaw", NULL, NULL, "*Eye",
        "*Shoulder", "*UpperArm", "*LowerArm", "*Hand",
        "*ThumbMetacarpal|*ThumbProximal|*ThumbDistal",
        PHALANGES("*Index"), PHALANGES("*Middle"), PHALANGES("*Ring"), PHALANGES("*Little"),
        "*UpperLeg", "*LowerLeg", "*Foot", "*Toes"}},
    [SINEW_NAMES_RIGIFY] = {"Rigify", "DEF-", "L", "R", {
        "spine", "spine.001|spine.002|spine.003", "spine.004|spine.005", "spine.006", "jaw", NULL, NULL, "eye.*",
        "shoulder.*", "upper_arm.*", "forearm.*", "hand.*",
        "thumb.0#.*", "f_index.0#.*", "f_middle.0#.*", "f_ring.0#.*", "f_pinky.0#.*",
        "thigh.*", "shin.*", "foot.*", "toe.*"}},
    [SINEW_NAMES_BIPED] = {"Biped", "Bip01 ", "L", "R", {
        "Pelvis", "Spine|Spine1|Spine2|Spine3", "Neck|Neck1", "Head", NULL, NULL, NULL, NULL,
        "* Clavicle", "* UpperArm", "* Forearm", "* Hand",
        "* Finger0|* Finger01|* Finger02", "* Finger1|* Finger11|* Finger12", "* Finger2|* Finger21|* Finger22",
        "* Finger3|* Finger31|* Finger32", "* Finger4|* Finger41|* Finger42",
        "* Thigh", "* Calf", "* Foot", "* Toe0"}},
    [SINEW_NAMES_CMU] = {"CMU", "", "Left", "Right", {
        "Hips", "LowerBack|Spine|Spine1", "Neck|Neck1", "Head", NULL, NULL, NULL, NULL,
        "*Shoulder", "*Arm", "*ForeArm", "*Hand",
        NULL, "*FingerBase", NULL, NULL, NULL,
        "*UpLeg", "*Leg", "*Foot", "*ToeBase"}},
    [SINEW_NAMES_CITIZEN] = {"Citizen", "", "L", "R", {
        "pelvis", "spine_0|spine_1|spine_2", "neck_0", "head", NULL, NULL, NULL, "eye_*",
        "clavicle_*", "arm_upper_*", "arm_lower_*", "hand_*",
        "finger_thumb_@_*", "finger_index_@_*", "finger_middle_@_*", "finger_ring_@_*", "finger_pinky_@_*",
        "leg_upper_*", "leg_lower_*", "ankle_*", "ball_*"}},
    [SINEW_NAMES_ANIMAL] = {"Sinew animal", "", "Left", "Right", {
        "Root", "Spine#", "Neck#", "Head", "Jaw", "Tail#", "*Ear",
        [SINEW_CHAIN_FRONT_LEG - 1] = "*FrontShoulder|*FrontUpperLeg|*FrontLowerLeg|*FrontWrist|*FrontPaw",
        "*BackThigh|*BackUpperLeg|*BackLowerLeg|*BackHock|*BackPaw"}},
    [SINEW_NAMES_GODOT] = {"Godot", "", "Left", "Right", {
        "Hips", "Spine|Chest|UpperChest", "Neck", "Head", "Jaw", NULL, NULL, "*Eye",
        "*Shoulder", "*UpperArm", "*LowerArm", "*Hand",
        "*ThumbMetacarpal|*ThumbProximal|*ThumbDistal",
        PHALANGES("*Index"), PHALANGES("*Middle"), PHALANGES("*Ring"), PHALANGES("*Little"),
        "*UpperLeg", "*LowerLeg", "*Foot", "*Toes"}},
};
/* clang-format on */

const char *sinew_convention_name(sinew_convention convention) {
    return conventions[(size_t)convention < SN_COUNT(conventions) ? convention : SINEW_NAMES_OTHER].title;
}

static const char *link_pattern(const char *pattern, sinew_role role) {
    if (!pattern || role.link < 0 ||
        role.link >= (sn_chain_is_finger(role.chain) ? SN_FINGER_LINKS : SN_CHAIN_CAPACITY))
        return NULL;
    if (strpbrk(pattern, "#@"))
        return pattern;
    for (int link = 0; pattern && link < role.link; link++) {
        pattern = strchr(pattern, '|');
        pattern = pattern ? pattern + 1 : NULL;
    }
    return pattern;
}

/* The name without the convention's prefix. */
static bool spell(sinew_role role, const convention_names *names, char name[NAME_SIZE]) {
    if (role.chain == SINEW_CHAIN_NONE || sn_chain_is_sided(role.chain) == (role.side == SINEW_SIDE_MIDDLE))
        return false;
    const char *pattern = link_pattern(names->chains[role.chain - 1], role);
    if (!pattern)
        return false;
    size_t at = 0;
    for (; *pattern && *pattern != '|'; pattern++) {
        if (*pattern == '*')
            at += (size_t)snprintf(name + at, NAME_SIZE - at, "%s",
                                   role.side == SINEW_SIDE_LEFT ? names->left : names->right);
        else if (*pattern == '#' || *pattern == '@')
            at += (size_t)snprintf(name + at, NAME_SIZE - at, "%d", role.link + (*pattern == '#'));
        else
            name[at++] = *pattern;
    }
    name[at] = 0;
    return true;
}

bool sinew_role_name(sinew_role role, sinew_convention convention, char *name, size_t capacity) {
    char bare[NAME_SIZE];
    if ((size_t)convention >= SN_COUNT(conventions) || !sn_is_role(role) ||
        !spell(role, &conventions[convention], bare))
        return false;
    int length = snprintf(name, capacity, "%s%s", conventions[convention].prefix, bare);
    return length >= 0 && (size_t)length < capacity;
}

static bool is_separator(char c) { return !sn_is_letter(c) && !sn_is_digit(c); }

/* How much of `name` is left in front of `listed`, or -1 if it does not end so. */
static int prefix_length(const char *name, const char *listed) {
    int at = (int)strlen(name);
    for (int i = (int)strlen(listed) - 1; i >= 0; i--) {
        if (is_separator(listed[i]))
            continue;
        while (at > 0 && is_separator(name[at - 1]))
            at--;
        if (at == 0 || sn_to_lower(name[--at]) != sn_to_lower(listed[i]))
            return -1;
    }
    return at == 0 || !sn_is_letter(name[at - 1]) || sn_starts_with_folded(name, "mixamorig") ? at : -1;
}

int sn_find_listed_bone(const sinew_skeleton *skeleton, sinew_convention convention, sinew_role role) {
    const convention_names *names = &conventions[convention];
    char listed[NAME_SIZE];
    if (!spell(role, names, listed))
        return -1;
    int best = -1, least = 0;
    for (int i = 0; i < skeleton->count; i++) {
        const char *name = skeleton->bones[i].name;
        int cost = prefix_length(name, listed);
        if (cost < 0)
            continue;
        if (names->prefix[0] && sn_starts_with_folded(name, names->prefix))
            cost = -1; /* Rigify has DEF-, ORG- and bare bones of one name */
        if (best < 0 || cost < least) {
            best = i;
            least = cost;
        }
    }
    return best;
}

/* Steps through every role. Start with a zeroed one. */
static bool next_role(sinew_role *role) {
    enum { LINKS_LOOKED_FOR = 5 };
    if (role->chain != SINEW_CHAIN_NONE && ++role->link < LINKS_LOOKED_FOR)
        return true;
    if (role->side == SINEW_SIDE_LEFT) {
        *role = (sinew_role){role->chain, SINEW_SIDE_RIGHT, 0};
        return true;
    }
    sinew_chain chain = (sinew_chain)(role->chain + 1);
    *role = (sinew_role){chain, sn_chain_is_sided(chain) ? SINEW_SIDE_LEFT : SINEW_SIDE_MIDDLE, 0};
    return (int)chain < SN_CHAIN_KINDS;
}

sinew_role sn_listed_role(sinew_convention convention, const char *name) {
    char listed[NAME_SIZE];
    for (sinew_role role = {0}; next_role(&role);)
        if (spell(role, &conventions[convention], listed) && prefix_length(name, listed) >= 0)
            return role;
    return (sinew_role){0};
}

static bool has_limbs(const sinew_skeleton *skeleton, sinew_convention convention) {
    static const sinew_chain limbs[] = {SINEW_CHAIN_UPPER_ARM, SINEW_CHAIN_FOREARM,   SINEW_CHAIN_UPPER_LEG,
                                        SINEW_CHAIN_LOWER_LEG, SINEW_CHAIN_FRONT_LEG, SINEW_CHAIN_BACK_LEG};
    for (size_t i = 0; i < 2 * SN_COUNT(limbs); i++) {
        sinew_role role = {limbs[i / 2], i % 2 ? SINEW_SIDE_RIGHT : SINEW_SIDE_LEFT, 0};
        if (conventions[convention].chains[role.chain - 1] && sn_find_listed_bone(skeleton, convention, role) < 0)
            return false;
    }
    return true;
}

/* Unity's names and VRM's differ only in their letter case, so the same spelling counts for a little more. */
static int count_matches(const sinew_skeleton *skeleton, sinew_convention convention) {
    int score = 0;
    char listed[NAME_SIZE];
    for (sinew_role role = {0}; next_role(&role);) {
        int bone = sn_find_listed_bone(skeleton, convention, role);
        if (bone >= 0 && spell(role, &conventions[convention], listed))
            score += 4 + (strstr(skeleton->bones[bone].name, listed) != NULL);
    }
    return score;
}

sinew_convention sn_find_convention(const sinew_skeleton *skeleton) {
    sinew_convention best = SINEW_NAMES_OTHER;
    int most = 0;
    for (size_t i = SINEW_NAMES_MIXAMO; i < SN_COUNT(conventions); i++) {
        int score = has_limbs(skeleton, (sinew_convention)i) ? count_matches(skeleton, (sinew_convention)i) : 0;
        if (score > most) {
            best = (sinew_convention)i;
            most = score;
        }
    }
    return best;
}
