/* Turns a cluster's tetrahedra into constraints, and colours those greedily into batches that share no particle. */
#include <string.h>

#include "soft/body.h"

enum {
    GROUP = 2 * SN_LANES, /* two independent batches in a row keep the processor's pipeline fuller than one */
    OPEN_GROUPS = 64,     /* a bit each in a particle's mask */
};

/* Springs along edges in all directions have shear modulus m if their stiffness times length squared sums to 15 m
   for each unit of volume. They then have a bulk modulus of 5/3 m, and the volume constraint adds the rest. A
   tetrahedron gives its six edges one stiffness, which makes a body-centred cubic lattice alike in all directions. */
static const float EDGE_STIFFNESS = 15.0f / SN_TET_EDGES, EDGE_BULK = 5.0f / 3;

typedef struct constraint {
    uint32_t particles[4];
    uint32_t source; /* its tetrahedron; for an edge, the lowest cluster around it */
    float stiffness; /* of an edge */
} constraint;

typedef struct builder {
    sinew_soft_body *body;
    sn_arena *scratch;
    sn_moduli moduli[SINEW_SOFT_MAX_REGIONS];
    constraint *constraints;
    size_t count;
    uint32_t *order; /* constraints by batch and lane */
    size_t batch_count;
    uint64_t *groups_at;  /* for each particle */
    uint32_t *visited_by; /* for each particle, 1 more than a cluster */
    uint32_t *edge_to;    /* for each particle, a guess at the constraint that leads to it */
} builder;

static bool has_edges(const builder *work, const sn_tet *tet) {
    return work->body->materials[tet->region].law == SINEW_SOFT_EDGES_AND_VOLUME;
}

/* Fills the open groups with constraints from `*next` on, and appends them to the order. */
static sinew_status pack_some(builder *work, int arity, size_t *next) {
    uint32_t members[OPEN_GROUPS][GROUP];
    uint8_t sizes[OPEN_GROUPS] = {0};
    uint64_t full = 0;
    size_t first = *next;
    for (; *next < work->count; ++*next) {
        const uint32_t *particles = work->constraints[*next].particles;
        uint64_t taken = full;
        for (int i = 0; i < arity; i++)
            taken |= work->groups_at[particles[i]];
        if (taken == UINT64_MAX)
            break;
        int group = __builtin_ctzll(~taken);
        for (int i = 0; i < arity; i++)
            work->groups_at[particles[i]] |= (uint64_t)1 << group;
        members[group][sizes[group]++] = (uint32_t)*next;
        full |= (uint64_t)(sizes[group] == GROUP) << group;
    }
    for (size_t at = first; at < *next; at++)
        for (int i = 0; i < arity; i++)
            work->groups_at[work->constraints[at].particles[i]] = 0;
    SN_RESERVE(work->scratch, work->order, work->batch_count * SN_LANES + (size_t)OPEN_GROUPS * GROUP);
    SN_TRY(sn_arena_status(work->scratch));
    for (int group = 0; group < OPEN_GROUPS; group++) {
        for (int start = 0; start < sizes[group]; start += SN_LANES, work->batch_count++)
            for (int lane = 0; lane < SN_LANES; lane++)
                work->order[work->batch_count * SN_LANES + lane] =
                    members[group][sn_min_int(start + lane, sizes[group] - 1)];
    }
    return SINEW_OK;
}

/* Orders the constraints, and makes room for their batches in the array that `batches` points to. */
static sinew_status pack(builder *work, int arity, void *batches, size_t batch_size) {
    work->batch_count = 0;
    for (size_t next = 0; next < work->count;)
        SN_TRY(pack_some(work, arity, &next));
    if (work->batch_count > 0)
        sn_arena_reserve(&work->body->memory, batches, work->batch_count, batch_size);
    return sn_arena_status(&work->body->memory);
}

/* An edge belongs to its lower particle, and to the lowest cluster around it. */
static sinew_status list_edges_from(builder *work, uint32_t particle, uint32_t cluster) {
    const sinew_soft_body *body = work->body;
    size_t first = work->count, around = 0;
    SN_EACH_LINK (body, particle, link) {
        const sn_tet *tet = &body->tets[link / 4];
        if (!has_edges(work, tet))
            continue;
        if (around++ % GROUP == 0 && !SN_RESERVE(work->scratch, work->constraints, work->count + (size_t)3 * GROUP))
            return sn_arena_status(work->scratch);
        for (int i = 0; i < 4; i++) {
            uint32_t other = tet->corners[i], at = work->edge_to[other];
            if (other <= particle)
                continue;
            if (at < first || at >= work->count || work->constraints[at].particles[1] != other) {
                at = work->edge_to[other] = (uint32_t)work->count++;
                work->constraints[at] = (constraint){{particle, other}, tet->cluster, 0};
            }
            constraint *edge = &work->constraints[at];
            edge->source = tet->cluster < edge->source ? tet->cluster : edge->source;
            edge->stiffness += EDGE_STIFFNESS * work->moduli[tet->region].shear * tet->girth;
        }
    }
    size_t end = work->count;
    work->count = first;
    for (size_t at = first; at < end; at++)
        if (work->constraints[at].source == cluster)
            work->constraints[work->count++] = work->constraints[at];
    return SINEW_OK;
}

static sinew_status build_edges(builder *work, uint32_t index, const uint32_t *tets, size_t count) {
    const sinew_soft_body *body = work->body;
    sn_cluster *cluster = &body->schedule.clusters[index];
    work->count = 0;
    for (size_t i = 0; i < count; i++) {
        const sn_tet *tet = &body->tets[tets[i]];
        for (int corner = 0; corner < 4 && has_edges(work, tet); corner++) {
            if (work->visited_by[tet->corners[corner]] != index + 1)
                SN_TRY(list_edges_from(work, tet->corners[corner], index));
            work->visited_by[tet->corners[corner]] = index + 1;
        }
    }
    SN_TRY(pack(work, 2, &cluster->edges, sizeof *cluster->edges));
    cluster->edge_count = work->batch_count;
    for (size_t i = 0; i < work->batch_count * SN_LANES; i++) {
        const constraint *edge = &work->constraints[work->order[i]];
        sn_edge_batch *batch = &cluster->edges[i / SN_LANES];
        size_t lane = i % SN_LANES;
        float length = sn_distance(body->particles[edge->particles[0]].rest, body->particles[edge->particles[1]].rest);
        batch->particles[0][lane] = edge->particles[0];
        batch->particles[1][lane] = edge->particles[1];
        batch->length[lane] = length;
        batch->compliance[lane] = 1 / edge->stiffness;
    }
    return SINEW_OK;
}

static sinew_status list_tets(builder *work, const uint32_t *tets, size_t count, bool with_edges) {
    SN_RESERVE(work->scratch, work->constraints, count);
    SN_TRY(sn_arena_status(work->scratch));
    work->count = 0;
    for (size_t i = 0; i < count; i++) {
        const sn_tet *tet = &work->body->tets[tets[i]];
        if (has_edges(work, tet) != with_edges)
            continue;
        work->constraints[work->count].source = tets[i];
        memcpy(work->constraints[work->count++].particles, tet->corners, sizeof tet->corners);
    }
    return SINEW_OK;
}

static sinew_status build_volumes(builder *work, sn_cluster *cluster) {
    SN_TRY(pack(work, 4, &cluster->volumes, sizeof *cluster->volumes));
    cluster->volume_count = work->batch_count;
    for (size_t i = 0; i < work->batch_count * SN_LANES; i++) {
        const sn_tet *tet = &work->body->tets[work->constraints[work->order[i]].source];
        sn_volume_batch *batch = &cluster->volumes[i / SN_LANES];
        size_t lane = i % SN_LANES;
        sn_moduli moduli = work->moduli[tet->region];
        float bulk = moduli.bulk - EDGE_BULK * moduli.shear;
        for (int corner = 0; corner < 4; corner++)
            batch->particles[corner][lane] = tet->corners[corner];
        batch->determinant[lane] = -6 * tet->volume;
        batch->compliance[lane] = 6 * 6 * tet->volume / bulk;
    }
    return SINEW_OK;
}

static sinew_status build_solids(builder *work, sn_cluster *cluster) {
    SN_TRY(pack(work, 4, &cluster->solids, sizeof *cluster->solids));
    cluster->solid_count = work->batch_count;
    for (size_t i = 0; i < work->batch_count * SN_LANES; i++) {
        uint32_t index = work->constraints[work->order[i]].source;
        const sn_tet *tet = &work->body->tets[index];
        sn_solid_batch *batch = &cluster->solids[i / SN_LANES];
        size_t lane = i % SN_LANES;
        sn_tet_shape shape = sn_shape_of(work->body, index, true);
        sinew_vec3 gradients[3];
        sn_tet_gradients(&shape, gradients);
        for (int corner = 0; corner < 4; corner++)
            batch->particles[corner][lane] = tet->corners[corner];
        for (int corner = 0; corner < 3; corner++) {
            batch->gradients[corner][0][lane] = gradients[corner].x;
            batch->gradients[corner][1][lane] = gradients[corner].y;
            batch->gradients[corner][2][lane] = gradients[corner].z;
        }
        batch->shear[lane] = work->moduli[tet->region].shear * tet->volume;
        batch->bulk[lane] = work->moduli[tet->region].bulk * tet->volume;
    }
    return SINEW_OK;
}

sinew_status sn_build_batches(sinew_soft_body *body, sn_arena *scratch, const sn_members *members) {
    builder work = {.body = body,
                    .scratch = scratch,
                    .groups_at = SN_NEW(scratch, uint64_t, body->particle_count),
                    .visited_by = SN_NEW(scratch, uint32_t, body->particle_count),
                    .edge_to = SN_NEW(scratch, uint32_t, body->particle_count)};
    SN_TRY(sn_arena_status(scratch));
    for (int region = 0; region < SINEW_SOFT_MAX_REGIONS; region++)
        work.moduli[region] = sn_soft_moduli(body, region);
    for (uint32_t i = 0; i < body->schedule.cluster_count; i++) {
        sn_cluster *cluster = &body->schedule.clusters[i];
        const uint32_t *tets = &members->tets[members->starts[i]];
        size_t count = members->starts[i + 1] - members->starts[i];
        if (!cluster->changed)
            continue;
        SN_TRY(build_edges(&work, i, tets, count));
        SN_TRY(list_tets(&work, tets, count, true));
        SN_TRY(build_volumes(&work, cluster));
        SN_TRY(list_tets(&work, tets, count, false));
        SN_TRY(build_solids(&work, cluster));
        cluster->changed = false;
    }
    return SINEW_OK;
}
