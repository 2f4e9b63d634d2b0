/* A DAE file's nodes may show other nodes, by their id. assimp copies each, and follows a cycle until it crashes. */
#include <string.h>

#include "formats/import/readers.h"
#include "formats/model_limits.h"

enum { UNSEEN = 0, CLIMBING = -1 };

/* A <node> or an <instance_node>. Those inside it follow it in the list, up to `end`. */
typedef struct tag {
    const char *shown; /* an instance's id; NULL for a node */
    size_t end;
    double total; /* of the nodes that it stands for */
} tag;

typedef struct outline {
    sn_arena *scratch;
    json_object *tag_of_id;
    tag *tags;
    size_t count;
} outline;

static bool is_tag(const char *text, const char *name) {
    return strncmp(text, name, strlen(name)) == 0 && text[strlen(name)] && strchr(" \t\r\n/>", text[strlen(name)]);
}

/* NULL if the tag, which is `length` bytes, has no such attribute. A leading # is left out. */
static const char *attribute(sn_arena *scratch, const char *text, size_t length, const char *name) {
    size_t name_length = strlen(name);
    for (size_t at = 1; at + name_length + 2 < length; at++) {
        const char *value = text + at + name_length + 2;
        if (strchr(" \t\r\n", text[at - 1]) && strncmp(text + at, name, name_length) == 0 && value[-2] == '=') {
            value += *value == '#';
            return sn_arena_format(scratch, "%.*s", (int)strcspn(value, "\"'<>"), value);
        }
    }
    return NULL;
}

static sinew_status too_many(const outline *file) {
    return sn_fail(file->scratch->context, SINEW_ERROR_LIMIT,
                   "with every instance counted, it has more than the limit of %d nodes, or of %d inside each other. "
                   "Remove some.",
                   SN_MAX_NODES, SN_MAX_NODE_DEPTH);
}

static sinew_status list_tags(outline *file, const char *text) {
    size_t open[SN_MAX_NODE_DEPTH], depth = 0;
    while ((text = strchr(text, '<'))) {
        size_t length = strcspn(++text, "<>");
        bool node = is_tag(text, "node"), instance = is_tag(text, "instance_node");
        if (strncmp(text, "!--", 3) == 0 && !(text = strstr(text, "-->")))
            break;
        if (is_tag(text, "/node") && depth > 0)
            file->tags[open[--depth]].end = file->count;
        if (!node && !instance)
            continue;
        if (depth == SN_MAX_NODE_DEPTH || file->count == 2 * (size_t)SN_MAX_NODES)
            return too_many(file);
        const char *id = attribute(file->scratch, text, length, node ? "id" : "url");
        if (node && id && !sn_json_get(file->tag_of_id, id))
            sn_json_set_int(file->tag_of_id, id, (int64_t)file->count);
        if (node && text[length - 1] != '/')
            open[depth++] = file->count;
        (void)SN_PUSH(file->scratch, file->tags, file->count, (tag){node ? NULL : id, file->count + 1});
        SN_TRY(sn_arena_status(file->scratch));
    }
    return SINEW_OK;
}

static sinew_status add_up(outline *file, size_t index, int depth, double *total) {
    tag *at = &file->tags[index];
    if (at->total == CLIMBING)
        return sn_fail(file->scratch->context, SINEW_ERROR_MALFORMED,
                       "its nodes form a cycle: one shows itself. Export the model again.");
    if (at->total == UNSEEN) {
        double own = 1;
        int shown = at->shown ? sn_json_index(file->tag_of_id, at->shown) : -1;
        at->total = CLIMBING;
        if (depth > SN_MAX_NODE_DEPTH)
            return too_many(file);
        if (shown >= 0)
            SN_TRY(add_up(file, (size_t)shown, depth + 1, &own));
        for (size_t child = index + 1; child < at->end; child = file->tags[child].end)
            SN_TRY(add_up(file, child, depth + 1, &own));
        at->total = own;
    }
    *total += at->total;
    return *total > 2.0 * SN_MAX_NODES ? too_many(file) : SINEW_OK; /* an instance counts beside its node */
}

sinew_status sn_check_dae_nodes(sn_arena *scratch, const char *text) {
    outline file = {scratch, json_object_new_object()};
    sinew_status status = list_tags(&file, text);
    for (size_t i = 0; status == SINEW_OK && i < file.count; i = file.tags[i].end)
        status = add_up(&file, i, 0, &(double){0});
    json_object_put(file.tag_of_id);
    return status;
}
