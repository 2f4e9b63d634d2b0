/* Triangle meshes as plain arrays, how they look, and the cleaned surface that rigging works on. */
#ifndef SINEW_GEOMETRY_H
#define SINEW_GEOMETRY_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A view of triangles in model space. It owns nothing. */
typedef struct sinew_mesh {
    const sinew_vec3 *positions;
    size_t vertex_count;
    const uint32_t *indices; /* three for each triangle, anticlockwise from outside */
    size_t triangle_count;
} sinew_mesh;

/* A view of pixels: RGBA, a byte each, sRGB, top row first, no padding. */
typedef struct sinew_image {
    const uint8_t *pixels;
    int width, height;
} sinew_image;

/* As much of a material as a preview needs. */
typedef struct sinew_material {
    const char *name;    /* may be NULL */
    sinew_vec4 colour;   /* linear RGBA, multiplied with the texture and the vertex colours */
    sinew_image texture; /* no pixels: untextured. It repeats. */
    float alpha_cutoff;  /* pixels with less alpha are not drawn; 0 for an opaque material */
} sinew_material;

/* A view of how a sinew_mesh looks. Any array may be NULL. */
typedef struct sinew_appearance {
    const sinew_vec3 *normals;          /* for each vertex */
    const sinew_vec2 *uvs;              /* for each vertex; (0, 0) is the picture's top left, as in glTF */
    const sinew_vec4 *colours;          /* for each vertex, linear RGBA */
    const uint32_t *triangle_materials; /* for each triangle; NULL: all use the first */
    const sinew_material *materials;
    size_t material_count;
} sinew_appearance;

/* A mesh made fit for measuring: vertices in one place welded, collapsed and repeated triangles dropped, loose
   pieces numbered, and a search tree. It copies what it needs. All its calls speak model space. */
typedef struct sinew_surface sinew_surface;

typedef struct sinew_hit {
    sinew_vec3 position;
    float distance;
    uint32_t vertex; /* a vertex of the mesh at the hit triangle's nearest corner */
} sinew_hit;

/* Takes any triangle soup at any scale. Fails on an index out of range or a position that is not finite. */
SINEW_API sinew_status sinew_surface_create(sinew_context *context, const sinew_mesh *mesh, sinew_surface **surface);
SINEW_API void sinew_surface_destroy(sinew_surface *surface);

/* Pieces are the connected parts, numbered in the order of their first vertex. */
SINEW_API size_t sinew_surface_piece_count(const sinew_surface *surface);
SINEW_API uint32_t sinew_surface_piece_of_vertex(const sinew_surface *surface, size_t vertex);

/* The first triangle that a ray meets, from either side. */
SINEW_API bool sinew_surface_cast_ray(const sinew_surface *surface, sinew_vec3 origin, sinew_vec3 direction,
                                      sinew_hit *hit);

/* False only for a surface without triangles. */
SINEW_API bool sinew_surface_nearest(const sinew_surface *surface, sinew_vec3 point, sinew_hit *hit);

#ifdef __cplusplus
}
#endif
#endif
