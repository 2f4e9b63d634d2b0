/* What a host may hand to a body by mistake, and what a failed call leaves behind. */
#include "base/context.h"
#include "soft/bodies.h"

static void places_that_are_not_finite_are_ignored(void **state) {
    sinew_soft_body *bodies[2];
    const sinew_vec3 nowhere = {NAN, 0, INFINITY}, zero = {0};
    for (int i = 0; i < 2; i++) {
        sinew_soft_body *body = bodies[i] = soft_block(*state, 2, 2, 2, 0.1f, zero);
        sinew_soft_world *world = soft_world_of(*state, body, NULL, true);
        sinew_soft_body_grab(body, 0, zero, 0.01f);
        if (i) {
            sinew_soft_body_set_particle(body, 1, nowhere, zero);
            sinew_soft_body_set_particle(body, 1, zero, nowhere);
            sinew_soft_body_pin(body, 2, nowhere);
            sinew_soft_body_grab(body, 0, nowhere, 1);
            sinew_soft_body_move_grab(body, 0, nowhere);
            assert_int_equal(sinew_soft_body_bone_count(body), 0);
            sinew_soft_body_pose(body, NULL, true);
        }
        soft_run(*state, world, 0.1f, 60);
        sinew_soft_world_destroy(world);
    }
    assert_true(soft_hash(bodies[0]) == soft_hash(bodies[1]));
    sinew_soft_body_destroy(bodies[0]);
    sinew_soft_body_destroy(bodies[1]);
}

static void a_body_that_is_flung_out_of_range_can_be_put_back(void **state) {
    const sinew_vec3 zero = {0};
    sinew_soft_body *body = soft_block(*state, 2, 2, 2, 0.1f, zero);
    sinew_soft_world *world = soft_world_of(*state, body, NULL, true);
    sinew_soft_buffers buffers;
    sinew_soft_body_pin(body, 0, sn_vec3(1e30f, -1e30f, 1e30f));
    soft_run(*state, world, 0.05f, 60);
    assert_ok(*state, sinew_soft_body_cut(*state, body, NULL));
    assert_ok(*state, sinew_soft_body_surface(*state, body, &buffers));
    sinew_soft_body_unpin(body, 0);
    for (size_t i = 0; i < sinew_soft_body_particle_count(body); i++)
        sinew_soft_body_set_particle(body, i, sinew_soft_body_particle(body, i).rest, zero);
    soft_run(*state, world, 0.5f, 60);
    assert_sound(body);
    assert_near(sinew_soft_body_measure(body).volume, 0.008, 2e-4);
    sinew_soft_world_destroy(world);
    sinew_soft_body_destroy(body);
}

static void a_body_and_a_world_keep_to_their_context(void **state) {
    sinew_context *other;
    assert_int_equal(sinew_context_create(NULL, &other), SINEW_OK);
    sinew_soft_body *body = soft_block(*state, 1, 1, 1, 0.1f, sn_vec3(0, 0, 0));
    sinew_soft_world *world;
    sinew_soft_buffers buffers;
    assert_ok(other, sinew_soft_world_create(other, NULL, &world));
    assert_fails(other, sinew_soft_world_add(other, world, body), SINEW_ERROR_ARGUMENT, "another context");
    assert_fails(*state, sinew_soft_world_step(*state, world, 0.01f), SINEW_ERROR_ARGUMENT, "another context");
    assert_fails(other, sinew_soft_body_cut(other, body, NULL), SINEW_ERROR_ARGUMENT, "another context");
    assert_fails(other, sinew_soft_body_surface(other, body, &buffers), SINEW_ERROR_ARGUMENT, "another context");
    sinew_soft_world_remove(world, body);
    sinew_soft_world_destroy(world);
    sinew_soft_body_destroy(body);
    sinew_context_destroy(other);
}

static sinew_status make_heavier(sinew_context *context, void *data) {
    const sinew_tet_mesh *mesh = data;
    sinew_soft_body *body;
    SN_TRY(sinew_soft_body_create(context, mesh, &body));
    double light = sinew_soft_body_measure(body).mass;
    sinew_soft_material lead = sinew_soft_material_defaults();
    lead.density *= 10;
    sinew_status status = sinew_soft_body_set_material(context, body, 1, &lead);
    assert_near(sinew_soft_body_material(body, 1).density, status == SINEW_OK ? 10000 : 1000, 0);
    if (status == SINEW_OK)
        status = sinew_soft_body_set_regions(context, body, (uint8_t[]){1});
    assert_near(sinew_soft_body_measure(body).mass / light, status == SINEW_OK ? 10 : 1, 1e-5);
    sinew_soft_body_destroy(body);
    return status;
}

static void a_material_that_could_not_be_set_leaves_the_old_one(void **state) {
    (void)state;
    const sinew_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    test_sweep(make_heavier, &(sinew_tet_mesh){corners, 4, (uint32_t[]){0, 1, 2, 3}, 1}, 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(places_that_are_not_finite_are_ignored),
        TEST(a_body_that_is_flung_out_of_range_can_be_put_back),
        TEST(a_body_and_a_world_keep_to_their_context),
        TEST(a_material_that_could_not_be_set_leaves_the_old_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
