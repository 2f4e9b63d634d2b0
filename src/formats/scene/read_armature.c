/* A scene's armatures, as skeletons with poses. */
#include "deform/bones.h"
#include "formats/scene/scene.h"

/* Blender's, for a new bone. */
static const sinew_envelope DEFAULT_ENVELOPE = {
    .head_radius = 0.1f, .tail_radius = 0.05f, .distance = 0.25f, .weight = 1};

#define CURVE_KEYS " ease_in ease_out roll_in roll_out offset_in offset_out scale_in scale_out "

static sinew_switch read_switch(const sn_field *holder, const char *key) {
    sn_field field = sn_field_member(holder, key);
    return !field.value ? SINEW_SWITCH_UNSET : sn_field_flag(field, false) ? SINEW_SWITCH_ON : SINEW_SWITCH_OFF;
}

sinew_armature_settings sn_read_scene_settings(const sn_field *holder) {
    sinew_armature_settings settings;
    settings.use_groups = read_switch(holder, "use_groups");
    settings.use_envelopes = read_switch(holder, "use_envelopes");
    settings.preserve_volume = read_switch(holder, "preserve_volume");
    settings.compensate_rest_curve = read_switch(holder, "compensate_rest_curve");
    return settings;
}

static void read_number(const sn_field *holder, const char *key, float least, float *number) {
    *number = sn_field_number(sn_field_member(holder, key), least, SN_SCENE_LARGEST, *number);
}

static sinew_envelope read_envelope(sn_field field) {
    sn_field_expect_keys(&field, " head_radius tail_radius distance weight multiply ");
    sinew_envelope envelope = DEFAULT_ENVELOPE;
    read_number(&field, "head_radius", 0, &envelope.head_radius);
    read_number(&field, "tail_radius", 0, &envelope.tail_radius);
    read_number(&field, "distance", 0, &envelope.distance);
    read_number(&field, "weight", 0, &envelope.weight);
    envelope.multiply = sn_field_flag(sn_field_member(&field, "multiply"), false);
    return envelope;
}

static sinew_bone_curve read_curve(sn_field field, bool is_change) {
    sn_field_expect_keys(&field, is_change ? CURVE_KEYS : " segments" CURVE_KEYS);
    sinew_bone_curve curve = sinew_bone_defaults().curve;
    if (is_change)
        curve.ease_in = curve.ease_out = 0;
    else
        curve.segments = (int)sn_field_integer(sn_field_member(&field, "segments"), 1, SINEW_MAX_SEGMENTS, 1);
    read_number(&field, "ease_in", -SN_SCENE_LARGEST, &curve.ease_in);
    read_number(&field, "ease_out", -SN_SCENE_LARGEST, &curve.ease_out);
    read_number(&field, "roll_in", -SN_SCENE_LARGEST, &curve.roll_in);
    read_number(&field, "roll_out", -SN_SCENE_LARGEST, &curve.roll_out);
    sn_field_vec2(sn_field_member(&field, "offset_in"), &curve.offset_in);
    sn_field_vec2(sn_field_member(&field, "offset_out"), &curve.offset_out);
    sn_field_vec3(sn_field_member(&field, "scale_in"), &curve.scale_in);
    sn_field_vec3(sn_field_member(&field, "scale_out"), &curve.scale_out);
    return curve;
}

/* Whether following the parents up from a bone leads back to it. */
static bool is_own_ancestor(const sn_field *bone) {
    size_t count = sn_field_length(*bone->parent), at = bone->index;
    for (size_t step = 0; step < count && at < count; step++) {
        sn_field item = sn_field_item(bone->parent, at);
        at = sn_field_find_named(sn_field_member(&item, "parent"), *bone->parent);
        if (at == bone->index)
            return true;
    }
    return false;
}

static int read_parent(const sn_field *bone) {
    sn_field field = sn_field_member(bone, "parent");
    if (!field.value)
        return -1;
    size_t parent = sn_field_find_named(field, *bone->parent);
    if (parent < bone->index)
        return (int)parent;
    const char *name = sn_field_text(field, "");
    if (parent == sn_field_length(*bone->parent))
        sn_field_fail(field, "is \"%s\", an unknown bone. Name one of this armature, or use null.", name);
    else if (is_own_ancestor(bone))
        sn_field_fail(field, "is \"%s\", which makes a cycle. Give one of its bones another parent.", name);
    else
        sn_field_fail(field, "is \"%s\", which is listed after it. List parents first.", name);
    return -1;
}

static sinew_bone read_bone(const sn_field *field) {
    sn_field_expect_keys(field, " name parent connected head tail roll deform envelope curve pose ");
    sinew_bone bone = sinew_bone_defaults();
    bone.name = sn_field_unique_name(field);
    bone.parent = read_parent(field);
    sn_field_vec3(sn_field_required(field, "head"), &bone.head);
    sn_field_vec3(sn_field_required(field, "tail"), &bone.tail);
    sinew_vec3 direction = sn_unit(sn_sub(bone.tail, bone.head));
    if (sn_length(direction) == 0)
        sn_field_fail(sn_field_member(field, "tail"), "is at the bone's head. Give the bone some length.");
    float roll = 0;
    read_number(field, "roll", -SN_SCENE_LARGEST, &roll);
    sinew_matrix frame = sn_roll_frame(direction, roll);
    bone.rotation = sn_matrix_decompose(&frame).rotation;
    bone.deforms = sn_field_flag(sn_field_member(field, "deform"), true);
    bone.envelope = read_envelope(sn_field_member(field, "envelope"));
    bone.curve = read_curve(sn_field_member(field, "curve"), false);
    return bone;
}

/* A scene's pose is in the bone's own rest frame. */
static sinew_transform read_pose(const sn_field *field, sinew_transform rest, bool connected) {
    sn_field_expect_keys(field, " translation rotation scale curve ");
    sinew_transform change = SN_TRANSFORM_IDENTITY;
    float rotation[4] = {0, 0, 0, 1};
    sn_field_vec3(sn_field_member(field, "translation"), &change.translation);
    sn_field_numbers(sn_field_member(field, "rotation"), rotation, 4);
    sn_field_vec3(sn_field_member(field, "scale"), &change.scale);
    change.rotation = (sinew_quat){rotation[0], rotation[1], rotation[2], rotation[3]};
    if (sn_quat_dot(change.rotation, change.rotation) == 0)
        sn_field_fail(sn_field_member(field, "rotation"), "is all zeros. For no turn, use [0, 0, 0, 1].");
    if (!connected)
        rest.translation = sn_add(rest.translation, sn_rotate(rest.rotation, change.translation));
    return (sinew_transform){rest.translation, sn_quat_mul(rest.rotation, sn_quat_unit(change.rotation)), change.scale};
}

void sn_read_scene_armature(const sn_field *field, sinew_armature *armature, sinew_skeleton **skeleton) {
    sn_field_reader *reader = field->reader;
    *armature = sinew_armature_defaults();
    sn_field_expect_keys(field, " name matrix bones defaults ");
    sn_field_unique_name(field);
    sn_field_matrix(sn_field_member(field, "matrix"), &armature->matrix);
    sn_field defaults = sn_field_member(field, "defaults"), bones = sn_field_required(field, "bones");
    sn_field_expect_keys(&defaults, " use_groups use_envelopes preserve_volume compensate_rest_curve ");
    armature->defaults = sn_read_scene_settings(&defaults);

    size_t count = sn_field_length(bones);
    sinew_transform *pose = sn_field_allocate(bones, count, sizeof *pose);
    sinew_bone_curve *changes = sn_field_allocate(bones, count, sizeof *changes);
    bool *connected = sn_field_allocate(bones, count, sizeof *connected);
    if (sn_field_ok(bones))
        reader->status = sinew_skeleton_create(reader->memory->context, skeleton);
    for (size_t i = 0; i < count && sn_field_ok(bones); i++) {
        sn_field item = sn_field_item(&bones, i);
        sinew_bone bone = read_bone(&item);
        connected[i] = sn_field_flag(sn_field_member(&item, "connected"), false) && bone.parent >= 0;
        if (sn_field_ok(item))
            reader->status = sinew_skeleton_add(reader->memory->context, *skeleton, &bone);
    }
    if (sn_field_ok(bones))
        sinew_rest_pose(*skeleton, pose);
    for (size_t i = 0; i < count && sn_field_ok(bones); i++) {
        sn_field item = sn_field_item(&bones, i), posed = sn_field_member(&item, "pose");
        pose[i] = read_pose(&posed, pose[i], connected[i]);
        changes[i] = read_curve(sn_field_member(&posed, "curve"), true);
    }
    armature->skeleton = *skeleton;
    armature->pose = pose;
    armature->connected = connected;
    armature->curve_changes = changes;
}
