/* Small rigs to edit, and checks on them. */
#ifndef TESTS_SUPPORT_EDITING_H
#define TESTS_SUPPORT_EDITING_H

#include "support/testing.h"

/* A coarse sample in a T-pose. It is made once, and lasts until the process ends. */
sinew_mesh editing_sample(sinew_sample_kind kind);

/* The sample with guessed markers, skeleton and weights, and no history. */
sinew_rig *editing_sample_rig(sinew_context *context, sinew_sample_kind kind);

/* Open tubes of radius 0.1 from Y = 0 to 2, with a ring every 0.1, standing at each of the places along X. Each
   has a seam where its vertices are doubled. The mesh lasts until the next call. */
enum { TUBE_SIDES = 12, TUBE_RINGS = 21, TUBE_VERTICES = (TUBE_SIDES + 1) * TUBE_RINGS };
sinew_mesh editing_tubes(const float *places, int count);
static inline size_t tube_vertex(int tube, int ring, int side) {
    return (size_t)tube * TUBE_VERTICES + (size_t)ring * (TUBE_SIDES + 1) + (size_t)side;
}

/* A custom rig on two tubes: Root > Upper_L > Lower_L > End_L in the one at X = `apart`, from the top down, and their
   twins in the other. Root and the ends take no weight. */
sinew_rig *editing_tubes_rig(sinew_context *context, float apart, sinew_mesh *mesh);

void editing_save_mesh(sinew_context *context, const sinew_mesh *mesh, const char *path);

/* Each fails the test if there is no such name. */
int bone_index(const sinew_rig *rig, const char *name);
sinew_bone bone_named(const sinew_rig *rig, const char *name);
int marker_index(const sinew_rig *rig, const char *name);
float share_of(const sinew_rig *rig, size_t vertex, const char *bone);

/* Every vertex has sorted shares that sum to 1, on bones that deform. */
void assert_weights_whole(const sinew_rig *rig);

/* Of the markers, bones and weights. */
uint64_t editing_hash(const sinew_rig *rig);

void editing_dab(sinew_context *context, sinew_rig *rig, sinew_brush_kind kind, const char *bone, sinew_vec3 place,
                 float strength);

#endif
