/* Biovision motion capture: a tree of joints, then a row of numbers for each frame. */
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/clips/clips.h"
#include "formats/lines.h"

enum { MOST_CHANNELS = 9, LONGEST_NAME = 255 };

typedef struct joint {
    sinew_vec3 offset;
    int first_column, channel_count;
    bool stays_at_offset; /* its position channels say nothing */
    struct {
        sn_channel kind;
        int axis;
    } channels[MOST_CHANNELS];
} joint;

typedef struct parser {
    sn_arena *scratch;
    const char *start, *at, *end;
    sinew_bone *bones;
    joint *joints;
    int count, columns;
    float *rows, *times;
    size_t frame_count;
} parser;

static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

static sinew_status expected(const parser *text, const char *what) {
    int line = 1;
    for (const char *at = text->start; at < text->at; at++)
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    return sn_fail(text->scratch->context, SINEW_ERROR_MALFORMED, "line %d: %s %s. Export the clip again.", line,
                   text->at == text->end ? "the file ends where it should have" : "a BVH file should have here", what);
}

static void skip_spaces(parser *text) {
    while (is_space(*text->at))
        text->at++;
}

static bool take(parser *text, const char *word) {
    skip_spaces(text);
    if (!sn_starts_with_folded(text->at, word))
        return false;
    text->at += strlen(word);
    return true;
}

static bool take_number(parser *text, float *value) {
    skip_spaces(text);
    const char *after = sn_scan_float(text->at, value);
    if (after && after[0] == ',' && sn_is_digit(after[1])) { /* a decimal comma */
        char word[2 * SN_NUMBER_SIZE];
        snprintf(word, sizeof word, "%.*s.%.*s", (int)sn_min_size((size_t)(after - text->at), SN_NUMBER_SIZE), text->at,
                 (int)sn_min_size(strcspn(after + 1, " \t\r\n"), SN_NUMBER_SIZE - 2), after + 1);
        const char *end = after - text->at < SN_NUMBER_SIZE ? sn_scan_float(word, value) : NULL;
        after = end ? text->at + (end - word) : NULL;
    }
    if (after)
        text->at = after;
    return after != NULL;
}

bool sn_looks_like_bvh(sn_bytes text) { return take(&(parser){.at = (const char *)text.data}, "HIERARCHY"); }

/* A name is the rest of its line, and may hold spaces. */
static sinew_status open_joint(parser *text, int parent, bool is_end) {
    text->at += strspn(text->at, " \t");
    const char *name = text->at;
    size_t length = strcspn(name, "{\r\n");
    text->at += length;
    while (length > 0 && is_space(name[length - 1]))
        length--;
    if (!take(text, "{"))
        return expected(text, "a brace");
    if (text->count == SINEW_MAX_BONES)
        return sn_fail(text->scratch->context, SINEW_ERROR_LIMIT, "it has more than %d joints. Export fewer.",
                       SINEW_MAX_BONES);
    sinew_bone bone = sinew_bone_defaults();
    bone.parent = parent;
    bone.deforms = !is_end;
    bone.name = is_end ? sn_arena_format(text->scratch, "%.*s_End", LONGEST_NAME, text->bones[parent].name)
                       : sn_text_as_utf8(text->scratch, name, sn_min_size(length, LONGEST_NAME));
    if (SN_RESERVE(text->scratch, text->joints, (size_t)text->count + 1)) {
        text->joints[text->count] = (joint){0};
        SN_PUSH(text->scratch, text->bones, text->count, bone);
    }
    return sn_arena_status(text->scratch);
}

static sinew_status read_channels(parser *text, joint *owner) {
    static const char *const kinds[SN_CHANNELS] = {"position", "rotation", "scale"};
    float count;
    if (owner->channel_count > 0 || !take_number(text, &count) || count < 0 || count > MOST_CHANNELS)
        return expected(text, "one count of channels, up to 9");
    owner->first_column = text->columns;
    owner->channel_count = (int)count;
    text->columns += owner->channel_count;
    for (int i = 0; i < owner->channel_count; i++) {
        int axis = take(text, "x") ? 0 : take(text, "y") ? 1 : take(text, "z") ? 2 : -1, kind = 0;
        while (kind < SN_CHANNELS && !take(text, kinds[kind]))
            kind++;
        if (axis < 0 || kind == SN_CHANNELS)
            return expected(text, "a channel such as Xposition or Zrotation");
        owner->channels[i].kind = (sn_channel)kind;
        owner->channels[i].axis = axis;
    }
    return SINEW_OK;
}

static sinew_status read_hierarchy(parser *text) {
    if (!take(text, "HIERARCHY"))
        return expected(text, "the word HIERARCHY");
    for (int open = -1; open >= 0 || text->count == 0 || !take(text, "MOTION");) {
        bool is_end = open >= 0 && take(text, "End");
        if (is_end || take(text, open < 0 ? "ROOT" : "JOINT")) {
            SN_TRY(open_joint(text, open, is_end));
            open = text->count - 1;
        } else if (open < 0) {
            return expected(text, "ROOT or MOTION");
        } else if (take(text, "OFFSET")) {
            sinew_vec3 *offset = &text->joints[open].offset;
            if (!take_number(text, &offset->x) || !take_number(text, &offset->y) || !take_number(text, &offset->z))
                return expected(text, "three numbers");
        } else if (take(text, "CHANNELS")) {
            SN_TRY(read_channels(text, &text->joints[open]));
        } else if (take(text, "}")) {
            open = text->bones[open].parent;
        } else {
            return expected(text, "OFFSET, CHANNELS, JOINT, End Site or a brace");
        }
    }
    return SINEW_OK;
}

static sinew_status read_motion(parser *text) {
    sinew_context *context = text->scratch->context;
    float stated, step;
    if (!take(text, "Frames") || !take(text, ":") || !take_number(text, &stated) || stated < 1)
        return expected(text, "\"Frames:\" and a number above 0");
    if (!take(text, "Frame") || !take(text, "Time") || !take(text, ":") || !take_number(text, &step) ||
        (stated >= 2 && !(step > 1e-6f && step < 1e6f)))
        return expected(text, "\"Frame Time:\" and a number above 0");
    if (text->columns == 0)
        return expected(text, "motion, but no joint has a channel");
    size_t columns = (size_t)text->columns, room = (size_t)(text->end - text->at) / (2 * columns) + 1;
    size_t most = stated < (float)room ? (size_t)stated : room;
    if (most * (size_t)sn_max_int(text->count, 16) > SN_MAX_BONE_KEYS)
        return sn_fail(context, SINEW_ERROR_LIMIT, "it has more keys than the limit of %zu. Split it.",
                       SN_MAX_BONE_KEYS);
    text->rows = SN_NEW_UNCLEARED(text->scratch, float, most *columns);
    text->times = SN_NEW_UNCLEARED(text->scratch, float, most);
    SN_TRY(sn_arena_status(text->scratch));
    size_t read = 0;
    while (read < most * columns && take_number(text, &text->rows[read]))
        read++;
    text->frame_count = read / columns;
    if (text->frame_count == 0 || (text->frame_count < most && text->at != text->end))
        return expected(text, "a number for each channel");
    if ((float)text->frame_count + 1 <= stated)
        sn_warn(context, "clip-cut-short", "it promises %g frames and holds %zu. It may have been cut short.",
                (double)stated, text->frame_count);
    for (size_t i = 0; i < text->frame_count; i++)
        text->times[i] = (float)i * step;
    return SINEW_OK;
}

/* A position takes the offset's place. Scale is not played, as its meaning varies between programs. */
static sinew_transform joint_in_frame(const parser *text, int index, size_t frame) {
    const joint *self = &text->joints[index];
    const float *row = text->rows + frame * (size_t)text->columns + self->first_column;
    float place[3] = {self->offset.x, self->offset.y, self->offset.z};
    sinew_quat turn = SN_QUAT_IDENTITY;
    for (int i = 0; i < self->channel_count; i++) {
        int axis = self->channels[i].axis;
        if (self->channels[i].kind == SN_TRANSLATION && !self->stays_at_offset)
            place[axis] = row[i];
        else if (self->channels[i].kind == SN_ROTATION)
            turn = sn_quat_mul(turn, sn_quat_about(sn_vec3(axis == 0, axis == 1, axis == 2), sn_radians(row[i])));
    }
    return (sinew_transform){{place[0], place[1], place[2]}, turn, {1, 1, 1}};
}

/* Some programs give every joint position channels, and fill all but the root's with zeros. */
static void find_idle_positions(parser *text) {
    for (int i = 0; i < text->count; i++) {
        joint *self = &text->joints[i];
        bool idle = text->bones[i].parent >= 0;
        for (size_t frame = 0; idle && frame < text->frame_count; frame++)
            for (int k = 0; k < self->channel_count; k++)
                idle = idle && (self->channels[k].kind != SN_TRANSLATION ||
                                text->rows[frame * (size_t)text->columns + (size_t)(self->first_column + k)] == 0);
        self->stays_at_offset = idle;
    }
}

static sinew_status build_skeleton(parser *text, bool from_first_frame, sinew_skeleton **skeleton) {
    SN_TRY(sinew_skeleton_create(text->scratch->context, skeleton));
    for (int i = 0; i < text->count; i++) {
        sinew_bone *bone = &text->bones[i];
        sinew_bone above = bone->parent < 0 ? sinew_bone_defaults() : text->bones[bone->parent];
        sinew_transform local = {text->joints[i].offset, SN_QUAT_IDENTITY, {1, 1, 1}};
        if (from_first_frame)
            local = joint_in_frame(text, i, 0);
        bone->head = bone->tail = sn_add(above.head, sn_rotate(above.rotation, local.translation));
        bone->rotation = sn_quat_unit(sn_quat_mul(above.rotation, local.rotation));
        if (!(sn_length(bone->head) < 1e15f))
            return sn_fail(text->scratch->context, SINEW_ERROR_MALFORMED,
                           "joint \"%s\" is too far away to measure. Export the clip again.", bone->name);
        SN_TRY(sinew_skeleton_add(text->scratch->context, *skeleton, bone));
    }
    return SINEW_OK;
}

/* Some files lay every bone along one axis, so that with no rotation the skeleton is a bundle of sticks. Others
   have no offsets at all, only position channels. */
static bool is_bundle(const parser *text) {
    float along[3] = {0}, sideways = 0, total = 0;
    for (int i = 0; i < text->count; i++) {
        sinew_vec3 offset = text->bones[i].parent < 0 ? sn_vec3(0, 0, 0) : text->joints[i].offset;
        for (int axis = 0; axis < 3; axis++)
            along[axis] += sn_max(sn_component(offset, axis), 0);
        sideways += fabsf(offset.x);
        total += sn_length(offset);
    }
    return sideways >= 0.85f * total || sn_largest(sn_vec3(along[0], along[1], along[2])) > 0.75f * total;
}

sinew_status sn_read_bvh(sn_arena *scratch, sn_bytes file, sinew_skeleton **skeleton, sinew_clip **clip) {
    parser text = {scratch, (const char *)file.data, (const char *)file.data, (const char *)file.data + file.size};
    *skeleton = NULL;
    *clip = NULL;
    SN_TRY(read_hierarchy(&text));
    SN_TRY(read_motion(&text));
    find_idle_positions(&text);
    SN_TRY(build_skeleton(&text, is_bundle(&text), skeleton));
    SN_TRY(sn_clip_start(scratch->context, *skeleton, "", clip));
    sinew_transform *poses = SN_NEW_UNCLEARED(scratch, sinew_transform, text.frame_count);
    SN_TRY(sn_arena_status(scratch));
    for (int i = 0; i < text.count; i++) {
        for (size_t frame = 0; frame < text.frame_count; frame++)
            poses[frame] = joint_in_frame(&text, i, frame);
        SN_TRY(sn_clip_set_bone(*clip, i, text.times, poses, 1, text.frame_count));
        SN_TRY(sn_progress(scratch->context, (float)i / (float)text.count));
    }
    return sn_finish_keys(&(*clip)->keys, text.count, 0, text.times[text.frame_count - 1]);
}
