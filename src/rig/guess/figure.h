/* The inside of sn_figure, and views of it as a character that faces one way. */
#ifndef SN_RIG_GUESS_FIGURE_H
#define SN_RIG_GUESS_FIGURE_H

#include "geometry/surface.h"
#include "geometry/voxels.h"
#include "rig/guess.h"

enum { SN_MAX_TIPS = 48 };

typedef enum sn_piece_role {
    SN_PIECE_BODY = 0,
    SN_PIECE_EXCLUDED, /* by the user */
    SN_PIECE_SPECK,
    SN_PIECE_SHEET,   /* a cape or a brim */
    SN_PIECE_PROP,    /* something held, with no twin on the other side */
    SN_PIECE_GARMENT, /* only in an undressed figure */
} sn_piece_role;

/* In the surface's unit space. */
typedef struct sn_piece {
    sn_piece_role role;
    sinew_vec3 low, high, centre;
    float area;
    sinew_vec3 extents; /* along its own principal axes, longest first */
    uint32_t vertex_count;
} sn_piece;

/* The best mirror plane that is square to one axis of the model. */
typedef struct sn_mirror {
    float place; /* in unit space */
    float error; /* 0 for a perfect mirror, about 1 for none */
} sn_mirror;

struct sn_figure {
    sn_arena memory;
    const sinew_surface *surface; /* the caller's, or a copy that is turned to stand square. Unit space is its own. */
    sinew_quat turn;              /* from that unit space to the caller's */
    sn_piece *pieces;
    sn_mirror mirrors[3];

    /* The body alone, without the pieces that were set aside, joined into one solid. It is never empty. */
    sinew_vec3 low, high; /* in unit space */
    sinew_vec3 centre;    /* the grid's zero: where the mirror planes cross */
    float cells_per_unit;
    sn_voxels solid;

    /* Empty until sn_figure_find_tips has run. */
    sn_paths from_core; /* from a deep cell near the middle */
    sn_tip tips[SN_MAX_TIPS];
    int tip_count;

    /* What lies under the plane where dot(point, up) is `floor` is a base, and no part of the body. */
    bool on_base;
    sinew_vec3 up;
    float floor;

    /* By sn_figure_strip's arguments, once it has run: this figure, or a copy with a barer solid on the same grid. */
    sn_figure *bare[2][3][6];

    struct sn_guessed *guessed; /* the last fit, so that guessing the template and the markers costs one */
};

/* View space is measured in cells. Y is up from the body's lowest point, Z is forward from the middle of its bounds,
   and X is to its left from the mirror plane. A view costs nothing to make. Cell numbers, such as those of the
   figure's tips and paths, are the same in every view. */
typedef struct sn_view {
    const sn_figure *figure;
    sn_voxels solid;
    sinew_vec3 axes[3];   /* left, up and forward, in unit space */
    sinew_vec3 offset;    /* added after turning and scaling unit space */
    sinew_vec3 low, high; /* the body's bounds; high.y is its height */
    float asymmetry;      /* the error of its mirror plane */
} sn_view;

sn_view sn_figure_view(const sn_figure *figure, sinew_axis faces, sinew_axis up);

/* Whether one ball spans nearly all of it, which leaves no room for limbs. */
bool sn_figure_is_lump(const sn_figure *figure);

/* `figure` is `owner` or one of its bare copies. */
sinew_status sn_figure_find_tips(sn_figure *owner, sn_figure *figure);

/* Fills in `bare` for a character that stands this way: it loses its base, and if asked its garments. */
sinew_status sn_figure_strip(sn_figure *figure, sinew_axis faces, sinew_axis up, bool undress);

/* Also if the base is a flat piece, which never was part of the body. */
bool sn_stands_on_base(const sn_view *view);

/* Gives a base to the first bone. `given` and `used` are bone heat's treatments, before and after. */
void sn_weigh_base(const sn_view *view, const sinew_skeleton *skeleton, const sinew_treatment *given,
                   sinew_treatment *used, sinew_weights *weights);

/* 0, 1 or 2 for either direction of X, Y or Z. */
static inline int sn_axis_line(sinew_axis axis) { return ((int)axis - SINEW_AXIS_PLUS_X) / 2; }

static inline sinew_vec3 sn_view_from_unit(const sn_view *view, sinew_vec3 point) {
    sinew_vec3 turned = {sn_dot(point, view->axes[0]), sn_dot(point, view->axes[1]), sn_dot(point, view->axes[2])};
    return sn_add_scaled(view->offset, turned, view->figure->cells_per_unit);
}

static inline sinew_vec3 sn_view_direction_to_unit(const sn_view *view, sinew_vec3 a) {
    return sn_add_scaled(sn_add_scaled(sn_scale(view->axes[0], a.x), view->axes[1], a.y), view->axes[2], a.z);
}

static inline sinew_vec3 sn_view_to_unit(const sn_view *view, sinew_vec3 point) {
    return sn_scale(sn_view_direction_to_unit(view, sn_sub(point, view->offset)), 1 / view->figure->cells_per_unit);
}

static inline sinew_vec3 sn_view_from_model(const sn_view *view, sinew_vec3 point) {
    return sn_view_from_unit(view,
                             sn_rotate(sn_quat_inverse(view->figure->turn), sn_to_unit(view->figure->surface, point)));
}

static inline sinew_vec3 sn_view_to_model(const sn_view *view, sinew_vec3 point) {
    return sn_to_model(view->figure->surface, sn_rotate(view->figure->turn, sn_view_to_unit(view, point)));
}

static inline sinew_vec3 sn_along_axis(int axis, float length) {
    return sn_vec3(axis == 0 ? length : 0, axis == 1 ? length : 0, axis == 2 ? length : 0);
}

/* The direction at an angle from `u` toward `v`. */
static inline sinew_vec3 sn_spoke(sinew_vec3 u, sinew_vec3 v, float angle) {
    return sn_add_scaled(sn_scale(u, cosf(angle)), v, sinf(angle));
}

/* Whether one side of the body can stand for the other. */
static inline bool sn_view_is_symmetric(const sn_view *view) { return view->asymmetry < 0.012f; }

static inline sinew_vec3 sn_mirrored(sinew_vec3 point) { return sn_vec3(-point.x, point.y, point.z); }

/* Whether a welded vertex of the surface belongs to the body. */
static inline bool sn_figure_has_vertex(const sn_figure *figure, size_t vertex) {
    return figure->pieces[figure->surface->piece_of[vertex]].role == SN_PIECE_BODY &&
           (!figure->on_base ||
            sn_dot(figure->surface->positions[vertex], figure->up) > figure->floor + 0.7f / figure->cells_per_unit);
}

/* These take and give view space, and meet only the body's triangles. */

/* The distance to the first triangle along a unit direction, or INFINITY. */
float sn_view_ray(const sn_view *view, sinew_vec3 origin, sinew_vec3 direction);

/* The nearest point of the surface, or the point itself if there is no surface. */
sinew_vec3 sn_view_onto_surface(const sn_view *view, sinew_vec3 point);

/* The middle of the limb's cross-section through `point`, square to `along`. It moves no farther than about `reach`,
   so a limb that touches the trunk is not lost in it. A point that is centred already stays exactly where it is. */
sinew_vec3 sn_view_centre(const sn_view *view, sinew_vec3 point, sinew_vec3 along, float reach);

#endif
