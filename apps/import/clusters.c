/* An FBX cluster's Transform is its bone's inverse bind matrix. Some versions of assimp hand that over. Others give
   the inverse of its TransformLink times a node's transform, and not always the right node's. So each cluster gets a
   number in the corner of both matrices, which either way comes through, and its Transform is read here. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "import.h"

enum { VALUES = 16, FIRST_NUMBER = 2, LONGEST_GAP = 64 }; /* the gap is between the two, in bytes */

/* Sixteen doubles, not compressed. Writers compress only longer arrays. */
#define BINARY_ARRAY "d\x10\0\0\0\0\0\0\0\x80\0\0\0"

typedef struct array {
    double values[VALUES];
    char *corner, *end; /* the last value's bytes */
} array;

static bool read_array(char *at, const char *end, bool binary, array *read) {
    if (binary) {
        if ((size_t)(end - at) < sizeof read->values)
            return false;
        memcpy(read->values, at, sizeof read->values);
        read->end = at + sizeof read->values;
        read->corner = read->end - sizeof(double);
        return true;
    }
    at += strspn(at, " \t\r\n{a:");
    for (int i = 0; i < VALUES; i++, at = read->end + strspn(read->end, ", \t\r\n")) {
        read->values[i] = strtod(read->corner = at, &read->end);
        if (read->end == at)
            return false;
    }
    return true;
}

/* Copies up to the array's corner, and writes another in its place. */
static char *write_corner(char *out, const char *from, const array *read, bool binary, double corner) {
    out = mempcpy(out, from, (size_t)(read->corner - from));
    return binary ? mempcpy(out, &corner, sizeof corner) : out + sprintf(out, "%.9g", corner);
}

char *number_clusters(conversion *job, char *bytes, size_t *size) {
    bool binary = is_binary_fbx(bytes);
    char *end = bytes + *size, *copied = bytes;
    char *marked = resize(NULL, *size + (binary ? 0 : *size / 2), 1), *out = marked; /* text grows by the numbers */
    for (char *at = bytes;
         (at = binary ? FIND(at, end, "\x09Transform" BINARY_ARRAY) : FIND(at, end, "Transform: *16"));) {
        array own, link;
        if (!read_array(at, end, binary, &own))
            continue;
        const char *near = end - own.end > LONGEST_GAP ? own.end + LONGEST_GAP : end;
        char *next =
            binary ? FIND(own.end, near, "\x0DTransformLink" BINARY_ARRAY) : FIND(own.end, near, "TransformLink: *16");
        if (!next || !read_array(next, end, binary, &link))
            continue;
        double number = FIRST_NUMBER + job->cluster_count;
        out = write_corner(write_corner(out, copied, &own, binary, number), own.end, &link, binary, 1 / number);
        at = copied = link.end;
        job->clusters = resize(job->clusters, (size_t)job->cluster_count + 1, sizeof(matrix));
        float values[VALUES];
        for (int i = 0; i < VALUES; i++)
            values[i] = (float)own.values[i % 4 * 4 + i / 4];
        memcpy(&job->clusters[job->cluster_count++], values, sizeof values);
    }
    *size = (size_t)((char *)mempcpy(out, copied, (size_t)(end - copied)) - marked);
    free(bytes);
    return marked;
}

matrix inverse_bind_of(const conversion *job, const struct aiBone *bone) {
    float index = roundf(bone->mOffsetMatrix.d4) - FIRST_NUMBER;
    return index >= 0 && index < (float)job->cluster_count ? job->clusters[(int)index] : bone->mOffsetMatrix;
}
