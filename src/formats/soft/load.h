/* Making a body from any file. */
#ifndef SN_FORMATS_SOFT_LOAD_H
#define SN_FORMATS_SOFT_LOAD_H

#include "sinew/soft_files.h"

/* sinew_soft_body_load that also hands over the model, if the file was one. That is the caller's even after a failure.
 */
sinew_status sn_load_soft_body(sinew_context *context, const char *path, const sinew_soft_options *options,
                               sinew_soft_body **body, sinew_model **model);

#endif
