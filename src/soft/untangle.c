/* The material turns inverted tetrahedra back by itself. But a scrambled piece may then be left wound round itself,
   with none inverted and no force to undo it. So a piece that is largely inside out is also drawn to its rest shape,
   placed where that fits best: Mueller and others, "Meshless deformations based on shape matching", 2005. */
#include <string.h>

#include "soft/body.h"

enum { SAMPLED_TETS = 512, FEWEST_SAMPLES = 8, TURNING_ROUNDS = 24 };
static const float TANGLED_SHARE = 0.3f; /* of a piece's tetrahedra, that are inverted or flat */
static const float UNTANGLING_SECONDS = 0.4f;
static const float PIN_WEIGHT = 1e4f; /* so that the shape is fitted to its pins */

static void find_tangles(sinew_soft_body *body) {
    bool found = false;
    memset(body->tangles, 0, body->piece_count * sizeof *body->tangles);
    for (size_t i = 0; i < body->tet_count; i += (body->tet_count / SAMPLED_TETS) | 1) {
        sn_tangle *piece = &body->tangles[body->piece_of[body->tets[i].corners[0]]];
        sn_tet_shape shape = sn_shape_of(body, i, false);
        piece->samples++;
        piece->inverted += sn_tet_volume(&shape) <= 0;
    }
    for (size_t i = 0; i < body->piece_count; i++) {
        sn_tangle *piece = &body->tangles[i];
        piece->tangled = piece->samples >= FEWEST_SAMPLES && piece->inverted > TANGLED_SHARE * piece->samples;
        found |= piece->tangled;
    }
    for (size_t i = 0; found && i < body->particle_count; i++)
        body->particles[i].tangled = body->piece_of[i] != SN_NO_LINK && body->tangles[body->piece_of[i]].tangled;
    body->untangling_left = found ? UNTANGLING_SECONDS : 0;
}

static sn_tangle *tangle_of(const sinew_soft_body *body, size_t particle) {
    bool counts = body->particles[particle].tangled && body->piece_of[particle] != SN_NO_LINK;
    return counts ? &body->tangles[body->piece_of[particle]] : NULL;
}

static float weight_of(const sinew_soft_body *body, size_t particle) {
    return body->particles[particle].mass * (body->holds[particle].pinned ? PIN_WEIGHT : 1);
}

/* Mueller and others, "A robust method to extract the rotational part of deformations", 2016. */
static sinew_quat nearest_turn(const sinew_vec3 columns[3]) {
    sinew_quat turn = SN_QUAT_IDENTITY;
    float size = sn_length(columns[0]) + sn_length(columns[1]) + sn_length(columns[2]);
    for (int round = 0; round < TURNING_ROUNDS && size > 0; round++) {
        sinew_vec3 torque = {0};
        for (int i = 0; i < 3; i++)
            torque = sn_add(torque, sn_cross(sn_rotate(turn, sn_vec3(i == 0, i == 1, i == 2)), columns[i]));
        torque = sn_scale(torque, 0.5f / size);
        turn = sn_quat_unit(sn_quat_mul((sinew_quat){torque.x, torque.y, torque.z, 1}, turn));
    }
    return turn;
}

static void fit_rest_shapes(sinew_soft_body *body) {
    memset(body->tangles, 0, body->piece_count * sizeof *body->tangles);
    for (size_t i = 0; i < body->particle_count; i++) {
        sn_tangle *piece = tangle_of(body, i);
        if (!piece)
            continue;
        piece->weight += weight_of(body, i);
        float share = weight_of(body, i) / piece->weight;
        piece->rest_centre = sn_lerp(piece->rest_centre, body->particles[i].rest, share);
        piece->centre = sn_lerp(piece->centre, sn_xyz(body->points[i]), share);
        piece->velocity = sn_lerp(piece->velocity, sn_xyz(body->velocities[i]), share);
    }
    for (size_t i = 0; i < body->particle_count; i++) {
        sn_tangle *piece = tangle_of(body, i);
        for (int axis = 0; piece && axis < 3; axis++)
            piece->spread[axis] =
                sn_add_scaled(piece->spread[axis], sn_sub(sn_xyz(body->points[i]), piece->centre),
                              sn_component(sn_sub(body->particles[i].rest, piece->rest_centre), axis) *
                                  weight_of(body, i) / piece->weight);
    }
    for (size_t i = 0; i < body->piece_count; i++)
        body->tangles[i].turn = nearest_turn(body->tangles[i].spread);
}

void sn_soft_untangle(sinew_soft_body *body, float seconds) {
    if (body->untangling_left <= 0)
        find_tangles(body);
    if (body->untangling_left <= 0)
        return;
    fit_rest_shapes(body);
    float share = sn_min(seconds / body->untangling_left, 1);
    body->untangling_left -= seconds;
    for (size_t i = 0; i < body->particle_count; i++) {
        const sn_tangle *piece = tangle_of(body, i);
        const sn_hold *hold = &body->holds[i];
        if (!piece || hold->pinned)
            continue;
        sinew_vec3 arm = sn_rotate(piece->turn, sn_sub(body->particles[i].rest, piece->rest_centre));
        sinew_vec3 goal = hold->shares[0] > 0 ? sn_tied_place(hold, body->pose_from, body->particles[i].rest)
                                              : sn_add(piece->centre, arm);
        sn_set_xyz(&body->points[i], sn_lerp(sn_xyz(body->points[i]), goal, share));
        sn_set_xyz(&body->velocities[i], piece->velocity);
    }
}
