/* Plays a clip on another skeleton. Each bone takes its source's turn away from a T-pose, in stage space, so rest
   poses and bone axes do not matter. A first pass watches the feet, and a second poses the target with them planted. */
#include "motion/clip.h"
#include "motion/planting.h"
#include "motion/retargeter.h"

static const float longest_gap = 1.0f / 19; /* seconds between keys: over a longer one, two skeletons blend apart */
static const float added_rate = 30;
static const float sway_time = 0.6f; /* seconds: hips that come back within twice this sway, and do not travel */

typedef struct take {
    const sinew_retargeter *match;
    const sinew_clip *clip;
    sn_arena *scratch;
    float *times;
    size_t count;
    sinew_transform *source_pose, *source_rest;
    sinew_matrix *frames;
    sn_stance from, to;
    sinew_quat into_stage; /* of the source's clip */
    sinew_vec3 origin;     /* the point of the source's stage that becomes the target's hips at rest */
    float floor;           /* the height of the source's standing feet above their height at rest */
    sinew_vec3 *path;      /* of the source's hips, and later the travel to take out */
    sn_footwork work;
} take;

static sinew_status choose_times(take *job) {
    const sn_keys *keys = &job->clip->keys;
    double most = (double)keys->time_count + (double)(sinew_clip_duration(job->clip) - keys->times[0]) * added_rate;
    if (most * sn_max_int(job->match->target->skeleton->count, 16) > (double)SN_MAX_BONE_KEYS)
        return sn_fail(job->scratch->context, SINEW_ERROR_LIMIT, "clip \"%s\" is too long, at %g s. Trim it first.",
                       job->clip->name, (double)sinew_clip_duration(job->clip));
    job->times = SN_NEW(job->scratch, float, (size_t)most + 2 * keys->time_count);
    SN_TRY(sn_arena_status(job->scratch));
    for (size_t i = 0; i < keys->time_count; i++) {
        float gap = i + 1 < keys->time_count ? keys->times[i + 1] - keys->times[i] : 0;
        int steps = gap > longest_gap && job->match->by_role ? (int)lroundf(gap * added_rate) : 1;
        for (int step = 0; step < steps; step++)
            job->times[job->count++] = keys->times[i] + gap * (float)step / (float)steps;
    }
    job->count = sn_sort_times(job->times, job->count);
    return SINEW_OK;
}

static void read_source(take *job, size_t frame) {
    sinew_clip_sample(job->clip, job->times[frame], job->source_pose);
    sinew_pose_frames(job->match->source->skeleton, job->source_pose, job->frames);
    sn_stance_read(&job->match->from, job->frames, job->into_stage, &job->from);
}

/* Some files bind a skeleton lying down, and stand it up in every clip. */
static void find_stage(take *job) {
    const sn_puppet *from = &job->match->from;
    job->into_stage = from->body.into_stage;
    sinew_vec3 world_up = sn_rotate(job->into_stage, sn_vec3(0, 1, 0));
    read_source(job, 0);
    sinew_quat hips = sn_quat_mul(job->from.turns[from->hips], from->from_t_pose[from->hips]);
    if (world_up.y > 0.5f || sn_dot(sn_rotate(hips, sn_vec3(0, 1, 0)), world_up) < 0.7f)
        return;
    sinew_vec3 forward = sn_nearest_axis(sn_reject(sn_rotate(hips, sn_vec3(0, 0, 1)), world_up));
    sinew_quat upright = sn_quat_from_axes(sn_cross(world_up, forward), world_up, forward);
    job->into_stage = sn_quat_mul(sn_quat_inverse(upright), job->into_stage);
}

static sinew_vec3 above_standing(const sn_puppet *puppet, const sn_stance *stance, sn_mark mark) {
    return sn_sub(sn_mark_place(puppet, stance, mark), sn_vec3(0, mark.rest.y, 0));
}

static float ankle_height(const sn_puppet *puppet) {
    return (puppet->legs[0].ankle.rest.y + puppet->legs[1].ankle.rest.y) / 2;
}

/* The floor is where the lowest foot mostly is. If the rest pose stands on one, a clip far above it is flying. */
static sinew_status find_floor(take *job) {
    const sn_puppet *from = &job->match->from;
    float *lows = SN_NEW(job->scratch, float, job->count), leg = from->leg_length, lowest = INFINITY;
    SN_TRY(sn_arena_status(job->scratch));
    for (size_t frame = 0; frame < job->count; frame++) {
        read_source(job, frame);
        job->path[frame] = job->from.centre;
        lows[frame] = INFINITY;
        for (int i = 0; i < from->leg_count; i++)
            lows[frame] = sn_min(lows[frame], sn_min(above_standing(from, &job->from, from->legs[i].ankle).y,
                                                     above_standing(from, &job->from, from->legs[i].toe).y));
        lowest = sn_min(lowest, lows[frame]);
        SN_TRY(sn_progress(job->scratch->context, 0.2f * (float)frame / (float)job->count));
    }
    float low = lowest, high = lowest + 0.08f * leg; /* the level that a third of the low frames are under */
    size_t low_frames = 0;
    for (size_t frame = 0; frame < job->count; frame++)
        low_frames += lows[frame] <= high;
    for (int step = 0; step < 16; step++) {
        size_t under = 0;
        for (size_t frame = 0; frame < job->count; frame++)
            under += lows[frame] <= (low + high) / 2;
        *(3 * under > low_frames ? &high : &low) = (low + high) / 2;
    }
    bool stands = ankle_height(from) > -0.05f * leg && ankle_height(from) < 0.35f * leg;
    job->floor = stands && low > 0.08f * leg ? 0 : low;
    return SINEW_OK;
}

/* A person's hips are as high as the source's, in leg lengths. An animal's keep their own height, and bob. */
static void find_origin(take *job) {
    const sn_puppet *from = &job->match->from, *to = &job->match->to;
    sinew_vec3 start = job->path[0];
    job->origin = from->centre;
    if (hypotf(start.x - from->centre.x, start.z - from->centre.z) > 0.5f * from->leg_length)
        job->origin = sn_vec3(start.x, from->centre.y, start.z); /* captured somewhere in a room */
    if (to->leg_count == 2)
        job->origin.y = ankle_height(from) + (to->centre.y - ankle_height(to)) / job->match->scale;
    job->origin.y += job->floor;
}

/* An animal's leg has other bones and other bends than the source's, so its paw is given the same stride. */
static void copy_strides(take *job) {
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

static void copy_stance(take *job, size_t frame) {
    const sn_puppet *from = &job->match->from, *to = &job->match->to;
    read_source(job, frame);
    sn_stance_reset(to, &job->to);
    for (int i = 0; i < to->count; i++) {
        const sn_link *link = &job->match->links[i];
        if (link->kind != SN_LINK_ROLE)
            continue;
        sinew_quat turn = sn_quat_mul(job->from.turns[link->source], from->from_t_pose[link->source]);
        if (link->blend > 0)
            turn = sn_quat_slerp(turn, sn_quat_mul(job->from.turns[link->second], from->from_t_pose[link->second]),
                                 link->blend);
        sn_hold(to, &job->to, i, turn);
    }
    if (job->match->links[to->hips].kind != SN_LINK_NONE)
        job->to.centre = sn_add_scaled(to->centre, sn_sub(job->from.centre, job->origin), job->match->scale);
    sn_stance_settle(to, &job->to);
    if (to->leg_count > 2)
        copy_strides(job);
}

static bool ends_as_it_starts(const take *job) {
    bool same = job->count > 2;
    for (int i = 0; same && i < job->match->to.leg_count; i++) {
        const sn_footing *first = job->work.feet[i], *last = first + job->count - 1;
        same = sn_distance(first->hip, last->hip) < 0.02f * job->match->to.leg_length &&
               fabsf(first->source[SN_ANKLE].y - last->source[SN_ANKLE].y) < 0.02f * job->match->to.leg_length;
    }
    return same;
}

static sinew_status plan_footwork(take *job) {
    const sn_puppet *from = &job->match->from, *to = &job->match->to;
    job->work = (sn_footwork){job->times, job->count, .rises = SN_NEW(job->scratch, float, job->count)};
    for (int i = 0; i < to->leg_count; i++)
        job->work.feet[i] = SN_NEW(job->scratch, sn_footing, job->count);
    SN_TRY(sn_arena_status(job->scratch));
    for (size_t frame = 0; frame < job->count; frame++) {
        copy_stance(job, frame);
        for (int i = 0; i < to->leg_count; i++) {
            const sn_leg *source = &from->legs[i], *target = &to->legs[i];
            sn_footing *foot = &job->work.feet[i][frame];
            for (int point = SN_ANKLE; point <= SN_TOE; point++) {
                sinew_vec3 place = above_standing(from, &job->from, point == SN_TOE ? source->toe : source->ankle);
                foot->source[point] = sn_scale(sn_sub(place, sn_vec3(0, job->floor, 0)), job->match->scale);
                foot->target[point] = above_standing(to, &job->to, point == SN_TOE ? target->toe : target->ankle);
            }
            foot->hip = sn_sub(job->to.places[target->bones[0]], sn_mark_place(to, &job->to, target->ankle));
        }
        SN_TRY(sn_progress(job->scratch->context, 0.2f + 0.3f * (float)frame / (float)job->count));
    }
    job->work.loops = ends_as_it_starts(job);
    return sn_plant_feet(job->scratch, to, &job->work);
}

/* Turns the path into travel: the straight way from start to end, and in a long clip also its slow turns. */
static sinew_status find_travel(take *job) {
    sinew_vec3 *detours = SN_NEW(job->scratch, sinew_vec3, job->count);
    SN_TRY(sn_arena_status(job->scratch));
    const float *times = job->times;
    size_t last = job->count - 1;
    float duration = sn_max(times[last] - times[0], 1e-9f), furthest = 0;
    sinew_vec3 start = job->path[0], whole = sn_sub(job->path[last], start);
    for (size_t i = 0; i <= last; i++) {
        sinew_vec3 straight = sn_scale(whole, (times[i] - times[0]) / duration);
        detours[i] = sn_sub(sn_sub(job->path[i], start), straight);
        furthest = sn_max(furthest, hypotf(detours[i].x, detours[i].z));
        job->path[i] = straight;
    }
    for (size_t i = 0, from = 0; furthest > 0.3f * job->match->from.leg_length && i <= last; i++) {
        float width = sn_min(sway_time, sn_min(times[i] - times[0], times[last] - times[i])), total = 0;
        sinew_vec3 sum = {0};
        while (times[from] < times[i] - sway_time)
            from++;
        for (size_t k = from; k <= last && times[k] < times[i] + width; k++) {
            float weight = sn_max(width - fabsf(times[k] - times[i]), 0);
            sum = sn_add_scaled(sum, detours[k], weight);
            total += weight;
        }
        if (total > 0)
            job->path[i] = sn_add_scaled(job->path[i], sum, 1 / total);
    }
    return SINEW_OK;
}

static void pose_by_roles(take *job, size_t frame, sinew_transform *pose) {
    const sn_puppet *to = &job->match->to;
    copy_stance(job, frame);
    if (job->work.rises) {
        sinew_vec3 goals[SN_MAX_LEGS];
        for (int i = 0; i < to->leg_count; i++)
            goals[i] = sn_add(sn_mark_place(to, &job->to, to->legs[i].ankle), job->work.feet[i][frame].shift);
        job->to.centre.y += job->work.rises[frame];
        sn_stance_settle(to, &job->to);
        for (int i = 0; i < to->leg_count; i++)
            sn_stance_reach(to, &job->to, &to->legs[i], goals[i]);
    }
    if (job->match->options.in_place)
        job->to.centre =
            sn_add_scaled(job->to.centre, sn_vec3(job->path[frame].x, 0, job->path[frame].z), -job->match->scale);
    sn_stance_settle(to, &job->to);
    sn_stance_write(to, &job->to, pose);
}

static void pose_by_names(const take *job, const sinew_transform *rest, sinew_transform *pose) {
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

static sinew_status study_clip(take *job) {
    job->path = SN_NEW(job->scratch, sinew_vec3, job->count);
    SN_TRY(sn_stance_make(job->scratch, &job->match->from, &job->from));
    SN_TRY(sn_stance_make(job->scratch, &job->match->to, &job->to));
    find_stage(job);
    SN_TRY(find_floor(job));
    find_origin(job);
    if (job->match->options.plant_feet && legs_are_linked(job->match))
        SN_TRY(plan_footwork(job));
    return job->match->options.in_place ? find_travel(job) : SINEW_OK;
}

static sinew_status retarget(take *job, sinew_clip **clip) {
    const sinew_skeleton *target = job->match->target->skeleton;
    size_t bones = (size_t)target->count, source_bones = (size_t)job->clip->bone_count;
    SN_TRY(sn_begin_stage(job->scratch->context, "Retargeting"));
    SN_TRY(choose_times(job));
    job->source_rest = job->clip->rest;
    job->source_pose = SN_NEW(job->scratch, sinew_transform, source_bones);
    job->frames = SN_NEW(job->scratch, sinew_matrix, source_bones);
    sinew_transform *rest = SN_NEW(job->scratch, sinew_transform, bones);
    sinew_transform *poses = SN_NEW_UNCLEARED(job->scratch, sinew_transform, bones * job->count);
    SN_TRY(sn_arena_status(job->scratch));
    sinew_rest_pose(target, rest);
    if (job->match->by_role)
        SN_TRY(study_clip(job));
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
    SN_TRY(sinew_clip_create(job->scratch->context, target, job->clip->name, job->times, poses, job->count, clip));
    sinew_clip_set_loops(*clip, job->clip->loops);
    return SINEW_OK;
}

sinew_status sinew_retarget(sinew_context *context, const sinew_retargeter *retargeter, const sinew_clip *source,
                            sinew_clip **clip) {
    *clip = NULL;
    if (source->bone_count != retargeter->source->skeleton->count)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "clip \"%s\" has %d bones, and the retargeter's source has %d.",
                       source->name, source->bone_count, retargeter->source->skeleton->count);
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = retarget(&(take){.match = retargeter, .clip = source, .scratch = &scratch}, clip);
    sn_arena_free(&scratch);
    return status;
}
