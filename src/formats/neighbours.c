#include "formats/neighbours.h"

#include <string.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "formats/import/lines.h"

enum { LONGEST_REFERENCE = 1024, MOST_SUBFOLDERS = 64 };

typedef struct search {
    sn_arena scratch;
    const char *folder; /* the model's, real, ending in a slash */
    sn_neighbour_kind kind;
    bool allow_outside, saw_outside;
    const char *found;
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

/* Follows `relative` from `start`, which ends in a slash, in any letter case. NULL if it leads nowhere. */
static const char *follow(sn_arena *scratch, const char *start, const char *relative) {
    const char *path = start;
    while (path && *relative) {
        int length = (int)strcspn(relative, "/");
        const char *separator = relative[length] ? "/" : "";
        const char *name = sn_arena_format(scratch, "%.*s", length, relative);
        const char *next = name ? sn_arena_format(scratch, "%s%s%s", path, name, separator) : NULL;
        if (next && !sn_file_exists(next)) {
            char **names;
            size_t count;
            next = NULL;
            scratch->failed |= sn_list_folder(scratch, path, &names, &count) != SINEW_OK;
            for (size_t i = 0; i < count && !next && !scratch->failed; i++)
                if (sn_equals_folded(names[i], name))
                    next = sn_arena_format(scratch, "%s%s%s", path, names[i], separator);
        }
        path = next;
        relative += length + (int)strlen(separator);
    }
    return path;
}

static void try_path(search *job, const char *start, const char *relative) {
    if (job->found || !start || !relative)
        return;
    const char *path = follow(&job->scratch, start, relative), *real = path ? sn_real_path(&job->scratch, path) : NULL;
    if (!real || sn_is_folder(real))
        return;
    if (may_read(job, real))
        job->found = real;
    else
        job->saw_outside = true;
}

static void try_subfolders(search *job, const char *folder, const char *name, bool textures_only, int depth) {
    char **names;
    size_t count, tried = 0;
    if (job->found || !folder)
        return;
    job->scratch.failed |= sn_list_folder(&job->scratch, folder, &names, &count) != SINEW_OK;
    for (size_t i = 0; i < count && !job->found && !job->scratch.failed; i++) {
        bool likely = is_texture_folder(names[i]);
        const char *below = likely || (!textures_only && tried < MOST_SUBFOLDERS)
                                ? sn_arena_format(&job->scratch, "%s%s/", folder, names[i])
                                : NULL;
        if (below && sn_is_folder(below)) {
            try_path(job, below, name);
            if (likely && depth > 1)
                try_subfolders(job, below, name, false, depth - 1);
            tried++;
        }
    }
}

static bool is_remote(const char *reference) {
    size_t scheme = 0;
    while (sn_is_letter(reference[scheme]))
        scheme++;
    return scheme != 1 && strncmp(reference + scheme + (scheme > 0), "//", 2) == 0 &&
           (scheme == 0 || reference[scheme] == ':') && !sn_starts_with_folded(reference, "file:");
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

/* Old exporters write names in Latin-1, and shops turn a pack's pictures into another format. */
static void look_for_variants(search *job, const char *model_path, const char *reference) {
    static const char *const endings[] = {".png", ".jpg", ".jpeg", ".tga"};
    char *name = sn_text_as_utf8(&job->scratch, reference, strlen(reference));
    if (name && strcmp(name, reference) != 0)
        look(job, model_path, name);
    for (size_t i = 0; name && job->kind == SN_NEIGHBOUR_PICTURE && !job->saw_outside && i < SN_COUNT(endings); i++) {
        const char *file = sn_path_name(name), *ending = sn_path_ending(file);
        char *other = sn_arena_format(&job->scratch, "%.*s%s", (int)(ending - file), file, endings[i]);
        if (other && !job->found && *ending && !sn_equals_folded(ending, endings[i]))
            look(job, model_path, other);
    }
}

sinew_status sn_find_neighbour(sn_arena *arena, const sn_origin *origin, const char *reference, sn_neighbour_kind kind,
                               sn_finding *finding, const char **path) {
    search job = {.scratch = sn_arena_make(arena->context), .kind = kind, .allow_outside = origin->allow_outside_files};
    char *slashed = sn_arena_text(&job.scratch, reference);
    for (char *at = slashed; at && (at = strchr(at, '\\'));)
        *at = '/';
    if (slashed && origin->path && strlen(slashed) <= LONGEST_REFERENCE) {
        look(&job, origin->path, slashed);
        if (!job.found)
            look_for_variants(&job, origin->path, slashed);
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
