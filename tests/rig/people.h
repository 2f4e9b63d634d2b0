/* People made in code, with the joints that they were made around, and things for them to wear and hold. */
#ifndef TESTS_RIG_PEOPLE_H
#define TESTS_RIG_PEOPLE_H

#include "base/context.h"
#include "support/testing.h"

/* In metres, on a person 1.7 tall. */
#define CLOSE 0.07f
#define USABLE 0.1f

typedef struct people_model {
    sinew_vec3 *positions;
    uint32_t *indices;
    size_t vertex_count, triangle_count;
    sinew_skeleton *truth; /* NULL for what is not a sample */
} people_model;

/* Coarse and quick: its fingers are merged. */
sinew_sample_options people_coarse(void);

people_model people_sample(sinew_context *context, const sinew_sample_options *options);
people_model people_posed(sinew_context *context, float arm_droop); /* the coarse sample */
void people_free(people_model *model);
sinew_mesh people_mesh(const people_model *model);

/* Each adds a loose piece. */
void people_add_ball(people_model *model, sinew_vec3 centre, sinew_vec3 radii);
void people_add_tube(people_model *model, sinew_vec3 from, sinew_vec3 to, float from_radius, float to_radius,
                     bool capped);
void people_add_box(people_model *model, sinew_vec3 centre, sinew_vec3 sides);

/* Makes one piece of two, with a thin triangle from a vertex and the one after it to the nearest earlier vertex. */
void people_attach(people_model *model, size_t vertex, size_t earlier_than);

/* Moves the mesh and the true joints. */
void people_move(people_model *model, const sinew_matrix *move);

/* Fails the test if there is no such bone. */
sinew_vec3 people_joint(const sinew_skeleton *skeleton, const char *name);

/* With everything guessed, and a skeleton but no weights. */
sinew_rig *people_guess(sinew_context *context, const people_model *model);

/* The head, shoulders, elbows, wrists, hips, knees and ankles are each within `tolerance` of the truth. */
void people_assert_joints(const people_model *model, const sinew_rig *rig, float tolerance, const char *what);

/* Guesses, asserts the joints and frees the model. */
void people_check(sinew_context *context, people_model *model, float tolerance, const char *what);

/* How many markers are doubted. */
int people_doubts(const sinew_rig *rig);

#endif
