/* The inside of sinew_soft_world. */
#ifndef SN_SOFT_WORLD_H
#define SN_SOFT_WORLD_H

#include "sinew/soft_world.h"
#include "soft/body.h"

enum { SN_NEAR_FACES = 4 };

typedef struct sn_tool {
    sinew_soft_tool from, to;
    sinew_vec3 force; /* during a step: the sum of mass times correction */
    bool used;
} sn_tool;

typedef struct sn_surface_face {
    uint32_t body, index;
} sn_surface_face;

/* A particle of some body's surface, and the faces that it may touch soon. */
typedef struct sn_probe {
    sinew_vec3 position, normal; /* when they were looked for */
    uint32_t body, particle;
    uint32_t face_count;
    sn_surface_face faces[SN_NEAR_FACES]; /* nearest first */
    float distances[SN_NEAR_FACES];
} sn_probe;

/* What the search needs of a probe, in the order of the cells. */
typedef struct sn_probe_mark {
    sinew_vec3 position;
    float reach; /* shrinks once the probe has all its faces */
    sinew_vec3 normal;
    uint32_t probe;
} sn_probe_mark;

/* A face that round tools may touch during this step. */
typedef struct sn_tool_face {
    sn_surface_face face;
    uint64_t tools;
} sn_tool_face;

struct sinew_soft_world {
    sn_arena memory;
    sinew_soft_world_options options;
    sinew_soft_body **bodies;
    size_t body_count;
    sn_tool tools[SINEW_SOFT_MAX_TOOLS];
    int substeps;
    sinew_vec3 origin; /* which the substeps take from every position */

    sn_tool_face *tool_faces;
    size_t tool_face_count;

    sn_probe *probes;
    size_t probe_count;
    uint32_t *touching; /* the probes that have faces */
    size_t touching_count;
    sn_probe_mark *marks;
    uint32_t *cells; /* a hash table of where each cell's marks start */
    size_t cell_count;
    sinew_vec3 *normals; /* scratch, for each particle of one body */
    float reach;         /* how far off faces were looked for */
    float cells_per_metre;
    bool knows_neighbours; /* of the bodies and surfaces that it has now */
};

/* Three particles of one body, and a point between them. */
typedef struct sn_patch {
    sinew_soft_body *body;
    uint32_t particles[3];
    float shares[3];
} sn_patch;

static inline sn_patch sn_face_patch(const sinew_soft_world *world, sn_surface_face face, sinew_vec3 at[3]) {
    sn_patch patch = {.body = world->bodies[face.body]};
    for (int i = 0; i < 3; i++) {
        patch.particles[i] = patch.body->surface_corners[3 * face.index + i];
        at[i] = sn_xyz(patch.body->points[patch.particles[i]]);
    }
    return patch;
}

static inline void sn_set_shares(sn_patch *patch, sinew_vec3 shares) {
    for (int i = 0; i < 3; i++)
        patch->shares[i] = sn_component(shares, i);
}

/* How far a particle has come in this substep. */
static inline sinew_vec3 sn_travel(const sinew_soft_body *body, uint32_t particle, float substep) {
    return sn_add_scaled(sn_sub(sn_xyz(body->points[particle]), sn_xyz(body->predicted[particle])),
                         sn_xyz(body->velocities[particle]), substep);
}

static inline float sn_friction_at(const sinew_soft_body *body, uint32_t particle) {
    return body->materials[body->particles[particle].region].friction;
}

/* contacts.c */
float sn_patch_weight(const sn_patch *patch); /* its inverse mass */
sinew_vec3 sn_patch_travel(const sn_patch *patch, float substep);
void sn_push_patch(const sn_patch *patch, sinew_vec3 impulse);
/* The move that undoes an overlap, and as much of the sliding as Coulomb friction can. */
sinew_vec3 sn_contact_move(sinew_vec3 normal, float depth, sinew_vec3 travel, float friction);
void sn_solve_contacts(const sinew_soft_world *world, float substep);

/* neighbours.c. Looks for faces near each probe. The second says whether they have since moved by more than a
   share of the reach. */
void sn_find_neighbours(sinew_soft_world *world);
bool sn_neighbours_are_stale(const sinew_soft_world *world, float share);

/* tools.c. `from` and `to` say how far through the step this substep lies. */
void sn_begin_tools(sinew_soft_world *world, float seconds);
void sn_solve_tools(sinew_soft_world *world, float from, float to, float substep);
void sn_end_tools(sinew_soft_world *world, float seconds, float substep);

#endif
