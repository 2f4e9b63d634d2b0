/* The largest balls that fit a solid along a limb's axis touch all of that limb's surface (Blum, "A transformation for
   extracting new descriptors of shape", 1967). Balls along the mirror plane and the legs leave the arms untouched. */
#include "rig/guess/person/skin.h"

enum { SAMPLES_PER_SIDE = 1200, MAX_BALLS = 8 * SN_MAX_ROWS };

static const float FARTHEST_GAP = 0.1f; /* of the height */
static const float GAP_PER_WIDTH = 0.5f, LEAST_GAP = 1;
static const float FLANK_DEPTH = 0.85f; /* of the depth on the mirror plane */
static const float OUTWARD_WEIGHT = 2;  /* what sticks out sideways is more likely an arm */

typedef struct ball_list {
    sn_ball balls[MAX_BALLS];
    int count;
} ball_list;

static sn_ball add_ball(ball_list *list, sinew_vec3 centre, float depth) {
    if (depth > 0 && list->count < MAX_BALLS)
        list->balls[list->count++] = (sn_ball){centre, SN_BALL_SLACK * depth};
    return (sn_ball){centre, depth};
}

/* A belly, a snout, a foot or a crouching thigh reaches ahead or behind, where no arm is. */
static void add_line_of_balls(const sn_skin *skin, ball_list *list, sinew_vec3 middle) {
    for (int way = -1; way <= 1; way += 2) {
        sinew_vec3 centre = middle;
        for (float depth = sn_skin_depth(skin, centre); depth >= 1;) {
            centre.z += (float)way * (0.8f * depth + 1.5f);
            depth = sn_skin_depth(skin, centre);
            add_ball(list, centre, depth);
        }
    }
}

static void list_body_balls(sn_skin *skin, const sn_leg *leg, ball_list *list) {
    const sn_trunk *trunk = skin->trunk;
    for (int row = 0; row < trunk->rows; row++) {
        const sn_slice *slice = &trunk->slices[row];
        sinew_vec3 centre = {0, trunk->view->solid.origin.y + (float)row, slice->z};
        float depth = sn_skin_depth(skin, centre), least = sn_max(FLANK_DEPTH * depth, 0.6f * slice->radius);
        add_ball(list, centre, depth);
        if (row % 2)
            add_line_of_balls(skin, list, centre);
        while (depth > 0 && sn_skin_depth(skin, sn_vec3(centre.x + 1, centre.y, centre.z)) >= least &&
               centre.x < sn_min(1.2f * depth, slice->side - least))
            centre.x++;
        skin->flank[row] = add_ball(list, centre, sn_skin_depth(skin, centre));
        if ((float)row > (float)leg->parted + 0.05f * trunk->height)
            continue;
        centre = sn_vec3(fabsf(leg->middles[row].x), centre.y, leg->middles[row].z);
        depth = sn_max(sn_skin_depth(skin, centre), row < leg->parted ? leg->radii[row] : 0);
        skin->leg[row] = add_ball(list, centre, depth);
        if (row % 2 && row < leg->parted)
            add_line_of_balls(skin, list, centre);
    }
}

/* Picks cells of the surface evenly. Returns how many there are to pick from. */
static int pick_cells(sn_skin *skin, float share) {
    const sn_voxels *solid = &skin->trunk->view->solid;
    int middle = sn_voxels_index(solid, 0, 0), cells = 0;
    int first = skin->sign > 0 ? middle + 1 : 0, end = skin->sign > 0 ? solid->size[0] : middle;
    uint32_t draw = 0, limit = (uint32_t)(share * 4294967040.0f);
    for (int z = 0; z < solid->size[2]; z++) {
        for (int y = 0; y < solid->size[1]; y++) {
            const float *depth = solid->depth + sn_voxels_cell(solid, 0, y, z);
            for (int x = first, at = first * solid->stride[0]; x < end; x++, at += solid->stride[0]) {
                if (depth[at] != 1)
                    continue;
                cells++;
                draw += 0x9E3779B9u; /* the golden ratio spreads the picks */
                if (draw >= limit || skin->count == SN_MAX_SAMPLES)
                    continue;
                sinew_vec3 point = sn_voxels_point(solid, x, y, z);
                skin->x[skin->count] = point.x * skin->sign;
                skin->y[skin->count] = point.y;
                skin->z[skin->count] = point.z;
                skin->gap[skin->count++] = skin->trunk->height;
            }
        }
    }
    return cells;
}

void sn_sample_skin(const sn_trunk *trunk, const sn_leg *leg, int side, sinew_simd simd, sn_skin *skin) {
    skin->trunk = trunk;
    skin->simd = simd;
    skin->sign = sn_side_sign(side);
    ball_list body;
    body.count = 0;
    list_body_balls(skin, leg, &body);
    pick_cells(skin, sn_min(SAMPLES_PER_SIDE / (float)(pick_cells(skin, 0) + 1), 1));
    SN_PICK_KERNEL(simd, sn_skin_gain)(skin, body.balls, body.count, skin->distance);
    int picked = skin->count;
    float farthest = FARTHEST_GAP * trunk->height;
    skin->count = 0;
    for (int i = 0; i < picked; i++) {
        float gap = sn_min(skin->distance[i], sn_min(farthest, GAP_PER_WIDTH * skin->x[i]));
        if (gap < LEAST_GAP)
            continue;
        int kept = skin->count++;
        skin->x[kept] = skin->x[i];
        skin->y[kept] = skin->y[i];
        skin->z[kept] = skin->z[i];
        skin->distance[kept] = skin->distance[i];
        skin->gap[kept] = gap;
        skin->weight[kept] = (1 + OUTWARD_WEIGHT * skin->x[kept] / trunk->height) / (2 * (float)picked * farthest);
        skin->unexplained += gap * skin->weight[kept];
    }
}
