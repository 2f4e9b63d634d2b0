/* Measures the trunk and the legs by cutting through the solid. Both the guess and the skeleton use these. */
#include "rig/quadruped/quadruped.h"

static const sinew_vec3 UP = {0, 1, 0}, DOWN = {0, -1, 0};

/* The deepest point of an upright cut. It lies within `reach` of `height`, and near to that and to the mirror plane. */
static sinew_vec3 deepest_at(const sn_view *view, float z, float height, float reach, float pull, float *depth) {
    const sn_voxels *solid = &view->solid;
    int slice = sn_voxels_index(solid, 2, z);
    sinew_vec3 best = {0, height, z};
    float best_score = -INFINITY;
    *depth = 0;
    for (int y = sn_voxels_index(solid, 1, height - reach); y <= sn_voxels_index(solid, 1, height + reach); y++)
        for (int x = 0; x < solid->size[0]; x++) {
            float here = solid->depth[sn_voxels_cell(solid, x, y, slice)];
            sinew_vec3 point = sn_voxels_point(solid, x, y, slice);
            float score = here - 0.5f * fabsf(point.x) - pull * fabsf(point.y - height);
            if (here > 0 && score > best_score) {
                best_score = score;
                best = sn_vec3(point.x, point.y, z);
                *depth = here;
            }
        }
    return best;
}

sn_trunk sn_animal_trunk(const sn_view *view, float rear, float front) {
    sn_trunk trunk;
    trunk.middle = deepest_at(view, (rear + front) / 2, view->high.y / 2, view->high.y, 0.05f, &trunk.radius);
    trunk.radius = sn_max(trunk.radius, 1);
    float below = sn_max(sn_voxels_run(&view->solid, trunk.middle, DOWN), 0.5f);
    float above = sn_max(sn_voxels_run(&view->solid, trunk.middle, UP), 0.5f);
    /* Beyond this lies a hump, a rider or long hair. */
    float most = 1.7f * trunk.radius;
    trunk.belly = trunk.middle.y - sn_min(below, most);
    trunk.back = trunk.middle.y + sn_min(above, most);
    trunk.middle.y = (trunk.belly + trunk.back) / 2;
    return trunk;
}

sn_girth sn_animal_girth(const sn_view *view, const sn_trunk *trunk, float z) {
    float radius, usual = trunk->back - trunk->belly;
    sinew_vec3 inside = deepest_at(view, z, trunk->middle.y, 0.4f * usual, 0.3f, &radius);
    if (radius == 0)
        return (sn_girth){{trunk->middle.x, trunk->belly, z}, usual};
    float under = inside.y - sn_min(sn_voxels_run(&view->solid, inside, DOWN), sn_max(1.6f * radius, 0.5f * usual));
    float over = sn_min(inside.y + sn_voxels_run(&view->solid, inside, UP), trunk->back + 0.3f * usual);
    under = sn_min(under, trunk->belly + 0.3f * usual);
    return (sn_girth){{inside.x, under, z}, sn_clamp(over - under, 1, 1.2f * usual)};
}

/* Mean shift. Depth counts only up to the leg's own, so that the deeper trunk beside it does not draw it in. */
sinew_vec3 sn_animal_leg_middle(const sn_view *view, sinew_vec3 point, float reach) {
    const sn_voxels *solid = &view->solid;
    int y = sn_voxels_index(solid, 1, point.y);
    for (int round = 0; round < 3; round++) {
        sinew_vec3 sum = {0, 0, 0};
        float total = 0;
        for (int z = sn_voxels_index(solid, 2, point.z - reach); z <= sn_voxels_index(solid, 2, point.z + reach); z++)
            for (int x = sn_voxels_index(solid, 0, point.x - reach); x <= sn_voxels_index(solid, 0, point.x + reach);
                 x++) {
                sinew_vec3 place = sn_voxels_point(solid, x, y, z);
                place.y = point.y;
                float weight = sn_min(solid->depth[sn_voxels_cell(solid, x, y, z)], 0.5f * reach) *
                               sn_clamp(reach - sn_distance(place, point), 0, 1);
                if (place.x * point.x < 0)
                    continue;
                sum = sn_add_scaled(sum, place, weight);
                total += weight;
            }
        if (total > 0)
            point = sn_vec3(sum.x / total, point.y, sum.z / total);
    }
    return point;
}

sinew_status sn_animal_medial_axis(sn_arena *scratch, const sn_view *view, sinew_vec3 from, sinew_vec3 to,
                                   sn_axis *axis) {
    const float reach = 8;
    const sn_voxels *solid = &view->solid;
    int start = sn_voxels_nearest(solid, from, reach), goal = sn_voxels_nearest(solid, to, reach), first = axis->count;
    sn_paths paths = {0};
    if (start >= 0 && goal >= 0) /* from the thin end, the search reaches its goal before it floods the trunk */
        SN_TRY(sn_voxels_paths(scratch, solid, (sn_path_options){.source = start, .target = goal, .medial = true},
                               &paths));
    if (!paths.distance || !isfinite(paths.distance[goal])) {
        sn_axis_add(axis, from, 1);
        sn_axis_add(axis, to, 1);
        return SINEW_OK;
    }
    for (int cell = goal; cell >= 0; cell = paths.previous[cell])
        sn_axis_add(axis, sn_voxels_middle(solid, cell), 0);
    for (int low = first, high = axis->count - 1; low < high; low++, high--) {
        sinew_vec3 kept = axis->points[low];
        axis->points[low] = axis->points[high];
        axis->points[high] = kept;
    }
    for (int i = first; i < axis->count; i++)
        axis->radii[i] = solid->depth[sn_voxels_cell_at(solid, axis->points[i])] - 0.5f;
    for (int round = 0; round < 3; round++) /* smooths away the grid's steps */
        for (int i = first + 1; i + 1 < axis->count; i++)
            axis->points[i] = sn_lerp(axis->points[i], sn_lerp(axis->points[i - 1], axis->points[i + 1], 0.5f), 0.5f);
    return SINEW_OK;
}

sinew_vec3 sn_animal_muzzle_end(const sn_view *view, sinew_vec3 head, sinew_vec3 nose) {
    sinew_vec3 forward = sn_unit_or(sn_sub(nose, head), sn_vec3(0, 0, 1));
    float radius = sn_max(sn_voxels_depth(&view->solid, head), 1), length = sn_voxels_run(&view->solid, head, forward);
    if (sn_voxels_nearest(&view->solid, nose, 2) >= 0) /* the way may lead through an open mouth */
        length = 1.3f * length + radius;
    return sn_add_scaled(head, forward, sn_min(sn_distance(head, nose), sn_max(length, radius)));
}

float sn_axis_length(const sn_axis *axis, int last) {
    float length = 0;
    for (int i = 0; i < last; i++)
        length += sn_distance(axis->points[i], axis->points[i + 1]);
    return length;
}

int sn_axis_nearest(const sn_axis *axis, sinew_vec3 point) {
    int best = 0;
    for (int i = 1; i < axis->count; i++)
        if (sn_distance(axis->points[i], point) < sn_distance(axis->points[best], point))
            best = i;
    return best;
}

sinew_vec3 sn_axis_point(const sn_axis *axis, float share) {
    float left = share * sn_axis_length(axis, axis->count - 1);
    for (int i = 0; i + 1 < axis->count; i++) {
        float step = sn_distance(axis->points[i], axis->points[i + 1]);
        if (left < step)
            return sn_lerp(axis->points[i], axis->points[i + 1], left / step);
        left -= step;
    }
    return sn_axis_end(axis);
}
