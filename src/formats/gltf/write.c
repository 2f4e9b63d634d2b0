/* From a document to a .glb, or a .gltf that holds its data as text. The views' bytes are not copied. */
#include <string.h>

#include "formats/gltf/reading.h"
#include "formats/model_limits.h"

enum { RUNS_BEFORE_DATA = 4 };

static size_t padding(size_t size) { return (4 - size % 4) % 4; }

/* Gives each view its place in the one buffer. Returns the buffer's size. */
static uint64_t lay_out_views(sn_gltf *draft, sn_bytes *runs) {
    static const uint8_t zeros[4];
    uint64_t offset = 0;
    for (int i = 0; i < sn_gltf_count(draft, "bufferViews"); i++) {
        json_object *view = sn_gltf_item(draft, "bufferViews", i);
        sn_bytes bytes = draft->views[i];
        sn_json_set_int(view, "buffer", 0);
        sn_json_set_int(view, "byteOffset", (int64_t)offset);
        sn_json_set_int(view, "byteLength", (int64_t)bytes.size);
        runs[2 * i] = bytes;
        runs[2 * i + 1] = (sn_bytes){zeros, padding(bytes.size)};
        offset += bytes.size + padding(bytes.size);
    }
    return offset;
}

static sinew_status json_text(sn_arena *scratch, json_object *root, int style, sn_bytes *text) {
    size_t length = 0;
    const char *printed = json_object_to_json_string_length(root, style | JSON_C_TO_STRING_NOSLASHESCAPE, &length);
    if (!printed)
        return sn_out_of_memory(scratch->context);
    *text = (sn_bytes){SN_COPY(scratch, uint8_t, printed, length), length};
    return sn_arena_status(scratch);
}

static sinew_status frame_glb(sn_arena *scratch, sn_gltf *draft, uint64_t data_size, sn_bytes *runs) {
    sn_bytes text;
    if (data_size > 0)
        sn_json_set_int(sn_gltf_add_named(draft, "buffers", NULL, NULL), "byteLength", (int64_t)data_size);
    SN_TRY(json_text(scratch, draft->root, JSON_C_TO_STRING_PLAIN, &text));
    size_t text_size = text.size + padding(text.size), data_header = data_size ? SN_GLB_CHUNK_HEADER : 0;
    uint64_t total = SN_GLB_HEADER + SN_GLB_CHUNK_HEADER + text_size + data_header + data_size;
    if (total > SN_MAX_FILE_BYTES)
        return sn_fail(scratch->context, SINEW_ERROR_LIMIT, "a .glb cannot hold more than %zu MB. Reduce the model.",
                       SN_MAX_FILE_BYTES >> 20);
    uint32_t words[] = {0, SN_GLB_VERSION, (uint32_t)total, (uint32_t)text_size, 0, (uint32_t)data_size, 0};
    memcpy(&words[0], "glTF", 4);
    memcpy(&words[4], "JSON", 4);
    memcpy(&words[6], "BIN", 4);
    const uint8_t *headers = SN_COPY(scratch, uint8_t, words, sizeof words);
    SN_TRY(sn_arena_status(scratch));
    runs[0] = (sn_bytes){headers, SN_GLB_HEADER + SN_GLB_CHUNK_HEADER};
    runs[1] = text;
    runs[2] = (sn_bytes){(const uint8_t *)"   ", padding(text.size)};
    runs[3] = (sn_bytes){headers + runs[0].size, data_header};
    return SINEW_OK;
}

/* The buffer is spliced in after printing, so that json-c never holds its text. */
static sinew_status frame_text(sn_arena *scratch, sn_gltf *draft, uint64_t data_size, sn_bytes *runs,
                               size_t *run_count) {
    SN_TRY(json_text(scratch, draft->root, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED, &runs[0]));
    runs[0].size -= strlen("\n}");
    SN_TRY(sn_base64_encode(scratch, runs + RUNS_BEFORE_DATA, *run_count - RUNS_BEFORE_DATA, &runs[2]));
    const char *opening = "", *closing = "\n}\n";
    if (data_size > 0) {
        opening = sn_arena_format(scratch,
                                  ",\n  \"buffers\": [\n    {\n      \"byteLength\": %llu,\n      \"uri\": "
                                  "\"data:application/octet-stream;base64,",
                                  (unsigned long long)data_size);
        closing = "\"\n    }\n  ]\n}\n";
    }
    SN_TRY(sn_arena_status(scratch));
    runs[1] = (sn_bytes){(const uint8_t *)opening, strlen(opening)};
    runs[3] = (sn_bytes){(const uint8_t *)closing, strlen(closing)};
    *run_count = RUNS_BEFORE_DATA;
    return SINEW_OK;
}

static sinew_status write_draft(sn_arena *scratch, sn_gltf *draft, bool binary, sn_bytes **runs, size_t *run_count) {
    SN_TRY(sn_gltf_drop_unused(draft, "accessors"));
    SN_TRY(sn_gltf_drop_unused(draft, "bufferViews"));
    SN_JSON_EACH (draft->root, member)
        if (json_object_is_type(member.val, json_type_array) && sn_json_count(member.val) == 0)
            sn_json_remove(draft->root, member.key);
    *run_count = RUNS_BEFORE_DATA + 2 * (size_t)sn_gltf_count(draft, "bufferViews");
    *runs = SN_NEW(scratch, sn_bytes, *run_count);
    SN_TRY(sn_arena_status(scratch));
    uint64_t data_size = lay_out_views(draft, *runs + RUNS_BEFORE_DATA);
    return binary ? frame_glb(scratch, draft, data_size, *runs)
                  : frame_text(scratch, draft, data_size, *runs, run_count);
}

sinew_status sn_gltf_write(sn_arena *scratch, const sn_gltf *gltf, bool binary, sn_bytes **runs, size_t *run_count) {
    sn_gltf draft = {.memory = sn_arena_make(scratch->context), .root = sn_json_copy(gltf->root), .views = gltf->views};
    sinew_status status =
        draft.root ? write_draft(scratch, &draft, binary, runs, run_count) : sn_out_of_memory(scratch->context);
    sn_gltf_free(&draft);
    return status;
}
