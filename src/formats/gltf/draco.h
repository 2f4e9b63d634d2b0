/* The little of Draco's C++ that glTF needs. */
#ifndef SN_FORMATS_GLTF_DRACO_H
#define SN_FORMATS_GLTF_DRACO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sn_draco_mesh sn_draco_mesh;

/* The largest of the counts of vertices and triangles in the header. SIZE_MAX if that is broken. */
size_t sn_draco_claim(const uint8_t *data, size_t size);

/* NULL if the data is broken. */
sn_draco_mesh *sn_draco_decode(const uint8_t *data, size_t size, size_t *vertex_count, size_t *triangle_count);
void sn_draco_free(sn_draco_mesh *mesh);
void sn_draco_copy_triangles(const sn_draco_mesh *mesh, uint32_t *corners);

/* `component` is glTF's number for the type. False if there is no such attribute, or its values do not fit. */
bool sn_draco_copy_attribute(const sn_draco_mesh *mesh, uint32_t id, int component, int width, size_t stride,
                             uint8_t *values);

#ifdef __cplusplus
}
#endif
#endif
