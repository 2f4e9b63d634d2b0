/* One view while it is drawn. Screen space is pixels from the view's top left, with 1 / depth as Z. */
#ifndef SN_RENDER_SHOT_H
#define SN_RENDER_SHOT_H

#include "base/arena.h"
#include "base/maths.h"
#include "sinew/render.h"

typedef struct sn_shot {
    const sinew_drawing *drawing;
    int width, height;
    sinew_vec3 right, up, back; /* the camera's axes */
    float focal_length;         /* in pixels */
    float unit;                 /* the distance to the target: lengths are divided by it, so that scale is no matter */
    sinew_vec3 light;           /* towards the key light */
    sinew_vec3 *pixels;         /* linear RGB */
} sn_shot;

/* A triangle on the screen, ready to tell which points it covers. */
typedef struct sn_facet {
    sinew_vec2 origin;
    sinew_vec2 second, third;     /* the gradients of those corners' shares */
    int left, right, top, bottom; /* the samples that it may cover, inclusive */
} sn_facet;

/* Z is 0 for a point that cannot be drawn. */
sinew_vec3 sn_shot_project(const sn_shot *view, sinew_vec3 point);

/* For a grid of `density` samples along a pixel's side, clipped to pixel rows `top` up to `bottom`. False if empty. */
bool sn_facet_prepare(const sn_shot *view, const sinew_vec3 corners[3], int density, int top, int bottom,
                      sn_facet *facet);

/* The corners' shares of a sample, in screen space. False if it lies outside. */
static inline bool sn_facet_covers(const sn_facet *facet, int x, int y, sinew_vec3 *shares) {
    const float overlap = -1e-4f; /* so that rounding opens no crack between neighbours */
    float dx = (float)x - facet->origin.x, dy = (float)y - facet->origin.y;
    shares->y = facet->second.x * dx + facet->second.y * dy;
    shares->z = facet->third.x * dx + facet->third.y * dy;
    shares->x = 1 - shares->y - shares->z;
    return shares->x >= overlap && shares->y >= overlap && shares->z >= overlap;
}

/* In the order of drawing. */
sinew_status sn_draw_backdrop(sn_arena *scratch, sn_shot *view);
sinew_status sn_draw_mesh(sn_arena *scratch, sn_shot *view);
sinew_status sn_draw_skeleton(sn_arena *scratch, sn_shot *view);
void sn_draw_label(sn_shot *view, const char *text);

/* A line with round ends, whose radius changes along it. */
void sn_draw_stroke(sn_shot *view, sinew_vec2 from, sinew_vec2 to, float from_radius, float to_radius,
                    sinew_vec3 colour);

#endif
