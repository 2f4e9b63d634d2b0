/* Finds four legs. Each half of the body is cut into level slices, whose blobs form trees that join on the way up.
   The leaves are paws, but also toes, a tail's tip, a trunk or a sagging belly; the best two of each half win. */
#include "rig/quadruped/quadruped.h"

enum { MOST_FEET = 10, MOST_PAIRS = MOST_FEET * MOST_FEET, UNCLAIMED = -1 };

static const float HIGHEST_SLICE = 0.85f; /* of the height */

typedef struct blob {
    sinew_vec3 centre;
    float area;
    float reach;   /* the greatest height that its chain climbs to */
    int above;     /* the next blob of its chain, or -1 */
    bool borne;    /* a chain from below goes on in it. Where two paws touch, only one leg is. */
    bool on_plane; /* it goes on across the mirror plane */
} blob;

typedef struct half {
    const sn_view *view;
    float sign;
    blob *blobs;
    int blob_count;
    int *labels, *labels_above, *stack; /* for each cell of a slice: its blob plus 1, UNCLAIMED, or 0 outside */
    int feet[MOST_FEET], foot_count;
    float foot_scores[MOST_FEET];
} half;

typedef struct pair {
    int feet[2];   /* front, back */
    int levels[2]; /* how many blobs each has before they join */
    float tops[2]; /* the Z of each, near there */
    float score;
} pair;

static void link_upward(const half *side, blob *made, int candidate) {
    const blob *old = made->above < 0 ? NULL : &side->blobs[made->above], *new = &side->blobs[candidate];
    if (!old || new->reach > old->reach || (new->reach == old->reach &&new->area > old->area)) {
        made->above = candidate;
        made->reach = new->reach;
    }
}

static blob flood(half *side, int y, int seed) {
    const sn_voxels *solid = &side->view->solid;
    int width = solid->size[0], stacked = 0;
    blob made = {.above = -1, .reach = solid->origin.y + (float)y};
    float total = 0;
    side->labels[seed] = side->blob_count + 1;
    side->stack[stacked++] = seed;
    while (stacked > 0) {
        int at = side->stack[--stacked], x = at % width, z = at / width;
        sinew_vec3 point = sn_voxels_point(solid, x, y, z);
        float weight = solid->depth[sn_voxels_cell(solid, x, y, z)];
        made.centre = sn_add_scaled(made.centre, point, weight);
        total += weight;
        made.area++;
        made.on_plane |= fabsf(point.x) < 1.5f && sn_voxels_solid(solid, sn_vec3(0, point.y, point.z));
        for (int row = at - width; row <= at + width; row += width)
            for (int next = row - 1; next <= row + 1; next++) {
                int above = side->labels_above[next] - 1;
                if (above >= 0 && above != made.above)
                    link_upward(side, &made, above);
                if (side->labels[next] == UNCLAIMED) {
                    side->labels[next] = side->blob_count + 1;
                    side->stack[stacked++] = next;
                }
            }
    }
    made.centre = sn_scale(made.centre, 1 / total);
    return made;
}

/* Goes down to the next slice. */
static void take_slice(half *side, int y) {
    const sn_voxels *solid = &side->view->solid;
    int width = solid->size[0], plane = sn_voxels_index(solid, 0, 0), *labels = side->labels_above;
    int first = side->sign > 0 ? plane + 1 : 0, end = side->sign > 0 ? width : plane;
    side->labels_above = side->labels;
    side->labels = labels;
    for (int z = 0; z < solid->size[2]; z++)
        for (int x = first; x < end; x++)
            labels[x + z * width] = solid->depth[sn_voxels_cell(solid, x, y, z)] > 0 ? UNCLAIMED : 0;
}

static sinew_status find_blobs(sn_arena *scratch, half *side) {
    const sn_voxels *solid = &side->view->solid;
    int cells = solid->size[0] * solid->size[2];
    side->labels = SN_NEW(scratch, int, cells);
    side->labels_above = SN_NEW(scratch, int, cells);
    side->stack = SN_NEW_UNCLEARED(scratch, int, cells);
    SN_TRY(sn_arena_status(scratch));
    for (int y = sn_voxels_index(solid, 1, HIGHEST_SLICE * side->view->high.y); y >= 0; y--) {
        take_slice(side, y);
        for (int seed = 0; seed < cells; seed++) {
            if (side->labels[seed] != UNCLAIMED)
                continue;
            blob made = flood(side, y, seed);
            if (made.above >= 0)
                side->blobs[made.above].borne = true;
            if (!SN_PUSH(scratch, side->blobs, side->blob_count, made))
                return sn_arena_status(scratch);
        }
    }
    return SINEW_OK;
}

/* Keeps the lowest leaves, and of those the ones that stand clear of the mirror plane. */
static void choose_feet(half *side) {
    for (int i = 0; i < side->blob_count; i++) {
        const blob *leaf = &side->blobs[i];
        if (leaf->borne || leaf->reach < leaf->centre.y + 2)
            continue;
        float score = -leaf->centre.y + 0.1f * sn_min(leaf->area, 10) - (float)leaf->on_plane;
        int place = side->foot_count < MOST_FEET ? side->foot_count++ : MOST_FEET;
        for (; place > 0 && side->foot_scores[place - 1] < score; place--)
            if (place < MOST_FEET) {
                side->feet[place] = side->feet[place - 1];
                side->foot_scores[place] = side->foot_scores[place - 1];
            }
        if (place < MOST_FEET) {
            side->feet[place] = i;
            side->foot_scores[place] = score;
        }
    }
}

/* How many of a chain's first `levels` blobs are the leg's own: a sudden growth is the belly joining it. */
static int own_levels(const half *side, int foot, int levels) {
    const blob *here = &side->blobs[foot];
    for (int level = 1; level < levels; level++) {
        const blob *next = &side->blobs[here->above];
        bool swells = next->area > 1.4f * here->area + 4;
        bool swerves = fabsf(next->centre.z - here->centre.z) > 1 && next->area > 1.1f * here->area;
        if (level > levels / 3 && level > 2 && next->on_plane && (swells || swerves))
            return level;
        here = next;
    }
    return levels;
}

/* A leg starts at the ground, is thick, and is not cut by the mirror plane as a tail or a trunk is. */
static float leg_score(const half *side, int foot, int levels, float joined, float *top) {
    float area = 0, on_plane = 0, aside = 0;
    const blob *here = &side->blobs[foot];
    int lower = sn_max_int(2 * levels / 3, 1);
    for (int level = 0; level < levels; level++, here = &side->blobs[here->above]) {
        *top = here->centre.z;
        if (level < lower) {
            area += here->area / (float)lower;
            on_plane += (float)here->on_plane / (float)lower;
            aside += fabsf(here->centre.x) / (float)lower;
        }
    }
    float lowest = sn_max(side->view->solid.origin.y + SN_VOXEL_BORDER, -1);
    float lifted = (side->blobs[foot].centre.y - lowest) / sn_max(joined - lowest, 3);
    return -3 * lifted - 2 * on_plane + 0.25f * logf(sn_min(area, 60)) + 0.3f * sn_min(aside, 3);
}

static bool make_pair(const half *side, int first, int second, pair *made) {
    int at[2] = {first, second}, levels[2] = {0, 0};
    while (at[0] != at[1]) {
        int lower = side->blobs[at[0]].centre.y <= side->blobs[at[1]].centre.y + 0.5f ? 0 : 1;
        at[lower] = side->blobs[at[lower]].above;
        levels[lower]++;
        if (at[lower] < 0)
            return false;
    }
    *made = (pair){{first, second}};
    float joined = side->blobs[at[0]].centre.y, length = side->view->high.z - side->view->low.z;
    for (int i = 0; i < 2; i++) {
        made->levels[i] = own_levels(side, made->feet[i], levels[i]);
        made->score += leg_score(side, made->feet[i], made->levels[i], joined, &made->tops[i]);
    }
    made->score +=
        8 * sn_min(joined / side->view->high.y, 0.25f) + 10 * sn_min((made->tops[0] - made->tops[1]) / length, 0.25f);
    return made->tops[0] > made->tops[1];
}

static int make_pairs(const half *side, pair *pairs) {
    int count = 0;
    for (int first = 0; first < side->foot_count; first++)
        for (int second = 0; second < side->foot_count; second++)
            count += first != second && make_pair(side, side->feet[first], side->feet[second], &pairs[count]);
    return count;
}

static void take_leg(const half *side, int foot, int levels, sn_leg *leg) {
    int on_plane = 0;
    for (int level = 0; level < levels; level++, foot = side->blobs[foot].above) {
        sn_axis_add(&leg->axis, side->blobs[foot].centre, sqrtf(side->blobs[foot].area / SN_PI));
        on_plane += side->blobs[foot].on_plane;
    }
    leg->found = true;
    leg->fused = on_plane > 3 * levels / 4;
}

/* A missing leg is its twin's mirror image, or else stands where one might be. */
static void invent_leg(sn_animal *animal, int index) {
    const sn_view *view = animal->view;
    const sn_leg *twin = &animal->legs[index ^ 1];
    sn_axis *axis = &animal->legs[index].axis;
    for (int i = 0; twin->found && i < twin->axis.count; i++)
        sn_axis_add(axis, sn_mirrored(twin->axis.points[i]), twin->axis.radii[i]);
    float x = (index % 2 ? -0.25f : 0.25f) * (view->high.x - view->low.x);
    float z = 0.45f * (index < SN_FIRST_BACK_LEG ? view->high.z : view->low.z);
    for (int level = 0; !twin->found && level <= (int)(0.35f * view->high.y); level++)
        sn_axis_add(axis, sn_vec3(x, (float)level, z), 2);
}

/* The two halves are chosen together, since twin legs meet the body at the same place whatever their stride. */
static void choose_legs(sn_animal *animal, const half sides[2]) {
    pair pairs[2][MOST_PAIRS];
    int counts[2] = {make_pairs(&sides[0], pairs[0]), make_pairs(&sides[1], pairs[1])}, best[2] = {0, 0};
    float best_score = -INFINITY, length = animal->view->high.z - animal->view->low.z;
    for (int left = 0; left < sn_max_int(counts[0], 1); left++)
        for (int right = 0; right < sn_max_int(counts[1], 1); right++) {
            const pair *a = &pairs[0][left], *b = &pairs[1][right];
            float score = (counts[0] ? a->score : 0) + (counts[1] ? b->score : 0);
            if (counts[0] && counts[1])
                score -= 8 * (fabsf(a->tops[0] - b->tops[0]) + fabsf(a->tops[1] - b->tops[1])) / length;
            if (score > best_score) {
                best_score = score;
                best[0] = left;
                best[1] = right;
            }
        }
    for (int leg = 0; leg < SN_LEGS; leg++) {
        const pair *chosen = &pairs[leg % 2][best[leg % 2]];
        if (counts[leg % 2])
            take_leg(&sides[leg % 2], chosen->feet[leg / 2], chosen->levels[leg / 2], &animal->legs[leg]);
    }
}

/* Its last levels may already spread into the chest or the flank. */
static float meeting_place(const sn_leg *leg) { return leg->axis.points[(leg->axis.count - 1) * 9 / 10].z; }

sinew_status sn_animal_find_legs(sn_arena *scratch, sn_animal *animal) {
    half sides[2] = {{animal->view, 1}, {animal->view, -1}};
    for (int i = 0; i < 2; i++) {
        SN_TRY(find_blobs(scratch, &sides[i]));
        choose_feet(&sides[i]);
    }
    choose_legs(animal, sides);
    for (int leg = 0; leg < SN_LEGS; leg++)
        if (!animal->legs[leg].found)
            invent_leg(animal, leg);
    animal->ground = INFINITY;
    for (int leg = 0; leg < SN_LEGS; leg++)
        animal->ground = sn_min(animal->ground, animal->legs[leg].axis.points[0].y);
    animal->front = (meeting_place(&animal->legs[0]) + meeting_place(&animal->legs[1])) / 2;
    animal->rear = (meeting_place(&animal->legs[2]) + meeting_place(&animal->legs[3])) / 2;
    return SINEW_OK;
}
