/* What assimp does not hand on of an FBX's morph targets is looked up in the file's bytes, by the BlendShapeChannel
   whose name a target bears: the weight that it rests at, and its place, since some versions shuffle them. Several
   meshes may have a channel of one name, so each is also filed under its node's. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "import.h"

enum { LONGEST_NAME = 1024, TEXT_HEADER = 5, ID_SIZE = 8, STEPS_TO_NODE = 3 }; /* by its BlendShape and its Geometry */

typedef struct object {
    int64_t id;
    const char *name;
    size_t name_length;
} object;

typedef struct file_index {
    conversion *job;
    json_object *parents, *node_names; /* by id */
} file_index;

typedef struct key {
    char text[2 * LONGEST_NAME + 2];
} key;

static key id_key(int64_t id) {
    key made;
    snprintf(made.text, sizeof made.text, "%" PRId64, id);
    return made;
}

static key channel_key(const char *node_name, const char *name, size_t length) {
    key made;
    snprintf(made.text, sizeof made.text, "%.*s\n%.*s", LONGEST_NAME, node_name,
             length < LONGEST_NAME ? (int)length : LONGEST_NAME, name);
    return made;
}

static void note_parent(const file_index *known, int64_t child, int64_t parent) {
    key own = id_key(child);
    if (!json_object_object_get(known->parents, own.text))
        set_integer(known->parents, own.text, parent);
}

static void note_node(const file_index *known, object found) {
    json_object_object_add(known->node_names, id_key(found.id).text,
                           json_object_new_string_len(found.name, (int)found.name_length));
}

/* Channels under one key that disagree cannot be told apart, and get 0. */
static void file_channel(conversion *job, key under, float weight) {
    json_object *known = json_object_object_get(job->weight_of_channel, under.text);
    set_number(job->weight_of_channel, under.text, known && json_object_get_double(known) != weight ? 0 : weight);
    if (!known)
        set_integer(job->place_of_channel, under.text, json_object_object_length(job->place_of_channel));
}

static void note_channel(const file_index *known, object channel, double percent) {
    float weight = fabs(percent) < 1e6 ? (float)(percent / 100) : 0;
    int64_t above = channel.id;
    for (int step = 0; step < STEPS_TO_NODE; step++)
        above = json_object_get_int64(json_object_object_get(known->parents, id_key(above).text));
    const char *node_name = json_object_get_string(json_object_object_get(known->node_names, id_key(above).text));
    file_channel(known->job, channel_key("", channel.name, channel.name_length), weight);
    if (node_name)
        file_channel(known->job, channel_key(node_name, channel.name, channel.name_length), weight);
}

static int64_t binary_id(const char *at) {
    int64_t id;
    memcpy(&id, at, sizeof id);
    return id;
}

/* The id comes first. Then a text: an S, its length and its bytes, which are the name, two bytes and the class. */
static bool read_binary_object(const char *bytes, const char *name_end, const char *class_name, object *found) {
    size_t room = (size_t)(name_end - bytes);
    for (size_t length = 0; length < LONGEST_NAME && length + TEXT_HEADER + ID_SIZE <= room; length++) {
        const char *name = name_end - length;
        uint32_t stated;
        memcpy(&stated, name - sizeof stated, sizeof stated);
        if (name[-TEXT_HEADER] == 'S' && stated == length + 2 + strlen(class_name)) {
            *found = (object){binary_id(name - TEXT_HEADER - ID_SIZE), name, length};
            return true;
        }
    }
    return false;
}

static void read_binary(const file_index *known, const char *bytes, const char *end) {
    static const char link[] = "\1CS\2\0\0\0OOL", model[] = "\0\1ModelS";
    static const char channel[] = "\0\1SubDeformerS\x11\0\0\0BlendShapeChannel";
    object found;
    for (const char *at = bytes; (at = FIND(at, end, link)) && end - at > 2 * ID_SIZE;)
        note_parent(known, binary_id(at), binary_id(at + ID_SIZE + 1));
    for (const char *at = bytes; (at = FIND(at, end, model));)
        if (read_binary_object(bytes, at - (sizeof model - 1), "Model", &found))
            note_node(known, found);
    for (const char *at = FIND(bytes, end, channel), *next; at; at = next) {
        next = FIND(at, end, channel);
        const char *value = FIND(at, next ? next : end, "\rDeformPercentD");
        double percent = 0;
        if (value && (size_t)(end - value) >= sizeof percent)
            memcpy(&percent, value, sizeof percent);
        if (read_binary_object(bytes, at - (sizeof channel - 1), "SubDeformer", &found))
            note_channel(known, found, percent);
    }
}

/* Reads `12, "Class::Name"`. */
static bool read_text_object(const char *at, const char *opening, object *found) {
    char *after;
    found->id = strtoll(at, &after, 10);
    after += strspn(after, ", \t");
    if (strncmp(after, opening, strlen(opening)) != 0)
        return false;
    found->name = after + strlen(opening);
    const char *close = memchr(found->name, '"', strnlen(found->name, LONGEST_NAME));
    found->name_length = close ? (size_t)(close - found->name) : 0;
    return close != NULL;
}

static void read_text(const file_index *known, const char *bytes, const char *end) {
    object found;
    for (char *at = (char *)bytes; (at = FIND(at, end, "\"OO\","));) {
        int64_t child = strtoll(at, &at, 10);
        note_parent(known, child, strtoll(at + strspn(at, ", \t"), NULL, 10));
    }
    for (const char *at = bytes; (at = FIND(at, end, "Model:"));)
        if (read_text_object(at, "\"Model::", &found))
            note_node(known, found);
    for (const char *at = FIND(bytes, end, "Deformer: "), *next; at; at = next) {
        next = FIND(at, end, "Deformer: ");
        const char *value = FIND(at, next ? next : end, "DeformPercent:");
        if (value && read_text_object(at, "\"SubDeformer::", &found))
            note_channel(known, found, strtod(value, NULL));
    }
}

void find_morph_channels(conversion *job, const char *bytes, size_t size) {
    job->weight_of_channel = json_object_new_object();
    job->place_of_channel = json_object_new_object();
    if (!FIND(bytes, bytes + size, "BlendShapeChannel"))
        return;
    file_index known = {job, json_object_new_object(), json_object_new_object()};
    (is_binary_fbx(bytes) ? read_binary : read_text)(&known, bytes, bytes + size);
    json_object_put(known.parents);
    json_object_put(known.node_names);
}

/* assimp names a target by its channel, by its shape, or as "channel.shape". NULL if there is no such channel. */
static json_object *look_up_under(json_object *by_channel, const char *node_name, const struct aiString *name) {
    json_object *found = NULL;
    for (size_t length = name->length + 1; !found && length-- > 0;)
        if (length == name->length || name->data[length] == '.')
            found = json_object_object_get(by_channel, channel_key(node_name, name->data, length).text);
    return found;
}

/* assimp renames nodes that share a name, and those go by the channel's alone. */
static double look_up(json_object *by_channel, const node *holder, const struct aiAnimMesh *target) {
    json_object *found = look_up_under(by_channel, holder->source->mName.data, &target->mName);
    return json_object_get_double(found ? found : look_up_under(by_channel, "", &target->mName));
}

void describe_targets(const conversion *job, const struct aiMesh *mesh, node *holder) {
    unsigned count = holder->target_count = mesh->mNumAnimMeshes;
    holder->target_weights = allocate(count, sizeof(float));
    holder->target_sources = allocate(count, sizeof(unsigned));
    holder->target_places = allocate(count, sizeof(unsigned));
    double *in_file = allocate(count, sizeof *in_file);
    for (unsigned i = 0; i < count; i++)
        in_file[i] = look_up(job->place_of_channel, holder, mesh->mAnimMeshes[i]);
    for (unsigned i = 0; i < count; i++) {
        unsigned place = 0;
        for (unsigned other = 0; other < count; other++)
            place += in_file[other] < in_file[i] || (in_file[other] == in_file[i] && other < i);
        holder->target_places[i] = place;
        holder->target_sources[place] = i;
        holder->target_weights[place] = (float)look_up(job->weight_of_channel, holder, mesh->mAnimMeshes[i]);
    }
    free(in_file);
}
