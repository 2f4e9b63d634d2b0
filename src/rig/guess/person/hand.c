/* Runs each finger from its knuckle to its tip marker. Lengths are shares of the hand's length. */
#include "rig/guess/person/person.h"

static const float KNUCKLES_ALONG = 0.5f, THUMB_ROOT_ALONG = 0.25f, FINGER_REACH = 0.16f;

/* Where the second and third joints lie, from knuckle to tip. */
static const float FINGER_JOINTS[2] = {0.42f, 0.72f}, THUMB_JOINTS[2] = {0.36f, 0.69f};

/* The middle of a finger, measured on the triangles, as fingers are thinner than cells. */
static sinew_vec3 centre_in_finger(const sn_view *view, sinew_vec3 point, sinew_vec3 along, float reach) {
    enum { CHORDS = 4 };
    if (!sn_bvh_inside(view->figure->surface->bvh, sn_view_to_unit(view, point))) {
        sinew_vec3 skin = sn_view_onto_surface(view, point), inward = sn_unit_or(sn_sub(skin, point), along);
        if (sn_distance(skin, point) > 2 * reach)
            return point;
        skin = sn_add_scaled(skin, inward, 0.01f * reach);
        point = sn_add_scaled(skin, inward, sn_min(sn_view_ray(view, skin, inward), reach) / 2);
    }
    sinew_vec3 u = sn_perpendicular(along), v = sn_cross(along, u);
    for (int i = 0; i < 2 * CHORDS; i++) {
        float angle = SN_PI * (float)i / CHORDS;
        sinew_vec3 out = sn_spoke(u, v, angle);
        float ahead = sn_view_ray(view, point, out), behind = sn_view_ray(view, point, sn_scale(out, -1));
        if (ahead + behind < 2 * reach)
            point = sn_add_scaled(point, out, (ahead - behind) / 2);
    }
    return point;
}

/* Works back from the tip, so that each joint leads the next into the same finger, however it curls. */
static void run_finger(const sn_view *view, sinew_vec3 joints[4], const float shares[2], float reach, bool absent) {
    for (int i = 2; i >= 1; i--) {
        float next_share = i == 2 ? 1 : shares[1];
        sinew_vec3 along = sn_unit_or(sn_sub(joints[i + 1], joints[0]), sn_vec3(1, 0, 0));
        joints[i] = sn_lerp(joints[0], joints[i + 1], shares[i - 1] / next_share);
        if (!absent)
            joints[i] = centre_in_finger(view, joints[i], along, reach);
    }
}

/* The mean of the four fingers' tips: of those that the hand has, if it has any. */
static sinew_vec3 mean_tip(int side, const sinew_marker *markers, int *present) {
    sinew_vec3 sums[2] = {{0}};
    *present = 0;
    for (int finger = SN_INDEX; finger < SN_FINGERS; finger++) {
        const sinew_marker *tip = &markers[sn_fingertip(side, finger)];
        sums[tip->absent] = sn_add(sums[tip->absent], tip->position);
        *present += !tip->absent;
    }
    return *present ? sn_scale(sums[0], 1 / (float)*present) : sn_scale(sums[1], 0.25f);
}

/* From the last finger to the first, or failing that toward the thumb. */
static sinew_vec3 find_thumbward(int side, const sinew_marker *markers, sinew_vec3 along, sinew_vec3 middle,
                                 int present) {
    const sinew_marker *thumb = &markers[sn_fingertip(side, SN_THUMB)];
    sinew_vec3 across = thumb->absent ? sn_vec3(0, 0, 0) : sn_sub(thumb->position, middle);
    if (present > 1) {
        across = sn_vec3(0, 0, 0);
        for (int finger = SN_INDEX; finger < SN_FINGERS; finger++)
            if (!markers[sn_fingertip(side, finger)].absent)
                across =
                    sn_add_scaled(across, sn_sub(middle, markers[sn_fingertip(side, finger)].position), (float)finger);
    }
    return sn_unit(sn_reject(across, along));
}

sn_hand sn_place_hand(const sn_view *view, int side, const sinew_marker *markers, sinew_fingers fingers) {
    int present;
    sinew_vec3 wrist = markers[SN_WRIST + side].position, middle = mean_tip(side, markers, &present);
    sinew_vec3 forearm =
        sn_unit_or(sn_sub(wrist, markers[SN_ELBOW + side].position), sn_vec3(sn_side_sign(side), 0, 0));
    sinew_vec3 along = sn_unit_or(sn_sub(middle, wrist), forearm);
    float length = sn_max(1.05f * sn_distance(middle, wrist), 0.5f), reach = FINGER_REACH * length;
    sn_hand hand = {.thumbward = find_thumbward(side, markers, along, middle, present)};
    hand.palm_end = sn_add_scaled(wrist, along, KNUCKLES_ALONG * length);
    if (present) { /* curled fingers leave the palm behind their chord */
        sinew_vec3 centred = centre_in_finger(view, hand.palm_end, along, 1.5f * reach);
        hand.palm_end = sn_add(hand.palm_end, sn_reject(sn_sub(centred, hand.palm_end), hand.thumbward));
    }
    for (int finger = 0; finger < SN_FINGERS; finger++) {
        sinew_vec3 *joints = hand.joints[finger];
        bool whole_mitten = finger == SN_INDEX && fingers == SINEW_FINGERS_MITTEN;
        hand.absent[finger] = whole_mitten ? !present : markers[sn_fingertip(side, finger)].absent;
        joints[3] = whole_mitten ? middle : markers[sn_fingertip(side, finger)].position;
        sinew_vec3 offset = sn_sub(joints[3], middle);
        float aside = sn_dot(offset, hand.thumbward);
        joints[0] = sn_add_scaled(hand.palm_end, hand.thumbward, 0.7f * aside);
        joints[0] = sn_add_scaled(joints[0], along, 0.35f * sn_dot(offset, along));
        if (finger == SN_THUMB)
            joints[0] = sn_lerp(wrist, joints[3], THUMB_ROOT_ALONG);
        run_finger(view, joints, finger == SN_THUMB ? THUMB_JOINTS : FINGER_JOINTS, reach, hand.absent[finger]);
        if (finger != SN_THUMB) { /* parallel fingers have their knuckles in line with them */
            float drift = sn_dot(sn_sub(sn_lerp(joints[2], joints[1], 2.4f), joints[0]), hand.thumbward);
            joints[0] = sn_add_scaled(joints[0], hand.thumbward, 0.6f * sn_clamp(drift, -0.4f * reach, 0.4f * reach));
        }
    }
    if (fingers == SINEW_FINGERS_NONE || !present) /* the hand's own bone must reach what no finger will */
        hand.palm_end = sn_lerp(wrist, middle, 0.85f);
    return hand;
}
