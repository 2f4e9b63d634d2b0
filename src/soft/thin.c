/* A part that is thinner than a cell may slip between the lattice's nodes. Rays across the model, from all over its
   surface, find the middles of such parts. The nodes nearest to those middles form an unbroken chain or sheet, and
   keeping them keeps a leg on its body. */
#include "base/parallel.h"
#include "soft/fill.h"
#include "soft/topology.h"

/* In cells. */
static const float THICKEST = 1.9f, OFF_SURFACE = 2e-3f, NARROWEST_GAP = 0.12f, DEEP = 0.5f;
/* The cosine between a part's two sides. Below the first it is a mere ridge, and below the second if flesh is near. */
static const float LEAST_OPPOSITION = 0.45f, SURE_OPPOSITION = 0.85f;
static const float MOVED_QUALITY = 0.6f; /* that moving a node to its middle must leave */
enum { SAMPLES_PER_SIDE = 4 /* of a cube, which makes a bit for each in 64 */, SAMPLES_PER_TASK = 128 };

typedef struct sample {
    sinew_vec3 point, normal; /* the point becomes the middle */
    bool thin;
} sample;

typedef struct survey {
    const sn_mould *mould;
    const sn_grid *grid;
    uint64_t *taken; /* for each cube */
    sample *samples;
    size_t count;
} survey;

static size_t cube_at(const sn_grid *grid, size_t x, size_t y, size_t z) {
    return x + grid->sides[0] * (y + grid->sides[1] * z);
}

static sinew_vec3 in_cells(const survey *work, sinew_vec3 point) {
    return sn_scale(sn_sub(point, work->grid->origin), 1 / work->mould->cell);
}

static sinew_status offer(sn_arena *scratch, survey *work, sinew_vec3 point, sinew_vec3 normal) {
    sinew_vec3 fine = sn_scale(in_cells(work, point), SAMPLES_PER_SIDE);
    size_t x = (size_t)fine.x, y = (size_t)fine.y, z = (size_t)fine.z, side = SAMPLES_PER_SIDE;
    uint64_t *taken = &work->taken[cube_at(work->grid, x / side, y / side, z / side)];
    uint64_t bit = (uint64_t)1 << (x % side + side * (y % side + side * (z % side)));
    if (!(*taken & bit))
        (void)SN_PUSH(scratch, work->samples, work->count, (sample){point, normal});
    *taken |= bit;
    return sn_arena_status(scratch);
}

static float steps_along(const survey *work, sinew_vec3 from, sinew_vec3 to) {
    return ceilf(sn_distance(from, to) * SAMPLES_PER_SIDE / work->mould->cell);
}

/* In rows that lie along its shortest edge. */
static sinew_status sample_triangle(sn_arena *scratch, survey *work, const sinew_vec3 at[3]) {
    int apex = 0;
    for (int i = 1; i < 3; i++)
        if (sn_distance(at[(i + 1) % 3], at[(i + 2) % 3]) < sn_distance(at[(apex + 1) % 3], at[(apex + 2) % 3]))
            apex = i;
    sinew_vec3 a = at[apex], b = at[(apex + 1) % 3], c = at[(apex + 2) % 3], normal = sn_unit(sn_triangle_area(at));
    int rows = sn_length(normal) > 0 ? (int)sn_max(steps_along(work, a, b), steps_along(work, a, c)) : 0;
    for (int row = 0; row < rows; row++) {
        float down = ((float)row + 0.5f) / (float)rows;
        sinew_vec3 left = sn_lerp(a, b, down), right = sn_lerp(a, c, down);
        for (int i = 0, count = (int)steps_along(work, left, right); i < count; i++)
            SN_TRY(offer(scratch, work, sn_lerp(left, right, ((float)i + 0.5f) / (float)count), normal));
    }
    return SINEW_OK;
}

/* Gives the cosine between the two sides, or 0 if it is not thin. The ray passes pieces that lie within others. */
static float find_middle(const sn_mould *mould, sample *from) {
    enum { MOST_SURFACES = 6 };
    float off = OFF_SURFACE * mould->cell, reach = THICKEST * mould->cell, gone = off;
    bool before = sn_bvh_inside(mould->bvh, sn_add_scaled(from->point, from->normal, off));
    sinew_vec3 inward = sn_scale(from->normal, before ? 1.0f : -1.0f);
    for (int i = 0; i < MOST_SURFACES && gone < reach; i++) {
        sn_bvh_hit hit;
        if (!sn_bvh_ray(mould->bvh, sn_add_scaled(from->point, inward, gone), inward, reach - gone, NULL, NULL, &hit))
            return 0;
        if (i == 0 && before == sn_bvh_inside(mould->bvh, sn_add_scaled(from->point, from->normal, -off)))
            return 0;
        gone += hit.distance + off;
        if (!sn_bvh_inside(mould->bvh, sn_add_scaled(from->point, inward, gone))) {
            sinew_vec3 far[3];
            sn_mesh_triangle(mould->mesh, hit.triangle, far);
            from->point = sn_add_scaled(from->point, inward, gone / 2);
            return fabsf(sn_dot(sn_unit(sn_triangle_area(far)), inward));
        }
    }
    return 0;
}

static bool has_deep_node_near(const survey *work, sinew_vec3 point) {
    sinew_vec3 at = in_cells(work, point);
    for (int i = 0; i < 16; i++) {
        float half = i < 8 ? 0 : 0.5f;
        size_t node =
            (i >= 8) + 2 * cube_at(work->grid, (size_t)(at.x - half) + (i & 1), (size_t)(at.y - half) + (i >> 1 & 1),
                                   (size_t)(at.z - half) + (i >> 2 & 1));
        sn_bvh_hit hit;
        if (work->grid->levels[node] < 0 &&
            !sn_bvh_nearest(work->mould->bvh, sn_node_place(work->grid, work->mould->cell, node),
                            DEEP * work->mould->cell, NULL, NULL, &hit))
            return true;
    }
    return false;
}

static void survey_range(void *data, size_t begin, size_t end, int worker) {
    const survey *work = data;
    (void)worker;
    for (sample *at = work->samples + begin; at < work->samples + end; at++) {
        float opposition = find_middle(work->mould, at);
        at->thin =
            opposition > SURE_OPPOSITION || (opposition > LEAST_OPPOSITION && !has_deep_node_near(work, at->point));
    }
}

static size_t nearest_node(const survey *work, sinew_vec3 point) {
    sinew_vec3 at = in_cells(work, point), corner = {roundf(at.x), roundf(at.y), roundf(at.z)};
    sinew_vec3 cube = {floorf(at.x), floorf(at.y), floorf(at.z)};
    bool centre = sn_distance(at, sn_add(cube, sn_vec3(0.5f, 0.5f, 0.5f))) < sn_distance(at, corner);
    sinew_vec3 own = centre ? cube : corner;
    return 2 * cube_at(work->grid, (size_t)own.x, (size_t)own.y, (size_t)own.z) + centre;
}

sinew_status sn_mark_thin_parts(sn_arena *scratch, const sn_mould *mould, sn_grid *grid) {
    size_t cubes = grid->sides[0] * grid->sides[1] * grid->sides[2];
    survey work = {mould, grid, SN_NEW(scratch, uint64_t, cubes)};
    grid->middles = SN_NEW_UNCLEARED(scratch, sinew_vec3, 2 * cubes);
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < mould->mesh->triangle_count; i++) {
        sinew_vec3 at[3];
        sn_mesh_triangle(mould->mesh, i, at);
        SN_TRY(sample_triangle(scratch, &work, at));
    }
    SN_TRY(sn_parallel_for(scratch->context, work.count, SAMPLES_PER_TASK, survey_range, &work));
    for (size_t i = 0; i < work.count; i++) {
        if (!work.samples[i].thin)
            continue;
        sinew_vec3 middle = work.samples[i].point;
        size_t node = nearest_node(&work, middle);
        sinew_vec3 place = sn_node_place(grid, mould->cell, node);
        if (grid->levels[node] != SN_THIN || sn_distance(middle, place) < sn_distance(grid->middles[node], place))
            grid->middles[node] = middle;
        grid->levels[node] = (int8_t)SN_THIN;
    }
    return SINEW_OK;
}

static bool spans_gap(const sn_mould *mould, sinew_vec3 from, sinew_vec3 to) {
    sinew_vec3 middle = sn_lerp(from, to, 0.5f);
    sn_bvh_hit hit;
    return sn_bvh_ray(mould->bvh, from, sn_unit(sn_sub(to, from)), sn_distance(from, to), NULL, NULL, &hit) &&
           !sn_bvh_nearest(mould->bvh, middle, NARROWEST_GAP * mould->cell, NULL, NULL, &hit) &&
           !sn_bvh_inside(mould->bvh, middle);
}

sinew_status sn_follow_thin_parts(const sn_mould *mould, sinew_soft_body *body, const sinew_vec3 *middles) {
    enum { ROUNDS = 4 };
    size_t count = body->particle_count;
    for (int round = 0; round < ROUNDS; round++) {
        for (uint32_t i = 0; i < count; i++) {
            sn_particle *particle = &body->particles[i];
            sinew_vec3 nearer = sn_lerp(particle->rest, middles[i], 1 / (float)(ROUNDS - round));
            if (particle->level == SN_THIN && sn_quality_around(body, i, nearer) >= MOVED_QUALITY)
                particle->rest = nearer;
        }
    }
    for (uint32_t tet = 0; tet < body->tet_count; tet++) {
        sn_weigh_tet(body, tet);
        for (int edge = 0; edge < SN_TET_EDGES; edge++) {
            uint32_t a = body->tets[tet].corners[sn_edge_corner(edge, 0)];
            uint32_t b = body->tets[tet].corners[sn_edge_corner(edge, 1)];
            float first = body->particles[a].level, second = body->particles[b].level;
            if (first > 0 || second > 0 || sn_min(first, second) != SN_THIN ||
                !spans_gap(mould, middles[a], middles[b]))
                continue;
            SN_TRY(sn_split_edge(body, a, b, 0.5f));
            body->particles[body->particle_count - 1].level = SN_OUTSIDE;
        }
    }
    return SINEW_OK;
}
