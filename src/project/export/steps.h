/* The steps that make a model ready for an engine, in their order. Each is an edit of the model. */
#ifndef SN_PROJECT_EXPORT_STEPS_H
#define SN_PROJECT_EXPORT_STEPS_H

#include "formats/gltf/takes.h"
#include "sinew/export.h"
#include "skeleton/anatomy.h"

/* What a step knows. `anatomy` is of the model's skeleton as the step finds it, or NULL if it has none. */
typedef struct sn_exporting {
    const sinew_export_options *options;
    const sinew_anatomy *anatomy;
    sinew_quat orientation; /* takes Y up and facing +Z to model space */
    float *ground_speeds;   /* for each clip */
    int root;               /* its node, once sn_add_root has run */
} sn_exporting;

static inline sinew_vec3 sn_export_up(const sn_exporting *job) { return sn_rotate(job->orientation, sn_vec3(0, 1, 0)); }
static inline bool sn_exports_person(const sn_exporting *job) {
    return job->anatomy && job->anatomy->plan == SINEW_PLAN_HUMANOID;
}

/* settle.c. Applies a matrix (`data`) to the whole scene and its clips, and settles it: every node stands in the
   bind pose and has no scale, and nodes above the bones have no turn. The later steps need a settled scene. */
sn_edit_fn sn_settle_scene;
void sn_warn_of_uneven_scale(sinew_context *context, const sn_gltf *gltf, const sn_scene *scene);

/* place.c. The lowest and highest of the mesh along a direction. */
void sn_measure_along(const sinew_mesh *mesh, sinew_vec3 direction, float *low, float *high);
/* The point on the floor below the body. */
sinew_vec3 sn_floor_point(const sn_exporting *job, const sn_scene *scene);
/* These two need no edit. The second gives the matrix for `height` and `ground`. */
sinew_status sn_find_orientation(sinew_context *context, const sinew_model *model, sn_exporting *job);
sinew_status sn_placing_matrix(sinew_context *context, const sn_exporting *job, const sn_scene *scene,
                               sinew_matrix *matrix);
void sn_hint_at_size(sinew_context *context, const sn_exporting *job, const sn_scene *scene);

/* For all of the following, `data` is the sn_exporting. */
sn_edit_fn sn_add_limb_ends, sn_join_limbs; /* limbs.c */
sn_edit_fn sn_change_stance;                /* stance.c */
sn_edit_fn sn_add_root;                     /* root.c */
sn_edit_fn sn_add_ik_bones;                 /* helpers.c */
sinew_status sn_add_twist(sinew_context *context, sinew_model *model, const sn_exporting *job);
sn_edit_fn sn_rename_bones; /* names.c */
sn_edit_fn sn_name_loops;
sinew_status sn_reduce_model(sinew_context *context, sinew_model *model, const sinew_export_options *options);
sinew_status sn_check_vrm(sinew_context *context, const sn_exporting *job); /* vrm.c */
sn_edit_fn sn_make_vrm;
sn_edit_fn sn_back_sparse_targets; /* sparse.c */

/* vrm.c. The bones that VRM requires, from the hips outward. */
enum { SN_VRM_ROLES = 15 };
extern const sinew_role sn_vrm_roles[SN_VRM_ROLES];
/* limbs.c. The nearest of them that another must hang below. */
sinew_role sn_role_above(sinew_role role);

/* joints.c */

/* Appends a node below `parent` (-1: at the top), whose frame is `above`, and makes it a joint of every skin. */
sinew_status sn_add_joint(sn_arena *scratch, sn_gltf *gltf, const char *name, int parent, const sinew_matrix *above,
                          const sinew_matrix *frame, int *node);
/* Makes a node that is there a joint of every skin that lacks it. */
sinew_status sn_list_joint(sn_arena *scratch, sn_gltf *gltf, int node, const sinew_matrix *frame);
/* `frame` as seen from `above`. */
sinew_transform sn_frame_within(const sinew_matrix *above, const sinew_matrix *frame);
/* Gives a node a name, and a suffix to any other that has it. */
sinew_status sn_claim_name(sn_arena *scratch, sn_gltf *gltf, int node, const char *name);

#endif
