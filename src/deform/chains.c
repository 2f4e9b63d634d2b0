/* Turns curved bones into chains of plain ones, and bends those. */
#include "deform/chains.h"

#include <stdio.h>
#include <string.h>

#include "deform/joint_weights.h"
#include "deform/skinning.h"
#include "skeleton/skeleton.h"

/* Appends a curved bone's chain, straightens the bone, and notes each joint's new bone in `numbers`. */
static sinew_status add_chain(sn_arena *scratch, const sn_posed_bones *posed, int index, sinew_skeleton *chained,
                              int *numbers) {
    const sn_posed_bone *bone = &posed->bones[index];
    for (int i = 0; i <= bone->segments; i++) {
        const sinew_matrix *frame = &posed->joint_frames[bone->first_joint + i];
        sinew_bone link = sinew_bone_defaults();
        link.name = sn_arena_format(scratch, "%s_curve%d", bone->source->name, i);
        SN_TRY(sn_arena_status(scratch));
        link.parent = i == 0 ? index : chained->count - 1;
        link.head = sn_matrix_column(frame, 3);
        link.tail = sn_matrix_point(frame, sn_vec3(0, bone->length / (float)bone->segments, 0));
        link.rotation = sn_matrix_decompose(frame).rotation;
        link.part = bone->source->part;
        link.deforms = bone->source->deforms;
        numbers[bone->first_joint + i] = chained->count;
        SN_TRY(sinew_skeleton_add(scratch->context, chained, &link));
    }
    chained->bones[index].curve = sinew_bone_defaults().curve;
    chained->bones[index].deforms = false;
    return SINEW_OK;
}

static sinew_status chain_bones(sn_arena *scratch, const sinew_skeleton *skeleton, const sinew_weights *weights,
                                const sinew_vec3 *positions, int influences, sinew_skeleton **chained,
                                sinew_weights **chained_weights) {
    sn_posed_bones posed;
    SN_TRY(sn_pose_bones(scratch, skeleton, (sn_posing){0}, &posed));
    SN_TRY(sn_check_weighted_bones(scratch->context, weights, &posed));
    int *numbers = SN_NEW(scratch, int, (size_t)posed.joint_count);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(sinew_skeleton_copy(scratch->context, skeleton, chained));
    for (int i = 0; i < posed.count; i++) {
        numbers[posed.bones[i].first_joint] = i;
        if (posed.bones[i].segments > 1)
            SN_TRY(add_chain(scratch, &posed, i, *chained, numbers));
    }
    return sn_share_among_joints(scratch->context, &posed, numbers, weights,
                                 sn_spelt_vertices(&(sinew_vertices){.positions = positions}), influences,
                                 chained_weights);
}

sinew_status sinew_chain_curved_bones(sinew_context *context, const sinew_skeleton *skeleton,
                                      const sinew_weights *weights, const sinew_vec3 *positions, int influences,
                                      sinew_skeleton **chained, sinew_weights **chained_weights) {
    *chained = NULL;
    *chained_weights = NULL;
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = chain_bones(&scratch, skeleton, weights, positions, influences, chained, chained_weights);
    if (status != SINEW_OK) {
        sinew_skeleton_destroy(*chained);
        *chained = NULL;
    }
    sn_arena_free(&scratch);
    return status;
}

static sinew_matrix rest_frame_of(const sinew_bone *bone) { return sn_matrix_rigid(bone->head, bone->rotation); }

/* Poses a curved bone's links, which rest in `frames`. */
static void bend_links(const sn_posed_bones *posed, int index, const sinew_matrix *frames, sinew_transform *links) {
    const sn_posed_bone *bone = &posed->bones[index];
    sinew_matrix own = rest_frame_of(bone->source), above = sn_matrix_mul(&bone->deformation, &own);
    for (int i = 0; i <= bone->segments; i++) {
        sinew_matrix wanted = sn_matrix_mul(&posed->joint_deformations[bone->first_joint + i], &frames[i]);
        sinew_matrix local = SN_MATRIX_IDENTITY;
        if (sn_matrix_invert(&above, &local))
            local = sn_matrix_mul(&local, &wanted);
        /* A transform holds no shear, so the next link starts from what this one really reaches. */
        links[i] = sn_matrix_decompose(&local);
        local = sn_matrix_from_transform(links[i]);
        above = sn_matrix_mul(&above, &local);
    }
}

sinew_status sinew_chained_pose(sinew_context *context, const sinew_skeleton *skeleton, const sinew_transform *pose,
                                sinew_transform *chained_pose) {
    sn_arena scratch = sn_arena_make(context);
    sn_posed_bones posed;
    sinew_status status = sn_pose_bones(&scratch, skeleton, (sn_posing){.pose = pose}, &posed);
    sinew_transform *links = chained_pose + skeleton->count;
    if (status == SINEW_OK && !pose)
        sinew_rest_pose(skeleton, chained_pose);
    for (int index = 0; status == SINEW_OK && index < posed.count; index++) {
        const sn_posed_bone *bone = &posed.bones[index];
        if (pose)
            chained_pose[index] = pose[index];
        if (bone->segments > 1) {
            bend_links(&posed, index, &posed.joint_frames[bone->first_joint], links);
            links += bone->segments + 1;
        }
    }
    sn_arena_free(&scratch);
    return status;
}

/* A chain that was found by its names. */
typedef struct chain {
    int bone, link_count;
    int links[SINEW_MAX_SEGMENTS + 1];
} chain;

static bool is_link(const sinew_skeleton *skeleton, int bone, int curved, int number) {
    const char *name = skeleton->bones[bone].name, *stem = skeleton->bones[curved].name;
    char ending[32];
    snprintf(ending, sizeof ending, "_curve%d", number);
    return strncmp(name, stem, strlen(stem)) == 0 && strcmp(name + strlen(stem), ending) == 0;
}

/* False if `first` starts no chain. */
static bool follow_chain(const sinew_skeleton *skeleton, int first, chain *found) {
    *found = (chain){skeleton->bones[first].parent, 1, {first}};
    if (found->bone < 0 || !is_link(skeleton, first, found->bone, 0))
        return false;
    for (int i = first + 1; i < skeleton->count && found->link_count <= SINEW_MAX_SEGMENTS; i++)
        if (skeleton->bones[i].parent == found->links[found->link_count - 1] &&
            is_link(skeleton, i, found->bone, found->link_count))
            found->links[found->link_count++] = i;
    return found->link_count > 2;
}

/* A file has no tails. A bone ends at the furthest child on its Y axis, or else is as long as the way to it. */
static void guess_tails(const sinew_skeleton *given, sinew_bone *bones) {
    const float on_axis = 0.9999f;
    for (int i = given->count - 1; i >= 0; i--) {
        sinew_bone *bone = &bones[i], *parent = bone->parent < 0 ? NULL : &bones[bone->parent];
        sinew_vec3 way = parent ? sn_sub(bone->head, parent->head) : sn_vec3(0, 0, 0);
        if (sn_distance(bone->head, bone->tail) == 0)
            bone->tail = sn_add(bone->head, sn_rotate(bone->rotation, sn_vec3(0, sn_length(way), 0)));
        if (parent && sn_distance(parent->head, given->bones[bone->parent].tail) == 0 &&
            sn_dot(sn_unit(way), sn_rotate(parent->rotation, sn_vec3(0, 1, 0))) > on_axis &&
            sn_length(way) > sn_distance(parent->head, parent->tail))
            parent->tail = bone->head;
    }
}

static sinew_status bend_pose(sn_arena *scratch, const sinew_skeleton *curved, const chain *chains, size_t count,
                              sinew_transform *pose) {
    sn_posed_bones posed;
    SN_TRY(sn_pose_bones(scratch, curved, (sn_posing){.pose = pose}, &posed));
    for (const chain *found = chains; found < chains + count; found++) {
        sinew_matrix frames[SINEW_MAX_SEGMENTS + 1];
        sinew_transform links[SINEW_MAX_SEGMENTS + 1];
        if (posed.bones[found->bone].segments + 1 != found->link_count)
            continue;
        for (int i = 0; i < found->link_count; i++)
            frames[i] = rest_frame_of(&curved->bones[found->links[i]]);
        bend_links(&posed, found->bone, frames, links);
        for (int i = 0; i < found->link_count; i++)
            pose[found->links[i]] = links[i];
    }
    return SINEW_OK;
}

sinew_status sn_bend_chains(sn_arena *scratch, const sinew_skeleton *skeleton, sinew_transform *poses,
                            size_t pose_count) {
    chain *chains = NULL, found;
    size_t count = 0;
    for (int i = 0; i < skeleton->count; i++)
        if (follow_chain(skeleton, i, &found) && !SN_PUSH(scratch, chains, count, found))
            return sn_arena_status(scratch);
    if (count == 0)
        return SINEW_OK;
    sinew_skeleton curved = *skeleton;
    curved.bones = SN_COPY(scratch, sinew_bone, skeleton->bones, (size_t)skeleton->count);
    SN_TRY(sn_arena_status(scratch));
    guess_tails(skeleton, curved.bones);
    for (size_t i = 0; i < count; i++) {
        curved.bones[chains[i].bone].tail = curved.bones[chains[i].links[chains[i].link_count - 1]].head;
        curved.bones[chains[i].bone].curve.segments = chains[i].link_count - 1;
    }
    for (size_t i = 0; i < pose_count; i++) {
        sn_arena passing = sn_arena_make(scratch->context);
        sinew_status status = bend_pose(&passing, &curved, chains, count, poses + i * (size_t)skeleton->count);
        sn_arena_free(&passing);
        SN_TRY(status);
    }
    return SINEW_OK;
}
