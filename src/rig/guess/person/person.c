/* The humanoid template: its markers, how they are guessed, and how far to trust them. */
#include "rig/guess/person/person.h"

#define PAIR(first, name, label, hint, on_surface)                                                                     \
    {"left_" name, "Left " label, hint, (first) + 1, on_surface, on_surface}, {                                        \
        "right_" name, "Right " label, hint, first, on_surface, on_surface                                             \
    }

static const sinew_marker_info MARKERS[SN_PERSON_MARKERS] = {
    {"chin", "Chin", "At the height of the chin, where the head meets the neck.", SN_CHIN},
    {"groin", "Groin", "Where the legs meet, also if a skirt hides the place.", SN_GROIN},
    PAIR(SN_WRIST, "wrist", "wrist", "Where the hand meets the forearm.", false),
    PAIR(SN_ELBOW, "elbow", "elbow", "Where the arm should bend.", false),
    PAIR(SN_KNEE, "knee", "knee", "Where the leg should bend.", false),
    PAIR(SN_FINGERTIP + 2 * SN_THUMB, "thumb", "thumb", "On the tip of the thumb.", true),
    PAIR(SN_FINGERTIP + 2 * SN_INDEX, "index", "index finger", "On the tip of the first finger, or of a mitten.", true),
    PAIR(SN_FINGERTIP + 2 * SN_MIDDLE, "middle", "middle finger", "On the tip of the middle finger.", true),
    PAIR(SN_FINGERTIP + 2 * SN_RING, "ring", "ring finger", "On the tip of the ring finger.", true),
    PAIR(SN_FINGERTIP + 2 * SN_PINKY, "pinky", "little finger", "On the tip of the little finger.", true),
};

static sinew_vec3 centre_marker(const sn_view *view, const sinew_marker *markers, int index) {
    sinew_vec3 point = markers[index].position, along = {0, 1, 0};
    if (index == SN_GROIN) { /* it lies between the legs, often in the air */
        sinew_vec3 above = {point.x, point.y + 0.05f * view->high.y, point.z};
        point.z = sn_view_centre(view, above, along, 0.15f * view->high.y).z;
        return point;
    }
    if (index >= SN_WRIST && index < SN_KNEE)
        along = sn_sub(markers[SN_WRIST + index % 2].position, markers[SN_ELBOW + index % 2].position);
    return sn_view_centre(view, point, along, (index == SN_CHIN ? 0.15f : 0.08f) * view->high.y);
}

static void place_chin(sn_person *body, sinew_marker *markers) {
    const sn_arm *arms = body->arms;
    float radius = 0, y;
    for (int side = 0; side < 2; side++)
        radius += sn_arm_radius(body->trunk.view, arms[side].shoulder, arms[side].elbow) / 2;
    body->shoulder_y = (arms[0].shoulder.y + arms[1].shoulder.y) / 2;
    body->neck_cost = sn_find_neck(&body->trunk, body->shoulder_y, radius, &y);
    y = sn_max(y, body->shoulder_y + 0.8f * radius); /* the narrow place under thick arms is no neck */
    /* Without a neck the slice is the head's, and may be far from the spine. */
    const sn_slice *slice = sn_slice_at(&body->trunk, y);
    float spine = (arms[0].shoulder.z + arms[1].shoulder.z) / 2;
    float z = sn_mix(slice->z, spine, 0.7f * sn_smoothstep(0.06f, 0.16f, slice->radius / body->trunk.height));
    markers[SN_CHIN].position = sn_vec3(0, y, slice->radius > 0 ? z : spine);
}

static void place_markers(sn_person *body, sinew_marker *markers) {
    const sn_trunk *trunk = &body->trunk;
    place_chin(body, markers);
    for (int side = 0; side < 2; side++) {
        sn_arm *arm = &body->arms[side];
        arm->shoulder =
            sn_place_shoulder(trunk, side, arm->tip, arm->elbow, markers[SN_CHIN].position.y, &arm->shoulder);
    }
    sinew_vec3 wrists[2];
    sn_place_wrists(trunk->view, body->arms, wrists);
    place_chin(body, markers);
    float chin_y = markers[SN_CHIN].position.y;
    sinew_vec3 groin = sn_find_groin(trunk, body->legs, sn_lerp(body->arms[0].shoulder, body->arms[1].shoulder, 0.5f),
                                     chin_y, &body->groin_surprise);
    markers[SN_GROIN].position = groin;
    for (int side = 0; side < 2; side++)
        body->leg_joints[side] = sn_place_leg(trunk, &body->legs[side], side, groin, chin_y);
    sn_find_knees(trunk, body->legs, body->leg_joints);
    for (int side = 0; side < 2; side++) {
        markers[SN_WRIST + side].position = wrists[side];
        markers[SN_ELBOW + side].position = body->arms[side].elbow;
        markers[SN_KNEE + side].position = body->leg_joints[side].knee;
    }
}

static sinew_status fit_person(sn_arena *scratch, const sn_view *view, sn_fit *fit) {
    sn_person *body = SN_NEW(scratch, sn_person, 1);
    SN_TRY(sn_arena_status(scratch));
    sn_measure_trunk(view, &body->trunk);
    for (int side = 0; side < 2; side++)
        sn_trace_leg(&body->trunk, side, &body->legs[side]);
    SN_TRY(sn_find_arms(scratch, &body->trunk, body->legs, body->arms));
    place_markers(body, fit->markers);
    for (int side = 0; side < 2 - sn_view_is_symmetric(view); side++)
        SN_TRY(sn_find_fingertips(scratch, view, side, fit->markers[SN_WRIST + side].position, body->arms[side].tip,
                                  fit->markers));
    for (int i = SN_WRIST; i < SN_PERSON_MARKERS && sn_view_is_symmetric(view); i += 2) {
        fit->markers[i + 1] = fit->markers[i];
        fit->markers[i + 1].position = sn_mirrored(fit->markers[i].position);
    }
    fit->facing = sn_person_facing(&body->trunk, body->arms, body->leg_joints, fit->markers[SN_CHIN].position.y);
    sn_judge_person(body, fit);
    return SINEW_OK;
}

const sn_template sn_humanoid_template = {SINEW_TEMPLATE_HUMANOID, "a person",       MARKERS,
                                          SN_PERSON_MARKERS,       fit_person,       centre_marker,
                                          sn_build_person,         .undressed = true};
