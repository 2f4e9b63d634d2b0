/* Where an ear leaves the skull, and which skin is the ear's. Bone heat alone would give an ear half of a large skull,
   whose own bone lies much deeper, and give the rim of an elephant's ear to the shoulder beside it. */
#include "rig/quadruped/quadruped.h"
#include "skeleton/skeleton.h"
#include "weights/table.h"

static const float THICKEST_EAR = 0.5f; /* in radii of the skull */
static const float BLEND = 0.35f;       /* of the ear's length: from the skull to where the ear has it all */
static const float WIDEST_EAR = 2;      /* in its lengths, from its tip */

typedef struct ear {
    const sn_view *view;
    sn_ball skull;
    int bone, head_bone;
    sinew_vec3 tip;
    float length;
    float *shares; /* for each welded vertex that is joined to the tip by thin skin; else 0 */
    uint32_t *reached;
    uint32_t piece; /* that has those vertices, or UINT32_MAX */
} ear;

sn_ball sn_animal_skull(const sn_view *view, sinew_vec3 head, sinew_vec3 nose) {
    const int steps = 8;
    sinew_vec3 span = sn_sub(sn_animal_muzzle_end(view, head, nose), head), upward = sn_cross(span, sn_vec3(1, 0, 0));
    sn_ball best = {head, 0};
    for (int ahead = 1; ahead <= steps / 2; ahead++)
        for (int lift = 0; lift <= steps; lift++) {
            sinew_vec3 offset =
                sn_scale(sn_add_scaled(sn_scale(span, (float)ahead), upward, (float)lift), 1.0f / steps);
            float radius = sn_voxels_depth(&view->solid, sn_add(head, offset));
            if (radius > best.radius && sn_voxels_run(&view->solid, head, sn_unit(offset)) > sn_length(offset))
                best = (sn_ball){sn_add(head, offset), radius};
        }
    return best.radius > 1 ? best : (sn_ball){head, sn_max(sn_voxels_depth(&view->solid, head), 1)};
}

/* How far a point lies outside the thick flesh between it and the middle of the skull. */
static float standing_out(const sn_view *view, sn_ball skull, sinew_vec3 point) {
    const int steps = 12;
    float least = INFINITY;
    for (int i = 0; i < steps; i++) {
        sinew_vec3 centre = sn_lerp(skull.centre, point, (float)i / (float)steps);
        float radius = i ? sn_voxels_depth(&view->solid, centre) : skull.radius;
        if (radius > THICKEST_EAR * skull.radius)
            least = sn_min(least, sn_distance(point, centre) - radius);
    }
    return least;
}

sinew_vec3 sn_animal_ear_root(const sn_view *view, sn_ball skull, sinew_vec3 tip) {
    float apart = sn_max(sn_distance(skull.centre, tip), 1);
    sinew_vec3 root = sn_lerp(tip, skull.centre, sn_clamp(standing_out(view, skull, tip) / apart + 0.08f, 0.25f, 0.9f));
    return sn_view_centre(view, root, sn_sub(tip, skull.centre), 0.3f * skull.radius);
}

static sinew_vec3 place_of(const ear *flap, size_t vertex) {
    return sn_view_from_unit(flap->view, flap->view->figure->surface->positions[vertex]);
}

static float share_at(const ear *flap, sinew_vec3 point) {
    float slack = 0.08f * flap->skull.radius; /* no skull is quite round */
    return sn_smoothstep(slack, slack + BLEND * flap->length, standing_out(flap->view, flap->skull, point));
}

/* Spreads from the tip over thin skin. If that leads far away, the tip was on something else, and none is kept. */
static void flood_from_tip(ear *flap) {
    const float least_share = 0.2f;
    const sinew_surface *surface = flap->view->figure->surface;
    sn_bvh_hit hit;
    if (!sn_bvh_nearest(surface->bvh, sn_view_to_unit(flap->view, flap->tip), INFINITY, NULL, NULL, &hit))
        return;
    size_t count = 1;
    bool leaked = false;
    flap->reached[0] = sn_nearest_corner(surface, &hit);
    flap->shares[flap->reached[0]] = share_at(flap, place_of(flap, flap->reached[0]));
    for (size_t next = 0; next < count && !leaked; next++) {
        uint32_t vertex = flap->reached[next];
        leaked = sn_distance(place_of(flap, vertex), flap->tip) > WIDEST_EAR * flap->length;
        for (uint32_t i = surface->neighbour_starts[vertex];
             flap->shares[vertex] > least_share && i < surface->neighbour_starts[vertex + 1]; i++) {
            uint32_t other = surface->neighbours[i];
            if (flap->shares[other] == 0 && (flap->shares[other] = share_at(flap, place_of(flap, other))) > 0)
                flap->reached[count++] = other;
        }
    }
    for (size_t i = 0; leaked && i < count; i++)
        flap->shares[flap->reached[i]] = 0;
    flap->piece = leaked || count == 1 ? UINT32_MAX : surface->piece_of[flap->reached[0]];
}

/* An eyebrow is nearer to the ear's bone than to the head's. */
static void return_rigid_pieces(const ear *flap, const sinew_treatment *given, sinew_treatment *used) {
    const sn_figure *figure = flap->view->figure;
    for (size_t piece = 0; piece < figure->surface->piece_count; piece++)
        if (used[piece].kind == SINEW_TREAT_RIGID && used[piece].bone == flap->bone && given[piece].bone < 0 &&
            piece != flap->piece && share_at(flap, sn_view_from_unit(flap->view, figure->pieces[piece].centre)) < 0.5f)
            used[piece].bone = flap->head_bone;
}

static void reweigh(const ear *flap, const sinew_treatment *treatments, sinew_weights *weights) {
    const sinew_surface *surface = flap->view->figure->surface;
    for (size_t vertex = 0; vertex < surface->source_count; vertex++) {
        uint32_t welded = surface->welded_of[vertex];
        float had = sinew_weights_share(weights, vertex, flap->bone), own = flap->shares[welded];
        const sinew_treatment *treatment = &treatments[surface->piece_of[welded]];
        if (had == 0 && own == 0)
            continue;
        float kept = surface->piece_of[welded] == flap->piece ? 0 : share_at(flap, place_of(flap, welded));
        if (treatment->kind == SINEW_TREAT_RIGID) {
            own = 0;
            kept = treatment->bone == flap->bone;
        }
        sn_row row;
        row.count = 0;
        for (size_t slot = vertex * (size_t)weights->influences; slot < (vertex + 1) * (size_t)weights->influences;
             slot++)
            sn_row_add(&row, weights->bones[slot],
                       (1 - own) * weights->shares[slot] * (weights->bones[slot] == flap->bone ? kept : 1));
        sn_row_add(&row, flap->head_bone, (1 - own) * had * (1 - kept));
        sn_row_add(&row, flap->bone, own);
        sn_row_store(&row, weights, vertex);
    }
}

sinew_status sn_animal_confine_ears(sn_arena *scratch, const sn_view *view, const sinew_skeleton *skeleton,
                                    const sinew_treatment *given, sinew_treatment *used, sinew_weights *weights) {
    const sn_figure *figure = view->figure;
    for (int i = 0; i < skeleton->count; i++) {
        const sinew_bone *bone = &skeleton->bones[i], *head = bone->parent < 0 ? bone : &skeleton->bones[bone->parent];
        bool leaf = true; /* a chain that the user made down an ear keeps its heat */
        for (int child = i + 1; bone->part == SINEW_PART_EAR && child < skeleton->count; child++)
            leaf &= skeleton->bones[child].parent != i;
        if (bone->part != SINEW_PART_EAR || head->part != SINEW_PART_HEAD || !bone->deforms || !head->deforms || !leaf)
            continue;
        ear flap = {view,
                    sn_animal_skull(view, sn_view_from_model(view, head->head), sn_view_from_model(view, head->tail)),
                    i,
                    bone->parent,
                    sn_view_from_model(view, bone->tail),
                    .piece = UINT32_MAX,
                    .shares = SN_NEW(scratch, float, figure->surface->vertex_count),
                    .reached = SN_NEW_UNCLEARED(scratch, uint32_t, figure->surface->vertex_count)};
        SN_TRY(sn_arena_status(scratch));
        flap.length = sn_max(sn_distance(flap.tip, sn_view_from_model(view, bone->head)), 1);
        flood_from_tip(&flap);
        return_rigid_pieces(&flap, given, used);
        reweigh(&flap, used, weights);
    }
    return SINEW_OK;
}
