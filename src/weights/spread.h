/* What bone heat and weight transfer share: spreading sources over a surface, and trimming the result. */
#ifndef SN_WEIGHTS_SPREAD_H
#define SN_WEIGHTS_SPREAD_H

#include "geometry/network.h"
#include "weights/table.h"

/* An uncleared table in the arena, with SN_NETWORK_SLOTS for each welded vertex. A row ends at a share of 0. */
sinew_weights *sn_new_slot_table(sn_arena *arena, const sinew_surface *surface);

/* The table goes in as each vertex's conductance to each bone, and comes out as its shares. */
sinew_status sn_spread(sinew_context *context, const sinew_surface *surface, const sn_link *links, size_t link_count,
                       sinew_weights *table);

/* Gives each source vertex its welded vertex's strongest bones. All shares are first lowered by the strongest that
   is dropped, and at least by `least_ratio` of the largest, so a bone fades out where it would otherwise jump. */
sinew_status sn_keep_strongest(sinew_context *context, const sinew_surface *surface, const sinew_weights *table,
                               float least_ratio, sinew_weights *weights);

#endif
