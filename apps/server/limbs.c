/* The Pose tab's IK handles and hand sliders. */
#include <stdlib.h>
#include <string.h>

#include "server/posing.h"

typedef enum handle_kind { HANDLE_LIMB, HANDLE_POLE, HANDLE_CHAIN, HANDLE_LOOK, HANDLE_BODY } handle_kind;

/* Dragging `end` bends the bones from `first` on. A limb's `middle` is its elbow or knee. */
typedef struct handle {
    handle_kind kind;
    int first, middle, end;
} handle;

enum { MOST_HANDLES = 64 };

typedef struct handle_list {
    handle items[MOST_HANDLES];
    int count;
} handle_list;

static void add_handle(handle_list *list, handle one) {
    if (one.first >= 0 && one.middle >= 0 && one.end >= 0 && list->count < MOST_HANDLES)
        list->items[list->count++] = one;
}

static int find(const posing *p, sinew_chain chain, sinew_side side, int link) {
    return sinew_anatomy_find(p->anatomy, (sinew_role){chain, side, link});
}

static void add_limb(handle_list *list, const posing *p, sinew_chain upper, sinew_side side) {
    /* The lower limb and the hand or foot follow the upper limb among the chains. */
    handle limb = {HANDLE_LIMB, find(p, upper, side, 0), find(p, upper + 1, side, 0), find(p, upper + 2, side, 0)};
    add_handle(list, limb);
    limb.kind = HANDLE_POLE;
    add_handle(list, limb);
}

static bool hangs_from(const sinew_skeleton *skeleton, int bone, int ancestor) {
    while (bone > ancestor)
        bone = sinew_skeleton_bone(skeleton, bone)->parent;
    return bone == ancestor;
}

static void add_chain(handle_list *list, const sinew_skeleton *skeleton, int first, int end) {
    if (first != end && hangs_from(skeleton, end, first))
        add_handle(list, (handle){HANDLE_CHAIN, first, first, end});
}

static int count_children(const sinew_skeleton *skeleton, int bone) {
    int count = 0;
    for (int i = bone + 1; i < sinew_skeleton_bone_count(skeleton); i++)
        count += sinew_skeleton_bone(skeleton, i)->parent == bone;
    return count;
}

/* Tails, an animal's legs, and whatever else is a row of three or more joints that ends free. */
static void add_free_chains(handle_list *list, const sinew_skeleton *skeleton, const posing *p) {
    for (int end = 0; end < p->count && list->count < MOST_HANDLES; end++) {
        if (count_children(skeleton, end) > 0)
            continue;
        int first = end, length = 1;
        for (int up; (up = sinew_skeleton_bone(skeleton, first)->parent) >= 0 && count_children(skeleton, up) == 1 &&
                     sinew_skeleton_bone(skeleton, up)->parent >= 0;
             length++)
            first = up;
        sinew_chain chain = sinew_anatomy_role(p->anatomy, first).chain;
        if (length >= 3 && (chain == SINEW_CHAIN_NONE || chain == SINEW_CHAIN_TAIL || chain >= SINEW_CHAIN_FRONT_LEG))
            add_chain(list, skeleton, first, end);
    }
}

static handle_list list_handles(const editor *e) {
    const posing *p = e->posing;
    const sinew_skeleton *skeleton = sinew_rig_skeleton(e->rig);
    handle_list list = {.count = 0};
    for (sinew_side side = SINEW_SIDE_LEFT; side <= SINEW_SIDE_RIGHT; side++) {
        add_limb(&list, p, SINEW_CHAIN_UPPER_ARM, side);
        add_limb(&list, p, SINEW_CHAIN_UPPER_LEG, side);
    }
    int head = find(p, SINEW_CHAIN_HEAD, SINEW_SIDE_MIDDLE, 0);
    if (sinew_anatomy_plan(p->anatomy) == SINEW_PLAN_HUMANOID)
        add_handle(&list, (handle){HANDLE_LOOK, head, head, head});
    else
        add_chain(&list, skeleton, find(p, SINEW_CHAIN_NECK, SINEW_SIDE_MIDDLE, 0), head);
    add_free_chains(&list, skeleton, p);
    int hips = find(p, SINEW_CHAIN_HIPS, SINEW_SIDE_MIDDLE, 0), body = hips < 0 ? 0 : hips;
    add_handle(&list, (handle){HANDLE_BODY, body, body, body});
    return list;
}

static bool is_leg(const posing *p, const handle *one) {
    return one->kind == HANDLE_LIMB && sinew_anatomy_role(p->anatomy, one->first).chain == SINEW_CHAIN_UPPER_LEG;
}

/* A person's feet stay where they were. `shift` is in the parent's frame. */
static sinew_status move_body(editor *e, message *m, const handle_list *list, int body, sinew_vec3 shift) {
    posing *p = e->posing;
    const sinew_skeleton *skeleton = sinew_rig_skeleton(e->rig);
    sinew_matrix *before = malloc((size_t)p->count * sizeof *before);
    if (!before)
        return message_out_of_memory(m);
    sinew_pose_frames(skeleton, p->pose, before);
    sinew_vec3 *place = &p->pose[body].translation;
    *place = (sinew_vec3){place->x + shift.x, place->y + shift.y, place->z + shift.z};
    for (const handle *leg = list->items; leg < list->items + list->count; leg++) {
        const sinew_matrix *foot = &before[leg->end];
        if (is_leg(p, leg))
            sinew_ik_two_bone(skeleton, leg->first, leg->middle, leg->end,
                              (sinew_vec3){foot->rows[0][3], foot->rows[1][3], foot->rows[2][3]}, NULL, p->pose);
    }
    free(before);
    return SINEW_OK;
}

/* "target" is where the limb's end belongs, which for a pole is where it is now. For the body it is the shift. */
static sinew_status drag_handle(editor *e, message *m) {
    static const float WIDEST_LOOK = 1.4f;
    if (!posing_get(e, m))
        return SINEW_ERROR_ARGUMENT;
    handle_list list = list_handles(e);
    handle one = list.items[message_integer(m, "handle", 0, list.count - 1)];
    sinew_vec3 target = message_point(m, "target"), pole = one.kind == HANDLE_POLE ? message_point(m, "pole") : target;
    sinew_vec3 forward = one.kind == HANDLE_LOOK ? message_direction(m, "forward") : target;
    posing *p = posing_begin_change(e, m);
    if (!p)
        return SINEW_ERROR_ARGUMENT;
    const sinew_skeleton *skeleton = sinew_rig_skeleton(e->rig);
    memcpy(p->pose, p->grabbed, (size_t)p->count * sizeof *p->pose); /* so that a drag does not drift */
    if (one.kind == HANDLE_BODY)
        return move_body(e, m, &list, one.end, target);
    if (one.kind == HANDLE_CHAIN)
        sinew_ik_chain(skeleton, one.first, one.end, target, p->pose);
    else if (one.kind == HANDLE_LOOK)
        sinew_ik_look_at(skeleton, one.end, forward, target, WIDEST_LOOK, p->pose);
    else
        sinew_ik_two_bone(skeleton, one.first, one.middle, one.end, target, one.kind == HANDLE_POLE ? &pole : NULL,
                          p->pose);
    if (one.kind == HANDLE_LIMB && !is_leg(p, &one) && hangs_from(skeleton, one.end, one.middle))
        p->pose[one.end].rotation = p->grabbed[one.end].rotation; /* a foot stays level, but a hand goes with its arm */
    return SINEW_OK;
}

static sinew_status pose_hand(editor *e, message *m) {
    enum { BOTH = 2 };
    int sides = message_choice(m, "side", "left|right|both");
    sinew_hand_pose hand;
    if (message_has(m, "preset"))
        hand = sinew_hand_pose_preset((sinew_hand_preset)message_choice(m, "preset", "relaxed|fist|open|point|grip"));
    else {
        message_numbers(m, "curl", hand.curl, SINEW_FINGER_COUNT);
        message_numbers(m, "spread", hand.spread, SINEW_FINGER_COUNT);
    }
    posing *p = posing_begin_change(e, m);
    for (int side = 0; p && side < BOTH; side++) {
        if (sides != side && sides != BOTH)
            continue;
        p->hands[side] = hand;
        sinew_pose_hand(p->anatomy, (sinew_side)(SINEW_SIDE_LEFT + side), &hand, p->pose);
    }
    return p ? SINEW_OK : SINEW_ERROR_ARGUMENT;
}

static void describe_hand(json_object *object, const sinew_hand_pose *hand) {
    put_numbers(object, "curl", hand->curl, SINEW_FINGER_COUNT);
    put_numbers(object, "spread", hand->spread, SINEW_FINGER_COUNT);
}

static void describe(editor *e, json_object *state) {
    if (!e->posing)
        return;
    json_object *pose = json_object_object_get(state, "pose"), *handles = put_list(pose, "handles");
    put_flag(pose, "hasFingers", find(e->posing, SINEW_CHAIN_INDEX, SINEW_SIDE_LEFT, 0) >= 0);
    describe_hand(put_object(pose, "left"), &e->posing->hands[0]);
    describe_hand(put_object(pose, "right"), &e->posing->hands[1]);
    const sinew_skeleton *skeleton = sinew_rig_skeleton(e->rig);
    handle_list list = list_handles(e);
    for (const handle *one = list.items; one < list.items + list.count; one++) {
        json_object *object = append_object(handles);
        put_choice(object, "kind", "limb|pole|chain|look|body", (int)one->kind);
        put_integer(object, "bone",
                    sinew_skeleton_bone(skeleton, one->kind == HANDLE_POLE ? one->middle : one->end)->id);
        put_integer(object, "end", sinew_skeleton_bone(skeleton, one->end)->id);
    }
}

static const editor_command commands[] = {
    {"drag_handle", drag_handle, COMMAND_NEEDS_WEIGHTS},
    {"pose_hand", pose_hand, COMMAND_NEEDS_WEIGHTS},
    {0},
};

const editor_part limbs_part = {commands, describe, NULL};
