/* The inside of sinew_deform_scene. */
#ifndef SN_FORMATS_SCENE_SCENE_H
#define SN_FORMATS_SCENE_SCENE_H

#include "formats/fields.h"
#include "formats/neighbours.h"
#include "sinew/deform_scene.h"

/* No number in a scene is larger, so that squares stay finite. */
#define SN_SCENE_LARGEST 1e12f

typedef enum sn_scene_task { SN_SCENE_DEFORM, SN_SCENE_ENVELOPES_TO_GROUPS, SN_SCENE_HEAT_TO_GROUPS } sn_scene_task;

struct sinew_deform_scene {
    sn_arena memory;
    const char *name;
    sinew_object object;
    sinew_object *lattices;
    sinew_armature *armatures;
    sinew_skeleton **skeletons; /* the armatures', to destroy */
    size_t armature_count;

    sn_scene_task task;
    const sinew_armature *binder; /* of a task that makes groups */
    const bool *chosen;           /* NULL: all its bones */
};

/* If the origin has no path, text objects are refused and no file is read. */
sinew_status sn_parse_scene(sinew_context *context, sn_bytes text, const sn_origin *origin, sinew_deform_scene **scene);

sinew_armature_settings sn_read_scene_settings(const sn_field *holder);
void sn_read_scene_armature(const sn_field *field, sinew_armature *armature, sinew_skeleton **skeleton);

/* All of an object but its parent and modifiers. */
void sn_read_scene_shape(const sn_field *field, const sn_origin *origin, sinew_object *object);

/* Sets the object's kind, points and splines, which live in the arena. */
sinew_status sn_outline_text(sn_arena *arena, const char *font_path, const char *text, float size,
                             sinew_object *object);

#endif
