/* Ear clipping: Meisters, "Polygons have ears", 1975. */
#include "base/maths.h"
#include "formats/import/polygons.h"

enum { MOST_CLIPPED = 1024, TRIES_A_CORNER = 8 }; /* beyond these a face becomes a fan, which bounds the work */

typedef struct outline {
    sinew_vec3 points[MOST_CLIPPED], normal;
    uint32_t next[MOST_CLIPPED];
} outline;

static float turn(const outline *face, sinew_vec3 a, sinew_vec3 b, sinew_vec3 c) {
    return sn_dot(sn_cross(sn_sub(b, a), sn_sub(c, a)), face->normal);
}

static bool is_ear(const outline *face, uint32_t before) {
    uint32_t tip = face->next[before], after = face->next[tip];
    sinew_vec3 a = face->points[before], b = face->points[tip], c = face->points[after];
    if (!(turn(face, a, b, c) > 0))
        return false;
    for (uint32_t other = face->next[after]; other != before; other = face->next[other]) {
        sinew_vec3 p = face->points[other];
        bool repeated =
            sn_distance_squared(p, a) == 0 || sn_distance_squared(p, b) == 0 || sn_distance_squared(p, c) == 0;
        if (!repeated && turn(face, a, b, p) >= 0 && turn(face, b, c, p) >= 0 && turn(face, c, a, p) >= 0)
            return false;
    }
    return true;
}

/* Returns whether every corner turns the same way. */
static bool trace(outline *face, const sinew_vec3 *positions, const sn_corner *corners, uint32_t count) {
    face->normal = sn_vec3(0, 0, 0);
    for (uint32_t i = 0; i < count; i++) {
        face->points[i] = sn_sub(positions[corners[i].position], positions[corners[0].position]);
        face->next[i] = i + 1 < count ? i + 1 : 0;
        if (i > 1)
            face->normal = sn_add(face->normal, sn_cross(face->points[i - 1], face->points[i]));
    }
    for (uint32_t i = 0; i < count; i++)
        if (turn(face, face->points[i], face->points[face->next[i]], face->points[face->next[face->next[i]]]) <= 0)
            return false;
    return true;
}

static uint32_t *put(uint32_t *triangles, uint32_t a, uint32_t b, uint32_t c) {
    triangles[0] = a;
    triangles[1] = b;
    triangles[2] = c;
    return triangles + 3;
}

void sn_triangulate(const sinew_vec3 *positions, const sn_corner *corners, uint32_t count, uint32_t *triangles) {
    outline face;
    if (count == 3 || count > MOST_CLIPPED || trace(&face, positions, corners, count)) {
        for (uint32_t i = 2; i < count; i++)
            triangles = put(triangles, 0, i - 1, i);
        return;
    }
    uint32_t at = 0;
    for (uint32_t left = count, tries = 0; left > 2; tries++) {
        uint32_t tip = face.next[at];
        bool forced = left == 3 || tries > TRIES_A_CORNER * count + 64;
        if (forced || is_ear(&face, at)) {
            triangles = put(triangles, at, tip, face.next[tip]);
            face.next[at] = face.next[tip];
            left--;
        }
        at = forced ? at : face.next[at];
    }
}
