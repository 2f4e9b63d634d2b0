/* What the built-in clips are written in. A clip is a function that poses a puppet at one phase, from 0 to 1, on the
   spot. Angles are degrees, and lengths are in legs unless they are places in stage space. */
#ifndef SN_MOTION_BUILTIN_ACTING_H
#define SN_MOTION_BUILTIN_ACTING_H

#include "motion/puppet.h"
#include "sinew/posing.h"

typedef struct sn_actor {
    const sn_puppet *puppet;
    sn_stance stance;
    sinew_vec3 goals[SN_MAX_LEGS]; /* of the ankles */
    float loads[SN_MAX_LEGS];      /* 1 where the body has to come down if the leg cannot reach */
    sinew_hand_pose hands[2];      /* left, right */
    float stride;                  /* how far one loop travels, in model units */
} sn_actor;

typedef struct sn_act {
    const char *name;
    int frames, rate;
    void (*pose)(sn_actor *actor, float phase);
} sn_act;

/* Each ends with one that has no name. */
extern const sn_act sn_person_acts[], sn_animal_acts[];

/* A cosine that peaks at `peak`, and repeats `count` times in the loop. */
static inline float sn_wave(float phase, float count, float peak) { return cosf(2 * SN_PI * count * (phase - peak)); }

/* Rises smoothly from 0 to 1 and falls again. */
static inline float sn_pulse(float phase, float rise, float risen, float fall, float fallen) {
    return sn_smoothstep(rise, risen, phase) * sn_smoothstep(fallen, fall, phase);
}

/* A smooth curve through (phase, value) keys that never overshoots them. */
float sn_through(const sinew_vec2 *keys, size_t count, float phase);
#define SN_THROUGH(phase, ...)                                                                                         \
    sn_through((const sinew_vec2[]){__VA_ARGS__}, SN_COUNT(((const sinew_vec2[]){__VA_ARGS__})), phase)

/* Pitch tips the front down, yaw turns it to the left, and roll lifts the left side. */
sinew_quat sn_tilt(float pitch, float yaw, float roll);

void sn_turn_role(sn_actor *actor, sinew_chain kind, sinew_side side, sinew_quat turn);

/* Turns hips, chest and head in stage space, and shares the differences along spine and neck. */
void sn_turn_trunk(sn_actor *actor, sinew_quat hips, sinew_quat chest, sinew_quat head);

/* Waves run down the tail. Each amount is the tip's, and `count` is their number in the loop. */
typedef struct sn_wag {
    float lift, sway, sway_count, bounce, bounce_count;
} sn_wag;
void sn_wag_tail(sn_actor *actor, sinew_quat hips, sn_wag wag, float phase);

/* Where the ankle stands: as at rest for a `gather` of 0, and below the top of its leg for 1. Twins mirror. */
sinew_vec3 sn_home_of(const sn_actor *actor, int leg, float gather);

/* Sets a foot at `home`, tipped onto its toe by a positive pitch, or onto its heel. Returns the ankle's place. */
sinew_vec3 sn_set_foot(sn_actor *actor, int leg, sinew_vec3 home, float pitch);

/* One foot's cycle, from its footfall. */
typedef struct sn_step {
    float duty;  /* the share of the cycle that it is down */
    float ahead; /* the share of its way over the floor that lies in front of its home */
    float gather;
    float lift, lift_peak;                     /* the peak is a share of the swing */
    float strike_pitch, push_pitch, air_pitch; /* on landing, on leaving, and early in the swing */
} sn_step;

/* Returns how far the swing has come, from 0 to 1, or 0 while the foot is down. The actor's stride is set. */
float sn_take_step(sn_actor *actor, int leg, const sn_step *step, float phase);

#endif
