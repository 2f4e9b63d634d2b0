/* Bone heat: Baran and Popović, "Automatic rigging and animation of 3D characters", 2007. Every vertex gets some
   heat and every edge conducts, so unlike the original it has an answer for any mesh. */
#include "weights/heat/heat.h"

#include "weights/spread.h"
#include "weights/transfer.h"

void sinew_heat_defaults_into(sinew_heat_options *made, size_t size) {
    sinew_heat_options defaults = {.size = sizeof defaults, .influences = 4};
    sn_hand_out(made, size, &defaults);
}

static sinew_status take_treatments(sn_heat *heat, const sinew_treatment *treatments) {
    size_t count = heat->surface->piece_count, followers = 0;
    for (size_t index = 0; index < count; index++) {
        sinew_treatment given = treatments ? treatments[index] : (sinew_treatment){SINEW_TREAT_GUESS, -1};
        if ((unsigned)given.kind > SINEW_TREAT_FOLLOWER ||
            (given.kind == SINEW_TREAT_RIGID && (given.bone < -1 || given.bone >= heat->skeleton->count)))
            return sn_fail(heat->scratch->context, SINEW_ERROR_ARGUMENT,
                           "the treatment of piece %zu names a kind or a bone that does not exist. Choose another.",
                           index);
        heat->pieces[index] = (sn_piece){.treatment = given, .parts = SN_ALL_PARTS, .warmth = 1};
        followers += given.kind == SINEW_TREAT_FOLLOWER;
    }
    for (size_t index = 0; index < count && followers == count; index++) /* there is nothing to follow */
        heat->pieces[index].treatment.kind = SINEW_TREAT_GUESS;
    return SINEW_OK;
}

static sinew_status follow_the_body(const sn_heat *heat) {
    const sinew_surface *surface = heat->surface;
    bool *follows = SN_NEW(heat->scratch, bool, surface->piece_count), any = false;
    SN_TRY(sn_arena_status(heat->scratch));
    for (size_t index = 0; index < surface->piece_count; index++)
        any |= follows[index] = sn_is_follower(&heat->pieces[index]);
    return any ? sn_transfer_to_pieces(heat->scratch, surface, heat->signs, follows, heat->table) : SINEW_OK;
}

static sinew_status weigh(sn_heat *heat, const sinew_heat_options *options, sinew_weights *weights) {
    const sinew_surface *surface = heat->surface;
    sn_arena *scratch = heat->scratch;
    SN_TRY(sn_begin_stage(scratch->context, "Warming"));
    SN_TRY(sn_make_segments(scratch, surface, heat->skeleton, &heat->segments));
    heat->pieces = SN_NEW_UNCLEARED(scratch, sn_piece, surface->piece_count);
    heat->signs = SN_NEW_UNCLEARED(scratch, int8_t, surface->triangle_count);
    heat->members = SN_NEW_UNCLEARED(scratch, uint32_t, surface->vertex_count);
    heat->areas = SN_NEW_UNCLEARED(scratch, float, surface->vertex_count);
    heat->depths = SN_NEW_UNCLEARED(scratch, float, surface->vertex_count);
    heat->owners = SN_NEW(scratch, uint16_t, surface->vertex_count);
    heat->table = sn_new_slot_table(scratch, surface);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(take_treatments(heat, options->treatments));
    sn_list_members(heat);
    SN_TRY(sn_probe_from_bones(heat));
    SN_TRY(sn_turn_outward(heat));
    SN_TRY(sn_warm_vertices(heat, NULL, surface->vertex_count, SN_ALL_PARTS));
    SN_TRY(sn_cool_strays(heat));
    SN_TRY(sn_find_contacts(heat));
    SN_TRY(sn_sort_out_pieces(heat));

    sn_link *links;
    size_t link_count;
    SN_TRY(sn_link_pieces(heat, &links, &link_count));
    SN_TRY(sn_spread(scratch->context, surface, links, link_count, heat->table));
    SN_TRY(sn_stiffen_pieces(heat));
    SN_TRY(sn_settle_toes(heat));
    SN_TRY(follow_the_body(heat));
    SN_TRY(sn_keep_strongest(scratch->context, surface, heat->table, 0.03f, weights));
    return sn_warn_of_webs(heat, weights);
}

sinew_status sinew_heat_weights(sinew_context *context, const sinew_surface *surface, const sinew_skeleton *skeleton,
                                const sinew_heat_options *options, sinew_weights **weights) {
    sinew_heat_options chosen = sinew_heat_defaults();
    sn_overlay_options(&chosen, options);
    SN_TRY(sinew_weights_create(context, surface->source_count, chosen.influences, NULL, NULL, weights));
    sn_arena scratch = sn_arena_make(context);
    sn_heat heat = {.scratch = &scratch, .surface = surface, .skeleton = skeleton};
    sinew_status status = weigh(&heat, &chosen, *weights);
    for (size_t index = 0; status == SINEW_OK && chosen.used_treatments && index < surface->piece_count; index++)
        chosen.used_treatments[index] = heat.pieces[index].treatment;
    sn_arena_free(&scratch);
    if (status != SINEW_OK) {
        sinew_weights_destroy(*weights);
        *weights = NULL;
    }
    return status;
}
