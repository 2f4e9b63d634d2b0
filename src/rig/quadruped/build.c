/* The animal's skeleton, from its markers and the solid. Joints without a marker come from cuts through the body. */
#include <stdio.h>

#include "rig/quadruped/quadruped.h"

enum { NAME_SIZE = 32 };

static const float LEAST_BONE = 0.05f; /* in cells */
static const float LEAST_BEND = 0.03f; /* of the two bones' span: enough for IK to know which way a joint folds */

typedef struct builder {
    sn_arena *scratch;
    const sn_view *view;
    const sinew_template_settings *settings;
    const sinew_marker *markers;
    sinew_skeleton *skeleton;
    sn_trunk trunk;
    sn_girth chest, loins; /* at the shoulders and at the hips */
    int root_bone, chest_bone;
    bool symmetric; /* the model and its markers are, so the bones are made exactly so */
} builder;

static sinew_vec3 marker(const builder *work, int index) { return work->markers[index].position; }

static sinew_vec3 between_pair(const builder *work, int left) {
    return sn_lerp(marker(work, left), marker(work, left + 1), 0.5f);
}

static int last_bone(const builder *work) { return sinew_skeleton_bone_count(work->skeleton) - 1; }

static sinew_status add_bone(builder *work, const char *name, int parent, sinew_vec3 head, sinew_vec3 tail,
                             sinew_body_part part, bool deforms) {
    char twin[NAME_SIZE];
    if (work->symmetric && !sinew_mirror_name(name, twin, sizeof twin)) {
        head.x = tail.x = 0;
    } else if (work->symmetric && sinew_name_side(name) == SINEW_SIDE_RIGHT) {
        const sinew_bone *left = sinew_skeleton_bone(work->skeleton, sinew_skeleton_find(work->skeleton, twin));
        head = sn_mirrored(left->head);
        tail = sn_mirrored(left->tail);
    }
    sinew_bone bone = sinew_bone_defaults();
    bone.name = name;
    bone.parent = parent;
    bone.head = head;
    bone.tail = sn_distance(head, tail) < LEAST_BONE ? sn_add(head, sn_vec3(0, 0, LEAST_BONE)) : tail;
    bone.rotation = sn_quat_aim(sn_sub(bone.tail, head), sn_vec3(1, 0, 0));
    bone.part = part;
    bone.deforms = deforms;
    return sinew_skeleton_add(work->scratch->context, work->skeleton, &bone);
}

/* `joints` holds one more than `count`. */
static sinew_status add_chain(builder *work, const char *stem, int parent, const sinew_vec3 *joints, int count,
                              sinew_body_part part, bool deforms) {
    for (int i = 0; i < count; i++) {
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%s%d", stem, i + 1);
        SN_TRY(add_bone(work, name, i ? last_bone(work) : parent, joints[i], joints[i + 1], part, deforms));
    }
    return SINEW_OK;
}

/* Climbs the hind leg from the hock, keeping to its middle until it enters the body. */
static sinew_vec3 climb(const builder *work, sinew_vec3 point, float height) {
    float free_up_to = sn_min(height, sn_max(work->trunk.belly, work->loins.under.y - 1));
    for (int step = 0; step < SN_MAX_AXIS_POINTS && point.y + 1 < free_up_to; step++) {
        point.y++;
        sinew_vec3 next =
            sn_animal_leg_middle(work->view, point, 1.6f * sn_voxels_depth(&work->view->solid, point) + 2);
        point = sn_vec3(point.y < work->trunk.belly - 1 ? next.x : point.x, point.y, next.z);
    }
    return sn_vec3(point.x, height, point.z);
}

static void measure_body(builder *work) {
    const sn_view *view = work->view;
    sinew_vec3 elbows = between_pair(work, SN_ANIMAL_BENDS),
               hocks = between_pair(work, SN_ANIMAL_BENDS + SN_FIRST_BACK_LEG);
    work->trunk = sn_animal_trunk(view, hocks.z, elbows.z);
    float depth = work->trunk.back - work->trunk.belly;
    work->chest = sn_animal_girth(view, &work->trunk, elbows.z + 0.05f * depth);
    work->loins = sn_animal_girth(view, &work->trunk, hocks.z + 0.3f * depth);
    float thighs = 0, height = sn_girth_point(work->loins, SN_HIP_LEVEL).y;
    for (int leg = SN_FIRST_BACK_LEG; leg < SN_LEGS; leg++)
        thighs += climb(work, marker(work, SN_ANIMAL_BENDS + leg), height).z / 2;
    float hips = sn_max(sn_mix(hocks.z, thighs, 0.85f), marker(work, SN_ANIMAL_TAIL_BASE).z + 0.3f * work->loins.depth);
    work->loins = sn_animal_girth(view, &work->trunk, sn_min(hips, work->trunk.middle.z));
}

/* The spine is one arc, which follows an arched or a hollow back part of the way. */
static sinew_status add_spine(builder *work) {
    int count = work->settings->spine;
    sinew_vec3 root = sn_girth_point(work->loins, SN_SPINE_LEVEL), neck = marker(work, SN_ANIMAL_NECK);
    sinew_vec3 halfway = sn_lerp(root, neck, 0.5f), joints[SINEW_MAX_CHAIN + 2];
    float arch = sn_girth_point(sn_animal_girth(work->view, &work->trunk, halfway.z), SN_SPINE_LEVEL).y - halfway.y;
    float chest =
        sn_clamp((work->chest.under.z - 0.25f * work->chest.depth - root.z) / sn_max(neck.z - root.z, 1), 0.6f, 0.85f);
    for (int i = 0; i <= count + 1; i++) {
        float t = chest * (float)i / (float)(count + 1);
        joints[i] = sn_add(sn_lerp(root, neck, t), sn_vec3(0, 3 * t * (1 - t) * arch, 0));
    }
    SN_TRY(add_bone(work, "Root", -1, joints[0], joints[1], SINEW_PART_PELVIS, true));
    work->root_bone = last_bone(work);
    SN_TRY(add_chain(work, "Spine", work->root_bone, joints + 1, count, SINEW_PART_SPINE, true));
    SN_TRY(add_bone(work, "Chest", last_bone(work), joints[count + 1], neck, SINEW_PART_SPINE, true));
    work->chest_bone = last_bone(work);
    return SINEW_OK;
}

static sinew_status add_neck(builder *work) {
    int count = work->settings->neck;
    sinew_vec3 neck = marker(work, SN_ANIMAL_NECK), head = marker(work, SN_ANIMAL_HEAD), joints[SINEW_MAX_CHAIN + 1];
    float length = sn_distance(neck, head);
    for (int i = 0; i <= count; i++) {
        float t = (float)i / (float)count;
        joints[i] = sn_lerp(neck, head, t);
        if (i > 0 && i < count)
            joints[i] = sn_view_centre(work->view, joints[i], sn_sub(head, neck), 1.4f * t * (1 - t) * length);
    }
    return add_chain(work, "Neck", work->chest_bone, joints, count, SINEW_PART_NECK, true);
}

/* A share of the way from a point to the skin in some direction. */
static sinew_vec3 toward_skin(const builder *work, sinew_vec3 point, sinew_vec3 direction, float share, float most) {
    return sn_add_scaled(point, direction, share * sn_min(sn_voxels_run(&work->view->solid, point, direction), most));
}

static sinew_status add_jaw(builder *work, int head_bone, float radius) {
    sinew_vec3 head = marker(work, SN_ANIMAL_HEAD), nose = marker(work, SN_ANIMAL_NOSE);
    sinew_vec3 forward = sn_unit_or(sn_sub(nose, head), sn_vec3(0, 0, 1));
    /* Behind a hanging trunk the mouth cannot be found, and the jaw would drag the trunk along. */
    bool trunk = forward.y < -0.7f && sn_voxels_run(&work->view->solid, head, forward) < 0.6f * sn_distance(head, nose);
    sinew_vec3 down = sn_unit_or(sn_cross(sn_vec3(1, 0, 0), forward), sn_vec3(0, -1, 0));
    float length = sn_distance(head, sn_animal_muzzle_end(work->view, head, nose));
    sinew_vec3 hinge = toward_skin(work, sn_add_scaled(head, forward, 0.3f * length), down, 0.55f, 1.5f * radius);
    /* Looking up from below finds the chin whether the mouth is open or shut. */
    sinew_vec3 lips = sn_add_scaled(head, forward, 0.85f * length), below = sn_add_scaled(lips, down, 2 * radius);
    float drop = 2 * radius - sn_view_ray(work->view, below, sn_scale(down, -1));
    sinew_vec3 chin = sn_add_scaled(lips, down, sn_max(drop - 0.15f * radius, 0.1f * radius));
    return add_bone(work, "Jaw", head_bone, hinge, chin, SINEW_PART_JAW, !trunk);
}

static sinew_status add_head(builder *work) {
    sinew_vec3 head = marker(work, SN_ANIMAL_HEAD), nose = marker(work, SN_ANIMAL_NOSE);
    SN_TRY(add_bone(work, "Head", last_bone(work), head, nose, SINEW_PART_HEAD, true));
    int head_bone = last_bone(work);
    float radius = sn_max(sn_voxels_depth(&work->view->solid, head), 1);
    if (work->settings->jaw)
        SN_TRY(add_jaw(work, head_bone, radius));
    sn_ball skull = sn_animal_skull(work->view, head, nose);
    for (int side = 0; side < 2 && work->settings->ears; side++) {
        const sinew_marker *tip = &work->markers[SN_ANIMAL_EAR_TIPS + side];
        sinew_vec3 root = sn_animal_ear_root(work->view, skull, tip->position);
        SN_TRY(add_bone(work, side ? "RightEar" : "LeftEar", head_bone, root, tip->position, SINEW_PART_EAR,
                        !tip->absent));
    }
    return SINEW_OK;
}

static sinew_status add_tail(builder *work) {
    int count = work->settings->tail;
    if (count == 0)
        return SINEW_OK;
    sn_axis axis;
    SN_TRY(sn_animal_tail_axis(work->scratch, work->view, marker(work, SN_ANIMAL_TAIL_TIP),
                               marker(work, SN_ANIMAL_TAIL_BASE), &axis));
    sinew_vec3 joints[SINEW_MAX_CHAIN + 1];
    for (int i = 0; i <= count; i++)
        joints[i] = sn_axis_point(&axis, 1 - (float)i / (float)count);
    return add_chain(work, "Tail", work->root_bone, joints, count, SINEW_PART_TAIL,
                     !work->markers[SN_ANIMAL_TAIL_TIP].absent);
}

/* How much farther forward, for a `sign` of 1, a joint must be to stand out from the line between its neighbours. */
static float missing_bend(sinew_vec3 joint, sinew_vec3 above, sinew_vec3 below, float sign) {
    float lead = joint.z - sn_lerp(above, below, sn_along_segment(joint, above, below)).z;
    return sn_max(LEAST_BEND * sn_distance(above, below) - sign * lead, 0);
}

/* The knee lies toward the front of the thigh, the more so as the shin slopes, and in a crouch it is over the toes. */
static sinew_vec3 find_knee(const builder *work, sinew_vec3 hip, sinew_vec3 hock, sinew_vec3 toes) {
    sinew_vec3 knee = climb(work, hock, sn_mix(hock.y, hip.y, 0.48f));
    float lead = sn_max(0.45f * (knee.z - hock.z), 0.6f * (toes.z - knee.z));
    knee = toward_skin(work, knee, sn_vec3(0, 0, 1), 0.7f, sn_max(lead, 0) / 0.7f);
    knee.z += missing_bend(knee, hip, hock, 1);
    return knee;
}

/* Fills the heads of the upper leg, the lower leg, the wrist or hock, and the paw, and then the toes. */
static void place_leg(const builder *work, int leg, sinew_vec3 joints[5]) {
    const sn_view *view = work->view;
    bool front = leg < SN_FIRST_BACK_LEG;
    sinew_vec3 bend = marker(work, SN_ANIMAL_BENDS + leg), toes = marker(work, SN_ANIMAL_PAWS + leg);
    sinew_vec3 top = sn_girth_point(front ? work->chest : work->loins, front ? SN_SHOULDER_LEVEL : SN_HIP_LEVEL);
    top.y = sn_max(top.y, bend.y + 0.2f * (bend.y - toes.y));
    float length = sn_max(top.y - toes.y, 1), reach = 1.5f * sn_voxels_depth(&view->solid, bend) + 2;
    int pair = SN_ANIMAL_BENDS + (leg & ~1);
    float aside = (marker(work, pair).x - marker(work, pair + 1).x) / 2;
    top = toward_skin(work, top, sn_vec3(leg % 2 ? -1 : 1, 0, 0), 0.78f, fabsf(aside) / 0.78f);
    sinew_vec3 ball = sn_animal_leg_middle(view, sn_add(toes, sn_vec3(0, 0.06f * length, -0.06f * length)), reach);
    ball.y = toes.y + 0.02f * length;
    joints[0] = top;
    joints[3] = ball;
    joints[4] = toes;
    if (front) {
        joints[0].z = sn_mix(top.z, bend.z, 0.3f);
        joints[1] = bend;
        joints[2] = sn_animal_leg_middle(view, sn_lerp(bend, ball, 0.6f), reach);
        joints[0].z += 2 * missing_bend(bend, joints[0], joints[2], -1); /* the elbow is a marker, and must stay */
    } else {
        joints[1] = find_knee(work, top, bend, toes);
        joints[2] = bend;
    }
}

static sinew_status add_leg(builder *work, int leg) {
    static const char *const names[2][5] = {
        {"FrontShoulder", "FrontUpperLeg", "FrontLowerLeg", "FrontWrist", "FrontPaw"},
        {"BackThigh", "BackUpperLeg", "BackLowerLeg", "BackHock", "BackPaw"}};
    static const sinew_body_part parts[] = {SINEW_PART_SHOULDER, SINEW_PART_UPPER_LEG, SINEW_PART_LOWER_LEG,
                                            SINEW_PART_FOOT, SINEW_PART_TOE};
    bool front = leg < SN_FIRST_BACK_LEG;
    sinew_vec3 joints[6], girdle = sn_girth_point(front ? work->chest : work->loins, 0.75f);
    place_leg(work, leg, joints + 1);
    joints[0] = sn_vec3(sn_mix(girdle.x, joints[1].x, 0.45f), sn_max(girdle.y, joints[1].y), girdle.z);
    for (int i = 0; i < 5; i++) {
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%s%s", leg % 2 ? "Right" : "Left", names[!front][i]);
        int parent = i ? last_bone(work) : front ? work->chest_bone : work->root_bone;
        SN_TRY(add_bone(work, name, parent, joints[i], joints[i + 1], parts[i], true));
    }
    return SINEW_OK;
}

sinew_status sn_animal_build(sn_arena *scratch, const sn_view *view, const sinew_template_settings *settings,
                             const sinew_marker *markers, sinew_skeleton *skeleton) {
    builder work = {scratch, view,     settings,
                    markers, skeleton, .symmetric = sn_animal_is_symmetric(view, markers, 0.05f)};
    measure_body(&work);
    SN_TRY(add_spine(&work));
    SN_TRY(add_neck(&work));
    SN_TRY(add_head(&work));
    SN_TRY(add_tail(&work));
    for (int leg = 0; leg < SN_LEGS; leg++)
        SN_TRY(add_leg(&work, leg));
    return SINEW_OK;
}
