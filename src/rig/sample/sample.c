#include "rig/sample/sculpt.h"

struct sinew_sample {
    sn_arena memory;
    sn_sculpt_mesh mesh;
    sinew_skeleton *skeleton;
    sinew_material material;
};

void sinew_sample_defaults_into(sinew_sample_options *made, size_t size, sinew_sample_kind kind) {
    sinew_sample_options defaults = {.size = sizeof defaults,
                                     .kind = kind,
                                     .cell = 0.011f,
                                     .crisp = true,
                                     .head_size = 1,
                                     .girth = 1,
                                     .leg_length = 1,
                                     .neck_length = 1,
                                     .trunk_length = 1,
                                     .arm_length = 1,
                                     .arm_droop = 0.6f,
                                     .elbow_bend = 0.1f,
                                     .leg_spread = 0.05f,
                                     .fingers = 5,
                                     .tail_length = 1,
                                     .tail_curl = 0.9f,
                                     .ears = true};
    sn_hand_out(made, size, &defaults);
}

static sinew_status check_options(sinew_context *context, const sinew_sample_options *options) {
    const struct {
        const char *name;
        float value, low, high;
    } ranges[] = {
        {"kind", (float)options->kind, SINEW_SAMPLE_PERSON, SINEW_SAMPLE_ANIMAL},
        {"cell", options->cell, 0.002f, 0.1f},
        {"head size", options->head_size, 0.25f, 4},
        {"girth", options->girth, 0.25f, 4},
        {"leg length", options->leg_length, 0.25f, 4},
        {"neck length", options->neck_length, 0.25f, 4},
        {"trunk length", options->trunk_length, 0.25f, 4},
        {"arm length", options->arm_length, 0.25f, 4},
        {"tail length", options->tail_length, 0, 4},
        {"number of fingers", (float)options->fingers, 0, 5},
        {"stride", options->stride, -SN_PI, SN_PI},
        {"arm droop", options->arm_droop, -SN_PI, SN_PI},
        {"elbow bend", options->elbow_bend, -SN_PI, SN_PI},
        {"leg spread", options->leg_spread, -SN_PI, SN_PI},
        {"tail curl", options->tail_curl, -SN_PI, SN_PI},
    };
    for (size_t i = 0; i < SN_COUNT(ranges); i++)
        if (!(ranges[i].value >= ranges[i].low && ranges[i].value <= ranges[i].high))
            return sn_fail(context, SINEW_ERROR_ARGUMENT, "a sample's %s must be from %g to %g, not %g.",
                           ranges[i].name, ranges[i].low, ranges[i].high, ranges[i].value);
    return SINEW_OK;
}

static sinew_status make(sinew_context *context, const sinew_sample_options *options, sn_arena *scratch,
                         sinew_sample *sample) {
    SN_TRY(sn_begin_stage(context, "Modelling"));
    SN_TRY(sinew_skeleton_create(context, &sample->skeleton));
    sn_sculpt *sculpt = SN_NEW(scratch, sn_sculpt, 1);
    SN_TRY(sn_arena_status(scratch));
    sculpt->context = context;
    sculpt->options = options;
    sculpt->skeleton = sample->skeleton;
    bool person = options->kind == SINEW_SAMPLE_PERSON;
    (person ? sn_sculpt_person : sn_sculpt_animal)(sculpt);
    SN_TRY(sculpt->status);
    sample->material = (sinew_material){.name = person ? "Person" : "Animal", .colour = {1, 1, 1, 1}};
    SN_TRY(sn_sculpt_surface(sculpt, &sample->memory, scratch, &sample->mesh));
    return sn_sculpt_finish(sculpt, &sample->memory, scratch, &sample->mesh);
}

sinew_status sinew_sample_create(sinew_context *context, const sinew_sample_options *options, sinew_sample **sample) {
    *sample = NULL;
    sinew_sample_options chosen = sinew_sample_defaults(SINEW_SAMPLE_PERSON);
    sn_overlay_options(&chosen, options);
    SN_TRY(check_options(context, &chosen));
    sinew_sample *made = sn_arena_new_owner(context, sizeof *made);
    if (!made)
        return SINEW_ERROR_MEMORY;
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = make(context, &chosen, &scratch, made);
    sn_arena_free(&scratch);
    if (status == SINEW_OK)
        *sample = made;
    else
        sinew_sample_destroy(made);
    return status;
}

void sinew_sample_destroy(sinew_sample *sample) {
    if (!sample)
        return;
    sinew_skeleton_destroy(sample->skeleton);
    sn_arena_free(&sample->memory);
}

sinew_mesh sinew_sample_mesh(const sinew_sample *sample) {
    const sn_sculpt_mesh *mesh = &sample->mesh;
    return (sinew_mesh){mesh->positions, mesh->vertex_count, mesh->indices, mesh->index_count / 3};
}

sinew_appearance sinew_sample_appearance(const sinew_sample *sample) {
    return (sinew_appearance){.normals = sample->mesh.normals,
                              .colours = sample->mesh.colours,
                              .materials = &sample->material,
                              .material_count = 1};
}

const sinew_skeleton *sinew_sample_skeleton(const sinew_sample *sample) { return sample->skeleton; }
