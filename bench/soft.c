/* Times soft bodies on one core, in processor time, for soft.bench.mjs. Each figure is the best of several rounds.
       bench_soft TETS MESH.json      prints JSON, and writes the tetrahedra for the peer */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "soft/bodies.h"

enum { SUBSTEPS = 20, ROUNDS = 7, TETS_PER_ROUND = 200000 };

static double now(void) { return (double)clock() / CLOCKS_PER_SEC; }

static sinew_soft_body *make_body(sinew_context *context, size_t tets, sinew_soft_law law) {
    sinew_soft_body *body = soft_filled_ball(context, tets);
    sinew_soft_material material = sinew_soft_material_defaults();
    material.law = law;
    assert_ok(context, sinew_soft_body_set_material(context, body, -1, &material));
    for (size_t i = 0; i < sinew_soft_body_particle_count(body); i++)
        if (sinew_soft_body_particle(body, i).rest.y > 0.4f)
            sinew_soft_body_pin(body, i, sinew_soft_body_particle(body, i).rest);
    return body;
}

/* Whole steps, so that what a step does only once is counted too. */
static double time_substep(sinew_context *context, sinew_soft_body *body, bool collides) {
    sinew_soft_world_options options = sinew_soft_world_defaults();
    options.substeps = SUBSTEPS;
    options.bodies_collide = collides;
    sinew_soft_world *world = soft_world_of(context, body, &options, false);
    int steps = 1 + (int)(TETS_PER_ROUND / sinew_soft_body_tet_count(body));
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        soft_run(context, world, (float)steps / 60, 60);
        best = fmin(best, (now() - start) / steps / SUBSTEPS);
    }
    sinew_soft_world_destroy(world);
    return best;
}

static double time_cut(sinew_context *context, size_t tets, int rounds) {
    double best = INFINITY;
    for (int round = 0; round < rounds; round++) {
        sinew_soft_body *body = make_body(context, tets, SINEW_SOFT_EDGES_AND_VOLUME);
        sinew_cut cut = soft_plane(sn_vec3(0.013f, 0.02f, 0), sn_vec3(1, 0.37f, 0.21f));
        sinew_soft_buffers buffers;
        assert_ok(context, sinew_soft_body_surface(context, body, &buffers));
        double start = now();
        assert_ok(context, sinew_soft_body_cut(context, body, &cut));
        assert_ok(context, sinew_soft_body_surface(context, body, &buffers));
        best = fmin(best, now() - start);
        assert_int_equal(sinew_soft_body_measure(body).piece_count, 2);
        sinew_soft_body_destroy(body);
    }
    return best;
}

static void write_mesh(const sinew_soft_body *body, FILE *file) {
    fputs("{\"particles\":[", file);
    for (size_t i = 0; i < sinew_soft_body_particle_count(body); i++) {
        sinew_soft_particle particle = sinew_soft_body_particle(body, i);
        fprintf(file, "%s[%.9g,%.9g,%.9g,%.9g]", i ? "," : "", particle.rest.x, particle.rest.y, particle.rest.z,
                particle.pinned ? 0 : 1 / particle.mass);
    }
    fputs("],\"tets\":[", file);
    for (size_t i = 0; i < sinew_soft_body_tet_count(body); i++) {
        sinew_soft_tet tet = sinew_soft_body_tet(body, i);
        fprintf(file, "%s[%u,%u,%u,%u]", i ? "," : "", tet.corners[0], tet.corners[1], tet.corners[2], tet.corners[3]);
    }
    fputs("]}\n", file);
}

int main(int count, char **words) {
    sinew_context_options options = sinew_context_defaults();
    options.threads = 1;
    sinew_context *context;
    FILE *file = count == 3 ? fopen(words[2], "w") : NULL;
    if (!file || sinew_context_create(&options, &context))
        return fputs("usage: bench_soft TETS MESH.json\n", stderr), 2;
    size_t tets = strtoul(words[1], NULL, 10);
    sinew_soft_body *body = make_body(context, tets, SINEW_SOFT_EDGES_AND_VOLUME);
    write_mesh(body, file);
    printf("{\"tets\":%zu,\"edges\":%g,", sinew_soft_body_tet_count(body), time_substep(context, body, false));
    assert_ok(context, sinew_soft_body_set_material(context, body, -1, NULL));
    printf("\"neoHookean\":%g,", time_substep(context, body, false));
    printf("\"colliding\":%g,", time_substep(context, body, true));
    printf("\"cut\":%g}\n", time_cut(context, tets, tets < TETS_PER_ROUND ? ROUNDS : 2));
    sinew_soft_body_destroy(body);
    sinew_context_destroy(context);
    return fclose(file) != 0;
}
