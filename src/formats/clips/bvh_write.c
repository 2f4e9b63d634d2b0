/* A clip as Biovision motion capture. BVH has no rest rotations, so every joint's axes are the model's. */
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "formats/clips/clips.h"
#include "skeleton/skeleton.h"

enum { DEEPEST_INDENT = 32 };

typedef struct writer {
    sn_arena *scratch;
    const sinew_skeleton *skeleton;
    const sinew_clip *clip;
    int *order, *depths; /* depth first, as BVH lists joints */
    char *text;
    size_t size;
} writer;

static void put(writer *out, const char *text) {
    size_t length = strlen(text);
    if (out->scratch->failed || !SN_RESERVE(out->scratch, out->text, out->size + length + 1))
        return;
    memcpy(out->text + out->size, text, length + 1);
    out->size += length;
}

static void start_line(writer *out, int depth, const char *text) {
    put(out, "\n");
    for (int i = 0; i < sn_min_int(depth, DEEPEST_INDENT); i++)
        put(out, "\t");
    put(out, text);
}

static void put_three(writer *out, sinew_vec3 values) {
    char number[SN_NUMBER_SIZE];
    for (int axis = 0; axis < 3; axis++) {
        if (out->size > 0 && out->text[out->size - 1] != '\n')
            put(out, " ");
        put(out, sn_format_float(sn_component(values, axis), number));
    }
}

/* Readers split at spaces and braces. */
static void put_name(writer *out, const char *name) {
    put(out, *name ? "" : "Joint");
    for (; *name; name++)
        put(out, (unsigned char)*name <= ' ' || *name == '{' || *name == '}' ? "_" : (char[]){*name, 0});
}

static sinew_status order_depth_first(writer *out) {
    const sinew_bone *bones = out->skeleton->bones;
    int count = out->skeleton->count, next_top = 0;
    int *sizes = SN_NEW(out->scratch, int, (size_t)count), *next = SN_NEW(out->scratch, int, (size_t)count);
    out->order = SN_NEW(out->scratch, int, (size_t)count);
    out->depths = SN_NEW(out->scratch, int, (size_t)count);
    SN_TRY(sn_arena_status(out->scratch));
    for (int i = count - 1; i >= 0; i--) {
        sizes[i]++;
        if (bones[i].parent >= 0)
            sizes[bones[i].parent] += sizes[i];
    }
    for (int i = 0; i < count; i++) {
        int parent = bones[i].parent, *place = parent < 0 ? &next_top : &next[parent];
        out->order[*place] = i;
        out->depths[i] = parent < 0 ? 0 : out->depths[parent] + 1;
        next[i] = *place + 1;
        *place += sizes[i];
    }
    return SINEW_OK;
}

/* BVH has no scale, so a scaled bone moves its children instead. */
static bool has_position(const writer *out, int bone) {
    const sn_track *tracks = out->clip->keys.tracks;
    bool moves = out->skeleton->bones[bone].parent < 0 || tracks[SN_CHANNELS * bone + SN_TRANSLATION].count > 0;
    while (!moves && (bone = out->skeleton->bones[bone].parent) >= 0)
        moves = tracks[SN_CHANNELS * bone + SN_SCALE].count > 0;
    return moves;
}

static void write_hierarchy(writer *out) {
    const sinew_bone *bones = out->skeleton->bones;
    put(out, "HIERARCHY");
    for (int k = 0; k < out->skeleton->count; k++) {
        const sinew_bone *bone = &bones[out->order[k]];
        int depth = out->depths[out->order[k]];
        int next_depth = k + 1 < out->skeleton->count ? out->depths[out->order[k + 1]] : 0;
        start_line(out, depth, depth == 0 ? "ROOT " : "JOINT ");
        put_name(out, bone->name);
        start_line(out, depth, "{");
        start_line(out, depth + 1, "OFFSET");
        put_three(out, depth == 0 ? bone->head : sn_sub(bone->head, bones[bone->parent].head));
        start_line(out, depth + 1,
                   has_position(out, out->order[k]) ? "CHANNELS 6 Xposition Yposition Zposition" : "CHANNELS 3");
        put(out, " Zrotation Xrotation Yrotation");
        if (next_depth <= depth) {
            start_line(out, depth + 1, "End Site");
            start_line(out, depth + 1, "{");
            start_line(out, depth + 2, "OFFSET");
            put_three(out, sn_sub(bone->tail, bone->head));
            start_line(out, depth + 1, "}");
        }
        for (; depth >= next_depth; depth--)
            start_line(out, depth, "}");
    }
}

/* Degrees about Z, X and Y, each within half a turn of those before, so that blending them goes the short way. */
static sinew_vec3 euler_angles(sinew_quat turn, sinew_vec3 before) {
    sinew_vec3 y = sn_rotate(turn, sn_vec3(0, 1, 0));
    float about_z = atan2f(-y.x, y.y), about_x = atan2f(y.z, hypotf(y.x, y.y));
    sinew_quat first = sn_quat_mul(sn_quat_about(sn_vec3(0, 0, 1), about_z), sn_quat_about(sn_vec3(1, 0, 0), about_x));
    sinew_quat left = sn_quat_mul(sn_quat_inverse(first), turn);
    sinew_vec3 angles = sn_scale(sn_vec3(about_z, about_x, 2 * atan2f(left.y, left.w)), 180 / SN_PI), best = {0};
    for (int way = 0; way < 2; way++) { /* two sets of angles give the same turn */
        sinew_vec3 near = sn_sub(way ? sn_vec3(angles.x + 180, 180 - angles.y, angles.z + 180) : angles, before);
        near = sn_vec3(remainderf(near.x, 360), remainderf(near.y, 360), remainderf(near.z, 360));
        best = way == 0 || sn_length(near) < sn_length(best) ? near : best;
    }
    best = sn_scale(sn_add(before, best), 1e4f);
    return sn_scale(sn_vec3(roundf(best.x), roundf(best.y), roundf(best.z)), 1e-4f);
}

static sinew_status write_motion(writer *out, size_t frame_count, float step) {
    size_t count = (size_t)out->skeleton->count;
    sinew_transform *pose = SN_NEW(out->scratch, sinew_transform, count);
    sinew_matrix *frames = SN_NEW(out->scratch, sinew_matrix, count);
    sinew_quat *turns = SN_NEW(out->scratch, sinew_quat, count);
    sinew_vec3 *angles = SN_NEW(out->scratch, sinew_vec3, count);
    SN_TRY(sn_arena_status(out->scratch));
    char line[128], number[SN_NUMBER_SIZE];
    snprintf(line, sizeof line, "\nMOTION\nFrames: %zu\nFrame Time: %s\n", frame_count, sn_format_float(step, number));
    put(out, line);
    for (size_t frame = 0; frame < frame_count; frame++) {
        sinew_clip_sample(out->clip, (float)frame * step, pose);
        sinew_pose_frames(out->skeleton, pose, frames);
        for (size_t k = 0; k < count; k++) {
            int bone = out->order[k], parent = out->skeleton->bones[bone].parent;
            turns[bone] = sn_quat_mul(sn_matrix_decompose(&frames[bone]).rotation,
                                      sn_quat_inverse(out->skeleton->bones[bone].rotation));
            sinew_quat back = parent < 0 ? SN_QUAT_IDENTITY : sn_quat_inverse(turns[parent]);
            sinew_vec3 origin = parent < 0 ? sn_vec3(0, 0, 0) : sn_matrix_column(&frames[parent], 3);
            if (has_position(out, bone))
                put_three(out, sn_rotate(back, sn_sub(sn_matrix_column(&frames[bone], 3), origin)));
            angles[bone] = euler_angles(sn_quat_mul(back, turns[bone]), angles[bone]);
            put_three(out, angles[bone]);
        }
        put(out, "\n");
        SN_TRY(sn_arena_status(out->scratch));
        SN_TRY(sn_progress(out->scratch->context, (float)frame / (float)frame_count));
    }
    return SINEW_OK;
}

sinew_status sn_write_bvh(sn_arena *scratch, const sinew_skeleton *skeleton, const sinew_clip *clip, float rate,
                          sn_bytes *text) {
    sinew_context *context = scratch->context;
    writer *out = &(writer){.scratch = scratch, .skeleton = skeleton, .clip = clip};
    float duration = sinew_clip_duration(out->clip), steps = duration > 0 ? sn_max(roundf(duration * rate), 1) : 0;
    if (out->clip->bone_count != out->skeleton->count || out->skeleton->count == 0)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "clip \"%s\" has %d bones, and the skeleton has %d.",
                       out->clip->name, out->clip->bone_count, out->skeleton->count);
    if (!(rate > 1e-3f && rate < 1e5f && steps * (float)out->skeleton->count < (float)SN_MAX_BONE_KEYS))
        return sn_fail(context, SINEW_ERROR_ARGUMENT,
                       "clip \"%s\" cannot have %g frames a second. Choose a rate like 30.", out->clip->name,
                       (double)rate);
    SN_TRY(sn_begin_stage(context, "Writing"));
    SN_TRY(order_depth_first(out));
    write_hierarchy(out);
    SN_TRY(write_motion(out, (size_t)steps + 1, steps > 0 ? duration / steps : 1 / rate));
    *text = (sn_bytes){(const uint8_t *)out->text, out->size};
    return SINEW_OK;
}

sinew_status sinew_clip_save_bvh(sinew_context *context, const sinew_skeleton *skeleton, const sinew_clip *clip,
                                 float rate, const char *path) {
    sn_arena scratch = sn_arena_make(context);
    sn_bytes text;
    sinew_status status = sn_write_bvh(&scratch, skeleton, clip, rate, &text);
    if (status == SINEW_OK)
        status = sn_write_file(context, path, &text, 1);
    sn_arena_free(&scratch);
    return sn_blame(context, status, path);
}
