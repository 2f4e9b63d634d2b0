#include "rig/people.h"

#include <stdlib.h>

enum { SIDES = 12, RINGS = 9 };

sinew_sample_options people_coarse(void) {
    sinew_sample_options options = sinew_sample_defaults(SINEW_SAMPLE_PERSON);
    options.cell = 0.024f;
    options.crisp = false;
    return options;
}

static void make_room(people_model *model, size_t vertices, size_t triangles) {
    model->positions = test_realloc(model->positions, (model->vertex_count + vertices) * sizeof *model->positions);
    model->indices = test_realloc(model->indices, 3 * (model->triangle_count + triangles) * sizeof *model->indices);
}

people_model people_sample(sinew_context *context, const sinew_sample_options *options) {
    sinew_sample *sample;
    assert_ok(context, sinew_sample_create(context, options, &sample));
    sinew_mesh mesh = sinew_sample_mesh(sample);
    people_model model = {0};
    make_room(&model, mesh.vertex_count, mesh.triangle_count);
    memcpy(model.positions, mesh.positions, mesh.vertex_count * sizeof *mesh.positions);
    memcpy(model.indices, mesh.indices, 3 * mesh.triangle_count * sizeof *mesh.indices);
    model.vertex_count = mesh.vertex_count;
    model.triangle_count = mesh.triangle_count;
    assert_ok(context, sinew_skeleton_copy(context, sinew_sample_skeleton(sample), &model.truth));
    sinew_sample_destroy(sample);
    return model;
}

void people_free(people_model *model) {
    test_free(model->positions);
    test_free(model->indices);
    sinew_skeleton_destroy(model->truth);
}

sinew_mesh people_mesh(const people_model *model) {
    return (sinew_mesh){model->positions, model->vertex_count, model->indices, model->triangle_count};
}

/* Spins (radius, height) pairs about the frame's Y. */
static void add_lathe(people_model *model, const sinew_matrix *frame, const sinew_vec2 *outline, int count, int sides) {
    make_room(model, (size_t)count * sides, 2 * (size_t)count * sides);
    uint32_t first = (uint32_t)model->vertex_count;
    for (int i = 0; i < count * sides; i++) {
        float angle = 2 * SN_PI * ((float)(i % sides) + 0.5f) / (float)sides;
        sinew_vec2 at = outline[i / sides];
        model->positions[model->vertex_count++] =
            sn_matrix_point(frame, sn_vec3(at.x * cosf(angle), at.y, at.x * sinf(angle)));
        if (i + sides >= count * sides)
            continue;
        uint32_t a = first + i, b = first + i - i % sides + (i + 1) % sides;
        const uint32_t quad[] = {a, a + sides, b + sides, a, b + sides, b};
        memcpy(model->indices + 3 * model->triangle_count, quad, sizeof quad);
        model->triangle_count += 2;
    }
}

static sinew_matrix stretched(sinew_vec3 centre, sinew_vec3 scale) {
    return sn_matrix_from_transform((sinew_transform){centre, SN_QUAT_IDENTITY, scale});
}

void people_add_ball(people_model *model, sinew_vec3 centre, sinew_vec3 radii) {
    sinew_vec2 outline[RINGS];
    for (int i = 0; i < RINGS; i++)
        outline[i] = (sinew_vec2){sinf(SN_PI * (float)i / (RINGS - 1)), -cosf(SN_PI * (float)i / (RINGS - 1))};
    sinew_matrix frame = stretched(centre, radii);
    add_lathe(model, &frame, outline, RINGS, SIDES);
}

void people_add_tube(people_model *model, sinew_vec3 from, sinew_vec3 to, float from_radius, float to_radius,
                     bool capped) {
    float length = sn_distance(from, to);
    sinew_vec2 outline[RINGS + 2] = {[RINGS + 1] = {0, length}};
    for (int i = 0; i < RINGS; i++) {
        float share = (float)i / (RINGS - 1);
        outline[i + 1] = (sinew_vec2){sn_mix(from_radius, to_radius, share), share * length};
    }
    sinew_matrix frame = sn_matrix_rigid(from, sn_quat_between(sn_vec3(0, 1, 0), sn_sub(to, from)));
    add_lathe(model, &frame, outline + !capped, RINGS + 2 * capped, SIDES);
}

void people_add_box(people_model *model, sinew_vec3 centre, sinew_vec3 sides) {
    const sinew_vec2 outline[] = {{0, -0.5f}, {sqrtf(0.5f), -0.5f}, {sqrtf(0.5f), 0.5f}, {0, 0.5f}};
    sinew_matrix frame = stretched(centre, sides);
    add_lathe(model, &frame, outline, SN_COUNT(outline), 4);
}

void people_attach(people_model *model, size_t vertex, size_t earlier_than) {
    const sinew_vec3 *points = model->positions;
    size_t nearest = 0;
    for (size_t v = 1; v < earlier_than; v++)
        nearest = sn_distance(points[v], points[vertex]) < sn_distance(points[nearest], points[vertex]) ? v : nearest;
    make_room(model, 0, 1);
    const uint32_t corners[] = {(uint32_t)vertex, (uint32_t)vertex + 1, (uint32_t)nearest};
    memcpy(model->indices + 3 * model->triangle_count++, corners, sizeof corners);
}

void people_move(people_model *model, const sinew_matrix *move) {
    for (size_t v = 0; v < model->vertex_count; v++)
        model->positions[v] = sn_matrix_point(move, model->positions[v]);
    sinew_context *context;
    assert_int_equal(sinew_context_create(NULL, &context), SINEW_OK);
    for (int i = 0; model->truth && i < sinew_skeleton_bone_count(model->truth); i++) {
        sinew_bone bone = *sinew_skeleton_bone(model->truth, i);
        bone.head = sn_matrix_point(move, bone.head);
        bone.tail = sn_matrix_point(move, bone.tail);
        assert_ok(context, sinew_skeleton_set(context, model->truth, i, &bone));
    }
    sinew_context_destroy(context);
}

sinew_vec3 people_joint(const sinew_skeleton *skeleton, const char *name) {
    int bone = sinew_skeleton_find(skeleton, name);
    if (bone < 0)
        fail_msg("there is no bone %s", name);
    return sinew_skeleton_bone(skeleton, bone)->head;
}

sinew_rig *people_guess(sinew_context *context, const people_model *model) {
    sinew_mesh mesh = people_mesh(model);
    sinew_rig *rig;
    sinew_context_reset(context);
    assert_ok(context, sinew_rig_create(context, &mesh, NULL, &rig));
    assert_ok(context, sinew_rig_set_template(context, rig, NULL));
    assert_ok(context, sinew_rig_build_skeleton(context, rig));
    return rig;
}

void people_assert_joints(const people_model *model, const sinew_rig *rig, float tolerance, const char *what) {
    static const char *const JOINTS[] = {"Head",       "LeftArm",  "LeftForeArm", "LeftHand",     "LeftUpLeg",
                                         "LeftLeg",    "LeftFoot", "RightArm",    "RightForeArm", "RightHand",
                                         "RightUpLeg", "RightLeg", "RightFoot"};
    if (sinew_rig_template(rig)->kind != SINEW_TEMPLATE_HUMANOID)
        fail_msg("%s: it was not taken for a person", what);
    for (size_t i = 0; i < SN_COUNT(JOINTS); i++) {
        sinew_vec3 off =
            sn_sub(people_joint(sinew_rig_skeleton(rig), JOINTS[i]), people_joint(model->truth, JOINTS[i]));
        if (!(sn_length(off) <= tolerance))
            fail_msg("%s: %s is off by (%.3f, %.3f, %.3f)", what, JOINTS[i], off.x, off.y, off.z);
    }
}

int people_doubts(const sinew_rig *rig) {
    int doubts = 0;
    for (int i = 0; i < sinew_marker_count(sinew_rig_template(rig)->kind); i++)
        doubts += sinew_rig_markers(rig)[i].doubtful;
    return doubts;
}

void people_check(sinew_context *context, people_model *model, float tolerance, const char *what) {
    sinew_rig *rig = people_guess(context, model);
    people_assert_joints(model, rig, tolerance, what);
    sinew_rig_destroy(rig);
    people_free(model);
}

people_model people_posed(sinew_context *context, float arm_droop) {
    sinew_sample_options options = people_coarse();
    options.arm_droop = arm_droop;
    return people_sample(context, &options);
}
