/* Which source bones each target bone follows, when chains differ in their number of bones. */
#include "motion/retargeter.h"

/* Bones in a row, each at its share of the way along. */
typedef struct stations {
    int count;
    int bones[SN_CHAIN_CAPACITY + 2];
    float shares[SN_CHAIN_CAPACITY + 2];
} stations;

static void add_station(stations *row, int bone, float share) {
    if (bone >= 0) {
        row->bones[row->count] = bone;
        row->shares[row->count++] = share;
    }
}

/* Adds each bone at its middle. The last one ends at `end`. */
static void add_bones(stations *row, const sn_puppet *puppet, const int *bones, int count, sinew_vec3 end) {
    float lengths[SN_CHAIN_CAPACITY], total = 0, along = 0;
    for (int i = 0; i < count; i++) {
        lengths[i] = sn_distance(puppet->rest[bones[i]], i + 1 < count ? puppet->rest[bones[i + 1]] : end);
        lengths[i] += 1e-3f * puppet->leg_length;
        total += lengths[i];
    }
    for (int i = 0; i < count; i++) {
        add_station(row, bones[i], (along + lengths[i] / 2) / total);
        along += lengths[i];
    }
}

static void link_one(sinew_retargeter *retargeter, int target, int source) {
    if (target >= 0 && source >= 0)
        retargeter->links[target] = (sn_link){.kind = SN_LINK_ROLE, .source = source, .second = source};
}

static void link_rows(sinew_retargeter *retargeter, const stations *target, const stations *source) {
    for (int i = 0; i < target->count && source->count > 0; i++) {
        int after = 0;
        while (after < source->count - 1 && source->shares[after] < target->shares[i])
            after++;
        int before = sn_max_int(after - 1, 0);
        float gap = source->shares[after] - source->shares[before];
        float blend = gap > 0 ? sn_clamp((target->shares[i] - source->shares[before]) / gap, 0, 1) : 0;
        retargeter->links[target->bones[i]] =
            (sn_link){.kind = SN_LINK_ROLE, source->bones[before], source->bones[after], blend};
    }
}

static void add_chain(stations *row, const sn_puppet *puppet, sinew_chain kind, sinew_side side) {
    const sinew_anatomy *anatomy = puppet->body.anatomy;
    const sn_chain *chain = &anatomy->chains[kind][side];
    if (chain->count == 0)
        return;
    int last = chain->bones[chain->count - 1], head = sn_first_of(anatomy, SINEW_CHAIN_HEAD, SINEW_SIDE_MIDDLE);
    int next = kind == SINEW_CHAIN_SPINE  ? sn_either_bone(sn_first_of(anatomy, SINEW_CHAIN_NECK, side), head)
               : kind == SINEW_CHAIN_NECK ? head
                                          : -1;
    sinew_vec3 end = puppet->rest[last];
    if (next >= 0)
        end = puppet->rest[next];
    else if (chain->count > 1) /* as long as the bone before it */
        end = sn_lerp(puppet->rest[chain->bones[chain->count - 2]], end, 2);
    add_bones(row, puppet, chain->bones, chain->count, end);
    if (kind == SINEW_CHAIN_SPINE)
        row->shares[row->count - 1] = 1; /* chest follows chest, since the arms hang from it */
}

/* A mitten's one finger moves all four. CMU's fingers were not captured. */
static sinew_chain source_chain(const sinew_anatomy *source, sinew_chain kind, sinew_side side) {
    if (sn_chain_is_finger(kind) && source->convention == SINEW_NAMES_CMU)
        return SINEW_CHAIN_NONE;
    return sn_nearest_finger(source, kind, side);
}

static void link_chain(sinew_retargeter *retargeter, sinew_chain kind, sinew_side side) {
    const sinew_anatomy *source = retargeter->source;
    sinew_chain source_kind = source_chain(source, kind, side);
    const sn_chain *to = &retargeter->target->chains[kind][side], *from = &source->chains[source_kind][side];
    if (to->count == from->count) {
        for (int i = 0; i < to->count; i++)
            link_one(retargeter, to->bones[i], from->bones[i]);
        return;
    }
    stations targets = {0}, sources = {0};
    add_chain(&targets, &retargeter->to, kind, side);
    if (kind == SINEW_CHAIN_SPINE || kind == SINEW_CHAIN_NECK)
        add_station(&sources, kind == SINEW_CHAIN_SPINE ? sn_hips_of(source) : sn_chest_of(source), 0);
    add_chain(&sources, &retargeter->from, source_kind, side);
    if (kind == SINEW_CHAIN_NECK)
        add_station(&sources, sn_first_of(source, SINEW_CHAIN_HEAD, side), 1);
    link_rows(retargeter, &targets, &sources);
}

static void link_animal_leg(sinew_retargeter *retargeter, const sn_leg *to, const sn_leg *from) {
    const sn_chain *to_chain = &retargeter->target->chains[to->role.chain][to->role.side];
    const sn_chain *from_chain = &retargeter->source->chains[from->role.chain][from->role.side];
    if (retargeter->source->convention == SINEW_NAMES_ANIMAL && retargeter->target->convention == SINEW_NAMES_ANIMAL) {
        for (int i = 0; i < sn_min_int(to_chain->count, from_chain->count); i++)
            link_one(retargeter, to_chain->bones[i], from_chain->bones[i]);
        return;
    }
    stations targets = {0}, sources = {0};
    add_bones(&targets, &retargeter->to, to->bones, to->count, to->ankle.rest);
    add_bones(&sources, &retargeter->from, from->bones, from->count, from->ankle.rest);
    for (int i = 0; to->count == from->count && i < to->count; i++)
        targets.shares[i] = sources.shares[i];
    link_rows(retargeter, &targets, &sources);
    if (to->role.link > 0 && from->role.link > 0)
        link_one(retargeter, to_chain->bones[to->role.link - 1], from_chain->bones[from->role.link - 1]);
    link_one(retargeter, to->foot, from->ankle.bone);
    int to_toe = to->role.link + to->count + 1, from_toe = from->role.link + from->count + 1;
    if (to_toe < to_chain->count && from_toe < from_chain->count)
        link_one(retargeter, to_chain->bones[to_toe], from_chain->bones[from_toe]);
}

void sn_link_roles(sinew_retargeter *retargeter) {
    for (int kind = SINEW_CHAIN_HIPS; kind < SINEW_CHAIN_FRONT_LEG; kind++)
        for (int side = 0; side < 3; side++)
            link_chain(retargeter, (sinew_chain)kind, (sinew_side)side);
    for (int i = 0; retargeter->target->plan == SINEW_PLAN_QUADRUPED && i < SN_MAX_LEGS; i++)
        link_animal_leg(retargeter, &retargeter->to.legs[i], &retargeter->from.legs[i]);
}
