/* Clips: the keys of nodes and of morph targets, in seconds and metres. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import.h"

typedef struct clip {
    conversion *job;
    const struct aiAnimation *source;
    json_object *item;
    float *last_times; /* of the track before, which most tracks share */
    size_t last_count;
    int last_input;
} clip;

typedef struct track {
    size_t count, width;
    float *times, *values;
} track;

static track start_track(size_t room, size_t width) {
    return (track){0, width, allocate(room, sizeof(float)), allocate(room * width, sizeof(float))};
}

/* glTF's times start at zero or later and rise. A key that does not rise replaces the one before. */
static float *add_key(const clip *made, track *keys, double tick) {
    double rate = made->source->mTicksPerSecond != 0 ? made->source->mTicksPerSecond : 25;
    float time = fmaxf((float)(tick / rate), 0);
    if (keys->count == 0 || time > keys->times[keys->count - 1])
        keys->times[keys->count++] = time;
    return keys->values + (keys->count - 1) * keys->width;
}

static void shorten_if_still(track *keys) {
    for (size_t i = keys->width; i < keys->count * keys->width; i++)
        if (keys->values[i] != keys->values[i % keys->width])
            return;
    if (keys->count > 2) {
        keys->times[1] = keys->times[keys->count - 1];
        keys->count = 2;
    }
}

static void add_channel(clip *made, int target, const char *path, track keys) {
    if (keys.count == 0)
        return;
    shorten_if_still(&keys);
    if (!made->item) {
        made->item = append(made->job->root, "animations", NULL);
        if (made->source->mName.length > 0)
            json_object_object_add(made->item, "name", new_text(made->source->mName.data));
    }
    if (keys.count != made->last_count || memcmp(keys.times, made->last_times, keys.count * sizeof(float)) != 0)
        made->last_input = add_accessor(made->job, keys.times, keys.count, 1, COMPONENT_FLOAT, true);
    free(made->last_times);
    made->last_times = keys.times;
    made->last_count = keys.count;
    int index, width = strcmp(path, "weights") == 0 ? 1 : (int)keys.width;
    json_object *sampler = append(made->item, "samplers", &index), *channel = append(made->item, "channels", NULL);
    set_integer(sampler, "input", made->last_input);
    set_integer(
        sampler, "output",
        add_accessor(made->job, keys.values, keys.count * keys.width / (size_t)width, width, COMPONENT_FLOAT, false));
    free(keys.values);
    set_integer(channel, "sampler", index);
    set_integer(need_object(channel, "target"), "node", target);
    json_object_object_add(need_object(channel, "target"), "path", new_text(path));
}

static track vector_track(const clip *made, const struct aiVectorKey *source, unsigned count, float factor) {
    track keys = start_track(count, 3);
    for (unsigned i = 0; i < count; i++) {
        vector value = source[i].mValue;
        aiVector3Scale(&value, factor);
        memcpy(add_key(made, &keys, source[i].mTime), &value, sizeof value);
    }
    return keys;
}

static track rotation_track(const clip *made, const struct aiQuatKey *source, unsigned count) {
    track keys = start_track(count, 4);
    struct aiQuaternion last = {.w = 1};
    for (unsigned i = 0; i < count; i++) {
        struct aiQuaternion q = unit_rotation(source[i].mValue);
        if (q.w * last.w + q.x * last.x + q.y * last.y + q.z * last.z < 0)
            q = (struct aiQuaternion){-q.w, -q.x, -q.y, -q.z};
        memcpy(add_key(made, &keys, source[i].mTime), (float[]){q.x, q.y, q.z, q.w}, 4 * sizeof(float));
        last = q;
    }
    return keys;
}

/* A key lists only the targets that are keyed at its time. The others lie between their own keys, or at `rest`. */
static void fill_gaps(track *keys, size_t target, float rest) {
    float *values = keys->values + target;
    size_t width = keys->width, before = SIZE_MAX;
    for (size_t next = 0; next <= keys->count; next++) {
        if (next < keys->count && isnan(values[next * width]))
            continue;
        float to = next < keys->count ? values[next * width] : before == SIZE_MAX ? rest : values[before * width];
        for (size_t i = before + 1; i < next; i++) {
            bool between = before != SIZE_MAX && next < keys->count;
            float left = between ? (keys->times[next] - keys->times[i]) / (keys->times[next] - keys->times[before]) : 0;
            values[i * width] = between ? to + left * (values[before * width] - to) : to;
        }
        before = next;
    }
}

static track morph_track(const clip *made, const struct aiMeshMorphAnim *source, const node *holder) {
    size_t target_count = holder->target_count;
    track keys = start_track(source->mNumKeys, target_count);
    for (size_t i = 0; i < source->mNumKeys * target_count; i++)
        keys.values[i] = NAN;
    for (const struct aiMeshMorphKey *key = source->mKeys; key < source->mKeys + source->mNumKeys; key++) {
        float *weights = add_key(made, &keys, key->mTime);
        for (unsigned i = 0; i < key->mNumValuesAndWeights; i++)
            if (key->mValues[i] < target_count)
                weights[holder->target_places[key->mValues[i]]] = (float)key->mWeights[i];
    }
    for (size_t target = 0; target < target_count; target++)
        fill_gaps(&keys, target, holder->target_weights[target]);
    return keys;
}

/* A morph channel is named after its node or its mesh, in FBX with "*" and a number after it. */
static int morphed_node(const conversion *job, const char *name) {
    size_t length = strcspn(name, "*");
    for (int i = 0; i < job->node_count; i++) {
        const struct aiNode *source = job->nodes[i].source;
        if (job->nodes[i].target_count == 0)
            continue;
        const struct aiString *names[] = {&source->mName, &job->scene->mMeshes[source->mMeshes[0]]->mName};
        for (int k = 0; k < 2; k++)
            if (names[k]->length == length && strncmp(names[k]->data, name, length) == 0)
                return i;
    }
    return -1;
}

static void convert_clip(conversion *job, const struct aiAnimation *source) {
    clip made = {job, source};
    bool *moved = allocate((size_t)job->node_count, sizeof *moved);
    bool *morphed = allocate((size_t)job->node_count, sizeof *morphed);
    for (unsigned i = 0; i < source->mNumChannels; i++) {
        const struct aiNodeAnim *keys = source->mChannels[i];
        int target = find_node(job, keys->mNodeName.data);
        if (target <= 0 || moved[target])
            continue;
        moved[target] = true;
        float scale = job->nodes[target].parent == 0 ? job->top_scale : 1;
        add_channel(&made, target, "translation",
                    vector_track(&made, keys->mPositionKeys, keys->mNumPositionKeys, scale * job->metres));
        add_channel(&made, target, "rotation", rotation_track(&made, keys->mRotationKeys, keys->mNumRotationKeys));
        add_channel(&made, target, "scale", vector_track(&made, keys->mScalingKeys, keys->mNumScalingKeys, scale));
    }
    for (unsigned i = 0; i < source->mNumMorphMeshChannels; i++) {
        const struct aiMeshMorphAnim *keys = source->mMorphMeshChannels[i];
        int target = morphed_node(job, keys->mName.data);
        if (target < 0 || morphed[target])
            continue;
        morphed[target] = true;
        add_channel(&made, target, "weights", morph_track(&made, keys, &job->nodes[target]));
    }
    free(moved);
    free(morphed);
}

void convert_clips(conversion *job) {
    for (unsigned i = 0; i < job->scene->mNumAnimations; i++)
        convert_clip(job, job->scene->mAnimations[i]);
}
