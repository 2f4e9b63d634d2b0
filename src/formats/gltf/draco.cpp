#include "formats/gltf/draco.h"

#include <draco/compression/decode.h>

struct sn_draco_mesh {
    draco::Mesh mesh;
};

sn_draco_mesh *sn_draco_decode(const uint8_t *data, size_t size, size_t *vertex_count, size_t *triangle_count) {
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(data), size);
        auto decoded = std::make_unique<sn_draco_mesh>();
        if (!draco::Decoder().DecodeBufferToGeometry(&buffer, &decoded->mesh).ok())
            return nullptr;
        *vertex_count = decoded->mesh.num_points();
        *triangle_count = decoded->mesh.num_faces();
        return decoded.release();
    } catch (const std::exception &) {
        return nullptr;
    }
}

void sn_draco_free(sn_draco_mesh *mesh) { delete mesh; }

void sn_draco_copy_triangles(const sn_draco_mesh *mesh, uint32_t *corners) {
    for (draco::FaceIndex face(0); face < mesh->mesh.num_faces(); ++face)
        for (draco::PointIndex corner : mesh->mesh.face(face))
            *corners++ = corner.value();
}

template <typename T>
static bool copy_as(const draco::Mesh &mesh, uint32_t id, int width, size_t stride, uint8_t *values) {
    const draco::PointAttribute *attribute = mesh.GetAttributeByUniqueId(id);
    if (!attribute || (!attribute->is_mapping_identity() && attribute->indices_map_size() < mesh.num_points()))
        return false;
    for (draco::PointIndex point(0); point < mesh.num_points(); ++point, values += stride) {
        draco::AttributeValueIndex index = attribute->mapped_index(point);
        if (index.value() >= attribute->size() ||
            !attribute->ConvertValue(index, static_cast<int8_t>(width), reinterpret_cast<T *>(values)))
            return false;
    }
    return true;
}

bool sn_draco_copy_attribute(const sn_draco_mesh *mesh, uint32_t id, int component, int width, size_t stride,
                             uint8_t *values) {
    constexpr int first_component = 5120;
    constexpr decltype(&copy_as<float>) copiers[] = {copy_as<int8_t>,   copy_as<uint8_t>, copy_as<int16_t>,
                                                     copy_as<uint16_t>, copy_as<int32_t>, copy_as<uint32_t>,
                                                     copy_as<float>};
    return copiers[component - first_component](mesh->mesh, id, width, stride, values);
}
