/* Typed arrays in a document: checking, reading and appending. Bytes are little-endian, as the processor's are. */
#include <string.h>

#include "base/maths.h"
#include "formats/gltf/document.h"

enum { VERTEX_TARGET = 34962, INDEX_TARGET = 34963, MAX_WIDTH = 16, MAX_STRIDE = 252 };

static const struct {
    const char *name;
    int width;
} shapes[] = {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}, {"MAT3", 9}, {"MAT2", 4}};

/* Evenly spaced elements in a view. */
typedef struct run {
    int view; /* -1: all zeros */
    size_t offset, stride, count;
    int component, width;
    bool normalized;
} run;

size_t sn_gltf_component_size(int component) {
    if (component == SN_GLTF_INT8 || component == SN_GLTF_UINT8)
        return 1;
    if (component == SN_GLTF_INT16 || component == SN_GLTF_UINT16)
        return 2;
    return component == SN_GLTF_UINT32 || component == SN_GLTF_FLOAT ? 4 : 0;
}

/* A size that is negative or absurd fails every range check. */
static size_t size_member(const json_object *object, const char *key) {
    double value = sn_json_number(object, key, 0);
    return value >= 0 && value < UINT32_MAX ? (size_t)value : UINT32_MAX;
}

size_t sn_gltf_accessor_count(const sn_gltf *gltf, int accessor) {
    return size_member(sn_gltf_item(gltf, "accessors", accessor), "count");
}

int sn_gltf_accessor_width(const sn_gltf *gltf, int accessor) {
    const char *type = sn_json_text(sn_gltf_item(gltf, "accessors", accessor), "type", "");
    for (size_t i = 0; i < SN_COUNT(shapes); i++)
        if (strcmp(type, shapes[i].name) == 0)
            return shapes[i].width;
    return 0;
}

static size_t element_size(const run *data) { return sn_gltf_component_size(data->component) * (size_t)data->width; }

static run packed_at(run data, const json_object *place, size_t count) {
    data.view = sn_json_index(place, "bufferView");
    data.offset = size_member(place, "byteOffset");
    data.stride = element_size(&data);
    data.count = count;
    return data;
}

/* The base values, and the rows and values that a sparse accessor lays over them. */
static void describe(const sn_gltf *gltf, int accessor, run *base, run *rows, run *values) {
    const json_object *item = sn_gltf_item(gltf, "accessors", accessor), *sparse = sn_json_get(item, "sparse");
    const json_object *indices = sn_json_get(sparse, "indices");
    run type = {.component = sn_json_index(item, "componentType"),
                .width = sn_gltf_accessor_width(gltf, accessor),
                .normalized = json_object_get_boolean(sn_json_get(item, "normalized"))};
    *base = packed_at(type, item, size_member(item, "count"));
    size_t stride = size_member(sn_gltf_item(gltf, "bufferViews", base->view), "byteStride");
    base->stride = stride ? stride : base->stride;
    *values = packed_at(type, sn_json_get(sparse, "values"), size_member(sparse, "count"));
    *rows = packed_at((run){.component = sn_json_index(indices, "componentType"), .width = 1}, indices, values->count);
}

static const uint8_t *element(const sn_gltf *gltf, const run *data, size_t index) {
    return gltf->views[data->view].data + data->offset + index * data->stride;
}

static inline uint32_t integer_at(const uint8_t *bytes, int component, int index) {
    uint16_t half;
    uint32_t whole;
    float real;
    switch (component) {
    case SN_GLTF_INT8:
    case SN_GLTF_UINT8:
        return bytes[index];
    case SN_GLTF_INT16:
    case SN_GLTF_UINT16:
        memcpy(&half, bytes + 2 * index, sizeof half);
        return half;
    case SN_GLTF_FLOAT: /* against the rules, but some exporters store joints so */
        memcpy(&real, bytes + 4 * index, sizeof real);
        return real >= 0 && real < (float)INT32_MAX ? (uint32_t)real : UINT32_MAX;
    default:
        memcpy(&whole, bytes + 4 * index, sizeof whole);
        return whole;
    }
}

static float integer_as_float(const uint8_t *bytes, const run *data, int index) {
    uint32_t bits = integer_at(bytes, data->component, index);
    switch (data->component) {
    case SN_GLTF_INT8:
        return data->normalized ? sn_max((float)(int8_t)bits / INT8_MAX, -1) : (float)(int8_t)bits;
    case SN_GLTF_UINT8:
        return data->normalized ? (float)bits / UINT8_MAX : (float)bits;
    case SN_GLTF_INT16:
        return data->normalized ? sn_max((float)(int16_t)bits / INT16_MAX, -1) : (float)(int16_t)bits;
    case SN_GLTF_UINT16:
        return data->normalized ? (float)bits / UINT16_MAX : (float)bits;
    default:
        return (float)bits;
    }
}

static bool fits_its_view(const sn_gltf *gltf, const run *data) {
    if (data->view < 0 || element_size(data) == 0 || data->stride < element_size(data) || data->stride > MAX_STRIDE)
        return false;
    return data->offset + (uint64_t)(data->count - 1) * data->stride + element_size(data) <=
           gltf->views[data->view].size;
}

sinew_status sn_gltf_check_accessor(const sn_gltf *gltf, int accessor) {
    run base, rows, values;
    describe(gltf, accessor, &base, &rows, &values);
    const char *fault = NULL;
    if (element_size(&base) == 0)
        fault = "has no valid type";
    else if (base.view >= 0 && base.count > 0 && !fits_its_view(gltf, &base))
        fault = "reaches beyond its data";
    else if (rows.count > 0 &&
             (rows.count > base.count || !fits_its_view(gltf, &rows) || !fits_its_view(gltf, &values)))
        fault = "has sparse values beyond its data";
    for (size_t i = 0; !fault && i < rows.count; i++)
        if (integer_at(element(gltf, &rows, i), rows.component, 0) >= base.count)
            fault = "has a sparse index out of range";
    if (!fault)
        return SINEW_OK;
    return sn_fail(gltf->memory.context, SINEW_ERROR_MALFORMED, "accessor %d %s. Export the model again.", accessor,
                   fault);
}

/* Writes `count` elements, from `first` on, as floats or as integers: both are four bytes. */
static void convert(const sn_gltf *gltf, const run *data, size_t first, size_t count, int width, bool floats,
                    void *out) {
    int shared = sn_min_int(width, data->width);
    size_t row_size = (size_t)width * sizeof(float), shared_size = (size_t)shared * sizeof(float);
    bool verbatim = data->component == (floats ? SN_GLTF_FLOAT : SN_GLTF_UINT32);
    const uint8_t *bytes = data->view < 0 || count == 0 ? NULL : element(gltf, data, first);
    if (bytes && verbatim && data->stride == row_size && shared == width) {
        memcpy(out, bytes, count * row_size);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        void *row = (uint8_t *)out + i * row_size;
        if (!bytes)
            memset(row, 0, shared_size);
        else if (verbatim)
            memcpy(row, bytes + i * data->stride, shared_size);
        else if (floats)
            for (int k = 0; k < shared; k++)
                ((float *)row)[k] = integer_as_float(bytes + i * data->stride, data, k);
        else
            for (int k = 0; k < shared; k++)
                ((uint32_t *)row)[k] = integer_at(bytes + i * data->stride, data->component, k);
    }
}

static void copy_values(const sn_gltf *gltf, int accessor, int width, bool floats, void *out) {
    run base, rows, values;
    describe(gltf, accessor, &base, &rows, &values);
    convert(gltf, &base, 0, base.count, width, floats, out);
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = integer_at(element(gltf, &rows, i), rows.component, 0);
        convert(gltf, &values, i, 1, width, floats, (uint8_t *)out + row * (size_t)width * sizeof(float));
    }
}

void sn_gltf_copy_floats(const sn_gltf *gltf, int accessor, int width, float *values) {
    copy_values(gltf, accessor, width, true, values);
}

void sn_gltf_copy_integers(const sn_gltf *gltf, int accessor, int width, uint32_t *values) {
    copy_values(gltf, accessor, width, false, values);
}

float *sn_gltf_floats(sn_arena *arena, const sn_gltf *gltf, int accessor, int width) {
    float *values = SN_NEW(arena, float, sn_gltf_accessor_count(gltf, accessor) * (size_t)width);
    if (values)
        sn_gltf_copy_floats(gltf, accessor, width, values);
    return values;
}

const void *sn_gltf_plain_array(const sn_gltf *gltf, int accessor, sn_gltf_component component) {
    run base, rows, values;
    describe(gltf, accessor, &base, &rows, &values);
    if (base.view < 0 || base.count == 0 || rows.count > 0 || base.component != (int)component ||
        base.stride != element_size(&base))
        return NULL;
    const uint8_t *first = element(gltf, &base, 0);
    return (uintptr_t)first % sn_gltf_component_size(component) == 0 ? first : NULL;
}

static void state_bounds(json_object *accessor, const float *values, size_t count, int width) {
    float low[MAX_WIDTH], high[MAX_WIDTH];
    for (int k = 0; k < width; k++)
        low[k] = high[k] = values[k];
    for (size_t i = 1; i < count; i++) {
        for (int k = 0; k < width; k++) {
            low[k] = sn_min(low[k], values[i * (size_t)width + (size_t)k]);
            high[k] = sn_max(high[k], values[i * (size_t)width + (size_t)k]);
        }
    }
    sn_json_set_floats(accessor, "min", low, width);
    sn_json_set_floats(accessor, "max", high, width);
}

static json_object *add_description(sn_gltf *gltf, size_t count, int width, sn_gltf_component component,
                                    int *accessor) {
    size_t shape = 0;
    while (shape + 1 < SN_COUNT(shapes) && shapes[shape].width != width)
        shape++;
    assert(count > 0 && shapes[shape].width == width);
    json_object *item = sn_gltf_add_named(gltf, "accessors", NULL, accessor);
    sn_json_set_int(item, "componentType", component);
    sn_json_set_int(item, "count", (int64_t)count);
    sn_json_set_text(item, "type", shapes[shape].name);
    return item;
}

sinew_status sn_gltf_adopt_accessor(sn_gltf *gltf, const void *values, size_t count, int width,
                                    sn_gltf_component component, sn_gltf_use use, int *accessor) {
    int view;
    SN_TRY(
        sn_gltf_add_view(gltf, (sn_bytes){values, count * (size_t)width * sn_gltf_component_size(component)}, &view));
    if (use != SN_GLTF_DATA && use != SN_GLTF_TIMES)
        sn_json_set_int(sn_gltf_item(gltf, "bufferViews", view), "target",
                        use == SN_GLTF_INDICES ? INDEX_TARGET : VERTEX_TARGET);
    json_object *item = add_description(gltf, count, width, component, accessor);
    sn_json_set_int(item, "bufferView", view);
    if (component == SN_GLTF_FLOAT && (use == SN_GLTF_TIMES || use == SN_GLTF_POSITIONS))
        state_bounds(item, values, count, width);
    return SINEW_OK;
}

sinew_status sn_gltf_add_accessor(sn_gltf *gltf, const void *values, size_t count, int width,
                                  sn_gltf_component component, sn_gltf_use use, int *accessor) {
    const void *copy = sn_arena_copy(&gltf->memory, values, count, (size_t)width * sn_gltf_component_size(component));
    SN_TRY(sn_arena_status(&gltf->memory));
    return sn_gltf_adopt_accessor(gltf, copy, count, width, component, use, accessor);
}

static bool is_zero(sinew_vec3 delta) { return delta.x == 0 && delta.y == 0 && delta.z == 0; }

sinew_status sn_gltf_add_deltas(sn_gltf *gltf, const sinew_vec3 *deltas, size_t count, int *accessor) {
    size_t moved = 1; /* the first row is always listed, since a sparse accessor cannot be empty */
    for (size_t i = 1; i < count; i++)
        moved += !is_zero(deltas[i]);
    if (2 * moved > count)
        return sn_gltf_add_accessor(gltf, deltas, count, 3, SN_GLTF_FLOAT, SN_GLTF_POSITIONS, accessor);
    uint32_t *rows = SN_NEW_UNCLEARED(&gltf->memory, uint32_t, moved);
    sinew_vec3 *values = SN_NEW_UNCLEARED(&gltf->memory, sinew_vec3, moved);
    SN_TRY(sn_arena_status(&gltf->memory));
    for (size_t i = 0, listed = 0; i < count; i++) {
        if (i == 0 || !is_zero(deltas[i])) {
            rows[listed] = (uint32_t)i;
            values[listed++] = deltas[i];
        }
    }
    int rows_view, values_view;
    SN_TRY(sn_gltf_add_view(gltf, (sn_bytes){(const uint8_t *)rows, moved * sizeof *rows}, &rows_view));
    SN_TRY(sn_gltf_add_view(gltf, (sn_bytes){(const uint8_t *)values, moved * sizeof *values}, &values_view));
    json_object *item = add_description(gltf, count, 3, SN_GLTF_FLOAT, accessor);
    state_bounds(item, (const float *)deltas, count, 3);
    json_object *sparse = sn_json_need_object(item, "sparse");
    sn_json_set_int(sparse, "count", (int64_t)moved);
    sn_json_set_int(sn_json_need_object(sparse, "indices"), "bufferView", rows_view);
    sn_json_set_int(sn_json_need_object(sparse, "indices"), "componentType", SN_GLTF_UINT32);
    sn_json_set_int(sn_json_need_object(sparse, "values"), "bufferView", values_view);
    return SINEW_OK;
}

sinew_status sn_gltf_set_attribute(sn_gltf *gltf, json_object *primitive, const char *name, const void *floats,
                                   size_t count, int width) {
    int accessor;
    sn_gltf_use use = strcmp(name, "POSITION") == 0 ? SN_GLTF_POSITIONS : SN_GLTF_ATTRIBUTE;
    SN_TRY(sn_gltf_add_accessor(gltf, floats, count, width, SN_GLTF_FLOAT, use, &accessor));
    sn_json_set_int(sn_json_need_object(primitive, "attributes"), name, accessor);
    return SINEW_OK;
}
