/* The audit: a sound rig passes, and each flaw that is put into it is found, with its bone and place. */
#include <stdlib.h>

#include "base/context.h"
#include "support/editing.h"

enum { WIDTH = 8 };

/* The sample person's rig, with room to spoil it. One more vertex is kept for a seam. */
typedef struct patient {
    sinew_context *context;
    sinew_rig *rig;
    sinew_skeleton *skeleton;
    sinew_mesh mesh;
    sinew_vec3 *positions;
    uint32_t *indices;
    uint16_t *bones;
    float *shares;
    sinew_quality_options options;
    sinew_quality *quality;
} patient;

static patient admit(sinew_context *context, sinew_sample_kind kind) {
    patient made = {context, editing_sample_rig(context, kind), .mesh = editing_sample(kind),
                    .options = sinew_quality_defaults()};
    size_t count = made.mesh.vertex_count, index_bytes = 3 * made.mesh.triangle_count * sizeof(uint32_t);
    assert_ok(context, sinew_skeleton_copy(context, sinew_rig_skeleton(made.rig), &made.skeleton));
    made.positions = calloc(count + 1, sizeof(sinew_vec3));
    made.indices = malloc(index_bytes);
    made.mesh.positions = memcpy(made.positions, made.mesh.positions, count * sizeof(sinew_vec3));
    made.mesh.indices = memcpy(made.indices, made.mesh.indices, index_bytes);
    made.bones = calloc((count + 1) * WIDTH, sizeof(uint16_t));
    made.shares = calloc((count + 1) * WIDTH, sizeof(float));
    for (size_t slot = 0; slot < 4 * count; slot++) {
        made.bones[slot / 4 * WIDTH + slot % 4] = sinew_weights_bones(sinew_rig_weights(made.rig))[slot];
        made.shares[slot / 4 * WIDTH + slot % 4] = sinew_weights_shares(sinew_rig_weights(made.rig))[slot];
    }
    return made;
}

static void discharge(patient *body) {
    sinew_quality_destroy(body->quality);
    sinew_skeleton_destroy(body->skeleton);
    sinew_rig_destroy(body->rig);
    free(body->positions);
    free(body->indices);
    free(body->bones);
    free(body->shares);
}

static sinew_status audit(sinew_context *context, const patient *body, sinew_quality **quality) {
    sinew_weights *weights;
    SN_TRY(sinew_weights_create(context, body->mesh.vertex_count, WIDTH, body->bones, body->shares, &weights));
    sinew_status status = sinew_quality_create(context, &body->mesh, body->skeleton, weights, &body->options, quality);
    sinew_weights_destroy(weights);
    return status;
}

static sinew_quality_info examine(patient *body) {
    sinew_quality_destroy(body->quality);
    assert_ok(body->context, audit(body->context, body, &body->quality));
    return *sinew_quality_describe(body->quality);
}

static const sinew_finding_info *finding_of(const patient *body, const char *code) {
    for (size_t i = 0; i < sinew_quality_finding_count(body->quality); i++)
        if (strcmp(sinew_quality_finding(body->quality, i)->code, code) == 0)
            return sinew_quality_finding(body->quality, i);
    return NULL;
}

static void assert_found(const patient *body, const char *code, bool fault, const char *bone, sinew_vec3 place) {
    const sinew_finding_info *finding = finding_of(body, code);
    assert_non_null(finding);
    assert_int_equal(finding->fault, fault);
    assert_int_equal(finding->bone, bone_index(body->rig, bone));
    assert_contains(finding->text, bone);
    assert_points_near(finding->place, place, 1e-6);
}

/* A vertex that the bone has wholly, a third of the way along it. */
static size_t vertex_on(const patient *body, const char *name) {
    sinew_hit hit;
    sinew_bone bone = bone_named(body->rig, name);
    assert_true(sinew_surface_nearest(sinew_rig_surface(body->rig), sn_lerp(bone.head, bone.tail, 0.33f), &hit));
    return hit.vertex;
}

static void set_row(patient *body, size_t vertex, const char *bone, float share) {
    memset(body->shares + vertex * WIDTH, 0, WIDTH * sizeof(float));
    body->bones[vertex * WIDTH] = (uint16_t)bone_index(body->rig, bone);
    body->shares[vertex * WIDTH] = share;
}

static void the_samples_rigs_pass(void **state) {
    for (int kind = SINEW_SAMPLE_PERSON; kind <= SINEW_SAMPLE_ANIMAL; kind++) {
        patient body = admit(*state, (sinew_sample_kind)kind);
        body.positions[body.mesh.vertex_count++] = sn_vec3(0, 1, 0); /* no triangle uses it, so it needs no weight */
        sinew_quality_info figures = examine(&body);
        if (sinew_quality_finding_count(body.quality) > 0)
            fail_msg("%s", sinew_quality_finding(body.quality, 0)->text);
        assert_int_equal(figures.most_influences, 4);
        assert_between(figures.asymmetry, 0, 0.03);
        assert_between(figures.worst_stretch, 1.3, 5);
        assert_between(figures.volume_loss, 0.15, 0.6);
        discharge(&body);
    }
}

static void vertices_without_weight_or_with_bad_sums_are_faults(void **state) {
    static const float sums[] = {0.9f, 1.5f, NAN, -1};
    patient body = admit(*state, SINEW_SAMPLE_PERSON);
    size_t shin = vertex_on(&body, "LeftLeg");
    set_row(&body, shin, "LeftLeg", 0);
    assert_int_equal(examine(&body).unweighted, 1);
    assert_found(&body, "unweighted", true, "LeftLeg", body.positions[shin]);
    for (size_t i = 0; i < SN_COUNT(sums); i++) {
        set_row(&body, shin, "LeftLeg", 0.5f);
        body.bones[shin * WIDTH + 1] = body.bones[shin * WIDTH];
        body.shares[shin * WIDTH + 1] = sums[i] - 0.5f;
        assert_int_equal(examine(&body).bad_sums, 1);
        assert_found(&body, "bad-sum", true, "LeftLeg", body.positions[shin]);
    }
    set_row(&body, shin, "LeftLeg", 254.0f / 255);
    assert_int_equal(examine(&body).bad_sums, 0);
    discharge(&body);
}

static void many_influences_are_a_fault_only_over_a_limit(void **state) {
    patient body = admit(*state, SINEW_SAMPLE_PERSON);
    size_t chest = vertex_on(&body, "Spine1");
    for (uint16_t i = 0; i < 5; i++) {
        body.bones[chest * WIDTH + i] = i;
        body.shares[chest * WIDTH + i] = i == 2 ? 0.96f : 0.01f;
    }
    assert_int_equal(examine(&body).most_influences, 5);
    assert_found(&body, "too-many-influences", false, "Spine1", body.positions[chest]);
    body.options.influences = 4;
    examine(&body);
    assert_found(&body, "too-many-influences", true, "Spine1", body.positions[chest]);
    body.options.influences = 5;
    examine(&body);
    assert_null(finding_of(&body, "too-many-influences"));
    discharge(&body);
}

static void a_seam_whose_sides_differ_is_torn(void **state) {
    patient body = admit(*state, SINEW_SAMPLE_PERSON);
    size_t shin = vertex_on(&body, "LeftLeg"), copy = body.mesh.vertex_count++, corner = 0;
    while (body.indices[corner] != shin)
        corner++;
    body.indices[corner] = (uint32_t)copy;
    body.positions[copy] = body.positions[shin];
    set_row(&body, shin, "LeftLeg", 1);
    set_row(&body, copy, "LeftLeg", 1);
    assert_int_equal(examine(&body).torn_edges, 0);
    set_row(&body, copy, "LeftUpLeg", 1);
    assert_int_equal(examine(&body).torn_edges, 2);
    assert_true(finding_of(&body, "torn-seam")->fault);
    assert_points_near(finding_of(&body, "torn-seam")->place, body.positions[shin], 1e-6);
    discharge(&body);
}

static void a_far_bones_weight_is_a_stray_and_stretches(void **state) {
    patient body = admit(*state, SINEW_SAMPLE_PERSON);
    size_t shin = vertex_on(&body, "RightLeg");
    set_row(&body, shin, "LeftHand", 1);
    sinew_quality_info figures = examine(&body);
    assert_int_equal(figures.stray_vertices, 1);
    assert_found(&body, "stray-weight", true, "LeftHand", body.positions[shin]);
    assert_between(figures.worst_stretch, 20, 1000);
    assert_points_near(figures.stretch_site.place, body.positions[shin], 0.06);
    assert_non_null(finding_of(&body, "stretch"));
    set_row(&body, shin, "RightLeg", 0.95f);
    body.bones[shin * WIDTH + 1] = (uint16_t)bone_index(body.rig, "LeftHand");
    body.shares[shin * WIDTH + 1] = 0.05f;
    examine(&body);
    assert_found(&body, "stray-weight", false, "LeftHand", body.positions[shin]);
    discharge(&body);
}

static void a_joint_outside_the_body_is_a_remark(void **state) {
    patient body = admit(*state, SINEW_SAMPLE_PERSON);
    sinew_bone knee = bone_named(body.rig, "RightLeg");
    knee.head.z += 0.15f;
    assert_ok(*state, sinew_skeleton_set(*state, body.skeleton, bone_index(body.rig, "RightLeg"), &knee));
    assert_int_equal(examine(&body).joints_outside, 1);
    assert_found(&body, "joint-outside", false, "RightLeg", knee.head);
    discharge(&body);
}

static void unlike_sides_are_a_remark_unless_the_mesh_is_lopsided(void **state) {
    patient body = admit(*state, SINEW_SAMPLE_PERSON);
    size_t changed = 0;
    for (size_t v = 0; v < body.mesh.vertex_count; v++)
        if (share_of(body.rig, v, "LeftLeg") + share_of(body.rig, v, "LeftFoot") > 0.9f) {
            set_row(&body, v, "LeftUpLeg", 1);
            changed++;
        }
    assert_near(examine(&body).asymmetry, 2.0 * (double)changed / (double)body.mesh.vertex_count, 0.02);
    assert_between(finding_of(&body, "asymmetry")->place.y, 0, 0.5);
    for (size_t v = 0; v < body.mesh.vertex_count; v++)
        body.positions[v].z += 0.3f * body.positions[v].x;
    assert_near(examine(&body).asymmetry, -1, 0);
    assert_null(finding_of(&body, "asymmetry"));
    discharge(&body);
}

/* Half and half across a turn of 95 degrees keeps cos^2(47.5 degrees) of the volume, and a rigid body all of it. */
static void volume_loss_is_that_of_linear_skinning(void **state) {
    patient body = admit(*state, SINEW_SAMPLE_PERSON);
    for (size_t v = 0; v < body.mesh.vertex_count; v++)
        set_row(&body, v, "LeftUpLeg", 1);
    sinew_quality_info rigid = examine(&body);
    assert_near(rigid.volume_loss, 0, 1e-5);
    assert_near(rigid.worst_stretch, 1, 1e-5);
    assert_int_equal(rigid.stretch_site.bone, -1);
    size_t shin = vertex_on(&body, "LeftLeg");
    body.bones[shin * WIDTH + 1] = (uint16_t)bone_index(body.rig, "LeftLeg");
    body.shares[shin * WIDTH] = body.shares[shin * WIDTH + 1] = 0.5f;
    sinew_quality_info bent = examine(&body);
    assert_near(bent.volume_loss, 1 - sn_square(cosf(sn_radians(47.5f))), 1e-3);
    assert_string_equal(sinew_test_pose_name(bent.volume_site.pose), "crouch");
    assert_points_near(bent.volume_site.place, body.positions[shin], 0);
    discharge(&body);
}

/* Arms are levelled first, so a T-pose and an A-pose end with the same directions. */
static void test_poses_do_not_depend_on_the_rest_pose(void **state) {
    sinew_vec3 directions[2][SINEW_TEST_POSE_COUNT];
    for (int i = 0; i < 2; i++) {
        sinew_sample_options options = sinew_sample_defaults(SINEW_SAMPLE_PERSON);
        options.cell = 0.1f;
        options.crisp = false;
        options.arm_droop = (float)i;
        sinew_sample *sample;
        assert_ok(*state, sinew_sample_create(*state, &options, &sample));
        const sinew_skeleton *skeleton = sinew_sample_skeleton(sample);
        sinew_transform poses[SINEW_TEST_POSE_COUNT][65];
        sinew_matrix frames[65];
        assert_ok(*state, sinew_test_poses(*state, skeleton, poses[0]));
        for (int pose = 0; pose < SINEW_TEST_POSE_COUNT; pose++) {
            sinew_pose_frames(skeleton, poses[pose], frames);
            sinew_vec3 origin = {0, 0, 0};
            directions[i][pose] = sn_sub(sn_matrix_point(&frames[sinew_skeleton_find(skeleton, "LeftHand")], origin),
                                         sn_matrix_point(&frames[sinew_skeleton_find(skeleton, "LeftArm")], origin));
        }
        sinew_sample_destroy(sample);
    }
    for (int pose = 0; pose < SINEW_TEST_POSE_COUNT; pose++)
        assert_points_near(directions[0][pose], directions[1][pose], 1e-3);
    assert_between(directions[0][0].y, 0.2, 0.5);
}

static sinew_status audit_job(sinew_context *context, void *body) {
    sinew_quality *quality = NULL;
    sinew_status status = audit(context, body, &quality);
    sinew_quality_destroy(quality);
    return status;
}

static void failures_and_cancelling_leak_nothing(void **state) {
    patient body = admit(*state, SINEW_SAMPLE_PERSON);
    set_row(&body, vertex_on(&body, "RightLeg"), "LeftHand", 0.5f);
    test_sweep(audit_job, &body, 30);
    discharge(&body);
}

static void save(patient *body, const char *path) {
    sinew_model *model;
    sinew_weights *weights;
    sinew_context *context = body->context;
    assert_ok(context, sinew_model_from_mesh(context, "Body", &body->mesh, NULL, &model));
    assert_ok(context,
              sinew_weights_create(context, body->mesh.vertex_count, WIDTH, body->bones, body->shares, &weights));
    assert_ok(context, sinew_model_set_rig(context, model, body->skeleton, weights));
    assert_ok(context, sinew_model_save(context, model, path));
    sinew_weights_destroy(weights);
    sinew_model_destroy(model);
}

static void the_command_exits_1_on_a_fault_and_says_where(void **state) {
    const char *good = test_scratch_path("good.glb"), *faint = test_scratch_path("faint.glb"),
               *bad = test_scratch_path("bad.glb"), *still = test_scratch_path("still.glb");
    patient body = admit(*state, SINEW_SAMPLE_PERSON);
    editing_save_mesh(*state, &body.mesh, still);
    save(&body, good);
    size_t shin = vertex_on(&body, "RightLeg");
    set_row(&body, shin, "RightLeg", 0.95f);
    body.bones[shin * WIDTH + 1] = (uint16_t)bone_index(body.rig, "LeftHand");
    body.shares[shin * WIDTH + 1] = 0.05f;
    save(&body, faint);
    set_row(&body, shin, "LeftHand", 1);
    save(&body, bad);
    discharge(&body);

    test_run run = RUN_SINEW("check", good, "--strict");
    assert_int_equal(run.code, 0);
    assert_contains(run.err, "in the crouch pose");
    assert_int_equal(RUN_SINEW("check", faint).code, 0);
    assert_int_equal(RUN_SINEW("check", faint, "--strict").code, 1);
    assert_int_equal(RUN_SINEW("check", good, "--influences", "3").code, 1);
    assert_int_equal(RUN_SINEW("check", good, "--influences", "0").code, 2);
    run = RUN_SINEW("check", bad, good, "--quiet", "--json");
    assert_int_equal(run.code, 1);
    assert_contains(run.err, "bad.glb: FAILED");
    assert_contains(run.err, "LeftHand has up to 100% of 1 far vertex");
    assert_contains(run.out, "\"stray-weight\"");
    assert_contains(strchr(run.out, '\n'), "good.glb");
    run = RUN_SINEW("check", still);
    assert_int_equal(run.code, 1);
    assert_contains(run.err, "sinew rig");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_samples_rigs_pass),
        TEST(vertices_without_weight_or_with_bad_sums_are_faults),
        TEST(many_influences_are_a_fault_only_over_a_limit),
        TEST(a_seam_whose_sides_differ_is_torn),
        TEST(a_far_bones_weight_is_a_stray_and_stretches),
        TEST(a_joint_outside_the_body_is_a_remark),
        TEST(unlike_sides_are_a_remark_unless_the_mesh_is_lopsided),
        TEST(volume_loss_is_that_of_linear_skinning),
        TEST(test_poses_do_not_depend_on_the_rest_pose),
        TEST(failures_and_cancelling_leak_nothing),
        TEST(the_command_exits_1_on_a_fault_and_says_where),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
