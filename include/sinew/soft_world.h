/* Moves soft bodies, and makes them collide with tools, themselves and each other. */
#ifndef SINEW_SOFT_WORLD_H
#define SINEW_SOFT_WORLD_H

#include "soft.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SINEW_SOFT_MAX_TOOLS 64
#define SINEW_SOFT_MAX_SUBSTEPS 1000

typedef struct sinew_soft_world sinew_soft_world;

typedef struct sinew_soft_world_options {
    size_t size;
    sinew_vec3 gravity;  /* (0, -9.81, 0) */
    float drag;          /* 0.05: the rate a second at which all motion dies */
    int substeps;        /* in each step. 0: as many as keep the stiffest material true; fewer make it softer. */
    bool bodies_collide; /* true: with themselves and each other. They always collide with tools. */
} sinew_soft_world_options;

SINEW_DEFAULTS(sinew_soft_world_options, sinew_soft_world_defaults);
SINEW_API sinew_status sinew_soft_world_create(sinew_context *context, const sinew_soft_world_options *options,
                                               sinew_soft_world **world);
SINEW_API sinew_status sinew_soft_world_configure(sinew_context *context, sinew_soft_world *world,
                                                  const sinew_soft_world_options *options);

/* Its bodies live on. */
SINEW_API void sinew_soft_world_destroy(sinew_soft_world *world);

/* The body stays the caller's, and is in one world at a time. */
SINEW_API sinew_status sinew_soft_world_add(sinew_context *context, sinew_soft_world *world, sinew_soft_body *body);
/* Does nothing if the body is not in this world. */
SINEW_API void sinew_soft_world_remove(sinew_soft_world *world, sinew_soft_body *body);

typedef enum sinew_tool_shape {
    SINEW_TOOL_PLANE = 0, /* solid behind its normal */
    SINEW_TOOL_SPHERE = 1,
    SINEW_TOOL_CAPSULE = 2,
} sinew_tool_shape;

/* A rigid thing that the host moves. */
typedef struct sinew_soft_tool {
    size_t size;
    sinew_tool_shape shape;
    sinew_vec3 point;  /* on the plane, the sphere's centre, or one end of the capsule's axis */
    sinew_vec3 end;    /* the axis's other end */
    sinew_vec3 normal; /* of a plane: (0, 1, 0) */
    float radius;
    float friction; /* 0.6 */
} sinew_soft_tool;

SINEW_DEFAULTS(sinew_soft_tool, sinew_soft_tool_defaults);

/* Puts a tool in a slot below SINEW_SOFT_MAX_TOOLS, or empties the slot for NULL. If the slot holds that shape
   already, the tool travels to its new place during the next step. */
SINEW_API sinew_status sinew_soft_world_set_tool(sinew_context *context, sinew_soft_world *world, int slot,
                                                 const sinew_soft_tool *tool);

/* The bodies' mean force on the tool during the last step, in newtons. */
SINEW_API sinew_vec3 sinew_soft_world_tool_force(const sinew_soft_world *world, int slot);

/* Advances by `seconds`, at most 1. It allocates only if something was cut or tears. After a cancellation the
   bodies are sound, but part of the way through the step. */
SINEW_API sinew_status sinew_soft_world_step(sinew_context *context, sinew_soft_world *world, float seconds);

/* How many the last step took. */
SINEW_API int sinew_soft_world_substeps(const sinew_soft_world *world);

#ifdef __cplusplus
}
#endif
#endif
