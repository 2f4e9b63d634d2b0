/* Writes a rig file, laid out for people: one marker, bone or piece a line. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/rig_file/rig_file.h"

/* After a failed allocation it takes no more, and the arena tells. */
typedef struct writer {
    sn_arena *arena;
    char *text;
    size_t length;
} writer;

static void put_bytes(writer *out, const char *bytes, size_t count) {
    if (out->arena->failed || !SN_RESERVE(out->arena, out->text, out->length + count))
        return;
    memcpy(out->text + out->length, bytes, count);
    out->length += count;
}

/* For the file's own short words, not for users' text. */
SN_PRINTF(2, 3) static void put(writer *out, const char *format, ...) {
    char text[256];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    put_bytes(out, text, strlen(text));
}

static void put_text(writer *out, const char *text) {
    put(out, "\"");
    while (*text) {
        size_t length = sn_utf8_length(text);
        if (length == 0)
            put(out, "?");
        else if (*text == '"' || *text == '\\')
            put(out, "\\%c", *text);
        else if ((unsigned char)*text < ' ')
            put(out, "\\u%04x", (unsigned)*text);
        else
            put_bytes(out, text, length);
        text += length ? length : 1;
    }
    put(out, "\"");
}

static void put_number(writer *out, float value) {
    char text[SN_NUMBER_SIZE];
    /* JSON readers take "-0" for an integer, and lose the sign. */
    const char *digits = value == 0 && signbit(value) ? "-0.0" : sn_format_float(value, text);
    put_bytes(out, digits, strlen(digits));
}

static void put_numbers(writer *out, const char *before, const float *values, int count) {
    put(out, "%s[", before);
    for (int i = 0; i < count; i++) {
        put_bytes(out, ", ", i ? 2 : 0);
        put_number(out, values[i]);
    }
    put(out, "]");
}

static void put_point(writer *out, const char *before, sinew_vec3 point) {
    put_numbers(out, before, (const float[]){point.x, point.y, point.z}, 3);
}

static void put_rotation(writer *out, const char *before, sinew_quat q) {
    put_numbers(out, before, (const float[]){q.x, q.y, q.z, q.w}, 4);
}

static const char *truth(bool value) { return value ? "true" : "false"; }

/* Starts an item of a list that has one a line. */
static void start_line(writer *out, size_t index) { put(out, "%s\n    ", index ? "," : ""); }

static void end_lines(writer *out, size_t count, char bracket) { put(out, "%s%c,\n", count ? "\n  " : "", bracket); }

static void put_settings(writer *out, const char *key, const sinew_template_settings *settings) {
    put(out, "  \"%s\": {\"kind\": \"%s\", \"faces\": \"%s\", \"up\": \"%s\", \"fingers\": \"%s\", ", key,
        sn_template_words[settings->kind], sn_axis_words[settings->faces], sn_axis_words[settings->up],
        sn_finger_words[settings->fingers]);
    put(out, "\"spine\": %d, \"neck\": %d, \"tail\": %d, \"ears\": %s, \"jaw\": %s, \"twist\": %d},\n", settings->spine,
        settings->neck, settings->tail, truth(settings->ears), truth(settings->jaw), settings->twist);
}

static void put_job(writer *out, const sn_rig_job *job, const sinew_rig *rig) {
    put(out, "{\n  \"format\": \"%s\",\n  \"version\": %d,\n  \"model\": {\"file\": ", SN_RIG_FILE_FORMAT,
        SN_RIG_FILE_VERSION);
    put_text(out, job->model_name);
    put(out, ", \"shape\": \"%016llx\"},\n  \"prefix\": ", (unsigned long long)sn_shape_hash(rig));
    put_text(out, job->prefix);
    put(out, ",\n  \"exclude\": [");
    for (size_t i = 0; i < job->excluded_count; i++) {
        put(out, "%s", i ? ", " : "");
        put_text(out, job->excluded[i]);
    }
    put(out, "],\n");
}

static int marker_count(const sn_rig_state *state) {
    return state->has_markers ? sinew_marker_count(state->settings.kind) : 0;
}

static void put_markers(writer *out, const char *key, const sn_rig_state *state) {
    put(out, "  \"%s\": {", key);
    for (int i = 0; i < marker_count(state); i++) {
        start_line(out, (size_t)i);
        put(out, "\"%s\"", sinew_marker_describe(state->settings.kind, i)->name);
        put_point(out, ": ", state->markers[i].position);
    }
    end_lines(out, (size_t)marker_count(state), '}');
}

static void put_marker_flags(writer *out, const sn_rig_state *state) {
    for (int absent = 0; absent < 2; absent++) {
        put(out, "  \"%s\": [", absent ? "absent" : "doubtful");
        for (int i = 0, listed = 0; i < marker_count(state); i++)
            if (absent ? state->markers[i].absent : state->markers[i].doubtful)
                put(out, "%s\"%s\"", listed++ ? ", " : "", sinew_marker_describe(state->settings.kind, i)->name);
        put(out, "],\n");
    }
    put(out, "  \"confidence\": ");
    put_number(out, state->confidence);
    put(out, ",\n");
}

static void put_bone_name(writer *out, const char *before, const sinew_skeleton *skeleton, uint32_t id) {
    int bone = sinew_skeleton_find_id(skeleton, id);
    put(out, "%s%s", before, bone < 0 ? "null" : "");
    if (bone >= 0)
        put_text(out, skeleton->bones[bone].name);
}

static bool same_envelope(const sinew_envelope *a, const sinew_envelope *b) {
    return a->head_radius == b->head_radius && a->tail_radius == b->tail_radius && a->distance == b->distance &&
           a->weight == b->weight && a->multiply == b->multiply;
}

static void put_shape_settings(writer *out, const sinew_bone *bone) {
    const sinew_bone plain = sinew_bone_defaults();
    const sinew_envelope *envelope = &bone->envelope;
    if (!same_envelope(envelope, &plain.envelope)) {
        put_numbers(out, ", \"envelope\": {\"radii\": ", (const float[]){envelope->head_radius, envelope->tail_radius},
                    2);
        put(out, ", \"distance\": ");
        put_number(out, envelope->distance);
        put(out, ", \"weight\": ");
        put_number(out, envelope->weight);
        put(out, ", \"multiply\": %s}", truth(envelope->multiply));
    }
    const sinew_bone_curve *curve = &bone->curve;
    if (memcmp(curve, &plain.curve, sizeof *curve) != 0) {
        put(out, ", \"curve\": {\"segments\": %d", curve->segments);
        put_numbers(out, ", \"ease\": ", (const float[]){curve->ease_in, curve->ease_out}, 2);
        put_numbers(out, ", \"roll\": ", (const float[]){curve->roll_in, curve->roll_out}, 2);
        put_numbers(out, ", \"offset_in\": ", (const float[]){curve->offset_in.x, curve->offset_in.y}, 2);
        put_numbers(out, ", \"offset_out\": ", (const float[]){curve->offset_out.x, curve->offset_out.y}, 2);
        put_point(out, ", \"scale_in\": ", curve->scale_in);
        put_point(out, ", \"scale_out\": ", curve->scale_out);
        put(out, "}");
    }
}

static sinew_status put_bones(writer *out, const char *key, const sinew_skeleton *skeleton, bool with_rotations) {
    sn_drafts drafts;
    SN_TRY(sn_drafts_from(out->arena, skeleton, &drafts));
    put(out, "  \"%s\": [", key);
    for (int i = 0; i < drafts.count; i++) {
        const sn_draft *draft = &drafts.items[i];
        start_line(out, (size_t)i);
        put_bone_name(out, "{\"name\": ", skeleton, draft->bone.id);
        put_bone_name(out, ", \"parent\": ", skeleton, draft->parent_id);
        put_point(out, ", \"head\": ", draft->bone.head);
        if (draft->has_tail && !draft->tail_id)
            put_point(out, ", \"tail\": ", draft->bone.tail);
        else
            put_bone_name(out, ", \"tail\": ", skeleton, draft->tail_id);
        put(out, ", \"deforms\": %s, \"part\": \"%s\", \"id\": %u", truth(draft->bone.deforms),
            sn_part_words[draft->bone.part], (unsigned)draft->bone.id);
        put_shape_settings(out, &draft->bone);
        if (with_rotations)
            put_rotation(out, ", \"rotation\": ", draft->bone.rotation);
        put(out, "}");
    }
    end_lines(out, (size_t)drafts.count, ']');
    return SINEW_OK;
}

static void put_piece(writer *out, const sn_rig_state *state, size_t piece, const sinew_part_info *part,
                      sinew_vec3 place) {
    bool chosen = state->chosen[piece].kind != SINEW_TREAT_GUESS;
    sn_piece_treatment treatment = chosen ? state->chosen[piece] : state->guessed[piece];
    put(out, "{\"mesh\": ");
    put_text(out, part->node_name[0] ? part->node_name : part->mesh_name);
    put_point(out, ", \"at\": ", place);
    put(out, ", \"treatment\": \"%s\"", sn_treatment_words[treatment.kind]);
    put_bone_name(out, ", \"bone\": ", state->skeleton, treatment.bone_id);
    if (!chosen) {
        put(out, ", \"guessed\": {\"treatment\": \"%s\"", sn_treatment_words[treatment.kind]);
        put_bone_name(out, ", \"bone\": ", state->skeleton, treatment.bone_id);
        put(out, "}");
    }
    put(out, "}");
}

/* A piece is named by its first vertex that a triangle uses. */
static sinew_status put_pieces(writer *out, const sinew_model *model, const sinew_rig *rig) {
    const sinew_surface *surface = rig->surface;
    bool *listed = SN_NEW(out->arena, bool, surface->piece_count);
    SN_TRY(sn_arena_status(out->arena));
    size_t count = 0;
    put(out, "  \"pieces\": [");
    for (size_t i = 0; i < sinew_model_part_count(model); i++) {
        const sinew_part_info *part = sinew_model_part(model, i);
        for (size_t vertex = part->first_vertex; vertex < part->first_vertex + part->vertex_count; vertex++) {
            uint32_t welded = surface->welded_of[vertex], piece = surface->piece_of[welded];
            if (listed[piece] || surface->neighbour_starts[welded] == surface->neighbour_starts[welded + 1])
                continue;
            listed[piece] = true;
            start_line(out, count++);
            put_piece(out, sn_rig_now(rig), piece, part, rig->mesh.positions[vertex]);
        }
    }
    end_lines(out, count, ']');
    return SINEW_OK;
}

static void put_steps(writer *out, const sn_rig_state *state) {
    put(out, "  \"weights_from\": \"%s\",\n  \"weight_edits\": [", state->adopted_weights ? "model" : "heat");
    for (size_t i = 0; i < state->step_count; i++) {
        const sn_weight_step *step = &state->steps[i];
        start_line(out, i);
        put(out, "{\"edit\": \"%s\", \"bone_ids\": [", sn_weight_edit_words[step->edit]);
        for (size_t k = 0; k < step->bone_count; k++)
            put(out, "%s%u", k ? ", " : "", (unsigned)state->step_bone_ids[step->first_bone + k]);
        put(out, "]}");
    }
    end_lines(out, state->step_count, ']');
}

static void put_paint(writer *out, const sinew_rig *rig) {
    size_t count = 0;
    put(out, "  \"paint\": [");
    for (size_t welded = 0; welded < rig->surface->vertex_count; welded++) {
        sn_row row;
        if (!sn_paint_row(sn_rig_now(rig), welded, &row))
            continue;
        sinew_vec3 place = rig->mesh.positions[rig->surface->source_of[welded]];
        float numbers[3 + 2 * SINEW_MAX_INFLUENCES] = {place.x, place.y, place.z};
        for (int i = 0; i < row.count; i++) {
            numbers[3 + 2 * i] = row.bones[i];
            numbers[4 + 2 * i] = row.shares[i];
        }
        start_line(out, count++);
        put_numbers(out, "", numbers, 3 + 2 * row.count);
    }
    end_lines(out, count, ']');
}

static sinew_status put_base(writer *out, const sn_rig_state *state) {
    put_settings(out, "base_template", &state->settings);
    put_markers(out, "base_markers", state);
    SN_TRY(put_bones(out, "base_bones", state->base, true));
    put_point(out, "  \"base_origin\": ", state->base->placement.translation);
    put_rotation(out, ",\n  \"base_rotation\": ", state->base->placement.rotation);
    put(out, ",\n  \"base_adopted\": %s,\n", truth(state->adopted));
    return SINEW_OK;
}

sinew_status sn_rig_file_write(sn_arena *arena, const sn_rig_job *job, const sinew_model *model, const sinew_rig *rig,
                               sn_bytes *text) {
    const sn_rig_state *state = sn_rig_now(rig);
    writer out = {.arena = arena};
    put_job(&out, job, rig);
    put_settings(&out, "template", &state->settings);
    put_markers(&out, "markers", state);
    put_marker_flags(&out, state);
    SN_TRY(put_bones(&out, "bones", state->skeleton, false));
    SN_TRY(put_pieces(&out, model, rig));
    put_steps(&out, state);
    put_paint(&out, rig);
    if (state->built)
        SN_TRY(put_base(&out, state));
    put(&out, "  \"last_id\": %u\n}\n", (unsigned)state->last_id);
    *text = (sn_bytes){(const uint8_t *)out.text, out.length};
    return sn_arena_status(arena);
}
