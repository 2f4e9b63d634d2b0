/* An eight-wide tree, cut along the Z-order curve: Lauterbach et al., "Fast BVH construction on GPUs", 2009. */
#include "base/maths.h"
#include "base/parallel.h"
#include "geometry/bvh_layout.h"
#include "geometry/sort.h"

enum { TRIANGLE_BLOCK = 8192, NODE_BLOCK = 256 };

/* Boxes grow by this share of the mesh's extent, so that a ray along a box's wall still enters it. */
#define BOX_MARGIN 1e-6f

typedef struct span {
    uint32_t begin, end;
} span;

typedef struct building {
    sn_bvh *bvh;
    sn_arena *scratch;
    sinew_vec3 low;
    float cells_per_unit, margin;
    uint64_t *keys;
    uint32_t (*children)[SN_LANES]; /* for each node */
    uint32_t *leaf_starts;
} building;

static sinew_vec3 corner_of(const sinew_mesh *mesh, size_t triangle, size_t corner) {
    return mesh->positions[mesh->indices[3 * triangle + corner]];
}

static uint32_t cell_of(float coordinate) { return (uint32_t)sn_clamp(coordinate, 0, SN_MORTON_CELLS - 1); }

static void make_keys(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const building *job = data;
    const sinew_mesh *mesh = &job->bvh->mesh;
    for (size_t i = begin; i < end; i++) {
        sinew_vec3 sum = sn_add(corner_of(mesh, i, 0), sn_add(corner_of(mesh, i, 1), corner_of(mesh, i, 2)));
        sinew_vec3 cell = sn_scale(sn_sub(sn_scale(sum, 1.0f / 3), job->low), job->cells_per_unit);
        job->keys[i] = sn_key(sn_morton(cell_of(cell.x), cell_of(cell.y), cell_of(cell.z)), i);
    }
}

/* Where the highest bit that differs within the span turns on, or the middle if all are in one cell. */
static uint32_t find_cut(const uint64_t *keys, span whole) {
    uint64_t last = sn_key_value(keys[whole.end - 1]), differing = sn_key_value(keys[whole.begin]) ^ last;
    if (differing == 0)
        return whole.begin + (whole.end - whole.begin) / 2;
    int shift = 63 - __builtin_clzll(differing);
    uint64_t bound = sn_key(last >> shift << shift, 0);
    uint32_t below = whole.begin;
    for (uint32_t length = whole.end - whole.begin; length > 1; length -= length / 2)
        below += keys[below + length / 2] < bound ? length / 2 : 0;
    return below + 1;
}

static int cut_into_lanes(const uint64_t *keys, span whole, span parts[SN_LANES]) {
    parts[0] = whole;
    int count = 1;
    for (; count < SN_LANES; count++) {
        int longest = 0;
        for (int i = 1; i < count; i++)
            longest = parts[i].end - parts[i].begin > parts[longest].end - parts[longest].begin ? i : longest;
        if (parts[longest].end - parts[longest].begin <= SN_LANES)
            break;
        for (int i = count; i > longest; i--)
            parts[i] = parts[i - 1];
        parts[longest].end = parts[longest + 1].begin = find_cut(keys, parts[longest]);
    }
    return count;
}

static bool add_node(building *job, span whole) {
    sn_bvh *bvh = job->bvh;
    size_t node = bvh->node_count++;
    if (!SN_RESERVE(job->scratch, job->children, bvh->node_count))
        return false;
    span parts[SN_LANES];
    int count = cut_into_lanes(job->keys, whole, parts);
    for (int lane = 0; lane < SN_LANES; lane++) {
        if (lane >= count) {
            job->children[node][lane] = 0;
        } else if (parts[lane].end - parts[lane].begin <= SN_LANES) {
            job->children[node][lane] = SN_BVH_LEAF | (uint32_t)bvh->leaf_count;
            job->leaf_starts[bvh->leaf_count++] = parts[lane].begin;
        } else {
            job->children[node][lane] = (uint32_t)bvh->node_count;
            if (!add_node(job, parts[lane]))
                return false;
        }
    }
    return true;
}

static void set_rows(float *first, size_t stride, sinew_vec3 value) {
    first[0] = value.x;
    first[stride] = value.y;
    first[2 * stride] = value.z;
}

static void set_lane(float rows[3][SN_LANES], int lane, sinew_vec3 value) {
    rows[0][lane] = value.x;
    rows[1][lane] = value.y;
    rows[2][lane] = value.z;
}

static void fill_leaf(const building *job, sn_bvh_node *node, int parent_lane) {
    const sn_bvh *bvh = job->bvh;
    const uint32_t *starts = bvh->leaf_starts + (node->children[parent_lane] & ~SN_BVH_LEAF);
    size_t count = starts[1] - starts[0];
    float *lane = bvh->leaves + SN_LEAF_ROWS * (size_t)starts[0];
    sinew_vec3 low = {INFINITY, INFINITY, INFINITY}, high = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t place = starts[0]; place < starts[1]; place++, lane++) {
        uint32_t triangle = bvh->triangles[place] = sn_key_index(job->keys[place]);
        sinew_vec3 a = corner_of(&bvh->mesh, triangle, 0), b = corner_of(&bvh->mesh, triangle, 1),
                   c = corner_of(&bvh->mesh, triangle, 2);
        set_rows(lane, count, a);
        set_rows(lane + 3 * count, count, sn_sub(b, a));
        set_rows(lane + 6 * count, count, sn_sub(c, a));
        low = sn_lower(sn_lower(low, a), sn_lower(b, c));
        high = sn_upper(sn_upper(high, a), sn_upper(b, c));
    }
    sinew_vec3 margin = {job->margin, job->margin, job->margin};
    set_lane(node->bounds[0], parent_lane, sn_sub(low, margin));
    set_lane(node->bounds[1], parent_lane, sn_add(high, margin));
}

static void fill_nodes(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const building *job = data;
    for (size_t index = begin; index < end; index++) {
        sn_bvh_node *node = &job->bvh->nodes[index];
        for (int lane = 0; lane < SN_LANES; lane++) {
            node->children[lane] = job->children[index][lane];
            node->samples[lane] = 0;
            set_lane(node->bounds[0], lane, sn_vec3(INFINITY, INFINITY, INFINITY));
            set_lane(node->bounds[1], lane, sn_vec3(-INFINITY, -INFINITY, -INFINITY));
            if (node->children[lane] & SN_BVH_LEAF)
                fill_leaf(job, node, lane);
        }
    }
}

static void enclose_child(sn_bvh_node *node, int lane, const sn_bvh_node *child) {
    for (int axis = 0; axis < 3; axis++) {
        float low = INFINITY, high = -INFINITY;
        for (int i = 0; i < SN_LANES; i++) {
            low = sn_min(low, child->bounds[0][axis][i]);
            high = sn_max(high, child->bounds[1][axis][i]);
        }
        node->bounds[0][axis][lane] = low;
        node->bounds[1][axis][lane] = high;
    }
}

static sinew_status build(sn_arena *arena, building *job) {
    sn_bvh *bvh = job->bvh;
    size_t count = bvh->mesh.triangle_count;
    sinew_vec3 high;
    sn_bounds(bvh->mesh.positions, bvh->mesh.vertex_count, &job->low, &high);
    job->cells_per_unit = SN_MORTON_CELLS / sn_max(sn_largest(sn_sub(high, job->low)), 1e-30f);
    job->margin = BOX_MARGIN * sn_largest(sn_upper(high, sn_scale(job->low, -1)));
    job->keys = SN_NEW_UNCLEARED(job->scratch, uint64_t, count);
    job->leaf_starts = SN_NEW_UNCLEARED(job->scratch, uint32_t, count + 1);
    SN_TRY(sn_arena_status(job->scratch));
    SN_TRY(sn_parallel_for(arena->context, count, TRIANGLE_BLOCK, make_keys, job));
    SN_TRY(sn_sort_keys(job->scratch, &job->keys, count));
    add_node(job, (span){0, (uint32_t)count});
    SN_TRY(sn_arena_status(job->scratch));

    job->leaf_starts[bvh->leaf_count] = (uint32_t)count;
    bvh->leaf_starts = SN_COPY(arena, uint32_t, job->leaf_starts, bvh->leaf_count + 1);
    bvh->triangles = SN_NEW_UNCLEARED(arena, uint32_t, count);
    bvh->nodes = SN_NEW_UNCLEARED(arena, sn_bvh_node, bvh->node_count);
    bvh->leaves = SN_NEW_UNCLEARED(arena, float, SN_LEAF_ROWS *count + SN_LANES);
    SN_TRY(sn_arena_status(arena));
    for (size_t lane = 0; lane < SN_LANES; lane++)
        bvh->leaves[SN_LEAF_ROWS * count + lane] = 0;
    SN_TRY(sn_parallel_for(arena->context, bvh->node_count, NODE_BLOCK, fill_nodes, job));
    for (sn_bvh_node *after = bvh->nodes + bvh->node_count; after > bvh->nodes; after--) {
        sn_bvh_node *node = after - 1;
        for (int lane = 0; lane < SN_LANES && node->children[lane]; lane++)
            if (!(node->children[lane] & SN_BVH_LEAF))
                enclose_child(node, lane, &bvh->nodes[node->children[lane]]);
    }
    return SINEW_OK;
}

sinew_status sn_bvh_build(sn_arena *arena, const sinew_mesh *mesh, sn_bvh **bvh) {
    *bvh = NULL;
    if (mesh->triangle_count >> SN_INDEX_BITS)
        return sn_fail(arena->context, SINEW_ERROR_LIMIT,
                       "the mesh has too many triangles to search. Reduce it first.");
    sn_bvh *made = SN_NEW(arena, sn_bvh, 1);
    SN_TRY(sn_arena_status(arena));
    *made = (sn_bvh){.mesh = *mesh, .simd = arena->context->options.simd};
    sn_arena scratch = sn_arena_make(arena->context);
    sinew_status status = mesh->triangle_count ? build(arena, &(building){.bvh = made, .scratch = &scratch}) : SINEW_OK;
    sn_arena_free(&scratch);
    *bvh = status == SINEW_OK ? made : NULL;
    return status;
}

/* The first of the triangles if they are all in one group. */
static uint32_t common_sample(const sn_bvh *bvh, const uint32_t *groups, const uint32_t *triangles, size_t count) {
    const uint32_t *indices = bvh->mesh.indices;
    for (size_t i = 0; i < count; i++)
        if (triangles[i] == SN_BVH_MIXED || groups[indices[3 * triangles[i]]] != groups[indices[3 * triangles[0]]])
            return SN_BVH_MIXED;
    return triangles[0];
}

void sn_bvh_group(sn_bvh *bvh, const uint32_t *group_of_vertex) {
    for (size_t index = bvh->node_count; index-- > 0;) {
        sn_bvh_node *node = &bvh->nodes[index];
        for (int lane = 0; lane < SN_LANES && node->children[lane]; lane++) {
            uint32_t child = node->children[lane] & ~SN_BVH_LEAF;
            const uint32_t *triangles;
            size_t count = 0;
            if (node->children[lane] & SN_BVH_LEAF) {
                triangles = bvh->triangles + bvh->leaf_starts[child];
                count = bvh->leaf_starts[child + 1] - bvh->leaf_starts[child];
            } else {
                triangles = bvh->nodes[child].samples;
                while (count < SN_LANES && bvh->nodes[child].children[count])
                    count++;
            }
            node->samples[lane] = common_sample(bvh, group_of_vertex, triangles, count);
        }
    }
}
