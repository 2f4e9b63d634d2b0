#include "motion/study.h"

#include "motion/floor.h"

static const float longest_gap = 1.0f / 19; /* seconds between keys: over a longer one, two skeletons blend apart */
static const float usual_levels[2] = {0.09f, 0.02f}; /* legs, of a standing ankle and toe */
static const float added_rate = 30;
/* Legs that an ankle may move between keys, and a toe about its ankle, before their blend slips on the floor. */
static const float longest_steps[2] = {0.05f, 0.015f};
enum { MOST_PARTS = 6 };             /* that such a step is cut into */
static const float sway_time = 0.6f; /* seconds: hips that come back within twice this sway, and do not travel */

static void read_source_at(sn_retargeting *job, float time) {
    sinew_clip_sample(job->clip, time, job->source_pose);
    sinew_pose_frames(job->match->source->skeleton, job->source_pose, job->frames);
    sn_stance_read(&job->match->from, job->frames, job->into_stage, &job->from);
}

void sn_read_source(sn_retargeting *job, size_t frame) { read_source_at(job, job->times[frame]); }

/* How many of its longest moves or turns a foot has made since `feet`, which it brings up to the time. Those are the
   ways from the hips to each ankle, and on to its toe. */
static float steps_until(sn_retargeting *job, float time, sinew_vec3 feet[SN_MAX_LEGS][2]) {
    const sn_puppet *from = &job->match->from;
    float furthest = 0;
    read_source_at(job, time);
    for (int i = 0; i < from->leg_count; i++) {
        sinew_vec3 ankle = sn_mark_place(from, &job->from, from->legs[i].ankle);
        sinew_vec3 ways[2] = {sn_sub(ankle, job->from.centre),
                              sn_sub(sn_mark_place(from, &job->from, from->legs[i].toe), ankle)};
        for (int point = SN_ANKLE; point <= SN_TOE; point++) {
            furthest = sn_max(furthest, sn_distance(ways[point], feet[i][point]) / longest_steps[point]);
            feet[i][point] = ways[point];
        }
    }
    return furthest / from->leg_length;
}

static sinew_status choose_times(sn_retargeting *job) {
    const sn_keys *keys = &job->clip->keys;
    double most = (double)keys->time_count + (double)(sinew_clip_duration(job->clip) - keys->times[0]) * added_rate;
    if (most * sn_max_int(job->match->target->skeleton->count, 16) > (double)SN_MAX_BONE_KEYS)
        return sn_fail(job->scratch->context, SINEW_ERROR_LIMIT, "clip \"%s\" is too long, at %g s. Trim it first.",
                       job->clip->name, (double)sinew_clip_duration(job->clip));
    job->times = SN_NEW(job->scratch, float, (size_t)most + MOST_PARTS * keys->time_count);
    SN_TRY(sn_arena_status(job->scratch));
    sinew_vec3 feet[SN_MAX_LEGS][2] = {{{0}}};
    for (size_t i = 0; i < keys->time_count; i++) {
        float gap = i > 0 ? keys->times[i] - keys->times[i - 1] : 0, parts = 1;
        if (job->match->by_role)
            parts = sn_clamp(ceilf(steps_until(job, keys->times[i], feet)), 1, MOST_PARTS);
        if (job->match->by_role && gap > longest_gap)
            parts = sn_max(parts, roundf(gap * added_rate));
        for (int part = gap > 0.25f / added_rate ? (int)parts - 1 : 0; part >= 0; part--)
            job->times[job->count++] = keys->times[i] - gap * (float)part / parts;
    }
    job->count = sn_sort_times(job->times, job->count);
    return SINEW_OK;
}

/* Whether a body that is not upright along Y lies on a floor at Y = 0, or else stands in a file with another up. */
static bool lies_on_floor(sn_retargeting *job, sinew_vec3 world_up) {
    enum { MOMENTS = 16 };
    const sn_puppet *from = &job->match->from;
    float off_floor[2] = {0, 0}; /* if Y is up, and if the rest pose stands */
    bool above = true;
    for (int moment = 0; moment <= MOMENTS; moment++) {
        read_source_at(job, sinew_clip_duration(job->clip) * (float)moment / MOMENTS);
        float lowest[2] = {INFINITY, INFINITY};
        for (int i = 0; i < from->count; i++) {
            if (job->match->source->facts[i].role.chain == SINEW_CHAIN_NONE)
                continue;
            lowest[0] = sn_min(lowest[0], sn_dot(job->from.places[i], world_up));
            lowest[1] = sn_min(lowest[1], job->from.places[i].y);
        }
        above = above && lowest[0] > -0.1f * from->leg_length &&
                sn_dot(job->from.centre, world_up) > 0.04f * from->leg_length;
        for (int i = 0; i < 2; i++)
            off_floor[i] += fabsf(lowest[i]);
    }
    return above && off_floor[0] < off_floor[1];
}

/* Some files bind a skeleton lying down, and stand it up in every clip. In others it rests as it lies in a frame. */
static void find_stage(sn_retargeting *job) {
    const sn_puppet *from = &job->match->from;
    job->into_stage = from->body.into_stage;
    sinew_vec3 world_up = sn_rotate(job->into_stage, sn_vec3(0, 1, 0));
    if (world_up.y > 0.5f)
        return;
    job->rests_lying = job->match->rest_is_posed && lies_on_floor(job, world_up);
    read_source_at(job, 0);
    sinew_quat hips = sn_quat_mul(job->from.turns[from->hips], from->from_t_pose[from->hips]);
    if (!job->rests_lying && sn_dot(sn_rotate(hips, sn_vec3(0, 1, 0)), world_up) < 0.7f)
        return;
    sinew_vec3 left = sn_reject(sn_rotate(hips, sn_vec3(1, 0, 0)), world_up);
    left = sn_nearest_axis(sn_unit_or(left, sn_perpendicular(world_up)));
    sinew_quat upright = sn_quat_from_axes(left, world_up, sn_cross(left, world_up));
    job->into_stage = sn_quat_mul(sn_quat_inverse(upright), job->into_stage);
}

sinew_vec3 sn_source_above_standing(const sn_retargeting *job, int leg, int point) {
    sinew_vec3 place = sn_mark_place(&job->match->from, &job->from, sn_foot_mark(&job->match->from.legs[leg], point));
    return sn_sub(place, sn_vec3(0, job->levels[leg][point], 0));
}

/* Takes the foot for flat and on the floor in the frame where its ankle is lowest, of those with the leg upright. */
static void learn_foot(sn_retargeting *job, int index) {
    const sn_puppet *from = &job->match->from;
    const sn_leg *leg = &from->legs[index];
    size_t lowest = 0;
    float least = INFINITY;
    for (size_t frame = 0; frame < job->count; frame++) {
        sn_read_source(job, frame);
        float height = job->from.places[leg->foot].y;
        if (height < least && job->from.places[leg->bones[0]].y - height >= 0.6f * leg->length) {
            least = height;
            lowest = frame;
        }
    }
    if (least == INFINITY)
        return;
    sn_read_source(job, lowest);
    sinew_vec3 ankle = job->from.places[leg->foot], toe = sn_mark_place(from, &job->from, leg->toe);
    job->levels[index][SN_ANKLE] = ankle.y;
    job->levels[index][SN_TOE] = toe.y;
    sinew_quat heading = sn_quat_about(sn_vec3(0, 1, 0), atan2f(toe.x - ankle.x, toe.z - ankle.z));
    job->from_t_pose[leg->foot] = sn_quat_mul(sn_quat_inverse(job->from.turns[leg->foot]), heading);
    int toes = sn_first_of(job->match->source, SINEW_CHAIN_TOE, leg->role.side);
    if (toes >= 0)
        job->from_t_pose[toes] = sn_quat_mul(sn_quat_inverse(job->from.turns[toes]), heading);
}

/* A file without a skin may have a frame of its clip for a rest pose, with a foot in mid-stride. */
static void learn_feet(sn_retargeting *job) {
    const sn_puppet *from = &job->match->from;
    sinew_vec3 apart = sn_scale(sn_sub(from->legs[0].ankle.rest, from->legs[1].ankle.rest), 1 / from->leg_length);
    for (int i = 0; i < from->leg_count; i++) {
        for (int point = SN_ANKLE; point <= SN_TOE; point++)
            job->levels[i][point] =
                job->rests_lying ? usual_levels[point] * from->leg_length : sn_foot_mark(&from->legs[i], point).rest.y;
        bool astray = job->rests_lying || fabsf(apart.y) > 0.02f || fabsf(apart.z) > 0.25f;
        if (from->leg_count == 2 && from->legs[i].foot >= 0 && astray)
            learn_foot(job, i);
    }
}

static float source_ankle_height(const sn_retargeting *job) {
    return (job->levels[0][SN_ANKLE] + job->levels[1][SN_ANKLE]) / 2;
}

/* If the rest pose stands on a floor, a clip far above that is flying, and one a little below digs its toes in. */
static sinew_status find_floor(sn_retargeting *job) {
    const sn_puppet *from = &job->match->from;
    size_t count = 0;
    float *heights = SN_NEW(job->scratch, float, job->count *(size_t)from->leg_count), leg = from->leg_length;
    SN_TRY(sn_arena_status(job->scratch));
    for (size_t frame = 0; frame < job->count; frame++) {
        sn_read_source(job, frame);
        job->path[frame] = job->from.centre;
        for (int i = 0; i < from->leg_count; i++)
            heights[count++] = sn_clamp(
                sn_min(sn_source_above_standing(job, i, SN_ANKLE).y, sn_source_above_standing(job, i, SN_TOE).y),
                -1e30f, 1e30f);
        SN_TRY(sn_progress(job->scratch->context, 0.2f * (float)frame / (float)job->count));
    }
    bool starts_standing = fabsf(heights[0]) < 0.015f * leg && fabsf(heights[1]) < 0.015f * leg;
    float level = sn_find_floor(heights, count, leg), ankle = source_ankle_height(job);
    bool stands = ankle > -0.05f * leg && ankle < 0.35f * leg;
    bool flies = level > 0.08f * leg && heights[0] > 0.05f * leg, dips = level < 0 && level > -0.08f * leg;
    job->floor = job->rests_lying || (stands && (flies || dips || (starts_standing && level < 0))) ? 0 : level;
    return SINEW_OK;
}

/* A person's hips are as high as the source's, in leg lengths. An animal's keep their own height, and bob. */
static void find_origin(sn_retargeting *job) {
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

/* Turns the path into travel: the straight way from start to end, and in a long clip also its slow turns. */
static sinew_status find_travel(sn_retargeting *job) {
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

sinew_status sn_study_clip(sn_retargeting *job) {
    if (!job->match->by_role)
        return choose_times(job);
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
    return job->match->options.in_place ? find_travel(job) : SINEW_OK;
}
