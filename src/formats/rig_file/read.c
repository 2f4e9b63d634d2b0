/* Reads a rig file. Fields that it does not know get a warning, so that a minor addition needs no new version. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "formats/fields.h"
#include "formats/rig_file/rig_file.h"

#define LARGEST_NUMBER 1e30f

/* Also if it is null. */
static bool is_stated(const sn_field *object, const char *key) {
    return json_object_object_get_ex(object->value, key, NULL);
}

static float number_at(const sn_field *object, const char *key, float fallback) {
    return sn_field_number(sn_field_member(object, key), -LARGEST_NUMBER, LARGEST_NUMBER, fallback);
}

static int whole_at(const sn_field *object, const char *key, int low, int high, int fallback) {
    return (int)sn_field_integer(sn_field_member(object, key), low, high, fallback);
}

static int word_at(const sn_field *object, const char *key, const char *const *words, int fallback) {
    sn_field field = sn_field_member(object, key);
    return field.value ? sn_field_choice(field, words) : fallback;
}

static void pair_at(const sn_field *object, const char *key, float *first, float *second) {
    float pair[2] = {*first, *second};
    sn_field_numbers(sn_field_member(object, key), pair, 2);
    *first = pair[0];
    *second = pair[1];
}

static sinew_quat rotation_at(const sn_field *object, const char *key) {
    float parts[4] = {0, 0, 0, 1};
    sn_field_numbers(sn_field_member(object, key), parts, 4);
    sinew_quat q = {parts[0], parts[1], parts[2], parts[3]};
    return fabsf(sn_quat_dot(q, q) - 1) <= 1e-6f ? q : sn_quat_unit(q);
}

static sinew_template_settings read_settings(sn_field field) {
    sn_field_expect_keys(&field, " kind faces up fingers spine neck tail ears jaw twist ");
    sinew_template_settings settings = sinew_template_defaults();
    settings.kind = (sinew_template)word_at(&field, "kind", sn_template_words, SINEW_TEMPLATE_AUTO);
    settings.faces = (sinew_axis)word_at(&field, "faces", sn_axis_words, SINEW_AXIS_AUTO);
    settings.up = (sinew_axis)word_at(&field, "up", sn_axis_words, SINEW_AXIS_AUTO);
    settings.fingers = (sinew_fingers)word_at(&field, "fingers", sn_finger_words, (int)settings.fingers);
    settings.spine = whole_at(&field, "spine", 1, SINEW_MAX_CHAIN, settings.spine);
    settings.neck = whole_at(&field, "neck", 1, SINEW_MAX_CHAIN, settings.neck);
    settings.tail = whole_at(&field, "tail", 0, SINEW_MAX_CHAIN, settings.tail);
    settings.ears = sn_field_flag(sn_field_member(&field, "ears"), settings.ears);
    settings.jaw = sn_field_flag(sn_field_member(&field, "jaw"), settings.jaw);
    settings.twist = whole_at(&field, "twist", 0, SINEW_MAX_TWIST, settings.twist);
    return settings;
}

/* -1 if the template lacks it. That is no mistake if the file was saved with another template, which had it. */
static int find_marker(sinew_template kind, const char *name, const sn_field *base) {
    for (int i = 0; i < sinew_marker_count(kind); i++)
        if (strcmp(sinew_marker_describe(kind, i)->name, name) == 0)
            return i;
    if (sn_field_ok(*base) && !is_stated(base, name))
        sn_warn(base->reader->memory->context, "unknown-marker",
                "the rig file's marker \"%s\" is not one of the %s template's, and is passed over. Check its spelling.",
                name, sn_template_words[kind]);
    return -1;
}

static void read_markers(const sn_field *root, sn_saved_rig *saved) {
    sn_field markers = sn_field_member(root, "markers"), base = sn_field_member(root, "base_markers");
    sinew_template kind = saved->settings.kind;
    for (int i = 0; i < sinew_marker_count(kind); i++) {
        const char *name = sinew_marker_describe(kind, i)->name;
        saved->marker_given[i] = sn_field_member(&markers, name).value != NULL;
        sn_field_vec3(sn_field_member(&markers, name), &saved->markers[i].position);
        sn_field_vec3(sn_field_member(&base, name), &saved->base_markers[i]);
    }
    SN_JSON_EACH (markers.value, marker)
        find_marker(kind, marker.key, &base);
    for (int absent = 0; absent < 2; absent++) {
        sn_field list = sn_field_member(root, absent ? "absent" : "doubtful");
        for (size_t i = 0; i < sn_field_length(list); i++) {
            int marker = find_marker(kind, sn_field_text(sn_field_item(&list, i), ""), &base);
            if (marker >= 0)
                *(absent ? &saved->markers[marker].absent : &saved->markers[marker].doubtful) = true;
        }
    }
}

static void read_envelope(sn_field field, sinew_envelope *envelope) {
    sn_field_expect_keys(&field, " radii distance weight multiply ");
    pair_at(&field, "radii", &envelope->head_radius, &envelope->tail_radius);
    envelope->distance = number_at(&field, "distance", envelope->distance);
    envelope->weight = number_at(&field, "weight", envelope->weight);
    envelope->multiply = sn_field_flag(sn_field_member(&field, "multiply"), envelope->multiply);
}

static void read_curve(sn_field field, sinew_bone_curve *curve) {
    sn_field_expect_keys(&field, " segments ease roll offset_in offset_out scale_in scale_out ");
    curve->segments = whole_at(&field, "segments", 1, SINEW_MAX_SEGMENTS, curve->segments);
    pair_at(&field, "ease", &curve->ease_in, &curve->ease_out);
    pair_at(&field, "roll", &curve->roll_in, &curve->roll_out);
    sn_field_vec2(sn_field_member(&field, "offset_in"), &curve->offset_in);
    sn_field_vec2(sn_field_member(&field, "offset_out"), &curve->offset_out);
    sn_field_vec3(sn_field_member(&field, "scale_in"), &curve->scale_in);
    sn_field_vec3(sn_field_member(&field, "scale_out"), &curve->scale_out);
}

static sn_saved_bone read_bone(const sn_field *item) {
    sn_field_expect_keys(item, " name parent head tail deforms part id envelope curve rotation ");
    sn_saved_bone saved = {.bone = sinew_bone_defaults(),
                           .parent_name = sn_field_text(sn_field_member(item, "parent"), NULL),
                           .parent_given = is_stated(item, "parent"),
                           .tail_given = is_stated(item, "tail"),
                           .part_given = is_stated(item, "part"),
                           .deforms_given = is_stated(item, "deforms")};
    sinew_bone *bone = &saved.bone;
    bone->name = sn_field_text(sn_field_required(item, "name"), "");
    if (!bone->name[0])
        sn_field_fail(sn_field_member(item, "name"), "is empty. Name the bone.");
    sn_field_vec3(sn_field_required(item, "head"), &bone->head);
    sn_field tail = sn_field_member(item, "tail");
    saved.has_tail = tail.value && !json_object_is_type(tail.value, json_type_string);
    if (saved.has_tail)
        sn_field_vec3(tail, &bone->tail);
    else
        saved.tail_name = sn_field_text(tail, NULL);
    bone->id = (uint32_t)whole_at(item, "id", 1, SN_MAX_BONE_ID, 0);
    bone->deforms = sn_field_flag(sn_field_member(item, "deforms"), true);
    bone->part = (sinew_body_part)word_at(item, "part", sn_part_words, SINEW_PART_UNKNOWN);
    bone->rotation = rotation_at(item, "rotation");
    read_envelope(sn_field_member(item, "envelope"), &bone->envelope);
    read_curve(sn_field_member(item, "curve"), &bone->curve);
    return saved;
}

static sn_saved_bones read_bones(sn_field list, uint32_t *last_id) {
    if (sn_field_length(list) > SN_MAX_RIG_BONES)
        sn_field_fail(list, "has more than the limit of %d bones. Remove some.", SN_MAX_RIG_BONES);
    sn_saved_bones bones = {sn_field_allocate(list, sn_field_length(list), sizeof *bones.items), 0, list.value != NULL};
    for (size_t i = 0; i < sn_field_length(list); i++) {
        sn_field item = sn_field_item(&list, i);
        sn_saved_bone bone = read_bone(&item);
        for (int k = 0; k < bones.count; k++) {
            if (strcmp(bones.items[k].bone.name, bone.bone.name) == 0)
                sn_field_fail(sn_field_member(&item, "name"), "is \"%s\". Give it a name that no other bone has.",
                              bone.bone.name);
            if (bones.items[k].bone.id == bone.bone.id) /* a line that was copied to make a new bone */
                bone.bone.id = 0;
        }
        *last_id = bone.bone.id > *last_id ? bone.bone.id : *last_id;
        bones.items[bones.count++] = bone;
    }
    return bones;
}

/* Keeps the pieces that differ from what was guessed. */
static void read_pieces(sn_field list, sn_saved_rig *saved) {
    saved->pieces = sn_field_allocate(list, sn_field_length(list), sizeof *saved->pieces);
    for (size_t i = 0; i < sn_field_length(list); i++) {
        sn_field item = sn_field_item(&list, i), guessed = sn_field_member(&item, "guessed");
        sn_field bone = sn_field_member(&item, "bone");
        sn_field_expect_keys(&item, " mesh at treatment bone guessed ");
        sn_saved_piece piece = {.kind = (sinew_treatment_kind)word_at(&item, "treatment", sn_treatment_words, 0)};
        sn_field_vec3(sn_field_required(&item, "at"), &piece.place);
        bool as_guessed = (int)piece.kind == word_at(&guessed, "treatment", sn_treatment_words, 0) &&
                          json_object_equal(bone.value, sn_field_member(&guessed, "bone").value);
        if (piece.kind == SINEW_TREAT_RIGID)
            piece.bone_name = sn_field_text(bone, NULL);
        if (piece.kind != SINEW_TREAT_GUESS && !as_guessed)
            saved->pieces[saved->piece_count++] = piece;
    }
}

static void read_steps(sn_field list, sn_saved_rig *saved) {
    saved->steps = sn_field_allocate(list, sn_field_length(list), sizeof *saved->steps);
    for (size_t i = 0; i < sn_field_length(list); i++) {
        sn_field item = sn_field_item(&list, i), ids = sn_field_member(&item, "bone_ids");
        sn_field_expect_keys(&item, " edit bone_ids ");
        int edit = sn_field_choice(sn_field_required(&item, "edit"), sn_weight_edit_words);
        saved->steps[saved->step_count++] =
            (sn_weight_step){(sinew_weight_edit)edit, saved->step_bone_count, sn_field_length(ids)};
        for (size_t k = 0; k < sn_field_length(ids); k++) {
            uint32_t id = (uint32_t)sn_field_integer(sn_field_item(&ids, k), 1, SN_MAX_BONE_ID, 1);
            (void)SN_PUSH(list.reader->memory, saved->step_bone_ids, saved->step_bone_count, id);
        }
    }
}

static void read_paint(sn_field list, sn_saved_rig *saved) {
    saved->paint = sn_field_allocate(list, sn_field_length(list), sizeof *saved->paint);
    for (size_t i = 0; i < sn_field_length(list); i++) {
        sn_field row = sn_field_item(&list, i);
        size_t length = sn_field_length(row);
        if (length < 5 || length % 2 == 0 || length > 3 + 2 * SINEW_MAX_INFLUENCES)
            sn_field_fail(row, "must be x, y and z, and then one to eight pairs of a bone's id and a share.");
        float place[3];
        for (size_t k = 0; k < 3; k++)
            place[k] = sn_field_number(sn_field_item(&row, k), -LARGEST_NUMBER, LARGEST_NUMBER, 0);
        sn_saved_paint paint = {sn_vec3(place[0], place[1], place[2])};
        for (size_t slot = 0; 4 + 2 * slot < sn_field_length(row); slot++) {
            paint.ids[slot] = (uint16_t)sn_field_integer(sn_field_item(&row, 3 + 2 * slot), 0, SN_MAX_BONE_ID, 0);
            paint.shares[slot] = sn_field_number(sn_field_item(&row, 4 + 2 * slot), 0, 1, 0);
        }
        saved->paint[saved->paint_count++] = paint;
    }
}

static void read_job(const sn_field *root, sn_rig_job *job, sn_saved_rig *saved) {
    sn_field model = sn_field_member(root, "model"), list = sn_field_member(root, "exclude");
    sn_field_expect_keys(&model, " file shape ");
    job->model_name = sn_path_name(sn_field_text(sn_field_member(&model, "file"), ""));
    saved->shape = strtoull(sn_field_text(sn_field_member(&model, "shape"), "0"), NULL, 16);
    job->prefix = sn_field_text(sn_field_member(root, "prefix"), "");
    job->excluded = sn_field_allocate(list, sn_field_length(list), sizeof *job->excluded);
    for (size_t i = 0; i < sn_field_length(list); i++)
        job->excluded[job->excluded_count++] = sn_field_text(sn_field_item(&list, i), "");
}

static void read_root(const sn_field *root, sn_rig_job *job, sn_saved_rig *saved) {
    sn_field_header(root, SN_RIG_FILE_FORMAT, SN_RIG_FILE_VERSION, true);
    sn_field_expect_keys(root, " format version model prefix exclude template markers doubtful absent"
                               " confidence bones pieces weights_from weight_edits paint base_template base_markers"
                               " base_bones base_origin base_rotation base_adopted last_id ");
    read_job(root, job, saved);
    saved->settings = read_settings(sn_field_member(root, "template"));
    saved->confidence = sn_clamp(number_at(root, "confidence", 1), 0, 1);
    read_markers(root, saved);
    saved->last_id = (uint32_t)whole_at(root, "last_id", 0, SN_MAX_BONE_ID, 0);
    saved->bones = read_bones(sn_field_member(root, "bones"), &saved->last_id);
    saved->base = read_bones(sn_field_member(root, "base_bones"), &saved->last_id);
    saved->base_settings = read_settings(sn_field_member(root, "base_template"));
    saved->placement = SN_TRANSFORM_IDENTITY;
    sn_field_vec3(sn_field_member(root, "base_origin"), &saved->placement.translation);
    saved->placement.rotation = rotation_at(root, "base_rotation");
    saved->adopted =
        sn_field_flag(sn_field_member(root, "base_adopted"), false) && saved->settings.kind == SINEW_TEMPLATE_CUSTOM;
    saved->adopted_weights = word_at(root, "weights_from", (const char *const[]){"heat", "model", NULL}, 0) == 1;
    read_pieces(sn_field_member(root, "pieces"), saved);
    read_steps(sn_field_member(root, "weight_edits"), saved);
    read_paint(sn_field_member(root, "paint"), saved);
}

sinew_status sn_rig_file_read(sn_arena *arena, sn_bytes text, sn_rig_job *job, sn_saved_rig *saved) {
    *job = (sn_rig_job){0};
    *saved = (sn_saved_rig){0};
    json_object *root;
    SN_TRY(sn_json_parse(arena->context, text, &root));
    sn_field_reader reader = {arena, "rig file", LARGEST_NUMBER};
    read_root(&(sn_field){&reader, root}, job, saved);
    json_object_put(root);
    return reader.status == SINEW_OK ? sn_arena_status(arena) : reader.status;
}
