/* One XPBD substep: Macklin and others, "Small steps in physics simulation", 2019. The material is that of Smith,
   de Goes and Kim, "Stable neo-Hookean flesh simulation", 2018.

   XPBD divides a constraint's error by a + w: its compliance over the substep squared, plus its particles' weighted
   inverse mass. With one pass for each substep that is too soft by w / 2, since the constraints solved before it have
   on average done half of its work. So the divisor here is a + w / 2, and never less than w, a full projection. */
#include "base/lanes.h"
#include "soft/batches.h"

#define INLINE static inline __attribute__((always_inline))

static const float TINY = 1e-30f;

typedef struct wide {
    sn_lanes x, y, z;
} wide;

typedef struct wide_point {
    wide at;
    sn_lanes inverse_mass;
} wide_point;

INLINE wide add(wide a, wide b) {
    return (wide){sn_lanes_add(a.x, b.x), sn_lanes_add(a.y, b.y), sn_lanes_add(a.z, b.z)};
}

INLINE wide subtract(wide a, wide b) {
    return (wide){sn_lanes_sub(a.x, b.x), sn_lanes_sub(a.y, b.y), sn_lanes_sub(a.z, b.z)};
}

INLINE wide scale(wide a, sn_lanes by) {
    return (wide){sn_lanes_mul(a.x, by), sn_lanes_mul(a.y, by), sn_lanes_mul(a.z, by)};
}

INLINE sn_lanes dot(wide a, wide b) {
    return sn_lanes_mul_add(a.x, b.x, sn_lanes_mul_add(a.y, b.y, sn_lanes_mul(a.z, b.z)));
}

INLINE wide cross(wide a, wide b) {
    return (wide){sn_lanes_sub(sn_lanes_mul(a.y, b.z), sn_lanes_mul(a.z, b.y)),
                  sn_lanes_sub(sn_lanes_mul(a.z, b.x), sn_lanes_mul(a.x, b.z)),
                  sn_lanes_sub(sn_lanes_mul(a.x, b.y), sn_lanes_mul(a.y, b.x))};
}

INLINE wide combine(const wide columns[3], sn_lanes x, sn_lanes y, sn_lanes z) {
    return add(add(scale(columns[0], x), scale(columns[1], y)), scale(columns[2], z));
}

INLINE wide_point gather(const sinew_vec4 *points, const uint32_t at[SN_LANES]) {
    sn_lanes rows[4] = {sn_lanes_load_halves(&points[at[0]].x, &points[at[4]].x),
                        sn_lanes_load_halves(&points[at[1]].x, &points[at[5]].x),
                        sn_lanes_load_halves(&points[at[2]].x, &points[at[6]].x),
                        sn_lanes_load_halves(&points[at[3]].x, &points[at[7]].x)};
    sn_lanes_transpose_halves(rows);
    return (wide_point){{rows[0], rows[1], rows[2]}, rows[3]};
}

/* Moves the points along `way`, in proportion to their inverse masses. */
INLINE void push(sinew_vec4 *points, const uint32_t at[SN_LANES], wide_point point, wide way, sn_lanes impulse) {
    wide moved = add(point.at, scale(way, sn_lanes_mul(impulse, point.inverse_mass)));
    sn_lanes rows[4] = {moved.x, moved.y, moved.z, point.inverse_mass};
    sn_lanes_transpose_halves(rows);
    sn_lanes_store_halves(&points[at[0]].x, &points[at[4]].x, rows[0]);
    sn_lanes_store_halves(&points[at[1]].x, &points[at[5]].x, rows[1]);
    sn_lanes_store_halves(&points[at[2]].x, &points[at[6]].x, rows[2]);
    sn_lanes_store_halves(&points[at[3]].x, &points[at[7]].x, rows[3]);
}

INLINE sn_lanes negate(sn_lanes a) { return sn_lanes_xor(a, sn_lanes_all(-0.0f)); }

INLINE sn_lanes divisor(sn_lanes compliance, sn_lanes weight) {
    return sn_lanes_max(sn_lanes_mul_add(weight, sn_lanes_all(0.5f), compliance), weight);
}

/* The sum over the corners of inverse mass times a . b. The first corner's vectors are minus the others' sums. */
INLINE sn_lanes weigh(const wide_point corners[4], const wide a[4], const wide b[4]) {
    sn_lanes first = sn_lanes_mul_add(corners[0].inverse_mass, dot(a[0], b[0]),
                                      sn_lanes_mul(corners[1].inverse_mass, dot(a[1], b[1])));
    return sn_lanes_add(first, sn_lanes_mul_add(corners[2].inverse_mass, dot(a[2], b[2]),
                                                sn_lanes_mul(corners[3].inverse_mass, dot(a[3], b[3]))));
}

INLINE void solve_edges(const sn_edge_batch *batch, sinew_vec4 *points, sn_lanes inverse_square) {
    wide_point a = gather(points, batch->particles[0]), b = gather(points, batch->particles[1]);
    wide span = subtract(b.at, a.at);
    sn_lanes length = sn_lanes_sqrt(dot(span, span));
    sn_lanes below = divisor(sn_lanes_mul(sn_lanes_load(batch->compliance), inverse_square),
                             sn_lanes_add(a.inverse_mass, b.inverse_mass));
    sn_lanes impulse = sn_lanes_div(sn_lanes_sub(length, sn_lanes_load(batch->length)),
                                    sn_lanes_max(sn_lanes_mul(below, length), sn_lanes_all(1e-20f)));
    span = scale(span, impulse);
    push(points, batch->particles[0], a, span, sn_lanes_all(1));
    push(points, batch->particles[1], b, span, sn_lanes_all(-1));
}

INLINE void solve_volumes(const sn_volume_batch *batch, sinew_vec4 *points, sn_lanes inverse_square) {
    wide_point corners[4] = {gather(points, batch->particles[0]), gather(points, batch->particles[1]),
                             gather(points, batch->particles[2]), gather(points, batch->particles[3])};
    wide b = subtract(corners[1].at, corners[0].at), c = subtract(corners[2].at, corners[0].at);
    wide d = subtract(corners[3].at, corners[0].at);
    wide ways[4] = {[1] = cross(c, d), cross(d, b), cross(b, c)};
    ways[0] = add(add(ways[1], ways[2]), ways[3]);
    sn_lanes below =
        divisor(sn_lanes_mul(sn_lanes_load(batch->compliance), inverse_square), weigh(corners, ways, ways));
    sn_lanes impulse = sn_lanes_div(sn_lanes_sub(sn_lanes_load(batch->determinant), dot(b, ways[1])), below);
    push(points, batch->particles[0], corners[0], ways[0], negate(impulse));
    push(points, batch->particles[1], corners[1], ways[1], impulse);
    push(points, batch->particles[2], corners[2], ways[2], impulse);
    push(points, batch->particles[3], corners[3], ways[3], impulse);
}

INLINE wide load_gradient(const sn_solid_batch *batch, int corner) {
    const float(*gradient)[SN_LANES] = batch->gradients[corner];
    return (wide){sn_lanes_load(gradient[0]), sn_lanes_load(gradient[1]), sn_lanes_load(gradient[2])};
}

/* What a stress does to each corner; the first is negated. */
INLINE void spread(const wide stress[3], const wide gradients[4], wide ways[4]) {
    ways[1] = combine(stress, gradients[1].x, gradients[1].y, gradients[1].z);
    ways[2] = combine(stress, gradients[2].x, gradients[2].y, gradients[2].z);
    ways[3] = combine(stress, gradients[3].x, gradients[3].y, gradients[3].z);
    ways[0] = add(add(ways[1], ways[2]), ways[3]);
}

/* The stress is m (F - C) + l (J - 1) C, with C the cofactors of F. It is solved as m (F - k C), which changes the
   shape but not the volume, and then as a pressure along C. Both vanish at rest, so neither fights the other. */
INLINE void solve_solids(const sn_solid_batch *batch, sinew_vec4 *points, sn_lanes square) {
    sn_lanes one = sn_lanes_all(1), third = sn_lanes_all(1.0f / 3);
    wide_point corners[4] = {gather(points, batch->particles[0]), gather(points, batch->particles[1]),
                             gather(points, batch->particles[2]), gather(points, batch->particles[3])};
    wide gradients[4] = {[1] = load_gradient(batch, 0), load_gradient(batch, 1), load_gradient(batch, 2)};
    gradients[0] = add(add(gradients[1], gradients[2]), gradients[3]);
    wide edges[3] = {subtract(corners[1].at, corners[0].at), subtract(corners[2].at, corners[0].at),
                     subtract(corners[3].at, corners[0].at)};
    wide f[3] = {combine(edges, gradients[1].x, gradients[2].x, gradients[3].x),
                 combine(edges, gradients[1].y, gradients[2].y, gradients[3].y),
                 combine(edges, gradients[1].z, gradients[2].z, gradients[3].z)};
    wide c[3] = {cross(f[1], f[2]), cross(f[2], f[0]), cross(f[0], f[1])};
    sn_lanes j = dot(f[0], c[0]);
    sn_lanes c_squared = sn_lanes_add(sn_lanes_add(dot(c[0], c[0]), dot(c[1], c[1])), dot(c[2], c[2]));
    sn_lanes k = sn_lanes_div(j, sn_lanes_mul_add(c_squared, third, sn_lanes_all(TINY)));
    wide distortion[3] = {subtract(f[0], scale(c[0], k)), subtract(f[1], scale(c[1], k)),
                          subtract(f[2], scale(c[2], k))};
    wide shearing[4], swelling[4];
    spread(distortion, gradients, shearing);
    spread(c, gradients, swelling);

    /* Its stiffest way of shearing has a weight of at most 2 * reach, and the mean one a third of that. */
    sn_lanes shear = sn_lanes_mul(sn_lanes_load(batch->shear), square);
    sn_lanes reach = sn_lanes_mul(shear, weigh(corners, gradients, gradients));
    shear = sn_lanes_div(shear, sn_lanes_max(sn_lanes_mul_add(reach, third, one), sn_lanes_add(reach, reach)));

    sn_lanes bulk = sn_lanes_mul_add(sn_lanes_load(batch->bulk), square, sn_lanes_mul(shear, third));
    sn_lanes excess = sn_lanes_sub(sn_lanes_sub(j, one), sn_lanes_mul(shear, weigh(corners, shearing, swelling)));
    sn_lanes pressure = sn_lanes_mul_add(bulk, excess, sn_lanes_mul(shear, sn_lanes_sub(k, one)));
    pressure = sn_lanes_div(pressure, divisor(one, sn_lanes_mul(bulk, weigh(corners, swelling, swelling))));

    push(points, batch->particles[0], corners[0], add(scale(shearing[0], shear), scale(swelling[0], pressure)), one);
    for (int i = 1; i < 4; i++)
        push(points, batch->particles[i], corners[i], add(scale(shearing[i], shear), scale(swelling[i], pressure)),
             sn_lanes_all(-1));
}

void SN_KERNEL(sn_solve_cluster)(const sn_cluster *cluster, sinew_vec4 *points, float substep) {
    sn_lanes square = sn_lanes_all(substep * substep), inverse_square = sn_lanes_all(1 / (substep * substep));
    for (size_t i = 0; i < cluster->edge_count; i++)
        solve_edges(&cluster->edges[i], points, inverse_square);
    for (size_t i = 0; i < cluster->volume_count; i++)
        solve_volumes(&cluster->volumes[i], points, inverse_square);
    for (size_t i = 0; i < cluster->solid_count; i++)
        solve_solids(&cluster->solids[i], points, square);
}

/* Velocities gain the last substep's corrections, not the whole difference of positions, which rounds far worse. */
void SN_KERNEL(sn_integrate)(const sn_motion *motion, size_t begin, size_t end) {
    sinew_vec4 gravity = {motion->kick.x, motion->kick.y, motion->kick.z, 0};
    sn_lanes kick = sn_lanes_load_halves(&gravity.x, &gravity.x), advance = sn_lanes_all(motion->advance);
    sn_lanes inverse = sn_lanes_all(motion->inverse_substep);
    for (size_t i = begin; i < end; i += 2) {
        sn_lanes point = sn_lanes_load(&motion->points[i].x);
        sn_lanes correction = sn_lanes_sub(point, sn_lanes_load(&motion->predicted[i].x));
        sn_lanes velocity = sn_lanes_mul_add(correction, inverse, sn_lanes_load(&motion->velocities[i].x));
        velocity = sn_lanes_add(velocity, kick);
        point = sn_lanes_mul_add(velocity, advance, point);
        sn_lanes_store(&motion->velocities[i].x, velocity);
        sn_lanes_store(&motion->points[i].x, point);
        sn_lanes_store(&motion->predicted[i].x, point);
    }
}
