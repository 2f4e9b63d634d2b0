/* Tells a person's front from the back, as a sum of cues that are each clipped to what they can be trusted for. */
#include "rig/guess/person/person.h"

enum { MOST_VERTICES = 50000 };

static const float LONGEST_FOOT = 0.25f; /* of the height; beyond it lies a tail */

typedef struct census {
    float face, nape;      /* vertices in the front and the back of the head */
    float toe[2], heel[2]; /* how far each foot reaches from its ankle */
} census;

static float clipped(float value, float most) { return sn_clamp(value, -most, most); }

/* It counts vertices, because a flat foot is missing from the solid. */
static census take_census(const sn_trunk *trunk, const sn_leg_joints legs[2], float chin_y) {
    const sn_figure *figure = trunk->view->figure;
    const sinew_surface *surface = figure->surface;
    census counts = {0};
    for (size_t v = 0; v < surface->vertex_count; v += 1 + surface->vertex_count / MOST_VERTICES) {
        sn_piece_role role = figure->pieces[surface->piece_of[v]].role;
        if (role == SN_PIECE_PROP || role == SN_PIECE_EXCLUDED)
            continue;
        sinew_vec3 point = sn_view_from_unit(trunk->view, surface->positions[v]);
        const sn_slice *slice = sn_slice_at(trunk, point.y);
        if (point.y > chin_y && slice->radius > 0) {
            counts.face += point.z > slice->z + 0.3f * slice->radius;
            counts.nape += point.z < slice->z - 0.3f * slice->radius;
        }
        int side = point.x < 0;
        sinew_vec3 offset = sn_sub(point, legs[side].ankle);
        if (point.y > -0.5f && offset.y < 0.5f && fabsf(offset.z) < LONGEST_FOOT * trunk->height &&
            fabsf(offset.x) < 0.6f * fabsf(legs[side].ankle.x) + 1 && role != SN_PIECE_GARMENT &&
            role != SN_PIECE_SPECK) {
            counts.toe[side] = sn_max(counts.toe[side], offset.z);
            counts.heel[side] = sn_max(counts.heel[side], -offset.z);
        }
    }
    return counts;
}

/* How far ahead of the body hang the hair, pack and cape that were taken off it. */
static float garments_ahead(const sn_trunk *trunk) {
    const sn_figure *figure = trunk->view->figure;
    float sum = 0, area = 1e-9f;
    for (const sn_piece *piece = figure->pieces; piece < figure->pieces + figure->surface->piece_count; piece++) {
        sinew_vec3 centre = sn_view_from_unit(trunk->view, piece->centre);
        const sn_slice *slice = sn_slice_at(trunk, centre.y);
        area += piece->area;
        if ((piece->role == SN_PIECE_GARMENT || piece->role == SN_PIECE_SHEET) && slice->radius > 0 &&
            fabsf(centre.x) < slice->radius)
            sum += piece->area * clipped((centre.z - slice->z) / (slice->radius + 1), 1);
    }
    return sum / area;
}

float sn_person_facing(const sn_trunk *trunk, const sn_arm arms[2], const sn_leg_joints legs[2], float chin_y) {
    census counts = take_census(trunk, legs, chin_y);
    float toes = 0, hands = 0, knees = 0;
    for (int side = 0; side < 2; side++) {
        toes += (counts.toe[side] - counts.heel[side]) / trunk->height;
        hands += (arms[side].tip.z - arms[side].shoulder.z) / trunk->height;
        knees += (legs[side].knee.z - (legs[side].hip.z + legs[side].ankle.z) / 2) / trunk->height;
    }
    float face = logf((counts.face + 10) / (counts.nape + 10));
    /* A stump of a leg is nearly all foot, and its ankle cannot be told from its toes. */
    float trust = sn_mix(0.2f, 1, sn_smoothstep(0.1f, 0.25f, legs[0].hip.y / trunk->height));
    /* The hem of a robe has no toes, and often trails behind. */
    float hem = sn_slice_at(trunk, 2 * legs[0].ankle.y)->radius / trunk->height;
    trust *= 1 - sn_smoothstep(0.035f, 0.06f, hem);
    return trust * clipped(30 * toes, 3) + clipped(1.5f * face, 2) + clipped(6 * hands, 1) + clipped(10 * knees, 0.4f) -
           clipped(12 * garments_ahead(trunk), 1);
}
