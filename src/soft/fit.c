/* Moves each particle of the surface to where the model's planes around it meet, as in Garland and Heckbert,
   "Surface simplification using quadric error metrics", 1997. That finds creases and corners, and gives back the
   volume that flat faces take from a round shape. Between rounds, the worst shapes are smoothed. */
#include "soft/fill.h"
#include "soft/topology.h"

enum { ROUNDS = 8, NOTCH_ROUND = 4, HALVINGS = 3 };
static const float LEAST_QUALITY = 0.25f;  /* that fitting may leave */
static const float FAIR_QUALITY = 0.5f;    /* needs no smoothing */
static const float STAYING = 0.05f;        /* the pull toward where it is, against that of all the planes */
static const float LEAST_AGREEMENT = 0.3f; /* between a face's normal and the model's, for the plane to count */
static const float LEAST_SPLIT_QUALITY = 0.2f, MOST_NOTCH_GROWTH = 0.06f;
/* In cells. */
static const float LONGEST_MOVE = 0.3f, REACH = 1, FARTHEST_OUT = 0.12f, NOTCH_DEPTH = 0.07f;

typedef struct quadric {
    sinew_vec3 columns[3], pull;
    float weight;
} quadric;

static void add_plane(const sn_mould *mould, const sinew_vec3 face[3], sinew_vec3 from, quadric *sum) {
    sinew_vec3 sample = sn_lerp(from, sn_triangle_centre(face), 0.75f), area = sn_triangle_area(face), model[3];
    sn_bvh_hit hit;
    if (!sn_bvh_nearest(mould->bvh, sample, REACH * mould->cell, NULL, NULL, &hit))
        return;
    sn_mesh_triangle(mould->mesh, hit.triangle, model);
    sinew_vec3 normal = sn_unit(sn_triangle_area(model));
    if (fabsf(sn_dot(normal, sn_unit(area))) < LEAST_AGREEMENT)
        return;
    float weight = sn_length(area) / sn_square(mould->cell);
    for (int axis = 0; axis < 3; axis++)
        sum->columns[axis] = sn_add_scaled(sum->columns[axis], normal, weight * sn_component(normal, axis));
    sum->pull = sn_add_scaled(sum->pull, normal, weight * sn_dot(normal, sn_sub(hit.position, from)));
    sum->weight += weight;
}

static sinew_vec3 move_to_planes(const sn_mould *mould, const sinew_soft_body *body, uint32_t particle) {
    sinew_vec3 from = body->particles[particle].rest;
    quadric sum = {0};
    SN_EACH_LINK (body, particle, link) {
        for (uint32_t face = link / 4 * 4; face < link / 4 * 4 + 4; face++) {
            sinew_vec3 at[3];
            if (face == link || *sn_face_kind(body, face) == SN_FACE_JOINED)
                continue;
            sn_face_places(body, face, true, at);
            add_plane(mould, at, from, &sum);
        }
    }
    sinew_matrix system = sn_matrix_from_columns(sum.columns[0], sum.columns[1], sum.columns[2], sn_vec3(0, 0, 0));
    sinew_matrix inverse;
    for (int axis = 0; axis < 3; axis++)
        system.rows[axis][axis] += STAYING * sum.weight;
    if (!sn_matrix_invert(&system, &inverse))
        return sn_vec3(0, 0, 0);
    sinew_vec3 goal = sn_add(from, sn_matrix_vector(&inverse, sum.pull));
    sn_bvh_hit hit;
    if (sn_bvh_nearest(mould->bvh, goal, INFINITY, NULL, NULL, &hit) && hit.distance > FARTHEST_OUT * mould->cell)
        goal = sn_lerp(hit.position, goal, FARTHEST_OUT * mould->cell / hit.distance);
    return sn_sub(goal, from);
}

/* Toward the middle of its neighbours; on the surface, only along it. */
static sinew_vec3 move_to_middle(const sinew_soft_body *body, uint32_t particle) {
    sinew_vec3 from = body->particles[particle].rest, sum = {0}, outward = {0};
    float count = 0;
    SN_EACH_LINK (body, particle, link) {
        sinew_vec3 opposite[3];
        sn_face_places(body, link, true, opposite);
        sum = sn_add(sum, sn_sub(sn_triangle_centre(opposite), from));
        outward = sn_sub(outward, sn_triangle_area(opposite));
        count++;
    }
    sum = sn_scale(sum, 1 / count);
    return body->particles[particle].on_surface ? sn_reject(sum, sn_unit(outward)) : sum;
}

/* Goes as far as leaves at least this quality. */
static void try_move(const sn_mould *mould, sinew_soft_body *body, uint32_t particle, sinew_vec3 move, float quality) {
    sinew_vec3 *rest = &body->particles[particle].rest;
    float length = sn_length(move),
          share = length > LONGEST_MOVE * mould->cell ? LONGEST_MOVE * mould->cell / length : 1;
    for (int i = 0; i < HALVINGS; i++) {
        if (sn_quality_around(body, particle, sn_add_scaled(*rest, move, share)) >= quality) {
            *rest = sn_add_scaled(*rest, move, share);
            return;
        }
        share /= 2;
    }
}

/* An edge of the surface that cuts across a crease leaves a notch in it. A particle in its middle can fill that. */
static sinew_status split_notches(const sn_mould *mould, sinew_soft_body *body) {
    size_t most = body->tet_count + (size_t)(MOST_NOTCH_GROWTH * (float)body->tet_count), old = body->particle_count;
    for (uint32_t face = 0; face < 4 * body->tet_count && body->tet_count < most; face++) {
        for (int i = 0; i < 3 && *sn_face_kind(body, face) != SN_FACE_JOINED; i++) {
            uint32_t from = sn_face_particle(body, face, i), to = sn_face_particle(body, face, (i + 1) % 3);
            sinew_vec3 middle = sn_lerp(body->particles[from].rest, body->particles[to].rest, 0.5f);
            sn_bvh_hit hit;
            if (from > to || to >= old ||
                sn_bvh_nearest(mould->bvh, middle, NOTCH_DEPTH * mould->cell, NULL, NULL, &hit) ||
                !sn_bvh_inside(mould->bvh, middle) || !sn_can_split_edge(body, from, to, 0.5f))
                continue;
            SN_TRY(sn_split_edge(body, from, to, 0.5f));
            body->particles[body->particle_count - 1].on_surface = true;
        }
    }
    return SINEW_OK;
}

sinew_status sn_fit_lattice(const sn_mould *mould, sinew_soft_body *body) {
    for (uint32_t i = 0; i < body->particle_count; i++)
        body->particles[i].on_surface = !sn_is_buried(body, i);
    for (size_t i = 0; i < body->tet_count; i++)
        body->tets[i].least_quality = LEAST_SPLIT_QUALITY;
    for (int round = 0; round < ROUNDS; round++) {
        SN_TRY(sn_progress(body->memory.context, (float)round / ROUNDS));
        if (round == NOTCH_ROUND)
            SN_TRY(split_notches(mould, body));
        for (uint32_t i = 0; i < body->particle_count; i++) {
            const sn_particle *particle = &body->particles[i];
            float quality = sn_quality_around(body, i, particle->rest);
            if (quality < (particle->on_surface ? LEAST_QUALITY : FAIR_QUALITY))
                try_move(mould, body, i, move_to_middle(body, i), quality);
            if (particle->on_surface)
                try_move(mould, body, i, move_to_planes(mould, body, i),
                         sn_min(sn_quality_around(body, i, particle->rest), LEAST_QUALITY));
        }
    }
    return SINEW_OK;
}
