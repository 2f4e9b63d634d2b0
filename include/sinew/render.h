/* Antialiased pictures of meshes, skeletons and weights, drawn with no GPU or display. */
#ifndef SINEW_RENDER_H
#define SINEW_RENDER_H

#include "geometry.h"
#include "skeleton.h"
#include "weights.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SINEW_MAX_CANVAS_SIDE 8192

/* In model space. */
typedef struct sinew_camera {
    sinew_vec3 eye, target;
    sinew_vec3 up;       /* the world's up: the light comes from above, and the ground is square to it */
    float field_of_view; /* from the top of the picture to its bottom */
    float ground;        /* the ground's height along `up` */
} sinew_camera;

/* One view. The arrays are only read during the call. */
typedef struct sinew_drawing {
    size_t size;
    sinew_camera camera;
    sinew_mesh mesh;                /* as posed */
    sinew_appearance appearance;    /* all zero: clay. Without normals the mesh is smooth except at sharp creases. */
    const sinew_weights *weights;   /* if not NULL, each bone's colour replaces the appearance's; no weight is black */
    const sinew_skeleton *skeleton; /* if not NULL, it is drawn over the mesh */
    const sinew_transform *pose;    /* the skeleton's; NULL: at rest */
    float fade;                     /* 0 to 1: pales the mesh, so that the skeleton stands out */
    bool ground;                    /* true: a shadow falls on the ground */
    const char *label;              /* ASCII, at the bottom left; may be NULL */
    int x, y, width, height;        /* the part of the canvas to fill; a width of 0 means all of it */
} sinew_drawing;

/* Pixels to draw views on. */
typedef struct sinew_canvas sinew_canvas;

/* A camera that just shows all the points, which stand on its ground. `facing` takes character space (Y up, facing
   +Z) to model space. At a `turn` of 0 it looks at the front, and at pi/2 at the left side; `tilt` raises it.
   `aspect` is width over height. For a film, pass the points of several frames, or the corners of their bounds. */
SINEW_API sinew_camera sinew_camera_framing(const sinew_vec3 *points, size_t count, sinew_quat facing, float turn,
                                            float tilt, float aspect);

SINEW_DEFAULTS(sinew_drawing, sinew_drawing_defaults);

/* A bone's colour in pictures of weights, as linear RGB. */
SINEW_API sinew_vec3 sinew_bone_colour(int bone);

SINEW_API sinew_status sinew_canvas_create(sinew_context *context, int width, int height, sinew_canvas **canvas);
SINEW_API void sinew_canvas_destroy(sinew_canvas *canvas);

/* Replaces the drawing's part of the canvas. Triangles that are not finite, or reach behind the eye, are left out. */
SINEW_API sinew_status sinew_canvas_draw(sinew_context *context, sinew_canvas *canvas, const sinew_drawing *drawing);

/* Opaque pixels, which live as long as the canvas. */
SINEW_API sinew_image sinew_canvas_image(const sinew_canvas *canvas);

#ifdef __cplusplus
}
#endif
#endif
