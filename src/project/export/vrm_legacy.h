/* From VRM 0.x to 1.0, and the expressions that both have. */
#ifndef SN_PROJECT_EXPORT_VRM_LEGACY_H
#define SN_PROJECT_EXPORT_VRM_LEGACY_H

#include "formats/model.h"

/* The expression of this name in a VRMC_vrm extension, made if need be: a preset if there is one, else custom. */
json_object *sn_vrm_expression(json_object *vrm, const char *name);
void sn_vrm_bind_morph(json_object *expression, int node, int target, float weight);

/* Restates a 0.x file's terms, expressions, springs and toon materials as 1.0's extensions, in the nodes' own frames.
   `data` is its anatomy, or NULL. The model has yet to be turned to face +Z. */
sn_edit_fn sn_upgrade_vrm;

#endif
