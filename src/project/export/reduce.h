/* Chooses fewer triangles for a whole model at once, so that they go where they are needed and parts stay joined. */
#ifndef SN_PROJECT_EXPORT_REDUCE_H
#define SN_PROJECT_EXPORT_REDUCE_H

#include "base/maths.h"
#include "formats/model.h"

/* Vertices that differ only in their shading are twins, and are merged while triangles are chosen. */
typedef struct sn_reducer {
    sn_arena *scratch;
    const sn_scene *scene;
    uint32_t *merged, *next_twin; /* for each vertex of the flat mesh */
    sinew_vec3 *normals;
    size_t merged_count;
    uint32_t *first_twin, *part_of; /* for each merged vertex */
    uint32_t *place_of;             /* for each: the first that differs from it in no more than its look */
    sinew_vec3 *raised;
    uint32_t *corners; /* the triangles that are left, over merged vertices */
    size_t corner_count;
    bool crosses_seams;                   /* from now on, and `corners` are places */
    uint32_t *first_corner, *next_corner; /* then: the flat mesh's corners at each place, as lists */
} sn_reducer;

/* A vertex's look is its UVs, tangent and colours, and its shape is the rest. Across a seam two vertices give them. */
typedef struct sn_reduced_corner {
    uint32_t shape, look;
} sn_reduced_corner;

bool sn_attribute_is_look(const char *name);

typedef struct sn_reduced_part {
    sn_reduced_corner *corners; /* over the primitive's own vertices */
    size_t triangle_count;
} sn_reduced_part;

/* Points out of the triangle, and is as long as twice its area. */
static inline sinew_vec3 sn_triangle_area(const sinew_vec3 *positions, const uint32_t *corners) {
    sinew_vec3 first = positions[corners[0]];
    return sn_cross(sn_sub(positions[corners[1]], first), sn_sub(positions[corners[2]], first));
}

/* Coarser levels of detail are left out. */
sinew_status sn_reducer_make(sn_arena *scratch, const sinew_model *model, sn_reducer *reducer);

/* Goes on from the last run, down to `most` triangles if it can. Fills one entry for each part. */
sinew_status sn_reducer_run(sn_reducer *reducer, size_t most, sn_reduced_part *parts, size_t *total);

/* seams.c. The first makes the lists of corners. The second gives a triangle of places the flat mesh's vertices. */
sinew_status sn_open_seams(sn_reducer *reducer);
void sn_choose_across_seams(const sn_reducer *reducer, const uint32_t *places, sn_reduced_corner *corners);

#endif
