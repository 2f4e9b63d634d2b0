/* A model's own materials, for the surface of a body that was made from it. */
#ifndef SN_FORMATS_SOFT_MATERIALS_H
#define SN_FORMATS_SOFT_MATERIALS_H

#include "formats/gltf/document.h"

/* Appends the source's materials in order, with their pictures' own bytes. They are made to use the one set of UVs
   that sinew_model_appearance gives, so a texture that needs another set is left out. */
sinew_status sn_gltf_borrow_materials(sn_gltf *gltf, const sn_gltf *source);

#endif
