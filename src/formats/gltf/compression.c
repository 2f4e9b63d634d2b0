/* Decodes EXT_meshopt_compression and KHR_draco_mesh_compression into plain data. */
#include <meshoptimizer.h>
#include <string.h>

#include "base/maths.h"
#include "formats/gltf/draco.h"
#include "formats/gltf/reading.h"
#include "formats/model_limits.h"

#define DRACO "KHR_draco_mesh_compression"

enum { LARGEST_MESHOPT_RATIO = 1024, MESHOPT_NEWER_VERTICES = 0xA1 };

static sinew_status broken(const sn_gltf *gltf, const char *codec) {
    return sn_fail(gltf->memory.context, SINEW_ERROR_MALFORMED,
                   "its %s data is broken. Get the whole file, or export it again.", codec);
}

/* meshoptimizer asserts on the sizes that are tested here. */
static bool unpack(const json_object *extension, sn_bytes packed, size_t count, size_t stride, void *data) {
    const char *filter = sn_json_text(extension, "filter", "NONE");
    if (sn_json_text_is(extension, "mode", "TRIANGLES"))
        return (stride == 2 || stride == 4) && count % 3 == 0 &&
               meshopt_decodeIndexBuffer(data, count, stride, packed.data, packed.size) == 0;
    if (sn_json_text_is(extension, "mode", "INDICES"))
        return (stride == 2 || stride == 4) &&
               meshopt_decodeIndexSequence(data, count, stride, packed.data, packed.size) == 0;
    if (stride % 4 != 0 || stride > 256 ||
        meshopt_decodeVertexBuffer(data, count, stride, packed.data, packed.size) != 0)
        return false;
    if (strcmp(filter, "OCTAHEDRAL") == 0 && stride <= 8)
        meshopt_decodeFilterOct(data, count, stride);
    else if (strcmp(filter, "QUATERNION") == 0 && stride == 8)
        meshopt_decodeFilterQuat(data, count, stride);
    else if (strcmp(filter, "EXPONENTIAL") == 0)
        meshopt_decodeFilterExp(data, count, stride);
    else
        return strcmp(filter, "NONE") == 0;
    return true;
}

sinew_status sn_gltf_decode_meshopt(sn_gltf *gltf, const json_object *extension, sn_bytes packed, sn_bytes *view) {
    int count = sn_json_index(extension, "count"), stride = sn_json_index(extension, "byteStride");
    if (count < 1 || stride < 1 || (size_t)count * (size_t)stride / LARGEST_MESHOPT_RATIO >= packed.size)
        return broken(gltf, "meshopt");
    if (packed.data[0] == MESHOPT_NEWER_VERTICES)
        return sn_fail(gltf->memory.context, SINEW_ERROR_UNSUPPORTED,
                       "it holds KHR_meshopt_compression streams, which Sinew does not read. Export it with "
                       "EXT_meshopt_compression.");
    uint8_t *data = sn_arena_allocate(&gltf->memory, (size_t)count, (size_t)stride, false);
    SN_TRY(sn_arena_status(&gltf->memory));
    *view = (sn_bytes){data, (size_t)count * (size_t)stride};
    return unpack(extension, packed, (size_t)count, (size_t)stride, data) ? SINEW_OK : broken(gltf, "meshopt");
}

/* Quantising leaves values a little off what glTF demands of them. */
static void mend_floats(const json_object *primitive, const char *name, float *values, size_t count, int width) {
    bool weights = strcmp(name, "WEIGHTS_0") == 0 && sn_gltf_attribute(primitive, "WEIGHTS_1") < 0;
    bool directions = width >= 3 && (strcmp(name, "NORMAL") == 0 || strcmp(name, "TANGENT") == 0);
    bool fractions = strncmp(name, "COLOR_", 6) == 0 || strncmp(name, "WEIGHTS_", 8) == 0;
    for (float *row = values; (directions || fractions) && row < values + count * (size_t)width; row += width) {
        float sum = 0;
        for (int k = 0; fractions && k < width; k++)
            sum += row[k] = sn_clamp(row[k], 0, 1);
        for (int k = 0; weights && sum > 0 && k < width; k++)
            row[k] /= sum;
        if (directions) {
            sinew_vec3 unit = sn_unit_or(sn_vec3(row[0], row[1], row[2]), sn_vec3(0, 1, 0));
            memcpy(row, &unit, sizeof unit);
        }
        if (directions && width == 4)
            row[3] = row[3] < 0 ? -1 : 1;
    }
}

/* Makes a new accessor, as primitives may share the old one and still differ. */
static sinew_status unpack_attribute(sn_gltf *gltf, const sn_draco_mesh *mesh, size_t count, json_object *primitive,
                                     const char *name, int id) {
    int old = sn_gltf_attribute(primitive, name), width = sn_gltf_accessor_width(gltf, old), accessor;
    const json_object *described = sn_gltf_item(gltf, "accessors", old);
    int component = sn_json_index(described, "componentType");
    size_t size = sn_gltf_component_size(component) * (size_t)width, stride = (size + 3) / 4 * 4;
    if (size == 0 || id < 0)
        return old < 0 ? SINEW_OK : broken(gltf, "Draco");
    uint8_t *values = sn_arena_allocate(&gltf->memory, count, stride, true);
    SN_TRY(sn_arena_status(&gltf->memory));
    if (!sn_draco_copy_attribute(mesh, (uint32_t)id, component, width, stride, values))
        return broken(gltf, "Draco");
    if (component == SN_GLTF_FLOAT)
        mend_floats(primitive, name, (float *)values, count, width);
    SN_TRY(sn_gltf_adopt_accessor(gltf, values, count, width, component,
                                  strcmp(name, "POSITION") == 0 ? SN_GLTF_POSITIONS : SN_GLTF_ATTRIBUTE, &accessor));
    json_object *made = sn_gltf_item(gltf, "accessors", accessor);
    int view = sn_json_index(made, "bufferView");
    gltf->views[view].size = count * stride;
    sn_json_set_int(sn_gltf_item(gltf, "bufferViews", view), "byteStride", (int64_t)stride);
    static const char *const carried[] = {"normalized", "name", "extras", "min", "max"};
    for (size_t i = 0; i < SN_COUNT(carried) - (component == SN_GLTF_FLOAT ? 2 : 0); i++)
        if (sn_json_get(described, carried[i]))
            sn_json_set(made, carried[i], sn_json_copy(sn_json_get(described, carried[i])));
    sn_json_set_int(sn_json_get(primitive, "attributes"), name, accessor);
    return SINEW_OK;
}

static sinew_status unpack_primitive(sn_gltf *gltf, json_object *primitive, const sn_draco_mesh *mesh,
                                     size_t vertex_count, size_t triangle_count) {
    SN_JSON_EACH (sn_json_get(sn_gltf_extension(primitive, DRACO), "attributes"), attribute)
        SN_TRY(unpack_attribute(gltf, mesh, vertex_count, primitive, attribute.key, sn_json_as_index(attribute.val)));
    uint32_t *corners = SN_NEW_UNCLEARED(&gltf->memory, uint32_t, 3 * triangle_count);
    SN_TRY(sn_arena_status(&gltf->memory));
    sn_draco_copy_triangles(mesh, corners);
    SN_TRY(sn_gltf_set_triangles(gltf, primitive, corners, triangle_count));
    sn_arena_release(&gltf->memory, corners);
    sn_gltf_remove_extension(primitive, DRACO);
    return SINEW_OK;
}

/* Draco takes memory for whatever its header claims, so the counts are first held against the accessors'. */
static bool claims_too_much(const sn_gltf *gltf, const json_object *primitive, sn_bytes packed) {
    enum { SLACK = 1024, MOST_PER_BYTE = 4096 };
    size_t claim = sn_draco_claim(packed.data, packed.size);
    size_t described = sn_max_size(sn_gltf_vertex_count(gltf, primitive), sn_gltf_triangle_count(gltf, primitive));
    return claim > 4 * described + SLACK || claim / MOST_PER_BYTE > packed.size || claim > SN_MAX_TRIANGLES;
}

static sinew_status decode_primitive(sn_gltf *gltf, json_object *primitive, size_t *total) {
    const json_object *extension = sn_gltf_extension(primitive, DRACO);
    if (!extension)
        return SINEW_OK;
    int view = sn_json_index(extension, "bufferView");
    size_t vertex_count = 0, triangle_count = 0;
    sn_draco_mesh *mesh =
        view < 0 || claims_too_much(gltf, primitive, gltf->views[view])
            ? NULL
            : sn_draco_decode(gltf->views[view].data, gltf->views[view].size, &vertex_count, &triangle_count);
    *total += vertex_count;
    sinew_status status;
    if (vertex_count == 0 || triangle_count == 0)
        status = broken(gltf, "Draco");
    else if (*total > SN_MAX_VERTICES || triangle_count > SN_MAX_TRIANGLES)
        status = sn_fail(gltf->memory.context, SINEW_ERROR_LIMIT,
                         "its Draco data holds more than the limit of %d vertices. Reduce it.", SN_MAX_VERTICES);
    else
        status = unpack_primitive(gltf, primitive, mesh, vertex_count, triangle_count);
    sn_draco_free(mesh);
    return status;
}

sinew_status sn_gltf_decode_draco(sn_gltf *gltf) {
    size_t total = 0;
    for (int mesh = 0, count = sn_gltf_count(gltf, "meshes"); mesh < count; mesh++) {
        json_object *primitives = sn_json_get(sn_gltf_item(gltf, "meshes", mesh), "primitives");
        for (int i = 0; i < sn_json_count(primitives); i++)
            SN_TRY(decode_primitive(gltf, sn_json_at(primitives, i), &total));
        if (total > 0)
            SN_TRY(sn_progress(gltf->memory.context, (float)mesh / (float)count));
    }
    sn_gltf_undeclare_extension(gltf, DRACO);
    return SINEW_OK;
}
