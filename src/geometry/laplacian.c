/* Cotangent weights: Pinkall and Polthier, "Computing discrete minimal surfaces and their conjugates", 1993. */
#include "base/parallel.h"
#include "geometry/network.h"
#include "geometry/sort.h"

enum { BLOCK = 4096 };

#define LARGEST_COTANGENT 50.0f
#define LEAST_CONDUCTANCE 1e-3f

typedef struct assembly {
    const sinew_surface *surface;
    const sn_network *network;
} assembly;

static void weigh_edges(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const sinew_surface *surface = ((const assembly *)data)->surface;
    const sn_network *network = ((const assembly *)data)->network;
    for (size_t vertex = begin; vertex < end; vertex++) {
        const uint32_t *ring = surface->neighbours + surface->neighbour_starts[vertex];
        size_t count = surface->neighbour_starts[vertex + 1] - surface->neighbour_starts[vertex];
        uint32_t *ends = network->edge_ends + network->edge_starts[vertex];
        float *sums = network->conductances + network->edge_starts[vertex];
        for (size_t i = 0; i < count; i++) {
            ends[i] = ring[i];
            sums[i] = 0;
        }
        for (uint32_t at = surface->fan_starts[vertex]; at < surface->fan_starts[vertex + 1]; at++) {
            uint32_t next = surface->indices[sn_next_corner(surface->fans[at])];
            uint32_t previous = surface->indices[sn_previous_corner(surface->fans[at])];
            sinew_vec3 out = sn_sub(surface->positions[next], surface->positions[vertex]);
            sinew_vec3 back = sn_sub(surface->positions[previous], surface->positions[vertex]), far = sn_sub(back, out);
            float scale = 1 / sn_max(sn_length(sn_cross(out, back)), 1e-20f);
            sums[sn_place_among(ring, count, next)] +=
                sn_clamp(sn_dot(back, far) * scale, -LARGEST_COTANGENT, LARGEST_COTANGENT);
            sums[sn_place_among(ring, count, previous)] +=
                sn_clamp(-sn_dot(out, far) * scale, -LARGEST_COTANGENT, LARGEST_COTANGENT);
        }
        for (size_t i = 0; i < count; i++)
            sums[i] = sn_max(0.5f * sums[i], LEAST_CONDUCTANCE);
    }
}

/* Links fill each vertex's edges from the back. `waiting` counts those that are still to come. */
static void add_link_end(const assembly *job, uint32_t *waiting, uint32_t from, uint32_t to, float conductance) {
    const uint32_t *own = job->surface->neighbour_starts + from;
    uint32_t edge = job->network->edge_starts[from] + (own[1] - own[0]) + --waiting[from];
    job->network->edge_ends[edge] = to;
    job->network->conductances[edge] = conductance;
}

sinew_status sn_network_from_surface(sn_arena *arena, const sinew_surface *surface, const sn_link *links,
                                     size_t link_count, sn_network *network) {
    size_t count = surface->vertex_count, edge_count = surface->neighbour_starts[count] + 2 * link_count;
    network->vertex_count = count;
    network->positions = surface->positions;
    network->edge_starts = SN_COPY(arena, uint32_t, surface->neighbour_starts, count + 1);
    network->edge_ends = SN_NEW_UNCLEARED(arena, uint32_t, edge_count);
    network->conductances = SN_NEW_UNCLEARED(arena, float, edge_count);
    uint32_t *waiting = SN_NEW(arena, uint32_t, link_count ? count : 0);
    SN_TRY(sn_arena_status(arena));
    assembly job = {surface, network};
    for (size_t i = 0; i < link_count; i++) {
        waiting[links[i].from]++;
        waiting[links[i].to]++;
    }
    for (uint32_t vertex = 0, added = 0; link_count && vertex < count; vertex++) {
        added += waiting[vertex];
        network->edge_starts[vertex + 1] += added;
    }
    for (size_t i = 0; i < link_count; i++) {
        add_link_end(&job, waiting, links[i].from, links[i].to, links[i].conductance);
        add_link_end(&job, waiting, links[i].to, links[i].from, links[i].conductance);
    }
    sn_arena_release(arena, waiting);
    return sn_parallel_for(arena->context, count, BLOCK, weigh_edges, &job);
}
