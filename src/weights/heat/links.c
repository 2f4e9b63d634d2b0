/* Joins pieces where they touch. One vertex stands for all of its piece's in a small cell, which keeps the links
   few on a dense mesh, and the factorisation sparse. */
#include "base/parallel.h"
#include "geometry/winding.h"
#include "weights/heat/heat.h"

enum { BLOCK = 256, CELLS = 128 };

#define LONGEST_LINK 0.03f
#define THICKEST_WALL 0.02f
#define WALL_GRIP 30.0f
#define LINK_FALLOFF 0.01f

static bool is_partner(void *user, uint32_t triangle) {
    const sn_seeker *from = user;
    const sn_piece *other = sn_piece_of_triangle(from->heat, triangle);
    return other != from->piece && !sn_is_follower(other);
}

/* exp(-x * x), nearly, in arithmetic that is the same on every machine. */
static float bell(float x) { return sn_square(sn_square(sn_square(sn_square(sn_square(1 / (1 + x * x / 32)))))); }

static void find_partners(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const sn_heat *heat = data;
    const sinew_surface *surface = heat->surface;
    for (sn_contact *contact = heat->contacts + begin; contact < heat->contacts + end; contact++) {
        sn_seeker from = {heat, &heat->pieces[surface->piece_of[contact->from]]};
        sn_bvh_hit hit;
        if (!sn_bvh_nearest_by_group(surface->bvh, surface->positions[contact->from], LONGEST_LINK, is_partner, &from,
                                     &hit))
            continue;
        contact->to = sn_nearest_corner(surface, &hit);
        contact->area *= bell(hit.distance / LINK_FALLOFF);
    }
}

static uint32_t cell_of(sinew_vec3 point) {
    uint32_t cell = 0;
    for (int axis = 0; axis < 3; axis++)
        cell = cell * CELLS + (uint32_t)sn_clamp((sn_component(point, axis) + 0.5117f) * 125, 0, CELLS - 1);
    return cell;
}

/* Adds a contact with itself for the middle vertex of each run of a piece's vertices in one cell. */
static void add_anchors(sn_heat *heat, const sn_piece *piece) {
    const uint32_t *members = heat->members + piece->first;
    for (size_t first = 0, end = 0; first < piece->count; first = end) {
        uint32_t cell = cell_of(heat->surface->positions[members[first]]);
        float area = 0;
        for (; end < piece->count && cell_of(heat->surface->positions[members[end]]) == cell; end++)
            area += heat->areas[members[end]];
        uint32_t anchor = members[(first + end) / 2];
        for (size_t i = first; i < end && !sn_is_on_a_triangle(heat->surface, anchor); i++)
            anchor = members[i];
        if (!SN_PUSH(heat->scratch, heat->contacts, heat->contact_count, (sn_contact){anchor, anchor, area}))
            return;
    }
}

sinew_status sn_find_contacts(sn_heat *heat) {
    for (size_t index = 0; index < heat->surface->piece_count && heat->surface->piece_count > 1; index++)
        if (!sn_is_follower(&heat->pieces[index]))
            add_anchors(heat, &heat->pieces[index]);
    SN_TRY(sn_arena_status(heat->scratch));
    SN_TRY(sn_parallel_for(heat->scratch->context, heat->contact_count, BLOCK, find_partners, heat));
    size_t kept = 0;
    for (size_t i = 0; i < heat->contact_count; i++) {
        sn_contact contact = heat->contacts[i];
        if (contact.from == contact.to)
            continue;
        sn_piece *piece = &heat->pieces[heat->surface->piece_of[contact.from]];
        bool is_on_arm = sn_part_at(heat, contact.to) & SN_ARM_PARTS;
        *(is_on_arm ? &piece->arm_contact : &piece->other_contact) += contact.area;
        bool is_on_flesh = heat->pieces[heat->surface->piece_of[contact.to]].wrapped_parts;
        piece->body_contact += is_on_flesh && !is_on_arm ? contact.area : 0;
        piece->touches_head |= (sn_part_at(heat, contact.to) & SN_HEAD_PARTS) != 0;
        heat->contacts[kept++] = contact;
    }
    heat->contact_count = kept;
    return SINEW_OK;
}

static int deforming_parent(const sinew_skeleton *skeleton, int bone) {
    do
        bone = skeleton->bones[bone].parent;
    while (bone >= 0 && !skeleton->bones[bone].deforms);
    return bone;
}

/* Two boots touch, or a glove and a trouser leg, only by chance. */
static bool are_kin(const sinew_skeleton *skeleton, int a, int b) {
    for (int steps = 0; a != b && steps < 3; steps++) {
        if (a > b)
            a = deforming_parent(skeleton, a);
        else
            b = deforming_parent(skeleton, b);
    }
    return a == b;
}

/* In the unit of SN_HEAT. */
static float grip_between(const sn_heat *heat, sn_contact contact) {
    const sn_piece *own = &heat->pieces[heat->surface->piece_of[contact.from]];
    const sn_piece *other = &heat->pieces[heat->surface->piece_of[contact.to]];
    if (!(own->parts & sn_part_at(heat, contact.to)) || !(other->parts & sn_part_at(heat, contact.from)))
        return 0;
    float warmth = sn_min(own->warmth, other->warmth);
    bool is_kin = are_kin(heat->skeleton, heat->owners[contact.from], heat->owners[contact.to]);
    if (own->clings && other->warmth > 0.5f && (is_kin || own->warmth < 0.5f))
        return 10;
    return (is_kin ? 0.3f * warmth : 0) + 0.001f;
}

/* Finds the far wall of the piece, straight through from each vertex. */
static void find_far_walls(void *data, size_t begin, size_t end, int worker) {
    (void)worker;
    const sn_heat *heat = data;
    const sinew_surface *surface = heat->surface;
    for (sn_contact *contact = heat->contacts + begin; contact < heat->contacts + end; contact++) {
        sn_seeker from = {heat, &heat->pieces[surface->piece_of[contact->from]]};
        float area;
        sinew_vec3 normal = sn_vertex_normal(surface, heat->signs, contact->from, &area);
        float reach = sn_min(THICKEST_WALL, heat->depths[contact->from] / 2);
        for (int side = 0; side < 2; side++, normal = sn_scale(normal, -1)) { /* its inside is hard to tell */
            sinew_vec3 origin = sn_add_scaled(surface->positions[contact->from], normal, 1e-4f);
            sn_bvh_hit hit;
            if (sn_bvh_ray(surface->bvh, origin, normal, reach, sn_is_own_triangle, &from, &hit)) {
                contact->to = sn_nearest_corner(surface, &hit);
                reach = hit.distance;
            }
        }
    }
}

/* Half of a garment that is modelled with a thickness faces its bones, and must move with the other half. */
static bool has_two_walls(const sn_piece *piece) {
    return piece->enclosure < 0.25f && piece->treatment.kind != SINEW_TREAT_RIGID && !sn_is_follower(piece) &&
           (piece->wrapped_count > 0 || piece->treatment.kind == SINEW_TREAT_CLOTH);
}

static sinew_status add_links(const sn_heat *heat, bool are_walls, sn_link **links, size_t *count) {
    for (size_t i = 0; i < heat->contact_count; i++) {
        sn_contact contact = heat->contacts[i];
        float grip = are_walls ? WALL_GRIP : grip_between(heat, contact);
        sn_link link = {contact.from, contact.to, grip * contact.area / sn_square(heat->depths[contact.from])};
        if (link.from != link.to && link.conductance > 0 && !SN_PUSH(heat->scratch, *links, *count, link))
            break;
    }
    return sn_arena_status(heat->scratch);
}

sinew_status sn_link_pieces(sn_heat *heat, sn_link **links, size_t *count) {
    *links = NULL;
    *count = 0;
    SN_TRY(add_links(heat, false, links, count));
    heat->contact_count = 0;
    for (size_t index = 0; index < heat->surface->piece_count; index++)
        if (has_two_walls(&heat->pieces[index]))
            add_anchors(heat, &heat->pieces[index]);
    SN_TRY(sn_arena_status(heat->scratch));
    SN_TRY(sn_parallel_for(heat->scratch->context, heat->contact_count, BLOCK, find_far_walls, heat));
    return add_links(heat, true, links, count);
}
