/* The Pose tab: turning joints, and flexing. */
#include <string.h>

#include "server/posing.h"

/* "rotation" is in the parent's frame. */
static sinew_status turn(editor *e, message *m) {
    int bone = editor_read_bone(e, m, "bone");
    sinew_quat rotation = message_rotation(m, "rotation");
    posing *p = posing_begin_change(e, m);
    if (!p)
        return SINEW_ERROR_ARGUMENT;
    p->pose[bone].rotation = rotation;
    return SINEW_OK;
}

static sinew_status reset_pose(editor *e, message *m) {
    posing *p = posing_begin_change(e, m);
    if (!p)
        return SINEW_ERROR_ARGUMENT;
    memcpy(p->pose, p->rest, (size_t)p->count * sizeof *p->pose);
    memset(p->hands, 0, sizeof p->hands);
    p->flexing = false;
    return SINEW_OK;
}

/* Without "phase" the flexing stops. */
static sinew_status flex(editor *e, message *m) {
    int bone = message_has(m, "bone") ? editor_read_bone(e, m, "bone") : -1;
    float phase = message_has(m, "phase") ? message_number(m, "phase", 0, 1) : 0;
    bool mirror = message_flag(m, "mirror");
    posing *p = message_failed(m) ? NULL : posing_get(e, m);
    if (!p)
        return SINEW_ERROR_ARGUMENT;
    int twin = mirror && bone >= 0 ? sinew_skeleton_twin(sinew_rig_skeleton(e->rig), bone) : bone;
    p->flexing = message_has(m, "phase");
    p->flexed[0] = bone;
    p->flexed[1] = twin == bone ? -1 : twin;
    p->phase = phase;
    p->changed = true;
    return SINEW_OK;
}

static sinew_status preserve_volume(editor *e, message *m) {
    e->preserve_volume = message_flag(m, "on");
    if (e->posing)
        e->posing->changed = true;
    return SINEW_OK;
}

static sinew_status enter_pose(editor *e, message *m) { return posing_get(e, m) ? SINEW_OK : SINEW_ERROR_ARGUMENT; }

static sinew_status leave_pose(editor *e, message *m) {
    (void)m;
    posing_close(e);
    return SINEW_OK;
}

static void describe(editor *e, json_object *state) {
    if (e->posing)
        put_flag(put_object(state, "pose"), "preserveVolume", e->preserve_volume);
}

static const editor_command commands[] = {
    {"enter_pose", enter_pose, COMMAND_NEEDS_WEIGHTS},
    {"leave_pose", leave_pose, 0},
    {"turn", turn, COMMAND_NEEDS_WEIGHTS},
    {"reset_pose", reset_pose, COMMAND_NEEDS_WEIGHTS},
    {"flex", flex, COMMAND_NEEDS_WEIGHTS | COMMAND_IN_GESTURE},
    {"preserve_volume", preserve_volume, COMMAND_NEEDS_MODEL},
    {0},
};

const editor_part pose_part = {commands, describe, posing_close};
