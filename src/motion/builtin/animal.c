/* A four-legged animal's built-in clips. Footfall patterns are named as in Hildebrand's gait diagrams: a walk in
   lateral sequence, a running trot, and a transverse gallop. The left hind foot lands at phase 0. */
#include "motion/builtin/acting.h"

enum { FIRST_FRONT_LEG = 2 };

typedef struct gait {
    sn_step step;
    float sweep;                  /* how far a foot that is down passes under the body */
    float footfalls[SN_MAX_LEGS]; /* left hind, right hind, left fore, right fore */
    float wrist;                  /* how far a foreleg folds in the air */
} gait;

static float trunk_length(const sn_actor *actor) {
    return fabsf(sn_home_of(actor, FIRST_FRONT_LEG, 1).z - sn_home_of(actor, 0, 1).z);
}

/* The degrees of pitch that raise the shoulders above the hips by this many legs. */
static float rearing(const sn_actor *actor, float rise) {
    return -sn_clamp(rise * actor->puppet->leg_length / sn_max(trunk_length(actor), 1e-30f), -0.25f, 0.25f) * 180 /
           SN_PI;
}

static void carry_hips(sn_actor *actor, sinew_vec3 shift) {
    actor->stance.centre = sn_add_scaled(actor->puppet->centre, shift, actor->puppet->leg_length);
}

static void move_ears_and_jaw(sn_actor *actor, sinew_quat head, float left_ear, float right_ear, float jaw) {
    sn_turn_role(actor, SINEW_CHAIN_EAR, SINEW_SIDE_LEFT, sn_quat_mul(head, sn_tilt(-left_ear, left_ear / 2, 0)));
    sn_turn_role(actor, SINEW_CHAIN_EAR, SINEW_SIDE_RIGHT, sn_quat_mul(head, sn_tilt(-right_ear, -right_ear / 2, 0)));
    sn_turn_role(actor, SINEW_CHAIN_JAW, SINEW_SIDE_MIDDLE, sn_quat_mul(head, sn_tilt(jaw, 0, 0)));
}

/* The shortest leg sets the stride, and a short trunk keeps the hind feet from treading on the fore feet. */
static void step_legs(sn_actor *actor, const gait *how, float phase) {
    const sn_puppet *puppet = actor->puppet;
    float shortest = INFINITY;
    for (int i = 0; i < SN_MAX_LEGS; i++)
        shortest = sn_min(shortest, sn_distance(puppet->rest[puppet->legs[i].bones[0]], puppet->legs[i].ankle.rest));
    actor->stride = how->sweep * sn_clamp(1.2f * trunk_length(actor), 0.6f * shortest, shortest) / how->step.duty;
    for (int i = 0; i < SN_MAX_LEGS; i++) {
        const sn_leg *leg = &puppet->legs[i];
        sn_step step = how->step;
        step.air_pitch *= i < FIRST_FRONT_LEG ? 0.65f : 1;
        step.lift *= i < FIRST_FRONT_LEG ? 0.8f : 1;
        float swing = sn_take_step(actor, i, &step, phase - how->footfalls[i]);
        float fold = i >= FIRST_FRONT_LEG && leg->count > 2 ? how->wrist * sn_pulse(swing, 0, 0.35f, 0.45f, 0.95f) : 0;
        for (int k = 0; k < leg->count; k++)
            sn_hold(puppet, &actor->stance, leg->bones[k], sn_tilt(k == leg->count - 1 ? fold : 0, 0, 0));
    }
}

static void idle(sn_actor *actor, float phase) {
    float breath = sn_wave(phase, 3, 0.1f), lean = sn_wave(phase, 1, 0.2f);
    float look = 26 * sn_pulse(phase, 0.05f, 0.17f, 0.3f, 0.42f) - 18 * sn_pulse(phase, 0.7f, 0.79f, 0.87f, 0.98f);
    float sniff = sn_pulse(phase, 0.4f, 0.52f, 0.62f, 0.76f);
    sinew_quat hips = sn_tilt(0, 0, 1.5f * lean), chest = sn_tilt(2 * sniff - 0.7f * breath, 0.1f * look, -lean);
    sinew_quat head = sn_tilt(sniff * (24 + 1.5f * sn_wave(phase, 16, 0)) + breath, look, -0.15f * look);
    carry_hips(actor, sn_vec3(0.025f * lean, -0.014f + 0.004f * breath, 0.02f * sniff));
    sn_turn_trunk(actor, hips, chest, head);
    sn_wag_tail(actor, hips, (sn_wag){.sway = 22, .sway_count = 3, .bounce = 4, .bounce_count = 1}, phase);
    move_ears_and_jaw(actor, head, 24 * sn_pulse(phase, 0.02f, 0.04f, 0.05f, 0.1f),
                      24 * sn_pulse(phase, 0.66f, 0.68f, 0.69f, 0.74f), 1 + breath);
    for (int i = 0; i < SN_MAX_LEGS; i++)
        sn_set_foot(actor, i, actor->puppet->legs[i].ankle.rest, 0);
}

static void walk(sn_actor *actor, float phase) {
    static const gait walking = {.step = {.duty = 0.65f,
                                          .ahead = 0.47f,
                                          .gather = 0.6f,
                                          .lift = 0.11f,
                                          .lift_peak = 0.45f,
                                          .push_pitch = 25,
                                          .air_pitch = 65},
                                 .sweep = 0.68f,
                                 .footfalls = {0, 0.5f, 0.25f, 0.75f},
                                 .wrist = 50};
    /* Each end is highest as one of its legs passes under it. */
    float behind = 0.012f * sn_wave(phase, 2, 0.32f), pitch = rearing(actor, -2 * behind);
    sinew_quat hips = sn_tilt(pitch, -4 * sn_wave(phase, 1, 0), 3 * sn_wave(phase, 1, 0.3f));
    sinew_quat chest = sn_tilt(pitch, -4 * sn_wave(phase, 1, 0.25f), 2.5f * sn_wave(phase, 1, 0.55f));
    sinew_quat head = sn_tilt(6 + 3.5f * sn_wave(phase, 2, 0.38f), 3 * sn_wave(phase, 1, 0.55f), 0);
    carry_hips(actor, sn_vec3(0.018f * sn_wave(phase, 1, 0.35f), behind - 0.025f, 0));
    sn_turn_trunk(actor, hips, chest, head);
    sn_wag_tail(actor, hips, (sn_wag){5, 20, 1, 4, 2}, phase);
    move_ears_and_jaw(actor, head, 3 * sn_wave(phase, 2, 0.45f), 3 * sn_wave(phase, 2, 0.48f), 1);
    step_legs(actor, &walking, phase);
}

static void trot(sn_actor *actor, float phase) {
    static const gait trotting = {.step = {.duty = 0.42f,
                                           .ahead = 0.47f,
                                           .gather = 0.7f,
                                           .lift = 0.2f,
                                           .lift_peak = 0.45f,
                                           .push_pitch = 30,
                                           .air_pitch = 90},
                                  .sweep = 0.7f,
                                  .footfalls = {0, 0.5f, 0.5f, 0},
                                  .wrist = 75};
    float stepping = sn_wave(phase, 1, 0), pitch = rearing(actor, 0.01f * sn_wave(phase, 2, 0.38f));
    sinew_quat hips = sn_tilt(pitch, -3 * stepping, 2.5f * sn_wave(phase, 1, 0.2f));
    sinew_quat chest = sn_tilt(pitch, 3 * stepping, -2 * sn_wave(phase, 1, 0.2f));
    sinew_quat head = sn_tilt(3 + 3 * sn_wave(phase, 2, 0.28f), 0, 0);
    carry_hips(actor, sn_vec3(0.008f * sn_wave(phase, 1, 0.2f), 0.024f * sn_wave(phase, 2, 0.46f) - 0.05f, 0));
    sn_turn_trunk(actor, hips, chest, head);
    sn_wag_tail(actor, hips, (sn_wag){22, 12, 1, 10, 2}, phase);
    float flap = 6 + 6 * sn_wave(phase, 2, 0.35f);
    move_ears_and_jaw(actor, head, flap, flap, 3 + 2 * sn_wave(phase, 2, 0.3f));
    step_legs(actor, &trotting, phase);
}

static void gallop(sn_actor *actor, float phase) {
    static const gait galloping = {.step = {.duty = 0.26f,
                                            .ahead = 0.47f,
                                            .gather = 0.9f,
                                            .lift = 0.33f,
                                            .lift_peak = 0.45f,
                                            .push_pitch = 35,
                                            .air_pitch = 105},
                                   .sweep = 0.8f,
                                   .footfalls = {0, 0.11f, 0.38f, 0.5f},
                                   .wrist = 90};
    /* The back is rounded while all four feet are gathered in the air, and hollow at full stretch. */
    float rise = 0.13f * sn_wave(phase, 1, 0.12f), pitch = rearing(actor, rise), round = 11 * sn_wave(phase, 1, 0.88f);
    sinew_quat hips = sn_tilt(pitch - round - 2, 0, 2 * sn_wave(phase, 1, 0.05f));
    sinew_quat chest = sn_tilt(pitch + 0.6f * round, 0, 2 * sn_wave(phase, 1, 0.45f));
    sinew_quat head = sn_tilt(9 + 7 * sn_wave(phase, 1, 0.62f), 0, 0);
    carry_hips(actor,
               sn_vec3(0, 0.05f * sn_wave(phase, 1, 0.88f) - 0.5f * rise - 0.06f, 0.03f * sn_wave(phase, 1, 0.85f)));
    sn_turn_trunk(actor, hips, chest, head);
    sn_wag_tail(actor, sn_tilt(pitch, 0, 0), (sn_wag){45, 5, 1, -18, 1}, phase + 0.2f);
    float flap = 22 + 8 * sn_wave(phase, 1, 0.8f);
    move_ears_and_jaw(actor, head, flap, flap, 6 + 4 * sn_wave(phase, 1, 0.6f));
    step_legs(actor, &galloping, phase);
}

const sn_act sn_animal_acts[] = {
    {"idle", 180, 30, idle}, {"walk", 64, 60, walk}, {"trot", 40, 60, trot}, {"gallop", 64, 120, gallop}, {0},
};
