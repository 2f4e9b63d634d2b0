/* From a .glb or .gltf file to a checked document. */
#include <string.h>

#include "formats/gltf/reading.h"
#include "formats/lines.h"
#include "formats/model_limits.h"
#include "formats/neighbours.h"

#define MESHOPT "EXT_meshopt_compression"

static uint32_t word_at(sn_bytes file, size_t offset) {
    uint32_t word;
    memcpy(&word, file.data + offset, sizeof word);
    return word;
}

static sinew_status cut_short(sinew_context *context, size_t has, size_t needs) {
    return sn_fail(context, SINEW_ERROR_MALFORMED,
                   "the file is cut short: it has %zu of %zu bytes. Get the whole file.", has, needs);
}

static sinew_status split_glb(sinew_context *context, sn_bytes file, sn_bytes *text, sn_bytes *binary) {
    if (file.size < SN_GLB_HEADER + SN_GLB_CHUNK_HEADER)
        return cut_short(context, file.size, SN_GLB_HEADER + SN_GLB_CHUNK_HEADER);
    if (word_at(file, 4) != SN_GLB_VERSION)
        return sn_fail(context, SINEW_ERROR_UNSUPPORTED, "it is glTF version %u. Export it as glTF 2.0.",
                       word_at(file, 4));
    size_t end = word_at(file, 8);
    if (end > file.size)
        return cut_short(context, file.size, end);
    *text = (sn_bytes){0};
    for (size_t at = SN_GLB_HEADER; at + SN_GLB_CHUNK_HEADER <= end;) {
        const uint8_t *kind = file.data + at + 4;
        sn_bytes chunk = {file.data + at + SN_GLB_CHUNK_HEADER, word_at(file, at)};
        at += SN_GLB_CHUNK_HEADER;
        if (chunk.size > file.size - at)
            return cut_short(context, file.size, at + chunk.size);
        at += chunk.size;
        if (!text->data && memcmp(kind, "JSON", 4) == 0)
            *text = chunk;
        if (!binary->data && memcmp(kind, "BIN", 4) == 0)
            *binary = chunk;
    }
    if (text->size > SN_MAX_JSON_BYTES)
        return sn_fail(context, SINEW_ERROR_LIMIT, "its JSON is larger than the limit of %d MB. Split the model.",
                       SN_MAX_JSON_BYTES >> 20);
    return text->size ? SINEW_OK
                      : sn_fail(context, SINEW_ERROR_MALFORMED, "the .glb has no JSON chunk. Export it again.");
}

/* json-c takes hundreds of bytes for an empty object, so values are counted before it sees them. */
static sinew_status count_values(sinew_context *context, sn_bytes text) {
    size_t objects = 0, values = 0;
    for (const uint8_t *at = text.data, *end = at + text.size; at < end; at++) {
        objects += *at == '{' || *at == '[';
        values += *at == ',';
        if (*at == '"')
            for (at++; at + 1 < end && *at != '"'; at++)
                at += *at == '\\';
        if (at >= end)
            break;
    }
    if (objects <= SN_MAX_JSON_CONTAINERS && values <= SN_MAX_JSON_VALUES)
        return SINEW_OK;
    return sn_fail(context, SINEW_ERROR_LIMIT,
                   "its JSON has more than the limit of %d objects and lists, or %d values. Split the model.",
                   SN_MAX_JSON_CONTAINERS, SN_MAX_JSON_VALUES);
}

/* Some exporters pad the text with zeros. */
static sinew_status parse_text(sn_gltf *gltf, sn_bytes text) {
    sinew_context *context = gltf->memory.context;
    char *plain = (char *)text.data;
    SN_TRY(sn_plain_text(&gltf->memory, &plain, &text.size)); /* so that values are counted as they will be read */
    text.data = (const uint8_t *)plain;
    while (text.size > 0 && text.data[text.size - 1] == 0)
        text.size--;
    SN_TRY(count_values(context, text));
    json_object_put(gltf->root);
    return sn_json_parse(context, text, &gltf->root);
}

typedef struct reading {
    sn_gltf *gltf;
    const sn_origin *origin;
    sn_bytes binary;
    sn_bytes *buffers; /* each is read when a view first needs it */
    size_t file_bytes, view_bytes;
} reading;

static sinew_status take_bytes(reading *job, size_t *total, double count) {
    if (count > (double)(SN_MAX_DECODED_BYTES - *total))
        return sn_fail(job->gltf->memory.context, SINEW_ERROR_LIMIT,
                       "its data comes to more than the limit of %zu MB. Split or reduce it.",
                       SN_MAX_DECODED_BYTES >> 20);
    *total += count > 0 ? (size_t)count : 0;
    return SINEW_OK;
}

static sinew_status read_buffer(reading *job, int index) {
    sn_arena *memory = &job->gltf->memory;
    const char *uri = sn_json_text(sn_gltf_item(job->gltf, "buffers", index), "uri", NULL);
    if (!uri && (index > 0 || !job->binary.data))
        return sn_fail(
            memory->context, SINEW_ERROR_MALFORMED,
            "buffer %d is missing: it names no file and the model holds no data for it. Export the model again.",
            index);
    if (!uri) {
        job->buffers[index] = job->binary;
        return SINEW_OK;
    }
    if (sn_uri_is_data(uri))
        return sn_uri_decode_data(memory, uri, &job->buffers[index]);
    const char *reference = sn_uri_to_path(memory, uri), *path = NULL;
    SN_TRY(sn_arena_status(memory));
    sn_finding finding;
    SN_TRY(sn_find_neighbour(memory, job->origin, reference, SN_NEIGHBOUR_DATA, &finding, &path));
    if (finding == SN_MISSING && strcmp(reference, uri) != 0) /* some exporters do not escape a percent sign */
        SN_TRY(sn_find_neighbour(memory, job->origin, uri, SN_NEIGHBOUR_DATA, &finding, &path));
    if (finding != SN_FOUND)
        return sn_fail(memory->context, SINEW_ERROR_READ, "its buffer \"%s\" %s", reference,
                       sn_finding_advice(finding));
    SN_TRY(sn_read_file(memory, path, SN_MAX_FILE_BYTES, &job->buffers[index]));
    /* One file named again and again must not fill the memory. */
    return take_bytes(job, &job->file_bytes, (double)job->buffers[index].size);
}

/* `place` is a buffer view, or its compressed twin. */
static sinew_status slice_buffer(reading *job, const json_object *place, int view, sn_bytes *slice) {
    sinew_context *context = job->gltf->memory.context;
    int buffer = sn_json_index(place, "buffer");
    if (!sn_gltf_item(job->gltf, "buffers", buffer))
        return sn_fail(context, SINEW_ERROR_MALFORMED,
                       "buffer view %d names a buffer that is missing. Export the model again.", view);
    if (!job->buffers[buffer].data)
        SN_TRY(read_buffer(job, buffer));
    double offset = sn_json_number(place, "byteOffset", 0), length = sn_json_number(place, "byteLength", -1);
    if (offset < 0 || length < 0 || offset + length > (double)job->buffers[buffer].size)
        return sn_fail(context, SINEW_ERROR_MALFORMED,
                       "buffer %d is cut short: it has %zu bytes, and view %d reaches beyond them. Get the whole file.",
                       buffer, job->buffers[buffer].size, view);
    *slice = (sn_bytes){job->buffers[buffer].data + (size_t)offset, (size_t)length};
    return SINEW_OK;
}

static sinew_status read_views(reading *job) {
    sn_gltf *gltf = job->gltf;
    int count = sn_gltf_count(gltf, "bufferViews");
    job->buffers = SN_NEW(&gltf->memory, sn_bytes, (size_t)sn_gltf_count(gltf, "buffers"));
    gltf->views = SN_NEW(&gltf->memory, sn_bytes, (size_t)count);
    SN_TRY(sn_arena_status(&gltf->memory));
    for (int i = 0; i < count; i++) {
        const json_object *view = sn_gltf_item(gltf, "bufferViews", i), *packed = sn_gltf_extension(view, MESHOPT);
        double decoded = sn_json_number(packed, "count", 0) * sn_json_number(packed, "byteStride", 0);
        SN_TRY(take_bytes(job, &job->view_bytes, packed ? decoded : sn_json_number(view, "byteLength", 0)));
    }
    for (int i = 0; i < count; i++) {
        json_object *view = sn_gltf_item(gltf, "bufferViews", i), *packed = sn_gltf_extension(view, MESHOPT);
        SN_TRY(slice_buffer(job, packed ? packed : view, i, &gltf->views[i]));
        if (packed)
            SN_TRY(sn_gltf_decode_meshopt(gltf, packed, gltf->views[i], &gltf->views[i]));
        sn_gltf_remove_extension(view, MESHOPT);
        sn_gltf_remove_extension(view, "KHR_meshopt_compression"); /* not required, so the plain data is there */
    }
    sn_gltf_undeclare_extension(gltf, MESHOPT);
    sn_gltf_undeclare_extension(gltf, "KHR_meshopt_compression");
    sn_json_remove(gltf->root, "buffers");
    return SINEW_OK;
}

/* A file without scenes shows all its top nodes. */
static sinew_status ensure_scene(sn_gltf *gltf) {
    if (sn_gltf_shown_scene(gltf))
        return SINEW_OK;
    int count = sn_gltf_count(gltf, "nodes");
    bool *is_child = SN_NEW(&gltf->memory, bool, (size_t)count);
    SN_TRY(sn_arena_status(&gltf->memory));
    for (int i = 0; i < count; i++) {
        const json_object *children = sn_json_get(sn_gltf_item(gltf, "nodes", i), "children");
        for (int k = 0; k < sn_json_count(children); k++)
            is_child[sn_json_as_index(sn_json_at(children, k))] = true;
    }
    sn_json_set_int(gltf->root, "scene", sn_gltf_add(gltf, "scenes", json_object_new_object()));
    for (int i = 0; i < count; i++)
        if (!is_child[i])
            sn_gltf_attach(gltf, i, -1);
    return SINEW_OK;
}

sinew_status sn_gltf_read(sn_gltf *gltf, sn_bytes file, const sn_origin *origin) {
    sinew_context *context = gltf->memory.context;
    reading job = {.gltf = gltf, .origin = origin};
    sn_bytes text = file;
    if (file.size >= 4 && memcmp(file.data, "glTF", 4) == 0)
        SN_TRY(split_glb(context, file, &text, &job.binary));
    SN_TRY(parse_text(gltf, text));
    SN_TRY(sn_gltf_check_structure(gltf));
    SN_TRY(read_views(&job));
    SN_TRY(sn_gltf_decode_draco(gltf));
    SN_TRY(sn_gltf_check_data(gltf));
    SN_TRY(ensure_scene(gltf));
    SN_TRY(sn_gltf_expand_instances(gltf));
    return sn_gltf_embed_images(gltf, origin);
}
