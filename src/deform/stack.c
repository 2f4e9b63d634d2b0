/* Runs an object's modifiers in order, and mixes their results through masks. */
#include "deform/stack.h"

#include <string.h>

enum { MOST_NESTED_LATTICES = 32 };

/* A lattice is deformed once, however many modifiers use it. */
typedef struct known_lattice {
    const sinew_object *lattice;
    const sinew_vec3 *nodes;
} known_lattice;

typedef struct evaluation {
    sn_arena memory;
    known_lattice *lattices;
    size_t lattice_count;
    int depth;
} evaluation;

static sinew_status evaluate(evaluation *run, const sinew_object *given, const sinew_vec3 **result);

void sinew_armature_defaults_into(sinew_armature *made, size_t size) {
    sinew_armature defaults = {.size = sizeof defaults, .matrix = SN_MATRIX_IDENTITY};
    sn_hand_out(made, size, &defaults);
}

void sinew_modifier_defaults_into(sinew_modifier *made, size_t size) {
    sinew_modifier defaults = {.size = sizeof defaults, .strength = 1};
    sn_hand_out(made, size, &defaults);
}

void sinew_object_defaults_into(sinew_object *made, size_t size) {
    sinew_object defaults = {.size = sizeof defaults, .matrix = SN_MATRIX_IDENTITY, .resolution = {1, 1, 1}};
    sn_hand_out(made, size, &defaults);
}

sinew_object sn_read_object(const sinew_object *given) {
    sinew_object object = sinew_object_defaults();
    sn_overlay_options(&object, given);
    return object;
}

sinew_status sn_read_armature(sinew_context *context, const sinew_armature *given, sinew_armature *armature) {
    *armature = sinew_armature_defaults();
    sn_overlay_options(armature, given);
    return armature->skeleton ? SINEW_OK : sn_fail(context, SINEW_ERROR_ARGUMENT, "an armature has no skeleton.");
}

sinew_status sn_relate_spaces(sinew_context *context, const sinew_matrix *object, const sinew_matrix *deformer,
                              sinew_matrix *into, sinew_matrix *back) {
    if (!sn_matrix_invert(deformer, into) || !sn_matrix_invert(object, back))
        return sn_fail(context, SINEW_ERROR_ARGUMENT,
                       "the matrix of an object or of its deformer is singular. Give every axis some scale.");
    *into = sn_matrix_mul(into, object);
    *back = sn_matrix_mul(back, deformer);
    return SINEW_OK;
}

static sinew_status list_groups_by_point(sn_arena *arena, sn_grouped_object *grouped) {
    const sinew_object *object = &grouped->object;
    size_t *starts = grouped->starts = SN_NEW(arena, size_t, object->point_count + 2);
    SN_TRY(sn_arena_status(arena));
    for (size_t index = 0; index < object->group_count; index++) {
        const sinew_vertex_group *group = &object->groups[index];
        for (size_t i = 0; i < group->count; i++) {
            if (group->indices[i] >= object->point_count)
                return sn_fail(arena->context, SINEW_ERROR_ARGUMENT, "group \"%s\" has point %u, of only %zu.",
                               group->name, group->indices[i], object->point_count);
            starts[(size_t)group->indices[i] + 2]++;
        }
    }
    for (size_t i = 2; i < object->point_count + 2; i++)
        starts[i] += starts[i - 1];
    grouped->members = SN_NEW_UNCLEARED(arena, sn_member, starts[object->point_count + 1]);
    SN_TRY(sn_arena_status(arena));
    for (size_t index = 0; index < object->group_count; index++) {
        const sinew_vertex_group *group = &object->groups[index];
        for (size_t i = 0; i < group->count; i++)
            grouped->members[starts[(size_t)group->indices[i] + 1]++] = (sn_member){(uint32_t)index, group->weights[i]};
    }
    return SINEW_OK;
}

/* The mask's group, or SIZE_MAX where the mask is 1 everywhere, inverted or not. */
static size_t find_mask(const sn_grouped_object *grouped, const char *name) {
    const sinew_object *object = &grouped->object;
    for (size_t i = 0; name && grouped->starts[object->point_count] > 0 && i < object->group_count; i++)
        if (strcmp(object->groups[i].name, name) == 0)
            return i;
    return SIZE_MAX;
}

static void mix_through_mask(const sn_grouped_object *grouped, const sinew_modifier *modifier,
                             const sinew_vec3 *deformed, sinew_vec3 *current) {
    size_t group = find_mask(grouped, modifier->mask);
    for (size_t i = 0; i < grouped->object.point_count; i++) {
        float mask = 0;
        for (size_t at = grouped->starts[i]; group != SIZE_MAX && at < grouped->starts[i + 1]; at++)
            if (grouped->members[at].group == group)
                mask = grouped->members[at].weight;
        mask = group == SIZE_MAX ? 1 : modifier->invert_mask ? 1 - mask : mask;
        float share = modifier->multi ? 1 - mask : mask;
        current[i] = share == 1 ? deformed[i] : sn_lerp(current[i], deformed[i], share);
    }
}

static sinew_status lattice_nodes(evaluation *run, const sinew_object *lattice, const sinew_vec3 **nodes) {
    for (size_t i = 0; i < run->lattice_count; i++) {
        if (run->lattices[i].lattice == lattice) {
            *nodes = run->lattices[i].nodes;
            return SINEW_OK;
        }
    }
    if (++run->depth > MOST_NESTED_LATTICES)
        return sn_fail(run->memory.context, SINEW_ERROR_LIMIT,
                       "lattices deform each other in a cycle, or more than %d deep. Remove a modifier.",
                       MOST_NESTED_LATTICES);
    SN_TRY(evaluate(run, lattice, nodes));
    run->depth--;
    (void)SN_PUSH(&run->memory, run->lattices, run->lattice_count, (known_lattice){lattice, *nodes});
    return sn_arena_status(&run->memory);
}

static sinew_status apply(evaluation *run, const sn_grouped_object *grouped, const sinew_modifier *modifier,
                          sinew_vec3 *points) {
    if (!modifier->armature == !modifier->lattice)
        return sn_fail(run->memory.context, SINEW_ERROR_ARGUMENT, "a modifier needs either an armature or a lattice.");
    const sinew_vec3 *nodes = NULL;
    if (modifier->lattice)
        SN_TRY(lattice_nodes(run, modifier->lattice, &nodes));
    sn_arena scratch = sn_arena_make(run->memory.context);
    sinew_object lattice = sn_read_object(modifier->lattice);
    sinew_status status =
        modifier->lattice ? sn_apply_lattice(&scratch, &grouped->object, &lattice, nodes, modifier->strength, points)
                          : sn_apply_armature(&scratch, grouped, modifier, points);
    sn_arena_free(&scratch);
    return status;
}

/* The parent counts as the first modifier. The caller's array may hold an older, shorter struct. */
static sinew_modifier modifier_at(const sinew_object *object, size_t step) {
    sinew_modifier modifier = sinew_modifier_defaults();
    if (object->parent && step == 0) {
        modifier.armature = object->parent;
        return modifier;
    }
    size_t index = object->parent ? step - 1 : step;
    sn_overlay_options(&modifier, (const char *)object->modifiers + index * object->modifiers->size);
    modifier.multi = modifier.multi && modifier.armature && step > 0;
    return modifier;
}

static sinew_status evaluate(evaluation *run, const sinew_object *given, const sinew_vec3 **result) {
    sn_grouped_object grouped = {.object = sn_read_object(given)};
    const sinew_object *object = &grouped.object;
    size_t count = object->point_count;
    SN_TRY(list_groups_by_point(&run->memory, &grouped));
    sinew_vec3 *current = SN_COPY(&run->memory, sinew_vec3, object->points, count);
    sinew_vec3 *input = SN_NEW(&run->memory, sinew_vec3, count), *deformed = SN_NEW(&run->memory, sinew_vec3, count);
    SN_TRY(sn_arena_status(&run->memory));
    for (size_t step = 0; step < object->modifier_count + (object->parent != NULL); step++) {
        sinew_modifier modifier = modifier_at(object, step);
        if (!modifier.multi)
            memcpy(input, current, count * sizeof *input);
        memcpy(deformed, input, count * sizeof *input);
        SN_TRY(apply(run, &grouped, &modifier, deformed));
        mix_through_mask(&grouped, &modifier, deformed, current);
    }
    *result = current;
    return SINEW_OK;
}

sinew_status sinew_deform_object(sinew_context *context, const sinew_object *object, sinew_vec3 *points) {
    SN_TRY(sn_begin_stage(context, "Deforming"));
    evaluation run = {.memory = sn_arena_make(context)};
    const sinew_vec3 *result = NULL;
    sinew_status status = evaluate(&run, object, &result);
    if (status == SINEW_OK && object->point_count > 0)
        memcpy(points, result, object->point_count * sizeof *points);
    sn_arena_free(&run.memory);
    return status;
}
