/* Writes binary FBX 7.4. */
#ifndef SN_FORMATS_FBX_FBX_H
#define SN_FORMATS_FBX_FBX_H

#include "formats/model.h"

/* The model's nodes stand in its bind pose without scale, and its skins lie in model space. It is taken to be in
   metres, with Y up. The file lies in `scratch`. */
sinew_status sn_fbx_write(sn_arena *scratch, const sinew_model *model, bool centimetres, sn_bytes *file);

#endif
