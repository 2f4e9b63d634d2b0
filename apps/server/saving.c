/* Keeps the rig file and the keyed clips up to date. */
#include <stdio.h>
#include <time.h>

#include "server/keyed.h"

/* Seconds. Saving waits for a pause, as it would stall a stroke, but a killed process must lose less than two. */
static const double SAVE_PAUSE = 0.3, LONGEST_SAVE_DELAY = 1.2;

bool editor_is_unsaved(const editor *e) {
    return e->started && (sinew_project_is_unsaved(e->project) || e->keyed != e->keyed_saved);
}

void editor_save(editor *e) {
    e->save_due = 0;
    if (!editor_is_unsaved(e))
        return;
    sinew_status status = sinew_project_is_unsaved(e->project) ? sinew_project_save(e->context, e->project) : SINEW_OK;
    if (status != SINEW_ERROR_CANCELLED)
        snprintf(e->save_error, sizeof e->save_error, "%s", status == SINEW_OK ? "" : sinew_context_error(e->context));
    keyed_save(e);
}

void editor_autosave(editor *e) {
    if (!editor_is_unsaved(e))
        return;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    if (e->save_due == 0)
        e->save_due = now + LONGEST_SAVE_DELAY;
    if (e->seen_revision != sinew_rig_revision(e->rig))
        e->changed_at = now;
    e->seen_revision = sinew_rig_revision(e->rig);
    /* A save that has failed is tried again at the slower pace. */
    if (now >= e->save_due || (now >= e->changed_at + SAVE_PAUSE && !e->save_error[0]))
        editor_save(e);
}
