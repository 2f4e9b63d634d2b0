/* Built-in clips, the model's own and dropped ones. They follow the skeleton as that is edited. */
#ifndef SERVER_CLIPS_H
#define SERVER_CLIPS_H

#include "server/editor.h"

/* Gives the project's rigged model the chosen clips, and takes those of its own that are not chosen. */
sinew_status clips_add_chosen(editor *e, message *m, sinew_model *rigged);

#endif
