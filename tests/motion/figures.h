/* Skeletons of people and animals, in the many ways that riggers make them. */
#ifndef TESTS_MOTION_FIGURES_H
#define TESTS_MOTION_FIGURES_H

#include "support/testing.h"

enum { FIGURE_MOST_BONES = 96 };
enum { HIPS, SPINE, NECK, HEAD, COLLAR, ARM, FOREARM, HAND, THIGH, SHIN, FOOT, TOE, FIGURE_PARTS };

/* In a name, %s is the side and %d the spine bone's number. */
typedef struct figure_names {
    const char *left, *right;
    const char *parts[FIGURE_PARTS];
} figure_names;

extern const figure_names mixamo_names, unreal_names, citizen_names;

/* Zero is a person 1.7 tall in a T-pose, with Mixamo's names, three spine bones, and every bone's axes the model's. */
typedef struct figure_options {
    const figure_names *names;
    bool nameless;
    float size, thigh, shin, width; /* factors */
    float droop, elbow;             /* radians */
    int spine_count, finger_links;
    uint64_t axes_seed; /* gives each bone random axes */
    sinew_quat stage;   /* takes character space to model space */
    bool helpers;       /* a root on the floor, and a roll bone in each upper arm's chain */
    bool loose_feet;    /* the feet hang from the root */
} figure_options;

typedef struct figure {
    sinew_skeleton *skeleton;
    sinew_quat stage;
    int bones[FIGURE_PARTS][2]; /* left and right; for the spine its first and last */
    int fingertips[2][5];
    float leg;
} figure;

figure figure_person(sinew_context *context, figure_options options);

/* A skeleton alone, in a test that has a `state`. */
#define PERSON(...) figure_person(*state, (figure_options){__VA_ARGS__}).skeleton

/* With the quadruped template's names, or with a bought rig's and its paws on controls. */
sinew_skeleton *figure_animal(sinew_context *context, float height, float length, bool bought);

/* A bone with no tail. */
void add_bone(sinew_context *context, sinew_skeleton *skeleton, const char *name, int parent, sinew_vec3 head);

/* Stages. */
extern const sinew_quat z_up, about_face;

sinew_quat random_turn(uint64_t *seed, float most);

/* A posed joint in model space. */
sinew_vec3 joint_place(const sinew_skeleton *skeleton, const sinew_transform *pose, int bone);
/* How far a posed bone is turned from rest, in model space. */
sinew_quat joint_turn(const sinew_skeleton *skeleton, const sinew_transform *pose, int bone);
float turn_between(sinew_quat a, sinew_quat b);

#define DEGREES(angle) ((angle)*180 / SN_PI)

/* From one posed joint to another, in character space. */
sinew_vec3 way_between(const figure *person, const sinew_transform *pose, int from, int to);

/* One key, in which a bone is turned in model space. */
sinew_clip *clip_of_one_turn(sinew_context *context, const sinew_skeleton *skeleton, const char *name, sinew_quat turn);

/* Moves one skeleton's clip to another. */
sinew_clip *retargeted(sinew_context *context, const sinew_skeleton *source, const sinew_clip *clip,
                       const sinew_skeleton *target, const sinew_retarget_options *options);

/* A tube around each bone that is no twist bone, wholly on that bone. */
sinew_model *figure_model(sinew_context *context, const sinew_skeleton *skeleton);

/* Loads a model from JSON text, in which ' stands for ". The floats are its one buffer view. */
sinew_model *model_from_json(sinew_context *context, const char *members, const float *floats, size_t count);

#endif
