/* Plays a clip on another skeleton. Each bone takes its source's turn away from a T-pose, in stage space, so rest
   poses and bone axes do not matter. A first pass watches the feet, and a second poses the target with them planted. */
#include "motion/clip.h"
#include "motion/floor.h"
#include "motion/planting.h"
#include "motion/retargeter.h"

static const float longest_gap = 1.0f / 19; /* seconds between keys: over a longer one, two skeletons blend apart */
static const float added_rate = 30;
static const float longest_step = 0.07f;                            /* legs that a foot may move between keys, before their blend leaves the floor */
enum { MOST_PARTS = 6 };             /* that such a step is cut into */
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
    float levels[SN_MAX_LEGS][2]; /* the heights of the source's ankles and toes when they stand */
    sinew_quat *from_t_pose;      /* the source's, with its feet's mended */
} take;

static void read_source_at(take *job, float time) {
    sinew_clip_sample(job->clip, time, job->source_pose);
    sinew_pose_frames(job->match->source->skeleton, job->source_pose, job->frames);
    sn_stance_read(&job->match->from, job->frames, job->into_stage, &job->from);
}

static void read_source(take *job, size_t frame) { read_source_at(job, job->times[frame]); }

/* How far, in legs, a foot has moved against the hips since `ankles`, which it brings up to the time. */
static float step_until(take *job, float time, sinew_vec3 ankles[SN_MAX_LEGS]) {
    const sn_puppet *from = &job->match->from;
    float furthest = 0;
    read_source_at(job, time);
    for (int i = 0; i < from->leg_count; i++) {
        sinew_vec3 ankle = sn_sub(sn_mark_place(from, &job->from, from->legs[i].ankle), job->from.centre);
        furthest = sn_max(furthest, sn_distance(ankle, ankles[i]));
        ankles[i] = ankle;
    }
    return furthest / from->leg_length;
}

static sinew_status choose_times(take *job) {
    const sn_keys *keys = &job->clip->keys;
    double most = (double)keys->time_count + (double)(sinew_clip_duration(job->clip) - keys->times[0]) * added_rate;
    if (most * sn_max_int(job->match->target->skeleton->count, 16) > (double)SN_MAX_BONE_KEYS)
        return sn_fail(job->scratch->context, SINEW_ERROR_LIMIT, "clip \"%s\" is too long, at %g s. Trim it first.",
                       job->clip->name, (double)sinew_clip_duration(job->clip));
    job->times = SN_NEW(job->scratch, float, (size_t)most + MOST_PARTS * keys->time_count);
    SN_TRY(sn_arena_status(job->scratch));
    sinew_vec3 ankles[SN_MAX_LEGS] = {{0}};
    for (size_t i = 0; i < keys->time_count; i++) {
        float gap = i > 0 ? keys->times[i] - keys->times[i - 1] : 0, parts = 1;
        if (job->match->by_role)
            parts = sn_clamp(ceilf(step_until(job, keys->times[i], ankles) / longest_step), 1, MOST_PARTS);
        if (job->match->by_role && gap > longest_gap)
            parts = sn_max(parts, roundf(gap * added_rate));
        for (int part = gap > 0.25f / added_rate ? (int)parts - 1 : 0; part >= 0; part--)
            job->times[job->count++] = keys->times[i] - gap * (float)part / parts;
    }
    job->count = sn_sort_times(job->times, job->count);
    return SINEW_OK;
}

/* Some files bind a skeleton lying down, and stand it up in every clip. */
static void find_stage(take *job) {
    const sn_puppet *from = &job->match->from;
    job->into_stage = from->body.into_stage;
    sinew_vec3 world_up = sn_rotate(job->into_stage, sn_vec3(0, 1, 0));
    read_source_at(job, 0);
    sinew_quat hips = sn_quat_mul(job->from.turns[from->hips], from->from_t_pose[from->hips]);
    if (world_up.y > 0.5f || sn_dot(sn_rotate(hips, sn_vec3(0, 1, 0)), world_up) < 0.7f)
        return;
    sinew_vec3 forward = sn_nearest_axis(sn_reject(sn_rotate(hips, sn_vec3(0, 0, 1)), world_up));
    sinew_quat upright = sn_quat_from_axes(sn_cross(world_up, forward), world_up, forward);
    job->into_stage = sn_quat_mul(sn_quat_inverse(upright), job->into_stage);
}

static sn_mark foot_mark(const sn_leg *leg, int point) { return point == SN_TOE ? leg->toe : leg->ankle; }

static sinew_vec3 source_above_standing(const take *job, int leg, int point) {
    sinew_vec3 place = sn_mark_place(&job->match->from, &job->from, foot_mark(&job->match->from.legs[leg], point));
    return sn_sub(place, sn_vec3(0, job->levels[leg][point], 0));
}

/* Takes the foot for flat and on the floor in the frame where its ankle is lowest, if the leg is upright there. */
static void learn_foot(take *job, int index) {
    const sn_puppet *from = &job->match->from;
    const sn_leg *leg = &from->legs[index];
    size_t lowest = 0;
    float least = INFINITY;
    for (size_t frame = 0; frame < job->count; frame++) {
        read_source(job, frame);
        if (job->from.places[leg->foot].y < least) {
            least = job->from.places[leg->foot].y;
            lowest = frame;
        }
    }
    read_source(job, lowest);
    sinew_vec3 ankle = job->from.places[leg->foot], toe = sn_mark_place(from, &job->from, leg->toe);
    if (job->from.places[leg->bones[0]].y - ankle.y < 0.6f * leg->length)
        return;
    job->levels[index][SN_ANKLE] = ankle.y;
    job->levels[index][SN_TOE] = toe.y;
    sinew_quat heading = sn_quat_about(sn_vec3(0, 1, 0), atan2f(toe.x - ankle.x, toe.z - ankle.z));
    job->from_t_pose[leg->foot] = sn_quat_mul(sn_quat_inverse(job->from.turns[leg->foot]), heading);
    int toes = sn_first_of(job->match->source, SINEW_CHAIN_TOE, leg->role.side);
    if (toes >= 0)
        job->from_t_pose[toes] = sn_quat_mul(sn_quat_inverse(job->from.turns[toes]), heading);
}

/* A file without a skin may have a frame of its clip for a rest pose, with a foot in mid-stride. */
static void learn_feet(take *job) {
    const sn_puppet *from = &job->match->from;
    sinew_vec3 apart = sn_scale(sn_sub(from->legs[0].ankle.rest, from->legs[1].ankle.rest), 1 / from->leg_length);
    for (int i = 0; i < from->leg_count; i++) {
        job->levels[i][SN_ANKLE] = from->legs[i].ankle.rest.y;
        job->levels[i][SN_TOE] = from->legs[i].toe.rest.y;
        if (from->leg_count == 2 && from->legs[i].foot >= 0 && (fabsf(apart.y) > 0.02f || fabsf(apart.z) > 0.25f))
            learn_foot(job, i);
    }
}

static float source_ankle_height(const take *job) { return (job->levels[0][SN_ANKLE] + job->levels[1][SN_ANKLE]) / 2; }

/* If the rest pose stands on a floor, a clip far above that is flying, and one a little below digs its toes in. */
static sinew_status find_floor(take *job) {
    const sn_puppet *from = &job->match->from;
    size_t count = 0;
    float *heights = SN_NEW(job->scratch, float, job->count *(size_t)from->leg_count), leg = from->leg_length;
    SN_TRY(sn_arena_status(job->scratch));
    for (size_t frame = 0; frame < job->count; frame++) {
        read_source(job, frame);
        job->path[frame] = job->from.centre;
        for (int i = 0; i < from->leg_count; i++)
            heights[count++] =
                sn_clamp(sn_min(source_above_standing(job, i, SN_ANKLE).y, source_above_standing(job, i, SN_TOE).y),
                         -1e30f, 1e30f);
        SN_TRY(sn_progress(job->scratch->context, 0.2f * (float)frame / (float)job->count));
    }
    bool starts_standing = fabsf(heights[0]) < 0.015f * leg && fabsf(heights[1]) < 0.015f * leg;
    float level = sn_find_floor(heights, count, leg), ankle = source_ankle_height(job);
    bool stands = ankle > -0.05f * leg && ankle < 0.35f * leg;
    bool flies = level > 0.08f * leg && heights[0] > 0.05f * leg, dips = level < 0 && level > -0.08f * leg;
    job->floor = stands && (flies || dips || (starts_standing && level < 0)) ? 0 : level;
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
        job->origin.y = source_ankle_height(job) +
                        (to->centre.y - (to->legs[0].ankle.rest.y + to->legs[1].ankle.rest.y) / 2) / job->match->scale;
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

/* A horse raises its hanging tail to level. A wolf's is level already, and must not go on to stand upright. */
static sinew_quat spare_tail(const take *job, int bone, sinew_quat turn) {
    const sn_puppet *from = &job->match->from, *to = &job->match->to;
    const sinew_vec3 across = {1, 0, 0};
    sinew_vec3 source = sn_bone_span(&from->body, job->match->links[bone].source), own = sn_bone_span(&to->body, bone);
    sinew_quat hips = job->from.turns[from->hips], alone = sn_quat_mul(sn_quat_inverse(hips), turn);
    float raised = sn_signed_angle(source, sn_rotate(alone, source), across), ahead = sn_signed_angle(source, own, across);
    float spared = 0.8f * sn_clamp(raised, sn_min(ahead, 0), sn_max(ahead, 0));
    return sn_quat_mul(turn, sn_quat_about(across, -spared));
}

static void copy_stance(take *job, size_t frame) {
    const sn_puppet *to = &job->match->to;
    read_source(job, frame);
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
                sinew_vec3 place = source_above_standing(job, i, point);
                sn_mark mark = foot_mark(target, point);
                foot->source[point] = sn_scale(sn_sub(place, sn_vec3(0, job->floor, 0)), job->match->scale);
                foot->target[point] = sn_sub(sn_mark_place(to, &job->to, mark), sn_vec3(0, mark.rest.y, 0));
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
    SN_TRY(sn_stance_make(job->scratch, &job->match->from, &job->from));
    SN_TRY(sn_stance_make(job->scratch, &job->match->to, &job->to));
    find_stage(job);
    SN_TRY(choose_times(job));
    job->path = SN_NEW(job->scratch, sinew_vec3, job->count);
    job->from_t_pose = SN_COPY(job->scratch, sinew_quat, job->match->from.from_t_pose, (size_t)job->match->from.count);
    SN_TRY(sn_arena_status(job->scratch));
    learn_feet(job);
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
    job->source_rest = job->clip->rest;
    job->source_pose = SN_NEW(job->scratch, sinew_transform, source_bones);
    job->frames = SN_NEW(job->scratch, sinew_matrix, source_bones);
    SN_TRY(sn_arena_status(job->scratch));
    SN_TRY(job->match->by_role ? study_clip(job) : choose_times(job));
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
