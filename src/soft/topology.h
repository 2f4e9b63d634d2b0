/* The few edits from which cuts, tears and the lattice fitting are made. Each is local, keeps the tetrahedra
   conforming, and either fails at once or succeeds. */
#ifndef SN_SOFT_TOPOLOGY_H
#define SN_SOFT_TOPOLOGY_H

#include "soft/body.h"

/* Room for this many more. */
sinew_status sn_soft_reserve(sinew_soft_body *body, size_t particles, size_t tets);

/* Enters a tetrahedron in its corners' lists. */
void sn_link_tet(sinew_soft_body *body, uint32_t tet);

/* Measures it at rest. */
void sn_weigh_tet(sinew_soft_body *body, uint32_t tet);

/* The other side of a joined face, or SN_NO_LINK. */
uint32_t sn_face_across(const sinew_soft_body *body, uint32_t face);

/* Whether every face around the particle is joined. */
bool sn_is_buried(const sinew_soft_body *body, uint32_t particle);

/* The worst quality around a particle if it rested at `place`. */
float sn_quality_around(const sinew_soft_body *body, uint32_t particle, sinew_vec3 place);

/* Moves a particle, at rest and now, a share `t` of the way to another. */
sinew_status sn_slide_particle(sinew_soft_body *body, uint32_t particle, uint32_t toward, float t);

/* Whether splitting would leave every part at least its least quality. */
bool sn_can_split_edge(const sinew_soft_body *body, uint32_t from, uint32_t to, float t);

/* Adds a particle with level 0 on an edge, and halves each tetrahedron around it. New halves come last. */
sinew_status sn_split_edge(sinew_soft_body *body, uint32_t from, uint32_t to, float t);

/* The last tetrahedron takes its number. Its neighbours' faces must have been opened. */
void sn_remove_tet(sinew_soft_body *body, uint32_t tet);

/* Gives each group of tetrahedra that is still joined around an `opened` particle a particle of its own. */
sinew_status sn_separate_opened(sinew_soft_body *body);

/* Writes a corner's UV into its slot on `face`, and on each other face that is still hidden. */
void sn_write_corner_uv(sinew_soft_body *body, uint32_t face, int corner, sinew_vec2 uv);

#endif
