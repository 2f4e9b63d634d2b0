/* Finds the nose and the joint where the neck meets the skull, among horns, tusks, beards and jaws. */
#include "rig/quadruped/quadruped.h"

static const float THINNEST_MUZZLE = 0.18f; /* in radii of the trunk; horns and antlers are thinner */
static const float THINNEST_SKULL = 0.3f;   /* the same; what is thinner and never swells is an elephant's trunk */
static const float HEAD_IN_RADII = 3.2f;    /* from the nose to the joint, in the head's own radii */
static const float HEAD_IN_TRUNKS = 1.7f;   /* the same, in the trunk's radii */

static const float SHORTEST_NECK = 0.3f; /* in radii of the trunk; any shorter, and nothing shows where the head ends */
static const float CONFLICTING_CUES = 4;

static bool ahead_of_legs(const sn_animal *animal, sinew_vec3 point) {
    if (point.z < animal->front - 0.5f * animal->trunk.radius)
        return false;
    for (int leg = 0; leg < SN_FIRST_BACK_LEG; leg++) {
        const sn_axis *axis = &animal->legs[leg].axis;
        int level = sn_max_int((int)(point.y - axis->points[0].y + 0.5f), 0);
        if (level < axis->count && sn_distance(point, axis->points[level]) < 2.2f * axis->radii[level] + 2 &&
            point.x / axis->points[level].x > 0.3f)
            return false;
    }
    return true;
}

/* The farthest place ahead that thick flesh leads to: somewhere in the skull or the muzzle. An antler's fork is as
   thick, but its stem is not. */
static sinew_status find_muzzle(sn_arena *scratch, const sn_animal *animal, sinew_vec3 *muzzle) {
    const sn_voxels *solid = &animal->view->solid;
    float best_score = -INFINITY, thinnest = sn_max(THINNEST_MUZZLE * animal->trunk.radius, 1.5f);
    int *groups = NULL, middle = sn_voxels_cell_at(solid, animal->trunk.middle);
    if (!animal->rough)
        SN_TRY(sn_voxels_label(scratch, solid, thinnest, INFINITY, &groups));
    for (int i = 0; i < animal->from_trunk.reached; i++) {
        int cell = animal->from_trunk.order[i];
        bool fork = groups && groups[cell] != groups[middle] && solid->depth[cell] < 2 * thinnest;
        if (solid->depth[cell] < thinnest || fork)
            continue;
        sinew_vec3 point = sn_voxels_middle(solid, cell);
        float score =
            animal->from_trunk.distance[cell] + 2 * solid->depth[cell] + 0.7f * point.z - 0.5f * fabsf(point.x);
        if (point.y < sn_mix(animal->ground, animal->trunk.middle.y, 0.45f)) /* a paw that is stretched out */
            score -= animal->view->high.z - animal->view->low.z;
        if (score > best_score && ahead_of_legs(animal, point)) {
            best_score = score;
            *muzzle = point;
        }
    }
    return SINEW_OK;
}

/* Whether the way from the trunk to a cell leads through the same flesh as a place that is `distance` along it. */
static bool lies_beyond(const sn_animal *animal, int cell, sinew_vec3 place, float distance) {
    const sn_paths *paths = &animal->from_trunk;
    while (paths->previous[cell] >= 0 && paths->distance[cell] > distance)
        cell = paths->previous[cell];
    const sn_voxels *solid = &animal->view->solid;
    sinew_vec3 offset = sn_sub(sn_voxels_middle(solid, cell), place);
    float reach = sn_max(2 * sn_voxels_depth(solid, place), sn_voxels_run(solid, place, sn_unit(offset)));
    return sn_length(offset) < reach + 3;
}

/* Noses point forward or down; horns and ears go up and out. */
static sinew_vec3 find_nose(const sn_animal *animal, sinew_vec3 muzzle) {
    const sn_voxels *solid = &animal->view->solid;
    sinew_vec3 best = muzzle;
    float best_score = -INFINITY, least = animal->from_trunk.distance[sn_voxels_cell_at(solid, muzzle)];
    for (int i = animal->from_trunk.reached - 1;
         i >= 0 && animal->from_trunk.distance[animal->from_trunk.order[i]] >= least; i--) {
        int cell = animal->from_trunk.order[i];
        sinew_vec3 point = sn_voxels_middle(solid, cell), offset = sn_sub(point, muzzle);
        float onward = animal->from_trunk.distance[cell] - least;
        float aside = fabsf(offset.x - 0.3f * muzzle.x);
        float score = sn_min(onward, sn_length(offset)) + offset.z - 1.5f * aside - 1.5f * sn_max(offset.y, 0);
        if (score > best_score && ahead_of_legs(animal, point) && lies_beyond(animal, cell, muzzle, least)) {
            best_score = score;
            best = point;
        }
    }
    return best;
}

/* The point of the axis beside which a tip grows out of the head or neck, or -1 if it grows elsewhere. */
static int junction(const sn_animal *animal, const sn_axis *axis, sn_tip tip) {
    const sn_paths *paths = &animal->view->figure->from_core;
    int cell = tip.cell;
    while (paths->previous[cell] >= 0 && paths->distance[cell] > paths->distance[tip.cell] - tip.persistence)
        cell = paths->previous[cell];
    sinew_vec3 root = sn_voxels_middle(&animal->view->solid, cell);
    int at = sn_axis_nearest(axis, root);
    return sn_distance(root, axis->points[at]) < 2.5f * axis->radii[at] + 1 + 0.3f * tip.persistence ? at : -1;
}

/* How far back the jaw, ears and horns reach along the axis. The joint belongs behind them. */
static int last_outgrowth(const sn_animal *animal, const sn_axis *axis) {
    const sn_figure *figure = animal->view->figure;
    int last = 0;
    for (int i = 0; i < figure->tip_count; i++) {
        sinew_vec3 tip = sn_voxels_middle(&animal->view->solid, figure->tips[i].cell);
        int at = ahead_of_legs(animal, tip) ? junction(animal, axis, figure->tips[i]) : -1;
        if (at < 0 || figure->tips[i].persistence < 0.4f * axis->radii[at])
            continue;
        bool jaw = tip.z > axis->points[at].z + 2 * axis->radii[at]; /* its hinge lies behind the corner of the mouth */
        if (at < 7 * axis->count / 10)
            last = sn_max_int(last, at + (jaw ? (int)axis->radii[at] : 0));
    }
    return last;
}

/* The widest point that has a narrowing behind it, or 0 if the axis only swells. That is the skull, however large. */
static int find_bulge(const sn_axis *axis) {
    int bulge = 0, widest = 0;
    for (int i = 0; i < axis->count; i++) {
        widest = axis->radii[i] > axis->radii[widest] ? i : widest;
        if (axis->radii[i] < 0.88f * axis->radii[widest] - 0.3f && widest < 3 * axis->count / 4)
            bulge = widest;
    }
    return bulge;
}

/* How much the axis swells just behind a point, if that is too far from the neck's base to be the chest. */
static float swelling_behind(const sn_axis *axis, int at) {
    int behind = sn_min_int(at + (int)(2 * axis->radii[at]) + 1, axis->count - 1);
    bool chest = sn_distance(axis->points[at], sn_axis_end(axis)) < 1.8f * axis->radii[behind];
    return chest ? 1 : (axis->radii[behind] + 0.5f) / (axis->radii[at] + 0.5f);
}

static int first_as_thick(const sn_axis *axis, float radius) {
    int at = 0;
    while (at + 1 < axis->count && axis->radii[at] + 0.5f < radius)
        at++;
    return at;
}

/* Where the head proper starts. A long, thin part that hangs low is a trunk; one held high is a small head. */
static int skip_trunk(const sn_animal *animal, const sn_axis *axis) {
    float thinnest = THINNEST_SKULL * animal->trunk.radius;
    int start = first_as_thick(axis, thinnest);
    bool hangs = axis->points[0].y < animal->trunk.belly && axis->points[start].y - axis->points[0].y > 3 * thinnest;
    return hangs ? sn_min_int(first_as_thick(axis, 1.8f * thinnest), 2 * axis->count / 3) : 0;
}

static float bend_at(const sn_axis *axis, int at, int span) {
    if (at + span >= axis->count)
        return 0;
    sinew_vec3 here = axis->points[at];
    return sn_angle(sn_sub(here, axis->points[sn_max_int(at - span, 0)]), sn_sub(axis->points[at + span], here));
}

/* Weighs the head's usual length against a narrowing and a bend of the axis. */
static int find_joint(const sn_animal *animal, const sn_axis *axis, bool *doubtful) {
    int start = skip_trunk(animal, axis), best = axis->count / 2, bulge = find_bulge(axis),
        outgrowth = sn_max_int(last_outgrowth(animal, axis), bulge);
    float length = sn_min(sn_axis_length(axis, start), 2 * axis->radii[start]), widest = 1, least = INFINITY;
    for (int i = start + 1; i < start + (bulge ? 9 : 8) * (axis->count - start) / 10; i++) {
        length += sn_distance(axis->points[i - 1], axis->points[i]);
        widest = sn_max(widest, axis->radii[i]);
        /* A head bends down at its joint, but a trunk does so in the middle of the skull. */
        float bend = bend_at(axis, start > 0 ? sn_max_int(i - (int)widest, 0) : i, (int)(1.5f * widest) + 1);
        float cost = sn_square(logf(length / (HEAD_IN_RADII * widest)) / 0.35f) +
                     sn_misfit(logf(length / (HEAD_IN_TRUNKS * animal->trunk.radius)), 0, 0.25f, 0.5f) -
                     8 * sn_min(1 - axis->radii[i] / widest, 0.5f) - sn_min(bend, 1) +
                     sn_misfit(swelling_behind(axis, i), 0, 1.3f, 0.2f) +
                     sn_square(sn_max((float)(outgrowth - i), 0) / (0.5f * widest));
        if (cost < least) {
            least = cost;
            best = i;
        }
    }
    bool neckless = sn_distance(axis->points[best], sn_axis_end(axis)) < SHORTEST_NECK * animal->trunk.radius;
    *doubtful = start > 0 || least > CONFLICTING_CUES || neckless;
    return best;
}

sinew_status sn_animal_find_head(sn_arena *scratch, const sn_animal *animal, sinew_marker *markers) {
    const sn_view *view = animal->view;
    sinew_vec3 neck = markers[SN_ANIMAL_NECK].position, muzzle = neck;
    SN_TRY(find_muzzle(scratch, animal, &muzzle));
    sinew_vec3 nose = find_nose(animal, muzzle);
    sn_axis axis = {0};
    const int rough_steps = 16;
    for (int i = 0; animal->rough && i <= rough_steps; i++) {
        sinew_vec3 point = sn_lerp(nose, neck, (float)i / (float)rough_steps);
        sn_axis_add(&axis, point, sn_voxels_depth(&view->solid, point));
    }
    if (!animal->rough)
        SN_TRY(sn_animal_medial_axis(scratch, view, nose, neck, &axis));
    int joint = find_joint(animal, &axis, &markers[SN_ANIMAL_HEAD].doubtful);
    markers[SN_ANIMAL_NOSE].position = sn_view_onto_surface(view, sn_add(nose, sn_unit(sn_sub(nose, muzzle))));
    markers[SN_ANIMAL_HEAD].position = axis.points[joint];
    float radius = axis.radii[joint] + 0.5f;
    sn_ball nape = {axis.points[sn_max_int(joint - (int)(0.5f * radius), 0)], sn_max(radius, 1)},
            skull = sn_animal_skull(view, axis.points[joint], nose);
    sn_animal_find_ears(animal, &axis, skull.radius > 1.3f * nape.radius ? skull : nape, &markers[SN_ANIMAL_EAR_TIPS]);
    return SINEW_OK;
}
