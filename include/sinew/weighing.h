/* Whole jobs that give a model new weights for a skeleton that exists. */
#ifndef SINEW_WEIGHING_H
#define SINEW_WEIGHING_H

#include "binding.h"
#include "model.h"
#include "twist.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sinew_weigh_method { SINEW_WEIGH_HEAT = 0, SINEW_WEIGH_ENVELOPE = 1 } sinew_weigh_method;

/* Overrules the guess for every piece of a mesh. */
typedef struct sinew_mesh_treatment {
    const char *mesh; /* a node's or a mesh's name */
    sinew_treatment treatment;
} sinew_mesh_treatment;

typedef struct sinew_weigh_options {
    size_t size;
    sinew_weigh_method method;
    int influences;   /* 4 */
    const int *bones; /* if any, only these are weighed again, and the others keep their proportions */
    size_t bone_count;
    const sinew_mesh_treatment *treatments; /* for bone heat */
    size_t treatment_count;
} sinew_weigh_options;

SINEW_DEFAULTS(sinew_weigh_options, sinew_weigh_defaults);

/* Replaces the weights of a rigged model; its nodes and clips stay. End markers, controls and a root under the body
   take no weight, unless they have some already or are among `bones`. */
SINEW_API sinew_status sinew_model_weigh(sinew_context *context, sinew_model *model,
                                         const sinew_weigh_options *options);

/* Gives a garment the nodes, joints and bind pose of a rigged body, and weights by sinew_transfer_weights. The two
   must be modelled in the same place; it warns if they seem not to be. */
SINEW_API sinew_status sinew_model_bind_to(sinew_context *context, sinew_model *garment, const sinew_model *body,
                                           const sinew_transfer_options *options);

/* sinew_spread_twist for a model's skinned meshes. A model without twist bones or weights is left as it is. */
SINEW_API sinew_status sinew_model_spread_twist(sinew_context *context, sinew_model *model,
                                                const sinew_twist_options *options, size_t *changed);

#ifdef __cplusplus
}
#endif
#endif
