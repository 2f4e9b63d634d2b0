#include "formats/fbx/records.h"

#include <stdarg.h>
#include <string.h>
#include <zlib.h>

enum { RECORD_HEADER = 13, SMALLEST_PACKED = 256, FOOTER_ZEROS = 120 };

/* Autodesk's reader checks that these three belong together. A fixed time also keeps the output reproducible. */
static const char creation_time[] = "1970-01-01 10:00:00:000";
static const uint8_t file_id[16] = {0x28, 0xB3, 0x2A, 0xEB, 0xB6, 0x24, 0xCC, 0xC2,
                                    0xBF, 0xC8, 0xB0, 0x2A, 0xA9, 0x2B, 0xFC, 0xF1};
static const uint8_t footer_id[16] = {0xFA, 0xBC, 0xAB, 0x09, 0xD0, 0xC8, 0xD4, 0x66,
                                      0xB1, 0x76, 0xFB, 0x83, 0x1C, 0xF7, 0x26, 0x7E};
static const uint8_t last_bytes[16] = {0xF8, 0x5A, 0x8C, 0x6A, 0xDE, 0xF5, 0xD9, 0x7E,
                                       0xEC, 0xE9, 0x0C, 0xE3, 0x75, 0x8F, 0x29, 0x0B};

static bool make_room(sn_fbx_file *file, size_t size) {
    file->failed = file->failed || !SN_RESERVE(file->arena, file->bytes, file->size + size);
    return !file->failed;
}

/* NULL data is zeros. */
static void put(sn_fbx_file *file, const void *data, size_t size) {
    if (!make_room(file, size))
        return;
    if (data)
        memcpy(file->bytes + file->size, data, size);
    else
        memset(file->bytes + file->size, 0, size);
    file->size += size;
}

static void put_word(sn_fbx_file *file, size_t value) { put(file, &(uint32_t){(uint32_t)value}, sizeof(uint32_t)); }

void sn_fbx_patch(sn_fbx_file *file, size_t end, uint32_t value) {
    if (!file->failed)
        memcpy(file->bytes + end - sizeof value, &value, sizeof value);
}

static void start_value(sn_fbx_file *file, char type) {
    file->open[file->depth - 1].value_count++;
    put(file, &type, 1);
}

static void put_values(sn_fbx_file *file, const char *types, va_list values) {
    for (; *types; types++) {
        start_value(file, *types);
        if (*types == 'C') {
            put(file, &(uint8_t){(uint8_t)va_arg(values, int)}, 1);
        } else if (*types == 'I') {
            put(file, &(int32_t){va_arg(values, int)}, sizeof(int32_t));
        } else if (*types == 'L') {
            put(file, &(int64_t){va_arg(values, int64_t)}, sizeof(int64_t));
        } else if (*types == 'D') {
            put(file, &(double){va_arg(values, double)}, sizeof(double));
        } else {
            const char *text = va_arg(values, const char *);
            put_word(file, strlen(text));
            put(file, text, strlen(text));
        }
    }
}

static void end_values(sn_fbx_file *file) {
    size_t start = file->open[file->depth - 1].start;
    sn_fbx_patch(file, start + 8, file->open[file->depth - 1].value_count);
    sn_fbx_patch(file, start + 12, (uint32_t)(file->size - file->open[file->depth - 1].values_start));
}

static void expect_children(sn_fbx_file *file) {
    if (file->depth > 0 && !file->open[file->depth - 1].has_children) {
        end_values(file);
        file->open[file->depth - 1].has_children = true;
    }
}

static void begin(sn_fbx_file *file, const char *name) {
    assert(file->depth < SN_FBX_DEPTH);
    expect_children(file);
    size_t start = file->size;
    put(file, NULL, RECORD_HEADER - 1);
    put(file, &(uint8_t){(uint8_t)strlen(name)}, 1);
    put(file, name, strlen(name));
    file->open[file->depth].start = start;
    file->open[file->depth].values_start = file->size;
    file->open[file->depth].value_count = 0;
    file->open[file->depth++].has_children = false;
}

void sn_fbx_close(sn_fbx_file *file) {
    if (file->open[file->depth - 1].has_children || file->open[file->depth - 1].value_count == 0)
        put(file, NULL, RECORD_HEADER);
    else
        end_values(file);
    sn_fbx_patch(file, file->open[--file->depth].start + 4, (uint32_t)file->size);
}

#define PUT_REST(file, types)                                                                                          \
    do {                                                                                                               \
        va_list values;                                                                                                \
        va_start(values, types);                                                                                       \
        put_values(file, types, values);                                                                               \
        va_end(values);                                                                                                \
    } while (0)

void sn_fbx_open(sn_fbx_file *file, const char *name, const char *types, ...) {
    begin(file, name);
    PUT_REST(file, types);
}

void sn_fbx_leaf(sn_fbx_file *file, const char *name, const char *types, ...) {
    begin(file, name);
    PUT_REST(file, types);
    sn_fbx_close(file);
}

void sn_fbx_property(sn_fbx_file *file, const char *name, const char *type, const char *label, const char *flags,
                     const char *types, ...) {
    sn_fbx_open(file, "P", "SSSS", name, type, label, flags);
    PUT_REST(file, types);
    sn_fbx_close(file);
}

static void add_values(sn_fbx_file *file, const char *types, ...) { PUT_REST(file, types); }

void sn_fbx_open_object(sn_fbx_file *file, const char *record, int64_t id, const char *name, const char *class_name,
                        const char *kind) {
    sn_fbx_open(file, record, "L", id);
    start_value(file, 'S');
    put_word(file, strlen(name) + 2 + strlen(class_name));
    put(file, name, strlen(name));
    put(file, "\0\1", 2);
    put(file, class_name, strlen(class_name));
    add_values(file, "S", kind);
    expect_children(file); /* readers want the closing record even of an empty object */
}

void sn_fbx_array(sn_fbx_file *file, const char *name, char type, const void *items, size_t count) {
    size_t size = count * (type == 'i' || type == 'f' ? 4 : 8);
    begin(file, name);
    start_value(file, type);
    put_word(file, count);
    put_word(file, size >= SMALLEST_PACKED);
    put_word(file, size);
    uLongf packed = compressBound(size);
    if (size < SMALLEST_PACKED) {
        put(file, items, size);
    } else if (make_room(file, packed)) {
        file->failed = compress2(file->bytes + file->size, &packed, items, size, Z_BEST_SPEED) != Z_OK;
        sn_fbx_patch(file, file->size, (uint32_t)packed);
        file->size += packed;
    }
    sn_fbx_close(file);
}

void sn_fbx_raw(sn_fbx_file *file, const char *name, sn_bytes data) {
    begin(file, name);
    start_value(file, 'R');
    put_word(file, data.size);
    put(file, data.data, data.size);
    sn_fbx_close(file);
}

sn_fbx_file sn_fbx_start(sn_arena *arena) {
    static const char magic[] = "Kaydara FBX Binary  \0\x1A";
    static const struct {
        const char *name;
        int value;
    } stamp[] = {{"Version", 1000}, {"Year", 1970}, {"Month", 1},  {"Day", 1},
                 {"Hour", 10},      {"Minute", 0},  {"Second", 0}, {"Millisecond", 0}};
    sn_fbx_file file = {.arena = arena};
    put(&file, magic, sizeof magic);
    put_word(&file, SN_FBX_VERSION);
    sn_fbx_open(&file, "FBXHeaderExtension", "");
    sn_fbx_leaf(&file, "FBXHeaderVersion", "I", 1003);
    sn_fbx_leaf(&file, "FBXVersion", "I", SN_FBX_VERSION);
    sn_fbx_leaf(&file, "EncryptionType", "I", 0);
    sn_fbx_open(&file, "CreationTimeStamp", "");
    for (size_t i = 0; i < SN_COUNT(stamp); i++)
        sn_fbx_leaf(&file, stamp[i].name, "I", stamp[i].value);
    sn_fbx_close(&file);
    sn_fbx_leaf(&file, "Creator", "S", "Sinew " SINEW_VERSION);
    sn_fbx_close(&file);
    sn_fbx_raw(&file, "FileId", (sn_bytes){file_id, sizeof file_id});
    sn_fbx_leaf(&file, "CreationTime", "S", creation_time);
    sn_fbx_leaf(&file, "Creator", "S", "Sinew " SINEW_VERSION);
    return file;
}

sinew_status sn_fbx_finish(sn_fbx_file *file, sn_bytes *bytes) {
    put(file, NULL, RECORD_HEADER);
    put(file, footer_id, sizeof footer_id);
    put(file, NULL, 4);
    put(file, NULL, 16 - file->size % 16);
    put_word(file, SN_FBX_VERSION);
    put(file, NULL, FOOTER_ZEROS);
    put(file, last_bytes, sizeof last_bytes);
    SN_TRY(sn_arena_status(file->arena));
    if (file->failed)
        return sn_out_of_memory(file->arena->context);
    if (file->size > INT32_MAX)
        return sn_fail(file->arena->context, SINEW_ERROR_LIMIT, "FBX 7.4 cannot hold more than 2 GB. Use --triangles.");
    *bytes = (sn_bytes){file->bytes, file->size};
    return SINEW_OK;
}
