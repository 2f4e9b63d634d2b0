/* A geometry's skin and morph targets. */
#include "formats/fbx/scene.h"
#include "formats/gltf/warp.h"

/* The vertices that one joint moves. */
typedef struct cluster {
    int32_t *vertices;
    double *shares;
    size_t count;
} cluster;

static void add_share(sn_arena *arena, cluster *to, size_t vertex, double share) {
    if (to->count > 0 && to->vertices[to->count - 1] == (int32_t)vertex)
        to->shares[to->count - 1] += share;
    else if (SN_RESERVE(arena, to->shares, to->count + 1) && SN_PUSH(arena, to->vertices, to->count, (int32_t)vertex))
        to->shares[to->count - 1] = share;
}

static sinew_status gather_clusters(const sn_fbx_scene *out, const sn_fbx_mesh *mesh, cluster *clusters, int count) {
    for (size_t i = 0; i < mesh->part_count; i++) {
        sinew_influences rows;
        SN_TRY(
            sn_gltf_read_influences(mesh->scratch, out->gltf, sn_part_primitive(out->gltf, &mesh->sources[i]), &rows));
        size_t first = mesh->parts[i].first_vertex - mesh->parts->first_vertex, width = (size_t)rows.count;
        for (size_t vertex = 0; vertex < mesh->parts[i].vertex_count; vertex++) {
            double sum = 0;
            for (size_t at = vertex * width; at < (vertex + 1) * width; at++)
                sum += (double)rows.shares[at];
            for (size_t at = vertex * width; at < (vertex + 1) * width; at++)
                if (rows.shares[at] > 0 && rows.bones[at] < count)
                    add_share(mesh->scratch, &clusters[rows.bones[at]], first + vertex, (double)rows.shares[at] / sum);
        }
    }
    return sn_arena_status(mesh->scratch);
}

/* A joint without weight gets a cluster too, from which readers take its bind pose. */
sinew_status sn_fbx_add_skin(sn_fbx_scene *out, const sn_fbx_mesh *mesh) {
    sn_fbx_file *file = &out->file;
    const json_object *joints = sn_json_get(sn_gltf_item(out->gltf, "skins", mesh->sources->skin), "joints");
    const sinew_matrix *binds = sn_gltf_inverse_binds(mesh->scratch, out->gltf, mesh->sources->skin);
    cluster *clusters = SN_NEW(mesh->scratch, cluster, (size_t)sn_json_count(joints));
    SN_TRY(sn_arena_status(mesh->scratch));
    SN_TRY(gather_clusters(out, mesh, clusters, sn_json_count(joints)));
    int64_t skin = sn_fbx_add(out, SN_FBX_DEFORMER, out->nodes[mesh->node].name, "Deformer", "Skin");
    sn_fbx_leaf(file, "Version", "I", 101);
    sn_fbx_leaf(file, "Link_DeformAcuracy", "D", 50.0);
    sn_fbx_close(file);
    sn_fbx_link_up(out, skin, mesh->geometry, NULL);
    for (int i = 0; i < sn_json_count(joints); i++) {
        int node = sn_json_as_index(sn_json_at(joints, i));
        int64_t id = sn_fbx_add(out, SN_FBX_DEFORMER, out->nodes[node].name, "SubDeformer", "Cluster");
        sn_fbx_leaf(file, "Version", "I", 100);
        sn_fbx_leaf(file, "UserData", "SS", "", "");
        if (clusters[i].count > 0) {
            sn_fbx_array(file, "Indexes", 'i', clusters[i].vertices, clusters[i].count);
            sn_fbx_array(file, "Weights", 'd', clusters[i].shares, clusters[i].count);
        }
        sinew_matrix frame = out->scene->nodes[node].bind;
        sn_matrix_invert(&binds[i], &frame);
        sn_fbx_matrix(out, "Transform", &binds[i]);
        sn_fbx_matrix(out, "TransformLink", &frame);
        sn_fbx_close(file);
        sn_fbx_link_up(out, id, skin, NULL);
        sn_fbx_link_up(out, out->nodes[node].model, id, NULL);
    }
    return SINEW_OK;
}

static sinew_vec3 *read_deltas(const sn_fbx_scene *out, const sn_fbx_mesh *mesh, int target, const char *name) {
    sinew_vec3 *deltas = SN_NEW(mesh->scratch, sinew_vec3, mesh->vertex_count);
    for (size_t i = 0; deltas && i < mesh->part_count; i++) {
        const json_object *targets = sn_json_get(sn_part_primitive(out->gltf, &mesh->sources[i]), "targets");
        sn_gltf_copy_floats(out->gltf, sn_json_index(sn_json_at(targets, target), name), 3,
                            (float *)(deltas + mesh->parts[i].first_vertex - mesh->parts->first_vertex));
    }
    return deltas;
}

/* A shape lists only the vertices that it moves, and at least one. */
static sinew_status add_shape(sn_fbx_scene *out, const sn_fbx_mesh *mesh, int target, const char *name, int64_t *id) {
    sinew_vec3 *deltas[2] = {read_deltas(out, mesh, target, "POSITION"), read_deltas(out, mesh, target, "NORMAL")};
    int32_t *vertices = SN_NEW(mesh->scratch, int32_t, mesh->vertex_count);
    double *values = SN_NEW(mesh->scratch, double, 3 * mesh->vertex_count);
    SN_TRY(sn_arena_status(mesh->scratch));
    size_t count = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (sn_length(deltas[0][i]) + sn_length(deltas[1][i]) > 0)
            vertices[count++] = (int32_t)i;
    count = sn_max_size(count, 1);
    *id = sn_fbx_add(out, SN_FBX_GEOMETRY, name, "Geometry", "Shape");
    sn_fbx_leaf(&out->file, "Version", "I", 100);
    sn_fbx_array(&out->file, "Indexes", 'i', vertices, count);
    for (int kind = 0; kind < 2; kind++) {
        for (size_t i = 0; i < 3 * count; i++)
            values[i] = (double)sn_component(deltas[kind][vertices[i / 3]], (int)(i % 3)) * (kind ? 1 : out->unit);
        sn_fbx_array(&out->file, kind ? "Normals" : "Vertices", 'd', values, 3 * count);
        sn_arena_release(mesh->scratch, deltas[kind]);
    }
    sn_fbx_close(&out->file);
    sn_arena_release(mesh->scratch, vertices);
    sn_arena_release(mesh->scratch, values);
    return SINEW_OK;
}

sinew_status sn_fbx_add_morphs(sn_fbx_scene *out, const sn_fbx_mesh *mesh) {
    sn_fbx_file *file = &out->file;
    int count = sn_gltf_morph_count(out->gltf, mesh->node);
    int64_t *channels = out->nodes[mesh->node].morphs = SN_NEW(out->scratch, int64_t, (size_t)count);
    SN_TRY(sn_arena_status(out->scratch));
    int64_t blend = sn_fbx_add(out, SN_FBX_DEFORMER, out->nodes[mesh->node].name, "Deformer", "BlendShape");
    sn_fbx_leaf(file, "Version", "I", 100);
    sn_fbx_close(file);
    sn_fbx_link_up(out, blend, mesh->geometry, NULL);
    for (int i = 0; i < count; i++) {
        const char *name = sn_gltf_morph_name(out->gltf, mesh->node, i);
        name = name ? name : sn_arena_format(mesh->scratch, "Morph%d", i);
        SN_TRY(sn_arena_status(mesh->scratch));
        int64_t shape;
        SN_TRY(add_shape(out, mesh, i, name, &shape));
        double percent = 100 * (double)sn_gltf_morph_weight(out->gltf, mesh->node, i);
        channels[i] = sn_fbx_add(out, SN_FBX_DEFORMER, name, "SubDeformer", "BlendShapeChannel");
        sn_fbx_leaf(file, "Version", "I", 100);
        sn_fbx_open(file, "Properties70", "");
        sn_fbx_property(file, "DeformPercent", "Number", "", "A", "D", percent);
        sn_fbx_close(file);
        sn_fbx_leaf(file, "DeformPercent", "D", percent);
        sn_fbx_array(file, "FullWeights", 'd', (const double[]){100}, 1);
        sn_fbx_close(file);
        sn_fbx_link_up(out, channels[i], blend, NULL);
        sn_fbx_link_up(out, shape, channels[i], NULL);
    }
    return SINEW_OK;
}
