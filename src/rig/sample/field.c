/* The signed distance and the colour of blended capsules. The blend is the quadratic smooth minimum. */
#include <stdio.h>

#include "base/colour.h"
#include "rig/sample/sculpt.h"

static const float THINNEST_IN_CELLS = 0.87f; /* half a cell's diagonal: anything thinner would fall apart */
static const float FAR = 1;

static float smallest(sinew_vec3 a) { return sn_min(a.x, sn_min(a.y, a.z)); }

void sn_sculpt_add(sn_sculpt *sculpt, sn_capsule capsule) {
    assert(sculpt->count < SN_MAX_CAPSULES);
    float cell = sculpt->options->cell;
    if (capsule.stretch.x == 0)
        capsule.stretch = sn_vec3(1, 1, 1);
    if (!capsule.paint) {
        float thinnest = THINNEST_IN_CELLS * cell / smallest(capsule.stretch);
        capsule.from_radius = sn_max(capsule.from_radius, thinnest);
        capsule.to_radius = sn_max(capsule.to_radius, thinnest);
    }
    capsule.blend = sn_max(capsule.blend, 0.002f);
    float reach = sn_max(capsule.from_radius, capsule.to_radius) +
                  (2 * capsule.blend + 2 * cell + 0.02f) / smallest(capsule.stretch);
    sinew_vec3 margin = sn_scale(capsule.stretch, reach);
    sculpt->derived[sculpt->count].low = sn_sub(sn_lower(capsule.from, capsule.to), margin);
    sculpt->derived[sculpt->count].high = sn_add(sn_upper(capsule.from, capsule.to), margin);
    sculpt->derived[sculpt->count].colour = sn_colour_from_hex(capsule.colour);
    sculpt->capsules[sculpt->count++] = capsule;
}

void sn_sculpt_features(sn_sculpt *sculpt, const sn_capsule *features, size_t count, sinew_vec3 centre, float size) {
    for (size_t i = 0; i < count; i++)
        for (int side = 0; side < (features[i].from.x > 0 ? 2 : 1); side++) {
            sn_capsule placed = features[i];
            sinew_vec3 scale = {side ? -size : size, size, size};
            placed.from = sn_add(centre, sn_mul(placed.from, scale));
            placed.to = sn_add(centre, sn_mul(placed.to, scale));
            placed.from_radius *= size;
            placed.to_radius *= size;
            placed.blend *= size;
            sn_sculpt_add(sculpt, placed);
        }
}

int sn_sculpt_bone(sn_sculpt *sculpt, const char *side, const char *name, int parent, sinew_vec3 head, sinew_vec3 tail,
                   sinew_quat rotation, sinew_body_part part, bool deforms) {
    char full_name[48];
    snprintf(full_name, sizeof full_name, "%s%s", side, name);
    sinew_bone bone = sinew_bone_defaults();
    bone.name = full_name;
    bone.parent = parent;
    bone.head = head;
    bone.tail = tail;
    bone.rotation = rotation;
    bone.part = part;
    bone.deforms = deforms;
    if (sculpt->status == SINEW_OK)
        sculpt->status = sinew_skeleton_add(sculpt->context, sculpt->skeleton, &bone);
    return sinew_skeleton_bone_count(sculpt->skeleton) - 1;
}

float sn_capsule_distance(const sn_capsule *capsule, sinew_vec3 point, sinew_vec3 *outward) {
    sinew_vec3 shrink = {1 / capsule->stretch.x, 1 / capsule->stretch.y, 1 / capsule->stretch.z};
    sinew_vec3 offset = sn_mul(sn_sub(point, capsule->from), shrink);
    sinew_vec3 span = sn_mul(sn_sub(capsule->to, capsule->from), shrink);
    float length = sn_length(span), growth = capsule->to_radius - capsule->from_radius, t = growth > 0 ? 1 : 0;
    if (length > fabsf(growth) + 1e-6f) {
        float along = sn_dot(offset, span) / length;
        float across = sqrtf(sn_max(sn_dot(offset, offset) - along * along, 0));
        t = sn_clamp((along + across * growth / sqrtf(length * length - growth * growth)) / length, 0, 1);
    }
    offset = sn_add_scaled(offset, span, -t);
    sinew_vec3 gradient = sn_mul(sn_unit_or(offset, sn_vec3(0, 1, 0)), shrink);
    float steepness = sn_length(gradient);
    *outward = sn_scale(gradient, 1 / steepness);
    return (sn_length(offset) - capsule->from_radius - growth * t) / steepness;
}

static bool within_reach(const sn_sculpt *sculpt, int index, sinew_vec3 point) {
    sinew_vec3 low = sculpt->derived[index].low, high = sculpt->derived[index].high;
    return point.y > low.y && point.y < high.y && point.x > low.x && point.x < high.x && point.z > low.z &&
           point.z < high.z;
}

static float field_at(const sn_sculpt *sculpt, sinew_vec3 point, sinew_vec3 *gradient) {
    float field = FAR;
    *gradient = sn_vec3(0, 1, 0);
    for (int i = 0; i < sculpt->count; i++) {
        const sn_capsule *capsule = &sculpt->capsules[i];
        if (capsule->paint || !within_reach(sculpt, i, point))
            continue;
        sinew_vec3 outward;
        float distance = sn_capsule_distance(capsule, point, &outward);
        *gradient = sn_lerp(*gradient, outward, sn_blend_share(field, distance, capsule->blend));
        field = sn_blend_distance(field, distance, capsule->blend);
    }
    return field;
}

sinew_vec3 sn_sculpt_project(const sn_sculpt *sculpt, sinew_vec3 point, sinew_vec3 *normal) {
    float longest_step = 0.4f * sculpt->options->cell;
    sinew_vec3 gradient;
    float step = field_at(sculpt, point, &gradient) / sn_max(sn_length(gradient), 0.5f);
    *normal = sn_unit_or(gradient, sn_vec3(0, 1, 0));
    return sn_add_scaled(point, *normal, -sn_clamp(step, -longest_step, longest_step));
}

sinew_vec3 sn_sculpt_colour(const sn_sculpt *sculpt, sinew_vec3 point, float softness) {
    float field = FAR;
    sinew_vec3 colour = {1, 1, 1}, outward, normal = {0, 0, 0};
    for (int i = 0; i < sculpt->count; i++) {
        const sn_capsule *capsule = &sculpt->capsules[i];
        if (!within_reach(sculpt, i, point))
            continue;
        float distance = sn_capsule_distance(capsule, point, &outward);
        /* Where two surfaces meet at a shallow angle, their distances part slowly along the skin. */
        float parting = capsule->paint ? 1 : sn_clamp(sn_distance(outward, normal), 0.1f, 1);
        float depth = (capsule->paint ? -distance : field - distance) / parting;
        colour = sn_lerp(colour, sculpt->derived[i].colour, sn_smoothstep(-softness, softness, depth));
        if (!capsule->paint) {
            normal = sn_lerp(normal, outward, sn_blend_share(field, distance, capsule->blend));
            field = sn_blend_distance(field, distance, capsule->blend);
        }
    }
    return colour;
}
