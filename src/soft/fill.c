/* Fills a mesh with tetrahedra: finds the cell size that gives the count, then fits the lattice. */
#include "soft/fill.h"

#include "base/hash.h"

enum { SAMPLES = 8192, ATTEMPTS = 8, TETS_PER_CELL = 12, FEWEST_TETS = 20, MOST_CELLS = 1 << 23 };
static const float COUNT_TOLERANCE = 0.06f;
static const float FITTING_GROWTH = 1.04f; /* that mending notches usually adds to the count */
static const float FIRST_GUESS = 1.12f;    /* the surface adds tetrahedra, so cells start larger than the volume says */
static const float FLATTEST = 1e-4f;       /* the least side of the bounds, as a share of the longest */
static const float MOST_UNBACKED = 0.25f;  /* of the body's surface, that may span holes in the model */
static const float BACKING_REACH = 0.5f;   /* cells */

static sinew_status refuse_sheet(sinew_context *context) {
    return sn_fail(context, SINEW_ERROR_UNSUITABLE,
                   "The model is a flat or open sheet, and encloses no volume to fill. "
                   "Close its holes or give it thickness.");
}

static float estimate_volume(const sn_mould *mould) {
    sinew_vec3 sides = sn_sub(mould->high, mould->low);
    uint64_t seed = 1;
    int inside = 0;
    for (int i = 0; i < SAMPLES; i++) {
        float x = sn_random_between(&seed, 0, 1), y = sn_random_between(&seed, 0, 1);
        sinew_vec3 shares = {x, y, sn_random_between(&seed, 0, 1)};
        inside += sn_bvh_inside(mould->bvh, sn_add(mould->low, sn_mul(sides, shares)));
    }
    return sides.x * sides.y * sides.z * (float)inside / SAMPLES;
}

/* By Newton's method, since cbrtf differs between C libraries. */
static float cube_root(float value) {
    double root = sqrt(sqrt((double)value));
    for (int i = 0; i < 64; i++)
        root = (2 * root + value / (root * root)) / 3;
    return (float)root;
}

static float allowed_cell(const sn_mould *mould, float cell) {
    sinew_vec3 sides = sn_sub(mould->high, mould->low);
    while ((sides.x / cell + 6) * (sides.y / cell + 6) * (sides.z / cell + 6) > MOST_CELLS)
        cell *= 1.1f;
    return cell;
}

static sinew_status try_cell(sinew_context *context, const sn_mould *mould, sinew_soft_body **lattice) {
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = sn_lay_lattice(&scratch, mould, lattice);
    if (status == SINEW_OK && *lattice)
        status = sn_trim_lattice(&scratch, mould, *lattice);
    sn_arena_free(&scratch);
    return sn_soft_hand_over(status, lattice);
}

/* Leaves the attempt that came nearest in `*best`, which is the caller's even after a failure. */
static sinew_status search_cells(sinew_context *context, sn_mould *mould, size_t wanted, sinew_soft_body **best) {
    float least_miss = INFINITY, best_cell = mould->cell;
    for (int attempt = 0; attempt < ATTEMPTS && least_miss > COUNT_TOLERANCE; attempt++) {
        sinew_soft_body *lattice;
        mould->cell = allowed_cell(mould, mould->cell);
        SN_TRY(try_cell(context, mould, &lattice));
        float ratio = lattice ? FITTING_GROWTH * (float)lattice->tet_count / (float)wanted : 0;
        bool better = ratio > 0 && fabsf(ratio - 1) < least_miss;
        sinew_soft_body_destroy(better ? *best : lattice);
        if (better) {
            *best = lattice;
            best_cell = mould->cell;
            least_miss = fabsf(ratio - 1);
        }
        /* The count rises in jumps, so later attempts take shorter strides, and do not leap back and forth. */
        mould->cell *= sn_mix(1, cube_root(sn_max(ratio, 0.2f)), attempt < 2 || !*best ? 1 : 2 / (float)(attempt + 1));
    }
    mould->cell = best_cell;
    return *best ? SINEW_OK : refuse_sheet(context);
}

static bool spans_holes(const sn_mould *mould, const sinew_soft_body *lattice) {
    double total = 0, unbacked = 0;
    for (uint32_t face = 0; face < 4 * lattice->tet_count; face++) {
        sinew_vec3 at[3];
        sn_bvh_hit hit;
        if (*sn_face_kind(lattice, face) == SN_FACE_JOINED)
            continue;
        sn_face_places(lattice, face, true, at);
        float area = sn_length(sn_triangle_area(at));
        total += area;
        if (!sn_bvh_nearest(mould->bvh, sn_triangle_centre(at), BACKING_REACH * mould->cell, NULL, NULL, &hit))
            unbacked += area;
    }
    return unbacked > MOST_UNBACKED * total;
}

/* Makes the real body, without the particles that trimming left unused. */
static sinew_status cast(sn_arena *scratch, const sinew_soft_body *lattice, sinew_soft_body **body) {
    uint32_t *numbers = SN_NEW(scratch, uint32_t, lattice->particle_count);
    uint32_t *corners = SN_NEW(scratch, uint32_t, 4 * lattice->tet_count);
    sinew_vec3 *positions = SN_NEW(scratch, sinew_vec3, lattice->particle_count);
    SN_TRY(sn_arena_status(scratch));
    uint32_t count = 0;
    for (size_t i = 0; i < 4 * lattice->tet_count; i++) {
        uint32_t particle = lattice->tets[i / 4].corners[i % 4];
        if (!numbers[particle]) {
            positions[count] = lattice->particles[particle].rest;
            numbers[particle] = ++count;
        }
        corners[i] = numbers[particle] - 1;
    }
    return sinew_soft_body_create(scratch->context, &(sinew_tet_mesh){positions, count, corners, lattice->tet_count},
                                  body);
}

static sinew_status fill(sn_arena *scratch, const sinew_mesh *mesh, size_t wanted, sinew_soft_body **lattice,
                         sinew_soft_body **body) {
    sinew_context *context = scratch->context;
    SN_TRY(sn_check_looks(context, mesh, NULL));
    SN_TRY(sn_begin_stage(context, "Filling with tetrahedra"));
    sn_mould mould = {mesh, NULL, mesh->positions[mesh->indices[0]], mesh->positions[mesh->indices[0]]};
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        mould.low = sn_lower(mould.low, mesh->positions[mesh->indices[i]]);
        mould.high = sn_upper(mould.high, mesh->positions[mesh->indices[i]]);
    }
    sinew_vec3 sides = sn_sub(mould.high, mould.low);
    if (!(sn_min(sides.x, sn_min(sides.y, sides.z)) > FLATTEST * sn_largest(sides)))
        return refuse_sheet(context);
    SN_TRY(sn_soft_check_extent(context, sn_largest(sides)));
    SN_TRY(sn_bvh_build(scratch, mesh, &mould.bvh));
    float volume = estimate_volume(&mould);
    if (!(volume > 0))
        return refuse_sheet(context);
    mould.cell = FIRST_GUESS * cube_root(volume * TETS_PER_CELL / (float)wanted);
    SN_TRY(search_cells(context, &mould, wanted, lattice));
    SN_TRY(sn_begin_stage(context, "Fitting the tetrahedra"));
    SN_TRY(sn_fit_lattice(&mould, *lattice));
    return spans_holes(&mould, *lattice) ? refuse_sheet(context) : cast(scratch, *lattice, body);
}

sinew_status sinew_soft_body_fill(sinew_context *context, const sinew_mesh *mesh, size_t tet_count,
                                  sinew_soft_body **body) {
    *body = NULL;
    if (tet_count < FEWEST_TETS || tet_count > SINEW_SOFT_MAX_TETS / 4)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "A model cannot be filled with %zu tetrahedra. Give %d to %d.",
                       tet_count, FEWEST_TETS, SINEW_SOFT_MAX_TETS / 4);
    sn_arena scratch = sn_arena_make(context);
    sinew_soft_body *lattice = NULL;
    sinew_status status = fill(&scratch, mesh, tet_count, &lattice, body);
    sinew_soft_body_destroy(lattice);
    sn_arena_free(&scratch);
    return status;
}
