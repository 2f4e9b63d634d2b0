/* Writes the models that weights.bench.mjs times: the sample person on its true skeleton, at a given size.

       bench_weights still|body|pieces|bones VERTICES OUT.glb [ARRAYS]

   `pieces` adds 10,000 loose studs, and `bones` cuts the bones up until there are 250. ARRAYS gets the vertex
   and triangle counts, positions, indices, and each deforming bone's head and tail, for Blender. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/maths.h"
#include "sinew/sinew.h"

enum { STUDS = 10000, MANY_BONES = 250 };

static sinew_context *context;

static void check(sinew_status status) {
    if (status != SINEW_OK) {
        fprintf(stderr, "%s\n", sinew_context_error(context));
        exit(1);
    }
}

static void *need(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory)
        abort();
    return memory;
}

/* The vertex count goes by the inverse square of the spacing. */
static sinew_sample *person_of(double vertices) {
    sinew_sample_options options = sinew_sample_defaults(SINEW_SAMPLE_PERSON);
    sinew_sample *sample;
    options.crisp = false;
    check(sinew_sample_create(context, &options, &sample));
    options.cell *= (float)sqrt((double)sinew_sample_mesh(sample).vertex_count / vertices);
    sinew_sample_destroy(sample);
    check(sinew_sample_create(context, &options, &sample));
    return sample;
}

/* Cuts each triangle in four. */
static sinew_mesh quartered(sinew_mesh mesh) {
    size_t room = 4 * mesh.vertex_count + 4 * mesh.triangle_count, count = mesh.vertex_count;
    sinew_vec3 *positions = memcpy(need(room, sizeof *positions), mesh.positions, count * sizeof *positions);
    uint32_t *indices = need(12 * mesh.triangle_count, sizeof *indices), *next = indices;
    struct edge {
        uint32_t to, middle, earlier; /* `earlier` is the next edge from the same vertex, plus 1 */
    } *edges = need(3 * mesh.triangle_count, sizeof *edges);
    uint32_t *latest = need(count, sizeof *latest), edge_count = 0;
    for (const uint32_t *corners = mesh.indices; corners < mesh.indices + 3 * mesh.triangle_count; corners += 3) {
        uint32_t middles[3];
        for (int side = 0; side < 3; side++) {
            uint32_t a = corners[side], b = corners[(side + 1) % 3], from = a < b ? a : b, at = latest[from];
            while (at && edges[at - 1].to != a + b - from)
                at = edges[at - 1].earlier;
            if (!at) {
                positions[count] = sn_lerp(positions[a], positions[b], 0.5f);
                edges[edge_count] = (struct edge){a + b - from, (uint32_t)count++, latest[from]};
                at = latest[from] = ++edge_count;
            }
            middles[side] = edges[at - 1].middle;
        }
        const uint32_t four[12] = {corners[0], middles[0], middles[2], middles[0], corners[1], middles[1],
                                   middles[2], middles[1], corners[2], middles[0], middles[1], middles[2]};
        next = (uint32_t *)memcpy(next, four, sizeof four) + 12;
    }
    free(edges);
    free(latest);
    return (sinew_mesh){positions, count, indices, 4 * mesh.triangle_count};
}

/* Each stud is a tetrahedron on the skin. */
static sinew_mesh studded(sinew_mesh mesh) {
    static const sinew_vec3 corners[4] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    static const uint32_t faces[12] = {0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2};
    sinew_vec3 *positions = need(mesh.vertex_count + 4 * STUDS, sizeof *positions);
    uint32_t *indices = need(3 * mesh.triangle_count + 12 * STUDS, sizeof *indices);
    memcpy(positions, mesh.positions, mesh.vertex_count * sizeof *positions);
    memcpy(indices, mesh.indices, 3 * mesh.triangle_count * sizeof *indices);
    for (size_t stud = 0; stud < STUDS; stud++) {
        size_t first = mesh.vertex_count + 4 * stud;
        for (size_t i = 0; i < 4; i++)
            positions[first + i] = sn_add_scaled(positions[stud * mesh.vertex_count / STUDS], corners[i], 0.00237f);
        for (size_t i = 0; i < 12; i++)
            indices[3 * mesh.triangle_count + 12 * stud + i] = (uint32_t)first + faces[i];
    }
    return (sinew_mesh){positions, mesh.vertex_count + 4 * STUDS, indices, mesh.triangle_count + 4 * STUDS};
}

/* Adds children along the bones that are not fingers. */
static void add_bones(sinew_skeleton *skeleton) {
    int first = sinew_skeleton_bone_count(skeleton);
    for (int round = 1; sinew_skeleton_bone_count(skeleton) < MANY_BONES; round++) {
        for (int parent = 0; parent < first && sinew_skeleton_bone_count(skeleton) < MANY_BONES; parent++) {
            sinew_bone bone = *sinew_skeleton_bone(skeleton, parent);
            if (!bone.deforms || bone.part == SINEW_PART_FINGER)
                continue;
            char name[32];
            snprintf(name, sizeof name, "Extra%d", sinew_skeleton_bone_count(skeleton));
            sinew_vec3 aside =
                sn_rotate(bone.rotation, sn_vec3(cosf(2.4f * (float)round), 0, sinf(2.4f * (float)round)));
            bone.head = sn_add_scaled(sn_lerp(bone.head, bone.tail, (float)round / 10), aside, 0.015f);
            bone.name = name;
            bone.id = 0;
            bone.parent = parent;
            check(sinew_skeleton_add(context, skeleton, &bone));
        }
    }
}

static void write_arrays(const char *path, sinew_mesh mesh, const sinew_skeleton *skeleton) {
    FILE *file = fopen(path, "wb");
    if (!file)
        abort();
    fwrite((const uint32_t[]){(uint32_t)mesh.vertex_count, (uint32_t)mesh.triangle_count}, sizeof(uint32_t), 2, file);
    fwrite(mesh.positions, sizeof *mesh.positions, mesh.vertex_count, file);
    fwrite(mesh.indices, 3 * sizeof *mesh.indices, mesh.triangle_count, file);
    for (int i = 0; i < sinew_skeleton_bone_count(skeleton); i++) {
        const sinew_bone *bone = sinew_skeleton_bone(skeleton, i);
        if (bone->deforms)
            fwrite((const sinew_vec3[]){bone->head, bone->tail}, sizeof bone->head, 2, file);
    }
    if (fclose(file) != 0)
        abort();
}

int main(int count, char **words) {
    if (count < 4 || sinew_context_create(NULL, &context) != SINEW_OK)
        return 2;
    bool has_studs = strcmp(words[1], "pieces") == 0;
    double vertices = strtod(words[2], NULL) - (has_studs ? 4 * STUDS : 0);
    int cuts = 0;
    for (; vertices > 70000; cuts++)
        vertices /= 4;
    sinew_sample *sample = person_of(vertices);
    sinew_mesh mesh = sinew_sample_mesh(sample);
    for (; cuts > 0; cuts--)
        mesh = quartered(mesh);
    mesh = has_studs ? studded(mesh) : mesh;

    sinew_skeleton *skeleton;
    sinew_weights *none;
    sinew_model *model;
    check(sinew_skeleton_copy(context, sinew_sample_skeleton(sample), &skeleton));
    if (strcmp(words[1], "bones") == 0)
        add_bones(skeleton);
    check(sinew_weights_create(context, mesh.vertex_count, 4, NULL, NULL, &none));
    check(sinew_model_from_mesh(context, "Body", &mesh, NULL, &model));
    if (strcmp(words[1], "still") != 0)
        check(sinew_model_set_rig(context, model, skeleton, none));
    check(sinew_model_save(context, model, words[3]));
    if (count > 4)
        write_arrays(words[4], mesh, skeleton);
    printf("%zu\n", mesh.vertex_count);
    return 0;
}
