/* The inside of sinew_retargeter. */
#ifndef SN_MOTION_RETARGETER_H
#define SN_MOTION_RETARGETER_H

#include "motion/puppet.h"
#include "sinew/retarget.h"

typedef enum sn_link_kind {
    SN_LINK_NONE,
    SN_LINK_ROLE,  /* it is turned as the source is in stage space, between `source` and `second` */
    SN_LINK_LOCAL, /* it is turned and moved against its parent as `source` is */
} sn_link_kind;

/* Where one target bone gets its motion. */
typedef struct sn_link {
    sn_link_kind kind;
    int source, second;
    float blend;      /* toward `second` */
    sinew_quat basis; /* of a local link: takes the source bone's axes to the target bone's */
} sn_link;

struct sinew_retargeter {
    sn_arena memory;
    sinew_retarget_options options; /* without the pairs */
    sinew_anatomy *source, *target;
    bool by_role;       /* if not, there are no puppets */
    bool rest_is_posed; /* the source's: see posed_rest.h */
    sn_puppet from, to;
    sn_link *links; /* for each target bone */
    float scale;    /* of lengths, from the source to the target */
};

/* Links the target's bones that have roles. Both puppets are made. */
void sn_link_roles(sinew_retargeter *retargeter);

#endif
