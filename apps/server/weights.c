/* The Weights tab: brushes, whole-model edits and loose pieces. */
#include <float.h>
#include <stdlib.h>

#include "server/editor.h"

static const char TREATMENTS[] = "guess|skin|rigid|cloth|follower";

static sinew_status make_weights(editor *e, message *m) {
    sinew_status status =
        sinew_rig_template(e->rig)->kind == SINEW_TEMPLATE_CUSTOM ? SINEW_OK : markers_show_skeleton(e);
    if (status != SINEW_OK)
        return status;
    if (sinew_skeleton_bone_count(sinew_rig_skeleton(e->rig)) == 0)
        return message_fail(m, "There are no bones yet. Add some on the Bones tab.");
    status = sinew_rig_make_weights(e->context, e->rig);
    e->model_changed = e->model_changed && status != SINEW_OK;
    return status;
}

static sinew_status edit_weights(editor *e, message *m) {
    int edit = message_choice(m, "edit", "smooth|clean_up|left_to_right|right_to_left|heat|envelope");
    size_t count = message_has(m, "bones") ? message_list_length(m, "bones") : 0;
    int *bones = calloc(count + 1, sizeof *bones);
    if (!bones)
        return message_out_of_memory(m);
    for (size_t i = 0; i < count; i++)
        bones[i] = editor_find_bone(e, m, message_list_integer(m, "bones", i, 0, UINT32_MAX));
    sinew_status status = message_failed(m)
                              ? SINEW_ERROR_ARGUMENT
                              : sinew_rig_edit_weights(e->context, e->rig, (sinew_weight_edit)edit, bones, count);
    free(bones);
    return status;
}

/* "points" holds the dabs that have gathered since the last request, three numbers each. */
static sinew_status paint(editor *e, message *m) {
    enum { MOST_DABS = 64 };
    sinew_brush brush = sinew_brush_defaults();
    brush.kind = (sinew_brush_kind)message_choice(m, "brush", "add|subtract|smooth|set");
    brush.bone = editor_read_bone(e, m, "bone");
    brush.radius = message_number(m, "radius", FLT_MIN, FLT_MAX);
    brush.strength = message_number(m, "strength", 0, 1);
    brush.share = message_number(m, "share", 0, 1);
    brush.mirror = message_flag(m, "mirror");
    sinew_vec3 points[MOST_DABS];
    size_t count = message_list_length(m, "points") / 3;
    message_numbers(m, "points", (float *)points, 3 * (count < MOST_DABS ? count : MOST_DABS));
    sinew_status status = message_failed(m) ? SINEW_ERROR_ARGUMENT : SINEW_OK;
    for (size_t i = 0; status == SINEW_OK && i < count; i++)
        status = sinew_rig_paint(e->context, e->rig, &brush, points[i]);
    return status;
}

static sinew_status clear_paint(editor *e, message *m) {
    (void)m;
    return sinew_rig_clear_paint(e->context, e->rig);
}

static int64_t read_piece(editor *e, message *m, int64_t least) {
    return message_integer(m, "piece", least, (int64_t)sinew_surface_piece_count(sinew_rig_surface(e->rig)) - 1);
}

static sinew_status pick_piece(editor *e, message *m) {
    e->piece = read_piece(e, m, -1);
    return SINEW_OK;
}

static sinew_status set_treatment(editor *e, message *m) {
    size_t piece = (size_t)read_piece(e, m, 0);
    sinew_treatment treatment = {(sinew_treatment_kind)message_choice(m, "treatment", TREATMENTS),
                                 message_has(m, "bone") ? editor_read_bone(e, m, "bone") : -1};
    return message_failed(m) ? SINEW_ERROR_ARGUMENT : sinew_rig_set_treatment(e->context, e->rig, piece, treatment);
}

static void describe_piece(editor *e, json_object *object) {
    const sinew_skeleton *skeleton = sinew_rig_skeleton(e->rig);
    bool chosen = false;
    sinew_treatment treatment = sinew_rig_treatment(e->rig, (size_t)e->piece, &chosen);
    put_integer(object, "index", e->piece);
    put_choice(object, "treatment", TREATMENTS, (int)treatment.kind);
    put_flag(object, "chosen", chosen);
    if (treatment.bone >= 0 && treatment.bone < sinew_skeleton_bone_count(skeleton))
        put_integer(object, "bone", sinew_skeleton_bone(skeleton, treatment.bone)->id);
}

static void describe(editor *e, json_object *state) {
    if (!sinew_rig_weights(e->rig))
        return;
    json_object *weights = put_object(state, "weights");
    put_flag(weights, "stale", e->model_changed || sinew_rig_weights_are_stale(e->rig));
    put_integer(weights, "painted", (int64_t)sinew_rig_painted_count(e->rig));
    put_integer(weights, "pieceCount", (int64_t)sinew_surface_piece_count(sinew_rig_surface(e->rig)));
    if (e->piece >= 0)
        describe_piece(e, put_object(weights, "piece"));
}

static const editor_command commands[] = {
    {"make_weights", make_weights, COMMAND_NEEDS_MODEL | COMMAND_SLOW},
    {"edit_weights", edit_weights, COMMAND_NEEDS_WEIGHTS | COMMAND_SLOW},
    {"paint", paint, COMMAND_NEEDS_WEIGHTS | COMMAND_IN_GESTURE},
    {"clear_paint", clear_paint, COMMAND_NEEDS_WEIGHTS},
    {"pick_piece", pick_piece, COMMAND_NEEDS_WEIGHTS},
    {"set_treatment", set_treatment, COMMAND_NEEDS_WEIGHTS},
    {0},
};

const editor_part weights_part = {commands, describe, NULL};
