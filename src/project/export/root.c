/* A top bone on the floor, which takes the travel and the turning out of the bones below it. No joint moves. */
#include "project/export/steps.h"

enum { MOST_NEIGHBOURS = 256, MOST_PARTS = 4 };
#define TURN_PER_KEY 0.05f
#define SMOOTHING 0.7f /* seconds each way: a gait's sway stays on the hips */
#define SWAY 0.2f      /* of the hips' height: a body that strays less from a straight path is taken to follow it */
#define SWAY_ANGLE 0.6f
#define DRIFT 0.02f /* of the hips' height, or radians: less than this from start to end is none */

typedef struct rooting {
    const sn_exporting *export;
    sn_gltf *gltf;
    const sn_scene *scene;
    int hips, root, holder; /* nodes; the holder is the root's parent */
    bool *carried;          /* for each old node: it hangs directly from the root */
    sinew_matrix frame;     /* the root's at rest */
    float hip_height;
} rooting;

/* The mean around one time of values that repeat, and are the same at both ends. */
static float mean_around(const float *times, const float *values, size_t count, size_t at) {
    float span = times[count - 1] - times[0], reach = sn_min(SMOOTHING, span), sum = values[at], total = 1;
    for (int way = -1; way <= 1; way += 2) {
        float distance = 0;
        for (size_t k = at, steps = 0; distance < reach && steps < MOST_NEIGHBOURS; steps++) {
            k = k == (way < 0 ? 0 : count - 1) ? count - 1 - k : k;
            size_t next = way < 0 ? k - 1 : k + 1;
            distance += fabsf(times[next] - times[k]);
            float weight = sn_max(1 - distance / reach, 0);
            sum += weight * values[k = next];
            total += weight;
        }
    }
    return sum / total;
}

/* A straight line from start to end, plus the slow part of what is left, if that is more than sway. */
static sinew_status smooth_path(sn_arena *arena, const float *times, float *values, size_t count, float sway,
                                float drift) {
    float first = values[0], change = values[count - 1] - first, span = sn_max(times[count - 1] - times[0], 1e-6f);
    float *left = SN_NEW(arena, float, count), *slow = SN_NEW(arena, float, count), farthest = 0;
    SN_TRY(sn_arena_status(arena));
    for (size_t i = 0; i < count; i++)
        left[i] = values[i] - first - change * (times[i] - times[0]) / span;
    for (size_t i = 0; i < count; i++) {
        slow[i] = mean_around(times, left, count, i);
        farthest = sn_max(farthest, fabsf(slow[i] - slow[0]));
    }
    for (size_t i = 0; i < count; i++)
        values[i] = (fabsf(first) > sway ? first : 0) + (farthest > sway ? slow[i] - slow[0] : 0) +
                    (fabsf(change) > drift ? change * (times[i] - times[0]) / span : 0);
    return SINEW_OK;
}

/* The hips' way over the floor, in character space, and their turn since the start. A body that is upside down has
   no heading, so it keeps the last. */
static void follow_hips(const rooting *job, const sn_take *take, const float *times, size_t count, float *path[3]) {
    sinew_quat upright = sn_quat_inverse(job->export->orientation);
    sinew_transform rest = sn_matrix_decompose(&job->scene->nodes[job->hips].bind);
    float heading = 0, start = 0;
    for (size_t i = 0; i < count; i++) {
        sinew_matrix frame = sn_take_frame(take, job->scene, job->hips, times[i]);
        sinew_transform now = sn_matrix_decompose(&frame);
        sinew_vec3 shift = sn_rotate(upright, sn_sub(now.translation, rest.translation));
        sinew_quat turn = sn_quat_mul(now.rotation, sn_quat_inverse(rest.rotation));
        turn = sn_quat_mul(upright, sn_quat_mul(turn, job->export->orientation));
        if (turn.y * turn.y + turn.w * turn.w > 0.4f)
            heading += remainderf(2 * atan2f(turn.y, turn.w) - heading, 2 * SN_PI);
        start = i == 0 ? heading : start;
        path[0][i] = shift.x;
        path[1][i] = heading - start;
        path[2][i] = shift.z;
    }
}

static sinew_status trace_root(const rooting *job, sn_take *take, const float *times, size_t count,
                               sinew_matrix **traced) {
    sn_arena *arena = &take->keys.memory;
    sinew_matrix *frames = *traced = SN_NEW(arena, sinew_matrix, count);
    float *path[3] = {SN_NEW(arena, float, count), SN_NEW(arena, float, count), SN_NEW(arena, float, count)};
    SN_TRY(sn_arena_status(arena));
    follow_hips(job, take, times, count, path);
    for (int k = 0; k < 3; k++)
        SN_TRY(smooth_path(arena, times, path[k], count, k == 1 ? SWAY_ANGLE : SWAY * job->hip_height,
                           DRIFT * (k == 1 ? 1 : job->hip_height)));
    sinew_transform rest = sn_matrix_decompose(&job->frame);
    float distance = 0;
    for (size_t i = 0; i < count; i++) {
        sinew_vec3 shift = sn_rotate(job->export->orientation, sn_vec3(path[0][i], 0, path[2][i]));
        sinew_quat turn = sn_quat_about(sn_export_up(job->export), path[1][i]);
        frames[i] = sn_matrix_rigid(sn_add(rest.translation, shift), sn_quat_mul(turn, rest.rotation));
        distance += i ? hypotf(path[0][i] - path[0][i - 1], path[2][i] - path[2][i - 1]) : 0;
    }
    job->export->ground_speeds[take->animation] = count > 1 ? distance / (times[count - 1] - times[0]) : 0;
    return SINEW_OK;
}

static sinew_transform new_rest(const rooting *job, int node) {
    sinew_matrix above = job->holder < 0 ? SN_MATRIX_IDENTITY : job->scene->nodes[job->holder].bind;
    return node == job->root ? sn_frame_within(&above, &job->frame)
                             : sn_frame_within(&job->frame, &job->scene->nodes[node].bind);
}

/* A turn that two bones share does not blend between keys as it did on one, so a fast one needs more keys. */
static int parts_needed(const sinew_matrix *frames, size_t count) {
    float fastest = 0;
    for (size_t i = 1; i < count; i++)
        fastest = sn_max(fastest, sn_angle(sn_matrix_column(&frames[i - 1], 0), sn_matrix_column(&frames[i], 0)));
    return (int)sn_clamp(ceilf(fastest / TURN_PER_KEY), 1, MOST_PARTS);
}

static sinew_status root_take(sn_take *take, void *data) {
    const rooting *job = data;
    float *times;
    size_t count;
    sinew_matrix *frames;
    SN_TRY(sn_take_dense_times(take, 1, &times, &count));
    SN_TRY(trace_root(job, take, times, count, &frames));
    int parts = parts_needed(frames, count);
    if (parts > 1) {
        SN_TRY(sn_take_dense_times(take, parts, &times, &count));
        SN_TRY(trace_root(job, take, times, count, &frames));
    }
    sinew_transform *keys = SN_NEW(&take->keys.memory, sinew_transform, count);
    SN_TRY(sn_arena_status(&take->keys.memory));
    for (int node = 0; node <= take->node_count; node++) {
        bool is_root = node == job->root;
        if (!is_root && (node == take->node_count || !job->carried[node]))
            continue;
        for (size_t i = 0; i < count; i++) {
            sinew_matrix other = sn_take_frame(take, job->scene, is_root ? job->holder : node, times[i]);
            keys[i] = is_root ? sn_frame_within(&other, &frames[i]) : sn_frame_within(&frames[i], &other);
        }
        SN_TRY(sn_take_set_keys(take, job->gltf, node, times, keys, count, new_rest(job, node)));
    }
    sn_gltf_tidy_samplers(sn_gltf_item(job->gltf, "animations", take->animation));
    return SINEW_OK;
}

static sinew_status find_weighted(sn_arena *scratch, const sn_gltf *gltf, const sn_scene *scene, bool *weighted) {
    sinew_weights *weights;
    SN_TRY(sn_scene_weights(scratch->context, gltf, scene, &weights));
    size_t slots = sinew_weights_vertex_count(weights) * (size_t)sinew_weights_influences(weights);
    for (size_t i = 0; i < slots; i++)
        weighted[sinew_weights_bones(weights)[i]] |= sinew_weights_shares(weights)[i] > 0;
    sinew_weights_destroy(weights);
    return SINEW_OK;
}

static bool is_left(json_object *child, int index, void *data) {
    (void)index;
    return !((const rooting *)data)->carried[sn_json_as_index(child)];
}

/* A top joint that has no weight, above the hips, is the root already. Otherwise one goes above the top joints. */
static sinew_status choose_root(rooting *job, sn_arena *scratch) {
    const sn_scene *scene = job->scene;
    const sinew_bone *bones = scene->skeleton->bones;
    bool *weighted = SN_NEW(scratch, bool, (size_t)scene->skeleton->count);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(find_weighted(scratch, job->gltf, scene, weighted));
    int hips = sn_hips_of(job->export->anatomy);
    for (int i = 0; hips < 0 && i < scene->skeleton->count; i++)
        hips = weighted[i] || i + 1 == scene->skeleton->count ? i : -1;
    int top = hips;
    for (int above = bones[hips].parent; above >= 0; above = bones[above].parent)
        top = bones[above].deforms ? above : top;
    bool reused = top != hips && !weighted[top] && sn_gltf_node_primitives(job->gltf, scene->node_of_bone[top]) == NULL;
    for (int i = 0; reused && i < scene->skeleton->count; i++)
        reused = !weighted[i] || sn_bone_is_under(scene->skeleton, i, top);
    job->hips = scene->node_of_bone[hips];
    job->holder = scene->nodes[scene->node_of_bone[top]].parent;
    job->root = reused ? scene->node_of_bone[top] : scene->node_count;
    for (int i = 0; i < scene->node_count; i++)
        job->carried[i] = reused ? scene->nodes[i].parent == job->root
                                 : scene->nodes[i].parent == job->holder && scene->nodes[i].bone >= 0;
    return SINEW_OK;
}

/* The root has no weight, so its inverse bind matrices may change with its frame. */
static sinew_status rebind_root(rooting *job, sn_arena *scratch) {
    for (int skin = 0; skin < sn_gltf_count(job->gltf, "skins"); skin++) {
        const json_object *joints = sn_json_get(sn_gltf_item(job->gltf, "skins", skin), "joints");
        sinew_matrix *binds = sn_gltf_inverse_binds(scratch, job->gltf, skin);
        SN_TRY(sn_arena_status(scratch));
        for (int i = 0; i < sn_json_count(joints); i++)
            if (sn_json_as_index(sn_json_at(joints, i)) == job->root)
                sn_matrix_invert(&job->frame, &binds[i]);
        SN_TRY(sn_gltf_set_inverse_binds(job->gltf, skin, binds, sn_json_count(joints)));
    }
    return sn_list_joint(scratch, job->gltf, job->root, &job->frame);
}

static void hang_from_new_root(rooting *job) {
    sn_gltf *gltf = job->gltf;
    sn_gltf_add_named(gltf, "nodes", NULL, NULL);
    for (int i = 0; job->holder < 0 && i < sn_gltf_count(gltf, "scenes"); i++) {
        json_object *scene = sn_gltf_item(gltf, "scenes", i);
        int before = sn_json_count(sn_json_get(scene, "nodes"));
        sn_json_filter(scene, "nodes", is_left, job);
        if (scene != sn_gltf_shown_scene(gltf) && sn_json_count(sn_json_get(scene, "nodes")) < before)
            sn_json_push(sn_json_need_array(scene, "nodes"), json_object_new_int(job->root));
    }
    sn_json_filter(sn_gltf_item(gltf, "nodes", job->holder), "children", is_left, job);
    sn_gltf_attach(gltf, job->root, job->holder);
    for (int i = 0; i < job->scene->node_count; i++)
        if (job->carried[i])
            sn_gltf_attach(gltf, i, job->root);
}

sinew_status sn_add_root(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch, void *data) {
    rooting job = {data, gltf, scene, .carried = SN_NEW(scratch, bool, (size_t)scene->node_count)};
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(choose_root(&job, scratch));
    sinew_vec3 floor = sn_floor_point(job.export, scene);
    float low, high;
    sn_measure_along(&scene->mesh, sn_export_up(job.export), &low, &high);
    job.frame = sn_matrix_rigid(floor, job.export->orientation);
    job.hip_height = sn_max(sn_distance(sn_matrix_column(&scene->nodes[job.hips].bind, 3), floor), (high - low) / 4);
    SN_TRY(sn_each_take(context, gltf, root_take, &job));
    if (job.root == scene->node_count)
        hang_from_new_root(&job);
    for (int i = 0; i <= scene->node_count; i++)
        if (i == job.root || (i < scene->node_count && job.carried[i]))
            sn_gltf_set_node_transform(sn_gltf_item(gltf, "nodes", i), new_rest(&job, i));
    const sinew_export_options *options = job.export->options;
    bool taken = sinew_skeleton_find(scene->skeleton, "Root") >= 0 &&
                 scene->node_of_bone[sinew_skeleton_find(scene->skeleton, "Root")] != job.root;
    const char *name = job.export->anatomy->plan == SINEW_PLAN_QUADRUPED || (taken && !sn_exports_person(job.export))
                           ? "Ground"
                       : options->names == SINEW_NAMES_UNREAL ? "root"
                                                              : "Root";
    ((sn_exporting *)data)->root = job.root;
    SN_TRY(sn_claim_name(scratch, gltf, job.root, name));
    return rebind_root(&job, scratch);
}
