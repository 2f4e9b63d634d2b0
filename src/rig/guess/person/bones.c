/* Mixamo's skeleton from the markers. Each bone's axes are those of Mixamo's T-pose, swung along with its limb. */
#include <stdio.h>

#include "rig/guess/person/person.h"

enum { MAX_SPINE = 3, NAME_SIZE = 32 };

/* Shares of the chin's height. */
static const float HEAD_OVER_CHIN = 0.018f, PELVIS_OVER_HIPS = 0.045f;
static const float HEAD_IN_SKULL = 0.12f; /* of the skull's radius */

/* A joint stands this share of its limb's length off the straight line, at least, so that IK knows how it folds. */
static const float LEAST_BEND = 0.012f;

typedef struct link {
    const char *name;
    sinew_body_part part; /* unknown: an end bone */
} link;

static const link PELVIS[] = {{"Hips", SINEW_PART_PELVIS}};
static const link SPINE[MAX_SPINE] = {
    {"Spine", SINEW_PART_SPINE}, {"Spine1", SINEW_PART_SPINE}, {"Spine2", SINEW_PART_SPINE}};
static const link HEAD[] = {{"Neck", SINEW_PART_NECK}, {"Head", SINEW_PART_HEAD}, {"HeadTop_End"}};
static const link ARM[] = {
    {"Shoulder", SINEW_PART_SHOULDER}, {"Arm", SINEW_PART_UPPER_ARM}, {"ForeArm", SINEW_PART_FOREARM}};
static const link HAND[] = {{"Hand", SINEW_PART_HAND}};
static const link FINGER[] = {{"1", SINEW_PART_FINGER}, {"2", SINEW_PART_FINGER}, {"3", SINEW_PART_FINGER}, {"4"}};
static const link LEG[] = {{"UpLeg", SINEW_PART_UPPER_LEG},
                           {"Leg", SINEW_PART_LOWER_LEG},
                           {"Foot", SINEW_PART_FOOT},
                           {"ToeBase", SINEW_PART_TOE},
                           {"Toe_End"}};
static const char *const SIDES[] = {"Left", "Right"};
static const char *const FINGER_NAMES[SN_FINGERS] = {"Thumb", "Index", "Middle", "Ring", "Pinky"};
static const int FINGER_COUNTS[] = {
    [SINEW_FINGERS_FIVE] = SN_FINGERS, [SINEW_FINGERS_MITTEN] = 2, [SINEW_FINGERS_NONE] = 0};

typedef struct joints {
    sinew_vec3 spine[MAX_SPINE + 4]; /* the hips, the spine, then neck, head and crown */
    sinew_vec3 arms[2][4];           /* collarbone to wrist */
    sinew_vec3 legs[2][5];           /* hip to toe */
    sn_hand hands[2];
} joints;

/* The end of a chain that is being laid. */
typedef struct chain {
    sinew_context *context;
    sinew_skeleton *skeleton;
    const char *prefix;
    int parent;
    sinew_quat rotation; /* the last bone's, which the next one swings from */
    bool level;          /* keep X as near to `x_axis` as it can be, instead of swinging */
    sinew_vec3 x_axis;
    bool absent;
} chain;

/* Each link runs from its point to the next. An end bone has no next, and carries straight on. */
static sinew_status lay(chain *end, const link *links, int count, const sinew_vec3 *points) {
    for (int i = 0; i < count; i++) {
        char name[NAME_SIZE];
        (void)snprintf(name, sizeof name, "%s%s", end->prefix, links[i].name);
        bool last = links[i].part == SINEW_PART_UNKNOWN;
        sinew_bone bone = sinew_bone_defaults();
        bone.name = name;
        bone.parent = end->parent;
        bone.head = points[i];
        bone.tail = last ? sn_lerp(points[i - 1], points[i], 1.25f) : points[i + 1];
        bone.part = links[i - last].part;
        bone.deforms = !last && !end->absent;
        sinew_vec3 before = sn_rotate(end->rotation, sn_vec3(0, 1, 0));
        sinew_vec3 along = sn_unit_or(sn_sub(bone.tail, bone.head), before);
        bone.rotation =
            end->level ? sn_quat_aim(along, end->x_axis) : sn_quat_mul(sn_quat_between(before, along), end->rotation);
        SN_TRY(sinew_skeleton_add(end->context, end->skeleton, &bone));
        end->rotation = bone.rotation;
        end->parent = sinew_skeleton_bone_count(end->skeleton) - 1;
    }
    return SINEW_OK;
}

static sinew_status lay_arm(chain end, int side, const joints *body, sinew_fingers fingers) {
    const sn_hand *hand = &body->hands[side];
    float sign = sn_side_sign(side);
    sinew_quat t_pose = sn_quat_from_axes(sn_vec3(0, 0, -sign), sn_vec3(sign, 0, 0), sn_vec3(0, -1, 0));
    end.prefix = SIDES[side];
    end.level = false;
    end.rotation = t_pose;
    SN_TRY(lay(&end, ARM, 1, body->arms[side]));
    end.rotation = t_pose; /* a sloping collarbone must not roll the arm */
    SN_TRY(lay(&end, ARM + 1, 2, body->arms[side] + 1));
    /* A hand that is plainly turned, such as palm forward, takes its roll from its knuckles. */
    end.x_axis = sn_scale(hand->thumbward, -sign);
    end.level = sn_length(end.x_axis) > 0 && !hand->absent[SN_MIDDLE] &&
                sn_angle(end.x_axis, sn_rotate(end.rotation, sn_vec3(1, 0, 0))) > sn_radians(40);
    SN_TRY(lay(&end, HAND, 1, (sinew_vec3[]){body->arms[side][3], hand->palm_end}));
    end.level = false;
    for (int finger = 0; finger < FINGER_COUNTS[fingers]; finger++) {
        char prefix[NAME_SIZE];
        (void)snprintf(prefix, sizeof prefix, "%sHand%s", SIDES[side], FINGER_NAMES[finger]);
        chain digit = end;
        digit.prefix = prefix;
        digit.absent = hand->absent[finger];
        SN_TRY(lay(&digit, FINGER, SN_COUNT(FINGER), hand->joints[finger]));
    }
    return SINEW_OK;
}

static sinew_status lay_bones(sinew_context *context, const joints *body, const sinew_template_settings *settings,
                              sinew_skeleton *skeleton) {
    chain hips = {context, skeleton, "", -1, SN_QUAT_IDENTITY, .level = true, .x_axis = {1, 0, 0}};
    SN_TRY(lay(&hips, PELVIS, 1, body->spine));
    chain chest = hips;
    SN_TRY(lay(&chest, SPINE, settings->spine, body->spine + 1));
    chain head = chest;
    SN_TRY(lay(&head, HEAD, SN_COUNT(HEAD), body->spine + 1 + settings->spine));
    for (int side = 0; side < 2; side++)
        SN_TRY(lay_arm(chest, side, body, settings->fingers));
    for (int side = 0; side < 2; side++) {
        chain leg = hips;
        leg.prefix = SIDES[side];
        leg.x_axis = sn_vec3(-1, 0, 0);
        SN_TRY(lay(&leg, LEG, SN_COUNT(LEG), body->legs[side]));
    }
    return SINEW_OK;
}

/* How far to move a limb's middle joint toward `way` so that it folds that way. A limb that is plainly bent
   otherwise, such as a bird's leg, is left alone. */
static sinew_vec3 missing_bend(const sinew_vec3 limb[3], sinew_vec3 way) {
    sinew_vec3 span = sn_sub(limb[2], limb[0]), along = sn_unit(span);
    sinew_vec3 bend = sn_reject(sn_sub(limb[1], limb[0]), along);
    way = sn_unit(sn_reject(way, along));
    float least = LEAST_BEND * sn_length(span) + 1e-6f, missing = sn_max(least - sn_dot(bend, way), 0);
    return sn_scale(way, missing * (1 - sn_smoothstep(6 * least, 10 * least, sn_length(bend))));
}

/* How far the bulk of a head that juts forward, as a beast's does, lies ahead of where an upright one's may. */
static float jut_of(const sn_trunk *trunk, sinew_vec3 head) {
    float sum = 0, volume = 1e-6f, radius = 0;
    for (const sn_slice *slice = sn_slice_at(trunk, head.y); slice < trunk->slices + trunk->rows; slice++) {
        sum += sn_square(slice->radius) * (slice->z - head.z);
        volume += sn_square(slice->radius);
        radius = sn_max(radius, slice->radius);
    }
    return sn_max(sum / volume - 0.4f * radius, 0);
}

static void place_spine(const sn_trunk *trunk, const sinew_marker *markers, int count, joints *body) {
    sinew_vec3 chin = markers[SN_CHIN].position, hips = sn_lerp(body->legs[0][0], body->legs[1][0], 0.5f);
    sinew_vec3 chest = sn_lerp(body->arms[0][1], body->arms[1][1], 0.5f), *spine = body->spine;
    float skull = sn_slice_at(trunk, chin.y + 0.08f * trunk->height)->radius;
    sinew_vec3 head = {chin.x, chin.y + HEAD_OVER_CHIN * fabsf(chin.y) + HEAD_IN_SKULL * skull, chin.z};
    float lean = sn_slice_at(trunk, head.y + 0.03f * trunk->height)->z - sn_slice_at(trunk, chin.y)->z;
    lean *= 1 - sn_smoothstep(0.1f, 0.2f, skull / trunk->height);
    head.z += 0.5f * sn_clamp(lean, 0, 0.05f * trunk->height); /* the skull sits ahead of the neck */
    float jut = jut_of(trunk, head);
    head.z += 0.7f * jut;
    chest.x = sn_mix(hips.x, chin.x, 0.8f);
    chest.y = sn_min(chest.y, sn_mix(hips.y, head.y, 0.92f));
    sinew_vec3 neck = sn_lerp(chest, head, 0.45f);
    spine[0] =
        sn_lerp(hips, chest, sn_min(PELVIS_OVER_HIPS * fabsf(chin.y) / sn_max(sn_distance(hips, chest), 1), 0.2f));
    for (int i = 1; i <= count; i++) {
        sinew_vec3 point = sn_lerp(spine[0], neck, 0.2f + 0.72f * (float)(i - 1) / (float)count);
        point.z = sn_lerp(hips, chest, sn_along_segment(point, hips, chest)).z;
        /* Straight from hips to shoulders, unless that leaves the body. */
        const sn_slice *slice = sn_slice_at(trunk, point.y);
        if (slice->radius > 0)
            point.z = sn_clamp(point.z, slice->back + 0.5f * slice->radius, slice->front - 0.5f * slice->radius);
        spine[i] = point;
    }
    spine[count + 1] = neck;
    spine[count + 2] = head;
    float crown = head.y + 0.05f * trunk->height;
    while (crown < trunk->height && sn_slice_at(trunk, crown)->radius > 0.02f * trunk->height)
        crown++;
    spine[count + 3] = sn_vec3(head.x, crown, head.z + jut);
    for (int side = 0; side < 2; side++)
        body->arms[side][0] = sn_lerp(sn_lerp(chest, neck, 0.4f), body->arms[side][1], 0.3f);
}

/* Roots that are nearly each other's mirror image become exactly so. */
static void even_out(sinew_vec3 *left, sinew_vec3 *right, float middle, float height) {
    sinew_vec3 image = {2 * middle - right->x, right->y, right->z};
    float share = 0.5f * (1 - sn_smoothstep(0.08f * height, 0.16f * height, sn_distance(*left, image)));
    sinew_vec3 step = sn_scale(sn_sub(image, *left), share);
    *left = sn_add(*left, step);
    *right = sn_sub(*right, sn_mirrored(step));
}

static bool is_mirrored(const sn_view *view, const sinew_marker *markers) {
    const float rounding = 0.01f;
    bool mirrored = sn_view_is_symmetric(view) &&
                    fabsf(markers[SN_CHIN].position.x) + fabsf(markers[SN_GROIN].position.x) < rounding;
    for (int i = SN_WRIST; i < SN_PERSON_MARKERS; i += 2)
        mirrored &= markers[i].absent == markers[i + 1].absent &&
                    sn_distance(markers[i].position, sn_mirrored(markers[i + 1].position)) < rounding;
    return mirrored;
}

/* The two sides of a symmetric model are seldom cut into the same triangles, which would show in the joints. */
static void mirror_left_limbs(joints *body) {
    for (size_t i = 0; i < SN_COUNT(body->arms[0]); i++)
        body->arms[1][i] = sn_mirrored(body->arms[0][i]);
    for (size_t i = 0; i < SN_COUNT(body->legs[0]); i++)
        body->legs[1][i] = sn_mirrored(body->legs[0][i]);
    for (int finger = 0; finger < SN_FINGERS; finger++)
        for (int i = 0; i < 4; i++)
            body->hands[1].joints[finger][i] = sn_mirrored(body->hands[0].joints[finger][i]);
    body->hands[1].palm_end = sn_mirrored(body->hands[0].palm_end);
    body->hands[1].thumbward = sn_mirrored(body->hands[0].thumbward);
}

static void place_limbs(const sn_trunk *trunk, const sinew_marker *markers, sinew_fingers fingers, joints *body) {
    sinew_vec3 chin = markers[SN_CHIN].position, groin = markers[SN_GROIN].position;
    for (int side = 0; side < 2; side++) {
        sinew_vec3 *arm = body->arms[side];
        arm[2] = markers[SN_ELBOW + side].position;
        arm[3] = markers[SN_WRIST + side].position;
        arm[1] = sn_place_shoulder(trunk, side, arm[3], arm[2], chin.y, NULL);
        body->hands[side] = sn_place_hand(trunk->view, side, markers, fingers);
        sn_leg traced;
        sn_trace_leg(trunk, side, &traced);
        sn_leg_joints leg = sn_place_leg(trunk, &traced, side, groin, chin.y);
        const sinew_vec3 points[] = {leg.hip, markers[SN_KNEE + side].position, leg.ankle, leg.ball, leg.toe};
        for (size_t i = 0; i < SN_COUNT(points); i++)
            body->legs[side][i] = points[i];
    }
    if (is_mirrored(trunk->view, markers))
        mirror_left_limbs(body);
    even_out(&body->arms[0][1], &body->arms[1][1], chin.x, trunk->height);
    even_out(&body->legs[0][0], &body->legs[1][0], groin.x, trunk->height);
    for (int side = 0; side < 2; side++) {
        sinew_vec3 *arm = body->arms[side], *leg = body->legs[side];
        arm[2] = sn_add(arm[2], missing_bend(arm + 1, sn_vec3(0, 0, -1)));
        leg[1] = sn_add(leg[1], missing_bend(leg, sn_vec3(0, 0, 1)));
    }
}

sinew_status sn_build_person(sn_arena *scratch, const sn_view *view, const sinew_template_settings *settings,
                             const sinew_marker *markers, sinew_skeleton *skeleton) {
    sn_trunk trunk;
    joints body;
    sn_measure_trunk(view, &trunk);
    place_limbs(&trunk, markers, settings->fingers, &body);
    place_spine(&trunk, markers, settings->spine, &body);
    return lay_bones(scratch->context, &body, settings, skeleton);
}
