/* Plays a clip on another skeleton. Each bone takes its source's turn away from a T-pose, in stage space, so rest
   poses and bone axes do not matter. A first pass watches the feet, and a second poses the target with them planted. */
#include "deform/chains.h"
#include "motion/study.h"

/* An animal's leg has other bones and other bends than the source's, so its paw is given the same stride. */
static void copy_strides(sn_retargeting *job) {
    const sn_puppet *from = &job->match->from, *to = &job->match->to;
    for (int i = 0; i < to->leg_count; i++) {
        const sn_leg *source = &from->legs[i], *target = &to->legs[i];
        if (job->match->links[target->bones[0]].kind != SN_LINK_ROLE)
            continue;
        sinew_quat trunk = job->from.turns[i < 2 ? from->hips : sn_chest_of(job->match->source)];
        sinew_vec3 source_rest = sn_sub(source->ankle.rest, from->rest[source->bones[0]]);
        sinew_vec3 target_rest = sn_sub(target->ankle.rest, to->rest[target->bones[0]]);
        sinew_vec3 now = sn_sub(sn_mark_place(from, &job->from, source->ankle), job->from.places[source->bones[0]]);
        sinew_vec3 stride = sn_scale(sn_sub(now, sn_rotate(trunk, source_rest)), job->match->scale);
        sinew_vec3 way = sn_add(sn_rotate(trunk, target_rest), stride);
        sn_stance_reach(to, &job->to, target, sn_add(job->to.places[target->bones[0]], way));
    }
    sn_stance_settle(to, &job->to);
}

/* A horse raises its hanging tail to level. A wolf's is level already, and must not go on to stand upright. */
static sinew_quat spare_tail(const sn_retargeting *job, int bone, sinew_quat turn) {
    const sn_puppet *from = &job->match->from, *to = &job->match->to;
    const sinew_vec3 across = {1, 0, 0};
    sinew_vec3 source = sn_bone_span(&from->body, job->match->links[bone].source), own = sn_bone_span(&to->body, bone);
    sinew_quat hips = job->from.turns[from->hips], alone = sn_quat_mul(sn_quat_inverse(hips), turn);
    float raised = sn_signed_angle(source, sn_rotate(alone, source), across),
          ahead = sn_signed_angle(source, own, across);
    float spared = 0.8f * sn_clamp(raised, sn_min(ahead, 0), sn_max(ahead, 0));
    return sn_quat_mul(turn, sn_quat_about(across, -spared));
}

static void copy_stance(sn_retargeting *job, size_t frame) {
    const sn_puppet *to = &job->match->to;
    sn_read_source(job, frame);
    sn_stance_reset(to, &job->to);
    for (int i = 0; i < to->count; i++) {
        const sn_link *link = &job->match->links[i];
        if (link->kind != SN_LINK_ROLE)
            continue;
        sinew_quat turn = sn_quat_mul(job->from.turns[link->source], job->from_t_pose[link->source]);
        if (link->blend > 0)
            turn = sn_quat_slerp(turn, sn_quat_mul(job->from.turns[link->second], job->from_t_pose[link->second]),
                                 link->blend);
        bool tail = job->match->target->facts[i].role.chain == SINEW_CHAIN_TAIL;
        sn_hold(to, &job->to, i, tail ? spare_tail(job, i, turn) : turn);
    }
    if (job->match->links[to->hips].kind != SN_LINK_NONE)
        job->to.centre = sn_add_scaled(to->centre, sn_sub(job->from.centre, job->origin), job->match->scale);
    sn_stance_settle(to, &job->to);
    if (to->leg_count > 2)
        copy_strides(job);
}

static bool ends_as_it_starts(const sn_retargeting *job) {
    bool same = job->count > 2;
    for (int i = 0; same && i < job->match->to.leg_count; i++) {
        const sn_footing *first = job->work.feet[i], *last = first + job->count - 1;
        same = sn_distance(first->hip, last->hip) < 0.02f * job->match->to.leg_length &&
               fabsf(first->source[SN_ANKLE].y - last->source[SN_ANKLE].y) < 0.02f * job->match->to.leg_length;
    }
    return same;
}

static void plant_stance(sn_retargeting *job, size_t frame) {
    const sn_puppet *to = &job->match->to;
    sinew_vec3 goals[SN_MAX_LEGS];
    for (int i = 0; i < to->leg_count; i++)
        goals[i] = sn_add(sn_mark_place(to, &job->to, to->legs[i].ankle), sn_foot_shift(to, &job->work, i, frame));
    job->to.centre.y += job->work.rises[frame];
    sn_stance_settle(to, &job->to);
    for (int i = 0; i < to->leg_count; i++) {
        /* A foot that cannot reach its place stays above it, which shows less than a slide. */
        sinew_vec3 top = job->to.places[to->legs[i].bones[0]];
        float steepness = sn_smoothstep(0.3f, 0.6f, sn_unit(sn_sub(top, goals[i])).y);
        goals[i].y += steepness * sn_drop_to_reach(top, goals[i], to->legs[i].length);
        sn_stance_reach(to, &job->to, &to->legs[i], goals[i]);
    }
}

/* For each of a person's legs, the mean angle over the clip by which planting turns its thigh or its shin. */
static sinew_status measure_strains(sn_retargeting *job, float strains[2]) {
    const sn_puppet *to = &job->match->to;
    float means[2][2] = {{0}}, seconds = 0;
    for (size_t frame = 0; frame < job->count; frame++) {
        sinew_vec3 ways[2][2][2]; /* before and after, by leg and bone */
        for (int planted = 0; planted < 2; planted++) {
            (planted ? plant_stance : copy_stance)(job, frame);
            for (int i = 0; i < 2; i++)
                for (int k = 0; k < to->legs[i].count; k++)
                    ways[planted][i][k] =
                        sn_rotate(job->to.turns[to->legs[i].bones[k]], sn_leg_span(to, &to->legs[i], k));
        }
        float share = job->times[frame + (frame + 1 < job->count)] - job->times[frame - (frame > 0)];
        seconds += share;
        for (int i = 0; i < 2; i++)
            for (int k = 0; k < to->legs[i].count; k++)
                means[i][k] =
                    sn_mix(means[i][k], sn_angle(ways[0][i][k], ways[1][i][k]), seconds > 0 ? share / seconds : 1);
        SN_TRY(sn_progress(job->scratch->context, 0.5f));
    }
    for (int i = 0; i < 2; i++)
        strains[i] = sn_max(means[i][0], means[i][1]);
    return SINEW_OK;
}

/* Where the source's legs stretch, or its hips are far wider, planted feet would leave another pose than its own.
   Each leg gives up the least of its planting that keeps the pose. */
static sinew_status limit_strain(sn_retargeting *job) {
    enum { HALVINGS = 7 };
    const float greatest_strain = sn_radians(10);
    float strains[2], low[2] = {0, 0}, high[2];
    SN_TRY(measure_strains(job, strains));
    for (int i = 0; i < 2; i++)
        high[i] = strains[i] > greatest_strain ? SN_MOST_GIVE : 0;
    for (int round = 0; round < HALVINGS && high[0] + high[1] > 0; round++) {
        for (int i = 0; i < 2; i++)
            job->work.gives[i] = (low[i] + high[i]) / 2;
        SN_TRY(measure_strains(job, strains));
        for (int i = 0; i < 2; i++)
            *(strains[i] > greatest_strain ? &low[i] : &high[i]) = job->work.gives[i];
    }
    for (int i = 0; i < 2; i++)
        job->work.gives[i] = high[i];
    return SINEW_OK;
}

static sinew_status plan_footwork(sn_retargeting *job) {
    const sn_puppet *to = &job->match->to;
    job->work = (sn_footwork){job->times, job->count, .rises = SN_NEW(job->scratch, float, job->count)};
    for (int i = 0; i < to->leg_count; i++)
        job->work.feet[i] = SN_NEW(job->scratch, sn_footing, job->count);
    SN_TRY(sn_arena_status(job->scratch));
    for (size_t frame = 0; frame < job->count; frame++) {
        copy_stance(job, frame);
        for (int i = 0; i < to->leg_count; i++) {
            const sn_leg *target = &to->legs[i];
            sn_footing *foot = &job->work.feet[i][frame];
            for (int point = SN_ANKLE; point <= SN_TOE; point++) {
                sinew_vec3 place = sn_source_above_standing(job, i, point);
                sn_mark mark = sn_foot_mark(target, point);
                foot->source[point] = sn_scale(sn_sub(place, sn_vec3(0, job->floor, 0)), job->match->scale);
                foot->target[point] = sn_sub(sn_mark_place(to, &job->to, mark), sn_vec3(0, mark.rest.y, 0));
            }
            foot->hip = sn_sub(job->to.places[target->bones[0]], sn_mark_place(to, &job->to, target->ankle));
        }
        SN_TRY(sn_progress(job->scratch->context, 0.2f + 0.3f * (float)frame / (float)job->count));
    }
    job->work.loops = ends_as_it_starts(job);
    SN_TRY(sn_plant_feet(job->scratch, to, &job->work));
    return to->leg_count == 2 ? limit_strain(job) : SINEW_OK;
}

static void pose_by_roles(sn_retargeting *job, size_t frame, sinew_transform *pose) {
    const sn_puppet *to = &job->match->to;
    copy_stance(job, frame);
    if (job->work.rises)
        plant_stance(job, frame);
    if (job->match->options.in_place)
        job->to.centre =
            sn_add_scaled(job->to.centre, sn_vec3(job->path[frame].x, 0, job->path[frame].z), -job->match->scale);
    sn_stance_settle(to, &job->to);
    sn_stance_write(to, &job->to, pose);
}

static void pose_by_names(const sn_retargeting *job, const sinew_transform *rest, sinew_transform *pose) {
    for (int i = 0; i < job->match->target->skeleton->count; i++) {
        const sn_link *link = &job->match->links[i];
        if (link->kind != SN_LINK_LOCAL)
            continue;
        const sinew_transform *now = &job->source_pose[link->source], *still = &job->source_rest[link->source];
        sinew_quat into_target = sn_quat_mul(rest[i].rotation, link->basis), back = sn_quat_inverse(still->rotation);
        sinew_vec3 move = sn_rotate(sn_quat_mul(into_target, back), sn_sub(now->translation, still->translation));
        pose[i].translation = sn_add_scaled(rest[i].translation, move, job->match->scale);
        pose[i].rotation =
            sn_quat_mul(sn_quat_mul(into_target, sn_quat_mul(back, now->rotation)), sn_quat_inverse(link->basis));
        pose[i].scale = now->scale;
    }
}

/* Legs that the user has left at rest, or tied to something else, are not moved to plant them. */
static bool legs_are_linked(const sinew_retargeter *match) {
    bool linked = match->links[match->to.hips].kind == SN_LINK_ROLE;
    for (int i = 0; i < match->to.leg_count; i++) {
        const sn_link *link = &match->links[match->to.legs[i].bones[0]];
        linked = linked && link->kind == SN_LINK_ROLE &&
                 match->source->facts[link->source].role.side == match->to.legs[i].role.side;
    }
    return linked;
}

static sinew_status retarget(sn_retargeting *job, sinew_clip **clip) {
    const sinew_skeleton *target = job->match->target->skeleton;
    size_t bones = (size_t)target->count, source_bones = (size_t)job->clip->bone_count;
    SN_TRY(sn_begin_stage(job->scratch->context, "Retargeting"));
    job->source_rest = job->clip->rest;
    job->source_pose = SN_NEW(job->scratch, sinew_transform, source_bones);
    job->frames = SN_NEW(job->scratch, sinew_matrix, source_bones);
    SN_TRY(sn_arena_status(job->scratch));
    SN_TRY(sn_study_clip(job));
    if (job->match->by_role && job->match->options.plant_feet && legs_are_linked(job->match))
        SN_TRY(plan_footwork(job));
    sinew_transform *rest = SN_NEW(job->scratch, sinew_transform, bones);
    sinew_transform *poses = SN_NEW_UNCLEARED(job->scratch, sinew_transform, bones * job->count);
    SN_TRY(sn_arena_status(job->scratch));
    sinew_rest_pose(target, rest);
    for (size_t frame = 0; frame < job->count; frame++) {
        sinew_transform *pose = poses + frame * bones;
        if (job->match->by_role) {
            pose_by_roles(job, frame, pose);
        } else {
            sinew_clip_sample(job->clip, job->times[frame], job->source_pose);
            sinew_rest_pose(target, pose);
        }
        pose_by_names(job, rest, pose);
        sinew_drive_twist(target, job->match->options.far_end, pose);
        SN_TRY(sn_progress(job->scratch->context, 0.5f + 0.5f * (float)frame / (float)job->count));
    }
    SN_TRY(sn_bend_chains(job->scratch, target, poses, job->count));
    SN_TRY(sinew_clip_create(job->scratch->context, target, job->clip->name, job->times, poses, job->count, clip));
    sinew_clip_set_loops(*clip, job->clip->loops);
    return SINEW_OK;
}

sinew_status sinew_retarget_clip(sinew_context *context, const sinew_retargeter *retargeter, const sinew_clip *source,
                                 sinew_clip **clip) {
    *clip = NULL;
    if (source->bone_count != retargeter->source->skeleton->count)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "clip \"%s\" has %d bones, and the retargeter's source has %d.",
                       source->name, source->bone_count, retargeter->source->skeleton->count);
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = retarget(&(sn_retargeting){.match = retargeter, .clip = source, .scratch = &scratch}, clip);
    sn_arena_free(&scratch);
    return status;
}
