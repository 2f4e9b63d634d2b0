/* Heat fades with distance, so the foot's weight creeps all along a toe that outruns its bone. More heat there would
   reach up a stubby leg, so the toe is mended after the solve. */
#include "weights/heat/heat.h"

/* For each bone, its segment if it is the last of a toe that deforms. */
static sinew_status find_tips(const sn_heat *heat, const sn_segment **tips) {
    const sinew_skeleton *skeleton = heat->skeleton;
    bool *leads_on = SN_NEW(heat->scratch, bool, (size_t)skeleton->count); /* some bone below it deforms */
    SN_TRY(sn_arena_status(heat->scratch));
    for (int bone = skeleton->count - 1; bone >= 0; bone--)
        if (skeleton->bones[bone].parent >= 0)
            leads_on[skeleton->bones[bone].parent] |= leads_on[bone] || skeleton->bones[bone].deforms;
    for (const sn_segment *own = heat->segments.items; own < heat->segments.items + heat->segments.count; own++)
        if (own->part_bit == SN_PART(TOE) && !own->is_side && !leads_on[own->bone])
            tips[own->bone] = own;
    return SINEW_OK;
}

/* Only what is mostly the toe's already, so that the blend to a neighbouring toe stays smooth. */
static void give_to_tip(const sn_heat *heat, size_t vertex, const sn_segment *tip) {
    float along = sn_dot(sn_sub(heat->surface->positions[vertex], tip->start), tip->gradient);
    float share = sinew_weights_share(heat->table, vertex, tip->bone);
    float taken = sn_smoothstep(0.6f, 1, along) * sn_smoothstep(0.5f, 0.8f, share);
    if (taken == 0)
        return;
    sn_row row;
    row.count = 0;
    sn_row_add_vertex(&row, heat->table, vertex, 1 - taken);
    sn_row_add(&row, tip->bone, taken);
    sn_row_store(&row, heat->table, vertex);
}

sinew_status sn_settle_toes(const sn_heat *heat) {
    const sn_segment **tips = SN_NEW(heat->scratch, const sn_segment *, (size_t)heat->skeleton->count);
    SN_TRY(sn_arena_status(heat->scratch));
    SN_TRY(find_tips(heat, tips));
    for (size_t vertex = 0; vertex < heat->surface->vertex_count; vertex++)
        if (tips[heat->owners[vertex]])
            give_to_tip(heat, vertex, tips[heat->owners[vertex]]);
    return SINEW_OK;
}
