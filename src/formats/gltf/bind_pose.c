/* The pose in which a model was bound, which its nodes may have left.

   Inverse bind matrices give the joints in the space of the skin's vertices. What is not stored is where that space
   lies in the scene: its placement. Each joint that still stands as it was bound tells it, so the joints vote. */
#include "base/maths.h"
#include "formats/model.h"

enum { MOST_VOTERS = 128, MOST_FRAMES = 16 };
#define AGREEMENT 1e-3f /* relative to the matrices' scale */
#define ROUNDING 2e-5f
#define TOLERATED_DISSENT 1.3f /* as a multiple of the most typical vote's */

static float size_of(const sinew_matrix *m) {
    return (sn_length(sn_matrix_column(m, 0)) + sn_length(sn_matrix_column(m, 1)) + sn_length(sn_matrix_column(m, 2))) /
           3;
}

static float turn_difference(const sinew_matrix *a, const sinew_matrix *b) {
    float sum = 0;
    for (int column = 0; column < 3; column++)
        sum += sn_distance_squared(sn_matrix_column(a, column), sn_matrix_column(b, column));
    return sqrtf(sum);
}

static float shift_difference(const sinew_matrix *a, const sinew_matrix *b) {
    return sn_distance(sn_matrix_column(a, 3), sn_matrix_column(b, 3));
}

/* Turns the matrix square to the axes if it is within about 30 degrees of that, keeping the image of `pivot`. */
static sinew_matrix squared(sinew_matrix matrix, sinew_vec3 pivot) {
    float size = size_of(&matrix), units = 0;
    sinew_matrix square = {0};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            float unit = roundf(matrix.rows[row][column] / size);
            square.rows[row][column] = unit * size;
            units += fabsf(unit);
        }
    }
    if (units != 3 || sn_matrix_determinant(&square) == 0)
        return matrix;
    sinew_vec3 shift = sn_sub(sn_matrix_point(&matrix, pivot), sn_matrix_vector(&square, pivot));
    for (int row = 0; row < 3; row++)
        square.rows[row][3] = sn_component(shift, row);
    return square;
}

typedef struct ballot {
    sinew_matrix votes[MOST_VOTERS];
    int nodes[MOST_VOTERS];
    int count;
    float reach; /* of the joints, in model units */
} ballot;

/* How far a placement lies from all the votes together. */
static float dissent(const ballot *box, const sinew_matrix *placement) {
    float sum = 0, size = size_of(placement);
    for (int i = 0; i < box->count; i++)
        sum += turn_difference(placement, &box->votes[i]) / size +
               shift_difference(placement, &box->votes[i]) / sn_max(box->reach, 1e-30f);
    return sum;
}

static int most_typical(const ballot *box) {
    int best = 0;
    float least = INFINITY;
    for (int i = 0; i < box->count; i++) {
        float sum = dissent(box, &box->votes[i]);
        if (sum < least) {
            least = sum;
            best = i;
        }
    }
    return best;
}

static bool is_near(const ballot *box, const sinew_matrix *a, const sinew_matrix *b, float turn, float shift) {
    return turn_difference(a, b) <= turn * size_of(a) && shift_difference(a, b) <= shift * box->reach;
}

/* The true placement is nearly always the identity, or the frame of the mesh or of a node above the joints. */
static int list_frames(const sn_scene *scene, int joint, int holder, sinew_matrix frames[MOST_FRAMES]) {
    int count = 0;
    frames[count++] = SN_MATRIX_IDENTITY;
    if (holder >= 0)
        frames[count++] = scene->nodes[holder].rest;
    for (int above = joint; above >= 0 && count < MOST_FRAMES; above = scene->nodes[above].parent)
        if (!scene->nodes[above].joint)
            frames[count++] = scene->nodes[above].rest;
    return count;
}

static sinew_matrix elect(const ballot *box, const sn_scene *scene, int holder) {
    int typical = most_typical(box), agreeing = 0;
    sinew_matrix winner = box->votes[typical], inverse, frames[MOST_FRAMES];
    if (!sn_matrix_invert(&winner, &inverse))
        return SN_MATRIX_IDENTITY;
    for (int i = 0; i < box->count; i++)
        agreeing += is_near(box, &winner, &box->votes[i], AGREEMENT, AGREEMENT);
    bool posed = 2 * agreeing <= box->count;
    float tolerated = TOLERATED_DISSENT * dissent(box, &winner), size = size_of(&winner);
    if (posed)
        winner =
            squared(winner, sn_matrix_point(&inverse, sn_matrix_column(&scene->nodes[box->nodes[typical]].rest, 3)));
    int count = list_frames(scene, box->nodes[typical], holder, frames);
    for (int i = 0; i < count; i++)
        if (is_near(box, &winner, &frames[i], posed ? 0.05f : ROUNDING, posed ? 0.25f : ROUNDING))
            return frames[i];
    for (int i = count - 1; posed && i >= 0; i--) { /* in a wild pose no vote is worth much */
        if (fabsf(size_of(&frames[i]) - size) <= 0.05f * size && dissent(box, &frames[i]) <= tolerated) {
            tolerated = dissent(box, &frames[i]);
            winner = frames[i];
        }
    }
    return winner;
}

static sinew_matrix find_placement(const sn_scene *scene, const json_object *joints, const sinew_matrix *inverse_binds,
                                   const bool *bound, int holder) {
    int count = sn_json_count(joints);
    ballot box = {.count = sn_min_int(count, MOST_VOTERS)};
    for (int i = 0; i < count; i++) { /* an earlier skin has settled it */
        int node = sn_json_as_index(sn_json_at(joints, i));
        sinew_matrix placement = sn_matrix_mul(&scene->nodes[node].bind, &inverse_binds[i]), inverse;
        if (bound[node] && sn_matrix_invert(&placement, &inverse))
            return placement;
    }
    for (int i = 0; i < box.count; i++) {
        int joint = (int)((int64_t)i * count / box.count);
        box.nodes[i] = sn_json_as_index(sn_json_at(joints, joint));
        const sinew_matrix *rest = &scene->nodes[box.nodes[i]].rest;
        box.votes[i] = sn_matrix_mul(rest, &inverse_binds[joint]);
        box.reach = sn_max(box.reach, 2 * shift_difference(rest, &scene->nodes[box.nodes[0]].rest));
    }
    return elect(&box, scene, holder);
}

static sinew_status bind_skin(sn_arena *scratch, const sn_gltf *gltf, sn_scene *scene, int skin, int holder,
                              bool *bound) {
    const json_object *joints = sn_json_get(sn_gltf_item(gltf, "skins", skin), "joints");
    sinew_matrix *inverse_binds = sn_gltf_inverse_binds(scratch, gltf, skin);
    SN_TRY(sn_arena_status(scratch));
    sinew_matrix placement = scene->skin_placements[skin] = find_placement(scene, joints, inverse_binds, bound, holder);
    for (int i = 0; i < sn_json_count(joints); i++) {
        int node = sn_json_as_index(sn_json_at(joints, i));
        sinew_matrix frame;
        if (!bound[node] && sn_matrix_invert(&inverse_binds[i], &frame)) {
            scene->nodes[node].bind = sn_matrix_mul(&placement, &frame);
            bound[node] = true;
        }
    }
    sn_arena_release(scratch, inverse_binds);
    return sn_progress(scratch->context, 1);
}

sinew_status sn_scene_find_bind_pose(sn_arena *scratch, const sn_gltf *gltf, sn_scene *scene) {
    int skin_count = sn_gltf_count(gltf, "skins");
    bool *bound = SN_NEW(scratch, bool, (size_t)scene->node_count);
    int *holders = SN_NEW(scratch, int, (size_t)skin_count); /* a node that has the skin, plus one */
    SN_TRY(sn_arena_status(scratch));
    for (int i = 0; i < scene->node_count; i++)
        if (sn_json_index(sn_gltf_item(gltf, "nodes", i), "skin") >= 0)
            holders[sn_json_index(sn_gltf_item(gltf, "nodes", i), "skin")] = i + 1;
    scene->skin_placements = SN_NEW(&scene->memory, sinew_matrix, (size_t)skin_count);
    SN_TRY(sn_arena_status(&scene->memory));
    for (int skin = 0; skin < skin_count; skin++) {
        const json_object *joints = sn_json_get(sn_gltf_item(gltf, "skins", skin), "joints");
        for (int i = 0; i < sn_json_count(joints); i++)
            scene->nodes[sn_json_as_index(sn_json_at(joints, i))].joint = true;
    }
    for (int skin = 0; skin < skin_count; skin++)
        SN_TRY(bind_skin(scratch, gltf, scene, skin, holders[skin] - 1, bound));
    for (int i = 0; i < scene->node_count; i++) {
        int index = scene->top_down[i];
        sn_node *node = &scene->nodes[index];
        if (bound[index])
            continue;
        sinew_matrix local = sn_gltf_node_matrix(sn_gltf_item(gltf, "nodes", index));
        node->bind = node->parent < 0 ? local : sn_matrix_mul(&scene->nodes[node->parent].bind, &local);
    }
    return SINEW_OK;
}
