/* Damps what each piece does beyond moving rigidly: Mueller and others, "Position based dynamics", 2007, section 3.5.
   A piece that is pinned or tied is damped toward the motion of what holds it, so that its swinging dies too. */
#include <string.h>

#include "soft/body.h"

static sinew_vec3 to_vec3(const double a[3]) { return sn_vec3((float)a[0], (float)a[1], (float)a[2]); }

static void accumulate(double sum[3], sinew_vec3 a, double weight) {
    for (int axis = 0; axis < 3; axis++)
        sum[axis] += weight * sn_component(a, axis);
}

/* The mass with which a particle counts toward its piece's rigid motion. */
static double say_of(const sinew_soft_body *body, size_t particle) {
    bool heard = !body->pieces[body->piece_of[particle]].held || body->points[particle].w == 0;
    return heard ? body->particles[particle].mass : 0;
}

static void find_centres(sinew_soft_body *body) {
    memset(body->pieces, 0, body->piece_count * sizeof *body->pieces);
    for (size_t i = 0; i < body->anchor_count; i++) {
        uint32_t particle = body->anchors[i].particle;
        if (body->piece_of[particle] != SN_NO_LINK && body->points[particle].w == 0)
            body->pieces[body->piece_of[particle]].held = true;
    }
    for (size_t i = 0; i < body->particle_count; i++) {
        if (body->piece_of[i] == SN_NO_LINK)
            continue;
        sn_piece *piece = &body->pieces[body->piece_of[i]];
        double mass = say_of(body, i);
        piece->mass += mass;
        accumulate(piece->centre, sn_xyz(body->points[i]), mass);
        accumulate(piece->velocity, sn_xyz(body->velocities[i]), mass);
    }
    for (size_t i = 0; i < body->piece_count; i++) {
        for (int axis = 0; axis < 3 && body->pieces[i].mass > 0; axis++) {
            body->pieces[i].centre[axis] /= body->pieces[i].mass;
            body->pieces[i].velocity[axis] /= body->pieces[i].mass;
        }
    }
}

/* Turns the angular momentum in `spin` into angular velocity. The shift covers holds that lie on one line. */
static void solve_spin(sn_piece *piece) {
    double(*m)[3] = piece->inertia, cofactors[3][3], determinant = 0, momentum[3];
    double shift = 1e-6 * (m[0][0] + m[1][1] + m[2][2]);
    memcpy(momentum, piece->spin, sizeof momentum);
    for (int i = 0; i < 3; i++)
        m[i][i] += shift;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            cofactors[i][j] = m[(i + 1) % 3][(j + 1) % 3] * m[(i + 2) % 3][(j + 2) % 3] -
                              m[(i + 1) % 3][(j + 2) % 3] * m[(i + 2) % 3][(j + 1) % 3];
        determinant += m[i][0] * cofactors[i][0];
    }
    for (int i = 0; i < 3; i++) {
        double sum = cofactors[i][0] * momentum[0] + cofactors[i][1] * momentum[1] + cofactors[i][2] * momentum[2];
        piece->spin[i] = determinant > 0 ? sum / determinant : 0;
    }
}

static void find_spins(sinew_soft_body *body) {
    for (size_t i = 0; i < body->particle_count; i++) {
        if (body->piece_of[i] == SN_NO_LINK)
            continue;
        sn_piece *piece = &body->pieces[body->piece_of[i]];
        double mass = say_of(body, i);
        sinew_vec3 arm = sn_sub(sn_xyz(body->points[i]), to_vec3(piece->centre));
        accumulate(piece->spin, sn_cross(arm, sn_sub(sn_xyz(body->velocities[i]), to_vec3(piece->velocity))), mass);
        for (int axis = 0; axis < 3; axis++) {
            accumulate(piece->inertia[axis], arm, -mass * sn_component(arm, axis));
            piece->inertia[axis][axis] += mass * sn_dot(arm, arm);
        }
    }
    for (size_t i = 0; i < body->piece_count; i++)
        solve_spin(&body->pieces[i]);
}

/* What is left after decay. Unlike expf it gives the same bits with every C library. */
static float remaining(float exponent) { return 1 / (1 + exponent * (1 + exponent * (0.5f + exponent / 6))); }

/* How a tied particle's goal moves, which is what its wobble is measured against. */
static void damp_tied(sinew_soft_body *body, float seconds) {
    for (size_t i = 0; i < body->anchor_count; i++) {
        const sn_anchor *anchor = &body->anchors[i];
        if (anchor->share >= 1)
            continue;
        float kept = remaining(body->materials[body->particles[anchor->particle].region].damping * seconds);
        sinew_vec4 *velocity = &body->velocities[anchor->particle];
        sn_set_xyz(velocity, sn_lerp(sn_scale(sn_sub(anchor->to, anchor->from), 1 / seconds), sn_xyz(*velocity), kept));
    }
}

void sn_soft_damp(sinew_soft_body *body, float seconds, float drag) {
    find_centres(body);
    find_spins(body);
    damp_tied(body, seconds);
    float undragged = remaining(drag * seconds);
    for (size_t i = 0; i < body->particle_count; i++) {
        if (body->points[i].w == 0 || body->holds[i].shares[0] > 0)
            continue;
        const sn_piece *piece = &body->pieces[body->piece_of[i]];
        sinew_vec3 arm = sn_sub(sn_xyz(body->points[i]), to_vec3(piece->centre));
        sinew_vec3 rigid = sn_add(to_vec3(piece->velocity), sn_cross(to_vec3(piece->spin), arm));
        float kept = remaining(body->materials[body->particles[i].region].damping * seconds);
        sn_set_xyz(&body->velocities[i], sn_scale(sn_lerp(rigid, sn_xyz(body->velocities[i]), kept), undragged));
    }
}
