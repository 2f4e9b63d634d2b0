/* Finds the tail: of the limbs that end behind the trunk, the longest that joins the rump on the mirror plane. */
#include "rig/quadruped/quadruped.h"

enum { MOST_ENDS = 6 };

static const float SHORTEST_TAIL = 0.15f; /* in radii of the rump */

static const float ROOTING = 0.2f; /* the same: how far under the skin the tail turns */

static const sinew_vec3 TAILWARD = {0, 0.447f, -0.894f}; /* from the middle of the rump to where a tail starts */

typedef struct rump {
    sinew_vec3 centre;
    float radius;
    float girth; /* the radius of a ring around it, which is larger where the body is flat */
} rump;

/* The ball that fills the trunk's rear end. */
static rump find_rump(const sn_animal *animal) {
    const sn_voxels *solid = &animal->view->solid;
    rump found = {animal->trunk.middle, animal->trunk.radius};
    for (int step = 0; animal->trunk.middle.z - (float)step > animal->rear - animal->trunk.radius; step++) {
        sinew_vec3 centre =
            sn_girth_point(sn_animal_girth(animal->view, &animal->trunk, animal->trunk.middle.z - (float)step), 0.5f);
        float radius = sn_voxels_depth(solid, centre);
        if (radius - 0.5f * centre.z > found.radius - 0.5f * found.centre.z && radius > 0.5f * animal->trunk.radius)
            found = (rump){centre, radius};
    }
    float across = sn_voxels_run(solid, found.centre, sn_vec3(1, 0, 0)),
          upward = sn_voxels_run(solid, found.centre, sn_vec3(0, 1, 0));
    found.girth = sn_clamp((across + upward) / 2, found.radius, 2 * found.radius);
    return found;
}

/* The last point before the rings flare out over the rump. On flat skin they grow by almost a cell at each step. */
static int find_base(const sn_axis *axis, rump body) {
    const float limb_growth = 0.3f, stub_growth = 0.6f;
    const int span = 2;
    int last = axis->count - 1;
    while (last > 0 && sn_distance(axis->points[last], body.centre) < 0.9f * body.radius)
        last--;
    int base = last;
    while (base >= span && (axis->radii[base] - axis->radii[base - span] > limb_growth * (float)span ||
                            axis->radii[base] > 0.95f * body.girth))
        base--;
    for (int at = base + 1; at <= last && (float)at < 0.5f * body.radius; at++)
        base = axis->radii[at] < stub_growth * (float)at ? at : base;
    return base;
}

/* Whether the rings ended because a loose piece did, somewhere outside the trunk. */
static bool ran_out(const sn_view *view, const sn_axis *axis, rump body) {
    sinew_vec3 end = sn_axis_end(axis);
    return axis->radii[axis->count - 1] < body.girth && sn_distance(end, body.centre) > 1.6f * body.radius &&
           sn_voxels_depth(&view->solid, end) < 0.4f * body.radius;
}

static sinew_status follow(sn_arena *scratch, const sn_view *view, sinew_vec3 tip, rump body, sn_axis *axis) {
    float thickest = 1.3f * body.girth;
    SN_TRY(sn_animal_trace(scratch, view, tip, body.centre, body.radius, thickest, axis));
    /* A loose tail that curls down onto the back seems to start there, and was followed from the wrong end. */
    sinew_vec3 usual_root = sn_add_scaled(body.centre, TAILWARD, body.girth);
    if (ran_out(view, axis, body) && sn_distance(tip, usual_root) < sn_distance(sn_axis_end(axis), usual_root))
        SN_TRY(sn_animal_trace(scratch, view, sn_view_onto_surface(view, sn_axis_end(axis)), body.centre, body.radius,
                               thickest, axis));
    if (ran_out(view, axis, body) &&
        sn_distance(sn_axis_end(axis), usual_root) > 0.5f * body.radius) /* a tail of several pieces */
        SN_TRY(sn_animal_medial_axis(scratch, view, sn_axis_end(axis), body.centre, axis));
    axis->count = find_base(axis, body) + 1;
    return SINEW_OK;
}

sinew_status sn_animal_find_tail(sn_arena *scratch, const sn_animal *animal, sinew_marker *markers) {
    const sn_view *view = animal->view;
    rump body = find_rump(animal);
    sinew_vec3 ends[MOST_ENDS];
    int count = 0;
    if (!animal->rough)
        SN_TRY(sn_animal_rear_ends(scratch, animal, ends, MOST_ENDS, &count));
    sinew_marker *base = &markers[SN_ANIMAL_TAIL_BASE], *tip = &markers[SN_ANIMAL_TAIL_TIP];
    float skin = sn_voxels_run(&view->solid, body.centre, TAILWARD), best = sn_max(SHORTEST_TAIL * body.radius, 2);
    base->position = sn_add_scaled(body.centre, TAILWARD, 0.8f * skin);
    *tip = (sinew_marker){sn_view_onto_surface(view, sn_add_scaled(body.centre, TAILWARD, skin)), .absent = true};
    for (int i = 0; i < count; i++) {
        sn_axis axis;
        SN_TRY(follow(scratch, view, ends[i], body, &axis));
        sinew_vec3 root = sn_axis_end(&axis), offset = sn_sub(root, body.centre);
        float score = sn_axis_length(&axis, axis.count - 1);
        float aside = sn_min(fabsf(offset.x), fabsf(root.x)); /* a hole in one flank shifts the rump's middle */
        if (aside > 0.4f * body.radius + 1 || offset.z > 0.5f * body.radius)
            continue;
        if (offset.y < -0.8f * body.radius && offset.z > -0.8f * body.radius) /* it hangs from the belly */
            continue;
        if (score > best) {
            best = score;
            base->position = sn_add_scaled(root, sn_unit(offset),
                                           -sn_clamp(sn_length(offset) - body.radius, 0, ROOTING * body.radius));
            base->doubtful = sn_length(offset) > 2.5f * body.radius + 2;
            *tip = (sinew_marker){axis.points[0]};
        }
    }
    return SINEW_OK;
}

sinew_status sn_animal_tail_axis(sn_arena *scratch, const sn_view *view, sinew_vec3 tip, sinew_vec3 base,
                                 sn_axis *axis) {
    const float arrived = 1, near = 3;
    float apart = sn_distance(tip, base);
    axis->count = 0;
    if (sn_distance(sn_view_onto_surface(view, tip), tip) > near || apart < near) {
        sn_axis_add(axis, tip, 0);
    } else {
        SN_TRY(sn_animal_trace(scratch, view, tip, base, arrived, sn_max(0.5f * apart, 0.15f * view->high.y), axis));
        axis->count = sn_axis_nearest(axis, base) + 1;
        if (sn_distance(sn_axis_end(axis), base) > sn_max(near, 0.3f * apart))
            SN_TRY(sn_animal_medial_axis(scratch, view, sn_axis_end(axis), base, axis));
    }
    axis->count = sn_clamp_int(axis->count - 1, 1, SN_MAX_AXIS_POINTS - 1);
    sn_axis_add(axis, base, 0);
    return SINEW_OK;
}
