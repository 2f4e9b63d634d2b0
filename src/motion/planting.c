/* Foot planting, after Kovar, Schreiner and Gleicher, "Footskate cleanup for motion capture editing", 2002.

   While the source's foot is down, the target's moves over the floor exactly as that one does: not at all in a clip
   that travels, and backward in one that walks on the spot. The mend is faded in and out while the foot is up. */
#include "motion/planting.h"

#include "motion/clip.h"

/* Lengths are in legs, and times in seconds. */
static const float contact_height = 0.025f;
static const float free_height = 0.25f; /* a foot above this is left alone */
static const float creep_speed = 0.12f; /* slower than this, the source's foot is meant to be still */
static const float greatest_shift = 0.5f;
static const float followed_shift = 0.25f; /* the hips do not come down for more */
static const float deepest_dig = 0.08f;    /* a foot further below the floor is meant to be there */
static const float height_slack = 0.005f;  /* not worth bending a straight knee for */
static const float height_give = 0.01f;    /* how far a planted foot may leave the floor before it is let slide */
static const float hips_freedom = 0.065f;  /* how far a person's hips may leave their usual offset from the source's */
static const float fade_time = 0.3f;
static const float hips_ease_time = 0.1f;

static float lift_of(const sinew_vec3 points[2]) { return sn_min(points[SN_ANKLE].y, points[SN_TOE].y); }
static float heel_lift_of(const sn_footing *foot) { return foot->source[SN_ANKLE].y - foot->source[SN_TOE].y; }
static sinew_vec3 flat(sinew_vec3 a) { return sn_vec3(a.x, 0, a.z); }
static sinew_vec3 shortened(sinew_vec3 a, float most) { return sn_length(a) > most ? sn_scale(sn_unit(a), most) : a; }

/* One foot through the clip. In a loop, frames are counted on past the end. */
typedef struct trail {
    sn_footing *frames;
    const float *times;
    size_t count; /* without a loop's repeated last frame */
    bool loops;
    float leg;
} trail;

static bool is_down(const trail *foot, size_t frame) {
    return lift_of(foot->frames[frame % foot->count].source) < contact_height * foot->leg;
}

static float time_of(const trail *foot, size_t frame) {
    size_t laps = frame / foot->count;
    return foot->times[frame % foot->count] + (laps ? (float)laps * (foot->times[foot->count] - foot->times[0]) : 0);
}

/* What the shift must gain from one frame to the next, for the part of the foot that bears the weight. */
static sinew_vec3 slip_after(const trail *foot, size_t frame) {
    frame %= foot->count;
    const sn_footing *now = &foot->frames[frame], *next = now + 1;
    sinew_vec3 moves[2];
    for (int point = SN_ANKLE; point <= SN_TOE; point++)
        moves[point] = flat(sn_sub(next->source[point], now->source[point]));
    float heel_lift = (heel_lift_of(now) + heel_lift_of(next)) / 2, margin = 0.4f * contact_height * foot->leg;
    int pivot = fabsf(heel_lift) > margin ? heel_lift > 0 : sn_length(moves[SN_TOE]) < sn_length(moves[SN_ANKLE]);
    float speed = sn_length(moves[pivot]) / (foot->times[frame + 1] - foot->times[frame]) / foot->leg;
    sinew_vec3 wanted = sn_scale(moves[pivot], sn_smoothstep(creep_speed, 2 * creep_speed, speed));
    return sn_sub(wanted, flat(sn_sub(next->target[pivot], now->target[pivot])));
}

/* Pins the foot from `first` up to `end`, where that moves it least on average. */
static void pin(const trail *foot, size_t first, size_t end) {
    sinew_vec3 shift = {0}, mean = {0};
    float frames = (float)(end - first), seconds = 0;
    for (size_t i = first; i < end; i++) {
        foot->frames[i % foot->count].shift = shift;
        float share = time_of(foot, i + (i + 1 < end)) - time_of(foot, i - (i > first)); /* keys are uneven */
        seconds += share;
        mean = sn_lerp(mean, shift, seconds > 0 ? share / seconds : 1);
        if (i + 1 < end || (foot->loops && end - first == foot->count))
            shift = sn_add(shift, slip_after(foot, i));
    }
    /* A foot that never lifts in a loop has to end where it began. */
    sinew_vec3 drift = foot->loops && end - first == foot->count ? shift : sn_vec3(0, 0, 0);
    for (size_t i = first; i < end; i++) {
        sinew_vec3 *moved = &foot->frames[i % foot->count].shift;
        *moved = sn_add_scaled(sn_sub(*moved, mean), drift, 0.5f - (float)(i - first) / frames);
        *moved = shortened(*moved, greatest_shift * foot->leg);
    }
}

/* Fills the frames from `first` up to `end`, in which the foot is up, from the contacts on either side. */
static void fade(const trail *foot, size_t first, size_t end) {
    bool before = first > 0, after = foot->loops || end < foot->count;
    float from = time_of(foot, first - before), to = time_of(foot, end - !after);
    float length = before && after ? sn_min(to - from, fade_time) : fade_time;
    for (size_t i = first; i < end; i++) {
        sinew_vec3 shift = {0};
        if (before)
            shift = sn_scale(foot->frames[(first - 1) % foot->count].shift,
                             sn_smoothstep(length, 0, time_of(foot, i) - from));
        if (after)
            shift = sn_add_scaled(shift, foot->frames[end % foot->count].shift,
                                  sn_smoothstep(length, 0, to - time_of(foot, i)));
        foot->frames[i % foot->count].shift = shift;
    }
}

static void stop_sliding(const trail *foot) {
    size_t start = 0; /* a loop is gone through from a footfall */
    for (size_t i = 1; foot->loops && start == 0 && i <= foot->count; i++)
        if (is_down(foot, i) && !is_down(foot, i - 1))
            start = i;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t first = start, end; first < start + foot->count; first = end) {
            bool down = is_down(foot, first);
            for (end = first + 1; end < start + foot->count && is_down(foot, end) == down;)
                end++;
            if (down && pass == 0)
                pin(foot, first, end);
            else if (!down && pass == 1)
                fade(foot, first, end);
        }
    }
    if (foot->loops)
        foot->frames[foot->count].shift = foot->frames[0].shift;
}

/* The height that a foot is to have: the source's, but out of the floor if that one only digs into it. */
static float wanted_lift(const sn_footing *foot, float leg) {
    float lift = lift_of(foot->source);
    return lift + sn_clamp(-lift, 0, deepest_dig * leg);
}

/* A straight leg has to bend a lot to get a little shorter. */
static float straightness(const sn_puppet *puppet, const sn_footing *foot, int leg) {
    return sn_smoothstep(0.92f, 0.995f, sn_length(foot->hip) / puppet->legs[leg].length);
}

static float hold_of(const sn_footing *foot, float leg) {
    return sn_smoothstep(free_height * leg, contact_height * leg, lift_of(foot->source));
}

/* 0 for a leg that lies or kneels: its foot bears no weight, however low it is. */
static float uprightness(const sn_footing *foot) { return sn_smoothstep(0.2f, 0.6f, sn_unit(foot->hip).y); }

/* The hips take what the low feet have in common, and heed a straight leg most. A lying one does not pull them down. */
static float rise_needed(const sn_puppet *puppet, const sn_footwork *work, size_t frame) {
    float leg = puppet->leg_length, sum = 0, total = 0, held = 0;
    for (int i = 0; i < puppet->leg_count; i++) {
        const sn_footing *foot = &work->feet[i][frame];
        float straight = straightness(puppet, foot, i), weight = hold_of(foot, leg) * (1 + 4 * straight);
        float need = sn_mix(lift_of(foot->source), wanted_lift(foot, leg), straight) - lift_of(foot->target);
        sum += weight * need * (need < 0 && puppet->leg_count == 2 ? uprightness(foot) : 1);
        total += weight;
        held += hold_of(foot, leg);
    }
    return total > 0 ? sum / total * sn_min(held, 1) : 0;
}

static void meet_floor(const sn_puppet *puppet, sn_footwork *work, size_t frame) {
    float leg = puppet->leg_length, rise = work->rises[frame];
    for (int i = 0; i < puppet->leg_count; i++) {
        sn_footing *foot = &work->feet[i][frame];
        float lift = wanted_lift(foot, leg), own = hold_of(foot, leg) * (lift - lift_of(foot->target) - rise);
        /* A long paw that hangs from a lifted leg must not drag. */
        float clearance = lift < 0 ? lift : 0.6f * sn_clamp(lift - contact_height * leg, 0, free_height * leg);
        own = sn_max(own, clearance - lift_of(foot->target) - rise);
        float slack = height_slack * leg * straightness(puppet, foot, i);
        foot->shift.y = rise + own - sn_clamp(own, -slack, slack);
    }
}

sinew_vec3 sn_foot_shift(const sn_puppet *puppet, const sn_footwork *work, int leg, size_t frame) {
    const sn_footing *foot = &work->feet[leg][frame];
    float give = work->gives[leg], rise = work->rises[frame], own = foot->shift.y - rise;
    float bearing = uprightness(foot) *
                    sn_smoothstep(4 * contact_height, contact_height, lift_of(foot->source) / puppet->leg_length);
    float to_floor = -lift_of(foot->target) - rise;
    own = sn_max(own * sn_mix(1, bearing, sn_min(give, 1)), sn_min(own, to_floor));
    float slack = sn_clamp(give - 1, 0, 1) * height_give * puppet->leg_length, kept = sn_min(SN_MOST_GIVE - give, 1);
    own -= sn_clamp(own, -slack, slack);
    return sn_vec3(kept * foot->shift.x, rise + kept * own, kept * foot->shift.z);
}

static float drop_needed(const sn_puppet *puppet, const sn_footwork *work, size_t frame) {
    float drop = 0;
    for (int i = 0; i < puppet->leg_count; i++) {
        const sn_footing *foot = &work->feet[i][frame];
        float reach = sn_max(0.998f * puppet->legs[i].length, sn_min(sn_length(foot->hip), puppet->legs[i].length));
        float hold = sn_smoothstep(3 * contact_height, contact_height, lift_of(foot->source) / puppet->leg_length);
        sinew_vec3 top = sn_add(foot->hip, sn_vec3(0, work->rises[frame], 0));
        sinew_vec3 goal = shortened(flat(foot->shift), followed_shift * puppet->leg_length);
        goal.y = foot->shift.y;
        drop = sn_max(drop, hold * sn_drop_to_reach(top, goal, reach));
    }
    return drop;
}

/* The greatest value, or the weighted mean, within `width` of one frame. */
static float gather(const float *times, size_t count, bool loops, float width, const float *values, size_t frame,
                    bool greatest) {
    enum { MOST_FRAMES = 64 };
    float most = values[frame], sum = values[frame], total = 1;
    for (int direction = -1; direction <= 1; direction += 2) {
        size_t at = frame, edge = direction < 0 ? 0 : count - 1;
        float distance = 0;
        for (int step = 0; step < MOST_FRAMES && (loops || at != edge); step++) {
            size_t from = at == edge ? count - 1 - edge : at;
            at = direction < 0 ? from - 1 : from + 1;
            distance += fabsf(times[at] - times[from]);
            if (distance >= width)
                break;
            most = sn_max(most, values[at]);
            sum += (1 - distance / width) * values[at];
            total += 1 - distance / width;
        }
    }
    return greatest ? most : sum / total;
}

sinew_status sn_smooth_above(sn_arena *scratch, const float *times, size_t count, bool loops, float width,
                             float *values) {
    float *widened = SN_NEW(scratch, float, count);
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < count; i++)
        widened[i] = gather(times, count, loops && count > 1, width, values, i, true);
    for (size_t i = 0; i < count; i++)
        values[i] = gather(times, count, loops && count > 1, width, widened, i, false);
    return SINEW_OK;
}

sinew_status sn_plant_feet(sn_arena *scratch, const sn_puppet *puppet, sn_footwork *work) {
    float *drops = SN_NEW(scratch, float, work->frame_count);
    SN_TRY(sn_arena_status(scratch));
    for (int i = 0; i < puppet->leg_count; i++)
        stop_sliding(
            &(trail){work->feet[i], work->times, work->frame_count - work->loops, work->loops, puppet->leg_length});
    for (size_t frame = 0; frame < work->frame_count; frame++)
        drops[frame] = work->rises[frame] = rise_needed(puppet, work, frame);
    /* Only a source whose legs stretch asks for much more, and the hips' path counts for more than its feet then. */
    sn_sort_floats(drops, work->frame_count);
    float usual = drops[work->frame_count / 2];
    float freedom = (puppet->leg_count == 2 ? hips_freedom : followed_shift) * puppet->leg_length;
    for (size_t frame = 0; frame < work->frame_count; frame++) {
        work->rises[frame] = sn_clamp(work->rises[frame], usual - freedom, usual + freedom);
        meet_floor(puppet, work, frame);
        drops[frame] = sn_min(drop_needed(puppet, work, frame), work->rises[frame] - usual + freedom);
    }
    SN_TRY(sn_smooth_above(scratch, work->times, work->frame_count, work->loops, hips_ease_time, drops));
    for (size_t frame = 0; frame < work->frame_count; frame++)
        work->rises[frame] -= drops[frame];
    return SINEW_OK;
}
