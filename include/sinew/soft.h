/* Soft bodies made of tetrahedra: making them, their UVs, holding and cutting them, and drawing them.
   soft_world.h moves them. Units are metres, kilograms and seconds. Rest space is where the body was made.
   A body or a world is used only with the context that made it. A call that cannot fail does nothing if it is given
   a place, a velocity or a matrix that is not finite. */
#ifndef SINEW_SOFT_H
#define SINEW_SOFT_H

#include "geometry.h"
#include "skeleton.h"
#include "weights.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SINEW_SOFT_MAX_TETS 4000000
#define SINEW_SOFT_MAX_REGIONS 256
#define SINEW_SOFT_MAX_GRABS 8

/* Which corner of a tetrahedron (A = 0 to D = 3) is a face's first, second or third. The faces wind outward when
   det(B - A, C - A, D - A) is negative, as it is in every body. Face f lies opposite corner f. */
static inline int sinew_tet_face_corner(int face, int corner) {
    static const uint8_t faces[4][3] = {{1, 3, 2}, {0, 2, 3}, {0, 3, 1}, {0, 1, 2}};
    return faces[face][corner];
}

/* Where a face's corner (0 to 2) keeps its UV. The faces that meet in a corner may disagree about it. */
static inline size_t sinew_tet_uv_slot(size_t tet, int face, int corner) {
    return tet * 12 + (size_t)face * 3 + (size_t)corner;
}

typedef struct sinew_soft_body sinew_soft_body;

/* ---- Making a body ---- */

/* A view of tetrahedra, each in either orientation. */
typedef struct sinew_tet_mesh {
    const sinew_vec3 *positions;
    size_t vertex_count;
    const uint32_t *corners; /* four for each tetrahedron */
    size_t tet_count;
    const uint8_t *regions; /* for each tetrahedron; NULL: all are in region 0 */
} sinew_tet_mesh;

/* Vertices become particles, with the same indices. The body starts at rest, with box UVs. */
SINEW_API sinew_status sinew_soft_body_create(sinew_context *context, const sinew_tet_mesh *mesh,
                                              sinew_soft_body **body);

/* Fills a closed or nearly closed mesh with about `tet_count` tetrahedra. */
SINEW_API sinew_status sinew_soft_body_fill(sinew_context *context, const sinew_mesh *mesh, size_t tet_count,
                                            sinew_soft_body **body);

/* It leaves its world, if it is in one. */
SINEW_API void sinew_soft_body_destroy(sinew_soft_body *body);

typedef enum sinew_unwrap {
    SINEW_UNWRAP_SOURCE = 0, /* the source's own UVs and materials, by nearest point */
    SINEW_UNWRAP_ATLAS = 1,  /* a padded cell for each triangle, with the source's colours baked in */
    SINEW_UNWRAP_BOX = 2,    /* each triangle projected along the axis that it faces most */
    SINEW_UNWRAP_AUTO = 3,   /* the atlas for a source with vertex colours, else its UVs if it has some, else the box */
} sinew_unwrap;

/* Gives new UVs and materials to the faces that no cut opened. `source` lies in rest space. It and `appearance`
   may be NULL, except for SINEW_UNWRAP_SOURCE. The body copies what it needs. */
SINEW_API sinew_status sinew_soft_body_unwrap(sinew_context *context, sinew_soft_body *body, sinew_unwrap unwrap,
                                              const sinew_mesh *source, const sinew_appearance *appearance);

/* ---- Looking at it ---- */

/* A particle keeps its index for good. A cut may renumber tetrahedra. */
SINEW_API size_t sinew_soft_body_particle_count(const sinew_soft_body *body);
SINEW_API size_t sinew_soft_body_tet_count(const sinew_soft_body *body);

typedef struct sinew_soft_particle {
    sinew_vec3 rest, position, velocity;
    float mass; /* 0 if no tetrahedron uses it */
    bool pinned;
} sinew_soft_particle;

typedef struct sinew_soft_tet {
    uint32_t corners[4];
    int materials[4]; /* each face's index among the surface's materials, or -1 if it is joined to a neighbour */
    int region;
} sinew_soft_tet;

typedef struct sinew_soft_measures {
    double mass, rest_volume, volume;
    float worst_quality; /* at rest: volume over the cube of the mean edge, 1 for a regular tetrahedron */
    size_t piece_count, inverted_count;
    sinew_vec3 low, high; /* the bounds now */
} sinew_soft_measures;

SINEW_API sinew_soft_particle sinew_soft_body_particle(const sinew_soft_body *body, size_t particle);
SINEW_API sinew_soft_tet sinew_soft_body_tet(const sinew_soft_body *body, size_t tet);
SINEW_API const sinew_vec2 *sinew_soft_body_uvs(const sinew_soft_body *body); /* see sinew_tet_uv_slot */
SINEW_API sinew_soft_measures sinew_soft_body_measure(const sinew_soft_body *body);

typedef struct sinew_soft_hit {
    sinew_vec3 position, normal, rest;
    sinew_vec2 uv;
    float distance;
    uint32_t tet, particle; /* the particle is the face's nearest corner */
    int face;
} sinew_soft_hit;

/* The first face of the surface that a ray meets from outside. */
SINEW_API bool sinew_soft_body_pick(const sinew_soft_body *body, sinew_vec3 origin, sinew_vec3 direction,
                                    sinew_soft_hit *hit);

/* ---- Materials ---- */

typedef enum sinew_soft_law {
    SINEW_SOFT_NEO_HOOKEAN = 0,
    SINEW_SOFT_EDGES_AND_VOLUME = 1, /* faster, but less true; its Poisson's ratio is at least 0.3 */
} sinew_soft_law;

typedef struct sinew_soft_material {
    size_t size;
    sinew_soft_law law;
    float young_modulus; /* pascals. 0: in proportion to the body's size and density, so that it sags alike */
    float poisson_ratio; /* 0.45; from 0 to 0.499 */
    float density;       /* 1000 */
    float damping;       /* 3: the rate a second at which wobbling dies. Falling and spinning go on. */
    float friction;      /* 0.6; a contact uses the geometric mean of its two sides */
    float tear_strain;   /* it tears where it is stretched by more than this share. 0: never */
} sinew_soft_material;

SINEW_DEFAULTS(sinew_soft_material, sinew_soft_material_defaults);

/* Region -1 sets them all. */
SINEW_API sinew_status sinew_soft_body_set_material(sinew_context *context, sinew_soft_body *body, int region,
                                                    const sinew_soft_material *material);
/* With the Young's modulus that is in use. */
SINEW_API void sinew_soft_body_material_into(sinew_soft_material *made, size_t size, const sinew_soft_body *body,
                                             int region);
static inline sinew_soft_material sinew_soft_body_material(const sinew_soft_body *body, int region) {
    sinew_soft_material made;
    sinew_soft_body_material_into(&made, sizeof made, body, region);
    return made;
}

/* `regions` has a value for each tetrahedron. NULL puts all in region 0. */
SINEW_API sinew_status sinew_soft_body_set_regions(sinew_context *context, sinew_soft_body *body,
                                                   const uint8_t *regions);

/* ---- Moving and holding it ---- */

SINEW_API void sinew_soft_body_set_particle(sinew_soft_body *body, size_t particle, sinew_vec3 position,
                                            sinew_vec3 velocity);

/* A pinned particle travels to `position` during the next step, and stays there. */
SINEW_API void sinew_soft_body_pin(sinew_soft_body *body, size_t particle, sinew_vec3 position);
SINEW_API void sinew_soft_body_unpin(sinew_soft_body *body, size_t particle);

/* Takes hold of the particles within `radius` of a point, or else the nearest, with hand `grab`, which is below
   SINEW_SOFT_MAX_GRABS. Only the nearest piece is taken. The hand travels to `point` during the next step. */
SINEW_API void sinew_soft_body_grab(sinew_soft_body *body, int grab, sinew_vec3 point, float radius);
SINEW_API void sinew_soft_body_move_grab(sinew_soft_body *body, int grab, sinew_vec3 point);
SINEW_API void sinew_soft_body_release(sinew_soft_body *body, int grab);
/* The body's pull on the hand in the last step, in newtons. */
SINEW_API sinew_vec3 sinew_soft_body_grab_force(const sinew_soft_body *body, int grab);

/* Draws two particles together until they are at most `length` apart. Stitching them again changes the length. */
SINEW_API sinew_status sinew_soft_body_stitch(sinew_context *context, sinew_soft_body *body, size_t first,
                                              size_t second, float length);
SINEW_API void sinew_soft_body_unstitch(sinew_soft_body *body, size_t first, size_t second);

typedef struct sinew_soft_tie_options {
    size_t size;
    float core;              /* 0.4: this share of the way from bone to skin follows the rig exactly */
    float frequency;         /* 3 hertz: of the springs that draw the rest to where skinning would put it */
    const bool *loose_bones; /* for each bone, whether it has no core, as suits an ear; may be NULL */
} sinew_soft_tie_options;

SINEW_DEFAULTS(sinew_soft_tie_options, sinew_soft_tie_defaults);

/* Ties each particle to the bones that move the nearest part of a rigged mesh, which lies in rest space. */
SINEW_API sinew_status sinew_soft_body_tie(sinew_context *context, sinew_soft_body *body,
                                           const sinew_skeleton *skeleton, const sinew_mesh *mesh,
                                           const sinew_weights *weights, const sinew_soft_tie_options *options);

/* Of the skeleton that it is tied to, or 0. */
SINEW_API int sinew_soft_body_bone_count(const sinew_soft_body *body);

/* Takes a matrix for each of those bones, as sinew_pose_skin_matrices gives them. The bones travel there during the
   next step. With `jump`, the whole body is put there at once, standing still. */
SINEW_API void sinew_soft_body_pose(sinew_soft_body *body, const sinew_matrix *skin_matrices, bool jump);

/* ---- Cutting ---- */

typedef enum sinew_cut_shape {
    SINEW_CUT_PLANE = 0,
    SINEW_CUT_DISC = 1,
    SINEW_CUT_BLADE = 2, /* what a straight edge sweeps. One that starts where the last ended goes on with it. */
} sinew_cut_shape;

typedef struct sinew_cut {
    size_t size;
    sinew_cut_shape shape;
    sinew_vec3 point, normal;              /* of a plane or disc */
    float radius;                          /* of a disc */
    sinew_vec3 blade_from[2], blade_to[2]; /* the edge's two ends, before and after */
    bool in_rest_space;                    /* false: where the body is now */
    bool removes;                          /* take away the tetrahedra that it meets, instead of splitting them */
} sinew_cut;

SINEW_DEFAULTS(sinew_cut, sinew_cut_defaults);

/* A cut that misses does nothing. If memory runs out, the body is sound but may be cut only in part. */
SINEW_API sinew_status sinew_soft_body_cut(sinew_context *context, sinew_soft_body *body, const sinew_cut *cut);

typedef struct sinew_soft_event_info {
    bool torn;                   /* false: cut */
    sinew_vec3 position, normal; /* the middle of what was opened, and the way across it */
    float area;                  /* of the new surface, at rest */
    float removed_volume;
} sinew_soft_event_info;

/* Takes the oldest event, which lasts until the body is next cut or stepped. NULL if there is none. A body keeps its
   latest 256. */
SINEW_API const sinew_soft_event_info *sinew_soft_body_next_event(sinew_soft_body *body);

/* ---- Drawing ---- */

typedef struct sinew_range {
    size_t first, count;
} sinew_range;

typedef struct sinew_ranges {
    const sinew_range *ranges; /* ascending */
    size_t count;
} sinew_ranges;

/* Buffers to draw, and what differs from the last time that they were asked for. The last material is the inside.
   The arrays are the body's, and last until it is next asked for them, unwrapped or given a riding mesh. */
typedef struct sinew_soft_buffers {
    sinew_mesh mesh;
    sinew_appearance appearance;
    sinew_ranges moved;     /* vertices with a new position or normal */
    sinew_ranges repainted; /* vertices with a new UV or colour */
    sinew_ranges remade;    /* triangles with new indices or a new material */
} sinew_soft_buffers;

/* The tetrahedra's own surface, flat-shaded: triangle t has vertices 3t to 3t + 2. It allocates only after a cut. */
SINEW_API sinew_status sinew_soft_body_surface(sinew_context *context, sinew_soft_body *body,
                                               sinew_soft_buffers *buffers);

/* Lets a copy of a detailed mesh, in rest space, ride in the tetrahedra. Later cuts and tears part it too.
   Triangles longer than a tetrahedron are divided. `appearance` may be NULL. */
SINEW_API sinew_status sinew_soft_body_embed(sinew_context *context, sinew_soft_body *body, const sinew_mesh *mesh,
                                             const sinew_appearance *appearance);

/* The riding mesh and the faces that cuts opened; without one, the same as sinew_soft_body_surface. */
SINEW_API sinew_status sinew_soft_body_detail(sinew_context *context, sinew_soft_body *body,
                                              sinew_soft_buffers *buffers);

#ifdef __cplusplus
}
#endif
#endif
