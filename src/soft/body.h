/* The inside of sinew_soft_body. Particles and tetrahedra are the truth; sn_soft_refresh derives all else. */
#ifndef SN_SOFT_BODY_H
#define SN_SOFT_BODY_H

#include "base/arena.h"
#include "soft/batches.h"
#include "soft/buffers.h"
#include "soft/shapes.h"

#define SN_NO_LINK UINT32_MAX

enum {
    SN_FACE_JOINED = 0xFFFF, /* shared with a neighbour */
    SN_FACE_INSIDE = 0xFFFE, /* opened by a cut; lower values are materials */
    SN_TIE_BONES = 4,
    SN_MAX_EVENTS = 256,
    SN_BLADE_TRAIL = 6,
};

typedef struct sn_particle {
    sinew_vec3 rest;
    uint32_t first_link; /* starts the list of corners, as tet * 4 + corner, that are this particle */
    float mass;
    float spacing;    /* the length of the edges here before any cut */
    float level;      /* the signed distance from the latest cut, 0 on it */
    float kept_level; /* the blade's, which a tear does not overwrite */
    uint32_t stroke;  /* the blade move during which `kept_level` was last in use */
    bool changed;     /* its tetrahedra did, since the last refresh */
    bool opened;      /* it is a corner of a face that is being opened */
    bool on_surface, tangled;
    uint8_t region;
} sn_particle;

typedef struct sn_hold {
    sinew_vec3 pin, grab_offset;
    uint16_t bones[SN_TIE_BONES];
    float shares[SN_TIE_BONES]; /* all 0: not tied */
    bool pinned, in_core;
    bool hangs_from_core; /* its piece had a core when it was tied */
    uint8_t hand;         /* 0, or 1 more than the grab */
} sn_hold;

typedef struct sn_tet {
    uint32_t corners[4];
    uint32_t next_links[4];
    uint16_t faces[4];
    float volume;        /* at rest */
    float girth;         /* the volume over the mean square of the edges */
    float least_quality; /* that a cut may leave in any part of it */
    uint32_t cluster;
    uint8_t region;
    uint8_t listed; /* a bit for each face, while the surface is listed */
    bool met;       /* by the cut under way */
} sn_tet;

/* Pulls a particle by `share` of the way to a goal that travels during the step. */
typedef struct sn_anchor {
    uint32_t particle;
    sinew_vec3 from, to;
    float share;
    uint8_t hand;
} sn_anchor;

typedef struct sn_stitch {
    uint32_t ends[2];
    float length, reach; /* `reach` shrinks to `length` */
} sn_stitch;

typedef struct sn_hand {
    sinew_vec3 from, to, force;
} sn_hand;

/* Sums over one piece, about its centre of mass. */
typedef struct sn_piece {
    double mass, centre[3], velocity[3], spin[3], inertia[3][3];
    bool held;
} sn_piece;

/* A piece, while it is checked for tangles and fitted with its rest shape. */
typedef struct sn_tangle {
    float samples, inverted, weight;
    bool tangled;
    sinew_vec3 rest_centre, centre, velocity, spread[3];
    sinew_quat turn;
} sn_tangle;

/* A cut put `particle` this far along the edge between two others. */
typedef struct sn_birth {
    uint32_t particle, from, to;
    float along;
} sn_birth;

/* Where a blade's edge has been, oldest first. */
typedef struct sn_blade {
    sinew_vec3 trail[SN_BLADE_TRAIL][2], latest[2], normal;
    sinew_vec3 uv_origin, uv_axes[2];
    int trail_count;
    bool in_rest_space;
    uint32_t stroke;
} sn_blade;

/* A surface's materials, with pictures of their own. The inside follows the `count` others. */
typedef struct sn_paints {
    sn_arena memory;
    sinew_material *materials;
    size_t count;
} sn_paints;

struct sinew_soft_body {
    sn_arena memory;
    float extent;  /* the longest side at rest */
    float spacing; /* the typical edge before any cut */

    size_t particle_count;
    sn_particle *particles;
    sn_hold *holds;
    sinew_vec4 *points; /* w is the inverse mass. These three have one spare, for kernels that take pairs. */
    sinew_vec4 *velocities, *predicted;

    size_t tet_count;
    sn_tet *tets;
    sinew_vec2 *uvs;
    sn_paints paints;
    bool has_atlas; /* which took the place of its source's materials */
    sinew_soft_material materials[SINEW_SOFT_MAX_REGIONS];

    sn_stitch *stitches;
    size_t stitch_count;
    sn_hand hands[SINEW_SOFT_MAX_GRABS];
    sinew_matrix *pose_from, *pose_to;
    size_t bone_count;
    float tie_frequency;
    float untangling_left; /* seconds */

    sn_blade blade;
    sinew_soft_event_info events[SN_MAX_EVENTS];
    size_t events_made, events_taken;
    bool keeps_births;
    sn_birth *births;
    size_t birth_count;

    bool stale; /* what follows is out of date */
    sn_schedule schedule;
    float wave_speed; /* the fastest in any material in use */
    bool can_tear;
    uint32_t *piece_of;
    sn_piece *pieces;
    sn_tangle *tangles;
    size_t piece_count;
    uint32_t *surface_faces;   /* tet * 4 + face; a face keeps its place while it can */
    uint32_t *surface_corners; /* three particles for each */
    size_t surface_count;
    uint32_t *surface_particles;
    size_t surface_particle_count;
    sn_anchor *anchors;
    size_t anchor_count;

    sn_draw_buffers flat;
    struct sn_rider *rider;
    struct sinew_soft_world *world;
};

#define SN_EACH_LINK(body, particle, link)                                                                             \
    for (uint32_t link = (body)->particles[particle].first_link; (link) != SN_NO_LINK;                                 \
         (link) = (body)->tets[(link) / 4].next_links[(link) % 4])

static inline sinew_vec3 sn_xyz(sinew_vec4 a) { return sn_vec3(a.x, a.y, a.z); }
static inline void sn_set_xyz(sinew_vec4 *a, sinew_vec3 to) { *a = (sinew_vec4){to.x, to.y, to.z, a->w}; }
static inline void sn_nudge(sinew_vec4 *a, sinew_vec3 way, float by) {
    sn_set_xyz(a, sn_add_scaled(sn_xyz(*a), way, by));
}

static inline sinew_vec3 sn_place(const sinew_soft_body *body, uint32_t particle, bool at_rest) {
    return at_rest ? body->particles[particle].rest : sn_xyz(body->points[particle]);
}

static inline sn_tet_shape sn_shape_of(const sinew_soft_body *body, size_t tet, bool at_rest) {
    sn_tet_shape shape;
    for (int i = 0; i < 4; i++)
        shape.at[i] = sn_place(body, body->tets[tet].corners[i], at_rest);
    return shape;
}

/* Faces are named tet * 4 + face. */
static inline uint32_t sn_face_particle(const sinew_soft_body *body, uint32_t face, int corner) {
    return body->tets[face / 4].corners[sinew_tet_face_corner((int)(face % 4), corner)];
}

static inline sinew_vec2 *sn_face_uv(const sinew_soft_body *body, uint32_t face, int corner) {
    return &body->uvs[sinew_tet_uv_slot(face / 4, (int)(face % 4), corner)];
}

static inline uint16_t *sn_face_kind(const sinew_soft_body *body, uint32_t face) {
    return &body->tets[face / 4].faces[face % 4];
}

static inline void sn_face_places(const sinew_soft_body *body, uint32_t face, bool at_rest, sinew_vec3 at[3]) {
    for (int i = 0; i < 3; i++)
        at[i] = sn_place(body, sn_face_particle(body, face, i), at_rest);
}

/* Which corner a particle is, or -1. */
static inline int sn_corner_of(const sn_tet *tet, uint32_t particle) {
    const uint32_t *corners = tet->corners;
    return corners[0] == particle   ? 0
           : corners[1] == particle ? 1
           : corners[2] == particle ? 2
           : corners[3] == particle ? 3
                                    : -1;
}

/* body.c. A body with only its particles and linked tetrahedra, all faces joined. sn_soft_finish completes it. */
sinew_status sn_soft_begin(sinew_context *context, const sinew_tet_mesh *mesh, sinew_soft_body **body);
sinew_status sn_soft_finish(sinew_soft_body *body);
sinew_status sn_soft_check_extent(sinew_context *context, float extent);
/* Marks the faces without a neighbour as surface. Fails where tetrahedra overlap. */
sinew_status sn_soft_find_surface(sinew_soft_body *body);
/* Ends the making of a body: after a failure it is destroyed, and `*body` is NULL. */
sinew_status sn_soft_hand_over(sinew_status status, sinew_soft_body **body);

/* refresh.c. Does nothing unless the body is stale, and leaves it so on failure. */
sinew_status sn_soft_refresh(sinew_soft_body *body);
/* Starts a public call: refuses a body of another context, and refreshes it. */
sinew_status sn_soft_take_up(sinew_context *context, sinew_soft_body *body);
void sn_soft_change_all(sinew_soft_body *body);
float sn_particle_mass(const sinew_soft_body *body, size_t particle); /* true even of a stale body */

/* material.c */
typedef struct sn_moduli {
    float shear, bulk;
} sn_moduli;
sn_moduli sn_soft_moduli(const sinew_soft_body *body, int region);
sinew_status sn_soft_check_material(sinew_context *context, const sinew_soft_material *material);

/* paints.c. Copies materials and their pictures; none gives a plain one. Free `paints->memory`. */
sinew_status sn_copy_paints(sinew_context *context, const sinew_material *materials, size_t count, sn_paints *paints);
sinew_material sn_plain_material(void);
sinew_status sn_check_looks(sinew_context *context, const sinew_mesh *mesh, const sinew_appearance *appearance);

/* holds.c */
sn_hold sn_blend_holds(const sn_hold *a, const sn_hold *b, float t);
static inline bool sn_is_held(const sn_hold *hold) { return hold->pinned || hold->hand || hold->shares[0] > 0; }
void sn_soft_begin_holds(sinew_soft_body *body, float substep);
void sn_soft_pull_anchors(sinew_soft_body *body, float progress);
void sn_soft_pull_stitches(sinew_soft_body *body, float substep);
void sn_soft_end_holds(sinew_soft_body *body, float seconds, float substep);

/* ties.c */
sinew_vec3 sn_tied_place(const sn_hold *hold, const sinew_matrix *pose, sinew_vec3 rest);

/* Unties the pieces that have been cut off from their core, so that they fall. */
void sn_untie_severed(sinew_soft_body *body);

/* damping.c */
void sn_soft_damp(sinew_soft_body *body, float seconds, float drag);

/* untangle.c */
void sn_soft_untangle(sinew_soft_body *body, float seconds);

/* tear.c */
sinew_status sn_soft_tear(sinew_soft_body *body);

#endif
