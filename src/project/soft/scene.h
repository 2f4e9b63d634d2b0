/* The inside of sinew_soft_scene. */
#ifndef SN_PROJECT_SOFT_SCENE_H
#define SN_PROJECT_SOFT_SCENE_H

#include "formats/soft/script.h"
#include "sinew/clip.h"
#include "soft/body.h"

/* A body at one recorded moment. */
typedef struct sn_moment {
    sinew_vec4 *particles; /* for morphs */
    size_t particle_count, birth_count;
    sinew_mesh mesh; /* for a film */
    sinew_appearance appearance;
} sn_moment;

typedef struct sn_actor {
    sn_script_body *part;
    const char *path;
    sinew_soft_body *body;
    sinew_model *model;    /* that it was made from, or NULL */
    bool has_model_paints; /* its materials are the model's, in their order */
    sinew_clip *clip;      /* that it is tied to, or NULL */
    sinew_transform *pose;
    sinew_matrix *skin_matrices;
    sn_moment *moments;
} sn_actor;

struct sinew_soft_scene {
    sn_arena memory;
    sn_script script;
    sn_actor *actors; /* one for each of the script's bodies */
    sinew_soft_world *world;
    bool played;
    float time;
    sinew_soft_recording recording;
    float *moment_times;
    size_t moment_count, recorded_bytes;
};

/* scene.c. Poses a tied body as its clip stands at this time. */
void sn_pose_actor(sn_actor *actor, float time, bool jump);

/* record.c */
sinew_status sn_record_moment(sinew_soft_scene *scene);
/* Puts every particle that the body has now where its flesh was at a recorded moment. */
void sn_rewind_body(sinew_soft_body *body, const sn_moment *moment);

#endif
