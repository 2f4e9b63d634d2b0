/* Plays a built-in act on a skeleton: once to see how low the body must be for its feet, and once for the keys. */
#include <string.h>

#include "deform/chains.h"
#include "motion/builtin/acting.h"
#include "motion/planting.h"
#include "sinew/builtin.h"

static const float straightest = 0.995f; /* of a leg's length: nearer than this, a knee snaps */
static const float ease_time = 0.15f;    /* seconds over which the body comes down */

void sinew_builtin_defaults_into(sinew_builtin_options *made, size_t size) {
    sinew_builtin_options defaults = {.size = sizeof defaults};
    sn_hand_out(made, size, &defaults);
}

static const sn_act *act_at(sinew_body_plan plan, size_t index) {
    if (plan != SINEW_PLAN_HUMANOID && plan != SINEW_PLAN_QUADRUPED)
        return NULL;
    const sn_act *act = plan == SINEW_PLAN_HUMANOID ? sn_person_acts : sn_animal_acts;
    for (; act->name && index != 0; index--)
        act++;
    return act->name ? act : NULL;
}

const char *sinew_builtin_name(sinew_body_plan plan, size_t index) {
    const sn_act *act = act_at(plan, index);
    return act ? act->name : NULL;
}

static void strike_pose(sn_actor *actor, const sn_act *act, size_t frame) {
    sn_stance_reset(actor->puppet, &actor->stance);
    act->pose(actor, (float)(frame % (size_t)act->frames) / (float)act->frames);
    sn_stance_settle(actor->puppet, &actor->stance);
}

static float drop_needed(const sn_actor *actor) {
    float drop = 0;
    for (int i = 0; i < actor->puppet->leg_count; i++) {
        const sn_leg *leg = &actor->puppet->legs[i];
        sinew_vec3 top = actor->stance.places[leg->bones[0]];
        drop = sn_max(drop, actor->loads[i] * sn_drop_to_reach(top, actor->goals[i], straightest * leg->length));
    }
    return drop;
}

/* Legs without knees cannot crouch, so the body rides on the longer. */
static void ride_on_stiff_legs(sn_actor *actor) {
    const sn_puppet *puppet = actor->puppet;
    float rise = 0;
    for (int i = 0; i < puppet->leg_count; i++) {
        const sn_leg *leg = &puppet->legs[i];
        sinew_vec3 way = sn_sub(actor->stance.places[leg->bones[0]], actor->goals[i]);
        if (leg->count == 1 && actor->loads[i] > 0)
            rise = sn_max(rise, actor->loads[i] *
                                    (sqrtf(sn_max(sn_square(leg->length) - way.x * way.x - way.z * way.z, 0)) - way.y));
    }
    actor->stance.centre.y += rise;
    sn_stance_settle(puppet, &actor->stance);
}

static void stand_on_goals(sn_actor *actor, float drop) {
    const sn_puppet *puppet = actor->puppet;
    actor->stance.centre.y -= drop;
    sn_stance_settle(puppet, &actor->stance);
    ride_on_stiff_legs(actor);
    for (int i = 0; i < puppet->leg_count; i++) {
        const sn_leg *leg = &puppet->legs[i];
        sinew_vec3 top = actor->stance.places[leg->bones[0]], way = sn_sub(actor->goals[i], top);
        float shortening = sn_min(1, straightest * leg->length / sn_max(sn_length(way), 1e-30f));
        sn_stance_reach(puppet, &actor->stance, leg, sn_add_scaled(top, way, shortening));
    }
}

static sinew_status perform(sn_arena *scratch, const sinew_anatomy *anatomy, const sn_act *act,
                            const sinew_builtin_options *options, sinew_clip **clip) {
    sn_puppet puppet;
    sn_actor actor = {.puppet = &puppet};
    SN_TRY(sn_puppet_make(scratch, anatomy, anatomy->orientation, &puppet));
    SN_TRY(sn_stance_make(scratch, &puppet, &actor.stance));
    size_t count = (size_t)act->frames + 1, bones = (size_t)puppet.count;
    float *times = SN_NEW(scratch, float, count), *drops = SN_NEW(scratch, float, count);
    sinew_transform *poses = SN_NEW_UNCLEARED(scratch, sinew_transform, count * bones);
    SN_TRY(sn_arena_status(scratch));
    for (size_t frame = 0; frame < count; frame++) {
        times[frame] = (float)frame / (float)act->rate;
        strike_pose(&actor, act, frame);
        drops[frame] = drop_needed(&actor);
    }
    SN_TRY(sn_smooth_above(scratch, times, count, true, ease_time, drops));
    for (size_t frame = 0; frame < count; frame++) {
        sinew_transform *pose = poses + frame * bones;
        strike_pose(&actor, act, frame);
        stand_on_goals(&actor, drops[frame]);
        if (!options->in_place)
            actor.stance.centre.z += actor.stride * (float)frame / (float)act->frames;
        sn_stance_settle(&puppet, &actor.stance);
        sn_stance_write(&puppet, &actor.stance, pose);
        SN_EACH_SIDE(side) { sinew_pose_hand(anatomy, side, &actor.hands[side == SINEW_SIDE_RIGHT], pose); }
        sinew_drive_twist(anatomy->skeleton, options->far_end, pose);
        SN_TRY(sn_progress(scratch->context, (float)frame / (float)count));
    }
    SN_TRY(sn_bend_chains(scratch, anatomy->skeleton, poses, count));
    SN_TRY(sinew_clip_create(scratch->context, anatomy->skeleton, act->name, times, poses, count, clip));
    sinew_clip_set_loops(*clip, true);
    return SINEW_OK;
}

static sinew_status refuse(sinew_context *context, sinew_body_plan plan, const char *name) {
    if (plan == SINEW_PLAN_OTHER)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE,
                       "built-in clips are for people and four-legged animals, and the skeleton is neither. Use a clip "
                       "that was made for it.");
    bool person = plan == SINEW_PLAN_HUMANOID;
    return sn_fail(context, SINEW_ERROR_ARGUMENT, "%s has no built-in clip \"%s\". Choose %s.",
                   person ? "a person" : "an animal", name,
                   person ? "idle, walk, run, jump or wave" : "idle, walk, trot or gallop");
}

sinew_status sinew_builtin_clip(sinew_context *context, const sinew_skeleton *skeleton, const char *name,
                                const sinew_builtin_options *options, sinew_clip **clip) {
    *clip = NULL;
    sinew_builtin_options chosen = sinew_builtin_defaults();
    sn_overlay_options(&chosen, options);
    SN_TRY(sn_begin_stage(context, "Animating"));
    sinew_anatomy *anatomy;
    SN_TRY(sinew_anatomy_create(context, skeleton, &anatomy));
    const sn_act *act = act_at(anatomy->plan, 0);
    for (size_t i = 1; act && strcmp(act->name, name) != 0; i++)
        act = act_at(anatomy->plan, i);
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = act ? perform(&scratch, anatomy, act, &chosen, clip) : refuse(context, anatomy->plan, name);
    sn_arena_free(&scratch);
    sinew_anatomy_destroy(anatomy);
    return status;
}
