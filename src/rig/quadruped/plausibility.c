/* How much a shape stands like a four-legged animal, and which of its ends is the head. */
#include "rig/quadruped/quadruped.h"

static const float STRICTNESS = 1.4f; /* few other shapes stand like this, so each misfit says much */

enum { MOST_VERTICES = 20000 };

/* What lies beyond one pair of legs. */
typedef struct body_end {
    float volume, height; /* `height` is the volume's mean */
    float widest;         /* half its width, well clear of the legs */
    float vertices;
    float paired_tips;
} body_end;

/* A leg stands upright on the ground, and is longer than a fin or a bump and thinner than the trunk. */
static float leg_cost(const sn_animal *animal, const sn_leg *leg, float back) {
    const sn_axis *axis = &leg->axis;
    sinew_vec3 sole = axis->points[0], top = sn_axis_end(axis);
    float lean = hypotf(top.x - sole.x, top.z - sole.z) / back, radius = axis->radii[axis->count / 3];
    return (leg->found ? 0.5f * sn_misfit((sole.y - animal->ground) / back, -1, 0.1f, 0.12f) : 2.5f) +
           0.3f * sn_misfit(lean, 0, 0.5f, 0.2f) + 0.3f * sn_misfit((float)axis->count / back, 0.16f, 2, 0.05f) +
           0.4f * sn_misfit((float)axis->count / radius, 1.5f, INFINITY, 0.4f) +
           0.4f * sn_misfit(radius / animal->trunk.radius, 0, 0.55f, 0.2f);
}

float sn_animal_stance_cost(const sn_animal *animal) {
    const sn_trunk *trunk = &animal->trunk;
    float cost = 0, back = sn_max(trunk->back - animal->ground, 1), span = animal->front - animal->rear, width = 0,
          fused = 0;
    for (int i = 0; i < SN_LEGS; i++) {
        cost += leg_cost(animal, &animal->legs[i], back);
        width += fabsf(sn_axis_end(&animal->legs[i].axis).x) / 2;
        fused += (float)animal->legs[i].fused;
    }
    cost += 0.2f * sn_square(fused); /* with all four fused it has two legs, seen from the side */
    for (int i = 0; i < SN_LEGS; i += 2) {
        float apart = sn_axis_end(&animal->legs[i].axis).z - sn_axis_end(&animal->legs[i + 1].axis).z;
        cost += 0.5f * sn_misfit(fabsf(apart) / sn_max(span, 1), 0, 0.45f, 0.25f);
    }
    cost += 0.5f * sn_misfit(animal->ground / back, -1, 0.15f, 0.25f);
    cost += sn_misfit((trunk->belly - animal->ground) / back, 0.12f, 0.75f, 0.07f);
    cost += sn_misfit(span / back, 0.35f, 2.5f, 0.12f);
    cost += sn_misfit(width / sn_max(span, 1), 0, 1, 0.3f);
    cost += sn_misfit(trunk->radius / sn_max(span, 1), 0.11f, 1, 0.03f);
    cost += sn_misfit(back / sn_max(animal->view->high.y, 1), 0.4f, 2, 0.08f);
    /* A table has four legs too, but nothing that reaches out beyond them. */
    float overhang = sn_max(animal->view->high.z - animal->front, animal->rear - animal->view->low.z);
    return STRICTNESS * (cost + sn_misfit(overhang / sn_max(span, 1), 0.4f, INFINITY, 0.1f));
}

/* 0 for the front end, 1 for the rear, -1 between them. */
static int end_of(const sn_animal *animal, sinew_vec3 point, float margin) {
    return point.z > animal->front + margin ? 0 : point.z < animal->rear - margin ? 1 : -1;
}

static void measure_ends(const sn_animal *animal, body_end ends[2]) {
    const sn_view *view = animal->view;
    const sn_figure *figure = view->figure;
    const sn_voxels *solid = &view->solid;
    float radius = animal->trunk.radius;
    for (int z = 0; z < solid->size[2]; z++) {
        int end = end_of(animal, sn_voxels_point(solid, 0, 0, z), 0.7f * radius);
        bool clear = end_of(animal, sn_voxels_point(solid, 0, 0, z), 1.6f * radius) >= 0;
        for (int y = 0; end >= 0 && y < solid->size[1]; y++)
            for (int x = 0; x < solid->size[0]; x++) {
                float depth = solid->depth[sn_voxels_cell(solid, x, y, z)];
                ends[end].volume += depth > 0;
                ends[end].height += depth > 0 ? solid->origin.y + (float)y : 0;
                ends[end].widest = sn_max(ends[end].widest, clear ? depth : 0);
            }
    }
    for (size_t v = 0; v < figure->surface->vertex_count; v += 1 + figure->surface->vertex_count / MOST_VERTICES) {
        sinew_vec3 point = sn_view_from_unit(view, figure->surface->positions[v]);
        int end = end_of(animal, point, 0);
        if (end >= 0 && point.y > animal->trunk.belly)
            ends[end].vertices++;
    }
    for (int i = 0; i < figure->tip_count; i++) {
        sinew_vec3 tip = sn_voxels_middle(solid, figure->tips[i].cell);
        int end = end_of(animal, tip, 0);
        if (end >= 0 && tip.y > animal->trunk.middle.y && fabsf(tip.x) > 0.2f * radius + 1)
            ends[end].paired_tips++;
    }
}

static float cue(float value, float most) { return sn_clamp(value, -most, most); }

/* How far the toes lie ahead of the ankles, in the legs' radii. */
static float toe_lead(const sn_animal *animal) {
    float lead = 0;
    for (int i = 0; i < SN_LEGS; i++) {
        const sn_axis *axis = &animal->legs[i].axis;
        int sole = sn_min_int(1, axis->count - 1),
            ankle = sn_min_int(sole + 1 + (int)(1.2f * axis->radii[sole]), axis->count - 1);
        lead += (axis->points[sole].z - axis->points[ankle].z) / sn_max(axis->radii[sole], 1) / SN_LEGS;
    }
    return lead;
}

float sn_animal_facing(const sn_animal *animal) {
    body_end ends[2] = {0};
    measure_ends(animal, ends);
    float radius = animal->trunk.radius, little = 0.05f * radius * radius * radius + 1;
    float rise = ends[0].height / sn_max(ends[0].volume, 1) - ends[1].height / sn_max(ends[1].volume, 1);
    return cue(logf((ends[0].volume + little) / (ends[1].volume + little)), 2) +
           cue(1.5f * logf((ends[0].vertices + 8) / (ends[1].vertices + 8)), 1.5f) +
           cue(2 * (ends[0].widest - ends[1].widest) / radius, 1) + cue(4 * toe_lead(animal), 1.5f) +
           cue(ends[0].volume > 0 && ends[1].volume > 0 ? 0.5f * rise / radius : 0, 0.7f) +
           cue(0.6f * (ends[0].paired_tips - ends[1].paired_tips), 1.2f);
}
