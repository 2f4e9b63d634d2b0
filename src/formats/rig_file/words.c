#include "formats/rig_file/rig_file.h"

const char *const sn_template_words[] = {"auto", "humanoid", "quadruped", "custom", NULL};
const char *const sn_axis_words[] = {"auto", "+x", "-x", "+y", "-y", "+z", "-z", NULL};
const char *const sn_finger_words[] = {"five", "mitten", "none", NULL};
const char *const sn_part_words[] = {"unknown",   "pelvis",    "spine",     "neck",    "head", "jaw",
                                     "ear",       "shoulder",  "upper_arm", "forearm", "hand", "finger",
                                     "upper_leg", "lower_leg", "foot",      "toe",     "tail", NULL};
const char *const sn_treatment_words[] = {"guess", "skin", "rigid", "cloth", "follower", NULL};
const char *const sn_weight_edit_words[] = {
    "smooth", "clean_up", "mirror_left_to_right", "mirror_right_to_left", "heat", "envelope", NULL};
