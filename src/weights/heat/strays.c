/* A fingertip that pokes into a thigh is in plain view of the thigh's skin, and would draw a spike out of it. Such
   heat is told from the arm's own by lying apart: no warmed skin leads from it to the upper arm. */
#include "base/parallel.h"
#include "weights/heat/heat.h"

enum { BLOCK = 16384 };
enum { NO_ARM, LOWER_ARM, UPPER_ARM };

/* Of the skin that both lower arms warm. A coarse arm may have no vertex that its upper bone warms. */
#define LARGEST_STRAY 0.2f

typedef struct search {
    const sn_heat *heat;
    uint8_t *warmers; /* for each vertex, until a flood has reached it */
} search;

static void find_warmers(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const search *job = data;
    for (size_t vertex = begin; vertex < end; vertex++) {
        uint32_t parts = sn_warming_parts(job->heat, vertex);
        job->warmers[vertex] = parts & SN_PART(UPPER_ARM) ? UPPER_ARM : parts & SN_LOWER_ARM_PARTS ? LOWER_ARM : NO_ARM;
    }
}

/* Lists the seed's patch of skin that lower arms warm. Returns its size, or 0 if it leads to an upper arm. */
static size_t flood(const search *job, uint32_t seed, uint32_t *patch) {
    const sinew_surface *surface = job->heat->surface;
    bool is_on_arm = false;
    size_t count = 0;
    job->warmers[patch[count++] = seed] = NO_ARM;
    for (size_t i = 0; i < count; i++) {
        for (uint32_t at = surface->neighbour_starts[patch[i]]; at < surface->neighbour_starts[patch[i] + 1]; at++) {
            uint32_t next = surface->neighbours[at];
            is_on_arm |= job->warmers[next] == UPPER_ARM;
            if (job->warmers[next] == LOWER_ARM)
                job->warmers[patch[count++] = next] = NO_ARM;
        }
    }
    return is_on_arm ? 0 : count;
}

sinew_status sn_cool_strays(sn_heat *heat) {
    const sinew_surface *surface = heat->surface;
    if (!heat->segments.has_arms || !(sn_present_parts(heat) & SN_BODY_PARTS))
        return SINEW_OK;
    search job = {heat, SN_NEW_UNCLEARED(heat->scratch, uint8_t, surface->vertex_count)};
    uint32_t *strays = SN_NEW_UNCLEARED(heat->scratch, uint32_t, surface->vertex_count);
    SN_TRY(sn_arena_status(heat->scratch));
    SN_TRY(sn_parallel_for(heat->scratch->context, surface->vertex_count, BLOCK, find_warmers, &job));
    float total = 0;
    for (size_t vertex = 0; vertex < surface->vertex_count; vertex++)
        total += job.warmers[vertex] == LOWER_ARM ? heat->areas[vertex] : 0;
    size_t count = 0;
    for (uint32_t seed = 0; seed < surface->vertex_count; seed++) {
        uint32_t inside =
            surface->piece_count == 1 ? SN_ALL_PARTS : heat->pieces[surface->piece_of[seed]].wrapped_parts;
        if (job.warmers[seed] != LOWER_ARM || !(inside & SN_BODY_PARTS))
            continue;
        size_t size = flood(&job, seed, strays + count);
        float area = 0;
        for (size_t i = 0; i < size; i++)
            area += heat->areas[strays[count + i]];
        count += area < LARGEST_STRAY * total || !(inside & (SN_PART(UPPER_ARM) | SN_PART(FOREARM))) ? size : 0;
    }
    SN_TRY(sn_warm_vertices(heat, strays, count, ~SN_ARM_PARTS));
    sn_arena_release(heat->scratch, job.warmers);
    sn_arena_release(heat->scratch, strays);
    return SINEW_OK;
}
