#include "motion/gait.h"

#include <stdlib.h>

#include "motion/clip.h"
#include "motion/puppet.h"

static const float planted_within = 0.01f, down_within = 0.03f, clearly_up = 0.06f;

gait_track *gait_follow(sinew_context *context, const sinew_skeleton *skeleton, const sinew_clip *clip, float seconds) {
    sn_arena memory = sn_arena_make(context);
    sinew_anatomy *anatomy;
    sn_puppet puppet;
    assert_ok(context, sinew_anatomy_create(context, skeleton, &anatomy));
    assert_ok(context, sn_puppet_make(&memory, anatomy, anatomy->orientation, &puppet));
    sinew_transform *pose = SN_NEW(&memory, sinew_transform, (size_t)puppet.count);
    sinew_matrix *skin = SN_NEW(&memory, sinew_matrix, (size_t)puppet.count);
    gait_track *track = calloc(1, sizeof *track);
    assert_non_null(track);
    track->leg_count = puppet.leg_count;
    track->seconds = seconds > 0 ? sn_min(seconds, sinew_clip_duration(clip)) : sinew_clip_duration(clip);
    for (int i = 0; i < GAIT_SAMPLES; i++) {
        sinew_clip_sample(clip, track->seconds * (float)i / (GAIT_SAMPLES - 1), pose);
        sinew_pose_skin_matrices(skeleton, pose, skin);
        for (int k = 0; k < 2 * puppet.leg_count + 1; k++) {
            const sn_leg *leg = &puppet.legs[k / 2 % puppet.leg_count];
            sn_mark mark = k == 2 * puppet.leg_count ? (sn_mark){puppet.hips, puppet.centre}
                           : k % 2                   ? leg->toe
                                                     : leg->ankle;
            sinew_vec3 place = sn_matrix_point(&skin[mark.bone], sn_rotate(anatomy->orientation, mark.rest));
            place = sn_sub(sn_rotate(puppet.body.into_stage, place), sn_vec3(0, mark.rest.y, 0));
            *(k == 2 * puppet.leg_count ? &track->hips[i] : &track->feet[k / 2][k % 2][i]) =
                sn_scale(place, 1 / puppet.leg_length);
        }
    }
    sinew_anatomy_destroy(anatomy);
    sn_arena_free(&memory);
    return track;
}

static float lift_at(const gait_track *track, int leg, int sample) {
    return sn_min(track->feet[leg][GAIT_ANKLE][sample].y, track->feet[leg][GAIT_TOE][sample].y);
}

static sinew_vec3 step_of(const gait_track *track, int leg, int point, int sample) {
    sinew_vec3 step = sn_sub(track->feet[leg][point][sample], track->feet[leg][point][sample - 1]);
    return sn_vec3(step.x, 0, step.z);
}

/* The weight is on the lower of ankle and toe, or on the stiller if both are down. The other may swing about it. */
static sinew_vec3 slip_at(const gait_track *source, const gait_track *made, int leg, int sample) {
    float heel_lift = source->feet[leg][GAIT_ANKLE][sample].y - source->feet[leg][GAIT_TOE][sample].y;
    bool toe_is_stiller =
        sn_length(step_of(source, leg, GAIT_TOE, sample)) < sn_length(step_of(source, leg, GAIT_ANKLE, sample));
    int point = fabsf(heel_lift) > planted_within ? heel_lift > 0 : toe_is_stiller;
    sinew_vec3 step = step_of(made, leg, point, sample), allowed = step_of(source, leg, point, sample);
    if (source == made)
        return step;
    return sn_sub(step, sn_scale(allowed, sn_along_segment(step, sn_vec3(0, 0, 0), allowed)));
}

/* The height that a sixth of the leg's samples are below. */
static float floor_of(const gait_track *track, int leg) {
    float lifts[GAIT_SAMPLES];
    for (int i = 0; i < GAIT_SAMPLES; i++)
        lifts[i] = lift_at(track, leg, i);
    sn_sort_floats(lifts, GAIT_SAMPLES);
    return lifts[GAIT_SAMPLES / 6];
}

gait_faults gait_compare(const gait_track *source, const gait_track *made) {
    gait_faults faults = {0};
    float floor = source == made ? 0 : INFINITY;
    for (int leg = 0; source != made && leg < source->leg_count; leg++)
        floor = sn_min(floor, floor_of(source, leg));
    floor = fabsf(floor) < 0.1f ? 0 : floor; /* further off, the rest pose is not on the floor */
    for (int leg = 0; leg < source->leg_count; leg++) {
        for (int i = 0; i < GAIT_SAMPLES; i++) {
            float wanted = lift_at(source, leg, i) - floor, lift = lift_at(made, leg, i);
            faults.sink = sn_max(faults.sink, -lift);
            faults.hover = sn_max(faults.hover, wanted < planted_within ? lift - sn_max(wanted, 0) : 0);
            bool wrong =
                (wanted < planted_within && lift > down_within) || (wanted > clearly_up && lift < planted_within);
            faults.mistimed += (float)wrong / (float)(GAIT_SAMPLES * source->leg_count);
        }
        sinew_vec3 slid = {0};
        for (int i = 1, run = 0; i < GAIT_SAMPLES; i++) {
            run = sn_max(lift_at(source, leg, i - 1), lift_at(source, leg, i)) < floor + planted_within ? run + 1 : 0;
            slid = run > 0 ? sn_add(slid, slip_at(source, made, leg, i)) : sn_vec3(0, 0, 0);
            faults.contacts += run == 1;
            faults.slide = sn_max(faults.slide, sn_length(slid));
        }
    }
    return faults;
}
