#include "support/editing.h"

#include <stdlib.h>

static sinew_context *sample_context;
static sinew_sample *samples[2];

static void free_samples(void) {
    sinew_sample_destroy(samples[0]);
    sinew_sample_destroy(samples[1]);
    sinew_context_destroy(sample_context);
}

sinew_mesh editing_sample(sinew_sample_kind kind) {
    if (!sample_context) {
        assert_int_equal(sinew_context_create(NULL, &sample_context), SINEW_OK);
        atexit(free_samples);
    }
    if (!samples[kind]) {
        sinew_sample_options options = sinew_sample_defaults(kind);
        options.cell = 0.03f;
        options.crisp = false;
        options.arm_droop = 0;
        assert_ok(sample_context, sinew_sample_create(sample_context, &options, &samples[kind]));
    }
    return sinew_sample_mesh(samples[kind]);
}

sinew_rig *editing_sample_rig(sinew_context *context, sinew_sample_kind kind) {
    sinew_mesh mesh = editing_sample(kind);
    sinew_rig *rig;
    assert_ok(context, sinew_rig_create(context, &mesh, NULL, &rig));
    assert_ok(context, sinew_rig_complete(context, rig));
    sinew_rig_forget_history(rig);
    return rig;
}

sinew_mesh editing_tubes(const float *places, int count) {
    enum { MOST = 4 };
    static sinew_vec3 positions[MOST * TUBE_VERTICES];
    static uint32_t indices[MOST * TUBE_VERTICES * 6];
    assert_between(count, 1, MOST);
    size_t corners = 0;
    for (int tube = 0; tube < count; tube++) {
        for (int ring = 0; ring < TUBE_RINGS; ring++) {
            for (int side = 0; side <= TUBE_SIDES; side++) {
                float angle = 2 * SN_PI * (float)(side % TUBE_SIDES) / TUBE_SIDES;
                uint32_t at = (uint32_t)tube_vertex(tube, ring, side), above = at + TUBE_SIDES + 1;
                positions[at] = sn_vec3(places[tube] + 0.1f * sinf(angle), 0.1f * (float)ring, 0.1f * cosf(angle));
                if (ring + 1 == TUBE_RINGS || side == TUBE_SIDES)
                    continue;
                memcpy(indices + corners, (uint32_t[]){at, at + 1, above + 1, at, above + 1, above}, 24);
                corners += 6;
            }
        }
    }
    return (sinew_mesh){positions, (size_t)count * TUBE_VERTICES, indices, corners / 3};
}

static int add_joint(sinew_context *context, sinew_rig *rig, int parent, const char *name, sinew_vec3 head,
                     bool deforms) {
    int added;
    assert_ok(context, sinew_rig_add_bone(context, rig, parent, name, head, &added));
    sinew_bone bone = bone_named(rig, name);
    bone.deforms = deforms;
    assert_ok(context, sinew_rig_set_bone(context, rig, added, &bone));
    return added;
}

sinew_rig *editing_tubes_rig(sinew_context *context, float apart, sinew_mesh *mesh) {
    *mesh = editing_tubes((float[]){apart, -apart}, 2);
    sinew_template_settings settings = sinew_template_defaults();
    settings.kind = SINEW_TEMPLATE_CUSTOM;
    settings.faces = SINEW_AXIS_PLUS_Z;
    settings.up = SINEW_AXIS_PLUS_Y;
    sinew_rig *rig;
    assert_ok(context, sinew_rig_create(context, mesh, NULL, &rig));
    assert_ok(context, sinew_rig_set_template(context, rig, &settings));
    assert_ok(context, sinew_rig_build_skeleton(context, rig));
    int root = add_joint(context, rig, -1, "Root", sn_vec3(0, 2, 0), false);
    int upper = add_joint(context, rig, root, "Upper_L", sn_vec3(apart, 2, 0), true);
    int lower = add_joint(context, rig, upper, "Lower_L", sn_vec3(apart, 1, 0), true);
    add_joint(context, rig, lower, "End_L", sn_vec3(apart, 0, 0), false);
    assert_ok(context, sinew_rig_mirror_bone(context, rig, upper));
    assert_ok(context, sinew_rig_make_weights(context, rig));
    sinew_rig_forget_history(rig);
    return rig;
}

void editing_save_mesh(sinew_context *context, const sinew_mesh *mesh, const char *path) {
    sinew_model *model;
    assert_ok(context, sinew_model_from_mesh(context, "Body", mesh, NULL, &model));
    assert_ok(context, sinew_model_save(context, model, path));
    sinew_model_destroy(model);
}

int bone_index(const sinew_rig *rig, const char *name) {
    int index = sinew_skeleton_find(sinew_rig_skeleton(rig), name);
    if (index < 0)
        fail_msg("there is no bone named %s", name);
    return index;
}

sinew_bone bone_named(const sinew_rig *rig, const char *name) {
    return *sinew_skeleton_bone(sinew_rig_skeleton(rig), bone_index(rig, name));
}

int marker_index(const sinew_rig *rig, const char *name) {
    sinew_template kind = sinew_rig_template(rig)->kind;
    for (int i = 0; i < sinew_marker_count(kind); i++)
        if (strcmp(sinew_marker_describe(kind, i)->name, name) == 0)
            return i;
    fail_msg("there is no marker named %s", name);
    return -1;
}

float share_of(const sinew_rig *rig, size_t vertex, const char *bone) {
    return sinew_weights_share(sinew_rig_weights(rig), vertex, bone_index(rig, bone));
}

void assert_weights_whole(const sinew_rig *rig) {
    const sinew_weights *weights = sinew_rig_weights(rig);
    assert_non_null(weights);
    const uint16_t *bones = sinew_weights_bones(weights);
    const float *shares = sinew_weights_shares(weights);
    for (size_t vertex = 0; vertex < sinew_weights_vertex_count(weights); vertex++, bones += 4, shares += 4) {
        assert_near(shares[0] + shares[1] + shares[2] + shares[3], 1, 5e-7);
        for (int slot = 0; slot < 4; slot++) {
            assert_between(shares[slot], 0, slot ? shares[slot - 1] : 1);
            assert_true(shares[slot] ? sinew_skeleton_bone(sinew_rig_skeleton(rig), bones[slot])->deforms
                                     : bones[slot] == 0);
        }
    }
}

uint64_t editing_hash(const sinew_rig *rig) {
    uint64_t hash = 0;
    for (int i = 0; sinew_rig_markers(rig) && i < sinew_marker_count(sinew_rig_template(rig)->kind); i++)
        hash = sn_hash(hash, &sinew_rig_markers(rig)[i].position, sizeof(sinew_vec3));
    for (int i = 0; i < sinew_skeleton_bone_count(sinew_rig_skeleton(rig)); i++) {
        const sinew_bone *bone = sinew_skeleton_bone(sinew_rig_skeleton(rig), i);
        hash = sn_hash(hash + (uint64_t)bone->parent * 2 + bone->deforms, bone->name, strlen(bone->name));
        hash = sn_hash(hash, (sinew_vec3[]){bone->head, bone->tail}, 2 * sizeof(sinew_vec3));
        hash = sn_hash(hash, &bone->rotation, sizeof bone->rotation);
    }
    const sinew_weights *weights = sinew_rig_weights(rig);
    if (!weights)
        return hash;
    size_t slots = 4 * sinew_weights_vertex_count(weights);
    hash = sn_hash(hash, sinew_weights_bones(weights), slots * sizeof(uint16_t));
    return sn_hash(hash, sinew_weights_shares(weights), slots * sizeof(float));
}

void editing_dab(sinew_context *context, sinew_rig *rig, sinew_brush_kind kind, const char *bone, sinew_vec3 place,
                 float strength) {
    sinew_brush brush = sinew_brush_defaults();
    brush.kind = kind;
    brush.bone = bone_index(rig, bone);
    brush.radius = 0.15f;
    brush.strength = strength;
    assert_ok(context, sinew_rig_paint(context, rig, &brush, place));
}
