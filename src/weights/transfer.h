/* Weight transfer within one surface. */
#ifndef SN_WEIGHTS_TRANSFER_H
#define SN_WEIGHTS_TRANSFER_H

#include "weights/spread.h"

/* Replaces the rows of the pieces that `follows` flags with weights from the others, of which there must be one.
   `table` is a slot table, and `signs` come from sn_find_outward_signs. */
sinew_status sn_transfer_to_pieces(sn_arena *scratch, const sinew_surface *surface, const int8_t *signs,
                                   const bool *follows, sinew_weights *table);

#endif
