/* From the roles: which bone carries which in the body, and each bone's body part. */
#include "skeleton/anatomy.h"

/* The chain that each hangs from, and its part. */
static const struct {
    sinew_chain above;
    sinew_body_part part;
} body[SN_CHAIN_KINDS] = {
    [SINEW_CHAIN_HIPS] = {SINEW_CHAIN_NONE, SINEW_PART_PELVIS},
    [SINEW_CHAIN_SPINE] = {SINEW_CHAIN_HIPS, SINEW_PART_SPINE},
    [SINEW_CHAIN_NECK] = {SINEW_CHAIN_SPINE, SINEW_PART_NECK},
    [SINEW_CHAIN_HEAD] = {SINEW_CHAIN_NECK, SINEW_PART_HEAD},
    [SINEW_CHAIN_JAW] = {SINEW_CHAIN_HEAD, SINEW_PART_JAW},
    [SINEW_CHAIN_TAIL] = {SINEW_CHAIN_HIPS, SINEW_PART_TAIL},
    [SINEW_CHAIN_EAR] = {SINEW_CHAIN_HEAD, SINEW_PART_EAR},
    [SINEW_CHAIN_EYE] = {SINEW_CHAIN_HEAD, SINEW_PART_HEAD},
    [SINEW_CHAIN_SHOULDER] = {SINEW_CHAIN_SPINE, SINEW_PART_SHOULDER},
    [SINEW_CHAIN_UPPER_ARM] = {SINEW_CHAIN_SHOULDER, SINEW_PART_UPPER_ARM},
    [SINEW_CHAIN_FOREARM] = {SINEW_CHAIN_UPPER_ARM, SINEW_PART_FOREARM},
    [SINEW_CHAIN_HAND] = {SINEW_CHAIN_FOREARM, SINEW_PART_HAND},
    [SINEW_CHAIN_THUMB] = {SINEW_CHAIN_HAND, SINEW_PART_FINGER},
    [SINEW_CHAIN_INDEX] = {SINEW_CHAIN_HAND, SINEW_PART_FINGER},
    [SINEW_CHAIN_MIDDLE] = {SINEW_CHAIN_HAND, SINEW_PART_FINGER},
    [SINEW_CHAIN_RING] = {SINEW_CHAIN_HAND, SINEW_PART_FINGER},
    [SINEW_CHAIN_PINKY] = {SINEW_CHAIN_HAND, SINEW_PART_FINGER},
    [SINEW_CHAIN_UPPER_LEG] = {SINEW_CHAIN_HIPS, SINEW_PART_UPPER_LEG},
    [SINEW_CHAIN_LOWER_LEG] = {SINEW_CHAIN_UPPER_LEG, SINEW_PART_LOWER_LEG},
    [SINEW_CHAIN_FOOT] = {SINEW_CHAIN_LOWER_LEG, SINEW_PART_FOOT},
    [SINEW_CHAIN_TOE] = {SINEW_CHAIN_FOOT, SINEW_PART_TOE},
    [SINEW_CHAIN_FRONT_LEG] = {SINEW_CHAIN_SPINE, SINEW_PART_UPPER_LEG},
    [SINEW_CHAIN_BACK_LEG] = {SINEW_CHAIN_HIPS, SINEW_PART_UPPER_LEG},
};

static int bone_before(const sinew_anatomy *anatomy, sinew_role role) {
    if (role.link > 0)
        return anatomy->chains[role.chain][role.side].bones[role.link - 1];
    for (sinew_chain kind = body[role.chain].above; kind != SINEW_CHAIN_NONE; kind = body[kind].above) {
        int bone = sn_last_of(anatomy, kind, sn_chain_is_sided(kind) ? role.side : SINEW_SIDE_MIDDLE);
        if (bone >= 0)
            return bone;
    }
    return -1;
}

static int nearest_role_above(const sinew_anatomy *anatomy, int bone) {
    do
        bone = anatomy->facts[bone].carrier;
    while (bone >= 0 && anatomy->facts[bone].role.chain == SINEW_CHAIN_NONE);
    return bone;
}

static void set_carrier(sinew_anatomy *anatomy, int bone, int carrier) {
    for (int above = carrier; above >= 0; above = anatomy->facts[above].carrier)
        if (above == bone)
            return;
    if (carrier >= 0)
        anatomy->facts[bone].carrier = carrier;
}

/* The bone with a role that this one is a copy of, or -1. Rigify and MikuMikuDance have whole limbs twice over, in one
   place, and skin or other bones may hang from either. A lone helper at a joint is no copy. */
static int original_of(const sinew_anatomy *anatomy, int bone) {
    const sn_bone_facts *copy = &anatomy->facts[bone];
    bool control = copy->words & SN_WORD(CONTROL), lone = !control;
    for (int i = bone + 1; lone && i < anatomy->skeleton->count; i++)
        lone = sn_parent_of(anatomy, i) != bone;
    if (lone || (copy->words & (SN_WORD(TWIST) | SN_WORD(END))))
        return -1;
    for (int i = anatomy->skeleton->count - 1; i >= 0; i--) {
        const sn_bone_facts *joint = &anatomy->facts[i];
        sinew_chain kind = joint->role.chain;
        /* Palms, jaws and the halves of a spine may start in one place, and still be different bones. */
        bool single = kind == SINEW_CHAIN_HEAD || (kind >= SINEW_CHAIN_SHOULDER && !sn_chain_is_finger(kind));
        bool alike = control ? kind != SINEW_CHAIN_NONE : single && (copy->words & (joint->words | joint->spelt));
        if (alike && joint->side == copy->side && sn_coincide(anatomy, i, bone))
            return i;
    }
    return -1;
}

/* A copy of a joint goes along with it, and so does a hand's or a foot's control, or a loose part of one. */
static void attach_stray(sinew_anatomy *anatomy, int bone) {
    const sn_bone_facts *facts = &anatomy->facts[bone];
    int above = nearest_role_above(anatomy, bone), original = original_of(anatomy, bone);
    if (original >= 0 && original != above) {
        set_carrier(anatomy, bone, original);
        return;
    }
    if (above >= 0 && anatomy->facts[above].role.side != SINEW_SIDE_MIDDLE)
        return;
    if (facts->words & SN_WORD(FOOT))
        set_carrier(anatomy, bone, sn_first_of(anatomy, SINEW_CHAIN_FOOT, facts->side));
    else if (facts->words & SN_WORD(HAND))
        set_carrier(anatomy, bone, sn_first_of(anatomy, SINEW_CHAIN_HAND, facts->side));
}

static sinew_body_part part_of_animal_leg(const sinew_anatomy *anatomy, sinew_role role) {
    const sn_chain *leg = &anatomy->chains[role.chain][role.side];
    int first = leg->count > 4 || (leg->count == 4 && sn_says(anatomy, leg->bones[0], SN_WORD(SHOULDER)));
    int link = role.link - first, spare = sn_max_int(leg->count - first - 4, 0);
    return link < 0 ? SINEW_PART_SHOULDER : (sinew_body_part)(SINEW_PART_UPPER_LEG + sn_max_int(link - spare, 0));
}

static sinew_body_part part_of(const sinew_anatomy *anatomy, int bone) {
    const sn_bone_facts *facts = &anatomy->facts[bone];
    if (facts->role.chain >= SINEW_CHAIN_FRONT_LEG)
        return part_of_animal_leg(anatomy, facts->role);
    if (facts->role.chain != SINEW_CHAIN_NONE)
        return body[facts->role.chain].part;
    int parent = sn_parent_of(anatomy, bone);
    sinew_body_part above = parent < 0 ? SINEW_PART_UNKNOWN : anatomy->facts[parent].part;
    if (above == SINEW_PART_HEAD || above == SINEW_PART_JAW)
        return above;
    bool on_trunk = above == SINEW_PART_PELVIS || above == SINEW_PART_SPINE;
    bool of_trunk = facts->words & (SN_WORD(SPINE) | SN_WORD(PELVIS) | SN_WORD(HIP) | SN_WORD(TWIST) | SN_WORD(END));
    return (facts->words & SN_WORDS_OF_STRAYS) || (on_trunk && !of_trunk) ? SINEW_PART_UNKNOWN : above;
}

void sn_settle_anatomy(sinew_anatomy *anatomy) {
    int count = anatomy->skeleton->count;
    for (int i = 0; i < count; i++) {
        sinew_role role = anatomy->facts[i].role;
        if (role.chain != SINEW_CHAIN_NONE && nearest_role_above(anatomy, i) != bone_before(anatomy, role))
            set_carrier(anatomy, i, bone_before(anatomy, role));
    }
    for (int i = 0; i < count; i++) {
        if (anatomy->facts[i].role.chain == SINEW_CHAIN_NONE)
            attach_stray(anatomy, i);
        anatomy->facts[i].part = part_of(anatomy, i);
    }
}
