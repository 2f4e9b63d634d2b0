#include "soft/bodies.h"

#include <stdlib.h>

sinew_soft_body *soft_block(sinew_context *context, int x, int y, int z, float cube, sinew_vec3 low) {
    static const int TETS[5][4] = {{0, 3, 5, 6}, {1, 0, 3, 5}, {2, 0, 3, 6}, {4, 0, 5, 6}, {7, 3, 5, 6}};
    sinew_vec3 *positions = malloc((size_t)((x + 1) * (y + 1) * (z + 1)) * sizeof *positions);
    uint32_t *corners = malloc((size_t)(20 * x * y * z) * sizeof *corners);
    size_t vertices = 0, count = 0;
    for (int i = 0; i < (x + 1) * (y + 1) * (z + 1); i++) {
        int a = i % (x + 1), b = i / (x + 1) % (y + 1), c = i / (x + 1) / (y + 1);
        positions[vertices++] = sn_add_scaled(low, sn_vec3((float)a, (float)b, (float)c), cube);
        for (int k = 0; k < 20 && a < x && b < y && c < z; k++) {
            int corner = TETS[k / 4][k % 4] ^ (a + b + c) % 2;
            corners[count++] = (uint32_t)(i + (corner & 1) + (x + 1) * ((corner >> 1 & 1) + (y + 1) * (corner >> 2)));
        }
    }
    sinew_soft_body *body;
    assert_ok(context,
              sinew_soft_body_create(context, &(sinew_tet_mesh){positions, vertices, corners, count / 4}, &body));
    free(positions);
    free(corners);
    return body;
}

const soft_ball *soft_ball_model(void) {
    static soft_ball ball;
    size_t count = 0;
    for (uint32_t i = 0; i < BALL_VERTICES; i++) {
        uint32_t ring = i / (BALL_SEGMENTS + 1), segment = i % (BALL_SEGMENTS + 1), below = i + BALL_SEGMENTS + 1;
        ball.uvs[i] = (sinew_vec2){(float)segment / BALL_SEGMENTS, (float)ring / BALL_RINGS};
        float turn = 2 * SN_PI * (float)(segment % BALL_SEGMENTS) / BALL_SEGMENTS;
        float wide = ring % BALL_RINGS ? sinf(SN_PI * ball.uvs[i].y) : 0;
        ball.normals[i] = sn_vec3(wide * sinf(turn), cosf(SN_PI * ball.uvs[i].y), wide * cosf(turn));
        ball.positions[i] = sn_scale(ball.normals[i], 0.5f);
        if (segment < BALL_SEGMENTS && ring + 1 < BALL_RINGS)
            memcpy(&ball.indices[3 * count++], (uint32_t[]){i, below, below + 1}, 3 * sizeof i);
        if (segment < BALL_SEGMENTS && ring > 0 && ring < BALL_RINGS)
            memcpy(&ball.indices[3 * count++], (uint32_t[]){i, below + 1, i + 1}, 3 * sizeof i);
    }
    for (size_t i = 0; i < (size_t)BALL_PICTURE * BALL_PICTURE; i++)
        memcpy(&ball.pixels[4 * i], (uint8_t[]){2 * (i % BALL_PICTURE), 2 * (i / BALL_PICTURE), 60, 255}, 4);
    ball.material = (sinew_material){"Ball", {1, 1, 1, 1}, {ball.pixels, BALL_PICTURE, BALL_PICTURE}};
    ball.mesh = (sinew_mesh){ball.positions, BALL_VERTICES, ball.indices, count};
    ball.appearance = (sinew_appearance){ball.normals, ball.uvs, .materials = &ball.material, .material_count = 1};
    return &ball;
}

sinew_soft_body *soft_filled_ball(sinew_context *context, size_t tets) {
    sinew_soft_body *body;
    assert_ok(context, sinew_soft_body_fill(context, &soft_ball_model()->mesh, tets, &body));
    return body;
}

sinew_soft_world *soft_world_of(sinew_context *context, sinew_soft_body *body, const sinew_soft_world_options *options,
                                bool floor) {
    sinew_soft_world *world;
    sinew_soft_tool plane = sinew_soft_tool_defaults();
    assert_ok(context, sinew_soft_world_create(context, options, &world));
    assert_ok(context, sinew_soft_world_add(context, world, body));
    assert_ok(context, sinew_soft_world_set_tool(context, world, 0, floor ? &plane : NULL));
    return world;
}

void soft_run(sinew_context *context, sinew_soft_world *world, float seconds, int steps_per_second) {
    for (long i = lroundf(seconds * (float)steps_per_second); i > 0; i--)
        assert_ok(context, sinew_soft_world_step(context, world, 1 / (float)steps_per_second));
}

sinew_cut soft_plane(sinew_vec3 point, sinew_vec3 normal) {
    sinew_cut cut = sinew_cut_defaults();
    cut.point = point;
    cut.normal = normal;
    cut.in_rest_space = true;
    return cut;
}

sinew_cut soft_random_disc(uint64_t *seed, float reach, float radius) {
    float numbers[6];
    for (int i = 0; i < 6; i++)
        numbers[i] = sn_random_between(seed, -reach, reach);
    sinew_cut cut =
        soft_plane(sn_vec3(numbers[0], numbers[1], numbers[2]), sn_vec3(numbers[3], numbers[4], numbers[5]));
    cut.shape = SINEW_CUT_DISC;
    cut.radius = radius;
    return cut;
}

static int compare_keys(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* A key's last bit is its way round. Each must come as often one way as the other. */
static void assert_paired(uint64_t *keys, size_t count, const char *what) {
    qsort(keys, count, sizeof *keys, compare_keys);
    long balance = 0;
    for (size_t i = 0; i < count; i++) {
        balance += keys[i] & 1 ? 1 : -1;
        if (balance != 0 && (i + 1 == count || keys[i + 1] / 2 != keys[i] / 2))
            fail_msg("%s has no partner", what);
    }
    free(keys);
}

static uint64_t face_key(const uint64_t at[3]) {
    int least = at[0] < at[1] && at[0] < at[2] ? 0 : at[1] < at[2] ? 1 : 2;
    uint64_t b = at[(least + 1) % 3], c = at[(least + 2) % 3];
    return (at[least] << 40 | (b < c ? b << 20 | c : c << 20 | b)) << 1 | (b < c);
}

void assert_sound(const sinew_soft_body *body) {
    size_t count = sinew_soft_body_tet_count(body), edge_count = 0, face_count = 0;
    uint64_t *edges = malloc((12 * count + 1) * sizeof *edges), *faces = malloc((4 * count + 1) * sizeof *faces);
    for (size_t i = 0; i < count; i++) {
        sinew_soft_tet tet = sinew_soft_body_tet(body, i);
        sinew_vec3 rest[4];
        for (int face = 0; face < 4; face++) {
            sinew_soft_particle particle = sinew_soft_body_particle(body, tet.corners[face]);
            assert_true(sn_finite(particle.position) && sn_finite(particle.velocity) && particle.mass > 0);
            rest[face] = particle.rest;
            uint64_t at[3];
            for (int k = 0; k < 3; k++)
                at[k] = tet.corners[sinew_tet_face_corner(face, k)];
            if (tet.materials[face] < 0)
                faces[face_count++] = face_key(at);
            for (int k = 0; k < 3 && tet.materials[face] >= 0; k++) {
                uint64_t a = at[k], b = at[(k + 1) % 3];
                sinew_vec2 uv = sinew_soft_body_uvs(body)[sinew_tet_uv_slot(i, face, k)];
                assert_true(isfinite(uv.x) && isfinite(uv.y));
                edges[edge_count++] = (a < b ? a << 20 | b : b << 20 | a) << 1 | (a < b);
            }
        }
        assert_true(sn_dot(sn_sub(rest[1], rest[0]), sn_cross(sn_sub(rest[2], rest[0]), sn_sub(rest[3], rest[0]))) < 0);
    }
    assert_paired(edges, edge_count, "an edge of the surface");
    assert_paired(faces, face_count, "a joined face");
}

double soft_enclosed(const sinew_mesh *mesh) {
    double volume = 0;
    for (const uint32_t *at = mesh->indices; at < mesh->indices + 3 * mesh->triangle_count; at += 3)
        volume += sn_dot(mesh->positions[at[0]], sn_cross(mesh->positions[at[1]], mesh->positions[at[2]])) / 6.0;
    return volume;
}

uint64_t soft_hash(const sinew_soft_body *body) {
    uint64_t hash = sn_hash(0, sinew_soft_body_uvs(body), 12 * sinew_soft_body_tet_count(body) * sizeof(sinew_vec2));
    for (size_t i = 0; i < sinew_soft_body_particle_count(body); i++) {
        sinew_soft_particle particle = sinew_soft_body_particle(body, i);
        hash =
            sn_hash(hash, (sinew_vec3[]){particle.rest, particle.position, particle.velocity}, 3 * sizeof(sinew_vec3));
    }
    for (size_t i = 0; i < sinew_soft_body_tet_count(body); i++) {
        sinew_soft_tet tet = sinew_soft_body_tet(body, i);
        hash = sn_hash(hash, &tet, sizeof tet);
    }
    return hash;
}
