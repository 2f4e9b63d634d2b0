/* What linear skinning does to the mesh in the test poses: seams that open, edges that stretch, flesh that thins. */
#include "rig/quality/audit.h"

/* Lengths are shares of the model's longest side. */
static const float OVER_STRETCH = 2, VISIBLE_GROWTH = 0.002f;
static const float VISIBLE_GAP = 0.001f, FAULTY_GAP = 0.005f;
static const float NOTABLE_STRETCH = 5, NOTABLE_GROWTH = 0.04f, NOTABLE_VOLUME_LOSS = 0.75f;

/* A welded edge, with the mesh's own vertices at its ends in its first two triangles. */
typedef struct edge {
    uint32_t ends[2][2];
    uint32_t triangles;
    bool torn;
} edge;

typedef struct worst_case {
    float amount;
    size_t vertex;
    int pose;
} worst_case;

typedef struct strain {
    sn_audit *audit;
    edge *edges; /* by the place of the lower end among the higher one's neighbours */
    size_t slot_count, edge_count, over_stretched;
    sinew_matrix *moves;
    sinew_vec3 *posed; /* in unit space */
    worst_case gap, stretch, spike, volume_loss;
} strain;

static void keep_worst(worst_case *worst, float amount, size_t vertex, int pose) {
    if (amount > worst->amount)
        *worst = (worst_case){amount, vertex, pose};
}

static void add_edge(strain *work, uint32_t a, uint32_t b) {
    const sinew_surface *surface = work->audit->surface;
    uint32_t high = surface->welded_of[a] > surface->welded_of[b] ? a : b, low = a + b - high;
    uint32_t first = surface->neighbour_starts[surface->welded_of[high]],
             end = surface->neighbour_starts[surface->welded_of[high] + 1];
    while (end - first > 1) {
        uint32_t middle = first + (end - first) / 2;
        *(surface->neighbours[middle] <= surface->welded_of[low] ? &first : &end) = middle;
    }
    if (first == end || surface->neighbours[first] != surface->welded_of[low])
        return;
    edge *found = &work->edges[first];
    work->edge_count += found->triangles == 0;
    if (found->triangles < 2) {
        found->ends[found->triangles][0] = low;
        found->ends[found->triangles][1] = high;
    }
    found->triangles++;
}

/* The determinant of a vertex's blended matrix is the share of its volume that the flesh there keeps. */
static void skin(strain *work, int pose) {
    const sn_audit *audit = work->audit;
    size_t width = (size_t)audit->weights->influences;
    for (size_t v = 0; v < audit->mesh->vertex_count; v++) {
        sinew_matrix blend = sn_audit_owner(audit, v) < 0 ? SN_MATRIX_IDENTITY : (sinew_matrix){0};
        for (size_t slot = v * width; slot < (v + 1) * width && audit->weights->shares[slot] > 0; slot++)
            for (int i = 0; i < 12; i++)
                blend.rows[i / 4][i % 4] +=
                    audit->weights->shares[slot] * work->moves[audit->weights->bones[slot]].rows[i / 4][i % 4];
        work->posed[v] = sn_to_unit(audit->surface, sn_matrix_point(&blend, audit->mesh->positions[v]));
        if (audit->used[v])
            keep_worst(&work->volume_loss, sn_min(1 - (float)sn_matrix_determinant(&blend), 1), v, pose);
    }
}

/* Only an edge between exactly two triangles is a seam. Where more meet, closed parts merely touch. */
static void measure_edges(strain *work, int pose) {
    const sinew_surface *surface = work->audit->surface;
    for (edge *at = work->edges; at < work->edges + work->slot_count; at++) {
        if (at->triangles == 0)
            continue;
        const uint32_t *ends = at->ends[0];
        float rest = sn_distance(surface->positions[surface->welded_of[ends[0]]],
                                 surface->positions[surface->welded_of[ends[1]]]);
        float length = sn_distance(work->posed[ends[0]], work->posed[ends[1]]);
        work->over_stretched += length > OVER_STRETCH * rest;
        if (length - rest > VISIBLE_GROWTH)
            keep_worst(&work->stretch, length / rest, ends[0], pose);
        if (length - rest > NOTABLE_GROWTH)
            keep_worst(&work->spike, length / rest, ends[0], pose);
        for (int end = 0; end < 2 && at->triangles == 2; end++) {
            float gap = sn_distance(work->posed[ends[end]], work->posed[at->ends[1][end]]);
            keep_worst(&work->gap, gap, ends[end], pose);
            work->audit->report->figures.torn_edges += gap > VISIBLE_GAP && !at->torn;
            at->torn |= gap > VISIBLE_GAP;
        }
    }
}

static void report_worst(sn_audit *audit, const char *code, bool fault, worst_case worst, const char *what,
                         const char *remedy) {
    int bone = sn_audit_owner(audit, worst.vertex);
    if (what)
        sn_audit_add(audit, code, fault, bone, audit->mesh->positions[worst.vertex],
                     SN_AUDIT_TEXT(audit, "%s at %s in the %s pose. %s", what, sn_audit_name(audit, bone),
                                   sinew_test_pose_name(worst.pose), remedy));
}

static sinew_quality_site site_of(const sn_audit *audit, worst_case worst) {
    if (worst.amount == 0)
        return (sinew_quality_site){.bone = -1};
    return (sinew_quality_site){sn_audit_owner(audit, worst.vertex), worst.pose, audit->mesh->positions[worst.vertex]};
}

static void report(const strain *work) {
    sn_audit *audit = work->audit;
    sinew_quality_info *figures = &audit->report->figures;
    figures->over_stretched =
        (float)work->over_stretched / (float)sn_max_size(work->edge_count, 1) / SINEW_TEST_POSE_COUNT;
    figures->worst_stretch = sn_max(work->stretch.amount, 1);
    figures->volume_loss = work->volume_loss.amount;
    figures->stretch_site = site_of(audit, work->stretch);
    figures->volume_site = site_of(audit, work->volume_loss);
    if (figures->torn_edges > 0)
        report_worst(audit, "torn-seam", work->gap.amount > FAULTY_GAP, work->gap,
                     SN_AUDIT_TEXT(audit, "Seams open along %zu edges, by up to %.1f%% of the model's size",
                                   figures->torn_edges, 100 * work->gap.amount),
                     "Vertices in one place need the same weights: run `sinew weights`.");
    if (work->spike.amount > NOTABLE_STRETCH)
        report_worst(audit, "stretch", false, work->spike,
                     SN_AUDIT_TEXT(audit, "An edge grows %.0f times longer", work->spike.amount),
                     "Smooth the weights there.");
    if (figures->volume_loss > NOTABLE_VOLUME_LOSS)
        report_worst(audit, "volume-loss", false, work->volume_loss,
                     SN_AUDIT_TEXT(audit, "The flesh loses %.0f%% of its volume", 100 * figures->volume_loss),
                     "Narrow the blend there, or skin with dual quaternions.");
}

sinew_status sn_audit_poses(sn_audit *audit) {
    const sinew_mesh *mesh = audit->mesh;
    int bones = audit->skeleton->count;
    strain work = {audit, .slot_count = audit->surface->neighbour_starts[audit->surface->vertex_count]};
    work.edges = SN_NEW(audit->scratch, edge, work.slot_count);
    work.moves = SN_NEW_UNCLEARED(audit->scratch, sinew_matrix, bones);
    work.posed = SN_NEW_UNCLEARED(audit->scratch, sinew_vec3, mesh->vertex_count);
    sinew_transform *poses = SN_NEW_UNCLEARED(audit->scratch, sinew_transform, bones * SINEW_TEST_POSE_COUNT);
    SN_TRY(sn_arena_status(audit->scratch));
    SN_TRY(sinew_test_poses(audit->scratch->context, audit->skeleton, poses));
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        add_edge(&work, mesh->indices[i], mesh->indices[i % 3 == 2 ? i - 2 : i + 1]);
    for (int pose = 0; pose < SINEW_TEST_POSE_COUNT; pose++) {
        sinew_pose_skin_matrices(audit->skeleton, poses + pose * bones, work.moves);
        skin(&work, pose);
        measure_edges(&work, pose);
        SN_TRY(sn_progress(audit->scratch->context, 0.3f + 0.6f * (float)(pose + 1) / SINEW_TEST_POSE_COUNT));
    }
    report(&work);
    return SINEW_OK;
}
