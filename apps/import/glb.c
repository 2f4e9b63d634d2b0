/* The .glb that is being built: its JSON and its one buffer. */
#include <math.h>
#include <sinew/sinew.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "import.h"

static json_object *need(json_object *owner, const char *key, json_object *(*make)(void)) {
    if (!json_object_object_get(owner, key))
        json_object_object_add(owner, key, make());
    return json_object_object_get(owner, key);
}

json_object *need_list(json_object *owner, const char *key) { return need(owner, key, json_object_new_array); }
json_object *need_object(json_object *owner, const char *key) { return need(owner, key, json_object_new_object); }

json_object *append(json_object *owner, const char *list, int *index) {
    json_object *items = need_list(owner, list), *item = json_object_new_object();
    if (index)
        *index = (int)json_object_array_length(items);
    json_object_array_add(items, item);
    return item;
}

/* Old files have names in Latin-1, which JSON cannot hold. */
json_object *new_text(const char *text) {
    if (mbstowcs(NULL, text, 0) != (size_t)-1)
        return json_object_new_string(text);
    char *widened = allocate(2 * strlen(text) + 1, 1), *out = widened;
    for (const unsigned char *in = (const unsigned char *)text; *in; in++) {
        if (*in >= 0x80)
            *out++ = (char)(0xC0 | *in >> 6);
        *out++ = (char)(*in >= 0x80 ? 0x80 | (*in & 0x3F) : *in);
    }
    return json_object_new_string(widened);
}

void set_integer(json_object *owner, const char *key, int64_t value) {
    json_object_object_add(owner, key, json_object_new_int64(value));
}

static json_object *new_number(float value) {
    char text[32];
    if (!isfinite(value))
        fail("a position or a transform is not a number (NaN or infinite)");
    for (int digits = 6; digits <= 9; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtof(text, NULL) == value)
            break;
    }
    return json_object_new_double_s(value, text);
}

void set_number(json_object *owner, const char *key, float value) {
    json_object_object_add(owner, key, new_number(value));
}

void set_numbers(json_object *owner, const char *key, const float *values, int count) {
    for (int i = 0; i < count; i++)
        json_object_array_add(need_list(owner, key), new_number(values[i]));
}

static size_t padded(size_t size) { return (size + 3) / 4 * 4; }

int add_view(conversion *job, const void *bytes, size_t size) {
    int index;
    json_object *view = append(job->root, "bufferViews", &index);
    set_integer(view, "buffer", 0);
    set_integer(view, "byteOffset", (int64_t)job->data_size);
    set_integer(view, "byteLength", (int64_t)size);
    job->data = resize(job->data, job->data_size + padded(size), 1);
    memcpy(job->data + job->data_size, bytes, size);
    memset(job->data + job->data_size + size, 0, padded(size) - size);
    job->data_size += padded(size);
    return index;
}

static void state_bounds(json_object *accessor, const float *values, size_t count, int width) {
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < count * (size_t)width; i++) {
        low[i % (size_t)width] = fminf(low[i % (size_t)width], values[i]);
        high[i % (size_t)width] = fmaxf(high[i % (size_t)width], values[i]);
    }
    set_numbers(accessor, "min", low, width);
    set_numbers(accessor, "max", high, width);
}

int add_accessor(conversion *job, const void *values, size_t count, int width, int component, bool bounded) {
    static const char *const types[] = {[1] = "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    for (size_t i = 0; component == COMPONENT_FLOAT && i < count * (size_t)width; i++)
        if (!isfinite(((const float *)values)[i]))
            fail("a position or a key is not a number (NaN or infinite)");
    int index;
    json_object *accessor = append(job->root, "accessors", &index);
    set_integer(accessor, "bufferView",
                add_view(job, values, count * (size_t)width * (component == COMPONENT_UINT16 ? 2 : 4)));
    set_integer(accessor, "componentType", component);
    set_integer(accessor, "count", (int64_t)count);
    json_object_object_add(accessor, "type", new_text(types[width]));
    if (bounded)
        state_bounds(accessor, values, count, width);
    return index;
}

static void write_chunk_header(const char *kind, size_t size) {
    fwrite(&(uint32_t){(uint32_t)size}, 4, 1, stdout);
    fwrite(kind, 4, 1, stdout);
}

void write_glb(conversion *job) {
    enum { HEADERS = 12 + 8 + 8 };
    json_object *asset = need_object(job->root, "asset");
    json_object_object_add(asset, "version", new_text("2.0"));
    json_object_object_add(asset, "generator", new_text("Sinew " SINEW_VERSION));
    set_integer(append(job->root, "buffers", NULL), "byteLength", (int64_t)job->data_size);
    size_t length;
    const char *text = json_object_to_json_string_length(job->root, JSON_C_TO_STRING_PLAIN, &length);
    if (!text || HEADERS + padded(length) + job->data_size > UINT32_MAX)
        fail("it holds more than the 4 GB that glTF can");
    fputs("glTF", stdout);
    fwrite((uint32_t[]){2, (uint32_t)(HEADERS + padded(length) + job->data_size)}, 4, 2, stdout);
    write_chunk_header("JSON", padded(length));
    printf("%s%*s", text, (int)(padded(length) - length), "");
    write_chunk_header("BIN", job->data_size);
    if (job->data)
        fwrite(job->data, 1, job->data_size, stdout);
}
