/* Checks at rest of where joints and weights lie. Lengths are shares of the model's longest side. */
#include "geometry/sets.h"
#include "rig/quality/audit.h"
#include "weights/tails.h"

static const float JOINT_SLACK = 0.015f;
static const float NOTABLE_SHARE = 0.02f, FAULTY_SHARE = 0.25f;
static const float STRAY_DISTANCE = 0.15f, FAULTY_DISTANCE = 0.3f;
static const float TWIN_REACH = 0.001f, LEAST_TWINNED = 0.7f, NOTABLE_ASYMMETRY = 0.03f;

void sn_audit_joints(sn_audit *audit) {
    const sinew_surface *surface = audit->surface;
    for (int i = 0; i < audit->skeleton->count; i++) {
        const sinew_bone *bone = &audit->skeleton->bones[i];
        sinew_vec3 joint = sn_to_unit(surface, bone->head);
        sn_bvh_hit hit;
        if (!audit->weighted[i] || !sn_bvh_nearest(surface->bvh, joint, INFINITY, NULL, NULL, &hit) ||
            hit.distance < JOINT_SLACK || sn_bvh_inside(surface->bvh, joint))
            continue;
        if (audit->report->figures.joints_outside++ < SN_MOST_FINDINGS_OF_A_KIND)
            sn_audit_add(audit, "joint-outside", false, i, bone->head,
                         SN_AUDIT_TEXT(audit,
                                       "%s turns about a point outside the body, by %.1f%% of the model's size. "
                                       "Move it in with `sinew edit`.",
                                       bone->name, 100 * hit.distance));
    }
}

/* A connected patch of the vertices that one bone moves. It is kept at its first slot of the welded table. */
typedef struct island {
    float distance, peak; /* the least from the bone, and the greatest share */
    uint32_t size, peak_vertex;
} island;

typedef struct bone_strays {
    float nearest; /* of all its islands */
    size_t count;
    island worst;
} bone_strays;

static size_t first_slot(const sn_audit *audit, size_t welded) {
    return audit->surface->source_of[welded] * (size_t)audit->weights->influences;
}

static void join_islands(const sn_audit *audit, uint32_t *sets) {
    const sinew_surface *surface = audit->surface;
    const sinew_weights *weights = audit->weights;
    uint32_t width = (uint32_t)weights->influences;
    for (uint32_t v = 0; v < surface->vertex_count; v++)
        for (uint32_t n = surface->neighbour_starts[v];
             n < surface->neighbour_starts[v + 1] && surface->neighbours[n] < v; n++) {
            size_t own = first_slot(audit, v), other = first_slot(audit, surface->neighbours[n]);
            for (uint32_t i = 0; i < width && weights->shares[own + i] > 0; i++)
                for (uint32_t j = 0; j < width && weights->shares[other + j] > 0; j++)
                    if (weights->bones[own + i] == weights->bones[other + j])
                        sn_join_sets(sets, v * width + i, surface->neighbours[n] * width + j);
        }
}

static void measure_islands(const sn_audit *audit, uint32_t *sets, const sinew_vec3 *tails, island *islands,
                            bone_strays *bones) {
    uint32_t width = (uint32_t)audit->weights->influences;
    for (int i = 0; i < audit->skeleton->count; i++)
        bones[i].nearest = INFINITY;
    for (uint32_t slot = 0; slot < audit->surface->vertex_count * width; slot++) {
        uint32_t vertex = audit->surface->source_of[slot / width];
        float share = audit->weights->shares[vertex * width + slot % width];
        int bone = audit->weights->bones[vertex * width + slot % width];
        if (share <= 0 ||
            audit->surface->neighbour_starts[slot / width] == audit->surface->neighbour_starts[slot / width + 1])
            continue;
        float distance =
            sn_segment_distance(audit->mesh->positions[vertex], audit->skeleton->bones[bone].head, tails[bone]) /
            audit->surface->size;
        island *patch = &islands[sn_set_of(sets, slot)];
        patch->distance = patch->size++ ? sn_min(patch->distance, distance) : distance;
        if (share > patch->peak) {
            patch->peak = share;
            patch->peak_vertex = vertex;
        }
        bones[bone].nearest = sn_min(bones[bone].nearest, distance);
    }
}

static void report_strays(sn_audit *audit, const bone_strays *bones) {
    int remarks = 0, faults = 0;
    for (int i = 0; i < audit->skeleton->count; i++) {
        const island *worst = &bones[i].worst;
        bool fault = worst->peak >= FAULTY_SHARE && worst->distance - bones[i].nearest > FAULTY_DISTANCE;
        audit->report->figures.stray_vertices += bones[i].count;
        if (bones[i].count > 0 && (fault ? faults++ : remarks++) < SN_MOST_FINDINGS_OF_A_KIND)
            sn_audit_add(audit, "stray-weight", fault, i, audit->mesh->positions[worst->peak_vertex],
                         SN_AUDIT_TEXT(audit,
                                       "%s has up to %.0f%% of %zu far %s, %.0f%% of the model's size away. "
                                       "Erase them with `sinew edit`.",
                                       sn_audit_name(audit, i), 100 * worst->peak, bones[i].count,
                                       bones[i].count == 1 ? "vertex" : "vertices", 100 * worst->distance));
    }
}

/* A loose piece that is wholly one island, such as the head of a spear, may be as far away as it likes. */
sinew_status sn_audit_strays(sn_audit *audit) {
    const sinew_surface *surface = audit->surface;
    size_t width = (size_t)audit->weights->influences, slots = surface->vertex_count * width;
    uint32_t *sets = SN_NEW_UNCLEARED(audit->scratch, uint32_t, slots);
    uint32_t *piece_sizes = SN_NEW(audit->scratch, uint32_t, surface->piece_count);
    island *islands = SN_NEW(audit->scratch, island, slots);
    bone_strays *bones = SN_NEW(audit->scratch, bone_strays, audit->skeleton->count);
    sinew_vec3 *tails = SN_NEW(audit->scratch, sinew_vec3, audit->skeleton->count);
    SN_TRY(sn_arena_status(audit->scratch));
    SN_TRY(sn_find_tails(audit->scratch, audit->skeleton, surface, tails));
    for (size_t slot = 0; slot < slots; slot++)
        sets[slot] = (uint32_t)slot;
    for (size_t v = 0; v < surface->vertex_count; v++)
        piece_sizes[surface->piece_of[v]] += surface->neighbour_starts[v] != surface->neighbour_starts[v + 1];
    join_islands(audit, sets);
    measure_islands(audit, sets, tails, islands, bones);
    for (size_t slot = 0; slot < slots; slot++) {
        const island *patch = &islands[slot];
        if (patch->peak < NOTABLE_SHARE || patch->size == piece_sizes[surface->piece_of[slot / width]])
            continue;
        bone_strays *bone = &bones[audit->weights->bones[first_slot(audit, slot / width) + slot % width]];
        if (patch->distance - bone->nearest < STRAY_DISTANCE)
            continue;
        bone->count += patch->size;
        if (patch->peak * patch->distance > bone->worst.peak * bone->worst.distance)
            bone->worst = *patch;
    }
    report_strays(audit, bones);
    sn_arena_release(audit->scratch, islands);
    sn_arena_release(audit->scratch, sets);
    return sn_progress(audit->scratch->context, 0.3f);
}

/* The plane halfway between the left and right bones, in unit space. False if there are none. */
static bool find_mirror(const sn_audit *audit, int *twins, sinew_vec3 *point, sinew_vec3 *normal) {
    float pairs = 0;
    *point = *normal = sn_vec3(0, 0, 0);
    for (int i = 0; i < audit->skeleton->count; i++) {
        const sinew_bone *bones = audit->skeleton->bones;
        twins[i] = audit->weighted[i] ? sinew_skeleton_twin(audit->skeleton, i) : i;
        if (twins[i] == i || sinew_name_side(bones[i].name) != SINEW_SIDE_LEFT)
            continue;
        sinew_vec3 left = sn_to_unit(audit->surface, bones[i].head),
                   right = sn_to_unit(audit->surface, bones[twins[i]].head);
        *point = sn_add(*point, sn_lerp(left, right, 0.5f));
        *normal = sn_add(*normal, sn_sub(left, right));
        pairs++;
    }
    *point = sn_scale(*point, 1 / sn_max(pairs, 1));
    *normal = sn_unit(*normal);
    return sn_length(*normal) > 0;
}

/* The mesh's vertex at a point, or -1. */
static int64_t vertex_at(const sinew_surface *surface, sinew_vec3 point) {
    sn_bvh_hit hit;
    if (!sn_bvh_nearest(surface->bvh, point, TWIN_REACH, NULL, NULL, &hit))
        return -1;
    const uint32_t *corners = &surface->indices[3 * (size_t)hit.triangle];
    uint32_t best = corners[0];
    for (int i = 1; i < 3; i++)
        if (sn_distance(surface->positions[corners[i]], point) < sn_distance(surface->positions[best], point))
            best = corners[i];
    return sn_distance(surface->positions[best], point) < 3 * TWIN_REACH ? (int64_t)surface->source_of[best] : -1;
}

sinew_status sn_audit_symmetry(sn_audit *audit) {
    const size_t most_samples = 20000;
    const sinew_surface *surface = audit->surface;
    const sinew_weights *weights = audit->weights;
    int *twins = SN_NEW_UNCLEARED(audit->scratch, int, audit->skeleton->count);
    SN_TRY(sn_arena_status(audit->scratch));
    sinew_vec3 point, normal;
    audit->report->figures.asymmetry = -1;
    if (!find_mirror(audit, twins, &point, &normal))
        return SINEW_OK;
    float samples = 0, twinned = 0, total = 0, worst = 0;
    size_t worst_vertex = 0;
    for (size_t v = 0; v < surface->vertex_count; v += surface->vertex_count / most_samples + 1) {
        sinew_vec3 place = surface->positions[v];
        int64_t twin = vertex_at(surface, sn_add_scaled(place, normal, -2 * sn_dot(sn_sub(place, point), normal)));
        float differs = 0;
        for (size_t slot = first_slot(audit, v); twin >= 0 && slot < first_slot(audit, v) + (size_t)weights->influences;
             slot++)
            differs += sn_max(
                weights->shares[slot] - sinew_weights_share(weights, (size_t)twin, twins[weights->bones[slot]]), 0);
        samples++;
        twinned += twin >= 0;
        total += differs;
        worst_vertex = differs > worst ? surface->source_of[v] : worst_vertex;
        worst = sn_max(worst, differs);
    }
    if (twinned == 0 || twinned < LEAST_TWINNED * samples)
        return SINEW_OK;
    audit->report->figures.asymmetry = total / twinned;
    int bone = sn_audit_owner(audit, worst_vertex);
    if (total / twinned > NOTABLE_ASYMMETRY)
        sn_audit_add(
            audit, "asymmetry", false, bone, audit->mesh->positions[worst_vertex],
            SN_AUDIT_TEXT(audit,
                          "The mesh is symmetric, but its sides' weights differ by %.0f%% on average, most at %s. "
                          "Mirror them with `sinew edit`.",
                          100 * total / twinned, sn_audit_name(audit, bone)));
    return SINEW_OK;
}
