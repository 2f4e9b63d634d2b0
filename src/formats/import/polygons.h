/* Faces as OBJ, PLY and STL have them, whose corners pick each attribute by an index of its own. */
#ifndef SN_FORMATS_IMPORT_POLYGONS_H
#define SN_FORMATS_IMPORT_POLYGONS_H

#include "formats/import/materials.h"

#define SN_NO_INDEX UINT32_MAX

/* All but `position` may be SN_NO_INDEX. */
typedef struct sn_corner {
    uint32_t position, uv, normal, colour;
} sn_corner;

typedef struct sn_polygon {
    uint32_t corner_count, material;
    uint32_t object;
    bool smooth; /* its corners that have no normal get their position's mean */
} sn_polygon;

typedef struct sn_polygons {
    sinew_vec3 *positions, *normals;
    sinew_vec2 *uvs;     /* with V upward */
    sinew_vec4 *colours; /* sRGB */
    sn_corner *corners;
    sn_polygon *faces;
    size_t position_count, normal_count, uv_count, colour_count, corner_count, face_count;
} sn_polygons;

/* Fails if the counts so far are over the limits. */
sinew_status sn_check_polygon_counts(sinew_context *context, double vertices, double triangles);

/* Adds a node with a mesh for each of the objects that has faces, and then the materials. Vertices keep the order of
   their positions. It checks every index, changes the arrays, and fails if there are no faces. */
sinew_status sn_add_polygons(sn_arena *scratch, sn_gltf *gltf, sn_polygons *all, const char *const *object_names,
                             size_t object_count, const sn_material_library *library, const sn_origin *origin);

/* triangulate.c. Writes `count` - 2 triangles, as places among the corners. Concave faces keep their outline. */
void sn_triangulate(const sinew_vec3 *positions, const sn_corner *corners, uint32_t count, uint32_t *triangles);

#endif
