/* Builds a reply. message.h gives its layout. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/message.h"

static const size_t value_sizes[] = {[ARRAY_U8] = 1, [ARRAY_U16] = 2, [ARRAY_U32] = 4, [ARRAY_F32] = 4};

static size_t padded(size_t size) { return (size + 3) & ~(size_t)3; }

void *message_reserve_array(message *m, json_object *object, const char *key, array_type type, size_t count) {
    size_t start = m->array_bytes, size = count * value_sizes[type], end = start + padded(size);
    if (end >= m->array_capacity) {
        size_t capacity = end + end / 2 + 1;
        uint8_t *grown = realloc(m->arrays, capacity);
        if (!grown) {
            message_out_of_memory(m);
            return NULL;
        }
        m->arrays = grown;
        m->array_capacity = capacity;
    }
    memset(m->arrays + start + size, 0, end - start - size);
    m->array_bytes = end;
    json_object *reference = put_object(object, key);
    put_choice(reference, "$array", "u8|u16|u32|f32", (int)type);
    put_integer(reference, "at", (int64_t)start);
    put_integer(reference, "count", (int64_t)count);
    return m->arrays + start;
}

void message_add_rows(message *m, json_object *object, const char *key, array_type type, const void *table,
                      size_t width, const uint32_t *rows, size_t count) {
    size_t row_size = width * value_sizes[type];
    uint8_t *room = table ? message_reserve_array(m, object, key, type, width * count) : NULL;
    if (room && !rows)
        memcpy(room, table, row_size * count);
    for (size_t i = 0; room && rows && i < count; i++)
        memcpy(room + row_size * i, (const uint8_t *)table + row_size * rows[i], row_size);
}

void message_add_array(message *m, json_object *object, const char *key, array_type type, const void *values,
                       size_t count) {
    message_add_rows(m, object, key, type, values, 1, NULL, count);
}

uint8_t *message_pack(message *m, size_t *size) {
    if (message_failed(m))
        put_text(m->reply, "error", m->error);
    size_t length = 0;
    const char *text = json_object_to_json_string_length(m->reply, JSON_C_TO_STRING_PLAIN, &length);
    uint32_t header = (uint32_t)length;
    size_t arrays_at = sizeof header + padded(length);
    *size = arrays_at + m->array_bytes;
    uint8_t *bytes = text ? malloc(*size) : NULL;
    if (!bytes)
        return NULL;
    memcpy(bytes, &header, sizeof header);
    memcpy(bytes + sizeof header, text, length);
    memset(bytes + sizeof header + length, 0, padded(length) - length);
    if (m->array_bytes)
        memcpy(bytes + arrays_at, m->arrays, m->array_bytes);
    return bytes;
}

/* Nine digits give a float back exactly. */
static json_object *new_number(double value) {
    char digits[32];
    value = isfinite(value) ? value : 0;
    snprintf(digits, sizeof digits, "%.9g", value);
    return json_object_new_double_s(value, digits);
}

static json_object *put(json_object *object, const char *key, json_object *value) {
    json_object_object_add(object, key, value);
    return value;
}

void put_text(json_object *object, const char *key, const char *text) {
    put(object, key, json_object_new_string(text ? text : ""));
}

void put_choice(json_object *object, const char *key, const char *choices, int index) {
    for (; index > 0 && strchr(choices, '|'); index--)
        choices = strchr(choices, '|') + 1;
    put(object, key, json_object_new_string_len(choices, (int)strcspn(choices, "|")));
}

void put_flag(json_object *object, const char *key, bool value) { put(object, key, json_object_new_boolean(value)); }

void put_integer(json_object *object, const char *key, int64_t value) {
    put(object, key, json_object_new_int64(value));
}

void put_number(json_object *object, const char *key, double value) { put(object, key, new_number(value)); }

void put_numbers(json_object *object, const char *key, const float *numbers, size_t count) {
    json_object *list = put_list(object, key);
    for (size_t i = 0; i < count; i++)
        json_object_array_add(list, new_number(numbers[i]));
}

void put_point(json_object *object, const char *key, sinew_vec3 point) {
    put_numbers(object, key, (const float[]){point.x, point.y, point.z}, 3);
}

void put_rotation(json_object *object, const char *key, sinew_quat rotation) {
    put_numbers(object, key, (const float[]){rotation.x, rotation.y, rotation.z, rotation.w}, 4);
}

json_object *put_object(json_object *object, const char *key) { return put(object, key, json_object_new_object()); }

json_object *put_list(json_object *object, const char *key) { return put(object, key, json_object_new_array()); }

json_object *append_object(json_object *list) {
    json_object *object = json_object_new_object();
    json_object_array_add(list, object);
    return object;
}

json_object *put_numbered(json_object *object, uint32_t number) {
    char key[16];
    snprintf(key, sizeof key, "%u", number);
    return put_object(object, key);
}

static void patch_field(json_object *patch, const char *key, json_object *before, json_object *after) {
    if (json_object_equal(before, after))
        return;
    bool nested = json_object_is_type(before, json_type_object) && json_object_is_type(after, json_type_object);
    put(patch, key, nested ? merge_patch(before, after) : json_object_get(after));
}

json_object *merge_patch(json_object *before, json_object *after) {
    if (!before)
        return json_object_get(after);
    json_object *patch = json_object_new_object();
    json_object_iter entry;
    json_object_object_foreachC(after, entry) {
        patch_field(patch, entry.key, json_object_object_get(before, entry.key), entry.val);
    }
    json_object_object_foreachC(before, entry) {
        if (!json_object_object_get_ex(after, entry.key, NULL))
            put(patch, entry.key, NULL);
    }
    return patch;
}
