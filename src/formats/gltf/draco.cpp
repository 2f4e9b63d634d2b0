#include "formats/gltf/draco.h"

#include <algorithm>
#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

struct sn_draco_mesh {
    draco::Mesh mesh;
};

size_t sn_draco_claim(const uint8_t *data, size_t size) {
    draco::DecoderBuffer buffer;
    draco::DracoHeader header{};
    draco::GeometryMetadata metadata;
    buffer.Init(reinterpret_cast<const char *>(data), size);
    try {
        if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() || header.version_major < 2)
            return SIZE_MAX;
        if ((header.flags & METADATA_FLAG_MASK) != 0 &&
            !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata))
            return SIZE_MAX;
    } catch (const std::exception &) {
        return SIZE_MAX;
    }
    bool edgebreaker = header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING, older = header.version_minor < 2;
    uint8_t traversal = 0;
    uint32_t counts[3] = {};
    bool whole = !edgebreaker || buffer.Decode(&traversal);
    for (int i = 0; i < (edgebreaker && older ? 3 : 2); i++)
        whole = whole && (older && !edgebreaker ? buffer.Decode(&counts[i]) : draco::DecodeVarint(&counts[i], &buffer));
    return whole ? std::max({counts[0], counts[1], counts[2]}) : SIZE_MAX;
}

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
