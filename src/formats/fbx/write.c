/* The frame of an FBX scene: settings, the tree of models, the bind pose and the links. */
#include "base/maths.h"
#include "formats/fbx/fbx.h"
#include "formats/fbx/scene.h"

enum { FIRST_ID = 1000000, THIRTY_FRAMES_A_SECOND = 6 };

static const char *const records[SN_FBX_CLASSES] = {
    "NodeAttribute", "Geometry", "Model",          "Pose",           "Deformer",           "Material",
    "Texture",       "Video",    "AnimationStack", "AnimationLayer", "AnimationCurveNode", "AnimationCurve"};

int64_t sn_fbx_add(sn_fbx_scene *out, sn_fbx_class which, const char *name, const char *class_name, const char *kind) {
    out->counts[which]++;
    sn_fbx_open_object(&out->file, records[which], ++out->last_id, name ? name : "", class_name, kind);
    return out->last_id;
}

void sn_fbx_link_up(sn_fbx_scene *out, int64_t child, int64_t parent, const char *property) {
    out->file.failed |= !SN_PUSH(out->scratch, out->links, out->link_count, (sn_fbx_link){child, parent, property});
}

void sn_fbx_matrix(sn_fbx_scene *out, const char *name, const sinew_matrix *matrix) {
    double columns[16] = {[15] = 1};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            columns[4 * column + row] = (double)matrix->rows[row][column] * (column == 3 ? out->unit : 1);
    sn_fbx_array(&out->file, name, 'd', columns, SN_COUNT(columns));
}

static const char *wanted_name(sn_fbx_scene *out, int node) {
    const json_object *item = sn_gltf_item(out->gltf, "nodes", node);
    const char *name = sn_json_text(item, "name", "");
    name = *name ? name : sn_json_text(sn_gltf_item(out->gltf, "meshes", sn_json_index(item, "mesh")), "name", "");
    return *name ? name : sn_arena_format(out->scratch, "Node%d", node);
}

/* Readers bind skins and clips by name, so a name goes to one node: a joint before any other. The rest get numbers. */
static sinew_status name_nodes(sn_fbx_scene *out) {
    json_object *last_numbers = json_object_new_object(); /* for each name that is taken */
    for (int pass = 0; pass < 3; pass++) {
        for (int i = 0; i < out->scene->node_count; i++) {
            if (out->nodes[i].name || (pass == 0 && !out->scene->nodes[i].joint))
                continue;
            const char *wanted = wanted_name(out, i), *name = wanted;
            int number = wanted ? sn_json_index(last_numbers, wanted) : -1;
            if (!wanted || (number > 0 && pass < 2))
                continue;
            while (name && sn_json_get(last_numbers, name))
                name = sn_arena_format(out->scratch, "%s_%d", wanted, ++number);
            sn_json_set_int(last_numbers, name ? name : wanted, 1);
            sn_json_set_int(last_numbers, wanted, sn_max_int(number, 1));
            out->nodes[i].name = name;
        }
    }
    json_object_put(last_numbers);
    return sn_arena_status(out->scratch);
}

static void write_settings(sn_fbx_scene *out) {
    static const struct {
        const char *name;
        int value;
    } axes[] = {{"UpAxis", 1},    {"UpAxisSign", 1},    {"FrontAxis", 2},      {"FrontAxisSign", 1},
                {"CoordAxis", 0}, {"CoordAxisSign", 1}, {"OriginalUpAxis", 1}, {"OriginalUpAxisSign", 1}};
    sn_fbx_file *file = &out->file;
    sn_fbx_open(file, "GlobalSettings", "");
    sn_fbx_leaf(file, "Version", "I", 1000);
    sn_fbx_open(file, "Properties70", "");
    for (size_t i = 0; i < SN_COUNT(axes); i++)
        sn_fbx_property(file, axes[i].name, "int", "Integer", "", "I", axes[i].value);
    sn_fbx_property(file, "UnitScaleFactor", "double", "Number", "", "D", 100 / out->unit);
    sn_fbx_property(file, "OriginalUnitScaleFactor", "double", "Number", "", "D", 100 / out->unit);
    sn_fbx_property(file, "TimeMode", "enum", "", "", "I", THIRTY_FRAMES_A_SECOND);
    sn_fbx_property(file, "CustomFrameRate", "double", "Number", "", "D", 30.0);
    sn_fbx_close(file);
    sn_fbx_close(file);
    sn_fbx_open(file, "Documents", "");
    sn_fbx_leaf(file, "Count", "I", 1);
    sn_fbx_open(file, "Document", "LSS", ++out->last_id, "Scene", "Scene");
    sn_fbx_leaf(file, "RootNode", "L", (int64_t)0);
    sn_fbx_close(file);
    sn_fbx_close(file);
    sn_fbx_leaf(file, "References", "");
}

/* The numbers of objects come before the objects. `ends` gets where each lies, with the total last. */
static void write_definitions(sn_fbx_file *file, size_t ends[SN_FBX_CLASSES + 1]) {
    sn_fbx_open(file, "Definitions", "");
    sn_fbx_leaf(file, "Version", "I", 100);
    sn_fbx_leaf(file, "Count", "I", 0);
    ends[SN_FBX_CLASSES] = file->size;
    sn_fbx_open(file, "ObjectType", "S", "GlobalSettings");
    sn_fbx_leaf(file, "Count", "I", 1);
    sn_fbx_close(file);
    for (int i = 0; i < SN_FBX_CLASSES; i++) {
        sn_fbx_open(file, "ObjectType", "S", records[i]);
        sn_fbx_leaf(file, "Count", "I", 0);
        ends[i] = file->size;
        sn_fbx_close(file);
    }
    sn_fbx_close(file);
}

static int64_t add_model(sn_fbx_scene *out, const char *name, const char *kind, sinew_transform local, int64_t parent) {
    sn_fbx_file *file = &out->file;
    sinew_vec3 t = local.translation, s = local.scale;
    double angles[3] = {0};
    sn_fbx_euler(local.rotation, angles);
    int64_t model = sn_fbx_add(out, SN_FBX_MODEL, name, "Model", kind);
    sn_fbx_leaf(file, "Version", "I", 232);
    sn_fbx_open(file, "Properties70", "");
    sn_fbx_property(file, "InheritType", "enum", "", "", "I", 1); /* a parent's scale acts as in glTF */
    sn_fbx_property(file, "DefaultAttributeIndex", "int", "Integer", "", "I", 0);
    sn_fbx_property(file, "Lcl Translation", "Lcl Translation", "", "A", "DDD", (double)t.x * out->unit,
                    (double)t.y * out->unit, (double)t.z * out->unit);
    sn_fbx_property(file, "Lcl Rotation", "Lcl Rotation", "", "A", "DDD", angles[0], angles[1], angles[2]);
    sn_fbx_property(file, "Lcl Scaling", "Lcl Scaling", "", "A", "DDD", (double)s.x, (double)s.y, (double)s.z);
    sn_fbx_close(file);
    sn_fbx_leaf(file, "Shading", "C", true);
    sn_fbx_leaf(file, "Culling", "S", "CullingOff");
    sn_fbx_close(file);
    sn_fbx_link_up(out, model, parent, NULL);
    return model;
}

static void add_attribute(sn_fbx_scene *out, const char *name, bool is_bone, int64_t model) {
    int64_t attribute = sn_fbx_add(out, SN_FBX_ATTRIBUTE, name, "NodeAttribute", is_bone ? "LimbNode" : "Null");
    sn_fbx_leaf(&out->file, "TypeFlags", "S", is_bone ? "Skeleton" : "Null");
    sn_fbx_close(&out->file);
    sn_fbx_link_up(out, attribute, model, NULL);
}

/* Unreal takes any node above the bones for a bone, so one that does nothing is left out. A skinned mesh ignores
   its node in glTF and not in FBX, so it goes to the top. */
static void add_node(sn_fbx_scene *out, int index, const sn_part_source *source, bool *is_bone) {
    const sn_node *node = &out->scene->nodes[index];
    const json_object *item = sn_gltf_item(out->gltf, "nodes", index);
    sn_fbx_node *made = &out->nodes[index];
    int64_t parent = node->parent < 0 ? 0 : out->nodes[node->parent].model;
    sinew_matrix matrix = sn_gltf_node_matrix(item);
    const char *name = made->name;
    bool idle = !made->moves && sn_matrix_is_identity(&matrix), skinned = source && source->skin >= 0;
    is_bone[index] = node->joint || (node->bone >= 0 && node->parent >= 0 && is_bone[node->parent]);
    if (source && !skinned && !is_bone[index]) {
        made->model = made->mesh_model = add_model(out, name, "Mesh", sn_gltf_node_transform(item), parent);
        return;
    }
    if (is_bone[index] || (skinned ? !idle && sn_json_get(item, "children") : !idle || node->bone < 0)) {
        made->model = add_model(out, name, is_bone[index] ? "LimbNode" : "Null", sn_gltf_node_transform(item), parent);
        add_attribute(out, name, is_bone[index], made->model);
    } else {
        made->model = parent;
        made->moves = false;
    }
    if (source)
        made->mesh_model = add_model(out, made->model == parent ? name : sn_arena_format(out->scratch, "%s_mesh", name),
                                     "Mesh", SN_TRANSFORM_IDENTITY, skinned ? 0 : made->model);
}

static void add_pose_node(sn_fbx_scene *out, int64_t model, const sinew_matrix *frame) {
    sn_fbx_open(&out->file, "PoseNode", "");
    sn_fbx_leaf(&out->file, "Node", "L", model);
    sn_fbx_matrix(out, "Matrix", frame);
    sn_fbx_close(&out->file);
}

/* Autodesk's reader wants each skinned mesh, each bone and every model above those. */
static void add_bind_pose(sn_fbx_scene *out, const sn_part_source *const *sources) {
    uint32_t count = 0;
    sn_fbx_add(out, SN_FBX_POSE, "BindPose", "Pose", "BindPose");
    sn_fbx_leaf(&out->file, "Type", "S", "BindPose");
    sn_fbx_leaf(&out->file, "Version", "I", 100);
    sn_fbx_leaf(&out->file, "NbPoseNodes", "I", 0);
    size_t count_end = out->file.size;
    for (int i = 0; i < out->scene->node_count; i++) {
        const sn_node *node = &out->scene->nodes[i];
        if (sources[i] && sources[i]->skin >= 0 && ++count)
            add_pose_node(out, out->nodes[i].mesh_model, &SN_MATRIX_IDENTITY);
        if (node->bone >= 0 && out->nodes[i].model != (node->parent < 0 ? 0 : out->nodes[node->parent].model) &&
            ++count)
            add_pose_node(out, out->nodes[i].model, &node->bind);
    }
    sn_fbx_patch(&out->file, count_end, count);
    sn_fbx_close(&out->file);
}

static sinew_status write_objects(sn_fbx_scene *out) {
    const sn_scene *scene = out->scene;
    const sn_part_source **sources = SN_NEW(out->scratch, const sn_part_source *, (size_t)scene->node_count);
    bool *flags = SN_NEW(out->scratch, bool, 2 * (size_t)scene->node_count), *animated = flags + scene->node_count;
    SN_TRY(sn_arena_status(out->scratch));
    sn_gltf_mark_animated(out->gltf, animated);
    for (size_t i = 0; i < scene->part_count; i++)
        sources[scene->sources[i].node] = &scene->sources[i];
    for (int i = 0; i < scene->node_count; i++) {
        int node = scene->top_down[i];
        if (scene->nodes[node].shown || scene->nodes[node].bone >= 0) {
            out->nodes[node].moves = animated[node];
            add_node(out, node, sources[node], flags);
        }
    }
    for (size_t first = 0, end = 0; first < scene->part_count; first = end) {
        while (end < scene->part_count && scene->sources[end].node == scene->sources[first].node)
            end++;
        SN_TRY(sn_fbx_add_mesh(out, first, end - first));
        SN_TRY(sn_progress(out->scratch->context, (float)end / (float)scene->part_count));
    }
    if (scene->facts.joint_count > 0)
        add_bind_pose(out, sources);
    return sn_each_take(out->scratch->context, out->gltf, sn_fbx_add_take, out);
}

static void write_links(sn_fbx_scene *out) {
    sn_fbx_open(&out->file, "Connections", "");
    for (size_t i = 0; i < out->link_count; i++) {
        const sn_fbx_link *link = &out->links[i];
        sn_fbx_leaf(&out->file, "C", link->property ? "SLLS" : "SLL", link->property ? "OP" : "OO", link->child,
                    link->parent, link->property);
    }
    sn_fbx_close(&out->file);
}

static sinew_status list_take(sn_take *take, void *data) {
    sn_fbx_scene *out = data;
    int64_t end = sn_fbx_ticks(sn_take_duration(take));
    sn_fbx_open(&out->file, "Take", "S", sn_fbx_take_name(out, take->animation));
    sn_fbx_leaf(&out->file, "FileName", "S", "");
    sn_fbx_leaf(&out->file, "LocalTime", "LL", (int64_t)0, end);
    sn_fbx_leaf(&out->file, "ReferenceTime", "LL", (int64_t)0, end);
    sn_fbx_close(&out->file);
    return SINEW_OK;
}

sinew_status sn_fbx_write(sn_arena *scratch, const sinew_model *model, bool centimetres, sn_bytes *file) {
    sn_fbx_scene out = {.file = sn_fbx_start(scratch),
                        .scratch = scratch,
                        .gltf = &model->gltf,
                        .scene = &model->scene,
                        .unit = centimetres ? 100 : 1,
                        .last_id = FIRST_ID,
                        .nodes = SN_NEW(scratch, sn_fbx_node, (size_t)model->scene.node_count),
                        .materials = SN_NEW(scratch, int64_t, model->scene.facts.material_count + 1),
                        .videos = SN_NEW(scratch, int64_t, model->scene.facts.picture_count)};
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(name_nodes(&out));
    size_t ends[SN_FBX_CLASSES + 1];
    write_settings(&out);
    write_definitions(&out.file, ends);
    sn_fbx_open(&out.file, "Objects", "");
    SN_TRY(write_objects(&out));
    sn_fbx_close(&out.file);
    uint32_t total = 1;
    for (int i = 0; i < SN_FBX_CLASSES; i++) {
        sn_fbx_patch(&out.file, ends[i], out.counts[i]);
        total += out.counts[i];
    }
    sn_fbx_patch(&out.file, ends[SN_FBX_CLASSES], total);
    write_links(&out);
    sn_fbx_open(&out.file, "Takes", "");
    sn_fbx_leaf(&out.file, "Current", "S", "");
    SN_TRY(sn_each_take(scratch->context, out.gltf, list_take, &out));
    sn_fbx_close(&out.file);
    return sn_fbx_finish(&out.file, file);
}
