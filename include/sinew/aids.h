/* Small aids for a tool in which a rig is edited by hand. Places are in model space. */
#ifndef SINEW_AIDS_H
#define SINEW_AIDS_H

#include "clip.h"
#include "project.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Slides a point that was let go along the line from `eye` through it: to the middle of the part under it, or with
   `on_surface` onto the skin. Of several parts in a row it takes the one nearest to the point, so that a far knee
   seen from the side stays in its own leg. Beside the model, a point stays, or goes to the nearest skin. */
SINEW_API sinew_vec3 sinew_rig_settle_point(const sinew_rig *rig, sinew_vec3 eye, sinew_vec3 point, bool on_surface);

/* A place for a new child of `parent` where no joint is yet. For -1, near the middle of the mesh. */
SINEW_API sinew_vec3 sinew_suggest_joint(const sinew_mesh *mesh, const sinew_skeleton *skeleton, int parent);

/* Adds a swing to a pose, to show how weights bend. It repeats as `phase` grows by 1, and is nothing at 0.
   It swings one bone widely and its children with it, or for -1 every bone a little, leaving the body in place. */
SINEW_API void sinew_pose_flex(const sinew_skeleton *skeleton, int bone, float phase, sinew_transform *pose);

/* How a bone's pose differs from its rest: turned and scaled about its own axes, and moved along its parent's.
   The second call gives the pose back, or for another rest, the like pose. */
SINEW_API sinew_transform sinew_change_from_rest(sinew_transform rest, sinew_transform pose);
SINEW_API sinew_transform sinew_apply_change(sinew_transform rest, sinew_transform change);

/* Whether the rig's skeleton is the model's own, edited or not. The rigged model then has all of the model's clips,
   in their order. */
SINEW_API bool sinew_project_keeps_clips(const sinew_project *project);

/* One of those clips, over the rig's skeleton. A bone turns as it did, about the place where its joint now is. A
   deleted bone leaves its motion to its children, and an added one follows its parent. */
SINEW_API sinew_status sinew_project_read_clip(sinew_context *context, const sinew_project *project, size_t index,
                                               sinew_clip **clip);

/* Appends a clip over the rig's skeleton to a model from sinew_project_rigged_model, which must be of the rig as it
   is now. Twist bones and the chains that stand for curved bones are driven, and needless keys dropped.
   A name that is taken gets a number. */
SINEW_API sinew_status sinew_project_add_clip(sinew_context *context, sinew_project *project, const sinew_clip *clip,
                                              sinew_model *rigged);

#ifdef __cplusplus
}
#endif
#endif
