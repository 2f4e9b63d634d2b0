/* The world's bodies, and the step. */
#include "soft/world.h"

#include <string.h>

#include "base/parallel.h"

/* An automatic substep is the time in which sound crosses this share of a typical edge. */
static const float SUBSTEP_CROSSING = 0.5f;
static const float EARLY_SEARCH = 0.3f; /* of the reach, that motion may have used up when a step begins */
static const float SHORTEST_STEP = 1e-6f;
enum { PARTICLES_PER_TASK = 4096, MOST_AUTOMATIC_SUBSTEPS_PER_SECOND = 30000, SUBSTEPS_PER_CHECK = 2 };

void sinew_soft_world_defaults_into(sinew_soft_world_options *made, size_t size) {
    sinew_soft_world_options defaults = {
        .size = sizeof defaults, .gravity = {0, -9.81f, 0}, .drag = 0.05f, .bodies_collide = true};
    sn_hand_out(made, size, &defaults);
}

sinew_status sinew_soft_world_configure(sinew_context *context, sinew_soft_world *world,
                                        const sinew_soft_world_options *options) {
    sinew_soft_world_options chosen = sinew_soft_world_defaults();
    sn_overlay_options(&chosen, options);
    if (!(sn_length(chosen.gravity) <= 1e6f && chosen.drag >= 0 && chosen.drag <= 1e6f))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "Gravity and drag must each be from 0 to a million.");
    if (chosen.substeps < 0 || chosen.substeps > SINEW_SOFT_MAX_SUBSTEPS)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "There cannot be %d substeps. Give up to %d, or 0 for automatic.",
                       chosen.substeps, SINEW_SOFT_MAX_SUBSTEPS);
    world->options = chosen;
    return SINEW_OK;
}

static void do_nothing(void *data, size_t begin, size_t end, int worker) {
    (void)data, (void)begin, (void)end, (void)worker;
}

sinew_status sinew_soft_world_create(sinew_context *context, const sinew_soft_world_options *options,
                                     sinew_soft_world **world) {
    *world = sn_arena_new_owner(context, sizeof **world);
    sinew_status status = *world ? sinew_soft_world_configure(context, *world, options) : SINEW_ERROR_MEMORY;
    if (status == SINEW_OK) /* starts the threads now, so that the first step need not */
        status = sn_parallel_for(context, 2, 1, do_nothing, NULL);
    if (status != SINEW_OK) {
        sinew_soft_world_destroy(*world);
        *world = NULL;
    }
    return status;
}

void sinew_soft_world_destroy(sinew_soft_world *world) {
    if (!world)
        return;
    for (size_t i = 0; i < world->body_count; i++)
        world->bodies[i]->world = NULL;
    sn_arena_free(&world->memory);
}

static sinew_status make_room(sinew_soft_world *world) {
    size_t probes = 0, faces = 0, most_particles = 0, cells = 64;
    for (size_t i = 0; i < world->body_count; i++) {
        SN_TRY(sn_soft_refresh(world->bodies[i]));
        probes += world->bodies[i]->surface_particle_count;
        faces += world->bodies[i]->surface_count;
        most_particles = sn_max_size(most_particles, world->bodies[i]->particle_count);
    }
    while (cells < 4 * probes)
        cells *= 2;
    SN_RESERVE(&world->memory, world->probes, probes);
    SN_RESERVE(&world->memory, world->touching, probes);
    SN_RESERVE(&world->memory, world->cells, cells + 1);
    SN_RESERVE(&world->memory, world->marks, probes);
    SN_RESERVE(&world->memory, world->tool_faces, faces);
    SN_RESERVE(&world->memory, world->normals, most_particles);
    world->cell_count = cells;
    return sn_arena_status(&world->memory);
}

static sinew_status check_context(sinew_context *context, const sinew_soft_world *world) {
    if (context != world->memory.context)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "The world was made with another context. Use that one.");
    return SINEW_OK;
}

sinew_status sinew_soft_world_add(sinew_context *context, sinew_soft_world *world, sinew_soft_body *body) {
    SN_TRY(check_context(context, world));
    SN_TRY(sn_soft_take_up(context, body));
    if (body->world)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "The body is in a world already. Remove it from there first.");
    if (!SN_PUSH(&world->memory, world->bodies, world->body_count, body))
        return sn_arena_status(&world->memory);
    body->world = world;
    world->knows_neighbours = false;
    sinew_status status = make_room(world);
    if (status != SINEW_OK)
        sinew_soft_world_remove(world, body);
    return status;
}

void sinew_soft_world_remove(sinew_soft_world *world, sinew_soft_body *body) {
    if (body->world != world)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < world->body_count; i++)
        if (world->bodies[i] != body)
            world->bodies[kept++] = world->bodies[i];
    world->body_count = kept;
    world->knows_neighbours = false;
    body->world = NULL;
}

int sinew_soft_world_substeps(const sinew_soft_world *world) { return world->substeps; }

static int count_substeps(const sinew_soft_world *world, float seconds) {
    if (world->options.substeps > 0)
        return world->options.substeps;
    float rate = 0;
    for (size_t i = 0; i < world->body_count; i++)
        rate = sn_max(rate, world->bodies[i]->wave_speed / (SUBSTEP_CROSSING * world->bodies[i]->spacing));
    return sn_max_int((int)ceilf(sn_min(rate, MOST_AUTOMATIC_SUBSTEPS_PER_SECOND) * seconds), 1);
}

typedef struct pass {
    sinew_simd simd;
    sn_motion motion;
    const sn_cluster *clusters;
} pass;

static void integrate_range(void *data, size_t begin, size_t end, int worker) {
    const pass *job = data;
    (void)worker;
    SN_PICK_KERNEL(job->simd, sn_integrate)(&job->motion, begin, end);
}

static void solve_range(void *data, size_t begin, size_t end, int worker) {
    const pass *job = data;
    (void)worker;
    for (size_t i = begin; i < end; i++)
        SN_PICK_KERNEL(job->simd, sn_solve_cluster)(&job->clusters[i], job->motion.points, job->motion.advance);
}

static pass make_pass(const sinew_soft_body *body, sinew_vec3 gravity, float substep, float advance) {
    return (pass){
        .simd = body->memory.context->options.simd,
        .motion = {body->points, body->velocities, body->predicted, sn_scale(gravity, advance), 1 / substep, advance}};
}

static sinew_status advance_body(sinew_soft_body *body, sinew_vec3 gravity, float substep, float progress) {
    sinew_context *context = body->memory.context;
    pass job = make_pass(body, gravity, substep, substep);
    SN_TRY(sn_parallel_for(context, body->particle_count, PARTICLES_PER_TASK, integrate_range, &job));
    sn_soft_pull_anchors(body, progress);
    const size_t *starts = body->schedule.colour_starts;
    for (int colour = 0; colour < SN_COLOURS && starts[colour] < body->schedule.cluster_count; colour++) {
        size_t count = starts[colour + 1] - starts[colour];
        job.clusters = &body->schedule.clusters[starts[colour]];
        SN_TRY(sn_parallel_for(context, count, colour == SN_SERIAL_COLOUR ? count : 1, solve_range, &job));
    }
    sn_soft_pull_stitches(body, substep);
    return SINEW_OK;
}

static void begin_body(sinew_soft_body *body, float substep) {
    size_t count = body->particle_count;
    sn_soft_begin_holds(body, substep);
    body->points[count] = body->velocities[count] = (sinew_vec4){0};
    memcpy(body->predicted, body->points, (count + 1) * sizeof *body->points);
}

/* Floats are coarse far from the origin, so a step works about a point near the bodies. It is a multiple of a power
   of two that is larger than they are, so taking it away is exact. */
static sinew_vec3 choose_origin(const sinew_soft_world *world) {
    sinew_vec3 low = {INFINITY, INFINITY, INFINITY}, high = sn_scale(low, -1);
    float extent = 0;
    for (size_t i = 0; i < world->body_count; i++) {
        const sinew_soft_body *body = world->bodies[i];
        if (body->tet_count == 0)
            continue;
        low = sn_lower(low, sn_place(body, body->tets[0].corners[0], false));
        high = sn_upper(high, sn_place(body, body->tets[0].corners[0], false));
        extent = sn_max(extent, body->extent);
    }
    if (extent == 0)
        return sn_vec3(0, 0, 0);
    int exponent;
    frexpf(extent + sn_largest(sn_sub(high, low)), &exponent);
    float grid = ldexpf(2, exponent);
    return sn_scale(sn_vec3(truncf(low.x / grid), truncf(low.y / grid), truncf(low.z / grid)), grid);
}

static void shift_body(sinew_soft_body *body, sinew_vec3 origin, float by) {
    if (sn_dot(origin, origin) == 0)
        return;
    for (size_t i = 0; i < body->particle_count; i++) {
        sn_nudge(&body->points[i], origin, by);
        sn_nudge(&body->predicted[i], origin, by);
    }
    for (size_t i = 0; i < body->anchor_count; i++) {
        body->anchors[i].from = sn_add_scaled(body->anchors[i].from, origin, by);
        body->anchors[i].to = sn_add_scaled(body->anchors[i].to, origin, by);
    }
}

static sinew_status run_substeps(sinew_soft_world *world, float substep) {
    for (int done = 0; done < world->substeps; done++) {
        float from = (float)done / (float)world->substeps, to = (float)(done + 1) / (float)world->substeps;
        bool collides = world->options.bodies_collide;
        if (collides && done % SUBSTEPS_PER_CHECK == 0 && sn_neighbours_are_stale(world, done == 0 ? EARLY_SEARCH : 1))
            sn_find_neighbours(world);
        for (size_t i = 0; i < world->body_count; i++)
            SN_TRY(advance_body(world->bodies[i], world->options.gravity, substep, to));
        if (collides)
            sn_solve_contacts(world, substep);
        sn_solve_tools(world, from, to, substep);
    }
    return SINEW_OK;
}

static sinew_status step(sinew_soft_world *world, float seconds) {
    SN_TRY(make_room(world));
    world->substeps = count_substeps(world, seconds);
    float substep = seconds / (float)world->substeps;
    for (size_t i = 0; i < world->body_count; i++) {
        sn_soft_untangle(world->bodies[i], seconds);
        begin_body(world->bodies[i], substep);
    }
    sn_begin_tools(world, seconds);
    world->origin = choose_origin(world);
    for (size_t i = 0; i < world->body_count; i++)
        shift_body(world->bodies[i], world->origin, -1);
    sinew_status status = run_substeps(world, substep);
    for (size_t i = 0; i < world->body_count; i++) {
        pass last = make_pass(world->bodies[i], world->options.gravity, substep, 0);
        integrate_range(&last, 0, world->bodies[i]->particle_count, 0);
        shift_body(world->bodies[i], world->origin, 1);
    }
    SN_TRY(status);
    sn_end_tools(world, seconds, substep);
    for (size_t i = 0; i < world->body_count; i++) {
        sinew_soft_body *body = world->bodies[i];
        sn_soft_end_holds(body, seconds, substep);
        sn_soft_damp(body, seconds, world->options.drag);
    }
    for (size_t i = 0; i < world->body_count; i++)
        if (world->bodies[i]->can_tear)
            SN_TRY(sn_soft_tear(world->bodies[i]));
    return make_room(world);
}

sinew_status sinew_soft_world_step(sinew_context *context, sinew_soft_world *world, float seconds) {
    SN_TRY(check_context(context, world));
    if (!(seconds >= 0 && seconds <= 1))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "A step cannot last %g seconds. Give from 0 to 1.", seconds);
    if (seconds < SHORTEST_STEP)
        return SINEW_OK;
    /* A step runs hundreds of tiny loops, whose progress means nothing to the host. */
    sinew_progress_fn *progress = context->options.progress;
    context->options.progress = NULL;
    sinew_status status = step(world, seconds);
    context->options.progress = progress;
    return status;
}
