/* The editor behind the page: one open model, and the commands that the page may send. It knows nothing of HTTP.

   A request is {"command": NAME, "revision": N, "model": N, …}, with the numbers of the state and the model that the
   page has. The reply holds what the page lacks: "state" whole or a "patch" to it, and arrays for "mesh", "weights"
   and "posed". web/protocol.ts gives the types. */
#ifndef SERVER_EDITOR_H
#define SERVER_EDITOR_H

#include <limits.h>

#include "server/message.h"

#define SIDE_NAMES "middle|left|right"

typedef struct editor {
    sinew_context *context;
    sinew_project *project; /* NULL until a model is open */
    sinew_rig *rig;         /* the project's */
    sinew_load_options load;
    uint32_t model_serial;   /* tells one opened model from the next */
    bool may_close;          /* it began without a model, so the page may choose another */
    bool started;            /* the open model has its first guess */
    bool facing_chosen;      /* by the user, so that another template keeps it */
    bool model_changed;      /* on disk, since the user last made the weights */
    bool reload_failed;      /* the model changed on disk into something unreadable, and that has been said */
    char folder[PATH_MAX];   /* absolute: the model's, or else where a dropped one will go */
    char staging[PATH_MAX];  /* the hidden folder of uploads not yet used, or empty */
    char exported[PATH_MAX]; /* the last export, which may be replaced without asking */
    char save_error[1024];   /* why the rig file could not be written, or empty */
    double save_due;         /* seconds; 0 while nothing waits to be saved */
    double changed_at;       /* when the rig was first seen at `seen_revision` */
    uint64_t seen_revision;
    json_object *shown;         /* the state as last sent */
    json_object *early_notices; /* for the first reply */
    uint32_t revision;          /* of what was last sent */
    bool weights_shown;         /* the page has a whole table for changes to apply to */
    int64_t piece;              /* the picked loose piece, or -1 */
    bool pose_shown;            /* the page draws something other than the rest pose */
    bool preserve_volume;
    struct posing *posing;            /* posing.h */
    struct clip_shelf *clips;         /* clips.c */
    json_object *keyed, *keyed_saved; /* keyed.h: the user's clips, now and as their file has them. NULL is none. */
    bool keyed_file_damaged;
    struct export_choices *export_choices; /* export_options.c; NULL for the defaults */
    struct soft_view *soft;                /* soft.c */
} editor;

enum {
    COMMAND_NEEDS_MODEL = 1,
    COMMAND_NEEDS_WEIGHTS = 2 | COMMAND_NEEDS_MODEL,
    COMMAND_SLOW = 4,       /* earlier changes are saved before it starts */
    COMMAND_IN_GESTURE = 8, /* it may be part of a drag or stroke; any other command ends that */
};

/* On failure `run` has put the reason in the message, or else left it in the context. */
typedef struct editor_command {
    const char *name; /* NULL ends a list */
    sinew_status (*run)(editor *e, message *m);
    unsigned flags;
} editor_command;

/* What one view of the page needs from the server. editor.c lists the parts. */
typedef struct editor_part {
    const editor_command *commands;
    /* Adds the part's fields to the state, while a model is open. May be NULL. */
    void (*describe)(editor *e, json_object *state);
    /* Frees what the part keeps about the model, which is about to close. May be NULL. */
    void (*close)(editor *e);
} editor_part;

extern const editor_part soft_part, files_part, choosing_part, markers_part, bones_part, weights_part, pose_part,
    limbs_part, clips_part, keyed_part, export_part, export_options_part;

/* editor.c. The context stays the caller's. `folder` is where samples and dropped models go. */
void editor_init(editor *e, sinew_context *context, const sinew_load_options *load, const char *folder);
void editor_free(editor *e);
/* Runs one request, whatever its bytes. The reply is the caller's to free; NULL means that memory ran out. */
uint8_t *editor_answer(editor *e, const char *request, size_t size, size_t *reply_size);
/* Keeps the context's warnings for the page, which is not there yet. */
void editor_keep_warnings(editor *e);
void editor_close_model(editor *e);
/* Something for the page to show once. `kind` is "done" or "warning". */
json_object *editor_notice(message *m, const char *kind, const char *format, ...) SERVER_PRINTF(3);
/* The index of the bone whose id is in the field. */
int editor_read_bone(editor *e, message *m, const char *key);
/* An unknown id fails the message and gives 0. */
int editor_find_bone(editor *e, message *m, int64_t id);

/* files.c. If opening fails, the model that was open stays so. */
sinew_status editor_open(editor *e, const char *path);

/* saving.c */
bool editor_is_unsaved(const editor *e);
/* Writes the rig file if it has changed. A failure is kept in `save_error`. */
void editor_save(editor *e);
/* Saves once a change has waited long enough. Call it several times a second. */
void editor_autosave(editor *e);

/* markers.c. Builds the template's skeleton if there is none. From then on it follows the markers. */
sinew_status markers_show_skeleton(editor *e);

/* arrays.c. Each adds to the reply what the page lacks, and tells whether that was anything. */
sinew_status editor_send_mesh(editor *e, message *m);
bool editor_send_weights(editor *e, message *m, bool whole);
/* Lists the materials in `mesh`, with each picture once. */
void editor_add_materials(message *m, json_object *mesh, const sinew_appearance *look);

#endif
