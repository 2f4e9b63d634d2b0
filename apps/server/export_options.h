/* What the page has chosen for the export. It lasts while the model is open. */
#ifndef SERVER_EXPORT_OPTIONS_H
#define SERVER_EXPORT_OPTIONS_H

#include "server/editor.h"

/* The options point into the editor and into `terms`. */
sinew_export_options export_options_get(const editor *e, sinew_vrm_terms *terms);

#endif
