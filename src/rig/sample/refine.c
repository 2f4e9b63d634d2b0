/* Colours the mesh, and halves the edges along which the colour changes, so that eyes and hems come out sharp. */
#include "base/hash.h"
#include "rig/sample/sculpt.h"

static const float NOTABLE_COLOUR_CHANGE = 0.12f;
static const float SOFTNESS_IN_EDGES = 0.7f;

typedef struct split_edge {
    uint32_t low, high, middle; /* `high` is 0 in an empty slot */
} split_edge;

typedef struct refinement {
    const sn_sculpt *sculpt;
    sn_arena *memory;
    sn_sculpt_mesh *mesh;
    bool face_only;
    split_edge *edges;
    size_t slot_count;
    uint32_t *indices;
    size_t index_count;
} refinement;

static bool on_face(const sn_sculpt *sculpt, sinew_vec3 point) {
    return sn_distance(point, sculpt->face_centre) < sculpt->face_radius;
}

static sinew_status colour_vertices(const sn_sculpt *sculpt, sn_arena *memory, sn_sculpt_mesh *mesh, int rounds) {
    if (!SN_RESERVE(memory, mesh->colours, mesh->vertex_count))
        return sn_arena_status(memory);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        int halvings = sn_min_int(rounds, on_face(sculpt, mesh->positions[i]) ? 2 : 1);
        float softness = SOFTNESS_IN_EDGES * sculpt->options->cell / (float)(1 << halvings);
        sinew_vec3 colour = sn_sculpt_colour(sculpt, mesh->positions[i], softness);
        mesh->colours[i] = (sinew_vec4){colour.x, colour.y, colour.z, 1};
    }
    return sn_progress(sculpt->context, 1);
}

static bool should_split(const refinement *work, uint32_t a, uint32_t b) {
    sinew_vec4 p = work->mesh->colours[a], q = work->mesh->colours[b];
    sinew_vec3 from = work->mesh->positions[a], to = work->mesh->positions[b];
    return fabsf(p.x - q.x) + fabsf(p.y - q.y) + fabsf(p.z - q.z) > NOTABLE_COLOUR_CHANGE &&
           sn_distance(from, to) > (work->face_only ? 0.25f : 0.5f) * work->sculpt->options->cell &&
           (!work->face_only || (on_face(work->sculpt, from) && on_face(work->sculpt, to)));
}

/* The vertex that halves the edge, or 0 if the edge stays whole. */
static uint32_t middle_of(refinement *work, uint32_t a, uint32_t b) {
    if (!should_split(work, a, b))
        return 0;
    uint32_t low = a < b ? a : b, high = a < b ? b : a;
    size_t slot = sn_scramble((uint64_t)low << 32 | high) % work->slot_count;
    while (work->edges[slot].high && (work->edges[slot].low != low || work->edges[slot].high != high))
        slot = (slot + 1) % work->slot_count;
    sn_sculpt_mesh *mesh = work->mesh;
    if (!work->edges[slot].high) {
        sinew_vec3 normal,
            point = sn_sculpt_project(work->sculpt, sn_lerp(mesh->positions[a], mesh->positions[b], 0.5f), &normal);
        if (SN_PUSH(work->memory, mesh->positions, mesh->vertex_count, point))
            work->edges[slot] = (split_edge){low, high, (uint32_t)mesh->vertex_count - 1};
    }
    return work->edges[slot].middle;
}

static void emit(refinement *work, uint32_t a, uint32_t b, uint32_t c) {
    if (!SN_RESERVE(work->memory, work->indices, work->index_count + 3))
        return;
    work->indices[work->index_count++] = a;
    work->indices[work->index_count++] = b;
    work->indices[work->index_count++] = c;
}

static void split_triangle(refinement *work, const uint32_t corner[3]) {
    uint32_t middle[3];
    int splits = 0, turn = 0;
    for (int i = 0; i < 3; i++) {
        middle[i] = middle_of(work, corner[i], corner[(i + 1) % 3]);
        splits += middle[i] != 0;
    }
    /* Turn the triangle so that its split edges come first. */
    while (splits % 3 && !(middle[turn] && !middle[(turn + 2) % 3]))
        turn++;
    uint32_t a = corner[turn], b = corner[(turn + 1) % 3], c = corner[(turn + 2) % 3];
    uint32_t ab = middle[turn], bc = middle[(turn + 1) % 3], ca = middle[(turn + 2) % 3];
    emit(work, a, ab ? ab : b, ca ? ca : c);
    if (splits >= 1)
        emit(work, ab, b, bc ? bc : c);
    if (splits >= 2)
        emit(work, ab, bc, ca ? ca : c);
    if (splits == 3)
        emit(work, ca, bc, c);
}

static sinew_status refine(const sn_sculpt *sculpt, sn_arena *memory, sn_arena *scratch, sn_sculpt_mesh *mesh,
                           bool face_only) {
    refinement work = {sculpt,           memory, mesh, face_only, SN_NEW(scratch, split_edge, mesh->index_count),
                       mesh->index_count};
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < mesh->index_count; i += 3)
        split_triangle(&work, &mesh->indices[i]);
    sn_arena_release(memory, mesh->indices);
    mesh->indices = work.indices;
    mesh->index_count = work.index_count;
    return sn_arena_status(memory);
}

sinew_status sn_sculpt_finish(const sn_sculpt *sculpt, sn_arena *memory, sn_arena *scratch, sn_sculpt_mesh *mesh) {
    SN_TRY(colour_vertices(sculpt, memory, mesh, 0));
    for (int round = 1; round <= 2 && sculpt->options->crisp; round++) {
        SN_TRY(refine(sculpt, memory, scratch, mesh, round == 2));
        SN_TRY(colour_vertices(sculpt, memory, mesh, round));
    }
    mesh->normals = SN_NEW_UNCLEARED(memory, sinew_vec3, mesh->vertex_count);
    SN_TRY(sn_arena_status(memory));
    for (size_t i = 0; i < mesh->vertex_count; i++)
        sn_sculpt_project(sculpt, mesh->positions[i], &mesh->normals[i]);
    return SINEW_OK;
}
