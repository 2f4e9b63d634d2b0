/* Reads a rig file. Fields that it does not know are passed over, so that a minor addition needs no new version. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "formats/json.h"
#include "formats/rig_file/rig_file.h"

#define LARGEST_NUMBER 1e30

/* The first fault is kept, and each getter goes on with a harmless value. A field that is left out or null gives
   the fallback. */
typedef struct reader {
    sn_arena *arena;
    sinew_status status;
    char where[160]; /* the list item being read, for messages */
} reader;

static void expected(reader *in, const char *key, const char *what) {
    if (in->status == SINEW_OK)
        in->status = sn_fail(in->arena->context, SINEW_ERROR_MALFORMED, "%s\"%s\" must be %s.", in->where, key, what);
}

static void enter(reader *in, const char *list, size_t index) {
    snprintf(in->where, sizeof in->where, "in item %zu of \"%s\", ", index + 1, list);
}

static bool going_well(reader *in) {
    if (in->status == SINEW_OK)
        in->status = sn_arena_status(in->arena);
    return in->status == SINEW_OK;
}

static json_object *field(json_object *object, const char *key) { return json_object_object_get(object, key); }

static bool has(json_object *object, const char *key) { return json_object_object_get_ex(object, key, NULL); }

static json_object *typed(reader *in, json_object *value, const char *key, json_type type, const char *what) {
    if (!value || json_object_is_type(value, type))
        return value;
    expected(in, key, what);
    return NULL;
}

static json_object *object_at(reader *in, json_object *object, const char *key) {
    return typed(in, field(object, key), key, json_type_object, "an object in { }");
}

static size_t list_at(reader *in, json_object *object, const char *key, json_object **list) {
    *list = typed(in, field(object, key), key, json_type_array, "a list in [ ]");
    return *list ? json_object_array_length(*list) : 0;
}

static const char *as_text(reader *in, json_object *value, const char *key, const char *fallback) {
    value = typed(in, value, key, json_type_string, "text in quotes");
    const char *text = value ? sn_arena_text(in->arena, json_object_get_string(value)) : NULL;
    return text ? text : fallback;
}

static const char *text_at(reader *in, json_object *object, const char *key, const char *fallback) {
    return as_text(in, field(object, key), key, fallback);
}

static bool truth_at(reader *in, json_object *object, const char *key, bool fallback) {
    json_object *value = typed(in, field(object, key), key, json_type_boolean, "true or false");
    return value ? json_object_get_boolean(value) : fallback;
}

static bool is_number(json_object *value) {
    return (json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int)) &&
           fabs(json_object_get_double(value)) <= LARGEST_NUMBER;
}

static float number_at(reader *in, json_object *object, const char *key, float fallback) {
    json_object *value = field(object, key);
    if (value && !is_number(value))
        expected(in, key, "a number");
    return is_number(value) ? (float)json_object_get_double(value) : fallback;
}

static int as_whole(reader *in, json_object *value, const char *key, int low, int high) {
    double number = is_number(value) ? json_object_get_double(value) : NAN;
    if (number >= low && number <= high && number == floor(number))
        return (int)number;
    char what[64];
    snprintf(what, sizeof what, "a whole number from %d to %d", low, high);
    expected(in, key, what);
    return low;
}

static int whole_at(reader *in, json_object *object, const char *key, int low, int high, int fallback) {
    return field(object, key) ? as_whole(in, field(object, key), key, low, high) : fallback;
}

static int word_at(reader *in, json_object *object, const char *key, const char *const *words, int fallback) {
    const char *text = text_at(in, object, key, NULL);
    char what[256] = "one of";
    for (int i = 0; text && words[i]; i++) {
        if (sn_equals_folded(text, words[i]))
            return i;
        snprintf(what + strlen(what), sizeof what - strlen(what), "%s %s", i ? "," : "", words[i]);
    }
    if (text)
        expected(in, key, what);
    return fallback;
}

/* Returns whether the field is there. */
static bool numbers_at(reader *in, json_object *object, const char *key, size_t count, float *const *numbers) {
    json_object *list = field(object, key);
    bool valid = json_object_is_type(list, json_type_array) && json_object_array_length(list) == count;
    for (size_t i = 0; valid && i < count; i++)
        valid = is_number(json_object_array_get_idx(list, i));
    for (size_t i = 0; valid && i < count; i++)
        *numbers[i] = (float)json_object_get_double(json_object_array_get_idx(list, i));
    if (list && !valid)
        expected(in, key,
                 count == 2   ? "two numbers in [ ]"
                 : count == 3 ? "three numbers in [ ]"
                              : "four numbers in [ ]");
    return valid;
}

static bool point_at(reader *in, json_object *object, const char *key, sinew_vec3 *point) {
    return numbers_at(in, object, key, 3, (float *const[]){&point->x, &point->y, &point->z});
}

static sinew_quat rotation_at(reader *in, json_object *object, const char *key) {
    sinew_quat q = SN_QUAT_IDENTITY;
    numbers_at(in, object, key, 4, (float *const[]){&q.x, &q.y, &q.z, &q.w});
    return fabsf(sn_quat_dot(q, q) - 1) <= 1e-6f ? q : sn_quat_unit(q);
}

static sinew_template_settings read_settings(reader *in, json_object *root, const char *key) {
    json_object *object = object_at(in, root, key);
    sinew_template_settings settings = sinew_template_defaults();
    settings.kind = (sinew_template)word_at(in, object, "kind", sn_template_words, SINEW_TEMPLATE_AUTO);
    settings.faces = (sinew_axis)word_at(in, object, "faces", sn_axis_words, SINEW_AXIS_AUTO);
    settings.up = (sinew_axis)word_at(in, object, "up", sn_axis_words, SINEW_AXIS_AUTO);
    settings.fingers = (sinew_fingers)word_at(in, object, "fingers", sn_finger_words, (int)settings.fingers);
    settings.spine = whole_at(in, object, "spine", 1, SINEW_MAX_CHAIN, settings.spine);
    settings.neck = whole_at(in, object, "neck", 1, SINEW_MAX_CHAIN, settings.neck);
    settings.tail = whole_at(in, object, "tail", 0, SINEW_MAX_CHAIN, settings.tail);
    settings.ears = truth_at(in, object, "ears", settings.ears);
    settings.jaw = truth_at(in, object, "jaw", settings.jaw);
    settings.twist = whole_at(in, object, "twist", 0, SINEW_MAX_TWIST, settings.twist);
    return settings;
}

static bool list_holds(reader *in, json_object *root, const char *key, const char *word) {
    json_object *list;
    for (size_t i = 0, count = list_at(in, root, key, &list); i < count; i++) {
        json_object *item = json_object_array_get_idx(list, i);
        if (json_object_is_type(item, json_type_string) && strcmp(json_object_get_string(item), word) == 0)
            return true;
    }
    return false;
}

static void read_markers(reader *in, json_object *root, sn_saved_rig *saved) {
    json_object *markers = object_at(in, root, "markers"), *base = object_at(in, root, "base_markers");
    sinew_template kind = saved->settings.kind;
    for (int i = 0; i < sinew_marker_count(kind); i++) {
        const char *name = sinew_marker_describe(kind, i)->name;
        saved->marker_given[i] = point_at(in, markers, name, &saved->markers[i].position);
        saved->markers[i].doubtful = list_holds(in, root, "doubtful", name);
        saved->markers[i].absent = list_holds(in, root, "absent", name);
        point_at(in, base, name, &saved->base_markers[i]);
    }
    if (!markers || !going_well(in))
        return;
    json_object_object_foreach(markers, name, unused) {
        (void)unused;
        int i = 0;
        while (i < sinew_marker_count(kind) && strcmp(sinew_marker_describe(kind, i)->name, name) != 0)
            i++;
        if (i == sinew_marker_count(kind) && !has(base, name))
            sn_warn(in->arena->context, "unknown-marker",
                    "the rig file's marker \"%s\" is not one of the %s template's, "
                    "and is passed over. Check its spelling.",
                    name, sn_template_words[kind]);
    }
}

static void read_shape_settings(reader *in, json_object *object, sinew_bone *bone) {
    json_object *fields = object_at(in, object, "envelope");
    sinew_envelope *envelope = &bone->envelope;
    numbers_at(in, fields, "radii", 2, (float *const[]){&envelope->head_radius, &envelope->tail_radius});
    envelope->distance = number_at(in, fields, "distance", envelope->distance);
    envelope->weight = number_at(in, fields, "weight", envelope->weight);
    envelope->multiply = truth_at(in, fields, "multiply", envelope->multiply);

    fields = object_at(in, object, "curve");
    sinew_bone_curve *curve = &bone->curve;
    curve->segments = whole_at(in, fields, "segments", 1, 32, curve->segments);
    numbers_at(in, fields, "ease", 2, (float *const[]){&curve->ease_in, &curve->ease_out});
    numbers_at(in, fields, "roll", 2, (float *const[]){&curve->roll_in, &curve->roll_out});
    numbers_at(in, fields, "offset_in", 2, (float *const[]){&curve->offset_in.x, &curve->offset_in.y});
    numbers_at(in, fields, "offset_out", 2, (float *const[]){&curve->offset_out.x, &curve->offset_out.y});
    point_at(in, fields, "scale_in", &curve->scale_in);
    point_at(in, fields, "scale_out", &curve->scale_out);
}

static sn_saved_bone read_bone(reader *in, json_object *object) {
    sn_saved_bone saved = {.bone = sinew_bone_defaults(),
                           .parent_name = text_at(in, object, "parent", NULL),
                           .parent_given = has(object, "parent"),
                           .tail_given = has(object, "tail"),
                           .part_given = has(object, "part"),
                           .deforms_given = has(object, "deforms")};
    sinew_bone *bone = &saved.bone;
    bone->name = text_at(in, object, "name", "");
    if (!bone->name[0] && going_well(in))
        expected(in, "name", "given");
    if (!point_at(in, object, "head", &bone->head))
        expected(in, "head", "given");
    if (json_object_is_type(field(object, "tail"), json_type_string))
        saved.tail_name = text_at(in, object, "tail", NULL);
    else
        saved.has_tail = point_at(in, object, "tail", &bone->tail);
    bone->id = (uint32_t)whole_at(in, object, "id", 1, SN_MAX_BONE_ID, 0);
    bone->deforms = truth_at(in, object, "deforms", true);
    bone->part = (sinew_body_part)word_at(in, object, "part", sn_part_words, SINEW_PART_UNKNOWN);
    bone->rotation = rotation_at(in, object, "rotation");
    read_shape_settings(in, object, bone);
    return saved;
}

static sn_saved_bones read_bones(reader *in, json_object *root, const char *key, uint32_t *last_id) {
    json_object *list;
    size_t count = list_at(in, root, key, &list);
    if (count > SN_MAX_RIG_BONES)
        expected(in, key, "a list of at most 4096 bones");
    sn_saved_bones bones = {going_well(in) ? SN_NEW(in->arena, sn_saved_bone, count) : NULL, 0, list != NULL};
    for (size_t i = 0; i < count && going_well(in); i++) {
        enter(in, key, i);
        sn_saved_bone bone = read_bone(in, json_object_array_get_idx(list, i));
        for (int k = 0; k < bones.count && going_well(in); k++) {
            if (strcmp(bones.items[k].bone.name, bone.bone.name) == 0)
                expected(in, "name", "one that no other bone has");
            if (bones.items[k].bone.id == bone.bone.id) /* a line that was copied to make a new bone */
                bone.bone.id = 0;
        }
        *last_id = bone.bone.id > *last_id ? bone.bone.id : *last_id;
        bones.items[bones.count++] = bone;
    }
    in->where[0] = '\0';
    return bones;
}

/* Keeps the pieces that differ from what was guessed. */
static void read_pieces(reader *in, json_object *root, sn_saved_rig *saved) {
    json_object *list;
    for (size_t i = 0, count = list_at(in, root, "pieces", &list); i < count && going_well(in); i++) {
        enter(in, "pieces", i);
        json_object *object = json_object_array_get_idx(list, i), *guessed = object_at(in, object, "guessed");
        sn_saved_piece piece = {.kind = (sinew_treatment_kind)word_at(in, object, "treatment", sn_treatment_words, 0)};
        if (!point_at(in, object, "at", &piece.place))
            expected(in, "at", "given");
        bool as_guessed = (int)piece.kind == word_at(in, guessed, "treatment", sn_treatment_words, 0) &&
                          json_object_equal(field(object, "bone"), field(guessed, "bone"));
        if (piece.kind == SINEW_TREAT_RIGID)
            piece.bone_name = text_at(in, object, "bone", NULL);
        if (piece.kind != SINEW_TREAT_GUESS && !as_guessed)
            SN_PUSH(in->arena, saved->pieces, saved->piece_count, piece);
    }
    in->where[0] = '\0';
}

static void read_steps(reader *in, json_object *root, sn_saved_rig *saved) {
    static const char *const sources[] = {"heat", "model", NULL};
    saved->adopted_weights = word_at(in, root, "weights_from", sources, 0) == 1;
    json_object *list, *ids;
    for (size_t i = 0, count = list_at(in, root, "weight_edits", &list); i < count && going_well(in); i++) {
        enter(in, "weight_edits", i);
        json_object *object = json_object_array_get_idx(list, i);
        if (!field(object, "edit"))
            expected(in, "edit", "given");
        sn_weight_step step = {(sinew_weight_edit)word_at(in, object, "edit", sn_weight_edit_words, 0),
                               saved->step_bone_count, list_at(in, object, "bone_ids", &ids)};
        for (size_t k = 0; k < step.bone_count; k++) {
            int id = as_whole(in, json_object_array_get_idx(ids, k), "bone_ids", 1, SN_MAX_BONE_ID);
            SN_PUSH(in->arena, saved->step_bone_ids, saved->step_bone_count, (uint32_t)id);
        }
        SN_PUSH(in->arena, saved->steps, saved->step_count, step);
    }
    in->where[0] = '\0';
}

static bool read_paint_row(json_object *row, sn_saved_paint *paint) {
    size_t length = json_object_is_type(row, json_type_array) ? json_object_array_length(row) : 0;
    float numbers[3 + 2 * SINEW_MAX_INFLUENCES] = {0};
    if (length < 5 || length % 2 == 0 || length > SN_COUNT(numbers))
        return false;
    for (size_t i = 0; i < length; i++) {
        if (!is_number(json_object_array_get_idx(row, i)))
            return false;
        numbers[i] = (float)json_object_get_double(json_object_array_get_idx(row, i));
    }
    paint->place = sn_vec3(numbers[0], numbers[1], numbers[2]);
    for (size_t slot = 0; slot < SINEW_MAX_INFLUENCES; slot++) {
        float id = numbers[3 + 2 * slot], share = numbers[4 + 2 * slot];
        if (id < 0 || id > SN_MAX_BONE_ID || id != floorf(id) || share < 0 || share > 1)
            return false;
        paint->ids[slot] = (uint16_t)id;
        paint->shares[slot] = share;
    }
    return true;
}

static void read_paint(reader *in, json_object *root, sn_saved_rig *saved) {
    json_object *list;
    for (size_t i = 0, count = list_at(in, root, "paint", &list); i < count && going_well(in); i++) {
        sn_saved_paint paint;
        if (read_paint_row(json_object_array_get_idx(list, i), &paint)) {
            SN_PUSH(in->arena, saved->paint, saved->paint_count, paint);
            continue;
        }
        snprintf(in->where, sizeof in->where, "item %zu of ", i + 1);
        expected(in, "paint", "x, y and z, and then one to eight pairs of a bone's id and a share from 0 to 1");
    }
}

static void read_job(reader *in, json_object *root, sn_rig_job *job, sn_saved_rig *saved) {
    json_object *model = object_at(in, root, "model"), *list;
    job->model_name = sn_path_name(text_at(in, model, "file", ""));
    saved->shape = strtoull(text_at(in, model, "shape", "0"), NULL, 16);
    job->prefix = text_at(in, root, "prefix", "");
    for (size_t i = 0, count = list_at(in, root, "exclude", &list); i < count && going_well(in); i++) {
        const char *name = as_text(in, json_object_array_get_idx(list, i), "exclude", "");
        SN_PUSH(in->arena, job->excluded, job->excluded_count, name);
    }
}

static sinew_status read_root(reader *in, json_object *root, sn_rig_job *job, sn_saved_rig *saved) {
    sinew_context *context = in->arena->context;
    const char *format = json_object_get_string(field(root, "format"));
    if (!format || strcmp(format, SN_RIG_FILE_FORMAT) != 0)
        return sn_fail(context, SINEW_ERROR_MALFORMED, "it is no rig file: its \"format\" is not \"%s\".",
                       SN_RIG_FILE_FORMAT);
    int version = as_whole(in, field(root, "version"), "version", 1, INT32_MAX);
    if (version > SN_RIG_FILE_VERSION)
        return sn_fail(context, SINEW_ERROR_UNSUPPORTED,
                       "it is a rig file of version %d, and this Sinew reads up to %d. "
                       "Update Sinew.",
                       version, SN_RIG_FILE_VERSION);
    read_job(in, root, job, saved);
    saved->settings = read_settings(in, root, "template");
    saved->confidence = sn_clamp(number_at(in, root, "confidence", 1), 0, 1);
    read_markers(in, root, saved);
    saved->last_id = (uint32_t)whole_at(in, root, "last_id", 0, SN_MAX_BONE_ID, 0);
    saved->bones = read_bones(in, root, "bones", &saved->last_id);
    saved->base = read_bones(in, root, "base_bones", &saved->last_id);
    saved->base_settings = read_settings(in, root, "base_template");
    saved->placement = SN_TRANSFORM_IDENTITY;
    point_at(in, root, "base_origin", &saved->placement.translation);
    saved->placement.rotation = rotation_at(in, root, "base_rotation");
    saved->adopted = truth_at(in, root, "base_adopted", false) && saved->settings.kind == SINEW_TEMPLATE_CUSTOM;
    read_pieces(in, root, saved);
    read_steps(in, root, saved);
    read_paint(in, root, saved);
    going_well(in);
    return in->status;
}

sinew_status sn_rig_file_read(sn_arena *arena, sn_bytes text, sn_rig_job *job, sn_saved_rig *saved) {
    *job = (sn_rig_job){0};
    *saved = (sn_saved_rig){0};
    json_object *root;
    SN_TRY(sn_json_parse(arena->context, text, &root));
    sinew_status status = read_root(&(reader){.arena = arena}, root, job, saved);
    json_object_put(root);
    return status;
}
