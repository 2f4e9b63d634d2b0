#include "formats/neighbours.h"

#include <string.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "formats/lines.h"

enum { LONGEST_REFERENCE = 1024, MOST_SUBFOLDERS = 64 };

typedef struct listing {
    const char *folder;
    char **names;
    size_t count;
} listing;

typedef struct search {
    sn_arena scratch;
    const char *folder; /* the model's, real, ending in a slash */
    sn_neighbour_kind kind;
    bool allow_outside, saw_outside;
    const char *found, *stand_in; /* the second differs in its ending */
    listing *listings;            /* a folder of downloads may be very large, so each is listed once */
    size_t listing_count;
} search;

static bool is_texture_folder(const char *name) {
    return sn_starts_with_folded(name, "tex") || sn_starts_with_folded(name, "maps") ||
           sn_starts_with_folded(name, "images");
}

/* `path` is real, so no link or ".." leads anywhere else. */
static bool may_read(const search *job, const char *path) {
    size_t length = strlen(job->folder), parent = length - 1;
    if (job->allow_outside || strncmp(path, job->folder, length) == 0)
        return true;
    while (parent > 0 && job->folder[parent - 1] != '/')
        parent--;
    if (job->kind != SN_NEIGHBOUR_PICTURE || strncmp(path, job->folder, parent) != 0)
        return false;
    /* Going below any sibling would open a whole home folder to a model in Downloads. */
    const char *sibling = path + parent, *slash = strchr(sibling, '/');
    return slash && sibling[0] != '.' && (!strchr(slash + 1, '/') || is_texture_folder(sibling));
}

static listing list(search *job, const char *folder) {
    for (size_t i = 0; i < job->listing_count; i++)
        if (strcmp(job->listings[i].folder, folder) == 0)
            return job->listings[i];
    listing made = {folder};
    job->scratch.failed |= sn_list_folder(&job->scratch, folder, &made.names, &made.count) != SINEW_OK;
    bool kept = !job->scratch.failed && SN_PUSH(&job->scratch, job->listings, job->listing_count, made);
    return kept ? made : (listing){0};
}

/* The path of what has this name, in any letter case, in a folder whose path ends in a slash. Or NULL. */
static const char *entry(search *job, const char *folder, const char *name, const char *suffix) {
    const char *path = name ? sn_arena_format(&job->scratch, "%s%s%s", folder, name, suffix) : NULL;
    if (!path || sn_file_exists(path))
        return path;
    listing all = list(job, folder);
    for (size_t i = 0; i < all.count; i++)
        if (sn_equals_folded(all.names[i], name))
            return sn_arena_format(&job->scratch, "%s%s%s", folder, all.names[i], suffix);
    return NULL;
}

/* The file's real path, if it is there and may be read. */
static const char *admit(search *job, const char *path) {
    const char *real = path ? sn_real_path(&job->scratch, path) : NULL;
    if (!real || sn_is_folder(real))
        return NULL;
    job->saw_outside |= !may_read(job, real);
    return may_read(job, real) ? real : NULL;
}

/* Shops often turn a pack's pictures into another format, and leave the model as it was. */
static void try_path(search *job, const char *folder, const char *relative) {
    static const char *const endings[] = {".png", ".jpg", ".jpeg", ".tga"};
    for (const char *slash; !job->found && folder && (slash = strchr(relative, '/')); relative = slash + 1)
        folder = entry(job, folder, sn_arena_format(&job->scratch, "%.*s", (int)(slash - relative), relative), "/");
    if (job->found || !folder)
        return;
    job->found = admit(job, entry(job, folder, relative, ""));
    int stem = (int)(sn_path_ending(relative) - relative);
    for (size_t i = 0; job->kind == SN_NEIGHBOUR_PICTURE && !job->found && !job->stand_in && i < SN_COUNT(endings); i++)
        job->stand_in =
            admit(job, entry(job, folder, sn_arena_format(&job->scratch, "%.*s%s", stem, relative, endings[i]), ""));
}

static void try_subfolders(search *job, const char *folder, const char *name, bool textures_only, int depth) {
    listing all = job->found || !folder ? (listing){0} : list(job, folder);
    for (size_t i = 0, tried = 0; i < all.count && !job->found && !job->scratch.failed; i++) {
        bool likely = is_texture_folder(all.names[i]);
        const char *below = likely || (!textures_only && tried < MOST_SUBFOLDERS)
                                ? sn_arena_format(&job->scratch, "%s%s/", folder, all.names[i])
                                : NULL;
        if (below && sn_is_folder(below)) {
            try_path(job, below, name);
            if (likely && depth > 1)
                try_subfolders(job, below, name, false, depth - 1);
            tried++;
        }
    }
}

/* "https://…" or "//server/…", but not "C://…". */
static bool is_remote(const char *reference) {
    size_t scheme = 0;
    while (sn_is_letter(reference[scheme]))
        scheme++;
    if (scheme == 0)
        return strncmp(reference, "//", 2) == 0;
    return scheme > 1 && strncmp(reference + scheme, "://", 3) == 0 && !sn_starts_with_folded(reference, "file:");
}

static void look(search *job, const char *model_path, char *reference) {
    sn_arena *scratch = &job->scratch;
    const char *given = sn_arena_format(scratch, "%.*s.", (int)(sn_path_name(model_path) - model_path), model_path);
    const char *real = given ? sn_real_path(scratch, given) : NULL;
    job->folder = real ? sn_arena_format(scratch, "%s%s", real, strcmp(real, "/") == 0 ? "" : "/") : NULL;
    if (!job->folder)
        return;
    if (sn_starts_with_folded(reference, "file://"))
        reference += strlen("file://");
    if (!is_remote(reference))
        try_path(job, reference[0] == '/' ? "/" : job->folder, reference + (reference[0] == '/'));
    for (const char *slash = strchr(reference, '/'); slash; slash = strchr(slash + 1, '/'))
        if (slash[1] != '/')
            try_path(job, job->folder, slash + 1);
    if (job->kind == SN_NEIGHBOUR_PICTURE) {
        try_subfolders(job, job->folder, sn_path_name(reference), false, 2);
        try_subfolders(job, sn_arena_format(scratch, "%s../", job->folder), sn_path_name(reference), true, 2);
    }
}

sn_origin sn_origin_of(const char *path, const sinew_load_options *options) {
    sinew_load_options chosen = sinew_load_defaults();
    sn_overlay_options(&chosen, options);
    return (sn_origin){path, chosen.allow_outside_files};
}

sinew_status sn_find_neighbour(sn_arena *arena, const sn_origin *origin, const char *reference, sn_neighbour_kind kind,
                               sn_finding *finding, const char **path) {
    search job = {.scratch = sn_arena_make(arena->context), .kind = kind, .allow_outside = origin->allow_outside_files};
    char *slashed = sn_arena_text(&job.scratch, reference);
    for (char *at = slashed; at && (at = strchr(at, '\\'));)
        *at = '/';
    if (slashed && origin->path && strlen(slashed) <= LONGEST_REFERENCE) {
        look(&job, origin->path, slashed);
        char *widened = job.found ? NULL : sn_text_as_utf8(&job.scratch, slashed, strlen(slashed));
        if (widened && strcmp(widened, slashed) != 0) /* old exporters write Latin-1 */
            look(&job, origin->path, widened);
        job.found = job.found ? job.found : job.stand_in;
    }
    *finding = job.found ? SN_FOUND : job.saw_outside ? SN_OUTSIDE : is_remote(reference) ? SN_REMOTE : SN_MISSING;
    *path = job.found ? sn_arena_text(arena, job.found) : NULL;
    sinew_status status = sn_arena_status(&job.scratch);
    sn_arena_free(&job.scratch);
    return status == SINEW_OK ? sn_arena_status(arena) : status;
}

const char *sn_finding_advice(sn_finding finding) {
    if (finding == SN_OUTSIDE)
        return "lies outside the model's folder, and was not read. If you trust the model, pass --allow-outside-files.";
    if (finding == SN_REMOTE)
        return "is on a network, and Sinew fetches nothing. Download it and put it beside the model.";
    return "is missing. Put it beside the model.";
}

const char *sn_finding_code(sn_finding finding, sn_neighbour_kind kind) {
    if (finding == SN_MISSING)
        return kind == SN_NEIGHBOUR_PICTURE ? "missing-texture" : "missing-file";
    return finding == SN_OUTSIDE ? "outside-file" : "remote-file";
}
