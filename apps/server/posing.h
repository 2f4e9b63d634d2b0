/* The pose on show. It is no part of the rig and is never saved; another skeleton starts again at rest. */
#ifndef SERVER_POSING_H
#define SERVER_POSING_H

#include "server/editor.h"

enum { POSING_UNDO_STEPS = SINEW_UNDO_STEPS };

typedef struct posing {
    uint64_t stamp; /* of the skeleton that it is for */
    int count;      /* bones */
    sinew_anatomy *anatomy;
    sinew_transform *rest;
    sinew_transform *pose;    /* the user's, or a clip's */
    sinew_transform *shown;   /* with flexing, and with twist bones driven */
    sinew_transform *grabbed; /* as it was when a drag began */
    sinew_hand_pose hands[2]; /* left, right */

    bool flexing;
    int flexed[2]; /* a bone and its twin; -1 in the first for every bone, in the second for none */
    float phase;

    bool changed;                                  /* since it was last sent */
    sinew_vec3 *sent_positions;                    /* what the page draws; NULL while that is the rest pose */
    sinew_transform *history;                      /* POSING_UNDO_STEPS poses, from the oldest */
    json_object *keyed_history[POSING_UNDO_STEPS]; /* the keyed clips beside each */
    int history_count, history_at;                 /* steps before `history_at` can be undone, the others redone */
    uint64_t history_revision;                     /* the rig's; a later edit of the rig ends the history */
} posing;

/* For the rig's skeleton as it is now. NULL, with the message failed, if there are no bones or no memory. */
posing *posing_get(editor *e, message *m);
void posing_close(editor *e);
/* NULL at rest. */
const sinew_transform *posing_shown_pose(const editor *e);

/* Starts a change of the pose, which is an undo step unless it goes on with a drag. NULL if the message has failed. */
posing *posing_begin_change(editor *e, message *m);
/* A `direction` of -1 undoes, and 1 redoes. */
bool posing_can_step(const editor *e, int direction);
void posing_step(editor *e, int direction);

/* The clip must be over the rig's skeleton. */
void posing_show_clip(editor *e, const sinew_clip *clip, float time);

/* Adds "posed" to the reply if the page's picture is out of date, and tells whether the pose or mesh has changed. */
bool posing_send(editor *e, message *m, bool whole, bool weights_changed);

#endif
