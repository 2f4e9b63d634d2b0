/* The library skins the mesh, so that the page shows curved bones and Preserve Volume exactly as they are. */
#include "server/posing.h"

#include <stdlib.h>
#include <string.h>

/* FNV-1a. */
static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001B3u;
    return hash;
}

/* Changes whenever a pose or a clip that was made for the skeleton no longer fits it. */
static uint64_t skeleton_stamp(const sinew_skeleton *skeleton) {
    sinew_transform placement = sinew_skeleton_placement(skeleton);
    uint64_t hash = hash_bytes(0xCBF29CE484222325u, &placement, sizeof placement);
    for (int i = 0; i < sinew_skeleton_bone_count(skeleton); i++) {
        const sinew_bone *bone = sinew_skeleton_bone(skeleton, i);
        hash = hash_bytes(hash, bone->name, strlen(bone->name) + 1);
        hash = hash_bytes(hash, &bone->parent, sizeof bone->parent);
        hash = hash_bytes(hash, &bone->head, sizeof bone->head);
        hash = hash_bytes(hash, &bone->rotation, sizeof bone->rotation);
        hash = hash_bytes(hash, &bone->curve, sizeof bone->curve);
    }
    return hash;
}

static size_t pose_size(const posing *p) { return (size_t)p->count * sizeof *p->pose; }

void posing_close(editor *e) {
    if (!e->posing)
        return;
    sinew_anatomy_destroy(e->posing->anatomy);
    for (int step = 0; step < POSING_UNDO_STEPS; step++)
        json_object_put(e->posing->keyed_history[step]);
    free(e->posing->rest);
    free(e->posing->sent_positions);
    free(e->posing);
    e->posing = NULL;
}

static bool is_current(const editor *e) {
    return e->posing && e->posing->stamp == skeleton_stamp(sinew_rig_skeleton(e->rig));
}

posing *posing_get(editor *e, message *m) {
    enum { WORKING_POSES = 4 };
    if (is_current(e))
        return e->posing;
    posing_close(e);
    const sinew_skeleton *skeleton = sinew_rig_skeleton(e->rig);
    size_t count = (size_t)sinew_skeleton_bone_count(skeleton);
    if (count == 0) {
        message_fail(m, "There are no bones yet. Add some on the Bones tab.");
        return NULL;
    }
    posing *p = e->posing = calloc(1, sizeof *p);
    if (p)
        p->rest = calloc((WORKING_POSES + POSING_UNDO_STEPS) * count, sizeof *p->rest);
    if (!p || !p->rest || sinew_anatomy_create(e->context, skeleton, &p->anatomy) != SINEW_OK) {
        posing_close(e);
        message_out_of_memory(m);
        return NULL;
    }
    p->stamp = skeleton_stamp(skeleton);
    p->count = (int)count;
    p->pose = p->rest + count;
    p->shown = p->pose + count;
    p->grabbed = p->shown + count;
    p->history = p->grabbed + count;
    sinew_rest_pose(skeleton, p->rest);
    sinew_rest_pose(skeleton, p->pose);
    sinew_rest_pose(skeleton, p->grabbed);
    p->changed = true;
    return p;
}

const sinew_transform *posing_shown_pose(const editor *e) {
    return e->posing && e->posing->sent_positions ? e->posing->shown : NULL;
}

static void remember(editor *e) {
    posing *p = e->posing;
    if (p->history_revision != sinew_rig_revision(e->rig))
        p->history_at = 0;
    if (p->history_at == POSING_UNDO_STEPS) {
        json_object_put(p->keyed_history[0]);
        memmove(p->history, p->history + p->count, (size_t)--p->history_at * pose_size(p));
        for (int step = 0; step < POSING_UNDO_STEPS; step++)
            p->keyed_history[step] = step < p->history_at ? p->keyed_history[step + 1] : NULL;
    }
    json_object_put(p->keyed_history[p->history_at]);
    p->keyed_history[p->history_at] = json_object_get(e->keyed);
    memcpy(p->history + (size_t)p->history_at * (size_t)p->count, p->pose, pose_size(p));
    memcpy(p->grabbed, p->pose, pose_size(p));
    p->history_count = ++p->history_at;
    p->history_revision = sinew_rig_revision(e->rig);
}

posing *posing_begin_change(editor *e, message *m) {
    bool continues = message_has(m, "begin") && !message_flag(m, "begin");
    posing *p = message_failed(m) ? NULL : posing_get(e, m);
    if (p && !continues)
        remember(e);
    if (p)
        p->changed = true;
    return p;
}

bool posing_can_step(const editor *e, int direction) {
    const posing *p = e->posing;
    return p && p->history_revision == sinew_rig_revision(e->rig) &&
           (direction < 0 ? p->history_at > 0 : p->history_at < p->history_count);
}

/* The step's pose and the present one change places, so that the step can be taken back again. */
void posing_step(editor *e, int direction) {
    posing *p = e->posing;
    int step = direction < 0 ? --p->history_at : p->history_at++;
    sinew_transform *kept = p->history + (size_t)step * (size_t)p->count;
    memcpy(p->grabbed, kept, pose_size(p));
    memcpy(kept, p->pose, pose_size(p));
    memcpy(p->pose, p->grabbed, pose_size(p));
    json_object *clips = p->keyed_history[step];
    p->keyed_history[step] = e->keyed;
    e->keyed = clips;
    p->changed = true;
}

void posing_show_clip(editor *e, const sinew_clip *clip, float time) {
    sinew_clip_sample(clip, time, e->posing->pose);
    e->posing->flexing = false;
    e->posing->changed = true;
}

static void add_rotations(message *m, json_object *posed, const char *key, const sinew_transform *pose, int count) {
    sinew_quat *rotations = message_reserve_array(m, posed, key, ARRAY_F32, 4 * (size_t)count);
    for (int i = 0; rotations && i < count; i++)
        rotations[i] = pose[i].rotation;
}

static void add_bones(editor *e, message *m, json_object *posed) {
    posing *p = e->posing;
    const sinew_skeleton *skeleton = sinew_rig_skeleton(e->rig);
    memcpy(p->shown, p->pose, pose_size(p));
    if (p->flexing)
        sinew_pose_flex(skeleton, p->flexed[0], p->phase, p->shown);
    if (p->flexing && p->flexed[1] >= 0)
        sinew_pose_flex(skeleton, p->flexed[1], p->phase, p->shown);
    add_rotations(m, posed, "restRotations", p->rest, p->count);
    add_rotations(m, posed, "rotations", p->pose, p->count);
    sinew_matrix *frames = message_reserve_array(m, posed, "frames", ARRAY_F32, 12 * (size_t)p->count);
    if (frames)
        sinew_pose_frames(skeleton, p->shown, frames);
    sinew_drive_twist(skeleton, SINEW_FAR_END_PARENT, p->shown);
}

/* Sends only the vertices that have moved, unless that is most of them. */
static void add_moved(message *m, json_object *posed, const sinew_vec3 *before, const sinew_vertices_out *now,
                      size_t count) {
    uint32_t *moved = before ? malloc(count * sizeof *moved) : NULL;
    size_t moved_count = 0;
    for (size_t i = 0; moved && i < count; i++)
        if (memcmp(&before[i], (const sinew_vec3 *)now->positions + i, sizeof *before) != 0)
            moved[moved_count++] = (uint32_t)i;
    const uint32_t *rows = moved_count < count / 2 ? moved : NULL;
    count = rows ? moved_count : count;
    message_add_array(m, posed, "vertices", ARRAY_U32, rows, count);
    message_add_rows(m, posed, "positions", ARRAY_F32, now->positions, 3, rows, count);
    message_add_rows(m, posed, "normals", ARRAY_F32, now->normals, 3, rows, count);
    free(moved);
}

static void add_vertices(editor *e, message *m, json_object *posed, bool whole) {
    posing *p = e->posing;
    sinew_model *model = sinew_project_model(e->project);
    sinew_mesh mesh = sinew_model_mesh(model);
    sinew_appearance look = {0};
    sinew_model_appearance(e->context, model, &look); /* without it, there are no normals to turn */
    sinew_vec3 *skinned = malloc(2 * mesh.vertex_count * sizeof *skinned);
    sinew_vertices rest = {.positions = mesh.positions, .normals = look.normals};
    sinew_vertices_out out = {.positions = skinned,
                              .normals = skinned && look.normals ? skinned + mesh.vertex_count : NULL};
    sinew_skin_method method = e->preserve_volume ? SINEW_SKIN_DUAL_QUATERNION : SINEW_SKIN_LINEAR;
    if (!skinned)
        message_out_of_memory(m);
    else if (sinew_skin_pose(e->context, sinew_rig_skeleton(e->rig), p->shown, sinew_rig_weights(e->rig), method, &rest,
                             &out) == SINEW_OK) {
        add_moved(m, posed, whole ? NULL : p->sent_positions, &out, mesh.vertex_count);
        sinew_vec3 *old = p->sent_positions;
        p->sent_positions = skinned;
        skinned = old;
    }
    free(skinned);
}

bool posing_send(editor *e, message *m, bool whole, bool weights_changed) {
    if (!is_current(e) || !sinew_rig_weights(e->rig))
        posing_close(e);
    posing *p = e->posing;
    bool posed = p && (p->flexing || memcmp(p->pose, p->rest, pose_size(p)) != 0);
    bool changed = posed != e->pose_shown || (p && p->changed) || (posed && weights_changed);
    e->pose_shown = posed;
    if (!changed && !whole)
        return false;
    json_object *object = put_object(m->reply, "posed");
    put_flag(object, "atRest", !posed);
    if (!p)
        return changed;
    p->changed = false;
    add_bones(e, m, object);
    if (posed)
        add_vertices(e, m, object, whole);
    else {
        free(p->sent_positions);
        p->sent_positions = NULL;
    }
    return changed;
}
