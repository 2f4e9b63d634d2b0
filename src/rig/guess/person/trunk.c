/* The trunk and head as a stack of slices, and the neck as a valley in their girth. */
#include "rig/guess/person/person.h"

/* Shares of the height. */
static const float NEAR_WINDOW = 0.045f, FAR_WINDOW = 0.14f, NECK_RISE = 0.03f, NECK_SIGMA = 0.035f;

static float half_width_at(const sn_voxels *solid, int middle, int y, int z) {
    const float *cell = solid->depth + sn_voxels_cell(solid, middle, y, z);
    int run = 0;
    while (cell[run * solid->stride[0]] > 0 && cell[-run * solid->stride[0]] > 0)
        run++;
    return (float)run;
}

static sn_slice measure_slice(const sn_voxels *solid, int y) {
    int middle = sn_voxels_index(solid, 0, 0), count = solid->size[2], best = 0;
    float widths[SN_MAX_ROWS], radii[SN_MAX_ROWS] = {0};
    for (int z = 0; z < count; z++)
        widths[z] = half_width_at(solid, middle, y, z);
    for (int z = 0; z < count; z++) {
        float squared = sn_square(widths[z]);
        for (int k = 1; (float)(k * k) < squared; k++)
            squared = sn_min(squared, (float)(k * k) + sn_square(sn_min(widths[z - k], widths[z + k])));
        radii[z] = sqrtf(squared);
        best = radii[z] > radii[best] ? z : best;
    }
    if (radii[best] == 0)
        return (sn_slice){0};
    int front = best, back = best;
    float sum = 0, total = 0;
    while (widths[front + 1] > 0)
        front++;
    while (widths[back - 1] > 0)
        back--;
    for (int z = back; z <= front; z++) {
        float weight = sn_max(radii[z] - 0.8f * radii[best], 0);
        sum += weight * (float)z;
        total += weight;
    }
    sn_slice slice = {.radius = radii[best] - 0.5f, .z = solid->origin.z + sum / total};
    slice.half_width = sn_max(widths[(int)(sum / total + 0.5f)], radii[best]) - 0.5f;
    slice.front = solid->origin.z + (float)front + 0.5f;
    slice.back = solid->origin.z + (float)back - 0.5f;
    return slice;
}

static void find_side(const sn_view *view, int row, sn_slice *slice) {
    sinew_vec3 middle = {0, view->solid.origin.y + (float)row, slice->z};
    for (int side = 0; side < 2 && slice->radius > 0; side++) {
        middle.x = 0.85f * slice->radius * sn_side_sign(side); /* past whatever lies inside the body */
        float reach = fabsf(middle.x) + sn_view_ray(view, middle, sn_vec3(sn_side_sign(side), 0, 0));
        slice->side = sn_max(slice->side, sn_min(reach, slice->half_width));
    }
    float across = sn_min(sn_mix(slice->side, slice->half_width, 0.5f), 1.5f * slice->radius);
    float deep = sn_min((slice->front - slice->back) / 2, 1.5f * slice->radius);
    slice->girth = 0.5f * logf((across + 1) * (deep + 1));
}

/* How much thicker the body gets within `rows` of a row; a negative count looks down. */
static float swelling(const sn_trunk *trunk, int row, float rows) {
    float most = 0;
    for (int k = 1; (float)k <= fabsf(rows); k++) {
        int other = sn_clamp_int(rows > 0 ? row + k : row - k, 0, trunk->rows - 1);
        most = sn_max(most, trunk->slices[other].girth - trunk->slices[row].girth);
    }
    return most;
}

static float softened(float value) { return 0.5f * tanhf(value / 0.5f); }

/* From 0 to 1: whether a slice is broad and shallow. A great head may be of any shape. */
static float chestness(const sn_slice *slice, float height) {
    return sn_smoothstep(1.5f, 2, slice->half_width / (slice->radius + 0.5f)) *
           (1 - sn_smoothstep(0.09f, 0.13f, slice->radius / height));
}

void sn_measure_trunk(const sn_view *view, sn_trunk *trunk) {
    assert(view->solid.size[1] <= SN_MAX_ROWS && view->solid.size[2] <= SN_MAX_ROWS);
    *trunk = (sn_trunk){.view = view, .height = sn_max(view->high.y, 8), .rows = view->solid.size[1]};
    float volume = 1e-6f, above = 0, below = 0, chest = 0;
    for (int y = 0; y < trunk->rows; y++) {
        trunk->slices[y] = measure_slice(&view->solid, y);
        find_side(view, y, &trunk->slices[y]);
        volume += sn_square(trunk->slices[y].radius);
        below += trunk->slices[y].radius > 0.025f * trunk->height;
    }
    for (int y = trunk->rows - 1; y >= 0; y--) {
        sn_slice *slice = &trunk->slices[y];
        float near = softened(swelling(trunk, y, NEAR_WINDOW * trunk->height));
        float over = softened(swelling(trunk, y, FAR_WINDOW * trunk->height));
        float under = softened(swelling(trunk, y, -FAR_WINDOW * trunk->height));
        /* What is above a neck must be enough for a head, and not an ear or a plume. */
        slice->neckness =
            (1 * near + over + 0.6f * under + 2 * sqrtf(over * under)) * sn_smoothstep(0, 0.08f, above / volume);
        /* What is below it must be a trunk, and not the gap between the legs. */
        slice->neckness *= sn_smoothstep(0.08f, 0.2f, below / trunk->height);
        /* What is much wider than it is deep is a chest with shoulders, and the narrow place under it is a waist. */
        slice->neckness *= 1 - 0.6f * sn_smoothstep(0.2f, 0.35f, chest / (above + 1e-6f));
        chest += sn_square(slice->radius) * chestness(slice, trunk->height);
        below -= slice->radius > 0.025f * trunk->height;
        above += sn_square(slice->radius);
    }
}

float sn_chest_half_width(const sn_trunk *trunk, float shoulder_y, float arm_radius) {
    float least = INFINITY, span = sn_min(sn_max(2 * arm_radius, 0.1f * trunk->height), 0.25f * shoulder_y);
    for (int i = 0; (float)i <= span; i++) {
        const sn_slice *slice = sn_slice_at(trunk, shoulder_y - 0.7f * arm_radius - (float)i);
        float width = sn_mix(slice->side, sn_min(slice->side, 1.6f * slice->radius), 0.7f);
        if (slice->radius > 0)
            least = sn_min(least, width + 0.15f * (float)i);
    }
    return least < INFINITY ? least : 0.1f * trunk->height;
}

float sn_neck_clarity(const sn_trunk *trunk, float chin_y) {
    float clearest = 0;
    for (int row = 0; row < trunk->rows; row++) {
        float off = (trunk->view->solid.origin.y + (float)row - chin_y) / (2 * NECK_SIGMA * trunk->height);
        clearest = sn_max(clearest, trunk->slices[row].neckness * (1 - off * off));
    }
    return sn_smoothstep(0.2f, 0.8f, clearest);
}

/* Without a neck, the head is the top of the body, and not much taller than it is wide. */
static float neckless_chin(const sn_trunk *trunk, float shoulder_y) {
    float radius = 0, crown = shoulder_y;
    for (; crown < trunk->height && sn_slice_at(trunk, crown)->radius > 0.4f * radius; crown++)
        radius = sn_max(radius, sn_slice_at(trunk, crown)->radius);
    return sn_min(crown - 2.1f * radius, sn_mix(shoulder_y, crown, 0.4f));
}

float sn_find_neck(const sn_trunk *trunk, float shoulder_y, float arm_radius, float *chin_y) {
    float expected = shoulder_y + arm_radius + NECK_RISE * trunk->height, least = INFINITY;
    *chin_y = expected;
    float clearest = 0;
    for (int row = 0; row < trunk->rows; row++) {
        float y = trunk->view->solid.origin.y + (float)row;
        float off = (y - expected) / (NECK_SIGMA * trunk->height);
        float cost = logf(1 + off * off / 2) +
                     sn_misfit(y, shoulder_y + 0.5f * arm_radius, INFINITY, 0.015f * trunk->height) -
                     2 * trunk->slices[row].neckness;
        clearest = sn_max(clearest, y > shoulder_y ? trunk->slices[row].neckness / (1 + off * off / 30) : 0);
        if (cost < least) {
            least = cost;
            *chin_y = y;
        }
    }
    *chin_y = sn_mix(sn_max(neckless_chin(trunk, shoulder_y), *chin_y), *chin_y, sn_smoothstep(0.1f, 0.4f, clearest));
    return least;
}
