/* The Markers tab: the template, its settings and its markers. */
#include "server/editor.h"

static const char TEMPLATES[] = "auto|humanoid|quadruped|custom", AXES[] = "auto|+x|-x|+y|-y|+z|-z",
                  FINGERS[] = "five|mitten|none";

sinew_status markers_show_skeleton(editor *e) {
    return sinew_skeleton_bone_count(sinew_rig_skeleton(e->rig)) > 0 ? SINEW_OK
                                                                     : sinew_rig_build_skeleton(e->context, e->rig);
}

/* Ends an edit that began a gesture. There is no skeleton yet if the first guess was cancelled. */
static sinew_status end_with_skeleton(editor *e, sinew_status status) {
    if (status == SINEW_OK)
        status = markers_show_skeleton(e);
    sinew_rig_end_gesture(e->rig);
    return status;
}

/* +X and -X give one number, and so on. */
static int axis_line(sinew_axis axis) { return ((int)axis + 1) / 2; }

/* Reads the fields that the request has. Where one makes another impossible, that other is guessed. */
static sinew_template_settings read_settings(message *m, sinew_template_settings settings) {
    enum { PEOPLE_SPINE = 3 };
    if (message_has(m, "template"))
        settings.kind = (sinew_template)message_choice(m, "template", TEMPLATES);
    if (message_has(m, "template") && settings.kind == SINEW_TEMPLATE_HUMANOID && settings.spine > PEOPLE_SPINE)
        settings.spine = PEOPLE_SPINE;
    if (message_has(m, "faces"))
        settings.faces = (sinew_axis)message_choice(m, "faces", AXES);
    if (message_has(m, "up"))
        settings.up = (sinew_axis)message_choice(m, "up", AXES);
    if (axis_line(settings.faces) == axis_line(settings.up))
        *(message_has(m, "up") ? &settings.faces : &settings.up) = SINEW_AXIS_AUTO;
    if (message_has(m, "fingers"))
        settings.fingers = (sinew_fingers)message_choice(m, "fingers", FINGERS);
    if (message_has(m, "spine"))
        settings.spine = (int)message_integer(m, "spine", 1, SINEW_MAX_CHAIN);
    if (message_has(m, "neck"))
        settings.neck = (int)message_integer(m, "neck", 1, SINEW_MAX_CHAIN);
    if (message_has(m, "tail"))
        settings.tail = (int)message_integer(m, "tail", 0, SINEW_MAX_CHAIN);
    if (message_has(m, "twist"))
        settings.twist = (int)message_integer(m, "twist", 0, SINEW_MAX_TWIST);
    message_optional_flag(m, "ears", &settings.ears);
    message_optional_flag(m, "jaw", &settings.jaw);
    return settings;
}

static sinew_status set_template(editor *e, message *m) {
    sinew_template_settings settings = *sinew_rig_template(e->rig);
    e->facing_chosen = e->facing_chosen || message_has(m, "faces") || message_has(m, "up");
    if (message_has(m, "template") && !e->facing_chosen) /* they were guessed for the wrong kind of body */
        settings.faces = settings.up = SINEW_AXIS_AUTO;
    settings = read_settings(m, settings);
    if (message_failed(m))
        return SINEW_ERROR_ARGUMENT;
    sinew_rig_begin_gesture(e->rig);
    return end_with_skeleton(e, sinew_rig_set_template(e->context, e->rig, &settings));
}

static sinew_status guess_markers(editor *e, message *m) {
    (void)m;
    sinew_rig_begin_gesture(e->rig);
    return end_with_skeleton(e, sinew_rig_guess_markers(e->context, e->rig));
}

/* With "eye", the marker has been let go and is centred along the line of sight. */
static sinew_status move_marker(editor *e, message *m) {
    sinew_template kind = sinew_rig_template(e->rig)->kind;
    int count = sinew_rig_markers(e->rig) ? sinew_marker_count(kind) : 0;
    int marker = (int)message_integer(m, "marker", 0, count - 1);
    sinew_vec3 position = message_point(m, "position");
    sinew_vec3 eye = message_has(m, "eye") ? message_point(m, "eye") : position;
    bool symmetric = message_flag(m, "symmetric");
    if (message_failed(m))
        return SINEW_ERROR_ARGUMENT;
    if (message_has(m, "eye"))
        position = sinew_rig_settle_point(e->rig, eye, position, sinew_marker_describe(kind, marker)->on_surface);
    return sinew_rig_move_marker(e->context, e->rig, marker, position, symmetric);
}

static void describe_settings(editor *e, json_object *object) {
    const sinew_template_settings *settings = sinew_rig_template(e->rig);
    put_choice(object, "template", TEMPLATES, (int)settings->kind);
    put_choice(object, "faces", AXES, (int)settings->faces);
    put_choice(object, "up", AXES, (int)settings->up);
    put_choice(object, "fingers", FINGERS, (int)settings->fingers);
    put_integer(object, "spine", settings->spine);
    put_integer(object, "neck", settings->neck);
    put_integer(object, "tail", settings->tail);
    put_integer(object, "twist", settings->twist);
    put_flag(object, "ears", settings->ears);
    put_flag(object, "jaw", settings->jaw);
}

static void describe_mirror(editor *e, json_object *state) {
    sinew_mirror mirror;
    if (sinew_rig_template(e->rig)->kind == SINEW_TEMPLATE_AUTO ||
        sinew_rig_mirror_plane(e->context, e->rig, &mirror) != SINEW_OK)
        return;
    json_object *object = put_object(state, "mirror");
    put_point(object, "left", mirror.left);
    put_number(object, "offset", mirror.offset);
    put_number(object, "coverage", mirror.coverage);
}

static void describe(editor *e, json_object *state) {
    describe_settings(e, put_object(state, "settings"));
    describe_mirror(e, state);
    sinew_template kind = sinew_rig_template(e->rig)->kind;
    const sinew_marker *markers = sinew_rig_markers(e->rig);
    json_object *all = put_object(state, "markers");
    for (int i = 0; markers && i < sinew_marker_count(kind); i++) {
        const sinew_marker_info *info = sinew_marker_describe(kind, i);
        json_object *marker = put_numbered(all, (uint32_t)i);
        put_integer(marker, "index", i);
        put_text(marker, "name", info->name);
        put_text(marker, "label", info->label);
        put_text(marker, "hint", info->hint);
        put_choice(marker, "side", SIDE_NAMES, (int)sinew_name_side(info->name));
        put_integer(marker, "twin", info->twin);
        put_flag(marker, "fingertip", info->fingertip);
        put_point(marker, "position", markers[i].position);
        put_flag(marker, "doubtful", markers[i].doubtful);
        put_flag(marker, "absent", markers[i].absent);
    }
}

static const editor_command commands[] = {
    {"set_template", set_template, COMMAND_NEEDS_MODEL | COMMAND_SLOW},
    {"guess_markers", guess_markers, COMMAND_NEEDS_MODEL | COMMAND_SLOW},
    {"move_marker", move_marker, COMMAND_NEEDS_MODEL | COMMAND_IN_GESTURE},
    {0},
};

const editor_part markers_part = {commands, describe, NULL};
