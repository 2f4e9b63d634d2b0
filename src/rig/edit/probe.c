/* Finds the middle of the part that a ray runs through. Lengths are in unit space. */
#include "rig/edit/state.h"

enum { MOST_CROSSINGS = 64 };

/* A span thinner than this is a plate or a garment if another starts within the gap behind it. */
#define THIN_SPAN 0.008f
#define GARMENT_GAP 0.03f

typedef struct crossing {
    float distance;
    bool entering;
} crossing;

/* Each triangle is taken once, and the first is an entry by definition, so inward normals do no harm. */
static int list_crossings(const sinew_surface *surface, sinew_vec3 origin, sinew_vec3 direction, crossing *crossings) {
    int count = 0;
    bool first_faces_ray = false;
    sn_bvh_hit hit;
    for (float from = 0; count < MOST_CROSSINGS && sn_bvh_ray(surface->bvh, sn_add_scaled(origin, direction, from),
                                                              direction, INFINITY, NULL, NULL, &hit);) {
        const uint32_t *corners = surface->indices + 3 * (size_t)hit.triangle;
        sinew_vec3 a = surface->positions[corners[0]];
        sinew_vec3 normal =
            sn_cross(sn_sub(surface->positions[corners[1]], a), sn_sub(surface->positions[corners[2]], a));
        bool faces_ray = sn_dot(normal, direction) < 0;
        first_faces_ray = count == 0 ? faces_ray : first_faces_ray;
        crossings[count++] = (crossing){from + hit.distance, faces_ray == first_faces_ray};
        from += hit.distance + 2e-5f;
    }
    return count;
}

/* The crossing at which every shell entered since `start` has been left; in an open mesh, the first exit. */
static int end_of_span(const crossing *crossings, int count, int start) {
    int depth = 0, first_exit = -1;
    for (int i = start; i < count; i++) {
        depth += crossings[i].entering ? 1 : -1;
        if (!crossings[i].entering && first_exit < 0)
            first_exit = i;
        if (depth <= 0)
            return i;
    }
    return first_exit >= 0 ? first_exit : sn_min_int(start + 1, count - 1);
}

bool sinew_rig_middle_along_ray(const sinew_rig *rig, sinew_vec3 origin, sinew_vec3 direction, sinew_vec3 *middle) {
    const sinew_surface *surface = rig->surface;
    direction = sn_unit(direction);
    origin = sn_to_unit(surface, origin);
    if (!sn_finite(origin) || !(sn_length(direction) > 0.5f))
        return false;
    /* Start just outside the model, where floats can tell close crossings apart. */
    origin = sn_add_scaled(origin, direction, sn_max(-sn_dot(origin, direction) - 1, 0));
    crossing crossings[MOST_CROSSINGS];
    int count = list_crossings(surface, origin, direction, crossings), start = 0;
    if (count == 0)
        return false;
    int end = end_of_span(crossings, count, start);
    while (end + 2 < count && crossings[end].distance - crossings[start].distance < THIN_SPAN &&
           crossings[end + 1].distance - crossings[end].distance < GARMENT_GAP) {
        int next_end = end_of_span(crossings, count, end + 1);
        if (crossings[next_end].distance - crossings[end + 1].distance < 2 * THIN_SPAN)
            break; /* one finger behind another */
        start = end + 1;
        end = next_end;
    }
    float distance = (crossings[start].distance + crossings[end].distance) / 2;
    *middle = sn_to_model(surface, sn_add_scaled(origin, direction, distance));
    return true;
}
