#include "skeleton/words.h"

#include <string.h>

#include "base/context.h"
#include "base/text.h"

enum { LONGEST_NAME = 128 };

/* Each word ends in a space. The Japanese ones are MikuMikuDance's. */
static const char *const vocabulary[] = {
    [SN_WORD_PELVIS] = "pelvis hips bassin becken cadera 下半身 ",
    [SN_WORD_SPINE] = "spine chest torso abdomen waist thorax belly ribcage 上半身 ",
    [SN_WORD_NECK] = "neck cervical cou hals cuello 首 ",
    [SN_WORD_HEAD] = "head skull tete kopf cabeza 頭 ",
    [SN_WORD_JAW] = "jaw mandible ",
    [SN_WORD_TAIL] = "tail ",
    [SN_WORD_EAR] = "ear ",
    [SN_WORD_EYE] = "eye 目 ",
    [SN_WORD_COLLAR] = "clavicle clav collar collarbone scapula 肩 ",
    [SN_WORD_SHOULDER] = "shoulder shldr epaule schulter hombro ",
    [SN_WORD_ARM] = "arm bras brazo ",
    [SN_WORD_UPPER_ARM] = "upperarm uparm humerus bicep oberarm 腕 ",
    [SN_WORD_FOREARM] = "forearm lowerarm lowarm loarm elbow radius ulna avantbras unterarm antebrazo ひじ 肘 ",
    [SN_WORD_HAND] = "hand wrist fist mano 手首 ",
    [SN_WORD_PALM] = "palm metacarpal carpal meta middlehand inhand ",
    [SN_WORD_FINGER] = "finger digit ",
    [SN_WORD_THUMB] = "thumb 親指 ",
    [SN_WORD_INDEX] = "index pointer 人指 人差指 ",
    [SN_WORD_MIDDLE] = "middle mid 中指 ",
    [SN_WORD_RING] = "ring 薬指 ",
    [SN_WORD_PINKY] = "pinky pinkie little 小指 ",
    [SN_WORD_HIP] = "hip buttock ",
    [SN_WORD_LEG] = "leg jambe bein pierna ",
    [SN_WORD_UPPER_LEG] = "upperleg upleg thigh femur cuisse oberschenkel muslo 足 ",
    [SN_WORD_LOWER_LEG] = "lowerleg lowleg loleg calf shin knee tibia crus shank unterschenkel ひざ 膝 ",
    [SN_WORD_FOOT] = "foot ankle paw hoof pied fuss 足首 ",
    [SN_WORD_TOE] = "toe ball つま先 ",
    [SN_WORD_UPPER] = "upper up ",
    [SN_WORD_LOWER] = "lower low ",
    [SN_WORD_FRONT] = "front fore ",
    [SN_WORD_BACK] = "back hind rear ",
    [SN_WORD_TWIST] = "twist roll 捩 ",
    [SN_WORD_END] = "end nub leaf tip site 先 ",
    [SN_WORD_CONTROL] = ("ik fk pole target ctrl ctl control orient mch org tweak helper socket slot attach attachment "
                         "weapon prop share corrective tracker ＩＫ "),
    [SN_WORD_ACCESSORY] = ("wing hair skirt cape cloth coat sleeve breast bust ponytail ptail horn antler antenna "
                           "feather fin armor armour pad brow lid lash lip tongue cheek "),
};

/* A name's letters in lower case, and where its words may start and end. */
typedef struct letters {
    char text[LONGEST_NAME + 1];
    bool breaks[LONGEST_NAME + 1];
    size_t length;
} letters;

static bool is_wide(char c) { return (unsigned char)c >= 0x80; }

static void split_name(const char *name, letters *split) {
    *split = (letters){0};
    for (size_t i = 0; name[i] && split->length < LONGEST_NAME; i++) {
        char c = name[i], before = (char)(i ? name[i - 1] : ' ');
        if (!sn_is_letter(c) && !is_wide(c))
            continue;
        bool new_capital = sn_is_upper(c) && (sn_is_lower(before) || sn_is_lower(name[i + 1]));
        split->breaks[split->length] = !sn_is_letter(before) || is_wide(c) || new_capital;
        split->text[split->length++] = sn_to_lower(c);
    }
    split->breaks[split->length] = true;
}

/* The length of the longest known word that starts here and ends at a break, or 0. A plural counts. */
static size_t longest_word(const letters *split, size_t at, int *meaning) {
    size_t longest = 0;
    for (size_t i = 0; i < SN_COUNT(vocabulary); i++) {
        for (const char *word = vocabulary[i], *end; (end = strchr(word, ' ')); word = end + 1) {
            size_t length = (size_t)(end - word);
            if (word[0] != split->text[at] || strncmp(split->text + at, word, length) != 0)
                continue;
            if (!split->breaks[at + length] && split->text[at + length] == 's')
                length++;
            if (split->breaks[at + length] && length > longest) {
                longest = length;
                *meaning = (int)i;
            }
        }
    }
    return longest;
}

/* Reads "lefthand", "lfemur" and "handl". */
static size_t glued_word(letters *split, size_t at, int *meaning, sinew_side *side) {
    static const char *const sides[] = {"left", "right", "l", "r"};
    size_t end = at + 1;
    while (!split->breaks[end])
        end++;
    for (size_t i = 0; i < SN_COUNT(sides); i++) {
        size_t size = strlen(sides[i]), length = 0;
        if (end - at < size + 3)
            continue;
        if (strncmp(split->text + at, sides[i], size) == 0)
            length = longest_word(split, at + size, meaning);
        if (!length && strncmp(split->text + end - size, sides[i], size) == 0) {
            split->breaks[end - size] = true;
            length = longest_word(split, at, meaning);
            split->breaks[end - size] = false;
        }
        if (length) {
            if (*side == SINEW_SIDE_MIDDLE)
                *side = i % 2 ? SINEW_SIDE_RIGHT : SINEW_SIDE_LEFT;
            return length + size;
        }
    }
    return 0;
}

static sn_words combine(sn_words words) {
    bool upper = words & SN_WORD(UPPER), lower = words & SN_WORD(LOWER);
    if ((words & SN_WORD(ARM)) && (upper || lower))
        words = (words & ~SN_WORD(ARM)) | (upper ? SN_WORD(UPPER_ARM) : SN_WORD(FOREARM));
    if ((words & SN_WORD(LEG)) && (upper || lower))
        words = (words & ~SN_WORD(LEG)) | (upper ? SN_WORD(UPPER_LEG) : SN_WORD(LOWER_LEG));
    if (words & (SN_WORDS_OF_FINGERS | SN_WORD(FINGER)))
        words &= ~SN_WORD(HAND); /* LeftHandIndex1 */
    return words;
}

sn_words sn_read_words(const char *name, sinew_side *side) {
    for (const char *at = name; *at; at++)
        if ((*at == ':' || *at == '|') && at[1])
            name = at + 1;
    *side = strstr(name, "左") ? SINEW_SIDE_LEFT : strstr(name, "右") ? SINEW_SIDE_RIGHT : sinew_name_side(name);
    letters split;
    split_name(name, &split);
    sn_words words = 0;
    for (size_t at = 0; at < split.length;) {
        int meaning = 0;
        size_t length = split.breaks[at] ? longest_word(&split, at, &meaning) : 0;
        if (!length && split.breaks[at])
            length = glued_word(&split, at, &meaning, side);
        if (length && (((sn_words)1 << meaning) & SN_WORDS_OF_FINGERS))
            words &= ~SN_WORDS_OF_FINGERS; /* in RingPinky1 the last one counts */
        if (length)
            words |= (sn_words)1 << meaning;
        at += length ? length : 1;
    }
    if (strstr(split.text, "control") || strstr(split.text, "ctrl") || strstr(split.text, "orient"))
        words |= SN_WORD(CONTROL);             /* also where no capital parts it from another word, as in ARMCONTROL */
    const char *link = strstr(name, "_curve"); /* of a curved bone's chain: like a twist bone, it is no joint */
    if (link && sn_is_digit(link[strlen("_curve")]))
        words |= SN_WORD(TWIST);
    return combine(words);
}
