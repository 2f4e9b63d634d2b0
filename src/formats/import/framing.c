/* The outer structure of FBX and DAE files, which is checked before assimp sees them. */
#include <string.h>

#include "formats/import/readers.h"
#include "formats/model_limits.h"

enum { FBX_VERSION_AT = 23, FBX_HEADER = 27, FBX_OLDEST = 7100, FBX_WIDE_OFFSETS = 7500, ARRAY_HEADER = 12 };
enum { MOST_DEFLATE_RATIO = 1032 };

typedef struct records {
    sinew_context *context;
    const uint8_t *data;
    size_t size, word; /* of an offset */
    uint64_t decoded;
} records;

static sinew_status cut_short(sinew_context *context) {
    return sn_fail(context, SINEW_ERROR_MALFORMED, "the file is cut short. Get the whole file.");
}

static sinew_status broken(const records *file, size_t at) {
    return sn_fail(file->context, SINEW_ERROR_MALFORMED,
                   "its FBX records are broken at byte %zu. Get the file again, or export it again.", at);
}

static uint64_t number_at(const records *file, size_t at, size_t size) {
    uint64_t number = 0;
    memcpy(&number, file->data + at, size);
    return number;
}

/* Only a record's first property can be an array, in the files that exporters write. */
static sinew_status check_array(records *file, size_t at, uint64_t size) {
    if (size <= ARRAY_HEADER || !file->data[at] || !strchr("bifld", file->data[at]))
        return SINEW_OK;
    uint8_t type = file->data[at];
    uint64_t bytes = number_at(file, at + 1, 4) * (type == 'b' ? 1 : type == 'i' || type == 'f' ? 4 : 8);
    file->decoded += bytes;
    if (file->decoded > SN_MAX_DECODED_BYTES)
        return sn_fail(file->context, SINEW_ERROR_LIMIT, "its arrays claim more than the limit of %zu MB. Reduce it.",
                       SN_MAX_DECODED_BYTES >> 20);
    return bytes / MOST_DEFLATE_RATIO <= size ? SINEW_OK : broken(file, at);
}

/* A list of records runs up to one that is all zeros, or to its parent's end. */
static sinew_status check_records(records *file, size_t at, size_t end, int depth) {
    size_t header = 3 * file->word + 1;
    if (depth > SN_MAX_NODE_DEPTH)
        return broken(file, at);
    while (depth == 0 || at < end) {
        if (end - at < header)
            return depth == 0 ? cut_short(file->context) : broken(file, at);
        uint64_t next = number_at(file, at, file->word), size = number_at(file, at + 2 * file->word, file->word);
        size_t properties = at + header + file->data[at + header - 1];
        if (next == 0)
            break;
        if (next > end && depth == 0)
            return cut_short(file->context);
        if (next > end || next < properties || size > next - properties)
            return broken(file, at);
        SN_TRY(check_array(file, properties, size));
        SN_TRY(check_records(file, properties + size, next, depth + 1));
        at = next;
    }
    return SINEW_OK;
}

static sinew_status check_binary_fbx(sinew_context *context, const sn_source *source) {
    records file = {context, (const uint8_t *)source->data, source->size};
    if (file.size < FBX_HEADER)
        return cut_short(context);
    uint64_t version = number_at(&file, FBX_VERSION_AT, 4);
    if (version < FBX_OLDEST)
        return sn_fail(context, SINEW_ERROR_UNSUPPORTED,
                       "it is FBX %.1f, from before 2011. Export it as FBX 7.1 or later.", (double)version / 1000);
    file.word = version >= FBX_WIDE_OFFSETS ? 8 : 4;
    return check_records(&file, FBX_HEADER, file.size, 0);
}

static sinew_status check_text_fbx(sinew_context *context, const char *text) {
    int depth = 0;
    for (const char *at = text; *(at += strcspn(at, "{}\";")); at += *at != '\0') {
        depth += (*at == '{') - (*at == '}');
        if (depth > SN_MAX_NODE_DEPTH)
            return sn_fail(context, SINEW_ERROR_LIMIT, "its records nest deeper than the limit of %d. Export it again.",
                           SN_MAX_NODE_DEPTH);
        if (*at == '"' || *at == ';')
            at += 1 + strcspn(at + 1, *at == '"' ? "\"" : "\r\n");
    }
    return depth <= 0 && strstr(text, "Connections:") ? SINEW_OK : cut_short(context);
}

sinew_status sn_check_framing(sn_arena *scratch, const sn_source *source, sn_format format) {
    sinew_context *context = scratch->context;
    if (format == SN_FORMAT_DAE)
        return strstr(source->data, "</COLLADA>") ? sn_check_dae_nodes(scratch, source->data) : cut_short(context);
    return strncmp(source->data, "Kaydara", 7) == 0 ? check_binary_fbx(context, source)
                                                    : check_text_fbx(context, source->data);
}
