/* Finds the tips of the ears, among horns and antlers. */
#include "rig/quadruped/quadruped.h"

static const float FARTHEST_EAR = 6;   /* from the middle of the skull, in its radii */
static const float LONGEST_EAR = 3.5f; /* the same, from where it nears the head */

/* How far the way back from a tip goes before it enters the head, or INFINITY if it passes the skull by. Unlike the
   tip's persistence, this holds for the farthest tip of all. */
static float length_from_skull(const sn_animal *animal, const sn_axis *axis, sn_ball skull, int tip) {
    const sn_paths *paths = &animal->from_trunk;
    for (int cell = tip; isfinite(paths->distance[tip]) && cell >= 0; cell = paths->previous[cell]) {
        sinew_vec3 point = sn_voxels_middle(&animal->view->solid, cell);
        int at = sn_axis_nearest(axis, point);
        if (sn_distance(point, axis->points[at]) < 2.5f * axis->radii[at] + 1 &&
            sn_distance(axis->points[at], skull.centre) < 1.6f * skull.radius)
            return paths->distance[tip] - paths->distance[cell];
    }
    return INFINITY;
}

/* An ear is a tip about as long as the skull's radius, on the skull's upper side. Antlers are longer, and horns
   grow above and ahead of it, nearer to the middle. Returns its score, or -INFINITY. */
static float find_ear(const sn_animal *animal, const sn_axis *axis, sn_ball skull, float sign, sinew_vec3 *ear) {
    const sn_view *view = animal->view;
    float best = -INFINITY;
    for (const sn_tip *own = view->figure->tips; own < view->figure->tips + view->figure->tip_count; own++) {
        sinew_vec3 tip = sn_voxels_middle(&view->solid, own->cell);
        sinew_vec3 offset = sn_scale(sn_sub(tip, skull.centre), 1 / skull.radius);
        float distance = sn_length(offset), height = own->persistence / skull.radius;
        if (offset.x * sign < 0.2f || offset.y < -1 || offset.z > sn_max(1.5f, offset.y) || distance > FARTHEST_EAR ||
            offset.z > 2 * offset.x * sign + 0.5f || offset.z < -2.5f)
            continue;
        float score = sn_min(8 * height, 2) + 0.4f * sn_min(height, 1) - 0.6f * fabsf(distance - 2) - 0.5f * offset.z -
                      0.2f * offset.y + 0.8f * offset.x * sign / distance;
        if (score > best && length_from_skull(animal, axis, skull, own->cell) < LONGEST_EAR * skull.radius) {
            best = score;
            *ear = sn_view_onto_surface(view, sn_add(tip, sn_unit(offset)));
        }
    }
    return best;
}

/* An elephant's ear has no tip. It is a broad flap beside the skull that is wider than the body. */
static bool find_flap(const sn_animal *animal, sn_ball skull, float sign, sinew_vec3 *ear) {
    const sn_view *view = animal->view;
    float least = sn_max(1.1f * animal->trunk.radius, 1.8f * skull.radius), widest = least;
    sinew_vec3 rim = skull.centre;
    for (size_t v = 0; v < view->figure->surface->vertex_count; v++) {
        sinew_vec3 point = sn_view_from_unit(view, view->figure->surface->positions[v]);
        float aside = (point.x - skull.centre.x) * sign;
        if (aside > widest && point.y > animal->trunk.middle.y && fabsf(point.z - skull.centre.z) < aside &&
            point.y < skull.centre.y + 0.5f * aside && point.y > skull.centre.y - aside &&
            sn_figure_has_vertex(view->figure, v)) {
            widest = aside;
            rim = point;
        }
    }
    sinew_vec3 inner = sn_view_onto_surface(view, sn_lerp(rim, skull.centre, 0.3f));
    if (widest == least || widest > 3 * animal->trunk.radius ||
        sn_voxels_depth(&view->solid, sn_lerp(rim, skull.centre, 0.3f)) > 0.12f * widest) /* a wing, or a shoulder */
        return false;
    for (int side = 0; side < 2; side++) { /* a horn is not broad */
        sinew_vec3 beside = sn_add(inner, sn_vec3(0, (side ? -0.3f : 0.3f) * widest, 0));
        if (sn_distance(sn_view_onto_surface(view, beside), beside) > 0.15f * widest)
            return false;
    }
    *ear = rim;
    return true;
}

void sn_animal_find_ears(const sn_animal *animal, const sn_axis *axis, sn_ball skull, sinew_marker ears[2]) {
    float scores[2];
    for (int side = 0; side < 2; side++) {
        float sign = side ? -1 : 1;
        sinew_vec3 *tip = &ears[side].position;
        *tip = sn_view_onto_surface(animal->view,
                                    sn_add_scaled(skull.centre, sn_vec3(0.7f * sign, 0.9f, 0), skull.radius));
        scores[side] = find_flap(animal, skull, sign, tip) ? INFINITY : find_ear(animal, axis, skull, sign, tip);
        ears[side].absent = scores[side] == -INFINITY;
    }
    /* The likelier ear has its twin at its mirror image, if anything is there. If nothing is, it cannot stand alone. */
    sinew_marker *better = &ears[scores[1] > scores[0]], *other = &ears[scores[1] <= scores[0]];
    sinew_vec3 image = sn_add(skull.centre, sn_mirrored(sn_sub(better->position, skull.centre)));
    sinew_vec3 twin = sn_view_onto_surface(animal->view, image);
    bool mirrored = sn_distance(twin, image) < 0.3f * skull.radius;
    if (better->absent)
        return;
    if (mirrored && (other->absent || sn_distance(other->position, image) > 0.7f * skull.radius))
        *other = (sinew_marker){twin};
    better->absent = other->absent;
}
