/* Carries a model's UVs over by nearest point. Each face starts from the source triangle under its centre, and walks
   to its corners only through vertices that agree in place, UV and material. So it never crosses a seam, even one
   inside a single island, and a face that straddles one takes all three UVs from the same side. */
#include <string.h>

#include "base/hash.h"
#include "base/parallel.h"
#include "soft/unwrap.h"

enum { FACES_PER_TASK = 128 };

typedef struct carrying {
    const sn_unwrapping *work;
    uint32_t *next_alike; /* for each corner of the source, the next in a ring of those that agree */
} carrying;

typedef struct corner_key {
    sinew_vec3 position;
    sinew_vec2 uv;
    uint32_t material;
} corner_key;

static uint32_t material_of(const sn_unwrapping *work, size_t triangle) {
    return work->looks.triangle_materials ? work->looks.triangle_materials[triangle] : 0;
}

static sinew_vec2 uv_of(const sn_unwrapping *work, size_t corner) {
    sinew_vec2 uv = work->looks.uvs ? work->looks.uvs[work->source->indices[corner]] : (sinew_vec2){0};
    return isfinite(uv.x) && isfinite(uv.y) ? uv : (sinew_vec2){0};
}

/* Adding zero makes -0 and 0 the same bits. */
static corner_key key_of(const sn_unwrapping *work, size_t corner) {
    sinew_vec2 uv = uv_of(work, corner);
    return (corner_key){sn_add(work->source->positions[work->source->indices[corner]], sn_vec3(0, 0, 0)),
                        {uv.x + 0.0f, uv.y + 0.0f},
                        material_of(work, corner / 3)};
}

static sinew_status link_alike(sn_arena *scratch, carrying *job) {
    size_t count = 3 * job->work->source->triangle_count, slots = 16;
    while (slots < 2 * count)
        slots *= 2;
    uint32_t *table = SN_NEW(scratch, uint32_t, slots);
    job->next_alike = SN_NEW_UNCLEARED(scratch, uint32_t, count);
    SN_TRY(sn_arena_status(scratch));
    for (uint32_t corner = 0; corner < count; corner++) {
        corner_key key = key_of(job->work, corner);
        size_t slot = sn_hash(0, &key, sizeof key) & (slots - 1);
        for (; table[slot]; slot = (slot + 1) & (slots - 1)) {
            corner_key other = key_of(job->work, table[slot] - 1);
            if (memcmp(&key, &other, sizeof key) == 0)
                break;
        }
        job->next_alike[corner] = corner;
        if (!table[slot])
            table[slot] = corner + 1;
        job->next_alike[corner] = job->next_alike[table[slot] - 1];
        job->next_alike[table[slot] - 1] = corner;
    }
    return SINEW_OK;
}

static float gap_to(const sinew_mesh *source, uint32_t triangle, sinew_vec3 point, sinew_vec3 *shares) {
    sinew_vec3 at[3];
    sn_mesh_triangle(source, triangle, at);
    *shares = sn_triangle_nearest(at, point);
    return sn_distance_squared(point, sn_triangle_point(at, *shares));
}

static sinew_vec2 walk_to(const carrying *job, uint32_t triangle, sinew_vec3 point) {
    const sn_unwrapping *work = job->work;
    sinew_vec3 best, shares;
    float least = gap_to(work->source, triangle, point, &best);
    for (uint32_t from = SN_NO_LINK; from != triangle;) {
        from = triangle;
        for (uint32_t corner = 3 * from; corner < 3 * from + 3; corner++) {
            for (uint32_t other = job->next_alike[corner]; other != corner; other = job->next_alike[other]) {
                float gap = gap_to(work->source, other / 3, point, &shares);
                if (gap < least) {
                    least = gap;
                    best = shares;
                    triangle = other / 3;
                }
            }
        }
    }
    size_t first = 3 * (size_t)triangle;
    return sn_blend_uvs(uv_of(work, first), uv_of(work, first + 1), uv_of(work, first + 2), best);
}

static void carry_range(void *data, size_t begin, size_t end, int worker) {
    const carrying *job = data;
    (void)worker;
    for (size_t i = begin; i < end; i++) {
        sn_skin_face *face = &job->work->faces[i];
        sinew_vec3 at[3];
        sn_face_places(job->work->body, face->face, true, at);
        uint32_t start = sn_source_near(job->work, sn_triangle_centre(at), sn_triangle_area(at)).triangle;
        face->material = (uint16_t)material_of(job->work, start);
        for (int corner = 0; corner < 3; corner++)
            face->uvs[corner] = walk_to(job, start, at[corner]);
    }
}

sinew_status sn_unwrap_source(sn_arena *scratch, const sn_unwrapping *work) {
    carrying job = {work, NULL};
    SN_TRY(link_alike(scratch, &job));
    return sn_parallel_for(scratch->context, work->count, FACES_PER_TASK, carry_range, &job);
}
