#include "motion/puppet.h"

/* Bones above the hips that lie in the pelvis, as Biped's Bip01 does, may have skin on them, and go with it. */
static void root_at_hips(sn_puppet *puppet) {
    const sinew_bone *bones = puppet->body.anatomy->skeleton->bones;
    for (int above = bones[puppet->hips].parent; above >= 0; above = bones[above].parent) {
        if (!bones[above].deforms || sn_distance(puppet->rest[above], puppet->centre) > 0.35f * puppet->leg_length)
            break;
        puppet->carriers[above] = puppet->hips;
    }
    puppet->carriers[puppet->hips] = -1;
}

/* Daz rolls an upper limb only by a twist bone above its hinge, and turns the pelvis by a second bone below the hips.
 */
static int turn_source_of(const sinew_anatomy *anatomy, int bone) {
    sinew_chain kind = anatomy->facts[bone].role.chain;
    int source = -1;
    if (kind == SINEW_CHAIN_UPPER_ARM || kind == SINEW_CHAIN_UPPER_LEG) {
        int hinge = sn_joint_after(anatomy, bone);
        source = hinge < 0 ? -1 : sn_parent_of(anatomy, hinge);
    } else if (kind == SINEW_CHAIN_HIPS) {
        source = sn_common_ancestor(anatomy, sn_first_of(anatomy, SINEW_CHAIN_UPPER_LEG, SINEW_SIDE_LEFT),
                                    sn_first_of(anatomy, SINEW_CHAIN_UPPER_LEG, SINEW_SIDE_RIGHT));
    }
    return sn_is_below(anatomy, source, bone) && anatomy->facts[source].role.chain == SINEW_CHAIN_NONE ? source : bone;
}

static void order_by_carriers(sn_puppet *puppet, bool *listed) {
    for (int count = 0; count < puppet->count;) {
        for (int i = 0; i < puppet->count; i++) {
            if (!listed[i] && (puppet->carriers[i] < 0 || listed[puppet->carriers[i]])) {
                listed[i] = true;
                puppet->order[count++] = i;
            }
        }
    }
}

sinew_status sn_puppet_make(sn_arena *memory, const sinew_anatomy *anatomy, sinew_quat stage, sn_puppet *puppet) {
    size_t count = (size_t)anatomy->skeleton->count;
    *puppet = (sn_puppet){
        .body = {anatomy, sn_quat_inverse(stage)},
        .count = (int)count,
        .order = SN_NEW(memory, int, count),
        .carriers = SN_NEW(memory, int, count),
        .turn_sources = SN_NEW(memory, int, count),
        .rest = SN_NEW(memory, sinew_vec3, count),
        .axes = SN_NEW(memory, sinew_quat, count),
        .from_t_pose = SN_NEW(memory, sinew_quat, count),
        .rest_pose = SN_NEW(memory, sinew_transform, count),
        .hips = sn_hips_of(anatomy),
    };
    bool *listed = SN_NEW(memory, bool, count);
    SN_TRY(sn_arena_status(memory));
    sinew_rest_pose(anatomy->skeleton, puppet->rest_pose);
    for (int i = 0; i < puppet->count; i++) {
        puppet->carriers[i] = anatomy->facts[i].carrier;
        puppet->turn_sources[i] = turn_source_of(anatomy, i);
        puppet->rest[i] = sn_staged_head(&puppet->body, i);
        puppet->axes[i] = sn_quat_mul(puppet->body.into_stage, anatomy->skeleton->bones[i].rotation);
        puppet->from_t_pose[i] = sn_turn_from_t_pose(&puppet->body, i);
    }
    sn_find_legs(puppet);
    if (!(puppet->leg_length > 1e-12f && puppet->leg_length < 1e12f))
        return sn_fail(memory->context, SINEW_ERROR_UNSUITABLE,
                       "the skeleton's legs have no length that can be measured. Move their joints apart.");
    root_at_hips(puppet);
    order_by_carriers(puppet, listed);
    sn_arena_release(memory, listed);
    return SINEW_OK;
}

sinew_status sn_stance_make(sn_arena *memory, const sn_puppet *puppet, sn_stance *stance) {
    size_t count = (size_t)puppet->count;
    *stance =
        (sn_stance){SN_NEW(memory, sinew_quat, count), SN_NEW(memory, sinew_vec3, count), SN_NEW(memory, bool, count)};
    return sn_arena_status(memory);
}

void sn_stance_reset(const sn_puppet *puppet, sn_stance *stance) {
    for (int i = 0; i < puppet->count; i++)
        stance->held[i] = false;
    stance->centre = puppet->centre;
}

void sn_hold(const sn_puppet *puppet, sn_stance *stance, int bone, sinew_quat turn) {
    if (bone < 0)
        return;
    stance->turns[bone] = sn_quat_unit(sn_quat_mul(turn, sn_quat_inverse(puppet->from_t_pose[bone])));
    stance->held[bone] = true;
}

void sn_stance_settle(const sn_puppet *puppet, sn_stance *stance) {
    for (int k = 0; k < puppet->count; k++) {
        int bone = puppet->order[k], carrier = puppet->carriers[bone];
        if (!stance->held[bone])
            stance->turns[bone] = carrier < 0 ? SN_QUAT_IDENTITY : stance->turns[carrier];
        if (bone == puppet->hips)
            stance->places[bone] =
                sn_add(stance->centre, sn_rotate(stance->turns[bone], sn_sub(puppet->rest[bone], puppet->centre)));
        else if (carrier < 0)
            stance->places[bone] = puppet->rest[bone];
        else
            stance->places[bone] = sn_mark_place(puppet, stance, (sn_mark){carrier, puppet->rest[bone]});
    }
}

static bool runs_to_next_joint(sinew_chain kind) { return sn_chain_is_limb(kind) || kind >= SINEW_CHAIN_FRONT_LEG; }

void sn_stance_read(const sn_puppet *puppet, const sinew_matrix *frames, sinew_quat into_stage, sn_stance *stance) {
    const sinew_anatomy *anatomy = puppet->body.anatomy;
    for (int i = 0; i < puppet->count; i++) {
        stance->places[i] = sn_rotate(into_stage, sn_matrix_column(&frames[i], 3));
        if (anatomy->facts[i].role.chain == SINEW_CHAIN_NONE)
            continue;
        int source = puppet->turn_sources[i];
        sinew_quat axes = sn_quat_mul(into_stage, sn_matrix_decompose(&frames[source]).rotation);
        stance->turns[i] = sn_quat_mul(axes, sn_quat_inverse(puppet->axes[source]));
    }
    /* A limb points at its next joint, which need not be its child, nor keep its distance. */
    for (int i = 0; i < puppet->count; i++) {
        int next = runs_to_next_joint(anatomy->facts[i].role.chain) ? sn_joint_after(anatomy, i) : -1;
        if (next < 0 || sn_distance(puppet->rest[next], puppet->rest[i]) < 0.01f * puppet->leg_length)
            continue;
        sinew_vec3 turned = sn_rotate(stance->turns[i], sn_sub(puppet->rest[next], puppet->rest[i]));
        sinew_quat swing = sn_quat_between(turned, sn_sub(stance->places[next], stance->places[i]));
        stance->turns[i] = sn_quat_mul(swing, stance->turns[i]);
    }
    stance->centre = sn_lerp(stance->places[puppet->legs[0].bones[0]], stance->places[puppet->legs[1].bones[0]], 0.5f);
}

void sn_stance_write(const sn_puppet *puppet, const sn_stance *stance, sinew_transform *pose) {
    const sinew_skeleton *skeleton = puppet->body.anatomy->skeleton;
    sinew_quat top_axes = sn_quat_mul(puppet->body.into_stage, skeleton->placement.rotation);
    sinew_vec3 top_place = sn_rotate(puppet->body.into_stage, skeleton->placement.translation);
    for (int i = 0; i < puppet->count; i++) {
        int parent = skeleton->bones[i].parent;
        bool carried_by_parent = puppet->carriers[i] == parent && i != puppet->hips;
        pose[i] = puppet->rest_pose[i];
        if (carried_by_parent && !stance->held[i])
            continue;
        sinew_quat into_parent =
            sn_quat_inverse(parent < 0 ? top_axes : sn_quat_mul(stance->turns[parent], puppet->axes[parent]));
        pose[i].rotation = sn_quat_unit(sn_quat_mul(into_parent, sn_quat_mul(stance->turns[i], puppet->axes[i])));
        if (!carried_by_parent)
            pose[i].translation =
                sn_rotate(into_parent, sn_sub(stance->places[i], parent < 0 ? top_place : stance->places[parent]));
    }
}
