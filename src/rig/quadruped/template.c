/* The animal's markers, and the order in which they are found: legs, trunk, head, tail. */
#include "rig/quadruped/quadruped.h"

#define PAW_HINT "At the tip of the toes, or the front of the hoof"
#define ELBOW_HINT "Where the front leg leaves the chest"
#define HOCK_HINT "The joint of the hind leg that points backward"
#define EAR_HINT "At the very tip of the ear"

static const sinew_marker_info MARKERS[SN_ANIMAL_MARKERS] = {
    {"nose", "Nose", "At the tip of the nose or trunk", SN_ANIMAL_NOSE, true},
    {"head", "Head", "Where the neck meets the skull; the head turns about it", SN_ANIMAL_HEAD},
    {"neck", "Neck", "The base of the neck, over the front legs", SN_ANIMAL_NECK},
    {"tail_base", "Tail base", "Where the tail meets the rump", SN_ANIMAL_TAIL_BASE},
    {"tail_tip", "Tail tip", "At the very end of the tail", SN_ANIMAL_TAIL_TIP, true},
    {"left_front_paw", "Left front paw", PAW_HINT, SN_ANIMAL_PAWS + 1, true},
    {"right_front_paw", "Right front paw", PAW_HINT, SN_ANIMAL_PAWS, true},
    {"left_back_paw", "Left back paw", PAW_HINT, SN_ANIMAL_PAWS + 3, true},
    {"right_back_paw", "Right back paw", PAW_HINT, SN_ANIMAL_PAWS + 2, true},
    {"left_elbow", "Left elbow", ELBOW_HINT, SN_ANIMAL_BENDS + 1},
    {"right_elbow", "Right elbow", ELBOW_HINT, SN_ANIMAL_BENDS},
    {"left_hock", "Left hock", HOCK_HINT, SN_ANIMAL_BENDS + 3},
    {"right_hock", "Right hock", HOCK_HINT, SN_ANIMAL_BENDS + 2},
    {"left_ear_tip", "Left ear tip", EAR_HINT, SN_ANIMAL_EAR_TIPS + 1, true},
    {"right_ear_tip", "Right ear tip", EAR_HINT, SN_ANIMAL_EAR_TIPS, true},
};

static const float SURE_FACING = 1;
static const float ODD_STANCE_COST = 2.5f;
static const float HOPELESS_COST = 12; /* beyond it the shape is something else, and a rough guess will do */

/* Above the belly the leg is hidden, and is taken to go on at half its slope. */
static sinew_vec3 leg_at(const sn_axis *axis, float height) {
    int last = (axis->count - 1) * 9 / 10, level = sn_clamp_int((int)(height - axis->points[0].y + 0.5f), 0, last);
    sinew_vec3 point = axis->points[level], lower = axis->points[last / 2];
    float slope = level == last ? sn_clamp((point.z - lower.z) / sn_max(point.y - lower.y, 1), -1, 1) : 0;
    return sn_vec3(point.x, height, point.z + 0.5f * slope * (height - point.y));
}

static sinew_vec3 find_toes(const sn_view *view, const sn_axis *axis) {
    sinew_vec3 foot = axis->points[sn_min_int(axis->count > 12, axis->count - 1)], forward = {0, 0, 1};
    float ahead = sn_min(sn_voxels_run(&view->solid, foot, forward), 3 * axis->radii[0] + 3);
    return sn_view_onto_surface(view, sn_add_scaled(foot, forward, ahead));
}

/* The level that stands out most behind the line from the foot to the top of the leg, near the usual height. */
static sinew_vec3 find_hock(const sn_axis *axis, float hip_height) {
    float sole = axis->points[0].y, length = sn_max(hip_height - sole, 1), best_score = -INFINITY;
    sinew_vec3 foot = leg_at(axis, sole + 0.1f * length), top = leg_at(axis, sole + 0.7f * length), best = foot;
    for (int step = 0; step <= 16; step++) {
        float share = sn_mix(0.2f, 0.55f, (float)step / 16);
        sinew_vec3 point = leg_at(axis, sole + share * length);
        float behind = (sn_mix(foot.z, top.z, (share - 0.1f) / 0.6f) - point.z) / length;
        float score = behind - sn_square(share - 0.36f);
        if (score > best_score) {
            best_score = score;
            best = point;
        }
    }
    return best;
}

/* A leg is doubted if it is stunted, lifted, far longer than its twin (a tail, maybe), or touches its neighbour. */
static bool is_doubtful(const sn_animal *animal, int leg) {
    const sn_axis *axis = &animal->legs[leg].axis, *twin = &animal->legs[leg ^ 1].axis,
                  *neighbour = &animal->legs[leg ^ SN_FIRST_BACK_LEG].axis;
    float height = animal->trunk.back - animal->ground;
    return !animal->legs[leg].found || (float)axis->count < 0.15f * height ||
           axis->points[0].y > animal->ground + 0.2f * height ||
           sn_distance(axis->points[0], sn_axis_end(axis)) >
               1.5f * sn_distance(twin->points[0], sn_axis_end(twin)) + 0.3f * height ||
           fabsf(axis->points[0].z - neighbour->points[0].z) < 0.25f * (animal->front - animal->rear);
}

static void place_legs(const sn_animal *animal, sinew_marker *markers) {
    sn_girth chest = sn_animal_girth(animal->view, &animal->trunk, animal->front);
    float shoulder = sn_girth_point(chest, SN_SHOULDER_LEVEL).y;
    float hip = sn_girth_point(sn_animal_girth(animal->view, &animal->trunk, animal->rear), SN_HIP_LEVEL).y;
    float elbow =
        sn_clamp(chest.under.y, sn_mix(animal->ground, shoulder, 0.55f), sn_mix(animal->ground, shoulder, 0.72f));
    for (int i = 0; i < SN_LEGS; i++) {
        const sn_leg *leg = &animal->legs[i];
        bool doubtful = is_doubtful(animal, i);
        sinew_vec3 bend = i < SN_FIRST_BACK_LEG ? leg_at(&leg->axis, elbow) : find_hock(&leg->axis, hip);
        markers[SN_ANIMAL_PAWS + i] = (sinew_marker){find_toes(animal->view, &leg->axis), doubtful};
        markers[SN_ANIMAL_BENDS + i] = (sinew_marker){bend, doubtful};
    }
    sn_girth withers = sn_animal_girth(animal->view, &animal->trunk, animal->front + 0.2f * chest.depth);
    markers[SN_ANIMAL_NECK].position = sn_girth_point(withers, SN_SPINE_LEVEL);
}

/* The figure's paths start in the thickest part, which may be a large head. */
static sinew_status measure_from_trunk(sn_arena *scratch, sn_animal *animal) {
    const sn_view *view = animal->view;
    animal->from_trunk = view->figure->from_core;
    int middle = sn_voxels_nearest(&view->solid, animal->trunk.middle, 2);
    if (animal->rough || middle < 0 || sn_voxels_middle(&view->solid, animal->from_trunk.order[0]).z < animal->front)
        return SINEW_OK;
    return sn_voxels_paths(scratch, &view->solid, (sn_path_options){.source = middle}, &animal->from_trunk);
}

bool sn_animal_is_symmetric(const sn_view *view, const sinew_marker *markers, float slack) {
    bool symmetric = sn_view_is_symmetric(view);
    for (int i = 0; i < SN_ANIMAL_MARKERS; i++)
        symmetric &= sn_distance(markers[i].position, sn_mirrored(markers[MARKERS[i].twin].position)) <= slack;
    return symmetric;
}

/* The grid and the triangles of a symmetric model still leave its sides a little apart. */
static void even_out(const sn_view *view, sinew_marker *markers) {
    const float slack = 6;
    for (int i = 0; i < SN_ANIMAL_MARKERS && sn_view_is_symmetric(view); i++) {
        sinew_marker *own = &markers[i], *twin = &markers[MARKERS[i].twin];
        if (own > twin || sn_distance(own->position, sn_mirrored(twin->position)) > slack)
            continue;
        if (own == twin)
            own->position.x = 0;
        twin->position = sn_mirrored(own->position);
    }
}

/* Of the body's length. Ears, antlers and a sprawling stance stay within it. */
static const float WIDEST_WINGLESS = 1.8f;

static sinew_status find_stance(sn_arena *scratch, const sn_view *view, sn_animal **found, float *cost) {
    sn_animal *animal = *found = SN_NEW(scratch, sn_animal, 1);
    SN_TRY(sn_arena_status(scratch));
    animal->view = view;
    SN_TRY(sn_animal_find_legs(scratch, animal));
    animal->trunk = sn_animal_trunk(view, animal->rear, animal->front);
    *cost = sn_animal_stance_cost(animal);
    return SINEW_OK;
}

static sinew_status appraise_animal(sn_arena *scratch, const sn_view *view, float *cost) {
    sn_animal *animal;
    return find_stance(scratch, view, &animal, cost);
}

static sinew_status fit_animal(sn_arena *scratch, const sn_view *view, sn_fit *fit) {
    sn_animal *animal;
    SN_TRY(find_stance(scratch, view, &animal, &fit->cost));
    place_legs(animal, fit->markers);
    fit->facing = sn_animal_facing(animal);
    float body_length = animal->front - animal->rear + 2 * animal->trunk.radius;
    fit->extra_limbs = view->high.x - view->low.x > WIDEST_WINGLESS * body_length;
    animal->rough = fit->cost > HOPELESS_COST;
    SN_TRY(measure_from_trunk(scratch, animal));
    SN_TRY(sn_animal_find_head(scratch, animal, fit->markers));
    SN_TRY(sn_animal_find_tail(scratch, animal, fit->markers));
    even_out(view, fit->markers);
    fit->markers[SN_ANIMAL_NOSE].doubtful |= fabsf(fit->facing) < SURE_FACING;
    for (int i = 0; i < SN_LEGS; i++) /* it lies, sits or stretches */
        fit->markers[SN_ANIMAL_BENDS + i].doubtful |= fit->cost > ODD_STANCE_COST;
    return SINEW_OK;
}

/* The spine runs above the trunk's middle, so markers on it are centred only from side to side. */
static sinew_vec3 centre_across(const sn_view *view, sinew_vec3 point, float reach) {
    const float close_enough = 1;
    int cell = sn_voxels_nearest(&view->solid, point, reach);
    if (cell < 0)
        return point;
    sinew_vec3 inside = sn_voxels_solid(&view->solid, point) ? point : sn_voxels_middle(&view->solid, cell);
    float left = sn_voxels_run(&view->solid, inside, sn_vec3(1, 0, 0)),
          right = sn_voxels_run(&view->solid, inside, sn_vec3(-1, 0, 0));
    if (fabsf(left - right) / 2 > close_enough)
        inside.x += (left - right) / 2;
    return inside;
}

static sinew_vec3 centre_marker(const sn_view *view, const sinew_marker *markers, int index) {
    sinew_vec3 point = markers[index].position;
    float size = sn_distance(markers[SN_ANIMAL_NECK].position, markers[SN_ANIMAL_TAIL_BASE].position);
    if (index >= SN_ANIMAL_BENDS)
        return sn_view_centre(view, point, sn_vec3(0, 1, 0), 0.12f * size + 1);
    if (index == SN_ANIMAL_TAIL_BASE && sn_voxels_depth(&view->solid, point) < 1 && fabsf(point.x) < 1 &&
        sn_voxels_nearest(&view->solid, point, 1.5f) >= 0)
        return point; /* a tail may be thinner than a cell */
    point = centre_across(view, point, 0.3f * size + 1);
    bool shallow = sn_voxels_depth(&view->solid, point) < 0.05f * size;
    if (index == SN_ANIMAL_TAIL_BASE || !shallow)
        return point;
    return sn_view_centre(view, point, sn_sub(markers[SN_ANIMAL_HEAD].position, markers[SN_ANIMAL_NECK].position),
                          0.3f * size + 1);
}

const sn_template sn_quadruped_template = {SINEW_TEMPLATE_QUADRUPED,
                                           "a four-legged animal",
                                           MARKERS,
                                           SN_ANIMAL_MARKERS,
                                           fit_animal,
                                           centre_marker,
                                           sn_animal_build,
                                           .appraise = appraise_animal,
                                           .reweigh = sn_animal_confine_ears};
