/* Recognising a skeleton: the order of the steps, and the answers. */
#include "skeleton/anatomy.h"

#include <string.h>

#include "base/text.h"

/* The one word that says a chain beyond doubt. */
static const sn_words chain_words[SN_CHAIN_KINDS] = {
    [SINEW_CHAIN_HIPS] = SN_WORD(PELVIS),
    [SINEW_CHAIN_SPINE] = SN_WORD(SPINE),
    [SINEW_CHAIN_NECK] = SN_WORD(NECK),
    [SINEW_CHAIN_HEAD] = SN_WORD(HEAD),
    [SINEW_CHAIN_JAW] = SN_WORD(JAW),
    [SINEW_CHAIN_TAIL] = SN_WORD(TAIL),
    [SINEW_CHAIN_EAR] = SN_WORD(EAR),
    [SINEW_CHAIN_EYE] = SN_WORD(EYE),
    [SINEW_CHAIN_SHOULDER] = SN_WORD(COLLAR),
    [SINEW_CHAIN_UPPER_ARM] = SN_WORD(UPPER_ARM),
    [SINEW_CHAIN_FOREARM] = SN_WORD(FOREARM),
    [SINEW_CHAIN_HAND] = SN_WORD(HAND),
    [SINEW_CHAIN_THUMB] = SN_WORD(THUMB),
    [SINEW_CHAIN_INDEX] = SN_WORD(INDEX),
    [SINEW_CHAIN_MIDDLE] = SN_WORD(MIDDLE),
    [SINEW_CHAIN_RING] = SN_WORD(RING),
    [SINEW_CHAIN_PINKY] = SN_WORD(PINKY),
    [SINEW_CHAIN_UPPER_LEG] = SN_WORD(UPPER_LEG),
    [SINEW_CHAIN_LOWER_LEG] = SN_WORD(LOWER_LEG),
    [SINEW_CHAIN_FOOT] = SN_WORD(FOOT),
    [SINEW_CHAIN_TOE] = SN_WORD(TOE),
    [SINEW_CHAIN_FRONT_LEG] = SN_WORD(FRONT) | SN_WORD(LEG),
    [SINEW_CHAIN_BACK_LEG] = SN_WORD(BACK) | SN_WORD(LEG),
};

int sn_common_ancestor(const sinew_anatomy *anatomy, int a, int b) {
    while (a != b && a >= 0 && b >= 0) {
        if (a > b)
            a = sn_parent_of(anatomy, a);
        else
            b = sn_parent_of(anatomy, b);
    }
    return a == b ? a : -1;
}

sinew_vec3 sn_nearest_axis(sinew_vec3 direction) {
    float x = fabsf(direction.x), y = fabsf(direction.y), z = fabsf(direction.z);
    if (y >= x && y >= z)
        return sn_vec3(0, direction.y < 0 ? -1 : 1, 0);
    return x >= z ? sn_vec3(direction.x < 0 ? -1 : 1, 0, 0) : sn_vec3(0, 0, direction.z < 0 ? -1 : 1);
}

void sn_give_role(sinew_anatomy *anatomy, sinew_chain kind, sinew_side side, int bone) {
    sn_chain *chain = &anatomy->chains[kind][side];
    if (bone < 0 || anatomy->facts[bone].role.chain != SINEW_CHAIN_NONE || chain->count == SN_CHAIN_CAPACITY)
        return;
    anatomy->facts[bone].role = (sinew_role){kind, side, chain->count};
    chain->bones[chain->count++] = bone;
}

void sn_clear_chain(sinew_anatomy *anatomy, sinew_chain kind, sinew_side side) {
    sn_chain *chain = &anatomy->chains[kind][side];
    while (chain->count > 0)
        anatomy->facts[chain->bones[--chain->count]].role = (sinew_role){0};
}

int sn_find_worded(const sinew_anatomy *anatomy, sn_words words, sinew_side side, int ancestor) {
    int best = -1, best_score = 0;
    for (int i = 0; i < anatomy->skeleton->count; i++) {
        const sn_bone_facts *facts = &anatomy->facts[i];
        if (!(facts->words & words) || facts->side != side || facts->role.chain != SINEW_CHAIN_NONE ||
            (facts->words & (SN_WORD(TWIST) | SN_WORD(END) | SN_WORD(ACCESSORY))) ||
            (ancestor >= 0 && !sn_is_below(anatomy, i, ancestor)))
            continue;
        int score = 1 + 8 * facts->trust + 4 * !(facts->words & SN_WORD(CONTROL)) +
                    2 * anatomy->skeleton->bones[i].deforms + (facts->next >= 0);
        if (score > best_score) {
            best = i;
            best_score = score;
        }
    }
    return best;
}

int sn_count_children(const sinew_anatomy *anatomy, int bone) {
    int count = 0;
    for (int i = bone + 1; i < anatomy->skeleton->count; i++)
        count +=
            sn_parent_of(anatomy, i) == bone && !sn_says(anatomy, i, SN_WORD(CONTROL) | SN_WORD(TWIST) | SN_WORD(END));
    return count;
}

int sn_tip_of(const sinew_anatomy *anatomy, int bone) {
    while (anatomy->facts[bone].next >= 0)
        bone = anatomy->facts[bone].next;
    return bone;
}

int sn_next_joint(const sinew_anatomy *anatomy, int bone, sn_words passed) {
    do
        bone = anatomy->facts[bone].next;
    while (sn_says(anatomy, bone, passed | SN_WORD(TWIST)) && !sn_says(anatomy, bone, SN_WORD(END)));
    return bone;
}

static void trust_role(sinew_anatomy *anatomy, int bone, sinew_role role, int trust) {
    sn_bone_facts *facts = &anatomy->facts[bone];
    facts->words = chain_words[role.chain];
    facts->side = role.side;
    facts->trust = trust;
}

static void read_convention(sinew_anatomy *anatomy) {
    anatomy->convention = sn_find_convention(anatomy->skeleton);
    for (int kind = SINEW_CHAIN_HIPS; kind < SN_CHAIN_KINDS; kind++) {
        for (int side = 0; side < 3; side++) {
            for (sinew_role role = {(sinew_chain)kind, (sinew_side)side, 0};; role.link++) {
                int bone = sn_find_listed_bone(anatomy->skeleton, anatomy->convention, role);
                if (bone < 0)
                    break;
                /* Rigify's hips are a bare "spine", and others' first spine bone is too. */
                bool borrowed = kind == SINEW_CHAIN_HIPS && sn_says(anatomy, bone, SN_WORD(SPINE)) &&
                                sn_says(anatomy, sn_parent_of(anatomy, bone), SN_WORD(PELVIS) | SN_WORD(HIP));
                if (!borrowed && !sn_says(anatomy, bone, SN_WORDS_OF_STRAYS))
                    trust_role(anatomy, bone, role, 1);
            }
        }
    }
}

static void measure_reaches(sinew_anatomy *anatomy) {
    for (int i = anatomy->skeleton->count - 1; i >= 0; i--) {
        const sn_bone_facts *facts = &anatomy->facts[i];
        int parent = sn_parent_of(anatomy, i);
        if (parent < 0 || (facts->words & SN_WORDS_OF_STRAYS) || ((facts->words & SN_WORD(TWIST)) && facts->next < 0))
            continue;
        float reach = facts->reach + sn_distance(sn_head_of(anatomy, i), sn_head_of(anatomy, parent));
        if (reach >= anatomy->facts[parent].reach) {
            anatomy->facts[parent].reach = reach;
            anatomy->facts[parent].next = i;
        }
        anatomy->reach = sn_max(anatomy->reach, reach);
    }
}

/* Animals may have a person's names too, as on a Biped, but their backs do not rise along their legs. */
static bool is_named_and_upright(const sinew_anatomy *anatomy) {
    static const sinew_chain chains[] = {SINEW_CHAIN_FOOT, SINEW_CHAIN_UPPER_LEG, SINEW_CHAIN_UPPER_ARM};
    sinew_vec3 middles[SN_COUNT(chains)] = {0};
    for (size_t i = 0; i < SN_COUNT(chains); i++) {
        SN_EACH_SIDE(side) {
            int bone = sn_find_listed_bone(anatomy->skeleton, anatomy->convention, (sinew_role){chains[i], side});
            if (bone < 0)
                return false;
            middles[i] = sn_add_scaled(middles[i], sn_head_of(anatomy, bone), 0.5f);
        }
    }
    return sn_dot(sn_unit(sn_sub(middles[2], middles[1])), sn_unit(sn_sub(middles[1], middles[0]))) > 0.8f;
}

static void recognise(sinew_anatomy *anatomy, const sinew_role *hints) {
    for (int i = 0; i < anatomy->skeleton->count; i++)
        anatomy->facts[i].words = anatomy->facts[i].spelt =
            sn_read_words(anatomy->skeleton->bones[i].name, &anatomy->facts[i].side);
    read_convention(anatomy);
    bool said_person = is_named_and_upright(anatomy);
    for (int i = 0; hints && i < anatomy->skeleton->count; i++) {
        if (hints[i].chain != SINEW_CHAIN_NONE)
            trust_role(anatomy, i, hints[i], 2);
        said_person |= sn_chain_is_limb(hints[i].chain);
    }
    measure_reaches(anatomy);
    sn_limb_pair pairs[SN_PAIRS_KEPT];
    int count = sn_find_limb_pairs(anatomy, pairs);
    if (!said_person && sn_recognise_animal(anatomy, pairs, count))
        anatomy->plan = SINEW_PLAN_QUADRUPED;
    else if (sn_recognise_person(anatomy, pairs, count))
        anatomy->plan = SINEW_PLAN_HUMANOID;
    else
        return;
    sn_recognise_trunk(anatomy);
    if (sn_hips_of(anatomy) >= 0)
        return;
    anatomy->plan = SINEW_PLAN_OTHER; /* limbs that nothing joins */
    for (int i = 0; i < 3 * SN_CHAIN_KINDS; i++)
        sn_clear_chain(anatomy, (sinew_chain)(i / 3), (sinew_side)(i % 3));
}

/* The length of a name without an ending such as "_012". */
static size_t unnumbered_length(const char *name) {
    size_t whole = strlen(name), length = whole;
    while (length > 0 && sn_is_digit(name[length - 1]))
        length--;
    return length > 1 && length < whole && name[length - 1] == '_' ? length - 1 : whole;
}

/* Sketchfab's converter numbers every node, which would hide conventions and twins. */
static sinew_status recognise_unnumbered(sinew_anatomy *anatomy, const sinew_role *hints) {
    sinew_skeleton *given = anatomy->skeleton, bare = *given;
    int numbered = 0;
    for (int i = 0; i < given->count; i++)
        numbered += given->bones[i].name[unnumbered_length(given->bones[i].name)] != 0;
    sn_arena scratch = sn_arena_make(anatomy->memory.context);
    if (3 * numbered > 2 * given->count) {
        bare.bones = SN_COPY(&scratch, sinew_bone, given->bones, (size_t)given->count);
        for (int i = 0; bare.bones && i < given->count; i++)
            bare.bones[i].name =
                sn_arena_format(&scratch, "%.*s", (int)unnumbered_length(given->bones[i].name), given->bones[i].name);
    }
    sinew_status status = sn_arena_status(&scratch);
    anatomy->skeleton = &bare;
    if (status == SINEW_OK)
        recognise(anatomy, hints);
    anatomy->skeleton = given;
    sn_arena_free(&scratch);
    return status;
}

sinew_status sn_anatomy_create(sinew_context *context, const sinew_skeleton *skeleton, const sinew_role *hints,
                               sinew_anatomy **anatomy) {
    *anatomy = NULL;
    sinew_anatomy *made = sn_arena_new_owner(context, sizeof *made);
    if (!made)
        return SINEW_ERROR_MEMORY;
    made->facts = SN_NEW(&made->memory, sn_bone_facts, (size_t)skeleton->count);
    sinew_status status = sn_arena_status(&made->memory);
    if (status == SINEW_OK)
        status = sinew_skeleton_copy(context, skeleton, &made->skeleton);
    for (int i = 0; status == SINEW_OK && i < skeleton->count; i++)
        made->facts[i] = (sn_bone_facts){.next = -1, .carrier = skeleton->bones[i].parent};
    if (status == SINEW_OK && skeleton->count <= SN_MAX_RECOGNISED_BONES)
        status = recognise_unnumbered(made, hints);
    if (status != SINEW_OK) {
        sinew_anatomy_destroy(made);
        return status;
    }
    if (made->plan == SINEW_PLAN_OTHER)
        made->orientation = skeleton->placement.rotation;
    else
        sn_settle_anatomy(made);
    *anatomy = made;
    return SINEW_OK;
}

sinew_status sinew_anatomy_create(sinew_context *context, const sinew_skeleton *skeleton, sinew_anatomy **anatomy) {
    return sn_anatomy_create(context, skeleton, NULL, anatomy);
}

void sinew_anatomy_destroy(sinew_anatomy *anatomy) {
    if (!anatomy)
        return;
    sinew_skeleton_destroy(anatomy->skeleton);
    sn_arena_free(&anatomy->memory);
}

sinew_body_plan sinew_anatomy_plan(const sinew_anatomy *anatomy) { return anatomy->plan; }
sinew_convention sinew_anatomy_convention(const sinew_anatomy *anatomy) { return anatomy->convention; }
sinew_quat sinew_anatomy_orientation(const sinew_anatomy *anatomy) { return anatomy->orientation; }

static const sn_bone_facts *facts_of(const sinew_anatomy *anatomy, int bone) {
    assert(bone >= 0 && bone < anatomy->skeleton->count);
    return &anatomy->facts[bone];
}

sinew_role sinew_anatomy_role(const sinew_anatomy *anatomy, int bone) { return facts_of(anatomy, bone)->role; }
sinew_body_part sinew_anatomy_part(const sinew_anatomy *anatomy, int bone) { return facts_of(anatomy, bone)->part; }
int sinew_anatomy_carrier(const sinew_anatomy *anatomy, int bone) { return facts_of(anatomy, bone)->carrier; }

int sinew_anatomy_find(const sinew_anatomy *anatomy, sinew_role role) {
    if (!sn_is_role(role))
        return -1;
    const sn_chain *chain = &anatomy->chains[role.chain][role.side];
    return role.link >= 0 && role.link < chain->count ? chain->bones[role.link] : -1;
}

sinew_chain sn_nearest_finger(const sinew_anatomy *anatomy, sinew_chain kind, sinew_side side) {
    for (int step = 0; kind >= SINEW_CHAIN_INDEX && kind <= SINEW_CHAIN_PINKY && step < 8; step++) {
        int other = (int)kind + (step % 2 ? -(step + 1) / 2 : step / 2);
        if (other >= SINEW_CHAIN_INDEX && other <= SINEW_CHAIN_PINKY && anatomy->chains[other][side].count > 0)
            return (sinew_chain)other;
    }
    return kind;
}
