/* The Bones tab. The page names a bone by its id, which outlives edits. */
#include "server/posing.h"

static const float LARGEST_LENGTH = 1e9f, LARGEST_FACTOR = 100;

static const sinew_bone *bone_at(const editor *e, int index) {
    return sinew_skeleton_bone(sinew_rig_skeleton(e->rig), index);
}

static int read_parent(editor *e, message *m) {
    return message_has(m, "parent") && message_integer(m, "parent", -1, UINT32_MAX) >= 0
               ? editor_read_bone(e, m, "parent")
               : -1;
}

/* With "eye", the joint has been let go and is centred along the line of sight. */
static sinew_status move_bone(editor *e, message *m) {
    int bone = editor_read_bone(e, m, "bone");
    sinew_vec3 head = message_point(m, "position"), eye = message_has(m, "eye") ? message_point(m, "eye") : head;
    unsigned flags = (message_flag(m, "symmetric") ? SINEW_MOVE_SYMMETRIC : 0) |
                     (message_flag(m, "children") ? SINEW_MOVE_CHILDREN : 0);
    if (message_failed(m))
        return SINEW_ERROR_ARGUMENT;
    if (message_has(m, "eye"))
        head = sinew_rig_settle_point(e->rig, eye, head, false);
    return sinew_rig_move_bone(e->context, e->rig, bone, head, flags);
}

static void read_envelope(message *m, sinew_envelope *envelope) {
    message_optional_number(m, "headRadius", 0, LARGEST_LENGTH, &envelope->head_radius);
    message_optional_number(m, "tailRadius", 0, LARGEST_LENGTH, &envelope->tail_radius);
    message_optional_number(m, "distance", 0, LARGEST_LENGTH, &envelope->distance);
    message_optional_number(m, "weight", 0, LARGEST_FACTOR, &envelope->weight);
    message_optional_flag(m, "multiply", &envelope->multiply);
}

static void read_curve(message *m, sinew_bone_curve *curve) {
    if (message_has(m, "segments"))
        curve->segments = (int)message_integer(m, "segments", 1, SINEW_MAX_SEGMENTS);
    message_optional_number(m, "easeIn", -LARGEST_FACTOR, LARGEST_FACTOR, &curve->ease_in);
    message_optional_number(m, "easeOut", -LARGEST_FACTOR, LARGEST_FACTOR, &curve->ease_out);
    message_optional_number(m, "rollIn", -LARGEST_FACTOR, LARGEST_FACTOR, &curve->roll_in);
    message_optional_number(m, "rollOut", -LARGEST_FACTOR, LARGEST_FACTOR, &curve->roll_out);
    if (message_has(m, "offsetIn"))
        message_numbers(m, "offsetIn", (float *)&curve->offset_in, 2);
    if (message_has(m, "offsetOut"))
        message_numbers(m, "offsetOut", (float *)&curve->offset_out, 2);
}

/* Changes the fields that the request has. */
static sinew_status set_bone(editor *e, message *m) {
    int bone = editor_read_bone(e, m, "bone");
    if (message_failed(m))
        return SINEW_ERROR_ARGUMENT;
    sinew_bone values = *bone_at(e, bone);
    if (message_has(m, "name"))
        values.name = message_text(m, "name");
    if (message_has(m, "parent"))
        values.parent = read_parent(e, m);
    if (message_has(m, "tail"))
        values.tail = message_point(m, "tail");
    message_optional_flag(m, "deforms", &values.deforms);
    read_envelope(m, &values.envelope);
    read_curve(m, &values.curve);
    return message_failed(m) ? SINEW_ERROR_ARGUMENT : sinew_rig_set_bone(e->context, e->rig, bone, &values);
}

/* With "origin" and "direction" the bone goes inside the part that was clicked. */
static sinew_status add_bone(editor *e, message *m) {
    int parent = read_parent(e, m), added = -1;
    bool aimed = message_has(m, "origin"), symmetric = message_flag(m, "symmetric");
    sinew_vec3 head = aimed ? message_point(m, "origin") : (sinew_vec3){0};
    sinew_vec3 direction = aimed ? message_direction(m, "direction") : (sinew_vec3){0};
    if (message_failed(m))
        return SINEW_ERROR_ARGUMENT;
    if (!aimed) {
        sinew_mesh mesh = sinew_model_mesh(sinew_project_model(e->project));
        head = sinew_suggest_joint(&mesh, sinew_rig_skeleton(e->rig), parent);
    } else if (!sinew_rig_middle_along_ray(e->rig, head, direction, &head))
        return message_fail(m, "That click missed the model. Shift+click on the limb that should get the bone.");
    sinew_rig_begin_gesture(e->rig);
    sinew_status status = sinew_rig_add_bone(e->context, e->rig, parent, NULL, head, &added);
    if (status == SINEW_OK)
        put_integer(m->reply, "added", bone_at(e, added)->id);
    if (status == SINEW_OK && symmetric) /* a click that is nearly in the middle lands there */
        status = sinew_rig_move_bone(e->context, e->rig, added, head, SINEW_MOVE_SYMMETRIC);
    sinew_rig_end_gesture(e->rig);
    return status;
}

static sinew_status delete_bone(editor *e, message *m) {
    int bone = editor_read_bone(e, m, "bone");
    return message_failed(m) ? SINEW_ERROR_ARGUMENT : sinew_rig_delete_bone(e->context, e->rig, bone);
}

static sinew_status mirror_bone(editor *e, message *m) {
    int bone = editor_read_bone(e, m, "bone");
    return message_failed(m) ? SINEW_ERROR_ARGUMENT : sinew_rig_mirror_bone(e->context, e->rig, bone);
}

static void describe_envelope(json_object *object, const sinew_envelope *envelope) {
    put_number(object, "headRadius", envelope->head_radius);
    put_number(object, "tailRadius", envelope->tail_radius);
    put_number(object, "distance", envelope->distance);
    put_number(object, "weight", envelope->weight);
    put_flag(object, "multiply", envelope->multiply);
}

/* What the envelopes that are not set would be. It is too slow to be part of every reply. */
static sinew_status fit_envelopes(editor *e, message *m) {
    sinew_skeleton *fitted = NULL;
    sinew_status status = sinew_skeleton_copy(e->context, sinew_rig_skeleton(e->rig), &fitted);
    if (status == SINEW_OK)
        status = sinew_fit_envelopes(e->context, fitted, sinew_rig_surface(e->rig));
    json_object *all = put_object(m->reply, "envelopes");
    for (int i = 0; status == SINEW_OK && i < sinew_skeleton_bone_count(fitted); i++)
        describe_envelope(put_numbered(all, bone_at(e, i)->id), &sinew_skeleton_bone(fitted, i)->envelope);
    sinew_skeleton_destroy(fitted);
    return status;
}

static void describe_curve(editor *e, json_object *object, int index) {
    const sinew_bone_curve *curve = &bone_at(e, index)->curve;
    put_integer(object, "segments", curve->segments);
    put_number(object, "easeIn", curve->ease_in);
    put_number(object, "easeOut", curve->ease_out);
    put_number(object, "rollIn", curve->roll_in);
    put_number(object, "rollOut", curve->roll_out);
    put_numbers(object, "offsetIn", (const float *)&curve->offset_in, 2);
    put_numbers(object, "offsetOut", (const float *)&curve->offset_out, 2);
    sinew_vec3 points[SINEW_MAX_SEGMENTS + 1];
    if (curve->segments > 1 && sinew_bone_curve_points(e->context, sinew_rig_skeleton(e->rig), posing_shown_pose(e),
                                                       index, points) == SINEW_OK)
        put_numbers(object, "points", (const float *)points, 3 * (size_t)(curve->segments + 1));
}

static void describe(editor *e, json_object *state) {
    const sinew_skeleton *skeleton = sinew_rig_skeleton(e->rig);
    json_object *all = put_object(state, "bones");
    for (int i = 0; i < sinew_skeleton_bone_count(skeleton); i++) {
        const sinew_bone *bone = bone_at(e, i);
        json_object *object = put_numbered(all, bone->id);
        put_integer(object, "id", bone->id);
        put_integer(object, "index", i);
        put_text(object, "name", bone->name);
        put_integer(object, "parent", bone->parent < 0 ? -1 : (int64_t)bone_at(e, bone->parent)->id);
        put_choice(object, "side", SIDE_NAMES, (int)sinew_name_side(bone->name));
        put_point(object, "head", bone->head);
        put_point(object, "tail", bone->tail);
        put_rotation(object, "rotation", bone->rotation);
        put_flag(object, "deforms", bone->deforms);
        put_flag(object, "finger", bone->part == SINEW_PART_FINGER);
        describe_envelope(put_object(object, "envelope"), &bone->envelope);
        describe_curve(e, put_object(object, "curve"), i);
    }
}

static const editor_command commands[] = {
    {"move_bone", move_bone, COMMAND_NEEDS_MODEL | COMMAND_IN_GESTURE},
    {"set_bone", set_bone, COMMAND_NEEDS_MODEL | COMMAND_IN_GESTURE},
    {"add_bone", add_bone, COMMAND_NEEDS_MODEL},
    {"delete_bone", delete_bone, COMMAND_NEEDS_MODEL},
    {"mirror_bone", mirror_bone, COMMAND_NEEDS_MODEL},
    {"fit_envelopes", fit_envelopes, COMMAND_NEEDS_MODEL | COMMAND_IN_GESTURE},
    {0},
};

const editor_part bones_part = {commands, describe, NULL};
