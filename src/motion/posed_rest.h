/* A file without a skin has no bind pose, and its rest pose may be any frame of a clip: leaning, looking aside or lying
   down. Limbs show their own turn by where their joints are. The trunk's has to be read from its bones' axes. */
#ifndef SN_MOTION_POSED_REST_H
#define SN_MOTION_POSED_REST_H

#include "motion/puppet.h"

/* Whether a person's limbs fail to mirror each other, as a bind pose's do. */
bool sn_rest_is_posed(const sn_puppet *puppet);

/* Mends `from_t_pose` from the hips to the head, if those bones' axes lie along the body's. */
void sn_read_trunk_from_axes(sn_puppet *puppet);

#endif
