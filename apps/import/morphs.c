/* What assimp does not hand on of an FBX's morph targets is looked up in the file's bytes, by the BlendShapeChannel
   whose name a target bears: the weight that it rests at, and its place, since some versions shuffle them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import.h"

enum { LONGEST_NAME = 1024, TEXT_HEADER = 5 };

/* Channels of one name that disagree cannot be told apart, and get 0. */
static void note_weight(conversion *job, const char *name, size_t length, double percent) {
    char *key = memcpy(allocate(length + 1, 1), name, length);
    json_object *known = json_object_object_get(job->weight_of_channel, key);
    float weight = fabs(percent) < 1e6 ? (float)(percent / 100) : 0;
    set_number(job->weight_of_channel, key, known && json_object_get_double(known) != weight ? 0 : weight);
    if (!known)
        set_integer(job->place_of_channel, key, json_object_object_length(job->place_of_channel));
    free(key);
}

/* A text is an S, its length and its bytes, which here are the name and then the class. */
static void read_binary(conversion *job, const char *bytes, const char *end) {
    static const char class_name[] = "\0\1SubDeformer", mark[] = "\0\1SubDeformerS\x11\0\0\0BlendShapeChannel";
    for (const char *at = FIND(bytes, end, mark), *next; at; at = next) {
        next = FIND(at, end, mark);
        const char *name_end = at - (sizeof mark - 1), *value = FIND(at, next ? next : end, "\rDeformPercentD");
        double percent = 0;
        if (value && (size_t)(end - value) >= sizeof percent)
            memcpy(&percent, value, sizeof percent);
        for (size_t length = 0; length < LONGEST_NAME && length + TEXT_HEADER <= (size_t)(name_end - bytes); length++) {
            const char *name = name_end - length;
            uint32_t stated;
            memcpy(&stated, name - sizeof stated, sizeof stated);
            if (name[-TEXT_HEADER] == 'S' && stated == length + sizeof class_name - 1) {
                note_weight(job, name, length, percent);
                break;
            }
        }
    }
}

static void read_text(conversion *job, const char *bytes, const char *end) {
    static const char mark[] = "\"SubDeformer::";
    for (const char *name = FIND(bytes, end, mark), *next; name; name = next) {
        next = FIND(name, end, mark);
        const char *value = FIND(name, next ? next : end, "DeformPercent:");
        if (value)
            note_weight(job, name, strcspn(name, "\""), strtod(value, NULL));
    }
}

void find_morph_channels(conversion *job, const char *bytes, size_t size) {
    job->weight_of_channel = json_object_new_object();
    job->place_of_channel = json_object_new_object();
    (is_binary_fbx(bytes) ? read_binary : read_text)(job, bytes, bytes + size);
}

/* assimp names a target by its channel, by its shape, or as "channel.shape". */
static double look_up(json_object *by_channel, const struct aiAnimMesh *target) {
    struct aiString name = target->mName;
    json_object *found = json_object_object_get(by_channel, name.data);
    for (char *dot; !found && (dot = strrchr(name.data, '.'));) {
        *dot = '\0';
        found = json_object_object_get(by_channel, name.data);
    }
    return json_object_get_double(found);
}

void describe_targets(const conversion *job, const struct aiMesh *mesh, node *holder) {
    unsigned count = holder->target_count = mesh->mNumAnimMeshes;
    holder->target_weights = allocate(count, sizeof(float));
    holder->target_sources = allocate(count, sizeof(unsigned));
    holder->target_places = allocate(count, sizeof(unsigned));
    double *in_file = allocate(count, sizeof *in_file);
    for (unsigned i = 0; i < count; i++)
        in_file[i] = look_up(job->place_of_channel, mesh->mAnimMeshes[i]);
    for (unsigned i = 0; i < count; i++) {
        unsigned place = 0;
        for (unsigned other = 0; other < count; other++)
            place += in_file[other] < in_file[i] || (in_file[other] == in_file[i] && other < i);
        holder->target_places[i] = place;
        holder->target_sources[place] = i;
        holder->target_weights[place] = (float)look_up(job->weight_of_channel, mesh->mAnimMeshes[i]);
    }
    free(in_file);
}
