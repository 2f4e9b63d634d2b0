/* The `.sinew` rig file, which docs/rig-file.md describes. */
#ifndef SN_FORMATS_RIG_FILE_H
#define SN_FORMATS_RIG_FILE_H

#include "base/file.h"
#include "rig/edit/saved.h"
#include "sinew/model.h"

#define SN_RIG_FILE_FORMAT "sinew-rig"
#define SN_RIG_FILE_LIMIT ((size_t)1 << 30)
enum { SN_RIG_FILE_VERSION = 1 };

/* What the file holds about the job, beside the rig. */
typedef struct sn_rig_job {
    const char *model_name; /* the file's name, without its folder; may be empty */
    const char *prefix;
    const char **excluded;
    size_t excluded_count;
} sn_rig_job;

/* All that they give lives in the arena. */
sinew_status sn_rig_file_read(sn_arena *arena, sn_bytes text, sn_rig_job *job, sn_saved_rig *saved);
sinew_status sn_rig_file_write(sn_arena *arena, const sn_rig_job *job, const sinew_model *model, const sinew_rig *rig,
                               sn_bytes *text);

/* The file's words for each enumeration, in its order, with NULL after the last. */
extern const char *const sn_template_words[],
    *const sn_axis_words[], *const sn_finger_words[], *const sn_part_words[], *const sn_treatment_words[],
                                                                                  *const sn_weight_edit_words[];

#endif
