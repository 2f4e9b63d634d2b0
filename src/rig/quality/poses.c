/* The test poses: bold, but within what a game's clips ask of a body. */
#include "base/arena.h"
#include "base/maths.h"
#include "sinew/anatomy.h"
#include "sinew/quality.h"

typedef enum limbs { ANY = 0, FRONT, BACK } limbs;

/* A turn in degrees about the character's X (left), Y (up) and Z (forward), for the left side. The right side does
   the mirror image of `both`, and of `opposed` negated. A spine, neck or tail shares its turn among its bones. */
typedef struct part_turn {
    sinew_body_part part;
    sinew_vec3 both, opposed;
    limbs only;
} part_turn;

enum { MOST_TURNS = 10 };

static const char *const NAMES[SINEW_TEST_POSE_COUNT] = {"reach", "crouch", "stride", "twist"};

/* Arms are first brought level, so that T-posed and A-posed people end alike. */
static const part_turn PERSON[SINEW_TEST_POSE_COUNT][MOST_TURNS] = {
    {{SINEW_PART_SHOULDER, {0, 0, 12}},
     {SINEW_PART_UPPER_ARM, {0, -10, 28}},
     {SINEW_PART_FOREARM, {0, 0, 20}},
     {SINEW_PART_SPINE, {-12, 0, 0}},
     {SINEW_PART_HEAD, {-18, 0, 0}},
     {SINEW_PART_UPPER_LEG, {0, 0, 16}},
     {SINEW_PART_FOOT, {0, 0, -16}}},
    {{SINEW_PART_SPINE, {28, 0, 0}},
     {SINEW_PART_HEAD, {-18, 0, 0}},
     {SINEW_PART_UPPER_ARM, {0, -70, -12}},
     {SINEW_PART_FOREARM, {0, -20, 0}},
     {SINEW_PART_UPPER_LEG, {-70, 12, 0}},
     {SINEW_PART_LOWER_LEG, {95, 0, 0}},
     {SINEW_PART_FOOT, {-25, 0, 0}}},
    {{SINEW_PART_SPINE, {8, 12, 0}},
     {SINEW_PART_HEAD, {0, -10, 0}},
     {SINEW_PART_UPPER_ARM, {0, 0, -68}, {0, 35, 0}},
     {SINEW_PART_FOREARM, {0, -80, 0}},
     {SINEW_PART_UPPER_LEG, {-10, 0, 0}, {-35, 0, 0}},
     {SINEW_PART_LOWER_LEG, {40, 0, 0}},
     {SINEW_PART_FINGER, {0, 0, -40}}},
    {{SINEW_PART_SPINE, {0, -38, 8}},
     {SINEW_PART_NECK, {0, 22, 0}},
     {SINEW_PART_HEAD, {0, 30, -8}},
     {SINEW_PART_UPPER_ARM, {-25, 0, -35}},
     {SINEW_PART_FOREARM, {0, -50, 0}},
     {SINEW_PART_HAND, {-60, 0, 0}},
     {SINEW_PART_UPPER_LEG, {0, 20, 6}}},
};

static const part_turn ANIMAL[SINEW_TEST_POSE_COUNT][MOST_TURNS] = {
    {{SINEW_PART_NECK, {-15, 0, 0}},
     {SINEW_PART_HEAD, {-12, 0, 0}},
     {SINEW_PART_JAW, {14, 0, 0}},
     {SINEW_PART_TAIL, {20, 0, 0}},
     {SINEW_PART_UPPER_LEG, {-45, 0, 0}, .only = FRONT},
     {SINEW_PART_UPPER_LEG, {40, 0, 0}, .only = BACK},
     {SINEW_PART_TOE, {30, 0, 0}}},
    {{SINEW_PART_NECK, {35, 0, 0}},
     {SINEW_PART_HEAD, {-12, 0, 0}},
     {SINEW_PART_TAIL, {-30, 0, 0}},
     {SINEW_PART_EAR, {-25, 0, 0}},
     {SINEW_PART_UPPER_LEG, {38, 0, 0}, .only = FRONT},
     {SINEW_PART_LOWER_LEG, {-72, 0, 0}, .only = FRONT},
     {SINEW_PART_UPPER_LEG, {-28, 0, 0}, .only = BACK},
     {SINEW_PART_LOWER_LEG, {52, 0, 0}, .only = BACK},
     {SINEW_PART_FOOT, {-45, 0, 0}, .only = BACK},
     {SINEW_PART_TOE, {26, 0, 0}}},
    {{SINEW_PART_UPPER_LEG, .opposed = {-30, 0, 0}, FRONT},
     {SINEW_PART_FOOT, {30, 0, 0}, {30, 0, 0}, FRONT},
     {SINEW_PART_UPPER_LEG, .opposed = {28, 0, 0}, BACK},
     {SINEW_PART_LOWER_LEG, {12, 0, 0}, .only = BACK},
     {SINEW_PART_TAIL, {0, 25, 0}}},
    {{SINEW_PART_SPINE, {0, 25, 0}},
     {SINEW_PART_NECK, {0, 25, 0}},
     {SINEW_PART_HEAD, {0, 15, 15}},
     {SINEW_PART_TAIL, {0, -55, 0}},
     {SINEW_PART_UPPER_LEG, {0, 0, 14}}},
};

/* For each bone of a skeleton that is neither. */
static const sinew_vec3 OTHER[SINEW_TEST_POSE_COUNT] = {{-12, 0, 0}, {12, 0, 0}, {0, 0, 12}, {0, 12, 0}};

typedef struct poser {
    const sinew_skeleton *skeleton;
    const sinew_anatomy *anatomy;
    sinew_quat orientation;
    int bones_in[SINEW_PART_TAIL + 1];
    sinew_transform *moves; /* of each bone, from rest, in model space; zero until it is known */
    int *waiting;
} poser;

const char *sinew_test_pose_name(int index) {
    assert(index >= 0 && index < SINEW_TEST_POSE_COUNT);
    return NAMES[index];
}

static sinew_quat from_degrees(sinew_vec3 turn) {
    sinew_quat x = sn_quat_about(sn_vec3(1, 0, 0), sn_radians(turn.x)),
               y = sn_quat_about(sn_vec3(0, 1, 0), sn_radians(turn.y));
    return sn_quat_mul(sn_quat_about(sn_vec3(0, 0, 1), sn_radians(turn.z)), sn_quat_mul(y, x));
}

/* The turn that brings a person's upper arm level and straight out to the side. */
static sinew_quat to_level(const poser *work, sinew_side side) {
    int upper = sinew_anatomy_find(work->anatomy, (sinew_role){SINEW_CHAIN_UPPER_ARM, side});
    int lower = sinew_anatomy_find(work->anatomy, (sinew_role){SINEW_CHAIN_FOREARM, side});
    if (upper < 0 || lower < 0)
        return SN_QUAT_IDENTITY;
    sinew_vec3 along =
        sn_sub(sinew_skeleton_bone(work->skeleton, lower)->head, sinew_skeleton_bone(work->skeleton, upper)->head);
    return sn_quat_between(sn_rotate(sn_quat_inverse(work->orientation), along),
                           sn_vec3(side == SINEW_SIDE_LEFT ? 1 : -1, 0, 0));
}

static bool is_chain(sinew_body_part part) {
    return part == SINEW_PART_SPINE || part == SINEW_PART_NECK || part == SINEW_PART_TAIL;
}

/* In character space. */
static sinew_quat turn_of(const poser *work, int pose, int bone) {
    sinew_body_plan plan = sinew_anatomy_plan(work->anatomy);
    int carrier = sinew_anatomy_carrier(work->anatomy, bone);
    if (carrier < 0)
        return SN_QUAT_IDENTITY;
    if (plan == SINEW_PLAN_OTHER)
        return sinew_skeleton_bone(work->skeleton, carrier)->deforms ? from_degrees(OTHER[pose]) : SN_QUAT_IDENTITY;
    sinew_role role = sinew_anatomy_role(work->anatomy, bone);
    sinew_body_part part = sinew_anatomy_part(work->anatomy, bone);
    bool repeats = !is_chain(part) && part != SINEW_PART_FINGER && sinew_anatomy_part(work->anatomy, carrier) == part;
    if (role.chain == SINEW_CHAIN_NONE || role.chain == SINEW_CHAIN_THUMB || repeats)
        return SN_QUAT_IDENTITY;
    sinew_vec3 degrees = {0, 0, 0};
    for (int i = 0; i < MOST_TURNS; i++) {
        const part_turn *turn = plan == SINEW_PLAN_HUMANOID ? &PERSON[pose][i] : &ANIMAL[pose][i];
        if (turn->part == part && (turn->only == ANY || (turn->only == FRONT) == (role.chain == SINEW_CHAIN_FRONT_LEG)))
            degrees = sn_add_scaled(turn->both, turn->opposed, role.side == SINEW_SIDE_RIGHT ? -1 : 1);
    }
    if (role.side == SINEW_SIDE_RIGHT)
        degrees = sn_mul(degrees, sn_vec3(1, -1, -1));
    sinew_quat turn = from_degrees(sn_scale(degrees, is_chain(part) ? 1 / (float)work->bones_in[part] : 1));
    if (part < SINEW_PART_UPPER_ARM || part > SINEW_PART_FINGER)
        return turn;
    sinew_quat level = to_level(work, role.side);
    turn = sn_quat_mul(turn, level);
    return part == SINEW_PART_UPPER_ARM ? turn : sn_quat_mul(sn_quat_inverse(level), turn);
}

static sinew_vec3 moved(const sinew_transform *move, sinew_vec3 point) {
    return sn_add(move->translation, sn_rotate(move->rotation, point));
}

/* A bone goes with its carrier, which need not be its parent or come before it. */
static void find_move(poser *work, int pose, int bone) {
    int count = 0;
    for (; bone >= 0 && work->moves[bone].scale.x == 0; bone = sinew_anatomy_carrier(work->anatomy, bone)) {
        work->moves[bone] = SN_TRANSFORM_IDENTITY;
        work->waiting[count++] = bone;
    }
    sinew_transform above = bone < 0 ? SN_TRANSFORM_IDENTITY : work->moves[bone];
    while (count > 0) {
        bone = work->waiting[--count];
        sinew_vec3 head = sinew_skeleton_bone(work->skeleton, bone)->head, place = moved(&above, head);
        sinew_quat turn =
            sn_quat_mul(work->orientation, sn_quat_mul(turn_of(work, pose, bone), sn_quat_inverse(work->orientation)));
        above.rotation = sn_quat_unit(sn_quat_mul(above.rotation, turn));
        above.translation = sn_sub(place, sn_rotate(above.rotation, head));
        work->moves[bone] = above;
    }
}

static sinew_transform posed_frame(const poser *work, int index) {
    if (index < 0)
        return sinew_skeleton_placement(work->skeleton);
    const sinew_bone *bone = sinew_skeleton_bone(work->skeleton, index);
    return (sinew_transform){
        moved(&work->moves[index], bone->head), sn_quat_mul(work->moves[index].rotation, bone->rotation), {1, 1, 1}};
}

static sinew_status make_poses(sn_arena *scratch, poser *work, sinew_transform *poses) {
    int count = sinew_skeleton_bone_count(work->skeleton);
    sinew_transform *moves = SN_NEW(scratch, sinew_transform, count * SINEW_TEST_POSE_COUNT);
    work->waiting = SN_NEW_UNCLEARED(scratch, int, count);
    SN_TRY(sn_arena_status(scratch));
    work->orientation = sinew_anatomy_orientation(work->anatomy);
    for (int bone = 0; bone < count; bone++)
        if (sinew_anatomy_role(work->anatomy, bone).chain != SINEW_CHAIN_NONE)
            work->bones_in[sinew_anatomy_part(work->anatomy, bone)]++;
    for (int pose = 0; pose < SINEW_TEST_POSE_COUNT; pose++) {
        work->moves = moves + pose * count;
        for (int bone = 0; bone < count; bone++) {
            find_move(work, pose, bone);
            sinew_transform own = posed_frame(work, bone),
                            above = posed_frame(work, sinew_skeleton_bone(work->skeleton, bone)->parent);
            sinew_quat inward = sn_quat_inverse(above.rotation);
            poses[pose * count + bone] =
                (sinew_transform){sn_rotate(inward, sn_sub(own.translation, above.translation)),
                                  sn_quat_unit(sn_quat_mul(inward, own.rotation)),
                                  {1, 1, 1}};
        }
    }
    return SINEW_OK;
}

sinew_status sinew_test_poses(sinew_context *context, const sinew_skeleton *skeleton, sinew_transform *poses) {
    sinew_anatomy *anatomy;
    SN_TRY(sinew_anatomy_create(context, skeleton, &anatomy));
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = make_poses(&scratch, &(poser){skeleton, anatomy}, poses);
    sn_arena_free(&scratch);
    sinew_anatomy_destroy(anatomy);
    return status;
}
